"""Decide what is a name: which scripts decorate a letter, which index it, and which brackets are calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.lines import Line, expressions, rows, script_of
from sgdcheck.documents.syntax.parser import Expression, Factor
from sgdcheck.documents.syntax.tokens import Token, Tokens, flatten, is_bracketed, key, spell, split

_FORMS = {"": "", "_": "_{%s}", "^": "^{%s}", "^()": "^{(%s)}", "(": "(%s)"}
_DECORATION = re.compile(r"\*|\+|\\mathrm.*|[A-Za-z]{3,}|\([A-Z]\)")


class Name(NamedTuple):
    """`form` is how its indices are written: `_`, `^`, `^()` or `(`."""

    letter: str
    decoration: str = ""
    form: str = ""
    indices: int = 0
    arguments: int = 0

    @property
    def stem(self) -> Name:
        """Without its indices: the bare `x` of a family `x_t` has the same type."""
        return Name(self.letter, self.decoration, arguments=self.arguments)

    @property
    def plain(self) -> str:
        """The letter without font or accent."""
        return self.letter.rpartition("{")[2].rstrip("}")

    def written(self, indices: str = "") -> str:
        index = _FORMS[self.form] % indices if self.form else ""
        index = re.sub(r"^([_^])\{(\w)\}$", r"\1\2", index)
        return self.letter + (self.decoration + index if self.form == "(" else index + self.decoration)


@dataclass(frozen=True)
class Use:
    """A name in a formula. `scripts` are those left over: powers and transposes."""

    name: Name
    indices: tuple[Tokens, ...]
    arguments: tuple[Expression, ...]
    scripts: Tokens
    derivative: Factor | None = None

    @property
    def index_keys(self) -> list[str]:
        return [key(index) for index in self.indices]


def content(script: Token) -> Tokens:
    return script.arguments[0] if script.arguments else ()


def is_mean(factor: Factor) -> bool:
    """An expectation, a variance, a covariance or a probability."""
    if factor.head.kind == "function":
        return factor.head.text in ("E", "Var", "Cov", "Pr")
    return factor.head.text in habits.MEANS


def gives_a_moment(line: Line) -> bool:
    """Whether it has the form of `E[...] = ...`, or of an upper bound on a moment."""
    first = line.members[0]
    is_plain = line.signs in (("=",), (r"\le",)) and None not in line.members and not line.is_aside
    return is_plain and first is not None and is_mean(first.summands[0].factors[0])


class Spelling:
    """How one document writes its names, gathered from all of its formulas."""

    def __init__(self, lines: list[Line]) -> None:
        self.bound: dict[str, None] = {}  # by some sum
        self.sizes: dict[str, None] = {}
        self.families: set[tuple[str, str]] = set()  # each letter that takes indices, with their form
        self.functions: dict[str, None] = {}
        self.squares: dict[str, None] = {}  # names such as S^2, which are defined as a whole
        self.operators: set[str] = set()
        every_row = [row for line in lines for listing in line.listings for row in rows(listing)]
        for row in every_row:
            for factor in row:
                self._note_limits(factor)
        for row in every_row:
            for position, factor in enumerate(row):
                if factor.head.kind == "letter" and not is_mean(factor):
                    self._note_letter(factor, row[:position][-1:], row[position + 1 :][:1])
        for line in lines:
            self._note_definition(line)

    def _note_limits(self, factor: Factor) -> None:
        if factor.is_sign(r"\sum", r"\prod"):
            lower = script_of(factor, "_")
            for item in lower.items if lower else ():
                members = item.members[:1] if [s.text for s in item.signs] in (["="], [r"\in"]) else item.members
                names = [key(member.tokens) for member in members if member.tokens[0].kind == "letter"]
                self.bound.update(dict.fromkeys(name for name in names if len(members) == 1 or name.islower()))
            limits = script_of(factor, "^")
            self.sizes.update(dict.fromkeys(_letters(limits.tokens if limits else ())))
        elif factor.head.text == r"\mathbb{R}":
            self.sizes.update(dict.fromkeys(_letters(factor.scripts)))
        elif factor.head.kind == "letter":
            stepped = (re.fullmatch(r"([a-z])[-+]\d", key(content(s))) for s in factor.scripts if s.text == "_")
            self.sizes.update(dict.fromkeys(match[1] for match in stepped if match and match[1] not in habits.INDICES))
        elif factor.head.text == r"\binom":
            self.sizes.update(dict.fromkeys(_letters((factor.head,))))

    def is_index(self, tokens: Tokens) -> bool:
        """Whether the tokens are an index with a letter in it, such as `t-1` or `i_k`."""
        letters = _letters(tokens)
        others = all(t.kind in ("letter", "number", "script") or t.is_sign("+", "-", "(", ")") for t in tokens)
        known = (*self.bound, *self.sizes, *habits.INDICES, *habits.RANDOM_INDICES)
        return bool(letters) and others and all(letter in known or letter in habits.PERMUTATIONS for letter in letters)

    def _note_letter(self, factor: Factor, before: tuple[Factor, ...], after: tuple[Factor, ...]) -> None:
        letter = factor.head.text
        for script in factor.scripts:
            inside = content(script)
            if script.text == "_" and any(self.is_index(part) for part in split(inside, ",", ":")):
                self.families.add((letter, "_"))
            elif script.text == "^" and is_bracketed(inside) and self.is_index(inside) and key(inside).islower():
                self.families.add((letter, "^()"))
        if after and after[0].is_sign(r"\circ") and "mathcal" in letter:
            self.operators.add(letter)
        bracket = after[0] if after and after[0].fence == "()" else None
        if bracket is None or letter in (*self.sizes, *self.bound, *habits.INDICES):
            return
        arguments = expressions(bracket.inside[0])
        written = key(bracket.inside[0].tokens)
        if written in ("k", "t") and not any(script.text == "_" for script in factor.scripts):
            self.families.add((letter, "("))
        elif re.fullmatch(r"[kt]([-+]\d)?", written):
            return  # a product, as in α(t + 1), unless x(t) is seen too
        elif len(arguments) > 1 or _is_derivative(before) or self._looks_like_call(factor, arguments[0]):
            self.functions.setdefault(letter)

    def _looks_like_call(self, factor: Factor, argument: Expression) -> bool:
        is_raised = any(
            script.text == "^" and not _DECORATION.fullmatch(key(content(script))) for script in factor.scripts
        )
        is_name = argument.factor is not None and argument.factor.head.kind == "letter"
        return not is_raised and (is_name or factor.head.text in habits.FUNCTIONS)

    def _note_definition(self, line: Line) -> None:
        target = line.members[0].factor if line.members[0] and line.signs[:1] in (("=",), (":=",)) else None
        if target is None or target.head.kind != "letter":
            return
        is_alone = target.head.text not in _letters(line.tokens[1])
        for script in target.scripts:
            raised = key(content(script)) if script.text == "^" else ""
            if raised == "2" and is_alone and re.search(r"sigma|\b[sS]\b", target.head.text):
                self.squares.setdefault(target.head.text)
            elif re.fullmatch(r"[kt]\+1", raised):
                self.families.add((target.head.text, "^"))

    def row(self, factors: tuple[Factor, ...]) -> Iterator[Use | Factor]:
        """The factors of a summand, with each name joined to its derivative sign and its arguments."""
        position = 0
        while position < len(factors):
            factor, following = factors[position], factors[position + 1 : position + 2]
            position += 1
            if factor.head.kind != "letter" or is_mean(factor) or factor.head.text in habits.SETS:
                if not (_is_derivative((factor,)) and following and following[0].head.kind == "letter"):
                    yield factor
                continue
            before = factors[: position - 1][-1:]
            bracket = following[0] if following and self._takes(factor, following[0], before) else None
            position += bracket is not None
            yield self._use(factor, bracket, before[0] if _is_derivative(before) else None)

    def _takes(self, factor: Factor, bracket: Factor, before: tuple[Factor, ...]) -> bool:
        letter = factor.head.text
        if bracket.fence != "()":
            return False
        if (letter, "(") in self.families:
            inside = bracket.inside[0].tokens
            return self.is_index(inside) or key(inside).isdigit()
        inside_all = expressions(bracket.inside[0])
        may_be_constant = letter in habits.SCALARS and not _is_derivative(before) and len(inside_all) == 1
        if letter in habits.PERMUTATIONS and key(bracket.inside[0].tokens).isdigit():
            return True
        return letter in self.functions and not (may_be_constant and len(inside_all[0].summands) > 1)

    def _use(self, factor: Factor, bracket: Factor | None, derivative: Factor | None) -> Use:
        letter = factor.head.text
        forms = [form for form in ("^()", "^", "_") if (letter, form) in self.families]
        decoration, family, rest = "", "", []
        indices: list[Tokens] = []
        for script in factor.scripts:
            if not indices and (form := next((form for form in forms if self._indices(script, form)), "")):
                family, indices = form, self._indices(script, form)
            elif self._decorates(script, letter):
                decoration += spell((script,))
            else:
                rest.append(script)
        arguments = tuple(expressions(bracket.inside[0])) if bracket else ()
        if bracket and (letter, "(") in self.families:
            family, indices, arguments = "(", [bracket.inside[0].tokens], ()
        name = Name(letter, decoration, family, len(indices), len(arguments))
        return Use(name, tuple(indices), arguments, (*rest, *(bracket.scripts if bracket else ())), derivative)

    def _indices(self, script: Token, family: str) -> list[Tokens]:
        inside = content(script)
        if script.text != family[:1] or (family == "^()") != (script.text == "^" and is_bracketed(inside)):
            return []
        parts = split(inside[1:-1] if family == "^()" else inside, ",", ":")
        if family == "^()" and key(inside).isupper():
            return []
        if family == "^":
            return parts if self.is_index(inside) and key(inside) != "T" or key(inside) == "0" else []
        if len(parts) == 1 and len(inside) == 2 and all(token.text in self.bound for token in inside):
            return [(token,) for token in inside]
        fits = all(self.is_index(part) or re.fullmatch(r"\d+|[A-Z]", key(part)) for part in parts)
        return parts if fits else []

    def _decorates(self, script: Token, letter: str) -> bool:
        inside = key(content(script))
        if script.text == "^":
            return bool(_DECORATION.fullmatch(inside)) or (inside == "2" and letter in self.squares)
        return True


def _letters(tokens: Tokens) -> list[str]:
    return [token.text for token in flatten(tokens) if token.kind == "letter"]


def _is_derivative(before: tuple[Factor, ...]) -> bool:
    return bool(before) and before[0].is_sign(r"\nabla", r"\partial")
