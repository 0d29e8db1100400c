"""Sparse polynomials. As entries of an array, they let one evaluation stand for all values of some variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from flint import arb, fmpq

from sgdcheck.numerics.exact.errors import TooMuchWork

Monomial: TypeAlias = tuple[int, ...]
"""Numbered variables in increasing order, each as often as its exponent."""

_CONSTANTS = (fmpq, int, arb)
_ZERO = fmpq(0)
_MOST_PRODUCTS = 20_000


class Polynomial:
    """Never constant: arithmetic that cancels every variable returns a plain number."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Any]) -> None:
        self.terms = terms

    @staticmethod
    def variable(number: int) -> Polynomial:
        return Polynomial({(number,): fmpq(1)})

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, (Polynomial, *_CONSTANTS)):
            return NotImplemented
        terms = dict(self.terms)
        for monomial, coefficient in terms_of(other).items():
            total = terms[monomial] + coefficient if monomial in terms else coefficient
            if total == _ZERO:
                terms.pop(monomial, None)
            else:
                terms[monomial] = total
        return _from_nonzero(terms)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, _CONSTANTS):
            if other == _ZERO:
                return _ZERO
            return Polynomial({monomial: coefficient * other for monomial, coefficient in self.terms.items()})
        if not isinstance(other, Polynomial):
            return NotImplemented
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise TooMuchWork("a polynomial grows too long")
        terms: dict[Monomial, Any] = {}
        for first, left in self.terms.items():
            for second, right in other.terms.items():
                monomial = tuple(sorted(first + second))
                terms[monomial] = terms[monomial] + left * right if monomial in terms else left * right
        return from_terms(terms)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Any:
        return Polynomial({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other


def from_terms(terms: dict[Monomial, Any]) -> Any:
    # Not `!= 0`, which is false for a ball that only contains 0.
    return _from_nonzero({monomial: value for monomial, value in terms.items() if not value == _ZERO})  # noqa: SIM201


def _from_nonzero(terms: dict[Monomial, Any]) -> Any:
    return Polynomial(terms) if any(terms) else terms.get((), _ZERO)


def terms_of(entry: Any) -> dict[Monomial, Any]:
    return entry.terms if isinstance(entry, Polynomial) else {(): fmpq(entry) if type(entry) is int else entry}


def variables_of(entry: Any) -> list[int]:
    return sorted({variable for monomial in terms_of(entry) for variable in monomial})


def degree_of(entry: Any) -> int:
    return max(map(len, terms_of(entry)))


def substituted(entry: Any, values: Mapping[int, Any]) -> Any:
    """The entry with values put for some of its variables."""
    total: Any = fmpq(0)
    for monomial, coefficient in terms_of(entry).items():
        product = from_terms({tuple(variable for variable in monomial if variable not in values): coefficient})
        for variable in monomial:
            if variable in values:
                product = product * values[variable]
        total = total + product
    return total
