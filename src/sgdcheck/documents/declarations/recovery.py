"""What stands for a line that does not parse, so that nothing older and no default is taken in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from sgdcheck.documents.declarations import grammar
from sgdcheck.documents.declarations.clauses import Stretch
from sgdcheck.documents.declarations.entries import Assumption, Entry
from sgdcheck.documents.declarations.patterns import Pattern
from sgdcheck.documents.declarations.table import SymbolTable
from sgdcheck.documents.document import Fact
from sgdcheck.documents.sources import Text
from sgdcheck.documents.syntax.lexer import lex
from sgdcheck.documents.syntax.tokens import Stop, Tokens, flatten

_ENGLISH = re.compile(
    r"(?<![\\A-Za-z])(?:(?:is|are)(?: [a-z]{3,})*|for|all|where|and|given|the|past|integer|real|sample|vector"
    r"|matrix|symmetric|function|convex|smooth|strongly|[Ll]ipschitz|positive|(?:semi)?definite)(?![A-Za-z])"
)


def stand_ins(text: Text, table: SymbolTable, origin: Fact, fault: Stop) -> list[grammar.Line]:
    """An entry for each name that the line may declare, or an assumption about its letters. Each has the fault."""
    typed = grammar.keyword_of(text)
    keyword = next(
        iter(
            get_close_matches(
                typed, [word for word in grammar.KEYWORDS if word == typed or word not in grammar.HINTS], 1
            )
        ),
        None,
    )
    rest = Stretch(text, len(typed) if keyword else 0, len(text.string))
    letters = _letters(rest, table)
    assumption = Assumption(origin, rest.token, letters, fault=fault)
    if keyword == "read":
        return [grammar.PowerAfterMean(None)]
    if keyword in grammar.HINTS:
        return []
    if keyword == "with":
        return [grammar.Given(replace(assumption, purpose="with"))]
    if keyword in ("given", "skip", "erratum"):
        return [grammar.Given(assumption)]
    if keyword in ("assume", "from"):
        return [assumption]
    subjects = rest.parts(r":?=|\\triangleq|\\coloneqq")[:1] if keyword == "define" else rest.parts(";")
    names = [name for subject in subjects for name in subject.parts(":")[0].parts(",")]
    patterns = {pattern.key: pattern for name in names for pattern in _spellings(name, table)}
    sizes = () if keyword == "define" else tuple(token for token in letters if table.is_declared(token.text))
    entries = [Entry(origin, "let", pattern, body=sizes, fault=fault) for pattern in patterns.values()]
    return [*entries] if keyword else [*entries, assumption]


def _spellings(name: Stretch, table: SymbolTable) -> Iterator[Pattern]:
    """The t of x_t may be an index or a label. Of what is no name at all, any name with one of its letters is meant."""
    try:
        indexed = grammar.read_name(table, name, lambda _, mark: mark != "(")
        others = [grammar.read_name(table, name, lambda *_, answer=answer: answer) for answer in (False, True)]
    except Stop:
        for letter in _letters(name, table):
            yield Pattern(letter, letter.text)
            yield from (replace(entry.pattern, parameters=()) for entry in table.named(letter.text))
        return
    in_force = {entry.pattern.key for entry in table.named(indexed.letter)}
    yield from (replace(pattern, parameters=()) for pattern in others if pattern.key in in_force)
    yield replace(indexed, parameters=())


def _letters(stretch: Stretch, table: SymbolTable) -> Tokens:
    """Its letters, less those of the grammar's own words."""
    words = {offset for word in _ENGLISH.finditer(stretch.text.string) for offset in range(*word.span())}
    tokens = flatten(lex(stretch.text, stretch.start, stretch.end, table.words))
    return tuple(token for token in tokens if token.kind == "letter" and token.offset not in words)
