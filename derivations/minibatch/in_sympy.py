"""The boxed identities, derived in SymPy

Each is worked out from the law of the batch for symbolic N, M and d, and only then compared with the printed formula
and with the kernel's closed form. Vectors are written in coordinates. A sum is only ever multiplied out and
collected, and a law gives the mean of each product of random variables.
"""

from sympy import IndexedBase, KroneckerDelta, Sum, Symbol, binomial, combsimp, factor, solve, symbols

from sgdcheck import derive
from sgdcheck.derivations.minibatch import scalar, setting, vector, with_replacement
from sgdcheck.derivations.symbolic import (
    E,
    Expr,
    Random,
    assert_equal,
    closed_form,
    expand_sums,
    in_coordinates,
    moments,
    ratio,
    show,
)

N, M, d, i, j, k = symbols("N M d i j k", integer=True, positive=True)

# With replacement: g[i, k] is coordinate k of the gradient on sample i, and g[k] that on one more sample.
g, true_gradient = IndexedBase(Random("g")), IndexedBase(r"\nabla{F}")
batch_gradient = Sum(g[i, k], (i, 1, M)) / M


def independent(first: Expr, second: Expr = None) -> Expr:
    """The samples have one law, and two different ones are independent."""
    a = g[first.indices[1]]
    if second is None:
        return E(a)
    b, same = g[second.indices[1]], KroneckerDelta(first.indices[0], second.indices[0])
    return same * E(a * b) + (1 - same) * E(a) * E(b)


def unbiased(first: Expr, second: Expr = None) -> Expr:
    """The assumption on one sample's mean. It says nothing of a product."""
    return true_gradient[first.indices] if second is None else E(first * second)


# Without replacement: xi[i] is 1 if the index i is in the batch, and otherwise 0.
xi = IndexedBase(Random("xi"))


def share_holding(count: int) -> Expr:
    """Of all subsets, those that hold `count` given indices: their other members come from the other indices."""
    return binomial(N - count, M - count) / binomial(N, M)


def uniform_subset(first: Expr, second: Expr = None) -> Expr:
    """A product of indicators is 1 just when all are drawn, and an indicator is its own square."""
    one, two = combsimp(share_holding(1)), combsimp(share_holding(2))
    if second is None:
        return one
    same = KroneckerDelta(first.indices[0], second.indices[0])
    return same * one + (1 - same) * two


def unbiasedness() -> None:
    # Expectation is linear.
    linear = expand_sums(E(batch_gradient))
    show(E(batch_gradient), linear)

    # The $M$ samples have one law, so the terms are equal. By assumption, one sample is unbiased.
    one_sample = moments(linear, independent)
    result = moments(one_sample, unbiased)
    show(linear, one_sample, result)

    # The printed formula and the kernel's agree with it, in every coordinate $k$.
    kernel = derive(with_replacement.batch_mean, assuming=with_replacement.unbiased_sample)
    printed = with_replacement.unbiased_formula
    assert_equal(result, printed=in_coordinates(printed, k), kernel=closed_form(kernel, k))
    show(with_replacement.batch_mean, printed)


def variance_with_replacement() -> None:
    # Multiply out the squared norm of the error.
    variance = E(Sum((batch_gradient - true_gradient[k]) ** 2, (k, 1, d)))
    show(variance, expand_sums(variance))

    # Of the $M^2$ pairs of samples, $M$ are a sample with itself. The others are independent, and each is unbiased.
    result = moments(moments(variance, independent), unbiased)
    show(with_replacement.batch_variance, result)

    # Divide by the variance of one sample.
    sample_variance = moments(E(Sum((g[k] - true_gradient[k]) ** 2, (k, 1, d))), unbiased)
    shrinkage = ratio(result, sample_variance)
    show(with_replacement.batch_variance / with_replacement.sample_variance, shrinkage)

    # The printed formula and the kernel's agree with it. The factor is positive, so a bound $\sigma^2$ carries over.
    kernel = derive(with_replacement.batch_variance, assuming=with_replacement.unbiased_sample)
    printed = with_replacement.variance_formula(with_replacement.sample_variance)
    assert_equal(
        result, printed=moments(in_coordinates(printed), unbiased), kernel=moments(closed_form(kernel), unbiased)
    )
    assert shrinkage.is_positive
    assert_equal(shrinkage * Symbol(r"\sigma") ** 2, printed=in_coordinates(with_replacement.variance_bound_formula))
    show(with_replacement.batch_variance, printed)


def pair_probability() -> None:
    # Count the subsets that hold two given indices, and cancel the factorials.
    result = factor(combsimp(share_holding(2)))
    show(scalar.both_drawn, share_holding(2), result)

    # That needs $M \ge 2$. A second route does not: by symmetry all pairs have one probability $p$, and all indices
    # one probability $q$. The indicators add up to $M$, which gives two equations.
    p, q = symbols("p q")
    size = Sum(xi[i], (i, 1, N))

    def symmetric(first: Expr, second: Expr = None) -> Expr:
        return q if second is None else p + (q - p) * KroneckerDelta(first.indices[0], second.indices[0])

    (solution,) = solve([moments(E(size**power), symmetric) - M**power for power in (1, 2)], [p, q], dict=True)
    assert_equal(result, by_symmetry=solution[p])
    show(p, factor(solution[p]))

    # The printed formula and the kernel's agree with it.
    kernel = derive(scalar.both_drawn, assuming=setting.i.differs_from(setting.j))
    assert_equal(result, printed=in_coordinates(scalar.pair_formula), kernel=closed_form(kernel))
    show(scalar.both_drawn, scalar.pair_formula)


def correction_for_scalars() -> None:
    # Write the sample mean with indicators, and multiply out the squared error. Only the indicators are random.
    x = IndexedBase("x")
    population_mean = Sum(x[j], (j, 1, N)) / N
    variance = E((Sum(xi[i] * x[i], (i, 1, N)) / M - population_mean) ** 2)
    show(setting.scalar_variance, expand_sums(variance))

    # The mean of a product of two indicators is the inclusion probability if $i = j$, and else the pair probability.
    show(E(xi[i] * xi[j]), uniform_subset(xi[i], xi[j]))

    # Put these in, and collect the squares and the products.
    result = moments(variance, uniform_subset)
    show(setting.scalar_variance, result)

    # The population's variance is made of the same two sums.
    spread = Sum((x[i] - population_mean) ** 2, (i, 1, N)) / (N - 1)
    show(setting.S2, expand_sums(spread))

    # In the quotient the sums cancel.
    show(setting.scalar_variance / setting.S2, ratio(result, spread))

    # The printed formula and the kernel's agree with it.
    kernel = derive(setting.scalar_variance)
    assert_equal(result, printed=in_coordinates(scalar.fpc_scalar_formula), kernel=closed_form(kernel))
    show(setting.scalar_variance, scalar.fpc_scalar_formula)


def correction_for_vectors() -> None:
    # The population is now $N$ fixed gradients, and the squared norm is a sum over their $d$ coordinates.
    gradients = IndexedBase("g")
    full_gradient = Sum(gradients[j, k], (j, 1, N)) / N
    variance = E(Sum((Sum(xi[i] * gradients[i, k], (i, 1, N)) / M - full_gradient) ** 2, (k, 1, d)))
    show(setting.batch_variance, variance)

    # Multiply out, and put in the indicators' moments.
    result = moments(variance, uniform_subset)
    show(setting.batch_variance, result)

    # Divide by the population's variance. The dimension cancels with the sums.
    spread = Sum((gradients[i, k] - full_gradient) ** 2, (k, 1, d), (i, 1, N)) / (N - 1)
    shrinkage = ratio(result, spread)
    show(setting.batch_variance / setting.spread, shrinkage)

    # The printed formula and the kernel's agree with it, and the printed bound has the same factor.
    kernel = derive(setting.batch_variance)
    assert_equal(result, printed=in_coordinates(vector.fpc_vector_formula), kernel=closed_form(kernel))
    assert_equal(shrinkage * Symbol(r"\sigma") ** 2, printed=in_coordinates(vector.fpc_bound_formula))
    show(setting.batch_variance, vector.fpc_vector_formula)


DERIVATIONS = {
    with_replacement.unbiased: unbiasedness,
    with_replacement.exact_variance: variance_with_replacement,
    scalar.pair_probability: pair_probability,
    scalar.fpc_scalar: correction_for_scalars,
    vector.fpc_vector: correction_for_vectors,
}
