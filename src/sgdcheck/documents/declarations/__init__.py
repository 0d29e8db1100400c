"""Declarations: their grammar, and where each applies."""
