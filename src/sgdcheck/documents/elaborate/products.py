"""A row of factors: what is multiplied, what is divided, and what is applied to what follows."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from sgdcheck.documents.elaborate import ellipsis, functions, gradients, maps, names, scripts, shapes, sums
from sgdcheck.documents.elaborate.maps import Map, Value
from sgdcheck.documents.syntax.parser import Factor, Summand
from sgdcheck.documents.syntax.tokens import Stop, Token, key
from sgdcheck.documents.syntax.vocabulary import DOTS, INFIX
from sgdcheck.language.notation import Inner
from sgdcheck.language.operators import Expectation, Product
from sgdcheck.language.primitives import primitive_named
from sgdcheck.language.terms import ONE, Number, Symbol, Term
from sgdcheck.language.traversal import fresh

if TYPE_CHECKING:
    from sgdcheck.documents.elaborate.reading import Reading

MOST_DIGITS = 100
TIMES = (r"\cdot", r"\times", "*")
_BETWEEN_FACTORS = (*TIMES, "/", r"\circ", DOTS, *INFIX)


class Row:
    """The factors of one summand that are still to be read."""

    def __init__(self, factors: Sequence[Factor], negative: bool = False, alone: bool = True) -> None:
        self.factors, self.position = factors, 0
        self.negative = negative
        self.is_one_factor = alone and len(factors) == 1
        self.loose_mean: Token | None = None  # an E(...) that might reach beyond its bracket

    def peek(self) -> Factor | None:
        return self.factors[self.position] if self.position < len(self.factors) else None

    def take(self, after: Token) -> Factor:
        factor = self.peek()
        if factor is None:
            raise Stop(after, "nothing follows this")
        self.position += 1
        return factor

    def rest(self, after: Token, count: int | None = None) -> Row:
        """All that is left, which an operator with no bracket takes, or some of it."""
        if self.peek() is None:
            raise Stop(after, "nothing follows this")
        taken = self.factors[self.position :][:count]
        self.position += len(taken)
        return Row(taken, alone=False)


def product(reading: Reading, summand: Summand) -> Value:
    return row_value(reading, Row(summand.factors, summand.negative))


def row_term(reading: Reading, row: Row) -> Term:
    at = row.factors[0].head
    value = row_value(reading, row)
    return value.misused() if isinstance(value, Map) else reading.sized(value, at)


def row_value(reading: Reading, row: Row) -> Value:
    items: list[Value | Token] = []
    while factor := row.peek():
        head = factor.head
        if not factor.is_sign(*_BETWEEN_FACTORS):
            items.append(_checked_operand(reading, row))
            continue
        row.take(head)
        if factor.scripts or (not items and head.text != DOTS) or (row.peek() is None and head.text != DOTS):
            raise Stop(head, "this needs a factor on each side")
        if head.typed == r"\star" or (head.typed in ("*", r"\ast", r"\bullet") and _is_array(items[-1])):
            raise Stop(head, "it is not clear which product this is", r"Write \cdot, or no sign.")
        if head.text == "/":
            items = [_divide(reading, _combine(reading, items), row, head)]
        elif head.text == r"\circ" and not isinstance(items[-1], Map):
            raise Stop(head, r"\circ is read only after an operator", r"Declare one with `define S \circ M = ...`.")
        elif head.text in INFIX:
            items[-1] = _infix(reading, items, row, head)
        elif head.text == DOTS:
            items.append(head)
        elif head.text == r"\cdot" and isinstance(items[-1], Term) and items[-1].shape.is_vector:
            items = _dot(reading, items, row, head)
    return _combine(reading, items)


def _checked_operand(reading: Reading, row: Row) -> Value:
    loose = row.loose_mean
    if row.position > 0:
        _require_product(*row.factors[row.position - 1 : row.position + 1])
    value = operand(reading, row)
    if loose and isinstance(value, Term) and value.is_random and not isinstance(value, Expectation):
        advice = "Write E[...] around all that it takes."
        raise Stop(loose, "it is not clear whether this E ends at its round bracket", advice)
    return value


def _is_array(item: Value | Token) -> bool:
    return isinstance(item, Term) and not item.is_scalar


def _require_product(first: Factor, second: Factor) -> None:
    r"""Neighbours are multiplied, unless they may be `1\,000`, `2\frac12` or a term and the number of its line."""
    if first.is_sign(*_BETWEEN_FACTORS):
        return
    is_fraction = second.head.text == r"\frac" and all(key(part).isdecimal() for part in second.head.arguments)
    if _is_numeral(first) and (_is_numeral(second) or (is_fraction and not second.scripts)):
        raise Stop(second.head, "two numbers stand side by side", r"Write \cdot between them, or no space.")
    for factor in (first, second) if second.head.spaced else ():
        if factor.fence == "()" and not factor.scripts and key(factor.inside[0].tokens).isdecimal():
            raise Stop(factor.head, "this may be a factor or the number of the line", r"Write \cdot, or \tag.")


def _is_numeral(factor: Factor) -> bool:
    return factor.head.kind == "number" and not factor.scripts


def _combine(reading: Reading, items: list[Value | Token]) -> Value:
    return maps.compose(ellipsis.in_product(reading, items))


def _dot(reading: Reading, items: list[Value | Token], row: Row, dot: Token) -> list[Value | Token]:
    """A dot between two vectors is their inner product."""
    left = _combine(reading, items)
    if isinstance(left, Map) or not left.shape.is_vector or any(each.is_sign(DOTS) for each in row.factors):
        return items
    right = row_term(reading, row.rest(dot))
    return [Inner(left, right)] if right.shape is left.shape else [left, right]


def _infix(reading: Reading, items: list[Value | Token], row: Row, sign: Token) -> Term:
    r"""It takes one factor on each side. In `A u \odot v` it might take two, so only scalars may stand before."""
    *before, left = items
    right, following = _checked_operand(reading, row), row.peek()
    are_scalars = all(isinstance(item, Term) and item.is_scalar for item in before)
    ends = following is None or following.is_sign(sign.text)
    if not (are_scalars and ends and isinstance(left, Term) and isinstance(right, Term)):
        raise Stop(sign, f"it is not clear which factors `{sign.text}` takes", "Put brackets around each side.")
    return primitive_named(INFIX[sign.text])(reading.sized(left, sign), reading.sized(right, sign))


def _divide(reading: Reading, numerator: Value, row: Row, slash: Token) -> Value:
    denominator = operand(reading, row)
    if isinstance(numerator, Map) or isinstance(denominator, Map):
        raise Stop(slash, "an operator cannot stand in a quotient")
    quotient = numerator / denominator
    following = row.peek()
    if following is None or following.is_sign(*TIMES, "/", r"\sum", r"\prod"):
        return quotient
    is_set_off = following.head.spaced and (following.fence == r"\|" or functions.is_function(reading, following))
    after = operand(reading, row)
    if isinstance(after, Term) and after.is_scalar and not is_set_off:
        raise Stop(slash, "it is not clear where the denominator ends", r"Write \frac, or put brackets around it.")
    return maps.compose([quotient, after])


def operand(reading: Reading, row: Row) -> Value:
    """The next factor, with all that it takes."""
    factor = row.take(row.factors[-1].head)
    reading.step(factor.head)
    value = _operand(reading, factor, row)
    while (following := row.peek()) and following.is_sign("!") and isinstance(value, Term):
        row.take(following.head)
        if (second := row.peek()) and second.is_sign("!"):
            raise Stop(second.head, "a double factorial is not supported")
        index = fresh(Symbol("k", "index"), value)
        factorial = Product(index, ONE, shapes.countable(value, following.head), index)
        value = scripts.applied(reading, factorial, following.scripts)
    return value if isinstance(value, Map) else shapes.within_limits(value, factor.head)


def _operand(reading: Reading, factor: Factor, row: Row) -> Value:
    head = factor.head
    if factor.fence:
        return functions.bracket(reading, factor)
    if functions.is_function(reading, factor, row.peek()):
        return functions.call(reading, factor, row)
    if head.kind == "letter":
        return names.value(reading, factor, row)
    if head.kind == "number":
        return functions.sized_zero(reading, factor) or scripts.applied(reading, number(head), factor.scripts)
    if head.kind == "command":
        return gradients.derivative(reading, factor, row) or functions.command(reading, factor, row)
    if head.is_sign(r"\sum", r"\prod", r"\lim"):
        return sums.repeated(reading, factor, row)
    if head.is_sign(r"\nabla", r"\partial"):
        return gradients.gradient(reading, factor, row)
    if head.is_sign("-"):
        return -row_term(reading, row.rest(head))
    if head.is_sign(r"\infty"):
        raise Stop(head, "infinity is read only as the end of a sum or limit, or compared with a series")
    raise Stop(head, "this was not expected here")


def number(token: Token) -> Term:
    if len(token.text) > MOST_DIGITS:
        raise Stop(token, f"the number is longer than the limit of {MOST_DIGITS} digits")
    return Number(Fraction(token.text))
