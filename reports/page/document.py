"""A checked document: its text with the marks, and the ties between that text and the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath

from markupsafe import Markup

from sgdcheck.documents.document import Fact
from sgdcheck.documents.sources import Block, Formula, Source
from sgdcheck.engine.argument.questions import OpenQuestion, open_questions
from sgdcheck.engine.results import ArgumentWarning, Question, Run
from sgdcheck.language.nodes import Place
from sgdcheck.reports.content.outline import Note, ReportEntry, short_names
from sgdcheck.reports.content.review import Review, review
from sgdcheck.reports.page.manuscript import marks
from sgdcheck.reports.page.manuscript.formulas import Formulas, Role
from sgdcheck.reports.page.manuscript.latex import LatexSetter
from sgdcheck.reports.page.manuscript.markdown import MarkdownSetter
from sgdcheck.reports.page.manuscript.marks import Mark, Position

_ROLES = {"definition": "definition", "assumption": "assumed"}


class MarkedDocument:
    def __init__(self, note: Note, source: Source, selected: str = "") -> None:
        self.note, self.source, self.selected = note, source, selected
        self.page = note.sections[0].page
        self.marks = {entry: _mark(entry) for entry in note.entries}
        self.lines: dict[object, list[ReportEntry]] = {}
        for entry, mark in self.marks.items():
            self.lines.setdefault(mark.position[:3], []).append(entry)
        self.reading = _grouped(self.page.context)
        self.facts = {fact: f"{note.name}:fact-{n}" for n, group in enumerate(self.reading, 1) for fact in group}
        roles = [
            Role(_position(fact.place), _ROLES[fact.role], anchor)
            for fact, anchor in self.facts.items()
            if fact.basis == "stated" and fact.role in _ROLES
        ]
        self.formulas = Formulas(source, note.name, list(self.marks.values()), roles)
        self.blocks = {id(part): each.block for each in source.paragraphs for part in each.parts}
        self.files = short_names([source.path, *source.included])

    @cached_property
    def html(self) -> Markup:
        return (LatexSetter if self.source.format == "latex" else MarkdownSetter)(self.formulas).html()

    @cached_property
    def unplaced(self) -> list[Formula]:
        """The judged formulas that the prose has no place for, such as one in a figure's options. None is lost."""
        lost = (mark for mark in self.marks.values() if not marks.is_shown(mark, self.html))
        indices = dict.fromkeys(self.formulas.index_at(mark.position) for mark in lost)
        return [self.formulas.formulas[index] for index in indices if index is not None]

    @property
    def review(self) -> Review:
        return review(self.note, self.selected, self.whereabouts, self.line)

    def whereabouts(self, entry: ReportEntry) -> str:
        """Such as "proof of Lemma 2, line 41", and which relation of that line if it has several."""
        index = self.formulas.index_at(self.marks[entry].position)
        block = None if index is None else self.blocks.get(id(self.formulas.formulas[index]))
        in_line = self.lines[self.marks[entry].position[:3]]
        which = [f"relation {in_line.index(entry) + 1}"] if in_line[1:] else []
        return ", ".join([*list(_names(block))[:1], self.line(entry.result), *which])

    def line(self, place: Place | Question | ArgumentWarning) -> str:
        cell = f" of cell {place.cell}" if place.cell else ""
        file = self.files.get(place.file, PurePath(place.file).name)
        return f"line {place.line}{cell}" + (f" of {file}" if place.file != self.source.path else "")

    def sentence_of(self, fact: Fact) -> str | None:
        """The anchor of a formula in the sentence that a fact came from."""
        return self.formulas.anchor_near(_position(fact.place)) if fact.basis == "stated" else None

    @property
    def questions(self) -> list[OpenQuestion]:
        return open_questions(Run(pages=(self.page,)))

    @property
    def notes(self) -> list[str]:
        """What was passed over. A page is sent to other people, who have no use for the sender's folders."""
        notes = list(self.page.notes)
        for file in sorted(self.files, key=len, reverse=True):
            notes = [note.replace(file, self.files[file]) for note in notes]
        return notes


def _grouped(context: Sequence[Fact]) -> list[list[Fact]]:
    """A convention is taken again in each formula that needs it, and is listed once."""
    groups: dict[object, list[Fact]] = {}
    for fact in context:
        groups.setdefault(fact.text if fact.basis == "convention" else fact, []).append(fact)
    return list(groups.values())


def _position(place: Place | Question) -> Position:
    return Position(place.file, place.cell or 0, place.line, place.column or 1)


def _mark(entry: ReportEntry) -> Mark:
    result = entry.result
    return Mark(_position(result), entry.anchor, result.verdict, f"Line {result.line}: {result.verdict}")


def _names(block: Block | None) -> Iterator[str]:
    """Of a block and those around it, as far as the page gives them a number."""
    while block:
        if block.proves and block.proves.number:
            yield f"proof of {block.proves.name} {block.proves.number}"
        elif block.number and block.kind != "item":
            yield f"{block.name or 'Section'} {block.number}"
        block = block.parent
