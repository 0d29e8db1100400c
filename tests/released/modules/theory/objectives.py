"""The assumptions on the objective and the noise

What convexity, strong convexity and smoothness give, and what a batch does to the relaxed noise condition.
"""

from sgdcheck import E, claim, convex, function, indices, inner, norm, reals, sample, sizes, total, vectors

from .setting import F, L, a, b, d, is_minimiser, is_smooth, is_strongly_convex, mu, theta_star

monotone_gradient = claim(
    "theory.monotone-gradient",
    inner(F.gradient(a) - F.gradient(b), a - b) >= 0,
    assuming=convex(F),
    why="F lies above its tangent at each of the two points; add the two inequalities",
    title="The gradient of a convex function is monotone",
    source="§2, line 24",
)

unique_minimiser = claim(
    "theory.unique-minimiser",
    a.equals(b),
    assuming=[*is_strongly_convex, F.gradient(a).equals(0), F.gradient(b).equals(0)],
    by=norm(a - b) ** 2 <= 0,
    why="μ‖a − b‖² is at most the inner product of a − b with the difference of the gradients, which is zero",
    title="A strongly convex function has at most one stationary point",
    source="§2, line 24",
)

stationary = claim(
    "theory.stationary-minimiser",
    F.gradient(theta_star).equals(0),
    assuming=is_minimiser,
    why="otherwise a short step against the gradient would lower F",
    title="The gradient is zero at a minimiser",
    source="§1, line 11",
)

gradient_bound = claim(
    "theory.gradient-bound",
    norm(F.gradient(a)) ** 2 <= 2 * L * (F(a) - F(theta_star)),
    assuming=[is_smooth, is_minimiser, L > 0],
    by=F(theta_star) <= F(a - F.gradient(a) / L),
    why="a gradient step of length 1/L lowers F by ‖∇F‖²/(2L), and cannot take it below its minimum",
    title="The gradient of a smooth function is bounded by its excess",
    source="used in the rates",
)

ordered_constants = claim(
    "theory.ordered-constants",
    mu <= L,
    assuming=[is_smooth, *is_strongly_convex],
    why="between two different points, the curvature of F is at least μ and at most L",
    title="μ is at most L",
    source="used in the rates",
)

# At a fixed point, a sample's gradient is an unknown function of the sample.
M, i = sizes("M"), indices("i")
A, B = reals("A B")
z = sample("z", over=M)
g = function("g", "sample", shape=d)
true_gradient = vectors(r"\nabla{F}", d)
noise_bound = A + B * norm(true_gradient) ** 2

relaxed_noise = claim(
    "theory.relaxed-noise",
    E(norm(1 / M * total(g(z[i]), i, 1, M) - true_gradient) ** 2) <= noise_bound / M,
    assuming=[E(g(z)).equals(true_gradient), E(norm(g(z) - true_gradient) ** 2) <= noise_bound],
    why="the mean of M independent samples has 1/M of one sample's variance",
    title="A batch divides the relaxed noise bound by M",
    source="§2, line 26",
)
