"""Read a document, or a file of declarations."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from . import cleaning, files
from .contents import FORMATS, Source
from .scanner import Scanner, Span
from .text import Page, Refused, Unreadable
from .walk import Walk, declarations_of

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
    scanner = Scanner(page, source.macros, latex=True)
    try:
        for line in re.finditer(r"[^\n]+", scanner.text):
            inner = _WRAPPER.fullmatch(scanner.text, *line.span())
            if inner:
                span = Span("declarations", *inner.span(1), line.span())
                source.items += declarations_of(cleaning.declaration_lines(scanner, span), source)
    except Refused as error:
        raise _unreadable(error) from None
    return source


def _unreadable(error: Refused) -> Unreadable:
    return Unreadable(f"{error.place.address}: {error}")
