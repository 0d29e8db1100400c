"""The value of each primitive, worked out with no look at its record's definition, facts or derivative."""

from __future__ import annotations

from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np
from flint import arb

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
from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.evaluation.algebra import square_root
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, integer, reshaped, scalar, stacked
from sgdcheck.numerics.exact.instance import Indices


def _binomial(_: Evaluator, n: int, k: int) -> Tensor:
    if n > entries.LARGEST_EXPONENT:
        raise OutOfReach("a binomial coefficient is too large")
    if n < 0 <= k:
        raise Undefined("a binomial coefficient has a negative top")
    return scalar(comb(n, k) if 0 <= k <= n else 0)


VALUES: dict[Primitive, Callable[..., Tensor]] = {
    constants.PI: lambda _: integer(1).map(lambda _: arb.pi()),
    elementary.SQRT: square_root,
    elementary.ABS: lambda evaluator, x: evaluator.positive_part(x) * integer(2) - x,
    elementary.MAX: lambda evaluator, x, y: y + evaluator.positive_part(x - y),
    elementary.MIN: lambda evaluator, x, y: x - evaluator.positive_part(x - y),
    elementary.BINOMIAL: _binomial,
    elementwise.HADAMARD: lambda _, x, y: x * y,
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
        values = [known[place] if place in known else value(argument) for place, argument in enumerate(term.arguments)]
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
