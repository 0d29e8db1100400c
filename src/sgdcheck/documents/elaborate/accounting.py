"""Every relation sign of a formula is in a link or in the context. This finds the others, for a note."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sgdcheck.documents.sources import Place, Text
from sgdcheck.documents.syntax.tokens import Token
from sgdcheck.documents.syntax.vocabulary import RELATIONS

RELATION = re.compile("|".join(rf"{re.escape(sign)}(?![A-Za-z])" if sign[1:] else sign for sign in RELATIONS))
_SAME_SIGN = re.compile(r"(?:\\[A-Za-z]+|[:<>!])?[\s{}]*")
"""What may stand between the start of a token and its relation sign, as in `\\not=` and `\\left<`."""

LINES_NAMED = 12

INLINE = "in inline formulas, which are judged only with --inline"
SKIPPED = "in formulas that a declaration skips"
NO_CLAIM = "in a remark, or stating a type, a law or an update"


def signs_outside(text: Text, used: Iterable[Token]) -> Iterator[Place]:
    """The places of the relation signs that are none of the tokens."""
    starts = sorted({token.offset for token in used if token.kind in ("relation", "sign", "bad")})
    for match in RELATION.finditer(text.string):
        before = bisect_right(starts, match.start())
        if not before or not _SAME_SIGN.fullmatch(text.string, starts[before - 1], match.start()):
            yield text.place(match.start())


@dataclass
class PassedOver:
    """The relations that get no result, by why they do not."""

    places: dict[str, list[Place]] = field(default_factory=dict)

    def add(self, why: str, places: Iterable[Place]) -> None:
        self.places.setdefault(why, []).extend(places)

    def __len__(self) -> int:
        return sum(map(len, self.places.values()))

    def notes(self, main: str) -> Iterator[str]:
        for why, places in self.places.items():
            lines = list(dict.fromkeys(_line(place, main) for place in places))
            listed = ", ".join(lines[:LINES_NAMED]) + (" and more" if len(lines) > LINES_NAMED else "")
            if places:
                counted = "1 relation was" if len(places) == 1 else f"{len(places):,} relations were"
                yield f"{counted} passed over {why}: {'line' if len(lines) == 1 else 'lines'} {listed}."


def _line(place: Place, main: str) -> str:
    cell = "" if place.cell is None else f" of cell {place.cell}"
    return f"{place.line}{cell}" + ("" if place.file in ("", main) else f" of {place.file}")
