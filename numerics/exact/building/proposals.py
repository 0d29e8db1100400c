"""First guesses at the unknowns: plain, skewed, degenerate, or with a structure that is often assumed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import prod
from typing import Literal, TypeAlias

import numpy as np

from sgdcheck.language.model import Family, Function, Indexed, Slot, Source
from sgdcheck.language.terms import Shape
from sgdcheck.numerics.exact.building.choices import Choices, Chooser
from sgdcheck.numerics.exact.errors import TooMuchWork
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.tensors import integer
from sgdcheck.numerics.exact.instance import Array, ConcreteFunction, FiniteLaw, Indices, PiecewiseQuadratic, Value
from sgdcheck.numerics.problem.groups import Problem
from sgdcheck.numerics.problem.roles import Role
from sgdcheck.numerics.problem.unknowns import Unknown, is_integer

Guess: TypeAlias = Fraction | Array
Growth: TypeAlias = Literal["dimension", "draws", "population", "terms", "free"]
"""What grows with an integer, which says how large it can afford to be."""


def _fractions(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


_ENTRIES = _fractions("0 1 -1 2 -2 1 -1 3 -3 1/2")
_POSITIVE = _fractions("1 2 1/2 3 1 4")
_REALS = _fractions("0 1 -1 2 1/2 -2 3 1/4 -1/2 3/2 1/3 5 3/4 1/10 -3 10")
_CURVATURES = _fractions("1 2 0 4 1/2 1 3 0 1/4")
_SCALES = _fractions("1 1 1 1 1 1 1 1/10 10 1/100 1/10")
_KINKS = _fractions("0 -1 1 -2 -1/2")
_WIDTHS = _fractions("1 2 4 3 1/2 4")
_CONCAVE = _fractions("-1 -2 -1 -4")
_TILTS = _fractions("0 1 -1")
_WEIGHTS = (1, 1, 2, 1, 3, 5, 1, 20)
_UNIT_VECTORS = (_fractions("1"), _fractions("3/5 4/5"), _fractions("1/3 2/3 2/3"), _fractions("1/2 1/2 1/2 1/2"))
UNIT_LAWS = tuple(((1 / (1 + a * a), a), (a * a / (1 + a * a), -1 / a)) for a in _fractions("1 2 1 -3 1 -2 3/2 5"))
"""Two values, each after its probability, of mean 0 and variance 1."""

_NORMAL_LIKE = tuple(zip(_fractions("1/2 1/6 1/6 1/12 1/12"), _fractions("0 1 -1 2 -2"), strict=True))
"""It has the first five moments of a standard normal law."""

_LISTED = 6
"""Members of a family without end."""

LARGE_IF_CHEAP, SMALLEST = 4, 6
"""The levels are: four of growing sizes; one with the cheap integers large; one with large dimensions; the least."""

_GROWTHS: dict[Role, Growth] = {"dimension": "dimension", "time": "terms", "other": "free"}
_RANGES: dict[Growth, tuple[tuple[int, int], ...]] = {
    "dimension": ((1, 1), (2, 2), (2, 3), (3, 4), (1, 1), (4, 6), (1, 1)),
    "draws": ((0, 3), (1, 3), (1, 4), (1, 3), (1, 6), (1, 3), (0, 0)),
    "population": ((1, 3), (2, 4), (3, 6), (5, 8), (6, 12), (4, 10), (1, 2)),
    "terms": ((0, 3), (0, 4), (1, 5), (2, 7), (6, 40), (2, 9), (0, 1)),
    "free": ((-1, 3), (-2, 4), (0, 6), (-3, 9), (30, 1000), (-9, 12), (0, 1)),
}


def growths(problem: Problem) -> dict[Unknown, Growth]:
    def growth(unknown: Unknown, role: Role) -> Growth:
        if role != "dimension" and unknown in problem.adding_draws:
            return "draws"
        return _GROWTHS.get(role, "population")

    return {unknown: growth(unknown, problem.roles[unknown]) for unknown in problem.unknowns if is_integer(unknown)}


def propose_integer(chooser: Chooser, growth: Growth, level: int) -> Fraction:
    low, high = _RANGES[growth][level]
    step = 1 + (high - low) // 100
    return Fraction(low + step * chooser.below((high - low) // step + 1))


def scale(choices: Choices, *label: object) -> Fraction:
    """Mostly 1. A wrong power shows only where values are all small or all large, or far apart in size."""
    common = choices.about("scale").one_of(_SCALES)
    return common if common != 1 and not choices.about(*label, "scale").one_in(3) else Fraction(1)


def array_shape(evaluator: Evaluator, shape: Shape, scope: Scope) -> tuple[int, ...]:
    evaluator.dimensions(shape, scope)
    return tuple(evaluator.integer(size, scope) for size in shape.sizes)


def _filled(chooser: Chooser, shape: tuple[int, ...], palette: tuple[Fraction, ...] = _ENTRIES) -> Array:
    chosen = [chooser.one_of(palette) for _ in range(prod(shape))]
    return np.array([entry and entry * chooser.stretch() for entry in chosen], dtype=object).reshape(shape)


def _identity(size: int) -> Array:
    return np.asarray(np.eye(size, dtype=object) * Fraction(1))


def propose_value(chooser: Chooser, kind: str, shape: tuple[int, ...], samples: int = 1) -> Guess:
    if kind == "sample":
        return Fraction(1 + chooser.below(samples))
    if not shape:
        return _whole(chooser) if kind in ("integer", "index") else _real(chooser)
    if kind == "convex set":
        return _filled(chooser, shape)
    if len(shape) == 1:
        return _unit_vector(chooser, shape[0]) if chooser.one_in(6) else _filled(chooser, shape)
    if kind == "symmetric" or (shape[0] == shape[1] and chooser.one_in(4)):
        return _symmetric(chooser, shape[0])
    return _orthogonal(chooser, max(shape))[: shape[0], : shape[1]] if chooser.one_in(6) else _filled(chooser, shape)


def _whole(chooser: Chooser) -> Fraction:
    return Fraction(int(chooser.one_of((0, 1, 2, -1, 3)) * chooser.stretch()))


def _real(chooser: Chooser) -> Fraction:
    if chooser.one_in(4):
        return Fraction(chooser.one_of((1, -1, 1)) * (1 + chooser.below(12)), chooser.one_of((5, 8, 10, 3)))
    return chooser.one_of(_REALS)


def _unit_vector(chooser: Chooser, size: int) -> Array:
    entries = [*chooser.one_of(_UNIT_VECTORS[:size]), *[Fraction(0)] * size][:size]
    return np.asarray(np.roll(np.array(entries, dtype=object), chooser.below(size)) * chooser.one_of((1, -1)))


def _orthogonal(chooser: Chooser, size: int) -> Array:
    normal = _unit_vector(chooser, size)
    return np.asarray(np.roll(_identity(size) - 2 * np.outer(normal, normal), chooser.below(size), axis=0))


def _symmetric(chooser: Chooser, size: int) -> Array:
    style = chooser.one_of(("diagonal", "any", "definite", "semidefinite", "definite", "any", "low rank", "rotated"))
    if style in ("diagonal", "rotated"):
        diagonal = _identity(size) * _filled(chooser, (size,), _fractions("0 1") if chooser.one_in(3) else _CURVATURES)
        rotation = _orthogonal(chooser, size) if style == "rotated" else _identity(size)
        return rotation @ diagonal @ rotation.T  # type: ignore[no-any-return]
    factor = _filled(chooser, (size, 1 if style == "low rank" else size))
    if style == "any":
        return np.where(np.tri(size, dtype=bool), factor, factor.T)
    return factor @ factor.T + _identity(size) * int(style == "definite")  # type: ignore[no-any-return]


def members_of(evaluator: Evaluator, declaration: Indexed) -> Iterator[tuple[Indices, Scope]]:
    def extend(indices: Indices, scope: Scope) -> Iterator[tuple[Indices, Scope]]:
        if len(indices) == len(declaration.ranges):
            evaluator.spend(5)
            yield indices, scope
            return
        span = declaration.ranges[len(indices)]
        low = evaluator.integer(span.low, scope)
        for index in range(low, low + _LISTED if span.high is None else evaluator.integer(span.high, scope) + 1):
            yield from extend((*indices, index), {**scope, span.index: integer(index)})

    return extend((), {})


def propose_members(evaluator: Evaluator, choices: Choices, family: Family) -> dict[Indices, Value]:
    slot = family.slot
    style = choices.about(family).one_of(("any", "any", "positive", "any", "alike", "any", "one apart", "any"))
    members: dict[Indices, Guess] = {}
    factor = scale(choices, family)
    for indices, scope in members_of(evaluator, family):
        shape = array_shape(evaluator, slot.shape, scope)
        is_shared = style == "alike" or (style == "one apart" and members)
        chooser = choices.about(family, "shared" if is_shared else indices)
        if slot.kind == "real" and len(shape) < 2:
            members[indices] = _filled(chooser, shape, _POSITIVE if style == "positive" else _ENTRIES)[()] * factor
        else:
            members[indices] = propose_value(chooser, slot.kind, shape, evaluator.instance.samples)
    values = list(members.values())
    if style == "one apart" and slot.kind == "real" and len(values) > 1 and np.all(values[0] == values[1]):
        members.update({indices: 0 * value for indices, value in list(members.items())[1:]})
    return dict(members)


def propose_law(evaluator: Evaluator, choices: Choices, source: Source, has_equations: bool) -> FiniteLaw:
    first, samples = source.slots[0], evaluator.instance.samples
    chooser = choices.about(source)
    shapes = [array_shape(evaluator, slot.shape, {}) for slot in source.slots]
    style = chooser.one_of(
        ("any", "axes", "any", "standard", "any", "positive", "any", *["standard"] * 5 * has_equations)
    )
    is_plain = first.kind == "real" and len(shapes[0]) < 2
    size = max(shapes[0], default=1)
    weights: list[Fraction] = []
    if first.kind == "sample":
        firsts: list[Guess] = [Fraction(label) for label in range(1, samples + 1)]
    elif style == "standard" and is_plain:
        weights, rows = _standard(chooser, size)
        firsts = [row if shapes[0] else row[0] for row in rows]
    elif style == "axes" and is_plain:
        firsts = [row if shapes[0] else row[0] for row in _identity(size) * _filled(chooser, (size,), _POSITIVE)]
    else:
        count = size + chooser.one_of((0, 1, 1, 2, 1))
        firsts = [_outcome(choices.about(source, 0, k), first, shapes[0], style, samples) for k in range(count)]
    # With each first value twice, the others stay random given the first.
    is_paired = len(source.slots) > 1 and len(firsts) <= 4 and (len(firsts) == size or chooser.one_in(3))
    if is_paired:
        firsts, weights = [own for own in firsts for _ in range(2)], [own for own in weights for _ in range(2)]
    others = list(enumerate(source.slots))[1:]
    outcomes = [
        (value, *(_outcome(choices.about(source, n, k), slot, shapes[n], style, samples) for n, slot in others))
        for k, value in enumerate(firsts)
    ]
    if not weights:
        is_even = not chooser.below(3)
        weights = [(1 if is_even else chooser.one_of(_WEIGHTS)) * chooser.stretch() for _ in outcomes]
    factors = [
        scale(choices, source, n) if slot.kind == "real" and style != "standard" else Fraction(1)
        for n, slot in enumerate(source.slots)
    ]
    scaled = tuple(tuple(value * factor for value, factor in zip(own, factors, strict=True)) for own in outcomes)
    return FiniteLaw(tuple(weight / sum(weights) for weight in weights), scaled)


def _outcome(chooser: Chooser, slot: Slot, shape: tuple[int, ...], style: str, samples: int) -> Guess:
    if slot.kind == "real" and len(shape) < 2:
        return _filled(chooser, shape, (Fraction(0), *_POSITIVE) if style == "positive" else _ENTRIES)[()]
    return propose_value(chooser, slot.kind, shape, samples)


def _standard(chooser: Chooser, size: int) -> tuple[list[Fraction], list[Array]]:
    """Weights and points with mean 0 and covariance I: independent coordinates, or the rows of a Hadamard matrix."""
    if size == 1 and chooser.one_in(4):
        return [weight for weight, _ in _NORMAL_LIKE], [np.array([value], dtype=object) for _, value in _NORMAL_LIKE]
    if size <= 2:
        points = list(product(*(chooser.one_of(UNIT_LAWS) for _ in range(size))))
        weights = [prod((weight for weight, _ in point), start=Fraction(1)) for point in points]
        return weights, [np.array([value for _, value in point], dtype=object) for point in points]
    rows = range(1 << size.bit_length())
    signs = [[Fraction(-1) ** (row & (j + 1)).bit_count() for j in range(size)] for row in rows]
    return [Fraction(1)] * len(rows), list(np.array(signs, dtype=object) @ _orthogonal(chooser, size))


@dataclass(frozen=True)
class Wishes:
    """What the assumptions suggest of a function. They only save attempts: everything is checked afterwards."""

    convex: bool = False
    strongly: bool = False
    only_combined: bool = False
    bounded_everywhere: bool = False
    alike: bool = False
    order: int = 2
    lipschitz: bool = False


def propose_functions(
    evaluator: Evaluator, choices: Choices, function: Function, wishes: Wishes
) -> dict[Indices, ConcreteFunction]:
    chooser = choices.about(function)
    styles = ["quadratic", "kinked", "kinked"]
    if wishes.bounded_everywhere:
        styles = ["quadratic", "kinked", "alike and kinked", "kinked", "alike and kinked"]
        styles = ["alike", "alike and kinked"] * 3 + ["kinked"] if wishes.alike else styles
        styles += ["linear tails"] * 2 * (not wishes.strongly)
        styles = styles if not function.slot.shape.sizes else ["affine", "affine", "affine", "constant", "linear tails"]
    style = "linear tails" if wishes.lipschitz else chooser.one_of(styles)
    is_convex = not (wishes.only_combined and chooser.one_in(3)) if wishes.convex else chooser.one_in(4)
    table = {}
    for key, size, shape in function_members(evaluator, function):
        choosers = ((choices.about(function, key, k), choices.about(function, k)) for k in range(prod(shape)))
        entries = (_piecewise(member, shared, size, style, is_convex, wishes) for member, shared in choosers)
        table[key] = ConcreteFunction(tuple(_of_order(entry, wishes.order) for entry in entries), shape)
    return table


def _of_order(function: PiecewiseQuadratic, order: int) -> PiecewiseQuadratic:
    """The first bend of a function with a continuous gradient, made into corners or smoothed once more."""
    if order == 2 or len(function.kinks) < 2:
        return function if order == 2 else replace(function, kinks=())
    (start, bend), (end, _) = function.kinks[:2]
    if order == 3:
        return replace(function, kinks=((start, bend / (end - start)), (end, -bend / (end - start))), order=3)
    # With linear tails the slope is symmetric about 0, so the function is flat between its corners.
    rise = abs(bend) * (end - start) / 2
    return replace(function, kinks=((start, rise), (end, rise)), order=1)


def function_members(evaluator: Evaluator, function: Function) -> Iterator[tuple[Indices, int, tuple[int, ...]]]:
    """For each value of the indices and samples: those, the number of coordinates, and the shape of the value."""
    numeric = [parameter for parameter in function.parameters if parameter.kind != "sample"]
    for indices, scope in members_of(evaluator, function):
        size = sum(prod(array_shape(evaluator, parameter.shape, scope)) for parameter in numeric)
        shape = array_shape(evaluator, function.slot.shape, scope)
        if prod(shape) * size**2 > 2000:
            raise TooMuchWork("a function has too many coefficients")
        samples = product(range(1, evaluator.instance.samples + 1), repeat=len(function.parameters) - len(numeric))
        yield from ((indices + labels, size, shape) for labels in samples)


def _piecewise(
    own: Chooser, shared: Chooser, size: int, style: str, convex: bool, wishes: Wishes
) -> PiecewiseQuadratic:
    """What decides its growth comes from `shared` if the members of a family are to be alike."""
    offset, slope = own.one_of(_ENTRIES), _filled(own, (size,))
    flat = _identity(size) * 0
    if not size or style in ("affine", "constant"):
        return PiecewiseQuadratic(flat, _filled(shared, (size,)) * int(style == "affine"), offset)
    palette = tuple(c for c in _CURVATURES if c or not wishes.strongly) + (() if convex else _CONCAVE)
    where = shared if wishes.bounded_everywhere else own  # fewer pieces to certify
    start, width = where.one_of(_KINKS), where.one_of(_WIDTHS)
    if style == "linear tails":
        bend = own.one_of(_POSITIVE)
        slope = slope * 0
        slope[0] = -bend * width / 2
        return PiecewiseQuadratic(flat, slope, offset, ((start, bend), (start + width, -bend)))
    growth = shared if style.startswith("alike") else own
    tails = tuple(c for c in palette if c > 0) if wishes.bounded_everywhere and not growth.one_in(5) else palette
    diagonal = _filled(growth, (size,), tails)
    tilt = _filled(growth, (size,), _TILTS) * int(growth.one_in(3))
    curvature = _identity(size) * diagonal + np.outer(tilt, tilt)
    factor = shared.one_of(_SCALES[2:9]) * growth.stretch()
    kinks = []
    if style.endswith("kinked"):
        middle = own.one_of(palette if convex or own.one_in(3) else _CONCAVE)
        last = (
            diagonal[0] if style != "kinked" else own.one_of(tails) if own.below(2) or middle not in tails else middle
        )
        middle, width = middle * own.stretch(), width * where.stretch()
        kinks = [(start, middle - diagonal[0]), (start + width, last - middle)]
    return PiecewiseQuadratic(
        curvature * factor, slope, offset, tuple((at, jump * factor) for at, jump in kinks if jump)
    )
