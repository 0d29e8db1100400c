"""The hyperbolic tangent."""

from sgdcheck.language.primitives.record import Prefix, Primitive, nothing, pointwise, unchanged
from sgdcheck.language.propositions import ForAll, implies
from sgdcheck.language.terms import Proposition, Symbol, Term, TermLike
from sgdcheck.language.traversal import fresh


def tanh(term: TermLike) -> Term:
    """Of a scalar, or of each entry of a vector or matrix."""
    return TANH(term)


def _facts(x: Term) -> list[Proposition]:
    y = fresh(Symbol("y"), x)
    return [
        tanh(0).equals(0),
        tanh(x) < 1,
        tanh(x) > -1,
        implies(x > 0, tanh(x) > 0),
        implies(x < 0, tanh(x) < 0),
        tanh(x) ** 2 <= x**2,
        ForAll((y,), (y < x,), tanh(y) < tanh(x)),
        ForAll((y,), (y <= x,), tanh(x) - tanh(y) <= x - y),
        ForAll((y,), (y.equals(-x),), tanh(y).equals(-tanh(x))),
    ]


TANH = Primitive(
    name="tanh",
    signature=pointwise(1),
    written=Prefix((r"\tanh",)),
    sympy="tanh",
    domain=nothing,
    definition=None,
    facts=_facts,
    theorem="tanh is odd, increasing and 1-Lipschitz, with values between -1 and 1",
    derivative=lambda x: [1 - tanh(x) ** 2],
    analytic=True,
    curvature=None,
    sample=unchanged,
)
