"""The stretches of a page that a scanner reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from sgdcheck.documents.sources.text import Page, Place

Kind = Literal[
    "display",
    "inline",
    "prose",  # with its markup
    "code",  # a block of it in Markdown, with its fence
    "declarations",
    "input",
    "package",  # or a class: a file that gives macros alone, once
    "front matter",
    "preamble",  # where it starts
    "body",  # where the preamble ends
    "indented",  # a display that Markdown takes for code
    "unread",  # a relation or a delimiter that the page shows, in no formula
]


@dataclass(frozen=True)
class Span:
    """`start` and `end` leave the delimiters out; `outer` takes them in."""

    kind: Kind
    page: Page
    start: int
    end: int
    outer: tuple[int, int]
    opener: str = ""  # the delimiter or command that starts it
    problem: str | None = None
    folder: str = ""  # of an \import
    before: str = ""  # the start of a formula, where a macro that opens it supplies that too
    after: str = ""  # and its end, or what follows prose

    @classmethod
    def of(cls, kind: Kind, page: Page, extent: tuple[int, int], opener: str = "") -> Span:
        """A span that has no delimiters."""
        return cls(kind, page, *extent, extent, opener)

    @property
    def text(self) -> str:
        return self.page.plain[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.page.place(self.start)
