"""Families of draws that the assumptions show not to be identically distributed.

The members of a family have one law by convention, which would turn `E[X_i] = mu_i` into `mu_i = mu_j`. Such a family
is rewritten as X_i = h_i(omega_i), with unknown functions h_i of independent samples. That allows any independent laws.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache

from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import within
from sgdcheck.language.model import AnyLaw, Apply, Draw, Function, Iterate, Past, Slot, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation
from sgdcheck.language.operators import Expectation, Gradient
from sgdcheck.language.propositions import All, ForAll
from sgdcheck.language.terms import Proposition, Symbol
from sgdcheck.language.traversal import find, rebuild, substitute

_STAND_IN = r"\omega^"


class SameLawAssumed(ValueError):
    """The assumptions give the members of a family different laws, and the family cannot be rewritten."""


def is_stand_in(source: Source) -> bool:
    """Whether it holds the samples of a rewritten family."""
    return source.slots[0].name.startswith(_STAND_IN)


def with_own_laws(statement: Statement) -> Statement:
    """The statement and its lemmas, with each such family rewritten."""
    for source in () if statement.fault else _unequal(statement.assumptions):
        draws = [draw for draw in find(Draw, *statement.parts) if draw.source is source]
        if any(not draw.indices or draw.sort == "sample" for draw in draws):
            member = Draw(source, 0, source.binds)
            raise SameLawAssumed(
                f"the assumptions make the law of {member} depend on its index, but a family of samples, or one that "
                "is also written without an index, has the same law throughout. Declare the values that differ as a "
                f"family of their own, and write them with their index."
            )
        statement = _rewritten_statement(statement, source)
    return statement


def _rewritten_statement(statement: Statement, source: Source) -> Statement:
    conclusion, *assumptions = (_rewritten(part, source) for part in statement.parts)
    earlier = tuple(_rewritten_statement(lemma, source) for lemma in statement.earlier)
    return replace(statement, conclusion=conclusion, assumptions=tuple(assumptions), earlier=earlier)


def _rewritten(part: Proposition, source: Source) -> Proposition:
    samples = Source(source.ranges, (Slot(f"{_STAND_IN}{{{source.slots[0].name}}}", "sample"),), AnyLaw())

    @cache
    def visit(node: Node) -> Node:
        if isinstance(node, Draw) and node.source is source and node.indices:
            indices = rebuild(node, lambda child: child if child is source else visit(child)).indices
            value = Function(source.ranges, node.slot, (Slot("z", "sample"),))
            return Named(node.slot.name, Apply(value, indices, (Draw(samples, 0, indices),)), indices)
        return rebuild(node, visit)

    return rebuild(All((part,)), visit).parts[0]


@lru_cache(maxsize=256)
def _unequal(assumptions: tuple[Proposition, ...]) -> list[Source]:
    families = [source for source in find(Source, *assumptions) if source.ranges and not source.oracle]
    return [
        source
        for source in families
        if isinstance(source.law, AnyLaw)
        and (any(_varies(part, source) for part in assumptions) or _tells_members_apart(assumptions, source))
    ]


def _members(node: Node, source: Source) -> list[Draw]:
    """Those that are written, and not those that only a recursion uses."""
    return [draw for draw in _written(node) if isinstance(draw, Draw) and draw.source is source and draw.indices]


@lru_cache(maxsize=4096)
def _written(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Draw | Past) or (isinstance(node, Iterate) and node.is_random):
        return (node,)
    parts = (node.meaning,) if isinstance(node, Notation) else node.children
    return tuple(dict.fromkeys((node, *(inner for part in parts for inner in _written(part)))))


def _varies(assumption: Proposition, source: Source) -> bool:
    """Whether it says something else of each member, as E[X_i] = mu_i and |X_i| <= c_i do."""
    claim = assumption.body if isinstance(assumption, ForAll) else assumption
    members = _members(claim, source)
    indices = {symbol for member in members for index in member.indices for symbol in index.free_symbols}
    indices = {symbol for symbol in indices if symbol.kind == "index"}
    # A function or a point of the member's own, as in E[g_i(z_i)] = m_i, may be all that differs.
    calls = [call for call in find(Apply, claim) + find(Gradient, claim) if _members(call, source)]
    if any(member.sort == "sample" for member in members) and any(_uses(call, indices) for call in calls):
        return False
    return _uses(claim, indices)


def _uses(node: Node, indices: set[Symbol]) -> bool:
    """Whether an index occurs other than to pick a draw, a random iterate or a past."""
    return not indices.isdisjoint(each for each in _written(node) if each in node.free_symbols)


def _tells_members_apart(assumptions: tuple[Proposition, ...], source: Source) -> bool:
    """Whether they speak of separate members or runs of members, as E[X_1] = a and E[X_2] = b do."""
    groups = [group for assumption in assumptions for group in _groups(assumption, source)]
    return any(first.isdisjoint(second) for first in groups for second in groups)


def _groups(assumption: Proposition, source: Source) -> Iterator[frozenset[object]]:
    """The members under each expectation, each with the limits on its index. The whole family is left out."""
    premises = assumption.premises if isinstance(assumption, ForAll) else ()
    claim = assumption.body if isinstance(assumption, ForAll) else assumption
    scopes: list[Node] = [mean.body for mean in find(Expectation, claim)]
    for scope in scopes or [claim]:
        group: set[object] = set()
        for member in _members(scope, source):
            own = {index: name for index, name in zip(member.indices, source.binds, strict=True) if _is_index(index)}
            whole = (*within(source.ranges, member.indices), *(index >= 0 for index in own))
            limits = [each for each in premises if each not in whole and len(_indices_in(each) & own.keys()) == 1]
            limits = [limit for limit in limits if len(_indices_in(limit)) == 1]
            if limits or len(own) < len(member.indices):
                group.add(tuple(substitute(part, own) for part in (*member.indices, *limits)))
        if group:
            yield frozenset(group)


def _is_index(term: Node) -> bool:
    return isinstance(term, Symbol) and term.kind == "index"


def _indices_in(node: Node) -> set[Symbol]:
    return set(filter(_is_index, node.free_symbols))
