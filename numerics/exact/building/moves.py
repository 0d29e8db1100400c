"""The ways in which each kind of unknown can be changed, as directions among its rational coordinates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

from sgdcheck.language.model import Family, Function, Source
from sgdcheck.language.terms import Symbol
from sgdcheck.numerics.exact.instance import (
    Array,
    ConcreteFunction,
    FiniteLaw,
    Indices,
    Instance,
    PiecewiseQuadratic,
    Value,
)
from sgdcheck.numerics.problem.unknowns import Unknown

Direction = list[int]
"""The coordinates that grow together."""


@dataclass(frozen=True)
class Moves:
    """`store` puts new coordinates into the instance.

    An equation is solved in the span of one of the `families` of directions. An inequality is met by
    going along one of the `shifts`, or by scaling one of the `scalable` sets of coordinates.
    """

    unknown: Unknown
    origin: Array
    store: Callable[[Array], None]
    families: list[list[Direction]]
    shifts: list[Direction]
    scalable: list[Direction]
    is_scalar: bool = False
    is_whole: bool = False


class _Layout:
    """Lays values end to end, and tells where each entry went."""

    def __init__(self) -> None:
        self.coordinates: list[Fraction] = []

    def add(self, value: Value) -> Array:
        array = np.asarray(value, dtype=object)
        places = len(self.coordinates) + np.arange(array.size).reshape(array.shape)
        self.coordinates += array.flat
        return places

    @property
    def origin(self) -> Array:
        return np.array(self.coordinates, dtype=object)

    @property
    def everything(self) -> Direction:
        return list(range(len(self.coordinates)))


def _entries(places: Array, is_symmetric: bool) -> list[Direction]:
    places = np.asarray(places)
    if not is_symmetric:
        return [[int(place)] for place in places.flat]
    pairs = combinations_with_replacement(range(len(places)), 2)
    return [sorted({int(places[i, j]), int(places[j, i])}) for i, j in pairs]


def _shift(*places: Array) -> Direction:
    """Adding a multiple of I to a square matrix, and a constant to every entry of anything else."""
    arrays = map(np.asarray, places)
    return [int(p) for a in arrays for p in (np.diagonal(a) if a.ndim == 2 and a.shape[0] == a.shape[1] else a.flat)]


def _flat(*places: Array) -> Direction:
    return [int(place) for array in places for place in np.asarray(array).flat]


def symbol_moves(instance: Instance, symbol: Symbol) -> Moves:
    layout = _Layout()
    places = layout.add(instance.values[symbol])

    def store(coordinates: Array) -> None:
        instance.values[symbol] = coordinates[places]

    directions = [_entries(places, symbol.kind == "symmetric")]
    is_whole = symbol.sort != "real"
    return Moves(
        symbol, layout.origin, store, directions, [_shift(places)], [_flat(places)], symbol.is_scalar, is_whole
    )


def member_moves(instance: Instance, family: Family, keys: list[Indices]) -> Moves:
    """Of some of the members, or of all."""
    layout, table = _Layout(), instance.members[family]
    places = {key: layout.add(table[key]) for key in keys}

    def store(coordinates: Array) -> None:
        table.update({key: coordinates[own] for key, own in places.items()})

    each = [_entries(own, family.slot.kind == "symmetric") for own in reversed(places.values())]
    is_scalar = len(keys) == 1 and not family.slot.shape.sizes
    families = [[direction for own in each for direction in own]]
    is_whole = family.slot.kind not in ("real", "symmetric")
    shifts = [_shift(*places.values())]
    return Moves(family, layout.origin, store, families, shifts, [layout.everything], is_scalar, is_whole)


def law_moves(instance: Instance, source: Source) -> Moves:
    layout, law = _Layout(), instance.laws[source]
    places = [[layout.add(value) for value in outcome] for outcome in law.outcomes]

    def store(coordinates: Array) -> None:
        outcomes = tuple(tuple(coordinates[own] for own in outcome) for outcome in places)
        instance.laws[source] = FiniteLaw(law.probabilities, outcomes)

    families: list[list[Direction]] = []
    shifts, scalable = [], []
    for which, slot in reversed(list(enumerate(source.slots))):
        if slot.kind in ("real", "symmetric"):
            own = [outcome[which] for outcome in places]
            each = [_entries(entry, slot.kind == "symmetric") for entry in own]
            families += [_together(each), [direction for directions in reversed(each) for direction in directions]]
            shifts.append(_shift(*own))
            scalable.append(_flat(*own))
    scalable += [[place for own in scalable for place in own]] * (len(scalable) > 1)
    return Moves(source, layout.origin, store, families, shifts, scalable)


def _together(each: list[list[Direction]]) -> list[Direction]:
    """The same change to every member."""
    return [[place for direction in same for place in direction] for same in zip(*each, strict=False)]


@dataclass(frozen=True)
class _Places:
    curvature: Array
    slope: Array
    offset: Array
    jumps: Array


def function_moves(instance: Instance, function: Function) -> Moves:
    layout, table = _Layout(), dict(instance.functions[function])

    def lay(entry: PiecewiseQuadratic) -> _Places:
        jumps = np.array([jump for _, jump in entry.kinks], dtype=object)
        return _Places(
            layout.add(entry.curvature), layout.add(entry.slope), layout.add(entry.offset), layout.add(jumps)
        )

    places = {key: [lay(entry) for entry in member.entries] for key, member in table.items()}

    def rebuilt(coordinates: Array, key: Indices) -> Iterator[PiecewiseQuadratic]:
        for entry, own in zip(table[key].entries, places[key], strict=True):
            kinks = tuple(zip((position for position, _ in entry.kinks), coordinates[own.jumps], strict=True))
            yield PiecewiseQuadratic(
                coordinates[own.curvature], coordinates[own.slope], coordinates[int(own.offset)], kinks, entry.order
            )

    def store(coordinates: Array) -> None:
        members = {key: ConcreteFunction(tuple(rebuilt(coordinates, key)), table[key].shape) for key in table}
        instance.functions[function] = members

    affine = [[[place] for own in member for place in _flat(own.offset, own.slope)] for member in places.values()]
    curved = [
        [direction for own in member for direction in _entries(own.curvature, True)] for member in places.values()
    ]
    families = [_together(affine), [direction for member in affine for direction in member]]
    families.append(_together(affine) + _together(curved))
    everyone = [own for member in places.values() for own in member]
    shifts = [_flat(*(own.offset for own in everyone)), _shift(*(own.curvature for own in everyone))]
    return Moves(function, layout.origin, store, families, shifts, [layout.everything])
