"""Find where a formula ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sgdcheck.documents.sources.macros.definitions import Macro
from sgdcheck.documents.sources.macros.table import Macros
from sgdcheck.documents.sources.text import spelled
from sgdcheck.documents.sources.tokens import CHINESE

ENVIRONMENT = (
    r"(?:equation|align|x{0,2}alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|math|dmath|empheq"
    r"|aligned|alignedat|gathered|multlined|split)\*?"
)
INLINE_OPENERS = ("$", r"\(", r"\\(", r"\begin{math}")

_INSIDE = (
    r"(?P<words>\\(?:text[a-z]*|mbox|tag\*?) ?\{(?:[^{}\n]|\{[^{}\n]*+\})*+\})"
    r"|\\(?:begin|end) ?\{[A-Za-z]+\*?\}|\\[A-Za-z]+|\\.|\$\$?|\n[ \t>]*(?=\n)"
)
_INSIDE_LATEX = re.compile(_INSIDE + r"|%[^\n]*")
_INSIDE_MARKDOWN = re.compile(_INSIDE + r"|<!--|`")
_INSIDE_ESCAPED = re.compile(r"\\\\[\[\]()]|\n[ \t>]*(?=\n)|\\\\\\\\")
_NEVER_INLINE = re.compile(r"`|\\\[|\\begin\{(?:equation|align|gather|multline|eqnarray)\*?\}")
_PROSE = re.compile(rf"\n[ \t>]*(?:#|```|\**(?:[A-Za-z]{{2,}}(?:[.:]|,? [A-Za-z]{{2}})|[{CHINESE}]))")
_NEXT_DISPLAY = re.compile(r"\n[ \t>]*\$\$[ \t]*\n?[ \t>]*(?:[\\(|]|\w{1,3}[ ]?[^\w\s.,:])")
_LONGEST_CLOSER = 200  # tokens in a macro that may end a formula


class Closing(NamedTuple):
    """Where the closing delimiter stands. A macro that supplies it may have more to say on either side."""

    start: int
    end: int
    before: str = ""
    after: str = ""


def closer_of(opener: str) -> str:
    return opener.replace("begin", "end", 1).replace("[", "]").replace("(", ")")


class Delimiters:
    def __init__(self, text: str, macros: Macros, latex: bool) -> None:
        self.text = text
        self.macros = macros
        self.latex = latex
        self.absent: set[str] = set()  # closers known not to occur again, which keeps the walk linear

    def find(self, closer: str, start: int) -> int | None:
        offset = -1 if closer in self.absent else self.text.find(closer, start)
        if offset < 0:
            self.absent.add(closer)
        return None if offset < 0 else offset

    def closing(self, opener: str, start: int) -> Closing | None:
        """The delimiter that matches `opener`, in the text from `start` on."""
        closer, inline = closer_of(opener), opener in INLINE_OPENERS
        for match in self._marks(opener, start):
            mark = match[0].replace(" ", "")
            if opener == "$" and mark.startswith("$"):
                return Closing(match.start(), match.start() + 1) if self._closes_dollar(match, start) else None
            if mark == closer:
                return Closing(*match.span())
            meaning = self._meaning(mark)
            before, supplied, after = meaning.partition(closer)
            if supplied and opener not in before + after and mark != r"\$":
                return Closing(*match.span(), before, after)
            if (meaning.startswith(opener) and opener != "$") or (inline and _NEVER_INLINE.match(mark)):
                return None
            if mark.startswith("\n") and (inline or self._prose_resumes(match.end(), opener)):
                return None
        return None

    def _meaning(self, name: str, depth: int = 2) -> str:
        """The text of a macro such as `\\ee`, which may stand for a delimiter."""
        macro = self.macros.defined.get(name)
        if not isinstance(macro, Macro) or macro.parameters or len(macro.body) > _LONGEST_CLOSER:
            return name
        text = "".join(spelled(macro.body)).strip()
        return self._meaning(text, depth - 1) if depth and not macro.final else text

    def _marks(self, opener: str, position: int) -> Iterator[re.Match[str]]:
        """What might end the formula: delimiters, macros and blank lines, outside comments and `\\text`."""
        pattern = _INSIDE_LATEX if self.latex else _INSIDE_ESCAPED if opener.startswith("\\\\") else _INSIDE_MARKDOWN
        while match := pattern.search(self.text, position):
            position = match.end()
            if match[0] == "<!--":
                position = self.find("-->", position) or position
            elif not match[0].startswith("%") and match.lastgroup != "words":
                yield match

    def _prose_resumes(self, offset: int, opener: str) -> bool:
        """Whether the paragraph after a blank line is no part of the display, which was then left open."""
        return bool(_PROSE.match(self.text, offset) or (opener == "$$" and _NEXT_DISPLAY.match(self.text, offset)))

    def _closes_dollar(self, match: re.Match[str], start: int) -> bool:
        """Tell `$x$` from prices, as in "$5 or $6"."""
        if self.latex:
            return True
        first, last = self.text[start], self.text[match.start() - 1]
        if first.isdigit() and (
            match[0] == "$$" or last.isspace() or self.text[match.end() : match.end() + 1].isdigit()
        ):
            return False
        return not (match[0] == "$$" and last.isspace())
