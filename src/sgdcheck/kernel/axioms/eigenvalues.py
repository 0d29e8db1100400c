"""What a relation between functions of one symmetric matrix says of each eigenvalue."""

from __future__ import annotations

from sgdcheck.kernel.normal_form.forms import Unsupported
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Sum
from sgdcheck.language.terms import (
    ONE,
    ZERO,
    Add,
    Identity,
    Mul,
    Negative,
    Power,
    Proposition,
    Quotient,
    Relation,
    Term,
    Transpose,
    Zero,
)


def for_eigenvalue(relation: Proposition, matrix: Term, eigenvalue: Term) -> Relation:
    """In an eigenbasis both sides are diagonal, wherever they are defined. This relates their diagonals."""
    if not (isinstance(relation, Relation) and relation.operator != "!=" and matrix.shape.is_square):
        raise Unsupported(f"{relation} is no equation or order between square matrices")
    if relation.left.shape is not matrix.shape:
        raise Unsupported(f"{relation} has not the shape of {matrix}")
    left, right = (_diagonal(side, matrix, eigenvalue) for side in (relation.left, relation.right))
    return Relation(left, relation.operator, right)


def _diagonal(term: Term, matrix: Term, eigenvalue: Term) -> Term:
    def of(part: Term) -> Term:
        return _diagonal(part, matrix, eigenvalue)

    if term is matrix:
        return eigenvalue
    if term.is_scalar:
        return term
    match term if term.shape is matrix.shape else None:
        case Identity():
            return ONE
        case Zero():
            return ZERO
        case Notation() as notation:
            return of(notation.meaning)
        case Transpose(operand):
            return of(operand)
        case Negative(operand):
            return Negative(of(operand))
        case Add(left, right):
            return Add(of(left), of(right))
        case Mul(left, right):
            return Mul(of(left), of(right))
        case Quotient(numerator, denominator):
            return Quotient(of(numerator), denominator)
        case Power(base, exponent) if exponent.is_integer:
            return Power(of(base), exponent)
        case Sum(index, low, high, body, None) if index not in matrix.free_symbols:
            return Sum(index, low, high, of(body))
    raise Unsupported(f"{term} is not built from {matrix} alone")
