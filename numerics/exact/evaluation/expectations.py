"""Expectations, plain and conditional."""

from __future__ import annotations

from math import inf

import numpy as np
from flint import fmpq

from sgdcheck.language.model import Draw, Past
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Expectation
from sgdcheck.language.terms import Proposition, Term
from sgdcheck.numerics.exact.errors import OutOfReach, TooManyOutcomes, Undefined
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.moments import MomentEvaluator, by_moments
from sgdcheck.numerics.exact.evaluation.tensors import (
    Axes,
    Tensor,
    aligned,
    from_integers,
    from_objects,
    integer,
    union,
)


@rule(Expectation)
def _expectation(evaluator: Evaluator, term: Expectation, scope: Scope) -> Tensor:
    if isinstance(evaluator, MomentEvaluator):
        return evaluator.expectation(term, scope)
    if term.given:
        return _conditional(evaluator, term, scope)
    try:
        return averaged(evaluator.value(term.body, scope))
    except TooManyOutcomes:
        return by_moments(evaluator, term, scope)


def averaged(value: Tensor, known: Axes = ()) -> Tensor:
    """The mean over every draw that is neither known nor held."""
    for axis in value.axes:
        if not axis.held and axis not in known:
            value = value.averaged(axis)
    return value


def _conditional(evaluator: Evaluator, term: Expectation, scope: Scope) -> Tensor:
    """E[X 1_A | G] / E[1_A | G], for the events A and the values and past G."""
    event = integer(1)
    values: list[Tensor] = []
    present = -inf
    for given in term.given:
        if isinstance(given, Past):
            present = max(present, evaluator.integer(given.time, scope))
        elif isinstance(given, Proposition):
            event = event * evaluator.value(given, scope)
        else:
            values.append(_observed(evaluator, given, scope))
    if any(axis.quadrature for axis in event.axes):
        raise OutOfReach("an expectation is taken given an event of a continuous draw")
    if not event.array.any():
        raise Undefined("an expectation is taken given an impossible event")
    body = evaluator.value(term.body, scope) * event
    involved = union(part.axes for part in (body, *values))
    known = tuple(axis for axis in involved if axis.held or axis.time < present)
    mean = _given(body, values, known)
    return mean * _given(event, values, known).reciprocal() if event.axes else mean


def _observed(evaluator: Evaluator, given: Term, scope: Scope) -> Tensor:
    value = evaluator.value(given, scope)
    if value.bound is None and value.axes:
        raise OutOfReach("an expectation is taken given a value that is not rational")
    while isinstance(given, Notation):
        given = given.meaning
    if any(axis.quadrature for axis in value.axes) and not isinstance(given, Draw):
        raise OutOfReach("an expectation is taken given a function of a continuous draw")
    return value


def _given(body: Tensor, values: list[Tensor], known: Axes) -> Tensor:
    """The mean of the body within each group of outcomes that agree on the values and on the known draws."""
    observed = union(value.axes for value in values)
    if all(axis in known for axis in observed):
        return averaged(body, known)
    body = averaged(body, known + observed)
    axes = union((body.axes, observed))
    sizes = tuple(axis.size for axis in axes)
    keys = [value.spread(axes).data.reshape(-1, np.prod(sizes)) for value in values if value.axes]
    keys += [np.indices(sizes)[place].reshape(1, -1) for place, axis in enumerate(axes) if axis in known]
    numbering: dict[tuple[int, ...], int] = {}
    groups = np.array([numbering.setdefault(tuple(key), len(numbering)) for key in np.concatenate(keys).T.tolist()])
    if len(numbering) == len(groups):
        return body
    return _group_means(body.spread(axes), groups, tuple(axis for axis in axes if axis not in known))


def _group_means(body: Tensor, groups: np.ndarray, unknown: Axes) -> Tensor:
    weight = np.ones((1, 1, *body.data.shape[2:]), dtype=object)
    for axis in unknown:
        if axis.weights:
            weight = weight * aligned(np.array([[axis.weights]], dtype=object), (axis,), body.axes)
    masses = np.zeros(groups.max() + 1, dtype=object)
    np.add.at(masses, groups, weight.ravel())
    if not masses.all():
        raise OutOfReach("a quadrature point has no weight")
    weighted = (body * from_integers(weight, body.axes)).objects().reshape(-1, len(groups)).T
    totals = np.full((len(masses), weighted.shape[1]), fmpq(0), dtype=object)
    np.add.at(totals, groups, weighted)
    means = totals * np.array([[fmpq(1, mass)] for mass in masses], dtype=object)
    return from_objects(means[groups].T.reshape(body.data.shape), body.axes)
