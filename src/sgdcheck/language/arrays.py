"""Vectors and matrices that are written out, entry by entry."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import add

from sgdcheck.language.nodes import require
from sgdcheck.language.notation import Notation
from sgdcheck.language.primitives.elementwise import COLUMN
from sgdcheck.language.terms import Identity, Term, TermLike, as_term, as_terms, require_scalar


class WrittenOut(Notation):
    """One column is a vector, one row is the transpose of a vector, and one entry is a scalar."""

    rows: tuple[tuple[Term, ...], ...]

    def expand(self) -> Term:
        require(len({len(row) for row in self.rows}) == 1 and self.rows[0], "the rows must have the same length")
        height, width = len(self.rows), len(self.rows[0])
        parts = []
        for i, row in enumerate(self.rows, 1):
            for j, entry in enumerate(row, 1):
                require_scalar(entry, "an entry")
                part = entry * _unit(i, height) if height > 1 else entry
                parts.append(part * _unit(j, width).T if width > 1 else part)
        return reduce(add, parts)


def _unit(position: int, size: int) -> Term:
    return COLUMN(Identity(as_term(size)), position)


def array(entries: Sequence[TermLike] | Sequence[Sequence[TermLike]]) -> Term:
    """A vector from a list of scalars, or a matrix from a list of rows."""
    return WrittenOut(tuple(as_terms(tuple(row) if isinstance(row, Sequence) else (row,)) for row in entries))
