"""Claims and documents, turned into one list of statements to judge."""

from __future__ import annotations

import linecache
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from sgdcheck.documents.document import Caution, Document, Fact, Gap, Item
from sgdcheck.engine import origins
from sgdcheck.engine.printing import formula, printout, short_path
from sgdcheck.engine.results import Decision, Evidence, Printout, Question, Result
from sgdcheck.language.claims import Claim, Statement
from sgdcheck.language.nodes import Fault, Place
from sgdcheck.language.terms import Proposition
from sgdcheck.language.unequal_laws import SameLawAssumed, with_own_laws


@dataclass(frozen=True)
class Task:
    question: Question
    statement: Statement | None  # None if it could not be read
    group: str  # shared by a claim and its links, or by the links of one formula
    refusal: str | None = None  # why no judge is to be asked
    fault: Fault | None = None  # a part of the statement that has no meaning
    caution: Caution = Caution()  # why a counterexample may be no finding
    is_among_sound_links: bool = False  # whether another link of its display has a meaning
    following: Proposition | None = None  # the next link of its display
    plainer: tuple[Task, ...] = ()  # the same link under less of its context, the plainest first
    hypotheses: dict[Proposition, Fact] = field(default_factory=dict)  # where each assumption comes from
    declared: tuple[Fact, ...] = ()  # what its names rest on


def claim_tasks(claim: Claim) -> list[Task]:
    """The claim's own task, and then those of its links if it has several."""
    several = len(claim.links) > 1
    whole = _claim_task(
        claim,
        claim.statement,
        claim.place,
        id=claim.id,
        title=claim.title,
        why="" if several else claim.links[0].why,
        remarks=claim.remarks,
        headline=claim.headline,
        severity=claim.severity,
        correction=claim.correction.id if claim.correction else None,
    )
    links = zip(claim.links, claim.link_statements, strict=True) if several else ()
    return [whole] + [
        _claim_task(claim, statement, link.place, id=statement.name, why=link.why, parent=claim.id, link=number)
        for number, (link, statement) in enumerate(links, 1)
    ]


def _claim_task(claim: Claim, statement: Statement, place: Place, **said: Any) -> Task:
    question = Question(
        file=short_path(place.file),
        line=place.line,
        source_line=linecache.getline(place.file, place.line).rstrip(),
        expect=claim.expect,
        source=claim.source,
        **said,
    )
    try:
        fault = claim.fault_in(statement)
    except RecursionError:
        return Task(question, None, claim.id, "its terms nest too deeply; write a long sum with total()")
    if fault and not fault.place.file:
        fault = fault._replace(place=place)
    return Task(question, statement, claim.id, fault=fault)


def document_tasks(document: Document) -> list[Task]:
    sound = {item.display for item in document.items if item.statement and not item.statement.fault}
    tasks = []
    for item, after in zip_longest(document.items, document.items[1:]):
        task = _document_task(item, f"{document.path} {item.display}")
        following = after.statement.conclusion if after and after.statement and after.display == item.display else None
        plainer = tuple(_document_task(other, task.group) for other in item.plainer)
        tasks.append(replace(task, is_among_sound_links=item.display in sound, following=following, plainer=plainer))
    return tasks


def _document_task(item: Item, group: str) -> Task:
    file, line, column, cell = item.place
    question = Question(
        id=item.id,
        file=file,
        line=line,
        column=column,
        cell=cell,
        source_line=item.source_line,
        in_document=True,
        expect="tested" if item.erratum is None else "refuted",
        remarks=(item.erratum,) if item.erratum else (),
    )
    if item.statement is None:
        gaps = (Gap(item.unread.problem, item.unread.answer),) if item.unread else ()
        return Task(question, None, group, str(item.unread) if item.unread else None, caution=Caution(gaps))
    task = Task(question, item.statement, group, hypotheses=item.hypotheses, declared=item.reading)
    try:
        statement = with_own_laws(item.statement)
    except SameLawAssumed as doubt:
        return replace(task, refusal=str(doubt))
    hypotheses = dict(zip(statement.assumptions, item.hypotheses.values(), strict=True))
    return replace(task, statement=statement, fault=item.statement.fault, caution=item.caution, hypotheses=hypotheses)


def with_origins(task: Task, result: Result) -> Result:
    if not task.question.in_document:
        return result
    reading = origins.premises(result, task.hypotheses, task.declared, task.caution)
    return replace(result, reading=reading, gaps=origins.gaps(result, task.caution))


def ill_formed(question: Question, fault: Fault) -> Decision:
    subterm = formula(fault.subterm)
    reason = f"{subterm.text}: {fault.message}"
    file, line = short_path(fault.place.file), fault.place.line
    # In Python a term is often built some lines above the claim that uses it.
    if not question.in_document and file.endswith(".py") and (file, line) != (question.file, question.line):
        reason += f" (at {file}:{line})"
    return Decision(verdict="ill-formed", subterm=subterm, reason=reason)


def printed(statement: Statement | None) -> tuple[Printout, tuple[str, ...]]:
    """The statement in print, or else the error that stopped that. A verdict does not wait on the printer."""
    try:
        return (Printout() if statement is None else printout(statement)), ()
    except Exception as error:
        return Printout(), (f"printing it failed: {type(error).__name__}: {error}",)


def unjudged(task: Task, failure: str | None = None) -> Result:
    """The result with no judge's word in it: the task was refused, or `failure` says how its judging broke off."""
    in_print, errors = printed(task.statement)
    if task.fault:
        decision = ill_formed(task.question, task.fault)
    else:
        decision = Decision(verdict="unchecked", reason=task.refusal or failure)
    errors = (failure,) if failure else errors
    return with_origins(task, Result.of(task.question, in_print, Evidence(), decision, errors=errors))


def selected(tasks: Sequence[Task], part: str) -> list[Task]:
    """Those whose ids contain `part`. An erratum is kept whole, since any one link may be the false one."""
    errata = {task.group for task in tasks if task.question.erratum and part in task.question.id}
    return [task for task in tasks if part in task.question.id or task.group in errata]


def assemble(tasks: Sequence[Task], results: Sequence[Result]) -> tuple[Result, ...]:
    """The results with what takes a whole group to tell: a claim's links, and whether an erratum still stands."""
    groups: dict[str, list[Result]] = {}
    for task, result in zip(tasks, results, strict=True):
        groups.setdefault(task.group, []).append(result)
    assembled: list[Result] = []
    for first, *others in groups.values():
        lapsed = first.erratum and not any(result.is_false for result in (first, *others))
        links = tuple(result for result in others if result.parent == first.id)
        assembled += [replace(first, lapsed=lapsed, links=links), *others]
    return tuple(assembled)
