"""What the symbols of a claim are: families, unknown functions, random draws and recurrences."""

from __future__ import annotations

from sgdcheck.language.nodes import IllFormed, Node, require
from sgdcheck.language.terms import SCALAR, Kind, Proposition, Shape, Symbol, Term, TermLike, as_terms, require_integers


class Range(Node):
    """`index = low..high`, both ends included. `high` is None for a range without end."""

    index: Symbol
    low: Term
    high: Term | None

    def check(self) -> None:
        require_integers((self.low,) if self.high is None else (self.low, self.high), "the end of a range")


class Indexed(Node):
    """A declaration with one member for each value of its indices. A later range may use an earlier index."""

    ranges: tuple[Range, ...]

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return tuple(span.index for span in self.ranges)

    def require_indices(self, indices: tuple[Term, ...]) -> None:
        require_integers(indices, "an index")
        if len(indices) != len(self.ranges):
            raise IllFormed(f"it takes {len(self.ranges)} index(es), not {len(indices)}")


def index_tuple(key: TermLike | tuple[TermLike, ...]) -> tuple[Term, ...]:
    return as_terms(key if isinstance(key, tuple) else (key,))


class Slot(Node):
    """The name and type of a declared value."""

    name: str
    kind: Kind = "real"
    shape: Shape = SCALAR


class Family(Indexed):
    """Fixed, arbitrary values x_i."""

    slot: Slot

    __iter__ = None  # without this, Python would iterate through __getitem__ for ever

    def __getitem__(self, key: TermLike | tuple[TermLike, ...]) -> Term:
        return Member(self, index_tuple(key))


class Declared(Term):
    """A term whose type is that of a declaration."""

    @property
    def slot(self) -> Slot:
        raise NotImplementedError

    @property
    def sort(self) -> Kind:
        return "real" if self.slot.kind == "symmetric" else self.slot.kind


class Member(Declared):
    family: Family
    indices: tuple[Term, ...]

    @property
    def slot(self) -> Slot:
        return self.family.slot

    def infer_shape(self) -> Shape:
        self.family.require_indices(self.indices)
        return self.slot.shape


class Function(Indexed):
    """An unknown function, or a family of them. One that is `differentiable` is so in each numeric argument."""

    slot: Slot
    parameters: tuple[Slot, ...]
    differentiable: bool = True


class Apply(Declared):
    function: Function
    indices: tuple[Term, ...]
    arguments: tuple[Term, ...]

    @property
    def slot(self) -> Slot:
        return self.function.slot

    def infer_shape(self) -> Shape:
        self.function.require_indices(self.indices)
        parameters = self.function.parameters
        require(len(parameters) == len(self.arguments), f"it takes {len(parameters)} argument(s)")
        for parameter, argument in zip(parameters, self.arguments, strict=True):
            wanted = "sample" if parameter.kind == "sample" else parameter.shape
            given = argument.shape if argument.sort in ("real", "integer") else argument.sort
            if wanted != given:
                raise IllFormed(f"it takes a {wanted}, and {argument} is a {given}")
        return self.slot.shape


class Law(Node):
    """How a draw is distributed. Its parameters are not random, and may use the family's indices."""

    def requirements(self) -> tuple[Proposition, ...]:
        """What the parameters must meet for this to be a law."""
        return ()


class AnyLaw(Law):
    """Any joint law whose moments exist."""


class Source(Indexed):
    """A random draw, or a family of independent ones. Distinct sources are independent.

    `slots` are the values that are drawn together. The law of an `oracle` at time t, its first
    index, may depend on the past: see `Past`.
    """

    slots: tuple[Slot, ...]
    law: Law
    oracle: bool = False

    def check(self) -> None:
        require(not self.law.is_random, "the parameters of a law cannot be random")
        require(not self.oracle or isinstance(self.law, AnyLaw), "only assumptions restrict an oracle's law")
        require(not self.oracle or self.ranges, "an oracle needs a time index")

    @property
    def is_timed(self) -> bool:
        """Whether the first index is a time."""
        return bool(self.ranges) and (self.oracle or self.ranges[0].high is None)

    @property
    def is_identically_distributed(self) -> bool:
        return not self.oracle and not set(self.binds) & set(self.law.free_symbols)


class Draw(Declared):
    """One of the values of a source. With no indices, a family's draw is one more independent copy."""

    source: Source
    which: int = 0
    indices: tuple[Term, ...] = ()

    __iter__ = None

    @property
    def slot(self) -> Slot:
        return self.source.slots[self.which]

    @property
    def is_random(self) -> bool:
        return True

    def infer_shape(self) -> Shape:
        if self.indices or not self.source.is_identically_distributed:
            self.source.require_indices(self.indices)
        return self.slot.shape

    def __getitem__(self, key: TermLike | tuple[TermLike, ...]) -> Draw:
        return Draw(self.source, self.which, index_tuple(key))

    def __call__(self, position: TermLike) -> Term:
        return Image(self, *as_terms((position,)))


class Image(Term):
    """π(k), for a random permutation π."""

    permutation: Draw
    position: Term

    def infer_shape(self) -> Shape:
        require(self.permutation.sort == "permutation", "only a permutation is applied to a position")
        require_integers((self.position,), "a position")
        return SCALAR

    @property
    def sort(self) -> Kind:
        return "integer"


class Past(Node):
    """All that is drawn before a time: timed draws of a smaller index, and all draws that have no time.

    The bare copy of a family is never part of it.
    """

    time: Term

    def check(self) -> None:
        require_integers((self.time,), "a time")
        require(not self.time.is_random, "a time cannot be random")

    @property
    def is_random(self) -> bool:
        return True


class Previous(Declared):
    """Inside a recurrence's step: its sequence number `which`, `lag` steps before the present."""

    declared: Slot
    which: int
    lag: int

    @property
    def slot(self) -> Slot:
        return self.declared

    @property
    def looks_back(self) -> tuple[Previous, ...]:
        return (self,)

    def infer_shape(self) -> Shape:
        return self.slot.shape


class Recurrence(Node):
    """Sequences defined together. Sequence k has the values `starts[k]` from time `first`, then `steps[k]`.

    A step gives the value at `time`. It may use the present value (lag 0) only of a sequence listed
    before its own. All sequences have equally many starting values.
    """

    slots: tuple[Slot, ...]
    time: Symbol
    first: int
    starts: tuple[tuple[Term, ...], ...]
    steps: tuple[Term, ...]

    @property
    def binds(self) -> tuple[Symbol, ...]:
        return (self.time,)

    @property
    def first_step(self) -> int:
        """The first time at which the steps apply."""
        return self.first + len(self.starts[0])

    def check(self) -> None:
        order = len(self.starts[0])
        for which, (slot, starts, step) in enumerate(zip(self.slots, self.starts, self.steps, strict=True)):
            require(len(starts) == order > 0, "each sequence needs the same number of starting values")
            require(slot.kind == "real", "a sequence is real")
            for value in (*starts, step):
                if value.shape is not slot.shape:
                    raise IllFormed(f"{slot.name} is a {slot.shape}, and {value} is a {value.shape}")
            for start in starts:
                require(self.time not in start.free_symbols, "a starting value cannot use the time")
                require(not start.looks_back, "a starting value cannot use the sequence")
            for previous in step.looks_back:
                is_earlier = 0 < previous.lag <= order or (previous.lag == 0 and previous.which < which)
                advice = "; give a list of starts, one for each step that it looks back" if previous.lag > 0 else ""
                require(is_earlier, f"the step of {slot.name} uses a value that is not yet defined{advice}")
                require(previous.slot in self.slots[previous.which : previous.which + 1], "unknown sequence")

    @property
    def looks_back(self) -> tuple[Previous, ...]:
        return ()


class Iterate(Declared):
    """Sequence number `which` of a recurrence, at a time."""

    recurrence: Recurrence
    which: int
    time: Term

    @property
    def slot(self) -> Slot:
        return self.recurrence.slots[self.which]

    def infer_shape(self) -> Shape:
        require_integers((self.time,), "a time")
        return self.slot.shape
