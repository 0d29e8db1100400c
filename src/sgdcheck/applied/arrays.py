"""Checking what a user passes in."""

from __future__ import annotations

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

LARGEST = 1e70
"""Fourth powers of the data must fit in a float."""


class DataError(ValueError):
    """The arrays or the settings cannot be used. The message names the cause."""


def as_floats(values: ArrayLike, name: str) -> Floats:
    """A dense array of finite real numbers that is not empty."""
    if hasattr(values, "toarray"):
        raise DataError(f"{name} is sparse; pass {name}.toarray()")
    if np.ma.is_masked(values):
        raise DataError(f"{name} has masked entries; drop or fill them")
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "biufO":
            raise TypeError(f"its entries are of the type {given.dtype.name}")
        array = given.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} is not a rectangular array of real numbers: {error}") from None
    if array.size == 0:
        raise DataError(f"{name} is empty: its shape is {array.shape}")
    for fault, faulty in (
        ("NaN", np.isnan(array)),
        ("infinite", np.isinf(array)),
        (f"larger than {LARGEST:g}", np.abs(array) > LARGEST),
    ):
        if faulty.any():
            place = ", ".join(map(str, np.argwhere(np.atleast_1d(faulty))[0]))
            raise DataError(f"{name}[{place}] is {fault} ({np.count_nonzero(faulty)} of {array.size} entries are)")
    return array


def as_count(value: object, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise DataError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


def as_positive(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise DataError(f"{name} must be a positive number, not {value!r}")
    return float(value)
