"""The ways in which the search reduces a goal."""
