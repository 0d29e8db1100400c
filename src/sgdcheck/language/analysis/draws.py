"""Which draws a term depends on, and how late they are."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, singledispatch
from math import inf
from typing import NamedTuple

from sgdcheck.language.analysis.linear import Linear, linear, shifted
from sgdcheck.language.model import Draw, Iterate, Past, Recurrence, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Expectation, Repeated
from sgdcheck.language.terms import Proposition, Symbol, as_term
from sgdcheck.language.traversal import step_at

_UNFOLDED = 4


class Use(NamedTuple):
    """One `draw`, or if that is None, many of a source's. `last` is the greatest first index, where it is known.

    A conditional expectation uses the past, which has no source.
    """

    source: Source | None
    draw: Draw | None
    last: Linear | None

    @property
    def is_timed(self) -> bool:
        return self.source is None or (self.source.is_timed and (self.draw is None or bool(self.draw.indices)))

    @property
    def is_first(self) -> bool:
        """Whether it is the first draw of its family."""
        draw = self.draw
        return draw is not None and bool(draw.indices) and draw.indices[0] is draw.source.ranges[0].low

    @property
    def is_oracle(self) -> bool:
        return self.source is not None and self.source.oracle

    def is_by(self, time: Linear) -> bool:
        """Whether it is sure to be no later than the time."""
        gap = None if self.last is None else (self.last - time).value
        return gap is not None and gap <= 0


def uses_of(terms: Iterable[Node]) -> tuple[Use, ...]:
    return tuple(dict.fromkeys(use for term in terms for use in uses(term)))


@lru_cache(maxsize=4096)
def uses(node: Node) -> tuple[Use, ...]:
    return () if node.fault or not node.is_random else _uses(node)


@singledispatch
def _uses(node: Node) -> tuple[Use, ...]:
    """A node that is random by itself, in a way that no rule tells, may use anything at any time."""
    return uses_of(node.children) if any(child.is_random for child in node.children) else (Use(None, None, None),)


@_uses.register
def _(node: Draw) -> tuple[Use, ...]:
    return (Use(node.source, plainly(node), linear(node.indices[0]) if node.indices else None), *uses_of(node.indices))


@_uses.register
def _(node: Past) -> tuple[Use, ...]:
    return (Use(None, None, linear(node.time - 1)),)


@_uses.register
def _(node: Notation) -> tuple[Use, ...]:
    return uses(node.meaning)


@_uses.register
def _(node: Expectation) -> tuple[Use, ...]:
    return uses_of(item for item in node.given if not isinstance(item, Proposition))


@_uses.register
def _(node: Repeated) -> tuple[Use, ...]:
    return tuple(_over(use, node.index, linear(node.low), linear(node.high)) for use in uses_of(node.children))


def plainly(draw: Draw) -> Draw:
    """The draw with its indices worked out, so that g_{2-1} is g_1."""
    return Draw(draw.source, draw.which, tuple(shifted(index, 0) for index in draw.indices))


def _over(use: Use, index: Symbol, low: Linear | None, high: Linear | None) -> Use:
    slope = use.last.coefficient(index) if use.last else 0
    end = high if slope > 0 else low
    last = use.last if not slope else use.last.at({index: end}) if use.last and end else None
    return Use(use.source, None if use.draw and index in use.draw.free_symbols else use.draw, last)


@_uses.register
def _(iterate: Iterate) -> tuple[Use, ...]:
    recurrence, time = iterate.recurrence, linear(iterate.time)
    if time and time.value is not None and time.value < recurrence.first_step + _UNFOLDED:
        if time.value >= recurrence.first_step:
            return uses(step_at(recurrence, iterate.which, as_term(time.value)))
        return uses(recurrence.starts[iterate.which][max(time.value - recurrence.first, 0)])
    found = list(uses_of([*(start for starts in recurrence.starts for start in starts), iterate.time]))
    for use, lead in _leads(recurrence, iterate.which):
        moves = use.draw is None or recurrence.time in use.draw.free_symbols
        found.append(Use(use.source, None, time + lead if time and lead is not None else None) if moves else use)
    return tuple(dict.fromkeys(found))


def _leads(recurrence: Recurrence, which: int) -> list[tuple[Use, int | None]]:
    """Each use in the steps that a sequence depends on, and by how much its time may pass the sequence's own."""
    lags = {which: 0}
    for _ in recurrence.slots:
        for sequence, lag in list(lags.items()):
            for previous in recurrence.steps[sequence].looks_back:
                lags[previous.which] = min(lags.get(previous.which, lag + previous.lag), lag + previous.lag)
    now = Linear(0, ((recurrence.time, 1),))
    pairs = [(use, lag) for sequence, lag in lags.items() for use in uses(recurrence.steps[sequence])]
    return [(use, (use.last - now - lag).value if use.last else None) for use, lag in pairs]


def latest(found: Iterable[Use]) -> Linear | None:
    """The time of the last timed draw, if the times can be compared."""
    times = [use.last for use in found if use.is_timed]
    known = [time for time in times if time is not None]
    if not known or len(known) < len(times) or len({time.coefficients for time in known}) > 1:
        return None
    return max(known, key=lambda time: time.constant)


def reach(node: Node, time: Symbol) -> float:
    """The greatest c such that the node may use a draw of `time + c`. Draws of a fixed time do not count."""
    moving = [use.last for use in uses(node) if use.is_timed and (use.last is None or use.last.coefficient(time))]
    return max((last.constant if last and last.coefficients == ((time, 1),) else inf for last in moving), default=-inf)


def lead(recurrence: Recurrence, which: int) -> int | None:
    """The k for which the iterate at t is the last that the draws before time t + k settle."""
    leads = [ahead for use, ahead in _leads(recurrence, which) if use.is_timed and ahead is not None]
    return max(leads) + 1 if leads else None
