"""Bringing a random instance to meet its requirements: equations are solved, and constants made tight."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sgdcheck.language.analysis.relations import side_pairs
from sgdcheck.language.model import Family, Source
from sgdcheck.language.terms import Symbol
from sgdcheck.numerics.montecarlo.requirements import Requirement
from sgdcheck.numerics.montecarlo.scope import Budget, Scope
from sgdcheck.numerics.montecarlo.tables import LargeInstance, TableKey
from sgdcheck.numerics.montecarlo.values import Array, scalar

MAX_NEWTON_STEPS = 25
MAX_UNKNOWNS = 100
POSITIVE_GRID = 2.0 ** np.arange(-14, 23)
FINE_STEPS = 24


def is_met(requirement: Requirement, scope: Scope) -> bool:
    """An equation is met if its residual is far less than a small disturbance of its terms makes it."""
    if not requirement.is_equation:
        return bool(requirement.holds(scope))
    residual = requirement.residual(scope)
    if not residual.any():
        return True
    disturbed = requirement.residual(Scope(scope.instance, scope.budget, np.random.default_rng(0)))
    return bool(np.abs(residual).max() <= 1e-3 * np.abs(disturbed - residual).max())


@dataclass(frozen=True)
class Move:
    """One way to change an instance, by `count` numbers. Zeros restore it."""

    target: Symbol | TableKey
    count: int
    apply: Callable[[Array], None]
    is_scaling: bool = False


def shift_of(symbol: Symbol, instance: LargeInstance) -> Move:
    start = instance.values[symbol]

    def apply(change: Array) -> None:
        change = change.reshape(start.shape)
        moved = start + ((change + change.swapaxes(0, 1)) / 2 if symbol.kind == "symmetric" else change)
        instance.values[symbol] = np.where(np.abs(moved) < 1e-14 * np.abs(start), 0, moved)

    return Move(symbol, start.size, apply)


def _table_moves(key: TableKey, instance: LargeInstance) -> list[Move]:
    """Scaling keeps positive members positive, so it comes first for them."""
    table = instance.tables[key]

    def shift(change: Array) -> None:
        instance.tables[key] = replace(table, entries=table.entries + change.reshape(*table.entries.shape[:2], 1))

    def scale(change: Array) -> None:
        instance.tables[key] = replace(table, entries=table.entries * (1 + change.item()))

    moves = [Move(key, table.entries[..., 0].size, shift), Move(key, 1, scale, is_scaling=True)]
    return moves[::-1] if table.entries.min() > 0 else moves


def moves_for(requirement: Requirement, instance: LargeInstance) -> Iterator[Move]:
    """What an equation could be solved for: a symbol, or else a whole family, law or function."""
    symbols = [symbol for symbol in reversed(requirement.free_symbols) if symbol.sort == "real"]
    yield from (shift_of(symbol, instance) for symbol in symbols if not symbol.is_scalar)
    for key in list(instance.tables):
        owner, part = (key, key.slot) if isinstance(key, Family) else key
        is_free = part != "gain" if isinstance(part, str) else part.kind == "real"
        # An oracle and its noise share their atoms, which must stay the same.
        is_shared = isinstance(owner, Source) and any(source.oracle for source in _sources_like(owner, instance))
        if is_free and not is_shared and owner in requirement.nodes:
            yield from _table_moves(key, instance)
    yield from (shift_of(symbol, instance) for symbol in symbols if symbol.is_scalar)


def rescalings(requirement: Requirement, instance: LargeInstance) -> Iterator[None]:
    """Leave the instance with each vector, matrix or table of an inequality at another scale in turn."""
    for move in moves_for(requirement, instance):
        start = instance.values[move.target].ravel() if isinstance(move.target, Symbol) else np.ones(1)
        if move.is_scaling or (isinstance(move.target, Symbol) and not move.target.is_scalar):
            for factor in (0.25, 4):
                move.apply((factor - 1) * start)
                yield
            move.apply(np.zeros(move.count))


def _sources_like(source: Source, instance: LargeInstance) -> list[Source]:
    owners = (key[0] for key in instance.tables if isinstance(key, tuple))
    return [owner for owner in owners if isinstance(owner, Source) and owner.slots == source.slots]


def solve(requirement: Requirement, move: Move, instance: LargeInstance, budget: Budget) -> bool:
    """Broyden's method. If it fails, the instance is left as it was."""
    if move.count > MAX_UNKNOWNS:
        return False

    def residual_at(change: Array) -> Array:
        move.apply(change)
        return requirement.residual(Scope(instance, budget))

    change = np.zeros(move.count)
    residual = residual_at(change)
    jacobian = np.stack([(residual_at(1e-4 * unit) - residual) / 1e-4 for unit in np.eye(move.count)], axis=1)
    enough = 1e-14 * np.abs(residual).max()
    for _ in range(MAX_NEWTON_STEPS):
        if not np.isfinite(jacobian).all() or np.abs(residual).max() <= enough:
            break
        step = np.linalg.lstsq(jacobian, -residual, rcond=1e-9)[0]
        if np.abs(step).max() <= 1e-14:
            break
        change = change + step
        previous, residual = residual, residual_at(change)
        jacobian = jacobian + np.outer(residual - previous - jacobian @ step, step) / (step @ step)
    move.apply(change)
    if is_met(requirement, Scope(instance, budget)):
        return True
    move.apply(np.zeros(move.count))
    return False


def tune(symbol: Symbol, requirements: Sequence[Requirement], tight: Sequence[Requirement], scope: Scope) -> bool:
    """Give a scalar a value that meets the inequalities: at the edge of the `tight` ones, else well inside."""

    def allowed(candidates: Array, by: Sequence[Requirement]) -> Array:
        inner = scope.across({symbol: candidates.reshape(-1, 1, 1, 1)}, len(candidates))
        return np.asarray(np.all(np.broadcast_arrays(candidates == candidates, *(r.holds(inner) for r in by)), axis=0))

    present = scope.instance.values[symbol].item()
    limits = _limits_of(symbol, requirements, scope)
    for grid in (POSITIVE_GRID, np.append(-POSITIVE_GRID, 0)):
        grid = np.unique([*grid, *(limit for limit in (present, *limits) if (limit > 0) == (grid[0] > 0))])
        fits = allowed(grid, requirements)
        if fits.any():
            break
    else:
        return False
    value = _inner_value(grid, fits, present)
    edges = [(n, m) for n in np.flatnonzero(fits) for m in (n - 1, n + 1) if 0 <= m < len(grid) and not fits[m]]
    for inside, outside in edges:
        if tight and not allowed(grid[[outside]], tight).all():
            value, beyond = grid[inside], grid[outside]
            for _ in range(2):
                steps = np.linspace(value, beyond, FINE_STEPS)
                last = int(np.argmin(allowed(steps, requirements))) - 1
                value, beyond = (steps[last], steps[last + 1]) if last >= 0 else (value, beyond)
            break
    scope.instance.values[symbol] = scalar(value)
    return True


def _limits_of(symbol: Symbol, requirements: Sequence[Requirement], scope: Scope) -> list[float]:
    """What the symbol is compared with, and the midpoints: a narrow range may hold no point of the grid."""
    limits = []
    for requirement in requirements:
        for side, other in side_pairs(requirement.relation):
            if side is symbol and symbol not in other.free_symbols and not (requirement.variables or other.is_random):
                value = scope.value(other)
                limits += [value.item()] if isinstance(value, np.ndarray) and np.isfinite(value).all() else []
    return [*limits, *((first + second) / 2 for first in limits for second in limits)]


def _inner_value(grid: Array, fits: Array, present: float) -> float:
    """The present value if it fits with room to spare; else the nearest that does, or that fits at all."""
    roomy = fits & np.append(fits[1:], True) & np.append(True, fits[:-1])
    choices = grid[roomy if roomy.any() else fits]
    return float(choices[np.argmin(np.abs(choices - present))])
