"""Importance, Bernoulli and stratified sampling

Three more ways to estimate the mean of N fixed vectors, such as the per-sample gradients at a point. Each estimate is
unbiased, and its variance is exact.
"""

from sgdcheck import (E, Var, all_of, bernoulli, block, define, family, indices, mean, norm, random_index, sizes, span,
    subset, total)

note = block("sampling", source="classical")

N, K, d = sizes("N K d")
i, h = indices("i h")
g = family("g", N, d)
p = family("p", N)
g_bar = define(r"\bar{g}", mean(g))

# One index, which is i with probability p[i]
J = random_index("J", N, p)
importance_estimate = g[J] / (N * p[J])
importance_formula = 1 / N**2 * total(norm(g[i]) ** 2 / p[i], i, 1, N) - norm(g_bar) ** 2

importance = note.claim("importance", "Importance sampling",
    all_of(E(importance_estimate).equals(g_bar), Var(importance_estimate).equals(importance_formula)),
    why="the weight cancels the probability in the mean, and leaves one factor 1/p in the mean square", headline=True)

# Each index on its own, kept with probability p[i]
kept = bernoulli("b", p[i], over=span(i, 1, N))
bernoulli_estimate = 1 / N * total(kept[i] * g[i] / p[i], i, 1, N)
bernoulli_formula = 1 / N**2 * total((1 - p[i]) * norm(g[i]) ** 2 / p[i], i, 1, N)

bernoulli_sampling = note.claim("bernoulli", "Bernoulli (Poisson) sampling",
    all_of(E(bernoulli_estimate).equals(g_bar), Var(bernoulli_estimate).equals(bernoulli_formula)),
    why="the terms are independent, and a coin has the variance p(1 − p)", headline=True)

# K strata, and from stratum h a subset of M_h of its N_h members
stratum_size, batch_size = family("N", K, kind="integer"), family("M", K, kind="integer")
N_h, M_h = stratum_size[h], batch_size[h]
member = family("g", [span(h, 1, K), span(i, 1, N_h)], d)
S = subset("S", N_h, M_h, over=span(h, 1, K))

population = define("N", total(N_h, h, 1, K))
population_mean = define(r"\bar{g}", 1 / population * total(total(member[h, i], i, 1, N_h), h, 1, K))
stratum_mean = define(r"\bar{g}", 1 / N_h * total(member[h, i], i, 1, N_h), index=h)
S2 = define("S^2", 1 / (N_h - 1) * total(norm(member[h, i] - stratum_mean[h]) ** 2, i, 1, N_h), index=h)

stratified_estimate = total(N_h / population * (1 / M_h) * total(member[h, i], i, S[h]), h, 1, K)
stratified_formula = total((N_h / population) ** 2 * (1 / M_h) * (1 - M_h / N_h) * S2[h], h, 1, K)

stratified = note.claim("stratified", "Stratified sampling",
    all_of(E(stratified_estimate).equals(population_mean), Var(stratified_estimate).equals(stratified_formula)),
    why="the strata are independent, and each has its own finite population correction", headline=True)
