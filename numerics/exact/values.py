"""The exact value of a term, and the truth of a proposition, on one instance."""

from __future__ import annotations

import flint

from sgdcheck.language.terms import Proposition, Term
from sgdcheck.numerics.exact.errors import NoValue, OutOfReach
from sgdcheck.numerics.exact.evaluation import truth
from sgdcheck.numerics.exact.evaluation.entries import PRECISION
from sgdcheck.numerics.exact.evaluation.evaluator import Budget, Evaluator
from sgdcheck.numerics.exact.evaluation.margins import outcomes
from sgdcheck.numerics.exact.evaluation.tensors import to_value
from sgdcheck.numerics.exact.instance import Instance, Value

__all__ = ["Budget", "evaluate", "holds", "values_on_outcomes"]


def evaluate(term: Term, instance: Instance, budget: Budget | None = None) -> Value:
    """The value of a term that is not random. Raises `Undefined` or `OutOfReach` where it has none."""
    if term.is_random:
        raise OutOfReach(f"{term} is random: take its expectation, or list its values_on_outcomes")
    return values_on_outcomes(term, instance, budget)[0]


def values_on_outcomes(term: Term, instance: Instance, budget: Budget | None = None) -> list[Value]:
    """The value on each outcome of the draws that the term depends on."""
    with flint.ctx.workprec(PRECISION):
        value = Evaluator(instance, (term,), budget or Budget()).value(term, {})
        return [to_value(value.at(outcome), len(term.shape.sizes)) for outcome in outcomes(value)]


def holds(proposition: Proposition, instance: Instance, budget: Budget | None = None) -> bool | None:
    """Whether it holds on every outcome. None if it is undefined there, or if exact arithmetic cannot tell."""
    with flint.ctx.workprec(PRECISION):
        try:
            return truth.holds(Evaluator(instance, (proposition,), budget or Budget()), proposition)
        except NoValue:
            return None
