r"""`\cdots` in a sum, a product or a chain.

One neighbour of the dots is the pattern. Some of its integers count up or down, and the count must reach the other
neighbour. Further terms that fit are taken in too. If two patterns fit equally well, the formula is ambiguous.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import gcd

from sgdcheck.documents.elaborate.core.maps import Value
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.terms.outlines import Outline, outline
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language.analysis.linear import Linear, collected, linear, shifted
from sgdcheck.language.notation import Series
from sgdcheck.language.operators import Product, Sum
from sgdcheck.language.terms import Negative, Relation, Symbol, Term
from sgdcheck.language.traversal import fresh, substitute

_MOST_COUNTERS = 5
_ADVICE = r"Show two terms before the dots and one after, or write \sum or \prod."


@dataclass(frozen=True)
class Progression:
    """`body` for `index = low..high`, in place of the dots with `before` and `after` of their neighbours."""

    index: Symbol
    low: Term
    high: Term
    body: Term
    descending: bool
    before: int
    after: int


@dataclass(frozen=True)
class _Fit:
    """The terms from left to right are the pattern at `first`..`last`, each integer moving by its step."""

    pattern: Outline
    steps: tuple[int, ...]
    first: Linear
    last: Linear
    before: int
    after: int

    def values(self, count: Linear) -> list[Linear]:
        return [value + count * step for value, step in zip(self.pattern.values, self.steps, strict=True)]

    def key(self, count: Linear) -> object:
        return self.pattern.key(self.values(count))

    @property
    def merit(self) -> tuple[int, bool, int]:
        return self.before + self.after, (self.last - self.first).value is None, self.steps.count(0)


def run(reading: Reading, before: Sequence[Term], dots: Token, after: Sequence[Term]) -> Progression:
    if not before or not after:
        raise Stop(dots, "the dots need a term on each side", _ADVICE)
    left, right = [outline(reading, term) for term in reversed(before)], [outline(reading, term) for term in after]
    fits = [fit for from_left in (False, True) for fit in _fits(reading, left, right, from_left)]
    merit = max((fit.merit for fit in fits), default=None)
    best = [fit for fit in fits if fit.merit == merit]
    if len({(fit.key(fit.first + 1), fit.key(fit.last - 1), fit.last - fit.first) for fit in best}) != 1:
        raise Stop(dots, "it is not clear which terms the dots stand for", _ADVICE)
    fit = best[0]
    length = fit.last - fit.first
    stride = gcd(length.constant, *(coefficient for _, coefficient in length.coefficients))
    if fit.before + fit.after == 2 and length.value is None and stride > 1:
        raise Stop(dots, "the dots may count in steps of 1, or in longer ones", _ADVICE)  # 3 + ... + 3n
    for other in (*left[fit.before : fit.before + 1], *right[fit.after : fit.after + 1]):
        if other.template is fit.pattern.template and other.values not in (left[0].values, right[0].values):
            raise Stop(dots, "the terms beside the dots do not count in steps of 1", _ADVICE)
    return _run(reading, fit, [*before, *after])


def _fits(reading: Reading, left: list[Outline], right: list[Outline], from_left: bool) -> Iterator[_Fit]:
    pattern, other = (left[0], right[0]) if from_left else (right[0], left[0])
    wanted = other.key(other.values)
    targets = dict.fromkeys([*other.values, Linear(0), Linear(1), Linear(2)])
    for steps in _steps(pattern.values):
        moving = [(value, step) for value, step in zip(pattern.values, steps, strict=True) if step]
        for count in dict.fromkeys((target - value) * step for value, step in moving for target in targets):
            fit = _Fit(pattern, steps, *((Linear(), count) if from_left else (count, Linear())), 1, 1)
            direction = _direction(reading, fit.last - fit.first)
            if direction is not False and fit.key(count) == wanted:
                fit = _extended(fit, left, right)
                if direction or fit.before + fit.after > 2:
                    yield fit


def _steps(values: Sequence[Linear]) -> Iterator[tuple[int, ...]]:
    """The ways for the integers to move. Where there are many, equal ones move together."""
    groups: Sequence[object] = range(len(values)) if len(values) <= _MOST_COUNTERS - 1 else values
    distinct = list(dict.fromkeys(groups))
    if len(distinct) <= _MOST_COUNTERS:
        for chosen in product((0, 1, -1), repeat=len(distinct)):
            yield tuple(chosen[distinct.index(group)] for group in groups)


def _direction(reading: Reading, length: Linear) -> bool | None:
    """Whether the count runs forwards; None if its ends do not show."""
    if length.value is not None:
        return length.value >= 2
    if len({coefficient > 0 for _, coefficient in length.coefficients}) == 1:
        return length.coefficients[0][1] > 0
    for fact in reading.facts:
        if isinstance(fact, Relation) and fact.operator not in ("=", "!=") and (gap := linear(fact.right - fact.left)):
            forwards = gap if "<" in fact.operator else gap * -1
            if (length - forwards).value is not None or (length + forwards).value is not None:
                return (length - forwards).value is not None
    # From t to T is forwards.
    ends_at_capital = {symbol.name.isupper() == (coefficient > 0) for symbol, coefficient in length.coefficients}
    return ends_at_capital.pop() if len(ends_at_capital) == 1 else None


def _extended(fit: _Fit, left: list[Outline], right: list[Outline]) -> _Fit:
    first, last, before, after = fit.first, fit.last, 1, 1
    while before < len(left) and fit.key(first - 1) == left[before].key(left[before].values):
        first, before = first - 1, before + 1
    while after < len(right) and fit.key(last + 1) == right[after].key(right[after].values):
        last, after = last + 1, after + 1
    return _Fit(fit.pattern, fit.steps, first, last, before, after)


def _run(reading: Reading, fit: _Fit, terms: list[Term]) -> Progression:
    """The last integer that moves is the index."""
    used = {symbol.name for term in terms for symbol in term.free_symbols} | {*reading.bound, *fit.pattern.bound}
    index = fresh(Symbol(next((name for name in "jklm" if name not in used), "j'"), "index"), *terms)
    which = max(n for n, step in enumerate(fit.steps) if step)
    step = fit.steps[which]
    count = (Linear(0, ((index, 1),)) - fit.pattern.values[which]) * step
    values = {hole: value.term() for hole, value in zip(fit.pattern.holes, fit.values(count), strict=True)}
    body = collected(substitute(fit.pattern.template, values), index)
    low, high = (fit.values(end)[which].term() for end in (fit.first, fit.last)[::step])
    return Progression(index, low, high, body, step < 0, fit.before, fit.after)


def _neighbours(items: Sequence[Value | Token]) -> list[Term]:
    """The sound terms at the start of a list, short of one that the next dots need."""
    found: list[Term] = []
    for item in items[:6]:
        if not isinstance(item, Term):
            return found[:-1] if isinstance(item, Token) and len(found) > 1 else found
        found.append(item)
    return found


def _replace_dots(reading: Reading, items: list[Value | Token], close: Callable[[Progression], Term]) -> list[Value]:
    while (at := next((n for n, item in enumerate(items) if isinstance(item, Token)), None)) is not None:
        dots = items[at]
        assert isinstance(dots, Token)
        before, after = _neighbours(items[:at][::-1])[::-1], _neighbours(items[at + 1 :])
        if faulty := [term for term in (*before, *after) if term.fault]:
            return [faulty[0]]
        found = run(reading, before, dots, after)
        items = [*items[: at - found.before], close(found), *items[at + 1 + found.after :]]
    return [item for item in items if not isinstance(item, Token)]


def _as_sum(found: Progression) -> Term:
    if isinstance(found.body, Negative):
        return -Sum(found.index, found.low, found.high, found.body.operand)
    return Sum(found.index, found.low, found.high, found.body)


def _as_product(found: Progression) -> Term:
    return Product(found.index, found.low, found.high, found.body, found.descending and not found.body.is_scalar)


def _endless(reading: Reading, terms: list[Term], dots: Token) -> list[Term]:
    r"""`1 + q + q^2 + \cdots` is a series. The last three terms must show how it counts."""
    if len(terms) < 3 or any(term.fault for term in terms):
        raise Stop(dots, "a series needs three terms before its dots", r"Or write \sum.")
    found = run(reading, terms[:-2], dots, terms[-1:])
    middle = outline(reading, terms[-2])
    expected = outline(reading, substitute(found.body, {found.index: shifted(found.high, -1)}))
    if found.descending or middle.key(middle.values) != expected.key(expected.values):
        raise Stop(dots, "it is not clear which terms the dots stand for", _ADVICE)
    return [*terms[: len(terms) - 2 - found.before], Series(found.index, found.low, found.body)]


def in_product(reading: Reading, items: list[Value | Token]) -> list[Value]:
    return _replace_dots(reading, items, _as_product)


def in_sum(reading: Reading, parts: list[tuple[bool, Value | Token]]) -> list[tuple[bool, Value]]:
    """The parts of a sum, each with whether it is subtracted."""
    if not any(isinstance(part, Token) for _, part in parts):
        return [(negative, part) for negative, part in parts if not isinstance(part, Token)]
    for (negative, part), (next_negative, _) in zip(parts, parts[1:], strict=False):
        if isinstance(part, Token) and negative != next_negative:
            raise Stop(part, "dots in a sum of alternating signs are not read", _ADVICE)
    if any(not isinstance(part, Term | Token) for _, part in parts):
        raise Stop(next(part for _, part in parts if isinstance(part, Token)), "dots between operators are not read")
    if isinstance(dots := parts[-1][1], Token):
        if parts[-1][0] != parts[-2:][0][0]:
            raise Stop(dots, "dots in a sum of alternating signs are not read", _ADVICE)
        terms = [-part if negative else part for negative, part in parts[:-1] if isinstance(part, Term)]
        return [(False, part) for part in _endless(reading, terms if len(terms) == len(parts) - 1 else [], dots)]
    signed = [-part if negative and isinstance(part, Term) else part for negative, part in parts]
    closed = _replace_dots(reading, signed, _as_sum)
    return [(True, part.operand) if isinstance(part, Negative) else (False, part) for part in closed]
