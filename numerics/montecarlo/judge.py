"""What sampling says about a statement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from sgdcheck.language.claims import Statement
from sgdcheck.language.model import Iterate
from sgdcheck.language.operators import Expectation, Limit
from sgdcheck.language.propositions import conjuncts
from sgdcheck.language.terms import Proposition, Relation
from sgdcheck.language.traversal import find
from sgdcheck.numerics.montecarlo.builder import Builder
from sgdcheck.numerics.montecarlo.errors import NotSampled, SharedDraws, TooLarge, Unsuitable
from sgdcheck.numerics.montecarlo.estimators import Plan, by_tower, plan_for
from sgdcheck.numerics.montecarlo.evaluation import float_settings
from sgdcheck.numerics.montecarlo.evidence import Simulation, Status, Trial
from sgdcheck.numerics.montecarlo.experiment import BETTING, NORMAL, PATHWISE, Experiment, Goal
from sgdcheck.numerics.montecarlo.scope import Budget
from sgdcheck.numerics.montecarlo.sizes import Scale
from sgdcheck.numerics.problem.groups import opened

Effort: TypeAlias = Literal["quick", "full"]

ERROR_RATE = 1e-6
LEAST_BUILDING_WORK = 1e8


@dataclass(frozen=True)
class Regime:
    """One instance is sampled, at the first of the `scales` at which the `work` can reach the `needed_margin`.

    Sampling stops at `margin`. A run of SGD keeps its length whatever the margin, and needs only `chains` chains.
    """

    scales: tuple[Scale, ...]
    work: float
    margin: float
    needed_margin: float
    chains: int = 256


SMALL = (Scale(40, 20, 3, 8), Scale(8, 4, 2, 3, groups=2, other=2))

# With a small batch, the proven bound is near enough to the mean to decide.
LARGE = (Scale(10**6, 16, 50, 10**4), Scale(10**4, 16, 20, 1000), Scale(1000, 16, 8, 100), Scale(100, 8, 4, 20))

# Half of the population, where sampling without replacement matters most; and runs that are short enough for
# interval arithmetic to bound.
HALF = (Scale(10**4, 5000, 8, 6), Scale(1000, 500, 6, 6), Scale(200, 100, 4, 5), *SMALL)

REGIMES: dict[Effort, tuple[Regime, ...]] = {
    "quick": (Regime((Scale(200, 100, 4, 20), *SMALL), work=2.5e7, margin=0.1, needed_margin=0.25, chains=128),),
    "full": (
        Regime(LARGE, work=2.4e9, margin=0.02, needed_margin=0.015, chains=100),
        Regime(HALF, work=8e8, margin=0.02, needed_margin=0.015),
    ),
}


def simulate(statement: Statement, seed: int = 0, effort: Effort = "quick") -> Simulation:
    """Sample the statement on large instances that meet its assumptions."""
    return simulate_in(REGIMES[effort], statement, seed)


def simulate_in(regimes: Sequence[Regime], statement: Statement, seed: int) -> Simulation:
    """The same, with one instance for each of these regimes."""
    if statement.fault:
        return Simulation("not applicable", note="the statement is ill-formed")
    if not (statement.conclusion.is_random or find(Expectation, statement.conclusion)):
        return Simulation("not applicable", note="nothing in it is random")
    if find(Limit, statement.conclusion):
        return Simulation("not applicable", note="no finite run shows a limit")
    cases = list(_cases(statement))
    trials: list[Trial] = []
    obstacles: list[str] = []
    for number, (relation, assumptions) in enumerate(cases):
        try:
            with float_settings():
                trials += _trials_of_case(relation, assumptions, (seed % 2**32, number), regimes, len(cases))
        except NotSampled as obstacle:
            obstacles.append(str(obstacle))
    return _summary(trials, obstacles)


def _cases(statement: Statement) -> Iterator[tuple[Relation, tuple[Proposition, ...]]]:
    """Each equation or inequality of the conclusion. A quantified variable becomes one more arbitrary symbol."""
    for part in conjuncts(statement.conclusion):
        relation, assumptions = opened(part, statement.assumptions)
        if isinstance(relation, Relation) and relation.operator != "!=":
            yield relation, assumptions


def _trials_of_case(
    relation: Relation, assumptions: Sequence[Proposition], seed: Sequence[int], regimes: Sequence[Regime], cases: int
) -> list[Trial]:
    try:
        return _trials(relation, assumptions, seed, regimes, cases)
    except SharedDraws:
        if (consequence := by_tower(relation)) is None:
            raise
        return _trials(consequence, assumptions, seed, regimes, cases)


def _trials(
    relation: Relation, assumptions: Sequence[Proposition], seed: Sequence[int], regimes: Sequence[Regime], cases: int
) -> list[Trial]:
    plan = plan_for(relation)
    if plan is None:
        return []
    builder = Builder(relation, assumptions)
    trials: list[Trial] = []
    for regime in regimes:
        try:
            trials.append(_trial(plan, builder, seed, regime, ERROR_RATE / (cases * len(regimes))))
        except (TooLarge, Unsuitable):
            if not trials and regime is regimes[-1]:
                raise
        if trials and trials[-1].finding == "contradicted":
            break
    return trials


def _trial(plan: Plan, builder: Builder, seed: Sequence[int], regime: Regime, error_rate: float) -> Trial:
    """Go down the scales until one decides. A doubt stands unless a smaller instance turns it into a contradiction."""
    undecided: list[Trial] = []
    for scale in regime.scales:
        try:
            trial = _trial_at(scale, plan, builder, seed, regime, error_rate / len(regime.scales))
        except (TooLarge, Unsuitable):
            if scale is regime.scales[-1] and not undecided:
                raise
            continue
        if trial.finding == "contradicted" or (trial.finding == "consistent" and not _doubts(undecided)):
            return trial
        undecided.append(trial)
    return (_doubts(undecided) or undecided)[0]


def _doubts(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.finding == "doubtful"]


def _trial_at(scale: Scale, plan: Plan, builder: Builder, seed: Sequence[int], regime: Regime, alpha: float) -> Trial:
    is_a_run = any(iterate.is_random for iterate in find(Iterate, *plan.parts.values()))
    is_last = scale is regime.scales[-1]
    goal = Goal(regime.margin, alpha, needed_margin=np.inf if is_last or is_a_run else regime.needed_margin)
    stream = (*seed, scale.population, scale.batch, scale.dimension, scale.time)
    budget = Budget(max(regime.work / 3, LEAST_BUILDING_WORK))
    scope = builder.build(scale, stream, budget)
    budget.limit = budget.spent + regime.work * (2 if scale is SMALL[-1] else 1)
    experiment = Experiment(plan, scope, stream, replace(goal, first_batch=regime.chains) if is_a_run else goal)
    return experiment.run(builder.sizes_of(scope.instance))


def _summary(trials: Sequence[Trial], obstacles: Sequence[str]) -> Simulation:
    if not trials and not obstacles:
        return Simulation(
            "not applicable", note="it has no equation or inequality in which an expectation can be sampled"
        )
    if not trials:
        return Simulation("inconclusive", note=obstacles[0])
    findings = [trial.finding for trial in trials]
    finding = min(findings, key=("contradicted", "doubtful", "consistent", "too noisy").index)
    counted = [trial for trial in trials if trial.finding == finding]
    worst = max(counted, key=lambda trial: np.inf if trial.margin is None else trial.margin)
    sides = f"the sides are about {worst.left:.4g} and {worst.right:.4g}"
    notes = {
        "contradicted": "it fails on a sampled outcome" if worst.method == PATHWISE else sides,
        "doubtful": f"{sides}, which suggests a fault, but no proven bound confirms it",
        "consistent": obstacles[0] if obstacles else "",
        "too noisy": "the samples vary too much to tell",
    }
    status: Status = "inconclusive"
    if finding == "contradicted":
        status = "contradicted"
    elif finding == "consistent" and not obstacles:
        status = "consistent"
    return Simulation(
        status,
        samples=sum(trial.samples for trial in counted),
        sizes=tuple(dict(sizes) for sizes in dict.fromkeys(tuple(trial.sizes.items()) for trial in counted)),
        margin=worst.margin if status == "consistent" else None,
        error_rate=ERROR_RATE,
        method=min((trial.method for trial in counted), key=(NORMAL, BETTING, PATHWISE).index),
        note=notes[finding],
        trials=tuple(trials),
    )
