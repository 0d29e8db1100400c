"""The classical rates

SGD steps against g, which given the past has the mean ∇F and a variance of at most σ². F is L-smooth, and unless a
result says otherwise the step η is constant and at most 1/L. Each rate is a one-step inequality, summed or iterated.
"""

from sgdcheck import (E, block, chain, convex, define, for_every, have, indices, induction, inner, norm, past, reals,
    recursion, span, total)

from .objectives import gradient_bound, ordered_constants
from .setting import (STANDING, F, L, T, a, eta, g, initial_distance, is_minimiser, is_smooth, is_strongly_convex, mu,
    sigma, t, theta, theta0, theta_star, u)

note = block("theory", source="classical; from the assumptions of §2, lines 24 to 26", for_all=[t, T])
standing = note.given(STANDING)

gradient_square = E(norm(F.gradient(theta[t])) ** 2)
distance = define("D", E(norm(theta[t] - theta_star) ** 2), index=t)

descent = standing.lemma("descent", "One step lowers F, up to the noise",
    E(F(theta[t + 1])) <= E(F(theta[t])) - eta / 2 * gradient_square + eta**2 * L * sigma**2 / 2,
    why="smoothness bounds F after the step; the step's mean is a gradient step, and ηL is at most 1",
    used_in="the nonconvex and convex rates")

summed_descent = standing.lemma("summed-descent", "T steps of descent",
    eta / 2 * total(gradient_square, t, 0, T - 1) <= F(theta0) - E(F(theta[T])) + T * eta**2 * L * sigma**2 / 2,
    why="the values of F telescope",
    by=[induction(T), descent], used_in="the nonconvex rate")

F_low = reals("F_*")
nonconvex_formula = 2 * (F(theta0) - F_low) / (eta * T) + eta * L * sigma**2

nonconvex_rate = standing.claim("nonconvex-rate", "The rate for a smooth function",
    1 / T * total(gradient_square, t, 0, T - 1) <= nonconvex_formula,
    assuming=for_every(u, F(u) >= F_low),
    why="F cannot fall below its lower bound; divide by ηT/2",
    by=summed_descent, headline=True)

convex_case = standing.given([convex(F), is_minimiser])

convex_step = convex_case.lemma("convex-step", "One step, for a convex function",
    E(F(theta[t + 1])) - F(theta_star) <= (distance[t] - distance[t + 1]) / (2 * eta) + eta * sigma**2,
    why="add the descent inequality, the tangent inequality towards θ*, and the expansion of the new distance",
    by=descent, used_in="the convex rate")

summed_convex_steps = convex_case.lemma("summed-convex-steps", "T steps, for a convex function",
    total(E(F(theta[t])) - F(theta_star), t, 1, T) <= (initial_distance - distance[T]) / (2 * eta) + T * eta * sigma**2,
    why="the distances telescope",
    by=[induction(T), convex_step], used_in="the convex rate")

j = indices("j")
average = define(r"\bar{\theta}", 1 / T * total(theta[t], t, 1, T), index=T, where=T >= 1)

jensen = note.lemma("jensen", "Jensen's inequality for the average iterate",
    F(average[T]) <= 1 / T * total(F(theta[t]), t, 1, T),
    assuming=convex(F),
    why="each iterate lies above the tangent at the average, and the linear terms add up to zero",
    by=have(F(theta[j]) >= F(average[T]) + inner(F.gradient(average[T]), theta[j] - average[T])),
    used_in="the convex rate")

convex_formula = initial_distance / (2 * eta * T) + eta * sigma**2

convex_rate = convex_case.claim("convex-rate", "The rate for a convex function",
    chain(E(F(average[T])) - F(theta_star))
    .at_most(1 / T * total(E(F(theta[t])) - F(theta_star), t, 1, T), why="Jensen's inequality", by=jensen)
    .at_most(convex_formula, why="the last distance is not negative", by=summed_convex_steps),
    headline=True)

strongly_convex_case = standing.given([*is_strongly_convex, is_minimiser])

strongly_convex_step = strongly_convex_case.lemma("strongly-convex-step", "One step, for a strongly convex function",
    distance[t + 1] <= (1 - eta * mu) * distance[t] + eta**2 * sigma**2,
    why="strong convexity pulls towards θ*, and the excess of F pays for the squared gradient",
    by=gradient_bound.at({a: theta[t]}), used_in="the strongly convex rate")

strongly_convex_formula = (1 - eta * mu) ** t * initial_distance + eta * sigma**2 / mu

strongly_convex_rate = strongly_convex_case.claim("strongly-convex-rate", "The rate for a strongly convex function",
    E(norm(theta[t] - theta_star) ** 2) <= strongly_convex_formula,
    why="iterate the one-step inequality, whose fixed point is ησ²/μ",
    by=[induction(t), strongly_convex_step, ordered_constants], headline=True)

# A decaying step gives other iterates, so the oracle's assumptions are stated again, at those.
s, nu = reals(r"s \nu")
step = define(r"\eta", 2 / (mu * (t + s)), index=t)
decaying = recursion(r"\theta", t, theta0, lambda theta: theta[t - 1] - step[t - 1] * g[t - 1])
decaying_distance = define("D", E(norm(decaying[t] - theta_star) ** 2), index=t)

decaying_case = note.given([
    is_smooth,
    *is_strongly_convex,
    is_minimiser,
    for_every(span(t, 0), E(g[t], given=past(t)).equals(F.gradient(decaying[t]))),
    for_every(span(t, 0), E(norm(g[t] - F.gradient(decaying[t])) ** 2, given=past(t)) <= sigma**2),
    s >= 2 * L / mu,
])

decaying_step = decaying_case.lemma("decaying-step", "One step of decaying length",
    decaying_distance[t + 1] <= (1 - step[t] * mu) * decaying_distance[t] + step[t] ** 2 * sigma**2,
    why="as for a constant step, since the offset s keeps every step at most 1/L",
    by=[ordered_constants, gradient_bound.at({a: decaying[t]})], used_in="the rate with a decaying step")

decaying_step_rate = decaying_case.claim("decaying-step-rate", "The rate with a decaying step",
    E(norm(decaying[t] - theta_star) ** 2) <= nu / (t + s),
    assuming=[nu >= 4 * sigma**2 / mu**2, nu >= s * initial_distance],
    why="by induction: with n = t + s, a step takes ν/n to at most ν(n − 1)/n², which is below ν/(n + 1)",
    by=[induction(t), decaying_step, ordered_constants], headline=True)
