"""The bound for the tail average

The output is the mean of the iterates from time t to time T − 1. Discarding the first t makes the bias small, and
averaging the other T − t makes the variance small.
"""

from sgdcheck import (
    E,
    chain,
    cite,
    claim,
    converges,
    define,
    draw,
    erratum,
    exp,
    have,
    limit,
    norm,
    recursion,
    span,
    total,
)

from . import bounds
from .bounds import epsilon
from .decomposition import error_splits
from .model import rate_range
from .setting import (
    STANDING,
    H,
    L,
    T,
    b_tail,
    gamma,
    initial_distance,
    j,
    k,
    mu,
    optimality,
    risk,
    sigma,
    strict_step,
    t,
    tail_average,
    tail_excess_risk,
    v_tail,
    w,
    w_star,
)
from .windows import rough_window_variance, window_bias, window_variance

bias_term, variance_term = E(norm(b_tail[t, T], H) ** 2), E(norm(v_tail[t, T], H) ** 2)
tail_error = tail_average[t, T] - w_star

tail_splits = claim(
    "least-squares.tail-splits",
    tail_error.equals(b_tail[t, T] + v_tail[t, T]),
    for_all=[t, T],
    by=error_splits,
    why="split each error in the sum",
    title="The error of the tail average is the sum of its two parts",
    source="used in line 57",
)

tail_bias_variance = claim(
    "least-squares.tail-bias-variance",
    chain(tail_excess_risk)
    .equals(1 / 2 * E(norm(tail_error, H) ** 2), why="the excess risk, at the tail average")
    .equals(1 / 2 * E(norm(b_tail[t, T] + v_tail[t, T], H) ** 2), why="split the error", by=error_splits)
    .at_most(bias_term + variance_term, why="the difference is half the mean square of the parts' difference"),
    assuming=optimality,
    for_all=[t, T],
    title="Bias and variance of the tail average",
    source="Conclusion, line 57",
)

tail_bias = claim(
    "least-squares.tail-bias",
    bias_term <= bounds.bias,
    assuming=STANDING,
    for_all=[t, T],
    by=window_bias.at({k: T - t}),
    why="the window has T − t iterates",
    title="The bias of the tail average",
    source="used in line 57",
)

tail_variance = claim(
    "least-squares.tail-variance",
    variance_term <= bounds.tail_variance,
    assuming=[*STANDING, strict_step],
    for_all=[t, T],
    by=rough_window_variance.at({k: T - t}),
    why="the window has T − t iterates, and 2(1 − γL) is at most 2 − γL",
    title="The variance of the tail average",
    source="used in line 57",
)

tail_average_bound = claim(
    "least-squares.tail-average-bound",
    chain(tail_excess_risk)
    .at_most(bias_term + variance_term, why="split the error into bias and variance", by=tail_bias_variance)
    .at_most(bounds.tail_risk, why="bound each term", by=[tail_bias, tail_variance]),
    assuming=[*STANDING, strict_step],
    for_all=[t, T],
    title="The expected excess risk of the tail average",
    source="Conclusion, line 57",
    remarks=[
        "The note allows γ = 1/L, which must be excluded here.",
        "Line 57 drops the bar from the w of its variance term. It is read here as the tail average.",
    ],
    headline=True,
)

erratum(
    "least-squares.risk-expectation.tail-average",
    risk(tail_average[t, T]) - risk(w_star) <= bias_term + variance_term,
    assuming=STANDING,
    for_all=[t, T],
    remark="As in line 23, the risk on the left is random, and only its expectation is bounded.",
    correction=tail_bias_variance,
    title="No expectation on the risk of the tail average",
    source="Conclusion, line 57",
)

average_as_printed = define(r"\bar{w}", 1 / (T - t) * total(w[t], j, t, T - 1), index=(t, T), where=t < T)

erratum(
    "least-squares.average-index",
    E(risk(average_as_printed[t, T])) - risk(w_star) <= bounds.tail_risk,
    assuming=[*STANDING, strict_step],
    for_all=[t, T],
    remark="The sum in line 56 repeats the iterate of time t, so nothing is averaged and the final bound fails.",
    correction=tail_average_bound,
    title="A tail average that sums one iterate",
    source="Conclusion, line 56",
)

sharp_tail_variance = claim(
    "least-squares.sharp-tail-variance",
    variance_term <= bounds.sharp_tail_variance,
    assuming=STANDING,
    for_all=[t, T],
    by=window_variance.at({k: T - t}),
    why="the window has T − t iterates",
    title="A sharper bound on the variance of the tail average",
    source="not in the note",
)

sharp_tail_average_bound = claim(
    "least-squares.sharp-tail-average-bound",
    tail_excess_risk <= bounds.sharp_tail_risk,
    assuming=STANDING,
    for_all=[t, T],
    by=[tail_bias_variance, tail_bias, sharp_tail_variance],
    why="the same steps, with the sharper bound on the covariance",
    title="A sharper bound, with 2 − γL in place of 1 − γL",
    source="not in the note",
    remarks=["It holds up to and including γ = 1/L."],
    headline=True,
)

exponential_rate = claim(
    "least-squares.exponential-rate",
    (1 - gamma * mu) ** t <= exp(-gamma * mu * t),
    assuming=STANDING,
    for_all=t,
    by=rate_range,
    why="1 + a is at most exp(a), and the rate is not negative",
    title="The geometric rate is below an exponential",
    source="used in line 58",
)

complexity = claim(
    "least-squares.complexity",
    tail_excess_risk <= epsilon,
    assuming=[*STANDING, gamma.equals(1 / (2 * L)), epsilon > 0, t >= bounds.burn_in, T - t >= bounds.window],
    for_all=[t, T],
    by=[
        exponential_rate.at({t: t}),
        exp(-gamma * mu * t) * L * initial_distance <= epsilon / 2,
        bounds.bias <= epsilon / 2,
        bounds.tail_variance <= epsilon / 2,
        tail_average_bound.at({t: t, T: T}),
    ],
    why="each of the two terms of the bound is then at most ε/2",
    title="The number of steps for an excess risk of ε",
    source="Conclusion, line 58",
    remarks=[
        "The note gives only the order, κ log(1/ε) + σ²d/ε. The constants are ours.",
        "κ is never defined. It is L/μ: with the condition number of H in its place, the statement is false.",
    ],
    headline=True,
)

# For x = 1 the constants μ and L are 1, and the error from w_* is a scalar.
noise = draw(r"\xi", over=span(t, 1))
scalar_error = recursion("v", t, 0, lambda v: (1 - gamma) * v[t - 1] - gamma * noise[t])
scalar_setting = [E(noise).equals(0), E(noise**2).equals(sigma**2), gamma > 0, gamma <= 1]

scalar_variance = claim(
    "least-squares.scalar-variance",
    E(scalar_error[t] ** 2).equals(gamma * sigma**2 / (2 - gamma) * (1 - (1 - gamma) ** (2 * t))),
    assuming=scalar_setting,
    for_all=t,
    by=have(E(scalar_error[j]).equals(0)),
    why="each step multiplies the variance by (1 − γ)², and adds γ²σ²",
    title="The exact variance for x = 1",
    source="not in the note",
)

scalar_limit = limit(E(scalar_error[t] ** 2), t)
scalar_step = E(scalar_error[t + 1] ** 2).equals((1 - gamma) ** 2 * E(scalar_error[t] ** 2) + gamma**2 * sigma**2)

scalar_converges = claim(
    "least-squares.scalar-variance-converges",
    converges(scalar_limit),
    assuming=scalar_setting,
    by=[scalar_variance, cite("monotone convergence", scalar_limit, gamma * sigma**2 / (2 - gamma))],
    why="it increases, and is bounded",
    title="The variance for x = 1 has a limit",
    source="not in the note",
)

claim(
    "least-squares.sharp-covariance-bound.attained",
    scalar_limit.equals(gamma * sigma**2 / (2 - gamma)),
    assuming=scalar_setting,
    by=[scalar_converges, scalar_step],
    why="the powers of 1 − γ tend to zero",
    title="For x = 1 the sharper covariance bound is attained in the limit",
    source="not in the note",
)
