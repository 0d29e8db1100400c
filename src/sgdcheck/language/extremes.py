"""The least or greatest of finitely many scalars, as the last value of a running one.

So every judge has it already, and induction applies to it.
"""

from __future__ import annotations

from typing import NamedTuple

from sgdcheck.language.model import Iterate, Previous, Recurrence, Slot
from sgdcheck.language.primitives import Call, primitive_named
from sgdcheck.language.primitives.elementary import MAX, MIN
from sgdcheck.language.terms import Symbol, Term, as_term
from sgdcheck.language.traversal import substitute


class Extreme(NamedTuple):
    """The `"min"` or `"max"` of a term, over its variable from `first` on."""

    which: str
    variable: Symbol
    first: int
    term: Term

    @property
    def recurrence(self) -> Recurrence:
        slot = Slot(rf"\mathrm{{{self.which}}}", "real")
        start = substitute(self.term, {self.variable: as_term(self.first)})
        step = primitive_named(self.which)(Previous(slot, 0, 1), self.term)
        return Recurrence((slot,), self.variable, self.first, ((start,),), (step,))

    def up_to(self, last: Term) -> Term:
        return Iterate(self.recurrence, 0, last)


def as_extreme(recurrence: Recurrence) -> Extreme | None:
    match recurrence.steps:
        case (Call(which, (Previous(), term)),) if which in (MIN, MAX):
            extreme = Extreme(which.name, recurrence.time, recurrence.first, term)
            return extreme if extreme.recurrence is recurrence else None
    return None
