"""Bias and variance

The error w − w* follows a linear recursion, driven by ξ, the gradient of a sample's loss at w*. So it is the sum of two
processes: b, which starts from the initial error and has no noise, and v, which starts from zero and has all of it.
The note writes w − w* for each of the three.
"""

from sgdcheck import E, chain, claim, define, erratum, joint, norm, product, replacing, sqrt, total

from .setting import (
    STANDING,
    B,
    H,
    I,
    Sigma,
    Sigma_at,
    b,
    d,
    gamma,
    j,
    k,
    optimality,
    point,
    risk,
    t,
    v,
    w,
    w0,
    w_star,
    x,
    xi,
    y,
)

loss = define(r"\ell", 1 / 2 * (y[t] - x[t].T * point) ** 2, index=t, of=point)

claim(
    "least-squares.noise-gradient",
    loss[t].gradient(w_star).equals(xi[t]),
    for_all=t,
    why="differentiate one sample's loss",
    title="The noise is a sample's gradient at w*",
    source="Risk Bound Decomposition, line 15",
)

claim(
    "least-squares.noise-centred",
    E(xi[t]).equals(0),
    assuming=optimality,
    for_all=t,
    why="this is the optimality condition",
    title="The noise has mean zero",
    source="Risk Bound Decomposition, line 15",
)

claim(
    "least-squares.noise-covariance",
    Sigma_at[t].equals(Sigma),
    for_all=t,
    why="every sample has the same law",
    title="The noise has the covariance Σ at every step",
    source="Risk Bound Decomposition, lines 16 and 17",
)

error, last_error = w[t] - w_star, w[t - 1] - w_star
explicit_step = last_error - gamma * x[t] * (x[t].T * w[t - 1] - y[t])

error_recursion = claim(
    "least-squares.error-recursion",
    chain(error)
    .equals(last_error - gamma * loss[t].gradient(w[t - 1]), why="one step of SGD")
    .equals(explicit_step, why="differentiate one sample's loss")
    .equals((I - gamma * x[t] * x[t].T) * last_error - gamma * xi[t], why="add and take away the gradient at w*")
    .equals(B[t] * last_error - gamma * xi[t], why="the definition of B"),
    for_all=t,
    title="The recursion of the error",
    source="Risk Bound Decomposition, lines 18 and 19",
)

gradient_step = claim(
    "least-squares.gradient-point.corrected",
    error.equals(last_error - gamma * loss[t].gradient(w[t - 1])),
    for_all=t,
    why="SGD takes the gradient at the point that it leaves",
    title="The step, with its gradient at the previous iterate",
    source="Risk Bound Decomposition, line 18",
)

step_as_printed = last_error - gamma * loss[t].gradient(w[t])

erratum(
    "least-squares.gradient-point",
    error.equals(step_as_printed),
    assuming=STANDING,
    for_all=t,
    remark="The gradient is taken at the new iterate, which would make the method implicit.",
    correction=gradient_step,
    title="The gradient at the wrong iterate",
    source="Risk Bound Decomposition, line 18",
)

erratum(
    "least-squares.gradient-point.next-link",
    step_as_printed.equals(explicit_step),
    assuming=STANDING,
    for_all=t,
    remark="The next link goes back to the gradient at the previous iterate.",
    correction=error_recursion,
    title="The link after the wrong gradient",
    source="Risk Bound Decomposition, line 18",
)

carried_noise = total(product(B[k], k, j + 1, t, descending=True) * xi[j], j, 1, t)

unrolled = claim(
    "least-squares.product-range.corrected",
    error.equals(product(B[k], k, 1, t, descending=True) * (w0 - w_star) - gamma * carried_noise),
    for_all=t,
    why="by induction: each step multiplies all that came before by its B, and adds its own noise",
    title="The recursion, unrolled",
    source="Risk Bound Decomposition, line 20",
)

erratum(
    "least-squares.product-range",
    error.equals(product(B[k], k, 0, t, descending=True) * (w0 - w_star) - gamma * carried_noise),
    assuming=STANDING,
    for_all=t,
    remark="The product has one factor too many: the first sample has the index 1.",
    correction=unrolled,
    title="A product that runs down to sample 0",
    source="Risk Bound Decomposition, line 20",
)

# Any two random vectors, however they depend on each other
first, second = joint({"u": d, "v": d})
first_square, second_square = E(first.T * H * first), E(second.T * H * second)

cauchy_schwarz = claim(
    "least-squares.cauchy-schwarz",
    E(first.T * H * second) ** 2 <= first_square * second_square,
    why="the Cauchy–Schwarz inequality, for the mean of the H inner product",
    title="The Cauchy–Schwarz inequality",
    source="Risk Bound Decomposition, line 21",
    remarks=["This is true with the square outside the expectation, as here, and false with it inside."],
)

claim(
    "least-squares.sum-of-two",
    chain(E((first + second).T * H * (first + second)))
    .at_most((sqrt(first_square) + sqrt(second_square)) ** 2, why="bound the cross term", by=cauchy_schwarz)
    .at_most(2 * first_square + 2 * second_square, why="(a + b)² is at most 2a² + 2b²"),
    title="The mean square of a sum of two",
    source="Risk Bound Decomposition, line 22",
)

error_splits = claim(
    "least-squares.error-splits",
    error.equals(b[t] + v[t]),
    for_all=t,
    why="by induction: both sides start alike and follow the same recursion",
    title="The error is the sum of its two parts",
    source="used in line 23",
)

from_optimum = define(r"\tilde{w}", replacing(w[t], {w0: w_star}), index=t)

claim(
    "least-squares.started-at-optimum",
    (from_optimum[t] - w_star).equals(v[t]),
    for_all=t,
    why="by induction: both sides start at zero and follow the same recursion",
    title="v is the error of w̃, which is SGD started at w*",
    source="used in line 23",
)

two_terms = E(norm(b[t], H) ** 2) + E(norm(v[t], H) ** 2)

bias_variance = claim(
    "least-squares.bias-variance",
    chain(E(risk(w[t])) - risk(w_star))
    .equals(1 / 2 * E(norm(error, H) ** 2), why="the excess risk, at the iterate")
    .equals(1 / 2 * E(norm(b[t] + v[t], H) ** 2), why="split the error", by=error_splits)
    .at_most(two_terms, why="the difference is half the mean square of b − v"),
    assuming=optimality,
    for_all=t,
    title="The expected excess risk is at most a bias term plus a variance term",
    source="Risk Bound Decomposition, line 23",
)

erratum(
    "least-squares.risk-expectation",
    risk(w[t]) - risk(w_star) <= two_terms,
    assuming=STANDING,
    for_all=t,
    remark="The risk of an iterate is random. Only its expectation is bounded: a rare sample can take it far higher.",
    correction=bias_variance,
    title="No expectation on the risk",
    source="Risk Bound Decomposition, line 23",
)
