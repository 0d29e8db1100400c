"""Speed and memory of the Monte Carlo evaluator, as ratios to a baseline in the same process on one thread.

Run `python benchmarks/sampling.py`. It needs scikit-learn, and exits with 1 if a target is missed.
"""

from __future__ import annotations

import sys
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
from sklearn.linear_model import SGDRegressor
from threadpoolctl import threadpool_limits

from sgdcheck import E, family, indices, joint, mean, norm, reals, recursion, sizes, span, subset, total, vectors
from sgdcheck.language.terms import Relation
from sgdcheck.numerics.montecarlo.estimators import plan_for
from sgdcheck.numerics.montecarlo.evaluation import Scope, sample
from sgdcheck.numerics.montecarlo.experiment import Experiment, Goal
from sgdcheck.numerics.montecarlo.tables import LargeInstance, Table

N, M, d, T = sizes("N M d T")
t, j = indices("t j")
gamma = reals(r"\gamma")
w0 = vectors("w_0", d)

g = family("g", N, d)
batch_mean = mean(g, over=subset("S", N, M))

x, y = joint({"x": d, "y": None}, over=span(t, 1))
w = recursion("w", t, w0, lambda w: w[t - 1] + gamma * (y[t] - x[t].T * w[t - 1]) * x[t])
tail_average = 1 / (T - t + 1) * total(w[j], j, t, T)

ROUNDS = 5


def best_times(*tasks: Callable[[], object]) -> list[float]:
    """The least CPU time of each task. They take turns, so that all see the same load on the machine."""
    best = [np.inf] * len(tasks)
    for _ in range(ROUNDS):
        for number, task in enumerate(tasks):
            start = time.process_time()
            task()
            best[number] = min(best[number], time.process_time() - start)
    return best


def population_instance(rows: np.ndarray, batch: int) -> LargeInstance:
    instance = LargeInstance(tables={g: Table.of(rows)})
    for symbol, value in ((N, len(rows)), (M, batch), (d, rows.shape[1])):
        instance.assign(symbol, value)
    return instance


def batch_means(population: int, batch: int, dimension: int, samples: int = 2000) -> tuple[float, float]:
    """Seconds a sample for the baseline and for us. Our table of the population is made once, in the first round."""
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((population, dimension))
    scope = Scope(population_instance(rows, batch))
    seeds = iter(range(10**6))

    def loop() -> object:
        return [rows[rng.choice(population, batch, replace=False)].mean(axis=0) for _ in range(samples)]

    def ours() -> object:
        return [sample(batch_mean, scope, samples // 2, next(seeds)) for _ in range(2)]

    baseline, evaluator = best_times(loop, ours)
    return baseline / samples, evaluator / samples


def sgd_chains(chains: int = 1000, dimension: int = 10, steps: int = 10**4) -> tuple[float, float]:
    """Seconds a chain, for the mean of the last half of the iterates on rows drawn with replacement."""
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((1000, dimension)) / np.sqrt(dimension)
    targets = rows @ rng.standard_normal(dimension) + rng.standard_normal(len(rows))
    instance = LargeInstance()
    instance.assign_law(x, rows)
    instance.assign_law(y, targets)
    for symbol, value in ((d, dimension), (T, steps), (t, steps // 2), (gamma, 0.1), (w0, np.zeros(dimension))):
        instance.assign(symbol, value)
    settings = {"learning_rate": "constant", "eta0": 0.1, "penalty": None, "fit_intercept": False, "shuffle": False}

    def one_chain() -> object:
        picks = rng.integers(len(rows), size=steps)
        return SGDRegressor(**settings, max_iter=1, tol=None, average=steps // 2).fit(rows[picks], targets[picks]).coef_

    baseline, evaluator = best_times(
        lambda: [one_chain() for _ in range(chains)], lambda: sample(tail_average, instance, chains)
    )
    return baseline / chains, evaluator / chains


def peak_memory(samples: int) -> float:
    """Megabytes at the peak, while a variance is estimated from this many samples."""
    instance = population_instance(np.random.default_rng(0).random((10**4, 4)), 32)
    plan = plan_for(Relation(E(norm(batch_mean - mean(g)) ** 2), "=", (1 - M / N) / (3 * M)))
    assert plan is not None
    tracemalloc.start()
    with np.errstate(all="ignore"):
        goal = Goal(margin=0, error_rate=1e-300, max_samples=samples)
        trial = Experiment(plan, Scope(instance), (0,), goal).run({})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert trial.samples > 0.99 * samples
    return peak / 1e6


def main() -> int:
    speeds = [
        ("batch means, N = 10^6, M = 256, d = 1", 5, lambda: batch_means(10**6, 256, 1)),
        ("batch means, N = 10^6, M = 256, d = 32", 3, lambda: batch_means(10**6, 256, 32)),
        ("batch means, N = 10^4, M = 5000, d = 8", 10, lambda: batch_means(10**4, 5000, 8)),
        ("1,000 SGD chains, d = 10, T = 10^4", 3, sgd_chains),
    ]
    missed = 0
    for name, target, measure in speeds:
        baseline, ours = measure()
        missed += baseline / ours < target
        print(f"{name:40} {1e6 * baseline:8.1f} us / {1e6 * ours:6.1f} us = {baseline / ours:4.1f} (target {target})")
    fewer, more = peak_memory(3 * 10**5), peak_memory(3 * 10**6)
    missed += more > 1.1 * fewer
    print(f"peak memory: {fewer:.1f} MB for 300,000 samples, {more:.1f} MB for 3,000,000")
    return int(missed > 0)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
