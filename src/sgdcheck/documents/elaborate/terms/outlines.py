"""A term with holes for its integers, and a key by which to tell that two fillings spell the same product."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.core.shapes import is_symmetric
from sgdcheck.language.analysis.linear import Linear, linear
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Product, Repeated
from sgdcheck.language.primitives import Primitive
from sgdcheck.language.terms import (
    Identity,
    Mul,
    Negative,
    Number,
    Power,
    Proposition,
    Quotient,
    Symbol,
    Term,
    Transpose,
    Zero,
)
from sgdcheck.language.traversal import rebuild, walk

_Values = dict[Symbol, Linear]


@dataclass(frozen=True)
class Outline:
    template: Term
    holes: tuple[Symbol, ...]
    values: tuple[Linear, ...]

    @property
    def bound(self) -> list[str]:
        return [node.index.name for node in walk(self.template) if isinstance(node, Repeated)]

    def key(self, values: Sequence[Linear]) -> object:
        return _key(self.template, dict(zip(self.holes, values, strict=True)))


def outline(reading: Reading, term: Term) -> Outline:
    holes: dict[Symbol, Linear] = {}

    def visit(term: Term, bound: tuple[Symbol, ...]) -> Term:
        form = linear(term)
        if form and not any(form.coefficient(symbol) for symbol in bound):
            hole = Symbol(f"#{len(holes)}", "index")
            holes[hole] = form
            return hole
        if form or isinstance(term, Identity | Zero):
            return term
        if isinstance(term, Named):
            indices = tuple(visit(index, bound) for index in term.indices)
            arguments = tuple(visit(argument, bound) for argument in term.arguments)
            return reading.uses[term](indices, arguments) if term in reading.uses else term
        if isinstance(term, Power) and linear(term.exponent) is None:
            return Power(visit(term.base, bound), term.exponent)
        return rebuild(term, lambda child: inside(child, bound + term.binds))

    def inside(node: Node, bound: tuple[Symbol, ...]) -> Node:
        if isinstance(node, Proposition):
            return rebuild(node, lambda child: inside(child, bound))
        return visit(node, bound) if isinstance(node, Term) else node

    template = visit(term, ())
    return Outline(template, tuple(holes), tuple(holes.values()))


class _Power(NamedTuple):
    base: object
    exponent: Linear
    is_scalar: bool


def _key(node: Node, values: _Values) -> object:
    if not isinstance(node, Term):
        return _parts(node, values) if isinstance(node, Proposition) else node
    if form := linear(node):
        form = form.at(values)
        return (Fraction(form.constant), frozenset(), ()) if form.value is not None else form
    coefficient, powers = _factors(node, values)
    scalars: dict[object, Linear] = {}
    ordered: list[tuple[object, Linear]] = []
    for base, exponent, is_scalar in powers:
        if is_scalar:
            scalars[base] = scalars.get(base, Linear()) + exponent
        elif ordered and ordered[-1][0] == base:
            ordered[-1] = (base, ordered[-1][1] + exponent)
        else:
            ordered.append((base, exponent))
    return coefficient, frozenset(scalars.items()), tuple(ordered)


def _parts(node: Node, values: _Values) -> object:
    if isinstance(node, Named):
        return node.name, *(_key(part, values) for part in node.indices + node.arguments)
    if isinstance(node, Repeated):
        values = {**values, node.index: Linear(0, ((Symbol("#", "index"), 1),))}
    labels = [value for value in node.values() if isinstance(value, str | int | Primitive)]
    return type(node), *labels, *(_key(child, values) for child in node.children)


def _factors(term: Term, values: _Values) -> tuple[Fraction, list[_Power]]:
    if form := linear(term):
        form = form.at(values)
        return (Fraction(1), [_Power(form, Linear(1), True)]) if form.value is None else (Fraction(form.constant), [])
    match term:
        case Number(value):
            return value, []
        case Identity():
            return Fraction(1), []
        case Negative(operand):
            coefficient, powers = _factors(operand, values)
            return -coefficient, powers
        case Mul(left, right):
            return _joined([_factors(left, values), _factors(right, values)])
        case Quotient(numerator, denominator):
            return _joined([_factors(numerator, values), _raised(denominator, Linear(-1), values)])
        case Power(base, exponent) if form := linear(exponent):
            return _raised(base, form.at(values), values)
        case Transpose(operand) if is_symmetric(operand):
            return _factors(operand, values)
        case Product(index, low, high, body, descending) if (start := linear(low)) and (end := linear(high)):
            length = (end - start + 1).at(values).value
            if length is not None and 0 <= length <= 4:
                each = [_factors(body, {**values, index: start.at(values) + step}) for step in range(length)]
                return _joined(each[::-1] if descending else each)
    return Fraction(1), [_Power(term if isinstance(term, Symbol) else _parts(term, values), Linear(1), term.is_scalar)]


def _joined(parts: list[tuple[Fraction, list[_Power]]]) -> tuple[Fraction, list[_Power]]:
    coefficient = Fraction(1)
    for factor, _ in parts:
        coefficient *= factor
    return coefficient, [power for _, powers in parts for power in powers]


def _raised(base: Term, exponent: Linear, values: _Values) -> tuple[Fraction, list[_Power]]:
    coefficient, powers = _factors(base, values)
    times = exponent.value
    if times == 0:
        return Fraction(1), []
    if times is not None and abs(times) <= 8 and coefficient and (times == 1 or len(powers) < 2 or base.is_scalar):
        return coefficient**times, [power._replace(exponent=power.exponent * times) for power in powers]
    if coefficient == 1 and [power.exponent for power in powers] == [Linear(1)]:
        return coefficient, [powers[0]._replace(exponent=exponent)]
    return Fraction(1), [_Power(_key(base, values), exponent, base.is_scalar)]
