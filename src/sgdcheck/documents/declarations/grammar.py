"""The grammar of a line of declarations."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.documents.declarations.clauses import Stretch, read_clauses, read_kind, suggestion
from sgdcheck.documents.declarations.entries import (
    EVENTS,
    FUNCTIONS,
    LAWS,
    SETS,
    TYPES,
    Assumption,
    Clauses,
    Counts,
    Entry,
    Kind,
    Purpose,
)
from sgdcheck.documents.declarations.patterns import Pattern, pattern_of
from sgdcheck.documents.declarations.table import SymbolTable
from sgdcheck.documents.document import Basis, Fact, Role, place_of
from sgdcheck.documents.sources import Text
from sgdcheck.documents.syntax import vocabulary
from sgdcheck.documents.syntax.groups import increment
from sgdcheck.documents.syntax.parser import has_relation, parse
from sgdcheck.documents.syntax.tokens import Stop, Tokens, flatten, split

HINTS = ("have", "induct", "cite", "use")
KEYWORDS = ["let", "draw", "define", "assume", "given", "skip", "erratum", "read", "draft", "from", "with", *HINTS]
_PHRASES: dict[Purpose, tuple[str, str]] = {
    "with": (r"probability at least (?P<body>.+?)(?: (?P<label>at once))?", r"with probability at least 1 - \delta"),
    "induct": (r"on (?P<body>.+)(?P<label>)", "induct on t"),
    "cite": (r'"(?P<label>[^"]+)"(?: with (?P<body>.+))?', 'cite "Markov" with X, t'),
    "use": (r"line (?P<label>[0-9]{1,9})(?: with (?P<body>.+))?", "use line 12 with x = x_t"),
}
"""What follows each of these keywords, and an example."""
_ROLES: dict[str, Role] = {"define": "definition", "assume": "assumption", "given": "assumption"}
_CLAUSE = r"(?:for(?: all| every| each)?|where|given\s+the\s+past|\\forall)(?![A-Za-z])"
_PROPERTY = re.compile(
    r"(?P<constant>.+?)\s*-\s*(?P<sized>hessian[ -]lipschitz|smooth|strongly[ -]convex|lipschitz)"
    r"|(?P<plain>convex|twice[ -]differentiable|positive[ -](?:semi-?)?definite|psd|invertible|symmetric|convergent)",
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
class Draft:
    """The declarations that follow are guesses."""


@dataclass(frozen=True)
class Erratum:
    remark: str


@dataclass(frozen=True)
class PowerAfterMean:
    side: Literal["outside", "inside"] | None


@dataclass(frozen=True)
class Entrywise:
    pass


class Anchor(NamedTuple):
    """A place in the document: a cell, a line, or the first occurrence of some words."""

    cell: int | None
    line: int | None
    words: str | None


@dataclass(frozen=True)
class Part:
    start: Anchor
    end: Anchor | None


Line: TypeAlias = Entry | Assumption | Given | Skip | Draft | Erratum | PowerAfterMean | Entrywise | Part


def keyword_of(line: Text) -> str:
    word = re.match(r"[A-Za-z]+", line.string)
    return word[0].lower() if word else ""


def origin_of(line: Text, basis: Basis = "written") -> Fact:
    return Fact(place_of(line.start), _ROLES.get(keyword_of(line), "declaration"), line.string, basis)


def read_line(text: Text, table: SymbolTable, origin: Fact) -> list[Line]:
    """What one line declares. Its formulas are parsed now, and given their meaning when they are used."""
    whole = Stretch(text, 0, len(text.string))
    keyword = keyword_of(text)
    if keyword not in KEYWORDS:
        raise Stop(whole.token, "this is not a declaration", suggestion(keyword, KEYWORDS))
    rest = whole._replace(start=len(keyword))
    if keyword in ("skip", "erratum", "read", "draft", "from"):
        return [_directive(keyword, rest)]
    for purpose in _PHRASES:
        if keyword == purpose:
            return [Given(_phrase(table, purpose, rest, origin))]
    (_, main), *tails = rest.without(";").cut(_CLAUSE)
    main = main.without(r"(?<!\\),|\\quad|(?<!right)\.")
    is_oracle = any(word.startswith("given") for word, _ in tails)
    clauses = read_clauses(table, [(word, tail) for word, tail in tails if tail.string or not word.startswith("given")])
    if is_oracle and keyword != "draw":
        raise Stop(rest.token, "only a `draw` can be given the past")
    if keyword == "define":
        return [_definition(table, main, clauses, origin)]
    if keyword == "have":
        return [Given(replace(_assumption(table, main, clauses, origin), purpose="have"))]
    if keyword in ("assume", "given"):
        assumption = _assumption(table, main, clauses, origin)
        return [assumption if keyword == "assume" else Given(assumption)]
    if clauses.where:
        raise Stop(clauses.where[0][0], "a range is written `for i = 1..N`", "State a condition with `assume`.")
    if keyword == "let":
        groups = _typed(table, main, clauses, TYPES | FUNCTIONS | SETS | EVENTS)
        return [Entry(origin, "let", pattern, clauses, kind) for group in groups for pattern, kind in group]
    return [*_draws(table, main, clauses, is_oracle, origin)]


def _directive(keyword: str, rest: Stretch) -> Line:
    words = " ".join(rest.string.split())
    if keyword == "from":
        ends = re.fullmatch(r'((?:"[^"]*"|[^"])+?)(?: to (.+))?', words)
        start, end = ends.groups() if ends else ("", None)
        return Part(_anchor(start, rest), _anchor(end, rest) if end else None)
    if keyword == "read":
        if re.fullmatch(r"vectors (?:as )?(?:entry|element|coordinate)-?wise", words):
            return Entrywise()
        if not (side := re.fullmatch(r".*\^.* as (outside|inside)", words)):
            raise Stop(rest.token, "this is not understood", "Write `read E(X)^2 as outside`, or `as inside`.")
        return PowerAfterMean("outside" if side[1] == "outside" else "inside")
    if not re.fullmatch(r'(".*")?', words):
        raise Stop(rest.token, f"a remark after `{keyword}` needs double quotes around it")
    if keyword == "draft":
        return Draft()
    return Skip() if keyword == "skip" else Erratum(words[1:-1])


def _phrase(table: SymbolTable, purpose: Purpose, rest: Stretch, origin: Fact) -> Assumption:
    form, example = _PHRASES[purpose]
    found = re.fullmatch(form, rest.string)
    if found is None:
        raise Stop(rest.token, "this is not understood", f"Write it as `{example}`.")
    body = rest.group(found, "body").tokens(table) if found["body"] else ()
    return Assumption(origin, rest.token, body, purpose=purpose, label=found["label"] or "")


def _anchor(words: str, line: Stretch) -> Anchor:
    found = _ANCHOR.fullmatch(words)
    if found is None or not any(found.groups()):
        advice = 'Write `from line 30`, `from line 26 to line 29`, `from cell 3` or `from "Some words"`.'
        raise Stop(line.token, "this place is not understood", advice)
    cell, number = (int(found[name]) if found[name] else None for name in ("cell", "line"))
    return Anchor(cell, number, found["words"])


def read_name(table: SymbolTable, name: Stretch, is_index: Callable[[str, str], bool]) -> Pattern:
    return pattern_of(name.tokens(_knowing_word(table, name)), name.token, is_index)


def _knowing_word(table: SymbolTable, name: Stretch) -> SymbolTable:
    tokens = name.tokens(table)
    if len(tokens) > 1 and (joined := increment(*tokens[:2])):
        return table.knowing(joined.text)
    word = re.match(r"[A-Za-z]{2,}", name.string)
    return table.knowing(word[0]) if word and word[0] not in vocabulary.FUNCTIONS else table


def _typed(table: SymbolTable, main: Stretch, clauses: Clauses, counts: Counts) -> list[list[tuple[Pattern, Kind]]]:
    """`a, b: TYPE; c: TYPE`."""
    ranged = [span.variable for span in clauses.spans]
    groups = []
    for group in main.parts(";"):
        names, *kinds = group.parts(":")
        if len(kinds) != 1:
            raise Stop(group.token, "a colon and a type are needed", "Write it as `x, y: vector(d)`.")
        kind = read_kind(table, kinds[0], counts)
        groups.append([(read_name(table, name, lambda letter, _: letter in ranged), kind) for name in names.parts(",")])
    _require_used(clauses, [pattern for group in groups for pattern, _ in group])
    return groups


def _draws(table: SymbolTable, main: Stretch, clauses: Clauses, is_oracle: bool, origin: Fact) -> list[Entry]:
    """Semicolons join values into one draw. With commas alone, each is drawn independently."""
    groups = _typed(table, main, clauses, TYPES | LAWS)
    found = tuple(pair for group in groups for pair in group)
    entries = []
    for pattern, kind in found:
        if pattern.parameters and (len(groups) > 1 or kind.word not in TYPES or is_oracle):
            advice = "Draw a `sample`, and `let` a function of it."
            raise Stop(pattern.head, "a random function is drawn alone, with the type of its value", advice)
        if len(groups) > 1 and (kind.word not in TYPES or pattern.indices != found[0][0].indices):
            raise Stop(kind.token, "values that are drawn together need types, and the same indices")
        drawn = found if len(groups) > 1 else ((pattern, kind),)
        entries.append(Entry(origin, "draw", pattern, clauses, kind, drawn=drawn, oracle=is_oracle))
    return entries


def _definition(table: SymbolTable, main: Stretch, clauses: Clauses, origin: Fact) -> Entry:
    name, *rest = main.parts(r":?=|\\triangleq|\\coloneqq")
    if not rest:
        raise Stop(main.token, "a definition needs `=`", "Write it as `define H = ...`.")
    table = _knowing_word(table, name)  # the formula may use the name
    body = main._replace(start=rest[0].start).tokens(table)
    parse(body, main.token).expression()
    pattern = read_name(table, name, index_test(table, body, clauses))
    _require_used(clauses, [pattern])
    return Entry(origin, "define", pattern, clauses, body=body)


def _assumption(table: SymbolTable, main: Stretch, clauses: Clauses, origin: Fact) -> Assumption:
    subject, *said = main.parts(r"(?:is|are)(?= )")
    if said:
        phrases = main._replace(start=said[0].start).parts(r",? and(?![A-Za-z])|,")
        properties = tuple(_property(table, phrase) for phrase in phrases)
        return Assumption(origin, main.token, subject.tokens(table), clauses, properties)
    body = main.tokens(table)
    for part in split(body, r"\implies"):
        parse(part, main.token)
    if not has_relation(body):
        raise Stop(main.token, "an assumption needs a relation, or `is` and a property")
    return Assumption(origin, main.token, body, clauses)


def _property(table: SymbolTable, phrase: Stretch) -> tuple[str, Tokens]:
    found = _PROPERTY.fullmatch(phrase.string)
    if found is None:
        advice = r"A function may be convex, L-smooth, \mu-strongly convex or G-Lipschitz."
        raise Stop(phrase.token, f"the property `{phrase.string}` is not known", advice)
    word = (found["sized"] or found["plain"]).lower().replace("semi-", "semi").replace("-", " ")
    constant = phrase.group(found, "constant").tokens(table) if found["constant"] else ()
    return "positive semidefinite" if word == "psd" else word, constant


def _require_used(clauses: Clauses, patterns: list[Pattern]) -> None:
    used = {piece.variable for pattern in patterns for piece in pattern.indices}
    used.update(name for pattern in patterns for name in pattern.parameters)
    for span in clauses.spans:
        if span.variable not in used:
            raise Stop(span.token, f"`{span.variable}` is not an index of the name that is declared")


def index_test(table: SymbolTable, body: Tokens, clauses: Clauses) -> Callable[[str, str], bool]:
    """Which letters in a defined name are indices: those with a range, and integers that its formula uses."""
    ranged = [span.variable for span in clauses.spans]
    used = {token.text for token in flatten(body) if token.kind == "letter"}

    def is_index(letter: str, mark: str) -> bool:
        if letter in ranged or letter.rstrip("'") not in used or letter in dict(clauses.types):
            return letter in ranged
        if mark == "_":
            return table.is_integer(letter)
        return not table.named(letter) and (mark == "^()" or table.index_letters[letter] > 0)

    return is_index
