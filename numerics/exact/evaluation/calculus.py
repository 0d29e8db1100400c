"""Rules for maps of a variable: their values, gradients and inverses."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from flint import fmpq

from sgdcheck.language.model import Apply
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import At, Expectation, Gradient, OperatorInverse, Sum
from sgdcheck.language.primitives import Lambda
from sgdcheck.language.terms import Add, Mul, Negative, Quotient, Shape, Symbol, Term
from sgdcheck.language.traversal import find
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation import linear
from sgdcheck.numerics.exact.evaluation.declarations import concrete, function_gradient, selectors
from sgdcheck.numerics.exact.evaluation.entries import Dual, split
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_integers, from_objects, reshaped, stacked
from sgdcheck.numerics.exact.instance import Indices


class Slope(Term):
    """The gradient of `body` in `variable`, at the value that the variable has."""

    variable: Symbol
    body: Term

    def infer_shape(self) -> Shape:
        return self.variable.shape


@rule(At)
def _at(evaluator: Evaluator, term: At, scope: Scope) -> Tensor:
    return _applied(evaluator, term.variable, term.body, term.argument, scope)


@rule(Gradient)
def _gradient(evaluator: Evaluator, term: Gradient, scope: Scope) -> Tensor:
    return _applied(evaluator, term.variable, _slope_of(term.variable, term.body), term.argument, scope)


def slope_at(evaluator: Evaluator, function: Lambda, point: Tensor, scope: Scope) -> Tensor:
    """The gradient. At a corner of one of the instance's functions, that of the piece on its left."""
    return _at_point(evaluator, function.variable, _slope_of(function.variable, function.body), point, scope)


def hessian_at(evaluator: Evaluator, function: Lambda, point: Tensor, scope: Scope) -> Tensor:
    variable, size = function.variable, point.shape[0]
    slope = _slope_of(variable, function.body)
    rows = [_at_point(evaluator, variable, Slope(variable, slope.entry(i + 1)), point, scope) for i in range(size)]
    return reshaped(stacked(rows), size, size)


def _at_point(evaluator: Evaluator, variable: Symbol, body: Term, point: Tensor, scope: Scope) -> Tensor:
    if (point.axes or point.bound is None) and _averages(body):
        return evaluator.holding(point, lambda held: evaluator.value(body, {**scope, variable: held}))
    return evaluator.value(body, {**scope, variable: point})


def _applied(evaluator: Evaluator, variable: Symbol, body: Term, argument: Term, scope: Scope) -> Tensor:
    point = evaluator.value(argument, scope)
    if (point.axes or (point.bound is None and argument.is_random | bool(argument.looks_back))) and _averages(body):
        return evaluator.holding(point, lambda held: evaluator.value(body, {**scope, variable: held}))
    return evaluator.value(body, {**scope, variable: point})


@lru_cache(maxsize=4096)
def _averages(body: Term) -> bool:
    return bool(find(Expectation, body))


@lru_cache(maxsize=4096)
def _slope_of(variable: Symbol, body: Term) -> Term:
    """The gradient, moved inside sums, means and constant factors, where it may meet a function of known gradient."""

    def is_constant(*parts: object) -> bool:
        return not any(variable in getattr(part, "free_symbols", ()) for part in parts)

    match body:
        case Named() if not body.requires:
            return _slope_of(variable, body.meaning)
        case Add(left, right):
            return Add(_slope_of(variable, left), _slope_of(variable, right))
        case Negative(operand):
            return -_slope_of(variable, operand)
        case Mul(factor, operand) if factor.is_scalar and is_constant(factor):
            return factor * _slope_of(variable, operand)
        case Quotient(operand, denominator) if is_constant(denominator):
            return _slope_of(variable, operand) / denominator
        case Sum(index, low, high, operand, where) if is_constant(where):
            return Sum(index, low, high, _slope_of(variable, operand), where)
        case Expectation(operand, given) if is_constant(*given):
            return Expectation(_slope_of(variable, operand), given)
    return Slope(variable, body)


@rule(Slope)
def _slope(evaluator: Evaluator, term: Slope, scope: Scope) -> Tensor:
    variable, body, point = term.variable, term.body, scope[term.variable]
    if isinstance(body, Apply) and is_function_of(variable, body):

        def at(key: Indices) -> Tensor:
            evaluator.spend(5)
            return function_gradient(evaluator, concrete(evaluator, body, key, scope).entries[0], point)

        return evaluator.by_cases(selectors(body), scope, at)
    slopes = [_partial_derivative(evaluator, term, place, scope) for place in np.ndindex(point.shape)]
    return reshaped(stacked(slopes), *point.shape)


def is_function_of(variable: Symbol, body: Apply) -> bool:
    """Whether the body is an unknown function of just this scalar or vector."""
    numeric = [argument for argument in body.arguments if argument.sort != "sample"]
    is_selected_apart = not any(variable in selector.free_symbols for selector in selectors(body))
    return numeric == [variable] and variable.shape.columns is None and is_selected_apart


def _partial_derivative(evaluator: Evaluator, term: Slope, place: tuple[int, ...], scope: Scope) -> Tensor:
    point = scope[term.variable]
    depth = evaluator.derivative_depth = evaluator.derivative_depth + 1
    try:
        data = point.objects().copy()
        data[place] = np.frompyfunc(lambda entry: Dual(entry, fmpq(1), depth), 1, 1)(data[place])
        value = evaluator.value(term.body, {**scope, term.variable: from_objects(data, point.axes)})
    finally:
        evaluator.derivative_depth = depth - 1
    return value.map(lambda entry: split(entry, depth)[1])


@rule(OperatorInverse)
def _operator_inverse(evaluator: Evaluator, term: OperatorInverse, scope: Scope) -> Tensor:
    argument = evaluator.value(term.argument, scope)
    inverse = operator_inverse(evaluator, term.variable, term.body, scope)
    return reshaped(inverse @ stacked([argument]), *argument.shape)


def operator_inverse(evaluator: Evaluator, variable: Symbol, body: Term, scope: Scope) -> Tensor:
    """The inverse of the matrix of a linear map, on entries listed by rows."""

    def compute() -> Tensor:
        rows, columns = evaluator.dimensions(variable.shape, scope)
        evaluator.spend((rows * columns) ** 2)
        basis = [from_integers(unit[:, None]) for unit in np.eye(rows * columns, dtype=np.int64)]

        def image(column: Tensor) -> Tensor:
            return stacked([evaluator.value(body, {**scope, variable: reshaped(column, rows, columns)})])

        matrix = reshaped(stacked([image(unit) for unit in basis]), len(basis), len(basis)).T
        probe = from_integers(-(np.arange(2, 2 + len(basis))[:, None] ** 2))
        if np.isin((image(probe) - matrix @ probe).signs(), (-1, 1)).any():
            raise OutOfReach("only a linear map has an inverse here")
        return linear.inverse(matrix)

    outer = {symbol: value for symbol, value in scope.items() if symbol is not variable}
    return compute() if body.looks_back else evaluator.remember(body, outer, (variable, "inverse"), compute)
