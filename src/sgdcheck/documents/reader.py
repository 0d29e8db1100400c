"""A document as the statements that it makes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from sgdcheck.documents import sources
from sgdcheck.documents.declarations import grammar
from sgdcheck.documents.declarations.parts import Part, Schedule
from sgdcheck.documents.document import Document, DocumentError, Fact, Item, Role, Unread
from sgdcheck.documents.elaborate import accounting, assumptions, declared
from sgdcheck.documents.elaborate.links import Link, read_formula
from sgdcheck.documents.elaborate.reading import Reading
from sgdcheck.documents.elaborate.scope import Assumption, Entry, Scope
from sgdcheck.documents.syntax.lexer import lex_display
from sgdcheck.documents.syntax.parser import has_relation
from sgdcheck.documents.syntax.tokens import Annotation, Stop, Token, Tokens, Undeclared, spell
from sgdcheck.documents.syntax.vocabulary import GAP, ROW
from sgdcheck.language.claims import Statement
from sgdcheck.language.nodes import Place
from sgdcheck.language.terms import Proposition

__all__ = ["Document", "DocumentError", "Item", "Unread", "read"]

FilePath = str | os.PathLike[str]
MOST_LEMMAS = 12
MOST_CLAUSES = 500
_REMEMBERED = 60
_LOOK_AHEAD = 3
_ROLES: dict[str, Role] = {
    "let": "declaration",
    "draw": "declaration",
    "define": "definition",
    "assume": "assumption",
    "given": "assumption",
}


def read(
    path: FilePath,
    declarations: FilePath | None = None,
    macros: FilePath | None = None,
    inline: bool = False,
    encoding: str = "utf-8",
) -> Document:
    """The links of a document. Raises `DocumentError` if a file cannot be read or a declaration is wrong."""
    try:
        source = sources.scan(path, macros, encoding)
        sides = _sides(source, declarations, encoding)
    except sources.Unreadable as error:
        raise DocumentError(str(error)) from None
    reader = _Reader(source, Schedule(sides, source), inline)
    reader.run()
    has_declarations = any(sides.values()) or bool(source.declarations)
    items = tuple(item for display in reader.displays for item in display.items)
    defined = tuple(reader.defined.items())
    passed_over = reader.passed_over
    for display in reader.displays:
        passed_over.add(accounting.NO_CLAIM, display.passed_over)
    notes = (*source.notes, *passed_over.notes(source.path))
    document = Document(source.path, items, has_declarations, len(source.formulas), defined, notes)
    return replace(document, context=tuple(dict.fromkeys(reader.context)), passed_over=len(passed_over))


def _sides(
    source: sources.Source, declarations: FilePath | None, encoding: str
) -> dict[str, list[sources.Declaration]]:
    """The lines of the main file's declarations file, and of the one beside each included file."""
    paths: dict[str, FilePath] = {source.path: declarations} if declarations else {}
    paths |= {file: f"{file}.sgdcheck" for file in source.included if os.path.isfile(f"{file}.sgdcheck")}
    return {file: sources.scan_declarations(path, source, encoding).declarations for file, path in paths.items()}


@dataclass
class _Next:
    """What applies to the next formula alone."""

    given: list[Assumption] = field(default_factory=list)
    skip: bool = False
    erratum: str | None = None


@dataclass
class _Display:
    number: int
    text: sources.Text
    tokens: Tokens
    annotations: tuple[Annotation, ...]
    applies: _Next
    items: list[Item] = field(default_factory=list)
    passed_over: list[sources.Place] = field(default_factory=list)


class _Reader:
    def __init__(self, source: sources.Source, schedule: Schedule, inline: bool) -> None:
        self.source, self.schedule, self.inline = source, schedule, inline
        self.scope = Scope()
        self.next = _Next()
        self.displays: list[_Display] = []
        self.waiting: list[_Display] = []  # those just before, with a name that may yet be defined
        self.defined: dict[Place, str] = {}
        self.context: list[Fact] = []
        self.passed_over = accounting.PassedOver()
        self.recent: deque[Statement] = deque(maxlen=_REMEMBERED)
        self.files: dict[Entry | Assumption, str] = {}
        self.unchecked: list[Entry | Assumption] = []  # declarations that have not yet been seen to make sense
        self.assumed: tuple[Proposition, ...] | None = None  # None after a change of scope

    def run(self) -> None:
        self.advance(sources.Place(0, 0), sources.Place(0, 0))
        for item in self.source.items:
            if isinstance(item, sources.Declaration):
                self.advance(item.start, item.start)
                self.declare(item, None)
            elif item.display or self.inline:
                self.advance(item.start, item.end)
                self.validate(finally_=False)
                self.formula(item)
            else:
                self.passed_over.add(accounting.INLINE, accounting.signs_outside(item.text, ()))
        for part in self.schedule.remaining():
            self.begin(part)
        self.validate(finally_=True)

    def advance(self, start: sources.Place, end: sources.Place) -> None:
        """End and begin the parts of the declarations file, up to something that stands between two places."""
        for part, begins in self.schedule.advance(start, end):
            if begins:
                self.begin(part)
                continue
            self.waiting = []
            self.validate(finally_=False)
            for declaration in part.declared:
                self.scope.remove(declaration)
            self.unchecked = [each for each in self.unchecked if each not in part.declared or self.check(each, True)]
            self.assumed = None

    def begin(self, part: Part) -> None:
        for line in part.lines:
            self.declare(line, part)

    def declare(self, line: sources.Declaration, part: Part | None) -> None:
        self.waiting = []
        with blaming(line.file):
            parsed = grammar.read_line(line.text, self.scope)
        if role := _ROLES.get(grammar.keyword_of(line.text)):
            self.context.append(Fact(self.place(line.start), role, line.text.string, "written"))
        for each in parsed:
            match each:
                case Entry() | Assumption():
                    self.scope.add(each)
                    self.files[each], self.assumed = line.file, None
                    self.unchecked.append(each)
                    if part is not None:
                        part.declared.append(each)
                case grammar.Given(assumption):
                    self.files[assumption] = line.file
                    self.next.given.append(assumption)
                case grammar.Skip():
                    self.next.skip = True
                case grammar.Erratum(remark):
                    self.next.erratum = remark
                case grammar.PowerAfterMean(side):
                    self.scope.power_after_mean = side
                case grammar.Part():
                    raise DocumentError(f"{line.file}:{line.start}: `from` belongs in a file for --declarations")

    def validate(self, finally_: bool) -> None:
        if self.assumed is None or finally_:
            self.unchecked = [each for each in self.unchecked if not self.check(each, finally_)]

    def check(self, declaration: Entry | Assumption, finally_: bool) -> bool:
        """Whether a declaration makes sense. It may use a name that a later display defines, so that can wait."""
        with blaming(self.files[declaration]):
            try:
                if isinstance(declaration, Assumption):
                    assumptions.propositions(self.scope, declaration)
                elif self.scope.in_force(declaration) is declaration:
                    declared.meaning(Reading(self.scope), declaration, declaration.pattern.head)
            except Undeclared:
                if finally_:
                    raise
                return False
        return True

    def in_force(self) -> tuple[Proposition, ...]:
        if self.assumed is None:
            self.assumed = assumptions.in_force(self.scope)
        return self.assumed

    def formula(self, formula: sources.Formula) -> None:
        tokens, annotations = lex_display(formula.text, self.scope.words)
        if not formula.display and all(token.kind != "relation" for token in tokens):
            self.passed_over.add(accounting.NO_CLAIM, accounting.signs_outside(formula.text, ()))
            return
        applies, self.next = self.next, _Next()
        if applies.skip:
            self.passed_over.add(accounting.SKIPPED, accounting.signs_outside(formula.text, ()))
            return
        display = _Display(len(self.displays), formula.text, tokens, annotations, applies)
        self.displays.append(display)
        problem = formula.problem or _too_many_clauses(tokens)
        if problem is not None:
            place, line = self.place(formula.start), self.source.line(formula.start)
            display.items = [Item(place, line, "", unread=Unread(place, "", problem), display=display.number)]
            return
        # "..., where b = ..." defines a name after the display that uses it.
        waiting, self.waiting = self.waiting, []
        is_defining = self.read(display)
        for earlier in reversed(waiting):
            if is_defining:
                self.read(earlier)
            else:
                self.waiting.append(earlier)
        self.waiting = sorted(self.waiting, key=lambda each: each.number)[-_LOOK_AHEAD:]

    def read(self, display: _Display) -> bool:
        """Find the links of a display, and say whether it defines a name."""
        self.in_force()  # an assumption may settle how a filtration is read
        found = read_formula(self.scope, display.tokens, display.annotations)
        for definition in found.defined:
            pattern = definition.entry.pattern
            self.defined[self.place(pattern.head.place)] = pattern.name
            self.state("definition", f"define {spell(definition.tokens)}", pattern.head)
            self.assumed = None
        for supposed in filter(has_relation, found.supposed):
            self.state("assumption", f"given {spell(supposed)}", supposed[0])
        display.passed_over = list(accounting.signs_outside(display.text, found.tokens))
        self.validate(finally_=False)
        given: list[Proposition] = []
        for assumption in display.applies.given:
            with blaming(self.files[assumption]):
                given += assumptions.propositions(self.scope, assumption, quantified=False)
        display.items = [self.item(link, tuple(given), display) for link in found.links]
        if any(isinstance(link.outcome, Undeclared) for link in found.links):
            self.waiting.append(display)
        return bool(found.defined)

    def state(self, role: Role, line: str, at: Token) -> None:
        self.context.append(Fact(self.place(at.place), role, line, "stated"))

    def item(self, link: Link, given: tuple[Proposition, ...], display: _Display) -> Item:
        erratum = display.applies.erratum
        place = self.place(link.sign.place)
        item = Item(
            place, self.source.line(link.sign.place), spell(link.tokens), erratum=erratum, display=display.number
        )
        if isinstance(link.outcome, Stop):
            return replace(item, unread=self.unread(link.outcome))
        local = (*link.conditions, *given)
        standing = assumptions.needed_by((link.outcome, *local), self.in_force())
        made_of = assumptions.ingredients(link.outcome)
        earlier = [each for each in self.recent if made_of & assumptions.ingredients(each.conclusion)][-MOST_LEMMAS:]
        statement = Statement(link.outcome, tuple(dict.fromkeys(standing + local)), (), tuple(earlier), item.id)
        if not statement.fault and erratum is None:
            # A lemma keeps its own lemmas, but not theirs, so that a statement stays small.
            self.recent.append(replace(statement, earlier=tuple(replace(each, earlier=()) for each in earlier)))
        return replace(item, statement=statement)

    def unread(self, stop: Stop) -> Unread:
        if stop.use is None:
            return Unread(self.place(stop.token.place), shown(stop.token), stop.problem, stop.advice)
        declared_at = stop.token.place
        file = "" if declared_at.file == stop.use.place.file else f" of {os.path.basename(declared_at.file)}"
        problem = f"this rests on the declaration in line {declared_at.line}{file}, where {stop.problem}"
        return Unread(self.place(stop.use.place), shown(stop.use), problem, stop.advice)

    def place(self, place: sources.Place) -> Place:
        return Place(place.file or self.source.path, place.line, place.column, place.cell)


def _too_many_clauses(tokens: Tokens) -> str | None:
    if (
        sum(token.kind in ("relation", "text") or token.is_sign(",", ";", "&", GAP, ROW) for token in tokens)
        > MOST_CLAUSES
    ):
        return f"the display has more relations, rows and separators than the limit of {MOST_CLAUSES}; split it"
    return None


def shown(token: Token) -> str:
    spelled = token.text if token.kind in ("text", "command", "function") else spell((token,))
    return spelled[:60] or "{"


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """A declaration that cannot be read is an error in its file."""
    try:
        yield
    except Stop as stop:
        at = f" (at `{shown(stop.token)}`)" if stop.token.text and stop.token.text not in stop.problem else ""
        where = f"{stop.token.place.file or file}:{stop.token.place}"
        raise DocumentError(f"{where}: {stop.problem}{at}. {stop.advice}".rstrip()) from None
    except RecursionError:
        raise DocumentError(f"{file}: a declaration nests too deeply to be read") from None
