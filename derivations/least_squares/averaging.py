"""Averaging the iterates

The covariance converges. Two iterates decorrelate at the rate I − γH, so the mean of T of them has an H-variance of
order 1/T, governed by the trace of the limit.
"""

from sgdcheck import E, chain, cite, claim, converges, induction, norm, series, total, tr

from . import bounds
from .covariance import covariance_monotone, covariance_ordered, covariance_recursion, sharp_covariance_bound
from .model import mean_step, step_contracts, step_powers
from .setting import STANDING, C, C_inf, H, I, Sigma, T, gamma, j, k, mu, t, tau, v, v_average, x

covariance_converges = claim(
    "least-squares.covariance-converges",
    converges(C_inf),
    assuming=STANDING,
    by=[
        covariance_monotone,
        sharp_covariance_bound,
        cite("monotone convergence", C_inf.value, bounds.sharp_covariance * I),
    ],
    why="an increasing sequence of matrices with a bounded trace converges",
    title="The covariance has a limit",
    source="Variance Bound, line 38",
)

below_limit = claim(
    "least-squares.below-limit",
    C[t] <= C_inf,
    assuming=STANDING,
    for_all=t,
    by=[covariance_converges, covariance_ordered],
    why="every later covariance is larger, and so is their limit",
    title="Every covariance is below the limit",
    source="used in line 42",
)

fixed_point = claim(
    "least-squares.fixed-point",
    C_inf.equals(
        C_inf - gamma * H * C_inf - gamma * C_inf * H + gamma**2 * E(x * x.T * C_inf * x * x.T) + gamma**2 * Sigma
    ),
    assuming=STANDING,
    by=[covariance_converges, covariance_recursion],
    why="pass to the limit in the recursion",
    title="The limit is a fixed point of the recursion",
    source="Variance Bound, line 39",
)

cross_covariance = claim(
    "least-squares.cross-covariance",
    E(v[t] * v[t + tau].T).equals(C[t] * mean_step**tau),
    assuming=STANDING,
    for_all=[t, tau],
    by=induction(tau),
    why="each later sample is independent of both iterates; its B has the mean I − γH, and its noise the mean zero",
    title="The covariance of two iterates",
    source="Variance Bound, line 41",
)

average_outer = v_average[T] * v_average[T].T
weight = 1 / (2 * T**2)
both_ways = E(v[t] * v[t].T * mean_step**tau + mean_step**tau * v[t] * v[t].T)

average_covariance = claim(
    "least-squares.average-covariance",
    chain(1 / 2 * E(average_outer))
    .equals(weight * total(total(E(v[t] * v[j].T), j, 0, T - 1), t, 0, T - 1), why="multiply out")
    .at_most(
        weight * total(total(E(v[t] * v[j].T + v[j] * v[t].T), j, t, T - 1), t, 0, T - 1),
        why="this counts each pair once, and each diagonal term twice",
    )
    .equals(
        weight * total(total(both_ways, tau, 0, T - t - 1), t, 0, T - 1),
        why="the covariance of two iterates that are τ steps apart",
        by=cross_covariance,
    ),
    assuming=STANDING,
    for_all=T,
    title="The covariance of the average",
    source="Variance Bound, line 41",
)

powers = series(mean_step**tau, tau)

powers_converge = claim(
    "least-squares.powers-converge",
    converges(powers),
    assuming=STANDING,
    by=[step_contracts, cite("ratio test", powers, 1 - gamma * mu)],
    why="each term is smaller than the last by a fixed factor",
    title="The geometric series of the mean step converges",
    source="used in lines 42 and 51",
)

neumann_series = claim(
    "least-squares.neumann-series",
    powers.equals((gamma * H) ** -1),
    assuming=STANDING,
    by=[powers_converge, powers.equals(I + mean_step * powers)],
    why="the eigenvalues of I − γH lie in [0, 1)",
    title="The geometric series of I − γH",
    source="used in lines 42 and 51",
)

lagged = tr(E(H * C[t] * mean_step**tau))

lagged_converges = claim(
    "least-squares.lagged-converges",
    converges(series(lagged, tau)),
    assuming=STANDING,
    for_all=t,
    by=[powers_converge, series(lagged, tau).equals(tr(H * C[t] * powers))],
    why="its partial sums are a linear function of those of the geometric series",
    title="The covariances at all lags have a sum",
    source="used in line 42",
)

lagged_total = claim(
    "least-squares.lagged-total",
    series(lagged, tau).equals(tr(C[t]) / gamma),
    assuming=STANDING,
    for_all=t,
    by=[
        powers_converge,
        lagged_converges.at({t: t}),
        series(lagged, tau).equals(tr(H * C[t] * powers)),
        neumann_series,
    ],
    why="the trace is linear, and the series of the powers is the inverse of γH",
    title="The covariances at all lags",
    source="used in line 42",
)

partial_sums = claim(
    "least-squares.lagged-partial-sums",
    total(lagged, tau, 0, k - 1) <= tr(C[t]) / gamma,
    assuming=STANDING,
    for_all=[t, k],
    by=[step_powers, (gamma * total(lagged, tau, 0, k - 1)).equals(tr(C[t]) - tr(C[t] * mean_step**k))],
    why="the sum telescopes, and what is left over pairs two PSD matrices",
    title="The covariances at the first lags",
    source="used in line 42",
)

below_the_series = claim(
    "least-squares.lagged-below-series",
    total(lagged, tau, 0, T - t - 1) <= series(lagged, tau),
    assuming=[*STANDING, t < T],
    for_all=[t, T],
    by=[lagged_total.at({t: t}), partial_sums.at({t: t, k: T - t})],
    why="the first lags give at most what all of them give",
    title="A partial sum is below the series",
    source="used in line 42",
)

average_variance = claim(
    "least-squares.average-variance",
    chain(1 / 2 * E(norm(v_average[T], H) ** 2))
    .equals(1 / 2 * tr(E(H * average_outer)), why="a quadratic form is a trace")
    .at_most(
        1 / T**2 * total(total(lagged, tau, 0, T - t - 1), t, 0, T - 1),
        why="pair the covariance of the average with H",
        by=average_covariance,
    )
    .at_most(
        1 / T**2 * total(series(lagged, tau), t, 0, T - 1),
        why="no term that is added is negative",
        by=below_the_series,
    )
    .equals(
        1 / T**2 * total(tr(E(C[t] * (gamma * H) ** -1 * H)), t, 0, T - 1),
        why="sum the geometric series",
        by=lagged_total,
    )
    .equals(1 / (gamma * T**2) * total(tr(C[t]), t, 0, T - 1), why="H cancels")
    .at_most(1 / (gamma * T) * tr(C_inf), why="every covariance is below the limit", by=below_limit),
    assuming=STANDING,
    by=lagged_converges,
    for_all=T,
    title="The variance of the average, by the limit's trace",
    source="Variance Bound, line 42",
)
