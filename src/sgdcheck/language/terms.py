"""Typed terms, the algebra that Python's operators build on them, and relations between them."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from math import isfinite
from numbers import Rational
from typing import Any, Literal, TypeAlias

from sgdcheck.language.nodes import IllFormed, Node, require

Kind: TypeAlias = Literal[
    "real", "integer", "index", "symmetric", "sample", "set", "permutation", "function", "convex set"
]
"""What a declared value is. An `index` is an integer that a sum binds or a claim leaves free."""

Operator: TypeAlias = Literal["=", "!=", "<=", "<", ">=", ">"]
TermLike: TypeAlias = "Term | int | float | Fraction"


class Shape(Node):
    """`None` stands for no axis: a scalar has neither, a vector only rows, its transpose only columns."""

    rows: Term | None = None
    columns: Term | None = None

    def check(self) -> None:
        require(all(size.is_integer for size in self.sizes), "a size must be an integer")

    @property
    def sizes(self) -> tuple[Term, ...]:
        return tuple(size for size in (self.rows, self.columns) if size is not None)

    @property
    def is_vector(self) -> bool:
        return self.rows is not None and self.columns is None

    @property
    def is_square(self) -> bool:
        return self.rows is not None and self.rows is self.columns

    def __repr__(self) -> str:
        if self.rows is None:
            return "scalar" if self.columns is None else f"row({self.columns})"
        return f"vector({self.rows})" if self.columns is None else f"matrix({self.rows}, {self.columns})"


SCALAR = Shape()


class Term(Node):
    """A scalar, vector or matrix. `*` is the product as on the page; `==` compares spellings."""

    __array_ufunc__ = None  # a NumPy number on the left defers to our reflected operators

    def infer_shape(self) -> Shape:
        """The shape, or `IllFormed`."""
        raise NotImplementedError

    @cached_property
    def shape(self) -> Shape:
        return SCALAR if self.fault else self.infer_shape()

    def check(self) -> None:
        self.__dict__["shape"] = self.infer_shape()

    @property
    def sort(self) -> Kind:
        """`integer`, `real`, or one of the kinds that are not numbers."""
        return "real"

    @property
    def is_integer(self) -> bool:
        return self.sort == "integer"

    @property
    def is_scalar(self) -> bool:
        return self.shape is SCALAR

    @property
    def T(self) -> Term:
        return Transpose(self)

    def __add__(self, other: TermLike) -> Term:
        return Add(*same_shape(self, as_term(other)))

    def __radd__(self, other: TermLike) -> Term:
        return as_term(other) + self

    def __sub__(self, other: TermLike) -> Term:
        left, right = same_shape(self, as_term(other))
        return Add(left, Negative(right))

    def __rsub__(self, other: TermLike) -> Term:
        return as_term(other) - self

    def __neg__(self) -> Term:
        return Negative(self)

    def __abs__(self) -> Term:
        from sgdcheck.language.functions import absolute

        return absolute(self)

    def __mul__(self, other: TermLike) -> Term:
        return Mul(self, as_term(other))

    def __rmul__(self, other: TermLike) -> Term:
        return as_term(other) * self

    __matmul__ = __mul__

    def __truediv__(self, other: TermLike) -> Term:
        return Quotient(self, as_term(other))

    def __rtruediv__(self, other: TermLike) -> Term:
        return as_term(other) / self

    def __pow__(self, exponent: TermLike) -> Term:
        return Power(self, as_term(exponent))

    def __rpow__(self, base: TermLike) -> Term:
        return as_term(base) ** self

    def __le__(self, other: TermLike) -> Relation:
        return relate(self, "<=", other)

    def __lt__(self, other: TermLike) -> Relation:
        return relate(self, "<", other)

    def __ge__(self, other: TermLike) -> Relation:
        return relate(self, ">=", other)

    def __gt__(self, other: TermLike) -> Relation:
        return relate(self, ">", other)

    def equals(self, other: TermLike) -> Relation:
        return relate(self, "=", other)

    def differs_from(self, other: TermLike) -> Relation:
        return relate(self, "!=", other)

    def entry(self, *positions: TermLike) -> Term:
        """A coordinate of a vector or an entry of a matrix, counted from 1."""
        return Entry(self, as_terms(positions))

    def _sympy_(self) -> Any:
        from sgdcheck.explain.sympy_bridge import to_sympy

        return to_sympy(self)


def sort_of(kind: Kind) -> Kind:
    return "integer" if kind == "index" else "real" if kind == "symmetric" else kind


def numeric_shape(term: Term) -> Shape:
    """The shape of an operand of arithmetic."""
    if term.sort not in ("real", "integer"):
        raise IllFormed(f"{term} is a {term.sort}, not a number")
    return term.shape


def require_scalar(term: Term, role: str) -> None:
    if numeric_shape(term) is not SCALAR:
        raise IllFormed(f"{role} must be a scalar, and {term} is a {term.shape}")


def require_integers(terms: tuple[Term, ...], role: str) -> None:
    for term in terms:
        if not (term.is_integer and term.is_scalar):
            raise IllFormed(f"{role} must be an integer, and {term} is not one")


def integer_if_all(*terms: Term) -> Kind:
    return "integer" if all(term.is_integer for term in terms) else "real"


class Number(Term):
    """A rational constant."""

    value: Fraction

    def infer_shape(self) -> Shape:
        return SCALAR

    @property
    def sort(self) -> Kind:
        return "integer" if self.value.denominator == 1 else "real"


class Symbol(Term):
    """A fixed, arbitrary value, or a bound variable. The name is its LaTeX spelling."""

    name: str
    kind: Kind = "real"
    declared_shape: Shape = SCALAR

    def infer_shape(self) -> Shape:
        return self.declared_shape

    @property
    def sort(self) -> Kind:
        return sort_of(self.kind)

    @cached_property
    def free_symbols(self) -> tuple[Symbol, ...]:
        return (self, *self.declared_shape.free_symbols)


class Zero(Term):
    """The zero vector or matrix."""

    declared_shape: Shape

    def infer_shape(self) -> Shape:
        return self.declared_shape


class Identity(Term):
    size: Term

    def infer_shape(self) -> Shape:
        require_integers((self.size,), "a size")
        return Shape(self.size, self.size)


class Add(Term):
    """A difference is the sum with a `Negative`."""

    left: Term
    right: Term

    def infer_shape(self) -> Shape:
        if numeric_shape(self.left) is not numeric_shape(self.right):
            raise IllFormed(f"a {self.left.shape} and a {self.right.shape} cannot be added")
        return self.left.shape

    @cached_property
    def sort(self) -> Kind:
        return integer_if_all(self.left, self.right)


class Negative(Term):
    operand: Term

    def infer_shape(self) -> Shape:
        return numeric_shape(self.operand)

    @property
    def sort(self) -> Kind:
        return integer_if_all(self.operand)


class Mul(Term):
    """A scalar times anything, or the matrix product. No transpose is ever supplied."""

    left: Term
    right: Term

    def infer_shape(self) -> Shape:
        left, right = numeric_shape(self.left), numeric_shape(self.right)
        if SCALAR in (left, right):
            return right if left is SCALAR else left
        if left.columns is not right.rows:
            raise IllFormed(f"a {left} cannot be multiplied by a {right}")
        return Shape(left.rows, right.columns)

    @cached_property
    def sort(self) -> Kind:
        return integer_if_all(self.left, self.right)


class Quotient(Term):
    numerator: Term
    denominator: Term

    def infer_shape(self) -> Shape:
        require_scalar(self.denominator, "a denominator")
        return numeric_shape(self.numerator)


class Power(Term):
    """A scalar to any power, or a square matrix to an integer or half-integer one.

    0**0 is 1. A power that is not an integer needs a positive base, or a nonnegative one if the
    exponent is a positive constant. A matrix power that is not a constant must be at least 0.
    """

    base: Term
    exponent: Term

    def infer_shape(self) -> Shape:
        require_scalar(self.exponent, "an exponent")
        shape = numeric_shape(self.base)
        if shape is not SCALAR:
            if not shape.is_square:
                raise IllFormed(f"a {shape} has no powers")
            value = constant_value(self.exponent)
            is_half = value is not None and value.denominator <= 2
            require(self.exponent.is_integer or is_half, "a matrix power must be an integer or half of one")
        return shape

    @property
    def sort(self) -> Kind:
        value = constant_value(self.exponent)
        return integer_if_all(self.base, self.exponent) if value is not None and value >= 0 else "real"


class Transpose(Term):
    operand: Term

    def infer_shape(self) -> Shape:
        shape = numeric_shape(self.operand)
        return Shape(shape.columns, shape.rows)


class Entry(Term):
    """A coordinate of a vector or an entry of a matrix, counted from 1."""

    operand: Term
    positions: tuple[Term, ...]

    def infer_shape(self) -> Shape:
        require_integers(self.positions, "a coordinate")
        if len(self.positions) != len(numeric_shape(self.operand).sizes):
            raise IllFormed(f"a {self.operand.shape} does not have {len(self.positions)} coordinate(s)")
        return SCALAR


class Proposition(Node):
    """Something that is true or false. One about random quantities must hold on every outcome."""

    def __bool__(self) -> bool:
        raise TypeError(
            f"{self} is a statement, not True or False. "
            "Write a <= b <= c as two relations, or with chain(a).at_most(b).at_most(c)."
        )


class Relation(Proposition):
    """Between square matrices, the order is the PSD order: the difference is symmetric and PSD."""

    left: Term
    operator: Operator
    right: Term

    def check(self) -> None:
        shape = numeric_shape(self.left)
        if shape is not numeric_shape(self.right):
            raise IllFormed(f"a {shape} cannot be compared with a {self.right.shape}")
        if self.operator not in ("=", "!=") and shape is not SCALAR and not shape.is_square:
            raise IllFormed(f"there is no order on a {shape}")


ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))


def as_term(value: TermLike) -> Term:
    """A term from a term or a number. A float must be a short decimal or a simple fraction."""
    if isinstance(value, Term):
        return value
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float) and isfinite(value):
        # Python has turned 1/3 into a float before we see it.
        for guess in (Fraction(value).limit_denominator(10**4), Fraction(f"{value:.12g}")):
            if float(guess) == value:
                return Number(guess)
        raise TypeError(f"the float {value!r} is not exact; write it with fractions.Fraction")
    raise TypeError(f"expected a term or a number, not the {type(value).__name__} {value!r}")


def as_terms(values: tuple[TermLike, ...]) -> tuple[Term, ...]:
    return tuple(as_term(value) for value in values)


def same_shape(left: Term, right: Term) -> tuple[Term, Term]:
    """The literal 0 takes the shape of what stands beside it. No other scalar does."""
    if left is ZERO and not right.is_scalar:
        return Zero(right.shape), right
    if right is ZERO and not left.is_scalar:
        return left, Zero(left.shape)
    return left, right


def relate(left: TermLike, operator: Operator, right: TermLike) -> Relation:
    first, second = same_shape(as_term(left), as_term(right))
    return Relation(first, operator, second)


def constant_value(term: Term) -> Fraction | None:
    """The value of arithmetic on constants, such as -1/2; otherwise None."""
    if isinstance(term, Number):
        return term.value
    if not isinstance(term, Negative | Add | Mul | Quotient):
        return None
    values = [constant_value(operand) for operand in term.values()]
    first, second = values[0], values[-1]
    if first is None or second is None:
        return None
    if isinstance(term, Quotient):
        return first / second if second else None
    return -first if isinstance(term, Negative) else first + second if isinstance(term, Add) else first * second
