"""Checking one statement from Python, or in a property test."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from sgdcheck.engine.judge import judge
from sgdcheck.engine.options import Effort, Options
from sgdcheck.engine.results import Result
from sgdcheck.engine.tasks import assemble, claim_tasks
from sgdcheck.language.claims import Chain, Claim, Hints, _state, as_hints
from sgdcheck.language.nodes import IllFormed, Place
from sgdcheck.language.terms import Proposition, Symbol

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from sgdcheck.numerics.strategies import Example


def check(
    statement: Claim | Chain | Proposition,
    *,
    assuming: Proposition | Iterable[Proposition] = (),
    for_all: Symbol | Iterable[Symbol] = (),
    by: Hints = (),
    seed: int = 0,
    effort: Effort = "quick",
    timeout: float | None = None,
    trace: bool = False,
    narrate: bool = False,
) -> Result:
    """The verdict on a claim, or on a chain or relation with the keywords of `claim`.

    The result has those of a chain's links in `links`, and is true only if all are proved.
    """
    if not isinstance(statement, Claim):
        frame = sys._getframe(1)
        place = Place(frame.f_code.co_filename, frame.f_lineno)
        statement = replace(_state("statement", statement, assuming, for_all, ""), place=place, hints=as_hints(by))
    elif (assuming, for_all, by) != ((), (), ()):
        raise TypeError(f"the claim {statement.id} has its own assumptions and hints; give these to claim()")
    options = Options(seed=seed, effort=effort, timeout=timeout, trace=trace, narrate=narrate)
    tasks = claim_tasks(statement)
    return assemble(tasks, [judge(task, options) for task in tasks])[0]


def instances(
    statement: Claim | Chain | Proposition,
    *,
    assuming: Proposition | Iterable[Proposition] = (),
    for_all: Symbol | Iterable[Symbol] = (),
    large: bool = False,
) -> SearchStrategy[Example]:
    """A Hypothesis strategy for instances that meet a claim's assumptions. Each says whether the claim `holds` on it.

    Small instances are enumerated exactly, and `large` ones are sampled. Of a chain, the two ends are compared.
    """
    from sgdcheck.numerics import strategies  # here, so that `check` does not load Hypothesis

    if not isinstance(statement, Claim):
        statement = _state("statement", statement, assuming, for_all, "")
    elif (assuming, for_all) != ((), ()):
        raise TypeError(f"the claim {statement.id} has its own assumptions; give these to claim()")
    if fault := statement.fault_in(statement.statement):
        raise IllFormed(f"{fault.place.file}:{fault.place.line}: {fault}")
    return (strategies.sampled if large else strategies.enumerated)(statement.statement)
