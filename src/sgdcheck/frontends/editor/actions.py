"""The edits that an editor offers: a suggested fix, and a declaration that is missing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sgdcheck.documents.sources import Unreadable, scan
from sgdcheck.documents.sources.files import Session, reading_in
from sgdcheck.engine.argument.questions import OpenQuestion
from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import Result
from sgdcheck.frontends.editor.spans import Edit, Span, edits, offset_of


class Action(NamedTuple):
    title: str
    edits: list[Edit]


def fix(result: Result, text: str, root: Path, options: Options, unsaved: Mapping[Path, str]) -> Action | None:
    """An edit of `text`, the result's file, after which the document is read as the suggested statement."""
    if not (result.fix and result.fix.sides and result.sides and result.column):
        return None
    old, new = ([part.latex for part in sides] for sides in (result.sides, result.fix.sides))
    for candidate in edits(text, offset_of(text, result.line, result.column), old, new):
        edited = text
        for edit in sorted(candidate, reverse=True):
            edited = edit.applied_to(edited)
        with reading_in(Session({**unsaved, Path(result.file).resolve(): edited})):
            sources, _ = load([str(root)], options)
        lines = range(result.line - max(0, text.count("\n") - edited.count("\n")), result.line + 1)
        tasks = (task for source in sources for task in source.tasks)
        near = (task.statement for task in tasks if task.question.file == result.file and task.question.line in lines)
        if any(statement and formula(statement.conclusion) == result.fix.statement for statement in near):
            return Action(f"Fix: {result.fix.description} ({result.fix.verdict})", candidate)
    return None


def declarations(result: Result, text: str, options: Options, unsaved: Mapping[Path, str]) -> Iterator[Action]:
    """Each goes on a line of its own, above the link's formula."""
    if not result.gaps:
        return
    try:
        with reading_in(Session(unsaved)):
            formulas = scan(result.file, options.macros, options.encoding).formulas
    except Unreadable:
        return
    starts = [found.start for found in formulas if found.start.file == result.file]
    line = max((start.line for start in starts if start[:2] <= (result.line, result.column or 1)), default=result.line)
    above = offset_of(text, line, 1)
    for gap in result.gaps:
        comment = OpenQuestion(gap.problem, gap.answer, (result,)).comment
        yield Action(f"Declare: {gap.answer}", [Edit(Span(above, above), comment + "\n")])
