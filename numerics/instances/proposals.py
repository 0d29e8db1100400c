"""First guesses at the unknowns, of many kinds: plain, skewed, degenerate, and with the structure that is often assumed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
from sgdcheck.numerics.errors import TooMuchWork
from sgdcheck.numerics.exact.core import Evaluator, Scope
from sgdcheck.numerics.exact.tensors import integer
from sgdcheck.numerics.instance import Array, ConcreteFunction, FiniteLaw, Indices, PiecewiseQuadratic, Value
from sgdcheck.numerics.instances.choices import Choices, Chooser
from sgdcheck.numerics.instances.problem import Role

from sgdcheck.language.model import Family, Function, Indexed, Slot, Source
from sgdcheck.language.terms import Shape


def _fractions(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


_ENTRIES = _fractions("0 1 -1 2 -2 1 -1 3 -3 1/2")
_POSITIVE = _fractions("1 2 1/2 3 1 4")
_REALS = _fractions("0 1 -1 2 1/2 -2 3 1/4 -1/2 3/2 1/3 5 3/4 1/10 -3 10")
_CURVATURES = _fractions("1 2 0 4 1/2 1 3 0 1/4")
_KINKS = _fractions("0 -1 1 -2 1/2")
_CONCAVE = _fractions("-1 -2 -1 -4")
_TILTS = _fractions("0 1 -1")
_WEIGHTS = (1, 1, 2, 1, 3, 5, 1, 20)
_UNIT_VECTORS = (_fractions("1"), _fractions("3/5 4/5"), _fractions("1/3 2/3 2/3"), _fractions("1/2 1/2 1/2 1/2"))
_LISTED = 6
"""Members of a family without end."""

SMALLEST = 6
"""The levels are: four of growing sizes; one with the cheap integers large; one with large dimensions; and this."""

_RANGES: dict[Role, tuple[tuple[int, int], ...]] = {
    "dimension": ((1, 1), (2, 2), (2, 3), (3, 4), (1, 1), (4, 6), (1, 1)),
    "draws": ((0, 3), (1, 3), (1, 4), (1, 3), (1, 6), (1, 3), (0, 0)),
    "population": ((1, 3), (2, 4), (3, 6), (5, 8), (6, 12), (4, 10), (1, 2)),
    "terms": ((0, 3), (0, 4), (1, 5), (2, 7), (6, 24), (2, 9), (0, 1)),
    "free": ((-1, 3), (-2, 4), (0, 6), (-3, 9), (30, 1000), (-9, 12), (0, 1)),
}
LEVELS = len(_RANGES["free"])


def propose_integer(chooser: Chooser, role: Role, level: int) -> Fraction:
    low, high = _RANGES[role][level]
    step = 1 + (high - low) // 100
    return Fraction(low + step * chooser.below((high - low) // step + 1))


def array_shape(evaluator: Evaluator, shape: Shape, scope: Scope) -> tuple[int, ...]:
    evaluator.dimensions(shape, scope)
    return tuple(evaluator.integer(size, scope) for size in shape.sizes)


def _filled(chooser: Chooser, shape: tuple[int, ...], palette: tuple[Fraction, ...] = _ENTRIES) -> Array:
    return np.array([chooser.one_of(palette) for _ in range(prod(shape))], dtype=object).reshape(shape)


def _identity(size: int) -> Array:
    return np.eye(size, dtype=object) * Fraction(1)


def propose_value(chooser: Chooser, kind: str, shape: tuple[int, ...], samples: int = 1) -> Value:
    if kind == "sample":
        return Fraction(1 + chooser.below(samples))
    if not shape:
        return Fraction(chooser.one_of((0, 1, 2, -1, 3))) if kind in ("integer", "index") else chooser.one_of(_REALS)
    if len(shape) == 1:
        return _unit_vector(chooser, shape[0]) if chooser.one_in(6) else _filled(chooser, shape)
    if kind == "symmetric" or (shape[0] == shape[1] and chooser.one_in(4)):
        return _symmetric(chooser, shape[0])
    return _orthogonal(chooser, max(shape))[: shape[0], : shape[1]] if chooser.one_in(6) else _filled(chooser, shape)


def _unit_vector(chooser: Chooser, size: int) -> Array:
    entries = [*chooser.one_of(_UNIT_VECTORS[:size]), *[Fraction(0)] * size][:size]
    return np.roll(np.array(entries, dtype=object), chooser.below(size)) * chooser.one_of((1, -1))


def _orthogonal(chooser: Chooser, size: int) -> Array:
    normal = _unit_vector(chooser, size)
    return np.roll(_identity(size) - 2 * np.outer(normal, normal), chooser.below(size), axis=0)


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
    style = choices.about(slot.name).one_of(("any", "any", "positive", "any", "alike", "any", "one apart", "any"))
    members: dict[Indices, Value] = {}
    for indices, scope in members_of(evaluator, family):
        shape = array_shape(evaluator, slot.shape, scope)
        is_shared = style == "alike" or (style == "one apart" and members)
        chooser = choices.about(slot.name, "shared" if is_shared else indices)
        if slot.kind == "real" and len(shape) < 2:
            members[indices] = _filled(chooser, shape, _POSITIVE if style == "positive" else _ENTRIES)[()]
        else:
            members[indices] = propose_value(chooser, slot.kind, shape, evaluator.instance.samples)
    return members


def propose_law(evaluator: Evaluator, choices: Choices, source: Source) -> FiniteLaw:
    name, samples = source.slots[0].name, evaluator.instance.samples
    chooser = choices.about(name)
    shapes = [array_shape(evaluator, slot.shape, {}) for slot in source.slots]
    style = chooser.one_of(("any", "axes", "any", "signs", "any", "positive", "any"))
    size = max(shapes[0], default=1)
    if source.slots[0].kind == "sample":
        firsts: list[Value] = [Fraction(label) for label in range(1, samples + 1)]
    elif style in ("axes", "signs") and source.slots[0].kind == "real" and len(shapes[0]) < 2:
        rows = _identity(size) * _filled(chooser, (size,), _POSITIVE) if style == "axes" else _signs(size)
        firsts = [row if shapes[0] else row[0] for row in rows]
    else:
        count = size + chooser.one_of((0, 1, 1, 2, 1))
        firsts = [_outcome(choices.about(name, k), source.slots[0], shapes[0], style, samples) for k in range(count)]
    # With each first value twice, the others stay random given the first.
    copies = 2 if len(source.slots) > 1 and len(firsts) <= 4 and (len(firsts) == size or chooser.one_in(3)) else 1
    outcomes = []
    for k, (first, _) in enumerate(product(firsts, range(copies))):
        others = zip(source.slots[1:], shapes[1:], strict=True)
        outcomes.append((first, *(_outcome(choices.about(s.name, k), s, shape, style, samples) for s, shape in others)))
    is_even = style == "signs" or not chooser.below(3)
    weights = [1 if is_even else chooser.one_of(_WEIGHTS) for _ in outcomes]
    return FiniteLaw(tuple(Fraction(weight, sum(weights)) for weight in weights), tuple(outcomes))


def _outcome(chooser: Chooser, slot: Slot, shape: tuple[int, ...], style: str, samples: int) -> Value:
    if slot.kind == "real" and len(shape) < 2:
        return _filled(chooser, shape, (Fraction(0), *_POSITIVE) if style == "positive" else _ENTRIES)[()]  # type: ignore[no-any-return]
    return propose_value(chooser, slot.kind, shape, samples)


def _signs(size: int) -> Array:
    """Rows of a Hadamard matrix without its constant column: mean 0 and covariance I."""
    rows = range(1 << size.bit_length())
    return np.array([[Fraction(-1) ** (row & (j + 1)).bit_count() for j in range(size)] for row in rows], dtype=object)


@dataclass(frozen=True)
class Wishes:
    """What the assumptions suggest of a function. They only save attempts: everything is checked afterwards."""

    convex: bool = False
    strongly: bool = False
    only_combined: bool = False
    bounded_everywhere: bool = False


def propose_functions(
    evaluator: Evaluator, choices: Choices, function: Function, wishes: Wishes
) -> dict[Indices, ConcreteFunction]:
    name, chooser = function.slot.name, choices.about(function.slot.name)
    styles = ["quadratic", "kinked", "kinked"]
    if wishes.bounded_everywhere:
        styles = ["quadratic", "alike", "alike and kinked", "kinked", "alike and kinked"]
        styles += ["linear tails"] * 2 * (not wishes.strongly)
        styles = styles if not function.slot.shape.sizes else ["affine", "affine", "affine", "constant", "linear tails"]
    style = chooser.one_of(styles)
    is_convex = not (wishes.only_combined and chooser.one_in(3)) if wishes.convex else chooser.one_in(4)
    sample_count = sum(parameter.kind == "sample" for parameter in function.parameters)
    table = {}
    for indices, scope in members_of(evaluator, function):
        numeric = (parameter for parameter in function.parameters if parameter.kind != "sample")
        size = sum(prod(array_shape(evaluator, parameter.shape, scope)) for parameter in numeric)
        shape = array_shape(evaluator, function.slot.shape, scope)
        if prod(shape) * size**2 > 2000:
            raise TooMuchWork("a function has too many coefficients")
        for labels in product(range(1, evaluator.instance.samples + 1), repeat=sample_count):
            choosers = ((choices.about(name, indices, labels, k), choices.about(name, k)) for k in range(prod(shape)))
            entries = (_piecewise(own, shared, size, style, is_convex, wishes) for own, shared in choosers)
            table[indices + labels] = ConcreteFunction(tuple(entries), shape)
    return table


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
    start, width = where.one_of(_KINKS), where.one_of(_POSITIVE)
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
    kinks = []
    if style.endswith("kinked"):
        middle = own.one_of(palette)
        last = (
            diagonal[0] if style != "kinked" else own.one_of(tails) if own.below(2) or middle not in tails else middle
        )
        kinks = [(start, middle - diagonal[0]), (start + width, last - middle)]
    return PiecewiseQuadratic(curvature, slope, offset, tuple(kink for kink in kinks if kink[1]))
