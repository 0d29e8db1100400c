"""Weighted means. The sum of the weights is positive, and is best multiplied out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sgdcheck.kernel.interface import Goal, Proof
from sgdcheck.language.claims import Have, Hint
from sgdcheck.language.notation import unwrapped
from sgdcheck.language.operators import Sum
from sgdcheck.language.terms import Mul, Quotient, Relation, constant_value, relate
from sgdcheck.language.traversal import find, substitute
from sgdcheck.prover.budgets import ROUTINE, Effort
from sgdcheck.prover.goals import closed_terms
from sgdcheck.prover.hints import establish
from sgdcheck.prover.registry import rule
from sgdcheck.prover.search import Search


def _totals(goal: Goal) -> list[Sum]:
    """The finite sums of fixed scalars that the goal divides by."""
    sums = (total for part in find(Quotient, goal.conclusion) for total in find(Sum, unwrapped(part.denominator)))
    return [total for total in closed_terms(goal, sums) if _is_plain(total)]


def _is_plain(total: object) -> bool:
    return (
        isinstance(total, Sum)
        and total.is_scalar
        and not total.is_random
        and total.high is not None
        and not total.where
    )


def _positivity(total: Sum) -> Iterator[Hint]:
    """Σᵢ aᵢ is at least its first term."""
    first, rest = substitute(total.body, {total.index: total.low}), replace(total, low=total.low + 1)
    yield from map(Have, (first > 0, rest >= 0, total.equals(first + rest)))


@rule(lambda goal: _is_plain(_compared_with_zero(goal)), cost=300)
def positive_sum(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """A sum is positive if its first term is, and the others are not negative."""
    total = _compared_with_zero(goal)
    assert total is not None
    extended = establish(search, goal, list(_positivity(total)), ROUTINE)
    return None if extended.goal == goal else extended.closed_by(lambda last: search.certify(last, (0,)))


def _compared_with_zero(goal: Goal) -> Sum | None:
    match goal.conclusion:
        case Relation(left, ">" | "!=", right) | Relation(right, "<", left) if constant_value(right) == 0:
            return total if isinstance(total := unwrapped(left), Sum) else None
    return None


@rule(
    lambda goal: isinstance(goal.conclusion, Relation) and goal.conclusion.operator != "=" and _totals(goal), cost=320
)
def multiplying_out(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """f(Σ γᵢxᵢ / S) ≤ Σ γᵢf(xᵢ) / S is a sum of tangents once both sides are multiplied by S = Σ γᵢ."""
    claim, total = goal.conclusion, _totals(goal)[0]
    assert isinstance(claim, Relation)
    if any(isinstance(side, Mul) and side.left is total for side in (claim.left, claim.right)):
        return None
    cleared = Have(relate(total * claim.left, claim.operator, total * claim.right))
    extended = establish(search, goal, [Have(total > 0), cleared], effort)
    return None if extended.goal == goal else extended.closed_by(lambda last: search.certify(last, (0, 1)))
