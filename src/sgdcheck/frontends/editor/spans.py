"""Where the sides of a link stand in the text as it was typed, and the edits that might make it say something else.

This looks only at brackets and delimiters, so it can be wrong. The reader confirms each edit before it is offered.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sgdcheck.documents.syntax.vocabulary import RELATIONS

REACH = 2000
"""Characters on each side of a sign that are looked at."""

_TOKEN = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|\S", re.DOTALL)
_OPENING, _CLOSING = ("{", "(", "[", r"\{", r"\langle"), ("}", ")", "]", r"\}", r"\rangle")
_ENDS = (*RELATIONS, "$", r"\[", r"\]", r"\\", r"\quad", r"\qquad", r"\tag", r"\label", r"\nonumber", r"\notag", "%")
_PADDING = ("&", r"\\", r"\nonumber", r"\notag", r"\,", r"\;", ",", ".", ";")


class Span(NamedTuple):
    """Offsets in a text."""

    start: int
    end: int


class Edit(NamedTuple):
    span: Span
    text: str

    def applied_to(self, text: str) -> str:
        return text[: self.span.start] + self.text + text[self.span.end :]


def offset_of(text: str, line: int, column: int) -> int:
    """Lines and columns count from 1."""
    return min(len(text), sum(len(before) + 1 for before in text.split("\n", line - 1)[: line - 1]) + column - 1)


def token_at(text: str, offset: int) -> Span:
    token = _TOKEN.match(text, offset)
    return Span(offset, token.end() if token else offset)


def sides(text: str, sign: int) -> tuple[Span, Span]:
    """Around the relation sign at this offset. The left side may stand in the row above."""
    start, end = token_at(text, sign)
    before = _side(reversed(list(_TOKEN.finditer(text, max(0, start - REACH), start))), _CLOSING, _OPENING)
    after = _side(_TOKEN.finditer(text, end, end + REACH), _OPENING, _CLOSING)
    left = Span(before[-1].start(), before[0].end()) if before else Span(start, start)
    return left, Span(after[0].start(), after[-1].end()) if after else Span(end, end)


def extent(text: str, sign: int) -> Span:
    """A link without the row above, which belongs to the link before it."""
    left, right = sides(text, sign)
    return Span(sign if r"\\" in text[left.end : sign] else left.start, right.end)


def _side(tokens: Iterable[re.Match[str]], deeper: Sequence[str], shallower: Sequence[str]) -> list[re.Match[str]]:
    """The tokens up to the first end that is in no bracket, going away from the sign."""
    side: list[re.Match[str]] = []
    depth = 0
    for token in tokens:
        if not side and token[0] in _PADDING:
            continue
        depth += (token[0] in deeper) - (token[0] in shallower)
        is_end = token[0] in _ENDS or token[0].startswith((r"\begin{", r"\end{"))
        if depth < 0 or token[0] == "$" or (depth == 0 and is_end):
            break
        side.append(token)
    while side and side[-1][0] in _PADDING:
        side.pop()
    return side


def edits(text: str, sign: int, old: Sequence[str], new: Sequence[str]) -> Iterator[list[Edit]]:
    """`old` and `new` are a left side, a sign and a right side, in LaTeX. The edit that keeps the most comes first."""
    left, right = sides(text, sign)
    changed = [part for part in zip((left, token_at(text, sign), right), old, new, strict=True) if part[1] != part[2]]
    if len(changed) == 1 and (small := _within(text, *changed[0])):
        yield [small]
    yield [Edit(span, now + " " * text[span.end : span.end + 1].isalpha()) for span, _, now in changed]


def _within(text: str, span: Span, old: str, new: str) -> Edit | None:
    """Only the tokens that differ, if they are found once in the span, with their neighbours if need be."""
    was, now, typed = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new)), list(_TOKEN.finditer(text, *span))
    words, typed_words = [token[0] for token in was], [token[0] for token in typed]
    opcodes = SequenceMatcher(None, words, [token[0] for token in now], autojunk=False).get_opcodes()
    hunks = [hunk for kind, *hunk in opcodes if kind != "equal"]
    if not hunks:
        return None
    for before, after in ((0, 0), (1, 0), (0, 1), (1, 1), (2, 2)):
        first, last = hunks[0][0] - before, hunks[-1][1] + after
        wanted = words[first:last] if first >= 0 and last <= len(words) else []
        found = [n for n in range(len(typed)) if wanted and typed_words[n : n + len(wanted)] == wanted]
        if len(found) == 1:
            put = now[hunks[0][2] - before : hunks[-1][3] + after]
            replaced = Span(typed[found[0]].start(), typed[found[0] + len(wanted) - 1].end())
            return Edit(replaced, new[put[0].start() : put[-1].end()] if put else "")
    return None
