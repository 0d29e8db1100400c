"""The evaluator: one table of rules, and a memory of what has been worked out on an instance."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np

from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Shape, Term
from sgdcheck.numerics.exact.errors import OutOfReach, TooMuchWork, Undefined
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.evaluation.tensors import Axis, Tensor, aligned, from_integers, stacked, tensor, union
from sgdcheck.numerics.exact.instance import Indices, Instance
from sgdcheck.numerics.problem.unknowns import dependencies

Scope: TypeAlias = dict[Node, Tensor]
"""The values of bound symbols, and of the earlier terms that the step of a recurrence uses."""

Rule: TypeAlias = Callable[["Evaluator", Any, Scope], Tensor]
R = TypeVar("R", bound=Rule)
T = TypeVar("T")

_AXIS_NUMBERS = count()
_LARGEST_REMEMBERED = 300_000
_MOST_REMEMBERED = 20_000_000


@singledispatch
def value_rules(evaluator: Evaluator, node: Node, scope: Scope) -> Tensor:
    """Looked up by the type of the node."""
    raise OutOfReach(f"the exact judge has no rule for {type(node).__name__}")


def rule(*kinds: type[Node]) -> Callable[[R], R]:
    """Give the value of a kind of term, or the indicator of a kind of event."""

    def register(function: R) -> R:
        for kind in kinds:
            value_rules.register(kind, function)
        return function

    return register


@dataclass(frozen=True)
class Budget:
    """The most outcomes in one array, and the most work: a unit is one small operation."""

    outcomes: int = 1_000_000
    work: int = 100_000_000


class Evaluator:
    """`roots` are all that will be evaluated; a continuous law reads from them which moments it must match."""

    def __init__(self, instance: Instance, roots: tuple[Node, ...], budget: Budget) -> None:
        self.instance, self.roots, self.budget = instance, roots, budget
        self.memory: dict[tuple[Any, ...], Any] = {}
        self.helpers: dict[type, Any] = {}
        self.work = 0
        self.shared_work = 0
        """On values that are kept for other evaluators too. It does not count against the budget."""
        self.most_outcomes = 1
        self.derivative_depth = 0
        self._remembered = 0

    def value(self, node: Node, scope: Scope) -> Tensor:
        key = (node, *map(scope.get, node.free_symbols + node.looks_back)) if scope else (node,)
        if len(key) > 1 and not any(key[1:]):
            key = (node,)
        found: Tensor | None = self.memory.get(key)
        if found is not None:
            return found
        found = value_rules.dispatch(type(node))(self, node, scope)
        if not found.axes:
            self.spend(1)
            self.memory[key] = found
            return found
        size = found.data.size
        self.spend(2 + size // (40 if found.data.dtype == object else 1000) + size * (found.bound is None))
        self.most_outcomes = max(self.most_outcomes, found.outcomes)
        if size <= _LARGEST_REMEMBERED and self._remembered < _MOST_REMEMBERED:
            self._remembered += size
            self.memory[key] = found
        return found

    def remember(self, node: Node, scope: Scope, detail: object, compute: Callable[[], T]) -> T:
        """Something other than a value that is worked out once for a node."""
        key = (node, detail, *map(scope.get, node.free_symbols))
        if key not in self.memory:
            self.memory[key] = compute()
        return self.memory[key]  # type: ignore[no-any-return]

    def forget(self, unknown: Node) -> None:
        """Call this after changing what the instance gives for an unknown."""
        # Oracles and rules are terms of the instance's own, which may use anything.
        changed = {unknown, *self.instance.oracles, *self.instance.rules}
        self.memory = {key: found for key, found in self.memory.items() if changed.isdisjoint(dependencies(key[0]))}
        self.helpers.clear()

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.budget.work:
            raise TooMuchWork("it takes too many steps")

    def integer(self, term: Term, scope: Scope) -> int:
        found = self.value(term, scope)
        if type(found.data) is not int:
            raise OutOfReach(f"{term} must be a fixed integer here")
        if found.denominator != 1:
            raise Undefined(f"{term} is not an integer")
        return found.data

    def dimensions(self, shape: Shape, scope: Scope) -> tuple[int, int]:
        rows, columns = (1 if size is None else self.integer(size, scope) for size in (shape.rows, shape.columns))
        if min(rows, columns) < 1:
            raise Undefined("a size is below 1")
        self.spend(rows * columns // 100)
        return rows, columns

    def by_cases(self, integers: Sequence[Term], scope: Scope, case: Callable[[Indices], Tensor]) -> Tensor:
        """`case` at the values of some integers, each of which may be random."""
        values = [self.value(term, scope) for term in integers]
        if all(type(value.data) is int and value.denominator == 1 for value in values):
            return case(tuple(value.data for value in values))
        together = stacked(values)
        if together.bound is None or (together.array % together.denominator).any():
            raise OutOfReach("an index is not a known integer")
        table = together.array[:, 0] // together.denominator
        parts = []
        for key in sorted(set(map(tuple, table.reshape(len(values), -1).T.tolist()))):
            matches = (np.array(key) == table.T).all(axis=-1).T
            parts.append(from_integers(matches[None, None], together.axes) * case(key))
        return sum(parts[1:], parts[0])

    def new_axis(self, size: int, weights: tuple[int, ...] | None, time: float, quadrature: bool = False) -> Axis:
        return Axis(next(_AXIS_NUMBERS), size, weights, time, self.budget.outcomes, quadrature=quadrature)

    # What follows is overridden by the evaluators whose entries are polynomials.

    def positive_part(self, value: Tensor) -> Tensor:
        if value.bound is None:
            return value.map(entries.positive_part)
        return value.rearranged(lambda data: np.maximum(data, 0))

    def step(self, value: Tensor) -> Tensor:
        """1 where it is positive, and else 0."""
        return value.map(entries.step) if value.bound is None else from_integers(value.signs() > 0, value.axes)

    def reciprocal(self, value: Tensor) -> Tensor:
        return value.reciprocal()

    def root(self, value: Tensor) -> Tensor:
        return value.map(entries.sqrt)

    def state(self, value: Tensor) -> Tensor:
        """What later steps of a recurrence see of this one."""
        return value

    def holding(self, argument: Tensor, compute: Callable[[Tensor], Tensor]) -> Tensor:
        """`compute` of a random argument that no expectation inside may average."""
        copies = {axis: replace(axis, number=next(_AXIS_NUMBERS), held=True) for axis in reversed(argument.axes)}
        result = compute(argument.rearranged(lambda data: data, tuple(copies[axis] for axis in argument.axes)))
        return _released(result, {copy: axis for axis, copy in copies.items()})


def _released(result: Tensor, originals: dict[Axis, Axis]) -> Tensor:
    """The result on the outcomes where each held copy of a draw agrees with the draw."""
    if not result.axes:
        return result
    named = [originals.get(axis, axis) for axis in result.axes]
    axes = union([tuple(named)])
    grids = tuple(aligned(np.arange(axis.size)[None, None], (axis,), axes)[0, 0] for axis in named)
    return tensor(result.data[(slice(None), slice(None), *grids)], result.denominator, result.bound, axes)
