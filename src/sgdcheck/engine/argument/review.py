"""Checking the argument of a document, once its links have their verdicts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from sgdcheck.documents.argued import Argument
from sgdcheck.engine.argument import chains, hypotheses, reasons
from sgdcheck.engine.argument.judged import Judged, Link, Warned
from sgdcheck.engine.argument.resting import with_what_they_rest_on
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import ArgumentWarning, Page
from sgdcheck.engine.tasks import Task
from sgdcheck.runtime.deadline import Deadline


def reviewed(page: Page, tasks: Sequence[Task], options: Options) -> Page:
    """The page with its warnings, and with the lines that rest on a wrong one. It has the time of one statement."""
    if page.argument is None:
        return page
    by_id = {task.question.id: task for task in tasks}
    judged = Judged({result.id: Link(by_id[result.id], result) for result in page.results}, options.seed)
    panel, warnings = Panel(Deadline(options.seconds)), dict[str, list[ArgumentWarning]]()
    for check in _checks(judged, page.argument):
        for id, warning in panel.ask("the check of the argument", partial(list[Warned], check)) or ():
            warnings.setdefault(id, []).append(warning)
    results = with_what_they_rest_on(page.results, page.argument)
    dangling = () if options.select else page.argument.dangling
    return replace(
        page,
        results=tuple(replace(result, warnings=tuple(warnings.get(result.id, ()))) for result in results),
        warnings=tuple(ArgumentWarning("no-such-label", f"nothing is labelled {label}", *at) for at, label in dangling),
        notes=(*page.notes, *(f"Some warnings may be missing: {error}" for error in dict.fromkeys(panel.errors))),
    )


def _checks(judged: Judged, argument: Argument) -> Iterator[Iterator[Warned]]:
    """Each does its work only as it is read."""
    yield from (chains.turning(judged, chain) for chain in argument.chains if len(chain) > 1)
    yield from (reasons.wrong_reason(judged, reason) for reason in argument.reasons)
    for theorem in argument.theorems:
        yield chains.short_proof(judged, theorem, argument.chains)
        yield hypotheses.unused(judged, theorem)
        yield hypotheses.overridden(judged, theorem)
