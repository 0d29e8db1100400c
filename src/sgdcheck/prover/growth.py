"""Guessing how fast a term grows, for the constant of an O(·) or for a bound that outgrows it. Guesses get proofs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from sgdcheck.language import orders
from sgdcheck.language.analysis.linear import shift
from sgdcheck.language.analysis.powers import power, times
from sgdcheck.language.claims import Have, Statement
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Sum
from sgdcheck.language.orders import Growth
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementary import ABS, MAX, MIN, SQRT
from sgdcheck.language.primitives.exponential import LOG
from sgdcheck.language.propositions import BigO
from sgdcheck.language.terms import (
    ONE,
    Add,
    Mul,
    Negative,
    Power,
    Proposition,
    Quotient,
    Symbol,
    Term,
    as_term,
    constant_value,
)
from sgdcheck.prover import budgets
from sgdcheck.prover.goals import sides_of

GENEROUS = as_term(1000)
SLACK = 4
"""What a shift such as T − 1 may cost, in a sum or a logarithm."""


class Estimates:
    """Bounds on positive terms, for a large time. `steps` has what is to be shown on the way, innermost first."""

    def __init__(self, time: Symbol) -> None:
        self.time = time
        self.steps: list[Proposition] = []

    def bound(self, term: Term, above: bool) -> Growth | None:
        if self.time not in term.free_symbols:
            return Growth(term)
        growth = self._bound(term, above)
        is_compound = isinstance(term, Sum | Add) or (isinstance(term, Call) and term.primitive in (MIN, MAX))
        if growth is not None and is_compound:
            self.steps.append(term <= growth.at(self.time) if above else term >= growth.at(self.time))
        return growth

    def _bound(self, term: Term, above: bool) -> Growth | None:
        match term:
            case Symbol():
                return Growth(ONE, Fraction(1))
            case Named(value=value):
                return self.bound(value, above)
            case Add(left, Negative()):
                return _times(self.bound(left, above), Growth(ONE if above else as_term(Fraction(1, SLACK))))
            case Add(left, right):
                return _added(self.bound(left, above), self.bound(right, above), above)
            case Mul(left, right) if left.is_scalar:
                return _times(self.bound(left, above), self.bound(right, above))
            case Quotient(numerator, denominator):
                if above and isinstance(denominator, Sum):
                    self.steps.append(denominator >= 0)
                elif isinstance(denominator, Sum):
                    self.bound(denominator, above=False)  # so that it is known to be positive
                return _times(self.bound(numerator, above), _raised(self.bound(denominator, not above), Fraction(-1)))
            case Power(base, exponent) if degree := constant_value(exponent):
                return _raised(self.bound(base, above == (degree > 0)), degree)
            case Call():
                return self._of_call(term, above)
            case Sum(index, low, high, body, None) if shift(high, self.time) is not None and constant_value(low):
                return self._of_sum(Estimates(index).bound(body, above), above)
        return None

    def _of_call(self, call: Call, above: bool) -> Growth | None:
        parts = [self.bound(argument, above) for argument in call.arguments]
        known = [part for part in parts if part is not None]
        if len(known) < len(parts):
            return None
        if call.primitive in (SQRT, ABS):
            return _raised(known[0], Fraction(1, 2 if call.primitive is SQRT else 1))
        if call.primitive is LOG and known[0].degree > 0:
            slack = Fraction(1 if call.arguments[0] is self.time else SLACK)
            return Growth(as_term(slack if above else 1 / slack), Fraction(0), Fraction(1))
        if call.primitive in (MIN, MAX):
            slower, faster = sorted(known, key=lambda growth: growth.speed)
            chosen = slower if call.primitive is MIN else faster
            is_free = above == (call.primitive is MIN)
            return chosen if is_free else chosen._replace(factor=call.primitive(slower.factor, faster.factor))
        return None

    def _of_sum(self, each: Growth | None, above: bool) -> Growth | None:
        """As its integral does."""
        if each is None or each.logs or self.time in each.factor.free_symbols:
            return None
        steepness = max(abs(each.degree + 1), 1 / abs(each.degree + 1)) if each.degree != -1 else 1
        factor = times(as_term(SLACK * steepness if above else Fraction(1) / (SLACK * steepness)), each.factor)
        return Growth(factor, max(each.degree + 1, Fraction(0)), Fraction(each.degree == -1))


def _times(first: Growth | None, second: Growth | None) -> Growth | None:
    if first is None or second is None:
        return None
    return Growth(times(first.factor, second.factor), first.degree + second.degree, first.logs + second.logs)


def _raised(base: Growth | None, exponent: Fraction) -> Growth | None:
    return base and Growth(power(base.factor, exponent), base.degree * exponent, base.logs * exponent)


def _added(first: Growth | None, second: Growth | None, above: bool) -> Growth | None:
    if first is None or second is None:
        return None
    faster = max(first, second, key=lambda growth: growth.speed)
    return faster._replace(factor=first.factor + second.factor) if above else faster


def witnesses(statement: Statement, claim: BigO) -> Iterator[Statement]:
    """The claim with a constant written in: one that the term or a known bound suggests, or a number."""
    large = replace(statement, assumptions=statement.assumptions + orders.when_large(claim))
    known = (sides_of(earlier.conclusion) for earlier in reversed(statement.earlier))
    majorants = [sides[1] for sides in known if sides and sides[0] is claim.term][: budgets.MAX_MAJORANTS]
    for time in orders.growing(claim)[:1]:
        for term in (*majorants, claim.term):
            estimates = Estimates(time)
            top, bottom = estimates.bound(term, above=True), estimates.bound(claim.bound, above=False)
            if top and bottom and top.speed <= bottom.speed:
                constant = times(top.factor, power(bottom.factor, Fraction(-1)))
                steps = [*estimates.steps, term <= constant * claim.bound]
                if orders.is_constant(constant, claim, statement.assumptions):
                    yield _with_steps(large, claim, constant, steps)
    yield _with_steps(large, claim, GENEROUS, [])


def _with_steps(statement: Statement, claim: BigO, constant: Term, steps: list[Proposition]) -> Statement:
    signs = [claim.term >= 0] if claim.is_two_sided else []
    hints = tuple(map(Have, dict.fromkeys([*steps, *signs])))
    return replace(statement, conclusion=orders.with_constant(claim, constant), hints=statement.hints + hints)


def denials(statement: Statement, claim: BigO) -> Iterator[Statement]:
    for time in orders.growing(claim)[:1]:
        estimates = Estimates(time)
        term, bound = estimates.bound(claim.term, above=False), estimates.bound(claim.bound, above=True)
        if term and bound and (denied := orders.denial(claim, statement.assumptions, term, bound)) is not None:
            hints = tuple(map(Have, dict.fromkeys(estimates.steps)))
            yield Statement(denied, statement.assumptions + orders.when_large(claim), hints)
