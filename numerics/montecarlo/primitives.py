"""The value of each primitive, in floats or as an interval."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from sgdcheck.language.primitives import (
    Call,
    Lambda,
    Primitive,
    constants,
    convex,
    elementary,
    elementwise,
    exponential,
    hyperbolic,
    second_order,
    spectral,
)
from sgdcheck.numerics.montecarlo import convexity
from sgdcheck.numerics.montecarlo.arithmetic import BY_VALUE_COST, for_each_matrix, least_eigenvalue
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.nodes import Entrywise
from sgdcheck.numerics.montecarlo.scope import Scope, rule
from sgdcheck.numerics.montecarlo.values import (
    Array,
    Interval,
    Value,
    between,
    by_value,
    magnitude,
    matrix_product,
    monotone,
    reciprocal,
    scalar,
    unbounded,
    undefined_unless,
)


def _clamped(interval: Interval) -> Value:
    """The part that is not negative. A root or a logarithm is enclosed only where it is defined."""
    return monotone(lambda array: np.maximum(array, 0), interval)


def _sqrt(_: Scope, x: Value) -> Value:
    return monotone(np.sqrt, _clamped(x) if isinstance(x, Interval) else x)


def _log(_: Scope, x: Value) -> Value:
    return monotone(np.log, _clamped(x) if isinstance(x, Interval) else undefined_unless(x > 0, x))


def _binomial(scope: Scope, n: Value, k: Value) -> Value:
    def count(n: int, k: int) -> Array:
        scope.budget.spend(BY_VALUE_COST)
        if not 0 <= k <= n:
            return scalar(math.nan if n < 0 <= k else 0)
        overflows = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) > 700
        return scalar(math.nan if overflows else math.comb(n, k))

    if isinstance(n, Interval) or isinstance(k, Interval):
        return between(0, np.inf)
    return undefined_unless(np.isfinite(n + k), by_value([np.nan_to_num(n), np.nan_to_num(k)], count))


def _column(_: Scope, matrix: Value, j: Value) -> Value:
    if isinstance(j, Interval):
        return unbounded(matrix.shape[-3])
    size = matrix.shape[-2]
    chosen = (np.arange(1, size + 1).reshape(size, 1, 1) == j).astype(np.float64)
    return undefined_unless((j >= 1) & (j <= size), matrix_product(matrix, chosen))


def _of_each_matrix(function: Callable[[Array], Array], matrix: Value) -> Value:
    if isinstance(matrix, Interval):
        return unbounded()
    return for_each_matrix(lambda stack: function(stack)[..., None, None], matrix)


def _least_eigenvalue(matrix: Value) -> Value:
    return unbounded() if isinstance(matrix, Interval) else least_eigenvalue(matrix)


def _radius(stack: Array) -> Array:
    return np.asarray(np.abs(np.linalg.eigvals(stack)).max(axis=-1))


VALUES: dict[Primitive, Callable[..., Value]] = {
    constants.PI: lambda _: scalar(math.pi),
    elementary.SQRT: _sqrt,
    elementary.ABS: lambda _, x: magnitude(x),
    elementary.MAX: lambda _, x, y: monotone(np.maximum, x, y),
    elementary.MIN: lambda _, x, y: monotone(np.minimum, x, y),
    elementary.BINOMIAL: _binomial,
    elementwise.HADAMARD: lambda _, x, y: x * y,
    elementwise.DIVIDE: lambda _, x, y: x * reciprocal(y),
    elementwise.SIGN: lambda _, x: monotone(np.sign, x),
    elementwise.DIAG: lambda _, v: v * np.eye(v.shape[-3])[..., None],
    elementwise.DIAGONAL: lambda _, matrix: monotone(lambda a: np.einsum("...iin->...in", a)[..., None, :], matrix),
    elementwise.COLUMN: _column,
    spectral.DET: lambda _, matrix: _of_each_matrix(np.linalg.det, matrix),
    spectral.LAMBDA_MIN: lambda _, matrix: _least_eigenvalue(matrix),
    spectral.LAMBDA_MAX: lambda _, matrix: -_least_eigenvalue(-matrix),
    spectral.SPECTRAL_RADIUS: lambda _, matrix: _of_each_matrix(_radius, matrix),
    convex.PROJECTION: lambda _, box, x: convexity.projection(box, x),
    convex.DISTANCE: lambda scope, box, x: _sqrt(scope, convexity.squared_distance(box, x)),
    convex.PROX: convexity.prox,
    convex.SUBGRADIENT: convexity.slope,
    second_order.HESSIAN: convexity.hessian,
    exponential.EXP: lambda _, x: monotone(np.exp, x),
    exponential.LOG: _log,
    hyperbolic.TANH: lambda _, x: monotone(np.tanh, x),
}
"""Each takes the scope and the arguments' values, or a function's `Lambda`. Broadcasting lifts a pointwise one."""


@rule(Call)
def _call(node: Call, scope: Scope) -> Value:
    if node.primitive not in VALUES:
        raise Unsupported(f"the function {node.primitive} is not computed in sampling")
    values = (argument if isinstance(argument, Lambda) else scope.value(argument) for argument in node.arguments)
    return VALUES[node.primitive](scope, *values)


@rule(Entrywise)
def _entrywise(node: Entrywise, scope: Scope) -> Value:
    inner = scope.bind(dict(zip(node.variables, map(scope.value, node.arguments), strict=True)))
    return inner.value(node.body) + np.zeros((*scope.sizes(node.shape), 1))
