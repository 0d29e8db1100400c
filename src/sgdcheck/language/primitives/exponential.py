"""The exponential and the natural logarithm."""

from fractions import Fraction

from sgdcheck.language.primitives.elementary import MAX
from sgdcheck.language.primitives.record import Prefix, Primitive, nothing, pointwise, unchanged
from sgdcheck.language.propositions import ForAll, implies
from sgdcheck.language.terms import Proposition, Symbol, Term
from sgdcheck.language.traversal import fresh

EXPONENTIAL = "1 + x <= exp(x), and the monotonicity of exp and log"


def _exp_facts(x: Term) -> list[Proposition]:
    y = fresh(Symbol("y"), x)
    return [
        EXP(0).equals(1),
        EXP(x) > 0,
        EXP(x) >= 1 + x,
        EXP(x) * (1 - x) <= 1,
        ForAll((y,), (), EXP(x) >= EXP(y) * (1 + x - y)),
        ForAll((y,), (), EXP(x + y).equals(EXP(x) * EXP(y))),
        *(ForAll((y,), (), fact) for fact in _same_sign(x - y, EXP(x) - EXP(y))),
    ]


def _log_facts(x: Term) -> list[Proposition]:
    y = fresh(Symbol("y"), x)
    inverse = [(y - LOG(x), EXP(y) - x), (LOG(x) - y, x - EXP(y)), (-y - LOG(x), 1 - x * EXP(y))]
    return [
        LOG(1).equals(0),
        LOG(x) <= x - 1,
        x * LOG(x) >= x - 1,
        ForAll((y,), (y > 0,), LOG(x * y).equals(LOG(x) + LOG(y))),
        ForAll((y,), (y > 0,), y * (LOG(x) - LOG(y)) <= x - y),
        *(ForAll((y,), (y > 0,), fact) for fact in _same_sign(x - y, LOG(x) - LOG(y))),
        *(ForAll((y,), (), fact) for pair in inverse for fact in _same_sign(*pair)),
    ]


def _same_sign(first: Term, second: Term) -> list[Proposition]:
    return [implies(first >= 0, second >= 0), implies(second >= 0, first >= 0)]


EXP: Primitive = Primitive(
    name="exp",
    signature=pointwise(1),
    written=Prefix((r"\exp",)),
    sympy="exp",
    domain=nothing,
    definition=None,
    facts=_exp_facts,
    theorem=EXPONENTIAL,
    derivative=lambda x: [EXP(x)],
    analytic=True,
    curvature="convex",
    sample=unchanged,
)

LOG: Primitive = Primitive(
    name="log",
    signature=pointwise(1),
    written=Prefix((r"\log", r"\ln")),
    sympy="log",
    domain=lambda x: [x > 0],
    definition=None,
    facts=_log_facts,
    theorem=EXPONENTIAL,
    derivative=lambda x: [1 / x],
    analytic=True,
    curvature="concave",
    sample=lambda x: [MAX(x, Fraction(1, 4))],
)
