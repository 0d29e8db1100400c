"""Sums and products. An index takes many values at once, in chunks of bounded size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import prod

import numpy as np

from sgdcheck.language.laws import Subset
from sgdcheck.language.model import Draw, Indexed, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Product, Repeated, Sum
from sgdcheck.language.propositions import All, In, conjuncts
from sgdcheck.language.terms import ONE, Shape, Symbol, Term
from sgdcheck.language.traversal import walk
from sgdcheck.numerics.montecarlo.draws import law_at
from sgdcheck.numerics.montecarlo.errors import Unsuitable
from sgdcheck.numerics.montecarlo.nodes import Redrawn, Tabulated
from sgdcheck.numerics.montecarlo.ranges import whole_numbers
from sgdcheck.numerics.montecarlo.scope import CHANCE, NODE_COST, Scope, needs, rule
from sgdcheck.numerics.montecarlo.subsets import as_members, extreme_totals, subset_totals
from sgdcheck.numerics.montecarlo.values import (
    Array,
    Interval,
    Value,
    between,
    ends,
    masked,
    matrix_product,
    monotone,
    scalar,
    unbounded,
    undefined_unless,
)
from sgdcheck.numerics.montecarlo.worlds import keyed_indices

CHUNK_NUMBERS = 2**17
LARGE_TERM = 2**15
"""A term with this many numbers gains nothing from being stacked with others."""


@lru_cache(maxsize=4096)
def _varying_shapes(body: Node, variable: object) -> tuple[Shape, ...]:
    """The shapes of the subterms that change with a variable."""
    shapes: dict[Shape, None] = {}
    pending, seen = [body], {body}
    while pending:
        node = pending.pop()
        if isinstance(node, Indexed | Recurrence) or variable not in needs(node):
            continue
        if isinstance(node, Term):
            shapes[node.shape] = None
        parts = [node.meaning] if isinstance(node, Notation) else node.children
        pending += [part for part in parts if part not in seen]
        seen.update(parts)
    return tuple(shapes)


def samples_in(node: Node, scope: Scope, ignoring: object = None) -> int:
    """How many samples the values of a node have, at most."""
    counts, inner = [1], scope
    wanted = needs(node) - {ignoring}
    while inner.parent is not None:
        counts += [inner.cache[key].shape[-1] for key in inner.binds & wanted if isinstance(key, Node)]
        inner = inner.parent
    return max(*counts, scope.world.samples if scope.world and CHANCE in wanted else 1)


def chunk_length(body: Node, variable: object, samples: int, scope: Scope) -> int:
    """For how many values of the variable the body can be evaluated at once."""
    entries = max((prod(scope.sizes(shape)) for shape in _varying_shapes(body, variable)), default=1)
    numbers = entries * samples * scope.width
    return 1 if numbers >= LARGE_TERM else CHUNK_NUMBERS // numbers


def chunks(count: int, length: int, scope: Scope) -> Iterator[slice]:
    """Pieces of `range(count)`. It gives up as soon as the pace shows that the work cannot be finished."""
    for start in range(0, count, length):
        before = scope.budget.spent
        yield slice(start, min(start + length, count))
        if start == length:  # the first piece also pays for all that the pieces share
            scope.budget.expect((scope.budget.spent - before) * (count / length - 2))


def sum_across(values: Array, variable: Symbol, length: int, scope: Scope, term: Callable[[Scope], Value]) -> Value:
    """The sum of `term`, with the variable at each of `values`, which lie along a first axis."""
    total: Value = scalar(0)
    for piece in chunks(len(values), length, scope):
        part = values[piece]
        if len(part) == 1:
            total = total + term(scope.bind({variable: part[0]}))
        else:
            total = total + sum_new_axis(term(scope.across({variable: part}, len(part))), len(part), scope)
    return total


def sum_new_axis(value: Value, length: int, scope: Scope) -> Value:
    """The sum along the axis that `scope.across` adds."""

    def total(array: Array) -> Array:
        if array.ndim < scope.depth + 4:
            return array * length
        return np.asarray(array[0] * length if len(array) == 1 else array.sum(axis=0))

    return monotone(total, value)


@lru_cache(maxsize=4096)
def needs_single_values(node: Node, index: Symbol) -> bool:
    """Whether the index decides something that arrays cannot vary, such as which subset is meant."""
    for part in walk(node):
        if isinstance(part, Redrawn) and any(index in known.free_symbols for known in part.given):
            return True
        if isinstance(part, Draw) and index in part.free_symbols:
            has_own_law = keyed_indices(part.source) and not part.source.is_identically_distributed
            if part.sort in ("set", "permutation") or (has_own_law and not part.source.oracle):
                return True
    return False


def _length(node: Repeated, scope: Scope, samples: int = 1) -> int:
    if needs_single_values(node, node.index):
        return 1
    return chunk_length(node.body, node.index, max(samples, samples_in(node, scope)), scope)


def _limits(node: Repeated, scope: Scope) -> tuple[int, int]:
    low, high = scope.point(node.low), scope.point(node.high)
    if np.isnan(low).all() or np.isnan(high).all():
        raise Unsuitable("the limits of a sum or a product are undefined")
    first, last = int(np.nanmin(low)), int(np.nanmax(high))
    scope.budget.expect(last - first)
    return first, last


def _between_limits(node: Repeated, index: Array, scope: Scope) -> Value | None:
    """1 where the index lies between the limits, if these vary."""
    low, high = scope.point(node.low), scope.point(node.high)
    if low.size == high.size == 1:
        return None
    return undefined_unless(np.isfinite(low + high), ((low <= index) & (index <= high)).astype(np.float64))


def _has_uncertain_limits(node: Repeated, scope: Scope) -> bool:
    return any(isinstance(scope.value(limit), Interval) for limit in (node.low, node.high))


def general_sum(node: Sum, scope: Scope) -> Value:
    if _has_uncertain_limits(node, scope):
        return unbounded(*scope.sizes(node.shape))
    over_subset = _as_subset_sum(node)
    total = None if over_subset is None else _subset_sum(*over_subset, scope)
    return plain_sum(node, scope) if total is None else total


def plain_sum(node: Sum, scope: Scope) -> Value:
    def term(inner: Scope) -> Value:
        mask = _between_limits(node, inner.point(node.index), scope)
        if node.where is not None:
            mask = inner.value(node.where) if mask is None else masked(inner.value(node.where), mask)
        if mask is None:
            return inner.value(node.body)
        kept = masked(inner.value(node.body), mask)
        scope.budget.spend(3 * kept.size)
        return kept

    total = sum_across(whole_numbers(*_limits(node, scope)), node.index, _length(node, scope), scope, term)
    return total + np.zeros((*scope.sizes(node.shape), 1))


@lru_cache(maxsize=4096)
def _as_subset_sum(node: Sum) -> tuple[Draw, Tabulated] | None:
    """For a sum over the members of a random subset: the subset, and the terms of the whole population."""
    events = () if node.where is None else conjuncts(node.where)
    for event in events:
        if isinstance(event, In) and event.element is node.index and node.index not in event.subset.free_symbols:
            law = law_at(event.subset)
            if isinstance(law, Subset) and node.low is ONE and node.high is law.population:
                others = tuple(other for other in events if other is not event)
                once = Symbol("<once>", "index")
                body = Sum(once, ONE, ONE, node.body, All(others)) if others else node.body
                return event.subset, Tabulated(node.index, ONE, node.high, body)
    return None


def _subset_sum(subset: Draw, terms: Tabulated, scope: Scope) -> Value | None:
    """Visit the members alone. None if the plain sum must be used."""
    drawn = scope.value(subset)
    scope.budget.spend(4 * NODE_COST)
    size = scope.integer(law_at(subset).size)
    rows, columns = scope.sizes(terms.body.shape)
    has_one_table = scope.home(terms).depth == 0 and samples_in(terms, scope) == 1
    if isinstance(drawn, Interval):
        if not has_one_table:
            return None
        table = scope.value(terms)
        scope.budget.spend(10 * table.size)
        low, high = ends(table)
        least, greatest = extreme_totals(low[..., 0], high[..., 0], size)
        return between(least.reshape(rows, columns, 1), greatest.reshape(rows, columns, 1))
    subsets = drawn[:, 0, :].T
    is_worth_it = scope.home(terms).parent is None or scope.integer(terms.high) <= size * len(subsets)
    if has_one_table and is_worth_it and not isinstance(table := scope.value(terms), Interval):
        is_mask = subsets.dtype == bool
        scope.budget.spend(subsets.size * (0.5 + rows * columns / 8 if is_mask else 4 + 1.5 * rows * columns))
        totals = subset_totals(subsets, np.ascontiguousarray(table[..., 0]))
        if not np.isnan(totals).any():  # else an undefined term may have spoilt the sums that leave it out
            return np.ascontiguousarray(totals.T).reshape(rows, columns, -1)
    members = (as_members(subsets).T + 1.0)[:, None, None, :]
    length = _length(terms, scope, len(subsets))
    return sum_across(members, terms.index, length, scope, lambda inner: inner.value(terms.body))


@rule(Tabulated)
def _tabulated(node: Tabulated, scope: Scope) -> Value:
    indices = whole_numbers(*_limits(node, scope))
    rows, columns = scope.sizes(node.body.shape)
    scope.budget.allocate(len(indices) * rows * columns)
    low, high = np.empty((len(indices), rows, columns, 1)), None
    for piece in chunks(len(indices), _length(node, scope), scope):
        part = indices[piece]
        inner = scope.across({node.index: part}, len(part)) if len(part) > 1 else scope.bind({node.index: part[0]})
        value = inner.value(node.body)
        if isinstance(value, Interval) and high is None:
            high = low.copy()
        low[piece] = ends(value)[0]
        if high is not None:
            high[piece] = ends(value)[1]
    table = low if high is None else Interval(low, high)
    return monotone(lambda array: array.reshape(len(indices), -1, 1), table)


@rule(Product)
def _product(node: Product, scope: Scope) -> Value:
    size = scope.sizes(node.shape)[0]
    if _has_uncertain_limits(node, scope):
        return unbounded(size, size)
    identity = np.eye(size)[..., None]
    indices = whole_numbers(*_limits(node, scope))
    product: Value = identity
    for piece in chunks(len(indices), 1, scope):
        index = indices[piece.start]
        factor = scope.bind({node.index: index}).value(node.body)
        if (mask := _between_limits(node, index, scope)) is not None:
            factor = masked(factor, mask) + (1 - mask) * identity
        product = matrix_product(factor, product) if node.descending else matrix_product(product, factor)
        scope.budget.spend(product.size * size)
    return product
