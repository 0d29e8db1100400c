"""The excess risk

At any point w, the risk exceeds its least value by half the squared H-distance to w*.
"""

from sgdcheck import E, chain, claim, erratum, norm

from .setting import H, optimality, risk, w_star, x, y
from .setting import point as w

excess = risk(w) - risk(w_star)
excess_risk_formula = 1 / 2 * norm(w - w_star, H) ** 2

outer = x * x.T
label_eliminated = 1 / 2 * E(w.T * outer * w - w_star.T * outer * w_star - 2 * (w - w_star).T * outer * w_star)
collected = 1 / 2 * E(w.T * outer * w + w_star.T * outer * w_star - 2 * w.T * outer * w_star)
square = 1 / 2 * E((w - w_star).T * outer * (w - w_star))

excess_risk = claim(
    "least-squares.excess-risk",
    chain(excess)
    .equals(1 / 2 * E((y - x.T * w) ** 2 - (y - x.T * w_star) ** 2), why="the definition of the risk")
    .equals(
        1 / 2 * E(w.T * outer * w - w_star.T * outer * w_star - 2 * (w - w_star).T * x * y),
        why="multiply out; y² cancels",
    )
    .equals(label_eliminated, why="by optimality, xy has the mean Hw*")
    .equals(collected, why="collect the terms in w*")
    .equals(square, why="this is a complete square")
    .equals(excess_risk_formula, why="the definition of H"),
    assuming=optimality,
    title="The excess risk is half the squared H-distance to w*",
    source="Introduction, line 13",
    headline=True,
)

collected_as_printed = 1 / 2 * E(w.T * outer * w + w_star.T * outer * w_star - 2 * w * x * x.T * w_star)

with_transpose = claim(
    "least-squares.risk-transpose.corrected",
    label_eliminated.equals(collected),
    why="collect the terms in w*",
    title="The cross term, with its transpose",
    source="Introduction, line 13",
)

erratum(
    "least-squares.risk-transpose",
    label_eliminated.equals(collected_as_printed),
    assuming=optimality,
    remark="The cross term lacks the transpose on its first w.",
    correction=with_transpose,
    title="A lost transpose in the excess risk",
    source="Introduction, line 13",
)

erratum(
    "least-squares.risk-transpose.next-link",
    collected_as_printed.equals(square),
    assuming=optimality,
    remark="The next link starts from the member that lacks a transpose.",
    correction=excess_risk,
    title="The link after the lost transpose",
    source="Introduction, line 13",
)
