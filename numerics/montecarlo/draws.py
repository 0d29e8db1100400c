"""Rules for the members of families, and for draws."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sgdcheck.language.functions import law_of
from sgdcheck.language.model import AnyLaw, Draw, Image, Member
from sgdcheck.language.propositions import In
from sgdcheck.numerics.montecarlo.errors import Unsuitable, Unsupported
from sgdcheck.numerics.montecarlo.nodes import Outcome, outcome_of
from sgdcheck.numerics.montecarlo.ranges import in_range
from sgdcheck.numerics.montecarlo.scope import Scope, rule
from sgdcheck.numerics.montecarlo.subsets import as_masks
from sgdcheck.numerics.montecarlo.tables import Axis, Table, flat_position
from sgdcheck.numerics.montecarlo.values import Array, Interval, Value, between, ends, select, undefined_unless
from sgdcheck.numerics.montecarlo.worlds import World, sampler_scope

GATHER_COST = 3


def world_of(scope: Scope) -> World:
    if scope.world is None:
        raise Unsupported("a random term stands where a fixed one is needed")
    return scope.world


@rule(Member)
def _member(node: Member, scope: Scope) -> Value:
    indices = [scope.value(index) for index in node.indices]
    members = scope.instance.tables[node.family].look_up(indices)
    scope.budget.spend(GATHER_COST * members.size + 8 * max(index.size for index in indices))
    return undefined_unless(in_range(node.family.ranges, indices, scope), members)


@rule(Outcome)
def _outcome(node: Outcome, scope: Scope) -> Value:
    indices = [scope.value(index) for index in node.indices]
    valid = in_range(node.source.ranges, indices, scope) if indices else True
    if valid is True or np.all(valid):
        return world_of(scope).outcome(node.source, indices, scope)
    if any(isinstance(index, Interval) for index in indices):
        return undefined_unless(valid, world_of(scope).outcome(node.source, indices, scope))
    if node.source.slots[0].kind in ("set", "permutation") or not np.any(valid):
        return _no_outcome(node, scope)
    return undefined_unless(valid, world_of(scope).outcome(node.source, _moved_inside(indices, valid), scope))


def _no_outcome(node: Outcome, scope: Scope) -> Value:
    if node.source.slots[0].kind in ("set", "permutation"):
        raise Unsuitable("a draw lies outside its family's range")
    is_numbered = isinstance(node.source.law, AnyLaw)
    return np.full((*((1, 1) if is_numbered else scope.sizes(node.source.slots[0].shape)), 1), np.nan)


def _moved_inside(indices: Sequence[Value], valid: Array | bool) -> Sequence[Value]:
    """Valid indices in the place of the others, which must not be drawn for."""
    *grids, inside = np.broadcast_arrays(*(ends(index)[0] for index in indices), valid)
    return [np.where(inside, grid, grid[inside][0]) for grid in grids]


@rule(Draw)
def _draw(node: Draw, scope: Scope) -> Value:
    outcome = scope.value(outcome_of(node))
    if not isinstance(node.source.law, AnyLaw) or node.slot.kind == "sample":
        return outcome
    value = at_atoms(scope.instance.tables[node.source, node.slot], outcome)
    scope.budget.spent += value.size
    mean = scope.instance.oracle_means.get((node.source, node.slot)) if node.source.oracle else None
    if mean is None:
        return value
    return value + sampler_scope(node.source, [scope.value(index) for index in node.indices], scope).value(mean)


def at_atoms(table: Table, atoms: Value) -> Value:
    """A slot's values. The atoms of draws that are all defined are integers, which need no checks."""
    if isinstance(atoms, Interval) or atoms.dtype.kind == "f":
        return undefined_unless(np.isfinite(ends(atoms)[0]), table.look_up([atoms]))
    return table.take(atoms)


law_at = lru_cache(maxsize=1024)(law_of)


def population_of(draw: Draw, scope: Scope) -> int:
    return scope.integer(law_at(draw).population)


def _at_position(vectors: Array, position: Array) -> Value:
    """One entry of each sample's vector, counted from 1."""
    entries = np.moveaxis(vectors, -3, 0)[..., None, :]
    picked = np.asarray(select(entries, flat_position([Axis(1, len(entries))], [position])), dtype=np.float64)
    return undefined_unless((position >= 1) & (position <= len(entries)), picked)


@rule(Image)
def _image(node: Image, scope: Scope) -> Value:
    images, position = scope.value(node.permutation), scope.value(node.position)
    if isinstance(images, Interval) or isinstance(position, Interval):
        population = population_of(node.permutation, scope)
        least, greatest = ends(position)
        return undefined_unless((least >= 1) & (greatest <= population), between(1.0, population))
    return _at_position(images, position)


@rule(In)
def _is_in(node: In, scope: Scope) -> Value:
    subsets, element = scope.value(node.subset), scope.value(node.element)
    if isinstance(subsets, Interval) or isinstance(element, Interval):
        return between(0.0, 1.0)
    population = population_of(node.subset, scope)
    if subsets.dtype != bool and element.ndim == 3:
        found = (subsets == element - 1).any(axis=0, keepdims=True).astype(np.float64)
        return undefined_unless((element >= 1) & (element <= population), found)
    memo = scope.home(node.subset).memo
    if node.subset not in memo:
        scope.budget.allocate(population * subsets.shape[-1])
        memo[node.subset] = as_masks(subsets[:, 0, :].T, population).T[:, None, :]
    return _at_position(memo[node.subset], element)
