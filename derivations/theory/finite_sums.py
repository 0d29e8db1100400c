"""Finite sums

F is the mean of N functions. The variance of the SVRG estimate vanishes at the minimiser; and with a fresh subset at
every step, the finite population correction carries over to the strongly convex rate.
"""

from sgdcheck import (E, block, chain, convex, define, for_every, function, induction, inner, norm, past, random_index,
    recursion, smooth, span, strongly_convex, subset, total)

from ..minibatch.setting import M, N, S, g, i
from ..minibatch.vector import fpc_vector
from .setting import L, a, b, d, eta, initial_distance, mu, sigma, step_size, t, theta0, theta_star, u

note = block("theory", source="classical", for_all=t)

f = function("f", d, over=N)
F = define("F", 1 / N * total(f[i](u), i, 1, N), of=u)
is_minimiser = for_every(u, F(theta_star) <= F(u))

stationary = note.lemma("stationary-finite-sum", "The gradient of the mean is zero at its minimiser",
    F.gradient(theta_star).equals(0),
    assuming=is_minimiser,
    why="otherwise a short step against the gradient would lower F", used_in="the SVRG bound")

J = random_index("J", N)
convex_terms = [for_every(span(i, 1, N), convex(f[i])), for_every(span(i, 1, N), smooth(f[i], L))]

cocoercive = note.lemma("cocoercive", "The gradients of a smooth convex function are cocoercive",
    norm(f[i].gradient(a) - f[i].gradient(b)) ** 2 <= 2 * L * (f[i](a) - f[i](b) - inner(f[i].gradient(b), a - b)),
    assuming=convex_terms,
    why="f less its tangent at b is smooth and least at b, so its gradient is bounded by its excess",
    for_all=i, used_in="the SVRG bound")

gradient_gap = define("G", E(norm(f[J].gradient(u) - f[J].gradient(theta_star)) ** 2), of=u)

gap_bound = note.lemma("gradient-gap", "A term's gradient is near its value at the minimiser",
    gradient_gap(a) <= 2 * L * (F(a) - F(theta_star)),
    assuming=[*convex_terms, is_minimiser],
    why="average the last inequality at b = θ*, where the linear terms add up to zero",
    by=[cocoercive.at({b: theta_star}), stationary], used_in="the SVRG bound")

svrg_variance = note.claim("svrg-variance", "The second moment of the SVRG estimate",
    chain(E(norm(f[J].gradient(a) - f[J].gradient(b) + F.gradient(b)) ** 2))
    .at_most(2 * gradient_gap(a) + 2 * gradient_gap(b),
        why="split at the gradient at θ*; the part at b is centred, and a variance is at most a mean square",
        by=stationary)
    .at_most(4 * L * (F(a) + F(b) - 2 * F(theta_star)),
        why="the last bound, at a and at b", by=[gap_bound, gap_bound.at({a: b})]),
    assuming=[*convex_terms, is_minimiser], headline=True)

batches = subset("S", N, M, over=span(t, 0))
batch_gradient = define("g^{(M)}", 1 / M * total(f[i].gradient(u), i, batches[t]), index=t, of=u)
theta = recursion(r"\theta", t, theta0, lambda theta: theta[t - 1] - eta * batch_gradient[t - 1](theta[t - 1]))
distance = define("D", E(norm(theta[t] - theta_star) ** 2), index=t)

spread = define("S^2", 1 / (N - 1) * total(norm(f[i].gradient(u) - F.gradient(u)) ** 2, i, 1, N), of=u)
bounded_spread = for_every(u, spread(u) <= sigma**2)
batch_noise = 1 / M * (1 - M / N) * sigma**2

batch_variance = note.claim("batch-variance", "The variance of a batch at a fixed point",
    E(norm(batch_gradient[t](a) - F.gradient(a)) ** 2).equals(1 / M * (1 - M / N) * spread(a)),
    why="the finite population correction, for the gradients at a",
    by=fpc_vector.at({g[i]: f[i].gradient(a), S: batches[t]}), source="§2.2.3, line 83")

oracle_variance = note.lemma("batch-oracle", "The variance of a fresh batch at the iterate",
    E(norm(batch_gradient[t](theta[t]) - F.gradient(theta[t])) ** 2, given=past(t)) <= batch_noise,
    assuming=bounded_spread,
    why="given the past, the iterate is a fixed point and the subset is fresh",
    by=batch_variance, used_in="the mini-batch rate")

standing = note.given([smooth(F, L), mu > 0, strongly_convex(F, mu), is_minimiser, bounded_spread, *step_size])

minibatch_step = standing.lemma("minibatch-step", "One step with a fresh batch",
    distance[t + 1] <= (1 - eta * mu) * distance[t] + eta**2 * batch_noise,
    why="as for any unbiased oracle, with the batch's variance",
    by=[oracle_variance, F(theta_star) <= F(theta[t] - F.gradient(theta[t]) / L)], used_in="the mini-batch rate")

minibatch_formula = (1 - eta * mu) ** t * initial_distance + eta * batch_noise / mu

minibatch_rate = standing.claim("minibatch-rate", "The strongly convex rate with a fresh batch at every step",
    E(norm(theta[t] - theta_star) ** 2) <= minibatch_formula,
    why="iterate the one-step inequality",
    remarks=["At M = N the noise term is zero, and this is the rate of gradient descent."],
    by=[mu <= L, induction(t), minibatch_step], headline=True, source="in neither note")
