"""Small edits of a proposition, of the kinds that authors get wrong, in a fixed order.

Only what is printed is edited, and never a declaration. Edits inside a definition are asked for apart.
Suggested fixes try these edits, and the mutation benchmark feeds them to the judges.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from sgdcheck.fixes.rules import RULES, Vocabulary, is_name, other_relations
from sgdcheck.fixes.sites import Site, sites
from sgdcheck.fixes.wording import describe
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.terms import Power, Proposition, Relation, Term
from sgdcheck.language.traversal import rebuild

__all__ = ["Edit", "definition_edits", "edits"]


@dataclass(frozen=True)
class Edit:
    """`proposition` is the result of putting `new` at each of `sites`, which all held the same node."""

    kind: str
    sites: tuple[Site, ...]
    new: Node
    proposition: Proposition
    inside: Named | None = None  # the definition that holds the sites

    @property
    def description(self) -> str:
        words = describe(self.sites, self.new)
        return f"in the definition of {self.inside}, {words}" if self.inside else words


def edits(proposition: Proposition, context: Iterable[Proposition] = ()) -> Iterator[Edit]:
    """Every edit, kind by kind, with no result twice. A result may be ill-formed.

    Names may be taken from the `context`, such as the assumptions, as well as from the proposition.
    """
    seen = {proposition}
    for edit in _all_edits(proposition, context):
        if edit.proposition not in seen:
            seen.add(edit.proposition)
            yield edit


def definition_edits(proposition: Proposition) -> Iterator[Edit]:
    """Edits of the formula of each name that the proposition uses, if that name has only the one value."""
    used = dict.fromkeys(site.node for site in sites(proposition) if isinstance(site.node, Named))
    for name in (name for name in used if not (name.indices or name.arguments or name.fault)):
        for edit in edits(name.equals(name.value)):
            formula = edit.proposition
            if isinstance(formula, Relation) and formula.left is name and formula.operator == "=" and not formula.fault:
                mended = _redefined(proposition, name, replace(name, value=formula.right))
                yield replace(edit, kind="definition", proposition=cast("Proposition", mended), inside=name)


def _redefined(node: Node, old: Named, new: Named) -> Node:
    @cache
    def visit(part: Node) -> Node:
        return new if part is old else rebuild(part, visit)

    return visit(node)


def _all_edits(proposition: Proposition, context: Iterable[Proposition]) -> Iterator[Edit]:
    places = sites(proposition)
    vocabulary = _vocabulary(places, context)
    for kind, rule in RULES.items():
        alike: dict[tuple[Node, Node], list[Site]] = {}
        for site in places:
            if isinstance(site.node, Term) and site.node.sort in ("real", "integer"):
                for new in rule(site, site.node, vocabulary):
                    if new is not site.node:
                        alike.setdefault((site.node, new), []).append(site)
                        yield Edit(kind, (site,), new, site.put(new))
        # A slip is often copied: try it at all of its places on one side, and on both.
        for (_, replacement), found in alike.items():
            for group in _groups(list(dict.fromkeys(found))):
                if (result := _put_all(group, replacement)) is not None:
                    yield Edit(kind, tuple(group), replacement, result)
    for site in places:
        if isinstance(site.node, Relation) and not any(isinstance(above.node, Term) for above in site.ancestors()):
            yield from (Edit("relation", (site,), other, site.put(other)) for other in other_relations(site.node))


def _vocabulary(places: list[Site], context: Iterable[Proposition]) -> Vocabulary:
    own = [site.node for site in places]
    bound = [symbol for node in own for symbol in node.binds]
    # A name from the context that uses a variable bound there has no meaning here.
    borrowed = [
        site.node for part in context for site in sites(part) if set(site.node.free_symbols) <= set(part.free_symbols)
    ]
    names = dict.fromkeys(node for node in (*own, *bound, *borrowed) if is_name(node) and not node.fault)
    powers = dict.fromkeys(node for node in own if isinstance(node, Power))
    return Vocabulary(tuple(cast("Term", node) for node in names), tuple(powers))


def _groups(found: list[Site]) -> Iterator[list[Site]]:
    by_side = [[site for site in found if site.side == side] for side in ("right", "left")]
    yield from (group for group in (*by_side, found) if len(group) > 1)


def _put_all(group: list[Site], new: Node) -> Proposition | None:
    """Put `new` at each site in turn. They hold equal nodes, so none lies inside another."""
    result = group[0].put(new)
    for site in group[1:]:
        moved = site.within(result)
        if moved is None:
            return None
        result = moved.put(new)
    return result
