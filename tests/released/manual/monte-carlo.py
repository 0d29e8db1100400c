from sgdcheck import E, family, indices, mean, sizes, subset, total
from sgdcheck.language.claims import Statement
from sgdcheck.numerics.montecarlo.judge import simulate

N, M = sizes("N M")
i = indices("i")
x = family("x", N)
variance = E((mean(x, over=subset("S", N, M)) - mean(x)) ** 2)
S2 = total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)

result = simulate(Statement(variance.equals((1 - M / N) * S2 / M)), effort="full")
assert result.status == "consistent" and result.margin <= 0.02
assert result.sizes[0] == {"N": 10**6, "M": 16}

assert simulate(Statement(variance.equals(S2 / M))).status == "contradicted"

from sgdcheck import Var, reals
from sgdcheck.language.model import Draw, Law, Slot, Source
from sgdcheck.language.terms import Term
from sgdcheck.numerics.montecarlo.samplers import Sampler, sampler_for


class Poisson(Law):
    rate: Term

    def requirements(self):
        return (self.rate > 0,)


@sampler_for.register(Poisson)
class PoissonSampler(Sampler):
    def __init__(self, law, scope):
        self.rate = scope.point(law.rate)

    def draw(self, rng, shape):
        return rng.poisson(self.rate, shape).astype(float)


rate = reals(r"\lambda")
count = Draw(Source((), (Slot("k", "integer"),), Poisson(rate)))
assert simulate(Statement(Var(count).equals(rate))).status == "consistent"
