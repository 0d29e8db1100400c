"""Events that are written as sets: names, braces, complements, and unions over an index. Each is its indicator here."""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.documents.elaborate.core.reading import Reading, Row
from sgdcheck.documents.elaborate.terms import names, relations, sums
from sgdcheck.documents.syntax.parser import GROUPS, Factor
from sgdcheck.documents.syntax.tokens import Stop, Tokens, key
from sgdcheck.language.events import for_every_member, for_some_member
from sgdcheck.language.operators import Indicator, Sum
from sgdcheck.language.terms import Proposition, Term

_COMPLEMENTS = ("^c", "^C", r"^\complement")


def of_factor(reading: Reading, factor: Factor, row: Row) -> Term:
    if factor.fence in GROUPS:
        return Indicator(_scripted(relations.event(reading, factor.inside[0]), factor.scripts))
    if factor.is_sign(r"\bigcup", r"\bigcap"):
        return Indicator(_over_a_range(reading, factor, row))
    found = next(iter(names.find(reading, factor, None)), None) if factor.head.kind == "letter" else None
    if found is None or not found.entry.is_event:
        raise Stop(factor.head, "a relation or an event is needed here", "Declare an event with `let A: event`.")
    named = reading.meaning(found.entry, factor.head).use(names.indices_of(reading, factor, found), ())
    return Indicator(_scripted(relations.as_event(named, factor.head), found.match.rest))


def _scripted(event: Proposition, scripts: Tokens) -> Proposition:
    for script in scripts:
        if key((script,)) not in _COMPLEMENTS:
            raise Stop(script, "this script is not read on an event")
        event = relations.negation(event)
    return event


def _over_a_range(reading: Reading, factor: Factor, row: Row) -> Proposition:
    total = sums.repeated(reading, replace(factor, head=replace(factor.head, text=r"\sum")), row)
    if not isinstance(total, Sum) or total.where is not None:
        raise Stop(factor.head, "a union or an intersection is read only over one finite range")
    join = for_some_member if factor.head.text == r"\bigcup" else for_every_member
    return join(total.index, total.low, total.high, relations.as_event(total.body, factor.head))
