"""Uniform subsets, many at once, and sums over them.

Both samplers start from independent draws and repair them by steps that favour no member of the
population. So every subset of the wanted size is equally likely.
"""

from __future__ import annotations

import numpy as np

from sgdcheck.numerics.montecarlo.values import Array

SPARSE_SHARE = 1 / 16
"""Up to this share of the population, a subset is a list of members. Beyond it, a mask is faster."""

CACHED_NUMBERS = 2**17


def is_sparse(population: int, size: int) -> bool:
    return size <= SPARSE_SHARE * population


def draw_members(rng: np.random.Generator, population: int, size: int, count: int) -> Array:
    """Rows of distinct members, counted from 0: sort independent draws, and draw repeated ones again."""
    members = rng.integers(population, size=(count, size), dtype=np.int32)
    members.sort(axis=1)
    rows, part = np.arange(count), members
    while True:
        repeated = part[:, 1:] == part[:, :-1]
        unfinished = repeated.any(axis=1)
        if not unfinished.any():
            return members
        rows, part, repeated = rows[unfinished], part[unfinished], repeated[unfinished]
        part[:, 1:][repeated] = rng.integers(population, size=np.count_nonzero(repeated), dtype=np.int32)
        part.sort(axis=1)
        members[rows] = part


def draw_masks(rng: np.random.Generator, population: int, size: int, count: int) -> Array:
    """Rows with `size` true entries: flip coins, then turn over random ones of the kind that is in excess."""
    if size == population:
        return np.ones((count, population), dtype=bool)
    packed = _coins(rng, size / population, count, population)
    masks = np.unpackbits(packed, axis=1, count=population, bitorder="little").view(bool)
    excess = np.bitwise_count(packed).sum(axis=1, dtype=np.int64) - size
    entries = masks.reshape(-1)
    rows = np.flatnonzero(excess)
    while rows.size:
        # As many picks as a row is off by, so that it never overshoots.
        picked_rows = np.repeat(rows, np.abs(excess[rows]))
        picks = picked_rows * population + rng.integers(population, size=picked_rows.size)
        picks = np.sort(picks[entries[picks] == (excess[picked_rows] > 0)])
        picks = picks[np.diff(picks, prepend=-1) != 0]
        entries[picks] ^= True
        excess -= np.sign(excess) * np.bincount(picks // population, minlength=count)
        rows = rows[excess[rows] != 0]
    return masks


def _coins(rng: np.random.Generator, share: float, count: int, population: int) -> Array:
    """Independent bits, eight to a byte, each 1 with the multiple of 1/256 that is nearest to `share`."""
    words = -(-population // 64)
    digits = f"{min(max(round(256 * share), 1), 255):08b}".rstrip("0")
    bits = rng.bit_generator.random_raw((count, words))
    for digit in reversed(digits[:-1]):
        fair = rng.bit_generator.random_raw((count, words))
        bits = bits | fair if digit == "1" else bits & fair
    packed = bits.view(np.uint8)[:, : -(-population // 8)]
    packed[:, -1] &= 255 >> (-population % 8)
    return packed


def as_members(subsets: Array) -> Array:
    return np.nonzero(subsets)[1].reshape(len(subsets), -1) if subsets.dtype == bool else subsets


def as_masks(subsets: Array, population: int) -> Array:
    if subsets.dtype == bool:
        return subsets
    masks = np.zeros((len(subsets), population), dtype=bool)
    np.put_along_axis(masks, subsets, True, axis=1)
    return masks


def subset_totals(subsets: Array, table: Array) -> Array:
    """For each subset, the sum of its rows of the table. The work is done in pieces that fit the cache."""
    count, width = subsets.shape
    totals = np.empty((count, table.shape[1]))
    if subsets.dtype == bool:
        step = max(CACHED_NUMBERS // width, 8)
        for start in range(0, count, step):
            totals[start : start + step] = subsets[start : start + step].astype(np.float64) @ table
        return totals
    ones = np.ones(width)
    step = max(CACHED_NUMBERS // (width * table.shape[1]), 1)
    for start in range(0, count, step):
        rows = table.take(subsets[start : start + step], axis=0, mode="clip")
        totals[start : start + step] = rows[..., 0] @ ones[:, None] if table.shape[1] == 1 else ones @ rows
    return totals


def extreme_totals(low: Array, high: Array, size: int) -> tuple[Array, Array]:
    """The least sum of `size` rows of `low`, and the greatest of `high`, column by column."""
    least = np.partition(low, size - 1, axis=0)[:size].sum(axis=0)
    return least, np.partition(high, len(high) - size, axis=0)[-size:].sum(axis=0)
