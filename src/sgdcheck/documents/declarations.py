"""The grammar of a line of declarations."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.documents.meaning.declared import LAWS, TYPES
from sgdcheck.documents.meaning.patterns import Pattern, pattern_of
from sgdcheck.documents.meaning.scope import Assumption, Clauses, Entry, Kind, Scope, Span
from sgdcheck.documents.sources import Text
from sgdcheck.documents.syntax.lexer import lex
from sgdcheck.documents.syntax.parser import parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, flatten, key, outermost, split
from sgdcheck.documents.syntax.vocabulary import FUNCTIONS

KEYWORDS = ("let", "draw", "define", "assume", "given", "skip", "erratum", "read", "from")
_SYNONYMS = {"int": "integer", "scalar": "real", "number": "real", "gaussian": "normal"}
_PROPERTY = re.compile(
    r"(?:(?P<constant>.+?)\s*-\s*(?P<sized>smooth|strongly[ -]convex|lipschitz)"
    r"|(?P<plain>convex|positive[ -](?:semi-?)?definite|psd|invertible|symmetric))\s*",
    re.IGNORECASE,
)
_PART = re.compile(r'(?:cell (\d{1,9}))?,? ?(?:line (\d{1,9}))?|"([^"]*\S[^"]*)"')


@dataclass(frozen=True)
class Given:
    assumption: Assumption


@dataclass(frozen=True)
class Skip:
    pass


@dataclass(frozen=True)
class Erratum:
    remark: str


@dataclass(frozen=True)
class PowerAfterMean:
    side: Literal["outside", "inside"]


class Anchor(NamedTuple):
    """A place in the document: a cell, a line, or the first occurrence of some words."""

    cell: int | None
    line: int | None
    words: str | None


@dataclass(frozen=True)
class Part:
    start: Anchor
    end: Anchor | None
    token: Token


Line: TypeAlias = Entry | Assumption | Given | Skip | Erratum | PowerAfterMean | Part


class _Stretch(NamedTuple):
    """A stretch of one line."""

    text: Text
    start: int
    end: int

    @property
    def string(self) -> str:
        return self.text.string[self.start : self.end].strip()

    @property
    def token(self) -> Token:
        start = self.start + len(raw := self.text.string[self.start : self.end]) - len(raw.lstrip())
        return Token("text", (self.string.split() or [""])[0], self.text.place(start), start)

    def cut(self, separator: str) -> list[tuple[str, _Stretch]]:
        """The stretches between separators that no bracket surrounds, each with the separator before it."""
        found, before, start, depth = [], "", self.start, 0
        pieces = re.compile(rf"(?P<cut>{separator})|\\[A-Za-z]+|\\.|[A-Za-z]+|.")
        for match in pieces.finditer(self.text.string, self.start, self.end):
            if match["cut"] is not None and depth == 0:
                found.append((before, _Stretch(self.text, start, match.start())))
                before, start = match["cut"], match.end()
            depth = max(depth + (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}")), 0)
        return [*found, (before, _Stretch(self.text, start, self.end))]

    def parts(self, separator: str) -> list[_Stretch]:
        return [part for _, part in self.cut(separator)]


def read_line(text: Text, scope: Scope) -> list[Line]:
    """What one line declares. Its formulas are parsed now, and given their meaning when they are used."""
    whole = _Stretch(text, 0, len(text.string.rstrip(" ;")))
    found = re.match(r"[A-Za-z]+", text.string)
    keyword = found[0].lower() if found else ""
    if keyword not in KEYWORDS:
        close = get_close_matches(keyword, KEYWORDS, 1)
        advice = f"Did you mean `{close[0]}`?" if close else f"A line starts with one of: {', '.join(KEYWORDS)}."
        raise Stop(whole.token, "this is not a declaration", advice)
    rest = whole._replace(start=len(keyword))
    if keyword in ("skip", "erratum", "read", "from"):
        return [_directive(keyword, rest)]
    return _Grammar(scope).declaration(keyword, rest)


def _directive(keyword: str, rest: _Stretch) -> Line:
    words = " ".join(rest.string.split())
    if keyword == "skip":
        if words and not re.fullmatch(r'"[^"]*"', words):
            raise Stop(rest.token, "`skip` stands alone, and applies to the next formula")
        return Skip()
    if keyword == "erratum":
        if not re.fullmatch(r'(".*")?', words):
            raise Stop(rest.token, "the remark of an erratum needs double quotes around it")
        return Erratum(words[1:-1])
    if keyword == "read":
        if not (side := re.fullmatch(r".*\^.* as (outside|inside)", words)):
            raise Stop(rest.token, "this is not understood", "Write `read E(X)^2 as outside`, or `as inside`.")
        return PowerAfterMean("outside" if side[1] == "outside" else "inside")
    ends = re.fullmatch(r'((?:"[^"]*"|[^"])+?)(?: to (.+))?', words)
    anchors = [_PART.fullmatch(end) for end in ends.groups() if end] if ends else [None]
    if not all(anchors):
        advice = 'Write `from line 30`, `from line 26 to line 29`, `from cell 3` or `from "Some words"`.'
        raise Stop(rest.token, "this place is not understood", advice)
    start, *end = (Anchor(*(int(n) if n else None for n in found.groups()[:2]), found[3]) for found in anchors if found)  # type: ignore[call-arg]
    return Part(start, end[0] if end else None, rest.token)


class _Grammar:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def tokens(self, stretch: _Stretch) -> Tokens:
        tokens = lex(stretch.text, stretch.start, stretch.end, self.scope.words)
        if not tokens:
            raise Stop(stretch.token, "something is missing here")
        return tokens

    def declaration(self, keyword: str, rest: _Stretch) -> list[Line]:
        (_, main), *tails = rest.cut(r"(?:for(?: all| every| each)?|where|given\s+the\s+past)(?![A-Za-z])|\\forall")
        while main.string.endswith((",", r"\quad")):
            main = main._replace(end=main.text.string.rindex("," if main.string[-1] == "," else "\\", 0, main.end))
        is_oracle = any(word.startswith("given") for word, _ in tails)
        clauses = self.clauses([(word, tail) for word, tail in tails if tail.string or not word.startswith("given")])
        if is_oracle and keyword != "draw":
            raise Stop(rest.token, "only a `draw` can be given the past")
        if keyword == "define":
            return [self.definition(main, clauses)]
        if keyword in ("let", "draw"):
            if clauses.where:
                raise Stop(clauses.where[0][0], "a range is written `for i = 1..N`", "State a condition with `assume`.")
            return [*self.lets(main, clauses)] if keyword == "let" else [*self.draws(main, clauses, is_oracle)]
        assumption = self.assumption(main, clauses)
        return [assumption if keyword == "assume" else Given(assumption)]

    def clauses(self, tails: list[tuple[str, _Stretch]]) -> Clauses:
        spans: list[Span] = []
        types: list[tuple[str, Kind]] = []
        where: list[Tokens] = []
        for word, tail in tails:
            if word == "where":
                where.append(self.tokens(tail))
                continue
            waiting: list[_Stretch] = []
            for part in _joined_ranges(tail.parts(r"[,;]|and(?![A-Za-z])")):
                name, *value = part.parts(r":|=|\\geq?(?![A-Za-z])|\\in(?![A-Za-z])")
                if not value and not re.search(r"[<>]|\\(ne|le)", part.string):
                    waiting.append(name)
                    continue
                sign = part.text.string[name.end : value[0].start] if len(value) == 1 else ""
                is_name = re.fullmatch(r"(\\[A-Za-z]+|[A-Za-z])'*", name.string)
                if sign == ":":
                    types += [(key(self.tokens(each)), self.kind(value[0], TYPES)) for each in (*waiting, name)]
                elif sign and is_name and (ends := _ends(sign, value[0])) and self.may_index(name.string, sign):
                    low, high = (self.tokens(end) if end.string else () for end in ends)
                    spans += [Span(each.string, low, high, each.token) for each in (*waiting, name)]
                elif sign == "=" or waiting:
                    raise Stop(part.token, "this range is not understood", "Write `i = 1..N`, or `t = 1..`.")
                else:
                    where.append(self.tokens(part))
                waiting = []
            if waiting and not all(self.scope.index_letters[each.string] for each in waiting):
                advice = "Write `for i = 1..N` or `for u: vector(d)`."
                raise Stop(waiting[0].token, f"`{waiting[0].string}` needs a range or a type", advice)
        return Clauses(tuple(spans), tuple(types), tuple(where))

    def may_index(self, name: str, sign: str) -> bool:
        return sign == "=" or all(entry.kind and entry.kind.word == "integer" for entry in self.scope.named(name))

    def kind(self, stretch: _Stretch, *tables: dict[str, int] | dict[str, tuple[int, ...]]) -> Kind:
        counts = {word: n if isinstance(n, tuple) else (n,) for table in tables for word, n in table.items()}
        found = re.fullmatch(r"([A-Za-z]+)\s*(\(.*\))?\.?", stretch.string)
        word = _SYNONYMS.get(found[1].lower(), found[1].lower()) if found else ""
        if found is None or word not in counts:
            close = get_close_matches(word, list(counts), 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"It must be one of: {', '.join(counts)}."
            raise Stop(stretch.token, f"`{stretch.string}` is not known here", advice)
        start = stretch.token.offset
        inside = _Stretch(stretch.text, start + found.start(2) + 1, start + found.end(2) - 1)
        arguments = tuple(map(self.tokens, inside.parts(","))) if found[2] else ()
        if len(arguments) not in counts[word]:
            raise Stop(stretch.token, f"`{word}` takes {' or '.join(map(str, counts[word]))} argument(s)")
        return Kind(word, arguments, stretch.token)

    def pattern(self, name: _Stretch, is_index: Callable[[str, str], bool]) -> Pattern:
        word = re.match(r"[A-Za-z]{2,}", name.string)
        if word and word[0] not in FUNCTIONS:
            self.scope.words[word[0]] = None
        return pattern_of(self.tokens(name), name.token, is_index)

    def typed(
        self, stretch: _Stretch, clauses: Clauses, *tables: dict[str, int] | dict[str, tuple[int, ...]]
    ) -> list[tuple[Pattern, Kind]]:
        """`a, b: TYPE`."""
        names, *kinds = stretch.parts(":")
        if len(kinds) != 1:
            raise Stop(stretch.token, "a colon and a type are needed", "Write it as `x, y: vector(d)`.")
        ranged = [span.variable for span in clauses.spans]
        kind = self.kind(kinds[0], *tables)
        return [(self.pattern(name, lambda letter, _: letter in ranged), kind) for name in names.parts(",")]

    def lets(self, main: _Stretch, clauses: Clauses) -> list[Entry]:
        found = [pair for part in main.parts(";") for pair in self.typed(part, clauses, TYPES, {"function": (1, 2, 3)})]
        _require_used(clauses, [pattern for pattern, _ in found])
        return [Entry("let", pattern, clauses, kind) for pattern, kind in found]

    def draws(self, main: _Stretch, clauses: Clauses, is_oracle: bool) -> list[Entry]:
        groups = [self.typed(part, clauses, TYPES, LAWS) for part in main.parts(";")]
        found = [pair for group in groups for pair in group]
        _require_used(clauses, [pattern for pattern, _ in found])
        for pattern, kind in found:
            if pattern.parameters:
                raise Stop(pattern.head, "a draw takes no arguments", "Draw a `sample`, and `let` a function of it.")
            if len(groups) > 1 and (kind.word not in TYPES or pattern.indices != found[0][0].indices):
                raise Stop(kind.token, "values that are drawn together need types, and the same indices")
        together = tuple(found) if len(groups) > 1 else None
        return [Entry("draw", *pair[:1], clauses, pair[1], (), together or (pair,), is_oracle) for pair in found]  # type: ignore[call-arg]

    def definition(self, main: _Stretch, clauses: Clauses) -> Entry:
        name, *rest = main.parts(r":?=|\\triangleq|\\coloneqq")
        if not rest:
            raise Stop(main.token, "a definition needs `=`", "Write it as `define H = ...`.")
        body = self.tokens(main._replace(start=rest[0].start))
        body = body[:-1] if body[-1].is_sign(".", ",") and len(body) > 1 else body
        parse(body, main.token).expression()
        pattern = self.pattern(name, index_test(self.scope, body, clauses))
        _require_used(clauses, [pattern])
        return Entry("define", pattern, clauses, body=body)

    def assumption(self, main: _Stretch, clauses: Clauses) -> Assumption:
        subject, *said = main.parts(r"(?:is|are)(?= )")
        if not said:
            body = self.tokens(main)
            body = body[:-1] if body[-1].is_sign(".") and len(body) > 1 else body
            for part in split(body, r"\implies"):
                parse(part, main.token)
            if not any(token.kind == "relation" for _, token in outermost(body)):
                raise Stop(main.token, "an assumption needs a relation, or `is` and a property")
            return Assumption(main.token, body, clauses)
        phrases = main._replace(start=said[0].start).parts(r",? and(?![A-Za-z])|,")
        return Assumption(main.token, self.tokens(subject), clauses, tuple(map(self.property, phrases)))

    def property(self, phrase: _Stretch) -> tuple[str, Tokens]:
        found = _PROPERTY.fullmatch(
            re.sub(r"( in .*|\.)$", "", phrase.string) if "convex in" in phrase.string else phrase.string.rstrip(".")
        )
        if found is None:
            advice = r"A function is convex, L-smooth, \mu-strongly convex or G-Lipschitz."
            raise Stop(phrase.token, f"the property `{phrase.string}` is not known", advice)
        word = (found["sized"] or found["plain"]).lower().replace("semi-", "semi").replace("-", " ")
        constant = _Stretch(phrase.text, phrase.token.offset, phrase.token.offset + found.end("constant"))
        return "positive semidefinite" if word == "psd" else word, self.tokens(constant) if found["constant"] else ()


def _joined_ranges(parts: list[_Stretch]) -> list[_Stretch]:
    r"""Undo the cuts in `i = 1, \dots, N`."""
    joined: list[_Stretch] = []
    for part in parts:
        after_dots = (
            bool(joined) and re.search(r",\s*(\\[lc]?dots|\.\.\.?)$", joined[-1].string) and "=" not in part.string
        )
        if (
            joined
            and "=" in joined[-1].string
            and (after_dots or re.fullmatch(r"\\[lc]?dots|\.\.\.?|\d+", part.string))
        ):
            joined[-1] = joined[-1]._replace(end=part.end)
        else:
            joined.append(part)
    return joined


def _ends(sign: str, value: _Stretch) -> tuple[_Stretch, _Stretch] | None:
    if sign.startswith(r"\ge"):
        return value, value._replace(start=value.end)
    low, *high = value.parts(r"(?:,\s*\d+\s*)*,?\s*(?:\.\.\.?|\\[lc]?dots)\s*,?")
    if sign != "=" or len(high) != 1 or not low.string:
        return None
    return low, value._replace(start=value.end) if high[0].string == r"\infty" else high[0]


def _require_used(clauses: Clauses, patterns: list[Pattern]) -> None:
    used = {
        name for pattern in patterns for name in (*pattern.parameters, *(piece.variable for piece in pattern.indices))
    }
    for span in clauses.spans:
        if span.variable not in used:
            raise Stop(span.token, f"`{span.variable}` is not an index of the name that is declared")


def index_test(scope: Scope, body: Tokens, clauses: Clauses) -> Callable[[str, str], bool]:
    """Which letters in a defined name are indices: those with a range, and integers that its formula uses."""
    ranged = [span.variable for span in clauses.spans]
    used = {token.text for token in flatten(body) if token.kind == "letter"}

    def is_index(letter: str, mark: str) -> bool:
        if letter in ranged or letter.rstrip("'") not in used or letter in dict(clauses.types):
            return letter in ranged
        entries = scope.named(letter)
        if mark == "_":
            return all(entry.keyword == "let" and entry.kind and entry.kind.word == "integer" for entry in entries)
        return not entries and (mark == "^()" or scope.index_letters[letter] > 0)

    return is_index
