"""Evaluating terms and propositions exactly, on every outcome of one instance at once."""

# Each of these adds its rules to the evaluator's table.
from sgdcheck.numerics.exact import algebra, calculus, declarations, expectations, limits  # noqa: F401
