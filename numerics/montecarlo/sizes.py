"""Choosing the integers of a large instance, by the part that each plays in the statement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sgdcheck.language.analysis.relations import side_pairs
from sgdcheck.language.model import Apply, Draw, Family, Iterate, Member
from sgdcheck.language.terms import Symbol
from sgdcheck.numerics.montecarlo.errors import Unsuitable
from sgdcheck.numerics.montecarlo.ranges import PERIOD, extents
from sgdcheck.numerics.montecarlo.requirements import HORIZON, Requirement
from sgdcheck.numerics.montecarlo.scope import Budget, Scope
from sgdcheck.numerics.montecarlo.tables import ATOMS, LargeInstance, Table, member_count
from sgdcheck.numerics.problem.roles import ROLES, Role
from sgdcheck.numerics.problem.unknowns import Unknown

MAX_TRIES = 150
MAX_POPULATION_ENTRIES = 3 * 10**6


@dataclass(frozen=True)
class Scale:
    """The sizes to aim at."""

    population: int
    batch: int
    dimension: int
    time: int
    groups: int = 3
    other: int = 3


def is_about_integers(requirement: Requirement) -> bool:
    nodes = requirement.nodes
    if any(isinstance(node, Draw | Apply | Iterate) for node in nodes):
        return False
    return all(node.is_integer for node in nodes if isinstance(node, Symbol | Member))


class SizeSearch:
    """Gives each integer in turn the value nearest to its aim that the requirements allow, with backtracking."""

    def __init__(self, roles: dict[Unknown, Role], requirements: Sequence[Requirement], budget: Budget) -> None:
        self.roles, self.budget = roles, budget
        self.instance = LargeInstance()
        self.tries = 0
        self.due: dict[Unknown | None, list[Requirement]] = {}
        for requirement in requirements:
            used = [unknown for unknown in roles if unknown in requirement.free_symbols or _has(requirement, unknown)]
            self.due.setdefault(used[-1] if used else None, []).append(requirement)

    def run(self, scale: Scale) -> LargeInstance:
        self.instance.assign(HORIZON, PERIOD + 2 * scale.time)
        if not (self._holds(None) and self._assign(list(self._aims(scale).items()))):
            raise Unsuitable("no large sizes were found that meet the assumptions")
        by_role = {role: [0] for role in ROLES}
        for unknown, role in self.roles.items():
            by_role[role] += [int(self.instance.values[unknown].item())] if isinstance(unknown, Symbol) else []
        self.instance.assign(ATOMS, 8 + 3 * max(by_role["dimension"]))
        self.instance.assign(HORIZON, PERIOD + sum(by_role["time"]) + sum(by_role["other"]))
        return self.instance

    def _aims(self, scale: Scale) -> dict[Unknown, int]:
        """Integers of one role get different values, so that a statement cannot confuse them unnoticed."""
        aims: dict[Unknown, int] = {}
        for unknown, role in self.roles.items():
            aim = getattr(scale, role)
            if role == "dimension" and "population" in self.roles.values():
                aim = min(aim, MAX_POPULATION_ENTRIES // scale.population)
            earlier = sum(self.roles[other] == role for other in aims)
            aims[unknown] = max(round(aim * 0.6**earlier), 1)
        return aims

    def _holds(self, unknown: Unknown | None) -> bool:
        scope = Scope(self.instance, self.budget)
        return all(requirement.holds(scope) for requirement in self.due.get(unknown, ()))

    def _assign(self, aims: list[tuple[Unknown, int]]) -> bool:
        if not aims:
            return True
        unknown, aim = aims[0]
        for value in dict.fromkeys(self._candidates(unknown, aim)):
            self.tries += 1
            if self.tries > MAX_TRIES:
                return False
            self._set(unknown, value)
            if self._holds(unknown) and self._assign(aims[1:]):
                return True
        return False

    def _candidates(self, unknown: Unknown, aim: int) -> list[int]:
        """An equation's other side, if it has one; else values around the aim, the limits, and the smallest."""
        limits: list[int] = []
        for requirement in self.due.get(unknown, ()):
            for side, other in side_pairs(requirement.relation):
                if side is unknown and not requirement.variables and unknown not in other.free_symbols:
                    limit = Scope(self.instance, self.budget).integer(other)
                    if requirement.is_equation:
                        return [limit]
                    limits += [limit, limit + 1, limit - 1]
        return [aim, aim // 2, 2 * aim, aim // 4, 4 * aim, *limits, aim // 10, aim // 100, 4, 3, 2, 1, 0]

    def _set(self, unknown: Unknown, value: int) -> None:
        if isinstance(unknown, Symbol):
            self.instance.assign(unknown, value)
            return
        assert isinstance(unknown, Family)
        axes = extents(unknown.ranges, Scope(self.instance, self.budget))
        members = np.rint(value * np.linspace(1, 0.6, member_count(axes)))
        self.instance.tables[unknown] = Table(members.reshape(1, 1, -1), axes)


def _has(requirement: Requirement, unknown: Unknown) -> bool:
    return isinstance(unknown, Family) and unknown in requirement.nodes
