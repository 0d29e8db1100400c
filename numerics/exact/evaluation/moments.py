"""Moments of a recursion at times when its paths are too many to list.

Each random state is replaced by new variables, which are defined by the step: a polynomial in earlier variables,
on each outcome of one time's draws. The mean of a monomial is then a combination of means of earlier ones.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from flint import fmpq

from sgdcheck.language.operators import Expectation
from sgdcheck.language.terms import Term
from sgdcheck.numerics.exact.errors import TooManyOutcomes
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.polynomials import Monomial, Polynomial, substituted, terms_of, variables_of
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_objects, union

_OUT_OF_REACH = "there are too many outcomes to list, and it is not a moment of a recursion over fresh draws"


@dataclass(frozen=True)
class _Variable:
    """One entry of a state. One that stands for a held argument has no definition."""

    time: float
    definition: Tensor | None


def by_moments(evaluator: Evaluator, term: Term, scope: Scope) -> Tensor:
    """The value of a term that is not random."""
    if isinstance(evaluator, MomentEvaluator):
        return evaluator.value(term, scope)
    used = [scope[node] for node in term.free_symbols + term.looks_back if node in scope]
    if any(value.axes or value.bound is None for value in used):
        raise TooManyOutcomes(_OUT_OF_REACH)
    if MomentEvaluator not in evaluator.helpers:
        evaluator.helpers[MomentEvaluator] = MomentEvaluator(evaluator)
    helper: MomentEvaluator = evaluator.helpers[MomentEvaluator]
    return helper.value(term, scope)


class MomentEvaluator(Evaluator):
    def __init__(self, parent: Evaluator) -> None:
        super().__init__(parent.instance, parent.roots, parent.budget)
        self.parent = parent
        self._variables: list[_Variable] = []
        self._means: dict[Monomial, Any] = {(): fmpq(1)}
        self._steps: dict[Monomial, dict[Monomial, Any]] = {}

    def spend(self, work: int) -> None:
        self.parent.spend(work)

    def _new(self, time: float, definition: Tensor | None) -> Polynomial:
        self._variables.append(_Variable(time, definition))
        return Polynomial.variable(len(self._variables) - 1)

    def _used_by(self, value: Tensor) -> list[_Variable]:
        if value.bound is not None:
            return []
        return [self._variables[number] for entry in value.data.flat for number in variables_of(entry)]

    def _require_fresh(self, value: Tensor) -> None:
        """That the draws of a value are independent of its variables."""
        earliest = min((axis.time for axis in value.axes), default=None)
        if earliest is not None and any(used.definition and used.time >= earliest for used in self._used_by(value)):
            raise TooManyOutcomes(_OUT_OF_REACH)

    def state(self, value: Tensor) -> Tensor:
        if not value.axes:
            return value
        self._require_fresh(value)
        time = value.axes[0].time
        is_one_time = time < inf and all(axis.time == time for axis in value.axes)
        if not is_one_time or not all(used.definition for used in self._used_by(value)):
            raise TooManyOutcomes(_OUT_OF_REACH)
        rows, columns = value.shape
        data = [[self._new(time, value.entry(row, column)) for column in range(columns)] for row in range(rows)]
        return from_objects(np.array(data, dtype=object))

    def holding(self, argument: Tensor, compute: Callable[[Tensor], Tensor]) -> Tensor:
        first = len(self._variables)
        stand_ins = np.array([self._new(inf, None) for _ in np.ndindex(argument.shape)], dtype=object)
        result = compute(from_objects(stand_ins.reshape(argument.shape)))
        axes = union((argument.axes, result.axes))
        values, data = argument.spread(axes).objects(), result.spread(axes).objects().copy()
        for place in np.ndindex(data.shape):
            data[place] = substituted(data[place], dict(enumerate(values[(..., *place[2:])].flat, first)))
        return from_objects(data, axes)

    def expectation(self, term: Expectation, scope: Scope) -> Tensor:
        if term.given:
            raise TooManyOutcomes(_OUT_OF_REACH)
        value = self.value(term.body, scope)
        self._require_fresh(value)
        for axis in value.axes:
            value = value.averaged(axis)
        return value if value.bound is not None else value.map(self._mean)

    def _mean(self, entry: Any) -> Any:
        total: Any = fmpq(0)
        for monomial, coefficient in terms_of(entry).items():
            states = tuple(number for number in monomial if self._variables[number].definition)
            held = tuple(number for number in monomial if number not in states)
            mean = coefficient * self._mean_of(states)
            total = total + (Polynomial({held: fmpq(1)}) * mean if held else mean)
        return total

    def _mean_of(self, wanted: Monomial) -> Any:
        """With a stack of our own, since the chain of earlier monomials is as long as the recursion."""
        pending: list[tuple[Monomial, dict[Monomial, Any] | None]] = [(wanted, None)]
        while pending:
            monomial, earlier = pending.pop()
            if monomial in self._means:
                continue
            if earlier is None:
                earlier = self._one_step_back(monomial)
                pending += [(monomial, earlier), *((other, None) for other in earlier)]
            else:
                self._means[monomial] = sum((weight * self._means[other] for other, weight in earlier.items()), fmpq(0))
        return self._means[wanted]

    def _one_step_back(self, monomial: Monomial) -> dict[Monomial, Any]:
        """The mean of a monomial given all that precedes its latest variables."""
        latest = max(self._variables[number].time for number in monomial)
        head = tuple(number for number in monomial if self._variables[number].time == latest)
        rest = tuple(number for number in monomial if number not in head)
        if head not in self._steps:
            self._steps[head] = self._conditional_mean(head)
        self.spend(2)
        return {tuple(sorted(rest + other)): weight for other, weight in self._steps[head].items()}

    def _conditional_mean(self, head: Monomial) -> dict[Monomial, Any]:
        factors = [definition for number in head if (definition := self._variables[number].definition)]
        product = factors[0]
        for factor in factors[1:]:
            product = product * factor
        self.spend(sum(len(terms_of(entry)) for entry in product.array.flat))
        for axis in product.axes:
            product = product.averaged(axis)
        return terms_of(product.number())
