"""Where the links of a document stand: in which chain, row, sentence and block."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sgdcheck.documents.argued import Ids
from sgdcheck.documents.document import place_of
from sgdcheck.documents.infer.prose.moods import home
from sgdcheck.documents.infer.prose.sentences import Sentence
from sgdcheck.documents.sources import Block, Formula
from sgdcheck.documents.syntax import tokens
from sgdcheck.language.nodes import Place


class Span(NamedTuple):
    """A link, with the offsets in its formula of its first token, its sign and its last token."""

    id: str
    start: int
    sign: int
    end: int


def span(id: str, sign: tokens.Token, link: tokens.Tokens, lexed: tokens.Display) -> Span:
    r"""The link of `\underbrace{b}_{\ge 0}` is no part of the chain that b stands in."""
    is_under_brace = any(sign.offset == token.offset for brace in lexed.annotations for token in brace.note)
    offsets = [sign.offset, *(token.offset for token in link if not is_under_brace)]
    return Span(id, min(offsets), sign.offset, max(offsets))


def ids(spans: Iterable[Span]) -> Ids:
    return tuple(span.id for span in spans)


@dataclass(eq=False)
class Display:
    formula: Formula
    links: Sequence[Span]

    @cached_property
    def chains(self) -> list[list[Span]]:
        """A link goes on from one whose right member is its left."""
        chains: list[list[Span]] = []
        for link in self.links:
            continued = (chain for chain in chains if chain[-1].sign < link.start <= chain[-1].end < link.sign)
            if chain := next(continued, None):
                chain.append(link)
            else:
                chains.append([link])
        return chains

    @cached_property
    def rows(self) -> list[tuple[int, int]]:
        text = self.formula.text.string
        breaks = [match.end() for match in re.finditer(r"\\\\", text)]
        return list(zip([0, *breaks], [*breaks, len(text) + 1], strict=True))

    def row_end(self, offset: int) -> int:
        return self.rows[bisect_right(self.rows, offset, key=lambda row: row[0]) - 1][1]

    def between(self, start: int, end: int) -> list[Span]:
        return [link for link in self.links if start <= link.sign < end]


class Layout:
    def __init__(self, sentences: Sequence[Sentence], displays: Iterable[Display]) -> None:
        self.sentences = sentences
        self._displays = {id(display.formula): display for display in displays}
        self.blocks: dict[Block, list[Sentence]] = {}  # a list belongs to the block that it stands in
        for sentence in sentences:
            self.blocks.setdefault(home(sentence.block), []).append(sentence)

    def display(self, formula: Formula) -> Display:
        return self._displays.get(id(formula)) or Display(formula, ())

    def formulas(self, block: Block) -> list[Formula]:
        return [formula for sentence in self.blocks.get(block, ()) for formula in sentence.formulas.values()]

    def links(self, block: Block) -> Ids:
        return ids(link for formula in self.formulas(block) for link in self.display(formula).links)

    def places(self, block: Block) -> frozenset[Place]:
        """A fact that a block states has the place of one of its sentences or formulas."""
        starts = [sentence.place for sentence in self.blocks.get(block, ())]
        return frozenset(map(place_of, (*starts, *(formula.start for formula in self.formulas(block)))))
