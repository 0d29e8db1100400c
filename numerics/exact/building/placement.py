"""Changing one unknown until the constraints that wait on it hold."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from sgdcheck.language.analysis.relations import is_equation
from sgdcheck.language.model import Family
from sgdcheck.language.terms import Proposition, Relation, Symbol
from sgdcheck.numerics.exact.building.choices import Chooser
from sgdcheck.numerics.exact.building.line_search import LineSearch, square_root
from sgdcheck.numerics.exact.building.moves import Direction, Moves, member_moves
from sgdcheck.numerics.exact.errors import NoValue, TooMuchWork
from sgdcheck.numerics.exact.evaluation import entries, linear
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator
from sgdcheck.numerics.exact.evaluation.grounding import Case, ground
from sgdcheck.numerics.exact.evaluation.margins import Margin, all_hold
from sgdcheck.numerics.exact.evaluation.truth import case_margins, margins
from sgdcheck.numerics.exact.instance import Array, Indices, Irrational, listed

Constraint = Proposition | Case
_MOST_DIRECTIONS = 80


def _is_equation(constraint: Constraint) -> bool:
    return is_equation(constraint.proposition if isinstance(constraint, Case) else constraint)


class Placer:
    """`desperate` allows a change that makes an unknown zero, which meets many constraints and tests little.

    With `all_tight` every constant goes to a boundary, where a constant that is slightly wrong shows.
    """

    def __init__(self, evaluator: Evaluator, desperate: bool, all_tight: bool) -> None:
        self.evaluator, self.desperate, self.all_tight = evaluator, desperate, all_tight

    def margins(self, constraint: Constraint) -> list[Margin] | None:
        try:
            if isinstance(constraint, Case):
                return case_margins(self.evaluator, constraint)
            return list(margins(self.evaluator, constraint, {}))
        except TooMuchWork:
            raise
        except NoValue:
            return None

    def hold(self, constraints: Sequence[Constraint]) -> bool:
        return all((found := self.margins(constraint)) is not None and all_hold(found) for constraint in constraints)

    def _store(self, moves: Moves, coordinates: Array) -> None:
        moves.store(coordinates)
        self.evaluator.forget(moves.unknown)
        self.evaluator.spend(len(coordinates) // 4)

    def place(self, moves: Moves, constraints: Sequence[Constraint], chooser: Chooser) -> bool:
        """False leaves the unknown as it was."""
        equations = [constraint for constraint in constraints if _is_equation(constraint)]
        if moves.is_scalar:
            done = self._place_scalar(moves, constraints, chooser, bool(equations))
        else:
            origin = moves.origin if self.hold(equations) else self._solved(moves, equations, constraints)
            done = origin is not None and self._adjusted(moves, origin, constraints, chooser, len(equations))
        if not done:
            self._store(moves, moves.origin)
        return done

    def _place_scalar(self, moves: Moves, constraints: Sequence[Constraint], chooser: Chooser, exact: bool) -> bool:
        tight = not moves.is_whole and (self.all_tight or chooser.below(2) == 0)
        if self._along(moves, moves.origin * 0, np.array([Fraction(1)]), constraints, chooser, tight):
            return True
        return exact and not moves.is_whole and self._solved_exactly(moves, constraints)

    def _along(
        self,
        moves: Moves,
        base: Array,
        direction: Array,
        constraints: Sequence[Constraint],
        chooser: Chooser,
        tight: bool,
    ) -> bool:
        """Search the line `base + number * direction`, on which the present value of a non-scalar has the number 1."""
        stored: list[Fraction] = []

        def probe(number: Fraction, which: Sequence[int]) -> list[list[Margin] | None]:
            if stored != [number]:
                stored[:] = [number]
                self._store(moves, _moved(base, direction, number))
            return [self.margins(constraints[place]) for place in which]

        avoid_zero = not (moves.is_scalar or self.desperate or base.any())
        search = LineSearch(probe, len(constraints), moves.is_whole, avoid_zero)
        return search.choose(moves.origin[0] if moves.is_scalar else Fraction(1), chooser, tight) is not None

    def _adjusted(
        self, moves: Moves, origin: Array, constraints: Sequence[Constraint], chooser: Chooser, fixed: int
    ) -> bool:
        """Meet the inequalities by a shift or a scaling, and now and then make them tight."""
        are_met = self.hold(constraints)
        if are_met and (fixed == len(constraints) or not chooser.one_in(3)):
            return True
        shifts = [_along_coordinates(_ones(origin), shift) for shift in moves.shifts]
        scalings = [_along_coordinates(origin, own) for own in moves.scalable]
        lines = scalings + shifts if are_met or chooser.below(2) else shifts + scalings
        tight = are_met or not chooser.one_in(3)
        for direction in lines[:1] if are_met else lines:
            if direction.any() and self._along(moves, origin - direction, direction, constraints, chooser, tight):
                return True
        if are_met:
            self._store(moves, origin)
        return are_met

    def _residual(self, equations: Sequence[Constraint]) -> dict[object, fmpq] | None:
        residual: dict[object, fmpq] = {}
        for number, equation in enumerate(equations):
            found = self.margins(equation)
            if found is None or any(margin.value.bound is None for margin in found):
                return None
            for place, margin in enumerate(found):
                values = enumerate(margin.value.objects().flat if margin.comparison == "=" else ())
                residual.update({(number, margin.label or place, entry): value for entry, value in values})
        return residual

    def _solved(self, moves: Moves, equations: Sequence[Constraint], constraints: Sequence[Constraint]) -> Array | None:
        """Coordinates that meet the equations, if they are affine in some family; best, the inequalities too."""
        start = self._residual(equations)
        if start is None:
            return None
        ones, origin = _ones(moves.origin), moves.origin
        spans = [[_along_coordinates(origin, own)] for own in moves.scalable]
        spans += [[_along_coordinates(ones, own) for own in family[:_MOST_DIRECTIONS]] for family in moves.families]
        fallback = None
        for number, span in enumerate(spans):
            found = self._solved_in(moves, span, start, equations)
            if found is None or (number < len(moves.scalable) and not found[moves.scalable[number]].any()):
                continue
            self._store(moves, found)
            if self.hold(equations):
                if self.hold(constraints):
                    return found
                fallback = found if fallback is None else fallback
        if fallback is not None:
            self._store(moves, fallback)
        return fallback

    def _solved_in(
        self, moves: Moves, span: list[Array], start: dict[object, fmpq], equations: Sequence[Constraint]
    ) -> Array | None:
        probed = []
        for direction in span:
            self._store(moves, _moved(moves.origin, direction, Fraction(1)))
            if (residual := self._residual(equations)) is None:
                return None
            probed.append(residual)
        keys, zero = list(dict.fromkeys(key for residual in (start, *probed) for key in residual)), fmpq(0)
        columns = [[residual.get(key, zero) - start.get(key, zero) for key in keys] for residual in probed]
        weights = linear.solve(columns, [-start.get(key, zero) for key in keys]) if keys and columns else None
        if weights is None:
            return None
        found = moves.origin
        for direction, weight in zip(span, weights, strict=True):
            found = _moved(found, direction, entries.fraction(weight)) if weight else found
        return None if moves.is_whole and any(entry.denominator != 1 for entry in found) else found

    def _solved_exactly(self, moves: Moves, constraints: Sequence[Constraint]) -> bool:
        """For a scalar that an equation fixes to a long fraction, or to the root of a fraction."""
        equations = [constraint for constraint in constraints if _is_equation(constraint)]
        probed = []
        for number in (1, 2):
            self._store(moves, np.array([Fraction(number)]))
            probed.append(self._residual(equations) or {})
        key = next((key for key in probed[0] if probed[0][key] != probed[1].get(key, probed[0][key])), None)
        if key is None:
            return False
        share = entries.fraction(probed[0][key] / (probed[0][key] - probed[1][key]))
        square = 1 + 3 * share
        candidates: list[Fraction | Irrational] = [1 + share, *([2 / (2 - share)] if share != 2 else [])]
        if square >= 0:
            root = square_root(square)
            candidates.append(
                root if isinstance(root, Fraction) else Irrational(arb(entries.rational(square)).sqrt(), square)
            )
        for candidate in candidates:
            self._store(moves, np.array([candidate]))
            if self.hold(constraints):
                return True
        return False

    def defined_by(self, symbol: Symbol, constraints: Sequence[Proposition]) -> Proposition | None:
        """Give a real scalar the irrational value that an equation states outright, and return that equation."""
        for equation in constraints:
            if not isinstance(equation, Relation) or equation.operator != "=" or symbol not in equation.children:
                continue
            other = equation.right if equation.left is symbol else equation.left
            if symbol in other.free_symbols or other.is_random or symbol.sort != "real" or not symbol.is_scalar:
                continue
            value = self.evaluator.value(other, {})
            if value.bound is None:
                square = None if value.square is None else value.square.number()
                exact = entries.fraction(square) if isinstance(square, fmpq) else None
                self.evaluator.instance.values[symbol] = Irrational(value.number(), exact)
                self.evaluator.forget(symbol)
                return equation
        return None

    def place_members(self, family: Family, constraints: Sequence[Proposition], chooser: Chooser) -> bool:
        """One member at a time, each with the cases in which it is the last; then all together if that failed."""
        instance = self.evaluator.instance
        waiting: dict[Indices, list[tuple[Case, int]]] = {key: [] for key in instance.members[family]}
        for case in (case for constraint in constraints for case in ground(self.evaluator, constraint, {})):
            used = self._members_used(family, case)
            if used and not (_is_equation(case) and len(used) == len(waiting) > 1):
                waiting[max(used)].append((case, len(used)))
        for key, cases in waiting.items():
            moves = member_moves(instance, family, [key])
            if cases and not self.place(moves, [case for case, _ in cases], chooser):
                self.place(moves, [case for case, count in cases if count == 1], chooser)
        if self.hold(constraints):
            return True
        return bool(waiting) and self.place(member_moves(instance, family, list(waiting)), constraints, chooser)

    def _members_used(self, family: Family, case: Case) -> set[Indices]:
        self.evaluator.forget(family)
        self.margins(case)
        table = self.evaluator.instance.members[family]
        asked = (key[1] for key in self.evaluator.memory if key[0] is family)
        return {listed(family, table, indices) for indices in asked} & table.keys()


def _moved(base: Array, direction: Array, number: Fraction) -> Array:
    """`base + number * direction`. Most of a direction is zero, and arithmetic on fractions is slow."""
    moved, places = base.copy(), np.flatnonzero(direction)
    moved[places] += direction[places] * number
    return moved


def _ones(like: Array) -> Array:
    return np.full(len(like), Fraction(1), dtype=object)


def _along_coordinates(values: Array, chosen: Direction) -> Array:
    direction = np.full(len(values), Fraction(0), dtype=object)
    direction[chosen] = values[chosen]
    return direction
