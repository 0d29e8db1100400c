"""The chains of a document as syntax trees, before anything is known about their names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sgdcheck.documents.sources import Formula, Source
from sgdcheck.documents.syntax.layout import chains
from sgdcheck.documents.syntax.lexer import lex
from sgdcheck.documents.syntax.parser import Expression, Factor, Listing, parse, parse_script
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens

MOST_FORMULAS = 600
"""A draft is made from this many, the first ones."""

_SPACES = {(r"\in", "R"): r"\mathbb{R}", (r"\in", r"\mathbf{R}"): r"\mathbb{R}", (r"\sim", "N"): r"\mathcal{N}"}


@dataclass(frozen=True, eq=False)
class Line:
    """One chain. A member is None if it cannot be parsed, or if it is a list, as in `x, y \\in R^d`."""

    formula: Formula
    tokens: tuple[Tokens, ...]
    members: tuple[Expression | None, ...]
    listings: tuple[Listing | None, ...]
    signs: tuple[str, ...]
    is_aside: bool  # a side condition, or one end of an implication

    @property
    def where(self) -> str:
        place = self.formula.start
        return f"line {place.line}" if place.cell is None else f"cell {place.cell}, line {place.line}"

    def links(self) -> Iterator[tuple[Expression, str, Expression]]:
        for left, sign, right in zip(self.members, self.signs, self.members[1:], strict=False):
            if left and right:
                yield left, sign, right


def read_lines(source: Source) -> list[Line]:
    lines = []
    for formula in source.formulas[:MOST_FORMULAS]:
        found = chains(lex(formula.text))
        for chain, following in zip(found, [*found[1:], None], strict=False):
            parts, signs = chain.parts()
            parts[1:] = map(_as_space, parts[1:], signs)
            listings = tuple(parsed(part, part[0]) if part else None for part in parts)
            members = tuple(map(sole_expression, listings))
            is_aside = bool(chain.arrow or (following and following.arrow))
            lines.append(Line(formula, tuple(parts), members, listings, tuple(s.text for s in signs), is_aside))
    return lines


def _as_space(member: Tokens, sign: Token) -> Tokens:
    r"""In `x \in R^d` and `x \sim N(0, 1)`, the plain letter is no name."""
    usual = _SPACES.get((sign.text, member[0].text)) if len(member) > 1 else None
    return (replace(member[0], text=usual), *member[1:]) if usual else member


def parsed(tokens: Tokens, beside: Token) -> Listing | None:
    try:
        return parse(tokens, beside)
    except Stop:
        return None


def script_of(factor: Factor, mark: str) -> Listing | None:
    """The subscript or superscript of an operator such as a sum."""
    try:
        return next((parse_script(script) for script in factor.scripts if script.text == mark), None)
    except Stop:
        return None


def sole_expression(listing: Listing | None) -> Expression | None:
    is_plain = listing and len(listing.items) == 1 and not listing.given and not listing.items[0].signs
    return listing.items[0].members[0] if listing and is_plain else None


def expressions(listing: Listing | None) -> list[Expression]:
    """Every member of every item, conditions included."""
    return [member for item in (*listing.items, *listing.given) for member in item.members] if listing else []


def rows(listing: Listing | None) -> Iterator[tuple[Factor, ...]]:
    """The factors of every summand, at any depth, and in the subscripts of names."""
    for expression in expressions(listing):
        for summand in expression.summands:
            yield summand.factors
            for factor in summand.factors:
                for inside in (*factor.inside, script_of(factor, "_") if factor.head.kind == "letter" else None):
                    yield from rows(inside)
