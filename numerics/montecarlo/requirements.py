"""Assumptions, restated as relations that can be checked on a large instance.

A requirement may be stronger than its assumption, never weaker: a false alarm must not come from an
instance that only seems to meet the assumptions.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sgdcheck.language import model, operators, terms
from sgdcheck.language.analysis.extrema import global_bound
from sgdcheck.language.analysis.relations import opposite
from sgdcheck.language.model import Iterate
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Gradient, SpectralNorm
from sgdcheck.language.primitives import Call
from sgdcheck.language.propositions import All, ForAll, InClass, Invertible, Not
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, relate
from sgdcheck.language.traversal import find, substitute, walk
from sgdcheck.numerics.montecarlo.arithmetic import least_eigenvalue
from sgdcheck.numerics.montecarlo.derivatives import curvature
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.nodes import Curvature, Redrawn, Slope, Tabulated
from sgdcheck.numerics.montecarlo.oracles import Means, SingleStep
from sgdcheck.numerics.montecarlo.ranges import whole_numbers
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.tables import ATOMS
from sgdcheck.numerics.montecarlo.values import Array, Interval, Value, ends, unbounded
from sgdcheck.numerics.montecarlo.worlds import BoundsWorld

HORIZON = Symbol("<horizon>", "integer")
"""An index without end is checked up to here, which is past every time that is sampled, and at `FAR`."""

FAR = (10**6, 10**9)
PROBE_SCALES = np.array([0.3, 1.0, 5.0])
ROUNDING = 1e-11
CLEARLY = 1e-7

ANALYTIC_TERMS = (
    *(terms.Number, Symbol, terms.Zero, terms.Identity, Notation),
    *(terms.Add, terms.Negative, terms.Mul, terms.Quotient, terms.Power, terms.Transpose, terms.Entry),
    *(model.Member, model.Apply, model.Draw, model.Previous, Iterate, model.Image),
    *(operators.Trace, operators.Sum, operators.Product, operators.Expectation, operators.Limit),
    *(Gradient, operators.OperatorInverse, operators.At, Tabulated, Redrawn, Slope, Curvature),
)
"""A few random points show whether a term made of these is constant. Anything else may have a corner elsewhere."""


@dataclass(frozen=True)
class Requirement:
    """`relation` holds for all `variables` that meet the `premises`, and on every outcome."""

    relation: Relation
    variables: tuple[Symbol, ...] = ()
    premises: tuple[Proposition, ...] = ()

    @cached_property
    def nodes(self) -> list[Node]:
        return list(walk(self.relation, *self.premises))

    @cached_property
    def free_symbols(self) -> tuple[Symbol, ...]:
        return ForAll(self.variables, self.premises, self.relation).free_symbols

    @cached_property
    def probes(self) -> list[Symbol]:
        """The variables that take infinitely many values that cannot be listed."""
        return [symbol for symbol in self.variables if symbol.sort == "real" and symbol in self.relation.free_symbols]

    @property
    def is_equation(self) -> bool:
        return self.relation.operator == "="

    def holds(self, scope: Scope) -> Array:
        """Whether it holds up to rounding, along the axes that the scope already has. NaN is never enough."""
        inner, applies = self._over_indices(scope)
        met = _compare(self.relation, *self._sides(inner)) | ~applies
        own_axes = (*range(max(met.ndim - scope.depth - 3, 0)), -3, -2, -1)
        return np.asarray(met.all(axis=own_axes))

    def residual(self, scope: Scope) -> Array:
        """Left minus right of an equation, in every case, as one vector."""
        inner, applies = self._over_indices(scope)
        gap = self._at_probes(inner).value(self.relation.left - self.relation.right)
        return np.where(applies, np.maximum(-gap.low, gap.high) if isinstance(gap, Interval) else gap, 0.0).ravel()

    def _over_indices(self, scope: Scope) -> tuple[Scope, Array]:
        """Bind the variables that can be listed, and say where the premises hold."""
        used = [symbol for symbol in self.variables if symbol in self.relation.free_symbols]
        for symbol in used:
            if symbol.sort != "real":
                values = self._values_of(symbol, [other for other in used if other.sort != "real"], scope)
                scope.budget.allocate(scope.width * len(values))
                scope = scope.across({symbol: values}, len(values))
        applies = np.ones((1, 1, 1), dtype=bool)
        unlisted = {symbol for symbol in self.variables if symbol not in used or symbol.sort == "real"}
        for premise in self.premises:
            is_event = isinstance(premise, Relation) and premise.left.is_scalar
            if is_event and unlisted.isdisjoint(premise.free_symbols):
                applies = applies & (scope.point(premise) != 0)
        return (scope.within(BoundsWorld()) if self.relation.is_random else scope), applies

    def _values_of(self, symbol: Symbol, listed: list[Symbol], scope: Scope) -> Array:
        if symbol.sort == "sample":
            return whole_numbers(0, scope.integer(ATOMS) - 1)
        known = set(listed[: listed.index(symbol)])
        limits = {
            premise.operator: scope.point(premise.right)
            for premise in self.premises
            if isinstance(premise, Relation) and premise.left is symbol and premise.right.is_integer
            if known.issuperset(set(premise.right.free_symbols) & set(self.variables))
        }
        low, high = limits.get(">=", limits.get(">")), limits.get("<=", limits.get("<"))
        horizon = scope.integer(HORIZON)
        first = -horizon if low is None else int(low.min())
        values = whole_numbers(first, max(first, first + 2 * horizon if high is None else int(high.max())))
        if high is None and not find(Iterate, self.relation):
            values = np.concatenate([values, np.reshape(FAR, (-1, 1, 1, 1))])
        return values

    def _at_probes(self, scope: Scope) -> Scope:
        if not self.probes:
            return scope
        if not all(map(_is_analytic, self.nodes)):
            raise Unsupported(f"no large instance is built for the assumption {self.relation}")
        rng = np.random.default_rng(0)
        points = {}
        for symbol in self.probes:
            point = rng.standard_normal((*scope.sizes(symbol.shape), len(PROBE_SCALES))) * PROBE_SCALES
            point = point + point.swapaxes(0, 1) if symbol.kind == "symmetric" else point
            points[symbol] = np.concatenate([point, -point], axis=-1)  # a norm has a corner at 0
        return scope.bind(points)

    def _sides(self, scope: Scope) -> tuple[Value, Value]:
        """Values, or intervals, that cover both sides for all values of the probes.

        An analytic function that takes one value at a few random points is constant. A side that is not
        constant is enclosed by interval arithmetic.
        """
        at_probes = self._at_probes(scope)
        left, right = at_probes.value(self.relation.left), at_probes.value(self.relation.right)
        if not self.probes or _is_constant(left - right, _size(left) + _size(right)):
            return left, right
        anywhere = scope.bind({symbol: unbounded(*scope.sizes(symbol.shape)) for symbol in self.probes})
        return (
            left if _is_constant(left, _size(left)) else anywhere.value(self.relation.left),
            right if _is_constant(right, _size(right)) else anywhere.value(self.relation.right),
        )


def _is_analytic(node: Node) -> bool:
    """Of the node's own operation. What a notation means is among the nodes too."""
    if isinstance(node, Call):  # a probe is real, so a function of integers does not move with it
        return node.primitive.analytic or set(node.primitive.signature.takes) == {"integer"}
    return not isinstance(node, Term) or isinstance(node, ANALYTIC_TERMS)


def _size(value: Value) -> Array:
    sizes = np.maximum(*map(np.abs, ends(value)))
    return np.asarray(np.where(np.isfinite(sizes), sizes, 0).max(axis=(-3, -2, -1), keepdims=True))


def _is_constant(value: Value, size: Array) -> bool:
    return not isinstance(value, Interval) and bool((np.abs(value - value[..., :1]) <= ROUNDING * size).all())


def _compare(relation: Relation, left: Value, right: Value) -> Array:
    operator = relation.operator
    is_exact = relation.left.is_integer and relation.right.is_integer
    size = 0 if is_exact else np.maximum(_size(left), _size(right))
    low, high = ends(left - right if operator in (">=", ">") else right - left)
    if operator == "=":
        return np.asarray(np.maximum(-low, high) <= ROUNDING * size)
    if operator == "!=":
        return np.asarray((np.maximum(low, -high) > CLEARLY * size).any(axis=(-3, -2), keepdims=True))
    if not relation.left.is_scalar:
        low = least_eigenvalue(np.where(low == high, low, np.nan))
    return np.asarray(low > CLEARLY * size if operator in ("<", ">") else low >= -ROUNDING * size)


def restate(assumption: Proposition, means: Means) -> Iterator[Requirement]:
    return _restate(assumption, (), (), means)


def _restate(
    part: Proposition, variables: tuple[Symbol, ...], premises: tuple[Proposition, ...], means: Means
) -> Iterator[Requirement]:
    match part:
        case ForAll() if set(part.variables).isdisjoint(variables):
            yield from _restate(part.body, variables + part.variables, premises + part.premises, means)
        case All(parts):
            for inner in parts:
                yield from _restate(inner, variables, premises, means)
        case Not(Relation() as denied) if denied.left.is_scalar:
            yield from _restate(opposite(denied), variables, premises, means)
        case Invertible(matrix):
            yield Requirement(SpectralNorm(matrix**-1) > 0, variables, premises)
        case InClass(function_class="twice differentiable"):  # as every function of a large instance is
            return
        case InClass():
            yield from (Requirement(relation, variables, premises) for relation in _curvature_bounds(part))
        case Relation() if not premises and (by_minimum := _by_minimum(part, variables)):
            yield from by_minimum
        case Relation():
            step = SingleStep(means)
            relation = step.relation(part)
            yield Requirement(relation, (*variables, *step.probes.values()), premises)
        case _:
            raise Unsupported(f"no large instance is built for the assumption {part}")


def _curvature_bounds(member: InClass) -> list[Relation]:
    eigenvalues = curvature(member.body, member.variable)
    match member.function_class, member.constant:
        case "convex", None:
            return [eigenvalues >= 0]
        case "strongly convex", Term() as constant:
            return [eigenvalues >= constant]
        case "smooth", Term() as constant:
            return [eigenvalues <= constant, -eigenvalues <= constant]
    raise Unsupported(f"no large instance is built for the assumption {member}")


def _by_minimum(relation: Relation, variables: tuple[Symbol, ...]) -> list[Requirement] | None:
    """c <= F(u) for all u holds if F is convex, and c <= F(v) at a point v where the gradient is 0."""
    lower = global_bound(ForAll(variables, (), relation))
    if lower is None or not lower.is_lower or len(variables) != 1 or relation.is_random:
        return None
    variable, value = lower.variable, lower.value
    if not _has_curvature(value, variable):
        return None
    point = lower.attained_at or Symbol("<minimiser>", "real", variable.shape)
    relations = [
        curvature(value, variable) >= 0,
        relate(Gradient(variable, value, point), "=", 0),
        substitute(relation, {variable: point}),
    ]
    return list(map(Requirement, relations))


def _has_curvature(body: Term, variable: Symbol) -> bool:
    try:
        curvature(body, variable)
    except Unsupported:
        return False
    return True
