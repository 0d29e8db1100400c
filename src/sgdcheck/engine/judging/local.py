"""Judging a link under a part of its context. A proof there is a proof, and a counterexample is none."""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.documents.document import Gap
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Result
from sgdcheck.engine.tasks import Task
from sgdcheck.language.claims import Statement
from sgdcheck.numerics.exact import judge as enumeration
from sgdcheck.prover import prove as prover
from sgdcheck.prover.recall import recalled_data
from sgdcheck.runtime.deadline import Deadline

SCREENING_INSTANCES = 4


def is_soon_proved(task: Task, options: Options) -> bool:
    statement = task.statement
    if statement is None:
        return False
    panel = Panel(Deadline(options.seconds))
    return bool(
        panel.ask("a short search", lambda: _may_hold(statement, options.seed) and prover.is_soon_proved(statement))
    )


def _may_hold(statement: Statement, seed: int) -> bool:
    def screen() -> bool:
        exact = enumeration.examine(statement, seed, instances=SCREENING_INSTANCES, shrink=False)
        return exact.witness and not exact.counterexample

    return recalled_data(("local screening", statement.parts, seed), screen, bool)


def is_stuck(task: Task, result: Result) -> bool:
    """Whether the whole context kept the judges from looking at any instance."""
    has_no_instance = result.enumeration is not None and not result.enumeration.witness
    return (
        task.statement is None or has_no_instance or (result.reason or "").startswith(("no instance", "as its names"))
    )


def in_doubt(task: Task) -> Task:
    gap = Gap("not all of its context could be used", is_opaque=True)
    return replace(task, caution=replace(task.caution, gaps=(*task.caution.gaps, gap), possible={}, usual={}))
