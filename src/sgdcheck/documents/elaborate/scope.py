"""The declarations in force. They are kept as written, so that a later one changes all that use its name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias, TypeVar, cast

from sgdcheck.documents.elaborate.patterns import Pattern
from sgdcheck.documents.syntax.tokens import Token, Tokens
from sgdcheck.language.model import Source
from sgdcheck.language.terms import Proposition, Symbol, Term

Terms: TypeAlias = tuple[Term, ...]
Answer = TypeVar("Answer", bound=Hashable)

_TWINS = {r"\epsilon": r"\varepsilon", r"\varepsilon": r"\epsilon", r"\phi": r"\varphi", r"\varphi": r"\phi"}
"""Two shapes of a letter are one name, unless both are declared."""


class Kind(NamedTuple):
    """A TYPE or a LAW as written: `matrix(n, d)`."""

    word: str
    arguments: tuple[Tokens, ...]
    token: Token


class Span(NamedTuple):
    """`variable = low..high` as written. `high` is empty for a range without end."""

    variable: str
    low: Tokens
    high: Tokens
    token: Token


@dataclass(frozen=True)
class Clauses:
    """What follows `for` and `where`."""

    spans: tuple[Span, ...] = ()
    types: tuple[tuple[str, Kind], ...] = ()
    where: tuple[Tokens, ...] = ()


@dataclass(frozen=True, eq=False)
class Entry:
    """A declared name. `drawn` lists all the names of a joint draw, this one among them."""

    keyword: Literal["let", "draw", "define"]
    pattern: Pattern
    clauses: Clauses = Clauses()
    kind: Kind | None = None
    body: Tokens = ()
    drawn: tuple[tuple[Pattern, Kind], ...] = ()
    oracle: bool = False
    displayed: bool = False

    @property
    def arity(self) -> int:
        is_typed_function = self.kind is not None and self.kind.word == "function"
        return len(self.kind.arguments if self.kind and is_typed_function else self.pattern.parameters)

    @property
    def is_function(self) -> bool:
        return self.arity > 0

    @cached_property
    def key(self) -> tuple[object, ...]:
        """A later declaration with the same key replaces this one."""
        return *self.pattern.key, self.arity


@dataclass(frozen=True, eq=False)
class Assumption:
    """A relation, or a subject with `properties`: each a phrase such as "smooth", and its constant."""

    token: Token
    body: Tokens
    clauses: Clauses = Clauses()
    properties: tuple[tuple[str, Tokens], ...] = ()


@dataclass(frozen=True)
class Meaning:
    """A name, ready to take its indices and arguments. `bare` is its value with its indices left off."""

    use: Callable[[Terms, Terms], Term]
    parameters: tuple[Symbol, ...] = ()
    bare: Term | None = None


@dataclass
class Mean:
    """An expectation in the link that is being read, with what its notation says beyond its term."""

    head: Token
    sources: frozenset[Source]
    has_subscript_law: bool = False
    names_past: bool = False
    iterate_as_past: Terms = ()  # the values that it is given, if one of them was read as the whole past


@dataclass
class Conventions:
    """What the notation leaves open, such as whether F_t holds the draw of time t. Each is settled once.

    The first use settles a question. The first assumption that uses it outranks the displays before.
    """

    shown: dict[Hashable, Hashable] = field(default_factory=dict)
    assumed: dict[Hashable, Hashable] = field(default_factory=dict)

    def settle(self, question: Hashable, answer: Answer, in_assumption: bool) -> Answer:
        """The answer that stands, which is the one given if there was none."""
        answers = self.assumed if in_assumption or question in self.assumed else self.shown
        return cast(Answer, answers.setdefault(question, answer))


_Shelf: TypeAlias = tuple[str, str | None]
"""A letter with the fixed subscript of some of its names, which may be empty; or with None, for all its names."""


@dataclass
class Scope:
    assumptions: list[Assumption] = field(default_factory=list)
    index_letters: Counter[str] = field(default_factory=Counter)
    words: dict[str, None] = field(default_factory=dict)  # names of several plain letters
    power_after_mean: Literal["outside", "inside"] | None = None
    conventions: Conventions = field(default_factory=Conventions)

    meanings: dict[Entry, Meaning] = field(default_factory=dict)
    propositions: dict[Assumption, tuple[Proposition, ...]] = field(default_factory=dict)
    resolving: list[Entry | Assumption] = field(default_factory=list)

    # Names are shelved so that finding one, and replacing one, take no longer as a document declares more.
    _shelves: dict[_Shelf, dict[object, list[Entry]]] = field(default_factory=dict)
    _users: dict[_Shelf, dict[Entry | Assumption, None]] = field(default_factory=dict)
    _ages: dict[Entry, int] = field(default_factory=dict)

    def add(self, declared: Entry | Assumption) -> None:
        if isinstance(declared, Assumption):
            self.assumptions.append(declared)
            return
        if declared.keyword == "draw":
            self.conventions.shown.clear()  # a new random model may come with new habits
        self._ages[declared] = len(self._ages)
        for shelf in _shelves_of(declared):
            self._shelves.setdefault(shelf, {}).setdefault(declared.key, []).append(declared)
        self.index_letters.update(piece.variable for piece in declared.pattern.indices)
        self._forget(declared)

    def remove(self, declared: Entry | Assumption) -> None:
        if isinstance(declared, Assumption):
            self.assumptions.remove(declared)
            return
        for shelf in _shelves_of(declared):
            self._shelves[shelf][declared.key].remove(declared)
            if not self._shelves[shelf][declared.key]:
                del self._shelves[shelf][declared.key]
        self.index_letters.subtract(piece.variable for piece in declared.pattern.indices)
        self._forget(declared)

    def named(self, letter: str, subscript: str | None = None) -> list[Entry]:
        """The entries in force for a letter, oldest first; or only those that could have the given subscript.

        What is being resolved is noted to depend on them.
        """
        letter = self.declared_shape(letter)
        found: list[Entry] = []
        for shelf in [(letter, ""), (letter, subscript)] if subscript else [(letter, subscript)]:
            if self.resolving:
                self._users.setdefault(shelf, {})[self.resolving[-1]] = None
            found += [versions[-1] for versions in self._shelves.get(shelf, {}).values()]
        return sorted(found, key=self._ages.__getitem__)

    def declared_shape(self, letter: str) -> str:
        """The letter, or its other shape if only that is declared."""
        is_other = not self._shelves.get((letter, None)) and self._shelves.get((_TWINS.get(letter, ""), None))
        return _TWINS[letter] if is_other else letter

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

    def all_entries(self) -> Iterator[Entry]:
        for letter in [letter for letter, subscript in self._shelves if subscript is None]:
            yield from self.named(letter)

    def _forget(self, entry: Entry) -> None:
        """Drop what was worked out from the names beside an entry."""
        shelves = _shelves_of(entry)
        while shelves:
            for user in self._users.pop(shelves.pop(), {}):
                if isinstance(user, Assumption):
                    self.propositions.pop(user, None)
                else:
                    self.meanings.pop(user, None)
                    shelves += _shelves_of(user)


def _shelves_of(entry: Entry) -> list[_Shelf]:
    return [(entry.pattern.letter, entry.pattern.subscript), (entry.pattern.letter, None)]
