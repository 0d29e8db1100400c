"""What the constraints suggest: formulas for some families, hidden equations, and kinds of function."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from sgdcheck.language.analysis.extrema import global_bound
from sgdcheck.language.analysis.linear import shift, shifted
from sgdcheck.language.analysis.relations import is_equation, side_pairs, unquantified
from sgdcheck.language.model import Apply, Family, Function, Iterate, Member, Source
from sgdcheck.language.notation import unwrapped
from sgdcheck.language.operators import Gradient
from sgdcheck.language.primitives.convex import slope_of
from sgdcheck.language.propositions import ForAll, InClass
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import find, fresh, substitute
from sgdcheck.numerics.exact.building.proposals import Wishes
from sgdcheck.numerics.problem.groups import Group
from sgdcheck.numerics.problem.unknowns import dependencies


@dataclass(frozen=True)
class Rule:
    """An assumption that gives every member of a family from the index `first` on."""

    assumption: Proposition
    formula: Term
    first: int


@lru_cache(maxsize=1024)
def rules_of(group: Group) -> dict[Family, Rule]:
    rules: dict[Family, Rule] = {}
    for assumption in filter(is_equation, group.constraints):
        for own, other in side_pairs(assumption):
            if isinstance(own, Member) and own.family not in rules and (rule := _as_rule(assumption, own, other)):
                rules[own.family] = rule
                break
    return rules


def _as_rule(assumption: Proposition, own: Member, other: Term) -> Rule | None:
    """From "for t = c..: x_{t + k} = a term in earlier members"."""
    if not isinstance(assumption, ForAll) or len(assumption.variables) != 1 or len(assumption.premises) != 1:
        return None
    (time,), (premise,), family = assumption.variables, assumption.premises, own.family
    is_floor = isinstance(premise, Relation) and premise.left is time and premise.operator == ">="
    low = constant_value(premise.right) if isinstance(premise, Relation) and is_floor else None
    if low is None or other.is_random or [span.high for span in family.ranges] != [None] or family.slot.kind != "real":
        return None
    ahead = shift(own.indices[0], time)
    earlier = [shift(used.indices[0], time) for used in find(Member, other) if used.family is family]
    if ahead is None or any(offset is None or offset >= ahead for offset in earlier):
        return None
    return Rule(assumption, substitute(other, {time: shifted(family.binds[0], -ahead)}), int(low) + ahead)


@lru_cache(maxsize=1024)
def stationary_points(group: Group) -> tuple[Proposition, ...]:
    """From "F(u) >= F(v) for all u": the gradient of F vanishes at v. Chance alone would never meet that."""
    equations = [pair for constraint in group.constraints if is_equation(constraint) for pair in side_pairs(constraint)]
    names = {own: other for own, other in equations if isinstance(own, Symbol) and own.is_scalar}
    stationary = []
    for claim in group.constraints:
        if not isinstance(claim, ForAll) or (bound := global_bound(claim)) is None:
            continue
        bound = bound._replace(bound=substitute(bound.bound, names))
        points = [point for point in bound.points if point not in bound.value.free_symbols]
        shares_data = any(
            not isinstance(used, Symbol) for used in dependencies(bound.value) & dependencies(bound.bound)
        )
        if len(points) == 1 and (shares_data or bound.attained_at):
            variable = fresh(bound.variable, claim, points[0])
            equation = slope_of(variable, substitute(bound.value, {bound.variable: variable}), points[0]).equals(0)
            if equation.fault:
                continue
            others = tuple(other for other in claim.variables if other is not bound.variable)
            premises = tuple(premise for premise in claim.premises if bound.variable not in premise.free_symbols)
            stationary.append(ForAll(others, premises, equation) if others else equation)
    return tuple(stationary)


@lru_cache(maxsize=1024)
def wishes_for(function: Function, group: Group) -> Wishes:
    own = [constraint for constraint in group.constraints if function in dependencies(constraint)]
    classes = [body for body in map(unquantified, own) if isinstance(body, InClass) and "convex" in body.function_class]
    names = {body.function_class for body in map(unquantified, own) if isinstance(body, InClass)}
    has_hessian = not names.isdisjoint(("twice differentiable", "Hessian-Lipschitz"))
    is_driven = any(isinstance(unknown, Source) and unknown.oracle for unknown in group.unknowns)
    minimised = stationary_points(group)
    return Wishes(
        convex=bool(classes),
        strongly=any(claim.function_class == "strongly convex" for claim in classes),
        only_combined=not any(isinstance(unwrapped(claim.body), Apply) for claim in classes),
        bounded_everywhere=is_driven or bool(minimised) or any(map(_is_unbounded, own)),
        alike=any(_is_unbounded(claim) and bool(find(Gradient, claim)) for claim in own),
        order=1 if not function.differentiable else 3 if has_hessian else 2,
        lipschitz="Lipschitz" in names,
    )


def _is_unbounded(claim: Proposition) -> bool:
    return isinstance(claim, ForAll) and (any(v.sort == "real" for v in claim.variables) or bool(find(Iterate, claim)))
