"""Values of the parameters that meet the scalar hypotheses, at which a certificate is first sought in floats."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from random import Random

import z3

from sgdcheck.kernel.interface import (
    ONE,
    SOLVER,
    STEP_LIMIT,
    Coefficient,
    Component,
    Constraint,
    Reals,
    is_integer_atom,
    name_of,
)
from sgdcheck.prover import budgets
from sgdcheck.runtime.solver import solver_for

Point = dict[Component, float]

_REALS = [Fraction(n, 97) for n in (31, 43, 59, 71, 83, 113, 149, 191, 251)]
_RESERVE = [Fraction(n, 97) for n in (17, 7, 3, 419, 811, 1931, -37, -127)]
_INTEGERS = [Fraction(n) for n in (3, 4, 5, 7)], [Fraction(n) for n in (2, 9, 1, 13, 0)]


def near_the_boundary(reals: Reals, unknowns: Sequence[Component], seed: int) -> Point | None:
    """A point at which hypotheses such as γL <= 1 are all but tight. A certificate has no slack to lean on there."""
    tight: list[Constraint] = []
    for bound in reals.constraints:
        terms = list(bound.value.terms())
        is_real = not any(part.lone_atom and is_integer_atom(part.lone_atom) for part in bound.generators)
        if bound.sign in (">=", ">") and len(terms) == 2 and is_real and set(bound.generators) <= set(unknowns):
            size = prod((Coefficient.generator(part) ** power for part, power in terms[0][1]), start=ONE)
            gap = bound.value.numerator**2 * Coefficient.of(1000) - (size * Coefficient.of(terms[0][0])) ** 2
            near = [Constraint(-gap, ">="), Constraint(gap + bound.value.numerator**2 * Coefficient.of(3000), ">=")]
            tight += near if _is_satisfiable(reals.query(tight + near).text()) else []
    return sample_point(reals, unknowns, seed, given=tight) if tight else None


@lru_cache(maxsize=2**8)
def _is_satisfiable(text: str) -> bool:
    return SOLVER.run(lambda context: bool(solver_for(text, STEP_LIMIT, context).check() == z3.sat))


def sample_point(
    reals: Reals,
    unknowns: Sequence[Component],
    seed: int,
    denied: Constraint | None = None,
    given: Sequence[Constraint] = (),
) -> Point | None:
    """A point in general position if there is one, at which `denied` fails."""
    mentioned = [*given, *(Constraint(Coefficient.generator(unknown) ** 2, ">=") for unknown in unknowns)]
    return _point_for(reals.query(mentioned, denied).text(), tuple(unknowns), seed, bool(given))


@lru_cache(maxsize=2**8)
def _point_for(text: str, unknowns: tuple[Component, ...], seed: int, is_tight: bool) -> Point | None:
    """The programs of one goal, level after level, mostly have the same parameters."""
    return SOLVER.run(lambda context: _pin(solver_for(text, STEP_LIMIT, context), unknowns, Random(seed), is_tight))


def _pin(solver: z3.Solver, unknowns: Sequence[Component], random: Random, is_tight: bool) -> Point | None:
    """Fix the unknowns one by one, each at the first of a few values that the assertions allow."""
    variables = {unknown: z3.Real(name_of(unknown), solver.ctx) for unknown in unknowns}
    if solver.check() != z3.sat:
        return None
    model, used = solver.model(), set()
    for unknown in random.sample(list(unknowns), len(unknowns)):
        usual, reserve = _INTEGERS if unknown.lone_atom and is_integer_atom(unknown.lone_atom) else (_REALS, _RESERVE)
        unused = [value for value in random.sample(usual, len(usual)) if value not in used]
        for value in unused[: budgets.MAX_VALUE_TRIES] + (reserve[:1] if is_tight else reserve):
            solver.push()
            solver.add(variables[unknown] == z3.Q(value.numerator, value.denominator, solver.ctx))
            if solver.check() == z3.sat:
                model = solver.model()
                used.add(value)
                break
            solver.pop()
    return {unknown: _float(model.eval(variables[unknown], model_completion=True)) for unknown in unknowns}


def _float(value: z3.ExprRef) -> float:
    return float((value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction())


def evaluate(value: Coefficient, point: Point) -> float:
    if value.constant is not None:
        return float(value.constant)

    def polynomial(part: Coefficient) -> float:
        return sum(float(c) * prod(point[g] ** power for g, power in powers) for c, powers in part.terms())

    return polynomial(value.numerator) / polynomial(value.denominator)
