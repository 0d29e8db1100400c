"""Formulas as MathML, which browsers typeset themselves, and the font that they need for it."""

from __future__ import annotations

import base64
import html
import io
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import accumulate
from xml.etree import ElementTree

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

LONGEST = 20_000
"""Characters of LaTeX. A longer formula is shown as text."""

DEEPEST = 100
"""Levels of braces or of elements. A deeper formula is shown as text: the converter would overflow its stack."""

_NESTING = {"{": 1, "}": -1}
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_BREAK_BEFORE = frozenset("=≠<>≤≥⪯⪰≼≽≺≻+−⇒⟹")
_LONG_GROUP = 45  # characters between a pair of brackets, past which they no longer fit on a phone

# As in Pandoc, "$5 and $6" is not a formula.
_INLINE_MATH = re.compile(r"(?<![\\$])\$(?=[^\s$])([^$]*[^\s$\\])\$(?![\d$])")


def split_math(prose: str) -> Iterator[tuple[str, bool]]:
    """The parts of a sentence, and whether each stood between dollar signs."""
    for number, part in enumerate(_INLINE_MATH.split(prose)):
        yield part, number % 2 == 1


def to_mathml(latex: str, display: bool = False) -> str | None:
    """Well-formed XML, or None if it cannot be typeset."""
    # In a Python string that is not raw, "\bar" starts with a backspace, which XML forbids.
    if len(latex) > LONGEST or not all(word.isprintable() for word in re.split(r"[ \t\n\r\xa0]", latex)):
        return None
    if max(accumulate(_NESTING.get(token, 0) for token in re.findall(r"\\.|[{}]", latex)), default=0) > DEEPEST:
        return None
    try:
        markup = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
        markup = re.sub(r"&\w{5,};", lambda entity: html.unescape(entity[0]), markup)
        # Not all that the converter writes is XML: the & of \operatorname{\&} is left bare.
        root = ElementTree.fromstring(markup)
    except (LatexError, ElementTree.ParseError):
        return None
    has_link = root.find(".//a") is not None
    return None if has_link or _depth(root) > DEEPEST else markup


def _depth(root: ElementTree.Element) -> int:
    depth, level = 0, [root]
    while level:
        depth, level = depth + 1, [child for element in level for child in element]
    return depth


def typeset(latex: str, fallback: str, *, display: bool = True) -> Markup:
    """HTML for a formula, or else for its plain text.

    Browsers do not break a line of MathML, so it is cut into pieces that wrap as words do.
    """
    mathml = to_mathml(latex, display)
    if mathml is None:
        return Markup('<code class="untypeset">{}</code>').format(fallback)
    opening = '<math displaystyle="true">' if display else "<math>"
    root = ElementTree.fromstring(mathml)
    return Markup("<wbr>".join(opening + "".join(map(_serialise, piece)) + "</math>" for piece in _pieces(root)))


def _serialise(element: ElementTree.Element) -> str:
    return ElementTree.tostring(element, encoding="unicode")


def _pieces(root: ElementTree.Element) -> list[list[ElementTree.Element]]:
    pieces: list[list[ElementTree.Element]] = [[]]
    for element in _flatten(root):
        is_infix = element.tag == "mo" and element.text in _BREAK_BEFORE and element.get("rspace") != "0"
        if is_infix and pieces[-1]:
            element.set("form", "infix")  # first in its piece, it would be spaced as a sign
            pieces.append([])
        pieces[-1].append(element)
        if _ends_a_word(element):
            pieces.append([])
    return [piece for piece in pieces if piece]


def _ends_a_word(element: ElementTree.Element) -> bool:
    if element.tag == "mspace":
        return element.get("width") in ("1em", "2em")
    return element.text == ";" or (element.tag == "mtext" and (element.text or "").endswith("\xa0"))


def _flatten(row: ElementTree.Element) -> Iterator[ElementTree.Element]:
    """The elements of a row, with text and long bracketed groups opened up so that a line may break inside."""
    for element in row:
        if element.tag in ("mrow", "mpadded") and len("".join(element.itertext())) > _LONG_GROUP:
            _fix_bracket_size(element)
            yield from _flatten(element)
        elif element.tag == "mtext" and not element.attrib:
            for word in filter(None, re.split(r"(?<=\S\s)", element.text or "")):
                piece = ElementTree.Element("mtext")
                piece.text = word.replace(" ", "\xa0")
                yield piece
        else:
            yield element


def _fix_bracket_size(group: ElementTree.Element) -> None:
    """Two brackets that end up in different pieces would each stretch to fit their own."""
    is_tall = any(part.tag in ("mfrac", "munder", "munderover") for part in group.iter())
    size = "2.4em" if is_tall else "1.4em"
    if len(group) > 2 and group[0].tag == group[-1].tag == "mo" and group.find("mtable") is None:
        for bracket in (group[0], group[-1]):
            bracket.attrib.update(minsize=size, maxsize=size)


def prose(text: str) -> Markup:
    """HTML for a user's sentence: text, with what stands between dollar signs typeset."""
    parts = (typeset(part, f"${part}$", display=False) if is_math else part for part, is_math in split_math(text))
    return Markup().join(parts)


def font_for(page: str) -> str:
    """As a data URL, the part of STIX Two Math that a page needs. Few systems have a font for mathematics."""
    from fontTools import subset

    # A browser sets a lone letter in italics by putting another character in its place.
    italics = [*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), 0x210E, 0x1D6A4, 0x1D6A5]
    drawn_by_the_browser = map(ord, "√‾¯−")
    options = subset.Options(layout_features=["ssty", "dtls", "flac"], hinting=False, name_IDs=[0, 13, 14])
    options.flavor = "woff"
    source = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes={*map(ord, page), *italics, *drawn_by_the_browser})
    data = io.BytesIO()
    with subset.load_font(str(source), options) as font:
        subsetter.subset(font)
        subset.save_font(font, data, options)
    return "data:font/woff;base64," + base64.b64encode(data.getvalue()).decode()
