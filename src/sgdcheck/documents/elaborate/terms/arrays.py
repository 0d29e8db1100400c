"""Matrices and columns that are written out."""

from __future__ import annotations

from itertools import pairwise

from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.terms import scripts
from sgdcheck.documents.syntax.parser import OPERATORS, TIMES, Expression, Factor, parse
from sgdcheck.documents.syntax.rows import is_name
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, flatten, key, outermost, split
from sgdcheck.documents.syntax.vocabulary import DOTS, ROW, TOP
from sgdcheck.language.arrays import WrittenOut
from sgdcheck.language.primitives.spectral import DET
from sgdcheck.language.terms import Term

MOST_ROWS = 8
THIN, THICK = 1, 2
"""The gaps that one space makes."""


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
        require_one_entry(parse(cell, at).expression(), widest=THIN if any(len(row) > 1 for row in cells) else 0)
    rows = tuple(tuple(reading.read(cell, at) for cell in row) for row in cells)
    if len(rows) == len(rows[0]) == 1:
        require_no_collection(at, cells[0][0], rows[0][0])
        return rows[0][0]
    if not all(entry.is_scalar for row in rows for entry in row):
        raise Stop(at, "a matrix of blocks is not supported", "State each row of blocks by itself.")
    return WrittenOut(rows)


def require_one_entry(written: Expression, widest: int) -> None:
    r"""A wider gap may part the entries of a row, as in `[a \;\; b]` and `[1 \quad -1]`."""
    neighbours = (pair for summand in written.summands for pair in pairwise(summand.factors))
    starts = [second.head for first, second in neighbours if not (first.is_sign(*OPERATORS) or second.is_sign(*TIMES))]
    signs = (written.tokens[n : n + 2] for n, token in outermost(written.tokens[:-1]) if n and token.is_sign("+", "-"))
    starts += [sign for sign, after in signs if not (after.gap or (sign.text == "+" and after.spaced))]
    if apart := [token for token in starts if token.gap > widest]:
        raise Stop(apart[0], "the space before this may part two entries", "Write `&` in a matrix, or no space.")


def require_no_collection(at: Token, held: Tokens, value: Term) -> None:
    """Where a vector or a matrix is expected, `(a_i)` and `[A_{ij}]` are those with these entries."""
    if is_name(held) and len(held) > 1 and value.is_scalar:
        raise Stop(at, "this may be the vector or matrix with these entries", "Give that a name.")


def require_no_column(reading: Reading, binomial: Factor) -> None:
    r"""`\binom{0}{1}` looks like a column. It may be one if it is transposed, or has numbers and stands by vectors."""
    has_numbers = all(key(part).lstrip("-").isdecimal() for part in binomial.head.arguments)
    is_by_vectors = has_numbers and any(_shows_a_vector(reading, token) for token in flatten(reading.tokens))
    if is_by_vectors or any(map(scripts.is_transpose, binomial.scripts)):
        raise Stop(binomial.head, "this may be a column, and no binomial coefficient", "For a column write `pmatrix`.")


def _shows_a_vector(reading: Reading, token: Token) -> bool:
    kinds = (entry.kind.word for entry in reading.scope.named(token.text) if entry.kind)
    is_array = token.text in (r"\|", r"\lVert", r"\langle", r"\matrix", TOP)
    return is_array or any(kind in ("vector", "matrix", "symmetric") for kind in kinds)
