"""Rules for recurrences. All chains of a batch take each step together."""

from __future__ import annotations

from math import inf

import numpy as np

from sgdcheck.language.model import Iterate, Recurrence
from sgdcheck.language.operators import Sum
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.repeated import general_sum
from sgdcheck.numerics.montecarlo.scope import NODE_COST, Scope, rule
from sgdcheck.numerics.montecarlo.step_programs import Stepper, step_scope
from sgdcheck.numerics.montecarlo.values import Interval, Value, by_value, scalar, unbounded, undefined_unless

HISTORY_NUMBERS = 2**20
PACE_STEPS = 128
USELESS_WIDTH = 1e9


class Trajectory:
    """The states of a recurrence. Those of a long run are forgotten, and computed again if they are asked for.

    With `known`, a time and the state then, it runs on from there and knows nothing earlier.
    Intervals widen with each step. Once they are useless, later states are unbounded at no cost.
    """

    def __init__(self, recurrence: Recurrence, scope: Scope, known: tuple[int, Value] | None = None) -> None:
        self.recurrence, self.known = recurrence, known
        self.steppers = [Stepper(step, recurrence.time, scope) for step in recurrence.steps]
        self.first_step = recurrence.first_step
        self.recent = len(recurrence.starts[0]) + 1
        self.running = False
        self.lost_after = inf
        self.mark = (inf, 0.0)
        self._restart()

    def _restart(self) -> None:
        self.states: dict[int, list[Value]] = {} if self.known is None else {self.known[0]: [self.known[1]]}
        self.now = self.recurrence.first - 1 if self.known is None else self.known[0]

    def value(self, which: int, time: int, until: int, scope: Scope) -> Value:
        """Sequence `which` at a time. The states up to `until` will be asked for next."""
        if time <= self.lost_after and which >= len(self.states.get(time, ())):
            if self.running or (self.known is not None and time < self.known[0]):
                raise Unsupported(f"{self.recurrence.slots[which].name} is needed at a time when it is not known")
            if time < self.now:
                self._restart()
            self._run(time, until, scope)
        if time > self.lost_after:
            return unbounded(*scope.sizes(self.recurrence.slots[which].shape))
        return self.states[time][which]

    def _run(self, time: int, until: int, scope: Scope) -> None:
        scope.budget.expect(time - self.now)
        self.running = True
        try:
            while self.now < time and self.now < self.lost_after:
                self._step(until, scope)
                if self.now % PACE_STEPS == 0:
                    self._check_pace(until, scope)
        finally:
            self.running = False

    def _check_pace(self, until: int, scope: Scope) -> None:
        """Give up as soon as it shows that `until` is out of reach."""
        (time, spent), self.mark = self.mark, (self.now, scope.budget.spent)
        is_first_stretch = time == self.now - PACE_STEPS and self.now <= 2 * PACE_STEPS
        if is_first_stretch and not isinstance(self.states[self.now][0], Interval):
            scope.budget.expect((scope.budget.spent - spent) / PACE_STEPS * (until - self.now))

    def _step(self, until: int, scope: Scope) -> None:
        recurrence, states, time = self.recurrence, self.states, self.now + 1
        state = states[time] = []
        if time < self.first_step:
            state += [scope.value(starts[time - recurrence.first]) for starts in recurrence.starts]
        elif scope.jitter is None:
            for stepper in self.steppers:
                state.append(stepper.take(time, until, states, scope))
        else:
            for step in recurrence.steps:
                state.append(step_scope(step, recurrence.time, time, states, scope).value(step))
        self.now = time
        if isinstance(state[0], Interval) and not (state[0].high - state[0].low < USELESS_WIDTH).all():
            self.lost_after = time
        if (until - recurrence.first) * len(state) * state[0].size > HISTORY_NUMBERS:
            states.pop(time - self.recent, None)


def _trajectory(recurrence: Recurrence, scope: Scope) -> tuple[Trajectory, Scope]:
    """The trajectory that all terms of this world share, and the scope for its steps."""
    if recurrence.is_random and scope.world is not None and scope.is_global(recurrence):
        shelf, home = scope.world.trajectories, scope.root.within(scope.world)
        if recurrence not in shelf:
            shelf[recurrence] = Trajectory(recurrence, home)
        return shelf[recurrence], home
    home = scope.home(recurrence)
    if recurrence not in home.memo:
        home.memo[recurrence] = Trajectory(recurrence, home)
    return home.memo[recurrence], home


@rule(Sum)
def _sum(node: Sum, scope: Scope) -> Value:
    """A window of states is a running total, which is far kinder to the cache than stacking them."""
    body = node.body
    if not (isinstance(body, Iterate) and (times := _window(node, body, scope))):
        return general_sum(node, scope)
    trajectory, home = _trajectory(body.recurrence, scope)
    total: Value = scalar(0)
    scope.budget.expect(len(times) * NODE_COST // 2)
    for time in times:
        state = trajectory.value(body.which, time, times.stop - 1, home)
        if isinstance(total, np.ndarray) and isinstance(state, np.ndarray) and total.shape == state.shape:
            total += state
        else:
            total = total + state
    scope.budget.spend(len(times) * (NODE_COST // 2 + total.size))
    return total


def _window(node: Sum, body: Iterate, scope: Scope) -> range | None:
    """The times of a sum of successive states, if its limits are single numbers at which these are defined."""
    if body.time is not node.index or node.where is not None or node.index in body.recurrence.free_symbols:
        return None
    low, high = scope.value(node.low), scope.value(node.high)
    if isinstance(low, Interval) or isinstance(high, Interval) or low.size * high.size > 1:
        return None
    return range(int(low.item()), int(high.item()) + 1) if body.recurrence.first <= low.item() <= high.item() else None


@rule(Iterate)
def _iterate(node: Iterate, scope: Scope) -> Value:
    times, first = scope.value(node.time), node.recurrence.first
    if isinstance(times, Interval):
        return unbounded(*scope.sizes(node.shape))
    trajectory, home = _trajectory(node.recurrence, scope)
    valid = times >= first
    times = np.where(valid, times, first)
    until = int(times.max())
    return undefined_unless(valid, by_value([times], lambda time: trajectory.value(node.which, time, until, home)))
