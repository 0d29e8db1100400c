"""Coefficients as rational functions of the author's scalars, and back again in the author's spelling."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from sgdcheck.explain.narrator.surface import shown
from sgdcheck.kernel.interface import ONE, Atom, Coefficient, Component
from sgdcheck.language import terms
from sgdcheck.language.model import Indexed, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Add, Mul, Negative, Number, Power, Quotient, Symbol, Term, as_term, constant_value
from sgdcheck.language.traversal import rebuild
from sgdcheck.prover.readback import product_of, signed_sum

N = TypeVar("N", bound=Node)
MAX_POWER = 8


class Scales:
    """Anything but arithmetic is an unknown here: a defined step size, a root, a power with a letter for exponent."""

    def __init__(self, is_nonnegative: Callable[[Term], bool] = lambda _: False) -> None:
        self._is_nonnegative = is_nonnegative
        self._values: dict[Term, Coefficient] = {}
        self._spellings: dict[Coefficient, Term] = {}
        self._tidied: dict[Node, Node] = {}
        self._order: dict[Term, int] = {}  # in which the unknowns were met

    def of(self, term: Term) -> Coefficient:
        if term not in self._values:
            value = self._values[term] = self._value(term)
            if len(shown(term)) < len(shown(self._spellings.setdefault(value, term))):
                self._spellings[value] = term
        return self._values[term]

    def _value(self, term: Term) -> Coefficient:
        match term:
            case Number(value):
                return Coefficient.of(value)
            case Add(left, right):
                return self.of(left) + self.of(right)
            case Negative(operand):
                return -self.of(operand)
            case Mul(left, right) if left.is_scalar:
                return self.of(left) * self.of(right)
            case Quotient(numerator, denominator) if self.of(denominator):
                return self.of(numerator) / self.of(denominator)
            case Power(base, exponent) if (n := constant_value(exponent)) in range(MAX_POWER):
                return self.of(base) ** int(n or 0)
            case Power(base, Add(time, Number(n))) if n in (1, 2):
                return self.of(base**time) * self.of(base) ** int(n)
        self._order.setdefault(term, len(self._order))
        return Coefficient.generator(Component((), (Atom("symbol", node=term),)))

    def signed(self, value: Coefficient) -> tuple[bool, Term]:
        """Whether a minus sign goes in front, and what follows it. The author's spelling is kept if it is short."""
        is_negative, written = self.factored(value)
        own = self._spellings.get(-value if is_negative else value)
        is_better = own is not None and value.constant is None and len(shown(own)) <= len(shown(written)) + 2
        return is_negative, own if own is not None and is_better else written

    def term(self, value: Coefficient) -> Term:
        is_negative, term = self.signed(value)
        return -term if is_negative else term

    def factored(self, value: Coefficient) -> tuple[bool, Term]:
        is_negative, above, below = self.factors(value)
        top, bottom = product_of(above), product_of(below)
        return is_negative, top if bottom is terms.ONE else top / bottom

    def factors(self, value: Coefficient) -> tuple[bool, list[Term], list[Term]]:
        """The sign, and the factors of the numerator and of the denominator, with repeats."""
        number, found = value.factors()
        above: list[Term] = []
        below: list[Term] = []
        for factor, power in sorted(found, key=lambda pair: (len(pair[0].terms()), self._rank(pair[0].generators))):
            if self._is_backwards(factor):
                factor, number = -factor, number * (-1) ** abs(power)
            (above if power > 0 else below).extend([self.polynomial(factor)] * abs(power))
        return number < 0, [as_term(abs(number.numerator)), *above], [as_term(number.denominator), *below]

    def _rank(self, unknowns: Sequence[Component]) -> list[int]:
        return sorted(self._order.get(unknown.atoms[0].node, 0) for unknown in unknowns)

    def _is_backwards(self, factor: Coefficient) -> bool:
        if len(factor.terms()) == 1 or all(weight > 0 for weight, _ in factor.terms()):
            return False
        if (factor in self._spellings) != (-factor in self._spellings):
            return -factor in self._spellings
        return not self._is_nonnegative(self.polynomial(factor)) and self._is_nonnegative(self.polynomial(-factor))

    def polynomial(self, value: Coefficient) -> Term:
        parts = []
        for weight, powers in sorted(value.terms(), key=lambda part: self._rank([u for u, _ in part[1]]) or [10**6]):
            ordered = sorted(powers, key=lambda pair: self._rank([pair[0]]))
            unknowns = [unknown.atoms[0].node for unknown, n in ordered for _ in range(n)]
            parts.append((weight < 0, product_of([as_term(abs(weight)), *unknowns])))
        return signed_sum(parts)

    def with_tidy_integers(self, node: N) -> N:
        """x_{t+1-1} is x_t. Declarations stay as they are."""
        done = self._tidied

        def visit(current: Node) -> Node:
            if current not in done:
                done[current] = (
                    current if isinstance(current, Indexed | Recurrence | Symbol) else tidy(rebuild(current, visit))
                )
            return done[current]

        def tidy(current: Node) -> Node:
            if not (isinstance(current, Add | Mul) and current.is_integer and self.of(current).denominator == ONE):
                return current
            short = self.polynomial(self.of(current))
            return short if len(shown(short)) < len(shown(current)) and short.is_integer else current

        return visit(node)  # type: ignore[return-value]
