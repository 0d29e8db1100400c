"""Results as one line each, for an editor's list of problems or a workflow's annotations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.engine.results import ArgumentWarning, InputProblem, Result, Run
from sgdcheck.frontends.diagnostics import StyledLine, needs_attention

Level: TypeAlias = Literal["error", "warning", "notice"]

MOST_VALUES = 6
"""Of a counterexample. The full format has them all."""


class Remark(NamedTuple):
    """`label` is a verdict, or else "error", "warning" or "note". In a notebook, lines count within the `cell`."""

    level: Level
    label: str
    text: str
    file: str
    line: int = 1
    column: int = 1
    cell: int | None = None


def remarks_on(result: Result) -> Iterator[Remark]:
    if needs_attention(result):
        is_error = (result.is_fault and not result.is_consequence) or result.conflict
        level: Level = "error" if is_error else "warning" if result.needs or result.alarm else "notice"
        text = "; ".join(part.rstrip(".") for part in _parts(result) if part)
        yield Remark(level, result.verdict, text, result.file, result.line, result.column or 1, result.cell)


def general_remarks(run: Run) -> Iterator[Remark]:
    """All but the verdicts. They are known only at the end of a check."""
    for page in run.pages:
        yield from map(_warning, page.all_warnings)
        yield from (Remark("notice", "note", note, page.file) for note in (*page.notes, page.advice) if note)
    yield from map(_problem, run.problems)


def _parts(result: Result) -> Iterator[str | None]:
    yield None if result.in_document else result.id
    yield "it is recorded as an erratum, but is no longer false" * result.lapsed
    if (example := result.counterexample) and result.statement:
        values = [f"{name} = {value}" for name, value in example.values.items()]
        where = ", ".join(values[:MOST_VALUES]) + ", …" * (len(values) > MOST_VALUES)
        yield f"{result.statement.text} fails" + (f" at {where}" if where else "")
        yield example.lhs and example.rhs and f"the sides are {example.lhs} and {example.rhs}"
    yield result.reason
    yield from (error for error in result.errors if error not in (result.reason or ""))
    if result.needs and result.is_false:
        yield f"it holds if {' and '.join(hypothesis.text for hypothesis in result.needs)}"
    if result.rests_on:
        yield f"it rests on {', '.join(result.rests_on)}"
    if result.fix:
        yield f"suggested fix: {result.fix.description} ({result.fix.verdict})"


def _warning(warning: ArgumentWarning) -> Remark:
    text = f"{warning.message} [{warning.code}]"
    return Remark("warning", "warning", text, warning.file, warning.line, warning.column or 1, warning.cell)


def _problem(problem: InputProblem) -> Remark:
    """Its message mostly starts with its place, which may be in a file of declarations or an included one."""
    placed = re.fullmatch(r"(.+?):(?:cell (\d+):)?(\d+)(?::(\d+))?: (.*)", problem.message, re.DOTALL)
    if placed and ": " not in placed[1]:
        file, cell, line, column, text = placed.groups()
        return Remark("error", "error", text, file, int(line), int(column or 1), int(cell) if cell else None)
    return Remark("error", "error", problem.message.removeprefix(f"{problem.file}: "), problem.file, problem.line or 1)


def concise(remark: Remark) -> str:
    place = f"{remark.file}:{remark.line}:{remark.column}: " if remark.file else ""
    cell = "" if remark.cell is None else f"in cell {remark.cell}: "
    return StyledLine.of(f"{place}{remark.label}: {cell}{remark.text}").text


def github(remark: Remark) -> str:
    """A workflow command of GitHub Actions. The lines of a notebook's cell are no lines of its file."""
    properties = {"file": remark.file} if remark.file else {}
    if remark.file and remark.cell is None:
        properties |= {"line": str(remark.line), "col": str(remark.column)}
    properties["title"] = f"sgdcheck: {remark.label}"
    listed = ",".join(f"{name}={_escaped(value, '%:,')}" for name, value in properties.items())
    # The log shows only the message, so that repeats the place.
    return f"::{remark.level} {listed}::{_escaped(concise(remark), '%')}"


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(letter):02X}" if letter in special else letter for letter in StyledLine.of(text).text)


FORMATS = {"concise": concise, "github": github}
