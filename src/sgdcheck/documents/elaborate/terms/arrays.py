"""Matrices and columns that are written out."""

from __future__ import annotations

from itertools import pairwise

from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.syntax.parser import OPERATORS, TIMES, Expression, parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, outermost, split
from sgdcheck.documents.syntax.vocabulary import DOTS, ROW
from sgdcheck.language.arrays import WrittenOut
from sgdcheck.language.primitives.spectral import DET
from sgdcheck.language.terms import Term

MOST_ROWS = 8


def environment(reading: Reading, head: Token) -> Term:
    """Between bars it is the determinant."""
    matrix = written_out(reading, head, [split(row, "&") for row in split(head.arguments[0], ROW) if row])
    return DET(matrix) if head.remark == "vmatrix" else matrix


def written_out(reading: Reading, at: Token, cells: list[list[Tokens]]) -> Term:
    if not cells or max(len(cells), *map(len, cells)) > MOST_ROWS:
        raise Stop(at, f"a matrix is read with 1 to {MOST_ROWS} rows and columns")
    if any(not cell or cell[0].is_sign(DOTS) for row in cells for cell in row):
        raise Stop(at, "a matrix is read only with all its entries written")
    for cell in (cell for row in cells for cell in row):
        require_one_entry(parse(cell, at).expression(), widest=0)
    rows = tuple(tuple(reading.read(cell, at) for cell in row) for row in cells)
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    if not all(entry.is_scalar for row in rows for entry in row):
        raise Stop(at, "a matrix of blocks is not supported", "State each row of blocks by itself.")
    return WrittenOut(rows)


def require_one_entry(written: Expression, widest: int) -> None:
    r"""A wider gap may part the entries of a row, as in `[a \;\; b]` and `[1 \quad -1]`."""
    neighbours = (pair for summand in written.summands for pair in pairwise(summand.factors))
    starts = [second.head for first, second in neighbours if not (first.is_sign(*OPERATORS) or second.is_sign(*TIMES))]
    signs = (n for n, token in outermost(written.tokens[:-1]) if n and token.is_sign("-"))
    starts += [written.tokens[n] for n in signs if not written.tokens[n + 1].gap]
    if apart := [token for token in starts if token.gap > widest]:
        raise Stop(apart[0], "the space before this may part two entries", "Write `&` in a matrix, or no space.")
