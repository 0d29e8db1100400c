"""Whether an assumption bounds a function everywhere, and so names a minimiser or a maximiser."""

from __future__ import annotations

from typing import NamedTuple

from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.notation import unwrapped
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term
from sgdcheck.language.traversal import substitute


class GlobalBound(NamedTuple):
    """`value` stays on one side of `bound` for all values of `variable`: above it, if it `is_lower`."""

    variable: Symbol
    value: Term
    bound: Term
    is_lower: bool

    @property
    def points(self) -> list[Symbol]:
        """The symbols of the bound that could be put for the variable."""
        alike = (symbol for symbol in self.bound.free_symbols if symbol.shape is self.variable.shape)
        return [symbol for symbol in alike if symbol.kind == "real"]

    @property
    def attained_at(self) -> Symbol | None:
        """The v of "F(u) >= F(v) for all u"."""
        bound = unwrapped(self.bound)
        return next((v for v in self.points if unwrapped(substitute(self.value, {self.variable: v})) is bound), None)


def global_bound(assumption: Proposition) -> GlobalBound | None:
    """Of an inequality for all values of one real scalar, vector or matrix. It may be for all indices too."""
    if not isinstance(assumption, ForAll) or not isinstance(relation := assumption.body, Relation):
        return None
    reals = [variable for variable in assumption.variables if variable.kind == "real"]
    if len(reals) != 1 or relation.operator in ("=", "!=") or not relation.left.is_scalar:
        return None
    (variable,), (smaller, larger) = reals, smaller_and_larger(relation)
    is_lower = variable in larger.free_symbols
    if is_lower == (variable in smaller.free_symbols):
        return None
    return GlobalBound(variable, *((larger, smaller) if is_lower else (smaller, larger)), is_lower)
