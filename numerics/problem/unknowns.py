"""What a statement leaves arbitrary, and an instance must give."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeAlias

from sgdcheck.language.model import AnyLaw, Family, Function, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Symbol
from sgdcheck.language.traversal import walk

Unknown: TypeAlias = Symbol | Family | Function | Source


@lru_cache(maxsize=4096)
def unknowns_in(*roots: Node) -> tuple[Unknown, ...]:
    """In order of first appearance, which no name affects."""
    free = {symbol for root in roots for symbol in root.free_symbols}
    return tuple(
        node
        for node in walk(*roots)
        if (isinstance(node, Symbol) and node in free)
        or isinstance(node, Family | Function)
        or (isinstance(node, Source) and isinstance(node.law, AnyLaw))
    )


@lru_cache(maxsize=65536)
def dependencies(node: Node) -> frozenset[Node]:
    """The free symbols and the declarations that a node uses. For membership tests: it has no order."""
    declared = (node,) if isinstance(node, Family | Function | Source) else ()
    inner = (used for child in node.children for used in dependencies(child) if used not in node.binds)
    return frozenset((*declared, *inner, *node.free_symbols))


def is_integer(unknown: Node) -> bool:
    if isinstance(unknown, Family):
        return unknown.slot.kind in ("integer", "index")
    return isinstance(unknown, Symbol) and unknown.is_integer


def is_real_scalar(unknown: Node) -> bool:
    return isinstance(unknown, Symbol) and unknown.is_scalar and unknown.kind == "real"
