"""The formulas of a document, with their rows, numbers and marks, and the references to them."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

from markupsafe import Markup

from sgdcheck.documents.sources import Block, Formula, Part, Place, Reference, Source, Words
from sgdcheck.documents.sources.outline.latex import CITATION_COMMAND, REFERENCE_COMMAND
from sgdcheck.documents.sources.transcript import FORMULA
from sgdcheck.reports.markup import dialect, mathml, wrapping
from sgdcheck.reports.page.manuscript import marks
from sgdcheck.reports.page.manuscript.marks import Mark, Position

LONGEST_LEFT_SIDE = 11
LONGEST_PIECE = 20
"""Ems. With a longer one, the rows of a display are indented and not aligned."""

_ROWS = re.compile(
    r"\s*(?:\\label\{[^{}]*\}\s*)?\\begin\{(?:(?:align|gather|multline)e?d?|split|eqnarray|equation)\*?\}(?:\[[tbc]\])?"
)
_TAG = re.compile(r"\\tag\*?\s*(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|(\d))")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_REFERENCE = re.compile(rf"\\(?:(?P<command>{REFERENCE_COMMAND})|{CITATION_COMMAND})\{{(?P<label>[^{{}}]*)\}}")
_NUMBERED_BY_ROW = ("align", "gather", "eqnarray", "alignat", "flalign", "IEEEeqnarray")
_NUMBERED = (*_NUMBERED_BY_ROW, "equation", "multline")


def position(place: Place) -> Position:
    return Position(place.file, place.cell or 0, place.line, place.column)


class Role(NamedTuple):
    """That a display was taken as given, and not judged."""

    position: Position
    word: str  # such as "assumed"
    anchor: str


@dataclass
class Row:
    latex: str  # with its marks tagged
    number: str = ""


class Formulas:
    """Every `id` that it makes starts with `prefix`, since a page may hold several documents."""

    def __init__(self, source: Source, prefix: str, found: Sequence[Mark], roles: Sequence[Role]) -> None:
        self.source, self.prefix = source, prefix
        self.formulas = source.formulas
        self.offsets = [match.start() for match in re.finditer(FORMULA, source.transcript.text)]
        self.indices = {id(formula): index for index, formula in enumerate(self.formulas)}
        self.starts = sorted((position(formula.start), index) for index, formula in enumerate(self.formulas))
        self.marks: list[list[Mark]] = [[] for _ in self.formulas]
        for mark in found:
            if (index := self.index_at(mark.position)) is not None:
                self.marks[index].append(mark)
        self.roles = {self.index_at(role.position): role for role in roles}
        self.counter = count(1)
        self.numbers: dict[str, str] = {}  # of equations, by label
        self.rows = [self._rows(*pair) for pair in zip(self.formulas, self.marks, strict=True)]

    def index_at(self, at: Position) -> int | None:
        """Of the formula that holds a position."""
        before = bisect_right(self.starts, (at, len(self.starts)))
        if not before:
            return None
        start, index = self.starts[before - 1]
        return index if at == start or (at[:2] == start[:2] and at <= position(self.formulas[index].end)) else None

    def anchor_near(self, at: Position) -> str | None:
        """Of the formula that holds a position, or else of the nearest in its line: the next, if there is one."""
        after = bisect_left(self.starts, (at, 0))
        nearest = [*self.starts[after : after + 1], *self.starts[:after][-1:]]
        indices = [self.index_at(at), *(index for start, index in nearest if start[:3] == at[:3])]
        return next((self._anchor(index) for index in indices if index is not None), None)

    def _anchor(self, index: int) -> str:
        return f"{self.prefix}:formula-{index + 1}"

    def block_anchor(self, block: Block) -> str:
        return f"{self.prefix}:{block.kind}-" + "-".join(map(str, block.start.order))

    # Rows and their numbers.

    def _rows(self, formula: Formula, found: Sequence[Mark]) -> list[Row]:
        latex = marks.tagged(formula, found)
        if not formula.display:
            return [Row(latex)]
        rows = [Row(text) for text in _split(_unwrapped(latex), "\\\\") if text.strip()] or [Row("")]
        is_each = formula.environment in _NUMBERED_BY_ROW and _unwrapped(latex) == latex
        for group in [[row] for row in rows] if is_each else [rows]:
            self._number(group, formula)
        for label, _ in formula.labels:
            self.numbers.setdefault(label, next((row.number for row in rows if row.number), label.strip("()")))
        return rows

    def _number(self, rows: list[Row], formula: Formula) -> None:
        """Equations are numbered from 1 through the document, as LaTeX does unless it is told otherwise."""
        whole = " ".join(row.latex for row in rows)
        for row in rows:
            if tag := _TAG.search(row.latex):
                row.latex, row.number = _TAG.sub("", row.latex, count=1), tag[1] or tag[2] or ""
        if self.source.format == "latex":
            is_numbered = formula.environment in _NUMBERED and not re.search(r"\\no(?:number|tag)", whole)
        else:
            is_numbered = any(not label.startswith("(") for label, _ in formula.labels)
        if is_numbered and not any(row.number for row in rows):
            rows[-1].number = str(next(self.counter))
        if number := next((row.number for row in rows if row.number), ""):
            self.numbers |= dict.fromkeys(_LABEL.findall(whole), number)

    # HTML.

    def html(self, formula: Formula) -> Markup:
        index = self.indices[id(formula)]
        if formula.problem:
            body = mathml.untypeset(self._typed(index))
        elif formula.display:
            body = self._display(self.rows[index], self.marks[index])
        else:
            body = self._cell(self.rows[index][0].latex, self.marks[index], display=False).html
        body += Markup().join(marks.link(mark, "·") for mark in self.marks[index] if not marks.is_shown(mark, body))
        if formula.display and (role := self.roles.get(index)):
            word = f"{role.word}, in part" if self.marks[index] else role.word
            body += Markup('<a class="role" href="#{}">{}</a>').format(role.anchor, word)
        kind = "display" if formula.display else "inline"
        span = Markup('<span class="{}" id="{}" data-latex="{}">{}</span>')
        return span.format(kind, self._anchor(index), formula.text.string, body)

    def _typed(self, index: int) -> str:
        """A formula that the reader refused has no text, and its `start` is at the fault."""
        places = self.source.transcript.place(self.offsets[index]), self.formulas[index].end
        page = self.source.page(places[0])
        start, end = (page.offset(place.line - 1) + place.column for place in places)
        return page.text[start - 1 : end]

    def _display(self, rows: Sequence[Row], found: Sequence[Mark]) -> Markup:
        """A grid of three columns: what stands before a row's first `&`, the rest of it, and its number."""
        sides = [(self._cell(left, found), self._cell(right, found)) for left, right in map(_sides, rows)]
        is_aligned = all(left.width <= LONGEST_LEFT_SIDE and right.widest <= LONGEST_PIECE for left, right in sides)
        line = Markup('<span class="row"><span class="left">{}</span><span class="right">{}</span>{}</span>')
        lines = (
            line.format(left.html, right.html, self._tag(row.number))
            for row, (left, right) in zip(rows, sides, strict=True)
        )
        return Markup('<span class="rows{}">{}</span>').format(" aligned" * is_aligned, Markup().join(lines))

    def _tag(self, number: str) -> Markup:
        if not number:
            return Markup()
        words = _REFERENCE.sub(self._reference_in_formula, number)
        shown = words if re.fullmatch(r"[\w.*' -]+", words) else self._cell(rf"\text{{{words}}}", (), False).html
        return Markup('<span class="number">({})</span>').format(shown)

    def _cell(self, latex: str, found: Sequence[Mark], display: bool = True) -> _Cell:
        latex = _REFERENCE.sub(self._reference_in_formula, latex)
        root = marks.marked(latex, found, display)
        if root is None:
            return _Cell(marks.as_typed(latex, found), len(latex), 0)
        widths = [sum(map(wrapping.width, piece)) for piece in wrapping.pieces(root)]
        return _Cell(wrapping.wrapped(root, display), sum(widths), max(widths, default=0))

    # References.

    def _reference_in_formula(self, match: re.Match[str]) -> str:
        name = self._name(match["label"], match["command"]) if match["command"] else f"[{match['label']}]"
        return r"\text{" + re.sub(r"[\\{}$%#&^_~]", " ", name) + "}"

    def _name(self, label: str, command: str) -> str:
        r"""`\ref` gives a bare number, and `\cref` or Markdown's references also say of what."""
        target = self.source.labels.get(label)
        if isinstance(target, Block) and target.number:
            return target.number if command == "ref" else f"{target.name or 'Section'} {target.number}"
        number = self.numbers.get(label, label)
        return f"({number})" if command == "eqref" or (command != "ref" and isinstance(target, Formula)) else number

    def reference(self, label: str, command: str = "") -> Markup:
        target, name = self.source.labels.get(label), self._name(label, command)
        if target is None or (isinstance(target, Block) and (self.source.format != "latex" or not target.number)):
            return Markup('<span class="label">{}</span>').format(name)
        anchor = self.block_anchor(target) if isinstance(target, Block) else self._anchor(self.indices[id(target)])
        return Markup('<a href="#{}">{}</a>').format(anchor, name)

    def parts(self, parts: Sequence[Part]) -> Markup:
        """Prose as the reader's outline has it, with no markup."""
        return Markup().join(self._parts(parts))

    def _parts(self, parts: Sequence[Part]) -> Iterator[str]:
        for part in parts:
            if isinstance(part, Words):
                yield part.text
            else:
                yield self.reference(part.label, "ref") if isinstance(part, Reference) else self.html(part)


class _Cell(NamedTuple):
    html: Markup
    width: float
    widest: float  # of the pieces that cannot be cut


def _unwrapped(latex: str) -> str:
    """The rows of an environment that is the whole formula, with any label or stop that follows it."""
    while opening := _ROWS.match(latex):
        end = dialect.group_end(latex, opening.end(), r"\end")
        after = latex[end:].partition("}")[2]
        if _TAG.sub("", _LABEL.sub("", after)).strip(" \n.,;\\"):
            break
        latex = latex[: opening.start()] + latex[opening.end() : end].rstrip().removesuffix("\\\\") + after
    return latex


def _split(latex: str, separator: str) -> list[str]:
    cuts = [token.span() for token in dialect.outermost(latex) if token[0] == separator]
    parts = [latex[start:end] for (_, start), (end, _) in pairwise([(0, 0), *cuts, (len(latex), 0)])]
    return [re.sub(r"^\*?\s*\[[-\d. ]+[a-z]{2}\]", "", part) for part in parts]  # the space after a row


def _sides(row: Row) -> tuple[str, str]:
    """Further columns, which mostly hold reasons, are only set apart. The braces keep a leading minus binary."""
    left, *rest = _split(row.latex, "&")
    if not rest:
        return "", left
    if len(rest) > 1 and marks.is_one_sign(rest[0]):  # as in eqnarray
        rest[:2] = [f"{rest[0]} {rest[1]}"]
    return left, "{}" + r"\quad ".join(cell for cell in rest if cell.strip())
