"""Cut the text of a formula into TeX tokens, without comments and with Unicode spelled as LaTeX."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from sgdcheck.documents.sources.unicode import SUBSCRIPTS, SUPERSCRIPTS, spell

PLAIN_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
CHINESE = "\u3041-\u30fa\u3400-\u9fff\uac00-\ud7af"

_PIECE = r"""
    (?P<comment>{comment})
  | (?P<words>\\(?:text|textrm|textit|textbf|mbox)\ ?\{{[^{{}}$\\%]*\}})
  | (?P<markup>{markup})
  | (?P<control>\\[A-Za-z]+|\\[\x00-\x7f])
  | (?P<chinese>[{chinese}]+)
  | (?P<unclear>√[A-Za-zα-ω]{{2}}|(?:\w\u0305){{2,}})
  | (?P<root>√\d+(?:\.\d+)?)
  | [{raised}]+ | [{lowered}]+ | .[\u0300-\u036f\u20d7]{{0,3}}
"""


def _pieces(comment: str, markup: str) -> re.Pattern[str]:
    pattern = _PIECE.format(comment=comment, markup=markup, chinese=CHINESE, raised=SUPERSCRIPTS, lowered=SUBSCRIPTS)
    return re.compile(pattern, re.VERBOSE | re.DOTALL)


LATEX = _pieces(comment=r"%[^\n]*", markup="(?!)")
# "5%" was hardly meant as a comment in Markdown. It stays, so that the formula is not read in part.
MARKDOWN = _pieces(
    comment=r"<!--.*?(?:-->|\Z)|(?<!\d)%[^\n]*|<br\ ?/?>|\(\\\#eq:[\w/-]+\)",
    markup=r"\\[_*]|&(?:amp|lt|gt|nbsp);",
)
DECLARATION = _pieces(comment=r"[\#%].*", markup=r"""["“][^"“”]*["”]""")


def split(latex: str) -> list[str]:
    """The tokens of text that is plain LaTeX already."""
    return PLAIN_TOKEN.findall(latex)


def tokenize(text: str, pieces: re.Pattern[str] = LATEX) -> Iterator[tuple[str, int]]:
    """Each token, with its offset in `text`."""
    for match in pieces.finditer(text):
        kind, piece, offset = match.lastgroup, match[0], match.start()
        if kind == "words":
            yield from ((token[0], offset + token.start()) for token in PLAIN_TOKEN.finditer(piece))
        elif kind == "markup":
            yield _unescape(piece), offset
        elif kind != "comment":
            yield from ((token, offset) for token in split(_as_latex(kind, piece)))


def _as_latex(kind: str | None, piece: str) -> str:
    if kind == "control":
        return "\\ " if piece[1].isspace() else piece
    if kind == "chinese":
        return rf"\text{{{piece}}}"
    if kind == "unclear":  # how far the root or the bar reaches, so the signs stay and the formula is refused
        return piece
    if kind == "root":
        return rf"\sqrt{{{piece[1:]}}}"
    return " " if piece == "\t" else spell(piece)


def _unescape(piece: str) -> str:
    if piece[0] in '"“':
        return f'"{piece[1:-1]}"'  # one token, so that nothing in a quotation is expanded
    return piece[1] if piece[0] == "\\" else html.unescape(piece).replace("\u00a0", " ")
