"""The classical theorems that a proof may cite, and what each definition says.

Nothing here is proved by the kernel. Whatever a proof uses of it by name shows in `cites`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from sgdcheck.kernel.axioms.eigenvalues import for_eigenvalue
from sgdcheck.kernel.normal_form.background import CURVATURE_ORDER
from sgdcheck.kernel.normal_form.forms import Unsupported
from sgdcheck.language.conditions import conditions
from sgdcheck.language.model import Apply
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Inner, Series, SquaredNorm
from sgdcheck.language.operators import At, Expectation, Gradient, Limit, OperatorInverse, SpectralNorm
from sgdcheck.language.primitives import Call
from sgdcheck.language.propositions import (
    Converges,
    ForAll,
    InClass,
    Invertible,
    InvertibleOperator,
    Not,
    conjuncts,
    quantify,
)
from sgdcheck.language.terms import ZERO, Identity, Proposition, Relation, Shape, Symbol, Term
from sgdcheck.language.traversal import find, fresh, substitute

Implied = tuple[Proposition, str | None]
"""A proposition, and the theorem that gives it; None if it only spells out a definition."""

GRADIENT_INEQUALITY = "a differentiable convex function lies above its tangents"
DESCENT_LEMMA = "the descent lemma"
COCOERCIVITY = "co-coercivity of the gradient of a smooth convex function"
EXCHANGE = "the gradient of an expectation is the expectation of the gradient, where that is dominated"
INJECTIVE = "an injective linear map of a finite-dimensional space to itself is invertible"
SPECTRAL_THEOREM = "the spectral theorem"

CONVEX_CLASSES = ("convex", "strongly convex")


def consequences(hypotheses: Sequence[Proposition]) -> list[Implied]:
    found: list[Implied] = []
    classes = [(each[:2], each[2]) for each in map(_opened, hypotheses) if isinstance(each[2], InClass)]
    for hypothesis in hypotheses:
        found += _implied_by(hypothesis, tuple(other for prefix, other in classes if prefix == _opened(hypothesis)[:2]))
    return list(dict.fromkeys(found))


def _opened(proposition: Proposition) -> tuple[tuple[Symbol, ...], tuple[Proposition, ...], Proposition]:
    if isinstance(proposition, ForAll):
        return proposition.variables, proposition.premises, proposition.body
    return (), (), proposition


@lru_cache(maxsize=2**10)
def _implied_by(hypothesis: Proposition, alongside: tuple[InClass, ...]) -> list[Implied]:
    variables, premises, body = _opened(hypothesis)
    return [(quantify(variables, premises, each), cites) for each, cites in _implied(body, alongside)]


def _implied(proposition: Proposition, alongside: tuple[InClass, ...]) -> Iterator[Implied]:
    match proposition:
        case Relation(left, operator, right) if not left.is_scalar and operator not in ("=", "!="):
            gap = right - left if "<" in operator else left - right
            yield gap.equals(gap.T), None
            if "=" not in operator:
                yield from _positive_definite(gap)
        case Invertible(matrix):
            identity = Identity(matrix.shape.sizes[0])
            yield (matrix * matrix**-1).equals(identity), None
            yield (matrix**-1 * matrix).equals(identity), None
        case InvertibleOperator(variable, body):
            value = fresh(variable, variable, body)
            inverse = OperatorInverse(variable, body, value)
            yield ForAll((value,), (), At(variable, body, inverse).equals(value)), None
            yield ForAll((value,), (), OperatorInverse(variable, body, At(variable, body, value)).equals(value)), None
        case InClass():
            yield from _class_inequalities(proposition, alongside)


def _positive_definite(matrix: Term) -> Iterator[Implied]:
    u = fresh(Symbol("u", "real", Shape(matrix.shape.rows)), matrix)
    yield ForAll((u,), (SquaredNorm(u) > 0,), u.T * matrix * u > 0), None
    yield Invertible(matrix), INJECTIVE
    yield from ((inverse_law, INJECTIVE) for inverse_law, _ in _implied(Invertible(matrix), ()))


def _class_inequalities(member: InClass, alongside: tuple[InClass, ...]) -> Iterator[Implied]:
    others = [each for each in alongside if _is_same_function(member, each)]
    u = fresh(Symbol("u", "real", member.variable.shape), member.variable, member, *others)
    v = fresh(u, u, member.variable, member, *others)
    f_u, f_v = (substitute(member.body, {member.variable: point}) for point in (u, v))
    g_u, g_v = (Gradient(member.variable, member.body, point) for point in (u, v))
    excess, step, change = f_v - f_u - Inner(g_u, v - u), SquaredNorm(v - u), SquaredNorm(g_v - g_u)

    def always(relation: Proposition, *premises: Proposition) -> Proposition:
        return ForAll((u, v), premises, relation)

    if member.function_class in CONVEX_CLASSES:
        yield always(excess >= (member.constant or ZERO) / 2 * step), GRADIENT_INEQUALITY
    if member.function_class != "smooth":
        return
    L = member.constant or ZERO
    yield L >= 0, None
    yield always(change <= L**2 * step), None
    yield always(excess <= L / 2 * step), DESCENT_LEMMA
    yield always(excess >= -L / 2 * step), DESCENT_LEMMA
    for mu in [other.constant or ZERO for other in others if other.function_class in CONVEX_CLASSES]:
        yield mu <= L, CURVATURE_ORDER
        yield always(L * excess >= change / 2, mu >= 0), COCOERCIVITY
        if mu is not ZERO:  # the line above, for f - (mu / 2)|.|^2
            shifted = SquaredNorm(g_v - g_u - mu * (v - u))
            yield always((L - mu) * (excess - mu / 2 * step) >= shifted / 2), COCOERCIVITY


def _is_same_function(first: InClass, second: InClass) -> bool:
    if first.variable.shape is not second.variable.shape:
        return False
    point = fresh(first.variable, first.body, second.body)
    return substitute(first.body, {first.variable: point}) is substitute(second.body, {second.variable: point})


def exchanges_gradient(*roots: Node) -> bool:
    """Whether an expectation of a function is differentiated, which the normal form does under the E."""
    calls = (
        (g.variable, call)
        for g in find(Gradient, *roots)
        for mean in find(Expectation, g.body)
        for call in (*find(Apply, mean), *find(Call, mean))
    )
    return any(variable in call.free_symbols for variable, call in calls)


Implication = tuple[str, list[Proposition], list[Proposition]]
"""A name, what must be proved, and what follows."""


def _monotone_convergence(limit: Limit, bound: Term, start: Term = ZERO) -> Implication:
    n = fresh(limit.index, limit, bound, start)
    now, then = (substitute(limit.body, {limit.index: time}) for time in (n, n + 1))
    premises: list[Proposition] = [ForAll((n,), (n >= start,), each) for each in (now <= then, now <= bound)]
    return "monotone convergence in the PSD order", premises, [Converges(limit)]


def _p_series(series: Series, scale: Term, power: Term, shift: Term = ZERO + 1) -> Implication:
    """The terms are scale / (k + shift)**power."""
    k = fresh(series.index, series, scale, power, shift)
    term = substitute(series.body, {series.index: k})
    premises: list[Proposition] = [scale.differs_from(0), series.low + shift > 0]
    premises.append(ForAll((k,), (k >= series.low,), term.equals(scale / (k + shift) ** power)))
    converges = Converges(series.meaning)
    return (
        "the p-series test",
        premises,
        [ForAll((), (power > 1,), converges), ForAll((), (power <= 1,), Not(converges))],
    )


def _ratio_test(series: Series, ratio: Term) -> Implication:
    """Each term's squared norm is at most `ratio` times that of the term before."""
    k = fresh(series.index, series, ratio)
    now, then = (SquaredNorm(substitute(series.body, {series.index: time})) for time in (k, k + 1))
    shrinks = ForAll((k,), (k >= series.low,), then <= ratio * now)
    return "the ratio test", [ratio < 1, shrinks], [Converges(series.meaning)]


def _injective(invertible: InvertibleOperator) -> Implication:
    """A linear map of a space of vectors or matrices to itself, which takes only 0 to 0."""
    variable, body = invertible.variable, invertible.body
    if variable.kind != "real" or body.shape is not variable.shape:
        raise Unsupported(f"{body} does not map the space of {variable} to itself")
    u = fresh(variable, variable, body)
    v = fresh(variable, variable, body, u)
    c = fresh(Symbol("c", "real"), variable, body, u, v)
    at_u, at_v, at_both = (At(variable, body, point) for point in (u, v, c * u + v))
    is_linear = ForAll((c, u, v), (), at_both.equals(c * at_u + at_v))
    return INJECTIVE, [is_linear, ForAll((u,), (at_u.equals(0),), u.equals(0))], [invertible]


def _contraction(limit: Limit, ratio: Term, start: Term = ZERO) -> Implication:
    """The ratio test on the series of a sequence's steps."""
    n = fresh(limit.index, limit, ratio, start)
    now, then, after = (substitute(limit.body, {limit.index: time}) for time in (n, n + 1, n + 2))
    shrinks = ForAll((n,), (n >= start,), SquaredNorm(after - then) <= ratio * SquaredNorm(then - now))
    return "the ratio test", [ratio < 1, shrinks], [Converges(limit)]


def _psd_product(left: Term, right: Term) -> Implication:
    return SPECTRAL_THEOREM, [left >= 0, right >= 0, (left * right).equals(right * left)], [left * right >= 0]


def _psd_powers(matrix: Term) -> Implication:
    n = fresh(Symbol("n", "index"), matrix)
    return SPECTRAL_THEOREM, [matrix >= 0], [ForAll((n,), (n >= 0,), matrix**n >= 0)]


def _matrix_root(matrix: Term) -> Implication:
    root = matrix ** Fraction(1, 2)
    return SPECTRAL_THEOREM, [matrix >= 0], [root >= 0, (root * root).equals(matrix)]


def _inverse_root(matrix: Term) -> Implication:
    return SPECTRAL_THEOREM, [matrix >= 0, Invertible(matrix)], [Invertible(matrix ** Fraction(1, 2))]


def _psd_inverse(matrix: Term) -> Implication:
    return SPECTRAL_THEOREM, [matrix >= 0], [matrix**-1 >= 0]


def _spectral_norm(matrix: Term) -> Implication:
    size = SpectralNorm(matrix)
    return SPECTRAL_THEOREM, [], [matrix.T * matrix <= size**2 * Identity(matrix.shape.sizes[1])]


def _symmetric_norm(matrix: Term) -> Implication:
    bound = SpectralNorm(matrix) * Identity(matrix.shape.sizes[0])
    return SPECTRAL_THEOREM, [matrix.equals(matrix.T)], [matrix <= bound, -bound <= matrix]


def _norm_bound(matrix: Term, bound: Term) -> Implication:
    premises: list[Proposition] = [bound >= 0, matrix.T * matrix <= bound**2 * Identity(matrix.shape.sizes[1])]
    return SPECTRAL_THEOREM, premises, [SpectralNorm(matrix) <= bound]


def _eigenvalues(matrix: Term, claim: Relation, known: Proposition) -> Implication:
    """The claim holds if it does for every number of which `known` holds."""
    h = fresh(Symbol("h", "real"), matrix, claim, known)
    facts = conjuncts(known)
    bounds = tuple(for_eigenvalue(fact, matrix, h) for fact in facts)
    for_numbers = ForAll((h,), bounds, for_eigenvalue(claim, matrix, h))
    return SPECTRAL_THEOREM, [matrix.equals(matrix.T), *facts, *conditions(claim, known), for_numbers], [claim]


def _minimiser(variable: Symbol, body: Term, point: Term) -> Implication:
    u = fresh(variable, body, point, variable)
    least = ForAll((u,), (), substitute(body, {variable: point}) <= substitute(body, {variable: u}))
    return (
        "the gradient vanishes at a minimiser",
        [least],
        [Gradient(u, substitute(body, {variable: u}), point).equals(0)],
    )


THEOREMS: dict[str, Callable[..., Implication]] = {
    "monotone convergence": _monotone_convergence,
    "minimiser": _minimiser,
    "p-series": _p_series,
    "ratio test": _ratio_test,
    "contraction": _contraction,
    "injective": _injective,
    "psd product": _psd_product,
    "psd powers": _psd_powers,
    "matrix root": _matrix_root,
    "inverse root": _inverse_root,
    "psd inverse": _psd_inverse,
    "spectral norm": _spectral_norm,
    "symmetric norm": _symmetric_norm,
    "norm bound": _norm_bound,
    "eigenvalues": _eigenvalues,
}
