"""From one task to one result."""

from __future__ import annotations

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sgdcheck.engine.judging.as_stated import DIVERGES, as_stated
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.judging.verdict import Judgement, where_defined
from sgdcheck.engine.options import Options
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import Decision, Evidence, Fix, Question, Result
from sgdcheck.engine.tasks import Task, ill_formed, printed, unjudged
from sgdcheck.fixes import suggestions
from sgdcheck.language.claims import Statement
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.runtime.deadline import Deadline

RARE_COLLECTIONS = (100_000, 20, 100)
"""The judges make many small objects and few cycles, and Python's collector would take a sixth of their time."""


@contextmanager
def fewer_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@fewer_collections()
def judge(task: Task, options: Options) -> Result:
    question, statement = task.question, task.statement
    if statement is None or task.refusal:
        return unjudged(task)
    began, panel = time.perf_counter(), Panel(Deadline(options.seconds))
    if fault := task.fault or panel.ask("the check of ranges", lambda: domain.out_of_range(statement)):
        judgement = Judgement(statement, Evidence(), ill_formed(question, fault))
    else:
        judgement = as_stated(question, where_defined(question, statement, options, panel), options, panel)
    if task.doubt and judgement.decision.is_false and not (judgement.decision.conflict or task.fault):
        reason = f"it does not follow from what was read, but {task.doubt}"
        judgement = Judgement(statement, Evidence(), Decision(verdict="unchecked", reason=reason))
    fix = None
    if _is_mendable(question, judgement.decision):
        fix = panel.ask("the search for a fix", lambda: _fix(question, statement, options))
    printout, errors = printed(judgement.statement)
    return Result.of(
        question,
        printout,
        judgement.evidence,
        judgement.decision,
        fix=fix,
        errors=(*errors, *panel.errors),
        seconds=time.perf_counter() - began,
    )


def _is_mendable(question: Question, decision: Decision) -> bool:
    """An erratum in Python comes with its own correction."""
    is_slip = decision.is_false and not decision.conflict and decision.reason != DIVERGES
    return is_slip and (question.in_document or not question.erratum)


def _fix(question: Question, statement: Statement, options: Options) -> Fix | None:
    may_narrow = not question.in_document
    edit = suggestions.suggest(statement, options.seed, may_narrow)
    return None if edit is None else Fix(edit.description, formula(edit.statement.conclusion), edit.verdict)
