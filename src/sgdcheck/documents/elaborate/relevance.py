"""Which assumptions bear on a statement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sgdcheck.language.analysis.relations import is_equation
from sgdcheck.language.conditions import conditions, stated_facts
from sgdcheck.language.model import Function, Indexed
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term
from sgdcheck.language.traversal import find

Propositions = tuple[Proposition, ...]

FEW_ASSUMPTIONS = 12
"""So many cost little, and are all kept: an earlier line may need one to serve as a lemma."""


@lru_cache(maxsize=4096)
def implied_by(node: Node) -> Propositions:
    return stated_facts(node)


@lru_cache(maxsize=4096)
def ingredients(node: Node) -> frozenset[Node]:
    """The symbols, families, functions and draws that a node is made of."""
    return frozenset((*node.free_symbols, *find(Indexed, node)))


def needed_by(roots: Sequence[Node], assumptions: Sequence[Proposition]) -> Propositions:
    """The assumptions that bear on the roots, less those that go without saying for what the statement uses."""
    kept = _bearing_on(roots, assumptions)
    if len(kept) > FEW_ASSUMPTIONS:
        kept = _bearing_on(roots, _without_idle_bounds(roots, kept))
    implied = {fact for root in roots for fact in implied_by(root)}
    implied |= {fact for assumption in kept for fact in implied_by(assumption) if fact is not assumption}
    return tuple(assumption for assumption in kept if assumption not in implied)


def is_tied(variable: Symbol, body: Term, hypotheses: Iterable[Proposition]) -> bool:
    """Whether equations lead from a variable to another symbol of the body, as b = c and c = a² do from a to b."""
    equations = [_moving(variable, ingredients(hypothesis)) for hypothesis in hypotheses if is_equation(hypothesis)]
    reached: set[Node] = {variable}
    while new := [equation for equation in equations if equation & reached and equation - reached]:
        reached.update(*new)
    return bool(reached & ingredients(body) - {variable})


def _moving(variable: Symbol, parts: frozenset[Node]) -> frozenset[Node]:
    """Those of an equation that may move with the variable. An integer moves only what plain symbols tie to it."""
    if variable.is_integer:
        return parts if all(isinstance(part, Symbol) for part in parts) else frozenset()
    return frozenset(part for part in parts if not _is_fixed(part))


def _is_fixed(node: Node) -> bool:
    return isinstance(node, Function) or (isinstance(node, Symbol) and node.is_integer)


def _bearing_on(roots: Sequence[Node], assumptions: Sequence[Proposition]) -> Propositions:
    """The assumptions that shared symbols connect to the roots, and any that have no symbols."""
    reached = frozenset[Node]().union(*map(ingredients, roots))
    kept: set[Proposition] = set()
    while new := [a for a in assumptions if a not in kept and (reached & ingredients(a) or not ingredients(a))]:
        kept.update(new)
        reached = reached.union(*map(ingredients, new))
    return tuple(dict.fromkeys(assumption for assumption in assumptions if assumption in kept))


def _without_idle_bounds(roots: Sequence[Node], assumptions: Propositions) -> Propositions:
    """c ≥ η says nothing of η if c occurs nowhere else, since some c meets it. Without it the statement is the same."""
    uses = Counter(symbol for node in (*roots, *assumptions) for symbol in node.free_symbols)
    return tuple(claim for claim in assumptions if not any(uses[symbol] == 1 for symbol in _bounded_by(claim)))


@lru_cache(maxsize=4096)
def _bounded_by(claim: Proposition) -> tuple[Symbol, ...]:
    """The real numbers that stand alone on one side, and so can meet it whatever the other side is."""
    if not isinstance(claim, Relation) or claim.is_random or conditions(claim) or stated_facts(claim):
        return ()
    sides = (claim.left, claim.right), (claim.right, claim.left)
    lone = (side for side, other in sides if isinstance(side, Symbol) and side not in other.free_symbols)
    return tuple(side for side in lone if side.kind == "real" and side.is_scalar)
