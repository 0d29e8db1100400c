"""Solving one group of unknowns: guess each in turn, and fit it to the constraints in which it is the last."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from sgdcheck.language.analysis.relations import is_equation
from sgdcheck.language.model import Family, Function, Source
from sgdcheck.language.terms import Proposition, Symbol
from sgdcheck.numerics.exact.building import moves, oracles, plain, proposals
from sgdcheck.numerics.exact.building.boxes import widen_box
from sgdcheck.numerics.exact.building.choices import EVEN_TAPES, Blueprint, ChoiceKey, Choices
from sgdcheck.numerics.exact.building.hints import rules_of, stationary_points, wishes_for
from sgdcheck.numerics.exact.building.placement import Placer
from sgdcheck.numerics.exact.building.proposals import Growth
from sgdcheck.numerics.exact.errors import NoValue
from sgdcheck.numerics.exact.evaluation.evaluator import Budget, Evaluator
from sgdcheck.numerics.exact.evaluation.truth import holds
from sgdcheck.numerics.exact.instance import Instance
from sgdcheck.numerics.problem.groups import Group
from sgdcheck.numerics.problem.order import order_of
from sgdcheck.numerics.problem.unknowns import Unknown, dependencies, is_integer, unknowns_in

ATTEMPTS = 6
_BUDGET = Budget(outcomes=5000, work=30_000)
_PLAIN_TAPE = EVEN_TAPES[0]
"""Its choices make no bound tight, so a constant that may be 1 stays 1 and does not fall to 0."""


@dataclass(frozen=True)
class Attempt:
    number: int = 0
    postponed: tuple[Unknown, ...] = ()
    plain: bool = False


@dataclass(frozen=True)
class Solution:
    """An instance of a group, or else the constraint that was not met and why."""

    instance: Instance | None
    attempt: Attempt
    made: dict[ChoiceKey, tuple[int, int]] = field(default_factory=dict)
    unmet: Proposition | None = None
    why: str = ""
    work: int = 0


def solve(group: Group, sizes: Instance, growth_of: dict[Unknown, Growth], blueprint: Blueprint) -> Solution:
    """After a failure, the next attempt guesses afresh, and may leave another unknown of that constraint until last."""
    known = dict(blueprint.attempts).get(group)
    attempt = known if isinstance(known, Attempt) else Attempt(plain=blueprint.plain)
    work = 0
    while True:
        solver = _Solver(group, sizes, growth_of, blueprint, attempt)
        solution = solver.run()
        work += solver.evaluator.work
        solution = replace(solution, work=work)
        is_last = known or attempt.number + 1 == ATTEMPTS or work > _BUDGET.work or not group.constraints
        if solution.instance is not None or is_last:
            return solution
        fixed = {*group.sizes, *(symbol for symbol, _ in blueprint.pinned)}
        if solution.unmet is not None and fixed.issuperset(unknowns_in(solution.unmet)):
            return solution
        postponed = attempt.postponed
        chooser = Choices(blueprint.tape, attempt.number).about("postpone")
        involved = [] if solution.unmet is None else _involved(group, solution.unmet)
        if (attempt.number >= 1 or chooser.one_in(3)) and len(involved) > 1:
            late = chooser.one_of(involved)
            kept = () if chooser.below(2) else tuple(own for own in postponed if own is not late)
            postponed = () if chooser.one_in(3) else (*kept, late)
        attempt = replace(attempt, number=attempt.number + 1, postponed=postponed)


def _involved(group: Group, unmet: Proposition) -> list[Unknown]:
    """Its own unknowns, and those of the equations that have already bent one of them."""
    own = [unknown for unknown in group.unknowns if unknown in dependencies(unmet)]
    bending = [found for found in group.constraints if is_equation(found) and not dependencies(found).isdisjoint(own)]
    return [unknown for unknown in group.unknowns if any(unknown in dependencies(found) for found in (unmet, *bending))]


@lru_cache(maxsize=4096)
def _needs(group: Group, constraint: Proposition) -> frozenset[object]:
    """Its unknowns, and those of the terms that stand for an oracle or a family in it."""
    needed = set(dependencies(constraint))
    for _ in range(2):
        for unknown in group.unknowns:
            if unknown in needed and isinstance(unknown, Source) and unknown.oracle:
                reading = oracles.read(unknown, group)
                exact = [bound for bound in reading.bounds if bound.operator == "="]
                terms = [*filter(None, reading.means), *(g for likely in reading.likely_means for g in likely), *exact]
                needed.update(used for term in terms for used in dependencies(term))
            elif unknown in needed and unknown in rules_of(group):
                needed |= dependencies(rules_of(group)[unknown].assumption)
    return frozenset(needed)


@lru_cache(maxsize=4096)
def _schedule(group: Group, order: tuple[Unknown, ...], hinted: bool) -> dict[Unknown, list[Proposition]]:
    """The constraints in which each unknown is the last."""
    built_in = [rule.assumption for rule in rules_of(group).values()]
    waiting: dict[Unknown, list[Proposition]] = {unknown: [] for unknown in order}
    for constraint in (*(stationary_points(group) if hinted else ()), *group.constraints):
        last = next((unknown for unknown in reversed(order) if unknown in _needs(group, constraint)), None)
        if last is not None and constraint not in built_in:
            waiting[last].append(constraint)
    return waiting


class _Solver:
    def __init__(
        self, group: Group, sizes: Instance, growth_of: dict[Unknown, Growth], blueprint: Blueprint, attempt: Attempt
    ) -> None:
        self.group, self.growth_of, self.blueprint, self.attempt = group, growth_of, blueprint, attempt
        self.instance = sizes.copy()
        tape = _PLAIN_TAPE if attempt.plain else blueprint.tape
        positions: dict[object, int] = dict(zip(group.unknowns, group.positions, strict=True))
        self.choices = Choices(tape, attempt.number, dict(blueprint.changed), blueprint.stretched, positions)
        self.evaluator = Evaluator(self.instance, group.constraints, _BUDGET)
        all_tight = bool(group.constraints) and self.choices.about("tight").below(3) == 0
        self.placer = Placer(self.evaluator, attempt.number == ATTEMPTS - 1, all_tight)
        self.by_construction = [rule.assumption for rule in rules_of(group).values()]
        self.suspects: list[Proposition] = []

    def run(self) -> Solution:
        try:
            is_solved = self._place_all() and (self.attempt.plain or self._add_noise()) and self._recheck()
        except (NoValue, RecursionError) as error:
            return Solution(None, self.attempt, unmet=next(iter(self.suspects), None), why=str(error))
        if is_solved:
            return Solution(self.instance, self.attempt, self.choices.made)
        return self._failure()

    def _failure(self) -> Solution:
        for constraint in self.suspects:
            try:
                if not holds(self.evaluator, constraint):
                    return Solution(None, self.attempt, unmet=constraint)
            except NoValue as error:
                return Solution(None, self.attempt, unmet=constraint, why=str(error))
        return Solution(None, self.attempt)

    def _place_all(self) -> bool:
        has_both = len({is_integer(unknown) for unknown in self.group.unknowns}) == 2
        integers_last = has_both and not self.attempt.plain and self.choices.about("order").one_in(2)
        order = order_of(self.group, integers_last, self.attempt.postponed)
        pinned = tuple(symbol for symbol, _ in self.blueprint.pinned)
        order = (*pinned, *(unknown for unknown in order if unknown not in pinned))
        # A minimiser over a set may lie on its boundary, where the gradient does not vanish.
        has_set = any(isinstance(unknown, Symbol) and unknown.kind == "convex set" for unknown in order)
        on_boundary = has_set and not self.attempt.plain and self.choices.about("boundary").one_in(2)
        hinted = self.attempt.number != ATTEMPTS - 2 and not on_boundary
        for unknown, constraints in _schedule(self.group, order, hinted).items():
            self.suspects = constraints
            if not (self.attempt.plain and self._propose_plainly(unknown)):
                self._propose(unknown, any(map(is_equation, constraints)))
            if isinstance(unknown, Family) and (rule := rules_of(self.group).get(unknown)):
                self.instance.rules[unknown] = rule.formula
                members = self.instance.members[unknown]
                self.instance.members[unknown] = {key: members[key] for key in members if key[0] < rule.first}
            if constraints and not self._place(unknown, constraints):
                return False
        return True

    def _propose(self, unknown: Unknown, has_equations: bool) -> None:
        evaluator, choices, instance = self.evaluator, self.choices, self.instance
        if isinstance(unknown, Symbol):
            instance.values[unknown] = self._value_for(unknown)
        elif isinstance(unknown, Function):
            wishes = wishes_for(unknown, self.group)
            instance.functions[unknown] = proposals.propose_functions(evaluator, choices, unknown, wishes)
        elif isinstance(unknown, Source) and unknown.oracle:
            instance.oracles[unknown] = oracles.first_oracle(evaluator, choices, unknown, self.group)
        elif isinstance(unknown, Source):
            instance.laws[unknown] = proposals.propose_law(evaluator, choices, unknown, has_equations)
        elif self.growth_of.get(unknown, "free") != "free":
            keys = [indices for indices, _ in proposals.members_of(evaluator, unknown)]
            instance.members[unknown] = {key: Fraction(1 + choices.about(unknown, key).below(4)) for key in keys}
        else:
            instance.members[unknown] = proposals.propose_members(evaluator, choices, unknown)

    def _propose_plainly(self, unknown: Unknown) -> bool:
        """False for an integer or an oracle, whose usual first guess is plain enough."""
        evaluator, instance, flat = self.evaluator, self.instance, self.attempt.number % 2 == 1
        if is_integer(unknown) or (isinstance(unknown, Source) and unknown.oracle):
            return False
        if isinstance(unknown, Symbol):
            instance.values[unknown] = plain.plain_value(proposals.array_shape(evaluator, unknown.shape, {}))
        elif isinstance(unknown, Family):
            instance.members[unknown] = {
                indices: plain.plain_value(proposals.array_shape(evaluator, unknown.slot.shape, scope))
                for indices, scope in proposals.members_of(evaluator, unknown)
            }
        elif isinstance(unknown, Function):
            members = proposals.function_members(evaluator, unknown)
            instance.functions[unknown] = {key: plain.plain_function(size, shape, flat) for key, size, shape in members}
        else:
            shapes = [proposals.array_shape(evaluator, slot.shape, {}) for slot in unknown.slots]
            instance.laws[unknown] = plain.plain_law(unknown, shapes, flat)
        return True

    def _value_for(self, symbol: Symbol) -> proposals.Guess:
        pinned = dict(self.blueprint.pinned)
        if symbol in pinned:
            return Fraction(pinned[symbol])
        chooser = self.choices.about(symbol)
        if symbol.is_integer:
            return proposals.propose_integer(chooser, self.growth_of[symbol], self.blueprint.level)
        shape = proposals.array_shape(self.evaluator, symbol.shape, {})
        if shape and self.group.constraints and self.choices.about("coincide").one_in(8):
            chooser = self.choices.about("coinciding", len(shape))
        value = proposals.propose_value(chooser, symbol.kind, shape, self.instance.samples)
        if shape:
            return value * (proposals.scale(self.choices, symbol) * chooser.stretch())
        return value * chooser.stretch() if symbol.kind == "real" and value else value

    def _place(self, unknown: Unknown, constraints: list[Proposition]) -> bool:
        placer, instance = self.placer, self.instance
        chooser = self.choices.about(unknown, "place")
        if isinstance(unknown, Family):
            return placer.place_members(unknown, constraints, chooser)
        if isinstance(unknown, Function):
            return placer.place(moves.function_moves(instance, unknown), constraints, chooser)
        if isinstance(unknown, Source):
            return (
                placer.hold(constraints)
                if unknown.oracle
                else placer.place(moves.law_moves(instance, unknown), constraints, chooser)
            )
        if unknown.kind == "convex set":
            widen_box(self.evaluator, unknown, constraints)
            return placer.hold(constraints)
        if unknown in dict(self.blueprint.pinned) or (unknown.sort != "real" and placer.hold(constraints)):
            return placer.hold(constraints)
        if (equation := placer.defined_by(unknown, constraints)) is not None:
            self.by_construction.append(equation)
            return placer.hold([constraint for constraint in constraints if constraint is not equation])
        return unknown.kind != "sample" and placer.place(moves.symbol_moves(instance, unknown), constraints, chooser)

    def _add_noise(self) -> bool:
        for source, quiet in list(self.instance.oracles.items()):
            self.suspects = [own for own in self.group.constraints if source in _needs(self.group, own)]
            for oracle in (*oracles.noisier(self.evaluator, self.choices, source, self.group), quiet):
                self.instance.oracles[source] = replace(oracle)
                self.evaluator.forget(source)
                if self.placer.hold(self.suspects):
                    break
        return True

    def _recheck(self) -> bool:
        """Every constraint, on the final instance, by an evaluator that remembers nothing of the search."""
        fresh = Evaluator(self.instance, self.group.constraints, _BUDGET)
        self.suspects = [own for own in self.group.constraints if own not in self.by_construction]
        return all(holds(fresh, constraint) for constraint in self.suspects)
