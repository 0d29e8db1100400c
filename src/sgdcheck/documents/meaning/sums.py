"""Sums, products and limits over an index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sgdcheck.documents.meaning import names, products, relations, shapes
from sgdcheck.documents.meaning.linear import Linear, linear, shifted
from sgdcheck.documents.meaning.maps import Map, Value
from sgdcheck.documents.syntax.parser import Comparison, Expression, Factor, parse_script
from sgdcheck.documents.syntax.tokens import Stop, Token, flatten, key
from sgdcheck.documents.syntax.vocabulary import DOTS
from sgdcheck.language import functions
from sgdcheck.language.conditions import range_conditions
from sgdcheck.language.notation import Series
from sgdcheck.language.operators import Indicator, Limit, Product, Sum
from sgdcheck.language.propositions import ForAll, In, conjuncts
from sgdcheck.language.terms import ONE, Proposition, Relation, Symbol, Term

if TYPE_CHECKING:
    from sgdcheck.documents.meaning.products import Row
    from sgdcheck.documents.meaning.reading import Reading


@dataclass
class _Limits:
    index: Symbol
    low: Term | None = None
    high: Term | None = None
    endless: bool = False
    where: tuple[Proposition, ...] = ()


def repeated(reading: Reading, factor: Factor, row: Row) -> Value:
    head = factor.head
    marks = {script.text: script for script in factor.scripts}
    if len(marks) < len(factor.scripts) or "'" in marks:
        raise Stop(head, "this has a script too many")
    body = row.rest(head)
    if head.text == r"\lim":
        return _limit(reading, head, marks, body)
    if "_" not in marks:
        return _with_no_index(reading, head, marks, body)
    items = parse_script(marks["_"]).items
    indices = {name: Symbol(name, "index") for name in _summed(reading, items, body, marks["_"])}
    if reading.defining and reading.defining.variable in indices.values():
        raise Stop(head, "a sum in a recursion needs an index other than its time")
    with reading.binding(indices):
        limits, events = _written_limits(reading, list(indices.values()), items, marks.get("^"))
        reading.facts += tuple(events)
        value = products.row_value(reading, body)
    if isinstance(value, Map):
        return value.then(lambda term: _close(reading, head, limits, term), f"({head.text} {value.name})")
    return _close(reading, head, limits, value)


def _name(expression: Expression) -> str | None:
    factor = expression.factor
    is_name = factor is not None and factor.head.kind == "letter" and all(s.text != "^" for s in factor.scripts)
    return key(expression.tokens) if is_name else None


def _summed(reading: Reading, items: Sequence[Comparison], body: Row, script: Token) -> list[str]:
    """The indices that a subscript binds. In `i < j`, j is one unless it has a meaning outside the sum."""
    sure: list[str] = []
    maybe: list[tuple[str, Expression]] = []
    in_range = False
    for item in items:
        signs = [sign.text for sign in item.signs]
        in_range = not signs and (in_range or item.members[0].is_sign(DOTS))
        if signs in ([], ["="], [r"\in"], [r"\notin"]):
            name = _name(item.members[0])
            is_condition = bool(sure and signs and name in reading.bound and signs != ["="])
            sure += [name] if name and not in_range and not is_condition else []
        else:
            maybe += [(name, member) for member in item.members if (name := _name(member))]
    used = {token.text for factor in body.factors for token in _tokens(factor)}
    outside = [name for name, member in maybe if member.factor and names.is_known(reading, member.factor)]
    fresh = [(name, member) for name, member in maybe if name not in (*outside, *sure)]
    indexing = [name for name, member in fresh if member.tokens[0].text in used]
    if not sure:
        sure = (indexing or [name for name, _ in fresh] or outside)[:1]
        unclaimed = [name for name in indexing if name not in reading.kept_free]
        sure = unclaimed[:1] or sure
        reading.claimed.update(indexing if len(indexing) > 1 else ())
        sure += unclaimed[1:]
    if not sure:
        raise Stop(script, "the index of this is not clear", "Write it as i=1.")
    return list(dict.fromkeys(sure))


def _tokens(factor: Factor) -> list[Token]:
    inner = (token for listing in factor.inside for token in listing.tokens)
    return list(flatten((factor.head, *factor.scripts, *inner)))


def _written_limits(
    reading: Reading, indices: list[Symbol], items: Sequence[Comparison], upper: Token | None
) -> tuple[list[_Limits], list[Proposition]]:
    has_range = any(item.members[0].is_sign(DOTS) for item in items)
    written = [_as_lower_limit(item) if not has_range else item for item in items]
    while written and not written[-1].signs and not has_range:
        written.pop()
    with reading.within(in_index=True):
        events = relations.propositions(reading, written)
    limits = [_Limits(index) for index in indices]
    if upper is not None:
        is_endless = key(upper.arguments[0]).lstrip("+") == r"\infty"
        high = None if is_endless else shapes.countable(reading.read(upper.arguments[0], upper), upper)
        for each in limits:
            each.high, each.endless = high, is_endless
    for event in events:
        mentioned = [each for each in limits if each.index in event.free_symbols] or limits
        if not _take_as_limit(mentioned[-1], event, upper or items[0].first):
            mentioned[-1].where += (event,)
    return limits, events + [each.index <= each.high for each in limits if each.high is not None]


def _as_lower_limit(item: Comparison) -> Comparison:
    is_start = [sign.text for sign in item.signs] == ["="]
    return replace(item, signs=(replace(item.signs[0], text=r"\ge"),)) if is_start else item


def _take_as_limit(limits: _Limits, event: Proposition, at: Token) -> bool:
    if (
        not isinstance(event, Relation)
        or event.operator in ("=", "!=")
        or limits.index not in (event.left, event.right)
    ):
        return False
    other = event.right if event.left is limits.index else event.left
    is_upper = (event.left is limits.index) == ("<" in event.operator)
    if not other.is_integer or (limits.high is not None or limits.endless if is_upper else limits.low is not None):
        return False
    step = 0 if "=" in event.operator else -1 if is_upper else 1
    setattr(limits, "high" if is_upper else "low", shapes.countable(shifted(other, step) if step else other, at))
    return True


def _close(reading: Reading, head: Token, written: list[_Limits], body: Term) -> Term:
    if body.fault:
        return body
    indices = [each.index for each in written]
    limits = [_completed(reading, head, each, written, indices, body) for each in written]
    for each in reversed(limits):
        body = _sum(head, each, body) if head.text == r"\sum" else _product(head, each, body)
    return body


def _completed(
    reading: Reading, head: Token, limits: _Limits, written: list[_Limits], indices: list[Symbol], body: Term
) -> _Limits:
    """Limits that are not written are those of the other indices, of a subset, or of the families in the sum."""
    low, high = limits.low, limits.high
    needs_high = high is None and not limits.endless
    subsets = [e.subset for event in limits.where for e in (event, relations.negation(event)) if isinstance(e, In)]
    if subsets and not subsets[0].fault:
        low, high = low or ONE, functions.law_of(subsets[0]).population if needs_high else high
    for other in written:
        low = low or _outside(other.low, indices)
        high = high or (_outside(other.high, indices) if needs_high else None)
    if low is None or (high is None and needs_high):
        lows, highs = _family_ranges(limits.index, body, indices)
        if not lows:
            lows, highs = _declared_ranges(reading, limits.index)
        if (low is None and len(lows) != 1) or (high is None and needs_high and (len(highs) > 1 or not lows)):
            raise Stop(head, f"the range of `{limits.index.name}` is not clear", "Write its limits.")
        low, high = low or lows[0], high or (highs[0] if highs and needs_high else None)
    return replace(limits, low=low, high=high)


def _outside(limit: Term | None, indices: list[Symbol]) -> Term | None:
    return limit if limit is not None and set(indices).isdisjoint(limit.free_symbols) else None


def _family_ranges(index: Symbol, body: Term, indices: list[Symbol]) -> tuple[list[Term], list[Term]]:
    lows: dict[Linear | Term, Term] = {}
    highs: dict[Linear | Term, Term] = {}
    for condition in (part for each, _ in range_conditions(body) for part in conjuncts(each)):
        inner = condition.variables if isinstance(condition, ForAll) else ()
        bound = condition.body if isinstance(condition, ForAll) else condition
        form = linear(bound.left) if isinstance(bound, Relation) and bound.operator in ("<=", ">=") else None
        if form and isinstance(bound, Relation) and form.coefficients == ((index, 1),) and index not in inner:
            if _outside(bound.right, [index, *inner, *indices[indices.index(index) :]]):
                limit = shifted(bound.right, -form.constant) if form.constant else bound.right
                (lows if bound.operator == ">=" else highs)[linear(limit) or limit] = limit
    return _tightest(lows, max), _tightest(highs, min)


def _tightest(limits: dict[Linear | Term, Term], choose: object) -> list[Term]:
    """Of limits that differ by constants, the one that keeps every term defined."""
    forms = [form for form in limits if isinstance(form, Linear)]
    if len(forms) < len(limits) or len({form.coefficients for form in forms}) != 1:
        return list(limits.values())
    ordered = sorted(forms, key=lambda form: form.constant)
    return [limits[ordered[-1 if choose is max else 0]]]


def _declared_ranges(reading: Reading, index: Symbol) -> tuple[list[Term], list[Term]]:
    spans = [
        span for entry in reading.scope.all_entries() for span in entry.clauses.spans if span.variable == index.name
    ]
    lows = dict.fromkeys(reading.read(span.low, span.token) for span in spans)
    return list(lows), list(dict.fromkeys(reading.read(span.high, span.token) for span in spans if span.high))


def _sum(head: Token, limits: _Limits, body: Term) -> Term:
    assert limits.low is not None
    where = functions.all_of(*limits.where) if limits.where else None
    if limits.high is not None:
        return Sum(limits.index, limits.low, limits.high, body, where)
    return Series(limits.index, limits.low, body if where is None else Indicator(where) * body)


def _product(head: Token, limits: _Limits, body: Term) -> Term:
    low, high = limits.low, limits.high
    if low is None or high is None or (limits.where and not body.is_scalar):
        raise Stop(head, "this product is not supported", "Give it a lower and an upper limit, and no condition.")
    if limits.where:
        body = 1 + Indicator(functions.all_of(*limits.where)) * (body - 1)
    start, end = linear(low), linear(high)
    if start and end and end.value is not None and any(coefficient > 0 for _, coefficient in start.coefficients):
        return Product(limits.index, high, low, body, not body.is_scalar)  # from t down to 1
    return Product(limits.index, low, high, body, head.remark == "descending")


def _with_no_index(reading: Reading, head: Token, marks: dict[str, Token], body: Row) -> Term:
    """The index is the one that is left free in the terms."""
    free = dict(reading.free)
    term = products.row_term(reading, body)
    loose = [symbol for symbol in term.free_symbols if symbol.kind == "index" and symbol.name not in reading.bound]
    if len(loose) != 1 or marks:
        raise Stop(head, "the index of this is not clear", "Write its limits, as in _{i=1}^N.")
    reading.free = free
    return _close(reading, head, [_Limits(loose[0])], term)


def _limit(reading: Reading, head: Token, marks: dict[str, Token], body: Row) -> Term:
    item = parse_script(marks["_"]).items[0] if list(marks) == ["_"] else None
    name = _name(item.members[0]) if item else None
    if name is None or key(marks["_"].arguments[0]) not in (name, rf"{name}\to\infty", rf"{name}\to+\infty"):
        raise Stop(head, "only the limit of a sequence is read", r"Write \lim_{t \to \infty}.")
    index = Symbol(name, "index")
    with reading.binding({name: index}):
        term = products.row_term(reading, body)
    if term.is_random:
        raise Stop(head, "the limit of a random sequence is not supported", "Take its expectation first.")
    return Limit(index, term)
