"""Large instances that meet a statement's assumptions: first the sizes, then random data, then the constants."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from sgdcheck.language.conditions import conditions
from sgdcheck.language.model import Apply, Draw, Family, Member
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import unwrapped
from sgdcheck.language.terms import Proposition, Relation, Symbol
from sgdcheck.numerics.montecarlo.errors import Unsuitable
from sgdcheck.numerics.montecarlo.expectations import is_exact
from sgdcheck.numerics.montecarlo.oracles import assumed_means
from sgdcheck.numerics.montecarlo.random_data import RandomData
from sgdcheck.numerics.montecarlo.requirements import Requirement, restate
from sgdcheck.numerics.montecarlo.scope import Budget, Scope
from sgdcheck.numerics.montecarlo.sizes import Scale, SizeSearch, is_about_integers
from sgdcheck.numerics.montecarlo.solving import is_met, moves_for, rescalings, shift_of, solve, tune
from sgdcheck.numerics.montecarlo.tables import LargeInstance
from sgdcheck.numerics.problem.groups import problem_of
from sgdcheck.numerics.problem.order import order_of
from sgdcheck.numerics.problem.unknowns import is_real_scalar


def _mentions_data(requirement: Requirement) -> bool:
    return any(
        isinstance(node, Draw | Apply | Member) or (isinstance(node, Symbol) and not node.is_scalar)
        for node in requirement.nodes
    )


def _compared_directly(requirements: Sequence[Requirement]) -> list[Node]:
    """The symbols, families and sources that are by themselves one side of an inequality."""
    found: list[Node] = []
    for relation in (requirement.relation for requirement in requirements if not requirement.is_equation):
        for side in map(unwrapped, (relation.left, relation.right)):
            found.append(side.family if isinstance(side, Member) else side.source if isinstance(side, Draw) else side)
    return found


class Builder:
    """What can be worked out once about a statement, for instances of any size."""

    def __init__(self, conclusion: Relation, assumptions: Sequence[Proposition]) -> None:
        # The other conditions show in sampling, as values that are undefined.
        defined = [part for part in conditions(conclusion) if isinstance(part, Relation) and not part.is_random]
        problem = problem_of(conclusion, (*assumptions, *filter(is_exact, defined)))
        self.means, self.roles = assumed_means(assumptions), problem.roles
        restated = (requirement for fact in problem.constraints for requirement in restate(fact, self.means))
        self.requirements = list(dict.fromkeys(restated))
        helpers = (symbol for requirement in self.requirements for symbol in requirement.free_symbols)
        self.unknowns = list(dict.fromkeys((*problem.unknowns, *helpers)))
        self.on_integers = [requirement for requirement in self.requirements if is_about_integers(requirement)]
        self.on_reals = [requirement for requirement in self.requirements if requirement not in self.on_integers]
        self.on_data = [requirement for requirement in self.on_reals if _mentions_data(requirement)]
        order = (*self.unknowns[len(problem.unknowns) :], *(u for group in problem.groups for u in order_of(group)))
        self.scalars = [unknown for unknown in order if isinstance(unknown, Symbol) and is_real_scalar(unknown)]

    def sizes_of(self, instance: LargeInstance) -> dict[str, int]:
        """The integers of an instance. A family of them is shown by its greatest member."""
        sizes = {}
        for unknown in self.roles:
            if isinstance(unknown, Symbol):
                sizes[unknown.name] = int(instance.values[unknown].item())
            elif isinstance(unknown, Family):
                sizes[unknown.slot.name] = int(instance.tables[unknown].entries.max())
        return sizes

    def build(self, scale: Scale, seed: Sequence[int], budget: Budget) -> Scope:
        """A scope over a new instance. Every requirement has been checked on it."""
        with suppress(Unsuitable):
            return self._attempt(scale, seed, budget, plain=False)
        return self._attempt(scale, seed, budget, plain=True)

    def _attempt(self, scale: Scale, seed: Sequence[int], budget: Budget, plain: bool) -> Scope:
        instance = SizeSearch(self.roles, self.on_integers, budget).run(scale)
        instance.oracle_means = self.means
        parallel = any(requirement.probes for requirement in self.requirements)
        data = RandomData(
            Scope(instance, budget), np.random.default_rng(seed), _compared_directly(self.on_reals), plain, parallel
        )
        data.fill(self.unknowns)
        self._solve_equations([r for r in self.on_reals if self._decided_by(r) is None], instance, budget)
        self._choose_scalars(instance, budget)
        scope = Scope(instance, budget)
        unmet = [requirement for requirement in self.requirements if not is_met(requirement, scope)]
        if not unmet:
            return scope
        self._repair(unmet, instance, budget)
        scope = Scope(instance, budget)
        for requirement in self.requirements:
            if not is_met(requirement, scope):
                raise Unsuitable(f"no large instance was found on which {requirement.relation}")
        return scope

    def _decided_by(self, requirement: Requirement) -> Symbol | None:
        """The last scalar to be chosen that a requirement uses. An equation of vectors is solved for a vector."""
        if requirement.is_equation and not requirement.relation.left.is_scalar:
            return None
        return next((symbol for symbol in reversed(self.scalars) if symbol in requirement.free_symbols), None)

    def _solve_equations(self, requirements: Sequence[Requirement], instance: LargeInstance, budget: Budget) -> None:
        """Each is solved for something of its own, if there is enough."""
        used: list[object] = []
        for requirement in requirements:
            if requirement.is_equation and not is_met(requirement, Scope(instance, budget)):
                moves = sorted(moves_for(requirement, instance), key=lambda move: move.target in used)
                used += [next((move.target for move in moves if solve(requirement, move, instance, budget)), None)]

    def _choose_scalars(self, instance: LargeInstance, budget: Budget) -> None:
        scope = Scope(instance, budget)
        for symbol in self.scalars:
            own = [requirement for requirement in self.on_reals if self._decided_by(requirement) is symbol]
            if equations := [requirement for requirement in own if requirement.is_equation]:
                solve(equations[0], shift_of(symbol, instance), instance, budget)
            elif own:
                tune(symbol, own, [requirement for requirement in own if requirement in self.on_data], scope)
            # Binding the new value keeps all that was computed without it.
            scope = scope.bind({symbol: instance.values[symbol]})

    def _repair(self, unmet: Sequence[Requirement], instance: LargeInstance, budget: Budget) -> None:
        """Try each scalar of an unmet inequality, with all the others as they now are; then the scale of its data."""
        self._solve_equations(unmet, instance, budget)
        for requirement in unmet:
            for symbol in (symbol for symbol in self.scalars if symbol in requirement.free_symbols):
                scope = Scope(instance, budget)
                own = [other for other in self.on_reals if symbol in other.free_symbols]
                if not any(other.is_equation for other in own) and not is_met(requirement, scope):
                    tune(symbol, own, [requirement], scope)
            if not is_met(requirement, Scope(instance, budget)):
                any(is_met(requirement, Scope(instance, budget)) for _ in rescalings(requirement, instance))
        self._solve_equations(self.on_reals, instance, budget)
