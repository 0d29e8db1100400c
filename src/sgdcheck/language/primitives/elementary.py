"""Roots, absolute values, the lesser and greater of two, and binomial coefficients."""

from fractions import Fraction

from sgdcheck.language.operators import Indicator
from sgdcheck.language.primitives.record import Prefix, Primitive, Signature, Template, nothing, pointwise, unchanged
from sgdcheck.language.propositions import implies
from sgdcheck.language.terms import constant_value

ABS: Primitive = Primitive(
    name="abs",
    signature=pointwise(1),
    written=Template(("abs",), latex=r"\left|#1\right|", text="|#1|", is_fenced=True),
    sympy="Abs",
    domain=nothing,
    definition=None,
    facts=lambda x: [ABS(x) >= 0, (ABS(x) ** 2).equals(x**2)],
    theorem=None,
    derivative=lambda x: [x / ABS(x)],
    analytic=False,
    curvature="convex",
    sample=unchanged,
)

SQRT: Primitive = Primitive(
    name="sqrt",
    signature=pointwise(1),
    written=Template(("sqrt",), latex=r"\sqrt{#1}", text=None, is_fenced=False),
    sympy="sqrt",
    domain=lambda x: [x >= 0],
    definition=None,
    facts=lambda x: [SQRT(x) >= 0, (SQRT(x) ** 2).equals(x)],
    theorem=None,
    derivative=lambda x: [1 / (2 * SQRT(x))],
    analytic=True,
    curvature="concave",
    sample=lambda x: [MAX(x, Fraction(1, 4))],
)

MIN: Primitive = Primitive(
    name="min",
    signature=pointwise(2),
    written=Prefix((r"\min",)),
    sympy="Min",
    domain=nothing,
    definition=None,
    facts=lambda x, y: [implies(x <= y, MIN(x, y).equals(x)), implies(x > y, MIN(x, y).equals(y))],
    theorem=None,
    derivative=lambda x, y: [Indicator(x <= y), 1 - Indicator(x <= y)],
    analytic=False,
    curvature="concave",
    sample=unchanged,
)

MAX: Primitive = Primitive(
    name="max",
    signature=pointwise(2),
    written=Prefix((r"\max",)),
    sympy="Max",
    domain=nothing,
    definition=None,
    facts=lambda x, y: [implies(x >= y, MAX(x, y).equals(x)), implies(x < y, MAX(x, y).equals(y))],
    theorem=None,
    derivative=lambda x, y: [Indicator(x >= y), 1 - Indicator(x >= y)],
    analytic=False,
    curvature="convex",
    sample=unchanged,
)

BINOMIAL: Primitive = Primitive(
    name="binomial",
    signature=Signature(("integer", "integer"), "scalar"),
    written=Template((), latex=r"\binom{#1}{#2}", text=None, is_fenced=True),
    sympy="binomial",
    # Authors differ on a negative top, except that a negative bottom gives 0.
    domain=lambda n, k: [n >= 0 if k.is_random or (constant_value(k) or 0) > 0 else implies(k >= 0, n >= 0)],
    definition=None,
    facts=lambda n, k: [
        implies(k >= 0, k <= n, BINOMIAL(n, k) >= 1),
        implies(k < 0, BINOMIAL(n, k).equals(0)),
        implies(k > n, BINOMIAL(n, k).equals(0)),
    ],
    theorem=None,
    derivative=None,
    analytic=False,
    curvature=None,
    sample=unchanged,
)
