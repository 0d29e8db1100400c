"""A statement as both judges read it: its unknowns, their roles and order, and the constraints that tie them."""
