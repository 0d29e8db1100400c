"""The printer's state, and what its rules share. The rules are in `terms` and `statements`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property, singledispatch
from typing import Any, NamedTuple

from sgdcheck.language.model import Apply, Function
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.printing.names import without_subscript
from sgdcheck.language.printing.styles import Style
from sgdcheck.language.propositions import All
from sgdcheck.language.terms import Proposition, Shape, Symbol, Term, Zero
from sgdcheck.language.traversal import walk


class Level(IntEnum):
    """How tightly a printed term holds together."""

    SUM = 1
    INFIX = 2
    SIGNED = 3
    PRODUCT = 4
    FACTOR = 5
    ATOM = 6


class Piece(NamedTuple):
    """A printed term. One that is `open`, such as a sum over i, would swallow a factor on its right."""

    code: str
    level: Level = Level.ATOM
    open: bool = False


@singledispatch
def typeset(node: Node, printer: Printer) -> Piece:
    """Each node of the language has a rule. One that a judge builds for itself shows, in its messages, as Python."""
    return printer.call(type(node).__name__, *node.children)


def rule(kind: Any, function: Callable[[Any, Printer], Piece]) -> None:
    typeset.register(kind, function)


class Printer:
    """Prints the parts of `root`. `time` is the present, inside the step of a recurrence."""

    def __init__(self, style: Style, root: Node, time: Symbol | None = None) -> None:
        self.style, self.root = style, root
        self.time = Symbol("t", "index") if time is None else time

    def show(self, node: Node) -> str:
        return typeset(node, self).code

    def listed(self, nodes: Iterable[Node]) -> str:
        return ", ".join(self.show(node) for node in nodes)

    def bracket(self, code: str) -> str:
        return self.style.fence("(", code, ")")

    def at_least(self, level: Level, term: Term) -> Piece:
        piece = typeset(term, self)
        return piece if piece.level >= level else Piece(self.bracket(piece.code))

    def call(self, function: str, *arguments: Node) -> Piece:
        return Piece(self.style.function(function) + self.bracket(self.listed(arguments)), Level.FACTOR)

    def named(self, name: str, indices: tuple[Term, ...] = (), arguments: tuple[Term, ...] = ()) -> Piece:
        code = self.style.name(name)
        if indices:
            stem, label = without_subscript(name)
            labels = [self.style.name(label)] if label else []
            code = self.style.name(stem) + self.style.subscript(", ".join([*labels, self.listed(indices)]))
        if arguments:
            return Piece(code + self.bracket(self.listed(arguments)))
        return Piece(code, Level.FACTOR if re.search(r"[\^']", name) else Level.ATOM)

    def prefix(self, head: str, body: Term) -> Piece:
        return Piece(f"{head} {self.at_least(Level.PRODUCT, body).code}", Level.PRODUCT, open=True)

    def equation(self, left: Term, right: Term) -> str:
        return f"{self.show(left)} = {self.show(right)}"

    def event(self, event: Proposition) -> str:
        return self.listed(event.parts) if isinstance(event, All) else self.show(event)

    def beside(self, term: Term, neighbour: Term) -> Piece:
        """A zero needs no size where its neighbour shows it."""
        is_evident = isinstance(term, Zero) and not isinstance(neighbour, Zero)
        return Piece("0") if is_evident and term.shape is neighbour.shape else typeset(term, self)

    def map(self, variable: Symbol, body: Term) -> str:
        """A function: by its name, where it has one."""
        if isinstance(body, Apply | Named) and is_call_at(body, variable) and len(body.arguments) == 1:
            return self.named(name_of(body), body.indices).code
        return self.bracket(f"{self.show(variable)} {self.style.sign('mapsto')} {self.show(body)}")

    @cached_property
    def dimensions(self) -> list[Term]:
        """The sizes that a bare I could be taken to have."""
        shapes = (node for node in walk(self.root) if isinstance(node, Shape))
        return list(dict.fromkeys(size for shape in shapes for size in shape.sizes))

    @cached_property
    def callable_names(self) -> tuple[str, ...]:
        """The names that would read as a call in front of a bracket."""
        names = [node.slot.name for node in walk(self.root) if isinstance(node, Function)]
        names += [node.name for node in walk(self.root) if isinstance(node, Named) and node.arguments]
        return tuple(self.style.name(name) for name in names)


def name_of(call: Apply | Named) -> str:
    return call.name if isinstance(call, Named) else call.slot.name


def is_call_at(call: Apply | Named, variable: Symbol) -> bool:
    """Whether it is f(..., variable), with the variable nowhere else."""
    others = (*call.indices, *call.arguments[:-1])
    return call.arguments[-1:] == (variable,) and all(variable not in other.free_symbols for other in others)
