"""Which rule reads what. This ties the knot of the grammar: the rules call back here, and never import it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from sgdcheck.documents.declarations.entries import Entry
from sgdcheck.documents.elaborate.core import shapes
from sgdcheck.documents.elaborate.core.maps import Map, Value
from sgdcheck.documents.elaborate.core.reading import Reading, Row
from sgdcheck.documents.elaborate.expectations import moments
from sgdcheck.documents.elaborate.meanings import assumptions, declared, definitions, recurrences
from sgdcheck.documents.elaborate.scope import Meaning
from sgdcheck.documents.elaborate.terms import (
    comparisons,
    convexity,
    events,
    functions,
    gradients,
    integrals,
    operators,
    products,
    sums,
)
from sgdcheck.documents.syntax.parser import Expression, Factor
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language.terms import Proposition

FactorRule: TypeAlias = Callable[[Reading, Factor, Row], Value]
"""It reads a factor, and takes from the row what the factor applies to."""


def _command(reading: Reading, factor: Factor, row: Row) -> Value:
    return gradients.derivative(reading, factor, row) or functions.command(reading, factor, row)


def _negated(reading: Reading, factor: Factor, row: Row) -> Value:
    return -reading.row_term(row.rest(factor.head))


def _infinity(reading: Reading, factor: Factor, row: Row) -> Value:
    raise Stop(factor.head, "infinity is read only as the end of a sum or limit, or compared with a series")


_RULES: dict[str, FactorRule] = {
    "letter": gradients.primed_or_plain,
    "number": products.numeral,
    "command": _command,
    **dict.fromkeys((r"\sum", r"\prod", r"\lim"), sums.repeated),
    **dict.fromkeys((r"\nabla", r"\partial"), gradients.gradient),
    r"\int": integrals.integral,
    "-": _negated,
    r"\infty": _infinity,
}
"""By the kind of a factor's head, or for a sign by its text."""


class Dispatcher(Reading):
    def value(self, expression: Expression) -> Value:
        with self.reading_sets(False):
            if convexity.is_argmin(expression):
                return self.operand(convexity.with_all_it_takes(expression))
            return products.sum_value(self, expression)

    def row_value(self, row: Row) -> Value:
        return products.row_value(self, row)

    def operand(self, row: Row) -> Value:
        factor = row.take(row.factors[-1].head)
        self.step(factor.head)
        value = products.with_factorials(self, self._factor(factor, row), row)
        return value if isinstance(value, Map) else shapes.within_limits(value, factor.head)

    def _factor(self, factor: Factor, row: Row) -> Value:
        head = factor.head
        if self.in_event:
            return events.of_factor(self, factor, row)
        if factor.fence:
            return functions.bracket(self, factor)
        if (value := operators.operator(self, factor, row)) is not None:
            return value
        if name := functions.function_name(self, factor, row.peek()):
            if head.kind == "function" and head.remark and all(self.scope.named(letter) for letter in head.remark):
                advice = rf"Write \operatorname{{{head.remark}}}, or put \cdot between the letters."
                raise Stop(head, f"`{head.remark}` may be a function or a product of declared names", advice)
            return (moments.moment if name in moments.NAMES else functions.call)(self, name, factor, row)
        if rule := _RULES.get(head.text if head.kind == "sign" else head.kind):
            return rule(self, factor, row)
        raise Stop(head, "this was not expected here")

    def link(self, left: Expression, sign: Token, right: Expression) -> Proposition:
        return comparisons.link(self, left, sign, right)

    def resolve(self, entry: Entry) -> Meaning:
        if entry.keyword == "define":
            return recurrences.meaning(self, entry) or definitions.meaning(self, entry)
        return declared.meaning(self, entry)

    def assumed(self) -> Iterable[Proposition]:
        return assumptions.standing(self).propositions
