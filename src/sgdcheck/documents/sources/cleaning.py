"""Turn raw spans into clean text: no comments or quote marks, macros expanded, Unicode spelled as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import limits, tokens
from .definitions import DEFINER
from .macros import Macros
from .scanner import Scanner, Span
from .text import Page, Place, Refused, Text, Token
from .unicode import plain_spaces

_DEFINITION_OR_COMMENT = re.compile(rf"({DEFINER})|\\.|%[^\n]*|<!--.*?(?:-->|\Z)", re.DOTALL)
_QUOTE_MARKS = re.compile(r"(?:[ \t]*(?:[-*+] |\d+[.)] )?[ \t]*>){1,20}")
_COLUMN_COUNT = re.compile(r"\s*\{[^{}]*\}")
_OPENING = ("{", "(", "[", r"\{")
_CLOSING = ("}", ")", "]", r"\}")


def formula_text(scanner: Scanner, span: Span) -> Text:
    """The text of a formula. Definitions in it are recorded and taken out."""
    page = scanner.page
    raw = _without_definitions(scanner, span, _raw(scanner, span))
    if len(raw.strip()) > limits.FORMULA_CHARACTERS:
        message = f"the formula is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters; split it"
        raise Refused(message, page.place(span.outer[0]))
    if re.match(r"\\begin\{(alignat|IEEEeqnarray)", span.opener) and (columns := _COLUMN_COUNT.match(raw)):
        raw = " " * columns.end() + raw[columns.end() :]
    found = list(tokens.tokenize(raw, tokens.LATEX if scanner.latex else tokens.MARKDOWN))
    if span.opener.startswith("\\\\"):
        found = list(_undouble(found))
    placed = [Token(text, page.place(span.start + offset)) for text, offset in found]
    expanded = scanner.macros.expand(_without_blank_runs(placed))
    if span.start == span.outer[0] and span.opener != "math":  # a macro supplied the delimiters
        expanded = _without_delimiters(expanded)
    _check_nesting(expanded)
    return Text.of(expanded, page.place(span.outer[0]))


def declaration_lines(scanner: Scanner, span: Span) -> Iterator[list[Token]]:
    """The lines of a block of declarations, not yet expanded."""
    raw = _without_definitions(scanner, span, _raw(scanner, span))
    for line in re.finditer(r"[^\n]+", raw):
        yield line_tokens(scanner.page, span.start + line.start(), line[0])


def line_tokens(page: Page, start: int, line: str) -> list[Token]:
    if len(line) > limits.FORMULA_CHARACTERS:
        message = f"the declaration is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters"
        raise Refused(message, page.place(start))
    found = tokens.tokenize(plain_spaces(line), tokens.DECLARATION)
    return [Token(text, page.place(start + offset)) for text, offset in found]


def declaration_text(line: list[Token], macros: Macros) -> Text:
    expanded = macros.expand(line)
    _check_nesting(expanded)
    return Text.of(expanded, line[0].place if line else Place(1, 1))


def _raw(scanner: Scanner, span: Span) -> str:
    """The span's text, with the marks of the block quote that it stands in made blank."""
    raw = scanner.text[span.start : span.end]
    if scanner.latex or "\n" not in raw:
        return raw
    fenced = span.opener == "math"
    opening_line = scanner.page.place(span.outer[0]).line - (2 if fenced else 1)
    marks = _QUOTE_MARKS.match(scanner.text, scanner.page.offset(opening_line))
    if marks is None:
        return raw
    # No deeper than the opening line: a further ">" is a relation.
    line_start = r"(?m:^)" if fenced else r"(?<=\n)"
    return re.sub(rf"{line_start}(?:[ \t]*>){{1,{marks[0].count('>')}}}", lambda match: " " * len(match[0]), raw)


def _without_definitions(scanner: Scanner, span: Span, raw: str) -> str:
    pieces = []
    done = 0
    for match in _DEFINITION_OR_COMMENT.finditer(raw):
        if match[1] and match.start() >= done:
            end = min(scanner.define(span.start + match.start()) - span.start, len(raw))
            if end > match.end():
                pieces += [raw[done : match.start()], " " * (end - match.start())]
                done = end
    return "".join([*pieces, raw[done:]])


def _without_blank_runs(found: list[Token]) -> list[Token]:
    kept: list[Token] = []
    for token in found:
        if not (token.text == " " and kept and kept[-1].text.isspace()):
            kept.append(token)
    return kept


def _undouble(found: list[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Between `\\\\[` and `\\\\]` Markdown eats one backslash of each pair, so read them as it leaves them."""
    characters = [(character, offset) for text, offset in found for character in text]
    text = "".join(character for character, _ in characters)
    for match in re.finditer(r"\\\\\\\\|\\{1,2}(?:[A-Za-z]+|[^\s\\])|\\\\|.", text, re.DOTALL):
        token = match[0]
        yield token if token == "\\\\" else token.replace("\\\\", "\\"), characters[match.start()][1]


def _without_delimiters(found: list[Token]) -> list[Token]:
    texts = [token.text for token in found]
    if texts[0] == r"\begin":
        return found[texts.index("}") + 1 : max((k for k, text in enumerate(texts) if text == r"\end"), default=None)]
    return [token for token in found if token.text not in (r"\[", r"\]", "$")]


def _check_nesting(found: list[Token]) -> None:
    depth = 0
    for token in found:
        depth = max(depth + (token.text in _OPENING) - (token.text in _CLOSING), 0)
        if depth > limits.NESTING:
            raise Refused(f"brackets nest deeper than the limit of {limits.NESTING}", token.place)
