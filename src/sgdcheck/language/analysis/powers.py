"""A scalar term as a sum of powers of one variable, read from its spelling."""

from __future__ import annotations

from fractions import Fraction
from typing import TypeAlias

from sgdcheck.language.notation import Named
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementary import SQRT
from sgdcheck.language.terms import ONE, Add, Mul, Negative, Power, Quotient, Symbol, Term, as_term, constant_value

Powers: TypeAlias = dict[Fraction, Term]
"""The coefficient of each power."""

_HALF = Fraction(1, 2)
_HIGHEST_EXPANDED = 8


def powers_of(term: Term, x: Symbol) -> Powers | None:
    """`a/x + b sqrt(x)` has {-1: a, 1/2: b}. With a power that is not a whole number, this holds only for x > 0."""
    if x not in term.free_symbols:
        return {Fraction(0): term}
    match term:
        case Symbol():
            return {Fraction(1): ONE}
        case Named(value=value):
            return powers_of(value, x)
        case Negative(operand):
            return _product({Fraction(0): as_term(-1)}, powers_of(operand, x))
        case Add(left, right):
            return _sum(powers_of(left, x), powers_of(right, x))
        case Mul(left, right) if left.is_scalar and right.is_scalar:
            return _product(powers_of(left, x), powers_of(right, x))
        case Quotient(numerator, denominator):
            return _product(powers_of(numerator, x), _raised(powers_of(denominator, x), Fraction(-1)))
        case Power(base, exponent) if (degree := constant_value(exponent)) is not None:
            return _raised(powers_of(base, x), degree)
        case Call(primitive, (argument,)) if primitive is SQRT:
            return _raised(powers_of(argument, x), _HALF)
    return None


def times(left: Term, right: Term) -> Term:
    first, second = constant_value(left), constant_value(right)
    if first is not None and second is not None:
        return as_term(first * second)
    return right if first == 1 else left if second == 1 else left * right


def power(base: Term, exponent: Fraction) -> Term:
    if exponent == 0 or base is ONE:
        return ONE
    if exponent < 0:
        return 1 / power(base, -exponent)
    if exponent.denominator == 2:
        return power(SQRT(base), 2 * exponent)
    return base if exponent == 1 else base**exponent


def _sum(first: Powers | None, second: Powers | None) -> Powers | None:
    if first is None or second is None:
        return None
    return first | second | {exponent: first[exponent] + second[exponent] for exponent in first if exponent in second}


def _product(first: Powers | None, second: Powers | None) -> Powers | None:
    if first is None or second is None:
        return None
    total: Powers | None = {}
    for exponent, coefficient in first.items():
        total = _sum(total, {exponent + other: times(coefficient, factor) for other, factor in second.items()})
    return total


def _raised(base: Powers | None, exponent: Fraction) -> Powers | None:
    if base is None:
        return None
    if len(base) == 1:
        ((own, coefficient),) = base.items()
        loses_sign = exponent.denominator > 1 and own.numerator % 2 == 0  # the root of x² is not x
        return None if loses_sign else {own * exponent: power(coefficient, exponent)}
    if exponent.denominator > 1 or not 1 <= exponent <= _HIGHEST_EXPANDED:
        return None
    return base if exponent == 1 else _product(base, _raised(base, exponent - 1))
