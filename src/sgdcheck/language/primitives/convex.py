"""Closed convex sets, and functions that need not be differentiable: projections, proximal steps and subgradients.

Each is opaque, and known by the inequality that characterises it.
"""

from __future__ import annotations

from sgdcheck.language.notation import Inner, SquaredNorm
from sgdcheck.language.operators import Gradient, has_corners
from sgdcheck.language.primitives.record import Call, Lambda, Primitive, Signature, Template, nothing, unchanged
from sgdcheck.language.propositions import ForAll, InClass, Not
from sgdcheck.language.terms import ZERO, Add, Negative, Proposition, Relation, Shape, Symbol, Term, TermLike, as_term
from sgdcheck.language.traversal import fresh


def convex_set(name: str, size: TermLike) -> Symbol:
    """Any closed convex set of vectors that is not empty. Its shape is that of the boxes that instances give it."""
    return Symbol(name, "convex set", Shape(as_term(size), as_term(2)))


def project(point: Term, onto: Term) -> Term:
    """The nearest point of a convex set."""
    return PROJECTION(onto, point)


def membership(point: Term, region: Term) -> Proposition:
    """It is an event, so that it can be the premise of "for all u in X"."""
    return Not(DISTANCE(region, point) > 0)


def as_membership(claim: Proposition) -> tuple[Term, Term] | None:
    """The point and the set."""
    match claim:
        case Not(Relation(Call(primitive, (region, point)), ">", zero)) if primitive is DISTANCE and zero is ZERO:
            return point, region
    return None


def subgradient_inequality(slope: Term, function: Lambda, point: Term) -> Proposition:
    """That `slope` is a subgradient of the function at the point."""
    y = fresh(Symbol("y", "real", function.variable.shape), slope, function, point)
    return ForAll((y,), (), function(y) >= function(point) + Inner(slope, y - point))


def as_subgradient(claim: Proposition) -> tuple[Term, Lambda, Term] | None:
    """The arguments of `subgradient_inequality`, if it made the claim, perhaps under further quantifiers."""
    match claim:
        case ForAll(variables, _, Relation(value, ">=", Add(at_point, Inner(slope, Add(y, Negative(point)))))):
            if isinstance(y, Symbol) and y in variables and y not in (*slope.free_symbols, *point.free_symbols):
                function = Lambda(y, value)
                return (slope, function, point) if function(point) is at_point else None
    return None


def slope_of(variable: Symbol, body: Term, point: Term) -> Term:
    """The gradient, or one of the subgradients if the function may have a corner."""
    if has_corners(body, variable):
        return SUBGRADIENT(Lambda(variable, body), point)
    return Gradient(variable, body, point)


def _is_convex(function: Lambda) -> Proposition:
    return InClass(function.variable, function.body, "convex")


def _projection_facts(region: Term, x: Term) -> list[Proposition]:
    y, nearest = fresh(Symbol("y", "real", x.shape), region, x), PROJECTION(region, x)
    return [membership(nearest, region), ForAll((y,), (membership(y, region),), Inner(x - nearest, y - nearest) <= 0)]


def _distance_facts(region: Term, x: Term) -> list[Proposition]:
    y, share = fresh(Symbol("y", "real", x.shape), region, x), fresh(Symbol("c"), region, x)
    between = (membership(y, region), share >= 0, share <= 1)
    return [
        DISTANCE(region, x) >= 0,
        (DISTANCE(region, x) ** 2).equals(SquaredNorm(x - PROJECTION(region, x))),
        ForAll((y, share), between, DISTANCE(region, x + share * (y - x)) <= (1 - share) * DISTANCE(region, x)),
    ]


def _prox_facts(function: Lambda, step: Term, x: Term) -> list[Proposition]:
    y, p = fresh(Symbol("y", "real", x.shape), function, step, x), PROX(function, step, x)
    return [ForAll((y,), (), step * function(y) >= step * function(p) + Inner(x - p, y - p))]


PROJECTION: Primitive = Primitive(
    name="projection",
    signature=Signature(("convex set", "vector"), "vector"),
    written=Template((), latex=r"\Pi_{#1}\left(#2\right)", text="Π_#1(#2)", is_fenced=False),
    sympy=None,
    domain=nothing,
    definition=None,
    facts=_projection_facts,
    theorem="the projection theorem",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=unchanged,
)

DISTANCE: Primitive = Primitive(
    name="distance",
    signature=Signature(("convex set", "vector"), "scalar"),
    written=Template((), latex=r"\operatorname{dist}\left(#2, #1\right)", text="dist(#2, #1)", is_fenced=False),
    sympy=None,
    domain=nothing,
    definition=None,
    facts=_distance_facts,
    theorem="the distance to a convex set is convex",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=unchanged,
)

PROX: Primitive = Primitive(
    name="prox",
    signature=Signature(("function", "scalar", "vector"), "vector"),
    written=Template(
        (), latex=r"\operatorname{prox}_{#1, #2}\left(#3\right)", text="prox_{#1, #2}(#3)", is_fenced=False
    ),
    sympy=None,
    domain=lambda function, step, x: [_is_convex(function), step > 0],
    definition=None,
    facts=_prox_facts,
    theorem="the optimality condition of a proximal step",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=lambda function, step, x: [function, step**2 + 1, x],
)

SUBGRADIENT: Primitive = Primitive(
    name="subgradient",
    signature=Signature(("function", "vector"), "vector"),
    written=Template((), latex=r"\tilde\nabla #1\left(#2\right)", text="∇̃#1(#2)", is_fenced=False),
    sympy=None,
    domain=lambda function, x: [_is_convex(function)],
    definition=None,
    facts=lambda function, x: [subgradient_inequality(SUBGRADIENT(function, x), function, x)],
    theorem="a convex function has a subgradient at every point",
    derivative=None,
    analytic=False,
    curvature=None,
    sample=unchanged,
)
