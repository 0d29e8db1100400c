"""Convex sets and proximal steps. In an instance a set is a box, given by two ends for each coordinate."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from sgdcheck.language.notation import SquaredNorm
from sgdcheck.language.primitives import Lambda
from sgdcheck.language.terms import SCALAR, Relation, Shape, Symbol, Term
from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.margins import outcomes
from sgdcheck.numerics.exact.evaluation.pieces import Piece, on_each_piece
from sgdcheck.numerics.exact.evaluation.polynomials import degree_of, substituted, terms_of
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_objects, union


class End(Term):
    """The lower or the upper end of a box along one coordinate, counted from 0."""

    region: Term
    coordinate: int
    is_upper: bool

    def infer_shape(self) -> Shape:
        return SCALAR


@rule(End)
def _end(evaluator: Evaluator, term: End, scope: Scope) -> Tensor:
    return _corners(evaluator.value(term.region, scope))[term.is_upper].entry(term.coordinate)


def _corners(box: Tensor) -> tuple[Tensor, Tensor]:
    ordered = box.rearranged(lambda data: np.sort(data, axis=1))
    return ordered.rearranged(lambda data: data[:, :1]), ordered.rearranged(lambda data: data[:, 1:])


def bounds_of_box(evaluator: Evaluator, point: Term, region: Term, scope: Scope) -> tuple[Relation, ...]:
    """That the point lies in the set, coordinate by coordinate."""
    size, _ = evaluator.dimensions(point.shape, scope)
    coordinates = [(point.entry(j + 1), End(region, j, False), End(region, j, True)) for j in range(size)]
    return tuple(bound for entry, low, high in coordinates for bound in (entry >= low, entry <= high))


def projection(evaluator: Evaluator, box: Tensor, x: Tensor) -> Tensor:
    low, high = _corners(box)
    return low + evaluator.positive_part(x - low) - evaluator.positive_part(x - high)


def distance(evaluator: Evaluator, box: Tensor, x: Tensor) -> Tensor:
    low, high = _corners(box)
    gap = evaluator.positive_part(low - x) + evaluator.positive_part(x - high)
    return evaluator.root(gap.T @ gap)


def prox(evaluator: Evaluator, closure: tuple[Lambda, Scope], step: Tensor, x: Tensor) -> Tensor:
    """The objective is quadratic on each of some boxes. The least of its minima on their faces is the answer."""
    function, outer = closure
    variable, size = function.variable, x.shape[0]
    centre, weight = Symbol("<centre>", "real", variable.shape), Symbol("<step>")
    objective = 2 * weight * function.body + SquaredNorm(variable - centre)
    scope: Scope = {**outer, centre: x, weight: step}
    if any(scope[used].bound is None for used in (*function.free_symbols, centre, weight) if used in scope):
        raise OutOfReach("a proximal step is computed only at a rational point")
    if (step.signs() <= 0).any():
        raise Undefined("a proximal step is not positive")
    pieces = list(on_each_piece(evaluator, variable, objective, scope))
    spread = x.spread(union([x.axes, *(value.axes for _, value in pieces)]))
    points = []
    for outcome in outcomes(spread):
        candidates: list[tuple[fmpq, list[fmpq]]] = []
        for piece, value in pieces:
            evaluator.spend(3 ** len(piece.box) * size**2)
            candidates += _minima_on_faces(value.at(outcome).number(), piece, size)
        points.append(min(candidates)[1])
    return from_objects(np.array(points, dtype=object).T.reshape(spread.array.shape), spread.axes)


def _minima_on_faces(quadratic: Any, piece: Piece, size: int) -> Iterator[tuple[fmpq, list[fmpq]]]:
    """The value and the place of each that lies in the box."""
    terms = terms_of(quadratic)
    if piece.conditions or degree_of(quadratic) > 2 or not all(isinstance(own, fmpq) for own in terms.values()):
        raise OutOfReach("a proximal step is computed only for a function that is quadratic on boxes")
    hessian = [[terms.get((min(i, j), max(i, j)), 0) * (1 + (i == j)) for j in range(size)] for i in range(size)]
    if any(coefficient <= 0 for coefficient in (-fmpq_mat(hessian)).charpoly().coeffs()):
        raise Undefined("a proximal step of a function that is not convex")
    sides = [piece.box.get(j, (None, None)) for j in range(size)]
    for face in product(*({None, *side} for side in sides)):
        rows = [hessian[j] if end is None else [int(k == j) for k in range(size)] for j, end in enumerate(face)]
        targets = [[-terms.get((j,), 0) if end is None else end] for j, end in enumerate(face)]
        point = fmpq_mat(rows).solve(fmpq_mat(targets)).entries()
        if all(
            (lo is None or lo <= at) and (hi is None or at <= hi) for at, (lo, hi) in zip(point, sides, strict=True)
        ):
            yield substituted(quadratic, dict(enumerate(point))), point
