"""The value of a term on all outcomes at once.

The array of a tensor has the shape (rows, columns, *axes), with one axis for each draw that the value depends on.
A rational tensor holds integers over one denominator, in the narrowest type that a proven bound allows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm, prod
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq

from sgdcheck.numerics.exact.errors import OutOfReach, TooManyOutcomes, Undefined
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.instance import Array, Irrational, Value

_INT64 = 2**63
_NARROW = ((2**7, np.int8), (2**15, np.int16), (2**31, np.int32), (_INT64, np.int64))
_WORTH_NARROWING = 4096
_MOST_AXES = 30  # NumPy broadcasts over 32 dimensions
_MOST_BITS = 100_000


@dataclass(frozen=True, eq=False)
class Axis:
    """The outcomes of one draw, with probabilities in proportion to `weights`, or equal if there are none.

    `time` is -inf for a draw that is always part of the past and +inf for one that never is. An expectation
    leaves a `held` axis alone. On a `quadrature` axis only the moments are those of the law, not the outcomes.
    """

    number: int
    size: int
    weights: tuple[int, ...] | None
    time: float
    most_outcomes: int
    held: bool = False
    quadrature: bool = False


Axes: TypeAlias = tuple[Axis, ...]


class Tensor:
    """`data / denominator`. `bound` is at least 1 and at least every |entry| of the data.

    A fixed rational scalar has a Python int for its data. If the bound is None, the entries are
    objects of the kinds in `entries`, and the denominator is 1. `square` is the exact square of a root.
    """

    __slots__ = ("axes", "bound", "data", "denominator", "square")

    def __init__(self, data: Any, denominator: int, bound: int | None, axes: Axes = ()) -> None:
        self.data, self.denominator, self.bound, self.axes = data, denominator, bound, axes
        self.square: Tensor | None = None

    @property
    def array(self) -> Array:
        return np.array([[self.data]], dtype=object) if type(self.data) is int else self.data

    @property
    def shape(self) -> tuple[int, int]:
        return (1, 1) if type(self.data) is int else self.data.shape[:2]

    @property
    def outcomes(self) -> int:
        return prod(axis.size for axis in self.axes)

    def objects(self) -> Array:
        """The entries, with the denominator taken into them."""
        if self.bound is None:
            return self.array
        return self.array.astype(object) * fmpq(1, self.denominator)  # type: ignore[no-any-return]

    def number(self) -> Any:
        """The one entry of a scalar that is not random."""
        return fmpq(self.data, self.denominator) if type(self.data) is int else self.objects().item()

    def rearranged(self, change: Callable[[Array], Array], axes: Axes | None = None) -> Tensor:
        """After a change that only moves, drops or repeats entries."""
        return tensor(change(self.array), self.denominator, self.bound, self.axes if axes is None else axes)

    @property
    def T(self) -> Tensor:
        return self if type(self.data) is int else self.rearranged(lambda data: data.swapaxes(0, 1))

    def entry(self, row: int, column: int = 0) -> Tensor:
        return self.rearranged(lambda data: data[row : row + 1, column : column + 1])

    def __neg__(self) -> Tensor:
        return Tensor(-self.data, self.denominator, self.bound, self.axes)

    def __add__(self, other: Tensor) -> Tensor:
        if self.bound is None or other.bound is None:
            return _on_objects(np.add, self, other)
        denominator = lcm(self.denominator, other.denominator)
        first, second = denominator // self.denominator, denominator // other.denominator
        if type(self.data) is int and type(other.data) is int:
            return scalar(self.data * first + other.data * second, denominator)
        bound = self.bound * first + other.bound * second
        if bound >= _INT64 and _tighten(self, other):
            return self + other
        axes, left, right = _operands(self, other, bound)
        total = (left if first == 1 else left * first) + (right if second == 1 else right * second)
        return Tensor(total, denominator, bound, axes)

    def __sub__(self, other: Tensor) -> Tensor:
        return self + -other

    def __mul__(self, other: Tensor) -> Tensor:
        """Entry by entry."""
        if self.bound is None or other.bound is None:
            return _on_objects(np.multiply, self, other)
        denominator = self.denominator * other.denominator
        if type(self.data) is int and type(other.data) is int:
            return scalar(self.data * other.data, denominator)
        bound = self.bound * other.bound
        if bound >= _INT64 and _tighten(self, other):
            return self * other
        axes, left, right = _operands(self, other, bound)
        return Tensor(left * right, denominator, bound, axes)

    def __matmul__(self, other: Tensor) -> Tensor:
        inner = self.shape[1]
        if inner == 1:
            return self * other
        if self.bound is None or other.bound is None:
            return _on_objects(_matrix_product, self, other)
        bound = self.bound * other.bound * inner
        if bound >= _INT64 and _tighten(self, other):
            return self @ other
        axes, left, right = _operands(self, other, bound)
        return tensor(_matrix_product(left, right), self.denominator * other.denominator, bound, axes)

    def map(self, function: Callable[[Any], Any]) -> Tensor:
        return from_objects(np.frompyfunc(function, 1, 1)(self.objects()), self.axes)

    def reciprocal(self) -> Tensor:
        if type(self.data) is not int:
            return self.map(entries.reciprocal)
        if not self.data:
            raise Undefined("a denominator is zero")
        return scalar(self.denominator if self.data > 0 else -self.denominator, abs(self.data))

    def signs(self) -> Array:
        """-1, 0, 1 or `entries.UNSURE`, for each entry."""
        if self.bound is None:
            return np.frompyfunc(entries.sign, 1, 1)(self.array).astype(np.int8)  # type: ignore[no-any-return]
        return np.sign(self.array).astype(np.int8)

    def spread(self, axes: Axes) -> Tensor:
        """The same value, written out over more axes."""
        shape = (*self.shape, *(axis.size for axis in axes))
        return self.rearranged(lambda data: np.broadcast_to(aligned(data, self.axes, axes), shape), axes)

    def at(self, outcome: dict[Axis, int]) -> Tensor:
        """The value once some of the draws are fixed."""
        where = (slice(None), slice(None), *(outcome.get(axis, slice(None)) for axis in self.axes))
        return self.rearranged(lambda data: data[where], tuple(axis for axis in self.axes if axis not in outcome))

    def averaged(self, axis: Axis) -> Tensor:
        """The mean over one axis."""
        place = 2 + self.axes.index(axis)
        rest = tuple(other for other in self.axes if other is not axis)
        total = sum(axis.weights) if axis.weights else axis.size
        mass = sum(map(abs, axis.weights)) if axis.weights else axis.size
        if self.bound is not None and self.bound * mass >= _INT64:
            _tighten(self)
        bound = None if self.bound is None else self.bound * mass
        dtype = np.int64 if bound is not None and bound < _INT64 else object
        if axis.weights:
            weights = np.array(axis.weights, dtype=dtype).reshape((-1,) + (1,) * (self.data.ndim - place - 1))
            data = (self.data.astype(dtype, copy=False) * weights).sum(axis=place)
        else:
            data = self.data.sum(axis=place, dtype=dtype)
        if bound is None:
            return from_objects(data * fmpq(1, total), rest)
        return tensor(data, self.denominator * total, bound, rest)


def scalar(numerator: int, denominator: int = 1) -> Tensor:
    if denominator != 1:
        common = gcd(numerator, denominator)
        numerator, denominator = numerator // common, denominator // common
    bound = abs(numerator) or 1
    if (bound | denominator).bit_length() > _MOST_BITS:
        raise OutOfReach("the numbers grow too long")
    return Tensor(numerator, denominator, bound)


@lru_cache(maxsize=4096)
def integer(value: int) -> Tensor:
    """Shared, so that a value kept under an index is found again."""
    return scalar(value)


def tensor(data: Array, denominator: int, bound: int | None, axes: Axes = ()) -> Tensor:
    if bound is None:
        return from_objects(data, axes)
    if not axes and data.size == 1:
        return scalar(int(data.item()), denominator)
    return Tensor(data, denominator, bound, axes)


def from_integers(data: Array, axes: Axes = ()) -> Tensor:
    data = data if data.dtype != bool else data.astype(np.int8)
    return tensor(data, 1, max(1, int(data.max()), -int(data.min())), axes)


def from_objects(data: Array, axes: Axes = ()) -> Tensor:
    """A rational tensor if every entry is rational."""
    flat = data.ravel().tolist()
    if not all(type(entry) is fmpq for entry in flat):
        return Tensor(data, 1, None, axes)
    return _from_ratios([(int(entry.p), int(entry.q)) for entry in flat], data.shape, axes)


def from_number(entry: Any) -> Tensor:
    if type(entry) is fmpq:
        return scalar(int(entry.p), int(entry.q))
    return Tensor(np.array([[entry]], dtype=object), 1, None)


def _from_ratios(ratios: list[tuple[int, int]], shape: tuple[int, ...], axes: Axes) -> Tensor:
    denominator = lcm(*(below for _, below in ratios))
    numerators = [above * (denominator // below) for above, below in ratios]
    bound = max(1, *map(abs, numerators))
    data = np.array(numerators, dtype=np.int64 if bound < _INT64 else object).reshape(shape)
    return tensor(data, denominator, bound, axes)


def from_value(value: Value) -> Tensor:
    if isinstance(value, Irrational):
        ball = from_number(value.ball)
        ball.square = None if value.square is None else from_value(value.square)
        return ball
    if not isinstance(value, np.ndarray):
        return scalar(value.numerator, value.denominator)
    return _from_ratios([entry.as_integer_ratio() for entry in value.flat], (*value.shape, 1, 1)[:2], ())


def from_outcomes(values: Sequence[Value]) -> Tensor:
    """Two or more rational values along a last axis, which the caller has yet to name."""
    data = np.array(values, dtype=object)
    data = np.moveaxis(data.reshape((*data.shape, 1, 1)[:3]), 0, -1)
    return _from_ratios([entry.as_integer_ratio() for entry in data.flat], data.shape, ())


def to_value(fixed: Tensor, dimensions: int) -> Value:
    """A tensor without axes as a scalar, a vector or a matrix. An entry that is not rational is an `Irrational`."""
    flat = [_public(entry) for entry in fixed.objects().flat]
    if dimensions == 0:
        return flat[0]
    return np.array(flat, dtype=object).reshape(fixed.shape if dimensions == 2 else -1)


def _public(entry: Any) -> Fraction | Irrational:
    if not isinstance(entry, fmpq | arb):
        raise OutOfReach("the parameter of a law must be a number")
    return entries.fraction(entry) if isinstance(entry, fmpq) else Irrational(entry)


def zeros(rows: int, columns: int) -> Tensor:
    return tensor(np.zeros((rows, columns), dtype=np.int64), 1, 1)


def identity(size: int) -> Tensor:
    return tensor(np.eye(size, dtype=np.int64), 1, 1)


def stacked(parts: Sequence[Tensor]) -> Tensor:
    """One column of all the entries, by rows."""
    if len(parts) == 1 and parts[0].shape[1] == 1:
        return parts[0]
    axes = union(part.axes for part in parts)
    sizes = tuple(axis.size for axis in axes)
    return from_objects(np.concatenate([part.spread(axes).objects().reshape(-1, 1, *sizes) for part in parts]), axes)


def reshaped(column: Tensor, rows: int, columns: int) -> Tensor:
    return column.rearranged(lambda data: data.reshape(rows, columns, *data.shape[2:]))


def union(groups: Iterable[Axes]) -> Axes:
    """The newest axis comes first, so that NumPy's inner loops run over the long block of older draws."""
    axes = tuple(sorted({axis: None for group in groups for axis in group}, key=lambda axis: -axis.number))
    if axes and (len(axes) > _MOST_AXES or prod(axis.size for axis in axes) > axes[0].most_outcomes):
        raise TooManyOutcomes("there are too many outcomes to list")
    return axes


def aligned(data: Array, own: Axes, axes: Axes) -> Array:
    """The data, ready to broadcast over more axes."""
    if own == axes:
        return data
    return data.reshape(data.shape[:2] + tuple(axis.size if axis in own else 1 for axis in axes))


def _joint_axes(left: Tensor, right: Tensor) -> Axes:
    if not left.axes or not right.axes or left.axes == right.axes:
        return left.axes or right.axes
    return union((left.axes, right.axes))


def _operands(left: Tensor, right: Tensor, bound: int) -> tuple[Axes, Any, Any]:
    """Both arrays, aligned, in a type that holds a result within the bound."""
    axes = _joint_axes(left, right)
    dtype: Any = np.int64
    if bound >= _INT64:
        dtype = object
        if bound.bit_length() > _MOST_BITS:
            raise OutOfReach("the numbers grow too long")
    elif axes and axes[0].size >= _WORTH_NARROWING:
        dtype = next(narrow for limit, narrow in _NARROW if bound < limit)
    first, second = (
        part.data if type(part.data) is int else aligned(part.data.astype(dtype, copy=False), part.axes, axes)
        for part in (left, right)
    )
    return axes, first, second


def _on_objects(operation: Callable[[Array, Array], Array], left: Tensor, right: Tensor) -> Tensor:
    axes = _joint_axes(left, right)
    data = operation(aligned(left.objects(), left.axes, axes), aligned(right.objects(), right.axes, axes))
    return from_objects(data, axes)


def _matrix_product(left: Array, right: Array) -> Array:
    if left.ndim == 2:
        return left @ right
    total = left[:, :1] * right[:1]
    for inner in range(1, left.shape[1]):
        total += left[:, inner : inner + 1] * right[inner : inner + 1]
    return total


def _tighten(*tensors: Tensor) -> bool:
    """Cancel common factors and take the true maxima as bounds, in place. True if that gained anything."""
    gained = False
    for part in tensors:
        if type(part.data) is int or (part.data.dtype == object and part.axes):
            continue
        common = gcd(int(np.gcd.reduce(part.data, axis=None)), part.denominator)
        largest = max(int(part.data.max()), -int(part.data.min()))
        bound = max(1, largest // common)
        if common > 1 or bound != part.bound:
            part.data = part.data // common if largest and common > 1 else part.data
            part.denominator, part.bound, gained = part.denominator // common, bound, True
    return gained
