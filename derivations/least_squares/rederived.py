"""The excess risk again, from the model alone

The kernel computes the closed form from the definition of the risk and the optimality condition, and it is only
then compared with the printed one.
"""

from sgdcheck import E, block, derive

from .risk import excess, excess_risk_formula
from .setting import H, optimality, x

note = block("least-squares", source="Introduction")

# The second assumption is only the definition of H. It gives `derive` the name for that moment.
excess_risk = derive(excess, assuming=[optimality, H.equals(E(x * x.T))])

note.claim("excess-risk.derived", "The excess risk, derived",
    excess_risk.term.equals(excess_risk_formula),
    assuming=optimality,
    why="the derived excess risk, against the printed one", line=13)
