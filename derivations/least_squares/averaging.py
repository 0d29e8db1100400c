"""Averaging the iterates

The covariance converges. Two iterates decorrelate at the rate I − γH, so the mean of T of them has an H-variance of
order 1/T, governed by the trace of the limit.
"""

from sgdcheck import E, block, chain, cite, converges, induction, norm, series, total, tr

from . import bounds
from .covariance import covariance_monotone, covariance_ordered, covariance_recursion, sharp_covariance_bound
from .model import mean_step, step_contracts, step_powers
from .setting import STANDING, C, C_inf, H, I, Sigma, T, gamma, j, k, mu, t, tau, v, v_average, x

note = block("least-squares", source="Variance Bound", for_all=[t, T])
standing = note.given(STANDING)

covariance_converges = standing.claim("covariance-converges", "The covariance has a limit",
    converges(C_inf),
    why="an increasing sequence of matrices with a bounded trace converges",
    by=[covariance_monotone, sharp_covariance_bound,
        cite("monotone convergence", C_inf.value, bounds.sharp_covariance * I)],
    line=38)

below_limit = standing.lemma("below-limit", "Every covariance is below the limit",
    C[t] <= C_inf,
    why="every later covariance is larger, and so is their limit",
    by=[covariance_converges, covariance_ordered], used_in="line 42")

fixed_point = standing.claim("fixed-point", "The limit is a fixed point of the recursion",
    C_inf.equals(
        C_inf - gamma * H * C_inf - gamma * C_inf * H + gamma**2 * E(x * x.T * C_inf * x * x.T) + gamma**2 * Sigma),
    why="pass to the limit in the recursion",
    by=[covariance_converges, covariance_recursion], line=39)

cross_covariance = standing.claim("cross-covariance", "The covariance of two iterates",
    E(v[t] * v[t + tau].T).equals(C[t] * mean_step**tau),
    why="each later sample is independent of both iterates; its B has the mean I − γH, and its noise the mean zero",
    by=induction(tau), for_all=tau, line=41)

average_outer = v_average[T] * v_average[T].T
weight = 1 / (2 * T**2)
both_ways = E(v[t] * v[t].T * mean_step**tau + mean_step**tau * v[t] * v[t].T)

average_covariance = standing.claim("average-covariance", "The covariance of the average",
    chain(1 / 2 * E(average_outer))
    .equals(weight * total(total(E(v[t] * v[j].T), j, 0, T - 1), t, 0, T - 1), why="multiply out")
    .at_most(weight * total(total(E(v[t] * v[j].T + v[j] * v[t].T), j, t, T - 1), t, 0, T - 1),
        why="this counts each pair once, and each diagonal term twice")
    .equals(weight * total(total(both_ways, tau, 0, T - t - 1), t, 0, T - 1),
        why="the covariance of two iterates that are τ steps apart", by=cross_covariance),
    line=41)

powers = series(mean_step**tau, tau)

powers_converge = standing.lemma("powers-converge", "The geometric series of the mean step converges",
    converges(powers),
    why="each term is smaller than the last by a fixed factor",
    by=[step_contracts, cite("ratio test", powers, 1 - gamma * mu)], used_in="lines 42 and 51")

neumann_series = standing.lemma("neumann-series", "The geometric series of I − γH",
    powers.equals((gamma * H) ** -1),
    why="the eigenvalues of I − γH lie in [0, 1)",
    by=[powers_converge, powers.equals(I + mean_step * powers)], used_in="lines 42 and 51")

lagged = tr(E(H * C[t] * mean_step**tau))

lagged_converges = standing.lemma("lagged-converges", "The covariances at all lags have a sum",
    converges(series(lagged, tau)),
    why="its partial sums are a linear function of those of the geometric series",
    by=[powers_converge, series(lagged, tau).equals(tr(H * C[t] * powers))], used_in="line 42")

lagged_total = standing.lemma("lagged-total", "The covariances at all lags",
    series(lagged, tau).equals(tr(C[t]) / gamma),
    why="the trace is linear, and the series of the powers is the inverse of γH",
    by=[powers_converge, lagged_converges, series(lagged, tau).equals(tr(H * C[t] * powers)),
        neumann_series],
    used_in="line 42")

partial_sums = standing.lemma("lagged-partial-sums", "The covariances at the first lags",
    total(lagged, tau, 0, k - 1) <= tr(C[t]) / gamma,
    why="the sum telescopes, and what is left over pairs two PSD matrices",
    by=[step_powers, (gamma * total(lagged, tau, 0, k - 1)).equals(tr(C[t]) - tr(C[t] * mean_step**k))],
    for_all=k, used_in="line 42")

below_the_series = standing.lemma("lagged-below-series", "A partial sum is below the series",
    total(lagged, tau, 0, T - t - 1) <= series(lagged, tau),
    assuming=t < T,
    why="the first lags give at most what all of them give",
    by=[lagged_total, partial_sums.at({k: T - t})], used_in="line 42")

average_variance = standing.claim("average-variance", "The variance of the average, by the limit's trace",
    chain(1 / 2 * E(norm(v_average[T], H) ** 2))
    .equals(1 / 2 * tr(E(H * average_outer)), why="a quadratic form is a trace")
    .at_most(1 / T**2 * total(total(lagged, tau, 0, T - t - 1), t, 0, T - 1),
        why="pair the covariance of the average with H", by=average_covariance)
    .at_most(1 / T**2 * total(series(lagged, tau), t, 0, T - 1),
        why="no term that is added is negative", by=below_the_series)
    .equals(1 / T**2 * total(tr(E(C[t] * (gamma * H) ** -1 * H)), t, 0, T - 1),
        why="sum the geometric series", by=lagged_total)
    .equals(1 / (gamma * T**2) * total(tr(C[t]), t, 0, T - 1), why="H cancels")
    .at_most(1 / (gamma * T) * tr(C_inf), why="every covariance is below the limit", by=below_limit),
    by=lagged_converges, line=42)
