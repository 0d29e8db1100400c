"""`sgdcheck report`: a notebook for each note or checked file, and `index.html`."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

import nbformat

from sgdcheck.engine.results import Run
from sgdcheck.reports.content.outline import outline
from sgdcheck.reports.course.lessons import lesson_names, run_lessons
from sgdcheck.reports.notebook.cells import note_notebook
from sgdcheck.reports.output import ReportError, notebook_text, ownership, page_text, publish, require_room
from sgdcheck.reports.page.index import index_page
from sgdcheck.reports.page.lesson import lesson_page, page_name


def write_report(run: Run, folder: str | Path, lessons: bool = False) -> list[Path]:
    """Render a run into a folder, in place of any earlier report there. The first path returned is the page.

    A run that could not read all its input replaces no report, since the verdicts on that input would be lost.
    """
    folder = Path(folder)
    if run.problems and _holds_a_report(folder):
        raise ReportError(
            f"some input could not be used, so the earlier report in {folder} is left as it was. "
            "Correct that input or leave it out, or choose another folder."
        )
    notes = outline(run)
    notebooks = {note.notebook: note_notebook(note, run) for note in notes}
    course = {}
    if lessons:
        names = [f"lessons/{name}" for name in lesson_names()]
        require_room(folder, ["index.html", *notebooks, *names, *map(page_name, names)])
        course = {f"lessons/{name}": notebook for name, notebook in run_lessons().items()}
    texts = {name: notebook_text(notebook, name) for name, notebook in (notebooks | course).items()}
    pages = {"index.html": index_page(run, notes, course)}
    pages |= {page_name(name): lesson_page(notebook, name, texts[name]) for name, notebook in course.items()}
    files = {name: page_text(page) for name, page in pages.items()} | texts
    return publish(folder, files, _outdated(folder, files))


def _holds_a_report(folder: Path) -> bool:
    return ownership(folder / "index.html") in ("ours", "edited") or bool(_outdated(folder, ()))


def _outdated(folder: Path, names: Collection[str]) -> list[Path]:
    """The notebooks of an earlier report that this one does not replace. Their verdicts would mislead."""
    ours = (path for path in sorted(folder.glob("*.ipynb")) if path.name not in names and ownership(path) == "ours")
    return [path for path in ours if "report" in nbformat.read(path, as_version=4).metadata.sgdcheck]
