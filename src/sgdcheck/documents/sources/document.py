"""Read a document, or a file of declarations."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from sgdcheck.documents.sources import files
from sgdcheck.documents.sources.contents import FORMATS, Source
from sgdcheck.documents.sources.formulas import cleaning
from sgdcheck.documents.sources.scanning.spans import Span
from sgdcheck.documents.sources.text import Page, Refused, Unreadable
from sgdcheck.documents.sources.walk import Walk, declarations_of

FilePath = str | os.PathLike[str]

_WRAPPER = re.compile(r"\s*(?:<!--\s*sgdcheck\b:?|%+\s*sgdcheck\b:?)?(.*?)(?:-->\s*)?")


def scan(path: FilePath, macros: FilePath | Iterable[FilePath] | None = None, encoding: str = "utf-8") -> Source:
    """Read a document and the files that it includes, after the macro files named by `macros`. Raises `Unreadable`."""
    kind = FORMATS.get(Path(path).suffix.lower())
    if kind is None:
        raise Unreadable(f"{path}: not a kind of document that can be read (.md, .qmd, .Rmd, .txt, .tex or .ipynb)")
    source = Source(os.fspath(path), kind)
    macro_files = [macros] if isinstance(macros, str | os.PathLike) else macros or ()
    try:
        Walk(source, encoding).run([Path(name) for name in macro_files])
    except Refused as error:
        raise _unreadable(error) from None
    return source


def scan_declarations(path: FilePath, document: Source | None = None, encoding: str = "utf-8") -> Source:
    """Read a file of declarations, with the macros of the document that it is for. Raises `Unreadable`.

    The comment marks that `sgdcheck draft` puts around declarations may stay in the file.
    """
    page = Page(files.read_text(Path(path), encoding), file=os.fspath(path))
    source = Source(os.fspath(path), "declarations", {(page.file, None): page})
    source.macros.defined.update(document.macros.defined if document else {})
    try:
        for line in re.finditer(r"[^\n]+", page.plain):
            inner = _WRAPPER.fullmatch(page.plain, *line.span())
            if inner:
                span = Span("declarations", page, *inner.span(1), line.span())
                source.items += declarations_of(cleaning.declaration_lines(span, source.macros, latex=True), source)
    except Refused as error:
        raise _unreadable(error) from None
    return source


def _unreadable(error: Refused) -> Unreadable:
    return Unreadable(f"{error.place.address}: {error}")
