"""One statement on one instance, and the two searches over blueprints: for a tighter case, and for a smaller one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from random import Random

import numpy as np
from sgdcheck.numerics.errors import NoValue, OutOfReach
from sgdcheck.numerics.exact import linear
from sgdcheck.numerics.exact.core import Budget, Evaluator
from sgdcheck.numerics.exact.truth import holds
from sgdcheck.numerics.generation import Built, blueprints, build
from sgdcheck.numerics.instance import Instance
from sgdcheck.numerics.instances.choices import Blueprint, ChoiceKey
from sgdcheck.numerics.instances.problem import Problem

from sgdcheck.language.conditions import conditions
from sgdcheck.language.terms import Relation, Symbol

_SHRINK_TRIALS = 150
_OTHER_TAPES = 4
_STARTS = 5
_SEARCH_WORK = 300_000


@dataclass(frozen=True)
class Trial:
    """`error` says why the conclusion has no truth value on the instance."""

    built: Built
    fails: bool = False
    outcomes: int = 0
    error: Exception | None = None

    @property
    def instance(self) -> Instance:
        assert self.built.instance is not None
        return self.built.instance


def trial(problem: Problem, blueprint: Blueprint, budget: Budget) -> Trial:
    built = build(problem, blueprint)
    if built.instance is None:
        return Trial(built)
    evaluator = Evaluator(built.instance, (problem.conclusion,), budget)
    try:
        # Enclosures that overlap are as much agreement as irrational sides can show.
        return Trial(built, holds(evaluator, problem.conclusion) is False, evaluator.most_outcomes)
    except NoValue as error:
        return Trial(built, error=error.with_traceback(None))
    except RecursionError:
        return Trial(built, error=OutOfReach("a definition refers to itself"))


def may_be_defined(problem: Problem, instance: Instance, budget: Budget) -> bool:
    """Of a conclusion that is out of reach: whether it meets every condition of its domain that can be decided."""
    for condition in conditions(problem.conclusion):
        try:
            if holds(Evaluator(instance, (condition,), budget), condition) is False:
                return False
        except OutOfReach:
            continue
        except NoValue:
            return False
    return True


def _integers(found: Trial) -> dict[Symbol, int]:
    values = found.instance.values.items()
    return {symbol: int(value) for symbol, value in values if symbol.is_integer and isinstance(value, Fraction)}


def _with_choice(found: Trial, key: ChoiceKey, choice: int) -> Blueprint:
    blueprint = found.built.blueprint
    changed = {**dict(blueprint.changed), key: choice}
    return replace(blueprint, pinned=tuple(_integers(found).items()), changed=tuple(changed.items()))


def shrunk(problem: Problem, failure: Trial, budget: Budget, seed: int) -> Trial:
    """First the integers, and then each choice, go as low as they can while the statement still fails."""
    left = allowed = max(30, min(_SHRINK_TRIALS, _SEARCH_WORK // (1 + 3 * failure.built.work)))

    def first_failing(candidates: Iterator[Blueprint]) -> Trial | None:
        nonlocal left
        for blueprint in islice(candidates, max(left, 0)):
            left -= 1
            if (found := trial(problem, blueprint, budget)).fails:
                return found
        return None

    while left > allowed // 2 and (smaller := first_failing(islice(_smaller_sizes(failure, seed), 40))):
        failure = smaller
    for _ in range(2):
        before = failure
        for key in list(failure.built.made):
            choice, _ = failure.built.made.get(key, (0, 0))
            simpler = first_failing(_with_choice(failure, key, lower) for lower in range(min(choice, 3)))
            if simpler is not None and _length(simpler) <= _length(failure):
                failure = simpler
        if failure is before:
            break
    return failure


def _length(found: Trial) -> int:
    return len(found.instance.fingerprint())


def _smaller_sizes(failure: Trial, seed: int) -> Iterator[Blueprint]:
    """All the integers lowered, or one, on the same tape and then on others."""
    sizes, own = _integers(failure), failure.built.blueprint
    for blueprint in (own, *islice(blueprints(seed), _OTHER_TAPES)):
        for cap in (1, 2):
            if sum(value > cap for value in sizes.values()) > 1:
                yield replace(blueprint, pinned=tuple((symbol, min(value, cap)) for symbol, value in sizes.items()))
        for symbol, value in sizes.items():
            for lower in dict.fromkeys((0, 1, 2, value // 2, value * 3 // 4, value - 1)):
                pinned = {**sizes, symbol: lower}
                is_allowed = lower > 0 or symbol.kind == "index" or value <= 2
                if abs(lower) < abs(value) and is_allowed:
                    yield replace(blueprint, pinned=tuple(pinned.items()))


def closer_to_failing(problem: Problem, judged: list[Trial], budget: Budget, seed: int, steps: int) -> Trial | None:
    """Change one choice at a time, from the tightest instances, keeping what makes an inequality tighter."""
    conclusion = problem.conclusion
    if not isinstance(conclusion, Relation) or conclusion.operator in ("=", "!="):
        return None
    random = Random(seed)
    scored = sorted(((_slack(conclusion, found, budget), n) for n, found in enumerate(judged) if found.built.made))
    for slack, number in scored[:_STARTS]:
        best = judged[number]
        for _ in range(min(steps, _SEARCH_WORK // (1 + best.built.work)) // _STARTS):
            key, (choice, limit) = random.choice(list(best.built.made.items()))
            blueprint = _with_choice(best, key, (choice + 1 + random.randrange(max(1, limit - 1))) % limit)
            if sizes := [symbol for symbol in _integers(best) if symbol.name == key[0]]:
                pinned = dict(blueprint.pinned)
                pinned[sizes[0]] += random.choice((-1, 1, 1, 2, pinned[sizes[0]]))
                blueprint = replace(blueprint, pinned=tuple(pinned.items()))
            found = trial(problem, blueprint, budget)
            if found.fails:
                return found
            if found.outcomes and (tighter := _slack(conclusion, found, budget)) <= slack:
                best, slack = found, tighter
    return None


def _slack(relation: Relation, found: Trial, budget: Budget) -> float:
    """The least gap relative to the sides, up to 1. Equal sides count as 1: they are mostly a trivial case."""
    evaluator = Evaluator(found.instance, (relation,), budget)
    try:
        left, right = evaluator.value(relation.left, {}), evaluator.value(relation.right, {})
        gap = right - left if relation.operator in ("<=", "<") else left - right
        gaps = np.moveaxis(linear.approximate(gap).reshape(*gap.shape, -1), -1, 0)
        scale = np.abs(linear.approximate(left)).max() + np.abs(linear.approximate(right)).max()
    except NoValue:
        return 1.0
    least = np.linalg.eigvalsh(gaps).min()
    return round(float(least / scale), 9) if least > 1e-12 * scale else 1.0
