"""Exact enumeration through the general evaluator, against plain loops over Fractions, in one process.

Run it with `python benchmarks/enumeration.py`. The plain loops take several seconds each.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, product
from math import comb
from random import Random

import numpy as np

from sgdcheck import E, define, family, indices, joint, mean, norm, reals, recursion, sizes, span, subset, vectors
from sgdcheck.numerics.exact.instance import FiniteLaw, Instance
from sgdcheck.numerics.exact.values import evaluate

Work = Callable[[], object]


def small_vectors(count: int, size: int, largest: int) -> list[list[Fraction]]:
    random = Random(0)
    return [[Fraction(random.randint(-largest, largest)) for _ in range(size)] for _ in range(count)]


def subset_variance(population: int = 20, batch: int = 10, size: int = 3) -> tuple[Work, Work]:
    rows = small_vectors(population, size, 9)

    def plain() -> Fraction:
        centre = [sum(column, Fraction(0)) / population for column in zip(*rows, strict=True)]
        total = Fraction(0)
        for chosen in combinations(rows, batch):
            total += sum(
                (sum(column) / batch - c) ** 2 for column, c in zip(zip(*chosen, strict=True), centre, strict=True)
            )
        return total / comb(population, batch)

    N, M, d = sizes("N M d")
    g = family("g", N, d)
    term = E(norm(mean(g, over=subset("S", N, M)) - mean(g)) ** 2)
    values = {N: Fraction(population), M: Fraction(batch), d: Fraction(size)}
    instance = Instance(values, {g: {(i,): np.array(row) for i, row in enumerate(rows, 1)}})
    return plain, lambda: evaluate(term, instance)


def sgd_risk(steps: int = 8, size: int = 2) -> tuple[Work, Work]:
    data = [(row[:-1], row[-1]) for row in small_vectors(4, size + 1, 2)]
    step, start = Fraction(1, 8), [Fraction(1)] * size

    def residual(point: list[Fraction], features: list[Fraction], label: Fraction) -> Fraction:
        return sum((a * b for a, b in zip(point, features, strict=True)), -label)

    def plain() -> Fraction:
        total = Fraction(0)
        for path in product(data, repeat=steps):
            point = start
            for features, label in path:
                pull = step * residual(point, features, label)
                point = [a - pull * b for a, b in zip(point, features, strict=True)]
            total += sum(residual(point, *sample) ** 2 for sample in data) / (2 * len(data))
        return total / len(data) ** steps

    d, t, gamma = sizes("d"), indices("t"), reals(r"\gamma")
    u, w0 = vectors("u w_0", d)
    x, y = joint({"x": d, "y": None}, over=span(t, 1))
    w = recursion("w", t, w0, lambda w: w[t - 1] - gamma * (x[t].T * w[t - 1] - y[t]) * x[t])
    term = E(define("L", E((x.T * u - y) ** 2) / 2, of=u)(w[steps]))
    law = FiniteLaw((Fraction(1, len(data)),) * len(data), tuple((np.array(row), label) for row, label in data))
    instance = Instance({d: Fraction(size), gamma: step, w0: np.array(start)}, laws={x.source: law})
    return plain, lambda: evaluate(term, instance)


def timed(work: Work) -> tuple[float, object]:
    before = time.process_time()
    result = work()
    return time.process_time() - before, result


def main() -> None:
    rows = {
        "variance over all subsets, N = 20, M = 10, d = 3": (subset_variance(), 500),
        "risk over 4^8 SGD paths, d = 2": (sgd_risk(), 150),
    }
    for name, ((plain, ours), target) in rows.items():
        baseline, expected = timed(plain)
        runs = [timed(ours) for _ in range(5)]
        if any(result != expected for _, result in runs):
            raise SystemExit(f"{name}: the two results differ")
        median = sorted(seconds for seconds, _ in runs)[len(runs) // 2]
        print(
            f"{name}: {baseline:.2f} s against {1000 * median:.1f} ms, {baseline / median:.0f} times (target {target})"
        )


if __name__ == "__main__":
    main()
