"""The class of a weighted sum of an instance's functions, read from their coefficients.

With a continuous gradient it is a short cut: `pieces` finds the same Hessians for any expression, on polynomials.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from typing import get_args

import numpy as np

from sgdcheck.language.analysis.degrees import degree
from sgdcheck.language.model import Apply, Function
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Sum, has_corners
from sgdcheck.language.propositions import FunctionClass, InClass
from sgdcheck.language.terms import Add, Mul, Quotient, Symbol, Term
from sgdcheck.language.traversal import find
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation.calculus import is_function_of
from sgdcheck.numerics.exact.evaluation.declarations import concrete, selectors
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.margins import Margin, decided
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_value, identity, integer
from sgdcheck.numerics.exact.instance import PiecewiseQuadratic


class _OtherForm(Exception):
    pass


def _sum_of(evaluator: Evaluator, variable: Symbol, body: Term, scope: Scope) -> PiecewiseQuadratic | None:
    """The body as one function, up to a constant, with its kinks in order. None if it is no such sum."""
    try:
        parts = list(_weighted(evaluator, variable, body, scope, Fraction(1)))
    except _OtherForm:
        return None
    orders = {function.order for _, function in parts if function.kinks}
    if not parts or len(orders) > 1:
        return None
    evaluator.spend(10 * len(parts))
    jumps: dict[Fraction, Fraction] = {}
    for weight, function in parts:
        for position, jump in function.kinks:
            jumps[position] = jumps.get(position, 0) + weight * jump
    curvature = np.sum([function.curvature * weight for weight, function in parts], axis=0)
    slope = np.sum([function.slope * weight for weight, function in parts], axis=0)
    return PiecewiseQuadratic(curvature, slope, Fraction(0), tuple(sorted(jumps.items())), min(orders, default=2))


def _totals(function: PiecewiseQuadratic) -> list[Fraction]:
    """The sum of the jumps to the left of each piece."""
    return list(accumulate((jump for _, jump in function.kinks), initial=Fraction(0)))


def _integrals(function: PiecewiseQuadratic) -> list[Fraction]:
    """The integral of those sums up to each kink."""
    kinks = function.kinks
    return [sum((jump * (at - own) for own, jump in kinks if own < at), Fraction(0)) for at, _ in kinks]


def hessians_of_sum(evaluator: Evaluator, variable: Symbol, body: Term, scope: Scope) -> list[Tensor] | None:
    """Matrices whose convex hull is that of all the Hessians, or None if the body is no such sum."""
    function = _sum_of(evaluator, variable, body, scope)
    if function is None or function.order == 1:
        return None
    bends = _totals(function)
    if function.order == 3:
        if bends[-1]:
            raise OutOfReach("the Hessian of the function has no bound")
        bends = _integrals(function)
    corner = np.zeros(function.curvature.shape, dtype=object)
    corner[0, 0] = 1
    return [from_value(function.curvature + bend * corner) for bend in bends]


def margins_from_kinks(evaluator: Evaluator, claim: InClass, scope: Scope) -> list[Margin] | None:
    """For a class, or a function, of which the Hessians on the pieces do not tell all."""
    name = claim.function_class
    if name not in get_args(FunctionClass):
        raise OutOfReach(f"the exact judge has no rule for the class {name}")
    if name == "twice differentiable":
        return [decided(is_twice_differentiable(evaluator, claim.body) or None)]
    if name not in ("Lipschitz", "Hessian-Lipschitz") and not has_corners(claim.body, claim.variable):
        return None
    constant = integer(0) if claim.constant is None else evaluator.value(claim.constant, scope)
    function = _sum_of(evaluator, claim.variable, claim.body, scope)
    if function is None and name == "Hessian-Lipschitz" and degree(claim.body, {claim.variable: 1}) <= 2:
        return [Margin(constant, ">=")]
    if function is None or name == "smooth":
        raise OutOfReach(f"{claim} cannot be certified")
    if name == "Lipschitz":
        return [Margin(constant, ">="), *_bounded_slopes(function, constant)]
    if name == "Hessian-Lipschitz":
        is_spline = function.order == 3 or not function.kinks
        return [decided(is_spline or None), *(Margin(constant - from_value(abs(j)), ">=") for j in _totals(function))]
    if function.order != 1 and function.kinks:
        raise OutOfReach(f"{claim} cannot be certified")
    curved = from_value(function.curvature) - constant * identity(len(function.slope))
    return [Margin(curved, ">="), *(Margin(from_value(jump), ">=") for _, jump in function.kinks)]


def is_twice_differentiable(evaluator: Evaluator, body: Term) -> bool:
    """Whether every function of the instance that the body uses is."""
    tables = (evaluator.instance.functions.get(function, {}) for function in find(Function, body))
    entries = (entry for table in tables for member in table.values() for entry in member.entries)
    return all(entry.order == 3 or not entry.kinks for entry in entries)


def _bounded_slopes(function: PiecewiseQuadratic, bound: Tensor) -> Iterator[Margin]:
    """With no curvature in its tails, the slope is steepest on a piece or at a kink."""
    rises = _totals(function)
    if function.curvature.any() or function.order == 3 or (function.order == 2 and rises[-1]):
        yield decided(None)
        return
    for rise in _integrals(function) if function.order == 2 and function.kinks else rises:
        square = (function.slope[0] + rise) ** 2 + sum(function.slope[1:] ** 2)
        yield Margin(bound * bound - from_value(square), ">=")


def _weighted(
    evaluator: Evaluator, variable: Symbol, term: Term, scope: Scope, weight: Fraction
) -> Iterator[tuple[Fraction, PiecewiseQuadratic]]:
    def inside(part: Term, factor: Fraction) -> Iterator[tuple[Fraction, PiecewiseQuadratic]]:
        return _weighted(evaluator, variable, part, scope, weight * factor)

    def number(part: Term) -> Fraction:
        value = None if variable in part.free_symbols else evaluator.value(part, scope)
        if value is None or type(value.data) is not int:
            raise _OtherForm
        return Fraction(value.data, value.denominator)

    match term:
        case _ if term.is_random or not term.is_scalar:
            raise _OtherForm
        case Named(requires=()):
            yield from inside(term.meaning, Fraction(1))
        case Apply() if is_function_of(variable, term):
            key = tuple(evaluator.integer(selector, scope) for selector in selectors(term))
            yield weight, concrete(evaluator, term, key, scope).entries[0]
        case Add():
            for part in term.values():
                yield from inside(part, Fraction(1))
        case Mul(factor, part):
            yield from inside(part, number(factor))
        case Quotient(part, divisor) if number(divisor):
            yield from inside(part, 1 / number(divisor))
        case Sum(index, low, high, part, None):
            for value in range(evaluator.integer(low, scope), evaluator.integer(high, scope) + 1):
                yield from _weighted(evaluator, variable, part, {**scope, index: integer(value)}, weight)
        case _:
            raise _OtherForm
