"""Projected SGD

f is convex and may have corners. Given the past, the mean of g is a subgradient and its mean square is at most G².
After each step the iterate is projected back onto a closed convex set.
"""

from sgdcheck import (E, block, convex, convex_set, define, for_every, function, indices, induction, is_in, norm,
    oracle, past, project, reals, recursion, sizes, span, total, vectors)

d = sizes("d")
t, T = indices("t T")
eta, G = reals(r"\eta G")
x0, x_star, y = vectors("x_0 x^* y", d)
X = convex_set(r"\mathcal{X}", d)
f = function("f", d, differentiable=False)

g = oracle("g", d, over=span(t, 0))
x = recursion("x", t, x0, lambda x: project(x[t - 1] - eta * g[t - 1], X))
distance = define("D", E(norm(x[t] - x_star) ** 2), index=t)

note = block("projected", source="classical", for_all=[t, T], assuming=is_in(x_star, X))

closer = note.claim("closer", "A projection comes no further from any member of the set",
    norm(project(y, X) - x_star) ** 2 <= norm(y - x_star) ** 2,
    why="the angle at the projection, between y and the member, is not acute")

method = note.given([
    convex(f),
    eta > 0,
    for_every(span(t, 0), f.has_subgradient(E(g[t], given=past(t)), x[t])),
    for_every(span(t, 0), E(norm(g[t]) ** 2, given=past(t)) <= G**2),
])

step = method.lemma("step", "One projected step",
    E(f(x[t])) - f(x_star) <= (distance[t] - distance[t + 1]) / (2 * eta) + eta * G**2 / 2,
    why="drop the projection, expand the square, and use the subgradient inequality towards x*", used_in="the rate")

summed = method.lemma("summed-steps", "T projected steps",
    total(E(f(x[t])) - f(x_star), t, 0, T - 1) <= (distance[0] - distance[T]) / (2 * eta) + T * eta * G**2 / 2,
    why="the distances telescope",
    by=[induction(T), step], used_in="the rate")

rate = method.claim("rate", "The rate of projected SGD",
    1 / T * total(E(f(x[t])) - f(x_star), t, 0, T - 1) <= norm(x0 - x_star) ** 2 / (2 * eta * T) + eta * G**2 / 2,
    why="the last distance is not negative",
    by=summed, headline=True)
