"""The rules for E, Var, Cov and Pr: their reach, their subscripts, and what they are given."""
