"""What follows from a hypothesis by itself: by a definition, or by a classical theorem that shows in `cites`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from sgdcheck.kernel.normal_form.background import CURVATURE_ORDER
from sgdcheck.language.model import Apply
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Inner, SquaredNorm
from sgdcheck.language.operators import At, Expectation, Gradient, OperatorInverse
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.convex import slope_of
from sgdcheck.language.propositions import ForAll, InClass, Invertible, InvertibleOperator, quantify
from sgdcheck.language.terms import ZERO, Identity, Proposition, Relation, Shape, Symbol, Term
from sgdcheck.language.traversal import find, fresh, substitute

Implied = tuple[Proposition, str | None]
"""A proposition, and the theorem that gives it; None if it only spells out a definition."""

GRADIENT_INEQUALITY = "a differentiable convex function lies above its tangents"
DESCENT_LEMMA = "the descent lemma"
COCOERCIVITY = "co-coercivity of the gradient of a smooth convex function"
EXCHANGE = "the gradient of an expectation is the expectation of the gradient, where that is dominated"
INJECTIVE = "an injective linear map of a finite-dimensional space to itself is invertible"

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
    g_u, g_v = (slope_of(member.variable, member.body, point) for point in (u, v))
    excess, step, change = f_v - f_u - Inner(g_u, v - u), SquaredNorm(v - u), SquaredNorm(g_v - g_u)

    def always(relation: Proposition, *premises: Proposition) -> Proposition:
        return ForAll((u, v), premises, relation)

    if member.function_class in CONVEX_CLASSES:
        yield always(excess >= (member.constant or ZERO) / 2 * step), GRADIENT_INEQUALITY
    if member.function_class in ("Lipschitz", "Hessian-Lipschitz"):
        yield (member.constant or ZERO) >= 0, None
    if member.function_class == "Hessian-Lipschitz":
        yield InClass(member.variable, member.body, "twice differentiable"), None
    if member.function_class == "Lipschitz":
        yield always((f_v - f_u) ** 2 <= (member.constant or ZERO) ** 2 * step), None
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
