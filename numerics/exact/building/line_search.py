"""Choosing one number so that some constraints hold: on their boundary, or inside it.

Most margins are affine in the number, its square or its reciprocal. Three probes find such a model, floats propose
its roots, and exact tests decide. For the other constraints there is only trial and bisection.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor, isqrt, log2
from typing import TypeAlias

import numpy as np

from sgdcheck.numerics.exact.building.choices import Chooser
from sgdcheck.numerics.exact.errors import NoValue
from sgdcheck.numerics.exact.evaluation import entries, linear
from sgdcheck.numerics.exact.evaluation.margins import Margin, all_hold, outcomes
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_value

Probe: TypeAlias = Callable[[Fraction, Sequence[int]], list[list[Margin] | None]]
"""The margins of some of the constraints at a number; None for one that is undefined there."""

_PROBES = (Fraction(2), Fraction(3), Fraction(5))
_POWERS = (1, 2, -1, -2)
_LADDER = tuple(
    map(Fraction, ["1", "1/2", "4", "1/8", "16", "1/64", "128", "0", "-1", "1/1024", "4096", "-16", "-1024"])
)
_BISECTIONS = 6
_LARGEST_MODEL = 64


@dataclass(frozen=True)
class _Model:
    """A margin as `constant + slope * number ** power`."""

    margin: Margin
    constant: Tensor
    slope: Tensor
    power: int

    def holds(self, number: Fraction) -> bool:
        if self.power < 0 and not number:
            return False
        return bool(replace(self.margin, value=self.constant + self.slope * from_value(number**self.power)).truth())

    @property
    def matters(self) -> bool:
        return bool(self.slope.array.any()) or not self.margin.truth()

    def roots(self) -> list[Fraction]:
        """Each exactly if it is rational, and otherwise as a number on either side of it."""
        found: list[Fraction | float] = []
        for outcome in outcomes(self.slope):
            found += _pencil_roots(self.constant.at(outcome), self.slope.at(outcome))
        roots = []
        for root in dict.fromkeys([min(found), max(found)] if found else []):
            if self.power < 0 and not root:
                continue
            root = 1 / root if self.power < 0 else root
            if abs(self.power) == 1:
                roots += _near(root)
            elif root >= 0:
                roots += [sign * near for near in _near(square_root(root)) for sign in (1, -1)]
        return roots


def square_root(square: Fraction | float) -> Fraction | float:
    if isinstance(square, Fraction):
        exact = Fraction(isqrt(square.numerator), isqrt(square.denominator))
        if exact**2 == square:
            return exact
    return float(square) ** 0.5  # type: ignore[no-any-return]


def _pencil_roots(constant: Tensor, slope: Tensor) -> list[Fraction | float]:
    if not slope.array.any():
        return []
    if slope.shape == (1, 1):
        return [entries.fraction(-constant.number() / slope.number())]
    if slope.shape[0] != slope.shape[1]:
        return []
    with np.errstate(all="ignore"):  # a tiny slope has an infinite inverse, which `eigvals` refuses
        inverse = np.linalg.pinv(linear.approximate(slope), rcond=1e-10)
        roots = np.linalg.eigvals(-inverse @ linear.approximate(constant))
    return [_recognised(float(root.real)) for root in roots if abs(root.imag) < 1e-9]


def _recognised(root: float) -> Fraction | float:
    guess = Fraction(root).limit_denominator(2000)
    return guess if abs(guess - root) < 1e-11 * (1 + abs(root)) else root


def _near(root: Fraction | float) -> list[Fraction]:
    """A long fraction would slow all that follows, so it is rounded like an irrational."""
    if isinstance(root, Fraction) and root.denominator < 10**6:
        return [root]
    step = Fraction(2) ** (floor(log2(abs(float(root)))) - 7)
    return [floor(root / step) * step, ceil(root / step) * step]


def _fit(margins: Sequence[Margin]) -> _Model | None:
    values = [margin.value for margin in margins]
    if any(
        value.bound is None or value.shape != values[0].shape or value.outcomes > _LARGEST_MODEL for value in values
    ):
        return None
    if any([axis.size for axis in value.axes] != [axis.size for axis in values[0].axes] for value in values):
        return None
    first, second, third = (value.rearranged(lambda data: data, values[0].axes) for value in values)
    for power in _POWERS:
        a, b, c = (probe**power for probe in _PROBES)
        slope = (second - first) * from_value(1 / (b - a))
        if not (first + slope * from_value(c - a) - third).array.any():
            return _Model(margins[0], first - slope * from_value(a), slope, power)
    return None


class LineSearch:
    def __init__(self, probe: Probe, count: int, whole: bool = False, avoid_zero: bool = False) -> None:
        self.probe, self.count, self.whole, self.avoid_zero = probe, count, whole, avoid_zero
        self.models: list[_Model] = []
        self.unmodelled: list[int] = []
        self._known: dict[Fraction, bool] = {}

    def choose(self, proposal: Fraction, chooser: Chooser, tight: bool) -> Fraction | None:
        """A number at which every constraint holds. The last probe was made there."""
        if not tight and self._holds(proposal, range(self.count)):
            return proposal
        self._make_models()
        for tried, number in enumerate(self._candidates(proposal, chooser, tight)):
            if self._holds(number, range(self.count)):
                return number
            if tried == 3:
                break
        return None

    def _holds(self, number: Fraction, which: Sequence[int]) -> bool:
        probed = (self.probe(number, [place])[0] for place in which)
        return all(margins is not None and all_hold(margins) for margins in probed)

    def _make_models(self) -> None:
        probed = [self.probe(number, range(self.count)) for number in _PROBES]
        for place, found in enumerate(zip(*probed, strict=True)):
            if any(margins is None or len(margins) != len(found[0] or ()) for margins in found):
                self.unmodelled.append(place)
                continue
            models = [
                None if any(m.is_bare for m in margins) else _fit(margins) for margins in zip(*found, strict=True)
            ]
            self.models += [model for model in models if model is not None and model.matters]
            self.unmodelled += [place] * (None in models)

    def _is_feasible(self, number: Fraction) -> bool:
        if number not in self._known:
            is_allowed = bool(number) or not self.avoid_zero
            is_modelled = is_allowed and all(model.holds(number) for model in self.models)
            self._known[number] = is_modelled and self._holds(number, self.unmodelled)
        return self._known[number]

    def _roots(self) -> list[Fraction]:
        roots: list[Fraction] = []
        for model in self.models:
            try:
                roots += model.roots()
            except (NoValue, OverflowError, np.linalg.LinAlgError):
                continue
        if self.whole:
            roots = [
                Fraction(near) for root in roots for near in (floor(root), ceil(root), ceil(root) - 1, floor(root) + 1)
            ]
        return sorted(set(roots))

    def _candidates(self, proposal: Fraction, chooser: Chooser, tight: bool) -> Iterator[Fraction]:
        roots = self._roots()
        boundary = [root for root in sorted(roots, key=lambda root: (root < 0, abs(root))) if self._is_feasible(root)]
        if tight and boundary and (any(boundary) or chooser.one_in(8)):
            if not self.whole and not chooser.one_in(8):
                boundary = [root for root in boundary if root > 0] or [root for root in boundary if root] or boundary
            yield chooser.one_of(boundary)
        inside = self._inside(roots, proposal, chooser)
        if self.unmodelled:
            inside += [rung for rung in _LADDER if not self.whole or rung.denominator == 1]
        for number in filter(self._is_feasible, inside):
            yield self._pushed(number) if tight and self.unmodelled else number
        yield from boundary

    def _inside(self, roots: list[Fraction], proposal: Fraction, chooser: Chooser) -> list[Fraction]:
        if not roots:
            return [proposal]
        if self.whole:
            step = abs(proposal) if abs(proposal) > 20 else chooser.below(3)
            middles = [Fraction((low + high) // 2) for low, high in pairwise(roots)]
            return [proposal, roots[-1] + step, roots[0] - step, *middles]
        share = chooser.one_of([Fraction(text) for text in ["1/2", "1/4", "3/4", "1/2", "1/10", "9/10", "1/3", "2/3"]])
        step = (abs(proposal) or 1) * share * 2
        odds = share / (1 - share) * chooser.stretch()
        share = odds / (1 + odds)
        between = [_short(low + (high - low) * share, low, high) for low, high in pairwise(roots)]
        return [proposal, *reversed(between), ceil(roots[-1]) + step, floor(roots[0]) - step]

    def _pushed(self, feasible: Fraction) -> Fraction:
        """Closer to a boundary that has no model."""
        others = (feasible / 4, feasible * 4, feasible / 64, feasible * 64) if not self.whole else (Fraction(0),)
        outside = next((other for other in others if not self._is_feasible(other)), None)
        for _ in range(_BISECTIONS if outside is not None else 0):
            assert outside is not None
            low, high = sorted((feasible, outside))
            middle = (
                Fraction((low + high) // 2)
                if self.whole
                else _simplest(low + (high - low) / 4, high - (high - low) / 4)
            )
            feasible, outside = (middle, outside) if self._is_feasible(middle) else (feasible, middle)
        return feasible


def _short(number: Fraction, low: Fraction, high: Fraction) -> Fraction:
    room = min((high - low) / 20, (number - low) / 2, (high - number) / 2)
    return number if number.denominator <= 100 else _simplest(number - room, number + room)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in an interval."""
    if ceil(low) <= high:
        return Fraction(ceil(low))
    return floor(low) + 1 / _simplest(1 / (high - floor(low)), 1 / (low - floor(low)))
