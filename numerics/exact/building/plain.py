"""The plainest guesses, which meet most ordinary assumptions at once and so show that these can hold.

Every vector is 0, so a run starts at the optimum and stays there. Every scalar is 1 and every square matrix I.
A function is |u|²/2, a draw has the mean 0 and the variance 1, and an oracle has no noise. If the guess is `flat`,
functions and draws are 0 too. The constants are then fitted as they are to any other guess.
"""

from __future__ import annotations

from fractions import Fraction
from math import prod

import numpy as np

from sgdcheck.language.model import Source
from sgdcheck.numerics.exact.instance import Array, ConcreteFunction, FiniteLaw, PiecewiseQuadratic


def plain_value(shape: tuple[int, ...]) -> Fraction | Array:
    if not shape:
        return Fraction(1)
    return np.full(shape, Fraction(0)) if len(shape) == 1 else np.eye(shape[0], shape[1], dtype=object) * Fraction(1)


def plain_function(size: int, shape: tuple[int, ...], flat: bool) -> ConcreteFunction:
    """Of `size` coordinates. One whose value is no scalar is the identity, as far as its shape allows."""
    zero, scale = Fraction(0), Fraction(0 if flat else 1)
    unit = np.eye(size, dtype=object) * scale
    if not shape:
        return ConcreteFunction((PiecewiseQuadratic(unit, np.full(size, zero), zero),))
    slopes = np.eye(prod(shape), size, dtype=object) * scale
    return ConcreteFunction(tuple(PiecewiseQuadratic(unit * 0, slope, zero) for slope in slopes), shape)


def plain_law(source: Source, shapes: list[tuple[int, ...]], flat: bool) -> FiniteLaw:
    """The first value is plus or minus a unit vector, and those drawn with it are 0."""
    first, *others = (
        Fraction(1) if slot.kind == "sample" else np.full(shape, Fraction(0))[()]
        for slot, shape in zip(source.slots, shapes, strict=True)
    )
    if flat or source.slots[0].kind != "real":
        return FiniteLaw((Fraction(1),), ((first, *others),))
    units = np.eye(prod(shapes[0]), dtype=object) * Fraction(1)
    outcomes = tuple((np.reshape(sign * unit, shapes[0])[()], *others) for unit in units for sign in (1, -1))
    return FiniteLaw((Fraction(1, len(outcomes)),) * len(outcomes), outcomes)
