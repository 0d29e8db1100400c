"""An objective F, a gradient oracle g, and SGD with a constant step."""

from sgdcheck import (
    E,
    for_every,
    function,
    indices,
    norm,
    oracle,
    past,
    reals,
    recursion,
    sizes,
    smooth,
    span,
    strongly_convex,
    vectors,
)

d = sizes("d")
t, T = indices("t T")
eta, mu, L, sigma = reals(r"\eta \mu L \sigma")
theta0, theta_star, a, b, u = vectors(r"\theta_0 \theta^* a b u", d)
initial_distance = norm(theta0 - theta_star) ** 2

F = function("F", d)
is_smooth = smooth(F, L)
is_strongly_convex = (mu > 0, strongly_convex(F, mu))
is_minimiser = for_every(u, F(theta_star) <= F(u))
step_size = (eta > 0, eta <= 1 / L)

g = oracle("g", d, over=span(t, 0))
theta = recursion(r"\theta", t, theta0, lambda theta: theta[t - 1] - eta * g[t - 1])

unbiased = for_every(span(t, 0), E(g[t], given=past(t)).equals(F.gradient(theta[t])))
bounded_noise = for_every(span(t, 0), E(norm(g[t] - F.gradient(theta[t])) ** 2, given=past(t)) <= sigma**2)

STANDING = (is_smooth, unbiased, bounded_noise, *step_size)
