"""Go through a document in reading order, into each file that it includes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sgdcheck.documents.sources import files, limits
from sgdcheck.documents.sources.contents import FORMATS, Declaration, Formula, Source
from sgdcheck.documents.sources.formulas import cleaning, dollars
from sgdcheck.documents.sources.formulas.labels import labels_of
from sgdcheck.documents.sources.macros import expansion
from sgdcheck.documents.sources.macros.definitions import body_tokens
from sgdcheck.documents.sources.macros.settings import Settings, define_tables
from sgdcheck.documents.sources.macros.table import Macros
from sgdcheck.documents.sources.notes import Notes
from sgdcheck.documents.sources.outline.assembly import add_outline
from sgdcheck.documents.sources.scanning import markdown, relations
from sgdcheck.documents.sources.scanning.scanner import Scanner
from sgdcheck.documents.sources.scanning.spans import Span
from sgdcheck.documents.sources.text import Page, Place, Refused, Text, Token, Unreadable
from sgdcheck.documents.sources.transcript import Transcript

_FOR_NEXT_FORMULA = re.compile(r"\s*(?:given|skip|erratum)\b", re.IGNORECASE)
_OWN_PACKAGE = re.compile(r"/|macro|defs|commands|notation|preamble|shortcuts|^my", re.IGNORECASE)
_LAYOUT = r"(?:[\s&{}]|\\(?:q?quad|[ ,;]|(?:begin|end|label)\{[^{}]*\}))*+"
_GOES_ON = re.compile(rf"{_LAYOUT}(?:{relations.ANY.pattern}|\\(?:overset|stackrel)\b)")
_OPERATOR = r"(?:\+|\\(?:times|cdot)\b)"
_STARTS_IN_TERM = re.compile(rf"{_LAYOUT}(?:{_OPERATOR}|(?P<minus>-))")
_ENDS_IN_TERM = re.compile(rf"(?<![_^])(?<![_^]\{{)(?:{_OPERATOR}|-){_LAYOUT}$")
_TEX_SUFFIXES = (".tex", ".sty", ".cls", ".def", "")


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
    is_subfile: bool = False  # its preamble is not read

    @property
    def is_latex(self) -> bool:
        return self.format == "latex"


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
        self.macro_files: set[Path] = set()  # those that the user named, which may be anywhere
        self.readings = 0
        self.in_preamble = False
        self.taken: set[tuple[Place, str]] = set()  # a macro may set its argument twice
        self.macros = source.macros
        self.notes = Notes()
        self.transcript = Transcript(latex=source.format == "latex")
        self.preamble: list[str] = []  # the prose that the page does not show

    def run(self, macro_files: list[Path]) -> None:
        self.macro_files = {path.resolve() for path in macro_files}
        project = files.myst_settings(self.main) if self.source.format in ("markdown", "notebook") else None
        for path in [project, *macro_files] if project else macro_files:
            if (resolved := path.resolve()) != self.main:
                folder = resolved.parent
                self._read_macros(_File(resolved, str(path), _format_of(path), folder, folder, is_content=False))
        self.macros.replaceable = dict(self.macros.defined)
        root = self.main.parent
        self._read(_File(self.main, self.source.path, self.source.format, root, root, is_content=True))
        self._declare()
        self.source.items = dollars.settle(self.items)
        self.source.notes = self.notes.written(list(self.macros.guessed))
        self.source.transcript, self.source.preamble = self.transcript, "".join(self.preamble)
        add_outline(self.source, self.transcript, self.source.preamble)

    def _read_macros(self, file: _File) -> None:
        depth, in_preamble, doubts = len(self.open_files), self.in_preamble, len(self.macros.doubts)
        try:
            self._read(file)
        except _DocumentReached:
            del self.open_files[depth:], self.macros.doubts[doubts:]
        self.in_preamble = in_preamble

    def _read(self, file: _File) -> None:
        self.open_files.append(file.path)
        for page in self._pages(file):
            if file.is_content:
                self.source.pages.setdefault((page.file, page.cell), page)
            for span in self._spans(page, file):
                self._take(span, file)
                check_budget(self.source)
            if not file.is_latex:
                self._take(replace(Span.of("prose", page, (0, 0)), after="\n\n"), file)
        self.open_files.pop()

    def _pages(self, file: _File) -> list[Page]:
        path = Path(file.name)
        if file.format == "notebook":
            return files.read_notebook(path, self.encoding, file.name)
        # Old style files have stray bytes in their comments. One in a formula shows as an unknown sign.
        errors = "strict" if file.is_content and not file.within else "replace"
        return [Page(files.read_text(path, self.encoding, errors), None, file.name, file.within)]

    def _spans(self, page: Page, file: _File) -> Iterator[Span]:
        if not file.is_content and file.path.suffix.lower() not in (".sty", ".cls"):
            define_tables(page.text, self.macros, page.place(0))
        if file.format == "settings":
            yield Span.of("front matter", page, (0, len(page.text)))
        layout = None if file.is_latex else markdown.layout(page, file.format)
        scanner = Scanner(page, self.macros, file.is_latex, layout)
        if file.is_subfile and (body := re.search(r"^[^%\n]*\\begin\{document\}", page.plain, re.MULTILINE)):
            scanner.position = body.end()
        yield from scanner.spans()

    def _take(self, span: Span, file: _File) -> None:
        match span.kind:
            case "prose" if file.is_content and not (self.in_preamble or file.is_repeat):
                self.transcript.add_prose(span)
            case "prose":
                self.preamble.append(span.text + span.after)
            case "code" if file.is_content and not file.is_repeat:
                self.transcript.add_code(span)
            case "input" | "package":
                self._follow(self._name_in(span), span, file)
            case "front matter":
                self._settings(span, file)
            case "preamble" | "body":
                self.in_preamble = span.kind == "preamble" and r"\begin{document}" in span.page.plain
            case "declarations":
                lines = list(cleaning.declaration_lines(span, self.macros, file.is_latex))
                if file.is_content:
                    self.waiting += [line for line in lines if not (file.is_repeat and _is_for_next_formula(line))]
            case "indented" if file.is_content:
                self.notes.add(span.place, "this is indented as code, so it was skipped; remove the indent to check it")
            case "unread" if file.is_content and not self.in_preamble:
                self.notes.unread.append(span.place)
            case "display" | "inline":
                if formula := _formula(span, self.macros, file.is_latex):
                    self._add(formula, span, file)

    def _settings(self, span: Span, file: _File) -> None:
        text = span.text if file.format == "settings" else span.text.partition("\n")[2].rpartition("\n")[0]
        try:
            settings = Settings(text)
        except ValueError:
            if re.search(r"^\s*(?:math|macros):", text, re.MULTILINE):
                self.notes.add(span.place, "this is not valid YAML, so its macros were not read")
                self.macros.withdraw_defaults(f"may be defined at {span.place.address}, which is not valid YAML")
            return
        for definition in settings.definitions():
            self.macros.define(definition, span.place)
        for name in settings.headers():
            self._follow(name, replace(span, kind="package", opener="header"), file)

    def _add(self, formula: Formula, span: Span, file: _File) -> None:
        has_relation = bool(relations.ANY.search(span.text))
        if not file.is_content:
            return
        if span.opener == "front matter":
            self.notes.unread += [formula.start] if has_relation else []
        elif file.is_repeat:
            if formula.display and file.within:
                again = f"{file.name} is included again; its formulas were judged only where it first is"
                self.notes.add(file.within, again)
        elif (key := (formula.start, formula.text.string)) not in self.taken:
            self.taken.add(key)
            self._declare()
            self.transcript.add_formula(span)
            may_be_inline = file.format in ("markdown", "text")
            formula = self._continuing(formula)
            self.items.append(dollars.Placed(formula, *(dollars.surroundings(span) if may_be_inline else ())))
            if formula.problem and not formula.display and has_relation:
                self.notes.unread.append(formula.start)

    def _continuing(self, formula: Formula) -> Formula:
        """A display that starts with a relation sign or an operator goes on from the one just before it."""
        before = self.items[-1].item if self.items else None
        if not (isinstance(before, Formula) and before.display):
            return formula
        if not formula.display:
            start = _STARTS_IN_TERM.match(formula.text.string)
            is_term = start and not start["minus"] and formula.text.string[start.end() :].strip() not in ("", r"\infty")
            if is_term and formula.start.line <= before.end.line + 1:
                self.items[-1] = replace(self.items[-1], item=_as_cut(before))
            return formula
        if _is_cut(before, formula):
            self.items[-1] = replace(self.items[-1], item=_as_cut(before))
            return _as_cut(formula)
        if _GOES_ON.match(formula.text.string):
            return replace(formula, text=replace(formula.text, earlier=replace(before.text, earlier=None)))
        return formula

    def _declare(self) -> None:
        self.items += map(dollars.Placed, declarations_of(self.waiting, self.source))
        self.waiting = []

    def _name_in(self, span: Span) -> str:
        """The path that an input names. It may use macros, as in `\\input{\\parts/one}`."""
        name = os.path.join(span.folder, span.text.strip('"'))
        if "\\" not in name:
            return name
        try:
            tokens = expansion.expand([Token(text, span.place) for text in body_tokens(name)], self.macros)
        except Refused:
            return name
        return "".join(token.text for token in tokens if token.text != " ")

    def _follow(self, name: str, span: Span, file: _File) -> None:
        existing = list(_candidates(name, span, file))
        own = [path for path in existing if path.is_relative_to(file.root) or path in self.macro_files]
        path = next(iter(own or (path for path in existing if self._is_shared_preamble(name, path, file))), None)
        if path is None:
            self._miss(name, span, exists=bool(existing))
            return
        if span.kind == "package":
            if path in self.packages:
                return
            self.packages.add(path)
        if path == self.main and not file.is_content:
            raise _DocumentReached
        if path in self.open_files:
            raise Refused(f"{name} includes itself, so the document never ends", span.place)
        self.readings += 1
        if len(self.open_files) > limits.INPUT_DEPTH or self.readings > limits.INPUT_FILES:
            message = f"inputs pass the limit of {limits.INPUT_FILES} files, {limits.INPUT_DEPTH} deep"
            raise Refused(message, span.place)
        included = self._included(path, span, file)
        included = included if own else replace(included, is_content=False)
        if file.is_content and not included.is_content:
            self._read_macros(included)
        else:
            self._read(included)

    def _is_shared_preamble(self, name: str, path: Path, file: _File) -> bool:
        """Lectures in sibling folders often share `../macros.tex`. Its definitions are taken, and none of its text."""
        is_one_up = name.startswith("../") and path.is_relative_to(file.root.parent)
        return self.in_preamble and is_one_up and path.suffix in (".tex", ".sty", ".cls")

    def _miss(self, name: str, span: Span, exists: bool) -> None:
        """A file is not read. If it is there and may define macros, no default stands in for them."""
        if span.kind == "package" and not (exists or span.opener == "header" or _OWN_PACKAGE.search(name)):
            self.macros.load_package(name)
            return
        self.source.has_unread_inputs |= span.kind != "package" and not self.in_preamble
        may_define = self.in_preamble or span.kind == "package" or not self.items
        if may_define and exists:
            self.macros.withdraw_defaults(f"may be defined in {name}, which was not read; name that with --macros")
        if self.main in self.open_files or may_define:
            self.notes.miss(span.place, name, exists, may_define)

    def _included(self, path: Path, span: Span, parent: _File) -> _File:
        name = _spelled(path, parent)
        return replace(
            parent,
            path=path,
            name=name,
            format="latex" if parent.is_latex else _format_of(path).replace("notebook", "text"),
            folder=path.parent if span.folder or span.opener == r"\subfile" else parent.folder,
            is_content=parent.is_content and span.kind == "input",
            is_repeat=(name, None) in self.source.pages,
            within=span.place,
            is_subfile=span.kind == "input" and span.opener == r"\subfile",
        )


def _format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in (".yml", ".yaml"):
        return "settings"
    return FORMATS.get(suffix, "latex" if suffix in _TEX_SUFFIXES else "web page")


def _candidates(name: str, span: Span, file: _File) -> Iterator[Path]:
    folders = (file.folder, file.root, file.path.parent)
    if span.opener == "{include}":  # MyST looks beside the file that includes
        folders = folders[::-1]
    if span.opener == r"\import":
        folders = (file.root, file.folder, file.path.parent)
    command = span.opener.lower()
    suffixes = (".cls",) if "class" in command else (".sty",) if "package" in command else (".tex", "")
    return files.candidates(name, suffixes, folders)


def _spelled(path: Path, parent: _File) -> str:
    """The path of an included file, starting as that of its parent does if that leads to it."""
    name = os.path.normpath(Path(parent.name).parent / os.path.relpath(path, parent.path.parent))
    return name if Path(name).resolve() == path else str(path)


def _is_for_next_formula(line: list[Token]) -> bool:
    return bool(_FOR_NEXT_FORMULA.match("".join(token.text for token in line)))


def check_budget(source: Source) -> None:
    if source.macros.is_spent:
        raise Unreadable(
            f"{source.path}: its macros expand to more than the limit of {limits.DOCUMENT_TOKENS:,} tokens"
        )


def declarations_of(lines: Iterable[list[Token]], source: Source) -> Iterator[Declaration]:
    for line in lines:
        text = cleaning.declaration_text(line, source.macros)
        check_budget(source)
        if text.string:
            yield Declaration(text, text.start, text.start.file)


def _formula(span: Span, macros: Macros, latex: bool) -> Formula | None:
    """The formula in a span, unless it holds only definitions and blanks."""
    start, end = span.page.place(span.outer[0]), span.page.place(max(span.outer[1] - 1, 0))
    environment = span.opener[len(r"\begin{") : -1] if span.opener.startswith(r"\begin") else None
    problem = span.problem
    try:
        text = cleaning.formula_text(span, macros, latex)
    except Refused as error:
        text, problem, start = Text("", (), error.place), str(error), error.place
    if not text.string and problem is None:
        return None
    return Formula(text, span.kind == "display", environment, start, end, problem, labels_of(span, text))


def _is_cut(before: Formula, after: Formula) -> bool:
    """Whether one term runs over two displays. A minus may also start a statement, or a term that is only shown."""
    start = _STARTS_IN_TERM.match(after.text.string)
    is_bare = not relations.ANY.search(after.text.string) and after.start.line <= before.end.line + 2
    return bool(_ENDS_IN_TERM.search(before.text.string) or (start and (is_bare or not start["minus"])))


def _as_cut(formula: Formula) -> Formula:
    if not relations.ANY.search(formula.text.string):
        return formula
    return replace(formula, problem=formula.problem or "a term runs over two displays; join them")
