"""SVRG, local SGD and a bound with high probability

One epoch of SVRG contracts the gap. Workers that average their iterates have the noise of a batch, and drift apart only
slowly. The mean of bounded samples is near its expectation with high probability.
"""

from sgdcheck import (E, Pr, block, define, draw, for_every, function, indices, induction, log, norm, oracle,
    past, random_index, reals, recursion, sizes, span, sqrt, strongly_convex, total, vectors)

from ..minibatch.setting import N
from .finite_sums import F, convex_terms, f, is_minimiser, stationary
from .setting import L, d, eta, mu, sigma, t, theta0, theta_star

T, M, n = sizes("T M n")
m, k = indices("m k")

svrg = block("theory", source="Johnson and Zhang, 2013, Theorem 1", for_all=t).given(
    [*convex_terms, is_minimiser, eta > 0, 2 * L * eta < 1])

snapshot = vectors(r"\tilde{x}", d)
J = random_index("J", N, over=span(t, 1))
x = recursion("x", t, snapshot, lambda x: x[t - 1] - eta * (
    f[J[t]].gradient(x[t - 1]) - f[J[t]].gradient(snapshot) + F.gradient(snapshot)))
gap = define(r"\Delta", E(F(x[t]) - F(theta_star)), index=t)
first_gap = F(snapshot) - F(theta_star)

svrg_step = svrg.lemma("svrg-step", "One step of SVRG",
    E(norm(x[t + 1] - theta_star) ** 2)
    <= E(norm(x[t] - theta_star) ** 2) - 2 * eta * (1 - 2 * L * eta) * gap[t] + 4 * L * eta**2 * first_gap,
    why="expand the square; the estimate is unbiased, and its second moment is bounded by the two gaps",
    used_in="the rate of an epoch")

epoch_gap, first_distance = total(gap[t], t, 0, T - 1), norm(snapshot - theta_star) ** 2

svrg_sum = svrg.lemma("svrg-sum", "The steps of an epoch",
    2 * eta * (1 - 2 * L * eta) * epoch_gap + E(norm(x[T] - theta_star) ** 2)
    <= first_distance + 4 * L * eta**2 * T * first_gap,
    why="the distances telescope", by=[induction(T), svrg_step], used_in="the rate of an epoch")

growth = svrg.lemma("svrg-growth", "The gap bounds the distance",
    mu * first_distance <= 2 * first_gap,
    assuming=strongly_convex(F, mu),
    why="the strong tangent inequality at θ*, where the gradient is zero",
    by=stationary, used_in="the rate of an epoch")

svrg.claim("svrg-epoch", "An epoch of SVRG contracts the gap",
    1 / T * epoch_gap <= (1 / (mu * eta * (1 - 2 * L * eta) * T) + 2 * L * eta / (1 - 2 * L * eta)) * first_gap,
    assuming=[strongly_convex(F, mu), mu > 0, T >= 1],
    why="drop the last distance, bound the first by the first gap, and divide",
    by=[svrg_sum, growth])

workers = span(m, 1, M)
own = function("h", d, over=M)
g = oracle("g", d, over=(span(t, 1), workers))
y = recursion("y", t, theta0, lambda y: y[t - 1, m] - eta * g[t, m], over=workers)
noise = g[t + 1, m] - own[m].gradient(y[t, m])
G = reals("G")

local = block("theory", source="Stich, 2019, Lemmas 3.2 and 3.3", for_all=[t, m])

local.claim("local-noise", "Averaging over the workers divides the noise",
    E(norm(1 / M * total(noise, m, 1, M)) ** 2) <= sigma**2 / M,
    assuming=[
        for_every(span(t, 0), for_every(workers, E(g[t + 1, m], given=past(t + 1)).equals(own[m].gradient(y[t, m])))),
        for_every(span(t, 0), for_every(workers, E(norm(noise) ** 2, given=past(t + 1)) <= sigma**2))],
    why="given the past, the workers' noises are independent and centred, so the cross terms vanish")

local.claim("local-drift", "A worker drifts no faster than its steps",
    E(norm(y[t, m] - theta0) ** 2) <= eta**2 * t**2 * G**2,
    assuming=for_every(span(t, 1), for_every(workers, E(norm(g[t, m]) ** 2, given=past(t)) <= G**2)),
    why="it has taken t steps, and the square of their sum is at most t times the sum of their squares")

X = draw("X", over=n)
delta = reals(r"\delta")
excess = 1 / n * total(X[k], k, 1, n) - E(X[1])

bounded = block("theory", source="Hoeffding, 1963, Theorem 1").given(
    [for_every(span(k, 1, n), X[k] >= 0), for_every(span(k, 1, n), X[k] <= 1)])

bounded.claim("high-probability", "A mean of losses in [0, 1] is rarely much above its expectation",
    Pr(excess <= sqrt(log(1 / delta) / (2 * n))) >= 1 - delta,
    assuming=[delta > 0, delta < 1],
    why="Markov's inequality for the exponential of the sum, with Hoeffding's lemma for each term, at the best rate")
