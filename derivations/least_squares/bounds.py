"""The right-hand sides of the main results, for the claims to state and for other code to evaluate."""

from sgdcheck import define, log, reals, tr

from .setting import L, Sigma, T, d, gamma, initial_distance, mu, sigma, t

bias = (1 - gamma * mu) ** t * L * initial_distance
trace = gamma / mu * tr(Sigma)

# As in the note, for γL < 1. A covariance is bounded by this multiple of I.
covariance = gamma * sigma**2 / (1 - gamma * L)
variance = 2 * sigma**2 * d / (T * (1 - gamma * L))
tail_variance = 1 / (T - t) * (2 * sigma**2 * d / (1 - gamma * L))
tail_risk = bias + tail_variance

# Sharper, and up to γL = 1
sharp_covariance = gamma * sigma**2 / (2 - gamma * L)
sharp_tail_variance = 1 / (T - t) * (2 * sigma**2 * d / (2 - gamma * L))
sharp_tail_risk = bias + sharp_tail_variance

# The steps to discard and to average, for an excess risk of ε at γ = 1/(2L)
epsilon = reals(r"\epsilon")
kappa = define(r"\kappa", L / mu)
burn_in = 2 * kappa * log(2 * L * initial_distance / epsilon)
window = 8 * sigma**2 * d / epsilon
