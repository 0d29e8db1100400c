"""Text that remembers where each of its characters came from."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sgdcheck.documents.sources.unicode import plain_spaces

CONTROL_WORD = re.compile(r"\\[A-Za-z]+")
_ENDS_IN_WORD = re.compile(r"\\[A-Za-z@]+\Z")


class Place(NamedTuple):
    """A position in a file, counted from 1. In a notebook, lines count within the cell."""

    line: int
    column: int
    cell: int | None = None
    file: str = ""
    within: Place | None = None  # in an included file, the command that includes it

    @property
    def order(self) -> tuple[int, ...]:
        """A key that sorts places in reading order. It starts with the cell, line and column in the main file."""
        return (*(self.within.order if self.within else ()), self.cell or 0, self.line, self.column)

    @property
    def address(self) -> str:
        """`file:line:column`, as a message starts."""
        return f"{self.file}:{self}"

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{cell}{self.line}:{self.column}"


class Unreadable(ValueError):
    """A file cannot be read at all. The message names the file, the cause and the remedy."""


class Refused(ValueError):
    """One formula or declaration cannot be expanded; the rest of its file is unharmed."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.place = place


class Token(NamedTuple):
    """A TeX token: a control sequence or one character."""

    text: str
    place: Place
    final: bool = False  # never looked up as a macro


def spelled(tokens: Iterable[str]) -> list[str]:
    """The tokens, with a space after each control word that the next one would run into."""
    pieces = list(tokens)
    last = None  # the last piece that is not empty
    for number, piece in enumerate(pieces):
        if piece:
            if last is not None and piece[0].isalpha() and _ENDS_IN_WORD.search(pieces[last]):
                pieces[last] += " "
            last = number
    return pieces


@dataclass(frozen=True)
class Text:
    """A string with a place for each character. What a macro supplies has the place of its call."""

    string: str
    places: tuple[Place, ...]
    start: Place
    earlier: Text | None = None  # the display just before, if this one starts with a relation sign

    @classmethod
    def of(cls, tokens: Iterable[Token], start: Place) -> Text:
        """Spell tokens out, without blanks at either end."""
        pieces: list[str] = []
        places: list[Place] = []
        for text, place, _ in tokens:
            if pieces and text[0].isalpha() and CONTROL_WORD.fullmatch(pieces[-1]):
                pieces.append(" ")
                places.append(places[-1])
            pieces.append(text)
            places.extend([place] * len(text))
        string = "".join(pieces)
        first = len(string) - len(string.lstrip())
        last = len(string.rstrip())
        if string[:last].endswith("\\") and pieces and last < len(string):
            last += 1  # keep a closing control space whole
        return cls(string[first:last], tuple(places[first:last]), places[first] if first < last else start)

    def place(self, offset: int) -> Place:
        """Where `string[offset]` stands; past the end, where the last character does."""
        return self.places[min(offset, len(self.places) - 1)] if self.places else self.start

    def __str__(self) -> str:
        return self.string


class Page:
    """The text of a file, or of one notebook cell."""

    def __init__(self, text: str, cell: int | None = None, file: str = "", within: Place | None = None) -> None:
        self.text = text
        self.plain = plain_spaces(text)
        self.cell = cell
        self.file = file
        self.within = within
        self.starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self.starts, offset)
        return Place(line, offset - self.starts[line - 1] + 1, self.cell, self.file, self.within)

    def offset(self, line_index: int) -> int:
        """Where a line, counted from 0, starts."""
        return self.starts[line_index] if line_index < len(self.starts) else len(self.text)

    def line(self, number: int) -> str:
        return self.text[self.offset(number - 1) : self.offset(number)].rstrip("\n")
