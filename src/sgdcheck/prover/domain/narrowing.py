"""Which conditions remove only exceptional points, and which narrow what the author allows.

Exceptional are the zeros of a denominator, singular matrices, the first few values of a size or a time, the range of a
free index, and what a definition states. Every other condition narrows, and so do exceptional ones that together force
an equality.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product

from sgdcheck.kernel.interface import Goal, Unsupported, is_arithmetic
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import asks_for_range, stated_facts, traced_conditions
from sgdcheck.language.model import Apply, Draw, Image, Iterate, Member, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Series
from sgdcheck.language.operators import Expectation, Limit, Repeated
from sgdcheck.language.propositions import Converges, ForAll, In, InClass, Invertible, InvertibleOperator
from sgdcheck.language.terms import Entry, Number, Power, Proposition, Relation, Symbol, Term, as_term
from sgdcheck.language.traversal import find, substitute, walk
from sgdcheck.prover.budgets import ALGEBRA, ROUTINE, SHORT_SEARCH, Effort
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.prover.domain import degeneracy
from sgdcheck.prover.lemmas import in_declarations, new_symbols
from sgdcheck.prover.prove import theorem_of
from sgdcheck.prover.search import Search

Propositions = tuple[Proposition, ...]

LARGE = (1000, 16, 4, 3, 2)
"""A condition removes only the first values of a size if it holds from the greatest of these that is allowed."""

MOST_PLACEMENTS = 200
"""How many values of the free indices are tried for one that lies in every range."""


@dataclass(frozen=True)
class Classified:
    """The conditions that the assumptions do not imply, those of them that narrow, and any equality that they force."""

    conditions: Propositions
    narrowing: Propositions = ()
    consequence: Proposition | None = None


def classify(statement: Statement) -> Classified:
    granted, conditions = domain.granted(statement), domain.open_conditions(statement)
    doubtful = [needed for needed in conditions if not _is_exceptional(needed, statement, granted)]
    placed = _ranges_of_free_indices(doubtful, statement, granted)
    doubtful = [condition for condition in doubtful if condition not in placed]
    known = granted.assuming(*(condition for condition in conditions if condition not in doubtful))
    implied = [condition for condition in doubtful if _follows_with_effort(known, condition)]
    conditions = tuple(condition for condition in conditions if condition not in implied)
    narrowing = tuple(condition for condition in doubtful if condition not in implied)
    squeezed = _squeezed(statement, conditions)
    return Classified(conditions, narrowing or squeezed.narrowing, squeezed.consequence)


def forced(statement: Statement) -> Classified:
    """As `classify`, where only conditions that force an equality count as narrowing."""
    return _squeezed(statement, domain.open_conditions(statement))


def without_narrowing_assumptions(statement: Statement, classified: Classified) -> Statement | None:
    """The statement less the assumptions whose own domains narrow, if the conclusion's does not."""

    def narrows(part: Proposition) -> bool:
        return not set(classified.narrowing).isdisjoint(domain.added(part))

    if not classified.narrowing or narrows(statement.conclusion):
        return None
    return replace(statement, assumptions=tuple(part for part in statement.assumptions if not narrows(part)))


def _follows(known: Goal, claim: Proposition) -> bool:
    if is_arithmetic(claim):
        return _is_provable(Goal(tuple(filter(is_arithmetic, known.hypotheses)), claim), ALGEBRA)
    return _is_provable(known.showing(claim), ROUTINE)


def _follows_with_effort(known: Goal, condition: Proposition) -> bool:
    """The normal form takes a law to be one, so what is known of a draw is no evidence for a condition without it."""
    sources = set(find(Source, condition))
    usable = tuple(hypothesis for hypothesis in known.hypotheses if sources.issuperset(_parametric_sources(hypothesis)))
    return _is_provable(Goal(usable, condition), Effort())


def _parametric_sources(hypothesis: Proposition) -> list[Source]:
    return [source for source in find(Source, hypothesis) if source.law.requirements()]


@lru_cache(maxsize=2**12)
def _is_provable(goal: Goal, effort: Effort) -> bool:
    with suppress(Unsupported, RecursionError):
        return Search(theorem_of, SHORT_SEARCH).solve(goal, effort) is not None
    return False


def _opened(known: Goal, condition: Proposition) -> tuple[Goal, Proposition]:
    """A quantified condition, at new symbols that meet its premises."""
    while isinstance(condition, ForAll):
        names = dict(zip(condition.variables, new_symbols(known, condition), strict=True))
        instance = substitute(ForAll((), condition.premises, condition.body), names)
        known, condition = known.assuming(*instance.premises), instance.body
    return known, condition


def _is_exceptional(condition: Proposition, statement: Statement, granted: Goal) -> bool:
    origins = [origin for asked, origin in traced_conditions(*statement.parts) if asked is condition]
    if origins and all(_is_stated_by(origin, condition, statement) for origin in origins):
        return True
    counts = _counts(statement, granted)
    known, claim = _opened(_at_large(granted, [n for n in counts if n in condition.free_symbols]), condition)
    known = _at_large(known, [member for member in find(Member, claim) if _is_size(member, statement)])

    def holds(fact: Proposition) -> bool:
        return _follows(known, fact)

    match claim:
        case Invertible() | InvertibleOperator() | InClass(function_class="twice differentiable"):
            return True
        case Converges():
            return False
        case Relation(left, "!=") if degeneracy.is_rarely_zero(left, holds):
            return True
        case Relation(left, ">", right) if left.is_scalar and not left.is_integer and holds(left >= right):
            return degeneracy.is_rarely_zero(left, holds) or holds(claim)
    return holds(claim)


def _is_stated_by(origin: Node, condition: Proposition, statement: Statement) -> bool:
    """Whether the author says as much by writing the subterm."""
    match origin:
        case Limit():
            named = [definition.value for definition in find(Named, *statement.parts)]
            equated = [side for part in statement.assumptions for side in _sides_of_equation(part)]
            return any(origin is (term.meaning if isinstance(term, Series) else term) for term in named + equated)
        case Named():  # its `where`; one on integers is a range like any other
            return not _is_about_integers(condition)
        case Expectation(_, given):  # conditioning on an event supposes that it can occur
            return all(item.is_random for item in given if isinstance(item, Proposition))
    return False


def _sides_of_equation(assumption: Proposition) -> tuple[Term, ...]:
    body = assumption.body if isinstance(assumption, ForAll) else assumption
    return (body.left, body.right) if isinstance(body, Relation) and body.operator == "=" else ()


def _is_about_integers(proposition: Proposition) -> bool:
    return all(node.is_integer for node in walk(proposition) if isinstance(node, Symbol | Member))


def _positions(node: Node) -> tuple[Term, ...]:
    """The integers that pick a term from a family or a sequence."""
    match node:
        case Member() | Apply() | Draw() | Named():
            return node.indices
        case Iterate():
            return (node.time,)
        case Entry():
            return node.positions
        case In(position) | Image(_, position):
            return (position,)
    return ()


def _counts(statement: Statement, granted: Goal) -> list[Symbol]:
    """The integers that are sizes or times. Any other may as well be negative."""
    nodes = list(walk(*statement.parts))
    uses = [position for node in nodes for position in _positions(node)]
    uses += [end for node in nodes if isinstance(node, Repeated) for end in (node.low, node.high)]
    uses += [node.exponent for node in nodes if isinstance(node, Power)]
    counting = in_declarations(*statement.parts).union(*(use.free_symbols for use in uses))
    symbols = dict.fromkeys(symbol for part in statement.parts for symbol in part.free_symbols if symbol.is_integer)
    return [symbol for symbol in symbols if symbol in counting or _follows(granted, symbol >= 0)]


def _is_size(member: Member, statement: Statement) -> bool:
    sizes = (size.family for fact in stated_facts(*statement.parts) for size in find(Member, fact))
    return member.is_integer and member.family in sizes


def _at_large(known: Goal, counts: list[Symbol] | list[Member]) -> Goal:
    """With each count past its first few values, where the hypotheses allow that."""
    for count in counts:
        allowed = (count >= start for start in LARGE if not domain.contradict((*known.hypotheses, count >= start)))
        known = known.assuming(*islice(allowed, 1))
    return known


def used_as_indices(statement: Statement) -> set[Symbol]:
    """The indices that are left free, and the declared integers that pick a term and are not sizes."""
    free = {symbol for part in statement.parts for symbol in part.free_symbols}
    positions = {position for node in walk(*statement.parts) for position in _positions(node)}
    declared = {symbol for symbol in free if symbol in positions} - in_declarations(*statement.parts)
    return declared | {symbol for symbol in free if symbol.kind == "index"}


def _free_indices(statement: Statement) -> set[Symbol]:
    """A declared integer counts only if it does nothing but pick terms: `x_N + N` speaks of the size of N."""
    values = _used_as_values(statement.conclusion)
    return {symbol for symbol in used_as_indices(statement) if symbol.kind == "index" or symbol not in values}


@lru_cache(maxsize=2**12)
def _used_as_values(node: Node) -> frozenset[Symbol]:
    if isinstance(node, Symbol):
        return frozenset([node])
    parts = [node.value] if isinstance(node, Named) else set(node.children).difference(_positions(node))
    return frozenset().union(*map(_used_as_values, parts))


def _ranges_of_free_indices(doubtful: list[Proposition], statement: Statement, granted: Goal) -> list[Proposition]:
    """Those that only say where free indices lie, provided that all large sizes leave the indices somewhere to lie."""
    free = _free_indices(statement)
    traced = traced_conditions(*statement.parts)
    asked = [condition for condition, origin in traced if asks_for_range(origin) or isinstance(origin, In)]
    ranges = [fact for fact in doubtful if fact in asked and not fact.is_random and free & set(fact.free_symbols)]
    indices = list(dict.fromkeys(symbol for fact in ranges for symbol in fact.free_symbols if symbol in free))
    if not indices:
        return []
    hypotheses = (*granted.hypotheses, *(fact for fact in domain.open_conditions(statement) if fact in asked))
    wanted = [fact for fact in hypotheses if set(indices) & set(fact.free_symbols) and _is_about_integers(fact)]
    others = Goal(tuple(fact for fact in granted.hypotheses if set(indices).isdisjoint(fact.free_symbols)), ranges[0])
    sizes = [n for n in _counts(statement, granted) if n not in indices and any(n in w.free_symbols for w in wanted)]
    known = _at_large(others, sizes)
    numbers = {int(number.value) + step for number in find(Number, *wanted) for step in (0, 1)}
    values = [*map(as_term, sorted(numbers | {1, 2, 3})), *sizes]
    for placement in islice(product(values, repeat=len(indices)), MOST_PLACEMENTS):
        at = dict(zip(indices, placement, strict=True))
        if all(_follows(known, substitute(fact, at)) for fact in (*wanted, *ranges)):
            return ranges
    return []


def _squeezed(statement: Statement, conditions: Propositions) -> Classified:
    """Whether the conditions make an inequality an equality, or keep a size small."""
    granted = domain.granted(statement)
    ranks = {condition: tuple(degeneracy.room_for_rank(condition)) for condition in conditions}
    narrowed = granted.assuming(*conditions, *(bound for bounds in ranks.values() for bound in bounds))
    if domain.contradict(narrowed.hypotheses):
        return Classified(conditions)
    sizes = [count <= LARGE[0] for count in _counts(statement, granted) if count not in _free_indices(statement)]
    inequalities = (fact for fact in narrowed.hypotheses if is_arithmetic(fact) or fact in conditions)
    for consequence in (*(equality for fact in inequalities for equality in _at_its_edge(fact)), *sizes):
        if _follows(narrowed, consequence) and not _follows(granted, consequence):
            culprits = list(conditions)
            for condition in conditions:
                rest = [part for fact in culprits if fact is not condition for part in (fact, *ranks[fact])]
                if _follows(granted.assuming(*rest), consequence):
                    culprits.remove(condition)
            return Classified(conditions, tuple(culprits), consequence)
    return Classified(conditions)


def _at_its_edge(inequality: Proposition) -> Iterator[Proposition]:
    """That an inequality holds with no room to spare."""
    match inequality:
        case ForAll(variables, premises, body) if variables:
            yield from (ForAll(variables, premises, edge) for edge in _at_its_edge(body))
        case Relation(left, "<=" | ">=", right) if not inequality.is_random:
            yield left.equals(right)
        case Relation(left, "<", right) | Relation(right, ">", left) if left.is_integer and right.is_integer:
            yield (left + 1).equals(right)
