"""Proximal SGD

The objective is f + r, where f is smooth and strongly convex, and r is convex and may have corners. Each gradient step
on f is followed by a proximal step on r. Its minimiser x* is the point at which −∇f(x*) is a subgradient of r.
"""

from sgdcheck import (E, block, chain, convex, define, for_every, function, have, indices, induction, norm, oracle,
    past, reals, recursion, sizes, smooth, span, strongly_convex, vectors)

d = sizes("d")
t = indices("t")
eta, mu, L, sigma = reals(r"\eta \mu L \sigma")
x0, x_star, y, z = vectors("x_0 x^* y z", d)
f, r = function("f", d), function("r", d, differentiable=False)

note = block("proximal", source="classical", for_all=t, assuming=[convex(r), eta > 0])

nonexpansive = note.claim("nonexpansive", "A proximal step brings no two points further apart",
    norm(r.prox(y, eta) - r.prox(z, eta)) ** 2 <= norm(y - z) ** 2,
    why="add the optimality conditions of the two steps, each taken at the other's result")

g = oracle("g", d, over=span(t, 0))
x = recursion("x", t, x0, lambda x: r.prox(x[t - 1] - eta * g[t - 1], eta))
distance = define("D", E(norm(x[t] - x_star) ** 2), index=t)
noisy_step = norm(x[t] - eta * g[t] - x_star + eta * f.gradient(x_star)) ** 2
optimal = note.given(r.has_subgradient(-f.gradient(x_star), x_star))

without_prox = optimal.lemma("without-prox", "The proximal step can be left out",
    norm(x[t + 1] - x_star) ** 2 <= noisy_step,
    why="x* is the proximal step from x* − η∇f(x*)", used_in="the rate")

method = optimal.given([
    smooth(f, L),
    strongly_convex(f, mu),
    mu > 0,
    eta <= 1 / L,
    for_every(span(t, 0), E(g[t], given=past(t)).equals(f.gradient(x[t]))),
    for_every(span(t, 0), E(norm(g[t] - f.gradient(x[t])) ** 2, given=past(t)) <= sigma**2),
])
exact_step = norm(x[t] - eta * f.gradient(x[t]) - x_star + eta * f.gradient(x_star)) ** 2

contraction = note.lemma("contraction", "A gradient step contracts",
    norm(y - eta * f.gradient(y) - z + eta * f.gradient(z)) ** 2 <= (1 - eta * mu) * norm(y - z) ** 2,
    assuming=[smooth(f, L), strongly_convex(f, mu), mu > 0, eta <= 1 / L],
    why="co-coercivity pays for the squared difference of the gradients", used_in="the rate")

step = method.lemma("step", "One proximal step",
    chain(distance[t + 1])
    .at_most(E(noisy_step), why="leave the proximal step out", by=without_prox)
    .at_most(E(exact_step) + eta**2 * sigma**2, why="the noise has mean 0, and only adds its variance")
    .at_most((1 - eta * mu) * distance[t] + eta**2 * sigma**2, why="the exact step contracts",
        by=[contraction, have(exact_step <= (1 - eta * mu) * norm(x[t] - x_star) ** 2)]),
    used_in="the rate")

rate = method.claim("rate", "The rate of proximal SGD",
    distance[t] <= (1 - eta * mu) ** t * norm(x0 - x_star) ** 2 + eta * sigma**2 / mu,
    why="iterate the one-step inequality, whose fixed point is ησ²/μ",
    by=[induction(t), step], headline=True)
