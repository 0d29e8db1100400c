"""Walk through a page once, and report its formulas, declarations and inputs, and what is left unread, as spans."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import NamedTuple

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.macros import conditions, expansion
from sgdcheck.documents.sources.macros.calls import Piece, Replacement, pieces_of
from sgdcheck.documents.sources.macros.definitions import DEFINER, HIDDEN, Cursor, Macro, Unclosed, read_definitions
from sgdcheck.documents.sources.macros.settings import define_tables
from sgdcheck.documents.sources.macros.table import Macros
from sgdcheck.documents.sources.scanning import relations
from sgdcheck.documents.sources.scanning.control import Control
from sgdcheck.documents.sources.scanning.delimiters import ENVIRONMENT, INLINE_OPENERS, Delimiters, closer_of
from sgdcheck.documents.sources.scanning.markdown import Layout, Region
from sgdcheck.documents.sources.scanning.spans import Kind, Span
from sgdcheck.documents.sources.text import Page, Refused

_KEYWORD = r"(?:let|draw|define|assume|given|skip|erratum|read)\b"
_PERCENT_DECLARATION = rf"%+(?:sgdcheck\b|[ \t]+sgdcheck(?=:?[ \t]+{_KEYWORD})):?"
_HTML_DECLARATION = re.compile(r"<!---?\s*sgdcheck(?![\w-]*\w):?", re.IGNORECASE)
_INNER_DECLARATION = re.compile(rf"{_HTML_DECLARATION.pattern}|{_PERCENT_DECLARATION}")
_OPENER = rf"\$\$|\\\[|\\begin\ ?\{{{ENVIRONMENT}\}}"

_COMMON = rf"""
    (?P<percent>{_PERCENT_DECLARATION})
  | (?P<opener>{_OPENER}|\$|\\\()
  | (?P<closer>\\end\ ?\{{{ENVIRONMENT}\}})
  | (?P<command>\\(?:begin|end)\ ?\{{[\w@-]+\*?\}}|\\(?:cs|tl)_\w+:[A-Za-z]*|\\[A-Za-z@]+)
  | (?P<sign>[{relations.SIGN}])
  | \\.
"""
_LATEX = re.compile(
    r"""
    (?P<verbatim>\\begin\{(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents)\*?\})
  | (?P<picture>\\begin\{tikzpicture\})
  | \\(?:verb\*?|lstinline)(?P<bar>[^A-Za-z\s{\[])[^\n]{0,500}?(?P=bar) | \\(?:url|href|lstinline)\{[^{}\n]*\}
  | \\(?:label|[a-zC]*ref)\{[^{}$\n]*\} | \\string\\[A-Za-z@]+
  | (?P<brace>[{}])
  | """
    + _COMMON
    + r"| (?P<remark>%[^\n]*(?:\n[ \t]*+(?!\n))?)",
    re.VERBOSE,
)
_MARKDOWN = re.compile(
    r"""
    (?P<comment><!--)
  | (?P<role>(?:\{math\}|:math:)`(?P<role_text>[^`]{1,2000})`)
  | (?P<backticks>`+)
  | (?P<shortcode>(?:\{\{<\s*include\s+|(?:\{%\s*include\w*|--8<--|!include)\ +(?=\S{1,200}\.(?:md|tex|txt)\b)
      | !\[\[(?=[^\].\n]{1,200}(?:\.md)?\]) | <script\ src=(?=["'][\w./-]{0,200}macro))["']?(?P<file>[^\s"'>\]]+))
  | (?P<image>(?:<img\ [^<>]{0,200}|\]\()https?://(?:latex\.codecogs|render\.github|math\.now|www\.zhihu\.com/eq))
  | (?P<element><(?:pre|code|script|style)(?=[\s>]))
  | (?P<escaped>\\\\[\[(])
  | </?[A-Za-z][\w-]*(?:\s[^<>$\\`]{0,1000})?/?> | https?://[^\s$\\`<>)]+ | \]\([^\s$\\`)]{1,1000}\)
  | """
    + _COMMON,
    re.VERBOSE,
)
_INPUT = re.compile(r"\\(?:input|include|subfile|InputIfFileExists|(?:sub)?(?:import|inputfrom|includefrom))")
_PACKAGE = re.compile(r"\\(?:usepackage|documentclass|(?:RequirePackage|LoadClass)(?:WithOptions)?)")
_INPUT_NAMES = re.compile(r"\s*\{([^{}]{1,500})\}|[ \t]+([\w./-]+)")
_ONE_NAME = re.compile(r"(?:%[^\n]*+|[,\s])*+([^,%\s](?:[^,%\n]*[^,%\s])?)?")
_INDENTED_MATH = re.compile(rf"^[ \t>]*+(?:[-*+] )?({_OPENER}|<!-- ?sgdcheck)", re.MULTILINE)
_SCRIPT = re.compile(r"<!--.*?(?:-->|\Z)|`[^`\n]*`|<script\b(?P<script>.*?)(?:</script>|\Z)", re.DOTALL)
_MATH_SCRIPT = re.compile(r"""\s+type=["']math/tex[^<>]*>""")
_MATH_LISTING = re.compile(r"\s*\[[^\]]*(?:mathescape|escapeinside)")
_BACKTICKS = re.compile("`+")
_BEFORE_ARGUMENT = re.compile(r"(?:[ \t*]|\n(?![ \t]*\n)|%[^\n]*\n|\[[^\]]{0,500}\])*+")
_NOTHING_LEFT = re.compile(r"(?:\s|\*|\\fi(?![A-Za-z]))*+\Z")


class _Unfinished(NamedTuple):
    """What a macro starts and the text after its call goes on with: a command, or a formula and its first words."""

    command: str
    formula: str | None = None


class Scanner:
    """Definitions go into `macros` as they are met, so spans must be used as they are yielded."""

    def __init__(self, page: Page, macros: Macros, latex: bool, layout: Layout | None = None) -> None:
        self.page = page
        self.text = page.plain
        self.macros = macros
        self.latex = latex
        self.layout = layout or Layout()
        self.position = 0
        self.delimiters = Delimiters(self.text, macros, latex)
        self.control = Control(macros)
        self.after_command: int | None = None  # where the arguments of an unknown command may start
        self.jumps: dict[int, int] = {}  # from the brace that ends the chosen branch of a toggle, to after the other
        self.is_global = False  # after \global
        self.callers: tuple[str, ...] = ()  # the macros whose text this page is
        self.unfinished: _Unfinished | None = None

    def spans(self) -> Iterator[Span]:
        if not self.latex:
            self._configure()
        for region in self.layout.regions:
            yield from self._prose(region.start)
            if self.position > region.start:  # a display ran into what only looked like indented code
                yield from self._prose(region.end)
            else:
                yield from self._region(region)
            self.position = max(self.position, region.end)
        yield from self._prose(len(self.text))
        self.control.finish()

    def _span(self, kind: Kind, extent: tuple[int, int], opener: str = "") -> Span:
        return Span.of(kind, self.page, extent, opener)

    def _supplied(self, prose: str, offset: int) -> Span:
        return replace(self._span("prose", (offset, offset)), after=prose)

    def _region(self, region: Region) -> Iterator[Span]:
        extent = region.start, region.end
        if region.kind == "fence":
            yield self._span("prose", extent)
        elif region.kind != "math":
            yield self._supplied("\n\n", region.start)
        if region.kind in ("code", "indented code"):
            yield self._span("code", extent)
        if region.kind == "math":
            if indent := re.compile(r"[ \t>]*(?=\S)").search(self.text, *extent):
                yield self._span("prose", indent.span())
            yield from self._formula(self._span("display", extent, "math"))
        elif region.kind == "indented code" and (lost := _INDENTED_MATH.search(self.text, *extent)):
            yield self._span("indented", lost.span(1))
        elif region.kind == "include":
            yield self._span("input", extent, "{include}")
        elif region.kind == "unread":
            yield self._span("unread", extent)
        elif region.kind == "front matter":
            yield self._span("front matter", extent)
            for span in self._prose(region.end):
                if span.kind in ("input", "package"):
                    yield span
                elif span.kind in ("display", "inline"):
                    yield replace(span, opener="front matter")

    def _prose(self, end: int) -> Iterator[Span]:
        pattern = _LATEX if self.latex else _MARKDOWN
        while match := pattern.search(self.text, self.position, min(end, len(self.text))):
            is_shown = match.lastgroup in (None, "sign")
            yield self._span("prose", (self.position, match.end() if is_shown else match.start()))
            self.position = match.end()
            match match.lastgroup:
                case "opener" | "escaped":
                    yield from self._delimited(match.start(), match[0].replace(" ", ""))
                case "percent" | "comment":
                    yield from self._comment(match.start())
                case "command":
                    yield from self._commands(match[0].replace(" ", ""), match.start())
                case "brace":
                    yield from self._brace(match)
                case "role":
                    yield Span("inline", self.page, *match.span("role_text"), match.span(), "{math}")
                case "shortcode":
                    is_script = match[0].startswith("<script")
                    yield self._span("package" if is_script else "input", match.span("file"), "header" * is_script)
                case "closer" | "image":
                    yield self._span("unread", match.span())
                case "sign" if relations.is_relation(self.text, match.start()):
                    yield self._span("unread", match.span())
                case "picture":
                    yield from self._picture()
                case "verbatim" | "element":
                    yield from self._skip_code(match[0])
                case "backticks":
                    yield from self._code_span(match)
        yield self._span("prose", (self.position, max(self.position, min(end, len(self.text)))))

    # Code and comments.

    def _configure(self) -> None:
        """The macro table in a script holds for the whole page, wherever the script stands."""
        code = [region for region in self.layout.regions if region.kind in ("code", "indented code")]
        starts = [region.start for region in code]
        for match in _SCRIPT.finditer(self.text):
            before = bisect_right(starts, match.start())
            if match["script"] and not (before and match.start() < code[before - 1].end):
                define_tables(match["script"], self.macros, self.page.place(match.start()))

    def _code_span(self, opener: re.Match[str]) -> Iterator[Span]:
        start = self.position
        runs = _BACKTICKS.finditer(self.text, start, self._paragraph_end(start))
        self.position = next((run.end() for run in runs if run[0] == opener[0]), start)
        yield self._span("prose", (opener.start(), self.position))
        if display := _INDENTED_MATH.search(self.text, start, self.position):  # between two stray backticks
            yield self._span("unread", display.span(1))

    def _skip_code(self, opener: str) -> Iterator[Span]:
        """Some listings set formulas, and so does a script of the type `math/tex`."""
        start = self.position
        closer = closer_of(opener) if self.latex else f"</{opener[1:]}>"
        end = self.delimiters.find(closer, start)
        if end is None or (opener == "<code" and end > self._paragraph_end(start)):
            return
        self.position = end + len(closer)
        if script := _MATH_SCRIPT.match(self.text, start, end):
            yield self._span("display" if "display" in script[0] else "inline", (script.end(), end), opener)
        elif "alltt" in opener or _MATH_LISTING.match(self.text, start, end):
            signs = relations.ANY.finditer(self.text, self.text.find("\n", start, end) + 1 or start, end)
            yield from (self._span("unread", sign.span()) for sign in signs)

    def _paragraph_end(self, offset: int) -> int:
        breaks = self.layout.breaks
        index = bisect_right(breaks, offset)
        return breaks[index] if index < len(breaks) else len(self.text)

    def _picture(self) -> Iterator[Span]:
        """A picture is a program, but the page shows the formulas in its labels."""
        start, closer = self.position, r"\end{tikzpicture}"
        if (end := self.delimiters.find(closer, start)) is None:
            return
        self.position = end + len(closer)
        for label in re.compile(r"%[^\n]*|\\\W|(\$[^$]*\$)").finditer(self.text, start, end):
            if label[1] and relations.ANY.search(label[1]):
                yield self._span("unread", label.span())

    def _comment(self, start: int) -> Iterator[Span]:
        marker = _INNER_DECLARATION.match(self.text, start) or _HTML_DECLARATION.match(self.text, start)
        closer = "\n" if self.text[start] == "%" else "-->"
        end = self.delimiters.find(closer, start + 1)
        if marker and closer == "-->" and (end is None or "<!--" in self.text[marker.end() : end]):
            raise Refused("this block of declarations is never closed by -->", self.page.place(start))
        if end is None and closer == "-->":
            return
        end = len(self.text) if end is None else end
        self.position = end + len(closer)
        if marker:
            inner_end = end - 1 if self.text.startswith("--->", end - 1) else end
            yield Span("declarations", self.page, marker.end(), inner_end, (start, self.position))
        elif not self._starts_line(start) and (
            shown := re.compile(_OPENER).search(self.text, self._paragraph_end(start), end)
        ):  # some renderers end a comment with the paragraph that it starts in, and show the rest
            yield self._span("unread", shown.span())

    # Commands.

    def _commands(self, name: str, start: int) -> Iterator[Span]:
        """Carry out a command, and then whatever it leaves unfinished."""
        following: _Unfinished | None = _Unfinished(name)
        while following and following.formula is None:
            following = yield from self._command(following.command, start)
        if following:
            yield from self._delimited(start, following.command, following.formula or "")

    def _command(self, name: str, start: int) -> Generator[Span, None, _Unfinished | None]:
        is_global, self.is_global = self.is_global, False
        if self.latex and name.startswith(r"\begin{") and name != r"\begin{document}":
            self.macros.open_group()
        macro = self.macros.defined.get(name)
        following = None
        if isinstance(macro, Macro) and not macro.final:
            if name.startswith(r"\begin{") and macro.body != HIDDEN:  # the outline may know it by its name
                yield self._supplied(name + "{}" * bool(macro.parameters), start)
            following = yield from self._call(name, macro, start, is_global)
            opens_formula = following and following.formula is not None  # whose closer is then no prose
            if name.startswith(r"\end{") or (name.startswith(r"\begin{") and opens_formula):
                yield self._supplied(name.replace(r"\begin", r"\end"), start)
        elif (primitive := self.macros.primitive(name) or name) in (r"\[", r"\("):
            following = _Unfinished(primitive, "")
        elif not (self.latex and self._control(name, primitive, start, is_global)):
            yield from self._built_in(primitive, start, is_global)
        if self.latex and name.startswith(r"\end{") and name != r"\end{document}":
            self.macros.close_group()
        return following

    def _built_in(self, name: str, start: int, is_global: bool) -> Iterator[Span]:
        extent = start, self.position
        if DEFINER.fullmatch(name) and self._define(name, start, is_global):
            return
        if _INPUT.fullmatch(name) or _PACKAGE.fullmatch(name):
            yield from self._inputs(name, start)
        elif name == r"\begin{document}":
            deferred, self.macros.deferred = self.macros.deferred, []
            yield from self._run(name, [Piece(text) for text in deferred], start)
            yield self._span("body", extent)
        elif name == r"\ensuremath" and self._group(cursor := Cursor(self.text, self.position), name, start):
            self.position = cursor.position
            yield Span("inline", self.page, *cursor.taken, (start, self.position), name)
        elif relations.COMMAND.fullmatch(name) or relations.ONLY_IN_FORMULAS.fullmatch(name):
            yield self._span("unread", extent)
        else:
            yield self._supplied(name, start)
            if not name.startswith((r"\begin{", r"\end{")):
                self.after_command = self.position

    def _is_left_to_caller(self, name: str) -> bool:
        """Whether a macro ends with this command, whose arguments then follow the macro's call."""
        if self.callers and _NOTHING_LEFT.match(self.text, self.position):
            self.unfinished = _Unfinished(name)
            return True
        return False

    def _group(self, cursor: Cursor, name: str, start: int) -> str | None:
        try:
            return cursor.group()
        except Unclosed:
            raise Refused(f"an argument of {name} is never closed", self.page.place(start)) from None

    def _define(self, definer: str, start: int, is_global: bool) -> bool:
        if self._is_left_to_caller(definer):
            return True
        cursor, place = Cursor(self.text, self.position), self.page.place(start)
        try:
            definitions = read_definitions(definer, cursor)
        except Unclosed:
            raise Refused("a brace in this macro definition is never closed", place) from None
        self.position = self.after_command = cursor.position
        if all(definition.meaning is not None for definition in definitions):
            self.after_command = None
        expansion.define(definitions, self.macros, place, self.latex, is_global)
        return bool(definitions)

    def _inputs(self, command: str, start: int) -> Iterator[Span]:
        if self._is_left_to_caller(command):
            return
        cursor, folder = Cursor(self.text, self.position), ""
        kind: Kind = "package" if _PACKAGE.fullmatch(command) else "input"
        if command.endswith(("import", "from")):
            cursor.star()
            folder = (self._group(cursor, command, start) or "").strip()
        option = cursor.option() and cursor.taken
        names = _INPUT_NAMES.match(self.text, cursor.position)
        if names is None:
            if self.latex:  # the file may hold anything
                yield self._span("unread", (start, self.position))
            return
        self.position = names.end()
        if command == r"\documentclass":
            yield self._span("preamble", names.span())
            if option and names[1] == "subfiles":  # the option names the main file
                yield self._span("package", option, r"\subfile")
        for name in _ONE_NAME.finditer(self.text, *names.span(names.lastindex or 0)):
            if name[1]:
                yield replace(self._span(kind, name.span(1), command), folder=folder)

    # TeX's groups and conditionals.

    def _brace(self, match: re.Match[str]) -> Iterator[Span]:
        if match.start() not in self.jumps:
            yield self._span("prose", match.span())
        if match[0] == "{":
            gap = None if self.after_command is None else _BEFORE_ARGUMENT.match(self.text, self.after_command)
            self.control.open_brace(self.page.place(match.start()), bool(gap and gap.end() >= match.start()))
            self.after_command = None
        elif match.start() in self.jumps:
            self.position = self.jumps.pop(match.start())
        else:
            self.after_command = self.position if self.control.close_brace() else None

    def _control(self, name: str, primitive: str, start: int, is_global: bool) -> bool:
        """Carry out a command that decides what is read or how long a definition lasts, and say whether it is one."""
        cursor, control = Cursor(self.text, self.position), self.control
        if primitive in (r"\global", r"\long", r"\protected", r"\outer", r"\expandafter"):
            self.is_global = is_global or primitive == r"\global"
        elif primitive in (r"\begingroup", r"\bgroup"):
            self.macros.open_group()
        elif primitive in (r"\endgroup", r"\egroup"):
            self.macros.close_group()
        elif primitive in (r"\else", r"\or"):
            control.next_branch(cursor)
        elif primitive in (r"\fi", r"\repeat"):
            control.close_conditional()
        elif primitive in (r"\endinput", r"\end{document}"):
            self._finish(cursor, start, at_once=primitive != r"\endinput")
        elif primitive == r"\AtBeginDocument" and not self.macros.doubts:
            self.macros.deferred.append(self._group(cursor, name, start) or "")
            return False
        elif primitive in conditions.CHOICES:
            return self._choose(primitive, start)
        elif control.is_conditional(name, self.text, self.position):
            self._conditional(name, cursor, start)
        else:
            return False
        self.position = cursor.position
        return True

    def _finish(self, cursor: Cursor, start: int, at_once: bool) -> None:
        """The file ends here, or with this line."""
        if self.callers or not self.control.is_certain:
            self.macros.open_doubt(self.page.place(start))  # it lasts to the end of the file
        elif at_once:
            cursor.position = len(self.text)
        else:
            self.text = self.text[: self.delimiters.find("\n", start)]

    def _conditional(self, name: str, cursor: Cursor, start: int) -> None:
        place = self.page.place(start)
        is_reversed = self.text[max(start - 20, 0) : start].rstrip().endswith(r"\unless")
        if self.control.open_conditional(name, cursor, place, is_reversed):
            return
        if not self.callers:
            raise Refused(rf"this {name} is never closed by \fi", place)
        self.unfinished, cursor.position = _Unfinished(r"\iffalse"), len(self.text)

    def _choose(self, name: str, start: int) -> bool:
        """Go to the branch that `\\iftoggle{test}{yes}{no}` takes, if that can be told."""
        cursor = Cursor(self.text, self.position)
        holds = conditions.choice(name, self._group(cursor, name, start) or "", self.macros)
        if holds is None:
            return False
        branches = []
        for _ in range(2):
            if self._group(cursor, name, start) is None or cursor.taken[1] == cursor.position:  # it has no braces
                return False
            branches.append(cursor.taken)
        self.position, end = branches[0] if holds else branches[1]
        self.jumps[end] = cursor.position
        return True

    # Macros in prose, which may define others, hide their arguments, or open or hold a formula.

    def _call(self, name: str, macro: Macro, start: int, is_global: bool) -> Generator[Span, None, _Unfinished | None]:
        if macro.body == HIDDEN:
            self.position = self.delimiters.find(closer_of(name), self.position) or self.position
            return None
        if macro.parameters and self._is_left_to_caller(name):
            return None
        cursor = Cursor(self.text, self.position)
        try:
            pieces = None if macro.sized or self._is_too_deep(name) else pieces_of(macro, cursor)
        except Unclosed:
            raise Refused(f"an argument of {name} is never closed", self.page.place(start)) from None
        if pieces is not None:
            copied = sum(len(piece.text) for piece in pieces if piece.offset is not None)
            repeated = max(copied - (cursor.position - self.position), 0)
            self.macros.spend(len(pieces) + repeated + 1, self.page.place(start))
            self.position = cursor.position
        self.after_command = self.position
        return (yield from self._run(name, pieces or [], start, is_global))

    def _is_too_deep(self, name: str) -> bool:
        return name in self.callers or len(self.callers) > limits.CALL_DEPTH

    def _run(
        self, name: str, pieces: list[Piece], start: int, is_global: bool = False
    ) -> Generator[Span, None, _Unfinished | None]:
        """Scan the text that a macro stands for."""
        if not pieces:
            return None
        inner = Scanner(Replacement(pieces, self.page, start), self.macros, self.latex)
        inner.control, inner.callers, inner.is_global = self.control, (*self.callers, name), is_global
        is_layout = name == r"\maketitle"
        yield from (span for span in inner._prose(len(inner.text)) if not (is_layout and span.kind == "prose"))
        return inner.unfinished

    # Formulas.

    def _delimited(self, start: int, opener: str, before: str = "") -> Iterator[Span]:
        """The formula that starts at the current position."""
        kind: Kind = "inline" if opener in INLINE_OPENERS else "display"
        inner = self.position
        if opener == "$" and not self.latex and self.text.startswith("`", inner):  # GitHub's $`x`$
            end = self.text.find("`$", inner + 1, inner + 1000)
            if end > 0:
                self.position = end + 2
                yield Span("inline", self.page, inner + 1, end, (start, self.position), opener)
            return
        if closing := self.delimiters.closing(opener, inner):
            self.position, outer = closing.end, (start, closing.end)
            span = Span(kind, self.page, inner, closing.start, outer, opener, before=before, after=closing.before)
            yield from self._formula(span)
            mark = self.text[closing.start : closing.end].replace(" ", "")
            yield from self._run(mark, [Piece(closing.after)] if closing.after else [], closing.start)
            if self.latex and mark.startswith(r"\end{") and mark != closer_of(opener):
                self.macros.close_group()
        elif self.callers and (self.latex or kind == "display"):
            self.unfinished, self.position = _Unfinished(opener, before + self.text[inner:]), len(self.text)
        elif kind == "display" and (self.latex or not opener.endswith("[") or self._starts_line(start)):
            problem = f"this {opener} is never closed by {closer_of(opener)}"
            yield Span("display", self.page, inner, inner, (start, inner), opener, problem)
        else:
            yield self._span("prose", (start, inner))

    def _starts_line(self, offset: int) -> bool:
        return not self.text[max(offset - 100, 0) : offset].rpartition("\n")[2].strip()

    def _formula(self, span: Span) -> Iterator[Span]:
        """Declarations inside a formula come before it."""
        after = self.position
        for marker in _INNER_DECLARATION.finditer(self.text, span.start, span.end):
            yield from self._comment(marker.start())
        self.position = after
        yield span
