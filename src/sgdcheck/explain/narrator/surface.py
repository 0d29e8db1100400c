"""A term as the page shows it: a name is a leaf, whatever it stands for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial, reduce
from types import UnionType
from typing import NamedTuple, TypeAlias, TypeVar

from sgdcheck.language.model import Apply, Declared, Draw, Image, Iterate, Member
from sgdcheck.language.notation import Covariance, Inner, Named, Series, SquaredNorm, Variance
from sgdcheck.language.operators import At, Expectation, Limit, Mapping, Repeated, Sum, Trace
from sgdcheck.language.primitives import Call, Lambda
from sgdcheck.language.terms import (
    Add,
    Entry,
    Identity,
    Mul,
    Negative,
    Number,
    Power,
    Quotient,
    Symbol,
    Term,
    Transpose,
    Zero,
    constant_value,
)
from sgdcheck.language.traversal import rebuild, substitute

T = TypeVar("T", bound=Term)
Bound: TypeAlias = frozenset[Symbol]
Binder: TypeAlias = Repeated | Series | Limit
NOTHING: Bound = frozenset()

_ARITHMETIC = (Add, Negative, Mul, Quotient, Power, Call)
_LINEAR = (Add, Negative, Mul, Transpose, Inner, Trace, Sum, Entry)


def operands(term: Term) -> tuple[Term, ...]:
    """The subterms that are printed, apart from subscripts, limits and what is given."""
    match term:
        case Named() | Apply():
            return term.arguments
        case Mapping():
            return (term.argument,)
        case Repeated() | Series() | Limit() | Expectation():
            return (term.body,)
        case Entry() | Variance():
            return (term.operand,)
        case Covariance():
            return (term.left, term.right)
        case At():
            return (term.body, term.argument)
        case Symbol() | Declared() | Image() | Identity() | Lambda():
            return ()
    return tuple(child for child in term.children if isinstance(child, Term))


def with_operand(term: Term, old: Term, new: Term) -> Term:
    if isinstance(term, Named):  # its value has the argument in it too
        return substitute(term, {old: new})
    return rebuild(term, lambda child: new if child is old else child)


@lru_cache(maxsize=2**13)
def shown(term: Term) -> tuple[Term, ...]:
    """The term and all that is printed inside it, with repeats. How many they are is its size."""
    return (term, *(inner for operand in operands(term) for inner in shown(operand)))


def shows(kind: type | UnionType, *terms: Term) -> bool:
    return any(isinstance(inner, kind) for term in terms for inner in shown(term))


def shown_of(kind: type[T], *terms: Term) -> list[T]:
    return list(dict.fromkeys(inner for term in terms for inner in shown(term) if isinstance(inner, kind)))


def is_plain(term: Term, bound: Bound = NOTHING) -> bool:
    """Whether it is a coefficient, such as η²L/2: arithmetic on fixed scalars that no sum above it binds."""
    return _is_arithmetic(term) and bound.isdisjoint(term.free_symbols)


@lru_cache(maxsize=2**13)
def _is_arithmetic(term: Term) -> bool:
    if not term.is_scalar or term.is_random or term.sort not in ("real", "integer"):
        return False
    if isinstance(term, Named):
        return _is_arithmetic(term.value)
    if isinstance(term, _ARITHMETIC):
        return all(map(_is_arithmetic, operands(term)))
    return isinstance(term, Symbol | Number | Member)


def factors(term: Term) -> list[Term]:
    return [*factors(term.left), *factors(term.right)] if isinstance(term, Mul) else [term]


def product(terms: Collection[Term]) -> Term:
    return reduce(Mul, terms)


def summands(term: Term) -> list[Term]:
    """What is added up, with the signs and the coefficients left off."""
    match term:
        case Add(left, right) if not is_plain(term):
            return [*summands(left), *summands(right)]
        case Negative(inner):
            return summands(inner)
        case Mul(scale, inner) if is_plain(scale) and not is_plain(inner):
            return summands(inner)
        case Mul(inner, scale) | Quotient(inner, scale) if is_plain(scale) and not is_plain(inner):
            return summands(inner)
    return [term]


def with_constants_first(term: Term, bound: Bound = NOTHING) -> Term:
    """Σᵢ aᵢ (M/N) as (M/N) Σᵢ aᵢ. Nothing is multiplied out, so that one can see where each factor came from."""
    match term:
        case Add() | Negative():
            return rebuild(term, lambda part: with_constants_first(part, bound) if isinstance(part, Term) else part)
        case Mul():
            row = [inner for factor in factors(term) for inner in factors(with_constants_first(factor, bound))]
            return product(sorted(row, key=lambda factor: not is_plain(factor, bound)))
        case Sum(index, body=body):
            row = factors(with_constants_first(body, bound | {index}))
            constants = [factor for factor in row[:-1] if is_plain(factor, bound | {index})]
            return product([*constants, with_operand(term, body, product(row[len(constants) :]))])
    return term


class Place(NamedTuple):
    """A subterm, with what stands above it."""

    term: Term
    binders: tuple[Binder, ...] = ()
    averaged: bool = False  # whether it is inside an expectation
    linear: bool = True  # whether the way up to that expectation, or else to the top, is linear

    @property
    def bound(self) -> Bound:
        return frozenset(binder.index for binder in self.binders)

    def at(self, operand: Term) -> Place:
        term = self.term
        binders = (*self.binders, term) if isinstance(term, Binder) else self.binders
        if isinstance(term, Expectation):
            return Place(operand, binders, True, True)
        is_linear = isinstance(term, _LINEAR) or (isinstance(term, Quotient) and operand is term.numerator)
        return Place(operand, binders, self.averaged, self.linear and is_linear and operands(term).count(operand) == 1)


Put: TypeAlias = Callable[[Term], Term]


def places(place: Place, put: Put = lambda new: new) -> Iterator[tuple[Place, Put]]:
    """Each subterm from the outside in, and each run of a product's factors, with how to put another in its place."""
    term = place.term
    yield place, put
    if isinstance(term, Mul) and len(row := factors(term)) > 2:
        for length in range(len(row) - 1, 0, -1):
            for start in range(len(row) - length + 1):
                splice = partial(_spliced, put, row[:start], row[start + length :])
                if length == 1:
                    yield from places(place.at(row[start])._replace(linear=place.linear), splice)
                elif not (run := product(row[start : start + length])).fault:
                    yield place._replace(term=run), splice
        return
    for operand in dict.fromkeys(operands(term)):
        yield from places(place.at(operand), partial(_put_operand, put, term, operand))


def _spliced(put: Put, before: list[Term], after: list[Term], new: Term) -> Term:
    return put(product([*before, *factors(new), *after]))


def _put_operand(put: Put, term: Term, old: Term, new: Term) -> Term:
    return put(with_operand(term, old, new))


def rewritten(place: Place, rule: Callable[[Place], Term | None], kept: Collection[Term] = ()) -> Term:
    """With the rule applied to each outermost subterm that it fits, except inside those that are `kept`."""
    term = place.term
    if term in kept:
        return term
    if (new := rule(place)) is not None and not new.fault:
        return new
    for operand in dict.fromkeys(operands(term)):
        if (changed := rewritten(place.at(operand), rule, kept)) is not operand:
            term = with_operand(term, operand, changed)
    return term


class Mark(NamedTuple):
    """A name or a sign that catches the eye. Terms with the same marks differ only in their arrangement."""

    name: str
    indices: tuple[Term | None, ...] = ()  # None for one that a sum binds
    is_drawn: bool = False


SUM, DRAWN, MEAN = "∑", "∈", "𝔼"


@lru_cache(maxsize=2**13)
def marks(term: Term, bound: Bound = NOTHING) -> tuple[Mark, ...]:
    """Those of the coefficients are left out."""
    if is_plain(term, bound) or isinstance(term, Identity | Zero):
        return ()
    inside = bound | set(term.binds) if isinstance(term, Binder) else bound
    below = tuple(mark for operand in operands(term) for mark in marks(operand, inside))
    match term:
        case SquaredNorm(operand):
            return below + marks(operand, bound)
        case Power(_, exponent) if (times := constant_value(exponent)) in (2, 3, 4):
            return below * int(times or 0)
        case Add() | Negative() | Mul() | Quotient() | Transpose() | Inner() | Trace():
            return below
        case Symbol():
            return () if term in bound else (Mark(term.name),)
        case Named() | Member() | Draw() | Apply() | Iterate() | Image():
            return _marks_of_name(term, bound) + below
        case Sum():
            return (Mark(SUM), *([Mark(DRAWN)] if is_drawn(term) else []), *below)
        case Expectation():
            return (Mark(MEAN), *([Mark("|")] if term.given else []), *below)
        case Mapping(_, Named() | Apply() as body):
            return (Mark(type(term).__name__), *_marks_of_name(body, bound), *below)
    return (Mark(term.primitive.name if isinstance(term, Call) else type(term).__name__), *below)


def _marks_of_name(term: Named | Member | Draw | Apply | Iterate | Image, bound: Bound) -> tuple[Mark, ...]:
    if isinstance(term, Image):
        name, indices = term.permutation.slot.name, (term.position,)
    else:
        name = term.name if isinstance(term, Named) else term.slot.name
        indices = (term.time,) if isinstance(term, Iterate) else term.indices  # type: ignore[assignment]
    fixed = tuple(None if index.is_random or bound & set(index.free_symbols) else index for index in indices)
    drawn = (mark for index in indices if index.is_random for mark in marks(index, bound))
    return (Mark(name, fixed, term.is_random and not isinstance(term, Iterate)), *drawn)


def names(term: Term, bound: Bound = NOTHING) -> frozenset[str]:
    return frozenset(mark.name for mark in marks(term, bound))


@lru_cache(maxsize=2**13)
def looks(term: Term) -> Counter[str]:
    """Its marks, whatever their indices."""
    return Counter(mark.name for mark in marks(term))


def is_inverse(term: Term) -> bool:
    return isinstance(term, Power) and not term.is_scalar and constant_value(term.exponent) == -1


def is_drawn(total: Sum) -> bool:
    """Whether it runs over a random set."""
    return total.where is not None and total.where.is_random
