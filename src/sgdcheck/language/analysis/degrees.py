"""An upper bound on the degree of a term as a polynomial, read from its spelling."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import singledispatch
from math import inf
from typing import TypeAlias

from sgdcheck.language.analysis.linear import linear
from sgdcheck.language.model import Draw, Iterate, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation, unwrapped
from sgdcheck.language.operators import At, Expectation, Gradient, Limit, OperatorInverse, Product, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import Add, Entry, Mul, Negative, Power, Quotient, Symbol, Term, Transpose, constant_value
from sgdcheck.language.traversal import find

Degrees: TypeAlias = Mapping[Node, float]
"""The degree of each variable: a symbol, the `Previous` value in a step, or any one draw of a source."""


def degree(node: Node, variables: Degrees) -> float:
    """`degree(a * x**2 + x, {x: 1})` is 2. It is infinite for what may be no polynomial, such as exp(x)."""
    if node in variables:
        return variables[node]
    if not node.is_random and not node.looks_back and variables.keys().isdisjoint(node.free_symbols):
        return 0
    return _degree(node, variables)


def is_affine(term: Term, *variables: Node) -> bool:
    return degree(term, dict.fromkeys(variables, 1)) <= 1


@singledispatch
def _degree(node: Node, variables: Degrees) -> float:
    return inf if any(degree(child, variables) for child in node.children) else 0


def _linear_in(operand: Term, others: Sequence[Node | None], variables: Degrees) -> float:
    return (
        inf if any(other is not None and degree(other, variables) for other in others) else degree(operand, variables)
    )


@_degree.register
def _(node: Notation, variables: Degrees) -> float:
    return degree(node.meaning, variables)


@_degree.register
def _(node: Add | Negative | Transpose | Trace | Limit, variables: Degrees) -> float:
    return max(degree(child, variables) for child in node.children)


@_degree.register
def _(node: Mul, variables: Degrees) -> float:
    return degree(node.left, variables) + degree(node.right, variables)


@_degree.register
def _(node: Quotient, variables: Degrees) -> float:
    return _linear_in(node.numerator, [node.denominator], variables)


@_degree.register
def _(node: Entry, variables: Degrees) -> float:
    return _linear_in(node.operand, node.positions, variables)


@_degree.register
def _(node: Sum, variables: Degrees) -> float:
    return _linear_in(node.body, [node.low, node.high, node.where], variables)


@_degree.register
def _(node: OperatorInverse, variables: Degrees) -> float:
    return _linear_in(node.argument, [node.body], variables)


@_degree.register
def _(node: Expectation, variables: Degrees) -> float:
    """Given a whole draw, the mean of a polynomial is one. Given a function of it, such as its square, it is not."""
    return _linear_in(node.body, [item for item in node.given if not isinstance(unwrapped(item), Draw)], variables)


@_degree.register
def _(node: Power, variables: Degrees) -> float:
    exponent = constant_value(node.exponent)
    if exponent is not None and exponent > 0 and exponent.denominator == 1:
        return degree(node.base, variables) * int(exponent)
    return _linear_in(node.base, node.children, variables)


@_degree.register
def _(node: At | Gradient, variables: Degrees) -> float:
    return degree(node.body, {**variables, node.variable: degree(node.argument, variables)})


@_degree.register
def _(node: Call, variables: Degrees) -> float:
    if node.defined_entry is not None:
        return degree(node.defined_entry, variables)
    return inf if any(degree(argument, variables) for argument in node.arguments) else 0


@_degree.register
def _(node: Draw, variables: Degrees) -> float:
    parameters = (*node.indices, *node.source.children)
    return inf if any(degree(parameter, variables) for parameter in parameters) else variables.get(node.source, 0)


@_degree.register
def _(node: Product, variables: Degrees) -> float:
    if not any(degree(child, variables) for child in node.children):
        return 0
    is_fresh = _is_fresh([node.body], node.index, variables) and not find(Iterate, node.body)
    return _linear_in(node.body, [node.low, node.high], variables) if is_fresh else inf


@_degree.register
def _(node: Iterate, variables: Degrees) -> float:
    """A draw that enters one step of an affine recurrence is never multiplied by itself later."""
    recurrence, steps = node.recurrence, node.recurrence.steps
    if degree(node.time, variables) or any(variables.get(symbol) for symbol in recurrence.free_symbols):
        return inf
    sources: Degrees = {source: variables[source] for source in find(Source, recurrence) if source in variables}
    if not sources:
        return 0
    if not all(is_affine(step, *step.looks_back) for step in steps) or not _is_fresh(steps, recurrence.time, sources):
        return inf
    if any(source in sources for source in find(Source, *find(Iterate, *steps))):
        return inf
    start = max(degree(start, sources) for starts in recurrence.starts for start in starts)
    return start + sum(degree(step, sources) for step in steps)


def _is_fresh(terms: Sequence[Term], index: Symbol, variables: Degrees) -> bool:
    """Whether the only variables of the terms are draws, and each value of the index brings one of its own."""
    if any(variables.get(used) for term in terms for used in (*term.free_symbols, *term.looks_back)):
        return False
    outer = {symbol for term in terms for symbol in term.free_symbols}
    used = {draw.indices for draw in find(Draw, *terms) if draw.source in variables}
    forms = [form for indices in used for form in map(linear, indices) if form]
    moves = any(form.coefficient(index) and outer.issuperset(dict(form.coefficients)) for form in forms)
    return not used or (len(used) == 1 and moves)
