"""Arithmetic on vectors and matrices, entry by entry."""

from sgdcheck.language.primitives.record import Infix, Primitive, nothing, pointwise, unchanged
from sgdcheck.language.terms import Term, TermLike


def hadamard(left: TermLike, right: TermLike) -> Term:
    """The element-wise product u ⊙ v."""
    return HADAMARD(left, right)


HADAMARD = Primitive(
    name="hadamard",
    signature=pointwise(2),
    written=Infix((r"\odot",), "⊙"),
    sympy="Mul",
    domain=nothing,
    definition=lambda x, y: x * y,
    facts=nothing,
    theorem=None,
    derivative=lambda x, y: [y, x],
    analytic=True,
    curvature=None,
    sample=unchanged,
)
