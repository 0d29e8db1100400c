"""The float evaluator against plain NumPy, each fast path against the plain one, and bounds against samples."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sgdcheck import (
    E,
    absolute,
    define,
    exp,
    family,
    function,
    gradient,
    identity,
    indicator,
    indices,
    is_in,
    joint,
    log,
    matrices,
    maximum,
    norm,
    normal,
    permutation,
    product,
    random_index,
    reals,
    recursion,
    sizes,
    span,
    sqrt,
    subset,
    symmetric,
    total,
    tr,
    vectors,
)
from sgdcheck.language.model import Source
from sgdcheck.language.traversal import find
from sgdcheck.numerics.montecarlo import repeated, scope, sequences, step_programs, subsets, worlds
from sgdcheck.numerics.montecarlo.builder import Builder
from sgdcheck.numerics.montecarlo.derivatives import curvature
from sgdcheck.numerics.montecarlo.errors import TooLarge
from sgdcheck.numerics.montecarlo.evaluation import Scope, evaluate, float_settings, sample
from sgdcheck.numerics.montecarlo.scope import Budget
from sgdcheck.numerics.montecarlo.sizes import Scale
from sgdcheck.numerics.montecarlo.values import ends
from sgdcheck.numerics.montecarlo.worlds import BoundsWorld, SampledWorld
from sgdcheck.numerics.problem.unknowns import unknowns_in

N, M, d, T = sizes("N M d T")
i, j, t = indices("i j t")
gamma = reals(r"\gamma")
u, v = vectors("u v", d)
A, P = matrices("A", d, d), symmetric("P", d)
x, g = family("x", N), family("g", N, d)
S, J, pi = subset("S", N, M), random_index("J", N), permutation(r"\pi", N)
fresh = subset("S", N, M, over=span(t, 1))
a, b = joint({"a": d, "b": None}, over=span(t, 1))
f = function("f", d, over=N)

w = recursion("w", t, u, lambda w: w[t - 1] + gamma * (b[t] - a[t].T * w[t - 1]) * a[t])
decay = recursion("e", t, u, lambda e: (identity(d) - gamma * a[t] * a[t].T) * e[t - 1] - -a[t] / t)
batches = recursion("z", t, u, lambda z: z[t - 1] - gamma / M * total(f[i].gradient(z[t - 1]), i, fresh[t]))
heavy, ball = recursion("m q", t, (u, v), lambda m, q: (m[t - 1] / 2 + a[t] + w[t], q[t - 1] - m[t] / t))


def instance_for(*terms, population=40, batch=5):
    everything = (N + M + T + gamma + tr(A + P) + u.T * v + x[1] + tr(g[1] * g[1].T)) * E(indicator(is_in(1, S)))
    relations = tuple(term.equals(term) for term in (everything, E(a), *terms))
    builder = Builder(relations[0], ())
    builder.unknowns += [unknown for unknown in unknowns_in(*relations) if unknown not in builder.unknowns]
    with float_settings():
        instance = builder.build(Scale(population, batch, 3, 12), (0,), Budget()).instance
    instance.assign(T, 12)
    return instance


def test_algebra_and_sums_agree_with_numpy():
    instance = instance_for()
    A_, P_, u_ = (evaluate(symbol, instance) for symbol in (A, P, u))
    x_, a_ = instance.tables[x].entries.ravel(), instance.tables[a.source, a.slot].entries[:, 0].T
    power, square = np.linalg.matrix_power, a_.T @ a_ / len(a_)
    cases = [
        (u.T * A.T * P**-2 * u, u_ @ A_.T @ power(P_, -2) @ u_),
        (sqrt(P) * sqrt(P) + P ** Fraction(-1, 2) * P * P ** Fraction(-1, 2), P_ + np.eye(3)),
        (norm(A) + A.entry(1, 3) + u.entry(2), np.linalg.norm(A_, 2) + A_[0, 2] + u_[1]),
        (total(A**i, i, 0, 4), sum(power(A_, k) for k in range(5))),
        (total(total(x[i] * x[j] ** 2, j, i + 1, N), i, 1, N), np.triu(np.outer(x_, x_**2), 1).sum()),
        (total(x[i - 1] / (i - 1), i, 1, N, where=i > 1), (x_[:-1] / np.arange(1, 40)).sum()),
        (total(u, i, 5, 2) + total(u, i, 1, 3), 3 * u_),
        (product(A + i * P, i, 1, 2, descending=True), (A_ + 2 * P_) @ (A_ + P_)),
        (total(product(x[j], j, i, 3), i, 2, 4), x_[1] * x_[2] + x_[2] + 1),
        (total(total(E(a[i] * a[j].T), j, 1, 2), i, 1, 2), 2 * square + 2 * np.outer(a_.mean(0), a_.mean(0))),
        (E(x[J], given=x[J] > 0), x_[x_ > 0].mean()),
        (E((u.T * normal("n", 0, P)) ** 4), 3 * (u_ @ P_ @ u_) ** 2),
        (define("T", P * A + A, of=A).inverse(P), np.linalg.solve(P_ + np.eye(3), P_)),
    ]
    for term, expected in cases:
        assert_allclose(evaluate(term, instance), expected, atol=1e-12, err_msg=str(term))


@pytest.mark.parametrize(
    "term", [x[N + 1], 1 / (1 / (N - N)), log(N - N), (1 / (N - N)) ** 0, (u * u.T) ** -1, sqrt(-P), u.entry(d + 1)]
)
def test_what_is_undefined_is_nan(term):
    assert np.isnan(evaluate(term, instance_for())).all()


@pytest.mark.parametrize(
    "body",
    [
        u.T * A * u / (1 + norm(u) ** 2) + tr(u * v.T * P) - norm(u - v, P) ** 2,
        E(log(1 + exp(b * a.T * u))) + norm(u) + absolute(v.T * u) + maximum(v.T * u, 0) ** 3,
        total(f[i](A * u) * f[1](u), i, 1, N),
    ],
)
def test_gradients_agree_with_finite_differences(body):
    instance = instance_for(body)
    found, point, slopes = evaluate(gradient(body, u), instance), evaluate(u, instance), []
    for unit in 1e-6 * np.eye(3):
        values = [instance.assign(u, point + sign * unit) or evaluate(body, instance) for sign in (1, -1)]
        slopes.append((values[0] - values[1]) / 2e-6)
    assert_allclose(found, slopes, rtol=1e-6)


def test_curvature_encloses_the_slopes_of_the_gradient():
    body = total(f[i](u), i, 1, N) / N + norm(u - v) ** 2 / 10 - v.T * u
    instance, rng = instance_for(body), np.random.default_rng(0)
    low, high = ends(Scope(instance).value(curvature(body, u)))
    for scale in (0.01, 1, 100):
        points = scale * rng.standard_normal((2, 3))
        slopes = [instance.assign(u, point) or evaluate(gradient(body, u), instance) for point in points]
        apart = points[0] - points[1]
        assert low <= (slopes[0] - slopes[1]) @ apart / (apart @ apart) <= high


@pytest.mark.parametrize("batch", [1, 2, 20, 39, 40])
@pytest.mark.parametrize("body", [x[i] ** 2, g[i], g[i] * g[i].T, f[i](a[1]), total(x[i] * x[j], j, S)], ids=str)
def test_sums_over_a_subset_equal_the_plain_sum(body, batch):
    term = total(body, i, S)
    root = Scope(instance_for(term, batch=batch))
    with float_settings():
        inner = root.within(SampledWorld((0,), find(Source, term), 50))
        assert_allclose(inner.value(term), repeated.plain_sum(term, inner), atol=1e-12)


RUNS = [total(w[j], j, 3, T), decay[T] + decay[2], batches[T], ball[T] + heavy[3]]


@pytest.mark.parametrize("wide_from", [1, 10**6])
@pytest.mark.parametrize("term", RUNS, ids=str)
def test_programs_equal_the_general_evaluator(term, wide_from, monkeypatch):
    monkeypatch.setattr(step_programs, "WIDE", wide_from)
    instance = instance_for(term)
    monkeypatch.setattr(scope, "JITTER", 0)
    general = Scope(instance, jitter=np.random.default_rng(0))
    assert_allclose(sample(term, instance, 20), sample(term, general, 20), atol=1e-12)


@pytest.mark.parametrize("term", RUNS, ids=str)
def test_values_do_not_depend_on_chunks_or_on_what_is_forgotten(term, monkeypatch):
    instance = instance_for(term)
    monkeypatch.setattr(worlds, "MAX_ROWS", 5)
    expected = sample(term, instance, 20)
    for module, limit in ((repeated, "LARGE_TERM"), (sequences, "HISTORY_NUMBERS"), (worlds, "KEPT_NUMBERS")):
        monkeypatch.setattr(module, limit, 1)
    assert_allclose(sample(term, instance, 20), expected, atol=1e-12)


def test_a_running_total_equals_the_plain_sum():
    instance = instance_for()
    running, plain = (sample(total(body, j, 3, T), instance, 9) for body in (w[j], w[j + 0]))
    assert_allclose(running, plain)


def test_a_regrouped_product_equals_the_plain_one():
    matrix = (identity(d) - a[1] * a[2].T * b[1]) * -(gamma * a[3] * a[3].T + A)
    instance = instance_for()
    assert_allclose(sample(matrix * u, instance, 9), sample(matrix, instance, 9) @ evaluate(u, instance))


@pytest.mark.parametrize(
    "term",
    [
        (total(x[i], i, S) - 1) ** 2,
        total(g[i] * b[1], i, S),
        g[J].T * P * g[pi(2)] - 1 / (2 + x[J]) + indicator(is_in(J, S)),
        norm(w[3], P) ** 2 + exp(b[1]) * absolute(b[2]) ** Fraction(1, 2),
        batches[2] * f[J](a[1]),
        product(identity(d) - a[t] * a[t].T, t, 1, 2) * u,
    ],
    ids=str,
)
def test_bounds_are_finite_and_hold_every_sample(term):
    instance = instance_for(term, population=6, batch=2)
    with float_settings():
        low, high = (end.ravel() for end in ends(Scope(instance).within(BoundsWorld()).value(term)))
    values = sample(term, instance, 3000).reshape(3000, -1)
    assert np.isfinite(high - low).all()
    assert ((low - 1e-12 <= values) & (values <= high + 1e-12)).all()


@pytest.mark.parametrize(("population", "size"), [(1, 1), (7, 3), (64, 63), (65, 1), (1000, 333), (5000, 200)])
def test_subsets_have_the_right_size(population, size):
    rng = np.random.default_rng(0)
    assert (subsets.draw_masks(rng, population, size, 50).sum(axis=1) == size).all()
    assert (subsets.as_masks(subsets.draw_members(rng, population, size, 50), population).sum(axis=1) == size).all()


def test_hopeless_work_is_refused_early():
    instance, budget = instance_for(), Budget(1e8)
    instance.assign(T, 10**6)
    with pytest.raises(TooLarge):
        sample(w[T], Scope(instance, budget), 10)
    assert budget.spent < budget.limit / 5
