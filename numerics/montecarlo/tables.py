"""Large instances: arrays of floats for all that a statement leaves arbitrary."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sgdcheck.language.model import Draw, Family, Function, Slot, Source
from sgdcheck.language.terms import Symbol, Term
from sgdcheck.numerics.montecarlo.values import Array, Interval, Value, between, is_run, scalar

ATOMS = Symbol("<atoms>", "integer")
"""How many values a draw from any law can take. They are equally likely, and numbered from 0."""

LONG_RUN = 4096


class Axis(NamedTuple):
    """The indices `first`, `first + 1`, ... of a table. A family without end repeats after `length` members."""

    first: int
    length: int
    repeats: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """The members of a family, in an array with the axes (rows, columns, members)."""

    entries: Array
    axes: tuple[Axis, ...]

    @classmethod
    def of(cls, members: ArrayLike, first: int = 1) -> Table:
        """From scalars, vectors or matrices along the first axis."""
        array = np.asarray(members, dtype=np.float64)
        entries = np.moveaxis(array.reshape(*array.shape, *[1] * (3 - array.ndim)), 0, -1)
        return cls(np.ascontiguousarray(entries) if len(array) < LONG_RUN else entries, (Axis(first, len(array)),))

    def look_up(self, indices: Sequence[Value]) -> Value:
        """The members at indices that lie in range. For an uncertain index, an interval around all members."""
        known = [index for index in indices if not isinstance(index, Interval)]
        if len(known) < len(indices):
            return between(self.entries.min(axis=-1, keepdims=True), self.entries.max(axis=-1, keepdims=True))
        return self.take(flat_position(self.axes, known))

    def take(self, position: Array) -> Array:
        """The members at positions that count from 0."""
        if position.ndim == 3 and self.entries.flags.c_contiguous:
            members: Array = self.entries.take(position[0, 0], 2, None, "clip")
            return members
        flat = position.ravel()
        if flat.size >= LONG_RUN and is_run(position):
            taken = self.entries[:, :, flat[0] : flat[-1] + 1]
        elif self.entries.flags.c_contiguous:
            taken = self.entries.take(flat, axis=2, mode="clip")
        else:
            taken = self.entries[:, :, flat]  # `take` would copy the whole table first
        taken = taken.reshape(*taken.shape[:2], *position.shape[:-3], position.shape[-1])
        context = range(2, taken.ndim - 1)
        return taken.transpose(*context, 0, 1, -1)


def flat_position(axes: Sequence[Axis], indices: Sequence[Array]) -> Array:
    """Where indices lie in a table that is stored by rows. One that is out of range gets some position inside."""
    position = None
    for axis, index in zip(axes, indices, strict=True):
        offset = index.astype(np.intp) - axis.first
        offset = offset % axis.length if axis.repeats else np.minimum(np.maximum(offset, 0), axis.length - 1)
        position = offset if position is None else position * axis.length + offset
    return np.zeros((1, 1, 1), dtype=np.intp) if position is None else position


def member_count(axes: Sequence[Axis]) -> int:
    return prod(axis.length for axis in axes)


TableKey = Family | tuple[Source, Slot] | tuple[Function, str]
"""A family; one slot of a source, at each atom; or one coefficient of a function (see `functions`)."""


@dataclass
class LargeInstance:
    """An oracle's draw is its term in `oracle_means`, if it has one, plus the value at a fresh atom."""

    values: dict[Symbol, Array] = field(default_factory=dict)
    tables: dict[TableKey, Table] = field(default_factory=dict)
    oracle_means: dict[tuple[Source, Slot], Term] = field(default_factory=dict)

    def assign(self, symbol: Symbol, value: ArrayLike) -> None:
        """Give a symbol a number, a vector or a matrix."""
        array = np.asarray(value, dtype=np.float64)
        self.values[symbol] = array.reshape(*array.shape, *[1] * (3 - array.ndim))

    def assign_law(self, draw: Draw, atoms: ArrayLike) -> None:
        """Make a draw uniform on the rows of an array. Draws that are joint share the row."""
        table = self.tables[draw.source, draw.slot] = Table.of(atoms, first=0)
        self.values[ATOMS] = scalar(table.axes[0].length)
