"""The step of a recurrence as a flat list of array operations, for long runs.

Visiting nodes would cost more than a step's arithmetic. So what does not use the sequence itself, such as the
draws, is evaluated for many times at once, and the algebra that joins it to the state becomes a list of
instructions. Any other subterm is left to the general evaluator.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from math import prod
from typing import Any

from sgdcheck.language.model import AnyLaw, Draw, Previous
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.terms import Add, Mul, Negative, Symbol, Term, Transpose
from sgdcheck.language.traversal import find
from sgdcheck.numerics.montecarlo.arithmetic import regrouped
from sgdcheck.numerics.montecarlo.draws import at_atoms
from sgdcheck.numerics.montecarlo.nodes import outcome_of
from sgdcheck.numerics.montecarlo.ranges import whole_numbers
from sgdcheck.numerics.montecarlo.repeated import chunk_length, needs_single_values, samples_in
from sgdcheck.numerics.montecarlo.scope import NODE_COST, Scope
from sgdcheck.numerics.montecarlo.tables import TableKey
from sgdcheck.numerics.montecarlo.values import Interval, Value, inner_product, matrix_product, scalar, transposed

Operation = Callable[[Any, Any], Value]

WIDE = 4096


class Program:
    """Each register holds the value of one subterm. An instruction fills one from two others.

    The values of a `wide` step would not fit the cache for many times at once. Only the numbers of its atoms
    are drawn ahead, and the algebra on them joins the instructions.
    """

    def __init__(self, step: Term, time: Symbol, wide: bool) -> None:
        self.step, self.time, self.wide = step, time, wide
        self.registers: dict[object, int] = {}
        self.previous: list[tuple[int, Previous]] = []
        self.tables: list[tuple[int, TableKey]] = []
        self.ahead: list[tuple[int, Node]] = []
        self.general: list[tuple[int, Node]] = []
        self.instructions: list[tuple[int, Operation, int, int]] = []
        self.result = self._register(step)

    def _register(self, term: Node) -> int:
        is_stepwise = bool(term.looks_back) or (self.wide and term.is_random and self.time in term.free_symbols)
        if isinstance(term, Named) and not term.requires:
            return self._register(term.value)
        if isinstance(term, Mul) and is_stepwise and (cheaper := regrouped(term)) is not None:
            return self._register(cheaper)
        if term in self.registers:
            return self.registers[term]
        register = self.registers[term] = len(self.registers)
        if isinstance(term, Previous):
            self.previous.append((register, term))
        elif is_stepwise and (binary := _as_binary(term)) is not None:
            operation, left, right = binary
            self.instructions.append((register, operation, self._register(left), self._register(right)))
        elif is_stepwise and isinstance(term, Draw) and _is_read_from_table(term):
            table = self.registers.setdefault((term.source, term.slot), len(self.registers))
            self.tables.append((table, (term.source, term.slot)))
            self.instructions.append((register, at_atoms, table, self._register(outcome_of(term))))
        else:
            (self.ahead if self._is_known_ahead(term) else self.general).append((register, term))
        return register

    def _is_known_ahead(self, term: Node) -> bool:
        """An oracle's draw may depend on the state, though no term shows it."""
        has_oracle = any(draw.source.oracle for draw in find(Draw, term))
        return not (term.looks_back or has_oracle or needs_single_values(term, self.time))


def _is_read_from_table(draw: Draw) -> bool:
    return isinstance(draw.source.law, AnyLaw) and not draw.source.oracle and draw.sort == "real"


def _as_binary(term: Node) -> tuple[Operation, Term, Term] | None:
    match term:
        case Add(left, Negative(right)):
            return operator.sub, left, right
        case Add(left, right):
            return operator.add, left, right
        case Negative(operand):
            return lambda value, _: -value, operand, operand
        case Mul(Transpose(left), right) if left.shape.is_vector and right.shape.is_vector:
            return inner_product, left, right
        case Transpose(operand):
            return lambda value, _: transposed(value), operand, operand
        case Mul(left, right):
            return operator.mul if left.is_scalar or right.is_scalar else matrix_product, left, right
    return None


program_for = lru_cache(maxsize=256)(Program)


class Stepper:
    """Runs a program, and keeps the values that it has computed ahead."""

    def __init__(self, step: Term, time: Symbol, scope: Scope) -> None:
        samples = scope.world.samples if scope.world is not None else 1
        self.program = program_for(step, time, prod(scope.sizes(step.shape)) * samples >= WIDE)
        self.values: list[Any] = [None] * len(self.program.registers)
        for register, key in self.program.tables:
            self.values[register] = scope.instance.tables[key]
        self.varying: list[tuple[int, list[Value]]] = []
        self.times = range(0)
        self.length = 0
        self.work = 0

    def _look_ahead(self, time: int, until: int, scope: Scope) -> None:
        program = self.program
        self.varying = []
        if not self.length:
            lengths = (chunk_length(term, program.time, samples_in(term, scope), scope) for _, term in program.ahead)
            self.length = min(lengths, default=until)
        self.times = range(time, min(time + max(self.length, 1), until + 1))
        inner = scope.across({program.time: whole_numbers(time, self.times[-1])}, len(self.times))
        for register, term in program.ahead:
            value = inner.value(term)
            if len(value.shape) == scope.depth + 4 and value.shape[0] == len(self.times):
                self.varying.append((register, _unstacked(value)))
            else:
                self.values[register] = _unstacked(value)[0] if len(value.shape) == scope.depth + 4 else value

    def take(self, time: int, until: int, states: Mapping[int, list[Value]], scope: Scope) -> Value:
        """The value at `time`. Nothing is drawn for a time after `until`."""
        if time not in self.times:
            self._look_ahead(time, until, scope)
        # On a copy, so that each step's arrays are freed, and the next step's land in memory that is still cached.
        program, values = self.program, self.values.copy()
        place = time - self.times.start
        for register, ahead in self.varying:
            values[register] = ahead[place]
        for register, previous in program.previous:
            values[register] = states[time - previous.lag][previous.which]
        if program.general:
            inner = step_scope(program.step, program.time, time, states, scope)
            for register, term in program.general:
                values[register] = inner.value(term)
        for register, operation, left, right in program.instructions:
            values[register] = operation(values[left], values[right])
        if place == 0:
            self.work = self._work_of_step(values)
            scope.budget.expect(0)
        scope.budget.spent += self.work
        result: Value = values[program.result]
        return result

    def _work_of_step(self, values: list[Any]) -> int:
        work = NODE_COST
        for register, operation, left, _ in self.program.instructions:
            terms = values[left].shape[-2] if operation is matrix_product else 1
            read = values[left].size if operation is inner_product else 0
            work += NODE_COST // 4 + read + terms * values[register].size
        return work


def _unstacked(value: Value) -> list[Value]:
    return list(map(Interval, value.low, value.high)) if isinstance(value, Interval) else list(value)


def step_scope(step: Term, clock: Symbol, time: int, states: Mapping[int, list[Value]], scope: Scope) -> Scope:
    """The scope in which the general evaluator takes a step."""
    earlier = {previous: states[time - previous.lag][previous.which] for previous in step.looks_back}
    return scope.bind({clock: scalar(time), **earlier})
