"""Setting a result of SymPy against a printed formula and against the kernel's, and showing the steps.

Vectors and matrices are compared in coordinates, so none of SymPy's matrix algebra is used.
"""

from __future__ import annotations

from dataclasses import dataclass

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE

from sgdcheck.explain.derive import ClosedForm
from sgdcheck.explain.sympy_bridge import to_sympy
from sgdcheck.language import terms
from sgdcheck.language.model import Apply, Draw, Member
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Expectation, Sum
from sgdcheck.language.printing import latex
from sgdcheck.language.terms import Term

from .sums import E, Expr, Random, expand_sums


def in_coordinates(term: Term, row: Expr = None, column: Expr = None) -> Expr:
    """A scalar, or one entry of a vector or a matrix, with every defined name written out."""
    row, column = (None if term.shape.rows is None else row), (None if term.shape.columns is None else column)
    position = [index for index in (row, column) if index is not None]
    match term:
        case terms.Number():
            return to_sympy(term)
        case terms.Symbol(name) if term.is_integer:
            return sympy.Symbol(name, integer=True, positive=True)
        case terms.Symbol(name):
            return _member(sympy.Symbol(name), position)
        case Member(_, indices):
            return _member(sympy.Symbol(term.slot.name), [*map(in_coordinates, indices), *position])
        case Draw(_, _, indices) | Apply(_, (), (Draw(_, _, indices),)):  # a function of a draw is a random variable
            return _member(Random(term.slot.name), [*map(in_coordinates, indices), *position])
        case Notation():
            return in_coordinates(term.meaning, row, column)
        case terms.Add(left, right):
            return in_coordinates(left, row, column) + in_coordinates(right, row, column)
        case terms.Negative(operand):
            return -in_coordinates(operand, row, column)
        case terms.Mul(left, right) if not right.is_scalar and left.shape.columns is not None:
            inner = _new_index()
            product = in_coordinates(left, row, inner) * in_coordinates(right, inner, column)
            return sympy.Sum(product, (inner, 1, in_coordinates(left.shape.columns)))
        case terms.Mul(left, right):
            return in_coordinates(left, row, column) * in_coordinates(right, row, column)
        case terms.Quotient(numerator, denominator):
            return in_coordinates(numerator, row, column) / in_coordinates(denominator)
        case terms.Power(base, exponent) if base.is_scalar:
            return in_coordinates(base) ** in_coordinates(exponent)
        case terms.Transpose(operand):
            return in_coordinates(operand, column, row)
        case Sum(index, low, high, body, None):
            return sympy.Sum(in_coordinates(body, row, column), tuple(map(in_coordinates, (index, low, high))))
        case Expectation(body, ()):
            return E(in_coordinates(body, row, column))
    raise ValueError(f"{term} cannot be written in coordinates")


def _member(label: Expr, indices: list[Expr]) -> Expr:
    return sympy.IndexedBase(label)[tuple(indices)] if indices else label


def _new_index() -> Expr:
    return sympy.Dummy(integer=True, positive=True)


def closed_form(derived: ClosedForm, row: Expr = 1) -> Expr:
    """The kernel's `derived.expr` in coordinates, with each symbol in it replaced by what it stands for."""
    meanings = {to_sympy(symbol): symbol for symbol in derived.term.free_symbols} | derived.definitions

    def entry(expr: Expr, row: Expr, column: Expr) -> Expr:
        match expr:
            case sympy.Symbol() | sympy.MatrixSymbol():
                return in_coordinates(meanings[expr], row, column)
            case sympy.Transpose():
                return entry(expr.arg, column, row)
            case sympy.Trace() if expr.arg.shape == (1, 1):
                return entry(expr.arg, 1, 1)
            case sympy.MatMul():
                scalar, matrices = expr.as_coeff_matrices()
                inner = [_new_index() for _ in matrices[1:]]
                product = sympy.Mul(*map(entry, matrices, [row, *inner], [*inner, column]))
                for index, matrix in zip(inner, matrices[1:], strict=True):
                    product = sympy.Sum(product, (index, 1, entry(matrix.rows, 1, 1)))
                return entry(scalar, 1, 1) * product
            case sympy.Add():
                return sympy.Add(*(entry(term, row, column) for term in expr.args))
            case sympy.Mul() | sympy.Pow():
                return expr.func(*(entry(part, 1, 1) for part in expr.args))
            case sympy.Rational():
                return expr
        raise ValueError(f"{expr} cannot be written in coordinates")

    return entry(derived.expr, row, 1)


def assert_equal(result: Expr, **others: Expr) -> None:
    """Fail with the difference from each of the others that the result does not equal."""
    gaps = {name: expand_sums(other - result) for name, other in others.items()}
    if wrong := [f"`{name}` by {gap}" for name, gap in gaps.items() if gap != 0]:
        raise AssertionError(f"SymPy's result differs from {', and from '.join(wrong)}")


class _Printer(LatexPrinter):  # type: ignore[misc]
    """As on paper: a sign for each sum, and its coefficient in front of it."""

    def _print_Sum(self, total: Expr) -> str:
        signs = (rf"\sum_{{{self._print(index)}={low}}}^{{{size}}}" for index, low, size in reversed(total.limits))
        return f"{' '.join(signs)} {self.parenthesize(total.function, PRECEDENCE['Add'])}"

    def _print_Mul(self, product: Expr) -> str:
        coefficient, total = product.as_independent(sympy.Sum, as_Add=False)
        if isinstance(total, sympy.Sum) and coefficient != -1 and not coefficient.is_Add:
            return f"{self._print(coefficient)} {self._print(total)}"
        return str(super()._print_Mul(product))


@dataclass(frozen=True)
class Equation:
    """One line of a derivation, which a notebook typesets."""

    members: tuple[Expr, ...]

    def _repr_latex_(self) -> str:
        printed = (latex(member) if isinstance(member, Term) else _Printer().doprint(member) for member in self.members)
        return rf"$\displaystyle {' = '.join(printed)}$"


def show(*members: Expr) -> Equation:
    """Terms and SymPy expressions, with equals signs between them."""
    return Equation(members)
