"""Hypotheses, which authors state in their prose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.lines import Line, rows
from sgdcheck.documents.draft.names import Name, is_mean
from sgdcheck.documents.draft.writing import Proposal, Writer, typed
from sgdcheck.documents.sources import Source

_ORDER = ("<", ">", r"\le", r"\ge")
_CUE = re.compile(r"\b(assume[sd]?|assuming|suppose)\b|(?<!根据)(?<![由在])(假设|假定)", re.IGNORECASE)
_CONSTANT = r"(?:\$+|\\\()?\s*(\\[a-z]+|[A-Za-z])\s*(?:\$+|\\\))?\s*-\s*"
_CLASSES = {
    "smooth": re.compile(_CONSTANT + r"(?:smooth|光滑)"),
    "strongly convex": re.compile(_CONSTANT + r"(?:strongly[ -]convex|强凸)"),
}
_CONVEX = re.compile(r"(?<!non-)\bconvex\b|(?<!非)凸")


def assumptions(source: Source, writer: Writer) -> list[Proposal]:
    found = [*_bounds(writer), *_classes(source, writer), *_cued(source, writer), *_powers(writer)]
    unique: dict[str, Proposal] = {}
    for proposal in found:
        unique.setdefault(proposal.text, proposal)
    return list(unique.values())


def _relation(line: Line) -> str:
    parts = [f"{sign} {typed(member)}" for sign, member in zip(line.signs, line.tokens[1:], strict=True)]
    return " ".join([typed(line.tokens[0]), *parts])


def _is_parameter(name: Name, writer: Writer) -> bool:
    survey = writer.survey
    is_given = name in survey.names and name not in survey.definitions and name.stem not in writer.laws
    return (
        is_given
        and not name.indices
        and not name.arguments
        and name.letter not in habits.INDICES
        and not survey.shapes.of(name)
    )


def _bounds(writer: Writer) -> Iterator[Proposal]:
    """The first inline inequality on each parameter. A later one is often a special case."""
    bounded: dict[Name, None] = {}
    for line, found in writer.survey.by_line.items():
        names = [each.use.name for each in found]
        is_bound = line.signs and all(sign in _ORDER for sign in line.signs) and None not in line.members
        is_bound = (
            is_bound and 0 < len(names) == len(set(names)) and any(map(writer.survey.shapes.sole_use, line.members))
        )
        if is_bound and not line.formula.display and all(_is_parameter(name, writer) for name in names):
            is_first = any(name not in bounded for name in names) and not all(map(writer.survey.is_integer, names))
            yield Proposal(f"assume {_relation(line)}", f"guess: {line.where} holds throughout", is_first)
            bounded.update(dict.fromkeys(names))
    for name in map(Name, habits.POSITIVE):
        if _is_parameter(name, writer) and not writer.survey.is_integer(name) and name not in bounded:
            yield Proposal(f"assume {name.letter} > 0", "guess: from its name")


def _classes(source: Source, writer: Writer) -> Iterator[Proposal]:
    """What the prose calls convex or smooth is taken to be the first unknown function."""
    survey = writer.survey
    functions = [name for name in survey.names if name.arguments == 1 and name not in survey.definitions]
    function = next((name for name in functions if writer.let(name)[1].startswith("function")), None)
    if function is None:
        return
    prose = re.sub(r"<!--[^<]*-->", "", "\n".join(page.text for page in source.pages.values()))
    subject, clauses = writer.written(function), "".join(writer.let(function)[1].partition(" for ")[1:])
    stated = [
        f"{match[1]}-{word}"
        for word, pattern in _CLASSES.items()
        if (match := pattern.search(prose)) and _is_parameter(Name(match[1]), writer)
    ]
    if _CONVEX.search(prose) and not any("convex" in words for words in stated):
        stated.append("convex")
    yield from (Proposal(f"assume {subject} is {words}{clauses}", "guess: from the text") for words in stated)
    optimum = next((name for name in survey.names if "*" in name.decoration and len(survey.shapes.of(name)) == 1), None)
    objective = next((name for name in survey.names if name.arguments == 1 and not name.indices), None)
    if optimum and objective and not optimum.indices and not survey.shapes.of(objective):
        yield Proposal(rf"assume \nabla {objective.written()}({optimum.written()}) = 0", "guess: it is the optimum")


def _cued(source: Source, writer: Writer) -> Iterator[Proposal]:
    """Displays that follow a word such as "assume". Taking one passes it unjudged, so the author must choose."""
    defining = {definition.line for definition in writer.survey.definitions.values()}
    relations = ("=", *_ORDER, r"\preceq", r"\succeq", r"\prec", r"\succ")
    for line in writer.survey.by_line:
        is_relation = line.signs and all(sign in relations for sign in line.signs) and None not in line.members
        if line.formula.display and line not in defining and is_relation and len(line.signs) < 3:
            page, start = source.pages[line.formula.start.cell], line.formula.start
            offset = page.offset(start.line - 1) + start.column - 1
            sentence = re.split(r"\.\s|。|\\\]|\$\$|-->", page.text[max(offset - 160, 0) : offset].rstrip())[-1]
            if _CUE.search(sentence):
                yield Proposal(f"assume {_relation(line)}", f"{line.where} may be a hypothesis", active=False)


def _powers(writer: Writer) -> Iterator[Proposal]:
    """An author who writes E(X^2) too means the other thing by E(X)^2."""
    every_row = [row for line in writer.survey.by_line for listing in line.listings for row in rows(listing)]
    brackets = [after for row in every_row for mean, after in pairwise(row) if is_mean(mean) and after.fence == "()"]
    if any(script.text == "^" for bracket in brackets for script in bracket.scripts):
        has_inside = any(bracket.inside[0].tokens[-1].text == "^" and not bracket.scripts for bracket in brackets)
        yield Proposal(f"read E(X)^2 as {'outside' if has_inside else 'inside'}", "guess: where the power stands")
