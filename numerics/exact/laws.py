"""What each sampling law means to the exact judge. Register a new `Law` class with `outcomes_of.register`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, singledispatch
from itertools import permutations, product
from math import comb, factorial, prod
from typing import Protocol

import numpy as np

from sgdcheck.language.laws import Bernoulli, Normal, Permutation, Subset, UniformIndex, WeightedIndex
from sgdcheck.language.model import Law
from sgdcheck.language.terms import Symbol, Term
from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.instance import Array, FiniteLaw, Value

_TAIL = 1000
_HIGHEST_MOMENT = 16


class Parameters(Protocol):
    """How a law reads its parameters on an instance."""

    def value(self, term: Term, indices: Mapping[Symbol, int] | None = None) -> Value: ...

    def number(self, term: Term, indices: Mapping[Symbol, int] | None = None) -> Fraction: ...

    def integer(self, term: Term) -> int: ...

    def allow(self, outcomes: int) -> None:
        """Call this before listing the outcomes: it raises if they are too many."""

    def highest_moment(self) -> float:
        """The greatest degree in one draw of anything that is averaged; infinite if that is no polynomial."""


@dataclass(frozen=True, eq=False)
class EquallyLikely:
    """A compact law of integer vectors: each column is an outcome. A set is its vector of zeros and ones."""

    columns: Array


class Quadrature(FiniteLaw):
    """Points in the support of a continuous law, with weights (maybe negative) that give its exact moments."""


@singledispatch
def outcomes_of(law: Law, parameters: Parameters) -> FiniteLaw | EquallyLikely:
    """Every outcome of one draw, with its probability."""
    raise OutOfReach(f"the law {type(law).__name__} has no entry in sgdcheck.numerics.exact.laws.outcomes_of")


@outcomes_of.register
def _subset(law: Subset, parameters: Parameters) -> EquallyLikely:
    population, size = parameters.integer(law.population), parameters.integer(law.size)
    if not 1 <= size <= population:
        raise Undefined("a subset is empty or larger than its population")
    parameters.allow(comb(population, size))
    return EquallyLikely((_subset_masks if population > 10 else _small_subset_masks)(population, size))


def _subset_masks(population: int, size: int) -> Array:
    """Pascal's rule, on whole arrays: a subset holds the first member or it does not."""
    masks = {0: np.zeros((0, 1), dtype=np.int8)}
    for count in range(1, population + 1):
        smaller, masks = masks, {}
        for chosen in range(max(0, size - population + count), min(size, count) + 1):
            masks[chosen] = grown = np.zeros((count, comb(count, chosen)), dtype=np.int8)
            with_first = comb(count - 1, chosen - 1) if chosen else 0
            if chosen:
                grown[0, :with_first], grown[1:, :with_first] = 1, smaller[chosen - 1]
            if chosen < count:
                grown[1:, with_first:] = smaller[chosen]
    return masks[size]


_small_subset_masks = lru_cache(maxsize=None)(_subset_masks)


def _population(law: Permutation | UniformIndex | WeightedIndex, parameters: Parameters) -> range:
    if (size := parameters.integer(law.population)) < 1:
        raise Undefined("a population is empty")
    parameters.allow(size)
    return range(1, size + 1)


@outcomes_of.register
def _permutation(law: Permutation, parameters: Parameters) -> EquallyLikely:
    members = _population(law, parameters)
    parameters.allow(factorial(len(members)))
    return EquallyLikely(np.array(list(permutations(members)), dtype=np.int8).T)


@outcomes_of.register
def _uniform_index(law: UniformIndex, parameters: Parameters) -> EquallyLikely:
    return EquallyLikely(np.array([_population(law, parameters)]))


@outcomes_of.register
def _weighted_index(law: WeightedIndex, parameters: Parameters) -> FiniteLaw:
    return _on_integers({i: parameters.number(law.weight, {law.member: i}) for i in _population(law, parameters)})


@outcomes_of.register
def _bernoulli(law: Bernoulli, parameters: Parameters) -> FiniteLaw:
    probability = parameters.number(law.probability)
    return _on_integers({0: 1 - probability, 1: probability})


def _on_integers(probabilities: dict[int, Fraction]) -> FiniteLaw:
    if min(probabilities.values()) < 0 or sum(probabilities.values()) != 1:
        raise Undefined("the probabilities are not those of a law")
    possible = {value: probability for value, probability in probabilities.items() if probability}
    return FiniteLaw(tuple(possible.values()), tuple((Fraction(value),) for value in possible))


@outcomes_of.register
def _normal(law: Normal, parameters: Parameters) -> Quadrature:
    """The mean plus independent normal multiples of the columns of L, where the covariance is L D L'."""
    degree = parameters.highest_moment()
    if degree > _HIGHEST_MOMENT:
        raise OutOfReach("only polynomials of a normal draw have exact moments")
    mean, covariance = np.array(parameters.value(law.mean)), np.array(parameters.value(law.variance))
    if not all(isinstance(entry, Fraction) for entry in (*mean.flat, *covariance.flat)):
        raise OutOfReach("the parameters of a normal law must be rational")
    factors = _independent_factors(covariance.reshape(mean.size, mean.size))
    reach = max(1, int(degree) // 2)
    # With nothing averaged the claim is about every outcome, and so about the tails too.
    tails = (-_TAIL, _TAIL) if degree == 0 and mean.size == 1 else ()
    rules = [_normal_rule(variance, (*range(-reach, reach + 1), *tails)) for variance, _ in factors]
    parameters.allow(prod(map(len, rules)))
    weights, points = [], []
    for nodes in product(*rules):
        weights.append(prod((weight for _, weight in nodes), start=Fraction(1)))
        point = sum((node * column for (node, _), (_, column) in zip(nodes, factors, strict=True)), mean.reshape(-1))
        points.append((point if mean.shape else point[0],))
    return Quadrature(tuple(weights), tuple(points))


def _independent_factors(covariance: Array) -> list[tuple[Fraction, Array]]:
    factors = []
    for place in range(len(covariance)):
        if (variance := covariance[place, place]) > 0:
            column = covariance[place] / variance
            factors.append((variance, column))
            covariance = covariance - variance * np.outer(column, column)
    if covariance.any():
        raise Undefined("a variance is not positive semidefinite")
    return factors


@lru_cache(maxsize=256)
def _normal_rule(variance: Fraction, nodes: tuple[int, ...]) -> tuple[tuple[int, Fraction], ...]:
    """Weights on n nodes, symmetric about 0, that give the moments of N(0, variance) up to the degree n."""
    moments = [0 if k % 2 else prod(range(1, k, 2)) * variance ** (k // 2) for k in range(len(nodes))]
    rule = []
    for node in nodes:
        lagrange = np.array([Fraction(1)], dtype=object)
        for other in nodes:
            if other != node:
                lagrange = np.convolve(lagrange, np.array([-other, 1], dtype=object)) / (node - other)
        rule.append((node, sum(lagrange * moments, Fraction(0))))
    return tuple(rule)
