"""Terms as SymPy expressions, for people to work with. No judge reads them back."""

from __future__ import annotations

import re
from typing import Any

import sympy

from sgdcheck.language import terms
from sgdcheck.language.model import Draw, Member
from sgdcheck.language.notation import Named, Notation
from sgdcheck.language.operators import Indicator, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import Relation, Term

_RELATIONS = {"=": "==", "!=": "!=", "<=": "<=", "<": "<", ">=": ">=", ">": ">"}


def plain_name(name: str) -> str:
    r"""`\bar{x}` is `xbar`, and `\gamma` is `gamma`: the spellings that SymPy prints as mathematics."""
    accented = re.sub(r"\\(bar|hat|tilde) ?\{?\\?(\w+)\}?", r"\2\1", name)
    return re.sub(r"[\\{} ]", "", accented)


def _symbol(name: str, term: Term) -> Any:
    if term.is_scalar:
        return sympy.Symbol(plain_name(name))
    rows, columns = (1 if size is None else to_sympy(size) for size in (term.shape.rows, term.shape.columns))
    return sympy.MatrixSymbol(plain_name(name), rows, columns)


def _call(call: Call, function: Any) -> Any:
    arguments = list(map(to_sympy, call.arguments))
    if not call.is_lifted:
        return function(*arguments)
    place = sympy.Dummy("i"), sympy.Dummy("j")
    entry = function(*(argument[place] if argument.is_Matrix else argument for argument in arguments))
    return sympy.FunctionMatrix(*_symbol("", call).shape, sympy.Lambda(place, entry))


def to_sympy(term: Term | Relation) -> Any:
    """A symbol or a defined name becomes the SymPy symbol of that name; a vector is a matrix of one column."""
    match term:
        case Relation(left, operator, right):
            return sympy.Rel(to_sympy(left), to_sympy(right), _RELATIONS[operator])
        case terms.Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case terms.Symbol(name) | Named(name, _, (), ()):
            return _symbol(name, term)
        case Member() if term.is_scalar:
            return sympy.IndexedBase(plain_name(term.slot.name))[tuple(map(to_sympy, term.indices))]
        case Member() | Draw():
            return _symbol(term.slot.name + "".join(f"_{index}" for index in term.indices), term)
        case Notation():
            return to_sympy(term.meaning)
        case terms.Zero():
            return sympy.ZeroMatrix(*_symbol("", term).shape)
        case terms.Identity(size):
            return sympy.Identity(to_sympy(size))
        case terms.Add(left, right):
            return to_sympy(left) + to_sympy(right)
        case terms.Negative(operand):
            return -to_sympy(operand)
        case terms.Mul(left, right):
            product = to_sympy(left) * to_sympy(right)
            return sympy.Trace(product) if term.is_scalar and not left.is_scalar else product
        case terms.Quotient(numerator, denominator):
            return to_sympy(numerator) * (1 / to_sympy(denominator))
        case terms.Power(base, exponent):
            return to_sympy(base) ** to_sympy(exponent)
        case terms.Transpose(operand):
            return to_sympy(operand) if operand.is_scalar else to_sympy(operand).T
        case Trace(operand):
            return to_sympy(operand) if operand.is_scalar else sympy.Trace(to_sympy(operand))
        case Call(primitive) if primitive.sympy is not None:
            return _call(term, getattr(sympy, primitive.sympy))
        case Indicator(Relation() as event):
            return sympy.Piecewise((1, to_sympy(event)), (0, True))
        case Sum(index, low, high, body, None) if term.is_scalar:
            return sympy.Sum(to_sympy(body), (to_sympy(index), to_sympy(low), to_sympy(high)))
    raise sympy.SympifyError(f"{term} has no form in SymPy; give it a name with define, or use derive")
