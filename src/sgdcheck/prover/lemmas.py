"""Turning a theorem, or a step that a hint asks for, into a hypothesis that holds for all indices."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sgdcheck.kernel.interface import (
    Goal,
    Theorem,
    Unsupported,
    guards_of,
    is_arithmetic,
    lower_proposition,
    setting_for,
)
from sgdcheck.language.analysis.relations import unquantified
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import conditions, declared_facts, free_index_facts
from sgdcheck.language.model import Draw, Indexed, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Limit
from sgdcheck.language.propositions import ForAll, quantify
from sgdcheck.language.terms import Identity, Proposition, Relation, Shape, Symbol, Term
from sgdcheck.language.traversal import fresh, substitute, walk

Values = tuple[tuple[Any, Term], ...]


def goal_of(statement: Statement) -> Goal:
    """A statement is judged where it is defined."""
    parts = statement.parts
    granted = (*declared_facts(*parts), *free_index_facts(*parts), *filter(_says_something, conditions(*parts)))
    return Goal((), statement.conclusion).assuming(*statement.assumptions, *granted)


@lru_cache(maxsize=2**12)
def _says_something(condition: Proposition) -> bool:
    """Most conditions on the indices of a sum follow from its limits, and would only burden each use of a lemma."""
    if isinstance(condition, ForAll) and isinstance(condition.body, ForAll) and not _says_something(condition.body):
        return False
    if not (isinstance(condition, ForAll) and is_arithmetic(condition)) and not _bounds_a_drawn_index(condition):
        return True
    nf = setting_for(()).nf
    try:
        fact = lower_proposition(nf, condition)
    except Unsupported:
        return True
    value, guards = nf.as_affine(fact.poly), guards_of(fact.condition)
    return not (fact.sign == ">=" and value is not None and guards is not None and nf.integers.entails(value, guards))


def _bounds_a_drawn_index(condition: Proposition) -> bool:
    """Such as iₜ ≤ n, which its law may ensure."""
    relation = unquantified(condition)
    return isinstance(relation, Relation) and isinstance(relation.left, Draw) and relation.left.is_integer


def is_premise(proposition: Proposition) -> bool:
    """Whether it can guard a quantifier."""
    return isinstance(proposition, Relation) and proposition.left.is_scalar and not proposition.is_random


def in_declarations(*roots: Node) -> set[Symbol]:
    declarations = (node for node in walk(*roots) if isinstance(node, Indexed | Recurrence | Shape | Identity))
    return {symbol for node in declarations for symbol in node.free_symbols}


def generalised(lemma: Goal, variables: Iterable[Symbol]) -> Proposition:
    """The conclusion for all values of the variables that meet the hypotheses about them."""
    bound = tuple(variables)
    about = [each for each in lemma.hypotheses if not set(bound).isdisjoint(each.free_symbols)]
    return quantify(bound, tuple(filter(is_premise, about)), lemma.conclusion)


def integer_variables(lemma: Goal, kept: Iterable[Symbol] = ()) -> list[Symbol]:
    """The integers that a lemma holds for all values of."""
    fixed = in_declarations(*lemma.parts).union(kept)
    hard = [each for each in lemma.hypotheses if not (is_premise(each) or _is_condition(each, lemma))]
    fixed.update(symbol for each in hard for symbol in each.free_symbols)
    return [symbol for symbol in lemma.conclusion.free_symbols if symbol.is_integer and symbol not in fixed]


def _is_condition(hypothesis: Proposition, lemma: Goal) -> bool:
    return hypothesis in conditions(lemma.conclusion) and (
        isinstance(hypothesis, ForAll) or any(isinstance(node, Limit) for node in walk(hypothesis))
    )


def vector_variables(lemma: Goal, kept: Iterable[Symbol] = ()) -> list[Symbol]:
    """The vectors and matrices that no hypothesis mentions."""
    fixed = in_declarations(*lemma.parts).union(kept, *(each.free_symbols for each in lemma.hypotheses))
    symbols = lemma.conclusion.free_symbols
    return [symbol for symbol in symbols if symbol.kind == "real" and not symbol.is_scalar and symbol not in fixed]


def assumes_of_strangers(lemma: Goal, goal: Goal) -> bool:
    """Whether a lemma assumes something of a vector or matrix that the goal says nothing about."""
    known = {symbol for part in goal.parts for symbol in part.free_symbols}
    restricted = (symbol for each in lemma.hypotheses for symbol in each.free_symbols)
    return any(not symbol.is_scalar and symbol not in known for symbol in restricted)


def for_new_indices(goal: Goal, proposition: Proposition) -> Proposition:
    """For all values, at which it is defined, of the indices that the goal does not have."""
    known = {symbol for part in goal.parts for symbol in part.free_symbols}
    new = [symbol for symbol in proposition.free_symbols if symbol.kind == "index" and symbol not in known]
    return generalised(Goal((*free_index_facts(proposition), *conditions(proposition)), proposition), new)


def new_symbols(goal: Goal, quantified: Proposition) -> list[Symbol]:
    """The symbols that the kernel's `introduce` will put for the variables."""
    symbols: list[Symbol] = []
    for variable in quantified.binds:
        symbols.append(fresh(variable, *goal.hypotheses, quantified, *symbols))
    return symbols


def composed(values: Values, names: dict[Symbol, Symbol], theorem: Theorem) -> Values:
    """First the values, and then the new names."""
    replaced = {old for old, _ in values}
    free = {symbol for part in theorem.goal.parts for symbol in part.free_symbols}
    renamed = [(old, new) for old, new in names.items() if old in free and old not in replaced]
    return (*((old, substitute(new, names)) for old, new in values), *renamed)
