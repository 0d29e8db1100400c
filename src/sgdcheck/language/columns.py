"""A family of sequences, such as one for each worker, as one sequence of matrices with a column for each.

So the members may use one another, and every judge has them already.
"""

from __future__ import annotations

from dataclasses import dataclass

from sgdcheck.language.analysis.linear import linear
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Sum
from sgdcheck.language.primitives.elementwise import unit_vector
from sgdcheck.language.terms import ONE, Shape, Symbol, Term


@dataclass(frozen=True)
class Table:
    """A column for each `index = low..high`. Scalars make a vector."""

    index: Symbol
    low: Term
    high: Term

    @staticmethod
    def name(member: str) -> str:
        return f"[{member}]"

    def shape(self, member: Shape) -> Shape:
        count = self._position(self.high)
        return Shape(count) if member.rows is None else Shape(member.rows, count)

    def of(self, member: Term) -> Term:
        """The table whose columns are the values of a term in the index."""
        unit = self._unit(self.index)
        return Sum(self.index, self.low, self.high, member * (unit if member.is_scalar else unit.T))

    def member(self, name: str, table: Term, time: Term, index: Term) -> Term:
        column = table.entry(self._position(index)) if table.shape.is_vector else table * self._unit(index)
        return Named(name, column, (time, index), (), (index >= self.low, index <= self.high))

    def _unit(self, index: Term) -> Term:
        return unit_vector(self._position(index), self._position(self.high))

    def _position(self, index: Term) -> Term:
        if self.low is ONE:
            return index
        position = index - self.low + 1
        return form.term() if (form := linear(position)) else position
