"""Instances that meet a statement's assumptions, built from its own declarations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, cycle, islice

import flint

from sgdcheck.language.claims import Statement
from sgdcheck.language.model import Family
from sgdcheck.language.terms import Proposition, Symbol, Term
from sgdcheck.numerics.exact.building.choices import Blueprint, ChoiceKey, Choices, LiveTape, tapes
from sgdcheck.numerics.exact.building.proposals import SMALLEST, Growth, growths
from sgdcheck.numerics.exact.building.solver import Solution, solve
from sgdcheck.numerics.exact.evaluation.entries import PRECISION
from sgdcheck.numerics.exact.instance import Instance
from sgdcheck.numerics.problem.groups import Group, Problem, problem_of
from sgdcheck.numerics.problem.unknowns import Unknown

_FIRST_LEVELS = (0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 2, 2, 4, 2, 1, 4, 3, 0, 4, 2, 3, 4, 1)
_LATER_LEVELS = (0, 1, 2, 0, 1, 4, 0, 3, 1, 2, 0, 1, 4, 2, 5)


PLAINEST = Blueprint(next(tapes(0)), SMALLEST, plain=True)


@dataclass(frozen=True)
class Built:
    """An instance, with a blueprint that builds it again in one attempt; or else what stood in the way.

    If it `fell_back`, the blueprint's own guesses failed for some group, which has its plain solution.
    """

    blueprint: Blueprint
    instance: Instance | None = None
    made: dict[ChoiceKey, tuple[int, int]] = field(default_factory=dict)
    unmet: Proposition | None = None
    why: str = ""
    work: int = 0
    fell_back: bool = False


def blueprints(seed: int) -> Iterator[Blueprint]:
    """Small ones first. They are the same for every statement, so that statements can share instances."""
    return map(Blueprint, tapes(seed), chain(_FIRST_LEVELS, cycle(_LATER_LEVELS)))


def build(problem: Problem, blueprint: Blueprint) -> Built:
    """A function of its arguments alone. Each group is remembered by all that its solution depends on."""
    choices = Choices(blueprint.tape, changed=dict(blueprint.changed))
    samples = 1 if blueprint.plain else choices.about("samples").one_of((1, 2, 2, 3, 3, 2, 4))
    instance, attempts, work, fell_back = Instance(samples=samples), [], 0, False
    integers = growths(problem).items()
    for group in (problem.integers, *problem.groups):
        sizes = tuple((size, _frozen(instance, size)) for size in group.sizes)
        growth_of = tuple(pair for pair in integers if pair[0] in group.unknowns)
        part = replace(
            blueprint,
            level=blueprint.level if growth_of else 0,
            pinned=tuple(pair for pair in blueprint.pinned if pair[0] in group.unknowns),
            changed=tuple(pair for pair in blueprint.changed if owner(problem, pair[0]) in (group, None)),
            attempts=tuple(pair for pair in blueprint.attempts if pair[0] == group),
        )
        solver = _solved if isinstance(part.tape, LiveTape) else _solved_lately if part.changed else _solved_before
        solution = solver(group, sizes, samples, growth_of, part)
        work += solution.work
        if solution.instance is None and group is not problem.integers and not (part.plain or part.attempts):
            # One group that is hard to meet must not cost the instances of the others.
            plain = _solved_before(
                group, sizes, samples, growth_of, replace(PLAINEST, level=part.level, pinned=part.pinned)
            )
            solution, fell_back = (solution, fell_back) if plain.instance is None else (plain, True)
            work += plain.work if plain.instance is None else 0
        if solution.instance is None:
            return Built(blueprint, unmet=solution.unmet, why=solution.why, work=work)
        instance.updated(solution.instance)
        choices.made.update(solution.made)
        attempts.append((group, solution.attempt))
    return Built(replace(blueprint, attempts=tuple(attempts)), instance, choices.made, work=work, fell_back=fell_back)


def owner(problem: Problem, key: ChoiceKey) -> Group | None:
    """The only group that a choice is about. The others need not be solved again when it changes."""
    return next((group for group in (problem.integers, *problem.groups) if key[0][0] in group.unknowns), None)


def _frozen(instance: Instance, size: Unknown) -> object:
    return tuple(instance.members[size].items()) if isinstance(size, Family) else instance.values[size]  # type: ignore[index]


def _solved(
    group: Group,
    sizes: tuple[tuple[Unknown, object], ...],
    samples: int,
    growth_of: tuple[tuple[Unknown, Growth], ...],
    blueprint: Blueprint,
) -> Solution:
    known = Instance(samples=samples)
    for size, value in sizes:
        if isinstance(size, Family) and isinstance(value, tuple):
            known.members[size] = dict(value)
        elif isinstance(size, Symbol) and isinstance(value, Fraction):
            known.values[size] = value
    with flint.ctx.workprec(PRECISION):
        return solve(group, known, dict(growth_of), blueprint)


# A search makes thousands of changed blueprints that no other statement will ask for.
_solved_before, _solved_lately = lru_cache(maxsize=6000)(_solved), lru_cache(maxsize=200)(_solved)


def instances_of(
    subject: Statement | Term, count: int, seed: int = 0, sizes: Mapping[Symbol, int] | None = None
) -> list[Instance]:
    """Up to `count` instances that meet a statement's assumptions, or a term's declarations. `sizes` pins integers.

    The statement or term need not be defined on each.
    """
    return list(islice(instance_stream(subject, seed, sizes, attempts=8 * count + 20), count))


def instance_stream(
    subject: Statement | Term, seed: int = 0, sizes: Mapping[Symbol, int] | None = None, attempts: int = 200
) -> Iterator[Instance]:
    problem, pinned = _problem(subject), tuple((sizes or {}).items())
    for blueprint in islice(blueprints(seed), attempts):
        if (instance := build(problem, replace(blueprint, pinned=pinned)).instance) is not None:
            yield instance


def _problem(subject: Statement | Term) -> Problem:
    if isinstance(subject, Term):
        return problem_of(subject.equals(subject), ())
    return problem_of(subject.conclusion, subject.assumptions)
