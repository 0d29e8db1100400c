"""Terms beyond arithmetic: sums, expectations, gradients and limits."""

from __future__ import annotations

from functools import cached_property, lru_cache

from sgdcheck.language.model import Apply, Past, Recurrence
from sgdcheck.language.nodes import IllFormed, Node, require
from sgdcheck.language.propositions import All, In, Not
from sgdcheck.language.terms import (
    SCALAR,
    Kind,
    Proposition,
    Relation,
    Shape,
    Symbol,
    Term,
    integer_if_all,
    numeric_shape,
    require_integers,
    require_scalar,
)


def require_event(event: Proposition) -> None:
    if isinstance(event, All | Not):
        for part in event.parts if isinstance(event, All) else (event.operand,):
            require_event(part)
    elif not isinstance(event, In) and not (isinstance(event, Relation) and event.left.is_scalar):
        raise IllFormed(f"{event} is not an event: use a relation between scalars, or membership of a subset")


class Trace(Term):
    """The trace of a square matrix. That of a scalar is the scalar."""

    operand: Term

    def infer_shape(self) -> Shape:
        if numeric_shape(self.operand) is not SCALAR and not self.operand.shape.is_square:
            raise IllFormed(f"a {self.operand.shape} has no trace")
        return SCALAR


class SpectralNorm(Term):
    """The largest singular value of a matrix."""

    operand: Term

    def infer_shape(self) -> Shape:
        require(len(numeric_shape(self.operand).sizes) == 2, "only a matrix has a spectral norm")
        return SCALAR


class Indicator(Term):
    """1 where the event holds, else 0."""

    event: Proposition

    def infer_shape(self) -> Shape:
        require_event(self.event)
        return SCALAR


class Repeated(Term):
    """An operation repeated for `index = low..high`. It is empty when high < low."""

    index: Symbol
    low: Term
    high: Term
    body: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.index,)

    def infer_shape(self) -> Shape:
        require_integers((self.index, self.low, self.high), "an index and its limits")
        if self.index in (*self.low.free_symbols, *self.high.free_symbols):
            raise IllFormed(f"the index {self.index} is used in its own limits")
        require(self.index not in self.body.shape.free_symbols, "the shape of the terms depends on the index")
        return numeric_shape(self.body)


class Sum(Repeated):
    """Terms that fail `where` are left out, and need not be defined. An empty sum is 0."""

    where: Proposition | None = None

    def infer_shape(self) -> Shape:
        if self.where is not None:
            require_event(self.where)
        return super().infer_shape()

    @property
    def sort(self) -> Kind:
        return integer_if_all(self.body)


class Product(Repeated):
    """Scalars or square matrices. If `descending`, the highest index stands on the left."""

    descending: bool = False

    def infer_shape(self) -> Shape:
        shape = super().infer_shape()
        if shape is not SCALAR and not shape.is_square:
            raise IllFormed(f"a {shape} cannot be multiplied by itself")
        return shape


class Expectation(Term):
    """Over all draws, given the values of some terms, some events, or the past."""

    body: Term
    given: tuple[Term | Proposition | Past, ...] = ()

    def infer_shape(self) -> Shape:
        for condition in self.given:
            if isinstance(condition, Proposition):
                require_event(condition)
        return numeric_shape(self.body)

    @cached_property
    def is_random(self) -> bool:
        known = (condition for condition in self.given if not isinstance(condition, Proposition))
        return any(condition.is_random or condition.looks_back for condition in known)


class Limit(Term):
    """The limit of a sequence that is not random, as its index grows without bound."""

    index: Symbol
    body: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.index,)

    def infer_shape(self) -> Shape:
        require_integers((self.index,), "the index of a limit")
        return numeric_shape(self.body)


class Mapping(Term):
    """Something made from the map `variable -> body`, and applied to `argument`."""

    variable: Symbol
    body: Term
    argument: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def infer_shape(self) -> Shape:
        require(self.variable.kind == "real", "the variable must be a real scalar, vector or matrix")
        require(self.variable not in self.argument.free_symbols, "the variable is used in the argument")
        if numeric_shape(self.argument) is not self.variable.shape:
            raise IllFormed(f"it takes a {self.variable.shape}, and {self.argument} is a {self.argument.shape}")
        return self.variable.shape


@lru_cache(maxsize=2**12)
def has_corners(node: Node, variable: Symbol) -> bool:
    """Whether the variable may reach an unknown function that need not be differentiable."""
    return variable in node.free_symbols and _has_nonsmooth_call(node, variable)


def _has_nonsmooth_call(node: Node, variable: Symbol) -> bool:
    if isinstance(node, Apply) and not node.function.differentiable:
        return True
    if isinstance(node, At) and variable in node.argument.free_symbols and has_corners(node.body, node.variable):
        return True
    if isinstance(node, Recurrence):  # through its earlier terms, the variable may reach any call in a step
        return any(map(_calls_nonsmooth, node.children))
    return any(has_corners(child, variable) for child in node.children)


def _calls_nonsmooth(node: Node) -> bool:
    return (isinstance(node, Apply) and not node.function.differentiable) or any(map(_calls_nonsmooth, node.children))


class Gradient(Mapping):
    """The gradient of `variable -> body` at `argument`. A random argument is no part of an E in the body."""

    def infer_shape(self) -> Shape:
        require_scalar(self.body, "what is differentiated")
        require(not has_corners(self.body, self.variable), "the function need not be differentiable")
        return super().infer_shape()


class OperatorInverse(Mapping):
    """The inverse of the linear map `variable -> body`, applied to `argument`."""

    def infer_shape(self) -> Shape:
        require(self.body.shape is self.variable.shape, "an operator must keep the shape of its argument")
        return super().infer_shape()


class At(Term):
    """`body` with the value of `argument` for `variable`.

    This is how a function that takes an expectation is applied at a random point: the risk
    L(w) = E[(y - x'w)^2] at an iterate is random, which putting the iterate inside the E would lose.
    """

    variable: Symbol
    body: Term
    argument: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def infer_shape(self) -> Shape:
        require(self.variable not in self.argument.free_symbols, "the variable is used in the argument")
        if self.argument.shape is not self.variable.shape:
            raise IllFormed(f"it takes a {self.variable.shape}, and {self.argument} is a {self.argument.shape}")
        return self.body.shape
