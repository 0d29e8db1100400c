"""MathML that fits a narrow column.

Browsers do not break a line of MathML, so a formula is cut into pieces that wrap as words do. A piece that cannot be
cut, such as a long fraction, says how wide it is, and the style sheet shrinks it to fit: on paper too, with no script.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

NARROW = 13
"""Ems. What is no wider fits on a phone."""

SHORT_GROUP = 10  # ems

MARK = "mark-at"  # the class of an element that stands for a relation sign

_BREAK_BEFORE = frozenset("=≠<>≤≥⩽⩾⪯⪰≼≽≺≻≈≜≔+−⇒⟹⇔⟺")
_PAIRS = dict(zip("([{⟨‖", ")]}⟩‖", strict=True))
_STOPS = frozenset(",.;")
_BRACKETS = frozenset("()[]{}⟨⟩‖|")
_LARGE = frozenset("∑∏∫")
_TALL = ("mfrac", "munder", "munderover", "mtable", "msqrt")
_SCRIPTED = ("msub", "msup", "msubsup")
_SCRIPT_SIZE = 0.73
_STOPPED = re.compile(r"(<math[ >](?:[^<]|<(?!/math>))*+</math>)((?:</span>)?)([,.;:)]+)")


def wrapped(row: Iterable[Element], display: bool) -> Markup:
    elements = list(row)
    ems = sum(map(width, elements))
    cut = [elements] if ems <= SHORT_GROUP and not display else pieces(elements)
    style = ' displaystyle="true"' if display else ""
    sides: list[list[str]] = []
    for piece in cut:
        sides += [[]] if not sides or _is_relation(piece[0]) else []
        sides[-1].append(f"<math{style}{_fitted(piece)}>{_written(piece)}</math>")
    # A side that is a block of its own moves to the next line whole, before it breaks.
    side = '<span class="side">{}</span>' if display and ems > NARROW and len(sides) > 1 else "{}"
    return Markup("<wbr>".join(side.format("<wbr>".join(parts)) for parts in sides))


def with_stops_kept(html: str) -> str:
    """A browser would break the line between a formula and the comma after it."""
    return _STOPPED.sub(r'<span class="stopped">\1\3</span>\2', html)


def _is_relation(element: Element) -> bool:
    return _is_infix(element) and element.text not in ("+", "−")


def _fitted(piece: list[Element]) -> str:
    ems = sum(map(width, piece))
    return f' class="wide" style="--width:{ems:.0f}"' if ems > NARROW else ""


def _written(piece: list[Element]) -> str:
    for scripted in [part for element in piece for part in element.iter() if part.tag in _SCRIPTED]:
        if "minsize" in scripted[0].attrib:  # a browser gives a bracket its size only in a row
            row = Element("mrow")
            row.extend([scripted[0], Element("mi")])
            scripted[0] = row
    return "".join(tostring(element, encoding="unicode") for element in piece)


def pieces(row: Iterable[Element]) -> list[list[Element]]:
    """Cut before each relation and each term of a sum, and between the factors of a long product."""
    cut: list[list[Element]] = [[]]
    ems = 0.0
    elements = list(_flatten(row))
    enclosed = set(_in_short_brackets(elements))
    for number, element in enumerate(elements):
        ems += width(element)
        is_free = bool(cut[-1]) and number not in enclosed
        if is_free and (_is_infix(element) or (ems > NARROW and _may_part(cut[-1][-1], element))):
            if _is_infix(element) and element.tag == "mo":
                element.set("form", "infix")  # first in its piece, it would be spaced as a sign
            cut.append([])
            ems = width(element)
        cut[-1].append(element)
        if _ends_a_word(element) and number not in enclosed:
            cut.append([])
            ems = 0
    return [piece for piece in cut if piece]


def _in_short_brackets(elements: list[Element]) -> Iterator[int]:
    """The positions at which a cut would part a group that fits on any line, such as (x − y)."""
    opened: list[tuple[str, int]] = []
    for number, element in enumerate(elements):
        sign = _base(element).text or ""
        if opened and _PAIRS[opened[-1][0]] == sign:
            start = opened.pop()[1]
            if sum(map(width, elements[start : number + 1])) <= SHORT_GROUP:
                yield from range(start + 1, number + 1)
        elif sign in _PAIRS:
            opened.append((sign, number))


def _base(element: Element) -> Element:
    return element[0] if element.tag in _SCRIPTED else element


def _is_infix(element: Element) -> bool:
    is_operator = element.tag == "mo" and element.text in _BREAK_BEFORE and element.get("rspace") != "0"
    return is_operator or element.get("class") == MARK


def _may_part(before: Element, after: Element) -> bool:
    is_bracket = _base(after).text in _BRACKETS | _STOPS
    return not (is_bracket or _is_infix(before) or before.text in _PAIRS)


def _ends_a_word(element: Element) -> bool:
    if element.tag == "mspace":
        return element.get("width") in ("1em", "2em")
    return element.text == ";" or (element.tag == "mtext" and (element.text or "").endswith("\xa0"))


def _flatten(row: Iterable[Element]) -> Iterator[Element]:
    """The elements of a row, with text and long bracketed groups opened up so that a line may break inside."""
    for element in row:
        if _is_long_group(element):
            _fix_bracket_size(element)
            yield from _flatten(element)
        elif element.tag in _SCRIPTED and _is_long_group(element[0]) and _is_bracketed(element[0]):
            _fix_bracket_size(group := element[0])
            closing = Element(element.tag)  # the power goes on the last bracket
            closing.extend([group[-1], *element[1:]])
            yield from _flatten([*group[:-1], closing])
        elif element.tag == "mtext" and not element.attrib and not len(element):
            for word in (element.text or "").replace(" ", "\xa0").replace("\xa0", "\xa0\n").splitlines():
                piece = Element("mtext")
                piece.text = word
                yield piece
        else:
            yield element


def _is_long_group(element: Element) -> bool:
    return element.tag in ("mrow", "mpadded") and width(element) > NARROW and element.find("mtable") is None


def _is_bracketed(group: Element) -> bool:
    return len(group) > 2 and group[0].tag == group[-1].tag == "mo"


def _is_tall(group: Element) -> bool:
    return any(part.tag in _TALL or part.text in _LARGE or "minsize" in part.attrib for part in group.iter())


def keep_brackets_small(root: Element) -> None:
    r"""A browser stretches `\left\|` to twice its height for a letter with a tail, where TeX would leave it."""
    for group in root.iter("mrow"):
        if (
            _is_bracketed(group)
            and {group[0].text, group[-1].text} <= _BRACKETS
            and width(group) <= NARROW
            and not _is_tall(group)
        ):
            for bracket in (group[0], group[-1]):
                bracket.attrib.update(stretchy="false", lspace="0", rspace="0")


def _fix_bracket_size(group: Element) -> None:
    """Two brackets that end up in different pieces would each stretch to fit their own."""
    size = "2.4em" if _is_tall(group) else "1.4em"
    if _is_bracketed(group):
        for bracket in (group[0], group[-1]):
            if bracket.get("stretchy") != "false" and "minsize" not in bracket.attrib:
                bracket.attrib.update(stretchy="true", symmetric="true", minsize=size, maxsize=size)


def width(element: Element) -> float:
    """In ems, roughly, and rather too much than too little."""
    if element.get("class") == MARK:
        return 2.6
    if element.tag == "mtable":
        columns = zip_longest(*([width(cell) for cell in row] for row in element), fillvalue=0.0)
        return sum(max(column) + 1 for column in columns)
    parts = [width(child) for child in element]
    match element.tag:
        case "mo":
            return 1.4 if element.text in _BREAK_BEFORE or element.text in _LARGE else 0.55
        case "mspace":
            return {"1em": 1, "2em": 2}.get(element.get("width", ""), 0.15)
        case "mfrac":
            return max(parts) + 0.5
        case "msub" | "msup" | "msubsup":
            return parts[0] + _SCRIPT_SIZE * max(parts[1:])
        case "munder" | "mover" | "munderover":
            return max(parts[0], _SCRIPT_SIZE * max(parts[1:]))
        case "msqrt" | "mroot":
            return sum(parts) + 1.2
    return sum(parts) + sum(map(_letter_width, element.text or ""))


def _letter_width(letter: str) -> float:
    return 1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.82 if letter.isupper() else 0.56
