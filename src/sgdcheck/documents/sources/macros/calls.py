"""What a macro stands for when it is called outside a formula, as text in which each argument keeps its place."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from sgdcheck.documents.sources.macros.definitions import STAR_ABSENT, STAR_GIVEN, Cursor, Macro, Parameter
from sgdcheck.documents.sources.text import Page, Place, spelled


class Piece(NamedTuple):
    text: str
    offset: int | None = None  # where it stands on the calling page, if it is copied from there


class Replacement(Page):
    """The text that replaces a call. What the macro supplies has the place of the call."""

    def __init__(self, pieces: list[Piece], caller: Page, call: int) -> None:
        texts = spelled(piece.text for piece in pieces)
        super().__init__("".join(texts), caller.cell, caller.file, caller.within)
        self.pieces = pieces
        self.piece_starts = [0, *accumulate(map(len, texts))][:-1]
        self.caller = caller
        self.call = call

    def place(self, offset: int) -> Place:
        number = bisect_right(self.piece_starts, offset) - 1
        text, copied_from = self.pieces[number]
        if copied_from is None:
            return self.caller.place(self.call)
        return self.caller.place(copied_from + min(offset - self.piece_starts[number], len(text)))


def pieces_of(macro: Macro, cursor: Cursor) -> list[Piece] | None:
    """The macro's body with the arguments at the cursor in it. None if they are not there. Raises `Unclosed`."""
    if macro.prefix:
        return None
    arguments = {"##": Piece("#")}
    for number, parameter in enumerate(macro.parameters, 1):
        if (argument := _argument(parameter, cursor)) is None:
            return None
        arguments[f"#{number}"] = argument
    return [arguments.get(token) or Piece(token) for token in macro.body]


def _argument(parameter: Parameter, cursor: Cursor) -> Piece | None:
    if parameter.kind == "star":
        return Piece(STAR_GIVEN if cursor.star() else STAR_ABSENT)
    if parameter.kind == "delimited":
        start, closer = cursor.position, "".join(parameter.tokens)
        text = cursor.until(closer)
        return None if text is None else Piece(text, start)
    text = cursor.option() if parameter.kind == "optional" else cursor.group()
    if text is not None:
        return Piece(text, cursor.taken[0])
    return Piece("".join(spelled(parameter.tokens))) if parameter.kind == "optional" else None
