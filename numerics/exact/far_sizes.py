"""Counterexamples that lie far out. Where the slack of an inequality falls as a size grows, go where it would be 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, exp, log

from sgdcheck.language.terms import Relation, Symbol
from sgdcheck.numerics.exact.building.proposals import Growth
from sgdcheck.numerics.exact.climbing import slack_of
from sgdcheck.numerics.exact.evaluation.evaluator import Budget
from sgdcheck.numerics.exact.trials import Trial, integers_of, trial
from sgdcheck.numerics.problem.groups import Problem

FARTHEST: dict[Growth, int] = {"terms": 20_000, "draws": 2000, "population": 2000, "dimension": 400}
_LEAPS = 3
_OVERSHOOT = 1.3
_WORK = 150_000


def farther_out(problem: Problem, size: Symbol, growth: Growth, rungs: Sequence[Trial], budget: Budget) -> Trial | None:
    """`rungs` are instances that differ in the size alone, in its order. The slack is taken as linear in its logarithm.

    For 1 + 1/2 + ... + 1/T ≤ 8, the slacks at T = 200 and 800 lead to a T of about 2,000, where it fails.
    """
    relation = problem.conclusion
    if not isinstance(relation, Relation) or relation.operator in ("=", "!=") or len(rungs) < 2:
        return None
    budget = replace(budget, work=_WORK)
    points = [(log(integers_of(rung)[size]), slack_of(relation, rung, budget)) for rung in rungs[-2:]]
    for _ in range(_LEAPS):
        (near, before), (far, slack) = points[-2:]
        if not slack < before < 1:
            return None
        reach = far + slack * (far - near) / (before - slack) + log(_OVERSHOOT)
        if reach > log(FARTHEST[growth]):
            return None
        leap = trial(problem, replace(rungs[-1].built.blueprint, pinned=((size, ceil(exp(reach))),)), budget)
        if leap.fails or not leap.outcomes:
            return leap if leap.fails else None
        points.append((reach, slack_of(relation, leap, budget)))
    return None
