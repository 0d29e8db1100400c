"""Shuffling once an epoch

The note takes "without replacement" to mean what training libraries do: shuffle the data, then cut it into
consecutive batches. Its closing summary applies the subset formulas at the current iterate. But the iterate depends on
the earlier batches, and those are just the samples that the next batch cannot hold. The formulas do hold for a fresh
subset at every step, for an epoch's first batch, and for any batch at a point fixed before the shuffle.
"""

from sgdcheck import (E, block, define, for_every, function, indices, norm, past, permutation, reals, recursion, span,
    subset, total, vectors)

from .setting import M, N, d, full_gradient, g, i, k, possible_batch, sigma, spread
from .vector import fpc_bound_formula, fpc_vector_formula

t = indices("t")
eta = reals(r"\eta")
theta0, u = vectors(r"\theta_0 u", d)

note = block("minibatch", source="in place of line 91", for_all=[t, k])

loss = function(r"\ell", d, over=N)
F = define(r"\hat{F}", 1 / N * total(loss[i](u), i, 1, N), of=u)
spread_at = define("S^2", 1 / (N - 1) * total(norm(loss[i].gradient(u) - F.gradient(u)) ** 2, i, 1, N), of=u)
bounded_spread = for_every(u, spread_at(u) <= sigma**2)

note.claim("full-gradient", "The gradient of the empirical risk",
    F.gradient(u).equals(1 / N * total(loss[i].gradient(u), i, 1, N)),
    why="the gradient of a finite sum is the sum of the gradients", source="§2.2, line 56")

# A fresh subset at every step
S = subset("S", N, M, over=span(t, 0))
fresh_batch = define("g^{(M)}", 1 / M * total(loss[i].gradient(u), i, S[t]), index=t, of=u)
theta = recursion(r"\theta", t, theta0, lambda theta: theta[t - 1] - eta * fresh_batch[t - 1](theta[t - 1]))

fresh_unbiased = note.claim("shuffled-unbiased.corrected", "A fresh subset at every step is unbiased at the iterate",
    E(fresh_batch[t](theta[t]), given=past(t)).equals(F.gradient(theta[t])),
    why="the iterate is fixed by the past, and the new subset is independent of the past", source="§2.2.3, line 91")

fresh_variance = note.claim("shuffled-variance.corrected",
    "A fresh subset at every step meets the variance bound at the iterate",
    E(norm(fresh_batch[t](theta[t]) - F.gradient(theta[t])) ** 2, given=past(t)) <= fpc_bound_formula,
    assuming=bounded_spread,
    why="given the past, the gradients at the iterate are a fixed population", source="§2.2.3, line 91")

# One shuffle: batch t = 0, 1, ... takes the positions tM + 1 to tM + M.
pi = permutation(r"\pi", N)
within_epoch = [M >= 1, (t + 1) * M <= N]
shuffled_batch = define("g^{(M)}", 1 / M * total(loss[pi(t * M + k)].gradient(u), k, 1, M), index=t, of=u)
shuffled = recursion(r"\theta", t, theta0, lambda theta: theta[t - 1] - eta * shuffled_batch[t - 1](theta[t - 1]))

note.erratum("shuffled-unbiased", "Under shuffling, the batch is biased at the iterate",
    E(shuffled_batch[t](shuffled[t]), given=shuffled[t]).equals(F.gradient(shuffled[t])),
    assuming=[*within_epoch, eta > 0],
    remark="After the first step the iterate tells which samples are used up, and the batch comes from the rest. "
    r"The note prints a plain expectation. It is taken given $\theta_t$ here, since the right side depends on that.",
    correction=fresh_unbiased, severity="conclusion", source="§2.2, line 54, and §2.2.3, line 91")

note.erratum("shuffled-variance", "Under shuffling, the variance bound fails at the iterate",
    E(norm(shuffled_batch[t](shuffled[t]) - F.gradient(shuffled[t])) ** 2, given=shuffled[t]) <= fpc_bound_formula,
    assuming=[*within_epoch, eta > 0, bounded_spread],
    remark="The samples that the earlier batches leave may lie further from the full gradient than the data set does. "
    r"The note prints a plain expectation. It is taken given $\theta_t$ here, as in the line before.",
    correction=fresh_variance, severity="conclusion", source="§2.2, line 54, and §2.2.3, line 91")

# What is true of a shuffle. As before, g[i] are the gradients at a point that does not depend on it.
first_batch = define("g^{(M)}", 1 / M * total(g[pi(k)], k, 1, M))

first_batch_unbiased = note.claim("first-batch-unbiased", "An epoch's first batch is unbiased",
    E(first_batch).equals(full_gradient),
    assuming=possible_batch,
    why="the first M positions of a shuffle are a uniform subset")

first_batch_variance = note.claim("first-batch-variance", "An epoch's first batch has the corrected variance",
    E(norm(first_batch - full_gradient) ** 2).equals(fpc_vector_formula),
    assuming=possible_batch,
    why="the first M positions of a shuffle are a uniform subset")

note.claim("position-unbiased", "At a fixed point, every position is unbiased",
    E(g[pi(k)]).equals(full_gradient),
    why="each position of a shuffle holds a uniform sample")

note.claim("position-variance", "At a fixed point, every position has the variance of one pick",
    E(norm(g[pi(k)] - full_gradient) ** 2).equals((1 - 1 / N) * spread),
    why="each position of a shuffle holds a uniform sample")

second_draw = note.claim("second-draw", "Given the first sample, the second leans the other way",
    E(g[pi(2)], given=pi(1)).equals(full_gradient - (g[pi(1)] - full_gradient) / (N - 1)),
    why="the second sample is uniform on the N − 1 that are left")
