"""The declarations in force. They are kept as written, so that a later one changes all that use its name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.documents.meaning.patterns import Pattern
from sgdcheck.documents.syntax.tokens import Token, Tokens
from sgdcheck.language.terms import Proposition, Symbol, Term

Terms: TypeAlias = tuple[Term, ...]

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
class Scope:
    entries: dict[str, list[Entry]] = field(default_factory=dict)  # by letter, oldest first
    assumptions: list[Assumption] = field(default_factory=list)
    index_letters: Counter[str] = field(default_factory=Counter)
    words: dict[str, None] = field(default_factory=dict)  # names of several plain letters
    power_after_mean: Literal["outside", "inside"] | None = None
    # F_t is the past of time t + lead. An assumption settles the lead, or else the last formula that showed it.
    assumed_lead: int | None = None
    shown_lead: int | None = None

    meanings: dict[Entry, Meaning] = field(default_factory=dict)
    propositions: dict[Assumption, tuple[Proposition, ...]] = field(default_factory=dict)
    resolving: list[Entry | Assumption] = field(default_factory=list)
    _users: dict[str, dict[Entry | Assumption, None]] = field(default_factory=dict)

    def add(self, declared: Entry | Assumption) -> None:
        if isinstance(declared, Assumption):
            self.assumptions.append(declared)
            return
        self.entries.setdefault(declared.pattern.letter, []).append(declared)
        self.index_letters.update(piece.variable for piece in declared.pattern.indices)
        self._forget(declared.pattern.letter)

    def remove(self, declared: Entry | Assumption) -> None:
        if isinstance(declared, Assumption):
            self.assumptions.remove(declared)
            return
        self.entries[declared.pattern.letter].remove(declared)
        self.index_letters.subtract(piece.variable for piece in declared.pattern.indices)
        self._forget(declared.pattern.letter)

    def named(self, letter: str) -> list[Entry]:
        """The entries in force for a letter, oldest first. What is being resolved is noted to depend on them."""
        if not self.entries.get(letter) and self.entries.get(_TWINS.get(letter, "")):
            letter = _TWINS[letter]
        if self.resolving:
            self._users.setdefault(letter, {})[self.resolving[-1]] = None
        latest: dict[tuple[object, ...], Entry] = {}
        for entry in self.entries.get(letter, ()):
            latest.pop(entry.key, None)
            latest[entry.key] = entry
        return list(latest.values())

    def is_integer(self, letter: str) -> bool:
        """Whether a letter is a fixed integer, or is not declared and so may be an index."""
        kinds = [entry.kind if entry.keyword == "let" else None for entry in self.named(letter)]
        return all(kind is not None and kind.word == "integer" for kind in kinds)

    def all_entries(self) -> Iterator[Entry]:
        for letter in list(self.entries):
            yield from self.named(letter)

    def _forget(self, letter: str) -> None:
        """Drop what was worked out from the entries of a letter."""
        letters = [letter]
        while letters:
            for user in self._users.pop(letters.pop(), {}):
                if isinstance(user, Assumption):
                    self.propositions.pop(user, None)
                else:
                    self.meanings.pop(user, None)
                    letters.append(user.pattern.letter)
