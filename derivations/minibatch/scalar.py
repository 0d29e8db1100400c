"""Sampling without replacement: scalars

S is a uniform subset of M of the indices 1 to N, and ξ marks its members. The members are not independent: their
negative correlation shrinks the variance of the sample mean by the finite population correction, 1 − M/N.
"""

from sgdcheck import E, Pr, all_of, binomial, block, chain, define, indicator, is_in, total

from .setting import S2, J, M, N, S, X_bar, i, j, k, possible_batch, scalar_variance, x, x_bar

note = block("minibatch", source="§2.2.2", for_all=[i, j])

xi = define(r"\xi", indicator(is_in(i, S)), index=i)

note.claim("indicator-form", "The sample mean as a sum over the population",
    X_bar.equals(1 / M * total(xi[i] * x[i], i, 1, N)),
    why="the indicator keeps the members of S and drops the rest", line=65)

note.claim("indicator-mean", "The mean of an indicator",
    E(xi[i]).equals(Pr(is_in(i, S))),
    why="the mean of an indicator is the probability of its event", line=66)

inclusion_probability = note.claim("inclusion-probability", "An index is in the batch with probability M/N",
    Pr(is_in(i, S)).equals(M / N),
    why="C(N−1, M−1) of the C(N, M) subsets hold a given index", line=66)

subset_unbiased = note.claim("subset-unbiased", "The mean over a uniform subset is unbiased",
    chain(E(X_bar))
    .equals(1 / M * total(x[i] * E(xi[i]), i, 1, N), why="only the indicators are random")
    .equals(1 / M * (M / N) * total(x[i], i, 1, N), why="each has mean M/N")
    .equals(x_bar, why="M cancels"),
    line=66)

y = define("y", x[i] - x_bar, index=i)
squares = total(y[i] ** 2, i, 1, N)
pairs = total(total(y[i] * y[j], j, i + 1, N), i, 1, N)

note.claim("deviations-cancel", "The deviations from the mean add up to zero",
    total(y[i], i, 1, N).equals(0),
    why="the values add up to N times their mean", line=67)

note.claim("error-form", "The error as a sum of deviations",
    (X_bar - x_bar).equals(1 / M * total(xi[i] * y[i], i, 1, N)),
    why="exactly M of the indicators are 1", line=67)

drawn_squares = total(xi[i] * y[i] ** 2, i, 1, N)
drawn_pairs = total(total(xi[i] * xi[j] * y[i] * y[j], j, i + 1, N), i, 1, N)

note.claim("squared-error", "The squared error",
    chain((X_bar - x_bar) ** 2)
    .equals(1 / M**2 * total(xi[i] * y[i], i, 1, N) ** 2, why="square the error")
    .equals(1 / M**2 * (drawn_squares + 2 * drawn_pairs), why="multiply out; an indicator is its own square"),
    line=68)

expected_squares = total(E(xi[i]) * y[i] ** 2, i, 1, N)
expected_pairs = total(total(E(xi[i] * xi[j]) * y[i] * y[j], j, i + 1, N), i, 1, N)

note.claim("expected-squared-error", "The variance in terms of the indicators' moments",
    scalar_variance.equals(1 / M**2 * (expected_squares + 2 * expected_pairs)),
    why="only the indicators are random", line=69)

both_drawn = Pr(is_in(i, S), is_in(j, S))
pair_formula = M * (M - 1) / (N * (N - 1))

pair_probability = note.claim("pair-probability", "The probability that two indices are both in the batch",
    chain(both_drawn)
    .equals(binomial(N - 2, M - 2) / binomial(N, M), why="the other M − 2 members come from the other N − 2 indices")
    .equals(pair_formula, why="the factorials cancel"),
    assuming=i.differs_from(j),
    remarks=["M = 1 is included: C(N−2, −1) is 0, and so is the probability."], line=70)

note.claim("pair-moment", "The mean of a product of two indicators",
    chain(E(xi[i] * xi[j]))
    .equals(E(indicator(is_in(i, S), is_in(j, S))), why="the product is 1 just when both are drawn")
    .equals(both_drawn, why="the mean of an indicator is the probability of its event")
    .equals(pair_formula, why="the pair probability"),
    assuming=i.differs_from(j), line=70)

note.claim("moments-substituted", "The variance in terms of squares and pairs",
    scalar_variance.equals(1 / M**2 * (M / N * squares + 2 * pair_formula * pairs)),
    why="put in the inclusion and pair probabilities", line=71)

note.claim("square-of-deviations", "The square of the sum of the deviations",
    chain(total(y[i], i, 1, N) ** 2)
    .equals(squares + 2 * pairs, why="multiplying out gives each square once and each pair twice")
    .equals(0, why="the deviations add up to zero"),
    line=72)

note.claim("pair-sum", "The pairs in terms of the squares",
    pairs.equals(-1 / 2 * squares),
    why="solve the last identity for the pairs", line=72)

note.claim("population-variance", "The population's variance in terms of the deviations",
    S2.equals(1 / (N - 1) * squares),
    why="the definition of the deviations", line=74)

fpc_scalar_formula = 1 / M * (1 - M / N) * S2

fpc_scalar = note.claim("fpc-scalar", "The finite population correction",
    chain(scalar_variance)
    .equals(1 / M**2 * (M / N * squares + 2 * pair_formula * (-1 / 2 * squares)), why="write the pairs as squares")
    .equals(1 / M**2 * (M / N - pair_formula) * squares, why="take out the sum of squares")
    .equals(1 / M**2 * (M / N) * ((N - M) / (N - 1)) * squares, why="bring the bracket to one denominator")
    .equals(1 / M * ((N - M) / N) * (1 / (N - 1)) * squares, why="one M cancels")
    .equals(fpc_scalar_formula, why="the last two factors are S²"),
    headline=True, line="73 and 74")

factor_range = note.claim("factor-range.corrected", "The correction factor lies in [0, 1 − 1/N]",
    all_of(1 - M / N >= 0, 1 - M / N <= 1 - 1 / N),
    assuming=possible_batch,
    why="M runs from 1 to N", line=75)

note.erratum("factor-range", "The range of the correction factor",
    all_of(1 - M / N > 0, 1 - M / N <= 1),
    assuming=possible_batch,
    remark="The interval (0, 1] has both ends wrong: the factor does reach 0, and it never reaches 1.",
    correction=factor_range, severity="misstatement", line=75)

replacement_variance = E((1 / M * total(x[J[k]], k, 1, M) - x_bar) ** 2)
replacement_formula = (N - 1) * S2 / (N * M)

with_replacement = note.claim("replacement-variance.corrected", "The variance with replacement",
    replacement_variance.equals(replacement_formula),
    why="one uniform pick has the variance with divisor N, which is (N − 1)/N of S²", line=75)

note.erratum("replacement-variance", "The variance with replacement is not S²/M",
    replacement_variance.equals(S2 / M),
    remark="S² has the divisor N − 1, so it is larger than the variance of one uniform pick.",
    correction=with_replacement, severity="misstatement", line=75)

scheme_ratio = note.claim("scheme-ratio", "The true ratio of the two schemes is (N − M)/(N − 1)",
    scalar_variance.equals((N - M) / (N - 1) * replacement_variance),
    why="divide one variance by the other", line=75)
