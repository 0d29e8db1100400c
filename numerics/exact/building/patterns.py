"""What the spelling of the constraints suggests: an order for the unknowns, formulas for some, and hidden equations."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sgdcheck.language.analysis.extrema import global_bound
from sgdcheck.language.analysis.linear import shift, shifted
from sgdcheck.language.analysis.relations import is_equation, side_pairs, unquantified
from sgdcheck.language.model import Apply, Family, Function, Iterate, Member, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import unwrapped
from sgdcheck.language.operators import Gradient
from sgdcheck.language.propositions import ForAll, InClass
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import find, fresh, substitute
from sgdcheck.numerics.exact.building.problem import Group, Unknown, is_integer, unknowns_in
from sgdcheck.numerics.exact.building.proposals import Wishes
from sgdcheck.numerics.exact.evaluation.evaluator import unknowns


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
        shares_data = any(not isinstance(used, Symbol) for used in unknowns(bound.value) & unknowns(bound.bound))
        if len(points) == 1 and (shares_data or bound.attained_at):
            variable = fresh(bound.variable, claim, points[0])
            equation = Gradient(variable, substitute(bound.value, {bound.variable: variable}), points[0]).equals(0)
            others = tuple(other for other in claim.variables if other is not bound.variable)
            premises = tuple(premise for premise in claim.premises if bound.variable not in premise.free_symbols)
            stationary.append(ForAll(others, premises, equation) if others else equation)
    return tuple(stationary)


@lru_cache(maxsize=1024)
def wishes_for(function: Function, group: Group) -> Wishes:
    own = [constraint for constraint in group.constraints if function in unknowns(constraint)]
    classes = [body for body in map(unquantified, own) if isinstance(body, InClass) and body.function_class != "smooth"]
    is_driven = any(isinstance(unknown, Source) and unknown.oracle for unknown in group.unknowns)
    minimised = stationary_points(group)
    return Wishes(
        convex=bool(classes),
        strongly=any(claim.function_class == "strongly convex" for claim in classes),
        only_combined=not any(isinstance(unwrapped(claim.body), Apply) for claim in classes),
        bounded_everywhere=is_driven or bool(minimised) or any(map(_is_unbounded, own)),
        alike=any(_is_unbounded(claim) and bool(find(Gradient, claim)) for claim in own),
    )


def _is_unbounded(claim: Proposition) -> bool:
    return isinstance(claim, ForAll) and (any(v.sort == "real" for v in claim.variables) or bool(find(Iterate, claim)))


def _is_real_scalar(unknown: Unknown) -> bool:
    return isinstance(unknown, Symbol) and unknown.is_scalar and unknown.kind == "real"


def _rank(unknown: Unknown, group: Group) -> tuple[int, int]:
    """Data comes first and constants last, since a constant can be fitted to the data and not the other way round."""
    if isinstance(unknown, Source):
        return (6, 0) if unknown.oracle else (1, 0)
    if isinstance(unknown, Function):
        return 4, len(unknown.slot.shape.sizes)
    if is_integer(unknown):
        return 0, int(isinstance(unknown, Family))
    if isinstance(unknown, Family):
        return (2, 0) if unknown.slot.shape.sizes else (5, 0)
    if not _is_real_scalar(unknown):
        return 3, -len(unknown.shape.sizes)
    used = (unknowns_in(constraint) for constraint in group.constraints if unknown in unknowns(constraint))
    about_data = (own for own in used if not all(_is_real_scalar(other) or is_integer(other) for other in own))
    return 7, min((sum(map(_is_real_scalar, own)) for own in about_data), default=len(group.unknowns))


def _precedences(group: Group, integers_last: bool) -> Iterator[tuple[Unknown, Node]]:
    """Pairs of an unknown and something whose unknowns it had better follow."""
    for constraint in group.constraints:
        for own, other in side_pairs(constraint):
            alone = own.family if isinstance(own, Member) else own
            is_movable = isinstance(alone, Symbol | Family) and alone in group.unknowns and alone not in unknowns(other)
            if not is_movable or not isinstance(alone, Symbol | Family):
                continue
            if is_equation(constraint):
                yield alone, other
                break
            is_whole = is_integer(alone) and not integers_last
            if own.is_scalar and not is_whole and not (isinstance(other, Symbol) and isinstance(own, Symbol)):
                is_bound_on_data = isinstance(own, Member) and isinstance(other, Symbol) and _rank(other, group)[1] == 1
                if not is_bound_on_data and not (
                    isinstance(own, Symbol) and isinstance(other, Member) and _has_data(alone, group)
                ):
                    yield alone, other
        for iterate in find(Iterate, constraint):
            for unknown in filter(_is_real_scalar, unknowns_in(constraint)):
                if unknown not in unknowns(iterate):
                    yield unknown, iterate


def _has_data(unknown: Unknown, group: Group) -> bool:
    """Whether a law or a function fixes this constant."""
    own = (constraint for constraint in group.constraints if unknown in unknowns(constraint))
    return any(isinstance(other, Function | Source) for constraint in own for other in unknowns_in(constraint))


@lru_cache(maxsize=1024)
def order_of(group: Group, integers_last: bool, postponed: tuple[Unknown, ...] = ()) -> tuple[Unknown, ...]:
    """Each unknown follows those that its declaration uses. The `postponed` come as late as that allows."""
    preferred: dict[Unknown, list[Unknown]] = {unknown: [] for unknown in group.unknowns}
    for unknown, earlier in _precedences(group, integers_last):
        preferred.get(unknown, []).extend(other for other in unknowns_in(earlier) if other in preferred)

    def rank(unknown: Unknown) -> tuple[int, int]:
        if unknown in postponed:
            return 9, postponed.index(unknown)
        return (8, 0) if integers_last and is_integer(unknown) else _rank(unknown, group)

    waiting = sorted(group.unknowns, key=rank)
    order: list[Unknown] = []
    while waiting:
        ready = [own for own in waiting if not any(other is not own and other in unknowns(own) for other in waiting)]
        pending = [other for other in waiting if other not in postponed]
        best = (own for own in ready if own not in postponed and not any(o in pending for o in preferred[own]))
        order.append(next(best, ready[0]))
        waiting.remove(order[-1])
    return tuple(order)
