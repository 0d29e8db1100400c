"""Rules for what the instance gives: symbols, families, functions, draws and recurrences."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from math import factorial, inf, lcm
from operator import mul

from flint import fmpq

from sgdcheck.language.analysis.degrees import degree
from sgdcheck.language.model import AnyLaw, Apply, Draw, Image, Indexed, Iterate, Member, Previous, Recurrence, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import At, Expectation, Gradient
from sgdcheck.language.terms import Shape, Symbol, Term
from sgdcheck.language.traversal import find, walk
from sgdcheck.numerics.exact.errors import OutOfRange, OutOfReach, TooManyOutcomes
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.tensors import (
    Tensor,
    from_integers,
    from_number,
    from_outcomes,
    from_value,
    integer,
    reshaped,
    scalar,
    stacked,
    to_value,
    zeros,
)
from sgdcheck.numerics.exact.instance import ConcreteFunction, FiniteLaw, Indices, PiecewiseQuadratic, Value
from sgdcheck.numerics.exact.laws import EquallyLikely, Quadrature, outcomes_of


class Noise(Term):
    """What an oracle adds to its mean at these indices."""

    draw: Draw

    def infer_shape(self) -> Shape:
        return self.draw.shape


def scope_at(evaluator: Evaluator, declaration: Indexed, indices: Indices, scope: Scope) -> Scope:
    """The scope inside a declaration, at one of its members."""
    inner: Scope = {symbol: scope[symbol] for symbol in declaration.free_symbols if symbol in scope} if scope else {}
    for span, index in zip(declaration.ranges, indices, strict=False):
        above = span.high is not None and index > evaluator.integer(span.high, inner)
        if above or index < evaluator.integer(span.low, inner):
            raise OutOfRange("an index lies outside the range of its family")
        inner = {**inner, span.index: integer(index)}
    return inner


@rule(Symbol)
def _symbol(evaluator: Evaluator, symbol: Symbol, scope: Scope) -> Tensor:
    if symbol in scope:
        return scope[symbol]
    if symbol not in evaluator.instance.values:
        raise OutOfReach(f"the instance has no value for {symbol}")
    return from_value(evaluator.instance.values[symbol])


@rule(Previous)
def _previous(_: Evaluator, term: Previous, scope: Scope) -> Tensor:
    return scope[term]


@rule(Member)
def _member(evaluator: Evaluator, term: Member, scope: Scope) -> Tensor:
    family, instance = term.family, evaluator.instance

    def look_up(indices: Indices) -> Tensor:
        inner = scope_at(evaluator, family, indices, scope)
        if family in instance.rules and indices not in instance.members.get(family, ()):
            return evaluator.value(instance.rules[family], inner)
        try:
            return from_value(instance.member(family, indices))
        except KeyError:
            raise OutOfReach(f"the instance has no value for {term}") from None

    return evaluator.by_cases(
        term.indices, scope, lambda indices: evaluator.remember(family, scope, indices, lambda: look_up(indices))
    )


def selectors(term: Apply) -> tuple[Term, ...]:
    """The indices and samples, which choose one concrete function."""
    return (*term.indices, *(argument for argument in term.arguments if argument.sort == "sample"))


def concrete(evaluator: Evaluator, term: Apply, key: Indices, scope: Scope) -> ConcreteFunction:
    scope_at(evaluator, term.function, key, scope)
    try:
        return evaluator.instance.function(term.function, key)
    except KeyError:
        raise OutOfReach(f"the instance has no function for {term}") from None


def point_of(evaluator: Evaluator, term: Apply, scope: Scope) -> Tensor | None:
    """The numeric arguments as one column."""
    numeric = [evaluator.value(argument, scope) for argument in term.arguments if argument.sort != "sample"]
    return stacked(numeric) if numeric else None


@rule(Apply)
def _apply(evaluator: Evaluator, term: Apply, scope: Scope) -> Tensor:
    point = point_of(evaluator, term, scope)

    def at(key: Indices) -> Tensor:
        function = concrete(evaluator, term, key, scope)
        evaluator.spend(5 * len(function.entries))
        values = [_function_value(evaluator, entry, point) for entry in function.entries]
        return values[0] if len(values) == 1 else reshaped(stacked(values), *evaluator.dimensions(term.shape, scope))

    return evaluator.by_cases(selectors(term), scope, at)


@lru_cache(maxsize=4096)
def _coefficients(function: PiecewiseQuadratic) -> tuple[Tensor, Tensor]:
    return from_value(function.curvature), from_value(function.slope)


def _function_value(evaluator: Evaluator, function: PiecewiseQuadratic, point: Tensor | None) -> Tensor:
    value = from_value(function.offset)
    if point is None:
        return value
    if point.bound is None and not point.axes:
        return _value_on_objects(evaluator, function, point)
    curvature, slope = _coefficients(function)
    value = value + point.T @ (curvature @ point * scalar(1, 2) + slope)
    for position, jump in function.kinks:
        value = value + _ramp(evaluator, point.entry(0) - from_value(position), function.order) * from_value(jump)
    return value


def _value_on_objects(evaluator: Evaluator, function: PiecewiseQuadratic, point: Tensor) -> Tensor:
    """The same sum, entry by entry and without the zeros: on polynomials each product is costly."""
    coordinates, value = list(point.array.flat), entries.rational(function.offset)
    for coordinate, row, slope in zip(coordinates, function.curvature, function.slope, strict=True):
        terms = (other * entries.rational(entry) for other, entry in zip(coordinates, row, strict=True) if entry)
        value = value + coordinate * sum(terms, 2 * entries.rational(slope)) * fmpq(1, 2)
    for position, jump in function.kinks:
        excess = from_number(coordinates[0] - entries.rational(position))
        value = value + _ramp(evaluator, excess, function.order).number() * entries.rational(jump)
    return from_number(value)


def _ramp(evaluator: Evaluator, x: Tensor, order: int) -> Tensor:
    """max(x, 0)^k / k!, and for k = 0 the step, which is 0 at 0."""
    if not order:
        return evaluator.step(x)
    # A derivative of lower order than the ramp exists at 0 too, where `positive_part` would refuse it.
    is_derived = x.bound is None and order > max(map(entries.derivatives_in, x.array.flat)) > 0
    excess = evaluator.step(x.map(entries.plain_value)) * x if is_derived else evaluator.positive_part(x)
    return reduce(mul, [excess] * order) * scalar(1, factorial(order))


def function_gradient(evaluator: Evaluator, function: PiecewiseQuadratic, point: Tensor) -> Tensor:
    curvature, slope = _coefficients(function)
    gradient = curvature @ point + slope
    for position, jump in function.kinks:
        excess = _ramp(evaluator, point.entry(0) - from_value(position), function.order - 1)
        gradient = gradient + _first_coordinate(point.shape[0]) * (excess * from_value(jump))
    return gradient


@lru_cache(maxsize=64)
def _first_coordinate(size: int) -> Tensor:
    return stacked([integer(1), *[integer(0)] * (size - 1)])


@rule(Draw)
def _draw(evaluator: Evaluator, term: Draw, scope: Scope) -> Tensor:
    def at(indices: Indices) -> Tensor:
        if not term.source.oracle:
            return _drawn(evaluator, term.source, indices, scope)[term.which]
        inner = scope_at(evaluator, term.source, indices, scope)
        mean = evaluator.instance.oracles[term.source].means[term.which]
        return evaluator.value(mean, inner) + _noise_at(evaluator, term, indices, scope)

    if isinstance(term.source.law, AnyLaw) and term.source not in (
        *evaluator.instance.laws,
        *evaluator.instance.oracles,
    ):
        raise OutOfReach(f"the instance has no law for {term}")
    return evaluator.by_cases(term.indices, scope, at)


@rule(Noise)
def _noise(evaluator: Evaluator, term: Noise, scope: Scope) -> Tensor:
    return evaluator.by_cases(term.draw.indices, scope, lambda indices: _noise_at(evaluator, term.draw, indices, scope))


def _noise_at(evaluator: Evaluator, draw: Draw, indices: Indices, scope: Scope) -> Tensor:
    oracle, inner = evaluator.instance.oracles[draw.source], scope_at(evaluator, draw.source, indices, scope)
    if indices[0] >= oracle.quiet_from:
        return zeros(*evaluator.dimensions(draw.shape, inner))
    scale = evaluator.value(oracle.variance, inner).map(entries.root_from_below)
    return scale * _drawn(evaluator, draw.source, indices, scope)[draw.which]


def _drawn(evaluator: Evaluator, source: Source, indices: Indices, scope: Scope) -> tuple[Tensor, ...]:
    """The values of one draw, along an axis of their own."""

    def draw() -> tuple[Tensor, ...]:
        inner = scope_at(evaluator, source, indices, scope)
        law: FiniteLaw | EquallyLikely
        if source.oracle:
            law = evaluator.instance.oracles[source].noise
        elif isinstance(source.law, AnyLaw):
            law = evaluator.instance.laws[source]
        else:
            law = outcomes_of(source.law, _Parameters(evaluator, source, inner))
        time = inf if source.ranges and not indices else indices[0] if source.is_timed else -inf
        evaluator.spend(5)
        return _along_an_axis(evaluator, law, time)

    return evaluator.remember(source, scope, indices, draw)


def _along_an_axis(evaluator: Evaluator, law: FiniteLaw | EquallyLikely, time: float) -> tuple[Tensor, ...]:
    if isinstance(law, EquallyLikely):
        if law.columns.shape[1] == 1:
            return (from_integers(law.columns),)
        return (from_integers(law.columns[:, None], (evaluator.new_axis(law.columns.shape[1], None, time),)),)
    if len(law.outcomes) == 1:
        return tuple(map(from_value, law.outcomes[0]))
    weights, tables = _tabulated(law)
    axis = evaluator.new_axis(len(law.outcomes), weights, time, isinstance(law, Quadrature))
    return tuple(table.rearranged(lambda data: data, (axis,)) for table in tables)


@lru_cache(maxsize=1024)
def _tabulated(law: FiniteLaw) -> tuple[tuple[int, ...] | None, tuple[Tensor, ...]]:
    common = lcm(*(probability.denominator for probability in law.probabilities))
    weights = tuple(int(probability * common) for probability in law.probabilities)
    tables = tuple(from_outcomes(values) for values in zip(*law.outcomes, strict=True))
    return (None if len(set(weights)) == 1 else weights), tables


@dataclass(frozen=True)
class _Parameters:
    evaluator: Evaluator
    source: Source
    scope: Scope

    def value(self, term: Term, indices: Mapping[Symbol, int] | None = None) -> Value:
        scope = dict(self.scope)
        scope.update((symbol, integer(index)) for symbol, index in (indices or {}).items())
        return to_value(self.evaluator.value(term, scope), len(term.shape.sizes))

    def number(self, term: Term, indices: Mapping[Symbol, int] | None = None) -> Fraction:
        if not isinstance(found := self.value(term, indices), Fraction):
            raise OutOfReach("the parameter of a law must be rational")
        return found

    def integer(self, term: Term) -> int:
        return self.evaluator.integer(term, self.scope)

    def allow(self, outcomes: int) -> None:
        if outcomes > self.evaluator.budget.outcomes:
            raise TooManyOutcomes("there are too many outcomes to list")

    def highest_moment(self) -> float:
        return _highest_moment(self.source, self.evaluator.roots)


@lru_cache(maxsize=1024)
def _highest_moment(source: Source, roots: tuple[Node, ...]) -> float:
    """The greatest degree, in any one draw of the source, of anything that the roots average."""
    variables: dict[Node, float] = {source: 1}
    for node in walk(*roots):
        if isinstance(node, At | Gradient):
            variables[node.variable] = max(variables.get(node.variable, 0), degree(node.argument, variables))
    means = find(Expectation, *roots)
    if any(mean.looks_back and source in walk(mean) for mean in means):
        of_state = max((degree(iterate, variables) for iterate in find(Iterate, *roots)), default=0)
        variables.update(dict.fromkeys(find(Previous, *roots), of_state))
    return max((degree(mean.body, variables) for mean in means), default=0)


@rule(Image)
def _image(evaluator: Evaluator, term: Image, scope: Scope) -> Tensor:
    images = evaluator.value(term.permutation, scope)

    def at(position: Indices) -> Tensor:
        if not 1 <= position[0] <= images.shape[0]:
            raise OutOfRange("a position lies outside the permutation")
        return images.entry(position[0] - 1)

    return evaluator.by_cases((term.position,), scope, at)


@rule(Iterate)
def _iterate(evaluator: Evaluator, term: Iterate, scope: Scope) -> Tensor:
    recurrence = term.recurrence
    history: list[list[Tensor]] = evaluator.remember(recurrence, scope, "history", list)

    def at(time: Indices) -> Tensor:
        place = time[0] - recurrence.first
        if place < 0:
            raise OutOfRange("a sequence is used before its start")
        while len(history) <= place:
            history.append(_next_values(evaluator, recurrence, history, scope))
        return history[place][term.which]

    return evaluator.by_cases((term.time,), scope, at)


def _next_values(
    evaluator: Evaluator, recurrence: Recurrence, history: list[list[Tensor]], outer: Scope
) -> list[Tensor]:
    place = len(history)
    scope: Scope = {symbol: outer[symbol] for symbol in recurrence.free_symbols if symbol in outer}
    if place < len(recurrence.starts[0]):
        return [evaluator.state(evaluator.value(starts[place], scope)) for starts in recurrence.starts]
    scope[recurrence.time] = integer(recurrence.first + place)
    present: list[Tensor] = []
    for step in recurrence.steps:
        earlier: Scope = {back: (history[-back.lag] if back.lag else present)[back.which] for back in step.looks_back}
        present.append(evaluator.value(step, {**scope, **earlier}))
    return [evaluator.state(value) for value in present]
