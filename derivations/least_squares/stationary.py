"""The stationary covariance

The limit of the covariance solves a linear equation. The note bounds it through two operators on matrices: 𝒮, which
holds the fourth moment, and 𝒯, whose inverse keeps the PSD order.
"""

from sgdcheck import (E, Term, block, chain, cite, converges, define, have, identity, induction, matrices, recursion,
    series, symmetric, tr)

from .averaging import covariance_converges, fixed_point
from .model import curvature, mean_step, rate_range, step_contracts
from .setting import STANDING, C_inf, H, Sigma, d, gamma, j, k, mu, sigma, x

note = block("least-squares", source="Variance Bound")
standing = note.given(STANDING)

stationary_equation = standing.claim("stationary-equation", "The equation of the stationary covariance",
    (H * C_inf + C_inf * H).equals(gamma * E(x * x.T * C_inf * x * x.T) + gamma * Sigma),
    why="cancel the limit in its fixed-point equation, and divide by γ",
    by=fixed_point, line=43)

M = matrices("M", d, d)
S_op = define(r"\mathcal{S}", E(x * x.T * M * x * x.T), of=M, operator=True)
T_op = define(r"\mathcal{T}", H * M + M * H - gamma * H * M * H, of=M, operator=True)
lower, upper = symmetric("M M'", d)

S_monotone = note.claim("fourth-moment-monotone", "𝒮 keeps the PSD order",
    S_op(lower) <= S_op(upper),
    assuming=lower <= upper,
    why="the difference is a mean congruence of M′ − M", line=45)

operator_equation = standing.claim("operator-equation", "The stationary equation, with operators",
    T_op(C_inf).equals(gamma * S_op(C_inf) + gamma * Sigma - gamma * H * C_inf * H),
    why="take γHCH from both sides of the stationary equation",
    by=stationary_equation, line=46)

note.claim("operator-factors", "I − γ𝒯 is a congruence",
    (M - gamma * T_op(M)).equals(mean_step * M * mean_step),
    why="multiply out", line=47)

# The k-th power of the operator I - γ𝒯, applied to M
power = recursion("R", k, M, lambda R: R[k - 1] - gamma * T_op(R[k - 1]))
sandwich = mean_step**k * M * mean_step**k

operator_powers = note.lemma("operator-powers", "R, the k-th power of I − γ𝒯 applied to M",
    power[k].equals(sandwich),
    why="apply the congruence k times", for_all=k, used_in="line 48")

sandwiches, operator_terms = series(sandwich, k), series(power[k], k)

X = matrices("X", d, d)
rate = 1 - gamma * mu


def squared(matrix: Term) -> Term:
    """The squared Frobenius norm."""
    return tr(matrix.T * matrix)


one_side_shrinks = standing.lemma("one-side-shrinks", "The mean step shrinks a matrix",
    squared(mean_step * X) <= rate * squared(X),
    why="the mean step contracts every column",
    by=step_contracts, used_in="line 48")

operator_shrinks = standing.lemma("operator-shrinks", "The operator I − γ𝒯 is a contraction",
    squared(X - gamma * T_op(X)) <= rate**2 * squared(X),
    why="I − γ𝒯 puts the mean step on either side",
    by=[rate_range, one_side_shrinks.at({X: X * mean_step}), one_side_shrinks.at({X: X.T})], used_in="line 48")

no_kernel = standing.lemma("operator-coercive", "𝒯 is positive definite",
    tr(X.T * T_op(X)) >= mu * squared(X),
    why="𝒯 takes X to HX(I − γH) + XH, and the first part pairs two PSD matrices",
    by=[have(mean_step >= 0, by=curvature), tr(X.T * H * X * mean_step) >= 0, tr(X * H * X.T) >= mu * squared(X)],
    used_in="line 48")

T_invertible = standing.lemma("operator-invertible", "𝒯 is invertible",
    T_op.is_invertible(),
    why="it takes only 0 to 0, and the space of matrices has a finite dimension",
    by=[no_kernel, cite("injective", T_op.is_invertible())], used_in="lines 48 to 51")

terms_converge = standing.lemma("operator-series-converges", "The Neumann series of 𝒯 converges",
    converges(operator_terms),
    why="each term is smaller than the last by a fixed factor",
    by=[rate_range, operator_shrinks.at({X: power[k]}), cite("ratio test", operator_terms, rate**2)], used_in="line 48")

sandwiches_converge = standing.lemma("congruences-converge", "The series of congruences converges",
    converges(sandwiches),
    why="it is the Neumann series, term for term",
    by=[terms_converge, operator_powers, sandwiches.equals(operator_terms)], used_in="lines 48 and 51")

neumann_inverse = standing.lemma("inverse-series", "The inverse of 𝒯 as a series",
    T_op.inverse(M).equals(gamma * operator_terms),
    why="the series is its first term plus I − γ𝒯 of itself, so 𝒯 takes it to M/γ",
    by=[T_invertible, terms_converge, operator_terms.equals(M + operator_terms - gamma * T_op(operator_terms))],
    used_in="lines 48 to 51")

operator_series = standing.claim("operator-argument.corrected", "The inverse of 𝒯, applied to a matrix",
    chain(T_op.inverse(M))
    .equals(gamma * series(power[k], k), why="the Neumann series", by=neumann_inverse)
    .equals(gamma * series(sandwich, k), why="each power is a congruence", by=[sandwiches_converge, operator_powers]),
    by=terms_converge, line=48)

# With no argument, an operator on d × d matrices is itself a d² × d² matrix.
T_alone = matrices(r"\mathcal{T}", d**2, d**2)

standing.erratum("operator-argument", "An operator equal to a matrix",
    (gamma * series((identity(d**2) - gamma * T_alone) ** k, k)).equals(gamma * series(sandwich, k)),
    remark="The left side is an operator, and the right side is its value at a matrix M.",
    correction=operator_series, line=48)

inverse_monotone = standing.claim("inverse-monotone", "The inverse of 𝒯 keeps the PSD order",
    T_op.inverse(M) >= 0,
    assuming=M >= 0,
    why="it is a sum of congruences",
    by=[terms_converge, neumann_inverse, have(power[j] >= 0, by=induction(j)), operator_terms >= 0], line=48)

feedback = gamma * T_op.inverse(S_op(C_inf))

stationary_inequality = standing.claim("stationary-inequality", "An inequality for the stationary covariance",
    chain(C_inf)
    .at_most(feedback + gamma * T_op.inverse(Sigma) - gamma * T_op.inverse(H * C_inf * H),
        why="apply the inverse of 𝒯 to the equation; the two sides are in fact equal", by=operator_equation)
    .at_most(feedback + gamma * T_op.inverse(Sigma),
        why="the term that is dropped is positive semidefinite",
        by=[covariance_converges, C_inf >= 0, inverse_monotone.at({M: H * C_inf * H})])
    .at_most(feedback + gamma * sigma**2 * T_op.inverse(H),
        why="Σ is at most σ²H", by=[covariance_converges, inverse_monotone.at({M: sigma**2 * H - Sigma})]),
    by=T_invertible, line=49)
