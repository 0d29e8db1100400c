"""The grammar of a line of declarations."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.documents.declarations.clauses import Stretch, read_clauses, read_kind, suggestion
from sgdcheck.documents.elaborate.declared import FUNCTIONS, LAWS, TYPES, Counts
from sgdcheck.documents.elaborate.patterns import Pattern, pattern_of
from sgdcheck.documents.elaborate.scope import Assumption, Clauses, Entry, Kind, Scope
from sgdcheck.documents.sources import Text
from sgdcheck.documents.syntax import vocabulary
from sgdcheck.documents.syntax.parser import has_relation, parse
from sgdcheck.documents.syntax.tokens import Stop, Tokens, flatten, split

KEYWORDS = ["let", "draw", "define", "assume", "given", "skip", "erratum", "read", "from"]
_CLAUSE = r"(?:for(?: all| every| each)?|where|given\s+the\s+past|\\forall)(?![A-Za-z])"
_PROPERTY = re.compile(
    r"(?P<constant>.+?)\s*-\s*(?P<sized>smooth|strongly[ -]convex|lipschitz)"
    r"|(?P<plain>convex|positive[ -](?:semi-?)?definite|psd|invertible|symmetric|convergent)",
    re.IGNORECASE,
)
_ANCHOR = re.compile(r'(?:cell (?P<cell>\d{1,9}))?,? ?(?:line (?P<line>\d{1,9}))?|"(?P<words>[^"]*\S[^"]*)"', re.ASCII)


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


Line: TypeAlias = Entry | Assumption | Given | Skip | Erratum | PowerAfterMean | Part


def keyword_of(line: Text) -> str:
    word = re.match(r"[A-Za-z]+", line.string)
    return word[0].lower() if word else ""


def read_line(text: Text, scope: Scope) -> list[Line]:
    """What one line declares. Its formulas are parsed now, and given their meaning when they are used."""
    whole = Stretch(text, 0, len(text.string))
    keyword = keyword_of(text)
    if keyword not in KEYWORDS:
        raise Stop(whole.token, "this is not a declaration", suggestion(keyword, KEYWORDS))
    rest = whole._replace(start=len(keyword))
    if keyword in ("skip", "erratum", "read", "from"):
        return [_directive(keyword, rest)]
    (_, main), *tails = rest.without(";").cut(_CLAUSE)
    main = main.without(r"(?<!\\),|\\quad|(?<!right)\.")
    is_oracle = any(word.startswith("given") for word, _ in tails)
    clauses = read_clauses(scope, [(word, tail) for word, tail in tails if tail.string or not word.startswith("given")])
    if is_oracle and keyword != "draw":
        raise Stop(rest.token, "only a `draw` can be given the past")
    if keyword == "define":
        return [_definition(scope, main, clauses)]
    if keyword in ("assume", "given"):
        assumption = _assumption(scope, main, clauses)
        return [assumption if keyword == "assume" else Given(assumption)]
    if clauses.where:
        raise Stop(clauses.where[0][0], "a range is written `for i = 1..N`", "State a condition with `assume`.")
    return [*_lets(scope, main, clauses)] if keyword == "let" else [*_draws(scope, main, clauses, is_oracle)]


def _directive(keyword: str, rest: Stretch) -> Line:
    words = " ".join(rest.string.split())
    if keyword == "from":
        ends = re.fullmatch(r'((?:"[^"]*"|[^"])+?)(?: to (.+))?', words)
        start, end = ends.groups() if ends else ("", None)
        return Part(_anchor(start, rest), _anchor(end, rest) if end else None)
    if keyword == "read":
        if not (side := re.fullmatch(r".*\^.* as (outside|inside)", words)):
            raise Stop(rest.token, "this is not understood", "Write `read E(X)^2 as outside`, or `as inside`.")
        return PowerAfterMean("outside" if side[1] == "outside" else "inside")
    if not re.fullmatch(r'(".*")?', words):
        raise Stop(rest.token, f"a remark after `{keyword}` needs double quotes around it")
    return Skip() if keyword == "skip" else Erratum(words[1:-1])


def _anchor(words: str, line: Stretch) -> Anchor:
    found = _ANCHOR.fullmatch(words)
    if found is None or not any(found.groups()):
        advice = 'Write `from line 30`, `from line 26 to line 29`, `from cell 3` or `from "Some words"`.'
        raise Stop(line.token, "this place is not understood", advice)
    cell, number = (int(found[name]) if found[name] else None for name in ("cell", "line"))
    return Anchor(cell, number, found["words"])


def _pattern(scope: Scope, name: Stretch, is_index: Callable[[str, str], bool]) -> Pattern:
    word = re.match(r"[A-Za-z]{2,}", name.string)
    if word and word[0] not in vocabulary.FUNCTIONS:
        scope.words[word[0]] = None
    return pattern_of(name.tokens(scope), name.token, is_index)


def _typed(scope: Scope, main: Stretch, clauses: Clauses, counts: Counts) -> list[list[tuple[Pattern, Kind]]]:
    """`a, b: TYPE; c: TYPE`."""
    ranged = [span.variable for span in clauses.spans]
    groups = []
    for group in main.parts(";"):
        names, *kinds = group.parts(":")
        if len(kinds) != 1:
            raise Stop(group.token, "a colon and a type are needed", "Write it as `x, y: vector(d)`.")
        kind = read_kind(scope, kinds[0], counts)
        groups.append([(_pattern(scope, name, lambda letter, _: letter in ranged), kind) for name in names.parts(",")])
    _require_used(clauses, [pattern for group in groups for pattern, _ in group])
    return groups


def _lets(scope: Scope, main: Stretch, clauses: Clauses) -> list[Entry]:
    groups = _typed(scope, main, clauses, TYPES | FUNCTIONS)
    return [Entry("let", pattern, clauses, kind) for group in groups for pattern, kind in group]


def _draws(scope: Scope, main: Stretch, clauses: Clauses, is_oracle: bool) -> list[Entry]:
    """Semicolons join values into one draw. With commas alone, each is drawn independently."""
    groups = _typed(scope, main, clauses, TYPES | LAWS)
    found = tuple(pair for group in groups for pair in group)
    entries = []
    for pattern, kind in found:
        if pattern.parameters:
            raise Stop(pattern.head, "a draw takes no arguments", "Draw a `sample`, and `let` a function of it.")
        if len(groups) > 1 and (kind.word not in TYPES or pattern.indices != found[0][0].indices):
            raise Stop(kind.token, "values that are drawn together need types, and the same indices")
        drawn = found if len(groups) > 1 else ((pattern, kind),)
        entries.append(Entry("draw", pattern, clauses, kind, drawn=drawn, oracle=is_oracle))
    return entries


def _definition(scope: Scope, main: Stretch, clauses: Clauses) -> Entry:
    name, *rest = main.parts(r":?=|\\triangleq|\\coloneqq")
    if not rest:
        raise Stop(main.token, "a definition needs `=`", "Write it as `define H = ...`.")
    body = main._replace(start=rest[0].start).tokens(scope)
    parse(body, main.token).expression()
    pattern = _pattern(scope, name, index_test(scope, body, clauses))
    _require_used(clauses, [pattern])
    return Entry("define", pattern, clauses, body=body)


def _assumption(scope: Scope, main: Stretch, clauses: Clauses) -> Assumption:
    subject, *said = main.parts(r"(?:is|are)(?= )")
    if said:
        phrases = main._replace(start=said[0].start).parts(r",? and(?![A-Za-z])|,")
        return Assumption(main.token, subject.tokens(scope), clauses, tuple(_property(scope, each) for each in phrases))
    body = main.tokens(scope)
    for part in split(body, r"\implies"):
        parse(part, main.token)
    if not has_relation(body):
        raise Stop(main.token, "an assumption needs a relation, or `is` and a property")
    return Assumption(main.token, body, clauses)


def _property(scope: Scope, phrase: Stretch) -> tuple[str, Tokens]:
    found = _PROPERTY.fullmatch(phrase.string)
    if found is None:
        advice = r"A function may be convex, L-smooth, \mu-strongly convex or G-Lipschitz."
        raise Stop(phrase.token, f"the property `{phrase.string}` is not known", advice)
    word = (found["sized"] or found["plain"]).lower().replace("semi-", "semi").replace("-", " ")
    constant = phrase.group(found, "constant").tokens(scope) if found["constant"] else ()
    return "positive semidefinite" if word == "psd" else word, constant


def _require_used(clauses: Clauses, patterns: list[Pattern]) -> None:
    used = {piece.variable for pattern in patterns for piece in pattern.indices}
    used.update(name for pattern in patterns for name in pattern.parameters)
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
        if mark == "_":
            return scope.is_integer(letter)
        return not scope.named(letter) and (mark == "^()" or scope.index_letters[letter] > 0)

    return is_index
