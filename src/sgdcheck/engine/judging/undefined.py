"""Instances that the author allows and on which a statement is undefined, where that is itself a fault."""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import asks_for_range, traced_conditions
from sgdcheck.language.nodes import Fault, Place
from sgdcheck.language.notation import Series
from sgdcheck.language.operators import Limit
from sgdcheck.language.propositions import Converges, conjuncts
from sgdcheck.language.terms import Proposition, Relation
from sgdcheck.language.traversal import find
from sgdcheck.numerics.exact.evidence import Enumeration
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.prover.domain.narrowing import Classified, used_as_indices


def divergence(statement: Statement, seed: int) -> Enumeration | None:
    """An exact instance on which `lim a = b` fails because the limit does not exist."""
    conditions = domain.open_conditions(statement)
    for converges in filter(conditions.__contains__, _claimed_limits(statement.conclusion)):
        others = tuple(condition for condition in conditions if not find(Converges, condition))
        enumeration = examine(Statement(converges, domain.granted(statement).hypotheses + others), seed)
        if example := enumeration.counterexample:
            return replace(enumeration, counterexample=replace(example, note=f"{converges.limit} does not exist"))
    return None


def _claimed_limits(conclusion: Proposition) -> list[Converges]:
    """An equation between two limits may mean that both are infinite, and so may an inequality."""
    claimed = []
    for part in conjuncts(conclusion):
        if isinstance(part, Relation) and part.operator == "=":
            for side, other in ((part.left, part.right), (part.right, part.left)):
                if isinstance(side, Limit | Series) and not find(Limit, other):
                    claimed.append(Converges(side.meaning if isinstance(side, Series) else side))
    return claimed


def term_out_of_range(statement: Statement, classified: Classified, seed: int) -> Fault | None:
    """A term of the conclusion that lies outside its family's range at some sizes that are allowed."""
    exceptional = (condition for condition in classified.conditions if condition not in classified.narrowing)
    allowed = domain.granted(statement).assuming(*exceptional).hypotheses
    for condition, subterm in traced_conditions(statement.conclusion):
        has_free_index = not used_as_indices(statement).isdisjoint(condition.free_symbols)
        if condition in classified.narrowing and asks_for_range(subterm) and not has_free_index:
            example = examine(Statement(condition, allowed), seed).counterexample
            if example:
                names = [str(symbol) for symbol in condition.free_symbols]
                sizes = ", ".join(f"{name} = {example.values[name]}" for name in names if name in example.values)
                message = f"it lies outside the range of its family at {sizes}, since that needs {condition}"
                return Fault(subterm, message, Place("", 0))
    return None
