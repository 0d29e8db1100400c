r"""The labels of a formula: `\label` and `\tag` in it, a number typed at the end of a row, and marks beside it."""

from __future__ import annotations

import re
from bisect import bisect_left

from sgdcheck.documents.sources.scanning.spans import Span
from sgdcheck.documents.sources.text import Text

_NUMBER = r"(?P<number>[A-Z]?\.?\d+(?:[.-]\d+)*[a-z']?|\*+)"
_INSIDE = re.compile(
    r"\\label\s*(?:\[\w+\])?\{(?P<label>[^{}]+)\}|\\tag\*?\s*(?:\{\s*\(?(?P<tag>(?:[^{}]|\{[^{}]*\})+?)\)?\s*\}|(?P<digit>\d))"
    r"|(?:\\(?:q?quad|l?eqno|hfill|hspace\*?\{[^{}]*\}|[ ;,])|[&~]|[.,] )[\s{]*(?:\\(?:text|mathrm|mbox)\{\s*)?"
    rf"[(（]{_NUMBER}[)）][\s}}]*(?=\\\\|\\end|$)"
)
_BOOKDOWN = re.compile(r"\(\\#(eq:[\w/-]+)\)")
_AFTER = re.compile(
    rf"[ \t]*(?:\n?[ \t]*\{{#(?P<label>[\w:.-]+)[^{{}}]*\}}|\s*:eqlabel:`(?P<d2l>[^`]+)`"
    rf"|[(（](?:{_NUMBER}|(?P<myst>[A-Za-z][\w:.-]*))[)）][ \t]*(?:<!--.*|%.*)?$)",
    re.MULTILINE,
)
_DIRECTIVE_OPTION = re.compile(r"^[ \t>]*:?(?:label|name): *(\S+)", re.MULTILINE)
_SUBEQUATIONS = re.compile(r"\\begin\{subequations\}\s*\\label\{([^{}]+)\}\s*$")
_REACH = 300  # characters before a formula


def labels_of(span: Span, text: Text) -> tuple[tuple[str, int], ...]:
    """Each label with its offset in the text. One that stands outside the formula has the offset of its end."""
    if span.kind != "display":
        return ()
    page, end = span.page, len(text.string)
    labels = [(_label(match), match.start()) for match in _INSIDE.finditer(text.string)]
    for match in _BOOKDOWN.finditer(page.plain, span.start, span.end):
        labels.append((match[1], bisect_left(text.places, page.place(match.start())[:2], key=lambda place: place[:2])))
    if after := _AFTER.match(page.plain, span.outer[1]):
        labels.append((_label(after), end))
    before = page.plain[max(span.outer[0] - _REACH, 0) : span.outer[0]]
    if span.opener == "math" and not re.search(r"```|:::|~~~", options := before.rpartition("{math}")[2]):
        labels += [(label, end) for label in _DIRECTIVE_OPTION.findall(options)]
    return (*labels, *((label, end) for label in _SUBEQUATIONS.findall(before)))


def _label(match: re.Match[str]) -> str:
    """A number is known as the page shows it, in brackets."""
    label = match[match.lastgroup or 0].strip()
    return f"({label})" if match.lastgroup in ("tag", "digit", "number") else label
