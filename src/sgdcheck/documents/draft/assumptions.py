"""Hypotheses, which authors state in their prose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.lines import Line, rows
from sgdcheck.documents.draft.names import Name, Use, gives_a_moment, is_mean
from sgdcheck.documents.draft.writing import Proposal, Writer, typed
from sgdcheck.documents.sources import Source

_ORDER = ("<", ">", r"\le", r"\ge")
_CUE = re.compile(r"\b(assume[sd]?|assuming|suppose)\b|(?<!根据)(?<![由在])(假设|假定)", re.IGNORECASE)
_CONSTANT = r"(?:\$+|\\\()?\s*(\\[a-z]+|[A-Za-z])\s*(?:\$+|\\\))?\s*-\s*"
_CLASSES = {
    "smooth": re.compile(_CONSTANT + r"(?:smooth|光滑)"),
    "strongly convex": re.compile(_CONSTANT + r"(?:strongly[ -]convex|强凸)"),
}
_HEADING = re.compile(
    r"(\\begin\{|\\end\{|\*\*|^#+ )(assumption|假设|theorem|lemma|proposition|corollary|proof|定理|引理|证明)",
    re.IGNORECASE | re.MULTILINE,
)
_CONVEX = re.compile(r"(?<!non-)\bconvex\b|(?<!非)凸")


def assumptions(source: Source, writer: Writer) -> list[Proposal]:
    found = [*_counts(writer), *_bounds(writer), *_classes(source, writer), *_lower_bounds(writer)]
    found += [*_moments(source, writer), *_cued(source, writer), *_powers(writer)]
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


def _counts(writer: Writer) -> Iterator[Proposal]:
    """The end of a sum is no size, and so may be negative unless it is assumed not to be."""
    survey = writer.survey
    ends = {high for name in survey.names for _, high in survey.ranges(name)}
    for name in survey.names:
        is_limit = any(each.context.role == "limit" for each in survey.uses[name])
        if is_limit and name == Name("T") and name.letter not in ends:
            yield Proposal(rf"assume {name.letter} \ge 1", "guess: it counts steps")


def _lower_bounds(writer: Writer) -> Iterator[Proposal]:
    r"""`f(x) \ge f^*` in the prose is meant for every x."""
    survey = writer.survey
    for line in survey.by_line:
        if line.formula.display or line.signs != (r"\ge",):
            continue
        rows = (member.summands[0].factors if member and len(member.summands) == 1 else () for member in line.members)
        match [list(survey.spelling.row(factors)) for factors in rows]:
            case [[Use(arguments=(argument,)) as value], [Use() as bound]] if value.name in survey.names:
                point = survey.shapes.sole_use(argument)
                if not point or point.name in survey.names or not _is_parameter(bound.name, writer):
                    continue
                every = f"{point.name.written()}: {writer.type_of((value.name, 0))}"
                yield Proposal(f"assume {_relation(line)} for {every}", f"guess: {line.where} holds everywhere")


def _moments(source: Source, writer: Writer) -> Iterator[Proposal]:
    """What the prose, or a stated assumption, says of the moments of a draw that has no named law."""
    survey = writer.survey
    free = {stem for stem, law in writer.laws.items() if not law.written}
    for line, found in survey.by_line.items():
        is_stated = not line.formula.display or _is_in_assumption(_text_before(source, line, 1000))
        if not (is_stated and gives_a_moment(line)):
            continue
        subject = {each.use.name.stem for each in found if each.context.member == 0}
        value = [each for each in found if each.context.member == 1]
        if subject & free and not any(each.use.name.stem in free or each.context.mean is not None for each in value):
            yield Proposal(f"assume {_relation(line)}", f"guess: {line.where} is a hypothesis")


def _text_before(source: Source, line: Line, length: int) -> str:
    page, start = source.page(line.formula.start), line.formula.start
    offset = page.offset(start.line - 1) + start.column - 1
    return page.text[max(offset - length, 0) : offset]


def _is_in_assumption(before: str) -> bool:
    """Whether the last heading of a statement is that of an assumption."""
    headings = _HEADING.findall(before)
    return any(mark != "\\end{" and word.lower() in ("assumption", "假设") for mark, word in headings[-1:])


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
            sentence = re.split(r"\.\s|。|\\\]|\$\$|-->", _text_before(source, line, 160).rstrip())[-1]
            if _CUE.search(sentence):
                yield Proposal(f"assume {_relation(line)}", f"{line.where} may be a hypothesis", active=False)


def _powers(writer: Writer) -> Iterator[Proposal]:
    """An author who writes E(X^2) too means the other thing by E(X)^2."""
    every_row = [row for line in writer.survey.by_line for listing in line.listings for row in rows(listing)]
    brackets = [after for row in every_row for mean, after in pairwise(row) if is_mean(mean) and after.fence == "()"]
    if any(script.text == "^" for bracket in brackets for script in bracket.scripts):
        has_inside = any(bracket.inside[0].tokens[-1].text == "^" and not bracket.scripts for bracket in brackets)
        yield Proposal(f"read E(X)^2 as {'outside' if has_inside else 'inside'}", "guess: where the power stands")
