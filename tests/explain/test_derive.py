"""Closed forms, against formulas worked out by hand and against plain enumeration."""

from fractions import Fraction
from itertools import combinations

import pytest
import sympy

from sgdcheck import (
    Cov,
    E,
    IllFormed,
    Pr,
    Var,
    bernoulli,
    check,
    define,
    derive,
    draw,
    family,
    indices,
    is_in,
    mean,
    random_index,
    sizes,
    span,
    subset,
    to_sympy,
    total,
    vectors,
)

N, M, d = sizes("N M d")
i, j = indices("i j")
x, g, p = family("x", N), family("g", N, d), family("p", N)
S = subset("S", N, M)
error = mean(x, over=S) - mean(x)
n, m, S2 = sympy.symbols("N M S^2")


def test_the_finite_population_correction():
    variance = derive(E(error**2))
    assert sympy.cancel(variance.expr - (1 - m / n) * S2 / m) == 0
    assert variance.conditions == [n > 1]
    assert sympy.lambdify([n, m, S2], variance.expr)(10, 5, 2.0) == pytest.approx(0.2)
    assert variance.matches((1 - M / N) / M * total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1))
    assert not variance.matches((1 - M / N) / M * total((x[i] - mean(x)) ** 2, i, 1, N) / N)


def test_the_pair_probability():
    pair = derive(Pr(is_in(i, S), is_in(j, S)), assuming=i.differs_from(j))
    assert sympy.cancel(pair.expr - m * (m - 1) / (n * (n - 1))) == 0


@pytest.mark.parametrize("order", [3, 4])
def test_a_central_moment_is_that_over_all_subsets(order):
    moment = derive(E(error**order))
    assert moment.conditions == [n > order - 1]
    assert not moment.expr.has(sympy.Sum)
    population = [Fraction(value) for value in (0, 1, 1, 4, 9, -6)]
    deviations = [value - sum(population) / 6 for value in population]
    values = {S2: sum(y**2 for y in deviations) / 5, sympy.Symbol(f"m_{order}"): sum(y**order for y in deviations) / 6}
    for size in range(1, 7):
        means = [sum(batch) / size for batch in combinations(deviations, size)]
        assert moment.subs({**values, n: 6, m: size}) == sum(each**order for each in means) / len(means)


def test_the_covariance_matrix():
    covariance = derive(Cov(mean(g, over=S)))
    C = sympy.MatrixSymbol("C", sympy.Symbol("d"), sympy.Symbol("d"))
    assert covariance.subs({n: 10, m: 5}) == C / 10
    assert check(Cov(mean(g, over=S)).equals(covariance.term)).verdict == "proved"


def test_independent_draws_and_other_designs():
    assert derive(Var(mean(draw("X", over=M)))).expr == sympy.Symbol("V") / m
    J, b = random_index("J", N, p), bernoulli("b", p[i], over=span(i, 1, N))
    assert derive(E(x[J] / (N * p[J]))).expr == sympy.Symbol("xbar")
    assert derive(Var(total(b[i] * x[i], i, 1, N))).matches(total(p[i] * (1 - p[i]) * x[i] ** 2, i, 1, N))


def test_the_statement_s_own_names_are_used():
    y, u = draw("y", d), vectors("u", d)
    H = define("H", E(y * y.T))
    assert derive(E(y * y.T * u) + H * u).expr == 2 * to_sympy(H) * to_sympy(u)


def test_a_term_with_no_meaning_names_the_line():
    with pytest.raises(IllFormed, match=r"test_derive\.py:\d+.*cannot be multiplied"):
        derive(E(g[1] * g[1]))
