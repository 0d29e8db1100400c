"""An executed lesson as a page."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from sgdcheck.reports.markup import mathml
from sgdcheck.reports.page.frame import framed


@dataclass(frozen=True)
class Preview:
    page: str
    title: str
    figures: list[tuple[str, str]]  # a caption, and a PNG in base 64


def page_name(notebook: str) -> str:
    return str(PurePosixPath(notebook).with_suffix(".html"))


def preview(notebook: Any, file: str) -> Preview:
    """A lesson's title is its first line, and a figure is shown if its cell has a `caption`."""
    figures = [
        (cell.metadata.caption, output.data["image/png"])
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if "caption" in cell.metadata and "image/png" in output.get("data", ())
    ]
    return Preview(page_name(file), notebook.cells[0].source.splitlines()[0].lstrip("# "), figures)


def lesson_page(notebook: Any, file: str, text: str) -> str:
    """The notebook's `text` is inside the page: a browser would show a file beside it, and not save it."""
    parser = _parser()
    return framed(
        "lesson.html",
        preview(notebook, file).title,
        "narrow",
        file=PurePosixPath(file).name,
        download="data:application/x-ipynb+json;base64," + base64.b64encode(text.encode()).decode(),
        cells=[(cell, Markup().join(_shown(cell, parser))) for cell in notebook.cells],
    )


def _parser() -> MarkdownIt:
    """HTML is let through, for the folded proofs. The lessons are ours, and a result escapes its user's words."""
    parser = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, double_inline=True)
    for kind in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(kind, _formula)
    parser.add_render_rule("table_open", lambda *_: '<div class="scrolls"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _formula(_: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
    latex, is_inline = tokens[index].content, tokens[index].type == "math_inline"
    typeset = mathml.typeset(latex, latex, display=not is_inline, lenient=True)
    return typeset if is_inline else Markup('<span class="formula">{}</span>').format(typeset)


def _shown(cell: Any, parser: MarkdownIt) -> Iterator[Markup]:
    """A cell's text, or its outputs."""
    if cell.cell_type == "markdown":
        yield Markup(parser.render(cell.source))
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if "image/png" in data:
            figure = Markup(
                '<figure><img src="data:image/png;base64,{0}" alt="{1}"><figcaption>{1}</figcaption></figure>'
            )
            yield figure.format(data["image/png"], cell.metadata.get("caption", ""))
        elif "text/markdown" in data:
            yield Markup('<div class="output">{}</div>').format(Markup(parser.render(data["text/markdown"])))
        elif "text/latex" in data:
            latex = data["text/latex"].strip().strip("$")
            typeset = mathml.typeset(latex, latex, lenient=True)
            yield Markup('<div class="output"><div class="formula">{}</div></div>').format(typeset)
        else:
            yield Markup('<pre class="output">{}</pre>').format(data.get("text/plain") or output.get("text", ""))
