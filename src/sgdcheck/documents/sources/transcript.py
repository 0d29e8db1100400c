"""What the page shows, as one string: macros are expanded, comments are gone, and each formula is one character."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from sgdcheck.documents.sources.scanning.spans import Span
from sgdcheck.documents.sources.text import Page, Place, spelled

FORMULA = "\0"
BLANK_LINE = "\f"  # in LaTeX, where a line that held only a comment or a definition is not blank

_BLANK_LINE = re.compile(r"^[ \t]*\n", re.MULTILINE)
_RESERVED = str.maketrans({FORMULA: " ", BLANK_LINE: " "})


class Transcript:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self.pieces: list[str] = []
        self.starts = [0]  # of each piece in the whole, and of the next
        self.origins: list[tuple[Page, int]] = []
        self.code: dict[int, str] = {}  # the blocks of code, which the text leaves out, by where they would stand

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add_prose(self, span: Span) -> None:
        characters = list(span.text.translate(_RESERVED))
        for line in _BLANK_LINE.finditer(span.page.plain, span.start, span.end) if self.latex else ():
            characters[line.end() - 1 - span.start] = BLANK_LINE
        self._add("".join(characters) + span.after, span.page, span.start)

    def add_formula(self, span: Span) -> None:
        self._add(FORMULA, span.page, span.outer[0])

    def add_code(self, span: Span) -> None:
        self.code[self.starts[-1]] = span.text

    def _add(self, text: str, page: Page, offset: int) -> None:
        if not text:
            return
        if self.pieces:
            self.pieces[-1] = spelled([self.pieces[-1], text])[0]
            self.starts[-1] = self.starts[-2] + len(self.pieces[-1])
        self.pieces.append(text)
        self.starts.append(self.starts[-1] + len(text))
        self.origins.append((page, offset))

    def place(self, offset: int) -> Place:
        number = min(bisect_right(self.starts, offset), len(self.pieces)) - 1
        page, start = self.origins[number]
        return page.place(min(start + offset - self.starts[number], len(page.text)))

    def words(self, start: int, end: int) -> Iterator[tuple[str, Place]]:
        """A stretch of a line, cut wherever its source changes."""
        while start < end:
            number = bisect_right(self.starts, start) - 1
            first, stop = self.starts[number], min(self.starts[number + 1], end)
            yield self.pieces[number][start - first : stop - first], self.place(start)
            start = stop
