r"""The grammar of a formula, by recursive descent.

    listing    = items [ "\mid" items ]
    items      = comparison { ("," | ";" | ":" | "\land") comparison }
    comparison = expression { relation expression }
    expression = [ "+" | "-" ] summand { ("+" | "-") summand }
    summand    = factor { factor }
    factor     = ( letter | number | operator | command | opening listing closing ) { script }

A summand is a flat row of factors, operators such as `\sum` and `E` among them: what applies to what, and whether a
bracket is a call or a product, depends on the declarations. Scripts stay tokens, since they may be part of a name.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from sgdcheck.documents.syntax import vocabulary as known
from sgdcheck.documents.syntax.tokens import CLOSING, OPENING, Stop, Token, Tokens, outermost, visible

MOST_PARTS = 100
"""Of the terms of one sum, the factors of one product, and the items of one list."""
MOST_BRACKETS = 50
MOST_SCRIPTS = 8

OPERATORS = (r"\cdot", r"\times", "*", "/", r"\circ", r"\sum", r"\prod", r"\lim", r"\nabla", r"\partial", *known.INFIX)
OPERATORS += (r"\int", r"\cup", r"\bigcup", r"\bigcap")
GROUPS = ("()", "[]", r"\{\}")
TIMES = (r"\cdot", r"\times", "*")
_SYMBOLS = (known.DOTS, r"\infty", "!", r"\setminus")
_SEPARATORS = (",", ";", ":", r"\land")
_BARS = {"|": "|", r"\lvert": "|", r"\rvert": "|", r"\|": r"\|", r"\lVert": r"\|", r"\rVert": r"\|"}
_CLOSERS = {"(": (")", "]"), "[": ("]", ")"), r"\{": (r"\}",), r"\langle": (r"\rangle",), r"\left.": (r"\right|",)}


@dataclass(frozen=True)
class Factor:
    """`inside` is what a bracket or a command holds. `fence` is a bracket's two signs, such as `()` or `(]`."""

    head: Token
    scripts: Tokens = ()
    inside: tuple[Listing, ...] = ()
    fence: str = ""

    def is_sign(self, *texts: str) -> bool:
        return not self.fence and self.head.is_sign(*texts)

    @property
    def is_loose(self) -> bool:
        """Whether it is a group in braces, which do not show."""
        return self.head.kind == "command" and not self.head.text


@dataclass(frozen=True)
class Summand:
    negative: bool
    factors: tuple[Factor, ...]


@dataclass(frozen=True)
class Expression:
    summands: tuple[Summand, ...]
    tokens: Tokens

    @property
    def factor(self) -> Factor | None:
        """The one factor that is all of it, if there is one."""
        first = self.summands[0]
        return first.factors[0] if len(self.summands) == len(first.factors) == 1 and not first.negative else None

    def is_sign(self, text: str) -> bool:
        return self.factor is not None and self.factor.is_sign(text)


@dataclass(frozen=True)
class Comparison:
    members: tuple[Expression, ...]
    signs: Tokens
    separator: Token | None = None  # the one before it in a list

    @property
    def follows_colon(self) -> bool:
        return self.separator is not None and self.separator.text == ":"

    @property
    def first(self) -> Token:
        return self.members[0].tokens[0]

    @property
    def tokens(self) -> Tokens:
        later = (
            token for sign, part in zip(self.signs, self.members[1:], strict=True) for token in (sign, *part.tokens)
        )
        return (*self.members[0].tokens, *later)


@dataclass(frozen=True)
class Listing:
    items: tuple[Comparison, ...]
    given: tuple[Comparison, ...]
    tokens: Tokens

    def unconditioned(self) -> tuple[Comparison, ...]:
        if self.given:
            raise Stop(self.given[0].first, "a condition stands only in an expectation, a variance or a probability")
        return self.items

    def expressions(self) -> tuple[Expression, ...]:
        """The items, where each must be a plain expression."""
        if signs := [sign for item in self.unconditioned() for sign in item.signs]:
            raise Stop(signs[0], "a relation stands where a value is needed")
        if colons := [item.separator for item in self.items if item.separator and item.follows_colon]:
            raise Stop(colons[0], "a colon does not part a list of values")
        return tuple(item.members[0] for item in self.items)

    def expression(self) -> Expression:
        first, *others = self.expressions()
        if others:
            raise Stop(others[0].tokens[0], "a list stands where one value is needed")
        return first


def parse(tokens: Tokens, beside: Token) -> Listing:
    """All of the tokens. `beside` is blamed if there are none."""
    parser = _Parser(tokens, beside)
    listing = parser.listing()
    if (extra := parser.peek()) is not None:
        raise _unexpected(extra)
    return listing


def parse_script(script: Token) -> Listing:
    tokens = script.arguments[0] if script.arguments else ()
    return parse(tuple(replace(t, text=",") if t.is_sign(known.ROW) else t for t in tokens), script)


def _unexpected(token: Token) -> Stop:
    if token.kind == "bad":
        advice = "" if token.remark else "If it is a macro, name the file that defines it with --macros."
        return Stop(token, token.remark or "this notation is not known", advice)
    if token.kind == "text":
        return Stop(token, "words stand inside the formula", r"Move them after a \quad at the end of the line.")
    if token.is_sign(*CLOSING):
        return Stop(token, "this bracket closes nothing")
    return Stop(token, "this was not expected here")


class _Parser:
    def __init__(self, tokens: Tokens, beside: Token) -> None:
        self.tokens = visible(tokens)
        self.beside = beside
        self.position = 0
        self.fences: list[str] = []
        self.is_compared = False  # whether a relation has come, after which `\cap` joins two and is no operator

    def peek(self) -> Token | None:
        return self.tokens[self.position] if self.position < len(self.tokens) else None

    def take(self, *signs: str) -> Token | None:
        token = self.peek()
        if token is None or not token.is_sign(*signs):
            return None
        self.position += 1
        return token

    def listing(self) -> Listing:
        start = self.position
        items = self.items()
        in_bars = self.fences[-1:] in (["|"], [r"\|"])
        given = self.items() if not in_bars and self.take(r"\mid", "|") else ()
        return Listing(items, given, self.tokens[start : self.position])

    def items(self) -> tuple[Comparison, ...]:
        items = [self.comparison()]
        while separator := self.take(*_SEPARATORS) or self.take_and():
            if len(items) == MOST_PARTS:
                raise Stop(separator, f"the list is longer than the limit of {MOST_PARTS}")
            items.append(replace(self.comparison(), separator=separator))
            if separator.text == r"\land" and not (items[-2].signs and items[-1].signs):
                raise Stop(separator, "this is read only between two relations", r"For the lesser write \min(a, b).")
        return tuple(items)

    def take_and(self) -> Token | None:
        token = self.peek()
        if token is None or (token.kind, token.text) != ("text", "and"):
            return None
        self.position += 1
        return token

    def comparison(self) -> Comparison:
        outer, self.is_compared = self.is_compared, False
        members, signs = [self.expression()], []
        while (token := self.peek()) and token.kind == "relation":
            self.position += 1
            self.is_compared = True
            signs.append(token)
            members.append(self.expression())
        self.is_compared = outer
        return Comparison(tuple(members), tuple(signs))

    def expression(self) -> Expression:
        start = self.position
        summands = [self.summand()]
        while (token := self.peek()) and token.is_sign("+", "-"):
            if len(summands) == MOST_PARTS:
                raise Stop(token, f"the sum has more terms than the limit of {MOST_PARTS}")
            summands.append(self.summand())
        return Expression(tuple(summands), self.tokens[start : self.position])

    def summand(self) -> Summand:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign.text == "-"
        factors = [self.factor()]
        while (token := self.peek()) and self.continues(token, factors[-1]):
            if len(factors) == MOST_PARTS:
                raise Stop(token, f"the product has more factors than the limit of {MOST_PARTS}")
            factors.append(Factor(token) if self.take("-", r"\land") else self.factor())
        return Summand(negative, tuple(factors))

    def continues(self, token: Token, last: Factor) -> bool:
        """Whether the token starts a further factor."""
        if token.kind != "sign":
            return token.kind not in ("relation", "text")
        awaits_operand = last.is_sign(*OPERATORS) or last.head.kind == "function" or last.head.text == r"\mathbb{E}"
        if token.typed == r"\cap":
            return not self.is_compared
        if token.text == "-":
            return last.is_sign(*OPERATORS) and len(self.tokens) > self.position + 1
        if token.text in ("|", r"\|") and not awaits_operand:
            return self.fences[-1:] != [token.text] and (token.text != "|" or self.bars_ahead() % 2 == 0)
        return token.text in (*OPENING, *OPERATORS, *_SYMBOLS, "|", r"\|")

    def bars_ahead(self) -> int:
        """The single bars from here to the end of the bracket. One that has no partner conditions."""
        count = depth = 0
        for token in self.tokens[self.position :]:
            depth += token.is_sign(*OPENING) - token.is_sign(*CLOSING)
            if depth < 0:
                break
            count += depth == 0 and token.is_sign("|")
        return count

    def factor(self) -> Factor:
        head = self.peek()
        if head is None:
            raise Stop(self.tokens[-1] if self.tokens else self.beside, "something is missing next to this")
        self.position += 1
        if head.is_sign(*OPENING, "|", r"\|"):
            factor = self.fenced(head)
        elif head.kind == "command":
            parts = () if head.text in (r"\cases", r"\matrix") else head.arguments
            factor = Factor(head, inside=tuple(parse(part, head) for part in parts))
        elif head.kind in ("letter", "number", "function") or head.is_sign(*OPERATORS, *_SYMBOLS):
            factor = Factor(head)
        else:
            raise _unexpected(head)
        start = self.position
        while (token := self.peek()) and token.kind == "script":
            if self.position - start == MOST_SCRIPTS:
                raise Stop(token, f"this has more scripts than the limit of {MOST_SCRIPTS}")
            self.position += 1
        return replace(factor, scripts=self.tokens[start : self.position])

    def fenced(self, opening: Token) -> Factor:
        if len(self.fences) == MOST_BRACKETS:
            raise Stop(opening, f"brackets and bars nest deeper than the limit of {MOST_BRACKETS}")
        bar = _BARS.get(opening.text)
        self.fences.append(bar or opening.text)
        inside = self.listing()
        self.fences.pop()
        closers = [sign for sign, kind in _BARS.items() if kind == bar] if bar else _CLOSERS[opening.text]
        closing = self.take(*closers)
        if closing is None:
            found = self.peek()
            raise _unexpected(found) if found and found.kind != "sign" else Stop(opening, "this bracket is not closed")
        return Factor(opening, inside=(inside,), fence=bar or opening.text + closing.text)


def has_relation(tokens: Tokens) -> bool:
    return any(token.kind == "relation" for _, token in outermost(tokens))
