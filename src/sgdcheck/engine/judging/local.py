"""Judging a link under a part of its context. A proof there is a proof, and a counterexample is none."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from sgdcheck.documents.document import Gap
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Result
from sgdcheck.engine.tasks import Task
from sgdcheck.language.claims import Statement
from sgdcheck.numerics.exact import judge as enumeration
from sgdcheck.numerics.exact.evidence import Enumeration
from sgdcheck.prover import prove as prover
from sgdcheck.prover.recall import recalled_call, recalled_data
from sgdcheck.runtime.deadline import Deadline

SCREENING_INSTANCES = 4


def provable(task: Task, options: Options) -> Task | None:
    """The task, if a short search proves it. Where no instance meets its hypotheses, it keeps only those used."""
    statement = task.statement
    if statement is None or task.refusal:
        return None
    return Panel(Deadline(options.seconds)).ask("a short search", lambda: _provable(task, statement, options.seed))


def _provable(task: Task, statement: Statement, seed: int) -> Task | None:
    exact = _screened(statement, seed)
    if exact.counterexample or not recalled_call(partial(prover.is_soon_proved, statement)):
        return None
    if exact.witness:
        return task
    uses = prover.briefly(statement).uses
    used = {claim: fact for claim, fact in task.hypotheses.items() if claim in uses}
    return replace(task, statement=replace(statement, assumptions=tuple(used)), hypotheses=used)


def _screened(statement: Statement, seed: int) -> Enumeration:
    def screen() -> Enumeration:
        return enumeration.examine(statement, seed, instances=SCREENING_INSTANCES, shrink=False)

    return recalled_data(("local screening", statement.parts, seed), screen, Enumeration)


def is_stuck(task: Task, result: Result) -> bool:
    """Whether the whole context kept the judges from looking at any instance."""
    is_unjudged = task.statement is None or (result.reason or "").startswith(("no instance", "as its names"))
    return result.verdict == "unchecked" and (
        is_unjudged or bool(result.enumeration and not result.enumeration.witness)
    )


def in_doubt(task: Task) -> Task:
    gap = Gap("not all of its context could be used", is_opaque=True)
    return replace(task, caution=replace(task.caution, gaps=(*task.caution.gaps, gap), possible={}, usual={}))
