"""Denominators and matrices that are degenerate at more than exceptional points, as far as their spelling shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sgdcheck.language.model import Apply, Draw, Image, Iterate, Member
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation, SquaredNorm
from sgdcheck.language.operators import Expectation, Indicator, Sum
from sgdcheck.language.primitives import Call, elementary
from sgdcheck.language.propositions import ForAll, Invertible
from sgdcheck.language.terms import (
    ONE,
    Add,
    Mul,
    Negative,
    Power,
    Proposition,
    Quotient,
    Symbol,
    Term,
    Transpose,
    constant_value,
)

Holds = Callable[[Proposition], bool]
"""Whether something follows from what is known, at all large sizes."""


def is_rarely_zero(term: Term, holds: Holds) -> bool:
    """An analytic term is 0 only at exceptional points, if not everywhere. max(x, 0) and a Bernoulli draw are not."""
    if (value := constant_value(term)) is not None:
        return value != 0
    match term:
        case Notation():
            return is_rarely_zero(term.meaning, holds)
        case Negative(part) | Power(part) | Quotient(part) | Call(elementary.ABS | elementary.SQRT, (part,)):
            return is_rarely_zero(part, holds)
        case Mul(left, right) | Call(elementary.MIN | elementary.MAX, (left, right)) if left.is_scalar:
            return is_rarely_zero(left, holds) and is_rarely_zero(right, holds)
        case Expectation(Indicator(event)):
            return event.is_random
        case Sum(_, low, high, Call(elementary.ABS, (part,)), None):
            return holds(low <= high) and is_rarely_zero(part, holds)
        case Sum(_, low, high) if not holds(low <= high):
            return False
        case Add(left, right) if not _is_analytic(term):
            is_shifted = isinstance(right, Symbol) and not right.is_integer and right not in left.free_symbols
            has_rare_part = is_rarely_zero(left, holds) or is_rarely_zero(right, holds)
            return is_shifted or (has_rare_part and holds(left >= 0) and holds(right >= 0))
    return _is_analytic(term)


def _is_analytic(node: Node) -> bool:
    """Whether it has no kink or jump, and takes no value from a discrete draw but to pick a member of a family."""
    match node:
        case Symbol() | Member():
            return True
        case Draw() | Image():
            return not node.is_integer
        case Indicator():
            return False
        case Call(primitive) if not primitive.analytic:
            return False
        case Call(elementary.SQRT, (Power(base) | SquaredNorm(base),)) if base.is_scalar:
            return False
        case Notation():
            return _is_analytic(node.meaning)
        case Apply():
            return all(map(_is_analytic, node.arguments))
        case Sum():
            return _is_analytic(node.body)
        case Iterate(recurrence):
            return all(map(_is_analytic, recurrence.steps))
    return all(map(_is_analytic, node.children))


def room_for_rank(condition: Proposition) -> Iterator[Proposition]:
    """What an invertible matrix asks of the sizes: X'X needs as many rows as columns, and x x' needs d = 1."""
    body = condition.body if isinstance(condition, ForAll) else condition
    if isinstance(body, Invertible):
        size = body.matrix.shape.sizes[0]
        bounds = (size <= rank for rank in _ranks(body.matrix) if rank is not size)
        yield from (bound for bound in bounds if set(bound.free_symbols) <= set(condition.free_symbols))


def _ranks(matrix: Term) -> list[Term]:
    """Upper bounds on the rank, other than the matrix's own size."""
    match matrix:
        case Notation():
            return _ranks(matrix.meaning)
        case Negative(part) | Transpose(part) | Quotient(part):
            return _ranks(part)
        case Mul(left, right) if left.is_scalar or right.is_scalar:
            return _ranks(right if left.is_scalar else left)
        case Mul(left, right):
            return [left.shape.columns or ONE, *_ranks(left), *_ranks(right)]
        case Add(left, right):
            return [first + second for first in _ranks(left) for second in _ranks(right)]
        case Sum(index, low, high, body):
            return [(high - low + 1) * rank for rank in _ranks(body) if index not in rank.free_symbols]
    return []
