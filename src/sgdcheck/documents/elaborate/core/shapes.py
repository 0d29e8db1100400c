"""Arithmetic in which `I` and `0` take the shape that fits, and the limits on what is built."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language.analysis.linear import linear
from sgdcheck.language.model import Declared
from sgdcheck.language.nodes import IllFormed, Node
from sgdcheck.language.notation import Covariance, Named
from sgdcheck.language.operators import Expectation, Sum
from sgdcheck.language.terms import (
    ZERO,
    Add,
    Identity,
    Mul,
    Negative,
    Number,
    Power,
    Quotient,
    Shape,
    Symbol,
    Term,
    Transpose,
    Zero,
)
from sgdcheck.language.traversal import substitute

ANY_SIZE = Symbol("?", "integer")
"""The size of an `I` until its neighbours show it."""

MOST_BITS = 20_000
MOST_DEPTH = 130
_LAST_COUNTED_DOWN_TO = 2
LARGEST_COUNT = 100_000


class Misused(Symbol):
    """Something that has no value where it stands, which makes its statement ill-formed."""

    reason: str = ""

    def infer_shape(self) -> Shape:
        raise IllFormed(self.reason)


def is_unsized(term: Term) -> bool:
    return ANY_SIZE in term.shape.sizes


def with_size(term: Term, size: Term | None) -> Term:
    return substitute(term, {ANY_SIZE: size}) if size is not None and is_unsized(term) else term


def is_zero(term: Term) -> bool:
    """Whether it is the literal 0, or a multiple of it."""
    if isinstance(term, Mul):
        return is_zero(term.right) or (is_zero(term.left) and term.right.is_scalar)
    return is_zero(term.operand) if isinstance(term, Negative | Transpose) else term is ZERO


def fitted(term: Term, shape: Shape) -> Term:
    if term.shape is not shape and is_zero(term) and not term.fault:
        return Zero(shape) if shape.sizes else ZERO
    return with_size(term, shape.rows) if shape.is_square else term


def fit(left: Term, right: Term) -> tuple[Term, Term]:
    """Two terms that must have one shape."""
    if left.fault or right.fault:
        return left, right
    if is_zero(right) and not is_zero(left):
        return left, fitted(right, left.shape)
    left = fitted(left, right.shape) if right.shape.sizes or not is_zero(right) else left
    return left, fitted(right, left.shape)


def _times(left: Term, right: Term) -> Term:
    if right is ZERO and left.shape.rows is None and left.shape.columns is not None:
        right = Zero(Shape(left.shape.columns))
    elif left is ZERO.T and right.shape.is_vector:
        left = Zero(right.shape).T
    left = with_size(left, right.shape.rows)
    return Mul(left, with_size(right, left.shape.columns))


def multiply(factors: Sequence[Term]) -> Term:
    """From left to right; failing that, with each run such as x'Ay grouped as the scalar that it is."""
    plain = reduce(_times, factors)
    if not plain.fault or any(factor.fault for factor in factors):
        return plain
    grouped: list[Term] = []
    for factor in factors:
        grouped.append(factor)
        rows = [n for n, earlier in enumerate(grouped) if earlier.shape.rows is None and not earlier.is_scalar]
        if factor.shape.is_vector and rows and not (run := reduce(_times, grouped[rows[-1] :])).fault:
            grouped[rows[-1] :] = [run]
    regrouped = reduce(_times, grouped)
    return plain if regrouped.fault else regrouped


def factors_of(term: Term) -> list[Term]:
    return [*factors_of(term.left), *factors_of(term.right)] if isinstance(term, Mul) else [term]


@lru_cache(maxsize=1024)
def is_symmetric(term: Term) -> bool:
    """Whether its spelling shows that it equals its transpose."""
    match term:
        case _ if term.is_scalar:
            return True
        case Symbol():
            return term.kind == "symmetric"
        case Declared():
            return term.slot.kind == "symmetric"
        case Add(left, right):
            return is_symmetric(left) and is_symmetric(right)
        case Negative(part) | Transpose(part) | Power(part) | Quotient(part) | Expectation(part) | Named(_, part):
            return is_symmetric(part)
        case Sum():
            return is_symmetric(term.body)
        case Covariance(left, right):
            return left is right
        case Mul():
            parts = [factor for factor in factors_of(term) if not factor.is_scalar]
            pairs = zip(parts, reversed(parts), strict=True)
            return all(a.T is b or b.T is a or (a is b and is_symmetric(a)) for a, b in pairs)
    return isinstance(term, Identity)


class _Measure(NamedTuple):
    """`bits` bounds the length of a constant, and the degree of anything else."""

    bits: int
    depth: int
    value: Fraction | None


@lru_cache(maxsize=65536)
def _measure(node: Node) -> _Measure:
    if isinstance(node, Number):
        return _Measure(max(node.value.numerator.bit_length(), node.value.denominator.bit_length()), 1, node.value)
    parts = [_measure(child) for child in node.children]
    depth = 1 + max((part.depth for part in parts), default=0)
    bits = max((part.bits for part in parts), default=1)
    if isinstance(node, Mul | Quotient):
        bits = sum(part.bits for part in parts)
    elif isinstance(node, Power) and parts[1].value is not None:
        bits = parts[0].bits * (int(abs(parts[1].value)) + 1)
    values = [part.value for part in parts if part.value is not None]
    is_constant = bits <= MOST_BITS and parts and len(values) == len(parts)
    return _Measure(bits, depth, _evaluate(node, values) if is_constant else None)


def _evaluate(node: Node, values: list[Fraction]) -> Fraction | None:
    first, last = values[0], values[-1]
    match node:
        case Add():
            return first + last
        case Mul():
            return first * last
        case Negative():
            return -first
        case Quotient() if last:
            return first / last
        case Power() if last.denominator == 1 and (first or last >= 0):
            return first ** int(last)
        case Named() if not node.indices and not node.arguments:
            return first
    return None


def within_limits(term: Term, at: Token) -> Term:
    measure = _measure(term)
    if measure.bits > MOST_BITS:
        raise Stop(at, f"this number or power is past the limit of {MOST_BITS:,} binary digits")
    if measure.depth > MOST_DEPTH:
        raise Stop(at, f"with its definitions, this nests deeper than the limit of {MOST_DEPTH} operations")
    return term


def countable(term: Term, at: Token) -> Term:
    """An index, a size or the limit of a sum."""
    value = _measure(term).value
    if value is not None and abs(value) > LARGEST_COUNT:
        raise Stop(at, f"an index or a size is past the limit of {LARGEST_COUNT:,}")
    return term


def counts_down(low: Term, high: Term) -> bool:
    """Whether it runs from t down to 1, or the like. From t to 10 is upwards, and from 1 to 0 is empty."""
    start, end = linear(low), linear(high)
    if start is None or end is None or end.value is None:
        return False
    if start.value is not None:
        return start.value > end.value + 1
    return end.value <= _LAST_COUNTED_DOWN_TO and any(coefficient > 0 for _, coefficient in start.coefficients)
