"""The places in a proposition that an author typed, and how to put something else there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

from sgdcheck.language.model import Indexed, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import At, Mapping, Sum
from sgdcheck.language.propositions import ForAll, In, InClass, conjuncts
from sgdcheck.language.terms import Add, Identity, Proposition, Relation, Shape, Symbol, relate, same_shape
from sgdcheck.language.traversal import substitute

_NOT_PRINTED = (Indexed, Recurrence, Shape)


@dataclass(frozen=True, eq=False)
class Site:
    """A node, as the field of its parent's node; `position` counts within a field that is a tuple."""

    node: Node
    parent: Site | None = None
    field: str = ""
    position: int | None = None

    @property
    def above(self) -> Node | None:
        return self.parent.node if self.parent else None

    @property
    def side(self) -> str:
        """`left` or `right` of the outermost relation, or nothing."""
        fields = [each.field for each in (self, *self.ancestors()) if isinstance(each.above, Relation)]
        return fields[-1] if fields else ""

    def ancestors(self) -> Iterator[Site]:
        site = self.parent
        while site:
            yield site
            site = site.parent

    def put(self, new: Node) -> Proposition:
        """The whole proposition, with `new` here."""
        site = self
        while site.parent:
            new, site = site.in_parent(new), site.parent
        return cast("Proposition", new)

    def within(self, proposition: Proposition) -> Site | None:
        """The same place in an edited proposition, if it can still be edited."""
        if self.parent is None:
            return Site(proposition)
        parent = self.parent.within(proposition)
        candidates = _below(parent) if parent else ()
        return next((site for site in candidates if (site.field, site.position) == (self.field, self.position)), None)

    def in_parent(self, new: Node) -> Node:
        """The parent's node, with `new` here."""
        parent: Any = self.above
        value: Any = new
        if self.position is not None:
            items = getattr(parent, self.field)
            value = (*items[: self.position], new, *items[self.position + 1 :])
        changes = {self.field: value}
        if isinstance(parent, Named):
            changes["value"] = substitute(parent.value, {self.node: new})
            changes["requires"] = tuple(substitute(part, {self.node: new}) for part in parent.requires)
        changed = replace(parent, **changes)
        # A literal 0 takes its shape from its neighbour, which may only now have one.
        if isinstance(changed, Relation):
            return relate(changed.left, changed.operator, changed.right)
        return Add(*same_shape(changed.left, changed.right)) if isinstance(changed, Add) else cast("Node", changed)


def sites(proposition: Proposition) -> list[Site]:
    """In reading order, but a relation's right side first: in a chain that is the member which is new."""
    found = []
    stack = [Site(proposition)]
    while stack:
        found.append(stack.pop())
        below = list(_below(found[-1]))
        stack += below if isinstance(found[-1].node, Relation) else reversed(below)
    return found


def _below(site: Site) -> Iterator[Site]:
    node = site.node
    for field in _typed_fields(node):
        value = getattr(node, field)
        for position, child in enumerate(value) if isinstance(value, tuple) else [(None, value)]:
            printed = isinstance(child, Node) and not isinstance(child, _NOT_PRINTED)
            if printed and (not isinstance(node, Named) or _can_be_traced(child, node)):
                yield Site(child, site, field, position)


def _typed_fields(node: Node) -> tuple[str, ...]:
    match node:
        case Named():
            return ("indices", "arguments")
        case Mapping() | At():
            return ("argument",)
        case ForAll():
            return ("body",)
        case InClass():
            return ("constant",)
        case Sum(index, where=event) if any(part.element is index for part in _memberships(event)):
            return ("body",)  # its limits are those of the population, and are not printed
        case Identity():
            return ()
    return tuple(name for name in node.field_names if name not in ("index", "variable", "declared"))


def _memberships(event: Proposition | None) -> list[In]:
    return [] if event is None else [part for part in conjuncts(event) if isinstance(part, In)]


def _can_be_traced(given: Node, use: Named) -> bool:
    """Whether every `given` in the value of a definition is there because it was passed to it.

    A `Named` keeps its value and not its template, so otherwise an edit could print as one thing and mean another.
    An index cannot be free in a definition, so a term that holds one came from the use.
    """
    own = [symbol for symbol in given.free_symbols if isinstance(symbol, Symbol) and symbol.kind == "index"]
    others = [*use.indices, *use.arguments]
    others.remove(cast("Any", given))
    rivals = [other for other in others if other.is_integer or given in use.indices or _holds(other, given)]
    return any(all(symbol not in other.free_symbols for other in rivals) for symbol in own)


def _holds(node: Node, part: Node) -> bool:
    return node is part or any(
        _holds(child, part) for child in node.children if part.free_symbols[0] in child.free_symbols
    )
