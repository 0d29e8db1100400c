"""Exact decisions about the sign of a polynomial over all real values of its variables."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import z3
from flint import fmpq

from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation.entries import certain_sign
from sgdcheck.numerics.exact.evaluation.margins import Comparison, Truth
from sgdcheck.numerics.exact.evaluation.polynomials import Polynomial, from_terms, substituted, terms_of, variables_of
from sgdcheck.runtime.solver import Solver, solver_for

Interval: TypeAlias = tuple[fmpq | None, fmpq | None]

_Z3_STEPS = 100_000
_SOLVER = Solver()
"""Our own, so that the prover's use of z3 does not depend on ours."""


@dataclass(frozen=True)
class Condition:
    """At least one of the polynomials compares with zero in this way."""

    polynomials: tuple[Any, ...]
    comparison: Comparison


def infimum(quadratic: Any, slab: dict[int, Interval]) -> Any:
    """Over all values, with at most one variable kept to an interval. None if it is unbounded below."""
    for variable in variables_of(quadratic):
        if variable in slab:
            continue
        square, linear, rest = _in_powers_of(variable, quadratic)
        if certain_sign(square) > 0:
            quadratic = rest - linear * linear * (1 / (4 * square))
        elif certain_sign(square) < 0 or isinstance(linear, Polynomial) or certain_sign(linear):
            return None
    if not isinstance(quadratic, Polynomial):
        return quadratic
    ((variable, (low, high)),) = slab.items()
    square, linear, _ = _in_powers_of(variable, quadratic)
    points = [end for end in (low, high) if end is not None]
    if certain_sign(square) > 0:
        vertex = -linear / (2 * square)
        is_inside = (low is None or certain_sign(vertex - low) > 0) and (
            high is None or certain_sign(high - vertex) > 0
        )
        points += [vertex] * is_inside
    elif (low is None or high is None) and (
        certain_sign(square) < 0 or certain_sign(linear) == (1 if low is None else -1)
    ):
        return None
    values = [substituted(quadratic, {variable: point}) for point in points]
    return min(values) if all(isinstance(value, fmpq) for value in values) else _least_ball(values)


def _least_ball(values: list[Any]) -> Any:
    least = values[0]
    for value in values[1:]:
        least = value if certain_sign(value - least) < 0 else least
    return least


def _in_powers_of(variable: int, quadratic: Any) -> tuple[Any, Any, Any]:
    parts: list[dict[tuple[int, ...], Any]] = [{}, {}, {}]
    for monomial, coefficient in terms_of(quadratic).items():
        parts[monomial.count(variable)][tuple(other for other in monomial if other != variable)] = coefficient
    return from_terms(parts[2]), from_terms(parts[1]), from_terms(parts[0])


def follows(goal: Condition, box: dict[int, Interval], conditions: list[Condition]) -> Truth:
    """Whether the goal holds wherever the conditions do, by z3. None if it gives up."""
    known = list(conditions)
    for number, (low, high) in box.items():
        variable = Polynomial.variable(number)
        known += [] if low is None else [Condition((variable - low,), ">=")]
        known += [] if high is None else [Condition((high - variable,), ">=")]
    used = {n for condition in (goal, *known) for entry in condition.polynomials for n in variables_of(entry)}
    lines = [f"(declare-const x{number} Real)" for number in sorted(used)]
    lines += [f"(assert {_formula(condition)})" for condition in known]
    return _is_unsatisfiable("\n".join([*lines, f"(assert (not {_formula(goal)}))"]))


def _formula(condition: Condition) -> str:
    operator = "distinct" if condition.comparison == "!=" else condition.comparison
    return "(or false " + " ".join(f"({operator} {_expression(entry)} 0.0)" for entry in condition.polynomials) + ")"


def _expression(entry: Any) -> str:
    products = []
    for monomial, coefficient in terms_of(entry).items():
        if not isinstance(coefficient, fmpq):
            raise OutOfReach("a relation with irrational constants cannot be decided for all values")
        number = f"(/ {abs(coefficient.p)}.0 {coefficient.q}.0)"
        factors = [number if coefficient >= 0 else f"(- {number})", *(f"x{variable}" for variable in monomial)]
        products.append(f"(* 1.0 {' '.join(factors)})")
    return f"(+ 0.0 {' '.join(products)})"


@lru_cache(maxsize=4096)
def _is_unsatisfiable(problem: str) -> Truth:
    def decide(context: z3.Context) -> Truth:
        answer = solver_for(problem, _Z3_STEPS, context).check()
        return None if answer == z3.unknown else bool(answer == z3.unsat)

    return _SOLVER.run(decide)
