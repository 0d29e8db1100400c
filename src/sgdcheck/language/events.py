"""Unions and intersections of events, in terms that every judge has."""

from __future__ import annotations

from sgdcheck.language.analysis.relations import opposite
from sgdcheck.language.model import AnyLaw, Draw, Slot, Source
from sgdcheck.language.operators import Indicator, Sum
from sgdcheck.language.propositions import All, Not
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term

OUTCOME = Draw(Source((), (Slot(r"\omega", "sample"),), AnyLaw()))
"""An event that is only named is one on which an unknown function of this is positive. So events overlap at will."""


def negation(claim: Proposition) -> Proposition:
    if isinstance(claim, Relation) and claim.left.is_scalar:
        return opposite(claim)
    return claim.operand if isinstance(claim, Not) else Not(claim)


def any_of(*events: Proposition) -> Proposition:
    """The event that at least one of them happens."""
    return events[0] if len(events) == 1 else Not(All(tuple(map(negation, events))))


def for_some_member(index: Symbol, low: Term, high: Term, event: Proposition) -> Proposition:
    """The union, as the event that the count of those which happen is at least 1."""
    return Sum(index, low, high, Indicator(event)) >= 1


def for_every_member(index: Symbol, low: Term, high: Term, event: Proposition) -> Proposition:
    return negation(for_some_member(index, low, high, negation(event)))
