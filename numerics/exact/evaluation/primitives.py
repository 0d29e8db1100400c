"""The value of each primitive, worked out with no look at its record's definition, facts or derivative."""

from __future__ import annotations

from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np
from flint import arb, fmpq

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
from sgdcheck.numerics.exact.errors import OutOfRange, OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation import convexity, entries, linear
from sgdcheck.numerics.exact.evaluation.algebra import square_root
from sgdcheck.numerics.exact.evaluation.calculus import hessian_at, slope_at
from sgdcheck.numerics.exact.evaluation.curvatures import is_twice_differentiable
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, identity, integer, reshaped, scalar, stacked
from sgdcheck.numerics.exact.instance import Indices


def _binomial(_: Evaluator, n: int, k: int) -> Tensor:
    if n > entries.LARGEST_EXPONENT:
        raise OutOfReach("a binomial coefficient is too large")
    if n < 0 <= k:
        raise Undefined("a binomial coefficient has a negative top")
    return scalar(comb(n, k) if 0 <= k <= n else 0)


def _column(_: Evaluator, matrix: Tensor, j: int) -> Tensor:
    if not 1 <= j <= matrix.shape[1]:
        raise OutOfRange("a matrix has no such column")
    return matrix.rearranged(lambda data: data[:, j - 1 : j])


def _spectral(evaluator: Evaluator, function: Callable[[Tensor], Tensor], matrix: Tensor) -> Tensor:
    evaluator.spend(matrix.outcomes * (10 + matrix.shape[0] ** 3))
    return linear.each_outcome(function, matrix)


def _hessian(evaluator: Evaluator, function: tuple[Lambda, Scope], x: Tensor) -> Tensor:
    if not is_twice_differentiable(evaluator, function[0].body):
        raise Undefined("the function is not twice differentiable")
    return hessian_at(evaluator, function[0], x, function[1])


VALUES: dict[Primitive, Callable[..., Tensor]] = {
    constants.PI: lambda _: integer(1).map(lambda _: arb.pi()),
    elementary.SQRT: square_root,
    elementary.ABS: lambda evaluator, x: evaluator.positive_part(x) * integer(2) - x,
    elementary.MAX: lambda evaluator, x, y: y + evaluator.positive_part(x - y),
    elementary.MIN: lambda evaluator, x, y: x - evaluator.positive_part(x - y),
    elementary.BINOMIAL: _binomial,
    elementwise.HADAMARD: lambda _, x, y: x * y,
    elementwise.DIVIDE: lambda evaluator, x, y: x * evaluator.reciprocal(y),
    elementwise.SIGN: lambda _, x: x.map(lambda a: fmpq(entries.certain_sign(a))),
    elementwise.DIAG: lambda _, v: identity(v.shape[0]) * v,
    elementwise.DIAGONAL: lambda _, matrix: stacked([matrix.entry(i, i) for i in range(matrix.shape[0])]),
    elementwise.COLUMN: _column,
    spectral.DET: lambda _, matrix: linear.determinant(matrix),
    spectral.LAMBDA_MAX: lambda evaluator, matrix: _spectral(evaluator, linear.greatest_eigenvalue, matrix),
    spectral.LAMBDA_MIN: lambda evaluator, matrix: -_spectral(evaluator, linear.greatest_eigenvalue, -matrix),
    spectral.SPECTRAL_RADIUS: lambda evaluator, matrix: _spectral(evaluator, linear.spectral_radius, matrix),
    convex.PROJECTION: convexity.projection,
    convex.DISTANCE: convexity.distance,
    convex.PROX: convexity.prox,
    convex.SUBGRADIENT: lambda evaluator, function, x: slope_at(evaluator, function[0], x, function[1]),
    second_order.HESSIAN: _hessian,
    exponential.EXP: lambda _, x: x.map(entries.exp),
    exponential.LOG: lambda _, x: x.map(entries.log),
    hyperbolic.TANH: lambda _, x: x.map(lambda a: 1 - 2 * entries.reciprocal(entries.exp(2 * a) + 1)),
}
"""Each takes the evaluator and a tensor for each argument: an `int` for an integer, and a `Lambda` with its scope for
a function. A pointwise one sees only scalars."""


@rule(Call)
def _call(evaluator: Evaluator, term: Call, scope: Scope) -> Tensor:
    if term.primitive not in VALUES:
        raise OutOfReach(f"the exact judge has no rule for the function {term.primitive}")
    roles = zip(term.primitive.signature.takes, term.arguments, strict=True)
    integers = {place: argument for place, (role, argument) in enumerate(roles) if role == "integer"}

    def value(argument: Any) -> Any:
        return (argument, scope) if isinstance(argument, Lambda) else evaluator.value(argument, scope)

    def at(counts: Indices) -> Tensor:
        known = dict(zip(integers, counts, strict=True))
        values: list[Any] = [known[at] if at in known else value(given) for at, given in enumerate(term.arguments)]
        if term.is_lifted:
            return _entry_by_entry(evaluator, term, values, evaluator.dimensions(term.shape, scope))
        return VALUES[term.primitive](evaluator, *values)

    return evaluator.by_cases(list(integers.values()), scope, at)


def _entry_by_entry(evaluator: Evaluator, term: Call, values: list[Tensor], shape: tuple[int, int]) -> Tensor:
    results = []
    for place in np.ndindex(shape):
        operands = [value if value.shape == (1, 1) else value.entry(*place) for value in values]
        results.append(VALUES[term.primitive](evaluator, *operands))
        evaluator.spend(results[-1].outcomes)
    return reshaped(stacked(results), *shape)
