"""Arithmetic on vectors that has a meaning only entry by entry: v², u / v, v + ε and u ≤ v.

It is ill-formed unless the document says that it is meant, or the vector has just been treated so, as in √v + ε.
"""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.documents.elaborate.core.maps import Value
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.syntax.parser import Factor
from sgdcheck.documents.syntax.tokens import split
from sgdcheck.language.notation import Named
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementary import SQRT
from sgdcheck.language.primitives.elementwise import DIAG, DIVIDE, HADAMARD, entrywise_power, ones
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import ZERO, Add, Mul, Operator, Proposition, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import fresh

LARGEST_POWER = 8


def is_meant(reading: Reading, vector: Value) -> bool:
    if not isinstance(vector, Term) or vector.fault or not vector.shape.is_vector:
        return False
    return reading.scope.is_entrywise or _has_root(vector)


def _has_root(term: Term) -> bool:
    if isinstance(term, Add | Mul):
        return any(_has_root(part) for part in (term.left, term.right) if not part.is_scalar)
    return isinstance(term, Call) and term.primitive is SQRT


def quotient(reading: Reading, numerator: Term, denominator: Term) -> Term:
    fits = numerator.is_scalar or numerator.shape is denominator.shape
    return DIVIDE(numerator, denominator) if fits and is_meant(reading, denominator) else numerator / denominator


def power(reading: Reading, base: Term, exponent: Term) -> Term:
    """That of a diagonal matrix is taken on its diagonal."""
    value = constant_value(exponent)
    if not value or value.denominator > 2 or abs(value) > LARGEST_POWER:
        return base**exponent
    matrix = base.value if isinstance(base, Named) and not base.requires else base
    if isinstance(matrix, Call) and matrix.primitive is DIAG and not matrix.fault:
        return DIAG(entrywise_power(matrix.arguments[0], value))
    return entrywise_power(base, value) if is_meant(reading, base) else base**exponent


def addend(reading: Reading, value: Value, beside: Value) -> Value:
    """A scalar that is added to a vector is added to each entry."""
    if isinstance(value, Term) and isinstance(beside, Term) and is_meant(reading, beside):
        return value * ones(beside.shape.sizes[0]) if value.is_scalar and value is not ZERO else value
    return value


def product(reading: Reading, left: Value, right: Value) -> Term | None:
    """Of two vectors side by side."""
    if isinstance(left, Term) and isinstance(right, Term) and left.shape is right.shape:
        is_divided = isinstance(left, Call) and left.primitive is DIVIDE
        if is_meant(reading, left) or (is_divided and left.shape.is_vector):
            return HADAMARD(left, right)
    return None


def order(reading: Reading, left: Term, operator: Operator, right: Term) -> Proposition | None:
    vector = right if left.is_scalar else left
    if not is_meant(reading, vector) or not all(side.is_scalar or side.shape is vector.shape for side in (left, right)):
        return None
    j = fresh(Symbol("j", "index"), left, right)
    first, second = (side if side.is_scalar else side.entry(j) for side in (left, right))
    return ForAll((j,), (j >= 1, j <= vector.shape.sizes[0]), Relation(first, operator, second))


def with_coordinate_apart(factor: Factor) -> Factor | None:
    """`g_{t,j}` as `{g_t}_j`."""
    below = next((script for script in factor.scripts if script.text == "_"), None)
    if below is None or len(pieces := split(below.arguments[0], ",")) < 2 or not pieces[-1]:
        return None
    member, coordinate = below.arguments[0][: -len(pieces[-1]) - 1], pieces[-1]
    apart = (replace(below, arguments=(member,)), replace(below, arguments=(coordinate,)))
    return replace(factor, scripts=(*apart, *(script for script in factor.scripts if script is not below)))
