"""A margin says by how much a relation holds. It decides the relation, and shows how to make it tight."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.terms import Relation
from sgdcheck.numerics.exact.evaluation import linear
from sgdcheck.numerics.exact.evaluation.entries import UNSURE
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.tensors import Axis, Tensor, integer

Truth: TypeAlias = bool | None
Comparison: TypeAlias = Literal["=", "!=", ">=", ">"]
Outcome: TypeAlias = dict[Axis, int]

COMPARISONS: dict[str, Comparison] = {"=": "=", "!=": "!=", "<=": ">=", ">=": ">=", "<": ">", ">": ">"}


@dataclass(frozen=True)
class Margin:
    """`value` against zero on every outcome, in the PSD order if it is a matrix.

    If it is only `sufficient`, its failure shows nothing. `label` tells apart the coefficients of a polynomial.
    A bare margin is only 1 or -1.
    """

    value: Tensor
    comparison: Comparison
    sufficient: bool = False
    label: object = None
    is_bare: bool = False

    def as_sufficient(self) -> Margin:
        return replace(self, sufficient=True)

    def truth(self) -> Truth:
        value = self.value
        if type(value.data) is int:
            holds = _HOLDS[self.comparison][(value.data > 0) - (value.data < 0)]
            return None if self.sufficient and not holds else holds
        truths = self.truths()
        if any(axis.quadrature for axis in value.axes):
            # The points are only a few of the outcomes, and each has probability zero.
            return False if self.comparison in ("=", ">=") and (truths == 0).any() and not self.sufficient else None
        if (truths == 0).any():
            return None if self.sufficient else False
        return True if (truths == 1).all() else None

    def truths(self) -> np.ndarray:
        """For each outcome: 1, 0 or UNSURE."""
        value = self.value
        if self.comparison in (">=", ">") and value.shape != (1, 1):
            found = [linear.is_semidefinite(value.at(outcome), self.comparison == ">") for outcome in outcomes(value)]
            return np.array([UNSURE if truth is None else truth for truth in found], dtype=int)
        signs = value.signs().reshape(-1, value.outcomes)
        unsure = (signs == UNSURE).any(axis=0)
        if self.comparison in (">=", ">"):
            return np.where(unsure, UNSURE, signs[0] >= (self.comparison == ">"))
        differs = (np.abs(signs) == 1).any(axis=0)
        return np.where(unsure & ~differs, UNSURE, differs == (self.comparison == "!="))

    def failing_outcome(self) -> Outcome:
        place = int(np.argmax(self.truths() == 0))
        chosen = np.unravel_index(place, tuple(axis.size for axis in self.value.axes))
        return dict(zip(self.value.axes, map(int, chosen), strict=True))


_HOLDS = {"=": (True, False, False), "!=": (False, True, True), ">=": (True, True, False), ">": (False, True, False)}
"""By the sign: 0, 1, -1."""


def outcomes(value: Tensor) -> Iterator[Outcome]:
    for outcome in np.ndindex(tuple(axis.size for axis in value.axes)):
        yield dict(zip(value.axes, outcome, strict=True))


def difference(evaluator: Evaluator, relation: Relation, scope: Scope) -> Margin:
    smaller, larger = (evaluator.value(side, scope) for side in smaller_and_larger(relation))
    gap = integer(0) if smaller is larger and not smaller.axes else larger - smaller  # even a ball equals itself
    if gap.axes and gap.shape != (1, 1) and relation.operator not in ("=", "!="):
        evaluator.spend(3 * gap.outcomes)
    return Margin(gap, COMPARISONS[relation.operator])


def decided(truth: Truth) -> Margin:
    """The margin of something that has no degrees."""
    return Margin(integer(1 if truth else -1), ">=", sufficient=truth is None, is_bare=True)


def all_hold(margins: Iterable[Margin]) -> Truth:
    result: Truth = True
    for margin in margins:
        truth = margin.truth()
        if truth is False:
            return False
        result = result and truth
    return result
