"""Taking a goal apart, and closing it by a certificate."""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.kernel.interface import Goal, Proof
from sgdcheck.language.claims import Have
from sgdcheck.language.propositions import All, ForAll
from sgdcheck.language.terms import Relation
from sgdcheck.prover.budgets import ALGEBRA, HIGHEST_LEVEL, ROUTINE, Effort
from sgdcheck.prover.goals import is_equation, times_of_goal
from sgdcheck.prover.hints import establish
from sgdcheck.prover.registry import rule
from sgdcheck.prover.search import Search


@rule(lambda goal: isinstance(goal.conclusion, All | ForAll), cost=0, final=True)
def taking_apart(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """For `a ≤ b and b ≤ c` show both. For `for all t ≥ 1, P(t)` show P(t) for a new t ≥ 1."""
    return search.by(goal, "split" if isinstance(goal.conclusion, All) else "introduce", (), search.at(effort))


@rule(cost=200)
def contradiction(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """Anything follows from N ≥ 2 in the case N = 1."""
    return Proof("absurd") if goal.checker().nf.reals.is_inconsistent() else None


@rule(cost=400)
def certificate(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """The normal form and the equations, then the likeliest squares: 2ab ≤ a² + b², as the sides differ by (a − b)²."""
    # An equation about a time is far more often an induction than a long rewriting.
    awaits_induction = is_equation(goal) and effort.inductions and times_of_goal(goal)
    return search.certify(goal, (0,) if awaits_induction or not effort.level else (0, 1))


@rule(is_equation, cost=1300, needs="level")
def antisymmetry(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """An equation may follow from inequalities: a = b from a ≤ b and a ≥ b, and u = v from ‖u − v‖² ≤ 0."""
    claim = goal.conclusion
    assert isinstance(claim, Relation)
    if effort.level < HIGHEST_LEVEL or not _has_inequalities(goal) or times_of_goal(goal):
        return None
    flat = replace(ROUTINE, level=2, splits=0)
    if not claim.left.is_scalar:
        return search.by(goal, "no_distance", (), search.at(flat))
    at_most = establish(search, goal, [Have(claim.left <= claim.right)], flat)
    if at_most.goal == goal:
        return None
    both = at_most.then(establish(search, at_most.goal, [Have(claim.left >= claim.right)], flat))
    return both.closed_by(search.at(ALGEBRA))


def _has_inequalities(goal: Goal) -> bool:
    return any(fact.sign in (">=", "psd") and fact.poly.coefficient is None for fact in goal.checker().setting.facts)
