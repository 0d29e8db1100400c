"""The Hessians of a weighted sum of an instance's functions, read from their coefficients.

It is a short cut for the usual finite sum. `pieces` finds the same matrices for any expression, on polynomials.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from sgdcheck.language.model import Apply
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Sum
from sgdcheck.language.terms import Add, Mul, Quotient, Symbol, Term
from sgdcheck.numerics.exact.evaluation.calculus import is_function_of
from sgdcheck.numerics.exact.evaluation.declarations import concrete, selectors
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_value, integer
from sgdcheck.numerics.exact.instance import PiecewiseQuadratic


class _OtherForm(Exception):
    pass


def hessians_of_sum(evaluator: Evaluator, variable: Symbol, body: Term, scope: Scope) -> list[Tensor] | None:
    """One for each piece along the first coordinate, or None if the body is no such sum."""
    try:
        parts = list(_weighted(evaluator, variable, body, scope, Fraction(1)))
    except _OtherForm:
        return None
    if not parts:
        return None
    evaluator.spend(10 * len(parts))
    curvature = np.sum([function.curvature * weight for weight, function in parts], axis=0)
    jumps: dict[Fraction, Fraction] = {}
    for weight, function in parts:
        for position, jump in function.kinks:
            jumps[position] = jumps.get(position, 0) + weight * jump
    found = [from_value(curvature)]
    for position in sorted(jumps):
        curvature[0, 0] += jumps[position]
        found.append(from_value(curvature))
    return found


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
