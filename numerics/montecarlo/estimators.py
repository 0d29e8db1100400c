"""From a relation between expectations to random terms whose means decide it.

An expectation becomes its body, redrawn. Factors of a product use independent copies of the draws, so any
polynomial in expectations, such as a variance, becomes one term with exactly the right mean. Terms of a sum
share their copies, so that noise which is common to both sides cancels.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import cast

from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.model import Draw, Iterate, Past
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation, SquaredNorm, unwrapped
from sgdcheck.language.operators import At, Expectation, Gradient, Sum, Trace
from sgdcheck.language.terms import (
    ONE,
    Add,
    Entry,
    Mul,
    Negative,
    Power,
    Quotient,
    Relation,
    Symbol,
    Term,
    Transpose,
    constant_value,
)
from sgdcheck.language.traversal import rebuild
from sgdcheck.numerics.montecarlo.derivatives import derivative
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.expectations import as_ratio, is_exact
from sgdcheck.numerics.montecarlo.nodes import Redrawn

MAX_POWER = 4


class NotPolynomial(Unsupported):
    """An expectation that must be sampled stands under a root, in a denominator, or the like."""


@dataclass(frozen=True)
class Plan:
    """A relation as `gap = 0` or `gap <= 0`, with `gap = left - right`, over symbols for the means of `parts`.

    Vectors and matrices are compared along `directions`. If `pathwise`, no expectation is sampled, and the
    relation is checked on each outcome.
    """

    is_equation: bool
    gap: Term
    left: Term
    right: Term
    parts: dict[Symbol, Term]
    directions: tuple[Symbol, ...]
    pathwise: bool

    @property
    def tested(self) -> list[Symbol]:
        return [symbol for symbol in self.parts if symbol in self.gap.free_symbols]


def plan_for(relation: Relation) -> Plan | None:
    """None if there is nothing to sample."""
    sides = smaller_and_larger(relation)
    is_equation, shape = relation.operator == "=", relation.left.shape
    before = None if shape.rows is None else Symbol("<u>", "real", type(shape)(shape.rows))
    after = None if shape.columns is None else Symbol("<v>", "real", type(shape)(shape.columns))
    after = after if is_equation else before
    directions = tuple(dict.fromkeys(symbol for symbol in (before, after) if symbol is not None))
    left, right = (_along(side, before, after) for side in sides)
    parts: dict[Symbol, Term] = {}
    try:
        (left, copies), (right, more) = (_estimator(side, 0, eager=is_exact(relation)) for side in (left, right))
    except NotPolynomial:
        left, right = _split(left, parts), _split(right, parts)
        return Plan(is_equation, left - right, left, right, parts, directions, pathwise=False)
    if not (left.is_random or right.is_random):
        return None
    gap, left, right = (_named_part(term, parts) for term in (left - right, left, right))
    return Plan(is_equation, gap, left, right, parts, directions, pathwise=not (copies or more))


def by_tower(relation: Relation) -> Relation | None:
    """What E[X | T] = h(T) implies without any conditioning: E[wX] = E[w h(T)] for the weight w = |T|^2."""
    sides = [side for side in map(unwrapped, (relation.left, relation.right)) if isinstance(side, Term)]
    means = [side for side in sides if isinstance(side, Expectation) and side.is_random]
    given = [item for item in means[0].given if isinstance(item, Term)] if means else []
    if not means or len(given) < len(means[0].given):
        return None
    weights: list[Term] = [SquaredNorm(term) for term in given if term.sort in ("real", "integer")]
    weight = reduce(Add, weights) if weights else ONE

    def weighted(side: Term) -> Term | None:
        if isinstance(side, Expectation) and side.given == means[0].given:
            return Expectation(weight * side.body)
        return Expectation(weight * side) if _is_function_of(side, given) else None

    left, right = map(weighted, sides)
    return None if left is None or right is None else Relation(left, relation.operator, right)


def _is_function_of(node: Node, given: list[Term]) -> bool:
    if node in given or not node.is_random:
        return True
    if isinstance(node, Draw | Iterate | Expectation) or any(set(node.binds) & set(t.free_symbols) for t in given):
        return False
    parts = [node.meaning] if isinstance(node, Notation) else node.children
    return all(_is_function_of(part, given) for part in parts)


def _named_part(term: Term, parts: dict[Symbol, Term]) -> Term:
    symbol = Symbol(f"<mean {len(parts)}>", "real", term.shape)
    parts[symbol] = term
    return symbol


def _split(term: Term, parts: dict[Symbol, Term]) -> Term:
    """The term with a symbol for each largest subterm that has an estimator."""
    if is_exact(term):
        return term
    try:
        return _named_part(_estimator(term, 0, eager=False)[0], parts)
    except NotPolynomial:
        if isinstance(term, Notation) and not isinstance(term, Named):
            return _split(term.meaning, parts)
        if isinstance(term, Named):
            return Named(term.name, _split(term.value, parts), requires=term.requires)
        if isinstance(term, Expectation) and (ratio := as_ratio(term)) is not None:
            return _split(ratio, parts)
        if term.binds or isinstance(term, Expectation) or not all(map(_is_term_or_exact, term.children)):
            raise
        return rebuild(term, lambda child: _split(child, parts) if isinstance(child, Term) else child)


def _is_term_or_exact(node: Node) -> bool:
    return isinstance(node, Term) or is_exact(node)


def _estimator(term: Term, copy: int, eager: bool) -> tuple[Term, int]:
    """A term with the same mean, which uses the copies from `copy` on; and the first copy that it leaves unused.

    Expectations that the instance gives exactly stay as they are, unless we are `eager` to sample something.
    """
    if not eager and is_exact(term):
        return term, copy
    estimated, unused = _linear_estimator(term, copy, eager)
    if unused == copy and not eager:
        raise NotPolynomial(f"the expectations in {term} can neither be computed exactly nor sampled without bias")
    return (term, copy) if unused == copy else (estimated, unused)


def _linear_estimator(term: Term, copy: int, eager: bool) -> tuple[Term, int]:
    match term:
        case Expectation(body, given):
            if (ratio := as_ratio(term)) is not None:
                return _estimator(ratio, copy, eager)
            inner, unused = _estimator(body, copy + 1, eager=False)
            return Redrawn(inner, cast("tuple[Term | Past, ...]", given), copy), unused
        case Named(name, value, requires=requires) if requires:
            inner, unused = _estimator(value, copy, eager)
            return Named(name, inner, requires=requires), unused
        case Notation():
            return _estimator(term.meaning, copy, eager)
        case Gradient(variable, body, argument):
            return _estimator(At(variable, derivative(body, variable), argument), copy, eager)
        case Add(left, right):
            (left, unused), (right, more) = _estimator(left, copy, eager), _estimator(right, copy, eager)
            return Add(left, right), max(unused, more)
        case Mul(left, right):
            left, unused = _estimator(left, copy, eager)
            right, unused = _estimator(right, unused, eager and unused == copy)
            return Mul(left, right), unused
        case Power(base, exponent) if not eager and (power := constant_value(exponent)) in range(1, MAX_POWER + 1):
            return _estimator(reduce(Mul, [base] * int(power or 1)), copy, eager)
        case Negative() | Transpose() | Trace() | Entry() | Quotient() | Sum() | At():
            return _through_operand(term, copy, eager)
    return term, copy


def _through_operand(term: Term, copy: int, eager: bool) -> tuple[Term, int]:
    """For a term that is linear in one of its fields."""
    place = next(n for n, name in enumerate(term.field_names) if name in ("operand", "numerator", "body"))
    fields = list(term.values())
    operand, fields[place] = fields[place], None
    others = (node for field in fields for node in (field if isinstance(field, tuple) else (field,)))
    if not all(is_exact(node) for node in others if isinstance(node, Node)):
        return term, copy
    fields[place], unused = _estimator(operand, copy, eager)
    return type(term)(*fields), unused


def _along(term: Term, before: Symbol | None, after: Symbol | None) -> Term:
    """u' term v, with the vectors taken as far inside as is easy: no sample then needs a whole matrix."""
    if before is None or after is None:
        return before.T * term if before is not None else term if after is None else term * after
    match term:
        case Named(name, value, requires=requires):
            return Named(name, _along(value, before, after), requires=requires)
        case Notation():
            return _along(term.meaning, before, after)
        case Add(left, right):
            return _along(left, before, after) + _along(right, before, after)
        case Negative(operand):
            return -_along(operand, before, after)
        case Expectation(body, given):
            return Expectation(_along(body, before, after), given)
        case Sum(index, low, high, body, where):
            return Sum(index, low, high, _along(body, before, after), where)
        case Mul(left, right) if left.is_scalar:
            return left * _along(right, before, after)
        case Mul(left, Transpose(right)) if left.shape.is_vector:
            return (before.T * left) * (after.T * right)
    return before.T * (term * after)
