"""What follows from the assumptions on a function."""

from __future__ import annotations

from collections.abc import Iterator

from sgdcheck.kernel.interface import Goal
from sgdcheck.language.claims import Cite, Hint
from sgdcheck.language.model import Apply
from sgdcheck.language.operators import Gradient
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.traversal import find, substitute
from sgdcheck.prover.goals import sides_of
from sgdcheck.prover.registry import suggests


@suggests(Gradient, cost=900)
@suggests(cost=100, stage="late")
def minimisers(goal: Goal) -> Iterator[Hint]:
    """If f(x*) ≤ f(u) for all u, then ∇f(x*) = 0."""
    for hypothesis in goal.hypotheses:
        match hypothesis:
            case ForAll((variable,), (), body) if (sides := sides_of(body)) and find(Apply, body):
                low, high = sides
                for point in low.free_symbols:
                    if point.shape is variable.shape and substitute(high, {variable: point}) is low:
                        yield Cite("minimiser", (variable, high, point))
