import numpy as np

from sgdcheck.applied import least_squares

rng = np.random.default_rng(0)
X = rng.standard_normal((500, 4))
y = X @ [1, -2, 0, 3] + X[:, 0] * rng.standard_normal(500)

problem = least_squares(X, y, steps=10_000)
print(problem.mu, problem.L, problem.sigma2, problem.largest_step)
assert problem.tail.risk.total <= problem.tail.sharp_bound <= problem.tail.bound

step = problem.largest_step
assert problem.tail_average(1000, step=step).bound is None

curve = [problem.last_iterate(time, step=step) for time in (0, 10, 100, 1000)]
assert curve[-1].bias < curve[0].bias and curve[0].variance == 0

from sgdcheck.applied import minibatch_variance

gradients = X * (X @ np.zeros(4) - y)[:, None]
variance = minibatch_variance(gradients, batch_size=100)
assert np.isclose(variance.without_replacement / variance.with_replacement, (500 - 100) / (500 - 1))

from sgdcheck.applied import DataError

try:
    least_squares(np.c_[X, X[:, 1]], y)
except DataError as error:
    assert "columns [1, 4] are linearly dependent" in str(error)
