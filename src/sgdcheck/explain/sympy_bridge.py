"""Terms as SymPy expressions, for people to work with. No judge reads them back."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import singledispatch
from typing import Any

import sympy

from sgdcheck.language import model, operators, terms
from sgdcheck.language.model import Draw, Member
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation
from sgdcheck.language.operators import Indicator, Sum, Trace
from sgdcheck.language.primitives import Call, Lambda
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


@singledispatch
def to_sympy(term: Term | Relation) -> Any:
    """A symbol or a defined name becomes the SymPy symbol of that name; a vector is a matrix of one column."""
    return _no_form(term)


def _no_form(term: Node) -> Any:
    raise sympy.SympifyError(f"{term} has no form in SymPy; give it a name with define, or use derive")


def _rule(kind: Any, convert: Callable[[Any], Any]) -> None:
    to_sympy.register(kind, convert)


for _unsupported in (
    *(model.Apply, model.Image, model.Iterate, model.Previous, terms.Entry, Lambda, operators.SpectralNorm),
    *(operators.Product, operators.Expectation, operators.Limit, operators.Mapping, operators.At),
):
    _rule(_unsupported, _no_form)
_rule(Relation, lambda term: sympy.Rel(to_sympy(term.left), to_sympy(term.right), _RELATIONS[term.operator]))
_rule(terms.Number, lambda term: sympy.Rational(term.value.numerator, term.value.denominator))
_rule(terms.Symbol, lambda term: _symbol(term.name, term))
_rule(Notation, lambda term: to_sympy(term.meaning))
_rule(Named, lambda term: to_sympy(term.meaning) if term.indices or term.arguments else _symbol(term.name, term))
_rule(terms.Zero, lambda term: sympy.ZeroMatrix(*_symbol("", term).shape))
_rule(terms.Identity, lambda term: sympy.Identity(to_sympy(term.size)))
_rule(terms.Add, lambda term: to_sympy(term.left) + to_sympy(term.right))
_rule(terms.Negative, lambda term: -to_sympy(term.operand))
_rule(terms.Quotient, lambda term: to_sympy(term.numerator) * (1 / to_sympy(term.denominator)))
_rule(terms.Power, lambda term: to_sympy(term.base) ** to_sympy(term.exponent))
_rule(terms.Transpose, lambda term: to_sympy(term.operand) if term.is_scalar else to_sympy(term.operand).T)
_rule(Trace, lambda term: to_sympy(term.operand) if term.operand.is_scalar else sympy.Trace(to_sympy(term.operand)))


@to_sympy.register
def _indexed(term: Member | Draw) -> Any:
    if isinstance(term, Member) and term.is_scalar:
        return sympy.IndexedBase(plain_name(term.slot.name))[tuple(map(to_sympy, term.indices))]
    return _symbol(term.slot.name + "".join(f"_{index}" for index in term.indices), term)


@to_sympy.register
def _multiply(term: terms.Mul) -> Any:
    product = to_sympy(term.left) * to_sympy(term.right)
    return sympy.Trace(product) if term.is_scalar and not term.left.is_scalar else product


@to_sympy.register
def _indicator(term: Indicator) -> Any:
    return sympy.Piecewise((1, to_sympy(term.event)), (0, True)) if isinstance(term.event, Relation) else _no_form(term)


@to_sympy.register
def _sum(term: Sum) -> Any:
    if term.where is not None or not term.is_scalar:
        return _no_form(term)
    return sympy.Sum(to_sympy(term.body), (to_sympy(term.index), to_sympy(term.low), to_sympy(term.high)))


@to_sympy.register
def _call(call: Call) -> Any:
    if call.primitive.sympy is None:
        return _no_form(call)
    function, arguments = getattr(sympy, call.primitive.sympy), list(map(to_sympy, call.arguments))
    if not call.is_lifted:
        return function(*arguments) if arguments else function
    place = sympy.Dummy("i"), sympy.Dummy("j")
    entry = function(*(argument[place] if argument.is_Matrix else argument for argument in arguments))
    return sympy.FunctionMatrix(*_symbol("", call).shape, sympy.Lambda(place, entry))
