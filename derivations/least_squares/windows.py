"""Sums over a window

The note bounds the average from time 0, and then uses the bounds for a tail. These lemmas fill that gap for any
window of k iterates from time t. They use only induction: no limit, no series and no inverse.
"""

from sgdcheck import E, chain, claim, define, induction, inner, norm, total

from . import bounds
from .averaging import cross_covariance
from .bias import bias_decay, contraction
from .covariance import sharp_covariance_bound
from .model import curvature, step_powers
from .setting import STANDING, H, L, b, d, gamma, j, k, sigma, t, tau, v

b_sum = define("S^b", total(b[j], j, t, t + k - 1), index=(t, k))
v_sum = define("S^v", total(v[j], j, t, t + k - 1), index=(t, k))

bias_shrinks = claim(
    "least-squares.bias-shrinks",
    E(norm(b[t + k]) ** 2) <= E(norm(b[t]) ** 2),
    assuming=STANDING,
    for_all=[t, k],
    by=[induction(k), contraction],
    why="no step increases it",
    title="The error with no noise never grows",
    source="used in line 57",
)

later_bias = claim(
    "least-squares.later-bias",
    E(norm(b[t + k], H) ** 2) <= bounds.bias,
    assuming=STANDING,
    for_all=[t, k],
    by=[curvature, bias_shrinks.at({t: t, k: k}), bias_decay.at({t: t})],
    why="H is at most LI, and the error is no larger than at time t",
    title="The bias bound of time t holds at all later times",
    source="used in line 57",
)

window_bias = claim(
    "least-squares.window-bias",
    E(norm(b_sum[t, k], H) ** 2) <= k**2 * bounds.bias,
    assuming=[*STANDING, k >= 1],
    for_all=[t, k],
    by=[induction(k), later_bias.at({t: t})],
    why="Jensen's inequality, a term at a time: adding u to a sum S of k terms leaves the square ‖S − ku‖²/k",
    title="The bias of a window's sum",
    source="used in line 57",
)

window_square = E(norm(v_sum[t, k], H) ** 2)
window_overlap = E(inner(v_sum[t, k], v[t + k]))
window_bound = k * (2 * sigma**2 * d / (2 - gamma * L))

window_potential = claim(
    "least-squares.window-potential",
    window_square + 2 / gamma * window_overlap <= window_bound,
    assuming=STANDING,
    for_all=[t, k],
    by=[induction(k), sharp_covariance_bound],
    why="a step adds (2/γ) tr C − tr HC to the left side",
    title="A potential that grows linearly with the window",
    source="used in line 57",
)

positive_correlation = claim(
    "least-squares.positive-correlation",
    E(inner(v[t], v[t + tau])) >= 0,
    assuming=STANDING,
    for_all=[t, tau],
    by=[cross_covariance, step_powers],
    why="it is the trace of a covariance times a power of I − γH, and both are positive semidefinite",
    title="Two iterates are never negatively correlated",
    source="used in line 57",
)

positive_overlap = claim(
    "least-squares.positive-overlap",
    window_overlap >= 0,
    assuming=STANDING,
    for_all=[t, k],
    by=positive_correlation,
    why="no term of the sum is negative",
    title="A window's sum is not negatively correlated with the next iterate",
    source="used in line 57",
)

window_variance = claim(
    "least-squares.window-variance",
    chain(window_square)
    .at_most(window_square + 2 / gamma * window_overlap, why="the added term is not negative", by=positive_overlap)
    .at_most(window_bound, why="the bound on the potential", by=window_potential),
    assuming=STANDING,
    for_all=[t, k],
    title="The variance of a window's sum",
    source="used in line 57",
)

# The note's own bound needs less: a square removes the overlap, at the cost of a factor 2.
window_jensen = claim(
    "least-squares.window-jensen",
    E(norm(v_sum[t, k]) ** 2) <= k**2 * bounds.sharp_covariance * d,
    assuming=[*STANDING, k >= 1],
    for_all=[t, k],
    by=[induction(k), sharp_covariance_bound],
    why="Jensen's inequality again, with the trace of the covariance bound for each term",
    title="The mean square of a window's sum",
    source="used in line 57",
)

rough_window_variance = claim(
    "least-squares.rough-window-variance",
    window_square <= 2 * window_bound,
    assuming=[*STANDING, k >= 1],
    for_all=[t, k],
    by=[window_potential, window_jensen, sharp_covariance_bound, E(norm(v_sum[t, k] + k * v[t + k]) ** 2) >= 0],
    why="the square ‖S + kv‖²/k bounds the overlap by the mean squares of the sum and of the next iterate",
    title="The variance of a window's sum, within a factor of 2",
    source="used in line 57",
)
