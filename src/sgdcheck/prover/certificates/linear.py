"""Gaussian elimination over rational functions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from sgdcheck.kernel.interface import ONE, ZERO, Coefficient

K = TypeVar("K", bound=Hashable)
Vector = dict[K, Coefficient]


def added(left: Vector[K], right: Vector[K], factor: Coefficient = ONE) -> Vector[K]:
    """left + factor * right."""
    total = dict(left)
    for key, value in right.items():
        if entry := total.get(key, ZERO) + factor * value:
            total[key] = entry
        else:
            total.pop(key, None)
    return total


def combined(terms: Iterable[tuple[Coefficient, Vector[K]]]) -> Vector[K]:
    total: Vector[K] = {}
    for factor, vector in terms:
        total = added(total, vector, factor)
    return total


class Echelon(Generic[K]):
    """The span of some rows. Each pivot row remembers which of the given rows it is made of."""

    def __init__(self, choose: Callable[[Vector[K]], K | None]) -> None:
        self._choose = choose
        self.rows: dict[K, tuple[Vector[K], Vector[int]]] = {}

    def reduce(self, vector: Vector[K]) -> tuple[Vector[K], Vector[int]]:
        """What is left of the vector, and the multiples of the given rows that were taken from it."""
        taken: Vector[int] = {}
        for pivot, (row, recipe) in self.rows.items():  # a row has no earlier pivot in it
            if factor := vector.get(pivot):
                vector, taken = added(vector, row, -factor), added(taken, recipe, factor)
        return vector, taken

    def add(self, vector: Vector[K], number: int = 0) -> bool:
        """False if something is left of the row, and yet it has no pivot."""
        rest, taken = self.reduce(vector)
        pivot = self._choose(rest) if rest else None
        if pivot is not None:
            scale = ONE / rest[pivot]
            self.rows[pivot] = added({}, rest, scale), added({}, added({number: ONE}, taken, -ONE), scale)
        return pivot is not None or not rest

    def copy(self) -> Echelon[K]:
        other = Echelon(self._choose)
        other.rows = dict(self.rows)
        return other
