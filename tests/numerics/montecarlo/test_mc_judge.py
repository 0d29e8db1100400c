"""True statements over every construct are consistent, and false neighbours are contradicted."""

import dataclasses
import json
import pickle
from fractions import Fraction

import pytest

from sgdcheck import (
    Cov,
    E,
    Pr,
    Var,
    absolute,
    bernoulli,
    binomial,
    convex,
    define,
    draw,
    exp,
    family,
    for_every,
    function,
    gradient,
    identity,
    indices,
    is_in,
    joint,
    limit,
    matrices,
    mean,
    norm,
    normal,
    oracle,
    past,
    permutation,
    product,
    random_index,
    reals,
    recursion,
    sample,
    sizes,
    smooth,
    span,
    sqrt,
    strongly_convex,
    subset,
    symmetric,
    total,
    tr,
    vectors,
)
from sgdcheck.language.claims import Statement
from sgdcheck.language.model import Draw, Law, Slot, Source
from sgdcheck.language.terms import Term
from sgdcheck.numerics.montecarlo.judge import simulate
from sgdcheck.numerics.montecarlo.samplers import Sampler, sampler_for

N, M, d, T, K = sizes("N M d T K")
i, j, t, h = indices("i j t h")
p, c, L, mu, sigma, eta = reals(r"p c L \mu \sigma \eta")
u, v, start, best = vectors("u v w_0 w_*", d)
A, B = symmetric("A B", d)

x, g, weights = family("x", N), family("g", N, d), family("p", N)
S, pi = subset("S", N, M), permutation(r"\pi", N)
J, weighted = random_index("J", N, over=M), random_index("J", N, weights)
coin, coins = bernoulli("b", p), bernoulli("b", weights[i], over=span(i, 1, N))
spread = total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)
error = mean(x, over=S) - mean(x)

X, Y = draw("X", over=M), draw("Y")
Z = draw("Z", d)
a, b = joint({"a": d, "b": None}, over=span(t, 1))
gauss = normal("n", u, A)

sizes_h, batches_h = family("N", K, kind="integer"), family("M", K, kind="integer")
strata = subset("S", sizes_h[h], batches_h[h], over=span(h, 1, K))
members = family("x", [span(h, 1, K), span(i, 1, sizes_h[h])])

step = draw("e", over=span(t, 1))
walk = recursion("s", t, 0, lambda s: s[t - 1] + step[t])
momentum, position = recursion("m q", t, (0, 0), lambda m, q: (m[t - 1] / 2 + step[t], q[t - 1] + m[t]))
twice = recursion("r", t, [0, 0], lambda r: r[t - 2] + step[t])

F, loss, z = function("F", d), function(r"\ell", "sample", d), sample("z")
noisy = oracle("g", d, over=span(t, 0))
theta = recursion(r"\theta", t, start, lambda w: w[t - 1] - eta * noisy[t - 1])
UNBIASED = for_every(span(t, 0), E(noisy[t], given=past(t)).equals(F.gradient(theta[t])))
BOUNDED = for_every(span(t, 0), E(norm(noisy[t] - F.gradient(theta[t])) ** 2, given=past(t)) <= sigma**2)

# name: (left, right, assumptions). The two sides are equal, and not 0.
EQUATIONS = {
    "subset mean": (E(mean(x, over=S) + 1), mean(x) + 1, []),
    "variance by independent copies": (Var(mean(x, over=S) + 2) + spread, (1 - M / N) * spread / M + spread, []),
    "pair probability": (Pr(is_in(1, S), is_in(2, S)), binomial(N - 2, M - 2) * M / M / binomial(N, M), []),
    "conditional on an event": (Pr(is_in(1, S), given=is_in(2, S)), (M - 1) / (N - 1), []),
    "root of a mean": (sqrt(E(total(x[i] ** 2, i, S))), sqrt(M / N * total(x[i] ** 2, i, 1, N)), []),
    "filtered subset sum": (E(total(x[i] ** 2, i, S, where=i > 1)), M / N * total(x[i] ** 2, i, 2, N), []),
    "with replacement": (E(x[J[1]] ** 2), total(x[i] ** 2, i, 1, N) / N, []),
    "weighted index": (E(x[weighted] ** 2 / weights[weighted]), total(x[i] ** 2, i, 1, N), []),
    "permutation": (E(pi(2)), (N + 1) / 2, []),
    "coin": (Var(coin), p * (1 - p), []),
    "coins of their own": (E(total(coins[i], i, 1, N)), total(weights[i], i, 1, N), []),
    "strata": (
        E(total(total(members[h, i] ** 2, i, strata[h]), h, 1, K)),
        total(batches_h[h] / sizes_h[h] * total(members[h, i] ** 2, i, 1, sizes_h[h]), h, 1, K),
        [],
    ),
    "independent product": (E(X[1] ** 2 * Y**2), E(X**2) * E(Y**2), []),
    "covariance matrix": (Cov(Z) + E(Z) * E(Z).T, E(Z * Z.T), []),
    "solved moments": (E((Y + 1) ** 2), sigma**2 + 1, [E(Y).equals(0), E(Y**2).equals(sigma**2)]),
    "centred family": (E(x[J[1]] + 1), N / N, [total(x[i], i, 1, N).equals(0)]),
    "given a draw": (E((X[1] + 2) * (Y + 2), given=Y), (E(X) + 2) * (Y + 2), []),
    "given a sum": (E(X[1] + 1, given=X[1] + X[2]), (X[1] + X[2]) / 2 + 1, []),
    "given the past": (E(walk[t + 1] + 9, given=past(t + 1)), walk[t] + E(step) + 9, []),
    "given an iterate": (E(walk[t + 2] + 9, given=walk[t]), walk[t] + 2 * E(step) + 9, []),
    "joint recurrences": (E(position[2] + 1), Fraction(5, 2) * E(step) + 1, []),
    "second order": (E(twice[5] + 1), 2 * E(step) + 1, []),
    "ordered product": (
        E(product(identity(d) + a[t] * a[t].T / 9, t, 1, 2, descending=True)),
        (identity(d) + E(a * a.T) / 9) ** 2,
        [],
    ),
    "explicit gradient": (E(gradient((b - a.T * u) ** 2 / 2, u)), E(a * a.T) * u - E(b * a), []),
    "expected loss": (E(loss.gradient(z, u)), define("R", E(loss(z, v)), of=v).gradient(u), []),
    "whitening": (E(a.T * E(a * a.T) ** -1 * a), d, []),
    "oracle": (E(theta[1]), start - eta * F.gradient(start), [UNBIASED]),
    "rescaled data": (E(norm(Z) ** 2), tr(E(Z * Z.T)), [E(Z * Z.T) <= identity(d) / 10]),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_a_true_equation_is_consistent_and_its_double_is_contradicted(name):
    left, right, assumptions = EQUATIONS[name]
    assert simulate(Statement(left.equals(right), tuple(assumptions))).status == "consistent"
    assert simulate(Statement(left.equals(2 * right), tuple(assumptions))).status == "contradicted"


# name: (smaller, larger, assumptions, a factor on the larger side that makes it false)
INEQUALITIES = {
    "tight constant": (E(error**2), sigma**2 / M * (1 - M / N), [spread <= sigma**2], 0.7),
    "matrix order": (E(a * a.T), L * identity(d), [E(a * a.T) <= L * identity(d)], 0.5),
    "ordered matrices": (E(Z.T * A * Z), E(Z.T * B * Z), [A <= B], 0.01),
    "oracle noise": (E(norm(theta[1] - E(theta[1])) ** 2), eta**2 * sigma**2, [UNBIASED, BOUNDED], 0.2),
    "bounded draws": (E(Y**2), c**2, [c >= Y, -c <= Y], 0.05),
    "Markov": (Pr(absolute(Y) >= c), E(absolute(Y)) / c, [c > 0], 0.1),
    "Jensen": (exp(E(Y)), E(exp(Y)), [], 0.5),
    "normal tail": (E(norm(gauss - u) ** 2), tr(A), [], 0.5),
    "smoothness": (E(norm(F.gradient(Z) - F.gradient(u)) ** 2), L**2 * E(norm(Z - u) ** 2), [smooth(F, L)], 0.2),
    "strong convexity": (
        mu / 2 * E(norm(Z - best) ** 2),
        E(F(Z)) - F(best),
        [strongly_convex(F, mu), for_every(u, F(best) <= F(u))],
        0.1,
    ),
    "lower bound": (c + 9, E(F(Z)) + 9, [convex(F), for_every(u, F(u) >= c)], 0.8),
}


@pytest.mark.parametrize("name", INEQUALITIES)
def test_a_true_inequality_is_consistent_and_a_sharper_one_is_contradicted(name):
    smaller, larger, assumptions, factor = INEQUALITIES[name]
    assert simulate(Statement(smaller <= larger, tuple(assumptions))).status == "consistent"
    assert simulate(Statement(factor * larger >= smaller, tuple(assumptions))).status == "contradicted"


rare = bernoulli("r", Fraction(1, 2), over=span(t, 1))
all_heads = product(2 * rare[t], t, 1, 40)
full_batch = mean(x, over=subset("S", N, N))
tenth = Fraction(1, 10) * N / N

TRAPS = {
    "a rare huge value": E(all_heads).equals(1),
    "a rare huge value beside ordinary noise": E(all_heads + Y).equals(1 + E(Y)),
    "a side that is exactly 0": E((full_batch - mean(x)) ** 2).equals(0),
    "cancellation": E((Y + 10**9) - 10**9 - Y).equals(0),
    "a rounded difference on every outcome": ((Y + 1) ** 2 - Y**2 - 2 * Y).equals(1),
    "a tie": Pr(full_batch >= mean(x)).equals(1),
    "a tie at 0": Pr((Y + tenth) + 2 * tenth - 3 * tenth - Y >= 0).equals(1),
    "a denominator that is 0 but for rounding": E(Y / (3 * tenth - tenth - 2 * tenth)).equals(7),
    "an index past the end": E(x[J[1] + 1]).equals(7),
}


@pytest.mark.parametrize("name", TRAPS)
def test_no_false_alarm(name):
    assert all(simulate(Statement(TRAPS[name]), seed).status != "contradicted" for seed in range(3))


def test_rounding_does_not_hide_an_exact_zero():
    assert simulate(Statement(TRAPS["a side that is exactly 0"])).status == "consistent"


IMPOSSIBLE = {
    "constants": [mu > L, mu < L],
    "a variance below 0": [E(Y**2) < 0],
    "no noise": [E((Y - c) ** 2).equals(0), Var(Y) > 0],
    "a tiny power": [(p**200).equals(0), p > 0],
    "bounded gradients of a strongly convex function": [
        strongly_convex(F, 1),
        for_every(u, norm(F.gradient(u)) ** 2 <= c),
    ],
    "a bound that fails late": [for_every(t, t * p <= 1000), p >= Fraction(1, 100)],
    "sizes": [N < M, M < N],
}


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_nothing_is_sampled_where_no_instance_meets_the_assumptions(name):
    result = simulate(Statement(E(Y).equals(E(Y) + 1), tuple(IMPOSSIBLE[name])))
    assert (result.status, result.samples) == ("inconclusive", 0)
    assert "no large" in result.note


def test_a_normal_approximation_only_raises_a_doubt():
    result = simulate(Statement(E(gauss).equals(3 * u)))
    assert result.status == "inconclusive"
    assert "no proven bound" in result.note
    assert simulate(Statement(E(gauss).equals(u))).method == "normal approximation"


def test_a_relation_between_random_terms_is_checked_on_each_outcome():
    assert simulate(Statement(error**2 >= 0)).method == "checked on each sampled outcome"
    assert simulate(Statement(error >= 0)).status == "contradicted"


def test_a_quantified_conclusion_keeps_its_premises():
    assert simulate(Statement(for_every(c, E(c * Y**2) <= 0, where=c < 0))).status == "consistent"
    assert simulate(Statement(for_every(c, E(c * Y**2) <= 0, where=c > 0))).status == "contradicted"


@pytest.mark.parametrize(
    "conclusion", [spread >= 0, limit(E(walk[t]) / t, t).equals(E(step)), E(Z).equals(matrices("C", d, d))]
)
def test_not_applicable(conclusion):
    assert simulate(Statement(conclusion)).status == "not applicable"


def test_results_repeat_and_are_plain_data():
    statement = Statement(E(error**2).equals((1 - M / N) * spread / M))
    result = simulate(statement, seed=5)
    assert result == simulate(statement, seed=5) != simulate(statement, seed=-6)
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.loads(json.dumps(dataclasses.asdict(result), allow_nan=False))["sizes"] == [{"N": 200, "M": 100}]


def test_a_new_law_needs_one_sampler():
    class Poisson(Law):
        rate: Term

    count = Draw(Source((), (Slot("k", "integer"),), Poisson(p)))
    assert "no sampler is registered for the law Poisson" in simulate(Statement(E(count).equals(p))).note

    @sampler_for.register(Poisson)
    class PoissonSampler(Sampler):
        def __init__(self, law, scope):
            self.rate = scope.point(law.rate)

        def draw(self, rng, shape):
            return rng.poisson(self.rate, shape).astype(float)

    assert simulate(Statement(Var(count).equals(p))).status == "consistent"
    assert simulate(Statement(E(count**2).equals(p / 2))).status == "contradicted"


def test_a_bound_on_every_draw_of_an_oracle_is_not_checked_by_an_endless_run():
    bounded = for_every(span(t, 0), norm(noisy[t]) <= sigma)
    assert simulate(Statement(E(norm(noisy[t]) ** 2) <= sigma**2, (UNBIASED, bounded))).status != "contradicted"
