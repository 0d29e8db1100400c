"""Exact rational functions, the coefficients of a normal form."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpq_mpoly_ctx

from sgdcheck.kernel.normal_form.errors import Unsupported

if TYPE_CHECKING:
    from sgdcheck.kernel.normal_form.forms import Component

Powers = tuple[tuple["Component", int], ...]

# Neither the clock nor Ctrl-C can stop a call into FLINT, so the size of each call is limited.
MAX_TERMS = 20_000
MAX_PAIRS_OF_TERMS = 4_000_000
MAX_DEGREE_TO_FACTOR = 256

_GENERATORS: dict[str, Component] = {}
"""By the name that FLINT knows each by. FLINT keeps every ring for the life of the process, and so must this."""


@lru_cache(maxsize=2**12)
def digest(spelling: str) -> str:
    return blake2b(spelling.encode(), digest_size=10).hexdigest()


@lru_cache(maxsize=2**14)
def _ring(names: tuple[str, ...]) -> Any:
    return fmpq_mpoly_ctx.get(names, "lex")


@lru_cache(maxsize=2**14)
def _common_ring(first: Any, second: Any) -> Any:
    return _ring(tuple(sorted({*first.names(), *second.names()})))


@lru_cache(maxsize=2**14)
def _generators_of(ring: Any) -> tuple[Component, ...]:
    return tuple(_GENERATORS[name] for name in ring.names())


_CONSTANTS = _ring(())
_UNIT = _CONSTANTS.constant(1)


class Coefficient:
    """A quotient of polynomials in lowest terms. Whoever divides must know that the divisor is not 0."""

    _moved: tuple[Any, ...] = (None,)
    """The ring that it was last needed in, and its two polynomials there."""

    def __init__(self, top: Any, bottom: Any) -> None:
        if not bottom.is_one():
            common = _factorable(top).gcd(_factorable(bottom)) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self._top, self._bottom = top, bottom

    @staticmethod
    @lru_cache(maxsize=2**10)
    def of(value: int | Fraction) -> Coefficient:
        return Coefficient(_CONSTANTS.constant(fmpq(value.numerator, value.denominator)), _UNIT)

    @staticmethod
    @lru_cache(maxsize=2**12)
    def generator(component: Component) -> Coefficient:
        name = "g" + digest(component)
        _GENERATORS[name] = component
        ring = _ring((name,))
        return Coefficient(ring.gen(0), ring.constant(1))

    def _with(self, other: Coefficient) -> tuple[Any, ...]:
        first, second = self._top.context(), other._top.context()
        if first is second:
            return self._top, self._bottom, other._top, other._bottom
        ring = _common_ring(first, second)
        return self._in(ring) + other._in(ring)

    def _in(self, ring: Any) -> tuple[Any, ...]:
        if self._top.context() is ring:
            return self._top, self._bottom
        if self._moved[0] is not ring:
            self._moved = ring, _project(self._top, ring), _project(self._bottom, ring)
        return self._moved[1:]

    def __add__(self, other: Coefficient) -> Coefficient:
        if self is ZERO:
            return other
        a, b, c, d = self._with(other)
        return Coefficient(a + c, b) if b == d else Coefficient(_times(a, d) + _times(c, b), _times(b, d))

    def __mul__(self, other: Coefficient) -> Coefficient:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        a, b, c, d = self._with(other)
        return Coefficient(_times(a, c), _times(b, d))

    def __truediv__(self, other: Coefficient) -> Coefficient:
        if not other:
            raise ZeroDivisionError("a coefficient was divided by 0")
        a, b, c, d = self._with(other)
        return Coefficient(_times(a, d), _times(b, c))

    def __neg__(self) -> Coefficient:
        return Coefficient(-self._top, self._bottom)

    def __sub__(self, other: Coefficient) -> Coefficient:
        return self + -other

    def __pow__(self, exponent: int) -> Coefficient:
        return Coefficient(_power(self._top, exponent), _power(self._bottom, exponent))

    def __bool__(self) -> bool:
        return not self._top.is_zero()

    @cached_property
    def spelling(self) -> str:
        return f"({self._top})/({1 if self._bottom.is_one() else self._bottom})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Coefficient) and self.spelling == other.spelling

    def __hash__(self) -> int:
        return hash(self.spelling)

    def __repr__(self) -> str:
        return self.spelling

    @cached_property
    def constant(self) -> Fraction | None:
        """The value, if this is a number."""
        if not (self._top.is_constant() and self._bottom.is_constant()):
            return None
        return _fraction(self._top.leading_coefficient()) if self else Fraction(0)

    @property
    def numerator(self) -> Coefficient:
        return self if self._bottom.is_one() else _polynomial(self._top)

    @property
    def denominator(self) -> Coefficient:
        return ONE if self._bottom.is_one() else _polynomial(self._bottom)

    @cached_property
    def generators(self) -> tuple[Component, ...]:
        degrees = zip(_generators_of(self._top.context()), self._top.degrees(), self._bottom.degrees(), strict=True)
        return tuple([generator for generator, above, below in degrees if above > 0 or below > 0])

    def terms(self) -> tuple[tuple[Fraction, Powers], ...]:
        """Of the numerator."""
        return self._terms

    @cached_property
    def _terms(self) -> tuple[tuple[Fraction, Powers], ...]:
        generators = _generators_of(self._top.context())
        return tuple(
            (_fraction(value), tuple([(each, int(n)) for each, n in zip(generators, exponents, strict=True) if n]))
            for exponents, value in self._top.terms()
        )

    def factors(self) -> tuple[Fraction, list[tuple[Coefficient, int]]]:
        """A number and irreducible polynomials with their powers, negative for the denominator."""
        if self.constant is not None:
            return self.constant, []
        (above, upper), (below, lower) = _factorable(self._top).factor(), _factorable(self._bottom).factor()
        found = [(_polynomial(factor), int(power)) for factor, power in upper]
        found += [(_polynomial(factor), -int(power)) for factor, power in lower]
        return _fraction(above / below), sorted(found, key=lambda pair: pair[0].spelling)

    def at(self, value_of: Callable[[Component], Coefficient]) -> Coefficient:
        """With a value put for each generator."""

        def evaluate(polynomial: Coefficient) -> Coefficient:
            total = ZERO
            for number, powers in polynomial.terms():
                term = Coefficient.of(number)
                for generator, power in powers:
                    term *= value_of(generator) ** power
                total += term
            return total

        return evaluate(self.numerator) / evaluate(self.denominator)


def _times(first: Any, second: Any) -> Any:
    if len(first) * len(second) > MAX_PAIRS_OF_TERMS or len(product := first * second) > MAX_TERMS:
        raise Unsupported("a polynomial grows too long when it is multiplied out")
    return product


def _power(base: Any, exponent: int) -> Any:
    if len(base) <= 1 or exponent <= 1:
        return base**exponent
    half = _power(base, exponent // 2)
    return _times(_times(half, half), base ** (exponent % 2))


def _factorable(polynomial: Any) -> Any:
    if len(polynomial) > 1 and polynomial.total_degree() > MAX_DEGREE_TO_FACTOR:
        raise Unsupported(f"a polynomial of degree above {MAX_DEGREE_TO_FACTOR} would have to be factored")
    return polynomial


def _project(polynomial: Any, ring: Any) -> Any:
    if polynomial.is_constant():
        return ring.constant(0 if polynomial.is_zero() else polynomial.leading_coefficient())
    return polynomial.project_to_context(ring)


def _polynomial(top: Any) -> Coefficient:
    return Coefficient(top, top.context().constant(1))


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


ZERO, ONE = Coefficient.of(0), Coefficient.of(1)
