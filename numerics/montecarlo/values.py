"""What terms evaluate to: arrays of floats, or intervals that enclose them.

Every array has the axes (..., rows, columns, samples). Each index that is being summed over adds an axis
on the left, and an axis that a value does not vary along has length 1. NaN marks what is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Interval:
    """All values from `low` to `high`, entry by entry. Either end may be infinite."""

    low: Array
    high: Array

    __array_ufunc__ = None  # an array on the left defers to our reflected operators

    @property
    def shape(self) -> tuple[int, ...]:
        return self.low.shape

    @property
    def size(self) -> int:
        return self.low.size

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low)

    def __add__(self, other: Value | float) -> Interval:
        low, high = ends(other)
        return Interval(self.low + low, self.high + high)

    def __sub__(self, other: Value | float) -> Interval:
        return self + -other

    def __rsub__(self, other: Value | float) -> Interval:
        return -self + other

    def __mul__(self, other: Value | float) -> Interval:
        factors = ends(other) if isinstance(other, Interval) else (other,)
        corners = np.array([end * factor for end in (self.low, self.high) for factor in factors])
        corners[np.isnan(corners)] = 0  # 0 times an infinite end
        return Interval(corners.min(axis=0), corners.max(axis=0))

    __radd__ = __add__
    __rmul__ = __mul__


Value: TypeAlias = Array | Interval


def scalar(number: float) -> Array:
    return np.array(number, dtype=np.float64, ndmin=3)


def ends(value: Value | float) -> tuple[Array, Array]:
    return (value.low, value.high) if isinstance(value, Interval) else (np.asarray(value), np.asarray(value))


def between(low: Array | float, high: Array | float) -> Interval:
    first, second, _ = np.broadcast_arrays(low, high, scalar(0))
    return Interval(first, second)


def unbounded(rows: int = 1, columns: int = 1) -> Interval:
    infinite = np.full((rows, columns, 1), np.inf)
    return Interval(-infinite, infinite)


def monotone(function: Callable[..., Array], *values: Value) -> Value:
    """Apply a function that never falls when an argument rises, such as a sum or a rearrangement."""
    for value in values:
        if isinstance(value, Interval):
            lows, highs = zip(*(ends(each) for each in values), strict=True)
            return Interval(function(*lows), function(*highs))
    return function(*values)


def magnitude(value: Value) -> Value:
    if not isinstance(value, Interval):
        return np.abs(value)
    return Interval(np.maximum(np.maximum(value.low, -value.high), 0), np.maximum(-value.low, value.high))


def whole_power(value: Value, exponent: int) -> Value:
    if exponent < 0:
        return reciprocal(whole_power(value, -exponent))
    if exponent == 0 and isinstance(value, Interval):
        return np.ones(value.shape)
    base = magnitude(value) if exponent % 2 == 0 and isinstance(value, Interval) else value
    return monotone(lambda array: array**exponent if exponent else array * 0 + 1, base)


def reciprocal(value: Value) -> Value:
    if not isinstance(value, Interval):
        return np.where(value == 0, np.nan, 1 / value)
    has_zero = (value.low <= 0) & (value.high >= 0)
    return Interval(np.where(has_zero, -np.inf, 1 / value.high), np.where(has_zero, np.inf, 1 / value.low))


def transposed(value: Value) -> Value:
    return monotone(lambda array: array.swapaxes(-3, -2), value)


def entry_sum(value: Value) -> Value:
    return monotone(lambda array: array.sum(axis=(-3, -2), keepdims=True), value)


def matrix_product(left: Value, right: Value) -> Value:
    if isinstance(left, Interval) or isinstance(right, Interval):
        first = monotone(lambda array: array[..., :, :, None, :], left)
        second = monotone(lambda array: array[..., None, :, :, :], right)
        return monotone(lambda array: array.sum(axis=-3), first * second)
    product: Array
    if left.shape[-2] == 1:
        product = left * right
    elif left.shape[-1] == 1 and right.shape[-1] == 1:
        product = (left[..., 0] @ right[..., 0])[..., None]
    elif left.shape[-1] == 1:
        flat = left[..., 0] @ right.reshape(*right.shape[:-2], -1)
        product = flat.reshape(*flat.shape[:-1], *right.shape[-2:])
    elif right.shape[-1] == 1:
        product = right[..., 0].swapaxes(-1, -2)[..., None, :, :] @ left
    else:
        product = np.einsum("...ijn,...jkn->...ikn", left, right)
    return product


def inner_product(left: Value, right: Value) -> Value:
    """Of two vectors."""
    if isinstance(left, Interval) or isinstance(right, Interval) or left.ndim > 3 or left.shape != right.shape:
        return matrix_product(transposed(left), right)
    product: Array = np.einsum("ijn,ijn->jn", left, right)[None]
    return product


def masked(value: Value, mask: Value) -> Value:
    """The value where the mask is 1, and 0 where it is 0, even if the value is undefined there."""
    return monotone(lambda array: np.where(ends(mask)[1] == 0, 0.0, array), value * mask)


def stacked(values: Sequence[Value]) -> Value:
    return monotone(_stack, *values)


def _stack(*arrays: Array) -> Array:
    is_uniform = all(array.shape == arrays[0].shape for array in arrays)
    return np.array(arrays if is_uniform else np.broadcast_arrays(*arrays))


def select(choices: Value, position: Array) -> Value:
    """`choices[position]`, where the choices lie along a first, extra axis and may vary as `position` does."""

    def pick(array: Array) -> Array:
        if array.ndim == 4 and position.shape[-1] == 1:
            return np.asarray(array[position[..., 0, 0, 0]])
        axes = max(array.ndim - 1, position.ndim)
        aligned = np.expand_dims(array, tuple(range(1, 2 + axes - array.ndim)))
        where = np.expand_dims(position, tuple(range(1 + axes - position.ndim)))
        return np.asarray(np.take_along_axis(aligned, where, axis=0)[0])

    return monotone(pick, choices)


def is_run(index: Array) -> bool:
    """Whether an index counts up by 1 along one axis, as that of a sum does, and is the same for all samples."""
    flat = index.ravel()
    return index.shape[-1] == 1 and flat[-1] - flat[0] == flat.size - 1 and bool((flat[1:] - flat[:-1] == 1).all())


def by_value(indices: Sequence[Array], function: Callable[..., Value]) -> Value:
    """Apply a function of plain integers to arrays of them: once for each distinct tuple, in rising order."""
    if all(index.size == 1 for index in indices):
        return function(*(int(index.item()) for index in indices))
    if len(indices) == 1 and is_run(indices[0]):
        results = stacked([function(int(index)) for index in indices[0].ravel().tolist()])
        if len(results.shape) > 4:
            return select(results, np.arange(indices[0].size).reshape(indices[0].shape))
        return monotone(lambda array: array.reshape(*indices[0].shape[:-3], *array.shape[1:]), results)
    grids = np.broadcast_arrays(*indices)
    if len(grids) == 1:
        distinct, position = np.unique(grids[0], return_inverse=True)
        keys = distinct[:, None]
    else:
        keys, position = np.unique(np.stack([grid.ravel() for grid in grids], axis=1), axis=0, return_inverse=True)
    choices = stacked([function(*key) for key in keys.astype(np.int64).tolist()])
    return select(choices, position.reshape(grids[0].shape))


def undefined_unless(valid: Array | bool, value: Value) -> Value:
    if valid is True or np.all(valid):
        return value
    if isinstance(value, Interval):
        return Interval(np.where(valid, value.low, -np.inf), np.where(valid, value.high, np.inf))
    return np.where(valid, value, np.nan)
