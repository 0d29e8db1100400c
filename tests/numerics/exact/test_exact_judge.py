import os
import pickle
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import hypothesis
import numpy as np
import pytest

from sgdcheck import (
    E,
    Var,
    converges,
    family,
    for_every,
    function,
    identity,
    indices,
    instances,
    mean,
    norm,
    oracle,
    past,
    reals,
    recursion,
    series,
    sizes,
    smooth,
    span,
    subset,
    symmetric,
    total,
    vectors,
)
from sgdcheck.documents.reader import read
from sgdcheck.language.claims import Statement
from sgdcheck.language.propositions import InClass
from sgdcheck.language.terms import as_term
from sgdcheck.numerics.exact.building.instances import instances_of
from sgdcheck.numerics.exact.instance import ConcreteFunction, Instance, PiecewiseQuadratic
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.numerics.exact.values import evaluate, holds

N, M, d = sizes("N M d")
i, t = indices("i t")
L, G, eta = reals(r"L G \eta")
u, x0 = vectors("u x_0", d)
x, S, f = family("x", N), subset("S", N, M), function("f", d)
SPREAD = total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)


def labelled():
    for path in sorted(Path(__file__).with_name("cases").glob("*.md")):
        lines = path.read_text().splitlines()
        for item in read(path).items:
            label = re.search(r"<!-- (\w+) -->", lines[item.place.line - 1])[1]
            yield pytest.param(item.statement, label == "true", id=f"{path.stem}:{item.place.line}")


@pytest.mark.parametrize(("statement", "is_true"), list(labelled()))
def test_model_labelled_cases(statement, is_true):
    if is_true:
        found = examine(statement, instances=4)
        assert found.witness
        assert found.counterexample is None
    else:
        assert examine(statement, effort="deep", shrink=False).counterexample is not None


def test_every_subset_size_is_covered():
    found = examine(Statement(E(mean(x, over=S)).equals(mean(x))))
    assert found.instances >= 36
    assert found.largest["M"] >= 8
    assert found.outcomes >= sum(2**n - 1 for n in range(1, 9))


def test_a_counterexample_is_least_and_can_be_checked_by_hand():
    found = examine(Statement(Var(mean(x, over=S)).equals(SPREAD / M))).counterexample
    assert (found.values["N"], found.values["M"]) == ("2", "1")
    gap = Fraction(found.values["x_1"]) - Fraction(found.values["x_2"])
    assert (Fraction(found.lhs), Fraction(found.rhs)) == (gap**2 / 4, gap**2 / 2)
    assert abs(gap) == 1
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("seed", range(4))
def test_the_least_value_of_an_index_is_always_tried(seed):
    e = family("e", span(t, 0))
    found = examine(Statement(total(e[i], i, 1, t).equals(total(e[i], i, 1, t - 1) + e[t])), seed)
    assert found.counterexample.values["t"] == "0"


def test_a_statement_about_one_integer_gets_all_its_instances():
    assert examine(Statement(total(i, i, 1, N).equals(N * (N + 1) / 2), (N >= 1,))).instances >= 25


def test_a_large_batch_size_does_not_make_a_large_population_to_build():
    found = examine(Statement(mean(x) >= 0, (M <= N, for_every(span(i, 1, N), x[i] > 0))))
    assert found.largest["N"] < 100


def test_a_stretched_counterexample_shrinks_back_to_plain_values():
    found = examine(Statement(L <= 40, (G > 0,)), effort="deep").counterexample
    assert 40 < Fraction(found.values["L"]) <= 400


def test_a_weighted_sum_of_functions_is_in_the_class_that_any_other_spelling_is():
    g = function("g", d)
    spellings = f(u) / 2 + 3 * g(u), f(u) / 2 - g(u) * -3
    truths = {
        tuple(holds(InClass(u, body, "smooth", as_term(bound)), instance) for body in spellings)
        for instance in instances_of(f(u) + g(u), 12)
        for bound in range(0, 12, 2)
    }
    assert truths == {(True, True), (False, False)}


def test_a_random_relation_names_its_failing_outcome():
    found = examine(Statement(mean(x, over=S).equals(mean(x)))).counterexample
    (member,) = re.fullmatch(r"S = \{(\d)\}", found.values["outcome"]).groups()
    assert found.lhs == found.values[f"x_{member}"]
    assert [cell.text for cell in found.table.probabilities] == ["1/2", "1/2"]


def test_assumptions_that_nothing_meets_give_no_witness():
    H = symmetric("H", d)
    found = examine(Statement(L <= 0, (2 * identity(d) <= H, identity(d) >= H)))
    assert not found.witness
    assert found.counterexample is None
    assert "assumptions" in found.reason


def test_an_empty_domain_gives_no_witness():
    found = examine(Statement(x[N + 1].equals(0)))
    assert not found.witness
    assert "range" in found.reason


def test_a_p_series_has_a_witness_and_no_verdict():
    found = examine(Statement(converges(series(1 / (t + 1) ** L, t)), (L > 1,)))
    assert (found.applies, found.witness, found.counterexample) == (False, True, None)


def one_function(curvature, slope, kinks, **values):
    entry = PiecewiseQuadratic(np.array([[Fraction(curvature)]]), np.array([Fraction(slope)]), Fraction(0), kinks)
    known = {d: 1, G: values.get("G", 0), L: values.get("L", 0)}
    return Instance(
        {s: Fraction(v) for s, v in known.items()}, functions={f.function: {(): ConcreteFunction((entry,))}}
    )


def test_a_bound_at_every_point_is_decided_and_not_sampled():
    far = Fraction(10**9)
    huber = ((far, Fraction(1)), (far + 2, Fraction(-1)))
    bounded = for_every(u, norm(f.gradient(u)) <= G)
    assert holds(bounded, one_function(0, 0, huber, G=2))
    assert holds(bounded, one_function(0, 0, huber, G="1999/1000")) is False
    assert holds(bounded, one_function(0, 0, huber[:1], G=10**12)) is False
    assert holds(smooth(f, L), one_function(0, 0, huber, L="999/1000")) is False


def test_an_assumption_at_all_times_is_not_met_by_the_first_few():
    growing = recursion("s", t, 1, lambda s: eta * s[t - 1])
    for step, expected in (("1001/1000", None), ("999/1000", True)):
        instance = Instance({eta: Fraction(step), G: Fraction(100)})
        assert holds(for_every(t, growing[t] <= G), instance) is expected
    assert holds(for_every(t, t <= G), Instance({G: Fraction(10**6)})) is None


def test_oracles_keep_their_assumptions_at_late_times_and_are_noisy():
    g = oracle("g", d, over=span(t, 0))
    theta = recursion(r"\theta", t, x0, lambda theta: theta[t - 1] - eta * g[t - 1])
    unbiased = E(g[t], past(t)).equals(f.gradient(theta[t]))
    relaxed = Var(g[t], past(t)) <= G + L * norm(f.gradient(theta[t])) ** 2
    found = instances_of(Statement(eta.equals(eta), (for_every(t, unbiased), for_every(t, relaxed))), 10)
    assert any(evaluate(Var(g[0]), instance) > 0 for instance in found)
    for instance in found:
        instance.values[t] = Fraction(7)
        assert holds(unbiased, instance)
        assert holds(relaxed, instance)


@hypothesis.settings(
    max_examples=15, database=None, derandomize=True, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
@hypothesis.given(instances(L >= 0, assuming=[smooth(f, L), f.gradient(x0).equals(0)]))
def test_the_strategy_gives_instances_that_meet_the_assumptions(example):
    instance = example.instance
    (entry,) = instance.function(f.function).entries
    point = instance.values[x0]
    slope = entry.curvature @ point + entry.slope
    slope[0] += sum(jump * max(point[0] - position, 0) for position, jump in entry.kinks)
    assert not slope.any()
    assert np.abs(np.linalg.eigvalsh(entry.curvature.astype(float))).max() <= instance.values[L] + 1e-9


def test_the_result_depends_on_the_seed_alone_and_leaves_no_file(tmp_path):
    statement = Statement(f(x0) - f(u) <= G * norm(x0 - u) / 2, (for_every(u, norm(f.gradient(u)) <= G),))
    script = (
        "import pickle, sys; from sgdcheck.numerics.exact.judge import examine;"
        "print(ascii(examine(pickle.load(sys.stdin.buffer), seed=3)))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "17"}
    apart = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(statement),
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        check=True,
    )
    assert apart.stdout.decode().strip() == ascii(examine(statement, seed=3))
    assert not list(tmp_path.iterdir())
