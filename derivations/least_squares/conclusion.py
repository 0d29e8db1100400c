"""The bound for the tail average

The output is the mean of the iterates from time t to time T − 1. Discarding the first t makes the bias small, and
averaging the other T − t makes the variance small.
"""

from sgdcheck import E, block, chain, cite, converges, define, draw, exp, have, limit, norm, recursion, span, total

from . import bounds
from .bounds import epsilon
from .decomposition import error_splits
from .model import rate_range
from .setting import (STANDING, H, L, T, b_tail, gamma, initial_distance, j, k, mu, optimality, risk, sigma,
    strict_step, t, tail_average, tail_excess_risk, v_tail, w, w_star)
from .windows import rough_window_variance, window_bias, window_variance

note = block("least-squares", source="Conclusion", for_all=[t, T])
standing = note.given(STANDING)
strict = standing.given(strict_step)

bias_term, variance_term = E(norm(b_tail[t, T], H) ** 2), E(norm(v_tail[t, T], H) ** 2)
tail_error = tail_average[t, T] - w_star

tail_splits = note.lemma("tail-splits", "The error of the tail average is the sum of its two parts",
    tail_error.equals(b_tail[t, T] + v_tail[t, T]),
    why="split each error in the sum",
    by=error_splits, used_in="line 57")

tail_bias_variance = note.claim("tail-bias-variance", "Bias and variance of the tail average",
    chain(tail_excess_risk)
    .equals(1 / 2 * E(norm(tail_error, H) ** 2), why="the excess risk, at the tail average")
    .equals(1 / 2 * E(norm(b_tail[t, T] + v_tail[t, T], H) ** 2), why="split the error", by=error_splits)
    .at_most(bias_term + variance_term, why="the difference is half the mean square of the parts' difference"),
    assuming=optimality, line=57)

tail_bias = standing.lemma("tail-bias", "The bias of the tail average",
    bias_term <= bounds.bias,
    why="the window has T − t iterates",
    by=window_bias.at({k: T - t}), used_in="line 57")

tail_variance = strict.lemma("tail-variance", "The variance of the tail average",
    variance_term <= bounds.tail_variance,
    why="the window has T − t iterates, and 2(1 − γL) is at most 2 − γL",
    by=rough_window_variance.at({k: T - t}), used_in="line 57")

tail_average_bound = strict.claim("tail-average-bound", "The expected excess risk of the tail average",
    chain(tail_excess_risk)
    .at_most(bias_term + variance_term, why="split the error into bias and variance", by=tail_bias_variance)
    .at_most(bounds.tail_risk, why="bound each term", by=[tail_bias, tail_variance]),
    remarks=[
        "The note allows γ = 1/L, which must be excluded here.",
        "Line 57 drops the bar from the w of its variance term. It is read here as the tail average.",
    ],
    headline=True, line=57)

standing.erratum("risk-expectation.tail-average", "No expectation on the risk of the tail average",
    risk(tail_average[t, T]) - risk(w_star) <= bias_term + variance_term,
    remark="As in line 23, the risk on the left is random, and only its expectation is bounded.",
    correction=tail_bias_variance, line=57)

average_as_printed = define(r"\bar{w}", 1 / (T - t) * total(w[t], j, t, T - 1), index=(t, T), where=t < T)

strict.erratum("average-index", "A tail average that sums one iterate",
    E(risk(average_as_printed[t, T])) - risk(w_star) <= bounds.tail_risk,
    remark="The sum in line 56 repeats the iterate of time t, so nothing is averaged and the final bound fails.",
    correction=tail_average_bound, line=56)

sharp_tail_variance = standing.claim("sharp-tail-variance", "A sharper bound on the variance of the tail average",
    variance_term <= bounds.sharp_tail_variance,
    why="the window has T − t iterates",
    by=window_variance.at({k: T - t}), source="not in the note")

sharp_tail_average_bound = standing.claim("sharp-tail-average-bound", "A sharper bound, with 2 − γL in place of 1 − γL",
    tail_excess_risk <= bounds.sharp_tail_risk,
    why="the same steps, with the sharper bound on the covariance",
    remarks=["It holds up to and including γ = 1/L."],
    by=[tail_bias_variance, tail_bias, sharp_tail_variance], headline=True, source="not in the note")

exponential_rate = standing.lemma("exponential-rate", "The geometric rate is below an exponential",
    (1 - gamma * mu) ** t <= exp(-gamma * mu * t),
    why="1 + a is at most exp(a), and the rate is not negative",
    by=rate_range, used_in="line 58")

complexity = standing.claim("complexity", "The number of steps for an excess risk of ε",
    tail_excess_risk <= epsilon,
    assuming=[gamma.equals(1 / (2 * L)), epsilon > 0, t >= bounds.burn_in, T - t >= bounds.window],
    why="each of the two terms of the bound is then at most ε/2",
    remarks=[
        "The note gives only the order, κ log(1/ε) + σ²d/ε. The constants are ours.",
        "κ is never defined. It is L/μ: with the condition number of H in its place, the statement is false.",
    ],
    by=[exponential_rate.fixing(t), exp(-gamma * mu * t) * L * initial_distance <= epsilon / 2,
        bounds.bias <= epsilon / 2, bounds.tail_variance <= epsilon / 2, tail_average_bound.fixing(t, T)],
    headline=True, line=58)

# For x = 1 the constants μ and L are 1, and the error from w_* is a scalar.
noise = draw(r"\xi", over=span(t, 1))
scalar_error = recursion("v", t, 0, lambda v: (1 - gamma) * v[t - 1] - gamma * noise[t])
scalar = note.given([E(noise).equals(0), E(noise**2).equals(sigma**2), gamma > 0, gamma <= 1], source="not in the note")

scalar_variance = scalar.claim("scalar-variance", "The exact variance for x = 1",
    E(scalar_error[t] ** 2).equals(gamma * sigma**2 / (2 - gamma) * (1 - (1 - gamma) ** (2 * t))),
    why="each step multiplies the variance by (1 − γ)², and adds γ²σ²",
    by=have(E(scalar_error[j]).equals(0)))

scalar_limit = limit(E(scalar_error[t] ** 2), t)
scalar_step = E(scalar_error[t + 1] ** 2).equals((1 - gamma) ** 2 * E(scalar_error[t] ** 2) + gamma**2 * sigma**2)

scalar_converges = scalar.claim("scalar-variance-converges", "The variance for x = 1 has a limit",
    converges(scalar_limit),
    why="it increases, and is bounded",
    by=[scalar_variance, cite("monotone convergence", scalar_limit, gamma * sigma**2 / (2 - gamma))])

scalar.claim("sharp-covariance-bound.attained", "For x = 1 the sharper covariance bound is attained in the limit",
    scalar_limit.equals(gamma * sigma**2 / (2 - gamma)),
    why="the powers of 1 − γ tend to zero",
    by=[scalar_converges, scalar_step])
