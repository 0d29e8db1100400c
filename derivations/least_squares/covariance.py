"""The covariance of the iterates

Started at w*, the error v has mean zero. Its covariance C grows with time and stays bounded.
"""

from sgdcheck import E, Term, block, chain, induction, product, total, tr

from . import bounds
from .decomposition import carried_noise
from .model import rate_range
from .setting import STANDING, B, C, H, I, L, Sigma, Sigma_at, gamma, j, k, mu, optimality, t, v, x, xi

note = block("least-squares", source="Variance Bound", for_all=t)
optimal = note.given(optimality)
standing = note.given(STANDING)

outer = x[t] * x[t].T

centred = optimal.claim("centred", "Started at w*, the error has mean zero",
    E(v[t]).equals(0),
    why="by induction: the new sample is independent of the error, and the noise has mean zero", line=30)

note.claim("noisy-step", "A step from w*",
    chain(v[t])
    .equals(B[t] * v[t - 1] - gamma * xi[t], why="the recursion of the error")
    .equals((I - gamma * outer) * v[t - 1] - gamma * xi[t], why="the definition of B"),
    line=31)

note.claim("noise-unrolled", "The error from w*, unrolled",
    v[t].equals(-gamma * carried_noise),
    why="unroll the recursion from zero", line=33)


# The note has C[t] for C[t - 1] in the fourth-moment term, so each member is written for either time.
def expanded(time: Term) -> Term:
    linear = C[t - 1] - gamma * H * C[t - 1] - gamma * C[t - 1] * H
    return linear + gamma**2 * E(outer * C[time] * outer) + gamma**2 * Sigma_at[t]


def trace_with(fourth_order: Term) -> Term:
    return tr(C[t - 1]) - 2 * gamma * tr(H * C[t - 1]) + fourth_order + gamma**2 * tr(Sigma)


def traced(time: Term) -> Term:
    return trace_with(gamma**2 * tr(E(C[time] * outer * outer)))


def bounded(time: Term) -> Term:
    return trace_with(gamma**2 * L * tr(H * C[time]))


one_step = E((I - gamma * outer) * C[t - 1] * (I - gamma * outer)) + gamma**2 * Sigma_at[t]
contracted = (1 - gamma * mu) * tr(C[t - 1]) + gamma**2 * tr(Sigma)

covariance_recursion = optimal.claim("covariance-recursion", "The recursion of the covariance",
    chain(C[t])
    .equals(one_step, why="the error is centred and independent of the new sample, so cross terms vanish", by=centred)
    .equals(expanded(t - 1), why="multiply out"),
    line=36)

carry = product(B[k], k, j + 1, t, descending=True)
carried = total(carry * Sigma_at[j] * carry.T, j, 1, t)
longest = product(B[k], k, 2, t, descending=True)
oldest = longest * Sigma_at[1] * longest.T

covariance_sum = optimal.claim("covariance-expectation.corrected", "The covariance as an expected sum",
    C[t].equals(gamma**2 * E(carried)),
    why="unroll the recursion of the covariance",
    by=[induction(t), covariance_recursion], line=34)

covariance_increment = optimal.claim("covariance-increment", "What one more step adds to the covariance",
    C[t].equals(C[t - 1] + gamma**2 * E(oldest)),
    why="the increments follow the recursion of the covariance, without its Σ",
    by=[induction(t, 1), covariance_recursion], line=34)

standing.erratum("covariance-expectation", "A covariance equal to a random matrix",
    C[t].equals(gamma**2 * carried),
    remark="The matrices B are random and the covariance is not: the sum needs an expectation.",
    correction=covariance_sum, line=34)

standing.erratum("covariance-expectation.next-link", "The link after the lost expectation",
    (gamma**2 * carried).equals(C[t - 1] + gamma**2 * oldest),
    remark="The later terms of the sum equal the previous covariance only in expectation.",
    correction=covariance_increment, line=34)

covariance_monotone = optimal.claim("covariance-monotone", "The covariance grows with time",
    C[t] <= C[t + 1],
    why="the first increment is γ²Σ, and each later one is a mean congruence of the one before",
    by=[induction(t), covariance_recursion], line=35)

covariance_ordered = optimal.lemma("covariance-ordered", "A later covariance is larger",
    C[t] <= C[t + k],
    why="k steps, each of which adds to it",
    by=[induction(k), covariance_monotone], for_all=k, used_in="line 35")

optimal.claim("covariance-chain", "The covariances rise from zero",
    chain(0)
    .equals(C[0], why="the process starts at w*")
    .at_most(C[1], why="the covariance grows", by=covariance_monotone.at({t: 0}))
    .at_most(C[t], why="and goes on growing", by=covariance_ordered.at({t: 1, k: t - 1})),
    assuming=t >= 1, line=35)

trace_recursion = standing.claim("trace-recursion", "One step of the covariance's trace",
    chain(tr(C[t]))
    .equals(tr(expanded(t - 1)), why="the recursion of the covariance", by=covariance_recursion)
    .equals(traced(t - 1), why="the trace is linear and cyclic")
    .at_most(bounded(t - 1), why="pair the fourth-moment assumption with a covariance")
    .at_most(contracted, why="γL is at most 1, and H is at least μI"),
    line=37)

standing.claim("trace-recursion.as-printed", "The two middle links hold as printed, with the wrong index on both sides",
    chain(tr(expanded(t)))
    .equals(traced(t), why="the trace is linear and cyclic")
    .at_most(bounded(t), why="pair the fourth-moment assumption with a covariance"),
    line=37)

with_earlier_index = note.claim("covariance-index.corrected",
    "The expanded recursion, with the previous covariance throughout",
    one_step.equals(expanded(t - 1)),
    why="multiply out", line=36)

standing.erratum("covariance-index", "The wrong time in the covariance recursion",
    one_step.equals(expanded(t)),
    remark="The fourth-moment term has the new covariance in place of the previous one.",
    correction=with_earlier_index, line=36)

standing.erratum("covariance-index.trace", "The wrong time, in the trace",
    tr(C[t]).equals(tr(expanded(t))),
    remark="The wrong index is carried into the trace.", correction=trace_recursion, line=37)

standing.erratum("covariance-index.contraction", "The wrong time, in the last link",
    bounded(t) <= contracted,
    remark="The last link needs the previous covariance, and the new one is larger.",
    correction=trace_recursion, line=37)

trace_bound = standing.claim("trace-bound", "The covariance's trace is bounded",
    tr(C[t]) <= bounds.trace,
    why="the bound is the fixed point of the one-step inequality, and the trace starts below it",
    by=[induction(t), trace_recursion, rate_range], line=38)

sharp_covariance_bound = standing.claim("sharp-covariance-bound", "A sharper bound on the covariance",
    C[t] <= bounds.sharp_covariance * I,
    why="the gap after a step is a mean congruence of the gap before it, plus the slack in two assumptions",
    remarks=["It holds up to and including γ = 1/L, and is attained in the limit for x = 1."],
    by=[induction(t), covariance_recursion], headline=True, source="not in the note")
