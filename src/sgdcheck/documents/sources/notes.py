"""Say what was passed over, though the author may expect it to be read."""

from __future__ import annotations

from itertools import groupby

from sgdcheck.documents.sources.text import Place

MOST_LISTED = 12


class Notes:
    def __init__(self) -> None:
        self.messages: dict[str, None] = {}
        self.unread: list[Place] = []  # of relations and delimiters that the page shows, in no formula that is read
        self.missing: list[tuple[Place, str]] = []  # inputs that were not found
        self.missing_macros: str | None = None  # the first of them that may define macros

    def add(self, place: Place, message: str) -> None:
        self.messages[f"{place.address}: {message}"] = None

    def miss(self, place: Place, name: str, exists: bool, may_define: bool) -> None:
        if exists:
            advice = "if it defines macros, name it with --macros"
            self.add(place, f"{name} was not read, as it is not in the document's folder tree; {advice}")
            return
        self.missing.append((place, name))
        if may_define:
            self.missing_macros = self.missing_macros or name

    def written(self, guessed: list[str]) -> list[str]:
        """One note for many places. `guessed` are the default macros that were used."""
        notes = list(self.messages)
        if self.missing:
            names = _listed(list(dict.fromkeys(name for _, name in self.missing)))
            note = f"{self.missing[0][0].address}: not found, and so not read: {names}"
            if self.missing_macros and guessed:
                note += f"; {_listed(guessed)} got the usual meaning, so name the file that defines it with --macros"
            notes.append(note)
        for _, group in groupby(sorted(self.unread, key=lambda place: place.file), lambda place: place.file):
            places = list(group)
            lines = dict.fromkeys(str(place).rpartition(":")[0] for place in places)
            where = "this line" if len(lines) == 1 else f"lines {_listed(list(lines))}"
            notes.append(f"{places[0].address}: what looks like mathematics in {where} was not read as a formula")
        return notes


def _listed(items: list[str]) -> str:
    more = len(items) - MOST_LISTED
    return ", ".join(items[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
