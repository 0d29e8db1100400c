"""Rules for arithmetic, sums, products and events."""

from __future__ import annotations

import numpy as np

from sgdcheck.language.conditions import branch_events
from sgdcheck.language.notation import Named, Notation
from sgdcheck.language.operators import Indicator, Product, SpectralNorm, Sum, Trace
from sgdcheck.language.propositions import All, In, Not
from sgdcheck.language.terms import (
    Add,
    Entry,
    Identity,
    Mul,
    Negative,
    Number,
    Power,
    Quotient,
    Relation,
    Transpose,
    Zero,
)
from sgdcheck.numerics.exact.errors import OutOfRange, OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation import entries, linear
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.tensors import (
    Tensor,
    from_integers,
    from_objects,
    identity,
    integer,
    scalar,
    union,
    zeros,
)
from sgdcheck.numerics.exact.instance import Indices

SIGNS = {"=": (0,), "!=": (-1, 1), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,)}
"""The signs of left minus right at which a relation holds."""


@rule(Number)
def _number(_: Evaluator, term: Number, scope: Scope) -> Tensor:
    return scalar(term.value.numerator, term.value.denominator)


@rule(Zero)
def _zero(evaluator: Evaluator, term: Zero, scope: Scope) -> Tensor:
    return zeros(*evaluator.dimensions(term.shape, scope))


@rule(Identity)
def _identity(evaluator: Evaluator, term: Identity, scope: Scope) -> Tensor:
    return identity(evaluator.dimensions(term.shape, scope)[0])


@rule(Notation)
def _notation(evaluator: Evaluator, term: Notation, scope: Scope) -> Tensor:
    for condition in term.requires if isinstance(term, Named) else ():
        if not evaluator.value(condition, scope).array.all():
            raise OutOfRange(f"a definition is used outside its range: it needs {condition}")
    return evaluator.value(term.meaning, scope)


@rule(Add)
def _add(evaluator: Evaluator, term: Add, scope: Scope) -> Tensor:
    return evaluator.value(term.left, scope) + evaluator.value(term.right, scope)


@rule(Negative)
def _negative(evaluator: Evaluator, term: Negative, scope: Scope) -> Tensor:
    return -evaluator.value(term.operand, scope)


@rule(Mul)
def _multiply(evaluator: Evaluator, term: Mul, scope: Scope) -> Tensor:
    try:
        left, right = evaluator.value(term.left, scope), evaluator.value(term.right, scope)
    except Undefined:
        # A branch that is not taken need not be defined.
        if all(evaluator.value(event, scope).array.any() for event in branch_events(term)):
            raise
        return zeros(*evaluator.dimensions(term.shape, scope))
    if left is right and left.square is not None:
        return left.square
    return left * right if term.left.is_scalar or term.right.is_scalar else left @ right


@rule(Quotient)
def _quotient(evaluator: Evaluator, term: Quotient, scope: Scope) -> Tensor:
    return evaluator.reciprocal(evaluator.value(term.denominator, scope)) * evaluator.value(term.numerator, scope)


@rule(Transpose)
def _transpose(evaluator: Evaluator, term: Transpose, scope: Scope) -> Tensor:
    return evaluator.value(term.operand, scope).T


@rule(Trace)
def _trace(evaluator: Evaluator, term: Trace, scope: Scope) -> Tensor:
    return linear.trace(evaluator.value(term.operand, scope))


@rule(SpectralNorm)
def _spectral_norm(evaluator: Evaluator, term: SpectralNorm, scope: Scope) -> Tensor:
    matrix = evaluator.value(term.operand, scope)
    evaluator.spend(20 * matrix.outcomes)
    return linear.each_outcome(linear.spectral_norm, matrix)


@rule(Entry)
def _entry(evaluator: Evaluator, term: Entry, scope: Scope) -> Tensor:
    operand = evaluator.value(term.operand, scope)

    def at(positions: Indices) -> Tensor:
        row, column = (1, *positions)[-2:] if term.operand.shape.rows is None else (*positions, 1)[:2]
        if not (1 <= row <= operand.shape[0] and 1 <= column <= operand.shape[1]):
            raise OutOfRange("a coordinate is out of range")
        return operand.entry(row - 1, column - 1)

    return evaluator.by_cases(term.positions, scope, at)


@rule(Power)
def _power(evaluator: Evaluator, term: Power, scope: Scope) -> Tensor:
    base, exponent = evaluator.value(term.base, scope), evaluator.value(term.exponent, scope)
    if not term.base.is_scalar:
        return _matrix_power(evaluator, term, base, exponent, scope)
    if term.exponent.is_integer:
        return evaluator.by_cases((term.exponent,), scope, lambda count: _scalar_power(evaluator, base, count[0]))
    if term.exponent.free_symbols or term.exponent.is_random:
        if (base.signs() != 1).any():
            raise Undefined("a real power needs a positive base")
    elif type(exponent.data) is int and exponent.denominator <= 2:
        root = base if exponent.denominator == 1 else square_root(evaluator, base)
        return _scalar_power(evaluator, root, exponent.data)
    axes = union((base.axes, exponent.axes))
    powers = np.frompyfunc(entries.power, 2, 1)(base.spread(axes).objects(), exponent.spread(axes).objects())
    return from_objects(powers, axes)


def _scalar_power(evaluator: Evaluator, base: Tensor, count: int) -> Tensor:
    if base.square is not None and count % 2 == 0:
        base, count = base.square, count // 2
    return linear.integer_power(evaluator.reciprocal(base) if count < 0 else base, abs(count))


def square_root(evaluator: Evaluator, value: Tensor) -> Tensor:
    root = evaluator.root(value)
    if root.bound is None:
        root.square = value
    return root


def _matrix_power(evaluator: Evaluator, term: Power, base: Tensor, exponent: Tensor, scope: Scope) -> Tensor:
    if term.exponent.free_symbols or term.exponent.is_random:
        if (exponent.signs() < 0).any():
            raise Undefined("a matrix power that is not a constant must be at least 0")
        return evaluator.by_cases((term.exponent,), scope, lambda count: linear.integer_power(base, count[0]))
    if exponent.data < 0 or exponent.denominator == 2:
        evaluator.spend(20 * base.outcomes)
    base = linear.inverse(base) if exponent.data < 0 else base
    whole = linear.integer_power(base, abs(exponent.data) // exponent.denominator)
    return whole if exponent.denominator == 1 else whole @ linear.each_outcome(linear.matrix_root, base)


@rule(Sum)
def _sum(evaluator: Evaluator, term: Sum, scope: Scope) -> Tensor:
    def between(limits: Indices) -> Tensor:
        low, high = limits
        if low <= high and term.where is None and term.index not in term.body.free_symbols:
            return evaluator.value(term.body, scope) * scalar(high - low + 1)
        evaluator.spend(max(0, high - low) // 2)
        total = None
        for index in range(low, high + 1):
            part = _summand(evaluator, term, {**scope, term.index: integer(index)})
            if part is not None:
                total = part if total is None else total + part
        return zeros(*evaluator.dimensions(term.shape, scope)) if total is None else total

    return evaluator.by_cases((term.low, term.high), scope, between)


def _summand(evaluator: Evaluator, term: Sum, scope: Scope) -> Tensor | None:
    if term.where is None:
        return evaluator.value(term.body, scope)
    kept = evaluator.value(term.where, scope)
    return kept * evaluator.value(term.body, scope) if kept.array.any() else None


@rule(Product)
def _product(evaluator: Evaluator, term: Product, scope: Scope) -> Tensor:
    def between(limits: Indices) -> Tensor:
        evaluator.spend(max(0, limits[1] - limits[0]))
        total = identity(evaluator.dimensions(term.shape, scope)[0])
        for index in range(limits[0], limits[1] + 1):
            factor = evaluator.value(term.body, {**scope, term.index: integer(index)})
            total = factor @ total if term.descending else total @ factor
        return total

    return evaluator.by_cases((term.low, term.high), scope, between)


@rule(Indicator)
def _indicator(evaluator: Evaluator, term: Indicator, scope: Scope) -> Tensor:
    return evaluator.value(term.event, scope)


@rule(Relation)
def _comparison(evaluator: Evaluator, event: Relation, scope: Scope) -> Tensor:
    if not event.left.is_scalar:
        raise OutOfReach(f"{event} is not an event")
    difference = evaluator.value(event.left, scope) - evaluator.value(event.right, scope)
    if type(difference.data) is int:
        return integer(int((difference.data > 0) - (difference.data < 0) in SIGNS[event.operator]))
    signs = difference.signs()
    if (signs == entries.UNSURE).any():
        raise OutOfReach("interval arithmetic cannot tell whether an event holds")
    return from_integers(np.isin(signs, SIGNS[event.operator]), difference.axes)


@rule(In)
def _membership(evaluator: Evaluator, event: In, scope: Scope) -> Tensor:
    members = evaluator.value(event.subset, scope)

    def at(element: Indices) -> Tensor:
        if not 1 <= element[0] <= members.shape[0]:
            raise OutOfRange("an index lies outside the population")
        return members.entry(element[0] - 1)

    return evaluator.by_cases((event.element,), scope, at)


@rule(All)
def _conjunction(evaluator: Evaluator, event: All, scope: Scope) -> Tensor:
    holds = integer(1)
    for part in event.parts:
        holds = holds * evaluator.value(part, scope)
        if not holds.array.any():
            break
    return holds


@rule(Not)
def _complement(evaluator: Evaluator, event: Not, scope: Scope) -> Tensor:
    return integer(1) - evaluator.value(event.operand, scope)
