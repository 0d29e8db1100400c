"""Time limits, and running z3 under them."""
