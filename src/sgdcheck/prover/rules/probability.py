"""The classical inequalities on means and tails."""

from __future__ import annotations

from collections.abc import Iterator

from sgdcheck.kernel.interface import Goal
from sgdcheck.language.claims import Have, Hint
from sgdcheck.language.notation import Probability
from sgdcheck.language.operators import Expectation
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import Relation, as_term
from sgdcheck.language.traversal import find
from sgdcheck.prover.goals import closed_terms
from sgdcheck.prover.registry import suggests
from sgdcheck.prover.rules.roots import squared


@suggests(Probability, cost=600)
def tail_bounds(goal: Goal) -> Iterator[Hint]:
    """Chebyshev's and Markov's inequalities: Pr(X ≥ a) is at most E[X²]/a², and at most E[X]/a."""
    for chance in closed_terms(goal, find(Probability, goal.conclusion)):
        if isinstance(event := chance.event, Relation) and not chance.given:
            size, level = (event.left, event.right) if ">" in event.operator else (event.right, event.left)
            if not level.is_random:
                yield from (Have(chance <= Expectation(power(size)) / power(level)) for power in (squared, as_term))


@suggests(Expectation, cost=700)
def jensen(goal: Goal) -> Iterator[Hint]:
    """A convex or concave function is bounded by its tangent at the mean m, as in exp(X) ≥ exp(m)(1 + X − m)."""
    for mean in closed_terms(goal, find(Expectation, goal.conclusion)):
        match mean:
            case Expectation(Call(curve, (value,)), ()) if value.is_scalar and curve.analytic and curve.derivative:
                centre = Expectation(value)
                tangent = curve(centre) + curve.derivative(centre)[0] * (value - centre)
                if curve.curvature is not None:
                    yield Have(mean.body >= tangent if curve.curvature == "convex" else mean.body <= tangent)
