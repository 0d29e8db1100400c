"""Turn raw spans into clean text: no comments or quote marks, macros expanded, Unicode spelled as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from sgdcheck.documents.sources import limits, tokens
from sgdcheck.documents.sources.macros import expansion
from sgdcheck.documents.sources.macros.definitions import DEFINER, Cursor, Unclosed, read_definitions
from sgdcheck.documents.sources.macros.table import Macros
from sgdcheck.documents.sources.scanning.spans import Span
from sgdcheck.documents.sources.text import Page, Place, Refused, Text, Token
from sgdcheck.documents.sources.unicode import plain_spaces

_QUOTE_MARKS = re.compile(r"(?:[ \t]*(?:[-*+] |\d+[.)] )?[ \t]*>){1,20}")
_HAS_COLUMNS = re.compile(r"\\begin\{(?:x*align(?:ed)?at|IEEEeqnarray|empheq)")
_BOX_OPTION = re.compile(r"\s*(?:(?:inner)?box\s*=[^,]*)?")
_OPENING = ("{", "(", "[", r"\{")
_CLOSING = ("}", ")", "]", r"\}")


def formula_text(span: Span, macros: Macros, latex: bool) -> Text:
    """The text of a formula. Definitions in it are recorded and taken out."""
    start, end = span.page.place(span.outer[0]), span.page.place(span.end)
    raw = _raw(span, latex)
    too_long = f"the formula is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters; split it"
    if len(raw.strip()) > limits.FORMULA_CHARACTERS and not DEFINER.search(raw):
        raise Refused(too_long, start)
    before = span.before
    if _HAS_COLUMNS.match(span.opener):
        whole = _without_columns(before + raw, start)
        before, raw = whole[: len(before)], whole[len(before) :]
    written = [*_supplied(before, start), *_tokens(raw, span, macros, latex), *_supplied(span.after, end)]
    expanded = _without_blank_runs(expansion.expand(_without_blank_runs(written), macros, latex))
    if len(expanded) > limits.FORMULA_CHARACTERS:
        raise Refused(too_long, start)
    _check_nesting(expanded)
    return Text.of(expanded, start)


def _without_columns(raw: str, place: Place) -> str:
    """Blank out the argument that lays out an environment. Of the options of `empheq`, only a box says nothing."""
    cursor = Cursor(raw, 0)
    option = cursor.option() or ""
    if not (_BOX_OPTION.fullmatch(option) or option in ("t", "b", "c")):
        raise Refused("the options of this environment may add to the formula, and are not read", place)
    with suppress(Unclosed):
        if raw[cursor.position :].lstrip().startswith("{"):
            cursor.group()
    return " " * cursor.position + raw[cursor.position :]


def _supplied(text: str, place: Place) -> list[Token]:
    return [Token(token, place) for token, _ in tokens.tokenize(text)]


def _tokens(raw: str, span: Span, macros: Macros, latex: bool) -> Iterator[Token]:
    """A sign such as `≤` means itself, whatever `\\le` is made to mean, unless the sign itself is defined."""
    pieces = list(tokens.tokenize(raw, tokens.LATEX if latex else tokens.MARKDOWN))
    pieces = pieces if latex or span.opener.startswith("\\\\") else _with_escaped_delimiters(pieces, raw)
    defined_at = None
    for text, offset in _undouble(pieces) if span.opener.startswith("\\\\") else pieces:
        character, place = raw[offset], span.page.place(span.start + offset)
        if character.isascii() or character not in macros.defined:
            yield Token(text, place, final=not character.isascii())
        elif offset != defined_at:
            defined_at = offset
            yield Token(character, place)


def declaration_lines(span: Span, macros: Macros, latex: bool) -> Iterator[list[Token]]:
    """The lines of a block of declarations, not yet expanded."""
    raw = _without_definitions(_raw(span, latex), span, macros)
    for line in re.finditer(r"[^\n]+", raw):
        yield line_tokens(span.page, span.start + line.start(), line[0])


def line_tokens(page: Page, start: int, line: str) -> list[Token]:
    if len(line) > limits.FORMULA_CHARACTERS:
        message = f"the declaration is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters"
        raise Refused(message, page.place(start))
    found = tokens.tokenize(plain_spaces(line), tokens.DECLARATION)
    return [Token(text, page.place(start + offset)) for text, offset in found]


def declaration_text(line: list[Token], macros: Macros) -> Text:
    expanded = expansion.expand(line, macros)
    _check_nesting(expanded)
    return Text.of(expanded, line[0].place if line else Place(1, 1))


def _raw(span: Span, latex: bool) -> str:
    """The span's text, with the marks of the block quote that it stands in made blank."""
    raw, text = span.text, span.page.plain
    if latex or "\n" not in raw:
        return raw
    marks = _QUOTE_MARKS.match(text, text.rfind("\n", 0, span.outer[0]) + 1)
    if marks is None:
        return raw
    # No deeper than the opening line: a further ">" is a relation.
    return re.sub(rf"(?<=\n)(?:[ \t]*>){{1,{marks[0].count('>')}}}", lambda match: " " * len(match[0]), raw)


def _without_definitions(raw: str, span: Span, macros: Macros) -> str:
    """A definition among declarations replaces any earlier one, and no group ends it."""
    pieces, cursor, done = [], Cursor(raw, 0), 0
    for match in re.finditer(r"\\[A-Za-z]+|\\.|%[^\n]*", raw):
        if match.start() < done or not DEFINER.fullmatch(match[0]):
            continue
        cursor.position, place = match.end(), span.page.place(span.start + match.start())
        try:
            definitions = read_definitions(match[0], cursor)
        except Unclosed:
            raise Refused("a brace in this macro definition is never closed", place) from None
        if definitions:
            expansion.define(definitions, macros, place, latex=False, is_global=True)
            pieces += [raw[done : match.start()], " " * (cursor.position - match.start())]
            done = cursor.position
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


def _with_escaped_delimiters(found: list[tuple[str, int]], raw: str) -> list[tuple[str, int]]:
    r"""Where Markdown eats a backslash, authors type `\\|` and `\\{`. Only pairs show that no row ends there."""
    has_rows = r"\begin" in raw and r"\\\\" not in raw
    bars = raw.count(r"\\|")
    escaped = "|" if bars and bars % 2 == 0 and not has_rows and r"||" not in raw.replace(r"\\|", " ") else ""
    escaped += "{}" if raw.count(r"\\{") == raw.count(r"\\}") else ""
    kept: list[tuple[str, int]] = []
    for text, offset in found:
        if text in tuple(escaped) and kept and kept[-1][0] == "\\\\":
            kept[-1] = ("\\" + text, kept[-1][1])
        else:
            kept.append((text, offset))
    return kept


def _check_nesting(found: list[Token]) -> None:
    depth = 0
    for token in found:
        depth = max(depth + (token.text in _OPENING) - (token.text in _CLOSING), 0)
        if depth > limits.NESTING:
            raise Refused(f"brackets nest deeper than the limit of {limits.NESTING}", token.place)
