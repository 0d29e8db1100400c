"""Random values for the real symbols, families, laws and functions of a large instance.

They are skewed, bounded, and of about unit norm whatever the dimension. Slots that are drawn together
depend on each other, in both mean and spread.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from sgdcheck.language.model import Family, Function, Slot, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Shape, Symbol
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.functions import numeric_positions
from sgdcheck.numerics.montecarlo.oracles import noise_source
from sgdcheck.numerics.montecarlo.ranges import extents
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.tables import ATOMS, Axis, Table, member_count
from sgdcheck.numerics.montecarlo.values import Array
from sgdcheck.numerics.problem.unknowns import Unknown, is_integer


@dataclass
class RandomData:
    """Fills the instance of a scope whose integers are already chosen.

    Whatever is `positive` has entries between 0 and 1, or is positive definite if it is square. With `plain`,
    all is positive and a family without end is constant. With `parallel`, all functions differ from one
    another only by linear terms of mean 0, so that the variance of a gradient is the same everywhere.
    """

    scope: Scope
    rng: np.random.Generator
    positive: Collection[Node]
    plain: bool
    parallel: bool

    def fill(self, unknowns: Sequence[Unknown]) -> None:
        for unknown in (unknown for unknown in unknowns if not is_integer(unknown)):
            if isinstance(unknown, Symbol):
                self.scope.instance.values[unknown] = self._values(unknown, Slot("", unknown.kind, unknown.shape), 1)
            elif isinstance(unknown, Family):
                self._fill_family(unknown)
            elif isinstance(unknown, Source):
                self._fill_law(unknown)
            else:
                self._fill_function(unknown)

    def _uniform(self, shape: Shape, count: int) -> Array:
        rows, columns = self.scope.sizes(shape)
        self.scope.budget.allocate(rows * columns * count)
        self.scope.budget.spend(8 * rows * columns * count)
        return self.rng.random((rows, columns, count))

    def _skewed(self, shape: Shape, count: int) -> Array:
        uniform = self._uniform(shape, count)
        rows, columns = uniform.shape[:2]
        scales = np.linspace(2.4, 1.5, rows).reshape(-1, 1, 1) / np.sqrt(max(rows, columns))
        return np.asarray((uniform**2 - 0.3) * scales)

    def _values(self, owner: Node, slot: Slot, count: int) -> Array:
        if slot.kind == "sample":
            return self.rng.integers(self.scope.integer(ATOMS), size=(1, 1, count)).astype(np.float64)
        if slot.kind == "convex set":  # a box that just holds the fixed vectors, so that a step may leave it
            ends = np.array([-0.75, 1.7]).reshape(1, 2, 1) * (1 + self._uniform(slot.shape, count) / 10)
            return np.asarray(ends / np.sqrt(len(ends)))
        if slot.kind not in ("real", "symmetric"):
            raise Unsupported(f"no large instance is built for an arbitrary {slot.kind}")
        is_positive = self.plain or owner in self.positive
        if slot.kind == "symmetric" or (is_positive and slot.shape.is_square):
            factor = self._skewed(slot.shape, count)
            return np.asarray(0.4 * np.einsum("ikn,jkn->ijn", factor, factor) + 0.2 * np.eye(len(factor))[..., None])
        if is_positive or (isinstance(owner, Symbol) and owner.is_scalar):
            uniform = self._uniform(slot.shape, count)
            return np.asarray((0.2 + 0.6 * uniform) / np.sqrt(uniform[..., 0].size))
        return self._skewed(slot.shape, count)

    def _fill_family(self, family: Family) -> None:
        axes = extents(family.ranges, self.scope)
        if self.plain:
            axes = tuple(Axis(axis.first, 1, True) if axis.repeats else axis for axis in axes)
        self.scope.instance.tables[family] = Table(self._values(family, family.slot, member_count(axes)), axes)

    def _fill_law(self, source: Source) -> None:
        count = self.scope.integer(ATOMS)
        shared: Array | None = None
        for slot in source.slots:
            atoms = self._values(source, slot, count)
            if shared is not None and slot.kind == "real":
                atoms = atoms * (0.5 + np.abs(shared)) + shared / 2
            elif slot.kind == "real":
                shared = atoms[:1, :1] / np.abs(atoms[:1, :1]).max()
            if (source, slot) in self.scope.instance.oracle_means:
                atoms = atoms - atoms.mean(axis=-1, keepdims=True)
            for owner in (source, noise_source(source)):
                self.scope.instance.tables[owner, slot] = Table(atoms, (Axis(0, count),))

    def _fill_function(self, function: Function) -> None:
        if function.slot.kind != "real":
            raise Unsupported(f"no large instance is built for a function whose values are {function.slot.kind}")
        samples = len(function.parameters) - len(numeric_positions(function))
        axes = (*extents(function.ranges, self.scope), *[Axis(0, self.scope.integer(ATOMS))] * samples)
        tables = self.scope.instance.tables
        spread = 0 if self.parallel else self._uniform(Shape(), member_count(axes)) - 0.5
        tables[function, "gain"] = Table(np.ones((1, 1, member_count(axes))) + spread, axes)
        tables[function, "offset"] = self._coefficients(function.slot.shape, axes)
        for position in numeric_positions(function):
            tables[function, f"slope {position}"] = self._coefficients(function.parameters[position].shape, axes)

    def _coefficients(self, shape: Shape, axes: tuple[Axis, ...]) -> Table:
        entries = self._skewed(shape, member_count(axes))
        if not self.parallel:
            return Table(entries, axes)
        rows, columns = entries.shape[:2]
        grid = entries.reshape(rows, columns, *(axis.length for axis in axes))
        for axis in range(2, grid.ndim):
            grid = grid - grid.mean(axis=axis, keepdims=True)
        common = np.linspace(0.5, -0.3, rows * columns).reshape(rows, columns, 1) / np.sqrt(rows * columns)
        return Table(common + (grid.reshape(entries.shape) if axes else 0), axes)
