"""A formula beside its correction, with what differs highlighted in each."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from xml.etree.ElementTree import Element

from markupsafe import Markup

from sgdcheck.reports.markup.mathml import Printed, parsed, typeset
from sgdcheck.reports.markup.wrapping import wrapped

LEAST_SHARED = 0.5
"""Of the symbols. With fewer, the correction is another formula, and nothing is highlighted."""


def compared(old: Printed, new: Printed) -> tuple[Markup, Markup]:
    before, after = parsed(old.latex, display=True), parsed(new.latex, display=True)
    if before is None or after is None:
        return typeset(old.latex, old.text), typeset(new.latex, new.text)
    removed, added = list(_symbols(before)), list(_symbols(after))
    matcher = SequenceMatcher(None, [key for key, _ in removed], [key for key, _ in added], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal" and matcher.ratio() >= LEAST_SHARED:
            for _, symbol in removed[old_start:old_end]:
                symbol.set("class", "removed")
            for _, symbol in added[new_start:new_end]:
                symbol.set("class", "added")
    return wrapped(before, display=True), wrapped(after, display=True)


def _symbols(element: Element) -> Iterator[tuple[str, Element]]:
    """In reading order. A root counts as a symbol, since it has no character of its own."""
    for part in element.iter():
        if part.text or part.tag == "msqrt":
            yield part.text or part.tag, part
