"""The exact variance of a mini-batch gradient."""

from __future__ import annotations

from dataclasses import dataclass

from numpy.typing import ArrayLike

from sgdcheck.applied.arrays import DataError, as_count, as_floats
from sgdcheck.derivations.minibatch import scalar, setting, vector
from sgdcheck.language.traversal import substitute
from sgdcheck.numerics.montecarlo.evaluation import Scope, evaluate
from sgdcheck.numerics.montecarlo.tables import LargeInstance, Table

# A vector's variance is the sum over its coordinates, so the scalar formula holds with the vectors' spread for S².
WITH_REPLACEMENT = substitute(scalar.replacement_formula, {setting.S2: setting.spread})


@dataclass(frozen=True)
class BatchVariance:
    """E|batch mean - full mean|² under each scheme, and the `spread` S² of the rows, with divisor N - 1.

    `without_replacement` is None for a batch that is larger than the data.
    """

    with_replacement: float
    without_replacement: float | None
    spread: float


def minibatch_variance(gradients: ArrayLike, batch_size: int) -> BatchVariance:
    """`gradients[i]` is the gradient of sample i: a number, a vector, or an array of any shape."""
    rows = as_floats(gradients, "gradients")
    size = as_count(batch_size, "batch_size", 1)
    if rows.ndim == 0 or len(rows) < 2:
        raise DataError(f"gradients needs one row for each of at least 2 samples, and its shape is {rows.shape}")
    rows = rows.reshape(len(rows), -1)
    instance = LargeInstance(tables={setting.g: Table.of(rows)})
    for symbol, value in ((setting.N, len(rows)), (setting.M, size), (setting.d, rows.shape[1])):
        instance.assign(symbol, value)
    scope = Scope(instance)
    return BatchVariance(
        with_replacement=float(evaluate(WITH_REPLACEMENT, scope)),
        without_replacement=float(evaluate(vector.fpc_vector_formula, scope)) if size <= len(rows) else None,
        spread=float(evaluate(setting.spread, scope)),
    )
