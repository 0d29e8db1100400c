"""Where a statement is defined, and whether anything meets its assumptions."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from sgdcheck.kernel.interface import Goal, Unsupported, is_arithmetic, setting_for
from sgdcheck.language.claims import Statement, Use
from sgdcheck.language.conditions import conditions, declared_facts, free_index_facts, range_conditions, stated_facts
from sgdcheck.language.nodes import Fault, Place
from sgdcheck.language.propositions import Converges, ForAll, InvertibleOperator
from sgdcheck.language.terms import ONE, ZERO, Proposition
from sgdcheck.language.traversal import find
from sgdcheck.prover.budgets import ALGEBRA, ROUTINE, SIDE, Effort
from sgdcheck.prover.domain.existence import exists_by_a_lemma
from sgdcheck.prover.hints import follow
from sgdcheck.prover.lemmas import goal_of
from sgdcheck.prover.prove import theorem_of
from sgdcheck.prover.search import Search


def granted(statement: Statement) -> Goal:
    """The hypotheses, without the conditions."""
    parts = statement.parts
    return Goal((), ONE <= ZERO).assuming(*statement.assumptions, *stated_facts(*parts), *free_index_facts(*parts))


def contradict(hypotheses: tuple[Proposition, ...]) -> bool:
    return setting_for(tuple(filter(is_arithmetic, hypotheses))).nf.reals.is_inconsistent()


def out_of_range(statement: Statement) -> Fault | None:
    """A term that lies outside its family's range whenever it is evaluated."""
    base = granted(statement).assuming(*declared_facts(*statement.parts)).hypotheses
    wanted = [pair for pair in range_conditions(statement.conclusion) if pair[0] not in base]
    entered = {condition: _entered(condition) for condition, _ in wanted}
    everything = (*base, *entered, *(premise for premises in entered.values() for premise in premises))
    if not wanted or not contradict(everything) or contradict(base):
        return None
    for condition, subterm in wanted:
        if contradict((*base, condition, *entered[condition])) and not contradict(base + entered[condition]):
            needed = condition.body if isinstance(condition, ForAll) else condition
            return Fault(subterm, f"it lies outside the range of its family, which needs {needed}", Place("", 0))
    return None


def _entered(condition: Proposition) -> tuple[Proposition, ...]:
    """That the sum which a condition comes from has a term. Its index becomes a free symbol."""
    return condition.premises if isinstance(condition, ForAll) and condition.variables else ()


def added(*parts: Proposition) -> tuple[Proposition, ...]:
    """The hypotheses that the kernel gets and the author did not state, but for the signs of free indices."""
    stated = stated_facts(*parts)
    return (*conditions(*parts), *(fact for fact in declared_facts(*parts) if fact not in stated))


def open_conditions(statement: Statement) -> tuple[Proposition, ...]:
    """What it takes for the statement to be defined, less what its assumptions imply."""
    goal = granted(statement)
    uses = [hint for hint in statement.hints if isinstance(hint, Use)]
    lemmas = tuple(hint for hint in uses if isinstance(hint.lemma.conclusion, Converges))
    left: list[Proposition] = []
    for condition in sorted(added(*statement.parts), key=lambda fact: not is_arithmetic(fact)):
        wanted = goal.assuming(*left).showing(condition)
        if not (exists_by_a_lemma(wanted, statement) or _follows(wanted, lemmas)):
            left.append(condition)
    return tuple(left)


def _follows(goal: Goal, lemmas: tuple[Use, ...]) -> bool:
    condition = goal.conclusion
    if is_arithmetic(condition):
        return _is_provable(Goal(tuple(filter(is_arithmetic, goal.hypotheses)), condition), ALGEBRA)
    if find(Converges, condition):  # the search finds no convergence by itself
        return _is_provable(goal, ALGEBRA, lemmas)
    return _is_provable(goal, ALGEBRA if find(InvertibleOperator, condition) else ROUTINE)


@lru_cache(maxsize=2**12)
def _is_provable(goal: Goal, effort: Effort, lemmas: tuple[Use, ...] = ()) -> bool:
    """Neighbouring statements have the same conditions."""
    return follow(Search(theorem_of), goal, effort, lemmas) is not None


def contradiction(statement: Statement) -> str | None:
    """Why nothing can meet the assumptions, if that can be proved."""
    goal = goal_of(statement).showing(ONE <= ZERO)
    search = Search(theorem_of)
    with suppress(Unsupported, RecursionError):
        if not search.solve(goal, SIDE):
            return None
        needed = [hypothesis for hypothesis in goal.hypotheses if hypothesis not in declared_facts(*statement.parts)]
        for hypothesis in list(needed):
            rest = Goal(tuple(other for other in goal.hypotheses if other is not hypothesis), goal.conclusion)
            if Search(theorem_of).solve(rest, SIDE):
                goal = rest
                needed.remove(hypothesis)
        return "these cannot all hold: " + "; ".join(map(str, needed or goal.hypotheses))
    return None
