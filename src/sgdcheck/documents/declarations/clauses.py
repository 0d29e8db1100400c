"""The parts of a line of declarations: types, and what follows `for` and `where`."""

from __future__ import annotations

import re
from difflib import get_close_matches
from typing import NamedTuple

from sgdcheck.documents.declarations.entries import TYPES, Clauses, Counts, Kind, Span
from sgdcheck.documents.declarations.table import SymbolTable
from sgdcheck.documents.sources import Text
from sgdcheck.documents.syntax.lexer import lex
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, key

_SYNONYMS = {"int": "integer", "scalar": "real", "number": "real", "gaussian": "normal"}
_DOTS = r"(?:\.\.\.?|\\[lc]?dots)"
_INDEX = re.compile(r"(\\[A-Za-z]+|[A-Za-z])'*")
_RANGE_ADVICE = "Write `for i = 1..N`, `for t = 1..` or `for u: vector(d)`."


class Stretch(NamedTuple):
    """A stretch of one line."""

    text: Text
    start: int
    end: int

    @property
    def string(self) -> str:
        return self.text.string[self.start : self.end].strip()

    @property
    def token(self) -> Token:
        """Its first word, to blame."""
        start = self.end - len(self.text.string[self.start : self.end].lstrip())
        return Token("text", (self.string.split() or [""])[0], self.text.place(start), start)

    def tokens(self, table: SymbolTable) -> Tokens:
        tokens = lex(self.text, self.start, self.end, table.words)
        if not tokens:
            raise Stop(self.token, "something is missing here")
        return tokens

    def group(self, match: re.Match[str], name: int | str) -> Stretch:
        """A group of a match on `string`."""
        return Stretch(self.text, self.token.offset + match.start(name), self.token.offset + match.end(name))

    def without(self, ending: str) -> Stretch:
        found = re.search(rf"(?:{ending}|\s){{1,9}}$", self.text.string[self.start : self.end])
        return self._replace(end=self.start + found.start()) if found else self

    def cut(self, separator: str) -> list[tuple[str, Stretch]]:
        """The stretches between separators that no bracket surrounds, each with the separator before it."""
        found, before, start, depth = [], "", self.start, 0
        pieces = re.compile(rf"(?P<cut>{separator})|\\[A-Za-z]+|\\[^{{}}]|[A-Za-z]+|.")
        for match in pieces.finditer(self.text.string, self.start, self.end):
            if match["cut"] is not None and depth == 0:
                found.append((before, Stretch(self.text, start, match.start())))
                before, start = match["cut"], match.end()
            depth = max(depth + (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}")), 0)
        return [*found, (before, Stretch(self.text, start, self.end))]

    def parts(self, separator: str) -> list[Stretch]:
        return [part for _, part in self.cut(separator)]


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, 1)
    return f"Did you mean `{close[0]}`?" if close else f"It must be one of: {', '.join(known)}."


def read_kind(table: SymbolTable, stretch: Stretch, counts: Counts) -> Kind:
    found = re.fullmatch(r"([A-Za-z]+)\s*(?:\((.*)\))?\.?", stretch.string)
    word = _SYNONYMS.get(found[1].lower(), found[1].lower()) if found else ""
    if found is None or word not in counts:
        raise Stop(stretch.token, f"`{stretch.string}` is not known here", suggestion(word, list(counts)))
    arguments = stretch.group(found, 2).parts(",") if found[2] else []
    if len(arguments) not in counts[word]:
        raise Stop(stretch.token, f"`{word}` takes {' or '.join(map(str, counts[word]))} argument(s)")
    sizes = tuple(argument.tokens(table) for argument in arguments)
    return Kind("function", sizes, stretch.token, False) if word == "nonsmooth" else Kind(word, sizes, stretch.token)


def read_clauses(table: SymbolTable, tails: list[tuple[str, Stretch]]) -> Clauses:
    """Each tail comes with the word before it, `for` or `where`."""
    spans: list[Span] = []
    types: list[tuple[str, Kind]] = []
    where = [tail.tokens(table) for word, tail in tails if word == "where"]
    for tail in (tail for word, tail in tails if word != "where"):
        names: list[Stretch] = []
        for part in _with_ranges_whole(tail.parts(r"[,;]|and(?![A-Za-z])")):
            (_, name), *rest = part.cut(r":|=|<|>|\\(?:[gl]eq?|neq?|in)(?![A-Za-z])")
            names.append(name)
            if not rest:
                continue
            sign, value = rest[0]
            if sign == ":":
                kind = read_kind(table, part._replace(start=value.start), TYPES)
                types += [(key(each.tokens(table)), kind) for each in names]
            elif len(rest) == 1 and (ends := _ends(table, names, sign, value)):
                spans += [Span(each.string, *ends, each.token) for each in names]
            elif sign == r"\in" and (points := _points_of(table, value)):
                types += [(key(each.tokens(table)), points) for each in names]
                where.append(part._replace(start=names[0].start).tokens(table))
            elif sign == "=":
                raise Stop(part.token, "this range is not understood", _RANGE_ADVICE)
            else:
                where.append(part._replace(start=names[0].start).tokens(table))
            names = []
        for name in names:  # `for all t` says nothing, where t is an index
            if not table.index_letters[name.string]:
                raise Stop(name.token, f"`{name.string}` needs a range or a type", _RANGE_ADVICE)
    return Clauses(tuple(spans), tuple(types), tuple(where))


def _points_of(table: SymbolTable, name: Stretch) -> Kind | None:
    """The type of the members of a declared convex set."""
    tokens = name.tokens(table)
    kinds = (entry.kind for entry in table.named(tokens[0].text) if entry.pattern.name == key(tokens))
    return next((kind._replace(word="vector") for kind in kinds if kind and kind.word == "set"), None)


def _with_ranges_whole(parts: list[Stretch]) -> list[Stretch]:
    r"""Undo the cuts at the commas of `i = 1, \dots, N`."""
    joined = parts[:1]
    for part in parts[1:]:
        last = joined[-1].string
        is_end = re.search(rf",\s*{_DOTS}$", last) and not re.search("[=:]", part.string)
        if "=" in last and (is_end or re.fullmatch(rf"{_DOTS}|\d+", part.string)):
            joined[-1] = joined[-1]._replace(end=part.end)
        else:
            joined.append(part)
    return joined


def _ends(table: SymbolTable, names: list[Stretch], sign: str, value: Stretch) -> tuple[Tokens, Tokens] | None:
    r"""The ends of `= 1..N`, `\ge 1` or `\in [N]`. The second is empty if there is none."""
    if not all(_INDEX.fullmatch(name.string) and (sign == "=" or table.is_integer(name.string)) for name in names):
        return None
    if sign.startswith(r"\ge"):
        return value.tokens(table), ()
    if sign == r"\in" and (found := re.fullmatch(r"\[([^,]*)\]", value.string)):
        return (Token("number", "1", value.token.place, value.start),), value.group(found, 1).tokens(table)
    if sign == r"\in" and (found := re.fullmatch(r"\\\{(.*)\\\}", value.string)):
        sign, value = "=", value.group(found, 1)
    ends = value.parts(rf",?\s*{_DOTS}\s*,?")
    if sign != "=" or len(ends) != 2:
        return None
    shown = [part.string for part in ends[0].parts(",")]
    if shown[1:] and not (shown[0].isdecimal() and shown == [str(int(shown[0][:9]) + n) for n in range(len(shown))]):
        return None
    high = () if ends[1].string in ("", r"\infty") else ends[1].tokens(table)
    return ends[0].parts(",")[0].tokens(table), high
