"""Sums of powers, which lie between two integrals; and the laws of exp and log."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpz

from sgdcheck.kernel.interface import Atom, Coefficient, Goal, Proof, has_sign, unknown
from sgdcheck.language.analysis.linear import shifted
from sgdcheck.language.analysis.powers import power, powers_of
from sgdcheck.language.integrals import antiderivative
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Sum
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementary import SQRT
from sgdcheck.language.primitives.exponential import EXP, LOG
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import (
    ONE,
    Add,
    Mul,
    Negative,
    Number,
    Power,
    Proposition,
    Quotient,
    Relation,
    Symbol,
    Term,
    as_term,
    constant_value,
)
from sgdcheck.language.traversal import find, substitute
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import ALGEBRA, GUESS, REWRITING, Effort
from sgdcheck.prover.exponentials import averaged, exp_of_sum
from sgdcheck.prover.goals import closed_terms, sides_of
from sgdcheck.prover.hints import induct
from sgdcheck.prover.readback import TermWriter
from sgdcheck.prover.registry import rule
from sgdcheck.prover.scripts import Script, Stuck, by_instance, opened, planned
from sgdcheck.prover.search import Search


def _falling_sums(goal: Goal) -> list[tuple[Sum, Term, Term]]:
    """Each sum of c g(t), with g a negative power of t or of t + a; with its c and g."""
    found = []
    for whole in closed_terms(goal, find(Sum, goal.conclusion)) if sides_of(goal.conclusion) else ():
        if whole.where is None and whole.is_scalar and not whole.is_random:
            found += [(whole, *parts) for parts in _as_falling_power(whole.body, whole.index)][:1]
    return found[: budgets.MAX_FALLING_SUMS]


def _as_falling_power(body: Term, t: Symbol) -> Iterator[tuple[Term, Term]]:
    lines = (line for line in find(Add, body) if (own := powers_of(line, t)) and own.keys() == {0, 1} and own[1] is ONE)  # type: ignore[index]
    stand_in = Symbol("<base>")
    for base in (t, *lines):
        powers = powers_of(substitute(body, {base: stand_in}), stand_in) or {}
        for exponent, factor in powers.items() if len(powers) == 1 else ():
            if exponent < 0 and exponent.denominator <= 2 and t not in factor.free_symbols:
                yield factor, power(base, exponent)


@rule(_falling_sums, cost=460, needs="suggestions")
def integral_comparison(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """For a falling g, Σₜ₌ₐᵇ g(t) is at least the integral from a to b + 1, and at most g(a) plus that from a to b."""

    def steps(script: Script) -> Proof | None:
        grounds = []
        for whole, factor, falling in _falling_sums(goal):
            plain = replace(whole, body=falling)
            grounds += [_compared(script, plain, above) for above in _directions(goal, whole)]
            grounds.append(script.show(whole.equals(factor * plain), effort=replace(REWRITING, sums=1)))
        return script.finish(*goal.hypotheses, *grounds, effort=replace(GUESS, sums=0))

    return planned(search, steps)(goal)


def _directions(goal: Goal, whole: Sum) -> list[bool]:
    """Whether a bound from above is wanted, or from below. Inside a larger term it may be either."""
    small, large = sides_of(goal.conclusion) or (ONE, ONE)
    return [True] if small is whole else [False] if large is whole else [True, False]


def _compared(script: Script, whole: Sum, above: bool) -> Proposition:
    search, t, n = script.search, whole.index, script.index("n", whole)
    if (area := antiderivative(whole.body, t)) is None:
        raise Stuck

    def bound(last: Term) -> Relation:
        partial_sum, start = replace(whole, high=last), substitute(area, {t: whole.low})
        if above:
            return partial_sum <= substitute(whole.body, {t: whole.low}) + substitute(area, {t: last}) - start
        return partial_sum >= substitute(area, {t: shifted(last, 1)}) - start

    def by_induction(goal: Goal) -> Proof | None:
        return induct(search, goal, n, whole.low, search.at(ALGEBRA))

    def alone(inner: Script) -> Proof | None:
        every = inner.have(ForAll((n,), (n >= whole.low,), bound(n)), opened(search, by_induction))
        return inner.closed_by(by_instance(search, every, {n: whole.high}))

    kept = [s for s in script.goal.hypotheses if not find(Sum, s) and not find(Call, s)]
    dropped = tuple(stated for stated in script.goal.hypotheses if stated not in kept)
    return script.have(bound(whole.high), lambda goal: search.by(goal, "forget", (dropped,), planned(search, alone)))


def _calls(goal: Goal, primitive: object) -> list[Call]:
    return [
        call
        for call in closed_terms(goal, find(Call, goal.conclusion))
        if call.primitive is primitive and call.is_scalar
    ]


@rule(lambda goal: len(_calls(goal, EXP)) > 1, cost=470, needs="suggestions")
def laws_of_exponents(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """exp(a + b) = exp(a) exp(b), and exp(a) exp(−a) = 1, wherever those calls all stand in the goal."""
    calls, nf = _calls(goal, EXP)[: budgets.MAX_CALLS], goal.checker().nf
    exponents = {nf.lower(call.arguments[0]): call.arguments[0] for call in calls}
    wholes = {**exponents, nf.lower(as_term(0)): as_term(0)}
    ordered = sorted(exponents.items(), key=lambda pair: not pair[1].is_random)
    pairs = [(a, b) for n, (x, a) in enumerate(ordered) for y, b in ordered[n:] if x + y in wholes]

    def steps(script: Script) -> Proof | None:
        laws = [exp_of_sum(script, first + second, first, second) for first, second in pairs]
        laws += [averaged(script, law) for law in laws if law.is_random]
        return script.finish(*goal.hypotheses, *laws, effort=REWRITING)

    return planned(search, steps)(goal) if pairs else None


@rule(lambda goal: len(_calls(goal, LOG)) > 1, cost=475, needs="suggestions")
def laws_of_logarithms(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """Each logarithm becomes a sum over the factors of its argument: log(a/(1 + a)) = log a − log(1 + a)."""

    def steps(script: Script) -> Proof | None:
        calls = _calls(goal, LOG)[: budgets.MAX_CALLS]
        laws = [law for call in calls for law in _expanded(script, call.arguments[0])]
        return script.finish(*goal.hypotheses, *laws, effort=ALGEBRA) if laws else None

    return planned(search, steps)(goal)


def _expanded(script: Script, argument: Term) -> list[Proposition]:
    factors = _factors(script.goal, argument)
    if len(factors) < 2 and all(times == 1 and not find(Call, factor) for factor, times in factors):
        return []
    roots = [factor for factor, _ in factors if isinstance(factor, Call) and factor.primitive is SQRT]
    laws, sides = [_log_of_product(script, root, root) for root in roots], [argument, as_term(1)]
    for factor, times in factors:  # argument × the factors below = the factors above
        for _ in range(abs(times)):
            laws.append(_log_of_product(script, sides[times > 0], factor))
            sides[times > 0] *= factor
    return [*laws, script.show(LOG(sides[0]).equals(LOG(sides[1])), effort=ALGEBRA)]


def _log_of_product(script: Script, first: Term, second: Term) -> Proposition:
    law = LOG(first * second).equals(LOG(first) + LOG(second))

    def steps(inner: Script) -> Proof | None:
        inner.cite("characterisation at", LOG(first), second, effort=ALGEBRA)
        return inner.closed_by(by_instance(inner.search, law, {}))

    return script.plan(law, steps)


def _factors(goal: Goal, term: Term) -> list[tuple[Term, int]]:
    """The positive factors of a term, as a rational function of what is not arithmetic, each with its power."""
    nf = goal.checker().nf
    number, factors = _rational(term).factors()
    written = [(TermWriter(nf, goal.parts).polynomial(factor), times) for factor, times in factors]
    found = [(-own if has_sign(nf, nf.lower(-own), ">", ()) else own, times) for own, times in written]
    for whole, sign in ((abs(number.numerator), 1), (number.denominator, -1)):
        found += (
            [(as_term(int(prime)), sign * times) for prime, times in fmpz(whole).factor()] if whole < 10**12 else []
        )
    return found


def _rational(term: Term) -> Coefficient:
    match term:
        case _ if (value := constant_value(term)) is not None:
            return Coefficient.of(value)
        case Named(value=inner):
            return _rational(inner)
        case Add(left, right):
            return _rational(left) + _rational(right)
        case Negative(operand):
            return -_rational(operand)
        case Mul(left, right) if left.is_scalar:
            return _rational(left) * _rational(right)
        case Quotient(numerator, denominator) if _rational(denominator):
            return _rational(numerator) / _rational(denominator)
        case Power(base, Number(exponent)) if exponent.denominator == 1 and 0 < exponent <= budgets.MAX_CALLS:
            return _rational(base) ** int(exponent)
    return unknown(Atom("symbol", node=term))
