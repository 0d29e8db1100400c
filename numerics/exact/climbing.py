"""The search for a counterexample to an inequality: change one choice at a time, and keep what makes it tighter."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

import numpy as np

from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.terms import Relation
from sgdcheck.numerics.exact.building.choices import Blueprint, ChoiceKey, is_stretch, stretched_further
from sgdcheck.numerics.exact.building.instances import owner
from sgdcheck.numerics.exact.errors import NoValue
from sgdcheck.numerics.exact.evaluation import linear
from sgdcheck.numerics.exact.evaluation.evaluator import Budget, Evaluator
from sgdcheck.numerics.exact.trials import Trial, integers_of, trial, with_choice
from sgdcheck.numerics.problem.groups import Problem

_ROUNDS = (16, 6, 2)
"""How many instances climb in each round. The tightest go on, and each round has the same work to share."""

_STEP_WORK = 60
_STRIDES = (1, 1, 2, 2, 4, 6)


@dataclass
class _Climber:
    problem: Problem
    relation: Relation
    budget: Budget
    random: Random
    best: Trial
    slack: float

    def climb(self, work: int) -> None:
        while work > 0 and not self.best.fails:
            key = self._next_key()
            stride = self.random.choice(_STRIDES) * self.random.choice((1, -1))
            while work > 0 and not self.best.fails:
                before = self.slack
                work -= self._try(key, stride)
                if not (is_stretch(key) and key in self.best.built.made and self.slack < 0.98 * before):
                    break

    def _next_key(self) -> ChoiceKey:
        """Unknowns that no assumption restricts cost little to change, so they are changed more often."""
        keys = list(self.best.built.made)
        return self.random.choices(keys, [(1 + is_stretch(key)) * (1 + 3 * self._is_free(key)) for key in keys])[0]

    def _is_free(self, key: ChoiceKey) -> bool:
        group = owner(self.problem, key)
        return group is not None and group is not self.problem.integers and not group.constraints

    def _try(self, key: ChoiceKey, stride: int) -> int:
        """Returns the work that it took."""
        found = trial(self.problem, self._changed(key, stride), self.budget)
        if found.fails:
            self.best = found
        elif found.outcomes and (slack := slack_of(self.relation, found, self.budget)) <= self.slack:
            self.best, self.slack = found, slack
        return _STEP_WORK + 2 * found.work + (0 if self._is_free(key) else found.built.work)

    def _changed(self, key: ChoiceKey, stride: int) -> Blueprint:
        choice, limit = self.best.built.made[key]
        other = (choice + 1 + self.random.randrange(max(1, limit - 1))) % limit
        blueprint = with_choice(self.best, key, stretched_further(choice, stride) if is_stretch(key) else other)
        size = next((symbol for symbol in integers_of(self.best) if (symbol,) == key[0]), None)
        if size is None:
            return blueprint
        pinned = dict(blueprint.pinned)
        pinned[size] += self.random.choice((-1, 1, 1, 2, pinned[size]))
        return replace(blueprint, pinned=tuple(pinned.items()))


def closer_to_failing(problem: Problem, judged: list[Trial], budget: Budget, seed: int, work: int) -> Trial | None:
    relation = problem.conclusion
    if not isinstance(relation, Relation) or relation.operator in ("=", "!="):
        return None
    random = Random(seed)
    # A small instance has few choices and is quick to build, so it gets further on the same work.
    starts = sorted((found for found in judged if found.built.made), key=lambda found: len(found.built.made))
    climbers = [_Climber(problem, relation, budget, random, own, slack_of(relation, own, budget)) for own in starts]
    small = sorted(climbers[: len(climbers) // 2], key=lambda climber: climber.slack)[: _ROUNDS[0] * 3 // 4]
    climbers = small + sorted(climbers[len(climbers) // 2 :], key=lambda climber: climber.slack)
    for count in _ROUNDS:
        for climber in climbers[:count]:
            climber.climb(work // (len(_ROUNDS) * count))
            if climber.best.fails:
                return climber.best
        climbers = sorted(climbers[:count], key=lambda climber: climber.slack)
    return None


def slack_of(relation: Relation, found: Trial, budget: Budget) -> float:
    """The least gap relative to the sides, up to 1. Equal sides count as 1: they are mostly a trivial case."""
    evaluator = Evaluator(found.instance, (relation,), budget)
    try:
        smaller, larger = (evaluator.value(side, {}) for side in smaller_and_larger(relation))
        gap = larger - smaller
        gaps = np.moveaxis(linear.approximate(gap).reshape(*gap.shape, -1), -1, 0)
        scale = np.abs(linear.approximate(smaller)).max() + np.abs(linear.approximate(larger)).max()
    except NoValue:
        return 1.0
    least = np.linalg.eigvalsh(gaps).min()
    return round(float(least / scale), 9) if least > 1e-12 * scale else 1.0
