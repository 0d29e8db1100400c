"""The least or greatest of finitely many scalars."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sgdcheck.documents.elaborate import sums
from sgdcheck.documents.syntax.parser import Factor
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language import functions
from sgdcheck.language.extremes import Extreme
from sgdcheck.language.terms import ONE, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import fresh

if TYPE_CHECKING:
    from sgdcheck.documents.elaborate.products import Row
    from sgdcheck.documents.elaborate.reading import Reading


def extreme(reading: Reading, factor: Factor, row: Row) -> Term:
    r"""`\max_i a_i`, which ends where a sum would."""
    body = row.rest(factor.head)
    index, limits, term = sums.over_range(reading, factor, body)
    low, high = (limit.right for limit in limits if isinstance(limit, Relation))
    reading.extreme_indices = reading.extreme_indices | {index.name}
    return running(reading, factor.head, factor.head.text, (index, low, high), term)


def greatest_coordinate(reading: Reading, at: Token, vector: Term) -> Term:
    index = fresh(Symbol("k", "index"), vector)
    return running(reading, at, "max", (index, ONE, vector.shape.sizes[0]), functions.absolute(vector.entry(index)))


def running(reading: Reading, at: Token, which: str, span: tuple[Symbol, Term, Term], term: Term) -> Term:
    index, low, high = span
    first = constant_value(low)
    if first is None or first < 0 or term.looks_back or reading.defining:
        raise Stop(at, f"`{which}` is read from a fixed first index, and not inside a recursion")
    return Extreme("min" if which == "min" else "max", index, int(first), term).up_to(high)
