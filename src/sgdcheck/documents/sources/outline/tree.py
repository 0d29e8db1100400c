"""The blocks that a document's markup fences, as a tree, and the means to build it from left to right."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.contents import Block, BlockKind, Formula, Part, Reference, Words
from sgdcheck.documents.sources.text import Place
from sgdcheck.documents.sources.transcript import FORMULA, Transcript

REFERENCE = "\1"
_TITLE = "the title"  # the key of its fence


@dataclass
class Run:
    """A paragraph, while it is not yet known which block it belongs to."""

    parts: list[Part] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Node:
    block: Block
    children: list[Node | Run] = field(default_factory=list)
    level: int | None = None  # of a heading. What follows it are its siblings
    is_restated: bool = False  # the block stands elsewhere, and the page shows it again here
    run: Run | None = None  # the paragraph that is being read


def spelling(parts: Sequence[Part]) -> str:
    """Parts as one string, with one character for each formula or reference."""
    return "".join(
        part.text if isinstance(part, Words) else REFERENCE if isinstance(part, Reference) else FORMULA
        for part in parts
    )


def cut(parts: Sequence[Part], start: int, end: int | None = None) -> list[Part]:
    """The parts that `spelling(parts)[start:end]` stands for."""
    kept: list[Part] = []
    offset = 0
    for part in parts:
        whole = spelling([part])
        first, last = max(start - offset, 0), None if end is None else max(end - offset, 0)
        if text := whole[first:last]:
            is_words = isinstance(part, Words)
            kept.append(Words(text, part.start._replace(column=part.start.column + first)) if is_words else part)
        offset += len(whole)
    return kept


def trimmed(parts: Sequence[Part]) -> tuple[Part, ...]:
    text = spelling(parts)
    return tuple(cut(parts, len(text) - len(text.lstrip()), len(text.rstrip())))


def is_display(part: Part) -> bool:
    return isinstance(part, Formula) and part.display


class TreeBuilder:
    """Takes the transcript by offsets. A formula that its reader passes over still lands in a paragraph."""

    def __init__(self, transcript: Transcript, formulas: list[Formula], document: Block) -> None:
        self.transcript = transcript
        self.text = transcript.text
        offsets = (match.start() for match in re.finditer(FORMULA, self.text))
        self.formulas = deque(zip(offsets, formulas, strict=True))  # that are still to come
        self.root = Node(document)
        self.fences = [("", self.root)]  # what is open, each with the key that closes it

    @property
    def node(self) -> Node:
        return self.fences[-1][1]

    @property
    def run(self) -> Run:
        if self.node.run is None:
            self.node.run = Run()
            self.node.children.append(self.node.run)
        return self.node.run

    def place(self, offset: int) -> Place:
        return self.transcript.place(offset)

    def copy(self, start: int, end: int) -> None:
        for words in self.transcript.words(start, end):
            self._add_words(*words)

    def say(self, text: str, offset: int) -> None:
        self._add_words(text, self.place(offset))

    def _add_words(self, text: str, place: Place) -> None:
        if not text or (text.isspace() and not (self.node.run and self.node.run.parts)):
            return
        parts, text = self.run.parts, re.sub(r"\s+", " ", text)
        last = parts[-1] if parts else None
        if last is None or (isinstance(last, Words) and last.text.endswith(" ")):
            text = text.lstrip()
        if isinstance(last, Words) and (not text.strip() or last.start._replace(column=place.column) == place):
            parts[-1] = Words(last.text + text, last.start)
        else:
            parts.append(Words(text, place))

    def add_formulas(self, end: int) -> None:
        """Those that stand before `end`."""
        while self.formulas and self.formulas[0][0] < end:
            self.run.parts.append(self.formulas.popleft()[1])

    def refer(self, label: str, offset: int) -> None:
        self.run.parts.append(Reference(label.strip(), self.place(offset)))

    def end_paragraph(self) -> None:
        self.node.run = None

    def open(self, key: str, kind: BlockKind | None, offset: int, name: str = "", inline: bool = False) -> Node:
        """Open a block, or with no kind a fence around nothing. The paragraph goes on after an `inline` one."""
        node = self.node
        if kind and len(self.fences) < limits.NESTING:
            if not inline:
                self.end_paragraph()
            node = Node(Block(kind, name, "", (), [], self.place(offset)))
            self.node.children.append(node)
        self.fences.append((key, node))
        return node

    def close(self, key: str) -> None:
        """Close the last fence with this key, and all that was left open in it."""
        if any(open_key == key for open_key, _ in self.fences[: -limits.NESTING : -1]):
            while self._close_last() != key:
                pass

    def _close_last(self) -> str:
        key, node = self.fences.pop()
        if key == _TITLE:
            runs = [child for child in node.children if isinstance(child, Run)]
            node.block.title = trimmed([*node.block.title, *(part for run in runs for part in run.parts)])
            node.block.labels += [label for run in runs for label in run.labels]
            self.node.children += [child for child in node.children if isinstance(child, Node)]
        return key

    def open_title(self) -> None:
        self.fences.append((_TITLE, Node(self.node.block)))

    def close_title(self) -> None:
        self.close(_TITLE)

    def finish(self) -> Node:
        self.add_formulas(len(self.text))
        while len(self.fences) > 1:
            self._close_last()
        return self.root
