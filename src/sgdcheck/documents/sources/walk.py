"""Go through a document in reading order, into each file that it includes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from . import cleaning, dollars, files, limits, markdown
from .contents import FORMATS, Declaration, Formula, Source
from .definitions import mathjax_definitions
from .scanner import Scanner, Span
from .text import Page, Place, Refused, Text, Token, Unreadable

_FOR_NEXT_FORMULA = re.compile(r"\s*(?:given|skip|erratum)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _File:
    """One reading of a file."""

    path: Path  # with links followed
    name: str  # as messages spell it
    format: str
    root: Path  # no file is included from outside this folder
    folder: Path  # where its inputs are looked for first; `\import` changes it
    is_content: bool  # or else only its macros are taken
    is_repeat: bool = False  # its formulas were taken at an earlier reading
    within: Place | None = None


class _DocumentReached(Exception):
    """A macro file includes the document itself, so the macros now stand as the document finds them."""


class Walk:
    def __init__(self, source: Source, encoding: str) -> None:
        self.source = source
        self.encoding = encoding
        self.main = Path(source.path).resolve()
        self.items: list[dollars.Placed] = []
        # Declarations are expanded with the macros of the formula that follows, so a block may open the document.
        self.waiting: list[list[Token]] = []
        self.open_files: list[Path] = []
        self.packages: set[Path] = set()
        self.readings = 0

    def run(self, macro_files: Iterable[Path]) -> None:
        for path in macro_files:
            self._take_macros(path)
        root = self.main.parent
        self._read(_File(self.main, self.source.path, self.source.format, root, root, is_content=True))
        self._declare()
        self.source.items = dollars.settle(self.items)

    def _take_macros(self, path: Path) -> None:
        suffix, root = path.suffix.lower(), path.resolve().parent
        kind = "web page" if suffix in (".html", ".htm", ".js") else FORMATS.get(suffix, "latex")
        try:
            self._read(_File(path.resolve(), str(path), kind, root, root, is_content=False))
        except _DocumentReached:
            self.open_files.clear()

    def _read(self, file: _File) -> None:
        self.open_files.append(file.path)
        for page in self._pages(file):
            if file.is_content:
                self.source.pages.setdefault((page.file, page.cell), page)
            scanner = self._scanner(page, file.format)
            for span in scanner.spans():
                self._take(scanner, span, file)
                check_budget(self.source)
        self.open_files.pop()

    def _pages(self, file: _File) -> list[Page]:
        path = Path(file.name)
        if file.format == "notebook":
            return files.read_notebook(path, self.encoding, file.name)
        # Old style files have stray bytes in their comments. One in a formula shows as an unknown sign.
        errors = "strict" if file.is_content and not file.within else "replace"
        return [Page(files.read_text(path, self.encoding, errors), None, file.name, file.within)]

    def _scanner(self, page: Page, kind: str) -> Scanner:
        macros = self.source.macros
        if kind == "latex":
            return Scanner(page, macros, latex=True)
        for definition in mathjax_definitions(page.text) if kind == "web page" else ():
            macros.define(definition)
        blocks = markdown.blocks(page, indented_code=kind not in ("text", "web page"))
        return Scanner(page, macros, latex=False, blocks=blocks)

    def _take(self, scanner: Scanner, span: Span, file: _File) -> None:
        if span.kind in ("input", "package"):
            self._follow(scanner, span, file)
        elif span.kind == "declarations":
            lines = list(cleaning.declaration_lines(scanner, span))
            if file.is_content:
                self.waiting += [line for line in lines if not (file.is_repeat and _is_for_next_formula(line))]
        elif span.kind == "indented":
            if file.is_content:
                advice = "this is indented as code, so it was skipped; remove the indent to check it"
                self._note(scanner.page.place(span.start), advice)
        elif (formula := _formula(scanner, span)) and file.is_content:
            self._add(formula, scanner, span, file)

    def _add(self, formula: Formula, scanner: Scanner, span: Span, file: _File) -> None:
        if not file.is_repeat:
            self._declare()
            may_be_inline = file.format in ("markdown", "text")
            self.items.append(dollars.Placed(formula, *(dollars.surroundings(scanner, span) if may_be_inline else ())))
        elif formula.display and file.within:
            self._note(file.within, f"{file.name} is included again; its formulas were judged only where it first is")

    def _declare(self) -> None:
        self.items += map(dollars.Placed, declarations_of(self.waiting, self.source))
        self.waiting = []

    def _note(self, place: Place, message: str) -> None:
        if (note := f"{place.address}: {message}") not in self.source.notes:
            self.source.notes.append(note)

    def _follow(self, scanner: Scanner, span: Span, file: _File) -> None:
        name, place = os.path.join(span.folder, scanner.text[span.start : span.end]), scanner.page.place(span.start)
        path = _find(name, span, file)
        if path is None:
            if span.kind == "input" or "/" in name:
                advice = "if it defines macros, name it with --macros"
                self._note(place, f"{name} was not read, as it is not in the document's folder tree; {advice}")
            return
        if span.kind == "package":
            if path in self.packages:
                return
            self.packages.add(path)
        if path == self.main and self.open_files[0] != self.main:
            raise _DocumentReached
        if path in self.open_files:
            raise Refused(f"{name} includes itself, so the document never ends", place)
        self.readings += 1
        if len(self.open_files) > limits.INPUT_DEPTH or self.readings > limits.INPUT_FILES:
            raise Refused(f"inputs pass the limit of {limits.INPUT_FILES} files, {limits.INPUT_DEPTH} deep", place)
        self._read(self._included(path, span, file, place))

    def _included(self, path: Path, span: Span, parent: _File, place: Place) -> _File:
        name = _spelled(path, parent)
        kind = "latex" if parent.format == "latex" else FORMATS.get(path.suffix.lower(), "latex")
        return replace(
            parent,
            path=path,
            name=name,
            format="text" if kind == "notebook" else kind,
            folder=path.parent if span.folder or span.opener == r"\subfile" else parent.folder,
            is_content=parent.is_content and span.kind == "input",
            is_repeat=(name, None) in self.source.pages,
            within=place,
        )


def _find(name: str, span: Span, file: _File) -> Path | None:
    folders = (file.folder, file.root, file.path.parent)
    if span.opener == "{include}":  # MyST looks beside the file that includes
        folders = folders[::-1]
    if span.opener == r"\import":
        folders = (file.root, file.folder, file.path.parent)
    return files.find_input(name, (".sty",) if span.kind == "package" else (".tex", ""), folders, file.root)


def _spelled(path: Path, parent: _File) -> str:
    """The path of an included file, starting as that of its parent does if that leads to it."""
    name = os.path.normpath(Path(parent.name).parent / os.path.relpath(path, parent.path.parent))
    return name if Path(name).resolve() == path else str(path)


def _is_for_next_formula(line: list[Token]) -> bool:
    return bool(_FOR_NEXT_FORMULA.match("".join(token.text for token in line)))


def check_budget(source: Source) -> None:
    if source.macros.produced > limits.DOCUMENT_TOKENS:
        raise Unreadable(
            f"{source.path}: its macros expand to more than the limit of {limits.DOCUMENT_TOKENS:,} tokens"
        )


def declarations_of(lines: Iterable[list[Token]], source: Source) -> Iterator[Declaration]:
    for line in lines:
        text = cleaning.declaration_text(line, source.macros)
        check_budget(source)
        if text.string:
            yield Declaration(text, text.start, text.start.file)


def _formula(scanner: Scanner, span: Span) -> Formula | None:
    """The formula in a span, unless it holds only definitions and blanks."""
    start, end = scanner.page.place(span.outer[0]), scanner.page.place(max(span.outer[1] - 1, 0))
    environment = span.opener[len(r"\begin{") : -1] if span.opener.startswith(r"\begin") else None
    problem = span.problem
    try:
        text = cleaning.formula_text(scanner, span)
    except Refused as error:
        text, problem, start = Text("", (), error.place), str(error), error.place
    if not text.string and problem is None:
        return None
    return Formula(text, span.kind == "display", environment, start, end, problem)
