"""Follow TeX's groups and conditionals through the prose of a LaTeX file."""

from __future__ import annotations

import re
from dataclasses import dataclass

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.macros import conditions
from sgdcheck.documents.sources.macros.definitions import GAP, NAME, Cursor
from sgdcheck.documents.sources.macros.table import Doubt, Macros
from sgdcheck.documents.sources.text import Place, Refused

_SKIPPED = re.compile(rf"\\newif\s*(?:{NAME})|({NAME})|%[^\n]*")
_NEXT_CHARACTER = re.compile(rf"{GAP}(.?)")


@dataclass
class _Conditional:
    doubt: Doubt | None = None  # if it cannot be told which way it goes


class Control:
    """The braces and conditionals that are open in a file."""

    def __init__(self, macros: Macros) -> None:
        self.macros = macros
        self.braces: list[Doubt | None] = []  # None for a group
        self.conditionals: list[_Conditional] = []
        self.outer_doubts = len(macros.doubts)

    @property
    def is_certain(self) -> bool:
        """Whether TeX surely reads this far."""
        return len(self.macros.doubts) == self.outer_doubts

    def finish(self) -> None:
        while not self.is_certain:
            self.macros.close_doubt(self.macros.doubts[-1])

    def open_brace(self, place: Place, is_argument: bool) -> None:
        """The argument of an unknown command may be run in a group, or in none, or never."""
        self._check_depth(place)
        self.braces.append(self.macros.open_doubt(place) if is_argument else None)
        if not is_argument:
            self.macros.open_group()

    def close_brace(self) -> bool:
        """Say whether it ended an argument."""
        if not self.braces:
            return False
        doubt = self.braces.pop()
        if doubt is None:
            self.macros.close_group()
        else:
            self.macros.close_doubt(doubt)
        return doubt is not None

    def _check_depth(self, place: Place) -> None:
        if max(len(self.macros.groups), len(self.macros.doubts)) > limits.GROUPS:
            raise Refused(f"groups and conditionals nest deeper than the limit of {limits.GROUPS}", place)

    def is_conditional(self, name: str, text: str, position: int) -> bool:
        following = Cursor(text, position).take(_NEXT_CHARACTER)
        return conditions.is_conditional(name, following or "", self.macros)

    def open_conditional(self, name: str, cursor: Cursor, place: Place, is_reversed: bool) -> bool:
        """Move the cursor to the branch that is taken, or say that the text has none. If in doubt, all are read."""
        self._check_depth(place)
        start = cursor.position
        holds = conditions.truth(name, cursor, self.macros, in_formula=False)
        if holds is None:
            self.conditionals.append(_Conditional(self.macros.open_doubt(place)))
            if re.search(r"\$|\\[\[(]|\\begin", cursor.text[start : cursor.position]):  # the test ran into a formula
                cursor.position = start
            return True
        end = r"\else" if holds != is_reversed else self._skip_branch(cursor)
        if end == r"\else":
            self.conditionals.append(_Conditional())
        return end is not None

    def next_branch(self, cursor: Cursor) -> None:
        """At `\\else` or `\\or`."""
        if not self.conditionals:
            return
        conditional = self.conditionals[-1]
        if conditional.doubt is None:
            self.conditionals.pop()
            self._skip_branch(cursor)
        else:
            self.macros.close_doubt(conditional.doubt)
            conditional.doubt = self.macros.open_doubt(conditional.doubt.place)

    def close_conditional(self) -> None:
        if self.conditionals and (doubt := self.conditionals.pop().doubt):
            self.macros.close_doubt(doubt)

    def _skip_branch(self, cursor: Cursor) -> str | None:
        """Move past the matching `\\else` or `\\fi`, and say which it was."""
        depth = 0
        for match in _SKIPPED.finditer(cursor.text, cursor.position):
            name = self.macros.primitive(match[1] or "")
            if depth == 0 and name in (r"\else", r"\fi"):
                cursor.position = match.end()
                return name
            if name == r"\fi":
                depth -= 1
            elif match[1] and self.is_conditional(match[1], cursor.text, match.end()):
                depth += 1
        return None
