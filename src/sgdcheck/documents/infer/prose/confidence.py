"""A sentence that says of its display: "with probability at least 1 − δ"."""

from __future__ import annotations

import re
from typing import NamedTuple

from sgdcheck.documents.infer.prose import phrases
from sgdcheck.documents.infer.prose.sentences import Sentence
from sgdcheck.documents.sources import Formula


class Confidence(NamedTuple):
    level: str
    is_at_once: bool  # whether "for all" stands inside the probability

    @property
    def line(self) -> str:
        return f"with probability at least {self.level}{' at once' * self.is_at_once}"


def stated_of(formula: Formula, sentence: Sentence) -> Confidence | None:
    """Without "at least", only a level such as 1 − δ is one: "with probability p" describes a law."""
    own = next(offset for offset, other in sentence.formulas.items() if other is formula)
    found = list(phrases.find(("confidence",), sentence.text)) if formula.display else []
    for phrase in [phrase for phrase in found if phrase.start < own][-1:] or found[:1]:
        words = sentence.text[phrase.start : phrase.end]
        written = sentence.formulas[phrase.start + words.index(phrases.INLINE)].text.string.strip(" ,.:")
        level = re.sub(r"^\\ge(?:q|qslant)?(?![a-z])\s*", "", written)
        if level != written or phrases.has("at least", words) or re.match(r"1\s*-", level):
            inside = sentence.text[phrase.end :] if phrase.start < own else sentence.text[own : phrase.start]
            return Confidence(level, phrases.has("for all", inside) or phrases.has("at once", sentence.text))
    return None
