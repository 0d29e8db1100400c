"""Trying the registered rules on a goal, from the cheapest up, within a count of steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sgdcheck.kernel.interface import (
    FOLDED,
    Certificate,
    Frontier,
    Goal,
    Proof,
    Refused,
    Theorem,
    Unsupported,
    apply_rule,
    is_assumed,
)
from sgdcheck.language.claims import Hint, Statement
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import Effort, Spent, size_of
from sgdcheck.prover.certificates.certifier import Certifier, frontier_of, frontier_of_hypotheses, is_entangled
from sgdcheck.prover.goals import has_step_lemma
from sgdcheck.prover.names import Note
from sgdcheck.prover.registry import rules_for
from sgdcheck.prover.trace import Tracer

EXHAUSTED = "The search used all its steps."

Tactic = Callable[[Goal], Proof | None]


class GiveUp(Exception):
    """Raised by a rule that has already done what the dearer rules would do. The message is for the trace."""


def first_proof(attempts: Iterable[Proof | None]) -> Proof | None:
    return next(filter(None, attempts), None)


@dataclass(frozen=True)
class Reduction:
    """A proof with one goal still open. Each of its `steps` lacks its last premise, which the next one supplies."""

    goal: Goal
    steps: tuple[Proof, ...] = ()

    def then(self, further: Reduction | None) -> Reduction:
        """A reduction of the open goal is added, and one that failed is passed over."""
        return self if further is None else Reduction(further.goal, self.steps + further.steps)

    def closed_by(self, tactic: Tactic) -> Proof | None:
        if (proof := tactic(self.goal)) is None:
            return None
        for step in reversed(self.steps):
            proof = replace(step, premises=(*step.premises, proof))
        return proof


class Search:
    def __init__(
        self,
        theorem_of: Callable[[Statement], Theorem | None],
        limit: int = budgets.MAX_STEPS,
        tracer: Tracer | None = None,
    ) -> None:
        self.theorem_of, self.limit, self.tracer = theorem_of, limit, tracer or Tracer()
        self.steps = 0
        self.notes: list[Note] = []
        """What stood in the way, for the user."""
        self.suggested: set[Hint] = set()
        """What has been tried on the way to the present goal."""
        self._proofs: dict[tuple[Goal, Effort], Proof | None] = {}
        self._certifiers: dict[tuple[Goal, Frontier], Certifier] = {}
        self._certificates: dict[tuple[Certifier, int], Certificate | None] = {}

    def restarted(self, limit: int) -> Search:
        """A search with steps of its own, no more than this one's, in the same trace."""
        search = Search(self.theorem_of, min(limit, self.limit), self.tracer)
        if search.limit == self.limit:  # what stops it would have stopped this one
            search.notes = self.notes
        return search

    def solve(self, goal: Goal, effort: Effort) -> Proof | None:
        if is_assumed(goal):
            return Proof("assumption")
        if (goal, effort) not in self._proofs:
            self._proofs[goal, effort] = None  # a goal that leads back to itself fails
            self._proofs[goal, effort] = self.attempt(goal, partial(self._try_rules, effort))
        return self._proofs[goal, effort]

    def at(self, effort: Effort) -> Tactic:
        return lambda goal: self.solve(goal, effort)

    def attempt(self, goal: Goal, tactic: Tactic) -> Proof | None:
        """Run a tactic under the goal's own entry in the trace, if there are steps left."""
        with self.tracer.trying(goal) as node:
            try:
                proof = tactic(goal) if self._has_steps() else None
            except GiveUp as reason:
                self.tracer.note(str(reason))
                return None
            except Unsupported as error:
                self.notes.append(f"Beyond the prover: {error}.")
                self.tracer.note(f"beyond the prover: {error}")
                return None
            node.is_proved = proof is not None
            return proof

    def _try_rules(self, effort: Effort, goal: Goal) -> Proof | None:
        within = replace(effort, restarts=0)
        for entry in rules_for(goal):
            if entry.needs and not getattr(effort, entry.needs):
                continue
            with self.tracer.trying(entry.name):
                proof = entry.apply(self, goal, effort if entry.needs == "restarts" else within)
            if proof or entry.is_final or not self._has_steps():
                return proof
        return None

    def _has_steps(self) -> bool:
        if self.steps > self.limit:
            self.notes.append(EXHAUSTED)
            self.tracer.note(f"the search's {self.limit} steps ran out")
        return self.steps <= self.limit

    def _spend(self, steps: int) -> None:
        self.steps += steps
        self.tracer.current.steps += steps

    # The kernel's rules

    def reduce(self, goal: Goal, name: str, arguments: Sequence[Any], others: Tactic) -> Reduction | None:
        """Apply one of the kernel's rules. Its last goal is left open, and `others` must solve those before."""
        try:
            *before, last = apply_rule(goal, name, *arguments)
        except Refused as error:
            self.tracer.note(f"the kernel refused {name}: {error}")
            return None
        proofs = []
        for subgoal in before:
            if (proof := others(subgoal)) is None:
                return None
            proofs.append(proof)
        return Reduction(last, (Proof(name, tuple(arguments), tuple(proofs)),))

    def by(
        self, goal: Goal, name: str, arguments: Sequence[Any], last: Tactic, others: Tactic | None = None
    ) -> Proof | None:
        """Apply one of the kernel's rules. `last` solves its last goal, and by default the others too."""
        reduction = self.reduce(goal, name, arguments, others or last)
        return None if reduction is None else reduction.closed_by(last)

    # Certificates

    def certifiers(self, goal: Goal) -> Iterator[Certifier]:
        """Unfolded to the earliest time that the goal mentions, and a step further for a draw or a hypothesis."""
        if has_step_lemma(goal):
            folded = ((FOLDED, 0),)
            yield self._certifier(goal, folded + frontier_of(self._certifier(goal, folded).poly))
        plain = self._certifier(goal, ())
        yield (first := self._certifier(goal, frontier_of(plain.poly)))
        further = frontier_of(plain.poly, 1) if is_entangled(first) else frontier_of_hypotheses(plain)
        if (second := self._certifier(goal, further)).poly != first.poly:
            yield second

    def certifier(self, goal: Goal) -> Certifier:
        """The least unfolded one. It has the goal's normal form, and what did not cancel of that."""
        return next(self.certifiers(goal))

    def _certifier(self, goal: Goal, frontier: Frontier) -> Certifier:
        if (goal, frontier) not in self._certifiers:
            self._certifiers[goal, frontier] = certifier = Certifier(goal, frontier)
            certifier.meter.limit = min(self.limit, budgets.MAX_CERTIFICATE_STEPS)
            self._spend(budgets.GOAL_STEPS + size_of(certifier.poly.terms))
        return self._certifiers[goal, frontier]

    def certify(self, goal: Goal, levels: Sequence[int]) -> Proof | None:
        for certifier in self.certifiers(goal):
            for level in filter(certifier.has_level, levels):
                if (certifier, level) not in self._certificates and self._has_steps():
                    self._certificates[certifier, level] = self._metered(certifier, level)
                if evidence := self._certificates.get((certifier, level)):
                    return Proof("certificate", (evidence,))
        return None

    def _metered(self, certifier: Certifier, level: int) -> Certificate | None:
        meter, before, evidence = certifier.meter, certifier.meter.spent, None
        try:
            evidence = certifier.at_level(level) if before <= meter.limit else None
        except Spent:
            self.notes.append(EXHAUSTED)
            self.tracer.note(f"one certificate's {meter.limit} steps ran out")
        self._spend(meter.spent - before)
        if evidence is None and meter.spent <= meter.limit:
            self.tracer.note(f"none at level {level}")
            for budget in sorted(meter.ran_out):
                self.tracer.note(f"{budget} ran out")
        return evidence
