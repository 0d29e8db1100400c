"""Sums of symbolic length and expectations, in SymPy.

`Sum.doit` and `simplify` can be wrong without warning, so here a `Sum` is only notation. The rules are linearity,
the sum of a constant, and the sum over a Kronecker delta. SymPy does the algebra of the coefficients.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypeAlias

import sympy
from sympy import Add, Dummy, Indexed, KroneckerDelta, Mul, Pow, Sum

Expr: TypeAlias = Any

_INDICES = sympy.symbols("i j k l m n p q", integer=True, positive=True)


class Random(sympy.Symbol):  # type: ignore[misc]
    """A random variable, or as the label of an `IndexedBase` a family of them. All else is fixed."""


class E(sympy.Function):  # type: ignore[misc]
    """An expectation. It stays as it is written until `expand_sums` or `moments` works on it."""

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\mathbb{{E}}\left[{printer._print(self.args[0])}\right]" + (f"^{{{exp}}}" if exp else "")


@dataclass(frozen=True)
class _Monomial:
    """A product, summed over each of its indices from 1 to that index's size."""

    body: Expr
    sizes: dict[Expr, Expr]

    def __mul__(self, other: _Monomial) -> _Monomial:
        return _Monomial(self.body * other.body, self.sizes | other.sizes)


def expand_sums(expr: Expr) -> Expr:
    """Multiply out, move each expectation in to the random factors, and collect like sums.

    For example (Σ_i (x_i + 1))² becomes Σ_i Σ_j x_i x_j + 2N Σ_i x_i + N².
    """
    expr = sympy.sympify(expr, strict=True)
    names = [index for index in _INDICES if index not in expr.free_symbols]
    coefficients: dict[Expr, Expr] = defaultdict(int)
    for monomial in map(_without_deltas, _monomials(expr)):
        coefficient, body = monomial.body.as_independent(Indexed, E, Random, *monomial.sizes, as_Add=False)
        used = {index: size for index, size in monomial.sizes.items() if body.has(index)}
        repeats = Mul(*(size for index, size in monomial.sizes.items() if index not in used))
        coefficients[_canonical_sum(body, used, names)] += coefficient * repeats
    return Add(*(sympy.factor(coefficient) * total for total, coefficient in coefficients.items()))


def _monomials(expr: Expr) -> list[_Monomial]:
    """Each sum gets a new index whenever it is visited, so the two factors of a square have different ones."""
    if not expr.has(Sum, E, Indexed, Random, KroneckerDelta):
        return [_Monomial(expr, {})]
    match expr:
        case Add():
            return [monomial for term in expr.args for monomial in _monomials(term)]
        case Mul():
            return _multiplied(expr.args)
        case Pow() if expr.exp.is_Integer and expr.exp > 0:
            return _multiplied([expr.base] * int(expr.exp))
        case Sum():
            *inner, (index, low, size) = expr.limits
            if low != 1 or not (size.is_integer and size.is_positive and size.is_Atom) or size.is_Dummy:
                raise ValueError(f"{expr} must run from 1 to a size")
            new = Dummy(integer=True, positive=True)
            body = (Sum(expr.function, *inner) if inner else expr.function).subs(index, new)
            return [_Monomial(part.body, part.sizes | {new: size}) for part in _monomials(body)]
        case E():
            return [_Monomial(_mean_of_product(part.body), part.sizes) for part in _monomials(expr.args[0])]
        case Indexed() | Random() | KroneckerDelta():
            return [_Monomial(expr, {})]
    raise ValueError(f"{expr} is not a polynomial in its sums, expectations and members")


def _multiplied(factors: list[Expr]) -> list[_Monomial]:
    products = [_Monomial(sympy.S.One, {})]
    for factor in factors:
        monomials = _monomials(factor)
        products = [left * right for left in products for right in monomials]
    return products


def _mean_of_product(product: Expr) -> Expr:
    """An inner expectation is a fixed number, though it mentions random variables."""
    random = [factor for factor in _factors(product) if factor.has(Random) and not isinstance(factor, E)]
    fixed = [factor for factor in _factors(product) if factor not in random]
    return Mul(*fixed) * E(Mul(*random)) if random else product


def _factors(product: Expr) -> list[Expr]:
    """With a square as two factors."""
    factors = []
    for factor in Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        factors += [base] * int(exponent) if exponent.is_Integer and exponent > 0 else [factor]
    return factors


def _without_deltas(monomial: _Monomial) -> _Monomial:
    """Σ_i Σ_j δ_ij f(i, j) is Σ_i f(i, i), if both run over the same range."""
    for factor in _factors(monomial.body):
        if isinstance(factor, KroneckerDelta) and all(index in monomial.sizes for index in factor.args):
            kept, dropped = factor.args
            if monomial.sizes[kept] == monomial.sizes[dropped]:
                sizes = {index: size for index, size in monomial.sizes.items() if index != dropped}
                return _without_deltas(_Monomial(monomial.body.xreplace({dropped: kept}), sizes))
    return monomial


def _canonical_sum(body: Expr, sizes: dict[Expr, Expr], names: list[Expr]) -> Expr:
    """One spelling for all the orders of the sums and all the names of their indices."""
    if not sizes:
        return body
    ranges = sorted(sizes.values(), key=sympy.default_sort_key)
    limits = [(name, 1, size) for name, size in zip(names[: len(ranges)], ranges, strict=True)]
    orders = (order for order in permutations(sizes) if [sizes[index] for index in order] == ranges)
    spellings = (body.xreplace(dict(zip(order, names, strict=False))) for order in orders)
    return Sum(min(spellings, key=sympy.default_sort_key), *reversed(limits))


def moments(expr: Expr, law: Callable[..., Expr]) -> Expr:
    """Put `law(a, b, ...)` for the mean of each product a b ... of random variables, and expand again."""
    return expand_sums(expand_sums(expr).replace(E, lambda product: law(*_factors(product))))


def ratio(numerator: Expr, denominator: Expr) -> Expr:
    """Their quotient, factored, with each different sum taken as an unknown."""
    quotient = expand_sums(numerator) / expand_sums(denominator)
    unknowns = {total: Dummy() for total in quotient.atoms(Sum)}
    return sympy.factor(quotient.xreplace(unknowns)).xreplace({name: total for total, name in unknowns.items()})
