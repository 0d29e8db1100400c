"""Evaluating terms and propositions exactly, on every outcome of one instance at once."""

# Each of these adds its rules to the evaluator's table.
from sgdcheck.numerics.exact.evaluation import (
    algebra,  # noqa: F401
    calculus,  # noqa: F401
    declarations,  # noqa: F401
    expectations,  # noqa: F401
    limits,  # noqa: F401
    primitives,  # noqa: F401
)
