"""Claims and documents, turned into one list of statements to judge."""

from __future__ import annotations

import linecache
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sgdcheck.documents.document import Document, Item
from sgdcheck.engine.conventions import conventions
from sgdcheck.engine.results import Formula, Result
from sgdcheck.language.claims import Claim, Statement
from sgdcheck.language.conditions import free_index_facts, stated_facts
from sgdcheck.language.nodes import Fault, Node, Place
from sgdcheck.language.printing import describe, latex, text
from sgdcheck.language.terms import Relation
from sgdcheck.language.unequal_laws import SameLawAssumed, with_own_laws

SIGNS = {"!=": Formula(r"\ne", "≠"), "<=": Formula(r"\le", "≤"), ">=": Formula(r"\ge", "≥")}
PSD_SIGNS = {
    "<=": Formula(r"\preceq", "⪯"),
    ">=": Formula(r"\succeq", "⪰"),
    "<": Formula(r"\prec", "≺"),
    ">": Formula(r"\succ", "≻"),
}


@dataclass(frozen=True)
class Task:
    result: Result  # what is known before any judge is asked
    statement: Statement | None  # None if it could not be read
    group: str  # shared by a claim and its links, or by the links of one formula


def shown(file: str | Path) -> str:
    """A path from the current folder, if it lies under it."""
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def formula(node: Node) -> Formula:
    return Formula(latex(node), text(node))


def described(task: Task) -> Result:
    """The task's result with its statement in print, where it can be printed."""
    if (statement := task.statement) is None:
        return task.result
    try:
        return replace(
            task.result,
            statement=formula(statement.conclusion),
            sides=_sides(statement.conclusion),
            assumptions=tuple(map(formula, statement.assumptions)),
            granted=tuple(map(formula, (*stated_facts(*statement.parts), *free_index_facts(*statement.parts)))),
            conventions=conventions(statement),
            declarations=tuple(Formula(*line) for line in describe(*statement.parts)),
        )
    except Exception as error:
        return replace(task.result, errors=(f"printing it failed: {type(error).__name__}: {error}",))


def _sides(conclusion: Node) -> tuple[Formula, Formula, Formula] | None:
    if not isinstance(conclusion, Relation):
        return None
    signs = SIGNS | PSD_SIGNS if conclusion.left.shape.is_square else SIGNS
    sign = signs.get(conclusion.operator, Formula(conclusion.operator, conclusion.operator))
    return formula(conclusion.left), sign, formula(conclusion.right)


def ill_formed(result: Result, fault: Fault) -> Result:
    subterm = formula(fault.subterm)
    reason = f"{subterm.text}: {fault.message}"
    file = shown(fault.place.file)
    # In Python a term is often built some lines above the claim that uses it.
    if not result.in_document and file.endswith(".py") and (file, fault.place.line) != (result.file, result.line):
        reason += f" (at {file}:{fault.place.line})"
    return replace(result, verdict="ill-formed", subterm=subterm, reason=reason)


def claim_tasks(claim: Claim) -> list[Task]:
    """The claim's own result, and then its links if it has several."""
    common = Result(id=claim.id, verdict="unchecked", expect=claim.expect, source=claim.source)
    several = len(claim.links) > 1
    own = replace(
        common,
        title=claim.title,
        why="" if several else claim.links[0].why,
        remarks=claim.remarks,
        headline=claim.headline,
        severity=claim.severity,
        correction=claim.correction.id if claim.correction else None,
    )
    tasks = [_task(claim, own, claim.statement, claim.place)]
    if several:
        for number, (link, statement) in enumerate(zip(claim.links, claim.link_statements, strict=True), 1):
            result = replace(common, id=statement.name, why=link.why, parent=claim.id, link=number)
            tasks.append(_task(claim, result, statement, link.place))
    return tasks


def _task(claim: Claim, result: Result, statement: Statement, place: Place) -> Task:
    written = linecache.getline(place.file, place.line).rstrip()
    result = replace(result, file=shown(place.file), line=place.line, source_line=written)
    try:
        fault = claim.fault_in(statement)
    except RecursionError:
        return Task(replace(result, reason="its terms nest too deeply; write a long sum with total()"), None, claim.id)
    if fault:
        result = ill_formed(result, fault if fault.place.file else fault._replace(place=place))
    return Task(result, statement, claim.id)


def document_tasks(document: Document) -> list[Task]:
    return [_document_task(item, f"{document.path} {item.display}") for item in document.items]


def _document_task(item: Item, group: str) -> Task:
    task = Task(_document_result(item), item.statement, group)
    try:
        return replace(task, statement=item.statement and with_own_laws(item.statement))
    except SameLawAssumed as doubt:
        return Task(replace(described(task), reason=str(doubt)), None, group)


def _document_result(item: Item) -> Result:
    file, line, column, cell = item.place
    result = Result(
        id=item.id,
        verdict="unchecked",
        reason=str(item.unread) if item.unread else None,
        file=file,
        line=line,
        column=column,
        cell=cell,
        source_line=item.source_line,
        in_document=True,
        expect="tested" if item.erratum is None else "refuted",
        remarks=(item.erratum,) if item.erratum else (),
    )
    fault = item.statement.fault if item.statement else None
    return ill_formed(result, fault) if fault else result


def selected(tasks: Sequence[Task], part: str) -> list[Task]:
    """Those whose ids contain `part`. An erratum is kept whole, since any one link may be the false one."""
    errata = {task.group for task in tasks if task.result.erratum and part in task.result.id}
    return [task for task in tasks if part in task.result.id or task.group in errata]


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
