"""How often Monte Carlo raises a false alarm, how small an error it catches, and whether its samplers are uniform.

Run `python benchmarks/calibration.py [--quick] [--seed N]`. It exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb

import numpy as np
from scipy import stats

from sgdcheck import E, family, indices, mean, sizes, subset, total
from sgdcheck.language.laws import Permutation
from sgdcheck.language.terms import as_term
from sgdcheck.numerics.montecarlo import subsets
from sgdcheck.numerics.montecarlo.confidence import Tally
from sgdcheck.numerics.montecarlo.estimators import plan_for
from sgdcheck.numerics.montecarlo.evaluation import Scope, evaluate, float_settings, sample
from sgdcheck.numerics.montecarlo.experiment import Experiment, Goal, Trial
from sgdcheck.numerics.montecarlo.judge import ERROR_RATE
from sgdcheck.numerics.montecarlo.samplers import sampler_for
from sgdcheck.numerics.montecarlo.scope import Budget
from sgdcheck.numerics.montecarlo.tables import LargeInstance, Table

N, M = sizes("N M")
i = indices("i")
x = family("x", N)
squared_error = (mean(x, over=subset("S", N, M)) - mean(x)) ** 2
variance_formula = (1 - M / N) / M * total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)

POPULATIONS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "Gaussian": lambda rng, size: rng.standard_normal(size),
    "log-normal": lambda rng, size: rng.lognormal(size=size),
    "one outlier": lambda rng, size: np.append(rng.standard_normal(size - 1), 1000),
}


@dataclass(frozen=True)
class Row:
    text: str
    is_met: bool


def scope_for(population: str, size: int, batch: int, seed: int) -> Scope:
    instance = LargeInstance(tables={x: Table.of(POPULATIONS[population](np.random.default_rng(seed), size))})
    instance.assign(N, size)
    instance.assign(M, batch)
    return Scope(instance, Budget(1e12))


def judged(scope: Scope, factor: Fraction, error_rate: float, samples: int, seed: tuple[int, ...]) -> Trial:
    """The judge's own trial of the variance formula times a factor. It looks at the samples after every batch."""
    plan = plan_for(E(squared_error).equals(factor * variance_formula))
    assert plan is not None
    with float_settings():
        return Experiment(plan, scope, seed, Goal(0, error_rate, max_samples=samples)).run({})


def false_alarms(runs: int, seed: int) -> Iterator[Row]:
    """At a rate large enough to be observed. A z-interval, at the judge's far smaller rate, is there to compare."""
    rate, samples = 0.05, 2304
    for population in POPULATIONS:
        for size, batch in ((200, 100), (10**4, 10)):
            scope = scope_for(population, size, batch, seed)
            trials = (judged(scope, Fraction(1), rate, samples, (seed, run)) for run in range(runs))
            alarms = sum(trial.finding == "contradicted" for trial in trials)
            truth = evaluate(variance_formula, scope)
            tallies = (Tally.of(sample(squared_error, scope, samples, run), samples) for run in range(runs))
            limits = stats.norm.isf(ERROR_RATE / 2) / np.sqrt(samples)
            naive = sum(bool(abs(tally.mean - truth) > limits * tally.deviation) for tally in tallies)
            text = f"false alarms, {population}, N = {size}, M = {batch}: {alarms} of {runs} at a stated {rate}"
            yield Row(f"{text} (a z-interval at {ERROR_RATE}: {naive})", alarms <= rate * runs)


def power(runs: int, error: Fraction, samples: int, seed: int) -> Iterator[Row]:
    """The target is met if most runs catch the error: 1% at 10^6 samples is only seven standard errors."""
    for population in POPULATIONS:
        for factor in (1 + error, 1 - error):
            scopes = [scope_for(population, 200, 100, seed + run) for run in range(runs)]
            trials = [judged(scope, factor, ERROR_RATE, samples, (seed, run)) for run, scope in enumerate(scopes)]
            caught = [trial.samples for trial in trials if trial.finding == "contradicted"]
            text = f"formula times {float(factor)}, {population}, N = 200, M = 100: caught in {len(caught)} of {runs}"
            median = f", by a median of {int(np.median(caught)):,} samples" if caught else ""
            yield Row(f"{text} within {samples:,} samples{median}", len(caught) > runs / 2)


def uniformity(draws: int, seed: int) -> Iterator[Row]:
    """Pearson's test over all subsets of a small population."""
    rng = np.random.default_rng(seed)

    def shuffled(size: int) -> np.ndarray:
        sampler = sampler_for(Permutation(as_term(size)), Scope(LargeInstance()))
        return sampler.draw(rng, (draws,))[:, 0].T.astype(int) - 1

    samplers = {
        "members": lambda size, batch: subsets.draw_members(rng, size, batch, draws),
        "masks": lambda size, batch: subsets.draw_masks(rng, size, batch, draws),
        "shuffles": lambda size, batch: shuffled(size)[:, :batch],
    }
    for name, draw in samplers.items():
        for size, batch in ((9, 1), (9, 4), (10, 5), (11, 9), (70, 2)):
            counts = Counter(map(bytes, subsets.as_masks(draw(size, batch), size)))
            is_complete = len(counts) == comb(size, batch) and all(sum(key) == batch for key in counts)
            chance = stats.chisquare(list(counts.values())).pvalue
            yield Row(f"uniformity of {name}, N = {size}, M = {batch}: p = {chance:.3f}", is_complete and chance > 1e-4)


def calibrate(quick: bool, seed: int = 0) -> Iterator[Row]:
    yield from false_alarms(20 if quick else 400, seed)
    yield from power(1, Fraction(1, 10), 10**5, seed) if quick else power(20, Fraction(1, 100), 10**6, seed)
    yield from uniformity(5 * 10**4 if quick else 10**6, seed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer runs, and an error of a tenth")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    missed = 0
    for row in calibrate(options.quick, options.seed):
        missed += not row.is_met
        print(row.text if row.is_met else f"{row.text}  MISSED", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
