r"""What an expectation is given: the part after `\mid`, and its subscript."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sgdcheck.documents.meaning import declared, draws, names, relations, replacing
from sgdcheck.documents.meaning.draws import Use
from sgdcheck.documents.meaning.linear import Linear, linear, shifted
from sgdcheck.documents.syntax.parser import Comparison, Expression, parse_script
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, key, split
from sgdcheck.documents.syntax.vocabulary import DOTS
from sgdcheck.language.model import Draw, Iterate, Past
from sgdcheck.language.notation import Conditions, Named
from sgdcheck.language.terms import Proposition, Symbol, Term
from sgdcheck.language.traversal import find

if TYPE_CHECKING:
    from sgdcheck.documents.meaning.reading import Reading

FILTRATIONS = (r"\mathcal{F}", r"\mathscr{F}", r"\mathfrak{F}", r"\mathcal{H}", r"\mathcal{G}", r"\mathbb{F}", "F")
_WRITE_PAST = r"Write the condition as \mathcal{F}_{<t}, for all that is drawn before time t."


def conditions(reading: Reading, items: Sequence[Comparison], operands: list[Term]) -> Conditions:
    found: list[Term | Proposition | Past] = []
    if any(item.members[0].is_sign(DOTS) for item in items):
        return (_history(reading, items, operands),)
    for item in items:
        factor = item.members[0].factor
        if item.signs:
            found += relations.propositions(reading, [item])
        elif factor and factor.head.text in FILTRATIONS and not names.is_known(reading, factor) and factor.scripts:
            found.append(_filtration(reading, factor.scripts[0], operands))
        elif (
            factor
            and factor.scripts
            and len(ends := split(_inside(factor.scripts[0]), ":")) == 2
            and not names.find(reading, factor, None)[1:]
        ):
            found.append(_slice(reading, item, ends, operands))
        else:
            found += _value(reading.whole(item.members[0]), item.first)
    return tuple(dict.fromkeys(found))


def _inside(script: Token) -> Tokens:
    return script.arguments[0] if script.arguments else ()


def _value(term: Term, at: Token) -> list[Term | Past]:
    """An oracle is restricted only given the past, which an iterate that it drives stands for."""
    if not (term.is_random or term.looks_back or term.fault):
        return []
    found = draws.uses(term)
    if not isinstance(_unnamed(term), Iterate) or not any(use.source and use.source.oracle for use in found):
        return [term]
    return [_past_after(found, at)]


def _unnamed(term: Term) -> Term:
    return _unnamed(term.value) if isinstance(term, Named) else term


def _past_after(found: Sequence[Use], at: Token) -> Past:
    last = draws.latest(found)
    if last is None:
        raise Stop(at, "it is not clear which draws this condition covers", _WRITE_PAST)
    return Past((last + 1).term())


def _history(reading: Reading, items: Sequence[Comparison], operands: list[Term]) -> Past:
    r"""`z_1, \dots, z_{t-1}` is the past, if nothing else that is drawn by then matters."""
    terms = [reading.whole(item.members[0]) for item in items if not item.members[0].is_sign(DOTS)]
    return _whole_past(terms, operands, items[0].first)


def _slice(reading: Reading, item: Comparison, ends: list[Tokens], operands: list[Term]) -> Past:
    """`z_{1:t}`."""
    head, script, *rest = item.members[0].tokens
    terms = [reading.read((head, replace(script, arguments=(end,)), *rest), head) for end in ends]
    return _whole_past(terms, operands, head)


def _whole_past(terms: list[Term], operands: list[Term], at: Token) -> Past:
    listed = [use for term in terms for use in draws.uses(term)]
    sources = {use.source for use in listed}
    starts = [
        use.draw.indices[:1] == (use.source.ranges[0].low,)
        for use in listed
        if use.draw and use.source and use.source.ranges
    ]
    is_complete = any(starts) or not all(map(draws.uses, terms))
    others = [use for term in operands for use in draws.uses(term) if use.source not in sources]
    if not is_complete or others or not all(use.is_timed for use in listed) or _has_other_slots(terms, operands):
        raise Stop(at, "a list of conditions is read only where it is the whole past", _WRITE_PAST)
    ends = [time for use in listed if (time := use.last) and time.value is None]
    return _past_after([use for use in listed if use.last in ends] or listed, at)


def _has_other_slots(terms: list[Term], operands: list[Term]) -> bool:
    named = {(term.source, term.which) for term in terms if isinstance(term, Draw)}
    return bool(named) and any((draw.source, draw.which) not in named for draw in find(Draw, *operands) if draw.indices)


def _filtration(reading: Reading, script: Token, operands: list[Term]) -> Past:
    tokens = _inside(script)
    if tokens and tokens[0].kind == "relation" and tokens[0].text in ("<", r"\le"):
        time = reading.index(tokens[1:], script)
        return Past(time if tokens[0].text == "<" else shifted(time, 1))
    return _past(reading, reading.index(tokens, script), operands, script, averages_step=False)


def _past(reading: Reading, time: Term, operands: list[Term], at: Token, averages_step: bool) -> Past:
    """The past that F_t or E_t stands for. Authors differ on whether the draw of time t is part of it."""
    found = [use for term in operands for use in draws.uses(term)]
    now = linear(time)
    if now is None or any(_has_time_but_is_untimed(use, now) for use in found):
        raise Stop(at, "the draws here have no order in time", "Declare their range with no end, as `for t = 1..`.")
    direct = _gap(draws.latest(use for use in found if use.draw), now)
    by_iterates = _iterate_lead(reading, operands)
    lead = None if averages_step else reading.scope.filtration_lead
    if lead is None and direct in (0, 1) and any(use.draw and use.source and use.source.oracle for use in found):
        lead = direct
        if reading.in_assumption and not averages_step:
            reading.scope.filtration_lead = lead
    if lead is None and (
        direct == 1 and not (by_iterates == 0 and _gap(draws.latest(u for u in found if not u.draw), now) == 0)
    ):
        lead = 1
    if lead is None and averages_step and _gap(draws.latest(found), now) == 0:
        lead = 0
    return Past(shifted(time, lead if lead is not None else 1 if by_iterates is None else by_iterates))


def _gap(time: Linear | None, now: Linear) -> int | None:
    return (time - now).value if time else None


def _has_time_but_is_untimed(use: Use, now: Linear) -> bool:
    return not use.is_timed and use.last is not None and use.last.coefficients == now.coefficients


def _iterate_lead(reading: Reading, operands: list[Term]) -> int | None:
    """From the iterates in the formula, or else from those that are declared."""
    iterates = find(Iterate, *operands) or (
        [] if reading.scope.resolving[-1:] and not reading.in_assumption else declared.iterates(reading)
    )
    leads = [lead for iterate in iterates if (lead := draws.lead(iterate.recurrence, iterate.which)) is not None]
    return min(leads, default=None)


def subscripted(
    reading: Reading, script: Token, operands: list[Term], given: Conditions
) -> tuple[list[Term], Conditions]:
    """A subscript replaces a name, gives a time, or names the draws that are averaged out."""
    parts = split(_inside(script), r"\mid", "|")
    if len(parts) == 2 and parts[1]:
        return operands, given + conditions(
            reading, parse_script(replace(script, arguments=(parts[1],))).items, operands
        )
    subjects: list[Expression] = []
    listed = tuple(
        token
        for part in split(_inside(script), ",")
        for token in (*_before_law(part), replace(script, kind="sign", text=",", arguments=()))
    )
    for item in parse_script(replace(script, arguments=(listed[:-1],))).items:
        if [sign.text for sign in item.signs] == ["="]:
            operands = replacing.replaced(reading, item, operands)
        elif item.signs:
            raise Stop(item.signs[0], "this subscript is not understood", r"Write a condition after \mid.")
        elif (tuple_ := item.members[0].factor) and tuple_.fence == "()":
            subjects += tuple_.inside[0].expressions()
        else:
            subjects.append(item.members[0])
    if not subjects or any(term.fault for term in operands):
        return operands, given
    return operands, tuple(dict.fromkeys(given + _averaged(reading, subjects, operands, script, bool(given))))


def _before_law(tokens: Tokens) -> Tokens:
    r"""Of `z \sim D` only z matters, since its law is declared."""
    cut = next((n for n, token in enumerate(tokens) if token.text in (r"\sim", r"\in")), len(tokens))
    return tokens[:cut]


def _averaged(
    reading: Reading, subjects: list[Expression], operands: list[Term], at: Token, has_given: bool
) -> Conditions:
    found = [use for term in operands for use in draws.uses(term)]
    try:
        named = [reading.index(subject.tokens, at) for subject in subjects if not subject.is_sign(DOTS)]
    except Undeclared:
        is_law = len(subjects) == 1 and key(subjects[0].tokens)[0] in "\\PDQ"
        if is_law and len({use.source for use in found}) == 1 and all(use.draw for use in found):
            return ()
        raise
    if len(named) == 1 and named[0].is_integer and not named[0].is_random:
        if not any(use.is_timed for use in found) and any(s.kind == "index" for s in named[0].free_symbols):
            if not found or any(use.source and use.source.ranges for use in found):
                return (_past(reading, named[0], operands, at, averages_step=True),) if found else ()
            raise Stop(at, "this subscript is neither a draw nor a time", "Declare it with `draw`.")
        return (
            (_past(reading, named[0], operands, at, averages_step=True),) if any(use.is_timed for use in found) else ()
        )
    if all(isinstance(term, Symbol) for term in named):
        return ()  # a parameter of the law
    drawn = [term for term in named if isinstance(term, Draw)]
    if len(drawn) < len(named) and not all(term.is_random or isinstance(term, Symbol) for term in named):
        raise Stop(at, "this subscript does not name a draw")
    if len(drawn) < len(named) or len(named) < len(subjects):
        return _all_of_sources(named, found, at)
    return _given_the_rest(drawn, found, at, has_given)


def _all_of_sources(named: list[Term], found: list[Use], at: Token) -> Conditions:
    r"""`E_{z_1, \dots, z_t}`, or a defined name: every draw of some sources."""
    listed = [use for term in named for use in draws.uses(term)]
    sources = {use.source for use in listed}
    firsts = [
        use.draw.indices[:1] == (use.source.ranges[0].low,)
        for use in listed
        if use.draw and use.source and use.source.ranges
    ]
    ends = [use.last for use in listed if use.last]
    covered = all(
        use in listed or (use.source in sources and any(firsts) and any(_is_by(use.last, end) for end in ends))
        for use in found
    )
    if not covered:
        raise Stop(at, "it is not clear which draws this leaves fixed", r"Write E[... \mid ...].")
    return ()


def _is_by(time: Linear | None, end: Linear) -> bool:
    gap = _gap(time, end)
    return gap is not None and gap <= 0


def _given_the_rest(named: list[Draw], found: list[Use], at: Token, has_given: bool) -> Conditions:
    """Average out the named draws only. A family's bare name stands for all its members, unless the bare one occurs."""
    copies = {use.source for use in found if use.draw and not use.draw.indices}
    families = {(draw.source, draw.which) for draw in named if not draw.indices and draw.source not in copies}
    direct = [use for use in found if use.draw and (use.source, use.draw.which) in families]
    if direct and any(use.draw is None and use.source == direct[0].source for use in found):
        raise Stop(at, "it is not clear which of these draws are averaged out", "Give the subscript its index.")

    def is_named(use: Use) -> bool:
        if use.draw:
            return (
                use.draw in named
                or use in direct
                or any(
                    d.source is use.source
                    and d.which == use.draw.which
                    and d.indices
                    and list(map(linear, d.indices)) == list(map(linear, use.draw.indices)) != [None]
                    for d in named
                )
            )
        return use.source is not None and all((use.source, which) in families for which in range(len(use.source.slots)))

    others = [use for use in found if not is_named(use)]
    if not others:
        return ()
    if past := _past_before(named, others):
        return (past,)
    if all(use.draw and all(_differ(use.draw, draw) for draw in named) for use in others):
        return tuple(use.draw for use in others if use.draw)
    raise Stop(at, "it is not clear which draws this leaves fixed", _WRITE_PAST)


def _past_before(named: list[Draw], others: list[Use]) -> Past | None:
    """The past, if it holds the other draws and none of those named."""
    if any(use.draw and use.source and use.source.ranges and not use.draw.indices for use in others):
        return None
    timed = [use for use in others if use.is_timed]
    if all(draw.source.ranges and not draw.indices for draw in named):
        last = draws.latest(timed)
        return Past((last + 1).term()) if last else None
    times = {linear(draw.indices[0]) if draw.indices and draw.source.is_timed else None for draw in named}
    now = times.pop()
    if times or now is None or any(len(draw.indices) > 1 for draw in named):
        return None
    whole = {(draw.source, draw.which) for draw in named}

    def is_settled(use: Use) -> bool:
        has_named = (
            use.draw is None
            and use.source is not None
            and all((use.source, n) in whole for n in range(len(use.source.slots)))
        )
        return _is_by(use.last, now if has_named else now - 1)

    return Past(now.term()) if all(map(is_settled, timed)) and (timed or named[0].source.oracle) else None


def _differ(first: Draw, second: Draw) -> bool:
    if (first.source, first.which, len(first.indices)) != (second.source, second.which, len(second.indices)):
        return True
    gaps = [linear(a - b) for a, b in zip(first.indices, second.indices, strict=True)]
    return any(gap is not None and gap.value not in (None, 0) for gap in gaps)
