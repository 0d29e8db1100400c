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
    elementary,
    elementwise,
    exponential,
    hyperbolic,
)
from sgdcheck.numerics.montecarlo.arithmetic import BY_VALUE_COST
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
    monotone,
    scalar,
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


VALUES: dict[Primitive, Callable[..., Value]] = {
    constants.PI: lambda _: scalar(math.pi),
    elementary.SQRT: _sqrt,
    elementary.ABS: lambda _, x: magnitude(x),
    elementary.MAX: lambda _, x, y: monotone(np.maximum, x, y),
    elementary.MIN: lambda _, x, y: monotone(np.minimum, x, y),
    elementary.BINOMIAL: _binomial,
    elementwise.HADAMARD: lambda _, x, y: x * y,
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
