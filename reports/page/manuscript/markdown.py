"""The prose of Markdown, of a notebook or of plain text, set by markdown-it.

What is ready as HTML, such as a formula, goes through the parser as a number between two private characters.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.outline import vocabulary
from sgdcheck.documents.sources.outline.markdown import INLINE, referred_to
from sgdcheck.documents.sources.transcript import FORMULA
from sgdcheck.reports.page.manuscript.formulas import Formulas

_HELD = re.compile("\ue000(\\d+)\ue001")
_PRIVATE = str.maketrans("\ue000\ue001", "\ufffd\ufffd")
_LAYOUT_TAGS = "|".join([*block_names, "a", "b", "i", "u", "em", "strong", "span", "font", "br", "img", "sub", "sup"])
_NOT_SHOWN = re.compile(
    rf"""^[ \t]*(?::[\w-]+:(?:`[^`\0\n]*`|[ \t][^\0\n]*)?|\([\w:.-]+\)=)[ \t]*\n  # an option or a target
    | (?<=\0)[ ]?\([A-Za-z][\w:.-]*\)(?=[ \t]*$)  # MyST's label after a display
    | \\\((?=\s*\0) | (?<=\0)\s*\\\)  # the marks of an inline formula, around a display
    | </?(?:{_LAYOUT_TAGS})(?:\s+[\w-]+=(?:"[^"<>\0]*"|'[^'<>\0]*'|[\w%#]+))*\s*/?>""",
    re.MULTILINE | re.VERBOSE,
)
_ENVIRONMENT = re.compile(r"^\\(begin|end)\{([\w*]+)\}(?:\[([^\]\n]*)\])?", re.MULTILINE)
_DIRECTIVE = re.compile(r"\s*(?:\{(?P<braced>[^{}]*)\}|(?P<word>[\w-]*))(?P<title>.*)")
_LOWEST_HEADING = 6


class MarkdownSetter:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas, self.source = formulas, formulas.source
        self.held: list[Markup] = []
        self.depth = 0
        self.parser = MarkdownIt("commonmark", {"html": False, "breaks": self.source.format == "text"})
        self.parser.enable(["table", "strikethrough"])
        self.parser.disable(["code", "reference"]).use(admon_plugin).use(colon_fence_plugin)
        rules: dict[str, Any] = self.parser.renderer.rules  # type: ignore[attr-defined]
        rules |= dict.fromkeys(("fence", "colon_fence"), self._directive)
        rules |= dict.fromkeys(("heading_open", "heading_close"), _heading)
        rules |= {
            "image": self._image,
            "link_open": _constant('<span class="label">'),
            "link_close": _constant("</span>"),
        }
        rules |= {
            "admonition_open": _constant('<div class="block">'),
            "admonition_title_open": _constant('<p class="lead">'),
        }
        rules |= {"table_open": _constant('<div class="scrolls"><table>'), "table_close": _constant("</table></div>")}

    def html(self) -> Markup:
        text = _ENVIRONMENT.sub(_as_directive, _NOT_SHOWN.sub("", self._text()))
        formulas = iter(self.formulas.formulas)
        held = INLINE.sub(self._inline, text)
        held = re.sub(FORMULA, lambda _: self._hold(self.formulas.html(next(formulas))), held)
        rendered = self.parser.render(held)
        rendered = re.sub(rf"(<br />\n)?({_HELD.pattern})(<br />\n)?", self._without_empty_lines, rendered)
        rendered = re.sub(f"<p>({_HELD.pattern})</p>", lambda m: m[1] if self._is_code(m[2]) else m[0], rendered)
        return Markup(_HELD.sub(lambda match: self.held[int(match[1])], rendered))

    def _without_empty_lines(self, held: re.Match[str]) -> str:
        """A display breaks the line by itself."""
        return held[2] if self.held[int(held[3])].startswith('<span class="display"') else held[0]

    def _hold(self, html: Markup) -> str:
        self.held.append(html)
        return f"\ue000{len(self.held) - 1}\ue001"

    def _is_code(self, number: str) -> bool:
        return self.held[int(number)].startswith("<details")

    def _text(self) -> str:
        """The transcript, with its code put back."""
        transcript = self.source.transcript
        text = transcript.text.translate(_PRIVATE)
        additions = dict(self._paragraph_marks(text)) if self.source.format == "text" else {}
        additions |= {offset: self._code(code) for offset, code in transcript.code.items()}
        cuts = sorted(additions)
        stretches = (text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
        return "".join(
            stretch + added for stretch, added in zip(stretches, [*(additions[cut] for cut in cuts), ""], strict=True)
        )

    def _paragraph_marks(self, text: str) -> Iterator[tuple[int, str]]:
        """Plain text does not mark its headings and paragraphs, but the reader has found them."""
        starts = {p.parts[0].start[:2]: "\n" for p in self.source.paragraphs if p.block.kind != "item"}
        for block in self.source.blocks:
            if block.kind == "section":
                starts[block.start.line, 1] = "\n" + "#" * (2 + block.number.count(".")) + " "
        for line in re.finditer(r"^[^#\n]", text, re.MULTILINE):
            if mark := starts.get(self.source.transcript.place(line.start())[:2]):
                yield line.start(), mark

    def _code(self, fenced: str) -> str:
        for token in MarkdownIt().parse(fenced):
            if token.type in ("fence", "code_block") and token.content.strip() and "math" not in token.info:
                folded = Markup('<details class="code"><summary>Code</summary><pre>{}</pre></details>')
                return self._hold(folded.format(token.content.rstrip())) + "\n\n"
        return ""

    def _inline(self, match: re.Match[str]) -> str:
        """References, labels and citations, in each of their dialects. Other markup is the parser's."""
        if FORMULA in match[0] or (match["anchor"] and not match[0].startswith("[]")):
            return match[0]
        if labels := referred_to(match):
            command = "ref" if match[0].startswith((r"\ref", r"\@ref")) else ""
            return self._hold(Markup(", ").join(self.formulas.reference(label, command) for label in labels))
        if match["citation"]:
            return self._hold(escape("[" + re.split(r"[`{@]", match[0].rstrip("`}]"))[-1] + "]"))
        is_fence = match.string[: match.start()].rstrip(" ").endswith(":::")
        return "" if (match["label"] or match["identifier"]) and not is_fence else match[0]

    def _directive(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        """No code is left in the transcript, so a fence holds prose: a theorem of MyST, or a div of Pandoc."""
        token = tokens[index]
        info = _DIRECTIVE.match(token.info)
        assert info is not None
        words = re.findall(r"[\w:]+", info["braced"] or info["word"] or "")
        name = next((usual[1] for word in words if (usual := vocabulary.named(word))), "")
        title = self.parser.renderInline(info["title"].strip())
        self.depth += 1
        body = self.parser.render(token.content) if self.depth < limits.NESTING else escape(token.content)
        self.depth -= 1
        lead = f"{name} ({title})" if name and title else name or title
        heading = f'<p class="lead">{lead}</p>' if lead else ""
        return f'<div class="block">{heading}{body}</div>'

    def _image(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return Markup('<span class="omitted">[Figure{}]</span>').format(f": {tokens[index].content}".rstrip(": "))


def _as_directive(environment: re.Match[str]) -> str:
    if not vocabulary.named(environment[2]):
        return ""
    return f":::{{{environment[2]}}} {environment[3] or ''}\n" if environment[1] == "begin" else "\n:::\n"


def _heading(tokens: Sequence[Token], index: int, *_: object) -> str:
    """One level down, under the page's own title."""
    token = tokens[index]
    return f"<{'/' * (token.nesting < 0)}h{min(int(token.tag[1]) + 1, _LOWEST_HEADING)}>"


def _constant(html: str) -> Any:
    return lambda *_: html
