"""What a link that fails would follow from: the weakest simple hypothesis, such as η ≤ 2/L, or an earlier fault."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sgdcheck.language.claims import Statement
from sgdcheck.language.terms import Proposition, Quotient, Relation, Symbol, constant_value
from sgdcheck.numerics.exact import judge as enumeration
from sgdcheck.numerics.exact.values import Budget, holds
from sgdcheck.numerics.problem.unknowns import unknowns_in
from sgdcheck.prover.prove import briefly, is_consequence

SCREENING_INSTANCES = 12
MOST_EARLIER_FAULTS = 2
_BUDGET = Budget(outcomes=1500, work=3000)


def assuming(statement: Statement, hypotheses: Iterable[Proposition]) -> Statement:
    return replace(statement, assumptions=(*statement.assumptions, *hypotheses))


def weakest(statement: Statement, extra: tuple[Proposition, ...], seed: int) -> tuple[Proposition, ...]:
    """Those of some further hypotheses that a proof uses, each made as weak as a proof allows."""
    weak = used = _used(statement, extra, seed)
    for number, hypothesis in enumerate(used):
        attempts = ((*weak[:number], weaker, *weak[number + 1 :]) for weaker in _weaker(hypothesis))
        weak = next((attempt for attempt in attempts if _used(statement, attempt, seed)), weak)
    return weak


def _used(statement: Statement, extra: tuple[Proposition, ...], seed: int) -> tuple[Proposition, ...]:
    """They need a witness, since any will give a proof if they contradict the others."""
    stronger = replace(assuming(statement, extra), earlier=())
    exact = enumeration.examine(stronger, seed, instances=SCREENING_INSTANCES, shrink=False)
    uses = () if exact.counterexample or not exact.witness else briefly(stronger).uses
    return tuple(hypothesis for hypothesis in extra if hypothesis in uses)


def _weaker(hypothesis: Proposition) -> Iterator[Proposition]:
    match hypothesis:
        case Relation(Symbol() as step, "<=", Quotient(one, constant)) if constant_value(one) == 1:
            yield step <= 2 / constant
        case Relation(left, ">", zero) if constant_value(zero) == 0:
            yield left >= zero


def earlier_faults(statement: Statement, seed: int) -> dict[str, bool]:
    """The earlier links that fail on a counterexample to this one, each with whether this one follows from it."""
    known = set(unknowns_in(*statement.parts))
    lines = [line for line in statement.earlier if not line.fault and set(unknowns_in(line.conclusion)) <= known]
    instance = enumeration.refuting_instance(statement, seed) if lines else None
    if instance is None:
        return {}
    failing = [line for line in lines if holds(line.conclusion, instance, _BUDGET) is False]
    own = [line for line in failing if set(line.assumptions) <= set(statement.assumptions)][-MOST_EARLIER_FAULTS:]
    return {line.name: line in own and _follows(statement, line) for line in failing}


def _follows(statement: Statement, line: Statement) -> bool:
    """Two links that share a wrong member are one fault, and neither rests on the other."""
    first, second = line.conclusion, statement.conclusion
    if isinstance(first, Relation) and isinstance(second, Relation) and first.right is second.left:
        return False
    return is_consequence(assuming(statement, [first]))
