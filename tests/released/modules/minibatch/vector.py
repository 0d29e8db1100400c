"""Sampling without replacement: vectors

The population is now the N per-sample gradients at a fixed point, which may be any vectors. A squared norm is a sum
over coordinates, so the scalar result applies to each coordinate and adds up.
"""

from sgdcheck import E, all_of, chain, claim, define, erratum, norm, total

from .setting import (
    J,
    M,
    N,
    batch_gradient,
    batch_variance,
    bounded_spread,
    d,
    full_gradient,
    g,
    i,
    k,
    sigma,
    spread,
)

coordinate_error = batch_gradient.entry(k) - full_gradient.entry(k)
coordinate_deviation = g[i].entry(k) - full_gradient.entry(k)
S2 = define("S^2", 1 / (N - 1) * total(coordinate_deviation**2, i, 1, N), index=k)

claim(
    "minibatch.norm-by-coordinates",
    (norm(batch_gradient - full_gradient) ** 2).equals(total(coordinate_error**2, k, 1, d)),
    why="the definition of the Euclidean norm",
    title="The squared error by coordinates",
    source="§2.2.3, line 79",
)

claim(
    "minibatch.variance-by-coordinates",
    batch_variance.equals(total(E(coordinate_error**2), k, 1, d)),
    why="expectation is linear",
    title="The variance by coordinates",
    source="§2.2.3, line 79",
)

claim(
    "minibatch.coordinate-mean",
    (1 / N * total(g[i].entry(k), i, 1, N)).equals(full_gradient.entry(k)),
    for_all=k,
    why="vectors are averaged coordinate by coordinate",
    title="The mean of one coordinate",
    source="§2.2.3, line 80",
)

claim(
    "minibatch.fpc-coordinate",
    E(coordinate_error**2).equals(1 / M * (1 - M / N) * S2[k]),
    for_all=k,
    why="one coordinate of the gradients is a population of scalars",
    title="The correction for one coordinate",
    source="§2.2.3, line 80",
)

claim(
    "minibatch.coordinates-added",
    chain(batch_variance)
    .equals(total(1 / M * (1 - M / N) * S2[k], k, 1, d), why="the correction for each coordinate")
    .equals(1 / M * (1 - M / N) * total(S2[k], k, 1, d), why="the factor is the same for all of them"),
    title="Adding up the coordinates",
    source="§2.2.3, line 81",
)

claim(
    "minibatch.total-spread",
    chain(total(S2[k], k, 1, d))
    .equals(total(1 / (N - 1) * total(coordinate_deviation**2, i, 1, N), k, 1, d), why="each coordinate's variance")
    .equals(1 / (N - 1) * total(total(coordinate_deviation**2, k, 1, d), i, 1, N), why="swap the two sums")
    .equals(spread, why="the inner sum is a squared norm"),
    title="The coordinates' variances add up to the population's",
    source="§2.2.3, line 82",
)

fpc_vector_formula = 1 / M * (1 - M / N) * spread

fpc_vector = claim(
    "minibatch.fpc-vector",
    batch_variance.equals(fpc_vector_formula),
    why="put the last two identities together",
    title="The finite population correction for vectors",
    source="§2.2.3, line 83",
    headline=True,
)

fpc_bound_formula = 1 / M * (1 - M / N) * sigma**2

fpc_bound = claim(
    "minibatch.fpc-bound",
    batch_variance <= fpc_bound_formula,
    assuming=bounded_spread,
    by=fpc_vector,
    why="the factor is not negative, so the population's variance may be replaced by its bound",
    title="The variance bound without replacement",
    source="§2.2.3, line 84",
    headline=True,
)

single_sample = claim(
    "minibatch.single-sample.corrected",
    all_of((1 - M / N).equals(1 - 1 / N), batch_variance.equals((1 - 1 / N) * spread)),
    assuming=M.equals(1),
    why="put M = 1 in the correction",
    title="For a single sample the factor is 1 − 1/N",
    source="§2.2.3, line 86",
)

erratum(
    "minibatch.single-sample",
    all_of(batch_variance.equals(spread), (1 - M / N).equals(1)),
    assuming=M.equals(1),
    remark="At M = 1 the factor is not 1, and the variance is not the population's σ², whose divisor is N − 1.",
    correction=single_sample,
    severity="misstatement",
    title="The factor for a single sample",
    source="§2.2.3, line 86",
)

full_batch = claim(
    "minibatch.full-batch",
    batch_variance.equals(0),
    assuming=M.equals(N),
    why="the only subset of N indices is the whole population",
    title="The full batch has no variance",
    source="§2.2, line 56, and §2.2.3, line 88",
)

picked_gradient = define("g^{(M)}", 1 / M * total(g[J[k]], k, 1, M))

claim(
    "minibatch.summary-replacement-unbiased",
    E(picked_gradient).equals(full_gradient),
    why="each pick is uniform on the data set",
    title="With replacement from a data set, the batch is unbiased",
    source="§2.2.3, line 90",
)

claim(
    "minibatch.summary-replacement-variance",
    E(norm(picked_gradient - full_gradient) ** 2) <= sigma**2 / M,
    assuming=bounded_spread,
    why="the picks are independent, and each has (N − 1)/N of the population's variance",
    title="With replacement from a data set, the variance is at most σ²/M",
    source="§2.2.3, line 90",
)

claim(
    "minibatch.summary-subset-unbiased",
    E(batch_gradient).equals(full_gradient),
    why="each gradient is in the batch with probability M/N",
    title="Without replacement, the batch is unbiased at a fixed point",
    source="§2.2.3, line 91",
)
