"""The mathematical vocabulary of a derivation written in Python."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from sgdcheck.language.claims import Cite, Have, Hints, Induction, as_hints
from sgdcheck.language.declare import Callee
from sgdcheck.language.laws import PopulationLaw, Subset
from sgdcheck.language.model import Draw, Family, Past, Range
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Covariance, Inner, Norm, Probability, Series, Variance
from sgdcheck.language.operators import Expectation, Gradient, Indicator, Limit, Product, SpectralNorm, Sum, Trace
from sgdcheck.language.primitives.convex import membership
from sgdcheck.language.primitives.elementary import ABS, BINOMIAL, MAX, MIN, SQRT
from sgdcheck.language.primitives.exponential import EXP, LOG
from sgdcheck.language.propositions import All, Converges, In, InClass, Not, quantify
from sgdcheck.language.terms import ONE, Identity, Proposition, Symbol, Term, TermLike, as_term, as_terms
from sgdcheck.language.traversal import fresh, substitute

Given: TypeAlias = "Term | Proposition | Past | Sequence[Term | Proposition | Past]"


def _given(given: Given) -> tuple[Term | Proposition | Past, ...]:
    return tuple(given) if isinstance(given, Sequence) else (given,)


def E(term: TermLike, given: Given = ()) -> Term:
    """The expectation, given the values of terms, events, or `past(t)`."""
    return Expectation(as_term(term), _given(given))


def Var(term: Term, given: Given = ()) -> Term:
    """The variance of a scalar, or E|X - E X|^2 for a vector."""
    return Variance(term, _given(given))


def Cov(left: Term, right: Term | None = None, given: Given = ()) -> Term:
    return Covariance(left, left if right is None else right, _given(given))


def all_of(*parts: Proposition) -> Proposition:
    return parts[0] if len(parts) == 1 else All(parts)


def Pr(*events: Proposition, given: Given = ()) -> Term:
    """The probability that all the events happen."""
    return Probability(all_of(*events), _given(given))


def indicator(*events: Proposition) -> Term:
    return Indicator(all_of(*events))


def is_in(element: TermLike, subset: Draw | Symbol) -> Proposition:
    """An integer is in a random subset, or a vector is in a convex set."""
    return In(as_term(element), subset) if isinstance(subset, Draw) else membership(as_term(element), subset)


def past(time: TermLike) -> Past:
    """Everything that is drawn before the draws of this time."""
    return Past(as_term(time))


def law_of(draw: Draw) -> Any:
    """The law of one draw of a family."""
    return substitute(draw.source.law, dict(zip(draw.source.binds, draw.indices, strict=False)))


def total(term: TermLike, index: Symbol, *limits: TermLike, where: Proposition | None = None) -> Term:
    """A sum: `total(x[i], i, 1, N)`, or `total(x[i], i, S)` over a random subset."""
    if len(limits) == 2:
        low, high = as_terms(limits)
        return Sum(index, low, high, as_term(term), where)
    if len(limits) != 1 or not isinstance(limits[0], Draw) or not isinstance(law_of(limits[0]), PopulationLaw):
        raise TypeError("total takes a term, an index, and either two limits or a subset")
    inside = In(index, limits[0])
    event = inside if where is None else All((inside, where))
    return Sum(index, ONE, law_of(limits[0]).population, as_term(term), event)


def mean(values: Any, over: Draw | TermLike | None = None) -> Term:
    """The mean of `values[i]`: over a whole family, over 1..n, or over a random subset."""
    i = fresh(Symbol("i", "index"), values[1], *([] if over is None else [as_term(over)]))
    if isinstance(over, Draw) and isinstance(law_of(over), Subset):
        return 1 / as_term(law_of(over).size) * total(values[i], i, over)
    if over is None:
        declared = values if isinstance(values, Family) else getattr(values, "source", None)
        if declared is None or declared.ranges[0].low is not ONE or declared.ranges[0].high is None:
            raise TypeError("mean needs `over`, unless it is of a family indexed by 1..N")
        over = declared.ranges[0].high
    return 1 / as_term(over) * total(values[i], i, 1, over)


def product(term: Term, index: Symbol, low: TermLike, high: TermLike, *, descending: bool = False) -> Term:
    """An ordered product. If `descending`, the highest index stands on the left."""
    return Product(index, as_term(low), as_term(high), term, descending)


def series(term: Term, index: Symbol, low: TermLike = 0) -> Term:
    return Series(index, as_term(low), term)


def limit(term: Term, index: Symbol) -> Term:
    return Limit(index, term)


def converges(term: Term) -> Proposition:
    """Of a `series` or a `limit`."""
    while not isinstance(term, Limit) and hasattr(term, "meaning"):
        term = term.meaning
    if not isinstance(term, Limit):
        raise TypeError(f"{term} is not a series or a limit")
    return Converges(term)


def diverges(term: Term) -> Proposition:
    return Not(converges(term))


def identity(size: TermLike) -> Term:
    return Identity(as_term(size))


def tr(matrix: Term) -> Term:
    return Trace(matrix)


def inner(left: TermLike, right: TermLike) -> Term:
    return Inner(as_term(left), as_term(right))


def norm(term: Term, weight: Term | None = None) -> Term:
    """Euclidean for a vector and spectral for a matrix. `norm(x, H)**2` is x'Hx."""
    return SpectralNorm(term) if len(term.shape.sizes) == 2 and weight is None else Norm(term, weight)


def sqrt(term: TermLike) -> Term:
    """The nonnegative root of a scalar or of each entry of a vector, or the PSD root of a matrix."""
    operand = as_term(term)
    return operand ** Fraction(1, 2) if len(operand.shape.sizes) == 2 else SQRT(operand)


def exp(term: TermLike) -> Term:
    return EXP(term)


def log(term: TermLike) -> Term:
    return LOG(term)


def absolute(term: TermLike) -> Term:
    return ABS(term)


def minimum(left: TermLike, right: TermLike) -> Term:
    return MIN(left, right)


def maximum(left: TermLike, right: TermLike) -> Term:
    return MAX(left, right)


def clip(vector: Term, radius: TermLike) -> Term:
    """The vector, shortened to a positive length `radius` if it is longer."""
    return radius / MAX(radius, Norm(vector)) * vector


def binomial(n: TermLike, k: TermLike) -> Term:
    return BINOMIAL(n, k)


def gradient(term: Term, variable: Symbol, at: Term | None = None) -> Term:
    """The gradient of an explicit expression. For a function, use `f.gradient(x)`."""
    point = variable if at is None else at
    bound = fresh(Symbol("u", "real", variable.shape), term, point)
    return Gradient(bound, substitute(term, {variable: bound}), point)


def for_every(
    variables: Symbol | Range | Sequence[Symbol | Range],
    statement: Proposition,
    where: Proposition | Sequence[Proposition] = (),
) -> Proposition:
    """The statement for all values of some symbols, or for all indices in some `span`s."""
    symbols: list[Symbol] = []
    premises: list[Proposition] = []
    for item in variables if isinstance(variables, Sequence) else (variables,):
        symbols.append(item.index if isinstance(item, Range) else item)
        if isinstance(item, Range):
            premises += [item.index >= item.low, *([] if item.high is None else [item.index <= item.high])]
        elif item.kind == "index":
            premises.append(item >= 0)
    premises += where if isinstance(where, Sequence) else [where]
    return quantify(tuple(symbols), tuple(premises), statement)


def convex(f: Callee, *leading: TermLike) -> Proposition:
    """`f` is convex in its last argument; `leading` are the others, such as a sample."""
    return InClass(*f.as_map(*leading), "convex")


def smooth(f: Callee, constant: TermLike, *leading: TermLike) -> Proposition:
    """The gradient of `f` is Lipschitz with this constant."""
    return InClass(*f.as_map(*leading, avoiding=[as_term(constant)]), "smooth", as_term(constant))


def strongly_convex(f: Callee, constant: TermLike, *leading: TermLike) -> Proposition:
    return InClass(*f.as_map(*leading, avoiding=[as_term(constant)]), "strongly convex", as_term(constant))


def lipschitz(f: Callee, constant: TermLike, *leading: TermLike) -> Proposition:
    return InClass(*f.as_map(*leading, avoiding=[as_term(constant)]), "Lipschitz", as_term(constant))


def lipschitz_hessian(f: Callee, constant: TermLike, *leading: TermLike) -> Proposition:
    """The Hessian of `f` is Lipschitz with this constant, in the operator norm."""
    return InClass(*f.as_map(*leading, avoiding=[as_term(constant)]), "Hessian-Lipschitz", as_term(constant))


def replacing(term: Term, replacements: dict[Any, TermLike]) -> Term:
    """The term with others put for some symbols, in the definitions that it uses too."""
    return substitute(term, {old: as_term(new) for old, new in replacements.items()})


def induction(variable: Symbol, start: TermLike | None = None) -> Induction:
    """Hint: prove it by induction on an integer."""
    return Induction(variable, None if start is None else as_term(start))


def have(proposition: Proposition, by: Hints = ()) -> Have:
    """Hint: prove this first. It holds for all values of any index that the claim does not have."""
    return Have(proposition, as_hints(by))


def cite(name: str, *arguments: Node | int) -> Cite:
    """Hint: use a classical theorem. Its hypotheses are proved, and its name is shown in `cites`."""
    return Cite(name, tuple(item if isinstance(item, Node) else as_term(item) for item in arguments))
