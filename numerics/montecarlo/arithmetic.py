"""Rules for algebra and events."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce

import numpy as np

from sgdcheck.language.notation import Named, Notation, SquaredNorm
from sgdcheck.language.operators import At, Indicator, SpectralNorm, Trace
from sgdcheck.language.propositions import All, Not
from sgdcheck.language.terms import (
    SCALAR,
    Add,
    Entry,
    Identity,
    Mul,
    Negative,
    Number,
    Power,
    Quotient,
    Relation,
    Symbol,
    Term,
    Transpose,
    Zero,
)
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.scope import Scope, rule
from sgdcheck.numerics.montecarlo.tables import Axis, flat_position
from sgdcheck.numerics.montecarlo.values import (
    Array,
    Interval,
    Value,
    between,
    by_value,
    ends,
    entry_sum,
    masked,
    matrix_product,
    monotone,
    reciprocal,
    scalar,
    select,
    transposed,
    unbounded,
    undefined_unless,
    whole_power,
)

TIE = 1e-12
"""Numbers that differ by less than this share of their size count as equal."""

SINGULAR = 1e-7
"""A matrix is too near to singular if a singular value is below this share of the largest."""

BY_VALUE_COST = 5000


@rule(Number)
def _number(node: Number, scope: Scope) -> Value:
    return scalar(float(node.value))


@rule(Symbol)
def _symbol(node: Symbol, scope: Scope) -> Value:
    if node not in scope.instance.values:
        raise Unsupported(f"{node} has no value")
    return scope.instance.values[node]


@rule(Zero)
def _zero(node: Zero, scope: Scope) -> Value:
    return np.zeros((*scope.sizes(node.shape), 1))


@rule(Identity)
def _identity(node: Identity, scope: Scope) -> Value:
    size = scope.integer(node.size)
    scope.budget.allocate(size * size)
    return np.eye(size)[..., None]


@rule(Notation)
def _notation(node: Notation, scope: Scope) -> Value:
    return scope.value(node.meaning)


@rule(Named)
def _named(node: Named, scope: Scope) -> Value:
    value = scope.value(node.value)
    for condition in node.requires:
        value = undefined_unless(ends(scope.value(condition))[0] == 1, value)
    return value


@rule(At)
def _at(node: At, scope: Scope) -> Value:
    return scope.bind({node.variable: scope.value(node.argument)}).value(node.body)


@rule(Add)
def _add(node: Add, scope: Scope) -> Value:
    if isinstance(node.right, Negative):
        return scope.value(node.left) - scope.value(node.right.operand)
    return scope.value(node.left) + scope.value(node.right)


@rule(Negative)
def _negative(node: Negative, scope: Scope) -> Value:
    return -scope.value(node.operand)


@rule(Quotient)
def _quotient(node: Quotient, scope: Scope) -> Value:
    return scope.value(node.numerator) * reciprocal(scope.value(node.denominator))


@rule(Transpose)
def _transpose(node: Transpose, scope: Scope) -> Value:
    return transposed(scope.value(node.operand))


@rule(Mul)
def _mul(node: Mul, scope: Scope) -> Value:
    left, right = node.left, node.right
    if left.shape is SCALAR or right.shape is SCALAR:
        return whole_power(scope.value(left), 2) if left is right else scope.value(left) * scope.value(right)
    if (cheaper := regrouped(node)) is not None:
        return scope.value(cheaper)
    first, second = scope.value(left), scope.value(right)
    if isinstance(first, Interval) and isinstance(left, Transpose) and left.operand is right and node.is_scalar:
        return entry_sum(whole_power(second, 2))
    product = matrix_product(first, second)
    fixed = min(first.shape[-1], second.shape[-1]) == 1 and not isinstance(product, Interval)
    scope.budget.spend(product.size * first.shape[-2] / (8 if fixed else 1))
    return product


@lru_cache(maxsize=4096)
def regrouped(node: Mul) -> Term | None:
    """A random matrix times a vector, grouped so that the matrix need not be formed for each sample."""
    if not (node.left.is_random and node.left.shape.rows is not None and node.right.shape.is_vector):
        return None
    vector = node.right
    match node.left:
        case Named(value=value, requires=()):
            return Mul(value, vector)
        case Add(left, right):
            return Add(_times(left, vector), _times(right, vector))
        case Negative(operand):
            return Negative(_times(operand, vector))
        case Mul(left, right) if right.is_scalar:
            return Mul(right, _times(left, vector))
        case Mul(left, right):
            return Mul(left, _times(right, vector))
    return None


def _times(matrix: Term, vector: Term) -> Term:
    return vector if isinstance(matrix, Identity) else Mul(matrix, vector)


@rule(SquaredNorm)
def _squared_norm(node: SquaredNorm, scope: Scope) -> Value:
    if node.weight is None:
        return entry_sum(whole_power(scope.value(node.operand), 2))
    value = scope.value(node.meaning)
    if isinstance(value, Interval) and not isinstance(weight := scope.value(node.weight), Interval):
        is_positive = least_eigenvalue(weight + weight.swapaxes(-3, -2)) >= 0
        return between(np.where(is_positive, np.maximum(value.low, 0), value.low), value.high)
    return value


@rule(Trace)
def _trace(node: Trace, scope: Scope) -> Value:
    return monotone(lambda array: np.trace(array, axis1=-3, axis2=-2)[..., None, None, :], scope.value(node.operand))


@rule(Entry)
def _entry(node: Entry, scope: Scope) -> Value:
    return entry_at(scope.value(node.operand), node, scope)


def entry_at(value: Value, node: Entry, scope: Scope) -> Value:
    """The entry of `value` at the node's positions."""
    if any(isinstance(scope.value(position), Interval) for position in node.positions):
        return unbounded()
    positions = [scope.point(position) for position in node.positions]
    axes = [Axis(1, scope.integer(size)) for size in node.operand.shape.sizes]
    entries = monotone(
        lambda array: np.moveaxis(array.reshape(*array.shape[:-3], -1, 1, 1, array.shape[-1]), -4, 0), value
    )
    inside = [(position >= 1) & (position <= axis.length) for position, axis in zip(positions, axes, strict=True)]
    return undefined_unless(reduce(np.logical_and, inside), select(entries, flat_position(axes, positions)))


def for_each_matrix(function: Callable[[Array], Array], matrices: Array) -> Array:
    """Apply one of NumPy's functions of stacked matrices, which must never see a NaN."""
    stack = np.moveaxis(matrices, -1, -3)
    defined = np.isfinite(stack).all(axis=(-2, -1), keepdims=True)
    results = function(np.where(defined, stack, np.eye(*stack.shape[-2:])))
    return np.moveaxis(np.where(defined, results, np.nan), -3, -1)


def least_eigenvalue(matrices: Array) -> Array:
    """NaN for a matrix that is not symmetric."""
    return for_each_matrix(lambda stack: _if_symmetric(stack, np.linalg.eigvalsh(stack)[..., :1, None]), matrices)


def _if_symmetric(stack: Array, results: Array) -> Array:
    skew = np.abs(stack - stack.swapaxes(-1, -2)).max(axis=(-2, -1), keepdims=True)
    return np.where(skew <= 1e-6 * np.abs(stack).max(axis=(-2, -1), keepdims=True), results, np.nan)


def matrix_root(stack: Array) -> Array:
    eigenvalues, vectors = np.linalg.eigh(stack)
    is_rounding = np.abs(eigenvalues) <= TIE * eigenvalues[..., -1:]
    roots = np.sqrt(np.where(is_rounding, 0, eigenvalues))
    return _if_symmetric(stack, (vectors * roots[..., None, :]) @ vectors.swapaxes(-1, -2))


def matrix_inverse(stack: Array) -> Array:
    singular_values = np.linalg.svd(stack, compute_uv=False)[..., None]
    invertible = singular_values[..., -1:, :] > SINGULAR * singular_values[..., :1, :]
    return np.where(invertible, np.linalg.inv(np.where(invertible, stack, np.eye(stack.shape[-1]))), np.nan)


def _spend_on_factoring(matrices: Array, scope: Scope) -> None:
    scope.budget.spend(matrices.size * (100 + 4 * matrices.shape[-2]))


@rule(SpectralNorm)
def _spectral_norm(node: SpectralNorm, scope: Scope) -> Value:
    value = scope.value(node.operand)
    if isinstance(value, Interval):
        return between(0, np.sqrt(ends(entry_sum(whole_power(value, 2)))[1]))
    _spend_on_factoring(value, scope)
    return for_each_matrix(lambda stack: np.linalg.svd(stack, compute_uv=False)[..., :1, None], value)


@rule(Power)
def _power(node: Power, scope: Scope) -> Value:
    base, exponent = scope.value(node.base), scope.value(node.exponent)
    if not node.is_scalar:
        if isinstance(base, Interval) or isinstance(exponent, Interval):
            return unbounded(*scope.sizes(node.shape))
        halves = np.nan_to_num(np.rint(2 * exponent))
        return undefined_unless(np.isfinite(exponent), by_value([halves], lambda k: _matrix_power(base, k, scope)))
    if not isinstance(exponent, Interval) and exponent.size == 1 and exponent.item().is_integer():
        return whole_power(base, int(exponent.item()))
    if isinstance(base, Interval) or isinstance(exponent, Interval):
        power = monotone(np.exp, monotone(np.log, base) * exponent)
        return undefined_unless(ends(base)[0] >= 0, power)
    return undefined_unless(~np.isnan(base + exponent) & ((base != 0) | (exponent >= 0)), base**exponent)


def _matrix_power(base: Array, halves: int, scope: Scope) -> Array:
    def power(stack: Array) -> Array:
        factor = matrix_inverse(stack) if halves < 0 else stack
        if halves % 2 == 0:
            return np.linalg.matrix_power(factor, abs(halves) // 2)
        defined = np.isfinite(factor)
        return np.where(defined, np.linalg.matrix_power(matrix_root(np.where(defined, factor, 0)), abs(halves)), np.nan)

    scope.budget.spend(10 * BY_VALUE_COST)
    _spend_on_factoring(base, scope)
    return for_each_matrix(power, base)


@rule(Indicator)
def _indicator(node: Indicator, scope: Scope) -> Value:
    return scope.value(node.event)


@rule(Relation)
def _relation(node: Relation, scope: Scope) -> Value:
    """An event is 1 where it happens, and 0 where it does not."""
    if not node.left.is_scalar:
        raise Unsupported(f"{node} is not an event")
    left, right = scope.value(node.left), scope.value(node.right)
    if isinstance(left, Interval) or isinstance(right, Interval):
        return between(0.0, 1.0)
    difference = left - right
    if not (node.left.is_integer and node.right.is_integer):
        is_tie = np.abs(difference) <= TIE * np.maximum(np.abs(left), np.abs(right))
        scope.budget.saw_near_tie |= bool(((difference != 0) & (is_tie | (np.abs(difference) <= TIE))).any())
        difference = np.where(is_tie, 0, difference)
    happens = COMPARE[node.operator](difference, 0).astype(np.float64)
    return undefined_unless(~np.isnan(difference), happens)


COMPARE: dict[str, Callable[[Array, float], Array]] = {
    "=": np.equal,
    "!=": np.not_equal,
    "<=": np.less_equal,
    "<": np.less,
    ">=": np.greater_equal,
    ">": np.greater,
}


@rule(All)
def _all(node: All, scope: Scope) -> Value:
    return reduce(lambda mask, part: masked(scope.value(part), mask), node.parts[1:], scope.value(node.parts[0]))


@rule(Not)
def _not(node: Not, scope: Scope) -> Value:
    return 1 - scope.value(node.operand)
