"""Every use of a name, with what surrounds it: sums, expectations and subscripts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from sgdcheck.documents.draft.lines import Line, expressions, parsed, script_of
from sgdcheck.documents.draft.names import Spelling, Use, is_mean
from sgdcheck.documents.syntax.parser import Expression, Factor, Listing
from sgdcheck.documents.syntax.tokens import Tokens, key


@dataclass(frozen=True)
class Limits:
    """Of a sum, as written. Over a set, `high` is the set and `low` is empty."""

    low: Tokens
    high: Tokens
    row: tuple[Factor, ...]  # the summand that holds the sum


@dataclass(frozen=True)
class Context:
    line: Line
    member: int
    sums: dict[str, Limits] = field(default_factory=dict)
    mean: int | None = None  # which expectation is the innermost
    role: str = "value"  # or "index", "limit", "exponent", "averaged" (the subscript of an E), "set"


@dataclass(frozen=True)
class Occurrence:
    use: Use
    context: Context


class Walker:
    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.means = count()

    def line(self, line: Line) -> Iterator[Occurrence]:
        for member, listing in enumerate(line.listings):
            yield from self.listing(listing, Context(line, member))

    def listing(self, listing: Listing | None, context: Context) -> Iterator[Occurrence]:
        for item in (*listing.items, *listing.given) if listing else ():
            for sign, member in zip((None, *item.signs), item.members, strict=True):
                is_set = sign is not None and sign.text in (r"\in", r"\notin", r"\sim")
                yield from self.expression(member, replace(context, role="set") if is_set else context)

    def expression(self, expression: Expression, context: Context) -> Iterator[Occurrence]:
        for summand in expression.summands:
            inner = context
            items = list(self.spelling.row(summand.factors))
            after_bracket = None
            for position, item in enumerate(items):
                if isinstance(item, Use):
                    yield from self.use(item, inner)
                    continue
                yield from self.factor(item, inner)
                if after_bracket is not None:
                    inner, after_bracket = after_bracket, None
                elif item.is_sign(r"\sum", r"\prod"):
                    inner = replace(inner, sums=inner.sums | _limits(item, summand.factors))
                elif is_mean(item):
                    following = items[position + 1 : position + 2]
                    is_closed = following and isinstance(following[0], Factor) and following[0].fence in ("[]", "()")
                    after_bracket = inner if is_closed else None
                    inner = replace(inner, mean=next(self.means))

    def use(self, use: Use, context: Context) -> Iterator[Occurrence]:
        yield Occurrence(use, context)
        for index in use.indices:
            yield from self.listing(parsed(index, index[0]), replace(context, role="index"))
        for argument in use.arguments:
            yield from self.expression(argument, context)
        yield from self.exponents(use.scripts, context)

    def factor(self, factor: Factor, context: Context) -> Iterator[Occurrence]:
        for inside in factor.inside:
            yield from self.listing(inside, context)
        if factor.is_sign(r"\sum", r"\prod", r"\lim"):
            in_limits = replace(context, role="limit", sums=context.sums | _limits(factor, ()))
            for mark in "_^":
                yield from self.listing(script_of(factor, mark), in_limits)
        elif is_mean(factor):
            below = script_of(factor, "_")
            for item in below.items if below else ():
                if not item.signs or item.signs[0].text in (r"\sim", r"\in"):
                    yield from self.expression(item.members[0], replace(context, role="averaged"))
        elif factor.head.kind != "letter":
            yield from self.exponents(factor.scripts, context)
            if factor.fence == r"\|":
                yield from (
                    found for found in self.listing(script_of(factor, "_"), context) if found.use.name.letter != "F"
                )

    def exponents(self, scripts: Tokens, context: Context) -> Iterator[Occurrence]:
        for script in scripts:
            if script.text == "^" and script.arguments and key(script.arguments[0]) not in ("T", "-T"):
                yield from self.listing(parsed(script.arguments[0], script), replace(context, role="exponent"))


def _limits(operator: Factor, row: tuple[Factor, ...]) -> dict[str, Limits]:
    lower, upper = script_of(operator, "_"), script_of(operator, "^")
    found = {key(member.tokens): Limits((), (), row) for member in expressions(lower) if key(member.tokens).islower()}
    for item in lower.items if lower else ():
        signs = [sign.text for sign in item.signs]
        if signs == ["="] and upper:
            return {key(item.members[0].tokens): Limits(item.members[1].tokens, upper.tokens, row)}
        if signs == [r"\in"]:
            return {key(item.members[0].tokens): Limits((), item.members[1].tokens, row)}
    return found
