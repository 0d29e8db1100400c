"""One side of a relation worked out on an instance: the formula, then with the numbers put in, then its value."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import prod
from operator import add

from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Inner, Norm, SquaredNorm
from sgdcheck.language.operators import Expectation, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import Add, Mul, Negative, Number, Power, Quotient, Symbol, Term, Transpose, as_term
from sgdcheck.language.traversal import rebuild, substitute
from sgdcheck.numerics.exact import display
from sgdcheck.numerics.exact.errors import NoValue
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator
from sgdcheck.numerics.exact.evaluation.margins import Outcome, outcomes
from sgdcheck.numerics.exact.evaluation.tensors import to_value
from sgdcheck.numerics.exact.evidence import Cell
from sgdcheck.numerics.exact.instance import Value

_MOST_TERMS = 6
"""Of a sum or an expectation that is written out."""

_LONGEST = 160
"""Characters in one stage."""

_ARITHMETIC = Add | Negative | Mul | Quotient | Power | Transpose | Inner | Norm | SquaredNorm | Trace
_FIRST_MARK = 0xE000
"""Private characters stand for vectors and matrices while a term is printed."""


def probability(outcome: Outcome) -> Fraction:
    shares = (Fraction(a.weights[k], sum(a.weights)) if a.weights else Fraction(1, a.size) for a, k in outcome.items())
    return prod(shares, start=Fraction(1))


def worked_out(evaluator: Evaluator, side: Term, outcome: Outcome, value: Cell) -> Cell:
    """Such as E[X²] − m² = (1/2) (1) + (1/2) (9) − 2² = 5 − 2² = 1. A stage that says nothing new is left out."""
    stages = [display.shown(side)]
    for writes_out in (True, False):
        try:
            stage = _Numbers(evaluator, outcome, writes_out).printed(side)
        except NoValue:
            continue
        if len(stage.text) <= _LONGEST and stage.text.strip("()") != value.text:
            stages.append(stage)
    distinct = {stage.text: stage for stage in (*stages, value)}
    return display.joined(*[part for stage in distinct.values() for part in (" = ", stage)][1:])


class _Numbers:
    """Puts in the value of everything but the arithmetic. If it `writes_out`, sums and means show their terms."""

    def __init__(self, evaluator: Evaluator, outcome: Outcome, writes_out: bool) -> None:
        self.evaluator, self.outcome, self.writes_out = evaluator, outcome, writes_out
        self.marks: dict[str, Cell] = {}

    def printed(self, term: Term) -> Cell:
        shown = display.shown(self._put_in(term))
        texts = {ord(mark): cell.text for mark, cell in self.marks.items()}
        formulas = {ord(mark): cell.latex for mark, cell in self.marks.items()}
        return Cell(shown.text.translate(texts), shown.latex.translate(formulas))

    def _put_in(self, term: Term) -> Term:
        def inside(child: Node) -> Node:
            return self._put_in(child) if isinstance(child, Term) else child

        if isinstance(term, _ARITHMETIC) or (isinstance(term, Call) and term.is_scalar):
            return rebuild(term, inside)
        parts = self._terms_of(term) if self.writes_out else []
        if 1 < len(parts) <= _MOST_TERMS:
            return reduce(add, parts)
        return self._constant(term, self._value(term, self.outcome))

    def _terms_of(self, term: Term) -> list[Term]:
        if isinstance(term, Sum) and term.where is None:
            low, high = (self._value(end, self.outcome) for end in (term.low, term.high))
            if isinstance(low, Fraction) and isinstance(high, Fraction) and high - low < _MOST_TERMS:
                members = (substitute(term.body, {term.index: as_term(n)}) for n in range(int(low), int(high) + 1))
                return [self._put_in(member) for member in members]
        if isinstance(term, Expectation) and not term.given:
            values = self.evaluator.value(term.body, {})
            if prod(axis.size for axis in values.axes) <= _MOST_TERMS and not any(a.quadrature for a in values.axes):
                cases = ((probability(each), self._value(term.body, each)) for each in outcomes(values))
                return [chance * self._bracketed(term, value) for chance, value in cases]
        return []

    def _value(self, term: Term, outcome: Outcome) -> Value:
        tensor = self.evaluator.value(term, {})
        return to_value(tensor.at(dict.fromkeys(tensor.axes, 0) | outcome), len(term.shape.sizes))

    def _constant(self, term: Term, value: Value) -> Term:
        return Number(value) if isinstance(value, Fraction) and term.is_scalar else self._bracketed(term, value)

    def _bracketed(self, term: Term, value: Value) -> Term:
        mark, cell = chr(_FIRST_MARK + len(self.marks)), display.value(value)
        self.marks[mark] = cell if cell.text.startswith("[") else display.joined("(", cell, ")")
        return Symbol(mark, "real", term.shape)
