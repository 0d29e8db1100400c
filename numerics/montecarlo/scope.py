"""Evaluation of terms in floats: bindings, caching, and the count of work done.

Each kind of node has one rule in `value_rules`. `evaluation` loads them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import singledispatch
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Shape, Term
from sgdcheck.numerics.montecarlo.errors import TooLarge, Unsuitable, Unsupported
from sgdcheck.numerics.montecarlo.tables import LargeInstance
from sgdcheck.numerics.montecarlo.values import Array, Interval, Value

if TYPE_CHECKING:
    from sgdcheck.numerics.montecarlo.worlds import World

NODE_COST = 8000
"""Visiting a node takes about as long as computing this many numbers."""

INTERVAL_COST = 3
MAX_ARRAY = 2**23
JITTER = 1e-8
CHANCE = "chance"
"""What a random node depends on, beside its symbols."""

Rule = Callable[[Any, "Scope"], Value]
R = TypeVar("R", bound=Rule)


@singledispatch
def value_rules(node: Node, scope: Scope) -> Value:
    raise Unsupported(f"sampling has no rule for a {type(node).__name__}")


def rule(*kinds: type[Node]) -> Callable[[R], R]:
    """Register how nodes of these kinds, and of their subclasses, are evaluated."""

    def register(function: R) -> R:
        for kind in kinds:
            value_rules.register(kind, function)
        return function

    return register


@dataclass
class Budget:
    """Work is counted in numbers computed, never in seconds, so that results repeat."""

    limit: float = float("inf")
    spent: float = 0
    visits: int = 0
    widest: int = 0
    saw_near_tie: bool = False

    def spend(self, work: float) -> None:
        self.spent += work
        if self.spent > self.limit:
            self.expect(0)

    def expect(self, work: float) -> None:
        """Give up early on work that cannot be finished."""
        if self.spent + work > self.limit:
            raise TooLarge("it takes too much work to sample")

    @contextmanager
    def aside(self, work: float) -> Iterator[None]:
        """Allow this much work for a side task, which does not count against the rest."""
        limit, spent, visits = self.limit, self.spent, self.visits
        self.limit = spent + work
        try:
            yield
        finally:
            self.limit, self.spent, self.visits = limit, spent, visits

    def allocate(self, numbers: int) -> None:
        self.widest = max(self.widest, numbers)
        if numbers > MAX_ARRAY and self.limit < float("inf"):
            raise TooLarge("it takes too much memory to sample")


def needs(node: Node) -> frozenset[object]:
    """All that a node's value depends on."""
    found: frozenset[object] | None = node.__dict__.get("sampling_needs")
    if found is None:
        found = frozenset((*node.free_symbols, *node.looks_back, *([CHANCE] if node.is_random else [])))
        node.__dict__["sampling_needs"] = found
    return found


class Scope:
    """Values for some bound variables, or for the draws, on top of those of the enclosing scope.

    A node is evaluated once, in the innermost scope that it depends on. So whatever does not change
    within a sum, from step to step, or from one batch of samples to the next is not computed again.

    With `jitter`, every result that is not a whole number is disturbed, far more than rounding disturbs it.
    The effect on the final value shows how much of it could be due to rounding.
    """

    __slots__ = ("binds", "budget", "cache", "depth", "instance", "jitter", "memo", "parent", "width", "world")

    def __init__(
        self, instance: LargeInstance, budget: Budget | None = None, jitter: np.random.Generator | None = None
    ) -> None:
        self.instance = instance
        self.budget = budget or Budget()
        self.jitter = jitter
        self.parent: Scope | None = None
        self.world: World | None = None
        self.binds: frozenset[object] = frozenset()
        self.cache: dict[Node, Value] = {}
        self.memo: dict[Node, Any] = {}
        self.depth = 0
        self.width = 1

    def bind(self, values: Mapping[Any, Value]) -> Scope:
        inner = Scope(self.instance, self.budget, self.jitter)
        inner.parent, inner.world, inner.depth, inner.width = self, self.world, self.depth, self.width
        inner.binds, inner.cache = frozenset(values), dict(values)
        return inner

    def along(self, array: Array) -> Array:
        """Turn an array's first axis into the new axis of `across`."""
        return np.expand_dims(array, tuple(range(1, self.depth + 5 - array.ndim)))

    def across(self, values: Mapping[Any, Array], length: int) -> Scope:
        """Bind variables to `length` values at once, which lie along the first axis of each array."""
        inner = self.bind({variable: self.along(array) for variable, array in values.items()})
        inner.depth, inner.width = self.depth + 1, self.width * length
        return inner

    def within(self, world: World, known: Mapping[Any, Value] | None = None) -> Scope:
        """Take the draws from another world, and some random terms as `known`."""
        inner = self.bind(known or {})
        inner.world, inner.binds = world, frozenset((CHANCE,))
        return inner

    @property
    def root(self) -> Scope:
        return self if self.parent is None else self.parent.root

    def home(self, node: Node) -> Scope:
        scope, wanted = self, needs(node)
        while scope.parent is not None and scope.binds.isdisjoint(wanted):
            scope = scope.parent
        return scope

    def is_global(self, node: Node) -> bool:
        """Whether the node uses no variable that an enclosing scope binds."""
        return self.parent is None or (self.binds.isdisjoint(node.free_symbols) and self.parent.is_global(node))

    def value(self, node: Node) -> Value:
        found = self.cache.get(node)
        if found is not None:
            return found
        if self.parent is not None and self.binds.isdisjoint(needs(node)):
            found = self.cache[node] = self.home(node).value(node)
            return found
        found = value_rules.dispatch(type(node))(node, self)
        budget, size = self.budget, found.size
        budget.spent += (NODE_COST + size) * (INTERVAL_COST if isinstance(found, Interval) else 1)
        budget.visits += 1
        if size > budget.widest or budget.spent > budget.limit:
            budget.allocate(size)
            budget.expect(0)
        if self.jitter is not None and not isinstance(found, Interval) and found.dtype == np.float64:
            budget.spent += 2 * NODE_COST + 20 * size
            is_exact = (found == np.rint(found)) & (np.abs(found) < 2**53)
            found = np.where(is_exact, found, found * (1 + JITTER * self.jitter.standard_normal(found.shape)))
        self.cache[node] = found
        return found

    def point(self, node: Node) -> Array:
        """A value that is known exactly."""
        found = self.value(node)
        if isinstance(found, Interval):
            raise Unsupported(f"no bound is known for what depends on {node}")
        return found

    def integer(self, term: Term) -> int:
        """The value of a size or an index that is the same throughout this scope."""
        found = self.point(term)
        if found.size != 1:
            raise Unsupported(f"{term} varies where a single integer is needed")
        if not np.isfinite(number := found.item()):
            raise Unsuitable(f"{term} is undefined")
        return round(float(number))

    def sizes(self, shape: Shape) -> tuple[int, int]:
        rows, columns = (1 if size is None else self.integer(size) for size in (shape.rows, shape.columns))
        return rows, columns
