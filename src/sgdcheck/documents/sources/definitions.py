"""Read macro definitions: `\\newcommand`, `\\def`, `\\let` and their relatives."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .tokens import split, tokenize

DEFINER = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|[gex]?def|let|DeclareMathOperator"
    r"|DeclarePairedDelimiterX?|(?:New|Renew|Provide|Declare)DocumentCommand|(?:re)?newenvironment)(?![A-Za-z])"
)

_GAP = r"(?:\s|%[^\n]*+)*+"
_NAME = r"\\[A-Za-z@]++|\\[^A-Za-z\s]"
_HEAD = re.compile(rf"\\(\w+)\*?{_GAP}(?:\{{\s*({_NAME}|[A-Za-z]+\*?)\s*\}}|({_NAME}))")
_OPTION = re.compile(rf"{_GAP}\[([^\]\n]{{0,200}})\]")
_GROUP_START = re.compile(rf"{_GAP}(\{{|{_NAME}|[^\s}}])")
_LET_TARGET = re.compile(rf"\s*=?\s*({_NAME}|\S)")
_PARAMETER_TEXT = re.compile(r"[^{}\n]{0,100}(?=\s*\{)")
_SCRIPT_TABLE = re.compile(r"""\b[Mm]acros["']?\s*:\s*\{""")
_SCRIPT_ENTRY = re.compile(
    r"""(?:[\s,]|//[^\n]*+)*+ ["']?\\*(?P<name>[A-Za-z]+)["']? \s*:\s* \[?\s*
    (?P<quote>["'])(?P<body>(?:\\.|[^\\\n])*?)(?P=quote)
    (?:\s*,\s*(?P<arity>\d))? (?:\s*,\s*["'](?P<default>[^"'\n]*)["'](?=\s*\]))? \s*\]?""",
    re.VERBOSE,
)
_BRACE = re.compile(r"\\.|%[^\n]*|[{}]", re.DOTALL)


@dataclass(frozen=True)
class Macro:
    """What a control sequence stands for. `#1` in the body is one token."""

    body: tuple[str, ...]
    arity: int = 0
    default: tuple[str, ...] | None = None  # makes the first argument optional
    delimiters: tuple[tuple[str, ...], ...] = ()  # of a \def: what comes before #1, and after each argument
    sized: bool = False  # a paired delimiter, which may be followed by * or [\big]
    final: bool = False  # made by \let from a built-in, whose later redefinition must not reach it


@dataclass(frozen=True)
class Definition:
    name: str
    meaning: Macro | str  # a string names the token that \let copies
    weak: bool = False  # \providecommand yields to an earlier definition


class Unclosed(ValueError):
    """A brace that is never closed."""


def read_definitions(text: str, start: int) -> tuple[list[Definition], int]:
    """What the defining command at `start` defines, and where it ends. A form not understood defines nothing."""
    head = _HEAD.match(text, start)
    if head is None:
        return [], start + 1
    command, name = head[1], head[2] or head[3]
    cursor = Cursor(text, head.end())
    if command.endswith("environment"):
        begin = _new_command(cursor)
        end = Macro(body_tokens(cursor.group()))
        return [Definition(rf"\begin{{{name}}}", begin), Definition(rf"\end{{{name}}}", end)], cursor.position
    meaning = _meaning(command, cursor)
    if meaning is None or not name.startswith("\\"):
        return [], cursor.position
    return [Definition(name, meaning, weak=command.lower().startswith("provide"))], cursor.position


def mathjax_definitions(html: str) -> list[Definition]:
    """The `macros: {...}` table of a MathJax or KaTeX configuration, which is read and never run."""
    found = []
    for table in _SCRIPT_TABLE.finditer(html):
        position = table.end()
        while entry := _SCRIPT_ENTRY.match(html, position):
            body = body_tokens(re.sub(r"\\(.)", r"\1", entry["body"]))
            arity = max((int(token[1]) for token in body if re.fullmatch("#[1-9]", token)), default=0)
            default = None if entry["default"] is None else body_tokens(re.sub(r"\\(.)", r"\1", entry["default"]))
            found.append(Definition("\\" + entry["name"], Macro(body, int(entry["arity"] or arity), default)))
            position = entry.end()
    return found


class Cursor:
    """Reads the arguments of a command from raw text."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position

    def take(self, pattern: re.Pattern[str], group: int = 1) -> str | None:
        match = pattern.match(self.text, self.position)
        if match is None:
            return None
        self.position = match.end()
        return match[group]

    def option(self) -> str | None:
        return self.take(_OPTION)

    def group(self) -> str:
        """The inside of the next pair of braces, or else the next token."""
        first = self.take(_GROUP_START)
        if first != "{":
            return first or ""
        start, depth = self.position, 1
        for match in _BRACE.finditer(self.text, start):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if depth == 0:
                self.position = match.end()
                return self.text[start : match.start()]
        raise Unclosed


def _meaning(command: str, cursor: Cursor) -> Macro | str | None:
    if command == "let":
        return cursor.take(_LET_TARGET)
    if command.endswith("def"):
        return _def(cursor)
    if command == "DeclareMathOperator":
        name = cursor.group().strip()
        is_word = re.fullmatch(r"(?:[A-Za-z ]|\\[,;!])+", name)
        return Macro(body_tokens(rf"\operatorname{{{name}}}" if is_word else name))
    if command.startswith("DeclarePairedDelimiter"):
        return _paired_delimiter(cursor, has_body=command.endswith("X"))
    if command.endswith("DocumentCommand"):
        return _document_command(cursor)
    return _new_command(cursor)


def _arity(cursor: Cursor) -> int:
    count = (cursor.option() or "").strip()
    return int(count) if re.fullmatch("[0-9]", count) else 0


def _new_command(cursor: Cursor) -> Macro:
    arity = _arity(cursor)
    default = cursor.option() if arity else None
    return Macro(body_tokens(cursor.group()), arity, None if default is None else body_tokens(default))


def _def(cursor: Cursor) -> Macro | None:
    parameters = cursor.take(_PARAMETER_TEXT, 0)
    if parameters is None:
        return None
    delimiters = tuple(tuple(split(part.strip())) for part in re.split("#[1-9]", parameters))
    return Macro(body_tokens(cursor.group()), len(delimiters) - 1, delimiters=delimiters if any(delimiters) else ())


def _paired_delimiter(cursor: Cursor, has_body: bool) -> Macro:
    arity = _arity(cursor) if has_body else 1
    left, right = cursor.group(), cursor.group()
    inside = cursor.group() if has_body else "#1"
    return Macro(body_tokens(rf"\left{left} {inside} \right{right}"), arity, sized=True)


def _document_command(cursor: Cursor) -> Macro | None:
    """Only the signatures that `\\newcommand` could express."""
    signature = re.fullmatch(r"(?:O\{([^{}]*)\})?(m*)", "".join(cursor.group().split()))
    body = body_tokens(cursor.group())
    if signature is None:
        return None
    default = None if signature[1] is None else body_tokens(signature[1])
    return Macro(body, len(signature[2]) + (default is not None), default)


def body_tokens(text: str) -> tuple[str, ...]:
    tokens: list[str] = []
    for token, _ in tokenize(text.strip(" \n") if not text.endswith("\\ ") else text):
        if tokens and tokens[-1] == "#" and token in tuple("123456789"):
            tokens[-1] += token
        else:
            tokens.append(" " if token == "\n" else token)
    return tuple(tokens)
