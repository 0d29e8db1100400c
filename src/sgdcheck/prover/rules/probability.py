"""The classical inequalities on means and tails."""

from __future__ import annotations

from collections.abc import Iterator

from sgdcheck.kernel.interface import Goal
from sgdcheck.language.analysis.relations import opposite
from sgdcheck.language.claims import Have, Hint
from sgdcheck.language.notation import Probability, Variance
from sgdcheck.language.operators import Expectation
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import ZERO, Relation, as_term
from sgdcheck.language.traversal import find
from sgdcheck.prover.goals import closed_terms, sides_of
from sgdcheck.prover.ranges import range_of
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


@suggests(Probability, cost=550)
def complements(goal: Goal) -> Iterator[Hint]:
    """For a lower bound on Pr(X < a), bound Pr(X ≥ a) from above."""
    small, large = sides_of(goal.conclusion) or (ZERO, ZERO)
    for chance in closed_terms(goal, find(Probability, large)):
        if isinstance(chance.event, Relation) and "<" in chance.event.operator and not find(Probability, small):
            other = Probability(opposite(chance.event), chance.given)
            yield Have((chance + other).equals(1))
            yield from tail_bounds(goal.showing(other <= 1))


@suggests(Variance, cost=650)
def spread_within_bounds(goal: Goal) -> Iterator[Hint]:
    """Between a and b, (X − a)(b − X) ≥ 0, which bounds the variance by (b − a)²/4."""
    for variance in closed_terms(goal, find(Variance, goal.conclusion)):
        value = variance.operand
        if value.is_scalar and (span := range_of(goal, value)):
            inside = (value - span.low) * (span.high - value)
            steps = (value >= span.low, value <= span.high, inside >= 0)
            yield Have(Expectation(inside) >= 0, tuple(map(Have, steps)))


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
