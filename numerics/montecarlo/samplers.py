"""The table of samplers, one for each law. A new law needs one entry: see `sampler_for`."""

from __future__ import annotations

from functools import singledispatch

import numpy as np

from sgdcheck.language import laws
from sgdcheck.language.model import AnyLaw, Law
from sgdcheck.language.terms import ONE
from sgdcheck.numerics.montecarlo import subsets
from sgdcheck.numerics.montecarlo.arithmetic import for_each_matrix, matrix_root
from sgdcheck.numerics.montecarlo.errors import TooLarge, Unsupported
from sgdcheck.numerics.montecarlo.nodes import Tabulated
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.tables import ATOMS
from sgdcheck.numerics.montecarlo.values import Array, Interval, between, matrix_product, unbounded

MAX_NORMAL_NODES = 5000


class Sampler:
    """A law with values for its parameters. Only `__init__` and `draw` must be written.

    A sampler is made from a law and a scope, whose `point(term)` and `integer(term)` give those values.
    """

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
    """The sampler of a law. Put `@sampler_for.register(TheLaw)` on a subclass of `Sampler` to add one."""
    raise Unsupported(f"no sampler is registered for the law {type(law).__name__}")


def lists_outcomes(law: Law) -> bool:
    """Whether exact expectations under the law can be tried."""
    return getattr(sampler_for.dispatch(type(law)), "support", Sampler.support) is not Sampler.support


def _listed(values: Array) -> Array:
    return values.reshape(-1, 1, 1, 1)


@sampler_for.register(AnyLaw)
class AtomSampler(Sampler):
    """An outcome is the number of an atom, from 0."""

    def __init__(self, law: AnyLaw, scope: Scope) -> None:
        self.count = scope.integer(ATOMS)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return rng.integers(self.count, size=shape)

    def bounds(self) -> Interval:
        return between(0, self.count - 1)

    def support(self, degree: int | None) -> tuple[Array, Array]:
        return _listed(np.arange(self.count)), _listed(np.full(self.count, 1 / self.count))


@sampler_for.register(laws.UniformIndex)
@sampler_for.register(laws.WeightedIndex)
class IndexSampler(Sampler):
    def __init__(self, law: laws.UniformIndex | laws.WeightedIndex, scope: Scope) -> None:
        self.population = scope.integer(law.population)
        self.weights: Array | None = None
        if isinstance(law, laws.WeightedIndex):
            self.weights = scope.point(Tabulated(law.member, ONE, law.population, law.weight)).ravel()
            self.cost = 60.0
            scope.budget.spend(10 * self.population)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        if self.weights is None:
            return rng.integers(self.population, size=shape) + 1.0
        return rng.choice(self.population, size=shape, p=self.weights / self.weights.sum()) + 1.0

    def bounds(self) -> Interval:
        return between(1.0, self.population)

    def support(self, degree: int | None) -> tuple[Array, Array]:
        weights = np.full(self.population, 1 / self.population) if self.weights is None else self.weights
        return _listed(np.arange(1.0, self.population + 1)), _listed(weights)


@sampler_for.register(laws.Bernoulli)
class BernoulliSampler(Sampler):
    def __init__(self, law: laws.Bernoulli, scope: Scope) -> None:
        self.probability = scope.point(law.probability)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return (rng.random(shape) < self.probability).astype(np.float64)

    def bounds(self) -> Interval:
        return between(0.0, 1.0)

    def support(self, degree: int | None) -> tuple[Array, Array]:
        return _listed(np.array([0.0, 1.0])), np.stack([1 - self.probability, self.probability])


@sampler_for.register(laws.Normal)
class NormalSampler(Sampler):
    cost = 15.0

    def __init__(self, law: laws.Normal, scope: Scope) -> None:
        self.mean, self.root = scope.point(law.mean), for_each_matrix(matrix_root, scope.point(law.variance))
        self.width = self.mean.shape[-3]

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


@sampler_for.register(laws.Subset)
class SubsetSampler(Sampler):
    """An outcome is a vector: of the members counted from 0, or a mask."""

    def __init__(self, law: laws.Subset, scope: Scope) -> None:
        population, size = self.population, self.size = scope.integer(law.population), scope.integer(law.size)
        self.is_sparse = subsets.is_sparse(population, size)
        self.width, self.cost = (size, 8.0) if self.is_sparse else (population, 0.3 + 70 / population**0.5)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        method = subsets.draw_members if self.is_sparse else subsets.draw_masks
        return method(rng, self.population, self.size, shape[-1]).T[:, None, :]


@sampler_for.register(laws.Permutation)
class PermutationSampler(Sampler):
    """An outcome is the vector of images."""

    cost = 15.0

    def __init__(self, law: laws.Permutation, scope: Scope) -> None:
        self.width = scope.integer(law.population)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        images = np.tile(np.arange(1.0, self.width + 1), (shape[-1], 1))
        return rng.permuted(images, axis=1, out=images).T[:, None, :]

    def bounds(self) -> Interval:
        return between(1.0, self.width)
