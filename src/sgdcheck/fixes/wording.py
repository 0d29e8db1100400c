"""An edit in words."""

from __future__ import annotations

from sgdcheck.fixes.sites import Site
from sgdcheck.language.nodes import Node
from sgdcheck.language.printing import text
from sgdcheck.language.terms import Add, Negative, Relation

_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}
_PSD_SIGNS = {"!=": "≠", "<=": "⪯", ">=": "⪰", "<": "≺", ">": "≻"}


def describe(places: tuple[Site, ...], new: Node) -> str:
    """Such as "write N - 1 for N on the right"."""
    site = places[0]
    if isinstance(site.node, Relation) and isinstance(new, Relation):
        signs = _PSD_SIGNS if new.left.shape.is_square else _SIGNS
        return f"write {signs.get(new.operator, new.operator)} for {signs.get(site.node.operator, site.node.operator)}"
    sides = dict.fromkeys(place.side for place in places)
    where = " on both sides" if len(sides) > 1 else f" on the {site.side}" if site.side else ""
    if len(places) > 1:
        return f"write {text(new)} for {text(site.node)} in {len(places)} places{where}"
    if _flips_last_sign(site.node, new) and isinstance(new, Add):
        term = new.right.operand if isinstance(new.right, Negative) else new.right
        return f"write {'-' if isinstance(new.right, Negative) else '+'} before {text(term)}{where}"
    while site.parent and not isinstance(site.above, Relation | Negative) and _is_hard_to_find(site):
        new, site = site.in_parent(new), site.parent
    return f"write {text(new)} for {text(site.node)}{where}"


def _flips_last_sign(old: Node, new: Node) -> bool:
    if not (isinstance(old, Add) and isinstance(new, Add) and old.left is new.left):
        return False
    return Negative(old.right) is new.right or Negative(new.right) is old.right


def _is_hard_to_find(site: Site) -> bool:
    """An index, a single sign, or something that its side holds more than once, is shown with what stands around it."""
    side = [each for each in (site, *site.ancestors()) if isinstance(each.above, Relation)][-1:]
    is_index = site.field in ("indices", "time")
    return is_index or len(text(site.node)) == 1 or any(text(each.node).count(text(site.node)) > 1 for each in side)
