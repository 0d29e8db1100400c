"""The steps from a statement to its verdict. `engine/judge.py` takes them in order."""
