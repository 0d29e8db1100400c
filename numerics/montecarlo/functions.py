"""Rules for unknown functions, and for gradients.

Every unknown function is made from one potential, phi(u) = sum of h_k u_k^2 / 2 + BEND sqrt(1 + u_k^2),
which is smooth and strongly convex but no quadratic. With coefficients that depend on the function's
indices and sample arguments, and one term for each numeric argument u,

    a scalar function is    offset + gain phi(u) + slope . u
    any other one is        offset + gain grad phi(u), or offset + gain phi(u) if the shapes differ.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sgdcheck.language.model import Apply, Function
from sgdcheck.language.operators import Gradient, OperatorInverse
from sgdcheck.numerics.montecarlo.arithmetic import for_each_matrix, matrix_inverse
from sgdcheck.numerics.montecarlo.derivatives import derivative
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.nodes import Bend, Curvature, Slope
from sgdcheck.numerics.montecarlo.ranges import in_range
from sgdcheck.numerics.montecarlo.scope import NODE_COST, Scope, rule
from sgdcheck.numerics.montecarlo.values import (
    Array,
    Interval,
    Value,
    between,
    ends,
    entry_sum,
    magnitude,
    matrix_product,
    monotone,
    reciprocal,
    unbounded,
    undefined_unless,
)

STEEPEST, FLATTEST, BEND = 0.9, 0.3, 0.25


def numeric_positions(function: Function) -> list[int]:
    return [position for position, parameter in enumerate(function.parameters) if parameter.kind != "sample"]


@lru_cache(maxsize=64)
def _steepness(rows: int, columns: int) -> Array:
    return np.linspace(STEEPEST, FLATTEST, rows * columns).reshape(rows, columns, 1)


def _potential(point: Value) -> Value:
    def rising(size: Array) -> Array:
        return np.asarray(_steepness(*size.shape[-3:-1]) / 2 * size**2 + BEND * np.sqrt(1 + size**2))

    return entry_sum(monotone(rising, magnitude(point)))


def _potential_gradient(point: Value) -> Value:
    return monotone(lambda u: u * (_steepness(*u.shape[-3:-1]) + BEND / np.sqrt(1 + u * u)), point)


def _coefficients(call: Apply, names: Sequence[str], scope: Scope) -> list[Value]:
    tables = [scope.instance.tables[call.function, name] for name in names]
    if not tables[0].axes:
        return [table.entries for table in tables]
    indices = [scope.value(index) for index in call.indices]
    samples = [scope.value(argument) for argument in call.arguments if argument.sort == "sample"]
    valid = in_range(call.function.ranges, indices, scope)
    for sample in samples:
        valid = valid & np.isfinite(ends(sample)[0])
    found = [undefined_unless(valid, table.look_up([*indices, *samples])) for table in tables]
    scope.budget.spend(sum(2 * NODE_COST + 8 * value.size for value in found))
    return found


@rule(Apply)
def _apply(node: Apply, scope: Scope) -> Value:
    positions = numeric_positions(node.function)
    value, gain, *slopes = _coefficients(node, ["offset", "gain", *(f"slope {place}" for place in positions)], scope)
    for position, slope in zip(positions, slopes, strict=True):
        point = scope.value(node.arguments[position])
        if node.is_scalar:
            value = value + gain * _potential(point) + entry_sum(slope * point)
        else:
            is_alike = node.arguments[position].shape is node.shape
            value = value + gain * (_potential_gradient(point) if is_alike else _potential(point))
        scope.budget.spend(3 * NODE_COST + 12 * point.size + 3 * value.size)
    return value


@rule(Slope)
def _slope(node: Slope, scope: Scope) -> Value:
    point = scope.value(node.call.arguments[node.position])
    gain, slope = _coefficients(node.call, ["gain", f"slope {node.position}"], scope)
    value = gain * _potential_gradient(point) + slope
    scope.budget.spend(2 * NODE_COST + 8 * point.size + 2 * value.size)
    return value


@rule(Bend)
def _bend(node: Bend, scope: Scope) -> Value:
    point = scope.value(node.call.arguments[node.position])
    bump = reciprocal(monotone(lambda size: (1 + size**2) ** 1.5, magnitude(point)))
    return _coefficients(node.call, ["gain"], scope)[0] * (bump * BEND + _steepness(*point.shape[-3:-1]))


@rule(Curvature)
def _curvature(node: Curvature, scope: Scope) -> Value:
    steepness = _steepness(*scope.sizes(node.call.arguments[node.position].shape))
    return between(steepness.min(), steepness.max() + BEND) * _coefficients(node.call, ["gain"], scope)[0]


@rule(Gradient)
def _gradient(node: Gradient, scope: Scope) -> Value:
    return scope.bind({node.variable: scope.value(node.argument)}).value(derivative(node.body, node.variable))


@rule(OperatorInverse)
def _operator_inverse(node: OperatorInverse, scope: Scope) -> Value:
    """Solve with the operator's matrix, whose columns are the images of the unit arguments."""
    rows, columns = scope.sizes(node.shape)
    count = rows * columns
    scope.budget.allocate(count * count)
    scope.budget.spend(count**3)
    units = np.eye(count).reshape(count, rows, columns, 1)
    images, argument = scope.across({node.variable: units}, count).value(node.body), scope.value(node.argument)
    if isinstance(images, Interval):
        return unbounded(rows, columns)
    if images.size != count * count:
        raise Unsupported("the inverse of an operator that varies is not computed")
    inverse = for_each_matrix(matrix_inverse, images.reshape(count, count).T[..., None])
    flat = monotone(lambda array: array.reshape(*array.shape[:-3], count, 1, array.shape[-1]), argument)
    solved = matrix_product(inverse, flat)
    return monotone(lambda array: array.reshape(*array.shape[:-3], rows, columns, array.shape[-1]), solved)
