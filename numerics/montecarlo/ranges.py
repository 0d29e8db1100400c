"""The ranges of families: their extents, and whether indices lie in them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sgdcheck.language.model import Range
from sgdcheck.numerics.montecarlo.errors import Unsuitable
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.tables import Axis
from sgdcheck.numerics.montecarlo.values import Array, Value, ends

PERIOD = 61
"""A family without end repeats after this many members."""


def whole_numbers(first: int, last: int) -> Array:
    """`first..last` along a first axis, ready for `Scope.across`."""
    return np.arange(float(first), last + 1).reshape(-1, 1, 1, 1)


def extents(ranges: Sequence[Range], scope: Scope) -> tuple[Axis, ...]:
    """The smallest box around the ranges, of which a later one may depend on an earlier index."""
    axes = []
    for place, span in enumerate(ranges):
        low = scope.point(span.low).min()
        high = low + PERIOD - 1 if span.high is None else scope.point(span.high).max()
        if not np.isfinite(low + high):
            raise Unsuitable("the range of a family is undefined")
        axis = Axis(int(low), max(int(high - low) + 1, 1), span.high is None)
        axes.append(axis)
        if any(span.index in later.free_symbols for later in ranges[place + 1 :]):
            scope = scope.across({span.index: whole_numbers(axis.first, int(high))}, axis.length)
    return tuple(axes)


def in_range(ranges: Sequence[Range], indices: Sequence[Value], scope: Scope) -> Array | bool:
    """Where indices surely lie in their ranges."""
    valid: Array | bool = True
    for place, (span, index) in enumerate(zip(ranges, indices, strict=True)):
        least, greatest = ends(index)
        valid = _and_at_most(valid, ends(scope.value(span.low))[1], least)
        if span.high is not None:
            valid = _and_at_most(valid, greatest, ends(scope.value(span.high))[0])
        if place + 1 < len(ranges):
            scope = scope.bind({span.index: index})
    return valid


def _and_at_most(valid: Array | bool, left: Array, right: Array) -> Array | bool:
    if left.size == right.size == 1 and left.item() <= right.item():
        return valid
    return valid & (left <= right)
