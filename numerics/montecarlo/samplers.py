"""The table of samplers, one for each law. A new law needs one entry: see `sampler_for`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import singledispatch

import numpy as np
from sgdcheck.numerics.montecarlo import subsets
from sgdcheck.numerics.montecarlo.arithmetic import for_each_matrix, matrix_root
from sgdcheck.numerics.montecarlo.errors import TooLarge, Unsupported
from sgdcheck.numerics.montecarlo.nodes import Tabulated
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.tables import ATOMS
from sgdcheck.numerics.montecarlo.values import Array, Interval, between, matrix_product, unbounded

from sgdcheck.language import laws
from sgdcheck.language.model import AnyLaw, Law
from sgdcheck.language.terms import ONE

MAX_NORMAL_NODES = 5000


class Sampler:
    """A law with values for its parameters. Only `draw` must be written."""

    width = 1
    """How many numbers one outcome holds."""

    cost = 6.0
    """The work of drawing one of them."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Independent outcomes. `shape` is (..., 1, 1, samples), and the parameters broadcast against it."""
        raise NotImplementedError

    def bounds(self) -> Interval:
        """An interval that holds every outcome. Without one, a statement can seldom be contradicted."""
        return unbounded(self.width)

    def support(self, degree: int | None) -> tuple[Array, Array] | None:
        """Outcomes and their weights, along a first axis, for exact expectations.

        They must give the right mean for each polynomial up to `degree`, or for every function if it is None.
        """
        return None


@singledispatch
def sampler_for(law: Law, scope: Scope) -> Sampler:
    """The sampler of a law. `scope.point(term)` and `scope.integer(term)` give the values of its parameters."""
    raise Unsupported(f"no sampler is registered for the law {type(law).__name__}")


def _listed(values: Array) -> Array:
    return values.reshape(-1, 1, 1, 1)


@dataclass
class AtomSampler(Sampler):
    """The number of an atom, from 0."""

    count: int

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return rng.integers(self.count, size=shape)

    def bounds(self) -> Interval:
        return between(0, self.count - 1)

    def support(self, degree: int | None) -> tuple[Array, Array]:
        return _listed(np.arange(self.count)), _listed(np.full(self.count, 1 / self.count))


@dataclass
class IndexSampler(Sampler):
    population: int
    weights: Array | None = None

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        if self.weights is None:
            return rng.integers(self.population, size=shape) + 1.0
        return rng.choice(self.population, size=shape, p=self.weights / self.weights.sum()) + 1.0

    def bounds(self) -> Interval:
        return between(1.0, self.population)

    def support(self, degree: int | None) -> tuple[Array, Array]:
        weights = np.full(self.population, 1 / self.population) if self.weights is None else self.weights
        return _listed(np.arange(1.0, self.population + 1)), _listed(weights)


@dataclass
class BernoulliSampler(Sampler):
    probability: Array

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return (rng.random(shape) < self.probability).astype(np.float64)

    def bounds(self) -> Interval:
        return between(0.0, 1.0)

    def support(self, degree: int | None) -> tuple[Array, Array]:
        return _listed(np.array([0.0, 1.0])), np.stack([1 - self.probability, self.probability])


class NormalSampler(Sampler):
    cost = 15.0

    def __init__(self, mean: Array, variance: Array) -> None:
        self.mean, self.root = mean, for_each_matrix(matrix_root, variance)
        self.width = mean.shape[-3]

    def _from_standard(self, standard: Array) -> Array:
        return np.asarray(self.mean + matrix_product(self.root, standard))

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self._from_standard(rng.standard_normal((*shape[:-3], self.width, 1, shape[-1])))

    def support(self, degree: int | None) -> tuple[Array, Array] | None:
        """Gauss-Hermite quadrature in each coordinate."""
        if degree is None:
            return None
        nodes, weights = np.polynomial.hermite_e.hermegauss(degree // 2 + 1)
        if len(nodes) ** self.width > MAX_NORMAL_NODES:
            raise TooLarge("the moments of a normal vector take too much work")
        grid = np.array(list(np.ndindex(*[len(nodes)] * self.width)))
        context = [1] * (max(self.mean.ndim, self.root.ndim) - 3)
        standard = nodes[grid].reshape(len(grid), *context, self.width, 1, 1)
        return self._from_standard(standard), _listed((weights / weights.sum())[grid].prod(axis=1))


class SubsetSampler(Sampler):
    """An outcome is a vector: of the members counted from 0, or a mask."""

    def __init__(self, population: int, size: int) -> None:
        self.population, self.size = population, size
        self.is_sparse = subsets.is_sparse(population, size)
        self.width, self.cost = (size, 8.0) if self.is_sparse else (population, 0.3 + 40 / population**0.5)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        method = subsets.draw_members if self.is_sparse else subsets.draw_masks
        return method(rng, self.population, self.size, shape[-1]).T[:, None, :]


class PermutationSampler(Sampler):
    """An outcome is the vector of images."""

    cost = 15.0

    def __init__(self, population: int) -> None:
        self.width = population

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        images = np.tile(np.arange(1.0, self.width + 1), (shape[-1], 1))
        return rng.permuted(images, axis=1, out=images).T[:, None, :]

    def bounds(self) -> Interval:
        return between(1.0, self.width)


@sampler_for.register
def _any_law(law: AnyLaw, scope: Scope) -> Sampler:
    return AtomSampler(scope.integer(ATOMS))


@sampler_for.register
def _uniform_index(law: laws.UniformIndex, scope: Scope) -> Sampler:
    return IndexSampler(scope.integer(law.population))


@sampler_for.register
def _weighted_index(law: laws.WeightedIndex, scope: Scope) -> Sampler:
    weights = scope.point(Tabulated(law.member, ONE, law.population, law.weight))
    sampler = IndexSampler(len(weights), weights.ravel())
    sampler.cost = 60.0
    scope.budget.spend(10 * weights.size)
    return sampler


@sampler_for.register
def _bernoulli(law: laws.Bernoulli, scope: Scope) -> Sampler:
    return BernoulliSampler(scope.point(law.probability))


@sampler_for.register
def _normal(law: laws.Normal, scope: Scope) -> Sampler:
    return NormalSampler(scope.point(law.mean), scope.point(law.variance))


@sampler_for.register
def _subset(law: laws.Subset, scope: Scope) -> Sampler:
    return SubsetSampler(scope.integer(law.population), scope.integer(law.size))


@sampler_for.register
def _permutation(law: laws.Permutation, scope: Scope) -> Sampler:
    return PermutationSampler(scope.integer(law.population))
