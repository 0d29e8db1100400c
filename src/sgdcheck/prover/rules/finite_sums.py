"""Methods for a mean of many functions: variance reduction, and workers that draw side by side."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import combinations

from sgdcheck.kernel.interface import (
    COCOERCIVITY,
    DESCENT_LEMMA,
    FOLDED,
    GRADIENT_INEQUALITY,
    Goal,
    Poly,
    Proof,
    atoms_in,
)
from sgdcheck.language.analysis.linear import shifted
from sgdcheck.language.analysis.oracles import present_draws
from sgdcheck.language.claims import Cite, Induction
from sgdcheck.language.model import Apply, Draw, Function, Iterate, Recurrence, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Conditions, Inner, Notation, SquaredNorm
from sgdcheck.language.operators import Expectation, Gradient, Sum
from sgdcheck.language.propositions import ForAll, InClass
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, as_term
from sgdcheck.language.traversal import apply, find, fresh, step_at, substitute
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import ALGEBRA, GUESS, ROUTINE, Effort
from sgdcheck.prover.certificates.matching import opened
from sgdcheck.prover.goals import closed_terms, sides_of
from sgdcheck.prover.hints import follow
from sgdcheck.prover.registry import rule
from sgdcheck.prover.rules.functions import minimisers
from sgdcheck.prover.scripts import Script, Stuck, by_instance, planned, using
from sgdcheck.prover.search import Search

_MEMBER = Symbol("<member>", "index")

Instance = tuple[ForAll, dict[Symbol, Term]]
"""A fact about two points, with values for those."""


def is_about_a_family(goal: Goal) -> bool:
    """Whether it is an inequality on functions fᵢ that all belong to a class."""
    classes = (stated for stated in goal.hypotheses if isinstance(stated, ForAll) and isinstance(stated.body, InClass))
    functions = {call.function for stated in classes for call in find(Apply, stated) if call.indices}
    is_used = any(call.function in functions for call in find(Apply, goal.conclusion))
    return is_used and sides_of(goal.conclusion) is not None


@rule(is_about_a_family, cost=380, needs="sums")
def around_the_minimiser(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """Σᵢ‖∇fᵢ(x) − ∇fᵢ(x*)‖² ≤ 2L Σᵢ(fᵢ(x) − fᵢ(x*)), and the tangents between x and x*, for each x of the goal.

    With those alone the certificate is far smaller than with every inequality between every two points.
    """
    minimiser = next((hint for hint in minimisers(goal) if isinstance(hint, Cite)), None)
    if minimiser is None or not isinstance(least := minimiser.arguments[-1], Term):
        return None
    instances: list[Instance] = []
    for point in _earliest_points(goal, least) if least in goal.conclusion.free_symbols else ():
        instances += _facts_at(goal, COCOERCIVITY, least, point)
        instances += _facts_at(goal, GRADIENT_INEQUALITY, least, point)
        instances += _facts_at(goal, GRADIENT_INEQUALITY, point, least)
    return _from_instances(search, goal, instances, [minimiser])


@rule(is_about_a_family, cost=385, needs="sums")
def member_by_member(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """Σₘ‖∇fₘ(xₘ) − ∇fₘ(x̄)‖² ≤ L² Σₘ‖xₘ − x̄‖², and the descent lemma from a point with a gradient to one without."""
    slopes, values = _written_points(goal)
    instances = [found for pair in combinations(slopes, 2) for found in _facts_at(goal, None, *pair)]
    steps = [(start, end) for start in slopes for end in values if start in values and end not in slopes]
    instances += [found for pair in steps for found in _facts_at(goal, DESCENT_LEMMA, *pair)]
    return _from_instances(search, goal, instances[: budgets.MAX_POINTS_AROUND], [])


def _from_instances(search: Search, goal: Goal, instances: list[Instance], cited: list[Cite]) -> Proof | None:
    def steps(script: Script) -> Proof | None:
        grounds = [stated for stated in goal.hypotheses if not _is_about_all_points(stated)]
        grounds += [given for theorem in cited for given in script.cite(theorem.name, *theorem.arguments)]
        for fact, values in instances:
            summed = _summed(fact, values, is_averaged=not goal.conclusion.is_random)
            grounds += [summed] if script.tries(partial(script.have, summed, by_instance(search, fact, values))) else []
        return script.finish(*grounds, effort=replace(GUESS, sums=0))

    return planned(search, steps)(goal) if instances else None


def _is_about_all_points(stated: Proposition) -> bool:
    return bool(find(InClass, stated)) or any(not variable.is_integer for variable in stated.binds)


def _earliest_points(goal: Goal, least: Term) -> list[Term]:
    """The earliest iterate of each sequence, and the fixed vectors at which a function is taken."""
    iterates = [step for step in closed_terms(goal, find(Iterate, goal.conclusion)) if step.shape is least.shape]
    earliest = [step for step in iterates if replace(step, time=shifted(step.time, -1)) not in iterates]
    slopes, values = _written_points(goal, *(_step_to(step) for step in iterates if step not in earliest))
    fixed = [point for point in (*slopes, *values) if not find(Iterate, point) and point is not least]
    return closed_terms(goal, [*earliest, *fixed])[: budgets.MAX_POINTS_AROUND]


def _step_to(iterate: Iterate) -> Term:
    return step_at(iterate.recurrence, iterate.which, iterate.time)


def _written_points(goal: Goal, *others: Term) -> tuple[list[Term], list[Term]]:
    """Where a gradient is taken, and where a value. One that moves with the function's index has `_MEMBER` for it."""
    slopes: list[Term] = []
    values: list[Term] = []

    def visit(node: Node) -> None:
        match node:
            case Gradient(_, body, point):
                slopes.extend(_at_member(point, call) for call in find(Apply, body)[:1])
            case Apply(arguments=(point,)):
                values.append(_at_member(point, node))
            case Notation():
                visit(node.meaning)
            case Term() | Relation() if not isinstance(node, Iterate):
                for child in node.children:
                    visit(child)

    for root in (goal.conclusion, *others):
        visit(root)
    with_member = goal.assuming(_MEMBER >= 0)
    return closed_terms(with_member, slopes), closed_terms(with_member, values)


def _at_member(point: Term, call: Apply) -> Term:
    return substitute(point, {index: _MEMBER for index in call.indices[:1] if isinstance(index, Symbol)})


def _facts_at(goal: Goal, theorem: str | None, start: Term, end: Term) -> list[Instance]:
    """The first form of a theorem, for each function or family. With no theorem, that the gradient is Lipschitz."""
    found: dict[object, Instance] = {}
    for fact, cited in goal.checker().setting.implied:
        if isinstance(fact, ForAll) and cited == theorem and len(fact.variables) in (2, 3) and find(Function, fact):
            *members, u, v = fact.variables
            if all(index.is_integer for index in members) and u.shape is start.shape is end.shape:
                at = dict(zip((_MEMBER,), members, strict=False))
                values = {u: substitute(start, at), v: substitute(end, at)}
                if not any(_MEMBER in point.free_symbols for point in values.values()):
                    found.setdefault((find(Function, fact)[0], len(members)), (fact, values))
    return list(found.values())


def _summed(fact: ForAll, values: dict[Symbol, Term], is_averaged: bool) -> Proposition:
    if not isinstance(relation := fact.body, Relation):
        raise Stuck
    left, right = apply(relation.left, values), apply(relation.right, values)
    for index in fact.variables[:-2]:
        ends = {own.operator: own.right for own in fact.premises if isinstance(own, Relation) and own.left is index}
        if ends.keys() != {">=", "<="}:
            raise Stuck
        left, right = (Sum(index, ends[">="], ends["<="], side) for side in (left, right))
    if is_averaged and (left.is_random or right.is_random):
        return Relation(Expectation(left), relation.operator, Expectation(right))
    return Relation(left, relation.operator, right)


def _pairs_draws(poly: Poly) -> bool:
    """Whether two draws of an oracle are multiplied under a double sum, where they may or may not be the same."""
    for draft in map(opened, poly.terms):
        draws = {
            inner for atom in draft.atoms for inner in atoms_in(atom) if inner.head == "draw" and inner.node.oracle
        }
        summed = {variable for draw in draws for index in draw.indices(1) for variable in index.free}
        if len(summed) > 1:
            return True
    return False


@rule(lambda goal: find(Expectation, goal.conclusion) and _sums_of_draws(goal), cost=390, needs="sums")
def cross_terms(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """‖Σᵢ gᵢ‖² = Σᵢ‖gᵢ‖² + 2 Σᵢ Σⱼ₌₁ⁱ⁻¹ ⟨gᵢ, gⱼ⟩. In a cross term the draws differ, so one is replaced by its mean."""

    def steps(script: Script) -> Proof | None:
        givens = dict.fromkeys(mean.given for mean in find(Expectation, goal.conclusion))
        for whole in _sums_of_draws(goal)[: budgets.MAX_SUM_RANGES]:
            for given in givens:
                _take_apart(script, whole, given)
        return script.closed_by(search.at(replace(effort, sums=0)))

    return planned(search, steps)(goal) if _pairs_draws(search.certifier(goal).poly) else None


def _sums_of_draws(goal: Goal) -> list[Sum]:
    """Those that are written, or failing that, the sum of all that the workers draw in the last step."""
    steps = [_step_to(iterate) for iterate in closed_terms(goal, find(Iterate, goal.conclusion)) if iterate.is_random]
    sums = closed_terms(goal, find(Sum, goal.conclusion, *steps))
    draws = {whole: [draw for draw in _oracle_draws(whole.body) if whole.index in draw.free_symbols] for whole in sums}
    written = [whole for whole in sums if draws[whole] and whole.where is None and whole.shape.columns is None]
    return written or [replace(whole, body=draws[whole][0]) for whole in sums if draws[whole]]


def _oracle_draws(term: Term) -> list[Draw]:
    return [draw for source in find(Source, term) if source.oracle for draw in present_draws(term, source)]


def _take_apart(script: Script, whole: Sum, given: Conditions) -> None:
    i, j = whole.index, script.index("j")
    cross = Sum(j, whole.low, i - 1, Inner(whole.body, substitute(whole.body, {i: j})))
    left, right = SquaredNorm(whole), Sum(i, whole.low, whole.high, SquaredNorm(whole.body) + 2 * cross)

    def averaged(inner: Script) -> Proof | None:
        return inner.closed_by(by_instance(inner.search, inner.show(left.equals(right), effort=ALGEBRA), {}))

    script.plan(Expectation(left, given).equals(Expectation(right, given)), averaged)


@rule(Iterate, cost=950, needs="inductions")
def drift(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """‖xₜ − x₀‖² ≤ t Σₛ‖xₛ − xₛ₋₁‖², for a bound on how far a sequence has moved, or its members apart."""
    iterates = closed_terms(goal, find(Iterate, goal.conclusion))
    if len(iterates) != 1 or sides_of(goal.conclusion) is None or find(Apply, goal.conclusion):
        return None
    recurrence, which, first = iterates[0].recurrence, iterates[0].which, iterates[0].recurrence.first
    start, others = recurrence.starts[which][0], set(goal.conclusion.free_symbols) - set(recurrence.free_symbols)
    if recurrence.first_step > first + 1 or any(not symbol.is_scalar for symbol in others):
        return None

    def steps(script: Script) -> Proof | None:
        s, n, time = script.index("s"), script.index("n"), iterates[0].time
        change = step_at(recurrence, which, s) - Iterate(recurrence, which, s - 1)
        moved, total = Iterate(recurrence, which, n) - start, Sum(s, as_term(first + 1), n, change)
        unrolled = ForAll((n,), (n >= first,), moved.equals(total))
        script.have(unrolled, using(search, (), lambda step: follow(search, step, ROUTINE, [Induction(n)])))
        moved, total = substitute(moved, {n: time}), replace(total, high=time)
        bound = shifted(time, -first) * replace(total, body=SquaredNorm(change))
        at_the_end = script.have(moved.equals(total), by_instance(search, unrolled, {n: time}))
        squared = script.show(SquaredNorm(moved).equals(SquaredNorm(total)), at_the_end)
        wanted = script.show(SquaredNorm(moved) <= bound, squared, script.show(SquaredNorm(total) <= bound))
        return script.finish(wanted, *(stated for stated in goal.hypotheses if not _is_about_all_points(stated)))

    return planned(search, steps)(goal) if _only_adds(goal, recurrence, which) else None


def _only_adds(goal: Goal, recurrence: Recurrence, which: int) -> bool:
    """Whether each step adds something that does not use the sequence itself."""
    time = fresh(recurrence.time, *goal.parts)
    change = step_at(recurrence, which, time) - Iterate(recurrence, which, time - 1)
    poly = goal.checker(((FOLDED, 0),)).nf.lower(change, frozenset([time]))
    return all(atom.head != "iterate" for atom in atoms_in(poly))
