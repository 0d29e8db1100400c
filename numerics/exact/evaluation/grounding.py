"""Turning "for all indices" into finitely many cases: the first few of a range without end, and one for the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import ceil, floor

from sgdcheck.language.analysis.relations import mirrored
from sgdcheck.language.model import Iterate
from sgdcheck.language.propositions import ForAll, conjuncts, quantify
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term
from sgdcheck.language.traversal import step_at, substitute
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.settled import Later, later_times, required_shift, sound
from sgdcheck.numerics.exact.evaluation.tensors import from_number, integer

_WIDENINGS = (0, 1, 4, 32)
_LOW, _HIGH = Symbol("<low>"), Symbol("<high>")


@dataclass(frozen=True)
class Case:
    """If it is not exact it says more than the original, so that its failure shows nothing.

    Any case that `instead` gives will do as well, provided that what it `requires` holds in its scope.
    """

    proposition: Proposition
    scope: Scope
    is_exact: bool = True
    instead: Callable[[], list[Case]] = list
    requires: tuple[Proposition, ...] = ()


def ground(evaluator: Evaluator, proposition: Proposition, scope: Scope, is_exact: bool = True) -> Iterator[Case]:
    """Cases with no quantifier over integers or samples, which together imply the proposition."""
    for part in _parts(proposition):
        variable = _next_variable(part) if isinstance(part, ForAll) else None
        if variable is None or not isinstance(part, ForAll):
            yield Case(part, scope, is_exact)
            continue
        low, high = _range(evaluator, part, variable, scope)
        if low is None:
            real = Symbol(variable.name, "real")
            widened = substitute(_without(part, variable), {variable: real})
            yield from ground(evaluator, quantify((real,), (), sound(widened)), scope, False)
            continue
        later = None
        if high is None:
            later = later_times(evaluator.instance, part, variable, low)
            high = later.start - 1
        evaluator.spend(max(0, high - low))
        for value in range(low, high + 1):
            yield from ground(evaluator, _without(part, variable), {**scope, variable: integer(value)}, is_exact)
        if later is not None:
            yield from _later_cases(evaluator, later, variable, scope)


def _later_cases(evaluator: Evaluator, later: Later, time: Symbol, scope: Scope) -> Iterator[Case]:
    for case in ground(evaluator, later.proposition, scope, False):
        can_be_confined = later.states and case.proposition is later.proposition
        yield replace(case, instead=partial(_confined, evaluator, later, time, scope)) if can_be_confined else case


_parts = lru_cache(maxsize=4096)(conjuncts)


@lru_cache(maxsize=4096)
def _next_variable(claim: ForAll) -> Symbol | None:
    return next((variable for variable in claim.variables if variable.sort in ("integer", "sample")), None)


@lru_cache(maxsize=4096)
def _bounds(claim: ForAll, variable: Symbol) -> dict[Proposition, tuple[str, Term]]:
    """The premises that compare the variable with something already known."""
    found: dict[Proposition, tuple[str, Term]] = {}
    for premise in claim.premises:
        if isinstance(premise, Relation) and premise.operator != "!=":
            for turned in (premise, mirrored(premise)):
                if turned.left is variable and set(claim.variables).isdisjoint(turned.right.free_symbols):
                    found[premise] = (turned.operator, turned.right)
    return found


@lru_cache(maxsize=4096)
def _without(claim: ForAll, variable: Symbol) -> Proposition:
    """What is left once the variable has a value within its bounds."""
    used = _bounds(claim, variable) if _has_floor(claim, variable) else {}
    premises = tuple(premise for premise in claim.premises if premise not in used)
    return quantify(tuple(other for other in claim.variables if other is not variable), premises, claim.body)


def _has_floor(claim: ForAll, variable: Symbol) -> bool:
    operators = (operator for operator, _ in _bounds(claim, variable).values())
    return variable.kind != "integer" or any(operator in (">=", ">", "=") for operator in operators)


def _range(evaluator: Evaluator, claim: ForAll, variable: Symbol, scope: Scope) -> tuple[int | None, int | None]:
    if variable.kind == "sample":
        return 1, evaluator.instance.samples
    lows, highs = [], []
    for operator, other in _bounds(claim, variable).values():
        value = evaluator.value(other, scope)
        if type(value.data) is not int:
            raise OutOfReach(f"the range of {variable} is not known exactly")
        end = value.number()
        lows += [int(floor(end)) + 1] if operator == ">" else [int(ceil(end))] if operator in (">=", "=") else []
        highs += [int(ceil(end)) - 1] if operator == "<" else [int(floor(end))] if operator in ("<=", "=") else []
    return max(lows, default=0 if variable.kind == "index" else None), min(highs, default=None)


def _confined(evaluator: Evaluator, later: Later, time: Symbol, scope: Scope) -> list[Case]:
    """Cases for a claim that holds at the iterates but not at every state, such as a bound on a growing gradient.

    A scalar state is confined to an interval, which one step must be shown to preserve.
    """
    iterate = next(iter(later.states))
    if (
        len(later.states) > 1
        or not isinstance(iterate, Iterate)
        or evaluator.dimensions(iterate.shape, scope) != (1, 1)
    ):
        return []
    cases = []
    for bound in _stays_inside(iterate, time):
        step = later_times(evaluator.instance, bound, time, max(later.start, _first_full_step(iterate, time)))
        if not set(step.states) <= {iterate}:
            return []
        cases.append(_within(step.proposition, tuple(step.states.values())))
    times = range(later.start, step.start + 1)
    values = [evaluator.value(iterate, {**scope, time: integer(now)}) for now in times]
    if any(value.bound is None for value in values):
        return []
    reached = [entry for value in values for entry in value.objects().flat]
    claim = _within(later.proposition, tuple(later.states.values()))
    intervals = ((min(reached) - room, max(reached) + room) for room in _WIDENINGS)
    scopes = ({**scope, _LOW: from_number(low), _HIGH: from_number(high)} for low, high in intervals)
    return [Case(claim, inner, False, requires=tuple(cases)) for inner in scopes]


def _first_full_step(iterate: Iterate, time: Symbol) -> int:
    return iterate.recurrence.first_step - 1 - required_shift(iterate.time, time)


def _only_entry(term: Term) -> Term:
    return term.entry(*[1] * len(term.shape.sizes)) if term.shape.sizes else term


@lru_cache(maxsize=256)
def _stays_inside(iterate: Iterate, time: Symbol) -> tuple[ForAll, ForAll]:
    following = _only_entry(step_at(iterate.recurrence, iterate.which, iterate.time + 1))
    return ForAll((time,), (), following >= _LOW), ForAll((time,), (), following <= _HIGH)


@lru_cache(maxsize=1024)
def _within(claim: Proposition, states: tuple[Symbol, ...]) -> Proposition:
    bounds = tuple(bound for state in states for bound in (_only_entry(state) >= _LOW, _only_entry(state) <= _HIGH))
    return ForAll(claim.variables, claim.premises + bounds, claim.body) if isinstance(claim, ForAll) else claim
