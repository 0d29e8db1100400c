"""The whole run as one HTML page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sgdcheck.engine.results import Run
from sgdcheck.reports.content import outline
from sgdcheck.reports.page.document import MarkedDocument
from sgdcheck.reports.page.frame import framed
from sgdcheck.reports.page.lesson import preview


def index_page(run: Run, notes: Sequence[outline.Note], lessons: Mapping[str, Any]) -> str:
    documents = {
        note.name: MarkedDocument(note, source, run.options.select)
        for note in notes
        if (source := note.sections[0].page.source)
    }
    return framed(
        "index.html",
        _title(notes),
        "with-panel" if documents else "",
        run=run,
        notes=notes,
        documents=documents,
        finding=outline.Finding([entry for note in notes for entry in note.entries]),
        lessons=[preview(notebook, file) for file, notebook in lessons.items()],
    )


def _title(notes: Sequence[outline.Note]) -> str:
    if len(notes) == 1:
        return notes[0].title
    if notes and all(section.page.module for note in notes for section in note.sections):
        return "The mathematics of SGD, checked"
    return f"A check of {outline.plural(len(notes), 'file')}"
