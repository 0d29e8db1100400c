"""From Robbins–Monro to SGD

Robbins and Monro (1951) solve M(θ) = α from noisy values y of M, by the steps θ + η(α − y). Their theorem is cited here
and not proved. In one dimension, let y be bounded, let M be nondecreasing with a positive derivative at its root, and
let the steps be of the order 1/t, so that their sum diverges and the sum of their squares converges. Then the iterates
tend to the root in mean square. SGD is this iteration for the equation ∇F(θ) = 0.
"""

from sgdcheck import (E, all_of, block, cite, converges, define, diverges, for_every, function, reals, sample, series,
    vectors)

from .setting import d, eta, t, u

note = block("theory", source="§1")

z = sample("z")
loss = function(r"\ell", "sample", d)
F = define("F", E(loss(z, u)), of=u)
theta, alpha = vectors(r"\theta \alpha", d)

gradient_exchange = note.claim("gradient-exchange", "The gradient of an expected loss",
    F.gradient(theta).equals(E(loss.gradient(z, theta))),
    why="differentiate under the expectation",
    remarks=[
        "This needs a condition that the note omits: near θ, the norm of the loss's gradient must be dominated by one "
        "integrable function of the sample. It holds for any finite data set."
    ],
    line=16)

y = define("y", loss.gradient(z, theta))
step = theta + eta * (alpha - y)

robbins_monro_step = note.claim("robbins-monro-step",
    "The Robbins–Monro step is the SGD step, and its mean is a gradient step",
    all_of(step.equals(theta - eta * loss.gradient(z, theta)), E(step).equals(theta - eta * F.gradient(theta))),
    assuming=alpha.equals(0),
    why="a sample's gradient is a noisy value of ∇F, and the target is zero",
    by=gradient_exchange, line="13 to 17")

c, p = reals("c p")
step_size = define(r"\eta", c / (t + 1) ** p, index=t)
steps, squares = series(step_size[t], t), series(step_size[t] ** 2, t)

p_series = [cite("p-series", steps, c, p), cite("p-series", squares, c**2, 2 * p)]

step_sizes = note.claim("step-sizes", "The steps c/(t + 1)^p meet both conditions exactly for 1/2 < p ≤ 1",
    all_of(
        for_every([], all_of(diverges(steps), converges(squares)), where=[p > 1 / 2, p <= 1]),
        for_every([], converges(steps), where=p > 1),
        for_every([], diverges(squares), where=p <= 1 / 2),
    ),
    assuming=c > 0,
    why="both sums are p-series, with the exponents p and 2p",
    by=p_series, source="§2, line 21")
