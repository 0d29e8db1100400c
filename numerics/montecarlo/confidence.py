"""Confidence intervals for a mean, from running totals.

The betting interval is valid for every law within known bounds, however skewed, and at every sample size
at once, so sampling may stop whenever it likes. The normal interval is an approximation.
"""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sgdcheck.numerics.montecarlo.values import Array, Interval

# Each stake dilutes the others, and a smaller one could not win in the samples that we take.
STAKES = np.array([0.95, 0.75, *(0.5**power for power in range(1, 15))])

# Candidates for the mean lie below the sample's by these shares of its distance to the bound.
COARSE_SHARES = 0.5 ** np.arange(1, 46)
FINE_SHARES = 0.5 ** np.linspace(0, 1, 33)[1:]


@dataclass(frozen=True)
class Tally:
    """Of samples along a last axis, which keeps length 1. `squares` is the sum of squared deviations."""

    count: int
    mean: Array
    squares: Array
    least: Array
    greatest: Array

    @classmethod
    def of(cls, values: Array, count: int) -> Tally:
        """Values that do not vary along the last axis stand for `count` equal samples."""
        mean = values.mean(axis=-1, keepdims=True)
        squares = ((values - mean) ** 2).sum(axis=-1, keepdims=True)
        return cls(count, mean, squares, values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True))

    def __add__(self, other: Tally) -> Tally:
        count, shift = self.count + other.count, other.mean - self.mean
        return Tally(
            count,
            self.mean + shift * (other.count / count),
            self.squares + other.squares + shift**2 * (self.count * other.count / count),
            np.minimum(self.least, other.least),
            np.maximum(self.greatest, other.greatest),
        )

    def __neg__(self) -> Tally:
        return Tally(self.count, -self.mean, self.squares, -self.greatest, -self.least)

    @property
    def deviation(self) -> Array:
        return np.asarray(np.sqrt(self.squares / max(self.count - 1, 1)))


def normal_interval(tally: Tally, error_rate: float) -> Interval:
    """Unbounded where one sample makes up most of the variance, for the approximation is then worthless."""
    reach = -NormalDist().inv_cdf(error_rate / 2) * tally.deviation / np.sqrt(tally.count)
    farthest = np.maximum(tally.greatest - tally.mean, tally.mean - tally.least)
    is_rounding = farthest <= 1e-12 * np.abs(tally.mean)
    reach = np.where(is_rounding | (farthest**2 <= tally.squares / 2), reach, np.inf)
    return Interval(tally.mean - reach, tally.mean + reach)


def betting_interval(tally: Tally, bounds: Interval, error_rate: float) -> Interval:
    """`bounds` must hold every value that a sample could take, not only those that were seen."""
    low, high = _lower_limit(tally, bounds.low, error_rate / 2), -_lower_limit(-tally, -bounds.high, error_rate / 2)
    return Interval(low, high)


def _lower_limit(tally: Tally, floor: Array, error_rate: float) -> Array:
    """The greatest mean that betting rejects as too low."""
    floor = np.where(floor <= tally.least, floor, -np.inf)
    room = tally.mean - floor

    def least_rejected(shares: Array) -> Array:
        rejected = _capital(tally, room, shares) >= 1 / error_rate
        return np.asarray(np.where(rejected, shares, 1.0).min(axis=-1, keepdims=True))

    with np.errstate(all="ignore"):
        coarse = least_rejected(COARSE_SHARES)
        share = np.minimum(coarse, least_rejected(coarse * FINE_SHARES))
        return np.where(np.isfinite(room), tally.mean - share * room, -np.inf)


def _capital(tally: Tally, room: Array, shares: Array) -> Array:
    """At least what a gambler has won against each candidate m = mean - share * room, from a capital of 1.

    The stake is λ on y = (Z - m) / (m - floor) >= -1. If the mean of Z is at most m, the capital, the product
    of the 1 + λy, is a supermartingale, and ever reaches 1/α with a chance of at most α. It is divided among
    `STAKES`. Where all y >= -s, log(1 + λy) >= λy - ψ(λs) y²/s² with ψ(x) = -log(1 - x) - x, so totals suffice.
    """
    excess, scale = (shares * room)[..., None], ((1 - shares) * room)[..., None]
    first = tally.count * excess / scale
    second = (tally.squares[..., None] + tally.count * excess**2) / scale**2
    worst = np.clip(((tally.mean - tally.least)[..., None] - excess) / scale, 1e-3, 1)
    lost = STAKES * worst
    # The series x²/2 + x³/3 + ... is at most x²/(2(1 - x)), which does not cancel for small x.
    psi = np.where(lost < 1e-3, lost**2 / (2 * (1 - lost)), -np.log1p(-lost) - lost)
    return np.asarray(np.exp(np.minimum(STAKES * first - psi / worst**2 * second, 500)).mean(axis=-1))
