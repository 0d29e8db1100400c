"""Claims with O(·), and the plain claims that settle them."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from sgdcheck.language.analysis.powers import power, times
from sgdcheck.language.analysis.relations import mirrored
from sgdcheck.language.conditions import fixed_declarations
from sgdcheck.language.model import Indexed
from sgdcheck.language.primitives.elementary import ABS
from sgdcheck.language.primitives.exponential import LOG
from sgdcheck.language.propositions import All, BigO
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, TermLike, as_term, constant_value
from sgdcheck.language.traversal import find

LARGE = 3
"""The integers of a bound are taken from here on, where their logarithms are above 1."""


def big_o(term: TermLike, bound: TermLike) -> Proposition:
    """That `term = O(bound)`."""
    return BigO(as_term(term), as_term(bound))


def growing(claim: BigO) -> list[Symbol]:
    return [symbol for symbol in claim.bound.free_symbols if symbol.is_integer]


def when_large(claim: BigO) -> tuple[Proposition, ...]:
    return tuple(symbol >= LARGE for symbol in growing(claim))


def with_constant(claim: BigO, constant: Term) -> Proposition:
    """`≲` has a positive constant. Any other can be raised to one, unless the bound is negative."""
    if claim.is_two_sided:
        return ABS(claim.term) <= constant * claim.bound
    bounded = claim.term <= constant * claim.bound
    return bounded if (constant_value(constant) or 0) > 0 else All((claim.bound >= 0, bounded))


def is_constant(term: Term, claim: BigO, assumptions: Iterable[Proposition]) -> bool:
    """Whether the O may hide it: it uses no symbol of the bound, no free index, and nothing that is tied to those.

    If the bound has no symbol, it is not known what varies, and only a number will do. Without a growing integer
    in the bound, any integer may be the one that is meant to grow. `≲` hides no integer, such as a dimension.
    """
    varying = set(claim.bound.free_symbols)
    if term.is_random or (term.free_symbols and not varying):
        return False
    hides_integers = claim.is_two_sided and growing(claim)
    varying.update(s for s in claim.term.free_symbols if s.kind == "index" or (s.is_integer and not hides_integers))
    ties = [_tied(assumption, varying) for assumption in assumptions]
    while joined := [tie for tie in ties if tie & varying and tie - varying]:
        varying.update(*joined)
    return varying.isdisjoint(term.free_symbols)


def _tied(assumption: Proposition, varying: set[Symbol]) -> set[Symbol]:
    """The symbols that it may force to move together. To be at least something fixed holds nothing back."""
    return set() if any(_lets_grow(assumption, symbol) for symbol in varying) else set(assumption.free_symbols)


def _lets_grow(assumption: Proposition, symbol: Symbol) -> bool:
    if not isinstance(assumption, Relation) or not symbol.is_integer:
        return False
    turned = assumption if assumption.left is symbol else mirrored(assumption)
    return turned.left is symbol and ">" in turned.operator and symbol not in turned.right.free_symbols


class Growth(NamedTuple):
    """factor × T^degree × (log T)^logs."""

    factor: Term
    degree: Fraction = Fraction(0)
    logs: Fraction = Fraction(0)

    @property
    def speed(self) -> tuple[Fraction, Fraction]:
        return self.degree, self.logs

    def at(self, time: Symbol) -> Term:
        return times(times(self.factor, power(time, self.degree)), power(LOG(time), self.logs))


def denial(claim: BigO, assumptions: Iterable[Proposition], term: Growth, bound: Growth) -> Proposition | None:
    """What refutes the claim, if it holds `when_large`: the term grows at least so fast, and the bound at most so.

    None unless one integer can grow while all else stays as it is.
    """
    if len(growing(claim)) != 1 or term.speed <= bound.speed:
        return None
    (time,), assumed = growing(claim), list(assumptions)
    declared = [*fixed_declarations(claim, *assumed), *find(Indexed, claim, *assumed)]
    is_held = any(time in stated.free_symbols and not _lets_grow(stated, time) for stated in assumed)
    factors = (term.factor, bound.factor)
    if is_held or any(time in node.free_symbols for node in (*declared, *factors)) or any(f.is_random for f in factors):
        return None
    return All((term.factor > 0, claim.bound >= 0, claim.bound <= bound.at(time), claim.term >= term.at(time)))
