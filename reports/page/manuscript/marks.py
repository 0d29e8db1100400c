"""A stretch of an author's formula, with a mark on each relation sign that was judged.

The converter to MathML cannot make links. So a sign is given a number, as if written over it, and the element that
holds both is then made into the link.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from markupsafe import Markup

from sgdcheck.documents.sources import Formula
from sgdcheck.reports.markup import mathml
from sgdcheck.reports.markup.dialect import group_end
from sgdcheck.reports.markup.wrapping import MARK

_TAG = "\ue002"
_TAGGED = re.compile(rf"\\overset\{{\\text\{{{_TAG}(\d+)\}}\}}\{{([^{{}}]*)\}}")
_SIGN = re.compile(r"(?:\\not\s*)?(?:[:<>!]?=:?|[<>]|\\[A-Za-z]+)")
_ANNOTATED = re.compile(r"\\(?:overset|underset|stackrel)\s*\{")


class Position(NamedTuple):
    """A place in a document. Those of one file sort in reading order."""

    file: str
    cell: int
    line: int
    column: int


class Mark(NamedTuple):
    """A link to the card of a result."""

    position: Position
    anchor: str
    verdict: str
    label: str  # for a screen reader


def tagged(formula: Formula, marks: Sequence[Mark]) -> str:
    """The formula's LaTeX, with the number of each mark on its sign. One that finds no sign is left out."""
    latex, places = formula.text.string, formula.text.places
    starts: dict[Position, list[int]] = {}
    for offset, place in enumerate(places if marks else ()):
        starts.setdefault(Position(place.file, place.cell or 0, place.line, place.column), []).append(offset)
    signs: dict[int, tuple[int, int]] = {}
    for number, mark in enumerate(marks):
        # All that a macro supplies has one place, so the marks there take its signs in turn.
        found = filter(None, (_sign_at(latex, offset) for offset in starts.get(mark.position, ())))
        if sign := next((sign for sign in found if all(sign.end() != end for end, _ in signs.values())), None):
            signs[sign.start()] = sign.end(), number
    for start, (end, number) in sorted(signs.items(), reverse=True):
        latex = rf"{latex[:start]}\overset{{\text{{{_TAG}{number}}}}}{{{latex[start:end]}}}{latex[end:]}"
    return latex


def _sign_at(latex: str, offset: int) -> re.Match[str] | None:
    if annotated := _ANNOTATED.match(latex, offset):
        end = group_end(latex, annotated.end()) + 1
        offset = len(latex) - len(latex[end:].lstrip("{ "))
    sign = _SIGN.match(latex, offset)
    root = mathml.parsed(f"a{sign[0]} b") if sign else None
    is_spaced = root is not None and len(root) > 2 and all(part.tag == "mo" for part in root[1:-1])
    return sign if is_spaced and root is not None and root[-2].get("rspace") != "0" else None


def marked(latex: str, marks: Sequence[Mark], display: bool) -> Element | None:
    """Tagged LaTeX as a `math` element with its links."""
    root = mathml.parsed(latex, display, lenient=True)
    if root is None:
        return None
    by_tag: Mapping[str | None, Mark] = {f"{_TAG}{number}": mark for number, mark in enumerate(marks)}
    for element in list(root.iter("mover")):
        if mark := by_tag.get(element[1].text):
            sign = "".join(element[0].itertext())
            element.clear()
            element.tag, element.attrib = "mtext", {"class": MARK}
            SubElement(element, "a", _attributes(mark)).text = sign
    for before, element in pairwise(root):
        if before.get("class") == MARK and element.text in ("+", "−"):  # a sign, as in "= −x"
            element.attrib.update(lspace="0", rspace="0")
    return None if _TAG in "".join(root.itertext()) else root


def as_typed(latex: str, marks: Sequence[Mark]) -> Markup:
    """Tagged LaTeX that cannot be typeset. Its signs are links all the same."""
    parts = _TAGGED.split(latex)
    links = [link(marks[int(number)], sign) for number, sign in zip(parts[1::3], parts[2::3], strict=True)]
    between = map(mathml.untypeset, parts[::3])
    return Markup().join(text + sign for text, sign in zip(between, [*links, Markup()], strict=True))


def link(mark: Mark, sign: str) -> Markup:
    element = Element("a", _attributes(mark))
    element.text = sign
    return Markup(tostring(element, encoding="unicode", method="html"))


def is_one_sign(latex: str) -> bool:
    return bool(_TAGGED.fullmatch(latex.strip()) or _SIGN.fullmatch(latex.strip()))


def is_shown(mark: Mark, html: str) -> bool:
    return f'id="at:{mark.anchor}"' in html


def _attributes(mark: Mark) -> dict[str, str]:
    return {"id": f"at:{mark.anchor}", "href": f"#{mark.anchor}", "class": f"mark {mark.verdict}", "title": mark.label}
