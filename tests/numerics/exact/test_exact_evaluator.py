from fractions import Fraction
from functools import partial
from itertools import islice

import numpy as np
import pytest
from fraction_reference import Reference

from sgdcheck import (
    E,
    Var,
    converges,
    define,
    draw,
    family,
    function,
    gradient,
    identity,
    indices,
    joint,
    limit,
    log,
    matrices,
    mean,
    norm,
    normal,
    reals,
    recursion,
    series,
    sizes,
    span,
    sqrt,
    subset,
    symmetric,
    total,
    tr,
    vectors,
)
from sgdcheck.language.functions import Pr
from sgdcheck.language.model import Draw, Law, Slot, Source
from sgdcheck.language.operators import OperatorInverse
from sgdcheck.language.terms import Term
from sgdcheck.numerics.exact.building.instances import instances_of
from sgdcheck.numerics.exact.errors import OutOfReach, TooManyOutcomes, Undefined
from sgdcheck.numerics.exact.instance import FiniteLaw, Instance
from sgdcheck.numerics.exact.laws import outcomes_of
from sgdcheck.numerics.exact.values import Budget, evaluate, holds, values_on_outcomes
from support.random_terms import FEATURES, random_terms

N, M, d = sizes("N M d")
t, k = indices("t k")
a, gamma = reals(r"a \gamma")
u, w0 = vectors("u w_0", d)
x, y = joint({"x": d, "y": None}, over=span(t, 1))
w = recursion("w", t, w0, lambda w: w[t - 1] - gamma * x[t] * (x[t].T * w[t - 1] - y[t]))


def exact(rows):
    return np.frompyfunc(Fraction, 1, 1)(np.array(rows, dtype=object))


def regression(step="1/4"):
    outcomes = tuple((exact(point), Fraction(label)) for point, label in [([1, 0], 1), ([1, 1], -2), ([0, 1], 3)])
    law = FiniteLaw(tuple(exact(["1/2", "1/3", "1/6"])), outcomes)
    return Instance({d: Fraction(2), gamma: Fraction(step), w0: exact([1, -1])}, laws={x.source: law})


@pytest.mark.parametrize("seed", range(3))
def test_random_terms_agree_with_plain_fractions(seed):
    plain = set(FEATURES) - {"normal", "oracles", "gradients", "inverses", "limits", "elementary"}
    compared = 0
    for term in islice(random_terms(seed, features=sorted(plain)), 50):
        for instance in instances_of(term, 7, seed)[4:]:
            try:
                fast = values_on_outcomes(term, instance, Budget(outcomes=20, work=120))
                reference = Reference(instance)
                slow = [value for _, value in reference.outcomes(partial(reference.value, term, {}))]
            except (OutOfReach, NotImplementedError):
                continue
            assert {tuple(np.ravel(value)) for value in fast} == {tuple(value.flat) for value in slow}, term
            compared += 1
    assert compared > 80


def test_random_terms_are_well_typed_and_defined():
    for term in islice(random_terms(7), 80):
        assert term.fault is None
        (instance,) = instances_of(term, 1)
        try:
            values_on_outcomes(term, instance, Budget(2000, 5000))
        except OutOfReach:
            continue


@pytest.mark.parametrize("size", [10**3, 10**9, 10**18, 10**30])
def test_no_overflow_at_any_size(size):
    values, S = family("v", N), subset("S", N, M)
    members = {(i,): Fraction(size * i * (-1) ** i + 1) for i in range(1, 16)}
    instance = Instance({N: Fraction(15), M: Fraction(7)}, {values: members})
    centre = sum(members.values()) / 15
    spread = sum((value - centre) ** 2 for value in members.values()) / 14
    assert evaluate(Var(mean(values, over=S)), instance) == Fraction(8, 15 * 7) * spread


def test_moments_agree_with_paths_and_reach_late_times():
    risk = define("L", E((y - x.T * u) ** 2), of=u)
    for term in (E(risk(total(w[k], k, 2, 5) / 4)), E(w[5] * w[3].T), E(norm(w[4]) ** 4), Var(w[5])):
        assert np.all(evaluate(term, regression(), Budget(outcomes=9)) == evaluate(term, regression()))
    H, pull = E(x * x.T), E(x * y)
    best = H**-1 * pull
    assert holds(E(w[60]).equals(best + (identity(d) - gamma * H) ** 60 * (w0 - best)), regression(), Budget(100))


def test_too_many_paths_are_refused():
    f = function("f", d)
    instance = next(
        i
        for i in instances_of(E(f(w[2])), 20)
        if i.function(f.function).entries[0].kinks and len(i.laws[x.source].outcomes) > 1
    )
    with pytest.raises(OutOfReach):
        evaluate(E(f(w[40])), instance, Budget(outcomes=1000))
    with pytest.raises(TooManyOutcomes):
        evaluate(Pr(mean(family("v", N), over=subset("S", N, M)) > 0), Instance({N: Fraction(80), M: Fraction(40)}))


def test_a_stationary_covariance_is_exact():
    noise = draw("e", over=span(t, 1))
    state = recursion("s", t, 5, lambda s: a * s[t - 1] + noise[t])
    coin = FiniteLaw((Fraction(1, 2),) * 2, ((Fraction(1),), (Fraction(-1),)))
    stationary = limit(E(state[t] ** 2), t)
    assert evaluate(stationary, Instance({a: Fraction(1, 2)}, laws={noise.source: coin})) == Fraction(4, 3)
    assert holds(converges(stationary), Instance({a: Fraction(-1)}, laws={noise.source: coin})) is False


@pytest.mark.parametrize(
    ("ratio", "value"), [("1/2", 2), ("-99/100", "100/199"), (0, 1), (1, None), (-1, None), (2, None)]
)
def test_a_geometric_series(ratio, value):
    instance = Instance({a: Fraction(ratio)})
    if value is None:
        with pytest.raises(Undefined):
            evaluate(series(a**k, k), instance)
    else:
        assert evaluate(series(a**k, k), instance) == Fraction(value)


def test_a_series_that_starts_late_is_not_taken_for_zero():
    assert evaluate(series(a**k, k, N), Instance({a: Fraction(1, 2), N: Fraction(30)})) == Fraction(1, 2**29)


def test_a_p_series_is_out_of_reach():
    with pytest.raises(OutOfReach):
        evaluate(series(1 / k**2, k, 1), Instance())


def test_gradients_of_explicit_expressions():
    A = matrices("A", d, d)
    instance = regression().updated(Instance({A: exact([[2, 1], [0, 3]]), u: exact([1, 2])}))
    assert holds(gradient(E((y - x.T * u) ** 2), u, w[1]).equals(2 * (E(x * x.T) * w[1] - E(x * y))), instance)
    assert holds(gradient(tr(A**-1), A).equals(-(A**-2).T), instance)
    assert holds(gradient(log(norm(u) ** 2), u).equals(2 * u / norm(u) ** 2), instance)
    assert holds(gradient(norm(gradient(u.T * A * u, u)) ** 2, u).equals(2 * (A + A.T) ** 2 * u), instance)


def test_an_operator_inverse_solves_its_equation():
    H, X = E(x * x.T), matrices("X", d, d)
    solution = OperatorInverse(X, H * X + X * H, w0 * w0.T)
    assert holds((H * solution + solution * H).equals(w0 * w0.T), regression())


def test_normal_moments():
    z, instance = normal("z", 0, a), Instance({a: Fraction(2)})
    assert [evaluate(E(z**power), instance) for power in (2, 3, 4, 8)] == [2, 0, 12, 105 * 16]
    with pytest.raises(OutOfReach):
        evaluate(Pr(z > 1), instance)
    with pytest.raises(OutOfReach):
        evaluate(E(z, given=z > 0), instance)
    assert holds(z**2 <= 100, instance) is False  # far out in the tail


def test_only_a_certain_violation_is_false():
    H = symmetric("H", d)
    instance = Instance({a: Fraction(2), d: Fraction(2), H: exact([[2, 1], [1, 3]])})
    assert holds((sqrt(a) * sqrt(3)).equals(sqrt(6)), instance) is None
    assert holds(sqrt(a) + 1 <= Fraction("2.41421356237309504880"), instance) is False
    assert holds((sqrt(H) * sqrt(H)).equals(H), instance) is None
    assert holds(sqrt(H).equals(H / 2), instance) is False
    assert holds((2 * norm(H)).equals(5 + sqrt(5)), instance) is None


def test_the_psd_order_is_exact_near_singular_matrices():
    H, big = symmetric("H", d), 10**20
    instance = Instance({d: Fraction(2), H: exact([[big, big], [big, big - 1]])})
    assert holds(H >= 0, instance) is False
    instance.values[H] = exact([[big, big], [big, big]])
    assert (holds(H >= 0, instance), holds(H > 0, instance)) == (True, False)
    instance.values[H] = exact([[1, 1], [0, 1]])
    assert holds(H >= 0, instance) is False


def test_undefined_terms():
    for term in (1 / (d - 2), w[-1].entry(1), (w0 * w0.T) ** -1, log(1 - d), w0.entry(3), E(y[0])):
        with pytest.raises(Undefined):
            values_on_outcomes(term, regression())


class Die(Law):
    faces: Term


def test_a_new_law_needs_one_registration():
    roll = Draw(Source((), (Slot("R", "integer"),), Die(N)))
    with pytest.raises(OutOfReach, match="outcomes_of"):
        evaluate(E(roll), Instance({N: Fraction(6)}))

    @outcomes_of.register(Die)
    def _(law, parameters):
        faces = parameters.integer(law.faces)
        return FiniteLaw((Fraction(1, faces),) * faces, tuple((Fraction(k + 1),) for k in range(faces)))

    assert evaluate(Var(roll), Instance({N: Fraction(6)})) == Fraction(35, 12)
