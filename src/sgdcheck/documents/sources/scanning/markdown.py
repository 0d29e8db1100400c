"""Find the parts of a Markdown page that are not prose, such as code and math fences, and where paragraphs end."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.scanning import relations
from sgdcheck.documents.sources.text import Page

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[ \t]*[\w#\"'-]).*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_HAS_KEY = re.compile(r"^[\w-]+ ?[:=]", re.MULTILINE)
_HAS_DISPLAY = re.compile(r"^(?:\$\$|\\\[|<!--)", re.MULTILINE)  # then the dashes are only rules

_MATH_FENCE = re.compile(r"(?:math|katex|\{math\}|\{\.math\})(?=\s|$)", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\{(=?[A-Za-z][\w:-]*)(?=[\s,}])")
_CODE_DIRECTIVE = r"code|code-block|code-cell|sourcecode|literalinclude|mermaid|graphviz|doctest|testcode|testoutput"
_LANGUAGE = r"[rR]|python3?|ipython3?|julia|ojs|js|css|bash|sh|sql|stan|c|cpp|Rcpp|octave|matlab|dot|tikz"
_CODE = re.compile(f"{_CODE_DIRECTIVE}|{_LANGUAGE}")
# In R Markdown and Quarto, a name in braces is a language unless it is one of these.
_PROSE_CHUNK = re.compile(
    r"=\w+|theorem|lemma|corollary|proposition|conjecture|definition|example|exercise|hypothesis|proof|remark|solution"
    r"|asis|block2?|marginfigure|note|tip|hint|warning|important|admonition|prf:\w+"
)
_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{")
_CHILD = re.compile(r"""\bchild\s*[=:]\s*["']?([\w./-]+\.\w+)""")

# In a formula a line may start with ties, which CommonMark would take for a fence.
_TIES = re.compile(r"^([ \t]*)~(?=~~++[ \t]*+(?:[-+=<>]|[^\n]*[\\&^]))", re.MULTILINE)
# MkDocs indents the body of an admonition, which CommonMark would take for code.
_ADMONITION = re.compile(r"^([ \t]*)(?:!!!|\?\?\?|===)(?=\+? +[\w\"])", re.MULTILINE)
# MyST also fences with colons. That matters where the inside is not prose.
_COLON_FENCE = re.compile(
    rf"^([ \t>]*):{{3,}}( ?\{{(?:math|include|{_CODE_DIRECTIVE})\}}.*\n(?:(?![ \t>]*:::).*\n)*+[ \t>]*):{{3,}}[ \t]*$",
    re.MULTILINE,
)
_DIRECTIVE_OPTIONS = re.compile(r"\s*?(?:\n[ \t>]*---\n.*?\n[ \t>]*---|(?:\n[ \t>]*:[\w-]+:[^\n]*)*)(?=\n)", re.DOTALL)
_NEXT_EQUATION = re.compile(rf"(?<!\\\\)\n[ \t>]*\n(?![\s>]*(?:[-+&{relations.SIGN}]|{relations.COMMAND.pattern}))")

RegionKind = Literal["code", "indented code", "math", "front matter", "include", "unread", "fence"]


@dataclass(frozen=True)
class Region:
    kind: RegionKind
    start: int
    end: int


@dataclass
class Layout:
    regions: list[Region] = field(default_factory=list)  # in order. Of a math fence, only the inside is math
    breaks: list[int] = field(default_factory=list)  # where a paragraph, heading, item or table row starts or ends


def layout(page: Page, format: str) -> Layout:
    reader = _LayoutReader(page, format)
    text = page.plain
    front = _FRONT_MATTER.match(text)
    if front and _HAS_KEY.search(front[0]) and not _HAS_DISPLAY.search(front[0]):
        reader.add("front matter", 0, front.end())
        text = "\n" * front[0].count("\n") + page.text[front.end() :]
    else:
        text = page.text
    # Only line numbers are taken from the parser, so the text that it sees may differ within a line.
    text = _ADMONITION.sub(r"\1-  ", _TIES.sub(r"\1.", text))
    reader.read(_COLON_FENCE.sub(r"\1~~~\2~~~", text), first_line=0, depth=0)
    return Layout(reader.regions, sorted(reader.breaks))


class _LayoutReader:
    def __init__(self, page: Page, format: str) -> None:
        self.page = page
        self.has_chunks = format == "pandoc"
        self.parser = MarkdownIt("commonmark").enable("table").disable("inline")
        if format in ("text", "web page"):
            self.parser.disable("code")
        self.regions: list[Region] = []
        self.breaks: set[int] = set()

    def add(self, kind: RegionKind, start: int, end: int) -> None:
        self.regions.append(Region(kind, start, end))

    def read(self, text: str, first_line: int, depth: int) -> None:
        for token in self.parser.parse(text):
            if token.map is None:
                continue
            start, end = (self.page.offset(first_line + line) for line in token.map)
            self.breaks |= {start, end}
            if token.type == "code_block":
                self.add("indented code", start, end)
            elif token.type == "fence":
                self._fence(token, first_line + token.map[0], end, depth)

    def _fence(self, token: Token, line: int, end: int, depth: int) -> None:
        page, info = self.page, token.info.strip()
        start, inside = page.offset(line), page.offset(line + 1)
        inside_end = page.offset(line + 1 + len(re.findall(r"[^\n]*\n|[^\n]+", token.content)))
        info_start = max(page.text.find(info, start, inside), start)
        directive = _DIRECTIVE.match(info)
        if math := _MATH_FENCE.match(info):
            self._math(start, info_start + math.end() if directive else inside - 1, inside_end, bool(directive))
        elif directive and directive[1] == "include":
            self._include(start, info_start + directive.end() + 1, inside, inside_end)
        elif directive and self._is_prose(directive[1]) and depth < limits.NESTING:
            has_title = info.startswith("}", directive.end())
            self.add("fence", start, info_start + directive.end() + 1 if has_title else inside)
            self.read(token.content, line + 1, depth + 1)
            self.add("fence", inside_end, end)
            return
        elif directive and self._is_prose(directive[1]):
            self.add("unread", start, inside_end)
        elif directive and (child := _CHILD.search(page.text, start, inside)):
            self.add("code", start, child.start(1))
            self.add("include", *child.span(1))
            self.add("code", child.end(1), inside_end)
        elif (inside_end == end or "asis" in info) and (display := _DISPLAY.search(page.text, inside, inside_end)):
            # The fence is never closed, or its code prints Markdown.
            self.add("code", start, display.start())
            self.add("unread", display.start(), inside_end)
        else:
            self.add("code", start, inside_end)
        self.add("code", inside_end, end)

    def _is_prose(self, name: str) -> bool:
        return bool(_PROSE_CHUNK.fullmatch(name)) if self.has_chunks else not _CODE.fullmatch(name)

    def _math(self, start: int, inside: int, end: int, is_directive: bool) -> None:
        """In MyST's `{math}`, a blank line starts another equation."""
        text = self.page.text
        options = _DIRECTIVE_OPTIONS.match(text, inside, end)
        inside = options.end() if options else inside
        self.add("code", start, inside)
        may_split = is_directive and r"\begin" not in text[inside:end]
        for gap in _NEXT_EQUATION.finditer(text, inside, end) if may_split else ():
            if relations.ANY.search(text, inside, gap.start()):
                self.add("math", inside, gap.end() - 1)
                inside = gap.end() - 1
        self.add("math", inside, end)

    def _include(self, start: int, name_start: int, inside: int, end: int) -> None:
        """Options choose a part of the file, or show it as code."""
        name = re.compile(r"\S+").search(self.page.text, name_start, inside)
        options = self.page.text[inside:end]
        if name is None or re.search(r"\b(?:literal|code|lang|language):", options):
            self.add("code", start, end)
        elif re.search(r"\b(?:lines|(?:start|end)-\w+):", options):
            self.add("unread", start, end)
        else:
            self.add("code", start, name.start())
            self.add("include", *name.span())
            self.add("code", name.end(), end)
