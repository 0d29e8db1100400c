"""Sampling without replacement: vectors

The population is now the N per-sample gradients at a fixed point, which may be any vectors. A squared norm is a sum
over coordinates, so the scalar result applies to each coordinate and adds up.
"""

from sgdcheck import E, Term, all_of, block, chain, define, norm, total

from .setting import J, M, N, batch_gradient, batch_variance, bounded_spread, d, full_gradient, g, i, k, sigma, spread

note = block("minibatch", source="§2.2.3", for_all=k)

coordinate_error = batch_gradient.entry(k) - full_gradient.entry(k)
coordinate_deviation = g[i].entry(k) - full_gradient.entry(k)
S2 = define("S^2", 1 / (N - 1) * total(coordinate_deviation**2, i, 1, N), index=k)

note.claim("norm-by-coordinates", "The squared error by coordinates",
    (norm(batch_gradient - full_gradient) ** 2).equals(total(coordinate_error**2, k, 1, d)),
    why="the definition of the Euclidean norm", line=79)

note.claim("variance-by-coordinates", "The variance by coordinates",
    batch_variance.equals(total(E(coordinate_error**2), k, 1, d)),
    why="expectation is linear", line=79)

note.claim("coordinate-mean", "The mean of one coordinate",
    (1 / N * total(g[i].entry(k), i, 1, N)).equals(full_gradient.entry(k)),
    why="vectors are averaged coordinate by coordinate", line=80)

note.claim("fpc-coordinate", "The correction for one coordinate",
    E(coordinate_error**2).equals(1 / M * (1 - M / N) * S2[k]),
    why="one coordinate of the gradients is a population of scalars", line=80)

note.claim("coordinates-added", "Adding up the coordinates",
    chain(batch_variance)
    .equals(total(1 / M * (1 - M / N) * S2[k], k, 1, d), why="the correction for each coordinate")
    .equals(1 / M * (1 - M / N) * total(S2[k], k, 1, d), why="the factor is the same for all of them"),
    line=81)

note.claim("total-spread", "The coordinates' variances add up to the population's",
    chain(total(S2[k], k, 1, d))
    .equals(total(1 / (N - 1) * total(coordinate_deviation**2, i, 1, N), k, 1, d), why="each coordinate's variance")
    .equals(1 / (N - 1) * total(total(coordinate_deviation**2, k, 1, d), i, 1, N), why="swap the two sums")
    .equals(spread, why="the inner sum is a squared norm"),
    line=82)


def corrected(population_variance: Term) -> Term:
    """The batch's variance from the population's, or from a bound on it."""
    return 1 / M * (1 - M / N) * population_variance


fpc_vector_formula = corrected(spread)

fpc_vector = note.claim("fpc-vector", "The finite population correction for vectors",
    batch_variance.equals(fpc_vector_formula),
    why="put the last two identities together", headline=True, line=83)

fpc_bound_formula = corrected(sigma**2)

fpc_bound = note.claim("fpc-bound", "The variance bound without replacement",
    batch_variance <= fpc_bound_formula,
    assuming=bounded_spread,
    why="the factor is not negative, so the population's variance may be replaced by its bound",
    by=fpc_vector, headline=True, line=84)

single_sample = note.claim("single-sample.corrected", "For a single sample the factor is 1 − 1/N",
    all_of((1 - M / N).equals(1 - 1 / N), batch_variance.equals((1 - 1 / N) * spread)),
    assuming=M.equals(1),
    why="put M = 1 in the correction", line=86)

note.erratum("single-sample", "The factor for a single sample",
    all_of(batch_variance.equals(spread), (1 - M / N).equals(1)),
    assuming=M.equals(1),
    remark="At M = 1 the factor is not 1, and the variance is not the population's σ², whose divisor is N − 1.",
    correction=single_sample, severity="misstatement", line=86)

full_batch = note.claim("full-batch", "The full batch has no variance",
    batch_variance.equals(0),
    assuming=M.equals(N),
    why="the only subset of N indices is the whole population", source="§2.2, line 56, and §2.2.3, line 88")

picked_gradient = define("g^{(M)}", 1 / M * total(g[J[k]], k, 1, M))

note.claim("summary-replacement-unbiased", "With replacement from a data set, the batch is unbiased",
    E(picked_gradient).equals(full_gradient),
    why="each pick is uniform on the data set", line=90)

note.claim("summary-replacement-variance", "With replacement from a data set, the variance is at most σ²/M",
    E(norm(picked_gradient - full_gradient) ** 2) <= sigma**2 / M,
    assuming=bounded_spread,
    why="the picks are independent, and each has (N − 1)/N of the population's variance", line=90)

note.claim("summary-subset-unbiased", "Without replacement, the batch is unbiased at a fixed point",
    E(batch_gradient).equals(full_gradient),
    why="each gradient is in the batch with probability M/N", line=91)
