"""The words "with probability at least 1 − δ" inside a display."""

from __future__ import annotations

import re

from sgdcheck.documents.syntax.tokens import CLOSING, OPENING, Tokens, key
from sgdcheck.documents.syntax.vocabulary import GAP, ROW

_WORDS = re.compile(
    r"[\s,]*(?:holds )?(?:with prob(?:ability|\.)?|w\.\s?p\.?)\s*(?P<least>(?:of )?at least)?", re.IGNORECASE
)
_ENDS = (",", ".", ";", ":", "&", GAP, ROW)


def level_apart(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The display without them, and the level. That is empty unless they stand once, at its start or its end."""
    found = [
        (n, words) for n, token in enumerate(tokens) if token.kind == "text" and (words := _WORDS.fullmatch(token.text))
    ]
    if len(found) != 1:
        return tokens, ()
    ((at, words),) = found
    is_signed = key(tokens[at + 1 : at + 2]) == r"\ge"
    start = end = at + 1 + is_signed
    depth = 0
    while end < len(tokens) and (depth or not tokens[end].is_sign(*_ENDS)):
        depth += tokens[end].is_sign(*OPENING) - tokens[end].is_sign(*CLOSING)
        end += 1
    level, before, after = tokens[start:end], _trimmed(tokens[:at]), _trimmed(tokens[end:])
    is_bound = any(token.kind == "relation" and token.text != "=" for token in (*before, *after))
    is_a_floor = (
        is_signed or words["least"] or (key(level).startswith("1-") and is_bound)
    )  # `X = 0` w.p. 1 − p is exact
    is_plain = level and all(token.kind not in ("relation", "text") for token in level)
    return (before or after, level) if is_a_floor and is_plain and not (before and after) else (tokens, ())


def _trimmed(tokens: Tokens) -> Tokens:
    kept = [n for n, token in enumerate(tokens) if not token.is_sign(*_ENDS)]
    return tokens[kept[0] : kept[-1] + 1] if kept else ()
