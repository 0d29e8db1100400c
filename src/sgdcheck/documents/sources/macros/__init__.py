"""TeX's macros: how they are defined, which are in force, and what they expand to."""
