"""The parts of a declarations file, and where in the document each applies."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from sgdcheck.documents.declarations import grammar
from sgdcheck.documents.declarations.entries import Assumption, Entry
from sgdcheck.documents.declarations.table import SymbolTable
from sgdcheck.documents.document import DocumentError
from sgdcheck.documents.sources import Declaration, Place, Source
from sgdcheck.documents.syntax.tokens import Stop

_Order = tuple[int, ...]
_NEVER = (sys.maxsize, 0, 0)


@dataclass
class Part:
    start: _Order
    end: _Order = _NEVER
    lines: list[Declaration] = field(default_factory=list)
    declared: list[Entry | Assumption] = field(default_factory=list)


class Schedule:
    def __init__(self, sides: dict[str, list[Declaration]], document: Source) -> None:
        """`sides` has the lines that are written for the main file, and for each file that it includes."""
        parts = []
        for file, lines in sides.items():
            parts.append(Part(_start_of(file, document)))
            for line in lines:
                if re.match(r"from\b", line.text.string, re.IGNORECASE):
                    parts.append(_part(line, document, file))
                else:
                    parts[-1].lines.append(line)
        self.waiting = sorted(parts, key=lambda part: part.start)[::-1]
        self.ending: list[Part] = []

    def advance(self, start: Place, end: Place) -> Iterator[tuple[Part, bool]]:
        """Each part that ends before `start` or begins by `end`, in order, with whether it begins."""
        while True:
            over = [part for part in self.ending if part.end < start.order]
            self.ending = [part for part in self.ending if part.end >= start.order]
            yield from ((part, False) for part in over)
            if not self.waiting or self.waiting[-1].start > end.order:
                return
            part = self.waiting.pop()
            self.ending += [] if part.end == _NEVER else [part]
            yield part, True

    def remaining(self) -> list[Part]:
        """The parts that no formula reached. Their mistakes are still reported."""
        return self.waiting[::-1]


def _start_of(file: str, document: Source) -> _Order:
    """Where an included file starts. Places in it are ordered after this."""
    page = document.pages.get((file, None))
    return page.within.order if page and page.within else ()


def _part(line: Declaration, document: Source, file: str) -> Part:
    try:
        (written,) = grammar.read_line(line.text, SymbolTable(), grammar.origin_of(line.text))
    except Stop as stop:
        raise DocumentError(f"{line.file}:{stop.token.place}: {stop.problem}. {stop.advice}") from None
    assert isinstance(written, grammar.Part)
    start = _order(written.start, line, document, file, is_end=False)
    end = _NEVER if written.end is None else _order(written.end, line, document, file, is_end=True)
    if end < start:
        raise DocumentError(f"{line.file}:{line.start}: this part ends before it starts.")
    return Part(start, end)


def _order(anchor: grammar.Anchor, line: Declaration, document: Source, file: str, is_end: bool) -> _Order:
    where = f"{line.file}:{line.start}"
    if anchor.words is not None:
        place = document.find(anchor.words, file)
        if place is None:
            raise DocumentError(f'{where}: {file} does not contain "{anchor.words}".')
        return place.order
    if (anchor.cell is None) == (document.format == "notebook" and file == document.path):
        advice = "`from cell 3` or `from cell 3 line 2`" if anchor.cell is None else "`from line 30`"
        raise DocumentError(f"{where}: a place in {file} is written {advice}.")
    if anchor.cell is None and (anchor.line or 0) > len(document.pages[file, None].starts) and not is_end:
        raise DocumentError(f"{where}: {file} has no line {anchor.line}.")
    edge = sys.maxsize if is_end else 0
    return *_start_of(file, document), anchor.cell or 0, anchor.line or edge, edge
