"""Cut tokens into summands and factors by their brackets alone, for a member that may not parse."""

from __future__ import annotations

from typing import NamedTuple

from sgdcheck.documents.syntax.tokens import CLOSING, OPENING, Token, Tokens

_BARS = ("|", r"\|")
_ROUNDING_OPENS, _ROUNDING_CLOSES = (r"\lfloor", r"\lceil"), (r"\rfloor", r"\rceil")


class Piece(NamedTuple):
    """One token or one bracket, with the scripts on it."""

    base: Tokens
    scripts: Tokens = ()

    @property
    def head(self) -> Token:
        return self.base[0]

    @property
    def tokens(self) -> Tokens:
        return self.base + self.scripts

    @property
    def is_bracket(self) -> bool:
        return len(self.base) > 1


class Run(NamedTuple):
    """A summand, after its plus or minus."""

    signs: Tokens
    pieces: tuple[Piece, ...]

    @property
    def tokens(self) -> Tokens:
        return tuple(token for piece in self.pieces for token in piece.tokens)


def runs(tokens: Tokens) -> list[Run] | None:
    """The summands. None if the brackets do not pair up, or a summand is empty."""
    found = [Run((), ())]
    position = 0
    while position < len(tokens):
        token, (signs, pieces) = tokens[position], found[-1]
        if (end := _end_of_bracket(tokens, position)) is None:
            return None
        if token.is_sign("+", "-"):
            found[-1:] = [found[-1], Run((token,), ())] if pieces else [Run((*signs, token), ())]
        elif token.kind == "script" and pieces:
            found[-1] = Run(signs, (*pieces[:-1], Piece(pieces[-1].base, (*pieces[-1].scripts, token))))
        else:
            found[-1] = Run(signs, (*pieces, Piece(tokens[position:end])))
        position = end
    return found if found[-1].pieces else None


def _end_of_bracket(tokens: Tokens, start: int) -> int | None:
    """Where what starts here ends. Inside a bracket, bars need not pair up, since one may be a condition."""
    first, depth = tokens[start], 0
    for position, token in enumerate(tokens[start:], start + 1):
        depth += (token.text in (*OPENING, *_ROUNDING_OPENS)) - (token.text in (*CLOSING, *_ROUNDING_CLOSES))
        if depth < 0:
            return None
        if depth == 0 and not first.is_sign(*_BARS):
            return position
        if depth == 0 and token.text == first.text and token is not first:
            before = tokens[position - 2]
            ends_operand = before.kind in ("letter", "number", "script", "command") or before.is_sign(*CLOSING)
            return position if ends_operand else None
    return None
