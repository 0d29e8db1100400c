"""The links of a document with their verdicts, and the small questions that a check may put to the judges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from sgdcheck.documents.argued import Property
from sgdcheck.documents.document import Fact
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import ArgumentWarning, Result
from sgdcheck.engine.tasks import Task
from sgdcheck.language.claims import Statement
from sgdcheck.language.model import Member
from sgdcheck.language.propositions import ForAll, InClass, conjuncts
from sgdcheck.language.terms import Proposition, Relation, Symbol, constant_value
from sgdcheck.language.traversal import find

INSTANCES = 30
"""A counterexample is sought on so many. Without one there is no warning."""


@dataclass(frozen=True)
class Link:
    task: Task
    result: Result

    @property
    def is_proved(self) -> bool:
        """And known in full. A link that is proved under less of its context may have no reading under all of it."""
        premises = sum(premise.formula is not None for premise in self.result.reading)
        return self.result.verdict == "proved" and self.claim is not None and len(self.used) == premises

    @property
    def claim(self) -> Proposition | None:
        """None unless it was read and has a meaning."""
        statement = self.task.statement
        return statement.conclusion if statement and self.result.verdict != "ill-formed" else None

    @property
    def operator(self) -> str:
        return self.claim.operator if isinstance(self.claim, Relation) else ""

    @cached_property
    def used(self) -> dict[Proposition, Fact]:
        """The hypotheses that its proof needs."""
        hypotheses = self.task.hypotheses.items() if self.result.uses else ()
        return {claim: fact for claim, fact in hypotheses if formula(claim) in self.result.uses}

    def warning(self, code: str, message: str) -> Warned:
        result = self.result
        return Warned(result.id, ArgumentWarning(code, message, result.file, result.line, result.column, result.cell))


class Warned(NamedTuple):
    id: str  # of the link that carries the warning
    warning: ArgumentWarning


@dataclass(frozen=True)
class Judged:
    links: dict[str, Link]
    seed: int

    @cached_property
    def hypotheses(self) -> list[tuple[Proposition, Fact]]:
        """Those of every link."""
        return list(dict.fromkeys(pair for link in self.links.values() for pair in link.task.hypotheses.items()))

    def all_of(self, ids: Sequence[str]) -> list[Link]:
        """None of them, if `-k` left one out."""
        return [self.links[id] for id in ids] if all(id in self.links for id in ids) else []

    def fails(self, claim: Proposition, assumptions: Iterable[Proposition]) -> bool:
        """Whether there is an exact counterexample."""
        from sgdcheck.numerics.exact.judge import examine
        from sgdcheck.prover.recall import recalled_call

        statement = Statement(claim, tuple(dict.fromkeys(assumptions)))
        screen = partial(examine, statement, self.seed, instances=INSTANCES, shrink=False)
        return recalled_call(screen).counterexample is not None


def property_of(hypothesis: Proposition) -> Property | None:
    classes = {found.function_class == "smooth" for found in find(InClass, hypothesis)}
    return None if len(classes) != 1 else "smoothness" if True in classes else "convexity"


def is_routine(hypothesis: Proposition, fact: Fact) -> bool:
    """Whether it is used without a word: a convention, a side condition, or the range of one number, as η > 0 is."""
    is_range = all(map(_is_range, conjuncts(hypothesis)))
    return is_range or fact.basis == "convention" or fact.text.startswith("given")


def _is_range(claim: Proposition) -> bool:
    if isinstance(claim, ForAll):
        return _is_range(claim.body)
    if not isinstance(claim, Relation) or claim.operator == "=":
        return False
    named = [side for side in (claim.left, claim.right) if constant_value(side) is None]
    return len(named) == 1 and isinstance(named[0], Symbol | Member)
