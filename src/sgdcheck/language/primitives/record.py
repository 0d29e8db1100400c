"""What is known of a named function, and the term that applies one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from sgdcheck.language.nodes import IllFormed, require
from sgdcheck.language.propositions import quantify
from sgdcheck.language.terms import (
    SCALAR,
    Kind,
    Proposition,
    Shape,
    Symbol,
    Term,
    TermLike,
    as_terms,
    numeric_shape,
    require_integers,
    require_scalar,
)
from sgdcheck.language.traversal import apply, fresh

Role: TypeAlias = Literal["entries", "scalar", "integer", "vector", "square", "matrix", "function", "convex set"]


class Signature(NamedTuple):
    """The shape rule. `Signature(("vector",), "square")` takes a vector of length n to an n × n matrix.

    Within one call, each `vector`, `square` and `function` (a `Lambda` of a vector) has the same n, and each
    `matrix` the same shape. A *pointwise* function takes and gives `entries`: it is a function of scalars, applied
    entry by entry to arrays of one shape. A scalar among them stands for each entry.
    """

    takes: tuple[Role, ...]
    gives: Role

    @property
    def is_pointwise(self) -> bool:
        return self.gives == "entries"

    @property
    def is_of_scalars(self) -> bool:
        """Whether it is a scalar function of scalars, before any lifting."""
        return {*self.takes, self.gives} <= {"entries", "scalar", "integer"}


def pointwise(arity: int) -> Signature:
    entries: Role = "entries"
    return Signature((entries,) * arity, entries)


class Prefix(NamedTuple):
    r"""Written f(x). `\ln` is a command, and `sgn` a word, as in `\operatorname{sgn}`. The first is printed."""

    spellings: tuple[str, ...]


class Infix(NamedTuple):
    """Written between two arguments, as a kind of product: c x ⊙ y is read as c (x ⊙ y). `text` is its plain sign."""

    spellings: tuple[str, ...]
    text: str


class Template(NamedTuple):
    """Printed with its arguments for #1 and #2, or as f(x) if `text` is None. Only its spellings are read for it."""

    spellings: tuple[str, ...]
    latex: str
    text: str | None
    is_fenced: bool
    """Whether it can take an exponent without brackets."""


REGISTRY: dict[str, Primitive] = {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Primitive:
    """All that the language knows of a function. No field has a default, so none can be forgotten.

    Each callable field takes the arguments as terms. But for `sample`, those of a pointwise function are scalars.
    The kernel trusts `domain`, `definition`, `derivative`, `facts` and `analytic`. The numeric judges have value
    rules of their own, against which the tests check these.
    """

    name: str
    signature: Signature
    written: Prefix | Infix | Template
    sympy: str | None
    domain: Callable[..., Sequence[Proposition]]
    """Where it is defined."""
    definition: Callable[..., Term | None] | None
    """Its value in other terms, or None where it is opaque. That of an array is an entry, whose indices come last."""
    facts: Callable[..., Sequence[Proposition]]
    """What holds of it on its domain. They may be quantified, and must not take an expectation."""
    theorem: str | None
    """What a proof that uses the facts cites. None if they only say what the function means."""
    derivative: Callable[..., Sequence[Term]] | None
    """The gradient of a scalar value in each argument, wherever it has one."""
    analytic: bool
    """Whether it has no kink or jump inside its domain."""
    curvature: Literal["convex", "concave"] | None
    sample: Callable[..., Sequence[Term]]
    """Arguments in the domain, made from any of the right shapes. Random terms are built with it."""

    def __post_init__(self) -> None:
        if REGISTRY.setdefault(self.name, self) is not self:
            raise ValueError(f"there is already a function called {self.name}")

    def __call__(self, *arguments: TermLike) -> Call:
        return Call(self, as_terms(arguments))

    @property
    def generic_call(self) -> Call:
        """A function of scalars at symbols that occur nowhere else."""
        roles = enumerate(self.signature.takes)
        return self(*(Symbol(f"<argument {n}>", "integer" if role == "integer" else "real") for n, role in roles))

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        from sgdcheck.language.primitives import primitive_named

        return primitive_named, (self.name,)


def nothing(*_: Term) -> tuple[Proposition, ...]:
    """As a `domain`, everywhere; as `facts`, none."""
    return ()


def unchanged(*arguments: Term) -> tuple[Term, ...]:
    """The `sample` of a function that is defined everywhere."""
    return arguments


class Lambda(Term):
    """The scalar function `variable -> body`, as the argument of a primitive. It is no number."""

    variable: Symbol
    body: Term

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def infer_shape(self) -> Shape:
        require(self.variable.kind == "real", "the variable of a function must be real")
        require_scalar(self.body, "the value of a function")
        return SCALAR

    @property
    def sort(self) -> Kind:
        return "function"

    def __call__(self, point: Term) -> Term:
        return apply(self.body, {self.variable: point})


class Call(Term):
    """A primitive at some arguments."""

    primitive: Primitive
    arguments: tuple[Term, ...]

    def infer_shape(self) -> Shape:
        name, (takes, gives) = self.primitive.name, self.primitive.signature
        require(len(self.arguments) == len(takes), f"{name} takes {len(takes)} argument(s)")
        shapes: dict[Role, Shape] = {"scalar": SCALAR}
        for role, argument in zip(takes, self.arguments, strict=True):
            for settled, shape in _shapes_set_by(role, argument, f"an argument of {name}").items():
                if shapes.setdefault(settled, shape) is not shape:
                    raise IllFormed(f"the arguments of {name} do not fit: a {shapes[settled]} and a {shape}")
        return shapes.get(gives, SCALAR)

    @property
    def is_lifted(self) -> bool:
        """Whether a pointwise function is applied to an array."""
        return self.primitive.signature.is_pointwise and not self.is_scalar

    @cached_property
    def positions(self) -> tuple[Symbol, ...]:
        """A new index for each axis of the value."""
        return tuple(fresh(Symbol(letter, "index"), self) for letter, _ in zip("ij", self.shape.sizes, strict=False))

    @cached_property
    def operands(self) -> tuple[Term, ...]:
        """What the fields of the record take: the arguments, or if it is lifted their entries at `positions`."""
        if not self.is_lifted:
            return self.arguments
        return tuple(argument if argument.is_scalar else argument.entry(*self.positions) for argument in self.arguments)

    @cached_property
    def defined_entry(self) -> Term | None:
        """The value at `positions` by the record's definition, if it has one."""
        if self.primitive.definition is None:
            return None
        return self.primitive.definition(*self.operands, *(() if self.is_lifted else self.positions))

    @property
    def domain(self) -> tuple[Proposition, ...]:
        return tuple(map(self._at_every_entry, self.primitive.domain(*self.operands)))

    @property
    def facts(self) -> tuple[Proposition, ...]:
        """They hold where `domain` does."""
        return tuple(map(self._at_every_entry, self.primitive.facts(*self.operands)))

    def _at_every_entry(self, proposition: Proposition) -> Proposition:
        if not self.is_lifted:
            return proposition
        axes = zip(self.positions, self.shape.sizes, strict=True)
        return quantify(self.positions, tuple(end for i, size in axes for end in (i >= 1, i <= size)), proposition)


def _shapes_set_by(role: Role, argument: Term, what: str) -> dict[Role, Shape]:
    """The shapes that some roles must have, once this argument has its role."""
    if role == "function":
        if not isinstance(argument, Lambda):
            raise IllFormed(f"{what} must be a function, and {argument} is not one")
        return _shapes_set_by("vector", argument.variable, f"the variable of {what}")
    if role == "convex set":
        if argument.sort != role:
            raise IllFormed(f"{what} must be a convex set, and {argument} is not one")
        return {"vector": Shape(argument.shape.rows)}
    shape = numeric_shape(argument)
    if role == "integer":
        require_integers((argument,), what)
        return {}
    if role == "entries":
        return {} if shape is SCALAR else {role: shape}
    fits = {"scalar": shape is SCALAR, "vector": shape.is_vector, "square": shape.is_square}
    if not fits.get(role, len(shape.sizes) == 2):
        raise IllFormed(f"{what} must be a {role.replace('square', 'square matrix')}, and {argument} is a {shape}")
    if role in ("vector", "square"):
        return {"vector": Shape(shape.rows), "square": Shape(shape.rows, shape.rows)}
    return {role: shape}
