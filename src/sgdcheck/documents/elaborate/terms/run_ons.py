r"""A sum ends at the next `+` or `-`, unless its index runs on: `\sum_i a_i + b_i` is the sum of a_i + b_i."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from sgdcheck.documents.elaborate.core.maps import Value
from sgdcheck.documents.elaborate.core.reading import Reading, Row
from sgdcheck.documents.elaborate.terms.sums import first_letter, tokens_of
from sgdcheck.documents.syntax.parser import Comparison, Expression, Factor, Listing, Summand
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared
from sgdcheck.documents.syntax.vocabulary import DOTS
from sgdcheck.language.model import Draw
from sgdcheck.language.notation import Series
from sgdcheck.language.operators import Sum
from sgdcheck.language.terms import Term
from sgdcheck.language.traversal import find, walk

_Attempt: TypeAlias = Value | Token | Undeclared
_ADVICE = "Put brackets around the sum, or around all that it takes."


def summands(reading: Reading, written: Sequence[Summand]) -> list[tuple[bool, Value | Token]]:
    """The value of each, or its dots, with whether it is subtracted."""
    free, means = dict(reading.free), list(reading.means)
    attempts: list[_Attempt] = []
    for summand in written:
        attempts.append(_attempt(reading, summand, may_wait=any(isinstance(done, Term) for done in attempts)))
    for first in range(len(written) - 1):
        _require_ended(written[first], list(zip(written, attempts, strict=True))[first + 1 :])
        for sign, index in _sums(written[first], attempts[first]):
            if last := _last_covered(reading, index, written, attempts, first):
                reading.free, reading.means = free, means
                reading.claimed.add(index.text)  # if it is free elsewhere too, the formula is read again
                return summands(reading, _bracketed(written, first, sign, last))
    values = []
    for summand, attempt in zip(written, attempts, strict=True):
        if isinstance(attempt, Undeclared):
            raise attempt
        values.append((summand.negative, attempt))
    return values


def _attempt(reading: Reading, summand: Summand, may_wait: bool) -> _Attempt:
    """An undeclared letter may turn out to be the index of a sum before it."""
    if len(summand.factors) == 1 and summand.factors[0].is_sign(DOTS):
        return summand.factors[0].head
    try:
        return reading.row_value(Row(summand.factors, summand.negative))
    except Undeclared as stop:
        if not may_wait:
            raise
        return stop


def _require_ended(summand: Summand, later: Sequence[tuple[Summand, _Attempt]]) -> None:
    """A limit or a product never runs on, so a later term may not use its index."""
    for factor in (factor for factor in summand.factors if factor.is_sign(r"\lim", r"\prod")):
        index = first_letter(next((script for script in factor.scripts if script.text == "_"), factor.head))
        if index and any(_leaves_unbound(*term, index) for term in later):
            raise Stop(
                factor.head, f"it is not clear whether this takes the later terms with `{index}`", "Add brackets."
            )


def _sums(summand: Summand, value: _Attempt) -> Iterator[tuple[int, Token]]:
    r"""The position of each sum sign in a row, with each letter that it binds. Of `j \ne i` that is only j."""
    for position, factor in enumerate(summand.factors):
        below = [script.arguments[0] for script in factor.scripts if script.text == "_"]
        if factor.is_sign(r"\sum") and below and isinstance(value, Term):
            bound = {total.index.name for total in walk(value) if isinstance(total, Sum | Series)}
            letters = [token for token in below[0] if token.kind == "letter" and token.text in bound]
            compares = any(token.kind == "relation" and token.text not in ("=", r"\in") for token in below[0])
            yield from ((position, letter) for letter in (letters[:1] if compares else letters))


def _last_covered(
    reading: Reading, index: Token, written: Sequence[Summand], attempts: list[_Attempt], first: int
) -> int | None:
    """The last summand that the index runs on to, before another sum takes it up."""
    later = range(first + 1, len(written))
    next_sum = (n for n in later if any(other.text == index.text for _, other in _sums(written[n], attempts[n])))
    end = next(next_sum, len(written))
    uses = [n for n in later if n < end and _leaves_unbound(written[n], attempts[n], index.text)]
    if not uses:
        return None
    has_meaning = index.text in (*reading.bound, *reading.kept_free, *reading.quantified)
    if has_meaning or any(not entry.pattern.marks for entry in reading.scope.named(index.text)):
        raise Stop(index, f"it is not clear whether this sum takes the later terms with `{index.text}`", _ADVICE)
    if uses[-1] + 1 < end:
        raise Stop(written[uses[-1] + 1].factors[0].head, "it is not clear whether the sum takes this term", _ADVICE)
    return uses[-1]


def _leaves_unbound(summand: Summand, value: _Attempt, letter: str) -> bool:
    if not any(token.text == letter for token in _tokens(summand.factors)):
        return False
    if not isinstance(value, Term):
        return isinstance(value, Undeclared) and value.use is None and value.token.text == letter
    drawn = (draw.source.slots[draw.which].name for draw in find(Draw, value) if not draw.indices)
    return letter in (*(symbol.name for symbol in value.free_symbols), *drawn)


def _bracketed(written: Sequence[Summand], first: int, sign: int, last: int) -> list[Summand]:
    """The summands, with a bracket from just after a sum sign to the end of the last."""
    factors = written[first].factors
    covered = (Summand(False, factors[sign + 1 :]), *written[first + 1 : last + 1])
    tokens = _tokens([factor for summand in covered for factor in summand.factors])
    inside = Listing((Comparison((Expression(covered, tokens),), ()),), (), tokens)
    bracket = Factor(replace(factors[sign].head, text="(", spaced=False), inside=(inside,), fence="()")
    return [*written[:first], replace(written[first], factors=(*factors[: sign + 1], bracket)), *written[last + 1 :]]


def _tokens(factors: Sequence[Factor]) -> Tokens:
    return tuple(token for factor in factors for token in tokens_of(factor))
