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
from sgdcheck.language.terms import Operator, Proposition, Relation, Symbol, Term, TermLike, as_term, relate
from sgdcheck.language.traversal import substitute


class NoBestValue(ValueError):
    """It is not known where the term is least."""


class Optimum(NamedTuple):
    """The least value of `term` over the `variable` within its `bounds`, or with `is_greatest` the greatest."""

    term: Term
    variable: Symbol
    bounds: tuple[Proposition, ...]
    is_greatest: bool = False

    def compared(self, operator: Operator, value: TermLike) -> Proposition:
        """A claim that it is reached has the best point written in. That this is the best is part of the claim."""
        never_better: Operator = "<=" if self.is_greatest else ">="
        if operator == never_better:
            return ForAll((self.variable,), self.bounds, relate(self.term, operator, value))
        best = substitute(self.term, {self.variable: self._best_point()})
        is_best = ForAll((self.variable,), self.bounds, relate(self.term, never_better, best))
        return All((relate(best, operator, value), is_best))

    def _best_point(self) -> Term:
        """It is defined where it is known to be the best."""
        point, signs = _turning_point(-self.term if self.is_greatest else self.term, self.variable)
        for bound in self.bounds:
            if isinstance(bound, Relation) and self.variable in (bound.left, bound.right):
                _, operator, end = (bound if bound.left is self.variable else mirrored(bound)).values()
                is_natural = operator == ">=" and end is as_term(0)
                point = (
                    MIN(point, end)
                    if operator == "<="
                    else MAX(point, end)
                    if operator == ">=" and not is_natural
                    else point
                )
        inside = tuple(substitute(bound, {self.variable: point}) for bound in self.bounds)
        if len(signs) > 1 and not any(
            bound in (self.variable > 0, Relation(as_term(0), "<", self.variable)) for bound in self.bounds
        ):
            raise NoBestValue(f"{self.variable} is not said to be positive")
        return Named(f"{{{self.variable.name}}}^*", point, requires=(*signs, *inside))


def _turning_point(term: Term, x: Symbol) -> tuple[Term, tuple[Proposition, ...]]:
    """Where a x^p + b x^q + c, or its exponential, turns from falling to rising; and the signs that this takes."""
    while isinstance(term, Named) or (isinstance(term, Call) and term.primitive is EXP):
        term = term.value if isinstance(term, Named) else term.arguments[0]
    moving = sorted((pair for pair in (powers_of(term, x) or {}).items() if pair[0]), key=lambda pair: pair[0])
    match moving:
        case [(1, slope), (2, curvature)]:
            return -slope / (2 * curvature), (curvature > 0,)
        case [(p, a), (q, b)] if p < 0 < q:
            return power(times(as_term(-p / q), a) / b, Fraction(1) / (q - p)), (a > 0, b > 0)
    raise NoBestValue(f"{term} is no parabola in {x}, and no sum of a falling and a rising power")


def minimum_is(value: TermLike, term: Term, variable: Symbol, *bounds: Proposition) -> Proposition:
    """That the least of the term, over a real variable within the bounds, is the value."""
    return Optimum(term, variable, bounds).compared("=", value)
