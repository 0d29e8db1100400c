"""A note's report as a notebook."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from sgdcheck.engine.results import Page, Result, Run
from sgdcheck.reports.content import wording
from sgdcheck.reports.content.diagram import Diagram, diagram_of, draw
from sgdcheck.reports.content.outline import FAULTS, MEANINGS, SIGNS, Finding, Note, ReportEntry, Section, paragraphs
from sgdcheck.reports.markup.escaping import code, fenced, plain, prose
from sgdcheck.reports.markup.markdown import badge, blocks, body_markdown, bullets, inline, result_markdown, table
from sgdcheck.reports.notebook.worked import worked_cells


def note_notebook(note: Note, run: Run) -> Any:
    cells = [new_markdown_cell(_opening(note, run))]
    if wrong := note.finding.wrong:
        cells.append(new_markdown_cell("## What is wrong"))
        cells += map(_entry_cell, wrong)
    if diagram := diagram_of(note):
        cells.append(_diagram_cell(diagram))
    for section in note.sections:
        cells += _section_cells(section, note)
    cells += worked_cells(note, run)
    cells += _reproduction_cells(note, run, 1 + sum(cell.cell_type == "code" for cell in cells))
    return new_notebook(cells=cells, metadata={"sgdcheck": {"report": note.name}})


def _opening(note: Note, run: Run) -> str:
    finding = note.finding
    counts = [(f"{SIGNS[v]} {v}", str(count), MEANINGS[v]) for v, count in finding.counts.items() if count]
    return blocks(
        f"# {prose(note.title)}",
        f"**{finding.summary}**",
        *(f"> **Not read.** {plain(problem.message)}" for problem in run.problems),
        *(f"> **Warning** on {code(entry.result.id)}: {plain(entry.alerts[0])}" for entry in finding.alerts),
        *(f"> {plain(section.page.advice)}" for section in note.sections if section.page.advice),
        *map(prose, paragraphs(note.introduction)),
        table(("Verdict", "Statements", "Meaning"), counts) if counts else "",
        _headlines(finding),
        *(
            blocks(f"**{FAULTS[kind][0]}**", bullets(f"{prose(e.title)} ({plain(e.place)})" for e in entries))
            for kind, entries in finding.faults.items()
        ),
    )


def _headlines(finding: Finding) -> str:
    rows = [(prose(e.title), inline(e.result.statement, large=True), badge(e.result)) for e in finding.headlines]
    return table(("Main result", "Statement", "Verdict"), rows) if rows else ""


def _entry_cell(entry: ReportEntry) -> Any:
    """The cell's metadata repeats what it says, so that a script can tell when it is out of date."""
    result = entry.result
    where = (plain(entry.place), "" if result.in_document else code(result.id))
    facts = (entry.label, *where, f"as written: {badge(result)}") if entry.fault else (badge(result), *where)
    source = blocks(f"### {prose(entry.title)}", " · ".join(filter(None, facts)), body_markdown(entry))
    return new_markdown_cell(source, metadata={"sgdcheck": {"results": list(map(_record, entry.results))}})


def _record(result: Result) -> dict[str, Any]:
    return {
        "id": result.id,
        "statement": result.statement.latex if result.statement else None,
        "assumptions": [assumption.latex for assumption in result.assumptions],
        "verdict": result.verdict,
    }


def _section_cells(section: Section, note: Note) -> Iterator[Any]:
    if note.has_heading(section):
        introduction = map(prose, paragraphs(section.page.introduction))
        yield new_markdown_cell(blocks(f"## {prose(section.page.title)}", *introduction))
    elif section.entries:
        yield new_markdown_cell("## Every statement, in order")
    for entry in section.entries:
        if entry.fault:
            line = f"{badge(entry.result)} {prose(entry.title)} ({plain(entry.place)}): see *What is wrong*, above."
            yield new_markdown_cell(line)
        else:
            yield _entry_cell(entry)


def _diagram_cell(diagram: Diagram) -> Any:
    image = io.BytesIO()
    draw(diagram).savefig(image, format="png", dpi=110, metadata={"Software": None})
    source = blocks(
        "## What the result rests on",
        f"{prose(diagram.theorem.title)}. An arc joins each claim to one below it that its proof uses.",
        "![The lemmas and cited theorems that the result rests on](attachment:rests-on.png)",
    )
    attachments = {"rests-on.png": {"image/png": base64.b64encode(image.getvalue()).decode()}}
    return new_markdown_cell(source, attachments=attachments)


def _reproduction_cells(note: Note, run: Run, count: int) -> Iterator[Any]:
    yield new_markdown_cell(
        blocks(
            "## Reproduce it",
            f"Seed {run.seed}, effort {run.effort}. {plain(wording.versions(run))}.",
            fenced(wording.command(run)),
            "The cell below checks one statement again. Put in the id of any other." if note.entries else "",
        )
    )
    if note.entries:
        entry = (note.finding.wrong or note.entries)[0]
        page = next(section.page for section in note.sections if entry in section.entries)
        yield _live_cell(entry, page, run, count)


def _live_cell(entry: ReportEntry, page: Page, run: Run, count: int) -> Any:
    """Its output is the result that the run already holds: the same seed gives the same evidence."""
    options: dict[str, Any] = {"seed": run.seed, "effort": run.effort} | run.options.changed()
    options.pop("select", None)
    for name in options.keys() & {"declarations", "macros"}:
        options[name] = str(Path(options[name]).resolve())
    paths = [] if page.module else [str(Path(page.file).resolve())]
    # A document's ids start with its path as it was typed, so the cell picks by the rest.
    wanted = entry.result.id.removeprefix(page.file) if entry.result.in_document else entry.result.id
    keywords = "".join(f", {name}={value!r}" for name, value in options.items())
    source = (
        "from sgdcheck import run\n\n"
        f"wanted = {wanted!r}\n"
        f"checked = run({paths!r}, select=wanted, jobs=1{keywords})\n"
        "next((result for result in checked.results if result.id.endswith(wanted)), checked.problems)"
    )
    shown = {"text/markdown": result_markdown(entry.result)}
    return new_code_cell(
        source, execution_count=count, outputs=[new_output("execute_result", shown, execution_count=count)]
    )
