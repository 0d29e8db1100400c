"""What takes more than one link to tell: faults of the argument, and the questions that a run ends with."""
