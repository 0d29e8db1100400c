"""One statement on one instance, and the search for a smaller instance on which it still fails."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from sgdcheck.language.conditions import conditions
from sgdcheck.language.terms import Symbol
from sgdcheck.numerics.exact.building.choices import Blueprint, ChoiceKey
from sgdcheck.numerics.exact.building.instances import Built, blueprints, build
from sgdcheck.numerics.exact.errors import NoValue, OutOfReach
from sgdcheck.numerics.exact.evaluation.evaluator import Budget, Evaluator
from sgdcheck.numerics.exact.evaluation.truth import holds
from sgdcheck.numerics.exact.instance import Instance
from sgdcheck.numerics.problem.groups import Problem

_SHRINK_TRIALS = 150
_OTHER_TAPES = 4
_SHRINK_WORK = 300_000


@dataclass(frozen=True)
class Trial:
    """`error` says why the conclusion has no truth value on the instance."""

    built: Built
    fails: bool = False
    outcomes: int = 0
    error: Exception | None = None
    work: int = 0

    @property
    def is_varied(self) -> bool:
        """Whether it was judged, and on an instance with no plain part: such a part tests little."""
        return self.outcomes > 0 and not (self.built.fell_back or self.built.blueprint.plain)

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
        fails = holds(evaluator, problem.conclusion) is False
        return Trial(built, fails, evaluator.most_outcomes, work=evaluator.work + evaluator.shared_work)
    except NoValue as error:
        return Trial(built, error=error.with_traceback(None), work=evaluator.work + evaluator.shared_work)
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


def integers_of(found: Trial) -> dict[Symbol, int]:
    values = found.instance.values.items()
    return {symbol: int(value) for symbol, value in values if symbol.is_integer and isinstance(value, Fraction)}


def with_choice(found: Trial, key: ChoiceKey, choice: int) -> Blueprint:
    blueprint = found.built.blueprint
    changed = {**dict(blueprint.changed), key: choice}
    return replace(blueprint, pinned=tuple(integers_of(found).items()), changed=tuple(changed.items()))


def shrunk(problem: Problem, failure: Trial, budget: Budget, seed: int) -> Trial:
    """First the integers, and then each choice, go as low as they can while the statement still fails."""
    left = allowed = max(30, min(_SHRINK_TRIALS, _SHRINK_WORK // (1 + 3 * failure.built.work)))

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
            simpler = first_failing(with_choice(failure, key, lower) for lower in range(min(choice, 3)))
            if simpler is not None and _length(simpler) <= _length(failure):
                failure = simpler
        if failure is before:
            break
    return failure


def _length(found: Trial) -> int:
    return len(found.instance.fingerprint())


def _smaller_sizes(failure: Trial, seed: int) -> Iterator[Blueprint]:
    """All the integers lowered, or one, on the same tape and then on others."""
    sizes, own = integers_of(failure), failure.built.blueprint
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
