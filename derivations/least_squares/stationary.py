"""The stationary covariance

The limit of the covariance solves a linear equation. The note bounds it through two operators on matrices: 𝒮, which
holds the fourth moment, and 𝒯, whose inverse keeps the PSD order. From line 50 on the step γ = 1/L must be excluded.
"""

from sgdcheck import (
    E,
    Term,
    chain,
    cite,
    claim,
    converges,
    define,
    erratum,
    have,
    identity,
    induction,
    matrices,
    norm,
    recursion,
    series,
    symmetric,
    total,
    tr,
)

from . import bounds
from .averaging import average_variance, covariance_converges, fixed_point, neumann_series, powers, powers_converge
from .covariance import covariance_recursion, sharp_covariance_bound
from .model import curvature, mean_step, rate_range, step_contracts, step_powers, weighted_powers
from .setting import (
    STANDING,
    C,
    C_inf,
    H,
    I,
    L,
    Sigma,
    T,
    bounded_noise,
    d,
    fourth_moment,
    gamma,
    j,
    k,
    mu,
    optimality,
    positive_step,
    sigma,
    small_step,
    strict_step,
    t,
    v_average,
    x,
)

NOT_AT_THE_BOUNDARY = "The note allows γ = 1/L, and from line 50 on that step must be excluded."

stationary_equation = claim(
    "least-squares.stationary-equation",
    (H * C_inf + C_inf * H).equals(gamma * E(x * x.T * C_inf * x * x.T) + gamma * Sigma),
    assuming=STANDING,
    by=fixed_point,
    why="cancel the limit in its fixed-point equation, and divide by γ",
    title="The equation of the stationary covariance",
    source="Variance Bound, line 43",
)

M = matrices("M", d, d)
S_op = define(r"\mathcal{S}", E(x * x.T * M * x * x.T), of=M, operator=True)
T_op = define(r"\mathcal{T}", H * M + M * H - gamma * H * M * H, of=M, operator=True)
lower, upper = symmetric("M M'", d)

S_monotone = claim(
    "least-squares.fourth-moment-monotone",
    S_op(lower) <= S_op(upper),
    assuming=lower <= upper,
    why="the difference is a mean congruence of M′ − M",
    title="𝒮 keeps the PSD order",
    source="Variance Bound, line 45",
)

operator_equation = claim(
    "least-squares.operator-equation",
    T_op(C_inf).equals(gamma * S_op(C_inf) + gamma * Sigma - gamma * H * C_inf * H),
    assuming=STANDING,
    by=stationary_equation,
    why="take γHCH from both sides of the stationary equation",
    title="The stationary equation, with operators",
    source="Variance Bound, line 46",
)

claim(
    "least-squares.operator-factors",
    (M - gamma * T_op(M)).equals(mean_step * M * mean_step),
    why="multiply out",
    title="I − γ𝒯 is a congruence",
    source="Variance Bound, line 47",
)

# The k-th power of the operator I - γ𝒯, applied to M
power = recursion("R", k, M, lambda R: R[k - 1] - gamma * T_op(R[k - 1]))
sandwich = mean_step**k * M * mean_step**k

operator_powers = claim(
    "least-squares.operator-powers",
    power[k].equals(sandwich),
    for_all=k,
    why="apply the congruence k times",
    title="R, the k-th power of I − γ𝒯 applied to M",
    source="used in line 48",
)

sandwiches, operator_terms = series(sandwich, k), series(power[k], k)

X = matrices("X", d, d)
rate = 1 - gamma * mu


def squared(matrix: Term) -> Term:
    """The squared Frobenius norm."""
    return tr(matrix.T * matrix)


one_side_shrinks = claim(
    "least-squares.one-side-shrinks",
    squared(mean_step * X) <= rate * squared(X),
    assuming=STANDING,
    by=step_contracts,
    why="the mean step contracts every column",
    title="The mean step shrinks a matrix",
    source="used in line 48",
)

operator_shrinks = claim(
    "least-squares.operator-shrinks",
    squared(X - gamma * T_op(X)) <= rate**2 * squared(X),
    assuming=STANDING,
    by=[rate_range, one_side_shrinks.at({X: X * mean_step}), one_side_shrinks.at({X: X.T})],
    why="I − γ𝒯 puts the mean step on either side",
    title="The operator I − γ𝒯 is a contraction",
    source="used in line 48",
)

no_kernel = claim(
    "least-squares.operator-coercive",
    tr(X.T * T_op(X)) >= mu * squared(X),
    assuming=STANDING,
    by=[have(mean_step >= 0, by=curvature), tr(X.T * H * X * mean_step) >= 0, tr(X * H * X.T) >= mu * squared(X)],
    why="𝒯 takes X to HX(I − γH) + XH, and the first part pairs two PSD matrices",
    title="𝒯 is positive definite",
    source="used in line 48",
)

T_invertible = claim(
    "least-squares.operator-invertible",
    T_op.is_invertible(),
    assuming=STANDING,
    by=[no_kernel, cite("injective", T_op.is_invertible())],
    why="it takes only 0 to 0, and the space of matrices has a finite dimension",
    title="𝒯 is invertible",
    source="used in lines 48 to 51",
)

terms_converge = claim(
    "least-squares.operator-series-converges",
    converges(operator_terms),
    assuming=STANDING,
    by=[rate_range, operator_shrinks.at({X: power[k]}), cite("ratio test", operator_terms, rate**2)],
    why="each term is smaller than the last by a fixed factor",
    title="The Neumann series of 𝒯 converges",
    source="used in line 48",
)

sandwiches_converge = claim(
    "least-squares.congruences-converge",
    converges(sandwiches),
    assuming=STANDING,
    by=[terms_converge, operator_powers, sandwiches.equals(operator_terms)],
    why="it is the Neumann series, term for term",
    title="The series of congruences converges",
    source="used in lines 48 and 51",
)

neumann_inverse = claim(
    "least-squares.inverse-series",
    T_op.inverse(M).equals(gamma * operator_terms),
    assuming=STANDING,
    by=[T_invertible, terms_converge, operator_terms.equals(M + operator_terms - gamma * T_op(operator_terms))],
    why="the series is its first term plus I − γ𝒯 of itself, so 𝒯 takes it to M/γ",
    title="The inverse of 𝒯 as a series",
    source="used in lines 48 to 51",
)

operator_series = claim(
    "least-squares.operator-argument.corrected",
    chain(T_op.inverse(M))
    .equals(gamma * series(power[k], k), why="the Neumann series", by=neumann_inverse)
    .equals(gamma * series(sandwich, k), why="each power is a congruence", by=[sandwiches_converge, operator_powers]),
    assuming=STANDING,
    by=terms_converge,
    title="The inverse of 𝒯, applied to a matrix",
    source="Variance Bound, line 48",
)

# With no argument, an operator on d × d matrices is itself a d² × d² matrix.
T_alone = matrices(r"\mathcal{T}", d**2, d**2)

erratum(
    "least-squares.operator-argument",
    (gamma * series((identity(d**2) - gamma * T_alone) ** k, k)).equals(gamma * series(sandwich, k)),
    assuming=STANDING,
    remark="The left side is an operator, and the right side is its value at a matrix M.",
    correction=operator_series,
    title="An operator equal to a matrix",
    source="Variance Bound, line 48",
)

inverse_monotone = claim(
    "least-squares.inverse-monotone",
    T_op.inverse(M) >= 0,
    assuming=[*STANDING, M >= 0],
    by=[terms_converge, neumann_inverse, have(power[j] >= 0, by=induction(j)), operator_terms >= 0],
    why="it is a sum of congruences",
    title="The inverse of 𝒯 keeps the PSD order",
    source="Variance Bound, line 48",
)

feedback = gamma * T_op.inverse(S_op(C_inf))

stationary_inequality = claim(
    "least-squares.stationary-inequality",
    chain(C_inf)
    .at_most(
        feedback + gamma * T_op.inverse(Sigma) - gamma * T_op.inverse(H * C_inf * H),
        why="apply the inverse of 𝒯 to the equation; the two sides are in fact equal",
        by=operator_equation,
    )
    .at_most(
        feedback + gamma * T_op.inverse(Sigma),
        why="the term that is dropped is positive semidefinite",
        by=[covariance_converges, C_inf >= 0, inverse_monotone.at({M: H * C_inf * H})],
    )
    .at_most(
        feedback + gamma * sigma**2 * T_op.inverse(H),
        why="Σ is at most σ²H",
        by=[covariance_converges, inverse_monotone.at({M: sigma**2 * H - Sigma})],
    ),
    assuming=STANDING,
    by=T_invertible,
    title="An inequality for the stationary covariance",
    source="Variance Bound, line 49",
)

# The t-th power of the operator γ𝒯⁻¹∘𝒮, applied to 𝒯⁻¹∘H
fed_back = recursion("P", t, T_op.inverse(H), lambda P: gamma * T_op.inverse(S_op(P[t - 1])))

below_identity = claim(
    "least-squares.inverse-below-identity",
    T_op.inverse(H) <= I,
    assuming=STANDING,
    by=[T_invertible, inverse_monotone.at({M: T_op(I) - H})],
    why="𝒯 takes I to 2H − γH², which is at least H",
    title="The first term of the series is at most I",
    source="used in line 50",
)

fed_back_positive = claim(
    "least-squares.feedback-positive",
    T_op.inverse(S_op(M)) >= 0,
    assuming=[*STANDING, M >= 0],
    by=[T_invertible, inverse_monotone.at({M: S_op(M)})],
    why="both operators keep the PSD order",
    title="𝒯⁻¹∘𝒮 keeps the PSD order",
    source="used in line 50",
)

fed_back_identity = claim(
    "least-squares.feedback-identity",
    T_op.inverse(S_op(I)) <= L * I,
    assuming=STANDING,
    by=[T_invertible, inverse_monotone.at({M: L * H - S_op(I)}), below_identity],
    why="𝒮 takes I below LH, and the inverse of 𝒯 takes H below I",
    title="𝒯⁻¹∘𝒮 takes I below LI",
    source="used in line 50",
)

terms_positive = claim(
    "least-squares.series-terms-positive",
    fed_back[t] >= 0,
    assuming=STANDING,
    for_all=t,
    by=[T_invertible, inverse_monotone.at({M: H}), induction(t), fed_back_positive.at({M: fed_back[t]})],
    why="H is PSD, and each step keeps the order",
    title="The terms of the series are PSD",
    source="used in line 50",
)

terms_decay = claim(
    "least-squares.series-terms-decay",
    fed_back[t] <= (gamma * L) ** t * I,
    assuming=STANDING,
    for_all=t,
    by=[
        T_invertible,
        below_identity,
        fed_back_identity,
        induction(t),
        fed_back_positive.at({M: (gamma * L) ** t * I - fed_back[t]}),
    ],
    why="each step keeps the order, and takes I below γLI",
    title="The terms of the series decay geometrically",
    source="used in line 50",
)

first_terms = total(fed_back[t], t, 0, j)

sums_bounded = claim(
    "least-squares.series-partial-sums",
    first_terms <= (1 - (gamma * L) ** (j + 1)) / (1 - gamma * L) * I,
    assuming=[*STANDING, strict_step],
    for_all=j,
    by=[terms_decay, induction(j)],
    why="add up the geometric bounds",
    title="The partial sums are below those of a geometric series",
    source="used in line 50",
)

sums_below = claim(
    "least-squares.series-bounded",
    first_terms <= 1 / (1 - gamma * L) * I,
    assuming=[*STANDING, strict_step],
    for_all=j,
    by=sums_bounded.at({j: j}),
    why="the power that is taken away is positive",
    title="The partial sums of the series have one bound",
    source="used in line 50",
)

sums_increase = claim(
    "least-squares.series-increases",
    first_terms <= total(fed_back[t], t, 0, j + 1),
    assuming=STANDING,
    for_all=j,
    by=[T_invertible, terms_positive.at({t: j + 1})],
    why="the next term is PSD",
    title="The partial sums of the series increase",
    source="used in line 50",
)

fed_back_sum = series(fed_back[t], t)

sum_converges = claim(
    "least-squares.series-converges",
    converges(fed_back_sum),
    assuming=[*STANDING, strict_step],
    by=[
        T_invertible,
        sums_increase,
        sums_below,
        cite("monotone convergence", fed_back_sum.meaning, 1 / (1 - gamma * L) * I),
    ],
    why="its partial sums increase and are bounded",
    title="The series converges",
    source="used in line 50",
)

sum_fixed = claim(
    "least-squares.series-fixed-point",
    fed_back_sum.equals(T_op.inverse(H) + gamma * T_op.inverse(S_op(fed_back_sum))),
    assuming=[*STANDING, strict_step],
    by=[T_invertible, sum_converges],
    why="the operator moves each term to the next",
    title="The series is a fixed point",
    source="used in line 50",
)

undone = claim(
    "least-squares.inverse-undone",
    T_op(M).equals(X),
    assuming=[*STANDING, M.equals(T_op.inverse(X))],
    by=T_invertible,
    why="this is what an inverse is",
    title="𝒯 undoes its inverse",
    source="used in line 50",
)

sum_equation = claim(
    "least-squares.series-equation",
    T_op(fed_back_sum).equals(H + gamma * S_op(fed_back_sum)),
    assuming=[*STANDING, strict_step],
    by=[T_invertible, sum_converges, sum_fixed, undone.at({M: fed_back_sum, X: H + gamma * S_op(fed_back_sum)})],
    why="apply 𝒯",
    title="The equation of the series",
    source="used in line 50",
)

sum_positive = claim(
    "least-squares.series-positive",
    fed_back_sum >= 0,
    assuming=[*STANDING, strict_step],
    by=[T_invertible, sum_converges, terms_positive],
    why="each term is PSD",
    title="The series is PSD",
    source="used in line 50",
)


def carried(matrix: Term) -> Term:
    """What one step makes of a covariance, before the noise is added."""
    return matrix - gamma * H * matrix - gamma * matrix * H + gamma**2 * S_op(matrix)


step_monotone = claim(
    "least-squares.step-monotone",
    carried(M) >= 0,
    assuming=M >= 0,
    why="it is the mean congruence of M by I − γxxᵀ",
    title="A step keeps the PSD order",
    source="used in line 50",
)

comparison = claim(
    "least-squares.covariance-comparison",
    C[t] <= M,
    assuming=[optimality, M >= 0, carried(M) + gamma**2 * Sigma <= M],
    for_all=t,
    by=[induction(t), covariance_recursion.at({t: t + 1}), step_monotone.at({M: M - C[t]})],
    why="the covariance starts below M, and a step keeps the order",
    title="A matrix that a step does not increase bounds every covariance",
    source="used in line 50",
)

solution_decreases = claim(
    "least-squares.solution-decreases",
    carried(gamma * sigma**2 * M) + gamma**2 * Sigma <= gamma * sigma**2 * M,
    assuming=[positive_step, bounded_noise, M >= 0, T_op(M).equals(H + gamma * S_op(M))],
    by=H * M * H >= 0,
    why="the gap is γ²(σ²H − Σ) + γ³σ²HMH",
    title="A step does not increase γσ² times a solution of that equation",
    source="used in line 50",
)

series_bound = gamma * sigma**2 * fed_back_sum

below_series = claim(
    "least-squares.covariance-below-series",
    C[t] <= series_bound,
    assuming=[*STANDING, strict_step],
    for_all=t,
    by=[
        sum_converges,
        sum_positive,
        sum_equation,
        solution_decreases.at({M: fed_back_sum}),
        comparison.at({M: series_bound}),
    ],
    why="the series solves the equation",
    title="Every covariance is below the series",
    source="used in line 50",
)

claim(
    "least-squares.stationary-series",
    C_inf <= gamma * sigma**2 * series(fed_back[t], t),
    assuming=[*STANDING, strict_step],
    by=[covariance_converges, sum_converges, sum_positive, below_series],
    why="the series bounds every covariance, and so their limit",
    title="The stationary covariance is below a series",
    source="Variance Bound, line 50",
    remarks=["Term t of the series, P, is the t-th power of γ𝒯⁻¹∘𝒮 applied to 𝒯⁻¹∘H.", NOT_AT_THE_BOUNDARY],
)

with_exponent = claim(
    "least-squares.series-exponent.corrected",
    T_op.inverse(H).equals(gamma * series(mean_step**k * H * mean_step**k, k)),
    assuming=STANDING,
    by=[terms_converge.at({M: H}), sandwiches_converge.at({M: H}), operator_series.at({M: H})],
    why="the series for the inverse, at M = H",
    title="The series, with both its exponents",
    source="Variance Bound, line 51",
)

even_powers = gamma * series(mean_step ** (2 * k) * H, k)

sandwiched_H = (mean_step**k * H * mean_step**k).equals(mean_step ** (2 * k) * H)

weighted_converges = claim(
    "least-squares.weighted-series-converges",
    converges(series(mean_step**k * H, k)),
    assuming=STANDING,
    by=[powers_converge, series(mean_step**k * H, k).equals(powers * H)],
    why="its partial sums are those of the geometric series, times H",
    title="The geometric series, times H, converges",
    source="used in line 51",
)

even_converges = claim(
    "least-squares.even-powers-converge",
    converges(series(mean_step ** (2 * k) * H, k)),
    assuming=STANDING,
    by=[
        sandwiches_converge.at({M: H}),
        have(sandwiched_H, by=induction(k)),
        series(mean_step ** (2 * k) * H, k).equals(series(mean_step**k * H * mean_step**k, k)),
    ],
    why="it is the series of congruences at H, term for term",
    title="The series of the even powers converges",
    source="used in line 51",
)

all_powers = claim(
    "least-squares.weighted-series",
    (gamma * series(mean_step**k * H, k)).equals(I),
    assuming=STANDING,
    by=[powers_converge, weighted_converges, series(mean_step**k * H, k).equals(powers * H), neumann_series],
    why="the series of the powers is the inverse of γH",
    title="The geometric series, times H",
    source="used in line 51",
)

odd_powers = claim(
    "least-squares.odd-powers",
    mean_step ** (2 * j + 1) * H >= 0,
    assuming=STANDING,
    for_all=j,
    by=weighted_powers.at({k: 2 * j + 1}),
    why="a case of the lemma for all powers",
    title="H times an odd power of the mean step is PSD",
    source="used in line 51",
)

even_partial_sums = claim(
    "least-squares.even-partial-sums",
    gamma * total(mean_step ** (2 * k) * H, k, 0, j) <= I - mean_step ** (2 * j + 1),
    assuming=STANDING,
    for_all=j,
    by=[induction(j), odd_powers],
    why="with the odd powers put in, the sum telescopes",
    title="The partial sums of the even powers",
    source="used in line 51",
)

even_below_identity = claim(
    "least-squares.even-below-identity",
    gamma * total(mean_step ** (2 * k) * H, k, 0, j) <= I,
    assuming=STANDING,
    for_all=j,
    by=[even_partial_sums.at({j: j}), step_powers.at({k: 2 * j + 1})],
    why="the power that is taken away is PSD",
    title="The partial sums of the even powers are at most I",
    source="used in line 51",
)

collected = claim(
    "least-squares.even-powers",
    (gamma * series(mean_step**k * H * mean_step**k, k)).equals(even_powers),
    assuming=STANDING,
    by=[sandwiches_converge.at({M: H}), even_converges, have(sandwiched_H, by=induction(k))],
    why="H commutes with I − γH",
    title="The series for the inverse at H, in even powers",
    source="Variance Bound, line 51",
)

claim(
    "least-squares.inverse-bound",
    chain(even_powers)
    .at_most(
        gamma * series(mean_step**k * H, k),
        why="the odd powers add to it",
        by=all_powers,
    )
    .equals(I, why="sum the geometric series", by=all_powers),
    assuming=STANDING,
    by=[even_converges, even_below_identity, even_powers <= I],
    title="The inverse at H is at most I",
    source="Variance Bound, line 51",
)

series_as_printed = gamma * series(mean_step**k * H * mean_step, k)

printed_converges = claim(
    "least-squares.printed-series-converges",
    converges(series(mean_step**k * H * mean_step, k)),
    assuming=STANDING,
    by=[powers_converge, series(mean_step**k * H * mean_step, k).equals(powers * H * mean_step)],
    why="its partial sums are those of the geometric series, times a fixed matrix",
    title="The series as printed converges",
    source="Variance Bound, line 51",
)

erratum(
    "least-squares.series-exponent",
    T_op.inverse(H).equals(series_as_printed),
    assuming=STANDING,
    by=[T_invertible, printed_converges],
    remark="The last factor lacks its exponent k.",
    correction=with_exponent,
    title="A lost exponent in the series",
    source="Variance Bound, line 51",
)

erratum(
    "least-squares.series-exponent.next-link",
    series_as_printed.equals(even_powers),
    assuming=STANDING,
    by=[printed_converges, even_converges],
    remark="The next link counts the exponent that was lost.",
    correction=collected,
    title="The link after the lost exponent",
    source="Variance Bound, line 51",
)

claim(
    "least-squares.fourth-moment-operator",
    S_op(I) <= L * H,
    assuming=fourth_moment,
    why="this is the fourth-moment assumption",
    title="𝒮 takes I below LH",
    source="Variance Bound, line 52",
)

geometric = series((gamma * L) ** t * I, t)

geometric_converges = claim(
    "least-squares.geometric-converges",
    converges(geometric),
    assuming=[positive_step, small_step, strict_step],
    by=cite("ratio test", geometric, (gamma * L) ** 2),
    why="its ratio γL lies between 0 and 1",
    title="The geometric series of γL converges",
    source="used in line 53",
)

stationary_bound = claim(
    "least-squares.stationary-bound",
    chain(C_inf)
    .at_most(
        gamma * sigma**2 * geometric,
        why="the sharper bound holds at every time, and so in the limit",
        by=[covariance_converges, sharp_covariance_bound],
    )
    .equals(bounds.covariance * I, why="sum the geometric series"),
    assuming=[*STANDING, strict_step],
    by=geometric_converges,
    title="The bound on the stationary covariance",
    source="Variance Bound, line 53",
    remarks=[NOT_AT_THE_BOUNDARY],
)

variance_bound = claim(
    "least-squares.variance-bound",
    E(norm(v_average[T], H) ** 2) <= bounds.variance,
    assuming=[*STANDING, strict_step],
    for_all=T,
    by=[
        covariance_converges,
        have(tr(C_inf) <= bounds.covariance * d, by=stationary_bound),
        average_variance.at({T: T}),
    ],
    why="take the trace of the bound on the stationary covariance",
    title="The bound on the variance term",
    source="Variance Bound, line 54",
    remarks=[NOT_AT_THE_BOUNDARY],
    headline=True,
)
