"""Rules for expectations: exact ones over a few draws, and the redrawn terms that estimate the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf

from sgdcheck.language.analysis.degrees import degree
from sgdcheck.language.laws import Normal
from sgdcheck.language.model import Draw, Indexed, Iterate, Past, Recurrence, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation
from sgdcheck.language.operators import Expectation, Indicator, Sum, Trace
from sgdcheck.language.propositions import All
from sgdcheck.language.terms import ONE, Add, Mul, Negative, Proposition, Quotient, Symbol, Term, Transpose
from sgdcheck.numerics.montecarlo.draws import world_of
from sgdcheck.numerics.montecarlo.errors import SharedDraws, Unsupported
from sgdcheck.numerics.montecarlo.nodes import Outcome, Redrawn, outcome_of
from sgdcheck.numerics.montecarlo.repeated import chunk_length, chunks, samples_in, sum_new_axis
from sgdcheck.numerics.montecarlo.samplers import lists_outcomes, sampler_for
from sgdcheck.numerics.montecarlo.scope import CHANCE, Scope, rule
from sgdcheck.numerics.montecarlo.sequences import Trajectory
from sgdcheck.numerics.montecarlo.values import Array, Value, scalar
from sgdcheck.numerics.montecarlo.worlds import AfterPast, ListedWorld, Recording, View, World, sampler_scope

MAX_EXACT_DRAWS = 2


def as_ratio(node: Expectation) -> Term | None:
    """E[X | A] as E[X on A] / Pr(A); None if no event is given."""
    events = tuple(item for item in node.given if isinstance(item, Proposition))
    if not events:
        return None
    others = tuple(item for item in node.given if not isinstance(item, Proposition))
    on_event = Sum(Symbol("<once>", "index"), ONE, ONE, node.body, All(events))
    return Quotient(Expectation(on_event, others), Expectation(Indicator(All(events)), others))


def _random_leaves(node: Node, bound: frozenset[Symbol]) -> Iterator[Draw | None]:
    """The draws of a term, with None for any randomness that is not one fixed member of a source."""
    if not node.is_random or isinstance(node, Indexed):
        return
    if isinstance(node, Draw):
        is_fixed = not any(index.is_random or bound.intersection(index.free_symbols) for index in node.indices)
        yield node if is_fixed and not node.source.oracle and node.sort not in ("set", "permutation") else None
    elif isinstance(node, Iterate | Recurrence | Expectation | Past | Redrawn):
        yield None
    else:
        for part in [node.meaning] if isinstance(node, Notation) else node.children:
            yield from _random_leaves(part, bound.union(node.binds))


@lru_cache(maxsize=4096)
def _few_members(node: Expectation) -> tuple[Outcome, ...] | None:
    """The members of sources that the body depends on, if they are few enough to go through all their outcomes."""
    members: dict[Outcome, None] = {}
    for draw in _random_leaves(node.body, frozenset()):
        if draw is None or not lists_outcomes(draw.source.law):
            return None
        if isinstance(draw.source.law, Normal) and _polynomial_degree(node.body, draw.source) is None:
            return None
        members[outcome_of(draw)] = None
    return tuple(members) if len(members) <= MAX_EXACT_DRAWS else None


@lru_cache(maxsize=4096)
def _polynomial_degree(body: Term, source: Source) -> int | None:
    return None if (bound := degree(body, {source: 1})) == inf else int(bound)


@lru_cache(maxsize=4096)
def _moved_inward(node: Expectation) -> Term | None:
    """The expectation taken inside the body's outermost operation, if that is linear."""
    match node.body:
        case Named(name, value, requires=requires) if not any(condition.is_random for condition in requires):
            return Named(name, Expectation(value), requires=requires)
        case Add(left, right):
            return Add(Expectation(left), Expectation(right))
        case Negative(operand) | Transpose(operand) | Trace(operand):
            return type(node.body)(Expectation(operand))
        case Mul(left, right) if not left.is_random:
            return Mul(left, Expectation(right))
        case Mul(left, right) | Quotient(left, right) if not right.is_random:
            return type(node.body)(Expectation(left), right)
        case Sum(index, low, high, body, where) if not (low.is_random or high.is_random):
            return None if where is not None and where.is_random else Sum(index, low, high, Expectation(body), where)
    return None


@lru_cache(maxsize=4096)
def is_exact(node: Node) -> bool:
    """Whether every expectation in a term can be computed from the instance, with no sampling."""
    if isinstance(node, Notation):
        return is_exact(node.meaning)
    if isinstance(node, Expectation):
        if (ratio := as_ratio(node)) is not None:
            return is_exact(ratio)
        if node.given and node.body.is_random:
            return False
        if _few_members(node) is None:
            return (moved := _moved_inward(node)) is not None and is_exact(moved)
    if isinstance(node, Recurrence) and node.is_random and any(map(_averages_own_past, node.steps)):
        return False
    return all(is_exact(child) for child in node.children)


def _averages_own_past(node: Node) -> bool:
    if isinstance(node, Notation):
        return _averages_own_past(node.meaning)
    return bool(node.looks_back) and (isinstance(node, Expectation) or any(map(_averages_own_past, node.children)))


@rule(Expectation)
def _expectation(node: Expectation, scope: Scope) -> Value:
    if not is_exact(node):
        raise Unsupported(f"{node} stands where it would have to be computed exactly, and it cannot be")
    if (ratio := as_ratio(node)) is not None:
        return scope.value(ratio)
    members = _few_members(node)
    if members is None:
        return scope.value(_moved_inward(node) or node)
    return _average(node.body, members, [], scope)


def _average(
    body: Term, members: Sequence[Outcome], listed: list[tuple[Outcome, Sequence[Array], Array]], scope: Scope
) -> Value:
    """The mean over all outcomes of the members, with those of the `listed` ones fixed."""
    samples = samples_in(body, scope, ignoring=CHANCE)
    if not members:
        return scope.within(ListedWorld(samples, listed)).value(body)
    member = members[0]
    indices = [scope.point(index) for index in member.indices]
    sampler = sampler_for(member.source.law, sampler_scope(member.source, indices, scope))
    support = sampler.support(_polynomial_degree(body, member.source))
    if support is None:
        raise Unsupported(f"the exact mean of {body} is needed, and the sampler of its law lists no outcomes")
    outcomes, weights = support
    total: Value = scalar(0)
    for piece in chunks(len(outcomes), chunk_length(body, CHANCE, samples, scope), scope):
        length = piece.stop - piece.start
        fixed = [*listed, (member, indices, scope.along(outcomes[piece]))]
        terms = _average(body, members[1:], fixed, scope.across({}, length))
        total = total + sum_new_axis(scope.along(weights[piece]) * terms, length, scope)
    return total


@rule(Redrawn)
def _redrawn(node: Redrawn, scope: Scope) -> Value:
    outer = world_of(scope)
    if outer.copies is None:
        raise Unsupported("an expectation stands where it cannot be sampled")
    fresh = outer.copies(node.copy)
    world: World = View(fresh, fresh.samples, outer.copies)
    times = [scope.integer(item.time) for item in node.given if isinstance(item, Past)]
    if times:
        world = AfterPast(outer, world, max(times))
    terms = [item for item in node.given if isinstance(item, Term) and item.is_random]
    return _given_terms(node.body, terms, world, scope) if terms else scope.within(world).value(node.body)


def _given_terms(body: Term, terms: Sequence[Term], fresh: World, scope: Scope) -> Value:
    """The body with some terms held at their values. That is right only if its other draws are independent of them."""
    outer = world_of(scope)
    before, after = Recording(outer, outer.copies), Recording(fresh, outer.copies)
    held: dict[Node, Value] = {}
    for term in terms:
        value = held[term] = scope.within(before).value(term)
        while isinstance(term, Named):
            term = term.value
            held[term] = value
        if isinstance(term, Iterate) and _is_whole_state(term) and scope.is_global(term.recurrence):
            after.trajectories[term.recurrence] = Trajectory(term.recurrence, scope, (scope.integer(term.time), value))
    value = scope.within(after, held).value(body)
    if before.read & after.read:
        raise SharedDraws(f"{body} shares draws with what it is conditioned on, other than through those terms")
    return value


def _is_whole_state(iterate: Iterate) -> bool:
    return [len(starts) for starts in iterate.recurrence.starts] == [1]
