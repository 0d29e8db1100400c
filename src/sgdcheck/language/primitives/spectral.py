"""Determinants and eigenvalues."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from sgdcheck.language.notation import Named
from sgdcheck.language.operators import SpectralNorm, Trace
from sgdcheck.language.primitives.elementary import ABS, MAX, SQRT
from sgdcheck.language.primitives.record import Prefix, Primitive, Signature, Template, nothing, unchanged
from sgdcheck.language.propositions import All, ForAll, implies
from sgdcheck.language.terms import Add, Identity, Proposition, Symbol, Term, constant_value
from sgdcheck.language.traversal import fresh

LARGEST_EXPANDED = 4
"""The size up to which a determinant is defined by its entries."""

_OF_A_SQUARE = Signature(("square",), "scalar")


def det(matrix: Term) -> Term:
    return DET(matrix)


def lambda_min(matrix: Term) -> Term:
    """The least eigenvalue of a symmetric matrix."""
    return LAMBDA_MIN(matrix)


def lambda_max(matrix: Term) -> Term:
    return LAMBDA_MAX(matrix)


def spectral_radius(matrix: Term) -> Term:
    """The greatest modulus of an eigenvalue of any square matrix."""
    return SPECTRAL_RADIUS(matrix)


def condition_number(matrix: Term) -> Term:
    """Of a positive definite matrix."""
    return Named(r"\kappa", LAMBDA_MAX(matrix) / LAMBDA_MIN(matrix), (), (matrix,), (matrix > 0,))


def _size(matrix: Term) -> int | None:
    size = constant_value(matrix.shape.sizes[0])
    return None if size is None else int(size)


def _determinant(matrix: Term) -> Term | None:
    size = _size(matrix)
    return _minor(matrix, range(1, size + 1)) if size and size <= LARGEST_EXPANDED else None


def _minor(matrix: Term, columns: Sequence[int]) -> Term:
    """Of these columns and as many of the first rows, expanded along the last of those."""
    row = len(columns)
    if row == 1:
        return matrix.entry(1, columns[0])
    terms: list[Term] = [
        (-1) ** (row + place) * matrix.entry(row, column) * _minor(matrix, [c for c in columns if c != column])
        for place, column in enumerate(columns, 1)
    ]
    return reduce(Add, terms)


def _radius(matrix: Term) -> Term | None:
    """Of a 2 × 2 matrix. Complex roots both have the modulus √det, and the greater of two real ones has no less."""
    if _size(matrix) != 2:
        return None
    trace, determinant = Trace(matrix), DET(matrix)
    return MAX(SQRT(ABS(determinant)), (ABS(trace) + SQRT(MAX(trace**2 - 4 * determinant, 0))) / 2)


def _least_facts(matrix: Term) -> list[Proposition]:
    c, unit, least = fresh(Symbol("c"), matrix), Identity(matrix.shape.sizes[0]), LAMBDA_MIN(matrix)
    return [
        least * unit <= matrix,
        ForAll((c,), (c * unit <= matrix,), c <= least),
        ForAll((c,), (c * unit < matrix,), c < least),
        least <= LAMBDA_MAX(matrix),
        implies(matrix >= 0, least >= 0),
        implies(matrix > 0, All((least > 0, LAMBDA_MAX(matrix) / least >= 1))),
    ]


def _greatest_facts(matrix: Term) -> list[Proposition]:
    c, unit, greatest = fresh(Symbol("c"), matrix), Identity(matrix.shape.sizes[0]), LAMBDA_MAX(matrix)
    return [
        matrix <= greatest * unit,
        ForAll((c,), (matrix <= c * unit,), greatest <= c),
        ForAll((c,), (matrix < c * unit,), greatest < c),
        SpectralNorm(matrix).equals(MAX(greatest, -LAMBDA_MIN(matrix))),
    ]


DET: Primitive = Primitive(
    name="det",
    signature=_OF_A_SQUARE,
    written=Prefix((r"\det", "Det")),
    sympy="Determinant",
    domain=nothing,
    definition=_determinant,
    facts=nothing,
    theorem=None,
    derivative=None,
    analytic=True,
    curvature=None,
    sample=unchanged,
)

LAMBDA_MIN: Primitive = Primitive(
    name="lambda_min",
    signature=_OF_A_SQUARE,
    written=Template((), latex=r"\lambda_{\min}\left(#1\right)", text="λ_min(#1)", is_fenced=False),
    sympy=None,
    domain=lambda matrix: [matrix.equals(matrix.T)],
    definition=None,
    facts=_least_facts,
    theorem="the spectral theorem",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=lambda matrix: [matrix + matrix.T],
)

LAMBDA_MAX: Primitive = Primitive(
    name="lambda_max",
    signature=_OF_A_SQUARE,
    written=Template((), latex=r"\lambda_{\max}\left(#1\right)", text="λ_max(#1)", is_fenced=False),
    sympy=None,
    domain=lambda matrix: [matrix.equals(matrix.T)],
    definition=None,
    facts=_greatest_facts,
    theorem="the spectral theorem",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=lambda matrix: [matrix + matrix.T],
)

SPECTRAL_RADIUS: Primitive = Primitive(
    name="spectral_radius",
    signature=_OF_A_SQUARE,
    written=Template((), latex=r"\rho\left(#1\right)", text="ρ(#1)", is_fenced=False),
    sympy=None,
    domain=nothing,
    definition=_radius,
    facts=lambda matrix: [SPECTRAL_RADIUS(matrix) >= 0, SPECTRAL_RADIUS(matrix) <= SpectralNorm(matrix)],
    theorem="no eigenvalue exceeds the operator norm in modulus",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=unchanged,
)
