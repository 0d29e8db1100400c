"""Macros that only draw something beside a formula. How they lay it out does not matter, and need not be followed."""

from __future__ import annotations

import re

from sgdcheck.documents.sources.macros.definitions import Cursor, Unclosed
from sgdcheck.documents.sources.text import spelled

NOTES = (r"\marginnote", r"\marginpar", r"\sidenote", r"\footnote", r"\footnotetext", r"\todo")
_NOTE = re.compile(rf"(?:{'|'.join(map(re.escape, NOTES))})(?![A-Za-z@])")
_PLACEMENT = re.compile(r"(?:[{}\s]|\\(?:checkoddpage|ifoddpage|ifodd\s*\\value\{page\}|else|fi|\w+marginpar)\b)*")


def simplified(name: str, body: list[str]) -> str | None:
    """A plain body for a macro that sets one note in either margin, or that draws a circle around a label."""
    if "circ" in name.lower() and body[:1] == [r"\tikz"] and "#1" in body and "#2" not in body:
        return r"\textcircled{#1}"
    cursor, notes = Cursor("".join(spelled(body)), 0), set[str]()
    while cursor.take(_PLACEMENT, 0) is not None and cursor.take(_NOTE, 0):
        cursor.option()
        try:
            notes.add(cursor.group() or "")
        except Unclosed:
            return None
        cursor.option()
    is_all = cursor.position == len(cursor.text)
    return rf"\marginnote{{{notes.pop()}}}" if is_all and len(notes) == 1 and r"\fi" in body else None
