"""Sums over a window

The note bounds the average from time 0, and then uses the bounds for a tail. These lemmas fill that gap for any
window of k iterates from time t. They use only induction: no limit, no series and no inverse.
"""

from sgdcheck import E, block, chain, define, induction, inner, norm, total

from . import bounds
from .averaging import cross_covariance
from .bias import bias_decay, contraction
from .covariance import sharp_covariance_bound
from .model import curvature, step_powers
from .setting import STANDING, H, L, b, d, gamma, j, k, sigma, t, tau, v

standing = block("least-squares", source="used in line 57", assuming=STANDING, for_all=[t, k])

b_sum = define("S^b", total(b[j], j, t, t + k - 1), index=(t, k))
v_sum = define("S^v", total(v[j], j, t, t + k - 1), index=(t, k))

bias_shrinks = standing.claim("bias-shrinks", "The error with no noise never grows",
    E(norm(b[t + k]) ** 2) <= E(norm(b[t]) ** 2),
    why="no step increases it",
    by=[induction(k), contraction])

later_bias = standing.claim("later-bias", "The bias bound of time t holds at all later times",
    E(norm(b[t + k], H) ** 2) <= bounds.bias,
    why="H is at most LI, and the error is no larger than at time t",
    by=[curvature, bias_shrinks.fixing(t, k), bias_decay.fixing(t)])

window_bias = standing.claim("window-bias", "The bias of a window's sum",
    E(norm(b_sum[t, k], H) ** 2) <= k**2 * bounds.bias,
    assuming=k >= 1,
    why="Jensen's inequality, a term at a time: adding u to a sum S of k terms leaves the square ‖S − ku‖²/k",
    by=[induction(k), later_bias])

window_square = E(norm(v_sum[t, k], H) ** 2)
window_overlap = E(inner(v_sum[t, k], v[t + k]))
window_bound = k * (2 * sigma**2 * d / (2 - gamma * L))

window_potential = standing.claim("window-potential", "A potential that grows linearly with the window",
    window_square + 2 / gamma * window_overlap <= window_bound,
    why="a step adds (2/γ) tr C − tr HC to the left side",
    by=[induction(k), sharp_covariance_bound])

positive_correlation = standing.claim("positive-correlation", "Two iterates are never negatively correlated",
    E(inner(v[t], v[t + tau])) >= 0,
    why="it is the trace of a covariance times a power of I − γH, and both are positive semidefinite",
    by=[cross_covariance, step_powers], for_all=tau)

positive_overlap = standing.claim("positive-overlap",
    "A window's sum is not negatively correlated with the next iterate",
    window_overlap >= 0,
    why="no term of the sum is negative",
    by=positive_correlation)

window_variance = standing.claim("window-variance", "The variance of a window's sum",
    chain(window_square)
    .at_most(window_square + 2 / gamma * window_overlap, why="the added term is not negative", by=positive_overlap)
    .at_most(window_bound, why="the bound on the potential", by=window_potential))

# The note's own bound needs less: a square removes the overlap, at the cost of a factor 2.
window_jensen = standing.claim("window-jensen", "The mean square of a window's sum",
    E(norm(v_sum[t, k]) ** 2) <= k**2 * bounds.sharp_covariance * d,
    assuming=k >= 1,
    why="Jensen's inequality again, with the trace of the covariance bound for each term",
    by=[induction(k), sharp_covariance_bound])

rough_window_variance = standing.claim("rough-window-variance", "The variance of a window's sum, within a factor of 2",
    window_square <= 2 * window_bound,
    assuming=k >= 1,
    why="the square ‖S + kv‖²/k bounds the overlap by the mean squares of the sum and of the next iterate",
    by=[window_potential, window_jensen, sharp_covariance_bound, E(norm(v_sum[t, k] + k * v[t + k]) ** 2) >= 0])
