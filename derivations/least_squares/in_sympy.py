"""The excess risk, derived in SymPy

It is worked out from the definition of the risk for a symbolic dimension d and any law, and only then compared with
the printed formula and with the kernel's closed form. Vectors are written in coordinates. A sum is only ever
multiplied out and collected.
"""

from sympy import Dummy, IndexedBase, Mul, Sum, symbols

from sgdcheck.derivations.least_squares import rederived, risk
from sgdcheck.derivations.symbolic import (
    E,
    Expr,
    Random,
    assert_equal,
    closed_form,
    expand_sums,
    in_coordinates,
    moments,
    show,
)

d, i, j, k = symbols("d i j k", integer=True, positive=True)
x, y = IndexedBase(Random("x")), Random("y")
w, w_star, e, H = map(IndexedBase, ("w", "w_*", "e", "H"))


def risk_at(coordinate: Expr) -> Expr:
    """Half the mean squared error, at the point that has this coordinate k."""
    return E((y - Sum(x[k] * coordinate, (k, 1, d))) ** 2) / 2


def optimality(*factors: Expr) -> Expr:
    """The residual at w* is uncorrelated with x, so in a mean with x the label may be replaced by its prediction."""
    if factors.count(y) != 1:
        return E(Mul(*factors))
    index = Dummy(integer=True, positive=True)
    return E(Mul(*factors).subs(y, Sum(x[index] * w_star[index], (index, 1, d))))


def excess_risk() -> None:
    # Write $w = w_* + e$, and multiply out. The terms without $e$ cancel.
    excess = expand_sums(risk_at(w_star[k] + e[k]) - risk_at(w_star[k]))
    show(risk.excess, excess)

    # By optimality the terms that are linear in $e$ cancel too. What is left has the entries of $H$.
    quadratic = moments(excess, optimality)
    show(risk.excess, quadratic, moments(quadratic, lambda a, b: H[a.indices + b.indices]))

    # Put back $e = w - w_*$. The printed formula and the kernel's agree with it.
    result = quadratic.xreplace({e[index]: w[index] - w_star[index] for index in (i, j)})
    assert_equal(result, printed=in_coordinates(risk.excess_risk_formula), kernel=closed_form(rederived.excess_risk))
    show(risk.excess, risk.excess_risk_formula)


DERIVATIONS = {risk.excess_risk: excess_risk}
