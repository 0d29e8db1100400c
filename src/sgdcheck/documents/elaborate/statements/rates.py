"""Links that are claims but could be no hypothesis or event: an order of growth, and the best value of a parameter."""

from __future__ import annotations

import re
from functools import reduce
from operator import add

from sgdcheck.documents.document import Gap
from sgdcheck.documents.elaborate.core.reading import Reading, Row
from sgdcheck.documents.elaborate.terms import names, relations, sums
from sgdcheck.documents.syntax.parser import GROUPS, Expression, Summand, parse_script
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, flatten, key
from sgdcheck.language.analysis.relations import MIRRORED
from sgdcheck.language.notation import Norm
from sgdcheck.language.propositions import All, BigO
from sgdcheck.language.terms import Proposition, Symbol, Term
from sgdcheck.language.traversal import fresh, substitute
from sgdcheck.language.tuning import NoBestValue, Optimum

_BIG_O = ("O", r"\mathcal{O}", r"\mathscr{O}", r"\mathbb{O}")
_EXTREMES = {"min": False, "inf": False, "max": True, "sup": True}
"""Whether each is the greatest."""
_ON_CONSTANT = re.compile(r"constant|depend|uniform|universal|absolute|\bfree\b|\bhid|常数|无关|一致", re.IGNORECASE)


def claim(reading: Reading, left: Expression, sign: Token, right: Expression) -> Proposition | None:
    """None if the link is of neither kind."""
    order = _order(reading, left, sign, right)
    return _optimum(reading, left, sign, right) if order is None else order


def _order(reading: Reading, left: Expression, sign: Token, right: Expression) -> Proposition | None:
    r"""`a = b + O(c)`, `a \le O(b) + O(c)`, `a \ge b - O(c)`, `O(a) = O(b)` and `a \lesssim b`."""
    if sign.typed == r"\lesssim":
        return BigO(reading.whole(left), reading.whole(right), is_two_sided=False)
    orders = [summand for summand in right.summands if _is_order(reading, summand)]
    is_equation = sign.text in ("=", r"\in")
    signs = {summand.negative for summand in orders}
    if not orders or not (is_equation or (sign.text, *signs) in ((r"\le", False), (r"\ge", True))):
        return None
    bound = reduce(add, (_hidden(reading, summand) for summand in orders))
    is_order = len(left.summands) == 1 and _is_order(reading, left.summands[0]) and len(orders) == len(right.summands)
    if is_order and sign.text == r"\ge":
        return None
    term = _hidden(reading, left.summands[0]) if is_order else reading.whole(left)
    if known := tuple(summand for summand in right.summands if not _is_order(reading, summand)):
        term = term - reading.whole(Expression(known, right.tokens))
    if not term.is_scalar and not (is_equation and term.shape.is_vector):
        raise Stop(sign, "an order of growth is read only of a scalar or a vector")
    size = term if term.is_scalar else Norm(term)
    return BigO(-size if sign.text == r"\ge" else size, bound, is_equation or is_order)


def remark_on_constant(order: BigO, display: Tokens, own: Tokens) -> Stop | None:
    """What else in a display may allow the constant less than the bound does. `own` is the link with its conditions."""
    varying = order.bound.free_symbols
    hidden = {symbol.name for symbol in order.term.free_symbols if symbol.kind != "index" and symbol not in varying}
    found = [token for n, first in enumerate(own) if first.for_all for token in own[n : n + 3] if token.text in hidden]
    found += [token for token in display if token.kind == "text" and _ON_CONSTANT.search(token.text)]
    for name, sign, after in zip(display, display[1:], display[2:], strict=False):
        may_tend = any(each.name == name.text and (after.is_sign(r"\infty") or not each.is_integer) for each in varying)
        is_set = name.text in hidden and sign.text in ("=", r"\sim", r"\approx") and name not in own
        found += [name] if is_set or (sign.text == r"\to" and not may_tend) else []
    problem = "this may limit what the hidden constant depends on"
    return Stop(found[0], problem, "State the constant.") if found else None


def _is_order(reading: Reading, summand: Summand) -> bool:
    letter, *rest = summand.factors
    is_applied = len(rest) == 1 and rest[0].fence in ("()", "[]") and not (letter.scripts or rest[0].scripts)
    return is_applied and letter.head.text in _BIG_O and not reading.scope.is_declared(letter.head.text)


def _hidden(reading: Reading, summand: Summand) -> Term:
    return reading.whole(summand.factors[1].inside[0].expression())


def _optimum(reading: Reading, left: Expression, sign: Token, right: Expression) -> Proposition | None:
    r"""`\min_{\eta > 0} ...`, where that is all of one member."""
    if sign.text not in ("=", *relations.ORDERS):
        return None
    operator = relations.OPERATORS[sign.text]
    for member, other, turned in ((left, right, operator), (right, left, MIRRORED[operator])):
        if (optimum := _over_a_real(reading, member)) is not None:
            if optimum.variable in (value := reading.whole(other)).free_symbols:
                raise Stop(member.tokens[0], f"`{optimum.variable}` is used on both sides", "Use another letter.")
            try:
                compared = optimum.compared(turned, value)
                if isinstance(compared, All) and optimum.is_held:
                    reading.gaps += (Gap("the term was taken to have one turning point, at its best value"),)
                return compared
            except NoBestValue as error:
                raise Stop(member.tokens[0], f"this extreme is not supported: {error}") from None
    return None


def _over_a_real(reading: Reading, member: Expression) -> Optimum | None:
    summand, *others = member.summands
    first, *factors = summand.factors
    is_extreme = first.head.kind == "function" and first.head.text in _EXTREMES and not summand.negative
    if not is_extreme or [script.text for script in first.scripts] != ["_"] or not factors:
        return None
    listing = parse_script(first.scripts[0])
    name = _real_variable(reading, list(listing.items[0].members)) if listing.items else None
    is_closed = len(factors) == 1 and factors[0].fence in GROUPS and not factors[0].scripts
    if name is None or _is_index(name, member) or (is_closed and others):
        return None
    stand_in = Symbol(f"<{name}>")
    with reading.binding({name: stand_in}):
        bounds = relations.stated(reading, listing) if listing.items[0].signs or listing.items[1:] else []
        body = reading.whole(Expression((Summand(False, tuple(factors)), *others), member.tokens))
        if others and stand_in not in reading.row_term(Row(others[-1].factors)).free_symbols:
            return None  # the last term may stand outside
    if body.fault or not body.is_scalar or any(part.is_random for part in (body, *bounds)):
        return None
    sums.require_unused(first.head, name, body)
    reading.note_bound(first.head, name, body)
    sums.require_unconstrained(reading, first.head, name, bool(listing.items[0].signs))
    variable = fresh(Symbol(name), body, *bounds)
    named = tuple(substitute(bound, {stand_in: variable}) for bound in bounds)
    is_reached = first.head.text in ("min", "max")
    return Optimum(substitute(body, {stand_in: variable}), variable, named, _EXTREMES[first.head.text], is_reached)


def _real_variable(reading: Reading, members: list[Expression]) -> str | None:
    r"""The η of `\eta`, `\eta > 0` or `0 < \eta \le 1/L`, unless it is declared as something other than a real."""
    subject = members[1] if len(members) == 3 or (members[1:] and key(members[0].tokens) == "0") else members[0]
    factor = subject.factor
    if factor is None or factor.head.kind != "letter" or factor.scripts or r"^" in key(members[-1].tokens[1:2]):
        return None
    kinds = [found.entry.kind for found in names.find(reading, factor, None)]
    is_real = all(kind is not None and kind.word == "real" for kind in kinds)
    is_usual = kinds or factor.head.text.startswith("\\") or factor.head.text in "ashc" or len(members) == 2
    is_count = factor.head.text in ("ijknN" if kinds else "ijklmnBKMNT")
    return factor.head.text if is_real and is_usual and not is_count else None


def _is_index(name: str, member: Expression) -> bool:
    scripts = (token for token in flatten(member.tokens[2:]) if (token.kind, token.text) == ("script", "_"))
    return any(token.text == name for script in scripts for token in flatten(script.arguments[0]))
