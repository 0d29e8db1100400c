"""Turning "for all indices" into finitely many cases: the first few of a range without end, and one for the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import ceil, floor

from sgdcheck.language.analysis.relations import mirrored
from sgdcheck.language.model import Iterate, Recurrence
from sgdcheck.language.propositions import ForAll, conjuncts, quantify
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, as_term
from sgdcheck.language.traversal import find, step_at, substitute
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.later_times import Later, later_times, required_shift, sound
from sgdcheck.numerics.exact.evaluation.tensors import from_number, integer
from sgdcheck.numerics.exact.instance import Instance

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
    instead: Callable[[], Iterable[Case]] = list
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
        yield replace(case, instead=partial(_narrower, evaluator, later, time, case)) if later.states else case


def _narrower(evaluator: Evaluator, later: Later, time: Symbol, case: Case) -> Iterator[Case]:
    """For a claim that holds at the iterates but not at every state, such as a bound on a growing gradient."""
    yield from _at_rest(evaluator.instance, later, case)
    if case.proposition is later.proposition:
        yield from _confined(evaluator, later, time, case.scope)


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


def _at_rest(instance: Instance, later: Later, case: Case) -> Iterator[Case]:
    """The claim at the starting values alone. It requires, by induction, that no sequence ever leaves them."""
    requires: list[Proposition] = []
    pending, bound = list(later.states), set(case.proposition.binds)
    recurrences: set[Recurrence] = set()
    while pending:
        state = pending.pop()
        if not isinstance(state, Iterate) or not bound.isdisjoint(state.recurrence.free_symbols):
            return
        if (recurrence := state.recurrence) in recurrences:
            continue
        recurrences.add(recurrence)
        for which, (start, *_) in enumerate(recurrence.starts):
            if start.is_random or (step := _stays_at_start(instance, recurrence, which)) is None:
                return
            early = [Iterate(recurrence, which, as_term(now)) for now in range(recurrence.first, step.start)]
            requires += [*(value.equals(start) for value in early), _at_start(step.proposition, step)]
            pending += step.states
    yield Case(_at_start(case.proposition, later), case.scope, False, requires=tuple(requires))


def _stays_at_start(instance: Instance, recurrence: Recurrence, which: int) -> Later | None:
    """The step of the induction, if every state that it assumes at rest is computed before this one."""
    time, following = recurrence.time, step_at(recurrence, which, recurrence.time)
    earlier = {state: _start_of(state) for state in find(Iterate, following) if state.recurrence is recurrence}
    stays = ForAll((time,), (), substitute(following, earlier).equals(recurrence.starts[which][0]))
    try:
        step = later_times(instance, stays, time, recurrence.first_step + 1)
    except OutOfReach:
        return None
    for state in step.states:
        if not isinstance(state, Iterate):
            return None
        if required_shift(state.time, time) > (0 if state.recurrence in find(Recurrence, *recurrence.steps) else -1):
            return None
    return step


def _start_of(iterate: Iterate) -> Term:
    return iterate.recurrence.starts[iterate.which][0]


def _at_start(claim: Proposition, later: Later) -> Proposition:
    """With the first value of its sequence for each arbitrary state."""
    starts = {symbol: _start_of(state) for state, symbol in later.states.items() if isinstance(state, Iterate)}
    if not isinstance(claim, ForAll):
        return claim
    others = tuple(variable for variable in claim.variables if variable not in starts)
    return substitute(quantify(others, claim.premises, claim.body), starts)


def _confined(evaluator: Evaluator, later: Later, time: Symbol, scope: Scope) -> list[Case]:
    """A scalar state is confined to an interval, which one step must be shown to preserve."""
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
