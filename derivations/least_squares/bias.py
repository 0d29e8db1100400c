"""The bias term

With no noise, each step shrinks the mean square of the error b by the factor 1 − γμ.
"""

from sgdcheck import E, block, chain, induction, norm

from . import bounds
from .model import curvature, rate_range
from .setting import STANDING, B, H, I, L, b, gamma, initial_distance, mu, t, x

note = block("least-squares", source="Bias Bound", for_all=t)
standing = note.given(STANDING)

outer = x[t] * x[t].T
last = b[t - 1]

note.claim("noise-free-step", "A step with no noise",
    chain(b[t])
    .equals(B[t] * last, why="the recursion of the error, with no noise")
    .equals((I - gamma * outer) * last, why="the definition of B"),
    line=27)

before = E(norm(last) ** 2)
after = E(norm((I - gamma * outer) * last) ** 2)
quartic = E(last.T * outer * outer * last)
expanded = before - 2 * gamma * E(last.T * outer * last) + gamma**2 * quartic
in_terms_of_H = before - 2 * gamma * E(last.T * H * last) + gamma**2 * L * E(last.T * H * last)

contraction = standing.claim("contraction", "One step with no noise contracts the error by 1 − γμ",
    chain(E(norm(b[t]) ** 2))
    .equals(after, why="one step with no noise")
    .equals(expanded, why="multiply out")
    .at_most(in_terms_of_H, why="the new sample is independent of the error; use the fourth-moment assumption")
    .at_most((1 - gamma * mu) * before, why="γL is at most 1, and H is at least μI"),
    remarks=["Line 27 asks for γ ≤ 1/R², and R is never defined. It is √L."], line=28)

with_transpose = note.claim("bias-transpose.corrected", "The expanded square, with its transpose",
    after.equals(expanded),
    why="multiply out", line=28)

standing.erratum("bias-transpose", "A lost transpose in the contraction",
    after.equals(before - 2 * gamma * E(last * x[t] * x[t].T * last) + gamma**2 * quartic),
    remark="The cross term lacks the transpose on its first factor.", correction=with_transpose, line=28)

with_quadratic_forms = standing.claim("bias-shapes.corrected", "The bound, with H inside the quadratic forms",
    expanded <= in_terms_of_H,
    why="the new sample is independent of the error; use the fourth-moment assumption", line=28)

as_printed = before - 2 * gamma * H * before + gamma**2 * L * H * before

standing.erratum("bias-shapes", "A matrix taken from a scalar",
    expanded.equals(as_printed),
    remark="H cannot leave a quadratic form. Even for d = 1, where it can, this link is an inequality.",
    correction=with_quadratic_forms, line=28)

standing.erratum("bias-shapes.next-link", "The link after the mixed shapes",
    as_printed <= (1 - gamma * mu) * before,
    remark="The next link starts from the member that takes a matrix from a scalar.", correction=contraction, line=28)

bias_decay = standing.lemma("bias-decay", "The error with no noise decays geometrically",
    E(norm(b[t]) ** 2) <= (1 - gamma * mu) ** t * initial_distance,
    why="contract t times",
    by=[induction(t), contraction, rate_range], used_in="line 29")

bias_bound = standing.claim("bias-bound", "The bound on the bias term",
    chain(E(norm(b[t], H) ** 2))
    .at_most(L * E(norm(b[t]) ** 2), why="H is at most LI", by=curvature)
    .at_most(bounds.bias, why="contract t times", by=bias_decay),
    headline=True, line=29)
