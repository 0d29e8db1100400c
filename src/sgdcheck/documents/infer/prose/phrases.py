"""Finding phrases in a sentence, in any of the languages. A new language is one more table in `LANGUAGES`.

In a sentence an inline formula is the one character §, a display is ¶, and a reference is †.

Cues say what the formulas after them are for: `assume`, `let`, `if`, `for`, `for all`, `where` and `such that` bring
in hypotheses and definitions; `claim`, `holds` and `reason` bring in what is asserted; `naming` comes before a
definition with a plain `=`; and after `goal` or `exists` a relation is neither assumed nor asserted as it stands.
Descriptions, such as `convex` or `step size`, say something of a name. `restricting` has the words that narrow a name
in a way that is not understood. The hedges are those of `hedges.py`. The other keys are for the build of a sentence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from sgdcheck.documents.infer.prose import chinese, english

INLINE, DISPLAY, REFERENCE = "§", "¶", "†"
LANGUAGES = (english.PHRASES, chinese.PHRASES)


class Phrase(NamedTuple):
    key: str
    start: int
    end: int


def source(key: str) -> str:
    """The expression for a key. A phrase is never a part of a longer word in Latin letters."""
    # In the tables a line break is layout, and a space is a space.
    tables = (re.sub(r"\n\s*", "", table[key]) for table in LANGUAGES if key in table)
    return rf"(?:(?<![a-z])|(?![a-z]))(?:{'|'.join(tables)})(?:(?![a-z])|(?<![a-z]))"


@cache
def pattern(*keys: str) -> re.Pattern[str]:
    return re.compile("|".join(f"({source(key)})" for key in keys), re.IGNORECASE)


@lru_cache(maxsize=2**14)
def has(key: str, text: str) -> bool:
    return pattern(key).search(text) is not None


def starts_with(key: str, text: str) -> bool:
    return pattern(key).match(text.lstrip()) is not None


def find(keys: Sequence[str], text: str) -> Iterator[Phrase]:
    """The phrases of a text, none inside another. Of two that start together, the earlier key wins."""
    return iter(_found(tuple(keys), text))


@lru_cache(maxsize=2**14)
def _found(keys: tuple[str, ...], text: str) -> list[Phrase]:
    """Each formula of a sentence asks about the same words."""
    return [Phrase(keys[(match.lastindex or 1) - 1], *match.span()) for match in pattern(*keys).finditer(text)]
