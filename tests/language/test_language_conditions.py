"""What a statement takes for granted. One condition too many would hide a failing case from the prover."""

from fractions import Fraction

import pytest

import sgdcheck as sc
from sgdcheck import E, for_every, span, total
from sgdcheck.language.conditions import conditions, declared_facts, free_index_facts, range_conditions
from sgdcheck.language.propositions import Converges, ForAll, Invertible

N, M, d, n = sc.sizes("N M d n")
i, j, t = sc.indices("i j t")
p, q = sc.reals("p q")
u, A = sc.vectors("u", d), sc.matrices("A", d, d)
a, e = sc.family("a", N), sc.family("e", span(t, 0))
X, S = sc.draw("X"), sc.subset("S", N, M)
f = sc.function("f", d, over=N)
end = sc.limit(1 / e[t] + 1 / p, t)


def for_members(condition, *premises):
    return ForAll((i,), (i >= 1, i <= N, *premises), condition)


CONDITIONS = {
    "a polynomial": (p**2 * u.T * A**3 * u / 2, []),
    "a denominator, before it cancels": ((N - 1) / (N - 1), [(N - 1).differs_from(0)]),
    "each factor of a denominator, once": (1 / (2 * M**2 * p) + 1 / M, [M.differs_from(0), p.differs_from(0)]),
    "an event guards its later parts": (sc.indicator(p.differs_from(0), 1 / p**2 > 0), []),
    "a mean guards nothing": (sc.all_of(E(X).equals(0), 1 / p > 0), [p.differs_from(0)]),
    "an event does not guard its earlier parts": (sc.indicator(1 / p > 0, p > 0), [p.differs_from(0)]),
    "a random event may guard what it shares": (
        sc.indicator(X**2 > 0) * (X / X) + sc.indicator(p * X > 0) * (1 / p),
        [],
    ),
    "a random event guards nothing else": (sc.indicator(X > 0) * (1 / p), [p.differs_from(0)]),
    "a given event guards the operand": (E(X / X, X > 0), list(conditions(E(X, X > 0)))),
    "the top of a binomial coefficient": (sc.binomial(i - 2, j), [ForAll((), (j >= 0,), i - 2 >= 0)]),
    "a random denominator": (E(1 / X), [X.differs_from(0)]),
    "a negative power": (p**-2, [p.differs_from(0)]),
    "zero to the zero": (p**0, []),
    "an integer power": (p**n, [ForAll((), (n < 0,), p.differs_from(0))]),
    "a real power": (p**q, [p > 0]),
    "roots": (p ** Fraction(1, 3) * q ** Fraction(-1, 2), [p >= 0, q > 0]),
    "a root and a logarithm": (sc.sqrt(p) * sc.log(q), [p >= 0, q > 0]),
    "matrix powers": (A**n * A**-1 * sc.sqrt(A), [n >= 0, Invertible(A), A >= 0]),
    "a member": (a[j + 1], [j + 1 >= 1, j + 1 <= N]),
    "an entry": (u.entry(j), [j >= 1, j <= d]),
    "a member of a subset": (sc.Pr(sc.is_in(j, S)), [j >= 1, j <= N]),
    "a sum over the range": (total(a[i], i, 1, N), []),
    "a sum that may be empty": (total(1 / p, i, 1, N), [for_members(p.differs_from(0))]),
    "terms that are left out": (total(1 / a[i], i, 1, N, where=i > j), [for_members(a[i].differs_from(0), i > j)]),
    "terms that are left out at random": (total(1 / a[i], i, 1, N, where=X > 0), []),
    "a sum over a subset": (total(1 / a[i], i, S), [for_members(a[i].differs_from(0))]),
    "a limit asks nothing of early terms": (end, [Converges(end), p.differs_from(0)]),
    "a gradient asks nothing of other points": (sc.gradient(sc.log(p), p, at=q), []),
    "a gradient of a member": (f[j].gradient(u), [j >= 1, j <= N]),
    "a definition's own": (sc.define("r", p, index=i, where=i < n)[j], [j < n]),
    "a quantifier": (for_every(span(i, 1, N), 1 / a[i] > 0), [for_members(a[i].differs_from(0))]),
    "saying that it converges": (Converges(end), []),
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_conditions(name):
    node, expected = CONDITIONS[name]
    assert set(conditions(node)) == set(expected)


def test_an_event_that_is_given_must_be_possible():
    (condition,) = conditions(E(X, given=X > 0))
    assert (condition.operator, str(condition.left)) == (">", str(E(sc.indicator(X > 0))))


def test_an_iterate_needs_only_the_steps_that_lead_to_it():
    w = sc.recursion("w", t, 1 / p, lambda w: 1 / w[t - 1] + 1 / (t - q), first=1)
    steps = ForAll((t,), (t >= 2, t <= n), (t - q).differs_from(0))
    assert set(conditions(w[n])) == {n >= 1, p.differs_from(0), steps}


def test_a_range_condition_comes_with_its_subterm():
    assert range_conditions(e[n] / p) == [(n >= 0, e[n])]


FACTS = {
    "sizes": (a[1] * u, [N >= 1, d >= 1]),
    "the end of a sum is no size": (total(p, i, 1, N), []),
    "an end that is not a name": (sc.family("c", span(i, 0, n - 1))[0], []),
    "a triangle": (sc.family("c", [span(i, 0, N), span(j, 0, i)])[0, 0], [N >= 1]),
    "a size that a sum binds": (total(sc.tr(sc.identity(i)), i, 1, n), []),
    "a subset": (total(1, i, S), [N >= 1, M >= 1, M <= N]),
    "a Bernoulli draw": (sc.bernoulli("b", p), [p >= 0, p <= 1]),
    "a normal draw": (sc.normal("z", u, A), [d >= 1, A >= 0]),
    "weights": (sc.random_index("J", N, a), [N >= 1, for_members(a[i] > 0), total(a[i], i, 1, N).equals(1)]),
    "a law for each member": (
        sc.bernoulli("b", a[i], over=span(i, 1, N))[1],
        [N >= 1, for_members(a[i] >= 0), for_members(a[i] <= 1)],
    ),
}


@pytest.mark.parametrize("name", FACTS)
def test_declared_facts(name):
    node, expected = FACTS[name]
    assert set(declared_facts(node)) == set(expected)


def test_only_a_free_index_is_a_whole_number():
    assert free_index_facts(total(a[i], i, j, n)) == (j >= 0,)
