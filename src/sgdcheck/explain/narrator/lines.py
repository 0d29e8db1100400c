"""The lines of a readable proof. A line holds a theorem, so only the kernel can supply its statement."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from sgdcheck.kernel.interface import Theorem
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Proposition

Words: TypeAlias = tuple[str | Node, ...]
"""Text with formulas in it."""


BY_ASSUMPTION: Words = ("by assumption",)
BY_INDUCTION: Words = ("by the induction hypothesis",)
AS_SHOWN: Words = ("as shown above",)


class Unreadable(Exception):
    """No chain was found that a person could follow."""


@dataclass(frozen=True)
class Line:
    theorem: Theorem
    reason: Words
    continues: bool = False  # whether its left side is the right side of the line above
    depth: int = 0
    heading: Words = ()

    @property
    def statement(self) -> Proposition:
        return self.theorem.goal.conclusion


def under(heading: Words, lines: Sequence[Line]) -> list[Line]:
    """The lines one level deeper, below a heading."""
    first, *others = (replace(line, depth=line.depth + 1) for line in lines)
    return [replace(first, heading=joined([heading, first.heading], " ")), *others]


def joined(phrases: Iterable[Words], between: str = "; ") -> Words:
    """Each phrase once."""
    distinct = dict.fromkeys(filter(None, phrases))
    return tuple(word for phrase in distinct for word in (between, *phrase))[1:]


def listed(items: Iterable[str | Node]) -> Words:
    """a, b and c."""
    distinct = list(dict.fromkeys(items))
    return joined([joined(((item,) for item in distinct[:-1]), ", "), tuple(distinct[-1:])], " and ")
