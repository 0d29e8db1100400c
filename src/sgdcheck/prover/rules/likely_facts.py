"""Adding the facts that a goal does not state and is likely to need. Each topic registers its own, with `suggests`."""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.kernel.interface import Goal, Proof
from sgdcheck.language.propositions import Converges
from sgdcheck.prover.budgets import GUESS, Effort
from sgdcheck.prover.goals import is_equation, times_of_goal
from sgdcheck.prover.hints import establish
from sgdcheck.prover.registry import Stage, rule, suggestions_for
from sgdcheck.prover.search import GiveUp, Search


@rule(cost=800, needs="suggestions")
def likely_facts(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """For a bound on Pr(X ≥ a), first show Markov's inequality, and then try again."""
    stages: list[Stage] = ["early", "criterion"]
    if effort.inductions and times_of_goal(goal):
        stages.append("induction")
    return _with_suggestions(search, goal, effort, stages)


@rule(lambda goal: not is_equation(goal), cost=1400, needs="level")
def less_likely_facts(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """When all else has failed on f(x) ≤ f(y), cite that ∇f is 0 at a minimiser, and try again."""
    wants_late = effort.suggestions > 1 and not isinstance(goal.conclusion, Converges)
    stages: list[Stage] = ["late", "criterion"] if wants_late else ["criterion"]
    return _with_suggestions(search, goal, replace(effort, suggestions=1), stages)


def _with_suggestions(search: Search, goal: Goal, effort: Effort, stages: list[Stage]) -> Proof | None:
    hints = suggestions_for(goal, stages, search.certifier(goal).rest)
    new = [hint for hint in hints if hint not in search.suggested]
    search.suggested.update(new)
    try:
        extended = establish(search, goal, new, GUESS)
        if extended.goal == goal:
            return None
        if proof := extended.closed_by(search.at(effort)):
            return proof
        raise GiveUp("the other rules were tried with the likely facts")
    finally:
        search.suggested.difference_update(new)
