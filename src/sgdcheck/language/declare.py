"""Declaring symbols, draws and definitions from Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from sgdcheck.language import laws
from sgdcheck.language.analysis.linear import shift
from sgdcheck.language.columns import Table
from sgdcheck.language.model import (
    AnyLaw,
    Apply,
    Draw,
    Family,
    Function,
    Iterate,
    Law,
    Previous,
    Range,
    Recurrence,
    Slot,
    Source,
    index_tuple,
)
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Gradient, OperatorInverse
from sgdcheck.language.primitives import Lambda
from sgdcheck.language.primitives.convex import PROX, subgradient_inequality
from sgdcheck.language.primitives.second_order import hessian_of
from sgdcheck.language.propositions import InvertibleOperator
from sgdcheck.language.terms import (
    ONE,
    SCALAR,
    ZERO,
    Kind,
    Proposition,
    Shape,
    Symbol,
    Term,
    TermLike,
    Zero,
    as_term,
    as_terms,
    constant_value,
)
from sgdcheck.language.traversal import apply, find, fresh, substitute

Key: TypeAlias = "TermLike | tuple[TermLike, ...]"
Over: TypeAlias = "TermLike | Range | Sequence[TermLike | Range] | None"
"""The indices of a family: N for 1..N, a `span`, or a list of these."""

ShapeLike: TypeAlias = "TermLike | tuple[TermLike, TermLike] | None"
"""None for a scalar, d for a vector, (n, d) for a matrix."""


def as_shape(shape: ShapeLike) -> Shape:
    return SCALAR if shape is None else Shape(*index_tuple(shape))


def span(index: Symbol, low: TermLike, high: TermLike | None = None) -> Range:
    """`index = low..high`, both ends included; without `high`, a range with no end."""
    return Range(index, as_term(low), None if high is None else as_term(high))


def as_ranges(over: Over) -> tuple[Range, ...]:
    items = () if over is None else over if isinstance(over, Sequence) else (over,)
    ranges: list[Range] = []
    for item in items:
        if not isinstance(item, Range):
            high = as_term(item)
            item = Range(fresh(Symbol("i", "index"), high, *ranges), ONE, high)
        ranges.append(item)
    return tuple(ranges)


def _symbols(names: str, kind: Kind, shape: Shape = SCALAR) -> Any:
    """One symbol, or a tuple if there are several names. Commas, or else spaces, part the names."""
    made = tuple(Symbol(name, kind, shape) for name in _split(names))
    return made[0] if len(made) == 1 else made


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split("," if "," in names else None) if name.strip()]


def integers(names: str) -> Any:
    """Fixed integers. One that is used as a size is at least 1."""
    return _symbols(names, "integer")


sizes = integers


def indices(names: str) -> Any:
    """Indices, for a sum to bind or for a claim's `for_all`. A free one is at least 0."""
    return _symbols(names, "index")


def reals(names: str) -> Any:
    return _symbols(names, "real")


def vectors(names: str, size: TermLike) -> Any:
    return _symbols(names, "real", as_shape(size))


def matrices(names: str, rows: TermLike, columns: TermLike) -> Any:
    return _symbols(names, "real", as_shape((rows, columns)))


def symmetric(names: str, size: TermLike) -> Any:
    return _symbols(names, "symmetric", as_shape((size, size)))


def family(name: str, over: Over, shape: ShapeLike = None, kind: Kind = "real") -> Family:
    """Fixed values x[i]."""
    return Family(as_ranges(over), Slot(name, kind, as_shape(shape)))


def _draw(slot: Slot, law: Law, over: Over, oracle: bool = False) -> Draw:
    return Draw(Source(as_ranges(over), (slot,), law, oracle))


def draw(name: str, shape: ShapeLike = None, *, over: Over = None) -> Draw:
    """A draw from any law. With `over`, independent copies x[i]; the bare x is one more."""
    return _draw(Slot(name, "real", as_shape(shape)), AnyLaw(), over)


def joint(shapes: dict[str, ShapeLike], *, over: Over = None) -> tuple[Draw, ...]:
    """Values drawn together from any joint law: `x, y = joint({"x": d, "y": None})`."""
    slots = tuple(Slot(name, "real", as_shape(shape)) for name, shape in shapes.items())
    source = Source(as_ranges(over), slots, AnyLaw())
    return tuple(Draw(source, which) for which in range(len(slots)))


def sample(name: str, *, over: Over = None) -> Draw:
    """A draw from any law on any set, for unknown functions to be applied to."""
    return _draw(Slot(name, "sample"), AnyLaw(), over)


def oracle(name: str, shape: ShapeLike = None, *, over: Over) -> Draw:
    """Draws g[t] whose law may depend on `past(t)`. Only assumptions restrict it."""
    return _draw(Slot(name, "real", as_shape(shape)), AnyLaw(), over, oracle=True)


def subset(name: str, population: TermLike, size: TermLike, *, over: Over = None) -> Draw:
    """A uniform subset of 1..population with `size` members: sampling without replacement."""
    return _draw(Slot(name, "set"), laws.Subset(as_term(population), as_term(size)), over)


def random_index(name: str, population: TermLike, weights: Any = None, *, over: Over = None) -> Draw:
    """One of 1..population: uniform, or i with probability `weights[i]`. A family samples with replacement."""
    size = as_term(population)
    if weights is None:
        return _draw(Slot(name, "integer"), laws.UniformIndex(size), over)
    i = fresh(Symbol("i", "index"), size, weights[1], *as_ranges(over))
    return _draw(Slot(name, "integer"), laws.WeightedIndex(size, i, weights[i]), over)


def bernoulli(name: str, probability: TermLike, *, over: Over = None) -> Draw:
    return _draw(Slot(name, "integer"), laws.Bernoulli(as_term(probability)), over)


def permutation(name: str, size: TermLike, *, over: Over = None) -> Draw:
    """A uniform permutation of 1..size, applied as pi(k)."""
    return _draw(Slot(name, "permutation"), laws.Permutation(as_term(size)), over)


def normal(name: str, mean: TermLike, variance: TermLike, *, over: Over = None) -> Draw:
    centre, spread = as_term(mean), as_term(variance)
    if constant_value(centre) == 0 and not spread.is_scalar:
        centre = Zero(Shape(spread.shape.rows))
    return _draw(Slot(name, "real", centre.shape), laws.Normal(centre, spread), over)


class Callee:
    """Something that is applied to arguments. The last argument is the one that is differentiated."""

    def __call__(self, *arguments: TermLike) -> Term:
        raise NotImplementedError

    @property
    def variable(self) -> Symbol:
        """A symbol of the type of the last argument."""
        raise NotImplementedError

    def as_map(self, *arguments: TermLike, avoiding: Iterable[Node] = ()) -> tuple[Symbol, Term]:
        """A variable, and the value there, with the leading arguments given."""
        leading = as_terms(arguments)
        at_other = self(*leading, Symbol("", "real", self.variable.shape))
        variable = fresh(self.variable, at_other, *avoiding)
        return variable, self(*leading, variable)

    def gradient(self, *arguments: TermLike) -> Term:
        point = as_term(arguments[-1])
        return Gradient(*self.as_map(*arguments[:-1], avoiding=[point]), point)

    def hessian(self, *arguments: TermLike) -> Term:
        point = as_term(arguments[-1])
        return hessian_of(*self.as_map(*arguments[:-1], avoiding=[point]), point)

    def prox(self, point: Term, step: TermLike = 1) -> Term:
        """The minimiser of step · f(u) + ‖u − point‖²/2, for a convex f and a positive step."""
        return PROX(Lambda(*self.as_map()), step, point)

    def has_subgradient(self, slope: Term, *arguments: TermLike) -> Proposition:
        """That `slope` is a subgradient at the last argument."""
        return subgradient_inequality(slope, Lambda(*self.as_map(*arguments[:-1])), as_term(arguments[-1]))

    def inverse(self, argument: Term) -> Term:
        """The inverse of a linear operator, applied to the argument."""
        return OperatorInverse(*self.as_map(avoiding=[argument]), argument)

    def is_invertible(self) -> Proposition:
        """Of a linear operator: the statement that it has an inverse."""
        return InvertibleOperator(*self.as_map())


@dataclass(frozen=True)
class Unknown(Callee):
    """An unknown function f(x), or a family f[i](x)."""

    function: Function
    indices: tuple[Term, ...] = ()

    def __getitem__(self, key: Key) -> Unknown:
        return Unknown(self.function, index_tuple(key))

    def __call__(self, *arguments: TermLike) -> Term:
        return Apply(self.function, self.indices, as_terms(arguments))

    @property
    def variable(self) -> Symbol:
        return Symbol("u", "real", self.function.parameters[-1].shape)


def function(
    name: str, *takes: ShapeLike | str, shape: ShapeLike = None, over: Over = None, differentiable: bool = True
) -> Unknown:
    """An unknown function. Each of `takes` is a shape or "sample": `function("f", d)`."""
    parameters = tuple(
        Slot("z", "sample") if isinstance(taken, str) else Slot("u", "real", as_shape(taken)) for taken in takes
    )
    return Unknown(Function(as_ranges(over), Slot(name, "real", as_shape(shape)), parameters, differentiable))


@dataclass(frozen=True)
class Definition(Callee):
    """A name with subscripts, `y[i]`, or arguments, `L(w)`."""

    name: str
    body: Term
    subscripts: tuple[Symbol, ...] = ()
    parameters: tuple[Symbol, ...] = ()
    requires: tuple[Proposition, ...] = ()
    operator: bool = False
    indices: tuple[Term, ...] = ()

    __iter__ = None

    def __getitem__(self, key: Key) -> Any:
        indexed = replace(self, indices=index_tuple(key))
        return indexed if self.parameters else indexed()

    def __call__(self, *arguments: TermLike) -> Term:
        values = as_terms(arguments)
        if (len(self.indices), len(values)) != (len(self.subscripts), len(self.parameters)):
            raise TypeError(f"{self.name} takes {len(self.subscripts)} index(es), {len(self.parameters)} argument(s)")
        given = dict(zip(self.subscripts + self.parameters, self.indices + values, strict=True))
        requires = tuple(substitute(condition, given) for condition in self.requires)
        return Named(self.name, apply(self.body, given), self.indices, values, requires, self.operator)

    @property
    def variable(self) -> Symbol:
        return Symbol(self.parameters[-1].name, "real", self.parameters[-1].shape)


def define(
    name: str,
    value: TermLike,
    *,
    index: Symbol | Sequence[Symbol] = (),
    of: Symbol | Sequence[Symbol] = (),
    where: Proposition | Sequence[Proposition] = (),
    operator: bool = False,
) -> Any:
    """A name for a term. With `index` it is used as `y[i]`, and with `of` as `L(w)`."""
    subscripts = tuple(index) if isinstance(index, Sequence) else (index,)
    parameters = tuple(of) if isinstance(of, Sequence) else (of,)
    requires = tuple(where) if isinstance(where, Sequence) else (where,)
    definition = Definition(name, as_term(value), subscripts, parameters, requires, operator)
    return definition if subscripts or parameters else definition()


@dataclass(frozen=True)
class Process:
    """One sequence of a recurrence, used as w[t]; or a family of them, used as w[t, m]."""

    recurrence: Recurrence
    which: int
    name: str = ""
    table: Table | None = None

    __iter__ = None

    def __getitem__(self, key: Key) -> Term:
        time, *others = index_tuple(key)
        return _member(self.name, self.table, Iterate(self.recurrence, self.which, time), time, others)


@dataclass(frozen=True)
class _Defining:
    """A sequence as its own step sees it."""

    slot: Slot
    which: int
    time: Symbol
    name: str
    table: Table | None

    def __getitem__(self, key: Key) -> Term:
        time, *others = index_tuple(key)
        if (ahead := shift(time, self.time)) is None:
            raise TypeError(f"the step of {self.name} can use it at {self.time} - 1, ..., not at {time}")
        return _member(self.name, self.table, Previous(self.slot, self.which, -ahead), time, others)


def _member(name: str, table: Table | None, whole: Term, time: Term, others: list[Term]) -> Term:
    if len(others) != (table is not None):
        raise TypeError(f"{name} takes {'a time' if table is None else 'a time and an index'}")
    return whole if table is None else table.member(name, whole, time, others[0])


def recursion(
    names: str, time: Symbol, start: Any, step: Callable[..., Any], *, first: int = 0, over: Any = None
) -> Any:
    """A sequence with the value `start` at time `first`, and then `step(w)` at each later `time`.

    `recursion("w", t, w0, lambda w: w[t - 1] - gamma * g[t])`. A list of starting values lets the
    step look further back. With `over=span(m, 1, M)` it is a family `w[t, m]` of scalars or vectors, whose start and
    step may use m. For several sequences, give tuples for `start` and `over`, and return a tuple of steps.
    """
    labels = _split(names)
    given = start if len(labels) > 1 else (start,)
    starts = tuple(as_terms(tuple(value) if isinstance(value, list) else (value,)) for value in given)
    tables = list(map(_table, over if isinstance(over, tuple) else (over,) * len(labels)))
    recurrence = _recurrence(labels, tables, time, first, starts, step)
    if recurrence.fault and any(ZERO in values for values in starts):
        # The literal 0 is the zero of any shape: try each one that the step or another start has.
        shapes = dict.fromkeys(shape for shape in find(Shape, recurrence) if shape.sizes)
        zeros = (tuple(tuple(Zero(shape) if v is ZERO else v for v in values) for values in starts) for shape in shapes)
        fitted = (_recurrence(labels, tables, time, first, each, step) for each in zeros)
        recurrence = next((each for each in fitted if not each.fault), recurrence)
    made = tuple(Process(recurrence, which, label, tables[which]) for which, label in enumerate(labels))
    return made if len(made) > 1 else made[0]


def _table(over: Range | None) -> Table | None:
    if over is None:
        return None
    if not isinstance(over, Range) or over.high is None:
        raise TypeError("a family of sequences runs over a span with an end, such as span(m, 1, M)")
    return Table(over.index, over.low, over.high)


def _recurrence(
    labels: Sequence[str],
    tables: Sequence[Table | None],
    time: Symbol,
    first: int,
    starts: tuple[tuple[Term, ...], ...],
    step: Callable[..., Any],
) -> Recurrence:
    def whole(which: int, value: Term) -> Term:
        return value if (table := tables[which]) is None else table.of(value)

    starts = tuple(tuple(whole(which, value) for value in values) for which, values in enumerate(starts))
    names = [Table.name(label) if table else label for label, table in zip(labels, tables, strict=True)]
    slots = tuple(Slot(name, "real", values[0].shape) for name, values in zip(names, starts, strict=True))
    steps = step(*(_Defining(slot, which, time, labels[which], tables[which]) for which, slot in enumerate(slots)))
    listed = as_terms(steps if len(labels) > 1 else (steps,))
    return Recurrence(slots, time, first, starts, tuple(whole(which, value) for which, value in enumerate(listed)))
