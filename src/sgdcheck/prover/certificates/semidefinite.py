"""Writing a form as a nonnegative combination of facts and squares, for all values of the parameters.

The program is solved in floats at a few points only to learn its shape: which facts and words it
needs, and which further equations can be imposed. The multipliers themselves then come from exact
linear algebra, as rational functions, and z3 checks their signs. If one fails, the point where it
fails joins the others and the search starts again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, combinations_with_replacement, islice

import numpy as np

from sgdcheck.kernel.interface import ONE, ZERO, Coefficient, Constraint, Monomial, Poly, Reals, sum_of
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import Meter
from sgdcheck.prover.certificates.cone import Equation, Floats, GramEntry, Solution, Support, entries, solve
from sgdcheck.prover.certificates.linear import Echelon, Vector, added, combined
from sgdcheck.prover.certificates.parameters import Point, evaluate, near_the_boundary, sample_point

CONSTANT = GramEntry(-1, 0, 0)

Linear = Vector[GramEntry]
"""An affine function of the unknowns. As an equation, it is 0."""

Decomposition = list[tuple[int, Coefficient, Vector[int]]]
"""For each square: its block, its nonnegative multiplier, and the coefficient of each word in it."""


@dataclass
class SideConditions:
    """What a certificate would have needed of the parameters. The caller may split into cases."""

    nonzero: list[Coefficient] = field(default_factory=list)
    nonnegative: list[Coefficient] = field(default_factory=list)


class Program:
    """goal = the sum over the entries of entry × columns[entry], with every block PSD."""

    def __init__(
        self, reals: Reals, goal: Poly, columns: dict[GramEntry, Poly], side_conditions: SideConditions, meter: Meter
    ) -> None:
        self.reals, self.side_conditions, self.meter, self.solves = reals, side_conditions, meter, 0
        rows: dict[Monomial, Linear] = {}
        for entry, poly in {**columns, CONSTANT: -goal}.items():
            for monomial, coefficient in poly:
                rows.setdefault(monomial, {})[entry] = coefficient
        self.support: Support = {}
        for entry in columns:
            if entry.row == entry.column:
                self.support.setdefault(entry.block, []).append(entry.row)
        self.equations = list(rows.values())
        self.support = self._without_forced_zeros(self.support)
        self.equations = [row for row in self._restricted(self.support) if row]
        coefficients = [value for row in self.equations for value in row.values()]
        self.parameters = sorted({generator for value in coefficients for generator in value.generators})
        self.points: list[Point] = []
        self.last_support: Support = {}
        self._failed: Coefficient | None = None
        self._floats: dict[tuple[int, Coefficient], float] = {}

    def _restricted(self, support: Support) -> list[Linear]:
        kept = {*entries(support), CONSTANT}
        return [{entry: value for entry, value in row.items() if entry in kept} for row in self.equations]

    def _without_forced_zeros(self, support: Support) -> Support:
        """A monomial that only some squares have, all with one sign, cannot cancel: those words go."""
        while True:
            zero: set[GramEntry] = set()
            for row in self._restricted(support):
                if CONSTANT not in row and all(entry.row == entry.column for entry in row):
                    signs = {None if value.constant is None else value.constant > 0 for value in row.values()}
                    zero.update(row if len(row) == 1 or signs in ({True}, {False}) else ())
            if not zero:
                return support
            support = _without(support, zero)

    def _solve(
        self, support: Support, extra: Sequence[Linear], at: int, costs: dict[GramEntry, float] | None = None
    ) -> Solution:
        self.solves += 1
        self.meter.spend(5 + len(entries(support)) // 3)
        equations: list[Equation] = []
        for row in (*self.equations, *extra):
            values = {entry: self._value(coefficient, at) for entry, coefficient in row.items()}
            equations.append((values, -values.pop(CONSTANT, 0.0)))
        return solve(support, equations, costs)

    def _value(self, coefficient: Coefficient, at: int) -> float:
        if (at, coefficient) not in self._floats:
            try:
                self._floats[at, coefficient] = evaluate(coefficient, self.points[at])
            except ZeroDivisionError:
                self._floats[at, coefficient] = 0.0
        return self._floats[at, coefficient]

    def _is_feasible(self, support: Support, extra: Sequence[Linear] = ()) -> bool:
        latest_first = reversed(range(len(self.points)))
        if self.solves >= budgets.MAX_SOLVES:
            self.meter.ran_out.add("MAX_SOLVES")
            return False
        return all(self._solve(support, extra, at).is_feasible for at in latest_first)

    def may_have_a_solution(self) -> bool:
        """Whether it has one at two points in general position and at one near the boundary."""
        if any(list(row) == [CONSTANT] for row in self.equations):
            return False
        for seed in range(2 if self.parameters else 1):
            if not self._holds_at(sample_point(self.reals, self.parameters, seed)):
                return False
        edge = near_the_boundary(self.reals, self.parameters, 0)
        return edge is None or self._holds_at(edge)

    def _holds_at(self, point: Point | None) -> bool:
        self.points += [] if point is None else [point]
        return point is not None and self._solve(self.support, (), len(self.points) - 1).is_feasible

    def attempts(self) -> Iterator[Decomposition | None]:
        """Each failure adds the point at which it failed."""
        for restart in range(budgets.MAX_RESTARTS):
            self._failed = None
            self.last_support = self._sparse(facts_first=restart % 2 == 0)
            yield self._checked(self._exact(self.last_support))
            if self._failed is not None:
                self.side_conditions.nonnegative.append(self._failed)
                denied = Constraint(self._failed * self._failed.denominator**2, ">=")
                if not self._holds_at(sample_point(self.reals, self.parameters, restart + 2, denied)):
                    return
            elif restart:
                return

    def vertices(self) -> Iterator[Decomposition | None]:
        """For a linear program: the basic solution at one point may be right at all."""
        points = self.points
        for point in reversed(points):
            for facts_first in (True, False):
                self.points, self._floats = [point], {}
                yield self._checked(self._exact(self._sparse(facts_first)))
        self.points, self._floats = points, {}

    def _checked(self, squares: Decomposition | None) -> Decomposition | None:
        failed = next((m for _, m, _ in squares or () if not self.reals.has_sign(m, ">=")), None)
        self._failed = self._failed if squares is None else failed
        return squares if squares is not None and failed is None and self._is_defined(squares) else None

    def _is_defined(self, squares: Decomposition) -> bool:
        values = [value for _, multiplier, word in squares for value in (multiplier, *word.values())]
        factors = dict.fromkeys(factor for value in values for factor, _ in value.denominator.factors()[1])
        unsafe = [factor for factor in factors if not self.reals.has_sign(factor, "!=")]
        self.side_conditions.nonzero += unsafe
        return not unsafe

    def _sparse(self, facts_first: bool) -> Support:
        """A support from which no fact or word can be dropped."""
        support = self.support
        used: set[GramEntry] = set()
        for at in range(len(self.points)):
            costs = dict.fromkeys(used, 0.01)
            for _ in range(2):
                values = self._solve(support, (), at, costs).values
                costs = {entry: 0.01 if entry in used else 0.1 / (abs(v) + 0.01) for entry, v in values.items()}
            used |= {entry for entry, value in values.items() if value > 1e-4}
        unused = {entry for entry in entries(support) if entry.row == entry.column and entry not in used}
        if self._is_feasible(smaller := _without(support, unused)):
            support = smaller
        diagonal = [entry for entry in entries(support) if entry.row == entry.column]
        return self._drop(
            support, sorted(diagonal, key=lambda entry: (entry in used, -entry.block if facts_first else entry.block))
        )

    def _drop(self, support: Support, suspects: list[GramEntry]) -> Support:
        """Drop as many as can be, by halves."""
        if not suspects or self._is_feasible(smaller := _without(support, set(suspects))):
            return smaller if suspects else support
        if len(suspects) == 1:
            return support
        half = len(suspects) // 2
        return self._drop(self._drop(support, suspects[:half]), suspects[half:])

    def _exact(self, support: Support) -> Decomposition | None:
        span: Echelon[GramEntry] = Echelon(_pivot)
        if not all(span.add(row) for row in self._restricted(support)):
            return None
        imposed: list[Linear] = []
        while len(span.rows) < len(entries(support)):
            values = {entry: span.reduce({entry: ONE})[0] for entry in entries(support)}
            for proposal in self._proposals(support, values, imposed):
                trial = span.copy()
                is_new = all(map(trial.add, proposal)) and len(trial.rows) > len(span.rows)
                if is_new and self._is_feasible(support, imposed + proposal) and self._keeps_signs(trial, values):
                    span, imposed = trial, imposed + proposal
                    break
            else:
                return None
        solved = {entry: span.reduce({entry: ONE})[0].get(CONSTANT, ZERO) for entry in entries(support)}
        return [square for block, rows in support.items() for square in self._diagonalise(block, rows, solved)]

    def _keeps_signs(self, span: Echelon[GramEntry], before: dict[GramEntry, Linear]) -> bool:
        """Whether the diagonal entries that have just been settled are nonnegative for all parameters."""
        open_before = [
            entry for entry, value in before.items() if entry.row == entry.column and set(value) - {CONSTANT}
        ]
        settled = [value for entry in open_before if set(value := span.reduce({entry: ONE})[0]) == {CONSTANT}]
        failed = next((value[CONSTANT] for value in settled if not self.reals.has_sign(value[CONSTANT], ">=")), None)
        self._failed = self._failed or failed
        return failed is None

    def _proposals(
        self, support: Support, values: dict[GramEntry, Linear], imposed: list[Linear]
    ) -> Iterator[list[Linear]]:
        """Equations that would leave fewer free unknowns, the likeliest to hold for all parameters first."""
        free = sorted({entry for value in values.values() for entry in value} - {CONSTANT})
        yield from self._null_vectors(support, imposed)
        for block, rows in support.items():
            for i in rows:
                yield [{GramEntry(block, min(i, j), max(i, j)): ONE} for j in rows]
        for block, rows in support.items():  # a plain difference or sum of two words, as in Jensen's inequality
            yield from (
                _annihilates(block, rows, {i: ONE, j: s}) for i, j in combinations(rows, 2) for s in (ONE, -ONE)
            )
        for block, rows in support.items():
            for i, j in combinations(rows, 2):  # where a 2×2 minor is greatest
                a, b, c = (values[GramEntry(block, *pair)] for pair in ((i, i), (i, j), (j, j)))
                slopes = [
                    combined([(a.get(z, ZERO), c), (c.get(z, ZERO), a), (Coefficient.of(-2) * b.get(z, ZERO), b)])
                    for z in free
                ]
                yield slopes
                yield from ([slope] for slope in slopes)
        yield from ([{entry: ONE}] for entry in values if entry.row != entry.column)
        for block, rows in support.items():
            for i, j in combinations(rows, 2):
                for ratio in self._simple_values[: budgets.MAX_RATIO_GUESSES]:
                    yield _annihilates(block, rows, {i: ONE, j: ratio})
        for value in self._simple_values[: budgets.MAX_ENTRY_GUESSES]:
            yield from ([{entry: ONE, CONSTANT: -value}] for entry in free[: budgets.MAX_GUESSED_ENTRIES])

    @cached_property
    def _simple_values(self) -> list[Coefficient]:
        """Small products of the factors that the problem's own coefficients have."""
        coefficients = dict.fromkeys(value for row in self.equations for value in row.values())
        factors = dict.fromkeys(map(Coefficient.generator, self.parameters))
        factors |= dict.fromkeys(factor for value in coefficients for factor, _ in value.factors()[1])
        powers = [power for factor in list(factors)[: budgets.MAX_GUESS_FACTORS] for power in (factor, ONE / factor)]
        products = dict.fromkeys(a * b for a, b in combinations_with_replacement([ONE, *powers], 2))
        numbers = [Coefficient.of(Fraction(n)) for n in (1, 2, "1/2", 3, "1/3", 4, "1/4", "3/2", "2/3")]
        return [number * sign * value for number in numbers for value in products for sign in (-ONE, ONE)]

    def _null_vectors(self, support: Support, imposed: list[Linear]) -> Iterator[list[Linear]]:
        """Where the inequality is tight, every solution has the same null vectors. Guess them from the floats."""
        points = range(min(2, len(self.points)))
        solutions = [self._solve(support, imposed, at) for at in points]
        for block, rows in support.items() if all(solution.values for solution in solutions) else ():
            bases = [_null_basis(solution.matrix(block, rows)) for solution in solutions]
            for vectors in zip(*bases, strict=False) if len(rows) > 1 else ():
                guesses = [self._recognise([vector[n] for vector in vectors]) for n in range(len(rows))]
                if None not in guesses:
                    yield _annihilates(block, rows, {i: g for i, g in zip(rows, guesses, strict=True) if g})

    def _recognise(self, seen: list[float]) -> Coefficient | None:
        def fits(value: Coefficient) -> bool:
            return all(abs(self._value(value, at) - x) < 2e-3 * (0.5 + abs(x)) for at, x in enumerate(seen))

        return next(filter(fits, (ZERO, *self._simple_values)), None)

    def _diagonalise(self, block: int, rows: list[int], solved: dict[GramEntry, Coefficient]) -> Decomposition:
        """LDL': a block as a sum of multipliers times squares."""
        matrix = {i: added({}, {j: solved[GramEntry(block, min(i, j), max(i, j))] for j in rows}) for i in rows}
        squares: Decomposition = []
        while pivots := [i for i, row in matrix.items() if i in row]:
            i = min(pivots, key=lambda i: (not self._divides_safely(matrix[i], i), len(matrix[i][i].spelling)))
            word = added({}, matrix[i], ONE / matrix[i][i])
            squares.append((block, matrix[i][i], word))
            matrix = {j: added(row, word, -row.get(i, ZERO)) for j, row in matrix.items()}
        # What is left has a zero diagonal, and is PSD only if it is 0.
        return squares + [(block, -value * value, {}) for row in matrix.values() for value in row.values()][:1]

    def _divides_safely(self, row: Vector[int], i: int) -> bool:
        return all(self.reals.has_sign((value / row[i]).denominator, "!=") for value in row.values())


def decompose(
    reals: Reals, goal: Poly, columns: dict[GramEntry, Poly], side_conditions: SideConditions, meter: Meter
) -> Decomposition | None:
    program = Program(reals, goal, columns, side_conditions, meter)
    if not program.may_have_a_solution():
        return None
    attempts = program.attempts()
    outcomes = chain(islice(attempts, 1), _with_simple_squares(program, goal, columns), attempts)
    return next((squares for squares in outcomes if squares is not None), None)


def _with_simple_squares(program: Program, goal: Poly, columns: dict[GramEntry, Poly]) -> Iterator[Decomposition]:
    """Only single words, and sums and differences of two. That is a linear program, with no free direction to guess."""
    words: list[tuple[int, Vector[int]]] = []
    for block, rows in program.support.items():
        words += [(block, {i: ONE}) for i in rows]
        words += [(block, {i: ONE, j: sign}) for i, j in combinations(rows, 2) for sign in (ONE, -ONE)]
    if len(words) > budgets.MAX_SIMPLE_SQUARES or all(len(rows) == 1 for rows in program.last_support.values()):
        return
    simple = {}
    for n, (block, word) in enumerate(words):
        pairs = combinations_with_replacement(word, 2)
        simple[GramEntry(n, 0, 0)] = sum_of(columns[GramEntry(block, i, j)].scaled(word[i] * word[j]) for i, j in pairs)
    linear = Program(program.reals, goal, simple, program.side_conditions, program.meter)
    for squares in linear.vertices() if linear.may_have_a_solution() else ():
        if squares is not None:
            yield [(words[n][0], multiplier, words[n][1]) for n, multiplier, _ in squares]


def _pivot(row: Linear) -> GramEntry | None:
    unknowns = [entry for entry in row if entry != CONSTANT]
    return min(unknowns, key=lambda entry: (len(row[entry].spelling), -entry.block), default=None)


def _without(support: Support, dropped: set[GramEntry]) -> Support:
    kept = {block: [i for i in rows if GramEntry(block, i, i) not in dropped] for block, rows in support.items()}
    return {block: rows for block, rows in kept.items() if rows}


def _annihilates(block: int, rows: list[int], vector: Vector[int]) -> list[Linear]:
    return [{GramEntry(block, min(i, j), max(i, j)): value for j, value in vector.items()} for i in rows]


def _null_basis(matrix: Floats) -> list[Floats]:
    """In reduced row echelon form, which does not depend on the point."""
    values, vectors = np.linalg.eigh(matrix)
    basis, done = vectors[:, values < 1e-4 * max(1.0, values.max())].T.copy(), 0
    for column in range(matrix.shape[0]):
        if done < len(basis) and np.abs(basis[done:, column]).max() > 0.02:
            best = done + int(np.abs(basis[done:, column]).argmax())
            basis[[done, best]] = basis[[best, done]]
            pivot_row = basis[done] / basis[done, column]
            basis -= np.outer(basis[:, column], pivot_row)
            basis[done], done = pivot_row, done + 1
    return list(basis)
