"""The prose of a LaTeX document, parsed by pylatexenc. Theorems get their names and numbers from the reader."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup, escape
from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from sgdcheck.documents.sources import Block, Paragraph, Place, Words
from sgdcheck.documents.sources.outline import theorems, vocabulary
from sgdcheck.documents.sources.outline.latex import CITATION_COMMAND, REFERENCE_COMMAND
from sgdcheck.documents.sources.transcript import BLANK_LINE, FORMULA
from sgdcheck.reports.page.manuscript.formulas import Formulas

Node = Any  # of pylatexenc, which has no types

_STYLES = {"emph": "em", "textit": "em", "textsl": "em", "textbf": "strong", "texttt": "code", "underline": "u"}
_SWITCHES = {"em": "em", "it": "em", "itshape": "em", "bf": "strong", "bfseries": "strong", "tt": "code"}
_LISTS = {"itemize": "ul", "description": "ul", "compactitem": "ul", "enumerate": "ol", "compactenum": "ol"}
_TABLES = ("tabular", "tabularx", "longtable")
_ASIDES = vocabulary.ASIDE_COMMANDS.split()
_HEADING_TAGS = dict(zip(vocabulary.HEADINGS, ("h2", "h2", "h3", "h4", "h5", "h6", "h6"), strict=True))
_TITLE = re.compile(r"\\title\s*(?:\[[^\]]*\])?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_OPENS = re.compile(r"(?:for|while|if|else|repeat|loop|function|procedure)\b")
_CLOSES = re.compile(r"(?:end|else|until)\b")


class Piece(NamedTuple):
    html: Markup
    is_block: bool = False


_PARAGRAPH = Piece(Markup(), is_block=True)


class LatexSetter:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas, self.source = formulas, formulas.source
        self.text = re.sub(r"(?<!\\)%", " ", self.source.transcript.text)
        self.blocks = {block.start: block for block in reversed(self.source.blocks[1:])}
        self.as_text = LatexNodes2Text()

    def html(self) -> Markup:
        try:
            walker = latexwalker.LatexWalker(self.text, latex_context=_context(self.text), tolerant_parsing=True)
            return self._title() + _flow(self._nodes(walker.get_latex_nodes()[0]))
        except (RecursionError, latexwalker.LatexWalkerError):
            lines = (Markup("<p>{}</p>").format(self.formulas.parts(each.parts)) for each in self.source.paragraphs)
            return Markup().join(lines)

    def _title(self) -> Markup:
        title = _TITLE.search(self.source.preamble)
        return Markup("<h2>{}</h2>").format(self.as_text.latex_to_text(title[1])) if title else Markup()

    def _place(self, node: Node) -> Place:
        return self.source.transcript.place(node.pos)

    def _nodes(self, nodes: Iterable[Node]) -> Iterator[Piece]:
        rest = iter(nodes)
        for node in rest:
            if isinstance(node, latexwalker.LatexMacroNode) and node.macroname in _SWITCHES:
                yield from _styled(_SWITCHES[node.macroname], self._nodes(rest))
            elif node is not None:
                yield from self._node(node)

    def _node(self, node: Node) -> Iterable[Piece]:
        match node:
            case latexwalker.LatexCharsNode():
                return self._characters(node.pos, node.pos + node.len)
            case latexwalker.LatexGroupNode() | latexwalker.LatexMathNode():
                return self._nodes(node.nodelist)
            case latexwalker.LatexEnvironmentNode():
                return self._environment(node)
            case latexwalker.LatexMacroNode():
                is_ended = BLANK_LINE in (node.macro_post_space or "")
                return [*self._macro(node), *[_PARAGRAPH] * is_ended]
        return [Piece(escape(self.as_text.nodelist_to_text([node])))]

    def _characters(self, start: int, end: int) -> Iterator[Piece]:
        for run in re.compile(f"[{FORMULA}{BLANK_LINE}]|[^{FORMULA}{BLANK_LINE}]+").finditer(self.text, start, end):
            if run[0] == FORMULA:
                index = bisect_left(self.formulas.offsets, run.start())
                yield Piece(self.formulas.html(self.formulas.formulas[index]))
            else:
                yield _PARAGRAPH if run[0] == BLANK_LINE else Piece(escape(run[0]))

    def _line(self, nodes: Iterable[Node]) -> Markup:
        return Markup().join(piece.html for piece in self._nodes(nodes))

    # Commands.

    def _macro(self, node: Node) -> Iterable[Piece]:
        name, arguments = node.macroname, _arguments(node)
        last = arguments[-1:]
        if name in _STYLES:
            return _styled(_STYLES[name], self._nodes(last))
        if name in _HEADING_TAGS or name == "title":
            return [self._heading(node, self._line(last))]
        if name in ("par", "item"):
            return [_PARAGRAPH]
        if name in ("caption", "author", "date"):
            return [Piece(Markup('<p class="caption">{}</p>').format(self._line(last)), is_block=True)]
        if name in _ASIDES:
            return [Piece(Markup(' <small class="aside">[{}]</small>').format(self._line(last)))]
        return [Piece(self._inline(node, name, arguments))]

    def _inline(self, node: Node, name: str, arguments: list[Node]) -> Markup:
        keys = [key.strip() for last in arguments[-1:] if last for key in last.latex_verbatim().strip("{}").split(",")]
        if re.fullmatch(REFERENCE_COMMAND, name):
            return Markup(", ").join(self.formulas.reference(key, name) for key in keys)
        if re.fullmatch(CITATION_COMMAND, name):
            return Markup('<span class="label">[{}]</span>').format(", ".join(keys))
        if name == "includegraphics":
            return Markup('<span class="omitted">[Figure]</span>')
        if name in ("\\", "newline"):
            return Markup("<br>")
        if name in vocabulary.HIDDEN_ARGUMENTS or name in ("label", "maketitle", "today"):
            return Markup()
        if theorems.DECLARATION.match(self.text, node.pos):
            return Markup()
        if name in vocabulary.SYMBOLS:
            return escape(vocabulary.SYMBOLS[name])
        if name == "texorpdfstring":
            return self._line(arguments[:1])
        is_accent = not name.isalpha() or len(name) == 1
        if any(arguments) and not is_accent:
            return self._line(argument for argument in arguments if argument and argument.latex_verbatim()[0] == "{")
        return escape(self.as_text.nodelist_to_text([node]).replace(FORMULA, ""))

    def _heading(self, node: Node, title: Markup) -> Piece:
        block = self.blocks.pop(self._place(node), None)
        tag = _HEADING_TAGS.get(node.macroname, "h2")
        heading = Markup("<{0}{1}>{2} {3}</{0}>").format(tag, self._id(block), block.number if block else "", title)
        return Piece(heading, is_block=True)

    def _id(self, block: Block | None) -> Markup:
        return Markup(' id="{}"').format(self.formulas.block_anchor(block)) if block else Markup()

    # Environments.

    def _environment(self, node: Node) -> Iterable[Piece]:
        name, block = node.environmentname.removesuffix("*"), self.blocks.pop(self._place(node), None)
        if name in _LISTS:
            return [Piece(self._list(node.nodelist, _LISTS[name]), is_block=True)]
        if name in _TABLES:
            return [Piece(self._table(node.nodelist), is_block=True)]
        if name == "abstract":
            return [self._block(block, Markup("Abstract"), self._nodes(node.nodelist))]
        if block is None or block.kind in ("aside", "item", "section"):
            return [_PARAGRAPH, *self._nodes(node.nodelist), _PARAGRAPH]
        title = self.formulas.parts(block.title)
        lead = escape(f"{block.name} {block.number}".strip())
        if title:
            lead = title if block.kind == "proof" and title.startswith(block.name) else lead + " (" + title + ")"
        if block.kind == "algorithm":
            return [self._block(block, lead, self._algorithm(block))]
        body = node.nodelist[2:] if name == "restatable" else node.nodelist
        return [self._block(block, lead, self._nodes(body))]

    def _block(self, block: Block | None, lead: Markup, body: Iterable[Piece]) -> Piece:
        box = Markup('<div class="block" data-kind="{}"{}><p class="lead">{}</p>{}</div>')
        return Piece(box.format(block.kind if block else "", self._id(block), lead, _flow(body)), is_block=True)

    def _list(self, nodes: list[Node], tag: str) -> Markup:
        items = Markup()
        for start, item in _parted(nodes, "item"):
            label = self._line(_arguments(start)) if start else Markup()
            body = _flow([Piece(Markup("<b>{}</b> ").format(label) if label else label), *self._nodes(item)])
            if body:
                items += Markup("<li{}>{}</li>").format(Markup(' class="labelled"') if label else "", body)
        return Markup("<{0}>{1}</{0}>").format(tag, items)

    def _table(self, nodes: list[Node]) -> Markup:
        rows = Markup()
        for _, row in _parted(nodes, "\\"):
            cells = [self._line(cell) for _, cell in _parted(row, "&")]
            if any(cell.strip() for cell in cells):
                rows += Markup("<tr>{}</tr>").format(Markup().join(map(Markup("<td>{}</td>").format, cells)))
        return Markup('<div class="scrolls"><table>{}</table></div>').format(rows)

    def _algorithm(self, block: Block) -> Iterator[Piece]:
        """Its lines as the reader has them, which knows the commands of each package for algorithms."""
        depth = 0
        for line in (each for each in self.source.paragraphs if _is_line_of(each, block)):
            first = line.parts[0].text if isinstance(line.parts[0], Words) and line.block is block else ""
            depth = max(depth - bool(_CLOSES.match(first)), 0)
            html = Markup('<p class="{}" style="--depth:{}">{}</p>')
            kind = "statement" if line.block is block else "caption"
            yield Piece(html.format(kind, depth, self.formulas.parts(line.parts)), is_block=True)
            depth += bool(_OPENS.match(first))


def _is_line_of(paragraph: Paragraph, algorithm: Block) -> bool:
    block: Block | None = paragraph.block
    while block and block is not algorithm:
        block = block.parent
    return block is not None and paragraph.parts[0] not in algorithm.title


def _context(text: str) -> Any:
    """The arguments of the commands and environments, as far as pylatexenc does not know them."""
    commands = set(re.findall(r"\\([A-Za-z]+)", text))
    takes = dict.fromkeys((*_STYLES, "label"), "{") | {"texorpdfstring": "{{", "hyperref": "[{"}
    takes |= dict.fromkeys((*_HEADING_TAGS, *_ASIDES), "*[{")
    takes |= {name: "*[[{" for name in commands if re.fullmatch(f"{REFERENCE_COMMAND}|{CITATION_COMMAND}", name)}
    takes |= {name: "*[" + "{" * number for name, number in vocabulary.HIDDEN_ARGUMENTS.items()}
    takes |= {match["command"].rstrip("*"): "*[{[{[" for match in theorems.DECLARATION.finditer(text)}
    environments = [
        EnvironmentSpec(name, takes.get(f"begin{{{name}}}", "[").lstrip("*"))
        for name in set(re.findall(r"\\begin\s*\{([^{}]+)\}", text))
    ]
    context = latexwalker.get_default_latex_context_db()
    macros = [MacroSpec(name, arguments) for name, arguments in takes.items()]
    context.add_context_category("prose", macros=macros, environments=environments, prepend=True)
    return context


def _arguments(node: Node) -> list[Node]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


def _parted(nodes: list[Node], separator: str) -> list[tuple[Node, list[Node]]]:
    """The stretches between separators, each with the separator before it."""
    parts: list[tuple[Node, list[Node]]] = [(None, [])]
    for node in nodes:
        if separator in (getattr(node, "macroname", None), getattr(node, "specials_chars", None)):
            parts.append((node, []))
        else:
            parts[-1][1].append(node)
    return parts


def _styled(tag: str, pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece if piece.is_block else Piece(Markup("<{0}>{1}</{0}>").format(tag, piece.html))


def _flow(pieces: Iterable[Piece]) -> Markup:
    """What stands between two blocks is a paragraph."""
    parts = []
    for is_block, run in groupby(pieces, key=lambda piece: piece.is_block):
        html = Markup().join(piece.html for piece in run)
        if html.replace(Markup("<br>"), "").strip():
            parts.append(html if is_block else Markup("<p>{}</p>").format(html.strip()))
    return Markup("\n").join(parts)
