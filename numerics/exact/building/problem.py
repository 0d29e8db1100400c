"""What an instance of a statement must give and meet, split into groups that can be solved apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from sgdcheck.language.conditions import conditions, declared_facts, free_index_facts
from sgdcheck.language.model import AnyLaw, Draw, Family, Function, Indexed, Iterate, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Repeated
from sgdcheck.language.propositions import ForAll, conjuncts
from sgdcheck.language.terms import Identity, Proposition, Relation, Shape, Symbol
from sgdcheck.language.traversal import find, fresh, substitute, walk
from sgdcheck.numerics.exact.evaluation.evaluator import unknowns

Unknown: TypeAlias = Symbol | Family | Function | Source
Role: TypeAlias = Literal["dimension", "draws", "population", "terms", "free"]
"""What an integer counts, which says how large it can afford to be."""


@dataclass(frozen=True)
class Group:
    """Unknowns and the constraints that tie them. `sizes` are the integers that they use, which are chosen first."""

    unknowns: tuple[Unknown, ...]
    constraints: tuple[Proposition, ...]
    sizes: tuple[Unknown, ...] = ()


@dataclass(frozen=True, eq=False)
class Problem:
    """`conclusion` has lost its outer quantifier, whose variables are unknowns and whose premises are constraints."""

    conclusion: Proposition
    unknowns: tuple[Unknown, ...]
    roles: dict[Unknown, Role]
    integers: Group
    groups: tuple[Group, ...]
    domain: tuple[Proposition, ...]


@lru_cache(maxsize=4096)
def unknowns_in(*roots: Node) -> tuple[Unknown, ...]:
    """In order of first appearance."""
    free = {symbol for root in roots for symbol in root.free_symbols}
    return tuple(
        node
        for node in walk(*roots)
        if (isinstance(node, Symbol) and node in free)
        or isinstance(node, Family | Function)
        or (isinstance(node, Source) and isinstance(node.law, AnyLaw))
    )


def name_of(unknown: Unknown) -> str:
    return (
        unknown.name
        if isinstance(unknown, Symbol)
        else unknown.slots[0].name
        if isinstance(unknown, Source)
        else unknown.slot.name
    )


def is_integer(unknown: Unknown) -> bool:
    return (
        unknown.is_integer
        if isinstance(unknown, Symbol)
        else isinstance(unknown, Family) and unknown.slot.kind in ("integer", "index")
    )


@lru_cache(maxsize=1024)
def problem_of(conclusion: Proposition, assumptions: tuple[Proposition, ...]) -> Problem:
    conclusion, premises = _opened(conclusion, assumptions)
    stated = tuple(part for assumption in (*assumptions, *premises) for part in conjuncts(assumption))
    roots = (*stated, conclusion)
    found = unknowns_in(*roots)
    domain = tuple(condition for condition in _integer_conditions(conclusion) if condition not in stated)
    facts = (*declared_facts(*roots), *free_index_facts(*roots), *domain)
    implied = (fact for fact in facts if set(fact.free_symbols) <= set(found))
    constraints = tuple(dict.fromkeys((*stated, *implied)))
    early = _early_integers(found, constraints, roots)
    first = tuple(constraint for constraint in constraints if set(unknowns_in(constraint)) <= set(early))
    rest = [constraint for constraint in constraints if constraint not in first]
    groups = _groups([unknown for unknown in found if unknown not in early], rest, early)
    return Problem(conclusion, found, _roles(found, roots), Group(early, first), groups, domain)


def _opened(conclusion: Proposition, assumptions: tuple[Proposition, ...]) -> tuple[Proposition, list[Proposition]]:
    premises: list[Proposition] = []
    while isinstance(conclusion, ForAll):
        context = (conclusion, *assumptions, *premises)
        names = {variable: fresh(variable, *context) for variable in conclusion.variables}
        premises += [substitute(premise, names) for premise in conclusion.premises]
        conclusion = substitute(conclusion.body, names)
    return conclusion, premises


def _integer_conditions(conclusion: Proposition) -> list[Proposition]:
    """Where the conclusion is defined, as far as integers alone decide it. Meeting these saves wasted instances."""
    plain = (found for found in conditions(conclusion) if isinstance(found, Relation) and not found.is_random)
    return [
        found
        for found in plain
        if all(isinstance(unknown, Symbol) and unknown.is_integer for unknown in unknowns_in(found))
        and not any(isinstance(node, Draw | Repeated | Iterate) for node in walk(found))
    ]


def _declaring(roots: tuple[Node, ...]) -> list[Node]:
    return [node for node in walk(*roots) if isinstance(node, Shape | Identity | Indexed)]


def _early_integers(
    found: tuple[Unknown, ...], constraints: tuple[Proposition, ...], roots: tuple[Node, ...]
) -> tuple[Unknown, ...]:
    """The sizes, and the other integers unless a constraint ties them to something that is not an integer."""
    sizes = {used for node in _declaring(roots) for child in node.children for used in unknowns(child)}
    late = {unknown for unknown in found if not is_integer(unknown)}
    for _ in found:
        tied = (unknowns_in(constraint) for constraint in constraints if not late.isdisjoint(unknowns(constraint)))
        grown = late | {unknown for group in tied for unknown in group if unknown not in sizes}
        if grown == late:
            break
        late = grown
    return tuple(unknown for unknown in found if unknown not in late)


def _groups(late: list[Unknown], constraints: list[Proposition], early: tuple[Unknown, ...]) -> tuple[Group, ...]:
    group_of = {unknown: frozenset([unknown]) for unknown in late}
    for node in (*constraints, *late):
        joined = frozenset(member for used in unknowns(node) if used in group_of for member in group_of[used])
        group_of.update(dict.fromkeys(joined, joined))
    groups = []
    for members in dict.fromkeys(group_of[unknown] for unknown in late):
        own = tuple(constraint for constraint in constraints if not members.isdisjoint(unknowns(constraint)))
        used = unknowns_in(*own, *(unknown for unknown in late if unknown in members))
        groups.append(Group(_among(used, members), own, _among(used, early)))
    return tuple(groups)


def _among(ordered: tuple[Unknown, ...], chosen: Iterable[Unknown]) -> tuple[Unknown, ...]:
    kept = set(chosen)
    return tuple(unknown for unknown in ordered if unknown in kept)


def _roles(found: tuple[Unknown, ...], roots: tuple[Node, ...]) -> dict[Unknown, Role]:
    loops = [loop for loop in find(Repeated, *roots) if loop.index in loop.body.free_symbols]
    fresh_draws = [loop for loop in loops if any(loop.index in unknowns(part) for part in _times(loop.body))]
    uses: dict[Role, Sequence[Node]] = {
        "dimension": [node for node in _declaring(roots) if not isinstance(node, Indexed)],
        "draws": [*_times(*roots), *(loop.high for loop in fresh_draws)],
        "population": [child for node in find(Indexed, *roots) for child in node.children],
        "terms": [limit for loop in loops for limit in (loop.low, loop.high)]
        + [it.time for it in find(Iterate, *roots)],
    }
    used = {role: {unknown for node in nodes for unknown in unknowns(node)} for role, nodes in uses.items()}
    return {
        unknown: next((role for role in used if unknown in used[role]), "free")
        for unknown in found
        if is_integer(unknown)
    }


def _times(*roots: Node) -> list[Node]:
    """The indices of draws, and the times of random iterates."""
    indices: list[Node] = [index for draw in find(Draw, *roots) for index in draw.indices]
    return indices + [iterate.time for iterate in find(Iterate, *roots) if iterate.is_random]
