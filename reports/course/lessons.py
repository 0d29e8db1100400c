"""The course: the Markdown files of this folder, run in a fresh kernel and saved as notebooks."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jupytext
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from nbformat.v4 import new_markdown_cell

from sgdcheck.reports.output import ReportError, ReportWarning, notebook_text, publish, require_room

COURSE = Path(__file__).parent
CELL_TIMEOUT = 600  # seconds; only a backstop
LONGEST_SOCKET_FOLDER = 85  # bytes; the path of a socket is limited to about 100
NO_SKLEARN = "The section on the diabetes data was not run. It needs scikit-learn: pip install scikit-learn"


def write_lessons(folder: str | Path, student: bool = False) -> list[Path]:
    """Write the lessons as executed notebooks. The student's copy has blanks for the solutions."""
    require_room(Path(folder), lesson_names())
    lessons = run_lessons(student)
    return publish(Path(folder), {name: notebook_text(notebook, name) for name, notebook in lessons.items()})


def lesson_names() -> list[str]:
    return [f"{source.stem}.ipynb" for source in sorted(COURSE.glob("*.md"))]


def read_lesson(name: str, student: bool = False) -> Any:
    """A cell tagged `solution` is for the lecturer's copy alone, and one tagged `student` for the other."""
    notebook = jupytext.read(COURSE / Path(name).with_suffix(".md"))
    notebook.metadata.clear()
    notebook.cells = [cell for cell in notebook.cells if not _is_tagged(cell, "solution" if student else "student")]
    return notebook


def run_lessons(student: bool = False) -> dict[str, Any]:
    """Each lesson's notebook with its outputs, by the name of its file."""
    lessons = {name: read_lesson(name, student) for name in lesson_names()}
    if find_spec("sklearn") is None:
        warnings.warn(NO_SKLEARN, ReportWarning, stacklevel=2)
        for notebook in lessons.values():
            _skip_cells_that_need_sklearn(notebook)
    with ThreadPoolExecutor() as pool:  # a thread only waits for its kernel
        list(pool.map(execute, lessons.values(), lessons))
    return lessons


def _is_tagged(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _skip_cells_that_need_sklearn(notebook: Any) -> None:
    """They become text, so that the rest of the notebook still runs from top to bottom."""
    positions = [n for n, cell in enumerate(notebook.cells) if _is_tagged(cell, "scikit-learn")]
    for n in positions:
        if notebook.cells[n].cell_type == "code":
            notebook.cells[n] = new_markdown_cell(f"```python\n{notebook.cells[n].source}\n```")
    if positions:
        notebook.cells.insert(positions[0], new_markdown_cell(f"> **{NO_SKLEARN}**, then write the lessons again."))


def execute(notebook: Any, name: str) -> None:
    """Run a notebook in place, in an empty folder and a fresh kernel of this Python."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            km=_kernel_manager(Path(folder)),
            timeout=CELL_TIMEOUT,
            record_timing=False,
            resources={"metadata": {"path": folder}},
        )
        try:
            client.execute(cleanup_kc=True)
        except CellExecutionError as error:
            raise ReportError(f"{name} did not run: {error.ename}: {error.evalue}") from error
        except (CellTimeoutError, RuntimeError, OSError) as error:
            raise ReportError(f"{name} did not run: {error}") from error
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if "text/markdown" in output.get("data", ()):
                output.data.pop("text/plain", None)  # the same again, with the paths of this machine


def _kernel_manager(folder: Path) -> AsyncKernelManager:
    """The user's own "python3" kernel may belong to another environment, which has no sgdcheck."""
    spec = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--HistoryManager.enabled=0"],
        "env": {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "OPENBLAS_NUM_THREADS": "1"},
        "display_name": "Python 3",
        "language": "python",
    }
    (folder / "python3").mkdir()
    (folder / "python3" / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    specs = KernelSpecManager(kernel_dirs=[str(folder)])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
    # Sockets in a private folder, where there can be: kernels that start together can pick the same port.
    if os.name == "posix" and len(os.fsencode(folder)) < LONGEST_SOCKET_FOLDER:
        manager.transport, manager.ip = "ipc", str(folder / "socket")
    return manager
