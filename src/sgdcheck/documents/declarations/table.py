"""The names in force, and how one is found by its letter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Self, TypeAlias

from rpds import HashTrieMap

from sgdcheck.documents.declarations.entries import Assumption, Declared, Entry

Shelf: TypeAlias = tuple[str, str | None]
"""A letter with the fixed subscript of some of its names, which may be empty; or with None, for all its names."""

_Versions: TypeAlias = "HashTrieMap[object, tuple[Entry, ...]]"
_EMPTY: _Versions = HashTrieMap()

_MOST_STARTS = 8
_TWINS = {r"\epsilon": r"\varepsilon", r"\varepsilon": r"\epsilon", r"\phi": r"\varphi", r"\varphi": r"\phi"}
"""Two shapes of a letter are one name, unless both are declared."""


class SymbolTable:
    """A sequence of declarations. `adding` and `without` give a new table, and leave this one as it is.

    The fields are persistent maps, which are replaced and never changed, so a copy takes constant time.
    """

    def __init__(self) -> None:
        self.index_letters: Counter[str] = Counter()
        self.words: frozenset[str] = frozenset()  # names that are typed as several letters
        self._shelves: HashTrieMap[Shelf, _Versions] = HashTrieMap()
        self._ages: HashTrieMap[Declared, int] = HashTrieMap()
        self._count = 0
        self._lookups: dict[Shelf, list[Entry]] = {}  # a memo, shared with the forks that have the same names

    @classmethod
    def of(cls, declarations: Iterable[Declared]) -> Self:
        return cls().adding(declarations)

    @property
    def declarations(self) -> tuple[Declared, ...]:
        """All that it holds, in order, with the entries that later ones replace."""
        return tuple(self.in_order(self._ages))

    def adding(self, declarations: Iterable[Declared]) -> Self:
        table = self.fork()
        for declared in declarations:
            table.add(declared)
        return table

    def without(self, declarations: Iterable[Declared]) -> Self:
        table = self.fork()
        for declared in declarations:
            table.remove(declared)
        return table

    def fork(self) -> Self:
        """A copy, which `add` and `remove` may change."""
        return copy(self)

    def add(self, declared: Declared) -> None:
        self._ages, self._count = self._ages.insert(declared, self._count), self._count + 1
        if isinstance(declared, Assumption):
            return
        for shelf in shelves_of(declared):
            self._shelve(shelf, declared.key, (*self._shelves.get(shelf, _EMPTY).get(declared.key, ()), declared))
        self.index_letters = self.index_letters + Counter(piece.variable for piece in declared.pattern.indices)
        if declared.pattern.word:
            self.words = self.words | {declared.pattern.word}

    def remove(self, declared: Declared) -> None:
        self._ages = self._ages.remove(declared)
        if isinstance(declared, Assumption):
            return
        for shelf in shelves_of(declared):
            versions = self._shelves[shelf][declared.key]
            self._shelve(shelf, declared.key, tuple(entry for entry in versions if entry is not declared))
        self.index_letters = self.index_letters - Counter(piece.variable for piece in declared.pattern.indices)

    def _shelve(self, shelf: Shelf, key: object, versions: tuple[Entry, ...]) -> None:
        names, self._lookups = self._shelves.get(shelf, _EMPTY), {}
        self._shelves = self._shelves.insert(shelf, names.insert(key, versions) if versions else names.remove(key))

    def knowing(self, word: str) -> Self:
        """The table in which a run of plain letters is one name."""
        table = self.fork()
        table.words = self.words | {word}
        return table

    def in_order(self, declarations: Iterable[Declared]) -> list[Declared]:
        return sorted(filter(self._ages.__contains__, declarations), key=self._ages.__getitem__)

    def named(self, letter: str, subscript: str | None = None) -> list[Entry]:
        """The entries in force for a letter, oldest first; or only those that could have the given subscript."""
        letter = self.declared_shape(letter)
        shelves = [(letter, own) for own in (("", subscript) if subscript else (subscript,))]
        self.note_lookup(shelves)
        if (letter, subscript) not in self._lookups:
            self._lookups[letter, subscript] = self._in_force_on(shelves)
        return self._lookups[letter, subscript]

    def _in_force_on(self, shelves: list[Shelf]) -> list[Entry]:
        entries = [versions[-1] for shelf in shelves for versions in self._shelves.get(shelf, _EMPTY).values()]
        entries.sort(key=self._ages.__getitem__)
        # A line that did not parse may have been meant to replace L, or L(w), so it hides both.
        hidden = {entry.pattern.key: self._ages[entry] for entry in entries if entry.fault}
        return [entry for entry in entries if not hidden or self._ages[entry] >= hidden.get(entry.pattern.key, 0)]

    def note_lookup(self, shelves: list[Shelf]) -> None:
        """For a subclass that keeps track of what depends on which names."""

    def declared_shape(self, letter: str) -> str:
        """The letter, or its other shape if only that is declared."""
        is_other = letter in _TWINS and not self._shelves.get((letter, None))
        return _TWINS[letter] if is_other and self._shelves.get((_TWINS[letter], None)) else letter

    def is_declared(self, letter: str) -> bool:
        """Whether any name has this letter."""
        return bool(self._shelves.get((letter, None)) or self.named(letter))

    def in_force(self, entry: Entry) -> Entry | None:
        """The entry that now has this one's name."""
        alike = self.named(entry.pattern.letter, entry.pattern.subscript)
        return next((other for other in alike if other.key == entry.key), None)

    def is_integer(self, letter: str) -> bool:
        """Whether a letter is a fixed integer, or is not declared and so may be an index."""
        kinds = [entry.kind if entry.keyword == "let" else None for entry in self.named(letter, "")]
        return all(kind is not None and kind.word == "integer" for kind in kinds)

    def all_entries(self) -> list[Entry]:
        """Those in force, oldest first."""
        letters = [letter for letter, subscript in self._shelves if subscript is None]
        return sorted({entry for letter in letters for entry in self.named(letter)}, key=self._ages.__getitem__)

    def starts(self, entry: Entry) -> dict[int, Entry]:
        """The declared terms that come just before the range of a family, by the value of its time."""
        if len(entry.pattern.indices) not in (1, 2) or entry.pattern.parameters:
            return {}
        position = self.time_position(entry)
        numbered = {number: other for at, number, other in self._numbered(entry) if at == position}
        first, time = entry.first_value(position), entry.pattern.indices[position].variable
        if first is None and (not numbered or any(span.variable == time for span in entry.clauses.spans)):
            return {}
        index = max(numbered) if first is None else first - 1
        found: dict[int, Entry] = {}
        while index in numbered and len(found) < _MOST_STARTS:
            found[index] = numbered[index]
            index -= 1
        return dict(sorted(found.items()))

    def time_position(self, entry: Entry) -> int:
        """Which index of a family is its time: the one that a declared first term, such as x_0^m, fixes."""
        return next((position for position, _, _ in self._numbered(entry)), 0)

    def _numbered(self, family: Entry) -> Iterator[tuple[int, int, Entry]]:
        """The names that spell the family with a number for one index, each with the position and the number."""
        for other in self.named(family.pattern.letter):
            if (number := other.pattern.number_in(family.pattern)) is not None:
                yield 0, number, other
            elif start := other.pattern.start_of(family.pattern):
                yield *start, other

    def letters_behind(self, letters: Iterable[str]) -> set[str]:
        """The letters, with those in the declarations of their names, and so on."""
        reached: set[str] = set()
        pending = list(letters)
        while pending:
            if (letter := self.declared_shape(pending.pop())) not in reached:
                reached.add(letter)
                pending += [inner for entry in self.named(letter) for inner in entry.letters]
        return reached


def shelves_of(entry: Entry) -> list[Shelf]:
    return [(entry.pattern.letter, entry.pattern.subscript), (entry.pattern.letter, None)]
