from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import SGDRegressor

from sgdcheck.applied import DataError, least_squares
from sgdcheck.derivations.least_squares import setting
from sgdcheck.numerics.montecarlo.evaluation import evaluate, sample
from sgdcheck.numerics.montecarlo.tables import LargeInstance

# The noise depends on x, and does not have mean 0 given x.
X = np.array([[1.0, 0.5], [-0.3, 2.0], [0.7, -1.0], [1.5, 0.2]])
y = np.array([1.0, -2.0, 4.0, 0.5])
START = np.array([2.0, -1.0])


def instance_of(rows, targets, **values):
    instance = LargeInstance()
    instance.assign_law(setting.x, rows)
    instance.assign_law(setting.y, targets)
    for name, value in {"d": rows.shape[1], **values}.items():
        instance.assign(getattr(setting, name), value)
    return instance


def risk_over_all_paths(targets, start, step, burn_in, steps):
    w_star = np.linalg.lstsq(X, targets)[0]
    risks = []
    for path in product(range(len(X)), repeat=steps - 1):
        iterates = [start]
        for row in path:
            iterates.append(iterates[-1] + step * (targets[row] - X[row] @ iterates[-1]) * X[row])
        risks.append(np.mean((X @ (np.mean(iterates[burn_in:], axis=0) - w_star)) ** 2) / 2)
    return np.mean(risks)


def test_the_constants_meet_the_standing_assumptions_tightly():
    problem = least_squares(X, y)
    values = {"w_star": problem.w_star, "mu": problem.mu, "L": problem.L, "sigma": np.sqrt(problem.sigma2)}
    instance = instance_of(X, y, **values)
    assert_allclose(problem.H, evaluate(setting.H, instance))
    assert_allclose(problem.Sigma, evaluate(setting.Sigma, instance))
    assert_allclose(evaluate(setting.optimality.left, instance), 0, atol=1e-12)
    for order in (setting.strong_convexity, setting.fourth_moment, setting.bounded_noise):
        assert np.linalg.eigvalsh(evaluate(order.right - order.left, instance))[0] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(("burn_in", "steps"), [(0, 1), (0, 5), (2, 5), (4, 5)])
def test_the_exact_risk_and_its_parts_equal_the_mean_over_all_paths(burn_in, steps):
    problem = least_squares(X, y, steps, burn_in=burn_in, step=0.2, start=START)
    risk, run = problem.tail.risk, (0.2, burn_in, steps)
    assert risk.total == pytest.approx(risk_over_all_paths(y, START, *run))
    assert risk.bias == pytest.approx(risk_over_all_paths(X @ problem.w_star, START, *run))
    assert risk.variance == pytest.approx(risk_over_all_paths(y, problem.w_star, *run))
    assert steps == 1 or abs(risk.cross) > 1e-4


def test_the_last_iterate():
    found = least_squares(X, y).last_iterate(3, step=0.2, start=START)
    assert found.total == pytest.approx(risk_over_all_paths(y, START, 0.2, 3, 4))


def test_matrix_powers_equal_single_steps():
    moments = least_squares(X, y)._moments
    slow, fast = (vars(moments.risk(START, 0.1, 37, 150, by_powers=choice)) for choice in (False, True))
    assert fast == pytest.approx(slow)


def test_the_bounds_have_the_printed_values_and_hold():
    problem = least_squares(X, y)
    step, distance = 0.4 / problem.L, np.sum((START - problem.w_star) ** 2)
    run = problem.tail_average(1000, burn_in=30, step=step, start=START)
    assert run.bias_bound == pytest.approx((1 - step * problem.mu) ** 30 * problem.L * distance)
    assert run.bound == pytest.approx(run.bias_bound + 2 * problem.sigma2 * 2 / (970 * 0.6))
    assert run.sharp_bound == pytest.approx(run.bias_bound + 2 * problem.sigma2 * 2 / (970 * 1.6))
    assert run.risk.total < run.sharp_bound


def test_a_bound_is_withheld_where_its_theorem_does_not_apply():
    problem = least_squares(X, y)
    at_edge, beyond = (problem.tail_average(10, step=factor * problem.largest_step) for factor in (1, 1.01))
    assert (at_edge.bound, beyond.bound, beyond.sharp_bound) == (None, None, None)
    assert at_edge.risk.total < at_edge.sharp_bound


@pytest.mark.parametrize(("burn_in", "steps"), [(1, 41), (15, 41), (40, 41)])
def test_our_tail_average_is_that_of_scikit_learn(burn_in, steps):
    """Its `average=k` averages w_k to w_n inclusive, so n rows give our window from k to T = n + 1."""
    rng = np.random.default_rng(0)
    rows, targets, start = rng.standard_normal((30, 3)), rng.standard_normal(30), rng.standard_normal(3)
    instance = instance_of(rows, targets, gamma=0.05, w0=start, t=burn_in, T=steps)
    (ours,) = sample(setting.tail_average[setting.t, setting.T], instance, 1)

    def drawn(draw):
        return np.array([sample(draw[time], instance, 1)[0] for time in range(1, steps)])

    theirs = SGDRegressor(
        learning_rate="constant", eta0=0.05, penalty=None, fit_intercept=False, shuffle=False, max_iter=1, tol=None
    )
    theirs.set_params(average=burn_in).fit(drawn(setting.x), drawn(setting.y), coef_init=start.copy())
    assert_allclose(ours, theirs.coef_, rtol=1e-10)


def test_lists_integers_and_a_column_of_targets_are_read_alike():
    assert (
        least_squares([[1, 0], [0, 2], [1, 1]], [[1], [2], [4]]).L
        == least_squares(np.array([[1.0, 0], [0, 2], [1, 1]]), np.array([1.0, 2, 4])).L
    )


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((np.c_[X, 2 * X[:, 0]], y), {}, r"rank-deficient \(rank 2 of 3\).*columns \[0, 2\] are linearly dependent"),
        ((np.c_[X, 0 * y], y), {}, "column 2 is 0"),
        ((X.T, y[:2]), {}, r"rank-deficient: it has 2 row\(s\) for 4 columns"),
        ((np.where(X == 2, np.nan, X), y), {}, r"X\[1, 1\] is NaN"),
        ((X, [1, None, 2, 3]), {}, r"y\[1\] is NaN"),
        ((X, y * np.inf), {}, r"y\[0\] is infinite"),
        ((X * 1e200, y), {}, "larger than"),
        ((X * 1e-200, y), {}, "too small in scale"),
        ((X, y[:3]), {}, r"each of the 4 rows of X, and its shape is \(3,\)"),
        ((X[:, 0], y), {}, "reshape"),
        (([[1, 2], [3]], y), {}, "not a rectangular array"),
        ((X.astype(str), y), {}, "real numbers"),
        ((X * 1j, y), {}, "complex"),
        ((sparse.csr_array(X), y), {}, "toarray"),
        ((np.ma.masked_greater(X, 1), y), {}, "masked"),
        ((X[:0], y[:0]), {}, "empty"),
        ((X, y, 10.5), {}, "steps must be an integer"),
        ((X, y, 10), {"burn_in": 10}, "leaves none"),
        ((X, y, 10), {"step": 0}, "step must be a positive number"),
        ((X, y, 10), {"start": [1, 2, 3]}, "start has the shape"),
        ((X, y), {"step": 0.1}, "steps is needed"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(DataError, match=cause):
        least_squares(*arguments, **options)


def test_an_exact_risk_out_of_reach_is_refused_and_the_bounds_remain():
    with pytest.raises(DataError, match="diverges"):
        least_squares(X, y).last_iterate(10**4, step=5)
    rng = np.random.default_rng(0)
    run = least_squares(rng.standard_normal((200, 60)), rng.standard_normal(200), 10**8).tail
    assert run.bound > 0
    with pytest.raises(DataError, match="limit"):
        _ = run.risk
