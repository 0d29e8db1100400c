"""Cut a display into rows, and a row into clauses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sgdcheck.documents.syntax.parser import OPERATORS, has_relation
from sgdcheck.documents.syntax.tokens import CLOSING, OPENING, Token, Tokens, key, outermost, split, visible
from sgdcheck.documents.syntax.vocabulary import DOTS, GAP, ROW
from sgdcheck.documents.syntax.words import CONDITION

ARROWS = (r"\implies", r"\iff")
_BINARY = ("+", "-", r"\cdot", r"\times", "/", r"\circ")
_MARKS = (r"\forall", r"\because", r"\therefore", *ARROWS)
_LEADING = (",", ";", ".", ":", "&", ROW, GAP, *_MARKS)
_RANGE_LOOK_AHEAD = 200
SHARED_BOUNDS = "each of these bounds may be for both terms beside the comma"


class Clause(NamedTuple):
    """`lead` is the spacing, punctuation and words that open it."""

    lead: Tokens
    body: Tokens

    @classmethod
    def of(cls, tokens: Tokens) -> Clause:
        opens = (n for n, token in enumerate(tokens) if token.kind != "text" and not token.is_sign(*_LEADING))
        start = next(opens, len(tokens))
        return cls(tokens[:start], _unpunctuated(tokens[start:]))

    @property
    def words(self) -> str:
        return " ".join(token.text for token in self.lead if token.kind == "text")

    @property
    def arrow(self) -> Token | None:
        return next((token for token in self.lead if token.is_sign(*ARROWS)), None)

    @property
    def opens_condition(self) -> bool:
        return self.has(r"\forall") or bool(CONDITION.fullmatch(self.words))

    def has(self, *signs: str) -> bool:
        return any(token.is_sign(*signs) for token in self.lead)


def rows(tokens: Tokens) -> Iterator[Tokens]:
    """Each row starts with the line break before it. A bracket may go on over a break, but not into a relation."""
    row: list[Token] = []
    depth = 0
    for position, token in enumerate(tokens):
        if token.is_sign(ROW) and (depth <= 0 or has_aligned_relation(tokens, position + 1)):
            yield tuple(row)
            row, depth = [], 0
        depth += token.is_sign(*OPENING) - token.is_sign(*CLOSING)
        row.append(token)
    yield tuple(row)


def has_aligned_relation(tokens: Tokens, start: int) -> bool:
    for position in range(start, len(tokens)):
        if tokens[position].is_sign(ROW):
            break
        if tokens[position].kind == "relation" and tokens[position - 1].is_sign("&", ROW):
            return True
    return False


def _unpunctuated(tokens: Tokens) -> Tokens:
    while tokens and tokens[-1].is_sign(",", ".", ";", ":", "&", GAP):
        tokens = tokens[:-1]
    return tokens


def is_unfinished(tokens: Sequence[Token]) -> bool:
    last = next((token for token in reversed(tokens) if not token.is_sign("&", ROW, GAP)), None)
    return last is None or last.kind == "relation" or last.is_sign(*_BINARY, *OPERATORS)


def goes_on(tokens: Tokens) -> bool:
    first = visible(tokens)[:1]
    return bool(first) and (first[0].kind == "relation" or first[0].is_sign(*_BINARY))


def clauses(row: Tokens) -> Iterator[Clause]:
    """Cut a row at punctuation, wide spaces, words and arrows. Each clause but the first starts with its cut."""
    start = 0
    related = False
    for position, token in outermost(row):
        related = related or token.kind == "relation"
        may_cut = token.kind == "text" or token.is_sign(",", ";", ".", ":", "&", GAP, *_MARKS)
        if may_cut and visible(row[start:position]) and _cuts(row[start:position], row[position:], related):
            yield Clause.of(row[start:position])
            start, related = position, False
    yield Clause.of(row[start:])


def _cuts(before: Tokens, rest: Tokens, related: bool) -> bool:
    """Whether the first token of `rest` ends a clause. The clause is `related` if it has a relation so far."""
    token, after = rest[0], rest[1:]
    if all(word.kind == "text" or word.is_sign(*_LEADING) for word in before):
        return False
    if token.is_sign(":"):
        return Clause.of(before).opens_condition
    if token.is_sign(",") and not related:  # as in `a, b > 0`
        return not after or after[0].is_sign(GAP) or _ends_quantifier(Clause.of(before), after)
    if token.is_sign(","):
        return not _is_in_range(before, after) and not is_decimal_comma(before, after)
    if not token.is_sign(GAP, "&"):
        return True
    if is_unfinished(before) or (token.text == "&" and not related):
        return False
    is_negated = token.text == GAP and key(visible(after)[:1]) == "-"
    return not goes_on(after) or (is_negated and related and has_relation(after))


def _ends_quantifier(before: Clause, after: Tokens) -> bool:
    r"""In `\forall x, y, x y = y x` the names end where a term, or one of them again, begins."""
    following = split(sides(after)[0], ",")[0]
    is_new_name = is_name(following) and key(following) not in map(key, split(before.body, ","))
    return before.opens_condition and not is_new_name


def sides(tokens: Tokens) -> list[Tokens]:
    """What stands between the relations."""
    runs = groupby(visible(tokens), lambda token: token.kind == "relation")
    return [tuple(run) for is_relation, run in runs if not is_relation] or [()]


def is_name(tokens: Tokens) -> bool:
    return bool(tokens) and tokens[0].kind == "letter" and all(token.text in ("_", "'") for token in tokens[1:])


def may_share_bounds(first: Tokens, second: Tokens) -> bool:
    r"""Whether two relations with a comma between may be `0 \le a, b \le 1`, where each bound is for both."""
    signs = [token.text for part in (first, second) for _, token in outermost(part) if token.kind == "relation"]
    if len(signs) != 2 or not ({r"\le", "<"} >= set(signs) or {r"\ge", ">"} >= set(signs)):
        return False
    is_number = [all(t.kind in ("number", "sign") for t in sides(part)[0]) for part in (first, second)]
    is_symmetric = key(sides(first)[0]) == "-" + key(sides(second)[-1])
    return (is_symmetric or is_number == [True, False]) and key(sides(first)[-1]) != key(sides(second)[0])


def is_decimal_comma(before: Tokens, after: Tokens) -> bool:
    """Whether the comma between these may be that of `0,5`."""
    return bool(before and after) and before[-1].kind == after[0].kind == "number" and not after[0].spaced


def _is_in_range(before: Tokens, after: Tokens) -> bool:
    r"""Whether a comma is one of those in `i = 1, 2, \dots, N`."""
    following = [_unpunctuated(visible(item)) for item in split(after[:_RANGE_LOOK_AHEAD], ",")[:4]]
    has_dots = DOTS in map(key, following) or key(before[-2:]) == "," + DOTS
    return has_dots and not has_relation(following[0])
