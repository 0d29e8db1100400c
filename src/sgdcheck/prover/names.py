"""What to call a lemma. Proofs are shared between equal statements, so they hold no names: those are put in last."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sgdcheck.kernel.interface import Goal, Proof
from sgdcheck.language.claims import Have, Hint, Statement, Use
from sgdcheck.language.conditions import declared_facts
from sgdcheck.prover.lemmas import goal_of


class LemmaNote(NamedTuple):
    """A sentence about a lemma, whose name goes between `before` and `after`."""

    before: str
    lemma: Goal
    after: str


Note = str | LemmaNote


class LemmaNames:
    """The names that one statement has for its lemmas."""

    def __init__(self, statement: Statement) -> None:
        lemmas = (*(use.lemma for use in uses_in(statement.hints)), *statement.earlier)
        self._names = {_as_proved(goal_of(lemma)): lemma.name for lemma in reversed(lemmas) if not lemma.fault}

    def of(self, lemma: Goal) -> str:
        """Empty for a lemma that has no name."""
        return self._names.get(_as_proved(lemma), "")

    def used_by(self, proof: Proof) -> tuple[str, ...]:
        names = (self.of(lemma.goal) for lemma in proof.lemmas())
        return tuple(dict.fromkeys(filter(None, names)))

    def spell(self, note: Note) -> str:
        if isinstance(note, str):
            return note
        return f"{note.before} {self.of(note.lemma) or note.lemma.conclusion} {note.after}"


def uses_in(hints: Iterable[Hint]) -> Iterator[Use]:
    for hint in hints:
        if isinstance(hint, Use):
            yield hint
        elif isinstance(hint, Have):
            yield from uses_in(hint.hints)


def _as_proved(goal: Goal) -> Goal:
    """With the hypotheses that `verify` adds."""
    return goal.assuming(*declared_facts(*goal.parts))
