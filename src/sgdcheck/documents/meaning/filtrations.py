"""The ways of writing "given the past"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sgdcheck.documents.meaning import declared, draws
from sgdcheck.documents.meaning.draws import Use
from sgdcheck.documents.meaning.linear import Linear, linear, shifted
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language.model import Draw, Iterate, Past
from sgdcheck.language.terms import Term
from sgdcheck.language.traversal import find

if TYPE_CHECKING:
    from sgdcheck.documents.meaning.reading import Reading

NAMES = (r"\mathcal{F}", r"\mathscr{F}", r"\mathfrak{F}", r"\mathcal{H}", r"\mathcal{G}", r"\mathbb{F}", "F")
WRITE_PAST = r"Write the condition as \mathcal{F}_{<t}, for all that is drawn before time t."


def after(found: Sequence[Use], at: Token) -> Past:
    """The past that ends with the latest of some draws."""
    last = draws.latest(found)
    if last is None:
        raise Stop(at, "it is not clear which draws this condition covers", WRITE_PAST)
    return Past((last + 1).term())


def history(terms: list[Term], operands: list[Term], at: Token) -> Past:
    r"""`z_1, \dots, z_{t-1}` is the past, if it starts at the start and nothing else that is drawn matters."""
    listed = draws.uses_of(terms)
    is_from_start = any(use.is_first for use in listed) or not all(term.is_random for term in terms)
    has_others = {use.source for use in draws.uses_of(operands)} - {use.source for use in listed}
    slots = {(term.source, term.which) for term in terms if isinstance(term, Draw)}
    has_other_slots = slots and {(draw.source, draw.which) for draw in find(Draw, *operands) if draw.indices} - slots
    if not is_from_start or has_others or has_other_slots or not all(use.is_timed for use in listed):
        raise Stop(at, "a list of conditions is read only where it is the whole past", WRITE_PAST)
    return after([use for use in listed if use.last is None or use.last.value is None] or listed, at)


def filtration(reading: Reading, script: Token, operands: list[Term]) -> Past:
    r"""`\mathcal{F}_t`. Authors differ on whether the draw of time t is part of it."""
    first, *rest = script.arguments[0]
    if first.kind == "relation" and first.text in ("<", r"\le"):
        time = reading.index(tuple(rest), script)
        return Past(time if first.text == "<" else shifted(time, 1))
    time, scope = reading.index(script.arguments[0], script), reading.scope
    shown = _lead_by_draws(reading, time, operands, script)
    if reading.in_assumption and scope.assumed_lead is None:
        scope.assumed_lead = shown
    scope.shown_lead = scope.shown_lead if shown is None else shown
    return _past(time, scope.assumed_lead, scope.shown_lead, _lead_by_iterates(reading, operands))


def step(reading: Reading, time: Term, operands: list[Term], at: Token) -> Past:
    """`E_t`, which averages over the newest draw where that is of time t."""
    newest = _gap(draws.latest(draws.uses_of(operands)), time)
    shown = _lead_by_draws(reading, time, operands, at)
    return _past(time, shown, 0 if newest == 0 else None, _lead_by_iterates(reading, operands))


def _past(time: Term, *leads: int | None) -> Past:
    """By the first lead that is known. With none, the past includes the draws of the time itself."""
    return Past(shifted(time, next((lead for lead in leads if lead is not None), 1)))


def _gap(last: Linear | None, time: Term) -> int | None:
    now = linear(time)
    return (last - now).value if last and now else None


def _lead_by_draws(reading: Reading, time: Term, operands: list[Term], at: Token) -> int | None:
    """The lead under which a draw that the formula names is the next one."""
    found = draws.uses_of(operands)
    if linear(time) is None or any(not use.is_timed and _gap(use.last, time) is not None for use in found):
        raise Stop(at, "the draws here have no order in time", "Declare their range with no end, as `for t = 1..`.")
    named = [use for use in found if use.draw]
    gap = _gap(draws.latest(named), time)
    if gap == 0 and not any(use.is_oracle for use in named):
        return 0 if _lead_by_iterates(reading, operands) == 0 else None
    return gap if gap in (0, 1) else None


def _lead_by_iterates(reading: Reading, operands: list[Term]) -> int | None:
    """The lead under which the past settles the iterate of that time: one in the formula, or else a declared one."""
    in_definition = bool(reading.scope.resolving) and not reading.in_assumption
    iterates = find(Iterate, *operands) or ([] if in_definition else declared.iterates(reading))
    leads = [draws.lead(iterate.recurrence, iterate.which) for iterate in iterates]
    return min((lead for lead in leads if lead is not None), default=None)
