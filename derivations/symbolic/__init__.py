"""The tools of the derivations in SymPy. They share no algebra with the kernel, and no verdict rests on them."""

from .comparison import assert_equal, closed_form, in_coordinates, show
from .sums import E, Expr, Random, expand_sums, moments, ratio

__all__ = [
    "E",
    "Expr",
    "Random",
    "assert_equal",
    "closed_form",
    "expand_sums",
    "in_coordinates",
    "moments",
    "ratio",
    "show",
]
