"""How a document argues: its chains, the reasons that it gives, and its theorems. A link is known by its id."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from sgdcheck.language.nodes import Place

Ids: TypeAlias = tuple[str, ...]
Property: TypeAlias = Literal["convexity", "smoothness"]


@dataclass(frozen=True)
class Cited:
    """A display, an assumption or a theorem that a reason names."""

    links: Ids  # all that it claims
    named: Ids  # those that the label stands for, where a display has several labels
    places: frozenset[Place]  # of the hypotheses that it states
    said: int = 0  # how many things it says there, apart from signs and shapes


@dataclass(frozen=True)
class Reason:
    """What the text gives as the ground of a step, of a row or of a whole display."""

    links: Ids
    words: str  # such as "convexity and (3)"
    cited: tuple[Cited, ...]
    properties: frozenset[Property]
    is_whole: bool  # whether every word of it was understood


class Scoped(NamedTuple):
    """All that the text says, for one theorem, of a property of a function or of the bounds of a name."""

    letter: str  # empty for "the objective"
    topic: Property | Literal["bound"]
    standing: Literal["stated", "denied", "for another theorem"]
    place: Place


@dataclass(frozen=True)
class Theorem:
    name: str  # such as "Lemma 2"
    claims: Ids
    proof: Ids
    hypotheses: frozenset[Place]  # where its own text states a property or an inequality
    scoped: tuple[Scoped, ...]
    claims_no_more: bool  # in words or in an inline formula
    last_line: Ids  # the chain that the proof ends with, if nothing is left to the reader after it


@dataclass(frozen=True)
class Argument:
    chains: tuple[Ids, ...] = ()
    reasons: tuple[Reason, ...] = ()
    theorems: tuple[Theorem, ...] = ()
    dangling: tuple[tuple[Place, str], ...] = ()  # references to no label
