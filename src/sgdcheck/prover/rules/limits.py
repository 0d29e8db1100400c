"""Ways to pass to a limit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from sgdcheck.kernel.interface import Goal, Proof
from sgdcheck.language.model import Draw, Iterate
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Series
from sgdcheck.language.operators import Expectation, Limit
from sgdcheck.language.propositions import Converges, ForAll
from sgdcheck.language.terms import ONE, ZERO, Power, Quotient, Relation, Symbol, Term, as_term, constant_value
from sgdcheck.language.traversal import find, step_at, substitute, walk
from sgdcheck.prover.budgets import ALGEBRA, ROUTINE, Effort
from sgdcheck.prover.goals import factors_of
from sgdcheck.prover.registry import rule
from sgdcheck.prover.search import Reduction, Search, first_proof

Passage = tuple[Relation, tuple[tuple[Symbol, Limit, int], ...], Term]
"""The arguments of the kernel's `limit` rule."""


@rule(lambda goal: limits_in(goal.conclusion), cost=700, needs="limits")
def passing_to_the_limit(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """lim aₙ ≤ c follows from aₙ ≤ c. Or a limit meets an equation, as s = Σ qᵏ meets s = 1 + qs."""
    if proof := by_finite_terms(search, goal, ALGEBRA):
        return proof
    fewer = replace(effort, limits=effort.limits - 1)
    if fewer.limits:
        known, for_all_terms = Reduction(goal), search.at(replace(ROUTINE, inductions=1))
        for passage in [*from_hypotheses(goal), *geometric_equations(goal), *fixed_points(goal)]:
            known = known.then(search.reduce(known.goal, "limit", passage, for_all_terms))
        if known.goal != goal and (proof := known.closed_by(search.at(fewer))):
            return proof
    return by_finite_terms(search, goal, replace(fewer, level=min(fewer.level, 2)))


def by_finite_terms(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    passages = from_finite_terms(goal)
    return first_proof(search.by(goal, "limit", passage, search.at(ROUTINE), search.at(effort)) for passage in passages)


def limits_in(*roots: Node) -> dict[Term, Limit]:
    """The limits and series that depend on no variable bound outside them, outermost first."""
    free = {symbol for root in roots for symbol in root.free_symbols}
    limits: dict[Term, Limit] = {}
    for node in walk(*roots):
        if isinstance(node, Series | Limit) and free.issuperset(node.free_symbols):
            limit = node.meaning if isinstance(node, Series) else node
            if isinstance(limit, Limit) and limit not in limits.values():
                limits[node] = limit
    return limits


def _stand_in(term: Term, number: int) -> Symbol:
    return Symbol(f"p_{{{number}}}", "real", term.shape)


def from_finite_terms(goal: Goal) -> Iterator[Passage]:
    """The conclusion, with each limit replaced by its terms; one side may be a step ahead."""
    claim = goal.conclusion
    if isinstance(claim, Converges):  # by way of a formula for it
        for formula in goal.hypotheses:
            if (
                isinstance(formula, Relation)
                and formula.operator == "="
                and claim.limit in limits_in(formula.left).values()
            ):
                yield from from_finite_terms(goal.showing(formula))
    if not isinstance(claim, Relation) or claim.operator not in ("=", "<=", ">=") or not limits_in(claim):
        return
    sides: list[Term] = []
    places: list[list[tuple[Symbol, Limit]]] = []
    for side in (claim.left, claim.right):
        symbols = {node: _stand_in(node, len(places) * 10 + n) for n, node in enumerate(limits_in(side))}
        sides.append(substitute(side, symbols))
        places.append([(symbols[node], limit) for node, limit in limits_in(side).items()])
        places[-1] = [(symbol, limit) for symbol, limit in places[-1] if symbol in sides[-1].free_symbols]
    template = Relation(sides[0], claim.operator, sides[1])
    lows = [node.low for node in limits_in(claim) if isinstance(node, Series)]
    times = [symbol for symbol in claim.free_symbols if symbol.kind == "index" and claim.operator != "="]
    if claim.operator == "=" and not all(places):
        return  # the terms of a sequence seldom equal its limit
    is_symmetry = claim.right is claim.left.T
    offsets = [(0, 0), (1, 0), (0, 1)] if all(places) and claim.operator == "=" and not is_symmetry else [(0, 0)]
    if not {limit for _, limit in places[0]}.isdisjoint(limit for _, limit in places[1]) and claim.operator == "=":
        offsets = offsets[1:] + offsets[:1]  # a fixed point is the limit of a step
    for start, (left, right) in product(dict.fromkeys([*times[:1], *(lows[:1] or [ZERO])]), offsets):
        at = [
            (symbol, limit, offset)
            for side, offset in zip(places, (left, right), strict=True)
            for symbol, limit in side
        ]
        yield template, tuple(at), start


def from_hypotheses(goal: Goal) -> Iterator[Passage]:
    """A hypothesis about the terms of a sequence, for all times, says the same of the conclusion's limit."""
    for limit, hypothesis in product(limits_in(goal.conclusion).values(), goal.hypotheses):
        if not (isinstance(hypothesis, ForAll) and isinstance(claim := hypothesis.body, Relation)):
            continue
        for time in [variable for variable in hypothesis.variables if variable.is_integer]:
            shifts = {0: time, 1: time + 1, -1: time - 1, 2: time + 2, -2: time - 2}
            terms = {offset: substitute(limit.body, {limit.index: at}) for offset, at in shifts.items()}
            template = substitute(claim, {term: _stand_in(term, offset + 2) for offset, term in terms.items()})
            places = [(_stand_in(term, offset + 2), limit, offset) for offset, term in terms.items()]
            used = tuple(place for place in places if place[0] in template.free_symbols)
            if used and set(hypothesis.variables).isdisjoint(template.free_symbols):
                yield template, used, as_term(2)


def geometric_equations(goal: Goal) -> Iterator[Passage]:
    """A series whose next term is A × term × B is its first term plus A × itself × B, and such a limit is that."""
    for series, limit in limits_in(goal.conclusion).items():
        if isinstance(series, Series) and (sides := ratios(series)):
            following, present = _stand_in(series, 1), _stand_in(series, 0)
            first = substitute(series.body, {series.index: series.low})
            template = following.equals(first + sides[0] * present * sides[1])
            yield template, ((following, limit, 1), (present, limit, 0)), series.low
        elif isinstance(series, Limit) and (sides := ratios(series)):
            following, present = _stand_in(series, 1), _stand_in(series, 0)
            yield following.equals(sides[0] * present * sides[1]), ((following, limit, 1), (present, limit, 0)), ZERO


def fixed_points(goal: Goal) -> Iterator[Passage]:
    """The limit of a recursion, or of its mean, is left as it is by the step."""
    for limit in limits_in(goal.conclusion).values():
        is_mean = isinstance(limit.body, Expectation) and not limit.body.given
        iterate = limit.body.body if isinstance(limit.body, Expectation) and is_mean else limit.body
        if isinstance(iterate, Iterate) and iterate.time is limit.index:
            following, present = _stand_in(limit, 1), _stand_in(limit, 0)
            last = Iterate(iterate.recurrence, iterate.which, limit.index - 1)
            step = substitute(step_at(iterate.recurrence, iterate.which, limit.index), {last: present})
            if is_mean:  # a guess, which holds if the step is affine and its draws are fresh
                step = Expectation(substitute(step, {draw: Draw(draw.source, draw.which) for draw in find(Draw, step)}))
            if limit.index not in step.free_symbols and not step.fault:
                places = ((following, limit, 1), (present, limit, 0))
                yield following.equals(step), places, as_term(iterate.recurrence.first_step)


def ratios(series: Series | Limit) -> Sequence[Term] | None:
    """A and B, if each term is A × the one before × B."""
    sides: list[Term] = [ONE, ONE]
    factors = factors_of(series.body)
    matrices = [factor for factor in factors if not factor.is_scalar]
    for position, factor in enumerate(factors):
        if series.index not in factor.free_symbols:
            continue
        power = factor.denominator if isinstance(factor, Quotient) else factor
        if not isinstance(power, Power) or series.index in power.base.free_symbols:
            return None
        slope = constant_value(
            substitute(power.exponent, {series.index: ONE}) - substitute(power.exponent, {series.index: ZERO})
        )
        if slope is None:
            return None
        is_last = (
            len(matrices) > 1 and not factor.is_scalar and all(later.is_scalar for later in factors[position + 1 :])
        )
        sides[is_last] = sides[is_last] * power.base ** (slope if power is factor else -slope)
    return sides
