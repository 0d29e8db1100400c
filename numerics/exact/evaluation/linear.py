"""Linear algebra on tensors: exact where the entries are rational, and otherwise on certain enclosures."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz_mat

from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_number, from_objects, identity, scalar
from sgdcheck.numerics.exact.instance import Array, Floats


class Singular(Undefined):
    """A matrix is shown to have no inverse."""


_LARGEST_FLOAT = 2**500


def each_outcome(function: Callable[[Tensor], Tensor], matrix: Tensor) -> Tensor:
    """Apply a function of one matrix on every outcome."""
    if not matrix.axes:
        return function(matrix)
    sizes = tuple(axis.size for axis in matrix.axes)
    outcomes = (dict(zip(matrix.axes, outcome, strict=True)) for outcome in np.ndindex(sizes))
    data = np.stack([function(matrix.at(outcome)).objects() for outcome in outcomes], axis=-1)
    return from_objects(data.reshape(data.shape[:2] + sizes), matrix.axes)


def trace(matrix: Tensor) -> Tensor:
    total = matrix.entry(0, 0)
    for place in range(1, matrix.shape[0]):
        total = total + matrix.entry(place, place)
    return total


def integer_power(base: Tensor, exponent: int) -> Tensor:
    """Of a scalar or a square matrix, for an exponent of at least 0."""
    if exponent > entries.LARGEST_EXPONENT:
        raise OutOfReach("an exponent is too large")
    if exponent <= 1:
        return base if exponent else identity(base.shape[0])
    half = integer_power(base @ base, exponent // 2)
    return half @ base if exponent % 2 else half


def inverse(matrix: Tensor) -> Tensor:
    return each_outcome(_inverse, matrix)


def _inverse(matrix: Tensor) -> Tensor:
    if matrix.bound is None:
        return _inverse_by_elimination(matrix)
    try:
        return from_objects(np.array(fmpq_mat(matrix.objects().tolist()).inv().tolist(), dtype=object))
    except ZeroDivisionError:
        raise Singular("a matrix is singular") from None


def _inverse_by_elimination(matrix: Tensor) -> Tensor:
    size = matrix.shape[0]
    rows = np.concatenate([matrix.objects(), identity(size).objects()], axis=1)
    for column in range(size):
        pivot = next((row for row in range(column, size) if _is_nonzero(rows[row, column])), None)
        if pivot is None:
            raise OutOfReach("a matrix cannot be shown to be invertible")
        rows[[column, pivot]] = rows[[pivot, column]]
        rows[column] = rows[column] * np.array([entries.reciprocal(rows[column, column])], dtype=object)
        for row in range(size):
            if row != column:
                rows[row] = rows[row] - rows[column] * rows[row, column : column + 1]
    return from_objects(rows[:, size:])


def _is_nonzero(entry: Any) -> bool:
    return _is_nonzero(entry.value) if isinstance(entry, entries.Dual) else entries.sign(entry) in (-1, 1)


def solve(columns: list[list[fmpq]], target: list[fmpq]) -> list[fmpq] | None:
    """Weights that combine the columns into the target, on the earliest columns that will do; or None."""
    reduced, rank = fmpq_mat([*columns, target]).transpose().rref()
    weights = [fmpq(0)] * len(columns)
    for row in reduced.tolist()[:rank]:
        pivot = next(place for place, entry in enumerate(row) if entry != 0)
        if pivot == len(columns):
            return None
        weights[pivot] = row[-1]
    return weights


def is_semidefinite(matrix: Tensor, strict: bool = False) -> bool | None:
    """Whether a fixed matrix is symmetric and PSD (or definite). None if its enclosure cannot tell."""
    if matrix.bound is None:
        return _is_enclosure_semidefinite(matrix, strict)
    rows = matrix.array.tolist()
    if rows != matrix.array.T.tolist():
        return False
    # The eigenvalues are real, so all are at least 0 just when det(xI + A) has no negative coefficient.
    coefficients = (-fmpz_mat(rows)).charpoly().coeffs()
    return all(coefficient >= 0 for coefficient in coefficients) and not (strict and coefficients[0] == 0)


def _is_enclosure_semidefinite(matrix: Tensor, strict: bool) -> bool | None:
    if matrix.shape == (1, 1):
        found = entries.sign(matrix.number())
        return None if found == entries.UNSURE else found > 0 or (found == 0 and not strict)
    if np.isin((matrix - matrix.T).signs(), (-1, 1)).any():
        return False
    middle = approximate(matrix)
    direction = _exactly(np.linalg.eigh(middle + middle.T)[1][:, :1])
    return False if entries.sign((direction.T @ matrix @ direction).number()) == -1 else None


def approximate(matrix: Tensor) -> Floats:
    """Floats, which only ever propose. They are small enough to be added and multiplied without overflow."""
    if matrix.bound is not None and max(matrix.bound, matrix.denominator) < _LARGEST_FLOAT:
        return matrix.array.astype(np.float64) / float(matrix.denominator)
    data = matrix.objects()
    if not all(isinstance(entry, fmpq | arb) for entry in data.flat):
        raise OutOfReach("a spectral function of a matrix that varies")
    found = np.array([float(arb(entry)) for entry in data.flat]).reshape(data.shape)
    if not (np.abs(found) < float(_LARGEST_FLOAT)).all():
        raise OutOfReach("the numbers grow too long")
    return found


def _exactly(data: Floats) -> Tensor:
    exact: Array = np.frompyfunc(lambda entry: entries.rational(Fraction(entry)), 1, 1)(data)
    return from_objects(exact)


def _frobenius_bound(matrix: Tensor) -> arb:
    return sum((arb(entry).abs_upper() ** 2 for entry in matrix.objects().flat), arb(0)).upper().sqrt().upper()


def spectral_norm(matrix: Tensor) -> Tensor:
    if matrix.bound is None:
        middle = _exactly(approximate(matrix))
        return from_number(spectral_norm(middle).number() + arb(0, _frobenius_bound(matrix - middle)))
    return greatest_eigenvalue(matrix.T @ matrix).map(entries.sqrt)


def determinant(matrix: Tensor) -> Tensor:
    """By the Faddeev-LeVerrier recursion, which divides only by integers and so takes entries of any kind."""
    size = matrix.shape[0]
    partial, coefficient = identity(size), scalar(1)
    for k in range(1, size + 1):
        product = matrix @ partial
        coefficient = trace(product) * scalar(-1, k)
        partial = product + coefficient * identity(size)
    return coefficient * scalar((-1) ** size)


def _eigenvalues(matrix: Tensor) -> list[Any]:
    """Of a fixed matrix: each a rational, or a complex ball."""
    if matrix.bound is None:
        raise OutOfReach("an eigenvalue of a matrix that is not rational")
    polynomial: Any = fmpq_mat(matrix.objects().tolist()).charpoly()
    roots: list[Any] = []
    for factor, _ in polynomial.factor()[1]:
        is_linear = factor.degree() == 1
        roots += [-factor[0] / factor[1]] if is_linear else [root for root, _ in factor.numer().complex_roots()]
    return roots


def _greatest(numbers: list[Any]) -> Tensor:
    """It stays rational if it is known to be."""
    largest = max(numbers, key=lambda number: arb(number).mid())
    is_clear = all(number is largest or number <= largest for number in numbers)
    return from_number(largest if is_clear else reduce(arb.max, map(arb, numbers)))


def greatest_eigenvalue(matrix: Tensor) -> Tensor:
    if np.isin((matrix - matrix.T).signs(), (-1, 1)).any():
        raise Undefined("the extreme eigenvalue of a matrix that is not symmetric")
    return _greatest([root if isinstance(root, fmpq) else root.real for root in _eigenvalues(matrix)])


def spectral_radius(matrix: Tensor) -> Tensor:
    return _greatest([abs(root) for root in _eigenvalues(matrix)])


def matrix_root(matrix: Tensor) -> Tensor:
    """The PSD root of a fixed matrix."""
    holds = is_semidefinite(matrix)
    if holds is None:
        raise OutOfReach("interval arithmetic cannot show that a matrix has a root")
    if not holds:
        raise Undefined("a root of a matrix that is not positive semidefinite")
    data = matrix.objects()
    if matrix.shape == (1, 1) or not np.triu(matrix.array, 1).any():
        return from_objects(np.frompyfunc(entries.sqrt, 1, 1)(data))
    values, vectors = np.linalg.eigh(approximate(matrix))
    factor = _exactly(vectors * np.maximum(values, 0) ** 0.25)
    guess = factor @ factor.T
    # For PSD matrices A and X, |sqrt(A) - X| <= sqrt(|A - X^2|) in the spectral norm.
    radius = _frobenius_bound(matrix - guess @ guess).sqrt().upper()
    return guess.map(lambda entry: entry + arb(0, radius))
