"""Which equations of a document define a name."""

from __future__ import annotations

import re
from dataclasses import dataclass

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.lines import Line
from sgdcheck.documents.draft.names import Name, Spelling, Use
from sgdcheck.documents.draft.occurrences import Occurrence
from sgdcheck.documents.syntax.parser import Factor
from sgdcheck.documents.syntax.tokens import flatten

SHIFTED = re.compile(r"(\\[A-Za-z]+|[A-Za-z])('?)([-+]\d)?")
"""An index variable, perhaps with an offset."""


@dataclass(frozen=True)
class Definition:
    target: Use
    line: Line
    body: tuple[Occurrence, ...]

    @property
    def is_recursive(self) -> bool:
        return any(found.use.name == self.target.name for found in self.body)

    @property
    def variables(self) -> list[str]:
        return [variable_of(index) for index in self.target.index_keys]

    @property
    def can_be_copied(self) -> bool:
        """Otherwise its display is left to define it: it has cases, or an index that its name lacks."""
        has_cases = any(token.text == r"\cases" for token in self.line.tokens[1])
        return not has_cases and not any(name == Name(name.letter) and name.letter in "ijk" for name in self.names)

    @property
    def parameters(self) -> list[str]:
        return [argument.tokens[0].text for argument in self.target.arguments]

    @property
    def names(self) -> list[Name]:
        """Those in the body, but for its own variables."""
        own = (*self.variables, *self.parameters)
        found = (each for each in self.body if each.use.name.letter not in each.context.sums)
        return [
            each.use.name
            for each in found
            if each.use.name.letter not in own or each.use.name != Name(each.use.name.letter)
        ]

    def offsets(self) -> list[int]:
        """How far from the variable the sequence is taken: first by the target, and then in the body."""
        uses = [self.target, *(found.use for found in self.body if found.use.name == self.target.name)]
        return [int(match[3] or 0) if (match := SHIFTED.fullmatch(use.index_keys[0])) else 0 for use in uses]


def variable_of(index: str) -> str:
    """The `t` of `t+1`; nothing, if the index has another form."""
    match = SHIFTED.fullmatch(index)
    return match[1] + match[2] if match else ""


def find_definitions(spelling: Spelling, by_line: dict[Line, list[Occurrence]]) -> dict[Name, Definition]:
    """`:=` defines, and so does a recurrence. A plain `=` does if its name is new there, or is an average."""
    found: dict[Name, Definition] = {}
    displayed: dict[Name, None] = {}
    mentioned: dict[Name, None] = {}
    for line, occurrences in by_line.items():
        candidate = _candidate(spelling, line, occurrences)
        if candidate and (name := candidate.target.name) not in found and not _is_circular(candidate, found):
            is_new = name not in (displayed if line.formula.display or name.indices else mentioned)
            has_sum = any(token.is_sign(r"\sum") for token in line.tokens[1])
            is_marked = line.signs[0] == ":=" or (has_sum and name.letter.startswith((r"\bar", r"\hat")))
            if is_marked or candidate.is_recursive or (is_new and (line.formula.display or candidate.names)):
                found[name] = candidate
        names = dict.fromkeys(each.use.name for each in occurrences)
        mentioned.update(names)
        displayed.update(names if line.formula.display else {})
    return found


def _candidate(spelling: Spelling, line: Line, occurrences: list[Occurrence]) -> Definition | None:
    if line.signs[:1] not in (("=",), (":=",)) or line.is_aside or None in line.members[:2]:
        return None
    (summand, *others) = line.members[0].summands if line.members[0] else ()
    (target, *more) = spelling.row(_without_minimum(summand.factors))
    if others or more or summand.negative or not isinstance(target, Use) or target.scripts or target.derivative:
        return None
    letter = target.name.letter
    if letter in (*spelling.sizes, *spelling.bound, *habits.INDICES, *habits.BUILT_IN) and target.name == Name(letter):
        return None
    if any(token.is_sign(r"\{") for token in line.tokens[1][:1]) or _has_words(line):
        return None
    definition = Definition(target, line, tuple(each for each in occurrences if each.context.member == 1))
    has_plain_parameters = all(
        len(argument.tokens) == 1 and argument.tokens[0].kind == "letter" for argument in target.arguments
    )
    if not has_plain_parameters or not all(definition.variables):
        return None
    if definition.is_recursive:
        own, *earlier = definition.offsets() if target.name.indices == 1 else (0, 0)
        return definition if all(offset < own for offset in earlier) else None
    return definition


def _without_minimum(factors: tuple[Factor, ...]) -> tuple[Factor, ...]:
    """`\\min_w L(w) = ...` defines L."""
    return (
        factors[1:]
        if len(factors) > 1 and (factors[0].head.kind, factors[0].head.text) == ("function", "min")
        else factors
    )


def _has_words(line: Line) -> bool:
    return any(token.kind in ("bad", "text") for token in flatten(line.tokens[1]))


def _is_circular(candidate: Definition, found: dict[Name, Definition]) -> bool:
    """Sequences may be defined by each other, as in a method with momentum. Nothing else may."""
    name = candidate.target.name
    return not candidate.is_recursive and name in reached(candidate.names, found, through_recurrences=False)


def reached(names: list[Name], definitions: dict[Name, Definition], through_recurrences: bool = True) -> list[Name]:
    """The names, and those in their definitions."""
    seen = dict.fromkeys(names)
    waiting = list(seen)
    while waiting:
        definition = definitions.get(waiting.pop())
        if definition and (through_recurrences or not definition.is_recursive):
            new = [name for name in dict.fromkeys(definition.names) if name not in seen]
            seen.update(dict.fromkeys(new))
            waiting += new
    return list(seen)
