"""Propositions other than a relation between two terms."""

from __future__ import annotations

from typing import Literal, TypeAlias

from sgdcheck.language.model import Draw
from sgdcheck.language.nodes import require
from sgdcheck.language.terms import Proposition, Symbol, Term, require_integers, require_scalar

FunctionClass: TypeAlias = Literal[
    "convex", "smooth", "strongly convex", "Lipschitz", "twice differentiable", "Hessian-Lipschitz"
]


class In(Proposition):
    """An integer belongs to a random subset."""

    element: Term
    subset: Draw

    def check(self) -> None:
        require_integers((self.element,), "a member of a subset")
        require(self.subset.sort == "set", "only a subset has members")


class All(Proposition):
    parts: tuple[Proposition, ...]


class Not(Proposition):
    """Of a random proposition: it fails on every outcome."""

    operand: Proposition


class ForAll(Proposition):
    """`body` holds for all values of `variables` that meet `premises`. With no variables, an implication."""

    variables: tuple[Symbol, ...]
    premises: tuple[Proposition, ...]
    body: Proposition

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return self.variables

    def check(self) -> None:
        require(not any(premise.is_random for premise in self.premises), "a premise cannot be random")


class InClass(Proposition):
    """The function `variable -> body` is in a class. It is differentiable too, unless it `has_corners`.

    Smooth means that its gradient is Lipschitz with the `constant`, which is at least 0; strongly
    convex, that it is convex after (constant / 2) times the squared norm is taken away. Twice differentiable
    means that its Hessian is continuous, and Hessian-Lipschitz that it is Lipschitz in the operator norm.
    """

    variable: Symbol
    body: Term
    function_class: FunctionClass
    constant: Term | None = None

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def check(self) -> None:
        require_scalar(self.body, "a convex or smooth function")
        require(self.variable.shape.columns is None, "its argument must be a scalar or a vector")
        takes_none = self.function_class in ("convex", "twice differentiable")
        require((self.constant is None) == takes_none, "wrong number of constants")
        if self.constant is not None:
            require_scalar(self.constant, "the constant of a class")
            require(self.variable not in self.constant.free_symbols, "the constant cannot use the argument")
            require(not self.constant.is_random, "the constant of a class cannot be random")


class Converges(Proposition):
    """A `Limit` exists and is finite."""

    limit: Term


class BigO(Proposition):
    """`term = O(bound)`, or `term <= O(bound)` if it is not two-sided. The engine judges it by way of `orders`."""

    term: Term
    bound: Term
    is_two_sided: bool = True

    def check(self) -> None:
        require_scalar(self.term, "what has an order of growth")
        require_scalar(self.bound, "an order of growth")


class Invertible(Proposition):
    """A square matrix is invertible."""

    matrix: Term

    def check(self) -> None:
        require(self.matrix.shape.is_square, "only a square matrix can be invertible")


class InvertibleOperator(Proposition):
    """The linear map `variable -> body` is invertible."""

    variable: Symbol
    body: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.variable,)


def implies(*propositions: Proposition) -> Proposition:
    """The last follows from the others."""
    return ForAll((), propositions[:-1], propositions[-1])


def conjuncts(proposition: Proposition) -> tuple[Proposition, ...]:
    """The parts of a conjunction, with a quantifier repeated on each."""
    if isinstance(proposition, All):
        return tuple(inner for part in proposition.parts for inner in conjuncts(part))
    if isinstance(proposition, ForAll):
        parts = conjuncts(proposition.body)
        return tuple(quantify(proposition.variables, proposition.premises, part) for part in parts)
    return (proposition,)


def quantify(variables: tuple[Symbol, ...], premises: tuple[Proposition, ...], body: Proposition) -> Proposition:
    """`ForAll`, with no empty quantifier, and with two quantifiers joined where that captures nothing."""
    if not variables and not premises:
        return body
    if isinstance(body, ForAll):
        outer = {*variables, *(symbol for premise in premises for symbol in premise.free_symbols)}
        if not outer & set(body.variables):
            return ForAll(variables + body.variables, premises + body.premises, body.body)
    return ForAll(variables, premises, body)
