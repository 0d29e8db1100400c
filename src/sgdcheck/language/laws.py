"""The sampling laws. Each judge has its own table of what they mean."""

from __future__ import annotations

from sgdcheck.language.model import Law
from sgdcheck.language.nodes import IllFormed, require
from sgdcheck.language.operators import Sum
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import ONE, Proposition, Shape, Symbol, Term, require_integers, require_scalar


class PopulationLaw(Law):
    """A law whose outcomes are made of the integers 1..population."""

    population: Term

    def check(self) -> None:
        require_integers((self.population,), "the size of a population")

    def requirements(self) -> tuple[Proposition, ...]:
        return (self.population >= 1,)


class Subset(PopulationLaw):
    """Uniform on the subsets that have `size` members."""

    size: Term

    def check(self) -> None:
        require_integers((self.population, self.size), "a size")

    def requirements(self) -> tuple[Proposition, ...]:
        return (self.population >= 1, self.size >= 1, self.size <= self.population)


class Permutation(PopulationLaw):
    """Uniform on the permutations."""


class UniformIndex(PopulationLaw):
    """One member, each equally likely."""


class WeightedIndex(PopulationLaw):
    """One member: `member` has the probability `weight`, a term in it."""

    member: Symbol
    weight: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.member,)

    def check(self) -> None:
        super().check()
        require_scalar(self.weight, "a probability")
        require(self.member not in self.population.free_symbols, "a size cannot use the index")

    def requirements(self) -> tuple[Proposition, ...]:
        i = self.member
        positive = ForAll((i,), (i >= 1, i <= self.population), self.weight > 0)
        return (self.population >= 1, positive, Sum(i, ONE, self.population, self.weight).equals(1))


class Bernoulli(Law):
    """1 with the given probability, else 0."""

    probability: Term

    def check(self) -> None:
        require_scalar(self.probability, "a probability")

    def requirements(self) -> tuple[Proposition, ...]:
        return (self.probability >= 0, self.probability <= 1)


class Normal(Law):
    """A normal scalar with its variance, or a normal vector with its covariance matrix."""

    mean: Term
    variance: Term

    def check(self) -> None:
        shape = self.mean.shape
        if shape.columns is not None or self.variance.shape is not Shape(shape.rows, shape.rows):
            raise IllFormed(f"a {self.variance.shape} is not the variance of a {shape}")

    def requirements(self) -> tuple[Proposition, ...]:
        return (self.variance >= 0,)
