"""From one task to one result."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial

from sgdcheck.engine.judging import local, orders
from sgdcheck.engine.judging.as_stated import as_stated
from sgdcheck.engine.judging.evidence import fails_quickly
from sgdcheck.engine.judging.findings import Finding
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.judging.stored import judged_once
from sgdcheck.engine.judging.verdict import Judgement, where_defined
from sgdcheck.engine.options import FIRST_LOOK_SHARE, Options
from sgdcheck.engine.results import Evidence, Question, Result
from sgdcheck.engine.tasks import Task, ill_formed, printed, unjudged, with_origins
from sgdcheck.language.claims import Statement
from sgdcheck.language.propositions import BigO
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.runtime.collector import fewer_collections
from sgdcheck.runtime.deadline import Deadline


@fewer_collections()
def judge(task: Task, options: Options) -> Result:
    """A link is first tried under less of its context. If the whole leaves no instance, a slip is sought there too."""
    if task.statement and isinstance(task.statement.conclusion, BigO):
        return _judge(task, options)  # what its constant may depend on hangs on all of the context
    for plain in task.plainer:
        if (proved := _proved(plain, options)) is not None:
            return proved
    result = _judge(task, options)
    if not (task.caution.is_guessed or task.plainer) or not local.is_stuck(task, result):
        return result
    if (proved := _proved(task, options)) is not None:
        return proved
    doubted = (_judge(local.in_doubt(plain), options) for plain in task.plainer[:1])
    return next((other for other in doubted if other.is_false), result)


def _proved(task: Task, options: Options) -> Result | None:
    provable = local.provable(task, options)
    result = None if provable is None else _judge(provable, options)
    return result if result is not None and result.verdict == "proved" else None


def _judge(task: Task, options: Options) -> Result:
    question, statement = task.question, task.statement
    if statement is None or task.refusal:
        return unjudged(task)
    began, panel = time.perf_counter(), Panel(Deadline(options.seconds))
    if task.fault:
        judgement = Judgement(statement, Evidence(), ill_formed(question, task.fault))
    elif isinstance(statement.conclusion, BigO):
        judgement = orders.judged(task, statement, statement.conclusion, options, panel)
    else:
        judgement = judged_once(
            question, statement, options, panel, partial(_judged, question, statement, options, panel)
        )
    fix = None
    if judgement.decision.is_false and not (judgement.decision.conflict or isinstance(statement.conclusion, BigO)):
        judgement, fix = Finding(task, options, panel).weigh(judgement)
    if options.narrate and judgement.decision.verdict == "proved":
        judgement = _narrated(question, judgement, options, panel)
    printout, errors = printed(judgement.statement)
    result = Result.of(
        question,
        printout,
        judgement.evidence,
        judgement.decision,
        fix=fix,
        errors=(*errors, *panel.errors),
        seconds=time.perf_counter() - began,
    )
    return with_origins(task, result)


def _narrated(question: Question, judgement: Judgement, options: Options, panel: Panel) -> Judgement:
    from sgdcheck.engine.narration import readable_steps  # here, so that a plain check does not even load it

    steps = panel.ask("the narrator", lambda: readable_steps(question, judgement.statement, options.seed))
    return judgement._replace(evidence=replace(judgement.evidence, steps=steps or ()))


def _judged(question: Question, statement: Statement, options: Options, panel: Panel) -> Judgement:
    if fault := panel.ask("the check of ranges", lambda: domain.out_of_range(statement)):
        return Judgement(statement, Evidence(), ill_formed(question, fault))
    return as_stated(question, where_defined(question, statement, options, panel), options, panel)


@fewer_collections()
def is_suspect(task: Task, options: Options) -> bool:
    """A cheap look, with no search for a proof: whether judging the task is likely to give a finding."""
    if task.statement is None or task.refusal or task.fault:
        return bool(task.fault) or not task.plainer
    look = partial(fails_quickly, replace(task.statement, earlier=()), options.seed)
    return bool(Panel(Deadline(options.seconds)).recall("enumeration", look, FIRST_LOOK_SHARE))
