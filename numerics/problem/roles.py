"""What each integer of a statement counts, which tells a judge how large to make it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Literal, TypeAlias, get_args

from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.laws import PopulationLaw, Subset
from sgdcheck.language.model import Draw, Family, Function, Iterate, Member, Past, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Repeated
from sgdcheck.language.terms import Identity, Relation, Shape, Symbol, Term
from sgdcheck.language.traversal import find, walk
from sgdcheck.numerics.problem.unknowns import Unknown, dependencies, is_integer, unknowns_in

Role: TypeAlias = Literal["groups", "dimension", "population", "batch", "time", "other"]
ROLES: tuple[Role, ...] = get_args(Role)
"""An integer that plays several has the first. `groups` counts strata or batches, each with a size of its own."""


def roles_of(*roots: Node) -> dict[Unknown, Role]:
    """By role, and then the larger of two first: T before t, if t < T is assumed or a sum runs from t to T."""
    roles: dict[Unknown, Role] = {unknown: "other" for unknown in unknowns_in(*roots) if is_integer(unknown)}
    for role, term in (pair for node in walk(*roots) for pair in _roles_in(node)):
        for unknown in [] if term is None else _integers_in(term):
            if unknown in roles:
                roles[unknown] = min(roles[unknown], role, key=ROLES.index)
    below: Counter[Unknown] = Counter()
    for smaller, larger in _ordered_pairs(roots):
        if _integers_in(smaller) and _integers_in(larger):
            below.update(_integers_in(smaller))
            below.subtract(_integers_in(larger))
    order = sorted(
        roles, key=lambda unknown: (ROLES.index(roles[unknown]), isinstance(unknown, Symbol), below[unknown])
    )
    return {unknown: roles[unknown] for unknown in order}


def _roles_in(node: Node) -> Iterator[tuple[Role, Term | None]]:
    match node:
        case Shape():
            yield from (("dimension", size) for size in node.sizes)
        case Identity(size):
            yield "dimension", size
        case Subset(population, size):
            yield from (("population", population), ("batch", size))
        case PopulationLaw(population):
            yield "population", population
        case Source(ranges, slots):
            count: Role = "time" if node.is_timed else "groups" if slots[0].kind in ("set", "permutation") else "batch"
            yield from ((count if span is ranges[0] else "batch", span.high) for span in ranges)
        case Family(ranges) | Function(ranges):
            yield from (("groups" if is_integer(node) else "population", span.high) for span in ranges)
        case Iterate(time=time) | Past(time):
            yield "time", time
        case Draw(source, _, indices) if source.is_timed and indices:
            yield "time", indices[0]
        case Repeated() if node.index in node.body.free_symbols:
            yield from (("time", limit) for limit in (node.low, node.high))


def _integers_in(node: Node) -> list[Unknown]:
    """The integers that a size is made of. The index of a family's member is none of them."""
    if isinstance(node, Symbol | Member):
        return [node if isinstance(node, Symbol) else node.family]
    return [unknown for child in node.children for unknown in _integers_in(child)]


def _ordered_pairs(roots: tuple[Node, ...]) -> Iterator[tuple[Term, Term]]:
    yield from ((loop.low, loop.high) for loop in find(Repeated, *roots))
    for root in roots:
        if isinstance(root, Relation) and root.left.is_integer and root.operator not in ("=", "!="):
            yield smaller_and_larger(root)


def adding_draws(*roots: Node) -> frozenset[Node]:
    """The integers with which the number of draws grows, and so the outcomes grow exponentially."""
    loops = (loop for loop in find(Repeated, *roots) if any(loop.index in dependencies(t) for t in _times(loop.body)))
    return frozenset().union(*map(dependencies, (*_times(*roots), *(loop.high for loop in loops))))


def _times(*roots: Node) -> list[Term]:
    """The indices of draws, and the times of random iterates."""
    indices = [index for draw in find(Draw, *roots) for index in draw.indices]
    return indices + [iterate.time for iterate in find(Iterate, *roots) if iterate.is_random]
