"""What the assumptions state of an oracle's draw: its mean, and the other relations that it must meet."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import singledispatch
from typing import NamedTuple

from sgdcheck.language.analysis.linear import shift, shifted
from sgdcheck.language.analysis.relations import side_pairs, unquantified
from sgdcheck.language.model import Draw, Iterate, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Expectation
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Add, Negative, Proposition, Relation, Term, same_shape
from sgdcheck.language.traversal import substitute


class OracleAssumptions(NamedTuple):
    """All in the source's own indices. There is a mean, or None, for each slot; `others` gave no mean."""

    means: tuple[Term | None, ...]
    others: tuple[Relation, ...]


def oracle_assumptions(source: Source, assumptions: Iterable[Proposition]) -> OracleAssumptions:
    """From E[g_{t+1} - ∇f(x_t) | past] = 0, for example, the mean of g_t is ∇f(x_{t-1})."""
    draws = [Draw(source, which, source.binds) for which in range(len(source.slots))]
    means: dict[Draw, Term] = {}
    others = []
    for assumption in assumptions:
        if (relation := _in_own_indices(assumption, source)) is None:
            continue
        pairs = [same_shape(*pair) for pair in side_pairs(relation) if relation.operator == "="]
        solved = ((draw, _solved_for(side, draw, other)) for draw in draws for side, other in pairs)
        stated = [(draw, mean) for draw, mean in solved if mean is not None and not present_draws(mean, source)]
        if stated:
            means.setdefault(*stated[0])
        else:
            others.append(relation)
    return OracleAssumptions(tuple(map(means.get, draws)), tuple(others))


def present_draws(node: Node, source: Source) -> list[Draw]:
    """The draws of a source that stand outside every recurrence and condition."""
    if isinstance(node, Draw):
        return [node] if node.source is source else []
    if isinstance(node, Notation):
        return present_draws(node.meaning, source)
    if isinstance(node, Iterate) or not isinstance(node, Term | Relation):
        return []
    children = (node.body,) if isinstance(node, Expectation) else node.children
    return [draw for child in children for draw in present_draws(child, source)]


def _in_own_indices(assumption: Proposition, source: Source) -> Relation | None:
    """The relation, moved in time so that it speaks of the draw at the source's own indices."""
    body = unquantified(assumption)
    if not isinstance(body, Relation) or not (draws := present_draws(body, source)):
        return None
    renaming: dict[Node, Node] = {}
    for index, name in zip(draws[0].indices, source.binds, strict=True):
        if len(index.free_symbols) != 1 or (ahead := shift(index, index.free_symbols[0])) is None:
            return None
        renaming[index.free_symbols[0]] = shifted(name, -ahead)
    bound = assumption.variables if isinstance(assumption, ForAll) else ()
    if any(variable not in renaming for variable in bound if variable in body.free_symbols):
        return None
    moved = substitute(body, renaming)
    slots = (replace(present_draws(moved, source)[0], which=which) for which in range(len(source.slots)))
    return substitute(moved, {draw: replace(draw, indices=source.binds) for draw in slots})


@singledispatch
def _solved_for(term: Term, draw: Draw, target: Term) -> Term | None:
    """The mean of the draw that makes `term` equal `target`."""
    return target if term is draw else None


@_solved_for.register
def _(term: Notation, draw: Draw, target: Term) -> Term | None:
    return _solved_for(term.meaning, draw, target)


@_solved_for.register
def _(term: Expectation, draw: Draw, target: Term) -> Term | None:
    if isinstance(target, Expectation) and target.given == term.given and target.body.is_random:
        target = target.body
    return _solved_for(term.body, draw, target)


@_solved_for.register
def _(term: Negative, draw: Draw, target: Term) -> Term | None:
    return _solved_for(term.operand, draw, -target)


@_solved_for.register
def _(term: Add, draw: Draw, target: Term) -> Term | None:
    for summand, other in ((term.left, term.right), (term.right, term.left)):
        if draw not in present_draws(other, draw.source):
            return _solved_for(summand, draw, target - other)
    return None
