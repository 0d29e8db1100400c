"""Find the parts of a Markdown page that are not prose: code, math fences and front matter."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

from .text import Page

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[ \t]*[\w#\"'-]).*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_HAS_KEY = re.compile(r"^[\w-]+ ?[:=]", re.MULTILINE)
_HAS_DISPLAY = re.compile(r"^(?:\$\$|\\\[|<!--)", re.MULTILINE)  # then the dashes are only rules
_MATH_FENCE = re.compile(r"(?:math|katex|\{math\}|\{\.math\})(?:\s|$)")
_PROSE_FENCE = re.compile(
    r"\{(?:=latex|=tex|=html|note|tip|hint|warning|important|admonition|prf:\w+|theorem|lemma|proof)[\s,}]"
)
# In a formula a line may start with ties, which CommonMark would take for a fence.
_TIES = re.compile(r"^([ \t]*)~(?=~~++[ \t]*+(?:[-+=<>]|[^\n]*[\\&^]))", re.MULTILINE)
# MkDocs indents the body of an admonition, which CommonMark would take for code.
_ADMONITION = re.compile(r"^([ \t]*)(?:!!!|\?\?\?|===)(?=\+? +[\w\"])", re.MULTILINE)
_INCLUDE = re.compile(r"\{include\}[ \t]+(\S+)")
_DIRECTIVE_OPTIONS = re.compile(r"(?:[ \t]*:\w+:[^\n]*\n)*")


@dataclass(frozen=True)
class Block:
    kind: Literal["code", "indented code", "math", "front matter", "include"]
    start: int
    end: int


def blocks(page: Page, indented_code: bool) -> list[Block]:
    """The blocks of a page in order. Of a math fence, only the inside counts."""
    found = []
    text = page.text
    front = _FRONT_MATTER.match(text)
    if front and _HAS_KEY.search(front[0]) and not _HAS_DISPLAY.search(front[0]):
        found.append(Block("front matter", 0, front.end()))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    parser = MarkdownIt("commonmark").disable("inline")
    if not indented_code:
        parser.disable("code")
    # Only line numbers are taken from the parser, so the text that it sees may differ within a line.
    for token in parser.parse(_ADMONITION.sub(r"\1-  ", _TIES.sub(r"\1.", text))):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        first, last = token.map
        inside = page.offset(first + 1), page.offset(first + 1 + len(token.content.splitlines()))
        if _MATH_FENCE.match(token.info.strip()):
            options = _DIRECTIVE_OPTIONS.match(page.text, *inside)
            found.append(Block("code", page.offset(first), inside[0]))
            found.append(Block("math", options.end() if options else inside[0], inside[1]))
            found.append(Block("code", inside[1], page.offset(last)))
        elif (included := _INCLUDE.search(page.text, page.offset(first), inside[0])) and not token.content.strip():
            found.append(Block("code", page.offset(first), included.start(1)))
            found.append(Block("include", *included.span(1)))
            found.append(Block("code", included.end(1), page.offset(last)))
        elif _PROSE_FENCE.match(token.info.strip()):
            found.append(Block("code", page.offset(first), inside[0]))
            found.append(Block("code", inside[1], page.offset(last)))
        else:
            kind: Literal["code", "indented code"] = "code" if token.type == "fence" else "indented code"
            found.append(Block(kind, page.offset(first), page.offset(last)))
    return found
