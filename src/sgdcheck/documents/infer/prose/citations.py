"""The assumptions, algorithms and theorems whose hypotheses a passage takes over by citing them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from sgdcheck.documents.infer.prose import phrases
from sgdcheck.documents.infer.prose.moods import home
from sgdcheck.documents.infer.prose.sentences import Sentence
from sgdcheck.documents.sources import Block, Formula, Reference

_NUMBER = r"†|\(?[A-Z]?\.?\d+(?:\.\d+)*\)?|\b[A-Z]\b"
_RANGE = re.compile(rf"\s*(?:[-–—~]+|{phrases.source('range')})\s*")
_LIST = re.compile(rf"(?:(?:{_RANGE.pattern}|[\s,，]|{phrases.source('and')})*(?:{_NUMBER}))+")


class Citations:
    def __init__(self, sentences: Sequence[Sentence], labels: Mapping[str, Block | Formula]) -> None:
        self.labels = labels
        self.blocks = list(dict.fromkeys(home(sentence.block) for sentence in sentences))
        self.assumptions = [block for block in self.blocks if block.kind == "assumption"]
        self.by_block: dict[Block, list[tuple[Sentence, Block]]] = {}
        self.starts = {home(sentence.block): sentence.number for sentence in reversed(sentences)}
        for sentence in sentences:
            self.by_block.setdefault(home(sentence.block), []).extend((sentence, b) for b in self._cited(sentence))
        in_theorems = (cited for block, pairs in self.by_block.items() if block.kind == "theorem" for _, cited in pairs)
        theorems = (sentence for sentence in sentences if home(sentence.block).kind == "theorem")
        is_named = any(
            _LIST.match(s.text, word.end) for s in theorems for word in phrases.find(("assumption",), s.text)
        )
        self.are_cited = is_named or any(cited.kind == "assumption" for cited in in_theorems)

    def in_force(self, sentence: Sentence, inside: Sequence[Block]) -> list[Block]:
        """Where no theorem cites an assumption, and outside theorems, all the earlier ones stand."""
        cited = [
            target
            for block in inside
            for citing, target in self.by_block.get(block, ())
            if block.kind == "theorem"
            or citing.run == sentence.run
            or (citing.number < sentence.number and _stands(citing))
        ]
        cited += [
            target for theorem in cited for _, target in self.by_block.get(theorem, ()) if theorem.kind == "theorem"
        ]
        is_in_theorem = any(block.kind == "theorem" for block in inside)
        if not (self.are_cited and (is_in_theorem or any(block.kind == "assumption" for block in cited))):
            cited += self._before(sentence)
        return [block for block in dict.fromkeys(cited) if block not in inside]

    def _before(self, sentence: Sentence) -> list[Block]:
        return [block for block in self.assumptions if self.starts[block] < sentence.number]

    def _cited(self, sentence: Sentence) -> Iterator[Block]:
        text = sentence.text
        if phrases.has("denial", text) or phrases.has("or", re.split("[,，]", text)[0]):
            return
        if phrases.has("all assumptions", text):
            yield from self._before(sentence)
        takes_over = phrases.has("as in", text)
        for phrase in phrases.find(("assumption", "algorithm", "theorem"), text):
            listed = _LIST.match(text, phrase.end)
            if listed and (phrase.key != "theorem" or takes_over):
                yield from self._listed(sentence, phrase.key, *listed.span())
        for part in sentence.parts.values():
            target = self._target(part) if isinstance(part, Reference) else None
            if target and (target.kind in ("assumption", "algorithm") or (target.kind == "theorem" and takes_over)):
                yield target

    def _target(self, reference: Reference) -> Block | None:
        target = self.labels.get(reference.label)
        return home(target) if isinstance(target, Block) else None

    def _listed(self, sentence: Sentence, kind: str, start: int, end: int) -> Iterator[Block]:
        """The blocks of "1, 2 and 4" or "1-3"."""
        alike = [block for block in self.blocks if block.kind == kind]
        last, position = None, start
        for number in re.compile(_NUMBER).finditer(sentence.text, start, end):
            part = sentence.parts.get(number.start())
            numbered = (block for block in alike if block.number == number[0].strip("()"))
            block = self._target(part) if isinstance(part, Reference) else next(numbered, None)
            if (
                block
                and last
                and {block, last} <= set(alike)
                and _RANGE.fullmatch(sentence.text, position, number.start())
            ):
                yield from alike[alike.index(last) : alike.index(block)]
            yield from [block] if block in alike and block else []
            last, position = block, number.end()


def _stands(citing: Sentence) -> bool:
    """Whether a citation lasts: any in a proof, and "from now on, Assumption 1 holds" in the text."""
    is_supposed = phrases.has("assume", citing.text) or phrases.has("standing", citing.text)
    return is_supposed or home(citing.block).kind == "proof"
