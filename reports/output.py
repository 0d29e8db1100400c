"""Putting files in the output folder: all of them or none, and never over someone else's."""

from __future__ import annotations

import hashlib
import json
import re
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, Literal

import nbformat

PAGE_MARK = '<meta name="generator" content="sgdcheck">'
_SIGNED_PAGE = re.compile(r"(?P<page>.*)\n<!-- digest (?P<digest>\w+) -->\n", re.DOTALL)

Ownership = Literal["absent", "ours", "edited", "foreign"]


class ReportError(Exception):
    """Nothing was written. The message is for the user."""


class ReportWarning(UserWarning):
    """Everything was written, but there is something that the user should know."""


def notebook_text(notebook: Any, name: str) -> str:
    """A valid notebook as JSON, signed so that a later run can tell it from a copy or an edit."""
    for number, cell in enumerate(notebook.cells, 1):
        cell.id = f"cell-{number}"  # random ids would change every cell of a committed notebook
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata.setdefault("sgdcheck", {}).update(file=Path(name).name, digest=_digest(notebook))
    nbformat.validate(notebook)
    return f"{nbformat.writes(notebook)}\n"


def page_text(page: str) -> str:
    """The page, signed so that a later run can tell whether it was edited."""
    return f"{page}\n<!-- digest {_page_digest(page)} -->\n"


def _page_digest(page: str) -> str:
    """Whatever the line ends, which Git may change."""
    lines = "\n".join(page.splitlines())
    return hashlib.sha256(lines.encode(errors="replace")).hexdigest()[:16]


def _page_ownership(text: str) -> Ownership:
    """A page of ours with no signature is older than signatures or has lost it. Either way, it may hold edits."""
    if PAGE_MARK not in text:
        return "foreign"
    signed = _SIGNED_PAGE.fullmatch(text)
    return "ours" if signed and signed["digest"] == _page_digest(signed["page"]) else "edited"


def _digest(notebook: Any) -> str:
    """Of the cells' sources alone: running a notebook is not editing it."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def ownership(path: Path) -> Ownership:
    if path.is_symlink() or path.is_dir():
        return "foreign"
    if not path.exists():
        return "absent"
    try:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".html":
            return _page_ownership(text)
        notebook = json.loads(text)
        mark = notebook["metadata"]["sgdcheck"]
        if mark["file"] != path.name:
            return "foreign"
        return "ours" if mark["digest"] == _digest(notebook) else "edited"
    except (OSError, ValueError, KeyError, TypeError):
        return "foreign"


def require_room(folder: Path, names: Iterable[str]) -> None:
    """Refuse if any of these names is taken by a file that we did not write."""
    for name in names:
        if ownership(folder / name) == "foreign":
            raise ReportError(f"{folder / name} was not written by sgdcheck. Move it, or choose another folder.")


def publish(folder: Path, files: Mapping[str, str], outdated: Iterable[Path] = ()) -> list[Path]:
    """Write the files and remove the outdated ones. If any step fails, the folder stays as it was."""
    require_room(folder, files)
    targets = [folder / name for name in files]
    kept = {path: _spare_name(path) for path in targets if ownership(path) == "edited"}
    try:
        for target in targets:
            target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".sgdcheck-", dir=folder) as staging:
            replaced = [path for path in (*targets, *outdated) if ownership(path) == "ours"]
            moves = [*kept.items(), *((path, Path(staging, f"old-{n}")) for n, path in enumerate(replaced))]
            for number, (target, text) in enumerate(zip(targets, files.values(), strict=True)):
                staged = Path(staging, f"new-{number}")
                staged.write_text(text, encoding="utf-8", errors="replace", newline="\n")
                moves.append((staged, target))
            _move_all(moves)
    except OSError as error:
        raise ReportError(f"cannot write to {folder}: {error.strerror or error}") from error
    for path, spare in kept.items():
        warnings.warn(f"{path} may hold edits, so it is kept as {spare.name}", ReportWarning, stacklevel=2)
    return targets


def _spare_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-edited-{n}") for n in count(1))
    return next(name for name in names if ownership(name) == "absent")


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            source.replace(target)
            done.append((source, target))
    except BaseException:  # Ctrl-C too
        for source, target in reversed(done):
            target.replace(source)
        raise
