"""The covariance of the iterates

Started at w*, the error v has mean zero. Its covariance C grows with time and stays bounded.
"""

from typing import Any

from sgdcheck import E, chain, claim, erratum, induction, product, total, tr

from . import bounds
from .decomposition import carried_noise
from .model import rate_range
from .setting import STANDING, B, C, H, I, L, Sigma, Sigma_at, gamma, j, k, mu, optimality, t, v, x, xi

outer = x[t] * x[t].T

centred = claim(
    "least-squares.centred",
    E(v[t]).equals(0),
    assuming=optimality,
    for_all=t,
    why="by induction: the new sample is independent of the error, and the noise has mean zero",
    title="Started at w*, the error has mean zero",
    source="Variance Bound, line 30",
)

claim(
    "least-squares.noisy-step",
    chain(v[t])
    .equals(B[t] * v[t - 1] - gamma * xi[t], why="the recursion of the error")
    .equals((I - gamma * outer) * v[t - 1] - gamma * xi[t], why="the definition of B"),
    for_all=t,
    title="A step from w*",
    source="Variance Bound, line 31",
)

claim(
    "least-squares.noise-unrolled",
    v[t].equals(-gamma * carried_noise),
    for_all=t,
    why="unroll the recursion from zero",
    title="The error from w*, unrolled",
    source="Variance Bound, line 33",
)


# The note has C[t] for C[t - 1] in the fourth-moment term, so each member is written for either time.
def expanded(time: Any) -> Any:
    linear = C[t - 1] - gamma * H * C[t - 1] - gamma * C[t - 1] * H
    return linear + gamma**2 * E(outer * C[time] * outer) + gamma**2 * Sigma_at[t]


def trace_with(fourth_order: Any) -> Any:
    return tr(C[t - 1]) - 2 * gamma * tr(H * C[t - 1]) + fourth_order + gamma**2 * tr(Sigma)


def traced(time: Any) -> Any:
    return trace_with(gamma**2 * tr(E(C[time] * outer * outer)))


def bounded(time: Any) -> Any:
    return trace_with(gamma**2 * L * tr(H * C[time]))


one_step = E((I - gamma * outer) * C[t - 1] * (I - gamma * outer)) + gamma**2 * Sigma_at[t]
contracted = (1 - gamma * mu) * tr(C[t - 1]) + gamma**2 * tr(Sigma)

covariance_recursion = claim(
    "least-squares.covariance-recursion",
    chain(C[t])
    .equals(one_step, why="the error is centred and independent of the new sample, so cross terms vanish", by=centred)
    .equals(expanded(t - 1), why="multiply out"),
    assuming=optimality,
    for_all=t,
    title="The recursion of the covariance",
    source="Variance Bound, line 36",
)

carry = product(B[k], k, j + 1, t, descending=True)
carried = total(carry * Sigma_at[j] * carry.T, j, 1, t)
longest = product(B[k], k, 2, t, descending=True)
oldest = longest * Sigma_at[1] * longest.T

covariance_sum = claim(
    "least-squares.covariance-expectation.corrected",
    C[t].equals(gamma**2 * E(carried)),
    assuming=optimality,
    for_all=t,
    by=[induction(t), covariance_recursion],
    why="unroll the recursion of the covariance",
    title="The covariance as an expected sum",
    source="Variance Bound, line 34",
)

covariance_increment = claim(
    "least-squares.covariance-increment",
    C[t].equals(C[t - 1] + gamma**2 * E(oldest)),
    assuming=optimality,
    for_all=t,
    by=[induction(t, 1), covariance_recursion],
    why="the increments follow the recursion of the covariance, without its Σ",
    title="What one more step adds to the covariance",
    source="Variance Bound, line 34",
)

erratum(
    "least-squares.covariance-expectation",
    C[t].equals(gamma**2 * carried),
    assuming=STANDING,
    for_all=t,
    remark="The matrices B are random and the covariance is not: the sum needs an expectation.",
    correction=covariance_sum,
    title="A covariance equal to a random matrix",
    source="Variance Bound, line 34",
)

erratum(
    "least-squares.covariance-expectation.next-link",
    (gamma**2 * carried).equals(C[t - 1] + gamma**2 * oldest),
    assuming=STANDING,
    for_all=t,
    remark="The later terms of the sum equal the previous covariance only in expectation.",
    correction=covariance_increment,
    title="The link after the lost expectation",
    source="Variance Bound, line 34",
)

covariance_monotone = claim(
    "least-squares.covariance-monotone",
    C[t] <= C[t + 1],
    assuming=optimality,
    for_all=t,
    by=[induction(t), covariance_recursion],
    why="the first increment is γ²Σ, and each later one is a mean congruence of the one before",
    title="The covariance grows with time",
    source="Variance Bound, line 35",
)

covariance_ordered = claim(
    "least-squares.covariance-ordered",
    C[t] <= C[t + k],
    assuming=optimality,
    for_all=[t, k],
    by=[induction(k), covariance_monotone],
    why="k steps, each of which adds to it",
    title="A later covariance is larger",
    source="used in line 35",
)

claim(
    "least-squares.covariance-chain",
    chain(0)
    .equals(C[0], why="the process starts at w*")
    .at_most(C[1], why="the covariance grows", by=covariance_monotone.at({t: 0}))
    .at_most(C[t], why="and goes on growing", by=covariance_ordered.at({t: 1, k: t - 1})),
    assuming=[optimality, t >= 1],
    for_all=t,
    title="The covariances rise from zero",
    source="Variance Bound, line 35",
)

trace_recursion = claim(
    "least-squares.trace-recursion",
    chain(tr(C[t]))
    .equals(tr(expanded(t - 1)), why="the recursion of the covariance", by=covariance_recursion)
    .equals(traced(t - 1), why="the trace is linear and cyclic")
    .at_most(bounded(t - 1), why="pair the fourth-moment assumption with a covariance")
    .at_most(contracted, why="γL is at most 1, and H is at least μI"),
    assuming=STANDING,
    for_all=t,
    title="One step of the covariance's trace",
    source="Variance Bound, line 37",
)

claim(
    "least-squares.trace-recursion.as-printed",
    chain(tr(expanded(t)))
    .equals(traced(t), why="the trace is linear and cyclic")
    .at_most(bounded(t), why="pair the fourth-moment assumption with a covariance"),
    assuming=STANDING,
    for_all=t,
    title="The two middle links hold as printed, with the wrong index on both sides",
    source="Variance Bound, line 37",
)

with_earlier_index = claim(
    "least-squares.covariance-index.corrected",
    one_step.equals(expanded(t - 1)),
    for_all=t,
    why="multiply out",
    title="The expanded recursion, with the previous covariance throughout",
    source="Variance Bound, line 36",
)

erratum(
    "least-squares.covariance-index",
    one_step.equals(expanded(t)),
    assuming=STANDING,
    for_all=t,
    remark="The fourth-moment term has the new covariance in place of the previous one.",
    correction=with_earlier_index,
    title="The wrong time in the covariance recursion",
    source="Variance Bound, line 36",
)

erratum(
    "least-squares.covariance-index.trace",
    tr(C[t]).equals(tr(expanded(t))),
    assuming=STANDING,
    for_all=t,
    remark="The wrong index is carried into the trace.",
    correction=trace_recursion,
    title="The wrong time, in the trace",
    source="Variance Bound, line 37",
)

erratum(
    "least-squares.covariance-index.contraction",
    bounded(t) <= contracted,
    assuming=STANDING,
    for_all=t,
    remark="The last link needs the previous covariance, and the new one is larger.",
    correction=trace_recursion,
    title="The wrong time, in the last link",
    source="Variance Bound, line 37",
)

trace_bound = claim(
    "least-squares.trace-bound",
    tr(C[t]) <= bounds.trace,
    assuming=STANDING,
    for_all=t,
    by=[induction(t), trace_recursion, rate_range],
    why="the bound is the fixed point of the one-step inequality, and the trace starts below it",
    title="The covariance's trace is bounded",
    source="Variance Bound, line 38",
)

sharp_covariance_bound = claim(
    "least-squares.sharp-covariance-bound",
    C[t] <= bounds.sharp_covariance * I,
    assuming=STANDING,
    for_all=t,
    by=[induction(t), covariance_recursion],
    why="the gap after a step is a mean congruence of the gap before it, plus the slack in two assumptions",
    title="A sharper bound on the covariance",
    source="not in the note",
    remarks=["It holds up to and including γ = 1/L, and is attained in the limit for x = 1."],
    headline=True,
)
