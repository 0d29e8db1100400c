"""The ways in: the command, its text and JSON, pytest, and Python."""
