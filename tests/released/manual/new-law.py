from sgdcheck import Term
from sgdcheck.language.laws import PopulationLaw
from sgdcheck.language.model import Draw, Slot, Source


class CoinTosses(PopulationLaw):
    chance: Term

    def requirements(self):
        return (self.population >= 1, self.chance >= 0, self.chance <= 1)


def tossed_subset(name, population, chance):
    return Draw(Source((), (Slot(name, "set"),), CoinTosses(population, chance)))

from sgdcheck.kernel.laws import average, inclusion_average


@average.register(CoinTosses)
def _(law, drawn):
    chance = drawn.parameter(law.chance)
    return inclusion_average(drawn, drawn.integer(law.population), lambda k: drawn.algebra.power(chance, k))

from itertools import product
from math import prod

import numpy as np

from sgdcheck.numerics.instance import FiniteLaw
from sgdcheck.numerics.laws import outcomes_of


@outcomes_of.register(CoinTosses)
def _(law, parameters):
    size, chance = parameters.integer(law.population), parameters.number(law.chance)
    parameters.allow(2**size)
    masks = {mask: prod(chance if bit else 1 - chance for bit in mask) for mask in product((0, 1), repeat=size)}
    possible = {mask: weight for mask, weight in masks.items() if weight}
    return FiniteLaw(tuple(possible.values()), tuple((np.array(mask, object),) for mask in possible))

from sgdcheck import Var, check, derive, family, indices, reals, sizes, total

N, p, i = sizes("N"), reals("p"), indices("i")
x = family("x", N)
batch_total = total(x[i], i, tossed_subset("S", N, p))
squares = total(x[i] ** 2, i, 1, N)

assert check(Var(batch_total).equals(p * (1 - p) * squares)).verdict == "proved"
assert check(Var(batch_total).equals(p * squares)).verdict == "refuted"
assert derive(Var(batch_total)).matches(p * (1 - p) * squares)
