"""Declared names, and how a spelling in a formula is matched against them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from sgdcheck.documents.syntax.groups import increment
from sgdcheck.documents.syntax.parser import Factor, parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, is_bracketed, key, spell, split

CALL = "("
"""The mark of an index that is written as an argument, as in w(k)."""


class IndexPattern(NamedTuple):
    """One index, `variable + offset`, or else a `fixed` spelling."""

    fixed: str = ""
    variable: str = ""
    offset: int = 0


class ScriptPattern(NamedTuple):
    """A subscript, a superscript or a prime of a declared name."""

    sign: str
    pieces: tuple[IndexPattern, ...]
    bracketed: bool = False

    @property
    def is_fixed(self) -> bool:
        return not any(piece.variable for piece in self.pieces)


class ScriptMatch(NamedTuple):
    indices: tuple[Tokens, ...]
    rest: Tokens
    fixed: int


@dataclass(frozen=True)
class Pattern:
    """`name` is what prints: the letter with the scripts that are not indices."""

    head: Token
    name: str
    marks: tuple[ScriptPattern, ...] = ()
    parameters: tuple[str, ...] = ()
    semicolon: int = 0  # how many parameters stand before one
    operator: bool = False

    @property
    def letter(self) -> str:
        return self.head.text

    @property
    def word(self) -> str:
        r"""What is typed for it, if that is several letters: `MSE`, or `\Delta x`."""
        if upright := re.fullmatch(r"\\mathrm\{([A-Za-z]{3,})\}", self.letter):
            return upright[1]
        if self.letter.startswith(r"\Delta "):
            return self.letter
        return self.head.typed if self.head.typed.isalpha() else ""

    @property
    def indices(self) -> tuple[IndexPattern, ...]:
        return tuple(piece for mark in self.marks for piece in mark.pieces if piece.variable)

    @property
    def subscript(self) -> str:
        """Its subscript, if that holds no index."""
        return next((mark.pieces[0].fixed for mark in self.marks if mark.sign == "_" and mark.is_fixed), "")

    @property
    def has_call_index(self) -> bool:
        return any(mark.sign == CALL for mark in self.marks)

    @property
    def key(self) -> tuple[object, ...]:
        """The same for two spellings that differ only in the letters of their indices."""
        marks = sorted((mark.sign, mark.bracketed, [piece.fixed for piece in mark.pieces]) for mark in self.marks)
        return self.letter, repr(marks)

    def match(self, scripts: Tokens) -> ScriptMatch | None:
        """The indices that the scripts give, and the scripts that are left over."""
        rest, indices = list(scripts), []
        for mark in self.marks:
            candidates = [script for script in rest if script.text == mark.sign]
            given = _match(mark, candidates[0]) if candidates else None
            if given is None:
                return None
            rest.remove(candidates[0])
            indices += given
        fixed = sum(bool(piece.fixed) for mark in self.marks for piece in mark.pieces)
        return ScriptMatch(tuple(indices), tuple(rest), fixed)

    def number_in(self, family: Pattern) -> int | None:
        """The k for which this name spells member k of a family with one index."""
        if self.letter != family.letter or self.indices or self.parameters or len(family.indices) != 1:
            return None
        mine = {mark.sign: mark for mark in self.marks}
        if sorted(mine) != sorted(mark.sign for mark in family.marks):
            return None
        number = None
        for mark in family.marks:
            wanted = ",".join(r"(-?\d{1,6})" if piece.variable else re.escape(piece.fixed) for piece in mark.pieces)
            found = re.fullmatch(rf"\({wanted}\)" if mark.bracketed else wanted, mine[mark.sign].pieces[0].fixed)
            if found is None:
                return None
            number = int(found[1]) if found.groups() else number
        return number

    def start_of(self, family: Pattern) -> tuple[int, int] | None:
        """Which index of a family with two this name fixes, and at what: x_0^m fixes index 0 of x_t^m at 0."""
        if self.letter != family.letter or len(self.indices) != 1 or self.parameters or len(family.indices) != 2:
            return None
        mine = {mark.sign: mark for mark in self.marks}
        if sorted(mine) != sorted(mark.sign for mark in family.marks):
            return None
        written = [_as_text(mine[mark.sign], "#") for mark in family.marks]
        wanted = [re.escape(_as_text(mark, "#")).replace(r"\#", r"(-?\d{1,6}|\#)") for mark in family.marks]
        found = re.fullmatch(" ".join(wanted), " ".join(written))
        numbers = [(n, int(part)) for n, part in enumerate(found.groups() if found else ()) if part != "#"]
        return numbers[0] if len(numbers) == 1 else None


def _as_text(mark: ScriptPattern, index: str) -> str:
    inside = ",".join(index if piece.variable else piece.fixed for piece in mark.pieces)
    return f"({inside})" if mark.bracketed else inside


def _content(script: Token) -> Tokens:
    return script.arguments[0] if script.arguments else ()


def _pieces(tokens: Tokens, count: int | None = None) -> list[Tokens]:
    """The indices in a script. `ij` is two, where two are wanted."""
    listed = split(tokens, ",", ":", ";")
    if len(listed) > 1 or count == 1:
        return listed
    apart: list[Tokens] = []
    for token in tokens:
        if token.kind == "script" and apart:
            apart[-1] += (token,)
        elif token.kind == "number" and token.text.isdigit():
            apart += [(replace(token, text=digit),) for digit in token.text]
        elif token.kind == "letter":
            apart.append((token,))
        else:
            return listed
    return apart


def coordinates(script: Token, count: int) -> list[Tokens]:
    return [] if _may_be_rank(script) else _pieces(_content(script), count)


def _may_be_rank(script: Token) -> bool:
    """`x_{(1)}` and `x_{[1]}` may be the least of the terms, and not the first."""
    return script.text == "_" and any(is_bracketed(_content(script), opening) for opening in "([")


def _match(mark: ScriptPattern, script: Token) -> list[Tokens] | None:
    tokens = _content(script)
    if mark.is_fixed:
        return [] if key(tokens) == mark.pieces[0].fixed or mark.sign == "'" else None
    if (mark.bracketed and not is_bracketed(tokens)) or _may_be_rank(script):
        return None
    given = _pieces(tokens[1:-1] if mark.bracketed else tokens, len(mark.pieces))
    if len(given) != len(mark.pieces) or any(_is_decoration(piece) for piece in given):
        return None
    if any(piece.fixed and piece.fixed != key(found) for piece, found in zip(mark.pieces, given, strict=True)):
        return None
    return [found for piece, found in zip(mark.pieces, given, strict=True) if piece.variable]


def _is_decoration(tokens: Tokens) -> bool:
    """Whether it is no index: a mark, or two indices such as `i1` and `1i`, which nobody writes for a product."""
    is_two = [token.kind for token in tokens] == ["letter", "number"] or re.fullmatch(r"[01][a-z]", key(tokens))
    return not tokens or bool(is_two) or (len(tokens) == 1 and tokens[0].kind not in ("letter", "number", "command"))


def as_script(bracket: Factor) -> Token:
    """The bracket of w(k), as one more script."""
    return replace(bracket.head, kind="script", text=CALL, arguments=(bracket.inside[0].tokens,))


def spelled(head: Token, scripts: Collection[Token]) -> str:
    marks = [script for script in scripts if script.text != CALL]
    return spell((head, *marks)) + "".join(f"({spell(_content(s))})" for s in scripts if s.text == CALL)


def with_nabla(nabla: Token, letter: Token) -> Token:
    r"""`\nabla F` as one name."""
    return replace(nabla, kind="letter", text=rf"\nabla {letter.text}")


def pattern_of(tokens: Tokens, beside: Token, is_index: Callable[[str, str], bool]) -> Pattern:
    """The name that some tokens declare. `is_index` says whether a letter under a given mark stands for an index."""
    if len(tokens) > 1 and (joined := increment(*tokens[:2])):
        tokens = (joined, *tokens[2:])
    expression = parse(tokens, beside).expression()
    factors = list(expression.summands[0].factors)
    if factors[0].is_sign(r"\nabla") and not factors[0].scripts and len(factors) > 1:
        factors[:2] = [replace(factors[1], head=with_nabla(factors[0].head, factors[1].head))]
    first, *others = factors
    if len(expression.summands) > 1 or expression.summands[0].negative or first.head.kind != "letter":
        raise Stop(tokens[0], f"`{spell(tokens)}` is not a name")
    scripts, parameters, semicolon = first.scripts, list[Tokens](), 0
    operator = len(others) == 2 and others[0].is_sign(r"\circ")
    if operator:
        parameters = [(others[1].head, *others[1].scripts)]
    elif len(others) == 1 and others[0].fence in ("()", "[]") and not others[0].scripts:
        inside = others[0].inside[0].tokens
        parameters = split(inside, ",", ";")
        semicolon = len(split(split(inside, ";")[0], ",")) if len(split(inside, ";")) > 1 else 0
        if all(_piece(part, CALL, is_index).variable or re.fullmatch(r"-?\d+", key(part)) for part in parameters):
            scripts, parameters = (*scripts, as_script(others[0])), []
    elif others:
        raise Stop(others[0].head, f"`{spell(tokens)}` is not a name", "Put commas between names.")
    for part in parameters:
        if not part or part[0].kind != "letter" or any(token.kind != "script" for token in part[1:]):
            raise Stop(part[0] if part else tokens[0], f"the argument `{spell(part)}` is not a name")
    if len(set(map(key, parameters))) < len(parameters):
        raise Stop(first.head, "this name has the same argument twice")
    marks = tuple(_mark(script, is_index) for script in scripts)
    name = spelled(first.head, [script for script, mark in zip(scripts, marks, strict=True) if mark.is_fixed])
    if labels := [piece.fixed for mark in marks if not mark.is_fixed for piece in mark.pieces if piece.fixed]:
        name = f"{name}_{{{','.join(labels)}}}"
    return Pattern(first.head, name, marks, tuple(map(key, parameters)), semicolon, operator)


def _mark(script: Token, is_index: Callable[[str, str], bool]) -> ScriptPattern:
    tokens = _content(script)
    bracketed = script.text == "^" and is_bracketed(tokens)
    inside = tokens[1:-1] if bracketed else tokens
    sign = "^()" if bracketed else script.text
    pieces = tuple(_piece(part, sign, is_index) for part in _pieces(inside))
    is_word = len(split(inside, ",", ":", ";")) == 1 and not all(piece.variable for piece in pieces)
    if is_word or not any(piece.variable for piece in pieces):
        return ScriptPattern(script.text, (IndexPattern(key(tokens)),))
    return ScriptPattern(script.text, pieces, bracketed)


def _piece(tokens: Tokens, sign: str, is_index: Callable[[str, str], bool]) -> IndexPattern:
    found = re.fullmatch(r"((?:\\[A-Za-z]+|[A-Za-z])'*)([-+]\d{1,3})?", key(tokens))
    if found and tokens[0].kind == "letter" and is_index(found[1], sign):
        return IndexPattern(variable=found[1], offset=int(found[2] or 0))
    return IndexPattern(key(tokens))


def sizes(script: Token) -> list[Tokens]:
    return split(_content(script), r"\times", ",")
