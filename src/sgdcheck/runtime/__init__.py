"""Time limits, running z3 under them, and the garbage collector."""
