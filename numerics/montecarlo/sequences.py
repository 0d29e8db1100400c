"""Rules for recurrences. All chains of a batch take each step together."""

from __future__ import annotations

from math import inf

import numpy as np
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.scope import Scope, rule
from sgdcheck.numerics.montecarlo.values import Interval, Value, by_value, scalar, unbounded, undefined_unless

from sgdcheck.language.model import Iterate, Recurrence

HISTORY_NUMBERS = 2**20
PACE_STEPS = 4
USELESS_WIDTH = 1e9


class Trajectory:
    """The states of a recurrence. Old ones are forgotten, and computed again if they are asked for.

    With `known`, a time and the state then, it runs on from there and knows nothing earlier.
    Intervals widen with each step. Once they are useless, later states are unbounded at no cost.
    """

    def __init__(self, recurrence: Recurrence, known: tuple[int, Value] | None = None) -> None:
        self.recurrence, self.known = recurrence, known
        self.states: dict[int, list[Value]] = {}
        self.now = recurrence.first - 1
        self.running = False
        self.lost_after = inf
        self._restart()

    def _restart(self) -> None:
        self.states = {} if self.known is None else {self.known[0]: [self.known[1]]}
        self.now = self.recurrence.first - 1 if self.known is None else self.known[0]

    def value(self, which: int, time: int, scope: Scope) -> Value:
        if time > self.lost_after:
            return unbounded(*scope.sizes(self.recurrence.slots[which].shape))
        if time not in self.states or which >= len(self.states[time]):
            if self.running or (self.known is not None and time < self.known[0]):
                raise Unsupported(f"{self.recurrence.slots[which].name} is needed at a time when it is not known")
            if time < self.now:
                self._restart()
            self._run(time, scope)
            return self.value(which, time, scope)
        return self.states[time][which]

    def _run(self, until: int, scope: Scope) -> None:
        start, before = self.now, scope.budget.spent
        self.running = True
        try:
            while self.now < min(until, self.lost_after):
                self._step(scope)
                if self.now == start + PACE_STEPS:
                    before = scope.budget.spent
                elif self.now == start + 2 * PACE_STEPS:
                    steps = 0 if isinstance(self.states[self.now][0], Interval) else until - self.now
                    scope.budget.expect((scope.budget.spent - before) / PACE_STEPS * steps)
        finally:
            self.running = False

    def _step(self, scope: Scope) -> None:
        recurrence, states, time = self.recurrence, self.states, self.now + 1
        state = states[time] = []
        if time < recurrence.first_step:
            state += [scope.value(starts[time - recurrence.first]) for starts in recurrence.starts]
        else:
            clock = scalar(time)
            for step in recurrence.steps:
                bound = {previous: states[time - previous.lag][previous.which] for previous in step.looks_back}
                state.append(scope.bind({recurrence.time: clock, **bound}).value(step))
        self.now = time
        if isinstance(state[0], Interval) and not (state[0].high - state[0].low < USELESS_WIDTH).all():
            self.lost_after = time
        while (
            len(states) > len(recurrence.starts[0]) + 2 and len(states) * len(state) * state[0].size > HISTORY_NUMBERS
        ):
            del states[next(iter(states))]


def _trajectory(recurrence: Recurrence, scope: Scope) -> tuple[Trajectory, Scope]:
    """The trajectory that all terms of this world share, and the scope for its steps."""
    if recurrence.is_random and scope.world is not None and scope.is_global(recurrence):
        shelf, home = scope.world.trajectories, scope.root.within(scope.world)
        if recurrence not in shelf:
            shelf[recurrence] = Trajectory(recurrence)
        return shelf[recurrence], home
    home = scope.home(recurrence)
    if recurrence not in home.memo:
        home.memo[recurrence] = Trajectory(recurrence)
    return home.memo[recurrence], home


@rule(Iterate)
def _iterate(node: Iterate, scope: Scope) -> Value:
    times, first = scope.value(node.time), node.recurrence.first
    if isinstance(times, Interval):
        return unbounded(*scope.sizes(node.shape))
    trajectory, home = _trajectory(node.recurrence, scope)
    if times.size == 1 and times.item() >= first:
        return trajectory.value(node.which, int(times.item()), home)
    valid = times >= first
    found = by_value([np.where(valid, times, first)], lambda time: trajectory.value(node.which, time, home))
    return undefined_unless(valid, found)
