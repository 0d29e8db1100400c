"""The least or greatest value over a real parameter, such as the best step size for a bound."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from sgdcheck.language.analysis.powers import power, powers_of, times
from sgdcheck.language.analysis.relations import mirrored
from sgdcheck.language.notation import Named
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementary import MAX, MIN
from sgdcheck.language.primitives.exponential import EXP
from sgdcheck.language.propositions import All, ForAll
from sgdcheck.language.terms import ZERO, Operator, Proposition, Relation, Symbol, Term, TermLike, as_term, relate
from sgdcheck.language.traversal import substitute

_CLOSED: dict[Operator, Operator] = {"<": "<=", ">": ">="}


class NoBestValue(ValueError):
    """It is not known where the term is least."""


class Optimum(NamedTuple):
    """The least value of `term` over the `variable` within its `bounds`, or with `is_greatest` the greatest."""

    term: Term
    variable: Symbol
    bounds: tuple[Proposition, ...]
    is_greatest: bool = False
    is_reached: bool = True  # a minimum is undefined where it is not reached, and an infimum is not

    def compared(self, operator: Operator, value: TermLike) -> Proposition:
        """A claim that it is reached has the best point written in. That this is the best is part of the claim."""
        never_better: Operator = "<=" if self.is_greatest else ">="
        if operator == never_better:
            return ForAll((self.variable,), self.bounds, relate(self.term, operator, value))
        point, factors = _turning_point(-self.term if self.is_greatest else self.term, self.variable)
        ends = [self._end(bound) for bound in self.bounds]
        if len(factors) > 1:
            if (">", ZERO) not in ends:
                raise NoBestValue(f"{self.variable} is not said to be positive")
            ends.remove((">", ZERO))
        claimed = tuple(factor >= 0 for factor in factors) if self.is_held else ()
        signs = tuple(relate(factor, "!=" if self.is_held else ">", 0) for factor in factors)
        best = substitute(self.term, {self.variable: self._within(point, ends, signs)})
        is_best = ForAll((self.variable,), self.bounds, relate(self.term, never_better, best))
        return All((*claimed, relate(best, operator, value), is_best))

    @property
    def is_held(self) -> bool:
        """Whether an end may give a best value to a term that bends the wrong way. Then its signs are claimed too."""
        return any("<" in side or end is not ZERO for side, end in map(self._end, self.bounds))

    def _end(self, bound: Proposition) -> tuple[Operator, Term]:
        if isinstance(bound, Relation) and self.variable in (bound.left, bound.right):
            turned = bound if bound.left is self.variable else mirrored(bound)
            if turned.operator not in ("=", "!=") and self.variable not in turned.right.free_symbols:
                return turned.operator, turned.right
        raise NoBestValue(f"{self.variable} does not range over an interval")

    def _within(self, point: Term, ends: list[tuple[Operator, Term]], signs: tuple[Proposition, ...]) -> Term:
        """The nearest point of the interval. It is undefined if that is empty, or if a minimum is not reached."""
        closed = ends if self.is_reached else [(_CLOSED.get(side, side), end) for side, end in ends]
        for side, end in closed:
            if "=" in side:
                point = MIN(point, end) if side == "<=" else MAX(point, end)
        inside = (relate(point, side, end) for side, end in closed)
        return Named(f"{{{self.variable.name}}}^*", point, requires=(*signs, *inside))


def _turning_point(term: Term, x: Symbol) -> tuple[Term, tuple[Term, ...]]:
    """Where a x^p + b x^q + c, or its exponential, turns from falling to rising; and what must be positive."""
    while isinstance(term, Named) or (isinstance(term, Call) and term.primitive is EXP):
        term = term.value if isinstance(term, Named) else term.arguments[0]
    moving = sorted((pair for pair in (powers_of(term, x) or {}).items() if pair[0]), key=lambda pair: pair[0])
    match moving:
        case [(1, slope), (2, curvature)]:
            return -slope / (2 * curvature), (curvature,)
        case [(p, a), (q, b)] if p < 0 < q:
            return power(times(as_term(-p / q), a) / b, Fraction(1) / (q - p)), (a, b)
    raise NoBestValue(f"{term} is no parabola in {x}, and no sum of a falling and a rising power")


def minimum_is(value: TermLike, term: Term, variable: Symbol, *bounds: Proposition) -> Proposition:
    """That the least of the term, over a real variable within the bounds, is the value."""
    return Optimum(term, variable, bounds).compared("=", value)
