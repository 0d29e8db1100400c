"""The excess risk again, from the model alone

The closed form is computed from the definition of the risk and the optimality condition, as a SymPy expression, and
only then compared with the printed one.
"""

from sgdcheck import claim, derive

from .risk import excess, excess_risk_formula
from .setting import optimality

excess_risk = derive(excess, assuming=[optimality])

claim(
    "least-squares.excess-risk.derived",
    excess_risk.term.equals(excess_risk_formula),
    assuming=optimality,
    why="the derived excess risk, against the printed one",
    title="The excess risk, derived",
    source="Introduction, line 13",
    remarks=[f"In SymPy the excess risk is {excess_risk.expr}."],
)
