"""The kinds of edit. Each rule is given a site, and yields what might stand there instead."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

from sgdcheck.fixes.sites import Site
from sgdcheck.language.model import Apply, Draw, Iterate, Member
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Covariance, Named, Norm, SquaredNorm, Variance
from sgdcheck.language.operators import Expectation, Product, Repeated, Trace
from sgdcheck.language.primitives import Call, elementary
from sgdcheck.language.terms import (
    ONE,
    ZERO,
    Add,
    Identity,
    Mul,
    Negative,
    Number,
    Operator,
    Power,
    Quotient,
    Relation,
    Symbol,
    Term,
    Transpose,
    Zero,
    as_term,
    constant_value,
)

_INDEX_FIELDS = ("indices", "time", "position", "positions", "low", "high", "element")
_OTHER_OPERATORS: dict[Operator, tuple[Operator, ...]] = {
    "=": ("<=", ">="),
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=", "=", "<"),
    ">=": ("<=", "=", ">"),
    "!=": ("=",),
}


@dataclass(frozen=True)
class Vocabulary:
    """The names that the proposition and its assumptions use, from which a lost factor or a wrong name is taken."""

    names: tuple[Term, ...]
    powers: tuple[Power, ...]

    def at(self, site: Site) -> Iterator[Term]:
        """The names that have a meaning at a site: those whose indices are in scope there."""
        root = [site, *site.ancestors()][-1].node
        scope = {*root.free_symbols, *(symbol for above in site.ancestors() for symbol in above.node.binds)}
        for name in self.names:
            if all(symbol in scope or symbol.kind != "index" for symbol in name.free_symbols):
                yield name


Rule = Callable[[Site, Term, Vocabulary], Iterator[Term]]


def is_name(node: Node) -> bool:
    return isinstance(node, Symbol | Member | Draw | Iterate | Named | Apply) and node.sort in ("real", "integer")


def _in_index(site: Site) -> bool:
    return any(each.field in _INDEX_FIELDS for each in (site, *site.ancestors()))


def _in_exponent(site: Site) -> bool:
    return any(each.field == "exponent" for each in (site, *site.ancestors()))


def _is_value(site: Site) -> bool:
    return not _in_index(site) and not _in_exponent(site)


def _is_side(site: Site) -> bool:
    return isinstance(site.above, Relation) and not isinstance(site.node, Zero) and site.node is not ZERO


def _is_summand(site: Site) -> bool:
    """One of the terms that are added, or a side of a relation."""
    is_part = isinstance(site.above, Add | Negative) and not isinstance(site.node, Add | Negative)
    return (is_part or _is_side(site)) and _is_value(site)


def _factors(term: Term) -> list[Term]:
    return [*_factors(term.left), *_factors(term.right)] if isinstance(term, Mul) else [term]


def _product(factors: list[Term]) -> Term:
    kept = [factor for factor in factors if factor is not ONE]
    return reduce(Mul, kept) if kept else ONE


def _whole_product(site: Site, term: Term) -> list[Term]:
    """The factors of a product that is no part of a longer one; otherwise none."""
    return _factors(term) if isinstance(term, Mul) and not isinstance(site.above, Mul) else []


def _shifted(term: Term, by: int) -> Term:
    if isinstance(term, Add) and (offset := constant_value(term.right)) is not None and offset.denominator == 1:
        term, by = term.left, by + int(offset)
    elif (value := constant_value(term)) is not None:
        return as_term(value + by) if value + by >= 0 else -as_term(-value - by)
    return term if by == 0 else term + by if by > 0 else term - -by


def sign(site: Site, term: Term, _: Vocabulary) -> Iterator[Term]:
    if isinstance(term, Add):
        yield Add(term.left, term.right.operand if isinstance(term.right, Negative) else Negative(term.right))
    if isinstance(term, Negative):
        if not (isinstance(site.above, Add) and site.field == "right"):
            yield term.operand
    elif (_is_summand(site) and (site.field == "left" or _is_side(site))) or site.field == "exponent":
        yield Negative(term)
    if isinstance(term, Add) and isinstance(term.right, Negative) and not isinstance(site.above, Add):
        yield term.right.operand - term.left


def index(site: Site, term: Term, vocabulary: Vocabulary) -> Iterator[Term]:
    """An index, a limit, a size or an exponent that is off by one, or another index in its place."""
    is_whole = isinstance(term, Symbol | Add | Member) and not isinstance(site.above, Add | Negative)
    if term.is_integer and (site.field in _INDEX_FIELDS or is_whole):
        yield from (_shifted(term, by) for by in (-1, 1))
    if site.field in _INDEX_FIELDS and isinstance(term, Symbol | Number):
        if site.field == "low":
            yield from (ONE, ZERO)
        yield from (name for name in vocabulary.at(site) if name.is_integer)


def constant(site: Site, term: Term, vocabulary: Vocabulary) -> Iterator[Term]:
    if isinstance(term, Number) and not _in_index(site):
        value = term.value
        others = (value + 1, value - 1, value * 2, value / 2) if value.denominator == 1 else (value * 2, value / 2, 1)
        if site.field != "exponent":
            kept = (other for other in others if other > 0 and (other == int(other) or value % 1))
            yield from (
                as_term(other)
                for other in kept
                if other != 1 or not (isinstance(site.above, Mul) or site.field == "denominator")
            )
    if isinstance(term, Number) and term.value > 1 and _is_value(site):  # a size, taken from a small case
        yield from (size for size in vocabulary.at(site) if isinstance(size, Symbol) and size.kind == "integer")
    if isinstance(term, Mul) and isinstance(term.left, Number) and not _in_index(site):
        yield term.right
    if isinstance(term, Quotient) and isinstance(term.denominator, Number) and not _in_index(site):
        yield term.numerator
    if isinstance(term, Quotient) and term.is_scalar and _is_value(site):
        yield term.denominator if term.numerator is ONE else Quotient(term.denominator, term.numerator)


def square(site: Site, term: Term, vocabulary: Vocabulary) -> Iterator[Term]:
    """A lost or extra square or root, or a lost exponent that the same base has elsewhere."""
    if site.field != "base":
        yield from (power for power in vocabulary.powers if power.base is term)
    match term:
        case SquaredNorm(operand, weight):
            yield Norm(operand, weight)
        case Norm(operand, weight):
            yield SquaredNorm(operand, weight)
        case Call(elementary.SQRT, (operand,)):
            yield operand
        case Power(base, Number(value)):
            yield base
            yield from (base**other for other in (value + 1, value - 1) if other > 1)
        case Power(base, exponent) if constant_value(exponent) is None:
            yield base ** (2 * exponent)
        case _ if _is_value(site) and site.field != "base" and constant_value(term) is None:
            if not isinstance(term, Mul | Negative | Identity | Zero) and (term.is_scalar or term.shape.is_square):
                yield term**2
    if isinstance(term, Symbol) and site.field == "denominator" and _is_value(site):
        yield elementary.SQRT(term)


def transpose(site: Site, term: Term, _: Vocabulary) -> Iterator[Term]:
    """A lost or extra transpose or inverse."""
    if isinstance(term, Transpose):
        yield term.operand
    elif not term.is_scalar and not isinstance(site.above, Transpose) and not isinstance(term, Identity | Zero):
        if isinstance(site.above, Mul) and not isinstance(term, Mul) or _is_summand(site):
            yield term.T
        if term.shape.is_square and is_name(term) and site.field != "base":
            yield term ** Negative(ONE)
    if isinstance(term, Power) and constant_value(term.exponent) == -1:
        yield term.base
    factors = _whole_product(site, term)
    for k in range(len(factors) - 1):  # the transpose is on the wrong one of two neighbours
        first, second = factors[k : k + 2]
        if isinstance(first, Transpose) != isinstance(second, Transpose):
            moved = [each.operand if isinstance(each, Transpose) else each.T for each in (first, second)]
            if not first.is_scalar and not second.is_scalar:
                yield _product([*factors[:k], *moved, *factors[k + 2 :]])


def expectation(site: Site, term: Term, _: Vocabulary) -> Iterator[Term]:
    """A lost or extra expectation or trace, or a square on the wrong side of an expectation."""
    match term:
        case Expectation(body, given):
            yield body
            if given:
                yield Expectation(body)
            if isinstance(body, Power):
                yield Power(Expectation(body.base, given), body.exponent)
            if isinstance(body, SquaredNorm):
                yield SquaredNorm(Expectation(body.operand, given), body.weight)
        case Power(Expectation(body, given), exponent):
            yield Expectation(Power(body, exponent), given)
        case SquaredNorm(Expectation(body, given), weight):
            yield Expectation(SquaredNorm(body, weight), given)
        case Trace(operand):
            yield operand
        case _ if term.is_random and _is_value(site) and (_is_summand(site) or isinstance(site.above, Mul)):
            if not any(isinstance(above.node, Expectation | Variance | Covariance) for above in site.ancestors()):
                yield Expectation(term)
    if term.shape.is_square and _is_summand(site):
        yield Trace(term)


def factor(site: Site, term: Term, vocabulary: Vocabulary) -> Iterator[Term]:
    """An extra factor, or a lost one: 2, or a fixed scalar or matrix that occurs elsewhere."""
    factors = _whole_product(site, term)
    for k in range(len(factors)):
        yield _product(factors[:k] + factors[k + 1 :])
    if isinstance(term, Quotient):
        yield term.numerator
    if not _is_summand(site) or isinstance(term, Number):
        return
    scalars = [name for name in vocabulary.at(site) if name.is_scalar and isinstance(name, Symbol | Named)]
    for scalar in (as_term(2), *(name for name in scalars if not name.is_random)):
        yield _product([scalar, *_factors(term)])
        yield _product([Quotient(ONE, scalar), *_factors(term)])


def matrix_factor(site: Site, term: Term, vocabulary: Vocabulary) -> Iterator[Term]:
    matrices = [name for name in vocabulary.at(site) if name.shape.is_square]
    if isinstance(term, SquaredNorm):
        yield from (SquaredNorm(term.operand, weight) for weight in (None, *matrices))
    factors = _whole_product(site, term) or ([term] if _is_summand(site) else [])
    if all(each.is_scalar for each in factors):
        if factors and any(above.node.fault for above in site.ancestors()):  # a scalar where a matrix is wanted
            sizes = dict.fromkeys(name.shape.rows for name in vocabulary.names if name.shape.rows is not None)
            yield from (_product([*factors, Identity(size)]) for size in sizes)
        return
    for matrix in matrices:
        for inserted in (matrix, matrix ** Negative(ONE)):
            for k in range(len(factors) + 1):
                if k == len(factors) or not factors[k].is_scalar:
                    yield _product([*factors[:k], inserted, *factors[k:]])


def order(site: Site, term: Term, _: Vocabulary) -> Iterator[Term]:
    if isinstance(term, Product) and not term.is_scalar:
        yield replace(term, descending=not term.descending)
    factors = _whole_product(site, term)
    places = [k for k, each in enumerate(factors) if not each.is_scalar]
    for first, second in pairwise(places):
        swapped = list(factors)
        swapped[first], swapped[second] = factors[second], factors[first]
        yield _product(swapped)


def name(site: Site, term: Term, vocabulary: Vocabulary) -> Iterator[Term]:
    """Another name of the same shape, as x_t for x."""
    if is_name(term) and site.field not in ("indices", "time") and not isinstance(term, Apply):
        for other in vocabulary.at(site):
            if other.shape is term.shape and other.sort == term.sort and not isinstance(other, Apply):
                yield other


def summand(site: Site, term: Term, _: Vocabulary) -> Iterator[Term]:
    """An extra term in a sum."""
    if isinstance(term, Add) and _is_value(site):
        yield term.left
        if not isinstance(term.left, Add):
            yield term.right
    if isinstance(term, Repeated) and term.index not in term.body.free_symbols:
        yield term.body


def other_relations(relation: Relation) -> Iterator[Relation]:
    for operator in _OTHER_OPERATORS[relation.operator]:
        yield Relation(relation.left, operator, relation.right)


RULES: dict[str, Rule] = {
    "sign": sign,
    "index": index,
    "constant": constant,
    "square": square,
    "order": order,
    "transpose": transpose,
    "expectation": expectation,
    "factor": factor,
    "name": name,
    "matrix factor": matrix_factor,
    "term": summand,
}
