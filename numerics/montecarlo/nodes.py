"""Kinds of term that only the Monte Carlo judge builds."""

from __future__ import annotations

from functools import lru_cache

from sgdcheck.language.model import Apply, Draw, Past, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Repeated
from sgdcheck.language.terms import ONE, SCALAR, Shape, Symbol, Term


class Outcome(Node):
    """What the sampler gives for one member of a source. All of the source's slots are read from it."""

    source: Source
    indices: tuple[Term, ...]

    @property
    def is_random(self) -> bool:
        return True


@lru_cache(maxsize=4096)
def outcome_of(draw: Draw) -> Outcome:
    return Outcome(draw.source, draw.indices)


class Redrawn(Term):
    """`body`, with all draws that are not `given` taken from the independent copy number `copy`.

    Its mean is the expectation of the body.
    """

    body: Term
    given: tuple[Term | Past, ...]
    copy: int

    def infer_shape(self) -> Shape:
        return self.body.shape

    @property
    def is_random(self) -> bool:
        return True


class Tabulated(Repeated):
    """A matrix with the entries of `body` in one row for each value of the index."""

    def infer_shape(self) -> Shape:
        return Shape(self.high, ONE)


class Entrywise(Term):
    """The scalar formula `body`, with each entry of the arguments in turn for its `variables`."""

    variables: tuple[Symbol, ...]
    body: Term
    arguments: tuple[Term, ...]

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return self.variables

    def infer_shape(self) -> Shape:
        return next((argument.shape for argument in self.arguments if not argument.is_scalar), SCALAR)


class Slope(Term):
    """The gradient of an unknown scalar function in its argument number `position`."""

    call: Apply
    position: int

    def infer_shape(self) -> Shape:
        return self.call.arguments[self.position].shape


class Bend(Term):
    """The diagonal of an unknown scalar function's Hessian in one argument, as a vector. The rest of it is 0."""

    call: Apply
    position: int

    def infer_shape(self) -> Shape:
        return self.call.arguments[self.position].shape


class Curvature(Term):
    """An interval that holds the eigenvalues of an unknown function's Hessian in one argument, everywhere."""

    call: Apply
    position: int

    def infer_shape(self) -> Shape:
        return SCALAR
