"""Counting the work of a search by the sizes of the forms that it handles.

The count depends on neither the machine nor any cache, so a search ends in the same place on every run.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

from sgdcheck.kernel.interface import Monomial

GUARD_WEIGHT = 4
"""A limit of a sum costs this many plain factors, since sums are cut along each other's limits."""


class Spent(Exception):
    """The work that was allowed is used up."""


@dataclass
class Meter:
    limit: float = inf
    spent: int = 0

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.limit:
            raise Spent


def size_of(monomials: Iterable[Monomial]) -> int:
    atoms = (atom for monomial in monomials for part in monomial for atom in part.atoms)
    return sum(GUARD_WEIGHT if atom.head == "ge" else 1 for atom in atoms)
