"""The declarations that a statement uses, one line each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sgdcheck.language.extremes import as_extreme
from sgdcheck.language.model import AnyLaw, Family, Function, Indexed, Range, Recurrence, Slot, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import At
from sgdcheck.language.printing.printer import Printer
from sgdcheck.language.printing.styles import LATEX, TEXT, Style
from sgdcheck.language.terms import Shape, Symbol, as_term
from sgdcheck.language.traversal import find, walk

_MOST_USES = 3


class Line(NamedTuple):
    latex: str
    text: str


def describe(*roots: Node) -> list[Line]:
    """Symbols, then families, functions and draws, then recurrences and definitions, each after those it uses."""
    return [Line(*pair) for pair in dict.fromkeys(zip(_lines(LATEX, roots), _lines(TEXT, roots), strict=True))]


def _lines(style: Style, roots: tuple[Node, ...]) -> Iterator[str]:
    symbols = dict.fromkeys(symbol for root in roots for symbol in root.free_symbols)
    types: dict[Slot, list[Symbol]] = {}
    for symbol in sorted(symbols, key=lambda symbol: not symbol.is_integer):
        types.setdefault(Slot("", symbol.kind, symbol.shape), []).append(symbol)
    for slot, group in types.items():
        printer = Printer(style, slot)
        yield printer.listed(group) + _type(printer, slot)
    nodes = list(walk(*roots))
    for kind in (Family, Function, Source):
        yield from (_indexed(Printer(style, node), node) for node in nodes if isinstance(node, kind))
    for node in _definitions(roots):
        if isinstance(node, Recurrence):
            yield from _recurrence(Printer(style, node, node.time), node)
        else:
            printer = Printer(style, node)
            yield f"{printer.show(node)} := {printer.show(node.value)}"


def _type(printer: Printer, slot: Slot) -> str:
    words = printer.style.words
    if slot.kind == "convex set":
        return words(": a closed convex set in ") + printer.show(Shape(slot.shape.rows))
    if slot.kind not in ("real", "symmetric"):
        return words(": " + ("whole number" if slot.kind == "index" else slot.kind))
    space = f" {printer.style.sign('in')} {printer.show(slot.shape)}"
    return space + words(", symmetric") if slot.kind == "symmetric" else space


def _indexed(printer: Printer, node: Indexed) -> str:
    style = printer.style
    if isinstance(node, Source):
        line = _source(printer, node)
    elif isinstance(node, Function):
        domains = (style.words("samples") if p.kind == "sample" else printer.show(p.shape) for p in node.parameters)
        domain = f" {style.sign('times')} ".join(domains)
        line = f"{printer.show(node)}: {domain} {style.sign('to')} {printer.show(node.slot.shape)}"
        line += "" if node.differentiable else style.words(", not always differentiable")
    else:
        assert isinstance(node, Family)
        line = printer.show(node) + _type(printer, node.slot)
    return line + _over(printer, node.ranges)


def _source(printer: Printer, source: Source) -> str:
    style = printer.style
    independent = style.words(", independently") if source.ranges and not source.oracle else ""
    if not isinstance(source.law, AnyLaw):
        return f"{printer.show(source)} {style.sign('drawn')} {printer.show(source.law)}{independent}"
    values = ", ".join(printer.named(slot.name, source.binds).code + _type(printer, slot) for slot in source.slots)
    law = "any joint law" if len(source.slots) > 1 else "any law"
    given = " given the past" if source.oracle else ""
    return values + style.words(f", drawn from {law}{given}") + independent


def _over(printer: Printer, ranges: tuple[Range, ...]) -> str:
    if not ranges:
        return ""
    return printer.style.sign("gap") + printer.style.words("for ") + "; ".join(map(printer.show, ranges))


def _recurrence(printer: Printer, recurrence: Recurrence) -> Iterator[str]:
    later = _over(printer, (Range(recurrence.time, as_term(recurrence.first_step), None),))
    for slot, starts, step in zip(recurrence.slots, recurrence.starts, recurrence.steps, strict=True):
        for time, start in enumerate(starts, recurrence.first):
            name, value = printer.named(slot.name, (as_term(time),)).code, printer.show(start)
            if name != value:
                yield f"{name} := {value}"
        yield f"{printer.named(slot.name, (recurrence.time,)).code} := {printer.show(step)}{later}"


def _definitions(roots: tuple[Node, ...]) -> list[Named | Recurrence]:
    """Each recurrence, and each definition in general, or else at the first few places where it is used."""
    free = {symbol for root in roots for symbol in root.free_symbols if symbol.kind != "index"}
    uses: dict[object, list[Named]] = {}
    for use in map(_opened, find(Named, *roots)):
        uses.setdefault((use.name, len(use.indices), len(use.arguments)), []).append(use)
    chosen: list[Named | Recurrence] = [each for each in find(Recurrence, *roots) if not as_extreme(each)]
    for alike in uses.values():
        general = [use for use in alike if _is_general(use, free)]
        chosen += general[:1] or alike[:_MOST_USES]
    return sorted(chosen, key=lambda node: sum(isinstance(part, Named | Recurrence) for part in walk(node)))


def _opened(use: Named) -> Named:
    """A function at a random point still holds its formula in its own variable."""
    if isinstance(use.value, At) and use.arguments == (use.value.argument,):
        return replace(use, value=use.value.body, arguments=(use.value.variable,))
    return use


def _is_general(use: Named, free: set[Symbol]) -> bool:
    given = use.indices + use.arguments
    return len(set(given)) == len(given) and all(isinstance(each, Symbol) and each not in free for each in given)
