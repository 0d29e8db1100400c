"""Sampling one relation on one instance, until the evidence is enough or the work runs out.

Only a betting interval over proven bounds ever contradicts. A normal approximation can fail badly on
skewed laws, so it may supply a margin or raise a doubt, and no more.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import ceil
from typing import NamedTuple

import numpy as np

from sgdcheck.language.model import Source
from sgdcheck.language.terms import Symbol, Term
from sgdcheck.language.traversal import find
from sgdcheck.numerics.montecarlo.confidence import Tally, betting_interval, normal_interval
from sgdcheck.numerics.montecarlo.errors import NotSampled, TooLarge, Unsuitable
from sgdcheck.numerics.montecarlo.estimators import Plan
from sgdcheck.numerics.montecarlo.evaluation import batch
from sgdcheck.numerics.montecarlo.evidence import Finding, Trial
from sgdcheck.numerics.montecarlo.scope import NODE_COST, Budget, Scope
from sgdcheck.numerics.montecarlo.values import Array, Interval, Value, between, ends, unbounded
from sgdcheck.numerics.montecarlo.worlds import BoundsWorld, SampledWorld, View, World

BETTING = "betting interval with a proven bound"
NORMAL = "normal approximation"
PATHWISE = "checked on each sampled outcome"

DIRECTIONS = 3
GROWTH = 8
BATCH_NUMBERS = 2**19
MAX_BATCH = 2**16
LARGEST_MARGIN = 0.5
NEGLIGIBLE = 1e-9
LEAST_ROUNDING_WORK = 1e9


@dataclass(frozen=True)
class Goal:
    """Stop at this `margin`. If the work will not reach `needed_margin`, give up early with `TooLarge`."""

    margin: float
    error_rate: float
    first_batch: int = 256
    max_samples: int = 10**7
    needed_margin: float = float("inf")


class Reading(NamedTuple):
    """Of a confidence interval for the gap, relative to the size of the sides."""

    excludes_claim: bool
    margin: float
    half_width: float


class Experiment:
    """One plan on the instance of one scope, within that scope's budget."""

    def __init__(self, plan: Plan, scope: Scope, seed: Sequence[int], goal: Goal) -> None:
        self.plan, self.scope, self.seed, self.goal = plan, scope, tuple(seed), goal
        self.sources = find(Source, *plan.parts.values(), *scope.instance.oracle_means.values())
        self.directions = {symbol: self._directions(symbol, n) for n, symbol in enumerate(plan.directions)}
        self.top = self._across_directions(scope)
        self.outer = self._outer_world()
        self.tallies: dict[Symbol, Tally] = {}
        self.samples = 0
        self.work = scope.budget.limit - scope.budget.spent

    def _directions(self, symbol: Symbol, number: int) -> Array:
        """Random ones, of which two lean towards the first and the last axis, where the data spread most and least."""
        size = self.scope.sizes(symbol.shape)[0]
        vectors = np.random.default_rng((*self.seed, number)).standard_normal((DIRECTIONS, size)) / np.sqrt(size)
        vectors[0, 0] += 5
        vectors[1, -1] += 5
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[:, :, None, None]

    def _across_directions(self, scope: Scope) -> Scope:
        return scope.across(self.directions, DIRECTIONS) if self.directions else scope

    def _outer_world(self) -> World:
        """The draws outside every expectation. A relation must hold on each outcome of them, so one is fixed."""
        return SampledWorld((*self.seed, 0), self.sources, self.goal.first_batch if self.plan.pathwise else 1)

    def _values(self, top: Scope, outer: World, number: int, samples: int) -> dict[Symbol, Array]:
        scope = top.within(batch(outer, (*self.seed, 1, number), self.sources, samples))
        return {symbol: scope.point(term) for symbol, term in self.plan.parts.items()}

    def _draw(self, number: int, samples: int) -> None:
        values = self._values(self.top, self.outer, number, samples)
        tallies = {symbol: Tally.of(array, samples) for symbol, array in values.items()}
        if not all(np.isfinite(tally.squares).all() for tally in tallies.values()):
            raise Unsuitable("it is undefined, or too large for a float, on the instances tried")
        if number == 0:
            self.first_values, self.tallies = values, tallies
        else:
            self.tallies = {symbol: self.tallies[symbol] + tally for symbol, tally in tallies.items()}
        self.samples += samples

    def _at(self, term: Term, means: Mapping[Symbol, Value], top: Scope | None = None) -> Value:
        with self.scope.budget.aside(self.work):
            return (top or self.top).within(self.outer).bind(means).value(term)

    @cached_property
    def _rounding(self) -> tuple[dict[Symbol, Array], Array]:
        """More than rounding can have added to each part, and to the gap: see `Scope`."""
        budget = Budget(max(2 * self.work, LEAST_ROUNDING_WORK))
        top = self._across_directions(Scope(self.scope.instance, budget, np.random.default_rng(self.seed)))
        disturbed = self._values(top, self._outer_world(), 0, self.goal.first_batch)
        changes = {symbol: np.abs(values - self.first_values[symbol]) for symbol, values in disturbed.items()}
        means = {symbol: tally.mean for symbol, tally in self.tallies.items()}
        change = np.abs(ends(self._at(self.plan.gap, means, top) - self._at(self.plan.gap, means))[0])

        def allowance(change: Array) -> Array:
            return np.asarray(10 * np.nan_to_num(change, nan=np.inf).max(axis=-1, keepdims=True))

        return {symbol: allowance(change) for symbol, change in changes.items()}, allowance(change)

    @cached_property
    def _bounds(self) -> dict[Symbol, Value]:
        """Intervals that hold every value of the tested parts, by interval arithmetic over all outcomes."""
        anywhere = BoundsWorld()
        scope = self.top.within(View(self.outer, 1, lambda _: anywhere))
        try:
            with self.scope.budget.aside(self.work / 5):
                return {symbol: scope.value(self.plan.parts[symbol]) for symbol in self.plan.tested}
        except NotSampled:
            return dict.fromkeys(self.plan.tested, unbounded())

    def _interval(self, symbol: Symbol, method: str) -> Interval:
        tally = self.tallies[symbol]
        error_rate = self.goal.error_rate / sum(self.tallies[part].mean.size for part in self.plan.tested)
        if method == PATHWISE:
            return Interval(tally.least, tally.greatest)
        if method == NORMAL:
            return normal_interval(tally, error_rate)
        low, high = ends(self._bounds[symbol])
        # The bounds are computed in floats too.
        slack = 1e-9 * (np.abs(tally.least) + np.abs(tally.greatest))
        return betting_interval(tally, between(low - slack, high + slack), error_rate)

    def _sides(self) -> tuple[Array, Array]:
        means = {symbol: tally.mean for symbol, tally in self.tallies.items()}
        return ends(self._at(self.plan.left, means))[0], ends(self._at(self.plan.right, means))[0]

    def _scale(self) -> float:
        """The size of the sides. Where both are 0 up to noise, the spread of one sample stands in for it."""
        size = max(float(np.abs(side).max()) for side in self._sides())
        spreads = [self.tallies.get(side) for side in (self.plan.left, self.plan.right) if isinstance(side, Symbol)]
        spread = max((float(tally.deviation.max()) for tally in spreads if tally is not None), default=0.0)
        has_signs = any(tally is not None and ((tally.least < 0) & (tally.greatest > 0)).any() for tally in spreads)
        is_zero = has_signs and size <= 5 * spread / np.sqrt(self.samples)
        return max(size, spread) if is_zero or self.plan.pathwise else size

    def _read(self, method: str) -> Reading:
        intervals = {symbol: self._interval(symbol, method) for symbol in self.plan.tested}
        low, high = ends(self._at(self.plan.gap, intervals))
        reading = self._reading(low, high, 0.0, method)
        if not reading.excludes_claim:
            return reading
        if reading.margin < NEGLIGIBLE:
            return reading._replace(excludes_claim=False)
        of_parts, of_gap = self._rounding
        if any(np.isinf(change).any() for change in (of_gap, *of_parts.values())):
            return Reading(False, np.inf, np.inf)
        widened = {symbol: intervals[symbol] + between(-of_parts[symbol], of_parts[symbol]) for symbol in intervals}
        lower, higher = ends(self._at(self.plan.gap, widened))
        return self._reading(low, high, np.fmax(np.fmax(low - lower, higher - high), 0) + of_gap, method)

    def _reading(self, low: Array, high: Array, rounding: Array | float, method: str) -> Reading:
        worst, least = (np.maximum(high, -low), np.maximum(low, -high)) if self.plan.is_equation else (high, low)
        excess = float(np.nan_to_num(np.max(worst - rounding), nan=np.inf, posinf=np.inf))
        scale = np.float64(self._scale())
        return Reading(
            excludes_claim=bool(((worst if method == PATHWISE else least) > rounding).any()),
            margin=float(excess / scale) if excess > 0 else 0.0,
            half_width=float(np.max(high - low) / (2 * scale)) if (high > low).any() else 0.0,
        )

    def _is_settled(self, rough: Reading) -> bool:
        if rough.excludes_claim:
            return self._read(BETTING).excludes_claim
        if rough.margin > self.goal.margin:
            return False
        # Go on if more samples could soon give the margin with proof.
        return not self.goal.margin < self._read(BETTING).margin <= 2 * self.goal.margin

    def run(self, sizes: dict[str, int]) -> Trial:
        size = self._draw_and_plan(0, self.goal.first_batch)[0]
        if self.plan.pathwise:
            return self._result(sizes, PATHWISE)
        rough = self._read(NORMAL)
        for number in count(1):
            if self._is_settled(rough) or size < self.goal.first_batch:
                break
            try:
                size, affordable = self._draw_and_plan(number, size)
            except TooLarge:
                break
            rough = self._read(NORMAL)
            if number == 1 and not self._is_settled(rough):
                self._require_power(rough, affordable)
        return self._result(sizes, self._best_method(rough))

    def _draw_and_plan(self, number: int, size: int) -> tuple[int, int]:
        """Draw a batch. Return the size of the next, and how many more samples the work allows in all."""
        budget = self.scope.budget
        spent, visits, budget.widest = budget.spent, budget.visits, 0
        self._draw(number, size)
        work, overhead = budget.spent - spent, (budget.visits - visits) * NODE_COST
        roomy = min(max(size * BATCH_NUMBERS // max(budget.widest, size), size), MAX_BATCH)
        each = (work - overhead + 1) / size + overhead / roomy
        affordable = int(min((budget.limit - budget.spent - overhead) / each, self.goal.max_samples - self.samples))
        return min(GROWTH * size, roomy, affordable), max(affordable, 0)

    def _require_power(self, rough: Reading, affordable: int) -> None:
        never_varied = rough.excludes_claim and rough.half_width == 0
        expected = np.inf if never_varied else rough.half_width * np.sqrt(self.samples / (self.samples + affordable))
        if min(expected, rough.margin) > self.goal.needed_margin:
            raise TooLarge("too few samples can be drawn at this size")

    def _best_method(self, rough: Reading) -> str:
        proven = self._read(BETTING)
        enough = self.goal.margin if rough.margin <= self.goal.margin else 1.5 * rough.margin
        return BETTING if proven.excludes_claim or (proven.margin <= enough and not rough.excludes_claim) else NORMAL

    def _result(self, sizes: dict[str, int], method: str) -> Trial:
        reading = self._read(method)
        finding: Finding = "consistent" if reading.margin <= LARGEST_MARGIN else "too noisy"
        if reading.excludes_claim:
            finding = "doubtful" if method == NORMAL or self.scope.budget.saw_near_tie else "contradicted"
        left, right = np.broadcast_arrays(*self._sides())
        worst = np.argmax(np.abs(left - right) if self.plan.is_equation else left - right)
        margin = ceil(reading.margin * 10**4 - 1e-4) / 10**4 if np.isfinite(reading.margin) else None
        return Trial(finding, sizes, self.samples, margin, method, _shown(left.flat[worst]), _shown(right.flat[worst]))


def _shown(estimate: float) -> float:
    """Without the last digits, which depend on how many threads the linear algebra uses."""
    return float(f"{round(estimate, 12):.6g}") + 0.0
