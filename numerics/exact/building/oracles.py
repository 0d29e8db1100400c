"""Building an oracle from the assumptions on it: the mean that they give, and as much noise as they leave room for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from sgdcheck.language.analysis.oracles import oracle_assumptions, present_draws
from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.functions import maximum, minimum
from sgdcheck.language.model import Draw, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Gradient, Indicator, Sum
from sgdcheck.language.terms import ONE, Relation, Symbol, Term, as_term
from sgdcheck.language.traversal import find, fresh, rebuild
from sgdcheck.numerics.exact.building.choices import Choices, Chooser
from sgdcheck.numerics.exact.building.proposals import UNIT_LAWS, array_shape, propose_value
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator
from sgdcheck.numerics.exact.evaluation.truth import without_roots
from sgdcheck.numerics.exact.instance import NEVER, FiniteLaw, Oracle
from sgdcheck.numerics.problem.groups import Group

_NOISY_TIMES = 4


@dataclass(frozen=True)
class Reading:
    """The assumptions on an oracle, as terms in its own indices."""

    means: tuple[Term | None, ...]
    likely_means: tuple[tuple[Term, ...], ...]
    bounds: tuple[Relation, ...]
    is_constrained: bool


@lru_cache(maxsize=1024)
def read(source: Source, group: Group) -> Reading:
    means, others = oracle_assumptions(source, group.constraints)
    bounds = tuple(without_roots(relation)[-1] for relation in others if relation.left.is_scalar)
    known = {*source.binds, *group.unknowns, *group.sizes}
    gradients = [
        gradient
        for gradient in find(Gradient, *filter(None, means), *others)
        if known.issuperset(gradient.free_symbols) and not present_draws(gradient, source)
    ]
    likely = tuple(tuple(gradient for gradient in gradients if gradient.shape is slot.shape) for slot in source.slots)
    return Reading(means, likely, bounds, any(means) or bool(others))


def first_oracle(evaluator: Evaluator, choices: Choices, source: Source, group: Group) -> Oracle:
    """Without noise, unless an equation asks for some. The constants are fitted to this one."""
    reading, chooser = read(source, group), choices.about(source)
    shapes = [array_shape(evaluator, slot.shape, {}) for slot in source.slots]
    means = []
    for slot, shape, mean, likely in zip(source.slots, shapes, reading.means, reading.likely_means, strict=True):
        if mean is None and likely and not chooser.one_in(4):
            mean = chooser.one_of((Fraction(1), Fraction(1, 2), Fraction(2))) * chooser.one_of(likely)
        if mean is None:
            mean = Symbol(f"m_{{{slot.name}}}", "real", slot.shape)
            evaluator.instance.values[mean] = propose_value(chooser, slot.kind, shape)
            mean = mean if reading.is_constrained else mean * (1 - 2 * _last_was_positive(source))
        means.append(mean)
    quiet = Oracle(tuple(means), ONE, _noise(chooser, source, shapes), -NEVER)
    exact = [side for bound in reading.bounds if bound.operator == "=" for side in _steady_sides(bound, source)]
    return replace(quiet, variance=exact[0], quiet_from=NEVER) if exact else quiet


def _steady_sides(bound: Relation, source: Source) -> list[Term]:
    return [
        side for side in (bound.left, bound.right) if source.binds[0] not in side.free_symbols and not side.is_random
    ]


def _noise(chooser: Chooser, source: Source, shapes: list[tuple[int, ...]]) -> FiniteLaw:
    law = chooser.one_of(UNIT_LAWS)
    directions = []
    for slot, shape in zip(source.slots, shapes, strict=True):
        direction = np.full(shape, Fraction(0), dtype=object)
        if slot.kind == "real":
            direction.flat[chooser.below(direction.size)] = Fraction(1, 1 if len(shapes) == 1 else len(shapes))
        directions.append(direction)
    outcomes = tuple(tuple(direction[()] * Fraction(value) for direction in directions) for _, value in law)
    return FiniteLaw(tuple(probability for probability, _ in law), outcomes)


def _last_was_positive(source: Source) -> Term:
    """1 if the draw before has a positive first entry, and 0 if it has not or if there is none."""
    time, low = source.binds[0], source.ranges[0].low
    before = fresh(Symbol("s", "index"), *source.binds, source)
    last: Term = Draw(source, 0, (before, *source.binds[1:]))
    first_entry = last.entry(*[1] * len(last.shape.sizes)) if last.shape.sizes else last
    return Sum(before, time - 1, time - 1, Indicator(first_entry > 0), before >= low)


def _at_the_mean(node: Node, source: Source, means: tuple[Term, ...]) -> Node:
    if isinstance(node, Draw):
        return means[node.which] if node.source is source and node.indices == source.binds else node
    if isinstance(node, Notation):
        return _at_the_mean(node.meaning, source, means)
    if not present_draws(node, source):
        return node
    return rebuild(node, lambda child: _at_the_mean(child, source, means))


@lru_cache(maxsize=1024)
def _room(source: Source, bounds: tuple[Relation, ...], means: tuple[Term, ...]) -> Term:
    sides = [smaller_and_larger(bound) for bound in bounds if bound.operator != "="]
    rooms = [_at_the_mean(larger - smaller, source, means) for smaller, larger in sides]
    return maximum(0, reduce(minimum, rooms)) if rooms else ONE  # type: ignore[arg-type]


def noisier(evaluator: Evaluator, choices: Choices, source: Source, group: Group) -> Iterator[Oracle]:
    """Oracles to try in place of the quiet one, the noisiest first."""
    quiet, reading = evaluator.instance.oracles[source], read(source, group)
    if quiet.quiet_from == NEVER:
        return
    chooser = choices.about(source, "noise")
    follows_the_past = chooser.one_in(3)
    steady = [side for bound in reading.bounds for side in _steady_sides(bound, source)]
    if not follows_the_past and len(steady) == len(reading.bounds):
        yield replace(quiet, variance=reduce(minimum, steady) if steady else ONE, quiet_from=NEVER)
    room = _room(source, reading.bounds, quiet.means)
    room = room * (1 - as_term(Fraction(3, 4)) * _last_was_positive(source)) if follows_the_past else room
    until = evaluator.integer(source.ranges[0].low, {}) + _NOISY_TIMES
    for share in (1, Fraction(1, 4), Fraction(1, 100)):
        yield replace(quiet, variance=room if share == 1 else share * room, quiet_from=until)
