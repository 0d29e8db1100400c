"""Where the values of draws come from: a random stream, bounds, a mixture of two worlds, or a list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from sgdcheck.language.laws import PopulationLaw
from sgdcheck.language.model import Recurrence, Source
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.nodes import Outcome
from sgdcheck.numerics.montecarlo.ranges import extents, whole_numbers
from sgdcheck.numerics.montecarlo.samplers import sampler_for
from sgdcheck.numerics.montecarlo.scope import NODE_COST, Scope
from sgdcheck.numerics.montecarlo.tables import Axis, flat_position, member_count
from sgdcheck.numerics.montecarlo.values import Array, Interval, Value, by_value, ends, is_run, select

if TYPE_CHECKING:
    from sgdcheck.numerics.montecarlo.sequences import Trajectory

BLOCK_NUMBERS = 2**16
MAX_ROWS = 64
KEPT_NUMBERS = 2**20


class World:
    """Outcomes for every draw. `copies(k)` is the independent world number k of the same batch."""

    def __init__(self, samples: int, copies: Callable[[int], World] | None = None) -> None:
        self.samples = samples
        self.copies = copies
        self.trajectories: dict[Recurrence, Trajectory] = {}

    def outcome(self, source: Source, indices: Sequence[Value], scope: Scope) -> Value:
        """The outcomes of members of a source; with no indices, of its bare copy."""
        raise NotImplementedError


def sampler_scope(source: Source, indices: Sequence[Value], scope: Scope) -> Scope:
    """The scope in which the parameters of a member's law are evaluated."""
    return scope.bind(dict(zip(source.binds, indices, strict=False)))


class BoundsWorld(World):
    """Each draw is the interval of all its outcomes."""

    def __init__(self) -> None:
        super().__init__(1)

    def outcome(self, source: Source, indices: Sequence[Value], scope: Scope) -> Value:
        return sampler_for(source.law, sampler_scope(source, indices, scope)).bounds()


@lru_cache(maxsize=1024)
def keyed_indices(source: Source) -> int:
    """How many leading indices of a source are drawn for on demand. For the rest, all members are drawn at once."""
    is_vector = source.slots[0].kind in ("set", "permutation")
    if is_vector or (isinstance(source.law, PopulationLaw) and not source.is_identically_distributed):
        return len(source.ranges)
    endless = [place + 1 for place, span in enumerate(source.ranges) if span.high is None]
    return max(endless, default=int(source.is_timed))


@dataclass(frozen=True)
class _Layout:
    """How a source is drawn: `rows` successive values of the last keyed index at once, each with all of `axes`."""

    rows: int
    axes: tuple[Axis, ...]


class SampledWorld(World):
    """Independent samples of every draw.

    Each block of a source has its own stream, seeded by its place. So a block can be forgotten and drawn
    again, memory stays bounded, and no value depends on the order in which terms are evaluated.
    """

    def __init__(self, seed: Sequence[int], sources: Sequence[Source], samples: int) -> None:
        super().__init__(samples)
        self.seed, self.sources = tuple(seed), sources
        self.layouts: dict[Source, _Layout] = {}
        self.blocks: dict[tuple[Source, tuple[int, ...] | None], Array] = {}
        self.kept = 0

    def outcome(self, source: Source, indices: Sequence[Value], scope: Scope) -> Value:
        if not indices:
            return np.asarray(self._block(source, None, _Layout(1, ()), scope)[0, 0])
        known = [index for index in indices if not isinstance(index, Interval)]
        if len(known) < len(indices):
            return BoundsWorld().outcome(source, indices, scope)
        keyed = keyed_indices(source)
        layout = self.layouts.get(source) or self._lay_out(source, scope)
        position = flat_position(layout.axes, known[keyed:]) if layout.axes else None

        def members(*key: int) -> Value:
            block, row = divmod(key[-1], layout.rows) if key else (0, 0)
            drawn = self._block(source, (*key[:-1], block) if key else (), layout, scope)[row]
            return drawn[0] if position is None else select(drawn, position)

        if keyed == 1 and position is None and layout.rows > 1 and known[0].size > 1 and is_run(known[0]):
            return self._run_of_members(source, known[0], layout, scope)
        return by_value(known[:keyed], members)

    def _run_of_members(self, source: Source, times: Array, layout: _Layout, scope: Scope) -> Array:
        """Successive members are cut from their blocks together."""
        first, start = divmod(int(times.flat[0]), layout.rows)
        last = int(times.flat[-1]) // layout.rows
        blocks = [self._block(source, (block,), layout, scope) for block in range(first, last + 1)]
        rows = (blocks[0] if first == last else np.concatenate(blocks))[start : start + times.size, 0]
        return rows.reshape(*times.shape[:-3], *rows.shape[1:])

    def _lay_out(self, source: Source, scope: Scope) -> _Layout:
        keyed = keyed_indices(source)
        limits = [limit for span in source.ranges[keyed:] for limit in (span.low, span.high) if limit is not None]
        if any(index in limit.free_symbols for index in source.binds[:keyed] for limit in limits):
            raise Unsupported("a family of draws whose size changes with time is not sampled")
        axes = extents(source.ranges[keyed:], scope.root)
        shares_law = set(source.binds[:keyed]).isdisjoint(source.law.free_symbols)
        rows = 1
        if keyed and shares_law and source.slots[0].kind not in ("set", "permutation"):
            rows = min(max(BLOCK_NUMBERS // (self.samples * member_count(axes)), 1), MAX_ROWS)
        self.layouts[source] = _Layout(rows, axes)
        return self.layouts[source]

    def _block(self, source: Source, key: tuple[int, ...] | None, layout: _Layout, scope: Scope) -> Array:
        """An array with the axes (rows, members, ..., samples)."""
        block = self.blocks.get((source, key))
        if block is None:
            block = self.blocks[source, key] = self._draw(source, key, layout, scope)
            self.kept += block.size
            while self.kept > KEPT_NUMBERS and len(self.blocks) > 2 * len(self.sources):
                self.kept -= self.blocks.pop(next(iter(self.blocks))).size
        return block

    def _draw(self, source: Source, key: tuple[int, ...] | None, layout: _Layout, scope: Scope) -> Array:
        if not scope.is_global(source):
            raise Unsupported("a draw whose law depends on a bound variable is not sampled")
        leading = key or ()
        inner = sampler_scope(source, [whole_numbers(index, index)[0] for index in leading], scope.root)
        # Each `across` adds an axis on the left, so the last index is bound first.
        for index, axis in reversed(list(zip(source.binds[len(leading) :], layout.axes, strict=False))):
            inner = inner.across({index: whole_numbers(axis.first, axis.first + axis.length - 1)}, axis.length)
        sampler = sampler_for(source.law, inner)
        members = member_count(layout.axes)
        numbers = layout.rows * members * sampler.width * self.samples
        scope.budget.allocate(numbers)
        scope.budget.spend(10 * NODE_COST + sampler.cost * numbers)
        place = (self.sources.index(source), key is None, *(index % 2**32 for index in leading))
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=place))
        drawn = sampler.draw(rng, (layout.rows, *(axis.length for axis in layout.axes), 1, 1, self.samples))
        return drawn.reshape(layout.rows, members, *drawn.shape[-3:])


class View(World):
    """Another world's outcomes, as part of a batch that has these `copies`."""

    def __init__(self, world: World, samples: int, copies: Callable[[int], World] | None) -> None:
        super().__init__(samples, copies)
        self.outcome = world.outcome  # type: ignore[method-assign]
        self.trajectories = world.trajectories


class AfterPast(World):
    """The past before a time as it is in one world, and all else from another."""

    def __init__(self, past: World, future: World, time: int) -> None:
        super().__init__(max(past.samples, future.samples), past.copies)
        self.past, self.future, self.time = past, future, time

    def outcome(self, source: Source, indices: Sequence[Value], scope: Scope) -> Value:
        if source.ranges and not indices:
            return self.future.outcome(source, indices, scope)
        if not source.is_timed:
            return self.past.outcome(source, indices, scope)
        if isinstance(indices[0], Interval):
            return BoundsWorld().outcome(source, indices, scope)

        def at(time: int) -> Value:
            world = self.past if time < self.time else self.future
            return world.outcome(source, [whole_numbers(time, time)[0], *indices[1:]], scope)

        return by_value([indices[0]], at)


class Recording(World):
    """Another world's outcomes, with a record of which members were read."""

    def __init__(self, world: World, copies: Callable[[int], World] | None) -> None:
        super().__init__(world.samples, copies)
        self.world = world
        self.read: set[tuple[Source, tuple[float, ...]]] = set()

    def outcome(self, source: Source, indices: Sequence[Value], scope: Scope) -> Value:
        if any(isinstance(index, Interval) or index.shape[-1] > 1 for index in indices):
            raise Unsupported("conditioning on a term is not sampled where a draw has a random index")
        grids = [grid.ravel().tolist() for grid in np.broadcast_arrays(*(ends(index)[0] for index in indices))]
        scope.budget.spend(100 * sum(map(len, grids)))
        self.read.update((source, key) for key in (zip(*grids, strict=True) if grids else [()]))
        return self.world.outcome(source, indices, scope)


class ListedWorld(World):
    """Given outcomes for a few members, as an exact expectation goes through them."""

    def __init__(self, samples: int, listed: Sequence[tuple[Outcome, Sequence[Array], Array]]) -> None:
        super().__init__(samples)
        self.listed = listed

    def outcome(self, source: Source, indices: Sequence[Value], scope: Scope) -> Value:
        found = None
        # Two spellings may be one member, as x_i and x_j are where i = j. The first listed then counts.
        for member, known, outcomes in reversed(self.listed):
            if member.source is source and len(known) == len(indices):
                pairs = zip(known, indices, strict=True)
                is_same = np.all(np.broadcast_arrays(True, *(ends(two)[0] == one for one, two in pairs)), axis=0)
                found = outcomes if found is None or is_same.all() else np.where(is_same, outcomes, found)
        if found is None:
            raise Unsupported("an inner expectation cannot be computed exactly")
        return found
