"""Linear operators on matrices. They exist only while a formula is read, until they are applied."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from sgdcheck.documents.elaborate.core.shapes import Misused, factors_of, fit, fitted, multiply
from sgdcheck.language.model import Iterate, Previous, Recurrence, Slot
from sgdcheck.language.operators import OperatorInverse
from sgdcheck.language.printing import latex
from sgdcheck.language.terms import ZERO, Identity, Shape, Symbol, Term, constant_value
from sgdcheck.language.traversal import fresh


@dataclass(frozen=True)
class Map:
    name: str
    shape: Shape
    apply: Callable[[Term], Term]

    def __call__(self, argument: Term) -> Term:
        return self.apply(fitted(argument, self.shape))

    def misused(self) -> Term:
        return Misused(self.name, reason="an operator stands where a value is needed; apply it to something")

    def variable(self, *avoiding: Term) -> Symbol:
        """A symbol to apply it to, which it does not use itself."""
        return fresh(Symbol("U", "real", self.shape), self(Symbol("", "real", self.shape)), *avoiding)

    def then(self, change: Callable[[Term], Term], name: str) -> Map:
        return Map(name, self.shape, lambda argument: change(self(argument)))

    def inverse(self) -> Map:
        def apply(argument: Term) -> Term:
            variable = self.variable(argument)
            return OperatorInverse(variable, self(variable), argument)

        return Map(f"{self.name}^{{-1}}", self.shape, apply)

    def power(self, exponent: Term) -> Map:
        value = constant_value(exponent)
        if value == -1:
            return self.inverse()
        if value is not None and value < 0:
            return self.inverse().power(-exponent)

        def apply(argument: Term) -> Term:
            slot = Slot(rf"[{self.name}^\bullet \circ {latex(argument)}]", "real", self.shape)
            step = self(Previous(slot, 0, 1))
            time = fresh(Symbol("n", "index"), step, argument)
            return Iterate(Recurrence((slot,), time, 0, ((argument,),), (step,)), 0, exponent)

        return Map(f"{self.name}^{{{latex(exponent)}}}", self.shape, apply)


Value: TypeAlias = Term | Map


def as_term(value: Value) -> Term:
    return value.misused() if isinstance(value, Map) else value


def as_map(value: Value, shape: Shape) -> Map | None:
    """Beside an operator, a multiple of I is one too."""
    if isinstance(value, Map):
        return value
    scalars = [factor for factor in factors_of(value) if not isinstance(factor, Identity)]
    if value is not ZERO and (value.is_scalar or not all(factor.is_scalar for factor in scalars)):
        return None
    return Map(latex(value).replace("_?", ""), shape, lambda argument: multiply([*scalars, argument]))


def add(left: Value, right: Value, negative: bool) -> Value:
    if isinstance(left, Term) and isinstance(right, Term):
        left, right = fit(left, right)
        return left - right if negative else left + right
    operator = left if isinstance(left, Map) else right
    assert isinstance(operator, Map)
    first, second = as_map(left, operator.shape), as_map(right, operator.shape)
    if first is None or second is None:
        return operator.misused()
    name = f"({first.name} {'-' if negative else '+'} {second.name})"
    return Map(name, operator.shape, lambda u: first(u) - second(u) if negative else first(u) + second(u))


def compose(values: list[Value]) -> Value:
    """A product in which each operator takes all that follows it."""
    position = next((n for n, value in enumerate(values) if isinstance(value, Map)), None)
    before = [value for value in values[:position] if isinstance(value, Term)]
    if position is None:
        return multiply(before)
    operator, rest = values[position], values[position + 1 :]
    assert isinstance(operator, Map)
    outer = operator.then(lambda u: multiply([*before, u]), " ".join([*map(latex, before), operator.name]))
    if not rest:
        return outer
    inner = compose(rest)
    return inner.then(outer, rf"({outer.name} \circ {inner.name})") if isinstance(inner, Map) else outer(inner)
