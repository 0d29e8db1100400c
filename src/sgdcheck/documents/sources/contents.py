"""What a document holds: its formulas and declaration lines, and the pages that they stand on."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sgdcheck.documents.sources.macros.table import Macros
from sgdcheck.documents.sources.text import Page, Place, Text
from sgdcheck.documents.sources.transcript import Transcript

FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "pandoc",
    ".rmd": "pandoc",
    ".txt": "text",
    ".tex": "latex",
    ".ipynb": "notebook",
}


@dataclass(frozen=True)
class Formula:
    """A formula without its outermost delimiters. Environments nested in it are still in its text."""

    text: Text
    display: bool
    environment: str | None  # the outermost one, such as "align*", when no other delimiter surrounds it
    start: Place  # of the opening delimiter, or of the fault if there is a problem
    end: Place
    problem: str | None = None  # why it cannot be read; its text is then empty
    labels: tuple[tuple[str, int], ...] = ()  # each with its offset in the text; a number is spelled "(3)"


class Words(NamedTuple):
    """Visible prose from one line, without its markup."""

    text: str
    start: Place


class Reference(NamedTuple):
    label: str
    start: Place


Part = Words | Formula | Reference

BlockKind = Literal[
    "document",
    "section",
    "theorem",  # or a lemma, corollary, proposition, claim or fact
    "proof",  # or a solution
    "assumption",
    "definition",
    "algorithm",
    "example",
    "remark",
    "exercise",
    "item",
    "aside",  # a footnote, caption, margin note, figure, table or abstract
]


@dataclass(eq=False)
class Block:
    """A part of the outline."""

    kind: BlockKind
    name: str  # as the page shows it, such as "Lemma"
    number: str
    title: tuple[Part, ...]
    labels: list[str]
    start: Place
    parent: Block | None = field(default=None, repr=False)
    proves: Block | None = field(default=None, repr=False)  # the theorem or exercise that a proof is for


@dataclass
class Paragraph:
    """Or a line of an algorithm, or a formula in the title of its block."""

    block: Block
    parts: list[Part]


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
    pages: dict[tuple[str, int | None], Page] = field(default_factory=dict)  # by file and cell; the main file first
    items: list[Formula | Declaration] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was passed over, though the author may expect it to be read
    has_unread_inputs: bool = False  # whether some of its text stands in a file that was not read
    macros: Macros = field(default_factory=Macros)  # as they stand at the end
    paragraphs: list[Paragraph] = field(default_factory=list)  # each formula is in exactly one
    blocks: list[Block] = field(default_factory=list)  # in reading order, and again where one is restated
    labels: dict[str, Block | Formula] = field(default_factory=dict)
    transcript: Transcript = field(default_factory=lambda: Transcript(latex=False))  # the prose, with its markup
    preamble: str = ""  # the prose that the page does not show

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.items if isinstance(item, Formula)]

    @property
    def declarations(self) -> list[Declaration]:
        return [item for item in self.items if isinstance(item, Declaration)]

    @property
    def included(self) -> list[str]:
        """The other files whose formulas and declarations are among the items."""
        return [file for file, _ in self.pages if file != self.path]

    def page(self, place: Place) -> Page:
        return self.pages[place.file, place.cell]

    def line(self, place: Place) -> str:
        """The line that holds `place`, as it was typed."""
        return self.page(place).line(place.line)

    def find(self, words: str, file: str | None = None) -> Place | None:
        """Where `words` first occur, however they are spaced or wrapped. `file`, or the main file, is tried first."""
        pattern = re.compile(r"\s+".join(map(re.escape, words.split())))
        for page in sorted(self.pages.values(), key=lambda page: page.file != file):
            if match := pattern.search(page.plain):
                return page.place(match.start())
        return None
