"""The weakest simple hypothesis under which a link holds, such as η ≤ 2/L."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sgdcheck.documents.document import Caution
from sgdcheck.language.claims import Statement
from sgdcheck.language.terms import Proposition, Quotient, Relation, Symbol, constant_value
from sgdcheck.numerics.exact import judge as enumeration
from sgdcheck.numerics.exact.evidence import Enumeration
from sgdcheck.prover.prove import briefly


class Needed(NamedTuple):
    """The hypotheses that a proof used, and the same made as weak as a proof allows."""

    assumed: tuple[Proposition, ...]
    weakest: tuple[Proposition, ...]


def counterexample(statement: Statement, seed: int) -> Enumeration:
    quick = enumeration.examine(statement, seed)
    return quick if quick.counterexample or not quick.witness else enumeration.examine(statement, seed, "deep")


def weakest(statement: Statement, caution: Caution, seed: int) -> Needed | None:
    """Those that the text makes elsewhere are tried before the standard ones."""
    for extra in dict.fromkeys((tuple(caution.possible), (*caution.possible, *caution.usual))):
        if extra and (used := _used(statement, extra, seed)):
            weak = list(used)
            for number, hypothesis in enumerate(used):
                attempts = ((*weak[:number], weaker, *weak[number + 1 :]) for weaker in _weaker(hypothesis))
                weak = list(next((attempt for attempt in attempts if _used(statement, attempt, seed)), weak))
            return Needed(used, tuple(weak))
    return None


def _used(statement: Statement, extra: tuple[Proposition, ...], seed: int) -> tuple[Proposition, ...]:
    """Those of some further hypotheses that give a proof. Any will, if they contradict the others."""
    stronger = replace(statement, assumptions=(*statement.assumptions, *extra), earlier=())
    exact = enumeration.examine(stronger, seed, shrink=False)
    if exact.counterexample or not exact.witness:
        return ()
    uses = briefly(stronger).uses
    return tuple(hypothesis for hypothesis in extra if hypothesis in uses)


def _weaker(hypothesis: Proposition) -> Iterator[Proposition]:
    match hypothesis:
        case Relation(Symbol() as step, "<=", Quotient(one, constant)) if constant_value(one) == 1:
            yield step <= 2 / constant
        case Relation(left, ">", zero) if constant_value(zero) == 0:
            yield left >= zero
