"""Fitting a convex set, which in an instance is a box, to the points that are assumed to lie in it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from sgdcheck.language.analysis.relations import unquantified
from sgdcheck.language.primitives.convex import as_membership
from sgdcheck.language.terms import Proposition, Symbol
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator
from sgdcheck.numerics.exact.evaluation.grounding import ground


def widen_box(evaluator: Evaluator, region: Symbol, constraints: Iterable[Proposition]) -> None:
    """Just enough to hold each, on every outcome. So they often end on its boundary."""
    for constraint in constraints:
        for case in ground(evaluator, constraint, {}) if as_membership(unquantified(constraint)) else ():
            inside = as_membership(case.proposition)
            if (
                inside is None
                or inside[1] is not region
                or (point := evaluator.value(inside[0], case.scope)).bound is None
            ):
                continue
            held = np.asarray(np.frompyfunc(entries.fraction, 1, 1)(point.objects())).reshape(point.shape[0], -1)
            ends = np.hstack([np.asarray(evaluator.instance.values[region]), held])
            evaluator.instance.values[region] = np.stack([ends.min(axis=1), ends.max(axis=1)], axis=1)
            evaluator.forget(region)
