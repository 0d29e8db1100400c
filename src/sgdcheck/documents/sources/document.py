"""Read a document into its formulas and declaration lines."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import cleaning, files, limits, markdown
from .definitions import mathjax_definitions
from .macros import Macros
from .scanner import Scanner, Span
from .text import Page, Place, Refused, Text, Token, Unreadable
from .unicode import plain_spaces

FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "pandoc",
    ".rmd": "pandoc",
    ".txt": "text",
    ".tex": "latex",
    ".ipynb": "notebook",
}

FilePath = str | os.PathLike[str]

_RELATION = re.compile(r"[=<>]|\\(?:[lg]eq?|neq?|in|sim|approx|prec|succ|to|leftarrow|triangleq)")
_LAYOUT = re.compile(r"^[ \t]*\n|\\\\|\\(?:begin|tag|label)\b")
_PROSE = re.compile(r"[^\W\d_]{2}|[^\x00-\u2e7f\W]")
_MARKUP = re.compile(r"<!--.*?(?:-->|$)|</?\w[^<>]*>|\{#[^{}]*\}|:eqlabel:.*|\$\$.*?\$\$|\(eq[^()]*\)")
_WRAPPER = re.compile(r"\s*(?:<!--\s*sgdcheck\b:?|%+\s*sgdcheck\b:?)?(.*?)(?:-->\s*)?")


@dataclass(frozen=True)
class Formula:
    """A formula without its outermost delimiters. Environments nested in it are still in its text."""

    text: Text
    display: bool
    environment: str | None  # the outermost one, such as "align*", when no other delimiter surrounds it
    start: Place  # of the opening delimiter, or of the fault if there is a problem
    end: Place
    problem: str | None = None  # why it cannot be read; its text is then empty


@dataclass(frozen=True)
class Declaration:
    """One line of declarations, never blank and without its `#` comment."""

    text: Text
    start: Place
    file: str


@dataclass
class Source:
    """What a document holds, in reading order."""

    path: str
    format: str  # a value of FORMATS
    pages: dict[int | None, Page]  # by cell
    items: list[Formula | Declaration] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was passed over, though the author may expect it to be read
    macros: Macros = field(default_factory=Macros)  # as they stand at the end

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.items if isinstance(item, Formula)]

    @property
    def declarations(self) -> list[Declaration]:
        return [item for item in self.items if isinstance(item, Declaration)]

    def line(self, place: Place) -> str:
        """The line that holds `place`, as it was typed."""
        return self.pages[place.cell].line(place.line)

    def find(self, words: str) -> Place | None:
        """Where `words` first occur, however they are spaced or wrapped."""
        pattern = re.compile(r"\s+".join(map(re.escape, words.split())))
        for page in self.pages.values():
            if match := pattern.search(plain_spaces(page.text)):
                return page.place(match.start())
        return None


def scan(path: FilePath, macros: FilePath | Iterable[FilePath] | None = None, encoding: str = "utf-8") -> Source:
    """Read a document, after the macro files named by `macros`. Raises `Unreadable`."""
    file = Path(path)
    kind = FORMATS.get(file.suffix.lower())
    if kind is None:
        raise Unreadable(f"{path}: not a kind of document that can be read (.md, .qmd, .Rmd, .txt, .tex or .ipynb)")
    pages = files.read_notebook(file, encoding) if kind == "notebook" else [Page(files.read_text(file, encoding))]
    source = Source(os.fspath(path), kind, {page.cell: page for page in pages})
    inputs = _Inputs(source, encoding)
    for name in [macros] if isinstance(macros, str | os.PathLike) else macros or ():
        inputs.load(Path(name), Path(name).resolve().parent)
    try:
        source.items = _settle_double_dollars(list(_items(source, inputs)), kind)
    except Refused as error:
        raise _unreadable(path, error) from None
    return source


def scan_declarations(path: FilePath, document: Source | None = None, encoding: str = "utf-8") -> Source:
    """Read a file of declarations, with the macros of the document that it is for. Raises `Unreadable`.

    The comment marks that `sgdcheck draft` puts around declarations may stay in the file.
    """
    page = Page(files.read_text(Path(path), encoding))
    source = Source(os.fspath(path), "declarations", {None: page})
    source.macros.defined.update(document.macros.defined if document else {})
    scanner = Scanner(page, source.macros, latex=True)
    try:
        for line in re.finditer(r"[^\n]+", scanner.text):
            inner = _WRAPPER.fullmatch(scanner.text, *line.span())
            if inner:
                span = Span("declarations", *inner.span(1), line.span())
                source.items += _declarations(cleaning.declaration_lines(scanner, span), source)
    except Refused as error:
        raise _unreadable(path, error) from None
    return source


def _unreadable(path: FilePath, error: Refused) -> Unreadable:
    return Unreadable(f"{path}:{error.place}: {error}")


def _scanner(page: Page, kind: str, macros: Macros) -> Scanner:
    if kind == "latex":
        return Scanner(page, macros, latex=True)
    return Scanner(page, macros, latex=False, blocks=markdown.blocks(page, indented_code=kind != "text"))


@dataclass(frozen=True)
class _Found:
    item: Formula | Declaration
    in_prose: bool = False  # a $$ formula that shares its line with words
    ends_line: bool = False


def _items(source: Source, inputs: _Inputs) -> Iterator[_Found]:
    # Declarations are expanded with the macros of the formula that follows, so a block may open the document.
    waiting: list[list[Token]] = []
    file = Path(source.path).resolve()
    for page in source.pages.values():
        scanner = _scanner(page, source.format, source.macros)
        for span in scanner.spans():
            if span.kind == "declarations":
                waiting += cleaning.declaration_lines(scanner, span)
            elif span.kind in ("input", "package"):
                inputs.follow(scanner, span, file, file.parent, depth=1)
            elif span.kind == "indented":
                where = f"{source.path}:{page.place(span.start)}"
                source.notes.append(
                    f"{where}: this is indented as code, so it was skipped; remove the indent to check it"
                )
            elif formula := _formula(scanner, span):
                yield from map(_Found, _declarations(waiting, source))
                waiting = []
                yield _Found(formula, *_surroundings(scanner, span))
            _check_budget(source)
    yield from map(_Found, _declarations(waiting, source))


def _check_budget(source: Source) -> None:
    if source.macros.produced > limits.DOCUMENT_TOKENS:
        raise Unreadable(
            f"{source.path}: its macros expand to more than the limit of {limits.DOCUMENT_TOKENS:,} tokens"
        )


def _declarations(lines: Iterable[list[Token]], source: Source) -> Iterator[Declaration]:
    for line in lines:
        text = cleaning.declaration_text(line, source.macros)
        _check_budget(source)
        if text.string:
            yield Declaration(text, text.start, source.path)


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


def _surroundings(scanner: Scanner, span: Span) -> tuple[bool, bool]:
    """Whether a `$$` formula stands in a line of prose, and whether it ends that line."""
    text, (start, end) = scanner.text, span.outer
    if span.opener != "$$" or span.problem or _LAYOUT.search(text[span.start : span.end]):
        return False, False
    before = _MARKUP.sub("", text[max(start - 200, 0) : start].rpartition("\n")[2])
    after = _MARKUP.sub("", text[end : end + 200].partition("\n")[0])
    return bool(_PROSE.search(before) or _PROSE.search(after)), not after.strip()


def _settle_double_dollars(found: list[_Found], kind: str) -> list[Formula | Declaration]:
    """Decide whether `$$` in a line of prose is inline, as it is for kramdown, from how the document uses it."""
    if kind not in ("markdown", "text"):
        return [each.item for each in found]
    formulas = [(each.item, each.in_prose) for each in found if isinstance(each.item, Formula)]
    names_symbols = any(in_prose and not _RELATION.search(formula.text.string) for formula, in_prose in formulas)
    has_other_inline = any(not formula.display for formula, _ in formulas)

    def settled(each: _Found) -> Formula | Declaration:
        inline = each.in_prose and (names_symbols or not (has_other_inline or each.ends_line))
        return replace(each.item, display=False) if inline and isinstance(each.item, Formula) else each.item

    return [settled(each) for each in found]


class _Inputs:
    """Takes the macros, and nothing else, from the files that a document inputs."""

    def __init__(self, source: Source, encoding: str) -> None:
        self.source = source
        self.encoding = encoding
        self.seen = {Path(source.path).resolve()}

    def follow(self, scanner: Scanner, span: Span, file: Path, root: Path, depth: int) -> None:
        name = scanner.text[span.start : span.end]
        suffixes = (".sty",) if span.kind == "package" else (".tex", "")
        path = files.find_input(name, suffixes, (root, file.parent), root)
        where = f"{self.source.path if depth == 1 else file.name}:{scanner.page.place(span.start)}"
        if path is None:
            if span.kind == "input" or "/" in name:
                self.source.notes.append(
                    f"{where}: {name} was not read, as it is not in the document's folder tree; "
                    "if it defines macros, name it with --macros"
                )
        elif path not in self.seen:
            if depth > limits.INPUT_DEPTH or len(self.seen) > limits.INPUT_FILES:
                raise Unreadable(
                    f"{where}: inputs pass the limit of {limits.INPUT_FILES} files, {limits.INPUT_DEPTH} deep"
                )
            if self.load(path, root, depth):
                self.source.notes.append(
                    f"{where}: only macros were taken from {name}; check its formulas by naming it"
                )

    def load(self, path: Path, root: Path, depth: int = 1) -> bool:
        """Record the macros of a file, and say whether it holds displays too."""
        self.seen.add(path.resolve())
        # Old style files have stray bytes in their comments. One in a macro shows as an unknown sign where it is used.
        page = Page(files.read_text(path, self.encoding, errors="replace"))
        is_web_page = path.suffix.lower() in (".html", ".htm", ".js")
        for definition in mathjax_definitions(page.text) if is_web_page else ():
            self.source.macros.define(definition)
        kind = "text" if is_web_page else FORMATS.get(path.suffix.lower(), "latex")
        scanner = _scanner(page, kind, self.source.macros)
        has_displays = False
        try:
            for span in scanner.spans():
                if span.kind in ("input", "package"):
                    self.follow(scanner, span, path, root, depth + 1)
                elif span.kind in ("display", "inline"):
                    formula = _formula(scanner, span)
                    has_displays |= formula is not None and formula.display
                _check_budget(self.source)
        except Refused as error:
            raise _unreadable(path, error) from None
        return has_displays
