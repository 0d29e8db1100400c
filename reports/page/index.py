"""The whole run as one HTML page, which needs no other file and no network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sgdcheck.engine.results import Run
from sgdcheck.reports.content import outline, wording
from sgdcheck.reports.content.diagram import diagram_of
from sgdcheck.reports.markup import mathml
from sgdcheck.reports.markup.markdown import Printed
from sgdcheck.reports.output import PAGE_MARK


@dataclass(frozen=True)
class Lesson:
    file: str
    title: str
    figures: list[tuple[str, str]]  # a caption, and a PNG in base 64


def index_page(run: Run, notes: Sequence[outline.Note], lessons: Mapping[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(math=_math, prose=mathml.prose, paragraphs=outline.paragraphs)
    environment.globals.update(outline=outline, wording=wording, diagram_of=diagram_of)
    body = environment.get_template("body.html").render(
        run=run,
        notes=notes,
        title=_title(notes),
        finding=outline.Finding([entry for note in notes for entry in note.entries]),
        lessons=[_lesson(file, notebook) for file, notebook in lessons.items()],
    )
    frame = environment.get_template("index.html")
    return frame.render(title=_title(notes), mark=Markup(PAGE_MARK), font=mathml.font_for(body), body=Markup(body))


def _title(notes: Sequence[outline.Note]) -> str:
    if len(notes) == 1:
        return notes[0].title
    if notes and all(section.page.module for note in notes for section in note.sections):
        return "The mathematics of SGD, checked"
    return f"A check of {outline.plural(len(notes), 'file')}"


def _math(formula: Printed | None, display: bool = True) -> Markup:
    return mathml.typeset(formula.latex, formula.text, display=display) if formula else Markup()


def _lesson(file: str, notebook: Any) -> Lesson:
    """A lesson's title is its first line, and a figure is shown if its cell has a `caption`."""
    figures = [
        (cell.metadata.caption, output.data["image/png"])
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if "caption" in cell.metadata and "image/png" in output.get("data", ())
    ]
    return Lesson(file, notebook.cells[0].source.splitlines()[0].lstrip("# "), figures)
