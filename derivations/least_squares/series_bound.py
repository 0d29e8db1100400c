"""The stationary covariance is below a series

Line 50 feeds the inequality for the limit back into itself, again and again. Here the series that results is shown to
converge, and to bound the covariance at every time. The step γ = 1/L must be excluded.
"""

from sgdcheck import Term, block, cite, converges, induction, recursion, series, total

from .averaging import covariance_converges
from .covariance import covariance_recursion
from .setting import (STANDING, C, C_inf, H, I, L, Sigma, bounded_noise, gamma, j, optimality, positive_step, sigma,
    strict_step, t)
from .stationary import M, S_op, T_invertible, T_op, X, inverse_monotone

note = block("least-squares", source="used in line 50", for_all=[t, j])
standing = note.given(STANDING)
strict = standing.given(strict_step)

NOT_AT_THE_BOUNDARY = "The note allows γ = 1/L, and from line 50 on that step must be excluded."

# The t-th power of the operator γ𝒯⁻¹∘𝒮, applied to 𝒯⁻¹∘H
fed_back = recursion("P", t, T_op.inverse(H), lambda P: gamma * T_op.inverse(S_op(P[t - 1])))

below_identity = standing.claim("inverse-below-identity", "The first term of the series is at most I",
    T_op.inverse(H) <= I,
    why="𝒯 takes I to 2H − γH², which is at least H",
    by=[T_invertible, inverse_monotone.at({M: T_op(I) - H})])

fed_back_positive = standing.claim("feedback-positive", "𝒯⁻¹∘𝒮 keeps the PSD order",
    T_op.inverse(S_op(M)) >= 0,
    assuming=M >= 0,
    why="both operators keep the PSD order",
    by=[T_invertible, inverse_monotone.at({M: S_op(M)})])

fed_back_identity = standing.claim("feedback-identity", "𝒯⁻¹∘𝒮 takes I below LI",
    T_op.inverse(S_op(I)) <= L * I,
    why="𝒮 takes I below LH, and the inverse of 𝒯 takes H below I",
    by=[T_invertible, inverse_monotone.at({M: L * H - S_op(I)}), below_identity])

terms_positive = standing.claim("series-terms-positive", "The terms of the series are PSD",
    fed_back[t] >= 0,
    why="H is PSD, and each step keeps the order",
    by=[T_invertible, inverse_monotone.at({M: H}), induction(t), fed_back_positive.at({M: fed_back[t]})])

terms_decay = standing.claim("series-terms-decay", "The terms of the series decay geometrically",
    fed_back[t] <= (gamma * L) ** t * I,
    why="each step keeps the order, and takes I below γLI",
    by=[T_invertible, below_identity, fed_back_identity, induction(t),
        fed_back_positive.at({M: (gamma * L) ** t * I - fed_back[t]})])

first_terms = total(fed_back[t], t, 0, j)

sums_bounded = strict.claim("series-partial-sums", "The partial sums are below those of a geometric series",
    first_terms <= (1 - (gamma * L) ** (j + 1)) / (1 - gamma * L) * I,
    why="add up the geometric bounds",
    by=[terms_decay, induction(j)])

sums_below = strict.claim("series-bounded", "The partial sums of the series have one bound",
    first_terms <= 1 / (1 - gamma * L) * I,
    why="the power that is taken away is positive",
    by=sums_bounded)

sums_increase = standing.claim("series-increases", "The partial sums of the series increase",
    first_terms <= total(fed_back[t], t, 0, j + 1),
    why="the next term is PSD",
    by=[T_invertible, terms_positive.at({t: j + 1})])

fed_back_sum = series(fed_back[t], t)

sum_converges = strict.claim("series-converges", "The series converges",
    converges(fed_back_sum),
    why="its partial sums increase and are bounded",
    by=[T_invertible, sums_increase, sums_below,
        cite("monotone convergence", fed_back_sum.meaning, 1 / (1 - gamma * L) * I)])

sum_fixed = strict.claim("series-fixed-point", "The series is a fixed point",
    fed_back_sum.equals(T_op.inverse(H) + gamma * T_op.inverse(S_op(fed_back_sum))),
    why="the operator moves each term to the next",
    by=[T_invertible, sum_converges])

undone = standing.claim("inverse-undone", "𝒯 undoes its inverse",
    T_op(M).equals(X),
    assuming=M.equals(T_op.inverse(X)),
    why="this is what an inverse is",
    by=T_invertible)

sum_equation = strict.claim("series-equation", "The equation of the series",
    T_op(fed_back_sum).equals(H + gamma * S_op(fed_back_sum)),
    why="apply 𝒯",
    by=[T_invertible, sum_converges, sum_fixed, undone.at({M: fed_back_sum, X: H + gamma * S_op(fed_back_sum)})])

sum_positive = strict.claim("series-positive", "The series is PSD",
    fed_back_sum >= 0,
    why="each term is PSD",
    by=[T_invertible, sum_converges, terms_positive])


def carried(matrix: Term) -> Term:
    """What one step makes of a covariance, before the noise is added."""
    return matrix - gamma * H * matrix - gamma * matrix * H + gamma**2 * S_op(matrix)


step_monotone = note.claim("step-monotone", "A step keeps the PSD order",
    carried(M) >= 0,
    assuming=M >= 0,
    why="it is the mean congruence of M by I − γxxᵀ")

comparison = note.claim("covariance-comparison", "A matrix that a step does not increase bounds every covariance",
    C[t] <= M,
    assuming=[optimality, M >= 0, carried(M) + gamma**2 * Sigma <= M],
    why="the covariance starts below M, and a step keeps the order",
    by=[induction(t), covariance_recursion.at({t: t + 1}), step_monotone.at({M: M - C[t]})])

solution_decreases = note.claim("solution-decreases", "A step does not increase γσ² times a solution of that equation",
    carried(gamma * sigma**2 * M) + gamma**2 * Sigma <= gamma * sigma**2 * M,
    assuming=[positive_step, bounded_noise, M >= 0, T_op(M).equals(H + gamma * S_op(M))],
    why="the gap is γ²(σ²H − Σ) + γ³σ²HMH",
    by=H * M * H >= 0)

series_bound = gamma * sigma**2 * fed_back_sum

below_series = strict.claim("covariance-below-series", "Every covariance is below the series",
    C[t] <= series_bound,
    why="the series solves the equation",
    by=[sum_converges, sum_positive, sum_equation, solution_decreases.at({M: fed_back_sum}),
        comparison.at({M: series_bound})])

strict.claim("stationary-series", "The stationary covariance is below a series",
    C_inf <= gamma * sigma**2 * series(fed_back[t], t),
    why="the series bounds every covariance, and so their limit",
    remarks=["Term t of the series, P, is the t-th power of γ𝒯⁻¹∘𝒮 applied to 𝒯⁻¹∘H.", NOT_AT_THE_BOUNDARY],
    by=[covariance_converges, sum_converges, sum_positive, below_series], source="Variance Bound, line 50")
