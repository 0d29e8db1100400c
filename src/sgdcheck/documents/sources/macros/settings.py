"""Read the macro tables of MathJax, KaTeX and MyST. A configuration is read and never run."""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml

from sgdcheck.documents.sources.macros.definitions import Definition, Macro, body_tokens, mandatory
from sgdcheck.documents.sources.macros.table import Macros
from sgdcheck.documents.sources.text import Place

_TABLE = re.compile(r"""\b[Mm]acros["']?\]?\s*[:=]\s*\{""")
_COMPUTED = re.compile(r"""\b[Mm]acros(?:["']?\]?\s*[:=]\s*[\w$]|(?:\.\w+|\[[^\]\n]*\])\s*=)""")
_SCRIPT_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z)|\#[^\n]*)
    | (?P<raw>r|String\.raw)?(?P<quote>["'`])(?P<string>(?:\\.|[^\\])*?)(?:(?P=quote)|\Z) | \w+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_HEADER_KEYS = ("include-in-header", "include-before-body", "in_header", "before_body")


def define_tables(script: str, macros: Macros, place: Place) -> None:
    """Record the entries of each `macros: {...}` in JavaScript, JSON or Python."""
    position = 0
    is_computed = bool(_COMPUTED.search(script)) and bool(re.search("mathjax|katex", script, re.IGNORECASE))
    while table := _TABLE.search(script, position):
        entries, position = _entries(script, table.end())
        for entry in filter(None, entries):
            if len(entry) > 2 and entry[1][0] == ":":
                macros.define(_definition(_text(entry[0]), _literals(entry[2:])), place)
            else:
                is_computed = True
    if is_computed:
        macros.withdraw_defaults(f"may be defined by the script at {place.address}, which is not run")


def _entries(script: str, start: int) -> tuple[list[list[re.Match[str]]], int]:
    """The tokens of each entry of a table, and where the table ends."""
    entries: list[list[re.Match[str]]] = [[]]
    depth = 0
    for token in _SCRIPT_TOKEN.finditer(script, start):
        depth += (token[0] in ("{", "[", "(")) - (token[0] in ("}", "]", ")"))
        if depth < 0:
            return entries, token.end()
        if token[0] == "," and depth == 0:
            entries.append([])
        elif not token["comment"]:
            entries[-1].append(token)
    return entries, len(script)


def _text(token: re.Match[str]) -> str:
    if token["string"] is None:
        return token[0]
    return token["string"] if token["raw"] else re.sub(r"""\\([\\"'`])""", r"\1", token["string"])


def _literals(value: list[re.Match[str]]) -> list[str] | None:
    """The items of `"body"` or `["body", 1, "default"]`; None for anything that would have to be computed."""
    items = value[1:-1] if value[0][0] == "[" and value[-1][0] == "]" else value
    are_literal = all(item["string"] is not None or item[0].isdigit() for item in items[::2])
    if not are_literal or any(comma[0] != "," for comma in items[1::2]):
        return None
    return [_text(item) for item in items[::2]]


def _definition(name: str, value: object) -> Definition:
    macro: Macro | None
    match value:
        case str(body) | [str(body)] | {"macro": str(body)}:
            arity = max(map(int, re.findall(r"#([1-9])", body)), default=0)
            macro = Macro(body_tokens(body), mandatory(arity))
        case [str(body), str(count)] if re.fullmatch("[0-9]", count):
            macro = Macro(body_tokens(body), mandatory(int(count)))
        case [str(body), str(count), str(default)] if re.fullmatch("[0-9]", count):
            macro = Macro(body_tokens(body), mandatory(int(count), default))
        case _:
            macro = None
    return Definition("\\" + name.lstrip("\\"), macro)


class Settings:
    """Front matter, or a file such as `myst.yml`."""

    def __init__(self, text: str) -> None:
        """Raises `ValueError` if the text is not YAML."""
        try:
            self.tree = yaml.load(text, yaml.BaseLoader)  # builds strings, lists and tables, and nothing else
        except (yaml.YAMLError, RecursionError) as error:
            raise ValueError(str(error)) from None

    def definitions(self) -> Iterator[Definition]:
        for key, table in self._items():
            for name, value in table.items() if isinstance(table, dict) else ():
                if key in ("macros", "Macros") or (key == "math" and name.startswith("\\")):
                    yield _definition(name, value)

    def headers(self) -> Iterator[str]:
        """The files that Quarto or R Markdown puts before the text."""
        for key, value in self._items():
            for item in (value if isinstance(value, list) else [value]) if key in _HEADER_KEYS else ():
                name = item.get("file") if isinstance(item, dict) else item
                if isinstance(name, str):
                    yield name

    def _items(self) -> Iterator[tuple[str, object]]:
        """Each key at any depth, with its value. A table that has aliases is visited once."""
        tables, visited = [self.tree], set()
        for table in tables:
            if isinstance(table, dict) and id(table) not in visited:
                visited.add(id(table))
                yield from table.items()
                tables += table.values()
