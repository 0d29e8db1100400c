"""What the kernel knows of real numbers and of integers."""

import itertools
import math
from fractions import Fraction
from random import Random

import pytest

import sgdcheck as sc
from sgdcheck import absolute, binomial, exp, for_every, indicator, log, span, sqrt
from sgdcheck.kernel.logic.certificates import Entailed
from sgdcheck.kernel.logic.facts import lower_proposition, setting_for
from sgdcheck.kernel.logic.proofs import Goal, verify
from sgdcheck.kernel.normal_form import reals
from sgdcheck.kernel.normal_form.coefficients import ZERO, Coefficient
from sgdcheck.kernel.normal_form.forms import Affine, Var, at_least_zero, flatten
from sgdcheck.kernel.normal_form.integers import Integers, is_bounded
from sgdcheck.kernel.normal_form.reals import Constraint
from sgdcheck.language.conditions import declared_facts
from sgdcheck.language.primitives.exponential import EXPONENTIAL
from support.kernel_kit import A, M, N, S, X, a, accepts, by, i, j, k, m, n, p, q, r

# What follows from the hypotheses, what does not, and the hypotheses.
ENTAILMENTS = {
    "a square": (p**2 >= 0, p**2 > 0),
    "a product": (p * q <= 0, p * q < 0, p >= 0, q < 0),
    "a denominator's sign": (1 / p < 0, 1 / p > 0, p < 0),
    "reciprocal: 1/0 is not anything": (X * (1 / X) <= 1, (X * (1 / X)).equals(1)),
    "an integer has gaps": (n**2 >= n, p**2 >= p),
    "index": (n >= 1, n >= 2, 2 * n > 0),
    "a member in range": (a[1] > 0, a[N + 1] > 0, for_every(span(i, 1, N), a[i] > 0)),
    "a member that may be out of range": (a[m] > 0, a[n] > 0, for_every(span(i, 1, N), a[i] > 0), m >= 1, m <= N),
    "ge": (n * indicator(n >= 1) >= n, n * indicator(n >= 2) >= n),
    "eq": ((n * indicator(n.equals(0))).equals(0), (n * indicator(n.equals(1))).equals(0)),
    "event": (p * indicator(p > 0) >= 0, p * indicator(p > -1) >= 0),
    "in": (indicator(sc.is_in(1, S)) <= 1, indicator(sc.is_in(1, S)) < 1),
    "spectral norm": (sc.norm(A) >= 0, sc.norm(A) > 0),
    "sqrt": (sqrt(p) <= (1 + p) / 2, sqrt(p) <= p, p >= 0),
    "abs": (absolute(p + q) <= absolute(p) + absolute(q), absolute(p + q) >= absolute(p)),
    "min": (sc.minimum(p, q) <= p, sc.minimum(p, q) >= p),
    "max": (sc.maximum(p, q) >= q, sc.maximum(p, q) <= q),
    "exp": (exp(p) >= 1 + p, exp(p) > 1 + p),
    "exp from above": (exp(p) * (1 - p) <= 1, exp(p) * (1 - p) < 1),
    "log": (log(p) <= p - 1, log(p) < p - 1, p > 0),
    "log of what may not be positive": (log(p) <= p - 1, log(q) <= q - 1, p > 0),
    "binomial": (binomial(N, M) >= 1, binomial(N, M) > 1, M >= 0, M <= N),
    "power": (p**n <= 1, p**m <= 1, p >= 0, p <= 1, n >= 0),
    "power of what may be 0": (p**n >= 0, p**n > 0, p >= 0),
    "power of a negative": ((p**n).differs_from(0), p**n > 0, p < 0),
    "real power": (p**q >= 1, p**r >= 1, p >= 1, q >= 0),
    "two exponentials": (exp(p) <= exp(q), exp(p) < exp(q), p <= q),
    "a tangent of exp": (exp(p) >= exp(q) * (1 + p - q), exp(p) >= exp(q) * (1 + q - p)),
    "two logarithms": (log(p) <= log(q), log(r) <= log(q), p > 0, p <= q, r <= q),
    "a tangent of the logarithm": (log(p) - log(q) <= p / q - 1, log(p) - log(q) <= 1 - q / p, p > 0, q > 0),
    "an exponential and a logarithm": (exp(-p) <= q, exp(p) <= q, q > 0, p >= -log(q)),
    "a power and an exponential": ((1 - p) ** n <= exp(-p * n), (1 - q) ** n <= exp(-q * n), p <= 1, n >= 0),
    "two bases": (p**n <= q**n, r**n <= q**n, p >= 0, p <= q, r <= q, n >= 0),
    "two exponents": (p**n <= p**m, p**m <= p**n, p >= 0, p <= 1, m >= 0, m <= n),
}


def entailment(conclusion, *hypotheses):
    wanted = Goal(hypotheses, conclusion)
    wanted = wanted.assuming(*declared_facts(*wanted.parts))
    fact = lower_proposition(wanted.checker().nf, conclusion)
    return wanted, by(Entailed(fact.poly, fact.sign))


@pytest.mark.parametrize("name", ENTAILMENTS)
def test_entailment_and_its_near_miss(name):
    right, wrong, *hypotheses = ENTAILMENTS[name]
    assert accepts(*entailment(right, *hypotheses))
    assert not accepts(*entailment(wrong, *hypotheses))


def test_every_function_that_z3_knows_has_a_row():
    assert {name.partition(":")[0] for name in ENTAILMENTS} >= reals.INTERPRETED_HEADS - {"call"}


def test_a_fact_about_the_exponential_is_cited():
    assert verify(*entailment(exp(p) >= 1 + p)).cites == (EXPONENTIAL,)
    assert verify(*entailment(p**2 >= 0)).cites == ()


def test_unknown_counts_as_no(monkeypatch):
    hard = (p**2 + 7) * (q**2 + 11) * (r**2 + 13) >= 88 * p * q * r
    monkeypatch.setattr(reals, "STEP_LIMIT", 1)
    try:
        assert not accepts(*entailment(hard))
    finally:
        reals._is_unsatisfiable.cache_clear()


def power(base, exponent):
    return 0 if base == 0 and exponent else base**exponent


GRID = [Fraction(value) for value in ("-2", "-1/2", "0", "1/2", "1", "3")]
TRUE_VALUES = {
    "one argument": lambda x, y, z: {
        1 / p: x and 1 / x,
        sqrt(p): math.sqrt(max(x, 0)),
        absolute(p): abs(x),
        sc.minimum(p, q): min(x, y),
        sc.maximum(p, q): max(x, y),
        indicator(p > q): x > y,
    },
    "exponentials": lambda x, y, z: {
        exp(p): math.exp(x),
        exp(q): math.exp(y),
        log(p): math.log(x) if x > 0 else 0,
        log(q): math.log(y) if y > 0 else 0,
    },
    "powers": lambda x, y, z: {p**n: power(x, z), q**n: power(y, z), p**m: power(x, 2), exp(q): math.exp(y)},
    "real powers": lambda x, y, z: {p**q: x**y, binomial(m, n): math.comb(2, z) if z >= 0 else 0} if x > 0 else {},
}


@pytest.mark.parametrize("name", TRUE_VALUES)
def test_the_axioms_allow_the_true_values(name):
    nf, random = setting_for(()).nf, Random(0)
    slack = Coefficient.of(Fraction(1, 10**9))
    for x, y in itertools.product(GRID, GRID):
        z = random.choice([-1, 0, 1, 2, 3])
        given = [Constraint(flatten(nf.lower(term - value)), "=") for term, value in {p: x, q: y, n: z, m: 2}.items()]
        for term, value in TRUE_VALUES[name](x, y, z).items():
            error = flatten(nf.lower(term)) - Coefficient.of(Fraction(value).limit_denominator(10**12))
            given += [Constraint(slack - error, ">="), Constraint(slack + error, ">=")]
        assert not nf.reals.entails(ZERO, "!=", given), (x, y, z)


def test_signs_found_by_factors_are_true():
    nf = setting_for((p >= 0, q < 0)).nf
    points = list(itertools.product((0, 2), (-1, -3), (-1, 0, 2)))
    tests = {">=": lambda value: value >= 0, ">": lambda value: value > 0, "!=": lambda value: value != 0}
    for scale, first, second, third in itertools.product((1, -1), (0, 1), (-1, 1, 2), (0, 1, 2)):
        value = nf.lower(scale * p**first * q**second * r**third).coefficient
        values = [scale * x**first * Fraction(y) ** second * z**third for x, y, z in points]
        for sign, test in tests.items():
            assert nf.reals.has_sign(value, sign) == all(map(test, values)), (value, sign)


def test_rows_that_are_refuted_have_no_integer_solution():
    random, unknowns = Random(0), [Var(name) for name in "xyz"]
    box = list(itertools.product(range(-3, 4), repeat=3))

    def random_row():
        return Affine({unknown: random.randint(-3, 3) for unknown in unknowns}, random.randint(-4, 3))

    def holds(row, point):
        return row.constant + sum(row.terms.get(v, 0) * value for v, value in zip(unknowns, point, strict=True)) >= 0

    refuted = 0
    for _ in range(300):
        rows, clause, integers = [random_row() for _ in range(4)], (random_row(), random_row()), Integers(lambda _: [])
        integers.assume(clause)
        if integers.refutes(rows):
            refuted += 1
            solutions = (point for point in box if all(holds(row, point) for row in rows))
            assert not any(holds(row, point) for point in solutions for row in clause)
    assert refuted > 20


def test_times_are_integers():
    nf = setting_for((m < n, for_every(span(i, 1, N), sc.family("n", N, kind="integer")[i] >= 1), N >= 1)).nf
    counts = sc.family("n", N, kind="integer")
    assert nf.integers.entails(nf.integer(n - m - 1))
    assert not nf.integers.entails(nf.integer(n - m - 2))
    assert nf.integers.entails(nf.integer(counts[N] - 1))
    assert not nf.integers.entails(nf.integer(counts[m] - 1))


@pytest.mark.parametrize(
    ("limits", "bounded"),
    [
        ([j - 1, k - j, n - k], True),
        ([j - 1, k - j], False),
        ([j - k, k - j], False),
        ([j + k, n - j - k, j - k, n - j + k], True),
        ([j + k, n - j - k, j - k], False),
    ],
    ids=str,
)
def test_a_range_is_finite_only_if_every_direction_is_closed(limits, bounded):
    nf, bound = setting_for(()).nf, frozenset([j, k])
    variables = [nf.integer(index, bound).single for index in (j, k)]
    assert is_bounded(variables, [at_least_zero(nf.integer(limit, bound)) for limit in limits]) == bounded
