"""The reasons that a text gives for its steps: over a sign, beside a row, or in the sentence around a display."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from sgdcheck.documents.argued import Cited, Property, Reason
from sgdcheck.documents.argument import wording
from sgdcheck.documents.argument.layout import Display, Span, ids
from sgdcheck.documents.argument.targets import Targets
from sgdcheck.documents.infer.prose.phrases import DISPLAY
from sgdcheck.documents.infer.prose.sentences import Sentence

_GROUP = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+"
_OVER_A_SIGN = re.compile(
    rf"\\(?:overset|stackrel|underset)\s*\{{({_GROUP})\}}\s*(?:\{{\s*(?:\\[a-z]+|[=<>])\s*\}}|\\[a-z]+|[=<>])"
)
_MARGIN = re.compile(r"(?:&|\\q?quad|\\hfill)[\s(]*\\(?:text\w*|mbox|eqref|[cC]?ref)\b|\\tag\*?\s*\{")
_MARK = re.compile(r"\(?\s*([a-z]|[ivx]+|\d+|\*+)\s*\)?")
_EXPLAINING_SENTENCES = 3


def reasons(targets: Targets) -> Iterator[Reason]:
    sentences = targets.layout.sentences
    for sentence in sentences:
        formulas = [formula for formula in sentence.formulas.values() if formula.display]
        for number, formula in enumerate(formulas):
            display = targets.layout.display(formula)
            if display.links:
                passages = wording.spelled(sentence).split(DISPLAY)
                later = sentences[sentence.number + 1 :][:_EXPLAINING_SENTENCES]
                reader = _Reader(targets, display)
                found = [*reader.over_signs(_up_to_a_display(passages[number + 1 :], later)), *reader.beside_rows()]
                if not found or len(display.links) > len({link for reason in found for link in reason.links}):
                    found += reader.in_sentence(passages, number, is_alone=not found)
                yield from found


def _up_to_a_display(rest: Sequence[str], later: Sequence[Sentence]) -> str:
    return "\n".join((DISPLAY.join(rest), *map(wording.spelled, later))).partition(DISPLAY)[0]


@dataclass
class _Reader:
    targets: Targets
    display: Display

    def over_signs(self, after: str) -> Iterator[Reason]:
        """A mark such as (a) or (1) that the words `after` the display mention is no citation. They give its reason."""
        notes = list(_OVER_A_SIGN.finditer(self.display.formula.text.string))
        marks = {note: _MARK.fullmatch(wording.spelled_note(note[1]).strip()) for note in notes}
        spellings = {note: rf"[(（]\s*{re.escape(mark[1])}\s*[)）]" for note, mark in marks.items() if mark}
        any_mark = "|".join(("\n", *spellings.values()))
        for note in notes:
            words = wording.spelled_note(note[1])
            if note in spellings and (mention := re.search(spellings[note], after)):
                clause = re.split(any_mark, after[mention.end() :])[0]
                words = clause if wording.EXPLAINS_A_MARK.match(clause) else ""
            yield from self._reason(self.display.between(*note.span())[-1:], words)

    def beside_rows(self) -> Iterator[Reason]:
        formula = self.display.formula
        for start, end in self.display.rows:
            links = self.display.between(start, end)
            if links and (margin := _MARGIN.search(formula.text.string, links[-1].sign, end)):
                words = wording.spelled_note(formula.text.string[margin.start() : end].replace(r"\tag{", "{"))
                for own, _ in formula.labels:
                    words = words.replace(own, " ") if own.startswith("(") else words
                yield from self._reason(links, words)

    def in_sentence(self, passages: Sequence[str], number: int, is_alone: bool) -> Iterator[Reason]:
        """The words between two displays are for the second."""
        around = [passages[number], *(passages[-1:] if number == len(passages) - 2 else ())]
        giving = [words for words in around if wording.LEADS_A_REASON.search(words)]
        is_all = all(words in giving or wording.AROUND_A_REASON.fullmatch(words) for words in around)
        yield from self._reason(self.display.links, " ".join(giving), is_all and is_alone)

    def _reason(self, links: Sequence[Span], words: str, is_all: bool = True) -> Iterator[Reason]:
        named: dict[str, Cited | None] = {}
        is_whole = is_all and bool(wording.AROUND_A_REASON.fullmatch(wording.GROUND.sub(" ", words)))
        for ground in wording.GROUND.finditer(words):
            if ground.lastgroup in ("convexity", "smoothness"):
                named[ground.lastgroup] = None
            elif target := self._target(ground):
                named[target[0]] = target[1]
            else:
                is_whole = False
        if links and named:
            properties = frozenset(cast(Property, name) for name, cited in named.items() if cited is None)
            yield Reason(ids(links), " and ".join(named), tuple(filter(None, named.values())), properties, is_whole)

    def _target(self, ground: re.Match[str]) -> tuple[str, Cited] | None:
        citing = self.display.formula
        if ground["kind"]:
            return self.targets.of_number(ground["kind"], ground["number"], citing)
        return self.targets.of_label(f"({ground['tag']})" if ground["tag"] else ground["label"].strip(), citing)
