"""What every rule works with: the state of a reading, shapes, and operators that are not yet applied."""
