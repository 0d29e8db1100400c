"""Integer terms such as t - 1, in a form that can be compared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import singledispatch

from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Add, Mul, Negative, Number, Symbol, Term, as_term
from sgdcheck.language.traversal import rebuild


@dataclass(frozen=True)
class Linear:
    constant: int = 0
    coefficients: tuple[tuple[Symbol, int], ...] = ()

    def __add__(self, other: Linear | int) -> Linear:
        other = Linear(other) if isinstance(other, int) else other
        total = dict(self.coefficients)
        for symbol, coefficient in other.coefficients:
            total[symbol] = total.get(symbol, 0) + coefficient
        ordered = sorted(total.items(), key=lambda pair: (pair[0].name, pair[0].kind))
        return Linear(self.constant + other.constant, tuple(pair for pair in ordered if pair[1]))

    def __mul__(self, factor: int) -> Linear:
        scaled = tuple((symbol, coefficient * factor) for symbol, coefficient in self.coefficients)
        return Linear(self.constant * factor, scaled if factor else ())

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    @property
    def value(self) -> int | None:
        return None if self.coefficients else self.constant

    def coefficient(self, symbol: Symbol) -> int:
        return dict(self.coefficients).get(symbol, 0)

    def at(self, values: Mapping[Symbol, Linear]) -> Linear:
        total = Linear(self.constant)
        for symbol, coefficient in self.coefficients:
            total += values.get(symbol, Linear(0, ((symbol, 1),))) * coefficient
        return total

    def term(self) -> Term:
        parts: list[tuple[int, Term]] = [(c, s if abs(c) == 1 else abs(c) * s) for s, c in self.coefficients]
        if self.constant or not parts:
            parts.append((self.constant, as_term(abs(self.constant))))
        (sign, first), *rest = sorted(parts, key=lambda part: part[0] < 0)
        total = -first if sign < 0 else first
        for sign, part in rest:
            total = total - part if sign < 0 else total + part
        return total


@singledispatch
def linear(term: Node) -> Linear | None:
    """None unless the term is spelt as an integer combination of integer symbols."""
    return None


@linear.register
def _(term: Number) -> Linear | None:
    return Linear(int(term.value)) if term.is_integer else None


@linear.register
def _(term: Symbol) -> Linear | None:
    return Linear(0, ((term, 1),)) if term.is_integer and term.is_scalar else None


@linear.register
def _(term: Negative) -> Linear | None:
    return form * -1 if (form := linear(term.operand)) else None


@linear.register
def _(term: Add) -> Linear | None:
    return first + second if (first := linear(term.left)) and (second := linear(term.right)) else None


@linear.register
def _(term: Mul) -> Linear | None:
    if not (first := linear(term.left)) or not (second := linear(term.right)):
        return None
    if first.value is not None:
        return second * first.value
    return None if second.value is None else first * second.value


def shift(index: Term, time: Symbol) -> int | None:
    """The c of an index `time + c`, and None for any other index."""
    form = linear(index)
    return form.constant if form and form.coefficients == ((time, 1),) else None


def shifted(term: Term, by: int) -> Term:
    form = linear(term)
    return (form + by).term() if form else term if by == 0 else term + by if by > 0 else term - -by


def collected(term: Term, symbol: Symbol) -> Term:
    """The term with sums such as t - 1 + 1, in the given symbol, worked out."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done and symbol in node.free_symbols and node.children:
            form = linear(node) if isinstance(node, Add) else None
            done[node] = form.term() if form else rebuild(node, visit)
        return done.get(node, node)

    result = visit(term)
    assert isinstance(result, Term)
    return result
