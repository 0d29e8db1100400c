"""Bias and variance

The error w − w* follows a linear recursion, driven by ξ, the gradient of a sample's loss at w*. So it is the sum of two
processes: b, which starts from the initial error and has no noise, and v, which starts from zero and has all of it.
The note writes w − w* for each of the three.
"""

from sgdcheck import E, block, chain, define, joint, norm, product, replacing, sqrt, total

from .setting import (STANDING, B, H, I, Sigma, Sigma_at, b, d, gamma, j, k, optimality, point, risk, t, v, w, w0,
    w_star, x, xi, y)

note = block("least-squares", source="Risk Bound Decomposition", for_all=t)
optimal = note.given(optimality)
standing = note.given(STANDING)

loss = define(r"\ell", 1 / 2 * (y[t] - x[t].T * point) ** 2, index=t, of=point)

note.claim("noise-gradient", "The noise is a sample's gradient at w*",
    loss[t].gradient(w_star).equals(xi[t]),
    why="differentiate one sample's loss", line=15)

optimal.claim("noise-centred", "The noise has mean zero",
    E(xi[t]).equals(0),
    why="this is the optimality condition", line=15)

note.claim("noise-covariance", "The noise has the covariance Σ at every step",
    Sigma_at[t].equals(Sigma),
    why="every sample has the same law", line="16 and 17")

error, last_error = w[t] - w_star, w[t - 1] - w_star
explicit_step = last_error - gamma * x[t] * (x[t].T * w[t - 1] - y[t])

error_recursion = note.claim("error-recursion", "The recursion of the error",
    chain(error)
    .equals(last_error - gamma * loss[t].gradient(w[t - 1]), why="one step of SGD")
    .equals(explicit_step, why="differentiate one sample's loss")
    .equals((I - gamma * x[t] * x[t].T) * last_error - gamma * xi[t], why="add and take away the gradient at w*")
    .equals(B[t] * last_error - gamma * xi[t], why="the definition of B"),
    line="18 and 19")

gradient_step = note.claim("gradient-point.corrected", "The step, with its gradient at the previous iterate",
    error.equals(last_error - gamma * loss[t].gradient(w[t - 1])),
    why="SGD takes the gradient at the point that it leaves", line=18)

step_as_printed = last_error - gamma * loss[t].gradient(w[t])

standing.erratum("gradient-point", "The gradient at the wrong iterate",
    error.equals(step_as_printed),
    remark="The gradient is taken at the new iterate, which would make the method implicit.",
    correction=gradient_step, line=18)

standing.erratum("gradient-point.next-link", "The link after the wrong gradient",
    step_as_printed.equals(explicit_step),
    remark="The next link goes back to the gradient at the previous iterate.", correction=error_recursion, line=18)

carried_noise = total(product(B[k], k, j + 1, t, descending=True) * xi[j], j, 1, t)

unrolled = note.claim("product-range.corrected", "The recursion, unrolled",
    error.equals(product(B[k], k, 1, t, descending=True) * (w0 - w_star) - gamma * carried_noise),
    why="by induction: each step multiplies all that came before by its B, and adds its own noise", line=20)

standing.erratum("product-range", "A product that runs down to sample 0",
    error.equals(product(B[k], k, 0, t, descending=True) * (w0 - w_star) - gamma * carried_noise),
    remark="The product has one factor too many: the first sample has the index 1.", correction=unrolled, line=20)

# Any two random vectors, however they depend on each other
first, second = joint({"u": d, "v": d})
first_square, second_square = E(first.T * H * first), E(second.T * H * second)

cauchy_schwarz = note.claim("cauchy-schwarz", "The Cauchy–Schwarz inequality",
    E(first.T * H * second) ** 2 <= first_square * second_square,
    why="the Cauchy–Schwarz inequality, for the mean of the H inner product",
    remarks=["This is true with the square outside the expectation, as here, and false with it inside."], line=21)

note.claim("sum-of-two", "The mean square of a sum of two",
    chain(E((first + second).T * H * (first + second)))
    .at_most((sqrt(first_square) + sqrt(second_square)) ** 2, why="bound the cross term", by=cauchy_schwarz)
    .at_most(2 * first_square + 2 * second_square, why="(a + b)² is at most 2a² + 2b²"),
    line=22)

error_splits = note.lemma("error-splits", "The error is the sum of its two parts",
    error.equals(b[t] + v[t]),
    why="by induction: both sides start alike and follow the same recursion", used_in="line 23")

from_optimum = define(r"\tilde{w}", replacing(w[t], {w0: w_star}), index=t)

note.lemma("started-at-optimum", "v is the error of w̃, which is SGD started at w*",
    (from_optimum[t] - w_star).equals(v[t]),
    why="by induction: both sides start at zero and follow the same recursion", used_in="line 23")

two_terms = E(norm(b[t], H) ** 2) + E(norm(v[t], H) ** 2)

bias_variance = optimal.claim("bias-variance", "The expected excess risk is at most a bias term plus a variance term",
    chain(E(risk(w[t])) - risk(w_star))
    .equals(1 / 2 * E(norm(error, H) ** 2), why="the excess risk, at the iterate")
    .equals(1 / 2 * E(norm(b[t] + v[t], H) ** 2), why="split the error", by=error_splits)
    .at_most(two_terms, why="the difference is half the mean square of b − v"),
    line=23)

standing.erratum("risk-expectation", "No expectation on the risk",
    risk(w[t]) - risk(w_star) <= two_terms,
    remark="The risk of an iterate is random. Only its expectation is bounded: a rare sample can take it far higher.",
    correction=bias_variance, line=23)
