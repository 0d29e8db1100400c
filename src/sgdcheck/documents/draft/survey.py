"""All that a draft knows of a document: its names, their uses, shapes, definitions and ranges."""

from __future__ import annotations

from collections import Counter

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.definitions import find_definitions, reached, variable_of
from sgdcheck.documents.draft.lines import Line
from sgdcheck.documents.draft.names import Name, Spelling, gives_a_moment
from sgdcheck.documents.draft.occurrences import Occurrence, Walker
from sgdcheck.documents.draft.shapes import Shapes
from sgdcheck.documents.syntax.tokens import flatten, key, spell

Range = tuple[str, str]
"""The first and the last index, as LaTeX. The last is empty for a range without end."""


class Survey:
    def __init__(self, lines: list[Line]) -> None:
        self.spelling = Spelling(lines)
        walker = Walker(self.spelling)
        self.by_line = {line: list(walker.line(line)) for line in lines}
        self.uses: dict[Name, list[Occurrence]] = {}
        for occurrence in (each for found in self.by_line.values() for each in found if _is_free(each)):
            self.uses.setdefault(occurrence.use.name, []).append(occurrence)
        self.definitions = find_definitions(self.spelling, self.by_line)
        self.shapes = Shapes(self.spelling, lines)
        self.names = self._needed()

    def _needed(self) -> list[Name]:
        """The names that displays use, or if there is none then all, in order of appearance."""
        has_displays = any(line.formula.display for line in self.by_line)
        shown = [
            name
            for name, found in self.uses.items()
            if any(each.context.line.formula.display or not has_displays for each in found)
        ]
        for line, found in self.by_line.items():
            gives_law = line.signs == (r"\sim",) or gives_a_moment(line)
            if gives_law and any(each.use.name in shown for each in found if each.context.member == 0):
                shown += [each.use.name for each in found if each.context.role == "value"]  # the law's parameters
        needed = set(reached(shown, self.definitions))
        return [name for name in self.uses if name in needed and not self._is_built_in(name)]

    def _is_built_in(self, name: Name) -> bool:
        found = self.uses[name]
        if name.letter == "e":
            return not name.form and all(any(script.text == "^" for script in each.use.scripts) for each in found)
        if name.letter in habits.BUILT_IN:
            return name not in self.definitions and not any(each.context.role == "index" for each in found)
        if name.letter in self.spelling.operators:  # its display defines it
            return True
        return all(each.use.derivative and not name.arguments for each in found)

    def is_integer(self, name: Name) -> bool:
        roles = {each.context.role for each in self.uses[name]}
        if name == Name(name.letter) and name.letter in self.spelling.sizes:
            return True
        if name == Name(name.letter) and name.letter in habits.COUNTS:
            return not self.shapes.of(name)
        if "exponent" in roles and name.letter in (*habits.INDICES, *"mnKMNT"):
            return True
        return "index" in roles or "limit" in roles or (name == Name(name.letter) and name.letter in habits.INDICES)

    def variables(self, name: Name) -> list[str]:
        """A letter for each index of a family: the one that it is most often written with."""
        chosen: list[str] = []
        for position in range(name.indices):
            written = Counter(variable_of(each.use.index_keys[position]) for each in self.uses[name])
            usable = [*self.spelling.bound, *habits.INDICES]
            candidates = [*(letter for letter, _ in written.most_common() if letter in usable), "i", "j", "k", "l"]
            chosen.append(next((letter for letter in candidates if letter not in chosen), f"i{position}"))
        return chosen

    def ranges(self, name: Name) -> list[Range]:
        return [self._range(name, position, letter) for position, letter in enumerate(self.variables(name))]

    def _range(self, name: Name, position: int, letter: str) -> Range:
        """That of the sums over the index, unless the index is a time."""
        recurrences = [each for each in self.definitions.values() if each.is_recursive]
        if timed := [each for each in recurrences if letter in each.variables]:
            return (str(self.first_step(timed[0].target.name)), "")
        summed = self._summed([(each, each.use.index_keys[position]) for each in self.uses[name]])
        numbers = [each.use.index_keys[position] for each in self.uses[name]]
        low = "0" if "0" in numbers or any(low == "0" for low, _ in summed) else "1"
        if letter in habits.TIMES and not any(high in ("N", "n", "d", "K") for _, high in summed):
            return (low, "")
        is_picked = any(index in habits.RANDOM_INDICES or "_" in index or "(" in index for index in numbers)
        return (low, next((high for _, high in summed), self.size() if is_picked else self.population(letter)))

    def _summed(self, indexed: list[tuple[Occurrence, str]]) -> list[Range]:
        """The fixed limits between which these indices are summed, the commonest first."""
        found: Counter[Range] = Counter()
        for occurrence, index in indexed:
            limits = occurrence.context.sums.get(index)
            letters = [token.text for token in flatten(limits.high)] if limits else []
            if (
                limits
                and limits.low
                and not any(each in (*self.spelling.bound, *habits.INDICES, r"\infty") for each in letters)
            ):
                found[key(limits.low), spell(limits.high)] += 1
        return [limits for limits, _ in found.most_common()]

    def population(self, letter: str = "i") -> str:
        """Where sums over this letter most often end; nothing, if there is no such sum."""
        every = [(each, letter) for found in self.by_line.values() for each in found]
        return next((high for _, high in self._summed(every)), "")

    def size(self) -> str:
        """Of the population that subsets and random indices are drawn from."""
        return self.population() or next((letter for letter in "Nn" if Name(letter) in self.uses), "N")

    def averaged(self, name: Name) -> Name | None:
        """The family x_1..x_n, for an `\\bar x` that no formula defines."""
        family = Name(name.letter.removeprefix(r"\bar{")[:-1], "", "_", 1)
        is_bar = name == Name(name.letter) and name.letter.startswith(r"\bar") and name not in self.definitions
        if is_bar and family in self.names:
            ((low, high),) = self.ranges(family)
            return family if low == "1" and high else None
        return None

    def start(self, name: Name) -> int:
        """The first index of a sequence: 0, unless the document knows its member 1 and no member 0."""
        numbers = {each.use.index_keys[0] for each in self.uses[name]}
        return int("1" in numbers and "0" not in numbers and self.definitions[name].offsets()[0] > 0)

    def first_step(self, name: Name) -> int:
        """The first value of the variable at which a recurrence applies."""
        return self.start(name) - min(self.definitions[name].offsets())


def _is_free(occurrence: Occurrence) -> bool:
    name, context = occurrence.use.name, occurrence.context
    return bool(name.form) or name.written() not in context.sums
