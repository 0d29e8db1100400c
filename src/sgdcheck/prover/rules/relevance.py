"""Leaving out hypotheses that have nothing to do with the goal. A document has many, and each slows every step."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from sgdcheck.kernel.interface import Goal, Proof, is_arithmetic
from sgdcheck.language.conditions import declared_facts
from sgdcheck.language.model import Indexed, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Proposition
from sgdcheck.language.traversal import walk
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import REWRITING, Effort
from sgdcheck.prover.registry import rule
from sgdcheck.prover.search import Search


@rule(cost=10, needs="restarts")
def signs_alone(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """To expand ‖x − η∇f(x)‖² takes nothing about f, and at most the sign of η."""
    names = _names(goal.conclusion)
    signs = [stated for stated in goal.hypotheses if is_arithmetic(stated) and _names(stated) <= names]
    if effort.restarts < 2 or not (dropped := _all_but(goal, signs)):
        return None
    local = search.restarted(budgets.LOCAL_SEARCH)
    return local.by(goal, "forget", (dropped,), local.at(REWRITING))


@rule(cost=20, needs="restarts")
def related_hypotheses(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """For a bound on f(x − η∇f(x)) keep that f is L-smooth and that ηL ≤ 1, and drop that g is L-smooth too.

    What is dropped can still matter, through the constants. So the steps that are left, or a short search's, go to
    a search with all the hypotheses.
    """
    scalar = list(filter(is_arithmetic, goal.hypotheses))
    related = _linked([goal.conclusion], [stated for stated in goal.hypotheses if stated not in scalar], _objects)
    related += _linked([goal.conclusion, *related], scalar, _names)
    if effort.restarts < 2 or not (dropped := _all_but(goal, related)):
        return None
    focused = search.restarted(search.limit)
    proof = focused.by(goal, "forget", (dropped,), focused.at(replace(effort, restarts=1)))
    search.limit = max(search.limit - focused.steps, min(search.limit, budgets.SHORT_SEARCH))
    return proof


def _all_but(goal: Goal, kept: Collection[Proposition]) -> tuple[Proposition, ...]:
    """Empty if they are too few to be worth dropping."""
    needed = {*kept, *declared_facts(goal.conclusion, *kept)}
    dropped = tuple(stated for stated in goal.hypotheses if stated not in needed)
    return dropped if len(dropped) >= budgets.MIN_DROPPED else ()


def _linked(
    seeds: Iterable[Proposition], candidates: list[Proposition], keys: Callable[[Proposition], set[Node]]
) -> list[Proposition]:
    """The candidates that share a key with a seed, or with another such candidate."""
    reached = set[Node]().union(*map(keys, seeds))
    pending = {candidate: keys(candidate) for candidate in candidates}
    while linked := [candidate for candidate, shared in pending.items() if not reached.isdisjoint(shared)]:
        reached.update(*map(pending.pop, linked))
    return [candidate for candidate in candidates if candidate not in pending]


def _objects(proposition: Proposition) -> set[Node]:
    """Its vectors, matrices, functions, families, draws and recursions. Constants and sizes would link everything."""
    declared: set[Node] = {node for node in walk(proposition) if isinstance(node, Indexed | Recurrence)}
    return declared.union(symbol for symbol in proposition.free_symbols if not symbol.is_scalar)


def _names(proposition: Proposition) -> set[Node]:
    return _objects(proposition).union(proposition.free_symbols)
