"""Walk through a page once, and report its formulas, declarations, macro definitions and inputs as raw spans."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .definitions import DEFINER, Cursor, Unclosed, read_definitions
from .macros import Macros
from .markdown import Block
from .text import Page, Refused
from .tokens import CHINESE
from .unicode import plain_spaces

ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|math|dmath"
    r"|aligned|gathered|split)\*?"
)
_OPENER = re.compile(rf"\$\$|\\\[|\\begin ?\{{({ENVIRONMENT})\}}")
_KEYWORD = r"(?:let|draw|define|assume|given|skip|erratum|read)\b"
_PERCENT_DECLARATION = rf"%+(?:sgdcheck\b|[ \t]+sgdcheck(?=:?[ \t]+{_KEYWORD})):?"
_HTML_DECLARATION = re.compile(r"<!---?\s*sgdcheck(?![\w-]*\w):?", re.IGNORECASE)
_INNER_DECLARATION = re.compile(rf"{_HTML_DECLARATION.pattern}|{_PERCENT_DECLARATION}")

_COMMON = rf"""
    (?P<percent>{_PERCENT_DECLARATION})
  | (?P<definition>{DEFINER})
  | (?P<input>\\(?:input|include|subfile|(?:sub)?(?:import|inputfrom|includefrom)
               |usepackage|RequirePackage)(?![A-Za-z]))
  | (?P<display>\$\$|\\\[|\\begin\ ?\{{{ENVIRONMENT}\}})
  | (?P<inline>\$|\\\()
  | (?P<call>\\begin\{{[A-Za-z]+\*?\}}|\\[A-Za-z]+)
  | \\.
"""
_LATEX = re.compile(
    r"""
    (?P<verbatim>\\begin\{(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|tikzpicture)\*?\})
  | (?P<iffalse>\\iffalse(?![A-Za-z]))
  | (?P<finish>\\end\{document\}|^\\endinput)
  | \\(?:verb\*?|lstinline)(?P<bar>[^A-Za-z\s{\[])[^\n]{0,500}?(?P=bar) | \\(?:url|href)\{[^{}\n]*\}
  | """
    + _COMMON
    + r"| %[^\n]*",
    re.VERBOSE | re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"""
    (?P<comment><!--)
  | (?P<element><(?:pre|code|script|style)(?=[\s>]))
  | (?P<backticks>`+)
  | (?P<shortcode>\{\{<\s*include\s+"?(?P<file>[^\s">]+))
  | (?P<escaped>\\\\[\[(])
  | """
    + _COMMON,
    re.VERBOSE,
)
_INPUT_NAMES = re.compile(r"\s*(?:\[[^\]]{0,500}\])?\s*\{([^{}]{1,500})\}|[ \t]+([\w./-]+)")
_FOLDER = re.compile(r"\*?\s*\{([^{}]{0,500})\}")
_INSIDE = (
    r"(?P<words>\\(?:text[a-z]*|mbox|tag\*?) ?\{(?:[^{}\n]|\{[^{}\n]*+\})*+\})"
    r"|\\(?:begin|end) ?\{[A-Za-z]+\*?\}|\\[A-Za-z]+|\\.|\$\$?|\n[ \t>]*(?=\n)"
)
_INSIDE_LATEX = re.compile(_INSIDE + r"|%[^\n]*")
_INSIDE_MARKDOWN = re.compile(_INSIDE + r"|<!--|`")
_INSIDE_ESCAPED = re.compile(r"\\\\[\[\]()]|\n[ \t>]*(?=\n)|\\\\\\\\")
_CONDITIONAL = re.compile(r"\\(if(?!f\b|thenelse)[A-Za-z]*|else|fi)(?![A-Za-z])|\\.|%[^\n]*")
_INDENTED_MATH = re.compile(rf"^[ \t>]*+({_OPENER.pattern}|<!-- ?sgdcheck)", re.MULTILINE)
_CODE_END = re.compile(r"`+|\n[ \t]*\n")
_PROSE = re.compile(rf"\n[ \t>]*(?:#|```|\**(?:[A-Za-z]{{2,}}(?:[.:]|,? [A-Za-z]{{2}})|[{CHINESE}]))")
_NEXT_DISPLAY = re.compile(r"\n[ \t>]*\$\$[ \t]*\n?[ \t>]*(?:[\\(|]|\w{1,3}[ ]?[^\w\s.,:])")


@dataclass(frozen=True)
class Span:
    """A stretch of a page. `start` and `end` leave the delimiters out; `outer` takes them in."""

    kind: Literal["display", "inline", "declarations", "input", "package", "indented"]
    start: int
    end: int
    outer: tuple[int, int]
    opener: str = ""
    problem: str | None = None
    folder: str = ""  # of an \import


class Scanner:
    """Definitions go into `macros` as they are met, so spans must be used as they are yielded."""

    def __init__(self, page: Page, macros: Macros, latex: bool, blocks: list[Block] | None = None) -> None:
        self.page = page
        self.text = plain_spaces(page.text)
        self.macros = macros
        self.latex = latex
        self.blocks = blocks or []
        self.position = 0
        self.absent: set[str] = set()  # closers known not to occur again, which keeps the walk linear

    def spans(self) -> Iterator[Span]:
        for block in self.blocks:
            yield from self._prose(block.start)
            if self.position > block.start:  # a display ran into what only looked like indented code
                yield from self._prose(block.end)
                continue
            if block.kind == "math":
                yield from self._formula(Span("display", block.start, block.end, (block.start, block.end), "math"))
            elif block.kind == "indented code" and (lost := _INDENTED_MATH.search(self.text, block.start, block.end)):
                yield Span("indented", *lost.span(1), lost.span(1))
            elif block.kind == "include":
                yield Span("input", block.start, block.end, (block.start, block.end), "{include}")
            elif block.kind == "front matter":
                yield from (span for span in self._prose(block.end) if span.kind in ("input", "package"))
            self.position = max(self.position, block.end)
        yield from self._prose(len(self.text))

    def _prose(self, end: int) -> Iterator[Span]:
        pattern = _LATEX if self.latex else _MARKDOWN
        while match := pattern.search(self.text, self.position, end):
            self.position = match.end()
            match match.lastgroup:
                case "display" | "inline" | "escaped":
                    yield from self._delimited(match.start(), match[0])
                case "percent" | "comment":
                    yield from self._comment(match.start())
                case "definition":
                    self.position = self.define(match.start())
                case "input":
                    yield from self._inputs(match[0])
                case "shortcode":
                    yield Span("input", *match.span("file"), match.span())
                case "call":
                    yield from self._call(match.start(), match[0])
                case _:
                    self._skip(match)

    def define(self, start: int) -> int:
        """Record the definition at `start`, and return its end."""
        try:
            definitions, end = read_definitions(self.text, start)
        except Unclosed:
            raise Refused("a brace in this macro definition is never closed", self.page.place(start)) from None
        for definition in definitions:
            self.macros.define(definition)
        return end

    def _find(self, closer: str, start: int) -> int | None:
        found = -1 if closer in self.absent else self.text.find(closer, start)
        if found < 0:
            self.absent.add(closer)
        return None if found < 0 else found

    def _skip(self, match: re.Match[str]) -> None:
        """Pass over code and text that is switched off."""
        if match.lastgroup == "finish":
            self.position = len(self.text)
        elif match.lastgroup in ("verbatim", "element"):
            closer = match[0].replace("begin", "end", 1) if self.latex else f"</{match[0][1:]}>"
            self.position = self._find(closer, self.position) or self.position
        elif match.lastgroup == "iffalse":
            self._skip_conditional()
        elif match.lastgroup == "backticks":
            ends = (end for end in _CODE_END.finditer(self.text, self.position) if end[0] == match[0] or "\n" in end[0])
            end = next(ends, None)
            if end and end[0] == match[0]:
                self.position = end.end()

    def _skip_conditional(self) -> None:
        depth = 1
        for match in _CONDITIONAL.finditer(self.text, self.position):
            word = match[1] or ""
            depth += word.startswith("if") - (word == "fi")
            if depth == 0 or (depth == 1 and word == "else"):
                self.position = match.end()
                return
        raise Refused(r"this \iffalse is never closed by \fi", self.page.place(self.position - len(r"\iffalse")))

    def _comment(self, start: int) -> Iterator[Span]:
        marker = _INNER_DECLARATION.match(self.text, start) or _HTML_DECLARATION.match(self.text, start)
        closer = "\n" if self.text[start] == "%" else "-->"
        end = self._find(closer, start + 1)
        if marker and closer == "-->" and (end is None or "<!--" in self.text[marker.end() : end]):
            raise Refused("this block of declarations is never closed by -->", self.page.place(start))
        if end is None and closer == "-->":
            return
        end = len(self.text) if end is None else end
        self.position = end + len(closer)
        if marker:
            inner_end = end - 1 if self.text.startswith("--->", end - 1) else end
            yield Span("declarations", marker.end(), inner_end, (start, self.position))

    def _inputs(self, command: str) -> Iterator[Span]:
        folder = ""
        if command.endswith(("import", "from")) and (written := _FOLDER.match(self.text, self.position)):
            folder, self.position = written[1].strip(), written.end()
        names = _INPUT_NAMES.match(self.text, self.position)
        if names is None:
            return
        self.position = names.end()
        for name in re.compile(r"[^,\s](?:[^,\n]*[^,\s])?").finditer(self.text, *names.span(names.lastindex or 0)):
            kind: Literal["package", "input"] = "package" if command.endswith("ackage") else "input"
            yield Span(kind, *name.span(), names.span(), command, folder=folder)

    def _meaning(self, token: str) -> str:
        """The text of a macro such as `\\be`, which may stand for a delimiter."""
        macro = self.macros.defined.get(token)
        return "".join(macro.body).strip() if macro and len(macro.body) < 200 else token

    def _call(self, start: int, name: str) -> Iterator[Span]:
        """A macro in prose matters if it opens a display, holds one, or throws its argument away."""
        macro = self.macros.defined.get(name)
        if macro is None:
            return
        opener = _OPENER.match(self._meaning(name))
        if opener and not macro.arity:
            yield from self._delimited(start, opener[0])
        elif macro.arity and (opener or not macro.body) and not name.startswith(r"\begin{"):
            cursor = Cursor(self.text, self.position)
            optional = macro.default is not None
            try:
                if optional:
                    cursor.option()
                for _ in range(macro.arity - optional):
                    cursor.group()
            except Unclosed:
                raise Refused(f"an argument of {name} is never closed", self.page.place(start)) from None
            self.position = cursor.position
            if opener:
                yield from self._formula(Span("display", start, self.position, (start, self.position), opener[0]))

    def _delimited(self, start: int, opener: str) -> Iterator[Span]:
        opener = opener.replace(" ", "")
        inline = opener in ("$", r"\(", r"\\(", r"\begin{math}")
        inner = self.position
        if opener == "$" and not self.latex and self.text.startswith("`", inner):  # GitHub's $`x`$
            end = self.text.find("`$", inner + 1, inner + 1000)
            if end > 0:
                self.position = end + 2
                yield Span("inline", inner + 1, end, (start, self.position), opener)
            return
        closing = self._closing(opener, inline)
        if closing is not None:
            self.position = closing[1]
            yield from self._formula(
                Span("inline" if inline else "display", inner, closing[0], (start, closing[1]), opener)
            )
        elif not inline and (self.latex or not opener.endswith("[") or self._starts_line(start)):
            problem = f"this {opener} is never closed by {closer_of(opener)}"
            yield Span("display", inner, inner, (start, inner), opener, problem)

    def _starts_line(self, offset: int) -> bool:
        return not self.text[max(offset - 100, 0) : offset].rpartition("\n")[2].strip()

    def _formula(self, span: Span) -> Iterator[Span]:
        """Declarations inside a formula come before it."""
        after = self.position
        for marker in _INNER_DECLARATION.finditer(self.text, span.start, span.end):
            yield from self._comment(marker.start())
        self.position = after
        yield span

    def _closing(self, opener: str, inline: bool) -> tuple[int, int] | None:
        """Where the delimiter that matches `opener` starts and ends."""
        closer = closer_of(opener)
        for match in self._marks(opener):
            mark = self._meaning(match[0].replace(" ", "")).replace(" ", "")
            if opener == "$" and mark.startswith("$"):
                return (match.start(), match.start() + 1) if self._closes_dollar(match) else None
            if closer in (match[0], mark[-len(closer) :]):
                return match.span()
            if mark.startswith(opener) or (mark == "`" and inline):
                return None
            if match[0].startswith("\n") and (inline or self._prose_resumes(match.end(), opener)):
                return None
        return None

    def _marks(self, opener: str) -> Iterator[re.Match[str]]:
        """What might end the formula: delimiters, macros and blank lines, outside comments and `\\text`."""
        pattern = _INSIDE_LATEX if self.latex else _INSIDE_ESCAPED if opener.startswith("\\\\") else _INSIDE_MARKDOWN
        position = self.position
        while match := pattern.search(self.text, position):
            position = match.end()
            if match[0] == "<!--":
                position = self._find("-->", position) or position
            elif not match[0].startswith("%") and match.lastgroup != "words":
                yield match

    def _prose_resumes(self, offset: int, opener: str) -> bool:
        """Whether the paragraph after a blank line is no part of the display, which was then left open."""
        return bool(_PROSE.match(self.text, offset) or (opener == "$$" and _NEXT_DISPLAY.match(self.text, offset)))

    def _closes_dollar(self, match: re.Match[str]) -> bool:
        """Tell `$x$` from prices, as in "$5 or $6"."""
        if self.latex:
            return True
        first, last = self.text[self.position], self.text[match.start() - 1]
        if first.isdigit() and (
            match[0] == "$$" or last.isspace() or self.text[match.end() : match.end() + 1].isdigit()
        ):
            return False
        return not (match[0] == "$$" and last.isspace())


def closer_of(opener: str) -> str:
    return opener.replace("begin", "end", 1).replace("[", "]").replace("(", ")")
