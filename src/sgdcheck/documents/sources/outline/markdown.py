"""Read the markup of a transcript of Markdown or plain text, line by line."""

from __future__ import annotations

import html
import re

from sgdcheck.documents.sources.contents import Block, BlockKind
from sgdcheck.documents.sources.outline import leads, vocabulary
from sgdcheck.documents.sources.outline.latex import CITATION_COMMAND, REFERENCE_COMMAND
from sgdcheck.documents.sources.outline.tree import Node, TreeBuilder, spelling

_LINE = re.compile(r"^([ \t>]*+)(.*)$\n?", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6})[ \t]+(?=\S)|<h([1-6])\b[^<>]*>")
_UNDERLINE = re.compile(r"[ \t>]*(=+|--+)[ \t]*$\n?", re.MULTILINE)
_SECTION_NUMBER = r"\d{1,2}(?:\.\d{1,2})*"
_PLAIN_HEADING = re.compile(  # "2.1 Title" or "Bias Bound"
    rf"(?:({_SECTION_NUMBER}) (?![a-z\0])[^。，,;；]{{1,70}}|[A-Z][a-z]+(?: [A-Z][a-z]+){{0,4}})(?<![.:：!?])"
)
_RULE = re.compile(r"[-*_= ]{3,}|:(?:begin|end)_tab:.*|%%?(?:latex|markdown| .*)")
_ITEM = re.compile(r"(?:[-*+•]|(\d{1,3})[.)])[ \t]+|\[\^[^\]\s]+\]:[ \t]*")
_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?) +([\w-]+) *\"?|\[!([\w-]+)\][+-]? *")
_FENCE = re.compile(r"(?::{3,}|`{3,}|~{3,})[ \t]*(\{[^{}]*\}|[\w-]+)?[ \t]*")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([\w*]+)\}")
_OPTION = re.compile(r":([\w-]+):(?:[ \t]+(.*)|`([^`]*)`)?")
_TARGET = re.compile(r"\(([^()\s]+)\)=")
_QUARTO_LABEL = r"(?:eq|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg|asm|sec|fig|tbl)-[\w-]*\w"
INLINE = re.compile(
    rf"""(?P<formula>\0)
    | (?:\{{|:)(?:eq|eqref|ref|numref|prf:ref)[}}:]`(?:[^`<]*<)?(?P<role>[^`<>]+)>?`
    | \\(?:{REFERENCE_COMMAND})\{{(?P<labels>[^{{}}]+)\}} | \\@ref\((?P<bookdown>[^()]+)\)
    | \[-?@(?P<bracketed>(?i:{_QUARTO_LABEL}))\] | (?<!\w)@(?P<quarto>(?i:{_QUARTO_LABEL}))
    | \[[^\[\]\0]*\]\(\#(?P<anchor>[^()\s]+)\)
    | (?P<citation>(?:\{{cite[:\w]*\}}|:cite\w*:)`[^`]*` | \[@[^\[\]]+\]
      | \\{CITATION_COMMAND}(?:\[[^\]]*\])*\{{[^{{}}]*\}})
    | \\label\{{(?P<label>[^{{}}]+)\}} | \{{\#(?P<identifier>[\w:.-]+)[^{{}}]*\}}
    | <a\ (?:id|name)="(?P<html_id>[^"]+)"[^<>]*>
    | (?:\{{[\w:-]+\}})?`++(?P<code>[^`\0]*+)`*+ | \\(?P<escaped>[^\w\s\0]|_) | (?P<entity>&\#?\w{{1,8}};)
    | \\(?P<command>[A-Za-z]+)\{{?
    | !\[[^\[\]\0]*\]\([^()]*\) | \[\^[^\[\]\s]+\] | \[(?=[^\[\]]*\]\() | \]\([^()\0]*\) | </?[A-Za-z][^<>\0]*>
    | (?<=\S)\*+ | \*+(?=\S) | (?<![^\W_])_+ | _++(?![^\W_]) | (?<=\0)\ ?\((?:eq[\w:.-]*)\)\s*$ | \}} | \ \#+$
    """,
    re.VERBOSE,
)
_REFERENCES = ("role", "labels", "bookdown", "bracketed", "quarto", "anchor")
_INDENTED = "indented"  # the key of a fence that a line with less indent closes
_DIV = "div"


class MarkdownReader:
    def __init__(self, tree: TreeBuilder, is_plain: bool) -> None:
        self.tree = tree
        self.text = tree.text
        self.is_plain = is_plain  # a .txt file, where headings have no marks and paragraphs no blank lines
        self.position = 0
        self.indents: list[tuple[int, int]] = []  # of each open item, with the number of fences around it
        self.targets: list[str] = []  # MyST's `(label)=`, for the block that follows

    def read(self) -> None:
        while self.position < len(self.text) and (line := _LINE.match(self.text, self.position)):
            self.position = line.end()
            start, end = line.start(2), line.start(2) + len(line[2].rstrip())
            if start == end:
                self.tree.end_paragraph()
            else:
                self._line(len(line[1].expandtabs(4)), start, end)

    def _line(self, indent: int, start: int, end: int) -> None:
        tree, line = self.tree, self.text[start:end]
        is_rule = bool(_RULE.fullmatch(line)) and not _FENCE.match(line)
        container = None if is_rule else _ITEM.match(line) or _ADMONITION.match(line)
        starts_block = container or _HEADING.match(line) or _FENCE.match(line) or leads.starts_line(line)
        if starts_block or is_rule or self._is_new_plain_paragraph(line):
            tree.end_paragraph()
        if tree.node.run is None:
            self._dedent(indent)
        if container:
            self._container(container, indent, start, end)
        elif not (is_rule or self._fence(line, start) or self._label_line(line) or self._heading(line, start)):
            self._prose(line, start)

    def _is_new_plain_paragraph(self, line: str) -> bool:
        run = self.tree.node.run
        if not (self.is_plain and run):
            return False
        has_ended = spelling(run.parts[-2:]).rstrip().endswith((".", "。", "?", "？", "!", "！"))
        goes_on = line.startswith("\0") or re.match(vocabulary.CONTINUATION, line)
        return has_ended or bool(_PLAIN_HEADING.fullmatch(line)) or (self._ends_in_formula() and not goes_on)

    def _ends_in_formula(self) -> bool:
        return spelling(self.tree.run.parts[-2:]).rstrip().endswith("\0")

    def _dedent(self, indent: int) -> None:
        while self.indents and indent <= self.indents[-1][0]:
            if len(self.tree.fences) > self.indents.pop()[1]:
                self.tree.close(_INDENTED)

    def _open(self, key: str, kind: BlockKind | None, start: int, name: str = "") -> Node:
        node = self.tree.open(key, kind, start, name)
        node.block.labels += self.targets
        self.targets = []
        return node

    def _title(self, start: int, end: int) -> None:
        self.tree.open_title()
        self._inline(start, end)
        self.tree.close_title()

    # Blocks.

    def _container(self, marker: re.Match[str], indent: int, start: int, end: int) -> None:
        """An item, the text of a footnote, or an admonition of MkDocs or GitHub."""
        is_quoted = marker[0].startswith("[!")
        self.indents.append((0 if is_quoted else indent, len(self.tree.fences)))
        if marker.re is _ITEM:
            node = self._open(_INDENTED, "aside" if marker[0].startswith("[") else "item", start)
            node.block.number = marker[1] or ""
            self._prose(self.text[start + marker.end() : end], start + marker.end())
        else:
            kind, name = vocabulary.named(marker[1] or marker[2]) or ("remark", "")
            self._open(_INDENTED, kind, start, name)
            self._title(start + marker.end(), end - self.text.endswith('"', start + marker.end(), end))

    def _fence(self, line: str, start: int) -> bool:
        """A directive of MyST, a div of Pandoc, a chunk of bookdown, or an environment of LaTeX."""
        if environment := _ENVIRONMENT.match(line):
            self._environment(environment, start, start + len(line))
        elif (fence := _FENCE.match(line)) is None:
            return False
        elif fence[1] is None:
            self.tree.close(_DIV)
        else:
            self._div(fence, start, start + len(line.rstrip(": ")))
        return True

    def _environment(self, environment: re.Match[str], start: int, end: int) -> None:
        rest = start + environment.end()
        if environment[1] == "end":
            self.tree.close(environment[2])
        else:
            kind, name = vocabulary.named(environment[2]) or (None, "")
            self._open(environment[2], kind, start, name)
            if kind and (title := re.compile(r"\[([^\]]*)\]").match(self.text, rest, end)):
                self._title(*title.span(1))
                rest = title.end()
        self._inline(rest, end)

    def _div(self, fence: re.Match[str], start: int, end: int) -> None:
        title = re.search(r"""\b(?:name|title) *= *(["'])(.*?)\1""", fence[1])
        words = re.findall(r"[#\w:.-]+", fence[1].replace(title[0], "") if title else fence[1])
        labels = [word[1:] for word in words if word.startswith("#")]
        classes = [word.lstrip(".").removeprefix("callout-") for word in words if not word.startswith("#")]
        kind, name = _kind_of([label.partition("-")[0] for label in labels] + classes)
        block = self._open(_DIV, kind, start, name).block
        if kind is None:
            self.tree.run.labels += labels
            self._inline(start + fence.end(), end)
            return
        if not labels and (label := re.search(r"""\blabel *= *["']([^"']+)""", fence[1])):
            labels = [label[1]]
        block.labels += labels + _bookdown_labels(block, labels)
        if classes[:1] == ["solution"] and start + fence.end() < end:  # sphinx-exercise names the exercise
            self.tree.open_title()
            self.tree.refer(self.text[start + fence.end() : end], start)
            self.tree.close_title()
        elif title:
            self._title(start + fence.start(1) + title.start(2), start + fence.start(1) + title.end(2))
        elif "figure" not in classes:
            self._title(start + fence.end(), end)

    def _label_line(self, line: str) -> bool:
        """A line that the page does not show: a target, or the option of a directive."""
        node = self.tree.node
        if target := _TARGET.fullmatch(line):
            self.targets.append(target[1])
        elif (option := _OPTION.fullmatch(line)) is None or (option[3] and option[1] not in ("label", "eqlabel")):
            return False
        elif option[3]:
            self.tree.run.labels.append(option[3])
        elif node.run and node.run.parts:
            return False
        elif option[1] in ("label", "name") and option[2]:
            node.block.labels.append(option[2])
        return True

    def _heading(self, line: str, start: int) -> bool:
        tree, end = self.tree, start + len(line)
        starts_paragraph = tree.node.run is None
        if marks := _HEADING.match(line):
            level, start = len(marks[1]) if marks[1] else int(marks[2]), start + marks.end()
        elif starts_paragraph and "\0" not in line[:1] and (underline := _UNDERLINE.match(self.text, self.position)):
            level, self.position = 1 if "=" in underline[1] else 2, underline.end()
        elif self.is_plain and (plain := _PLAIN_HEADING.fullmatch(line)):
            level = (plain[1] or "").count(".") + 1
        else:
            return False
        block = tree.node.block
        if tree.fences[-1][0] == _DIV and tree.node is not tree.root and not (tree.node.children or block.title):
            self._title(start, end)  # Quarto's way to give a theorem a title
            return True
        node = self._open("heading", "section", start)
        if number := re.compile(rf"({_SECTION_NUMBER})\.?[ \t]+").match(self.text, start, end):
            node.block.number, start = number[1], number.end()
        node.level = level if node.block.kind == "section" else None
        self._title(start, end)
        tree.close("heading")
        return True

    def _prose(self, line: str, start: int) -> None:
        tree = self.tree
        is_row = line.startswith("|") and line.count("|") > 1
        if is_row and re.fullmatch(r"[-|: ]+", line):
            return
        if is_row:
            tree.open("row", "aside", start)
        if self.targets:
            tree.run.labels += self.targets
            self.targets = []
        self._inline(start, start + len(line))
        tree.say(" ", start)
        if is_row:
            tree.close("row")
        elif tree.node.block.kind == "algorithm":
            tree.end_paragraph()

    # Within a line.

    def _inline(self, start: int, end: int) -> None:
        for match in INLINE.finditer(self.text, start, end):
            self.tree.copy(start, match.start())
            self._markup(match)
            start = match.end()
        self.tree.copy(start, end)

    def _markup(self, match: re.Match[str]) -> None:
        tree, group = self.tree, match.lastgroup
        tree.add_formulas(match.end())
        if labels := referred_to(match):
            for label in labels:
                tree.refer(label, match.start())
        elif group in ("label", "identifier", "html_id"):
            tree.run.labels.append(match[group])
        elif group in ("code", "escaped"):
            tree.copy(*match.span(group))
        elif group == "citation":
            tree.say("[cite]", match.start())
        elif group == "entity":
            tree.say(html.unescape(match[0]), match.start())
        elif group == "command":
            tree.say(vocabulary.SYMBOLS.get(match[group], ""), match.start())


def referred_to(markup: re.Match[str]) -> list[str]:
    """The labels that a match of `INLINE` refers to, if it is a reference."""
    group = markup.lastgroup
    labels = markup[group].split(",") if group in _REFERENCES else []
    return [label[:1].lower() + label[1:] for label in labels] if group in ("quarto", "bracketed") else labels


def _kind_of(classes: list[str]) -> tuple[BlockKind | None, str]:
    for name in classes:
        if usual := vocabulary.named(name):
            return usual
    if set(classes) & set(vocabulary.ASIDES.split()):
        return "aside", ""
    return "remark" if set(classes) & set(vocabulary.ADMONITIONS.split()) else None, ""


def _bookdown_labels(block: Block, labels: list[str]) -> list[str]:
    r"""bookdown refers to `::: {.lemma #x}` as `\@ref(lem:x)`."""
    prefix = vocabulary.BOOKDOWN_PREFIXES.get(block.name)
    return [f"{prefix}:{label}" for label in labels if prefix and not label.startswith(f"{prefix}-")]
