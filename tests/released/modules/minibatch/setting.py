"""A finite population of N values, and a uniform subset S of M of them.

The variance of a population has the divisor N - 1 throughout.
"""

from sgdcheck import E, define, family, indices, mean, norm, random_index, reals, sizes, subset, total

N, M, d = sizes("N M d")
i, j, k = indices("i j k")
sigma = reals(r"\sigma")

S = subset("S", N, M)
J = random_index("J", N, over=M)  # M independent picks, for comparison: sampling with replacement

# Scalars
x = family("x", N)
x_bar = define(r"\bar{x}", mean(x))
S2 = define("S^2", 1 / (N - 1) * total((x[i] - x_bar) ** 2, i, 1, N))
X_bar = define(r"\bar{X}", mean(x, over=S))
scalar_variance = E((X_bar - x_bar) ** 2)

# Vectors: the per-sample gradients at one fixed point
g = family("g", N, d)
full_gradient = define(r"\nabla \hat{F}", mean(g))
spread = 1 / (N - 1) * total(norm(g[i] - full_gradient) ** 2, i, 1, N)
batch_gradient = define("g^{(M)}", mean(g, over=S))
batch_variance = E(norm(batch_gradient - full_gradient) ** 2)

bounded_spread = spread <= sigma**2
