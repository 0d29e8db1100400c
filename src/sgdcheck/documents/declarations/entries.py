"""Declarations as typed values. Their formulas stay tokens, so that a later declaration changes all that use it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.documents.declarations.patterns import Pattern
from sgdcheck.documents.document import Fact
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, flatten, key

Counts: TypeAlias = dict[str, tuple[int, ...]]
"""For each word, how many arguments it may take."""
Purpose: TypeAlias = Literal["assume", "with", "have", "induct", "cite", "use"]
"""A line about the next display may also give the probability that it holds with, or a hint."""

TYPES: Counts = {"integer": (0,), "real": (0,), "sample": (0,), "vector": (1,), "matrix": (2,), "symmetric": (1,)}
FUNCTIONS: Counts = {"function": (1, 2, 3), "nonsmooth": (1, 2, 3)}
SETS: Counts = {"set": (1,)}
EVENTS: Counts = {"event": (0,)}
LAWS: Counts = {"subset": (2,), "index": (1, 2), "bernoulli": (1,), "permutation": (1,), "normal": (2,)}


class Kind(NamedTuple):
    """A TYPE or a LAW as written: `matrix(n, d)`."""

    word: str
    arguments: tuple[Tokens, ...]
    token: Token
    differentiable: bool = True  # a function that is written `nonsmooth(d)` need not be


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

    @property
    def formulas(self) -> tuple[Tokens, ...]:
        ends = (end for span in self.spans for end in (span.low, span.high))
        return (*ends, *(size for _, kind in self.types for size in kind.arguments), *self.where)


@dataclass(frozen=True, eq=False)
class Entry:
    """A declared name. `drawn` lists all the names of a joint draw, this one among them.

    An entry with a `fault` stands for a line that did not parse, and any use of it stops with that fault.
    """

    origin: Fact
    keyword: Literal["let", "draw", "define"]
    pattern: Pattern
    clauses: Clauses = Clauses()
    kind: Kind | None = None
    body: Tokens = ()
    drawn: tuple[tuple[Pattern, Kind], ...] = ()
    oracle: bool = False
    displayed: bool = False
    fault: Stop | None = None

    @property
    def arity(self) -> int:
        is_typed_function = self.kind is not None and self.kind.word == "function"
        return len(self.kind.arguments if self.kind and is_typed_function else self.pattern.parameters)

    @property
    def is_function(self) -> bool:
        return self.arity > 0

    @property
    def is_event(self) -> bool:
        r"""Whether it is declared as one, or defined as a relation in braces: `\{X \ge t\}`."""
        if self.kind is not None:
            return self.kind.word == "event"
        is_braced = bool(self.body) and self.body[0].is_sign(r"\{") and self.body[-1].is_sign(r"\}")
        return is_braced and any(token.kind == "relation" for token in self.body)

    @property
    def first_index(self) -> int | None:
        """Where the range of a family with one index starts, if that is a number."""
        return self.first_value(0) if len(self.pattern.indices) == 1 else None

    def first_value(self, position: int) -> int | None:
        """The same of any one index."""
        piece = self.pattern.indices[position]
        lows = [key(span.low) for span in self.clauses.spans if span.variable == piece.variable]
        return int(lows[0]) + piece.offset if lows and re.fullmatch(r"-?\d{1,6}", lows[0]) else None

    @cached_property
    def key(self) -> tuple[object, ...]:
        """A later declaration with the same key replaces this one."""
        return *self.pattern.key, self.arity

    @cached_property
    def letters(self) -> frozenset[str]:
        """Those of its formulas."""
        return letters_in((self.body, *self.clauses.formulas, *(self.kind.arguments if self.kind else ())))


@dataclass(frozen=True, eq=False)
class Assumption:
    """A relation, or a subject with `properties`: each a phrase such as "smooth", and its constant."""

    origin: Fact
    token: Token
    body: Tokens
    clauses: Clauses = Clauses()
    properties: tuple[tuple[str, Tokens], ...] = ()
    fault: Stop | None = None
    purpose: Purpose = "assume"
    label: str = ""  # what is no formula: a theorem's name, a line's number, or "at once"

    @cached_property
    def letters(self) -> frozenset[str]:
        return letters_in((self.body, *self.clauses.formulas, *(constant for _, constant in self.properties)))


Declared: TypeAlias = Entry | Assumption


def letters_in(formulas: Iterable[Tokens]) -> frozenset[str]:
    return frozenset(token.text for tokens in formulas for token in flatten(tokens) if token.kind == "letter")
