"""The bias term

With no noise, each step shrinks the mean square of the error b by the factor 1 − γμ.
"""

from sgdcheck import E, chain, claim, erratum, induction, norm

from . import bounds
from .model import curvature, rate_range
from .setting import STANDING, B, H, I, L, b, gamma, initial_distance, mu, t, x

outer = x[t] * x[t].T
last = b[t - 1]

claim(
    "least-squares.noise-free-step",
    chain(b[t])
    .equals(B[t] * last, why="the recursion of the error, with no noise")
    .equals((I - gamma * outer) * last, why="the definition of B"),
    for_all=t,
    title="A step with no noise",
    source="Bias Bound, line 27",
)

before = E(norm(last) ** 2)
after = E(norm((I - gamma * outer) * last) ** 2)
quartic = E(last.T * outer * outer * last)
expanded = before - 2 * gamma * E(last.T * outer * last) + gamma**2 * quartic
in_terms_of_H = before - 2 * gamma * E(last.T * H * last) + gamma**2 * L * E(last.T * H * last)

contraction = claim(
    "least-squares.contraction",
    chain(E(norm(b[t]) ** 2))
    .equals(after, why="one step with no noise")
    .equals(expanded, why="multiply out")
    .at_most(in_terms_of_H, why="the new sample is independent of the error; use the fourth-moment assumption")
    .at_most((1 - gamma * mu) * before, why="γL is at most 1, and H is at least μI"),
    assuming=STANDING,
    for_all=t,
    title="One step with no noise contracts the error by 1 − γμ",
    source="Bias Bound, line 28",
    remarks=["Line 27 asks for γ ≤ 1/R², and R is never defined. It is √L."],
)

with_transpose = claim(
    "least-squares.bias-transpose.corrected",
    after.equals(expanded),
    for_all=t,
    why="multiply out",
    title="The expanded square, with its transpose",
    source="Bias Bound, line 28",
)

erratum(
    "least-squares.bias-transpose",
    after.equals(before - 2 * gamma * E(last * x[t] * x[t].T * last) + gamma**2 * quartic),
    assuming=STANDING,
    for_all=t,
    remark="The cross term lacks the transpose on its first factor.",
    correction=with_transpose,
    title="A lost transpose in the contraction",
    source="Bias Bound, line 28",
)

with_quadratic_forms = claim(
    "least-squares.bias-shapes.corrected",
    expanded <= in_terms_of_H,
    assuming=STANDING,
    for_all=t,
    why="the new sample is independent of the error; use the fourth-moment assumption",
    title="The bound, with H inside the quadratic forms",
    source="Bias Bound, line 28",
)

as_printed = before - 2 * gamma * H * before + gamma**2 * L * H * before

erratum(
    "least-squares.bias-shapes",
    expanded.equals(as_printed),
    assuming=STANDING,
    for_all=t,
    remark="H cannot leave a quadratic form. Even for d = 1, where it can, this link is an inequality.",
    correction=with_quadratic_forms,
    title="A matrix taken from a scalar",
    source="Bias Bound, line 28",
)

erratum(
    "least-squares.bias-shapes.next-link",
    as_printed <= (1 - gamma * mu) * before,
    assuming=STANDING,
    for_all=t,
    remark="The next link starts from the member that takes a matrix from a scalar.",
    correction=contraction,
    title="The link after the mixed shapes",
    source="Bias Bound, line 28",
)

bias_decay = claim(
    "least-squares.bias-decay",
    E(norm(b[t]) ** 2) <= (1 - gamma * mu) ** t * initial_distance,
    assuming=STANDING,
    for_all=t,
    by=[induction(t), contraction, rate_range],
    why="contract t times",
    title="The error with no noise decays geometrically",
    source="used in line 29",
)

bias_bound = claim(
    "least-squares.bias-bound",
    chain(E(norm(b[t], H) ** 2))
    .at_most(L * E(norm(b[t]) ** 2), why="H is at most LI", by=curvature)
    .at_most(bounds.bias, why="contract t times", by=bias_decay),
    assuming=STANDING,
    for_all=t,
    title="The bound on the bias term",
    source="Bias Bound, line 29",
    headline=True,
)
