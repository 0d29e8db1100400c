"""Functions of one entry of an array: a rational, a ball that encloses a real, a polynomial or a dual number."""

from __future__ import annotations

from fractions import Fraction
from math import isqrt
from typing import Any

from flint import arb, fmpq

from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation.polynomials import Polynomial

UNSURE = 2
"""The sign of a ball that contains zero and other numbers."""

PRECISION = 128
"""Bits, for balls."""

LARGEST_EXPONENT = 5000


class Dual:
    """value + slope * e, where e * e = 0. An inner derivative has a greater `depth`, and its number goes outside."""

    __slots__ = ("depth", "slope", "value")

    def __init__(self, value: Any, slope: Any, depth: int) -> None:
        self.value, self.slope, self.depth = value, slope, depth

    def _is_inside(self, other: Any) -> bool:
        return isinstance(other, Dual) and other.depth > self.depth

    def __add__(self, other: Any) -> Any:
        if self._is_inside(other):
            return other + self
        value, slope = split(other, self.depth)
        return Dual(self.value + value, self.slope + slope, self.depth)

    def __mul__(self, other: Any) -> Any:
        if self._is_inside(other):
            return other * self
        value, slope = split(other, self.depth)
        return Dual(self.value * value, self.slope * value + self.value * slope, self.depth)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def chained(self, value: Any, derivative: Any) -> Dual:
        return Dual(value, derivative * self.slope, self.depth)


def split(entry: Any, depth: int) -> tuple[Any, Any]:
    """The value and the slope at this depth."""
    return (entry.value, entry.slope) if isinstance(entry, Dual) and entry.depth == depth else (entry, fmpq(0))


def plain_value(entry: Any) -> Any:
    """Without its slopes."""
    return plain_value(entry.value) if isinstance(entry, Dual) else entry


def derivatives_in(entry: Any) -> int:
    return 1 + max(derivatives_in(entry.value), derivatives_in(entry.slope)) if isinstance(entry, Dual) else 0


def rational(value: Fraction | int) -> fmpq:
    return fmpq(int(value.numerator), int(value.denominator))


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def sign(entry: Any) -> int:
    """-1, 0, 1 or UNSURE."""
    if isinstance(entry, Polynomial):
        raise OutOfReach("it is not a polynomial in the variables that range over all values")
    if isinstance(entry, Dual):
        if (found := sign(entry.value)) == 0:
            raise OutOfReach("a derivative is taken at a point where its formula changes")
        return found
    return 1 if entry > 0 else -1 if entry < 0 else 0 if entry == 0 else UNSURE


def certain_sign(entry: Any) -> int:
    if (found := sign(entry)) == UNSURE:
        raise OutOfReach("interval arithmetic cannot tell a sign")
    return found


def reciprocal(entry: Any) -> Any:
    if isinstance(entry, Dual):
        value = reciprocal(entry.value)
        return entry.chained(value, -value * value)
    if certain_sign(entry) == 0:
        raise Undefined("a denominator is zero")
    return 1 / entry


def positive_part(entry: Any) -> Any:
    if isinstance(entry, arb):
        return entry.max(arb(0))
    return entry if certain_sign(entry) > 0 else fmpq(0)


def step(entry: Any) -> Any:
    return fmpq(int(certain_sign(entry) > 0))


def power(base: Any, exponent: Any) -> Any:
    """For an exponent that need not be an integer."""
    if not isinstance(exponent, fmpq):
        return exp(exponent * log(base))
    if abs(exponent.p) > LARGEST_EXPONENT or exponent.q > LARGEST_EXPONENT:
        raise OutOfReach("an exponent is too large")
    if isinstance(base, Dual):
        return base.chained(power(base.value, exponent), exponent * power(base.value, exponent - 1))
    if exponent < 0:
        return reciprocal(power(base, -exponent))
    if exponent.q == 1:
        return _repeated(base, int(exponent.p))
    return _repeated(_root(base, int(exponent.q)), int(exponent.p))


def _repeated(base: Any, count: int) -> Any:
    if isinstance(base, fmpq):
        return base**count
    product: Any = fmpq(1)
    for _ in range(count):  # flint's own power of a ball around zero is NaN
        product = product * base
    return product


def _root(entry: Any, order: int) -> Any:
    found = sign(entry)
    if found < 0:
        raise Undefined("a root of a negative number")
    if found == 0:
        return fmpq(0)
    if found == UNSURE:
        if order != 2:
            raise OutOfReach("interval arithmetic cannot tell a sign")
        # The enclosure is right wherever the root is defined, and a norm is defined even at zero.
        return entry.nonnegative_part().sqrt()
    if isinstance(entry, fmpq):
        exact = fmpq(entry.p.root(order), entry.q.root(order))
        if exact**order == entry:
            return exact
    return arb(entry).root(order)


def sqrt(entry: Any) -> Any:
    return power(entry, fmpq(1, 2))


def root_from_below(entry: Any) -> Any:
    """A rational between 0 and the root: the root itself if it is rational, and otherwise close to it."""
    if sign(entry) != 1:
        return fmpq(0)
    if isinstance(exact := sqrt(entry), fmpq):
        return exact
    if not isinstance(entry, fmpq | arb):
        raise OutOfReach("the noise of an oracle has no derivative")
    scale = 16
    while not entry * scale**2 > 64:
        scale *= 2
    scaled = entry * scale**2
    floor: Any = scaled.floor() if isinstance(scaled, fmpq) else scaled.lower().floor().unique_fmpz()
    return fmpq(isqrt(int(floor)), scale)


def exp(entry: Any) -> Any:
    if isinstance(entry, Dual):
        value = exp(entry.value)
        return entry.chained(value, value)
    return fmpq(1) if sign(entry) == 0 else arb(entry).exp()


def log(entry: Any) -> Any:
    if isinstance(entry, Dual):
        return entry.chained(log(entry.value), reciprocal(entry.value))
    if certain_sign(entry) <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    return fmpq(0) if entry == 1 else arb(entry).log()
