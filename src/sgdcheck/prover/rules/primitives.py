"""What the records of primitives say of them."""

from __future__ import annotations

from collections.abc import Iterator

from sgdcheck.kernel.interface import Goal
from sgdcheck.language.claims import Cite, Hint
from sgdcheck.language.model import Iterate
from sgdcheck.language.primitives import Call, convex, spectral
from sgdcheck.language.primitives.elementary import ABS, SQRT
from sgdcheck.language.primitives.second_order import HESSIAN
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Proposition, Term
from sgdcheck.language.traversal import find, step_at
from sgdcheck.prover.goals import closed_terms
from sgdcheck.prover.registry import suggests

CITED_ELSEWHERE = (convex.PROJECTION, convex.DISTANCE, convex.PROX, HESSIAN, spectral.LAMBDA_MIN, spectral.LAMBDA_MAX)
"""They have too many facts to take them all. `convexity` and `second_order` choose."""


@suggests(lambda goal: any(map(_is_of_arrays, find(Call, *goal.parts))), cost=50)
def characterisations(goal: Goal) -> Iterator[Hint]:
    """The facts of each call in the goal, or in the step that makes one of its iterates, as in x[t+1] = P(x[t] - g)."""
    iterates = closed_terms(goal, find(Iterate, goal.conclusion))
    steps = [step_at(iterate.recurrence, iterate.which, iterate.time) for iterate in iterates]
    calls = [call for call in closed_terms(goal, find(Call, *goal.parts, *steps)) if _is_of_arrays(call) and call.facts]
    yield from (Cite("characterisation", (call,)) for call in calls)
    for call in calls:
        points = [*goal.conclusion.free_symbols, *(other for other in calls if other.primitive is call.primitive)]
        for point in points:
            if point is not call and any(_is_conditional_on(fact, point) for fact in call.facts):
                yield Cite("characterisation at", (call, point))


def _is_conditional_on(fact: Proposition, point: Term) -> bool:
    """As in "for every y in the set". A certificate can choose y by itself, but cannot show that it is in the set."""
    match fact:
        case ForAll((variable,), premises, _) if premises:
            return variable.shape is point.shape and variable.sort == point.sort == "real"
    return False


def _is_of_arrays(call: Call) -> bool:
    """z3 has the facts of any other call already."""
    is_ours = call.primitive not in (*CITED_ELSEWHERE, ABS, SQRT) and call.defined_entry is None
    return is_ours and (call.is_lifted or not call.primitive.signature.is_of_scalars)
