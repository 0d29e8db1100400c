"""Arithmetic on vectors and matrices entry by entry, and the coordinates of a vector."""

from fractions import Fraction
from functools import reduce

from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Indicator
from sgdcheck.language.primitives.elementary import MAX, SQRT
from sgdcheck.language.primitives.record import (
    Infix,
    Prefix,
    Primitive,
    Signature,
    Template,
    nothing,
    pointwise,
    unchanged,
)
from sgdcheck.language.terms import ONE, Identity, Term, TermLike, as_term


def hadamard(left: TermLike, right: TermLike) -> Term:
    """The element-wise product u ⊙ v."""
    return HADAMARD(left, right)


def divide(numerator: TermLike, denominator: TermLike) -> Term:
    """The element-wise quotient u ⊘ v. A scalar stands for each entry."""
    return DIVIDE(numerator, denominator)


def sign(term: TermLike) -> Term:
    """-1, 0 or 1, of a scalar or of each entry."""
    return SIGN(term)


def diag(term: Term) -> Term:
    """The diagonal matrix of a vector, or the diagonal of a square matrix."""
    return DIAGONAL(term) if term.shape.is_square else DIAG(term)


def ones(size: TermLike) -> Term:
    """The vector of ones: `v + epsilon * ones(d)` adds a scalar to each entry."""
    return Named(r"\mathbf{1}", DIAGONAL(Identity(as_term(size))))


def unit_vector(position: TermLike, size: TermLike) -> Term:
    return Named("e", COLUMN(Identity(as_term(size)), position), (as_term(position),))


def entrywise_power(base: Term, exponent: Fraction) -> Term:
    """For an exponent that is an integer or half of one, and not 0."""
    if exponent < 0:
        return DIVIDE(ONE, entrywise_power(base, -exponent))
    return reduce(HADAMARD, [base if exponent.denominator == 1 else SQRT(base)] * exponent.numerator)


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

DIVIDE = Primitive(
    name="divide",
    signature=pointwise(2),
    written=Infix((r"\oslash",), "⊘"),
    sympy=None,
    domain=lambda x, y: [y.differs_from(0)],
    definition=lambda x, y: x / y,
    facts=nothing,
    theorem=None,
    derivative=lambda x, y: [1 / y, -x / y**2],
    analytic=True,
    curvature=None,
    sample=lambda x, y: [x, MAX(y, 1)],
)

SIGN = Primitive(
    name="sign",
    signature=pointwise(1),
    written=Prefix(("sign", "sgn", "Sign")),
    sympy="sign",
    domain=nothing,
    definition=lambda x: Indicator(x > 0) - Indicator(x < 0),
    facts=nothing,
    theorem=None,
    derivative=None,
    analytic=False,
    curvature=None,
    sample=unchanged,
)

DIAG = Primitive(
    name="diag",
    signature=Signature(("vector",), "square"),
    written=Prefix(("diag", "Diag")),
    sympy=None,
    domain=nothing,
    definition=lambda v, i, j: Indicator(i.equals(j)) * v.entry(i),
    facts=nothing,
    theorem=None,
    derivative=None,
    analytic=True,
    curvature=None,
    sample=unchanged,
)

DIAGONAL = Primitive(
    name="diagonal",
    signature=Signature(("square",), "vector"),
    written=Template((), latex=r"\operatorname{diag}\left(#1\right)", text="diag(#1)", is_fenced=False),
    sympy=None,
    domain=nothing,
    definition=lambda matrix, i: matrix.entry(i, i),
    facts=nothing,
    theorem=None,
    derivative=None,
    analytic=True,
    curvature=None,
    sample=unchanged,
)

COLUMN = Primitive(
    name="column",
    signature=Signature(("square", "integer"), "vector"),
    written=Template((), latex=r"\left(#1\right)_{:, #2}", text=None, is_fenced=False),
    sympy=None,
    domain=lambda matrix, j: [j >= 1, j <= matrix.shape.sizes[1]],
    definition=lambda matrix, j, i: matrix.entry(i, j),
    facts=nothing,
    theorem=None,
    derivative=None,
    analytic=True,
    curvature=None,
    sample=lambda matrix, _: [matrix, matrix.shape.sizes[1]],
)
