"""Read files as pages of text."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.text import Page, Unreadable

Stamp = tuple[int, int, int] | None
"""Changes whenever a file does. None if there is no such file."""


@dataclass
class Session:
    """For a tool that checks again and again: what an editor holds `unsaved`, and the files that were read."""

    unsaved: Mapping[Path, str] = field(default_factory=dict)
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    texts: dict[Path, str] = field(default_factory=dict)


_SESSION: ContextVar[Session | None] = ContextVar("session", default=None)


@contextmanager
def reading_in(session: Session) -> Iterator[None]:
    token = _SESSION.set(session)
    try:
        yield
    finally:
        _SESSION.reset(token)


def is_unsaved(path: str) -> bool:
    return (session := _SESSION.get()) is not None and Path(os.path.realpath(path)) in session.unsaved


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_text(path: Path, encoding: str, errors: str = "strict", limit: int = limits.FILE_BYTES) -> str:
    """The text of a file, with `\\n` for every line ending and without a byte-order mark."""
    if (session := _SESSION.get()) is None:
        return _from_disk(path, encoding, errors, limit)
    file = Path(os.path.realpath(path))
    session.stamps.setdefault(file, stamp_of(file))
    text = session.unsaved.get(file)
    if text is not None and len(text) > limit:
        raise _too_large(path, limit)
    session.texts[file] = _from_disk(path, encoding, errors, limit) if text is None else text
    return session.texts[file]


def _too_large(path: Path, limit: int) -> Unreadable:
    return Unreadable(f"{path}: the file is larger than the limit of {limit // 10**6} MB; split it")


def _from_disk(path: Path, encoding: str, errors: str, limit: int) -> str:
    try:
        if path.exists() and not path.is_file():
            raise Unreadable(f"{path}: this is not a file")
        if path.stat().st_size > limit:
            raise _too_large(path, limit)
        text = path.read_text(encoding=encoding, errors=errors)
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}") from None
    except LookupError:
        raise Unreadable(f"--encoding {encoding}: there is no such text encoding") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(_wrong_encoding(f"{path}:{line}", encoding)) from None
    except UnicodeError:
        raise Unreadable(_wrong_encoding(str(path), encoding)) from None
    if "\0" in text:  # as in UTF-16 that was read as UTF-8
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(_wrong_encoding(f"{path}:{line}: a NUL character", encoding))
    return text.removeprefix("\ufeff")


def _wrong_encoding(where: str, encoding: str) -> str:
    return (
        f"{where}: the text is not {encoding.upper()}; save it as UTF-8, "
        "or name its encoding with --encoding (such as gb18030, cp1252 or utf-16)"
    )


def read_notebook(path: Path, encoding: str, name: str) -> list[Page]:
    """The Markdown cells of a notebook, and its `%%latex` and `%%markdown` cells. Every cell counts, from 1."""
    import nbformat  # slow to import, and most documents are not notebooks

    text = read_text(path, encoding, limit=limits.NOTEBOOK_BYTES)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # nbformat.reads would also validate the outputs, which are never looked at.
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        cells = [(cell.cell_type, cell.source.replace("\r\n", "\n").replace("\r", "\n")) for cell in notebook.cells]
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError, nbformat.ValidationError) as error:
        cause = error.__cause__ if isinstance(error.__cause__, json.JSONDecodeError) else error
        raise Unreadable(f"{path}: this is not a Jupyter notebook ({str(cause)[:120]})") from None
    pages = [
        Page(source, number, name)
        for number, (kind, source) in enumerate(cells, 1)
        if kind == "markdown" or source.startswith(("%%latex", "%%markdown"))
    ]
    if sum(len(page.text) for page in pages) > limits.FILE_BYTES:
        raise Unreadable(f"{path}: its text is longer than the limit of {limits.FILE_BYTES // 10**6} MB; split it")
    return pages


def candidates(name: str, suffixes: tuple[str, ...], folders: tuple[Path, ...]) -> Iterator[Path]:
    """The files that `\\input{name}` may mean, with links followed, in the order in which they are tried."""
    for folder, suffix in product(folders, suffixes):
        try:
            path = (folder / (name + suffix)).resolve()
            if path.is_file():
                yield path
        except (OSError, RuntimeError, ValueError):  # a name too long, or a loop of links
            continue


def myst_settings(document: Path) -> Path | None:
    """The `myst.yml` of the project that a document belongs to. The search ends at the top of a repository."""
    for folder in document.parents:
        if os.path.isfile(folder / "myst.yml"):
            return folder / "myst.yml"
        if os.path.exists(folder / ".git"):
            break
    return None
