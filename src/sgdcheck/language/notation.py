"""Terms that print in a way of their own and mean another term. A judge reads only `meaning`."""

from __future__ import annotations

from functools import cached_property

from sgdcheck.language.model import Past
from sgdcheck.language.nodes import IllFormed, Node, require
from sgdcheck.language.operators import Expectation, Indicator, Limit, Sum, Trace
from sgdcheck.language.primitives.elementary import SQRT
from sgdcheck.language.terms import (
    Kind,
    Proposition,
    Shape,
    Symbol,
    Term,
    TermLike,
    as_term,
    constant_value,
    numeric_shape,
)
from sgdcheck.language.traversal import fresh

Conditions = tuple[Term | Proposition | Past, ...]


class Notation(Term):
    def expand(self) -> Term:
        raise NotImplementedError

    @cached_property
    def meaning(self) -> Term:
        return self.expand()

    def infer_shape(self) -> Shape:
        if self.meaning.fault:
            raise IllFormed(self.meaning.fault.message)
        return self.meaning.shape

    @property
    def sort(self) -> Kind:
        return "real" if self.fault else self.meaning.sort

    @cached_property
    def is_random(self) -> bool:
        return not self.fault and self.meaning.is_random


def unwrapped(node: Node) -> Node:
    """What a node means, with no notation at its top."""
    return unwrapped(node.meaning) if isinstance(node, Notation) else node


class Named(Notation):
    """A use of a definition: name, subscripts and arguments as printed, and the `value` that they give.

    It is defined only where `requires` holds. An `operator` prints as `name ∘ argument`.
    """

    name: str
    value: Term
    indices: tuple[Term, ...] = ()
    arguments: tuple[Term, ...] = ()
    requires: tuple[Proposition, ...] = ()
    operator: bool = False

    def expand(self) -> Term:
        return self.value


class Inner(Notation):
    """Of two scalars, two vectors, or two matrices (Frobenius)."""

    left: Term
    right: Term

    def expand(self) -> Term:
        if numeric_shape(self.left) is not numeric_shape(self.right):
            raise IllFormed(f"a {self.left.shape} and a {self.right.shape} have no inner product")
        product = self.left.T * self.right
        return product if product.is_scalar else Trace(product)


class SquaredNorm(Notation):
    """Euclidean, or x'Hx with a `weight` H. For a matrix it is the Frobenius norm."""

    operand: Term
    weight: Term | None = None

    def expand(self) -> Term:
        if self.weight is None:
            return Inner(self.operand, self.operand)
        rows = self.operand.shape.rows
        if self.operand.shape.columns is not None or self.weight.shape is not Shape(rows, rows):
            raise IllFormed(f"a {self.weight.shape} gives no norm to a {self.operand.shape}")
        return self.operand.T * self.weight * self.operand


class Norm(Notation):
    """The root of `SquaredNorm`, which is what `**` makes of its even powers."""

    operand: Term
    weight: Term | None = None

    def expand(self) -> Term:
        return SQRT(SquaredNorm(self.operand, self.weight))

    def __pow__(self, exponent: TermLike) -> Term:
        value = constant_value(as_term(exponent))
        if value is None or value <= 0 or value % 2:
            return super().__pow__(exponent)
        square = SquaredNorm(self.operand, self.weight)
        return square if value == 2 else square ** (value / 2)


class Variance(Notation):
    """E|X - E X|^2. For a vector this is the trace of its covariance matrix."""

    operand: Term
    given: Conditions = ()

    def expand(self) -> Term:
        require(self.operand.shape.columns is None, "only a scalar or a vector has a variance")
        return Expectation(SquaredNorm(self.operand - Expectation(self.operand, self.given)), self.given)


class Covariance(Notation):
    """E[(X - E X)(Y - E Y)']."""

    left: Term
    right: Term
    given: Conditions = ()

    def expand(self) -> Term:
        operands = (self.left, self.right)
        require(all(term.shape.columns is None for term in operands), "it takes scalars or vectors")
        left, right = (term - Expectation(term, self.given) for term in operands)
        return Expectation(left * right.T, self.given)


class Probability(Notation):
    event: Proposition
    given: Conditions = ()

    def expand(self) -> Term:
        return Expectation(Indicator(self.event), self.given)


class Series(Notation):
    """The limit of the partial sums."""

    index: Symbol
    low: Term
    body: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.index,)

    def expand(self) -> Term:
        end = fresh(Symbol("n", "index"), self.index, self.low, self.body)
        return Limit(end, Sum(self.index, self.low, end, self.body))
