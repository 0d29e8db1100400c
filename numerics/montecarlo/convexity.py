"""Projections, proximal steps and Hessians. A convex set is a box, and every unknown function is smooth."""

from __future__ import annotations

import numpy as np

from sgdcheck.language.notation import Inner
from sgdcheck.language.primitives import Lambda
from sgdcheck.language.terms import Symbol
from sgdcheck.numerics.montecarlo.arithmetic import for_each_matrix, matrix_inverse
from sgdcheck.numerics.montecarlo.derivatives import derivative
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.values import (
    Array,
    Interval,
    Value,
    ends,
    entry_sum,
    matrix_product,
    monotone,
    unbounded,
    undefined_unless,
    whole_power,
)

NEWTON_STEPS = 12
CONVERGED = 1e-12


def projection(box: Value, x: Value) -> Value:
    low, high = ends(box)[0].min(axis=-2, keepdims=True), ends(box)[1].max(axis=-2, keepdims=True)
    return monotone(lambda array: np.clip(array, low, high), x)


def squared_distance(box: Value, x: Value) -> Value:
    return entry_sum(whole_power(x - projection(box, x), 2))


def slope(scope: Scope, function: Lambda, x: Value) -> Value:
    return scope.bind({function.variable: x}).value(derivative(function.body, function.variable))


def hessian(scope: Scope, function: Lambda, x: Value) -> Value:
    """Each column is the gradient of one partial derivative."""
    variable, size = function.variable, x.shape[-3]
    if isinstance(x, Interval):
        return unbounded(size, size)
    gradient, inner = derivative(function.body, variable), scope.bind({variable: x})
    direction = Symbol("<direction>", "real", variable.shape)
    along = derivative(Inner(direction, gradient), variable)
    columns = [inner.bind({direction: unit[:, None, None]}).value(along) for unit in np.eye(size)]
    return monotone(lambda *arrays: np.concatenate(np.broadcast_arrays(*arrays), axis=-2), *columns)


def prox(scope: Scope, function: Lambda, step: Value, x: Value) -> Value:
    """The root of p + step * gradient(p) = x, by Newton's method."""
    if isinstance(x, Interval) or isinstance(step, Interval):
        return unbounded(x.shape[-3])
    point: Array = x
    for _ in range(NEWTON_STEPS):
        residual, bend = point + step * slope(scope, function, point) - x, hessian(scope, function, point)
        if isinstance(residual, Interval) or isinstance(bend, Interval):
            return unbounded(x.shape[-3])
        if not (np.abs(residual) > CONVERGED * (1 + np.abs(x).max())).any():
            return undefined_unless(step > 0, point + 0 * residual)
        scope.budget.spend(bend.size * len(bend))
        inverse = for_each_matrix(matrix_inverse, np.eye(x.shape[-3])[..., None] + step * bend)
        point = point - ends(matrix_product(inverse, residual))[0]
    raise Unsupported("a proximal step of this function is not computed in sampling")
