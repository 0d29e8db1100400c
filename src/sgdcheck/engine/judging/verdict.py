"""From the evidence to a verdict."""

from __future__ import annotations

from typing import NamedTuple

from sgdcheck.engine.judging.evidence import contradiction, gather, open_conditions
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Decision, Evidence, Question
from sgdcheck.language.claims import Statement
from sgdcheck.prover.prove import Attempt

CONFLICT = "the kernel accepted a proof, but {}. This is a bug in sgdcheck; please report it"
ALARM = "Monte Carlo contradicts it on large instances, though no exact counterexample was found"
NO_WITNESS = "no instance that meets the assumptions was found"


class Judgement(NamedTuple):
    statement: Statement  # as it was judged, which may be with fewer assumptions than it was given
    evidence: Evidence
    decision: Decision


def where_defined(question: Question, statement: Statement, options: Options, panel: Panel) -> Judgement:
    """The judgement on the instances at which every term of the statement has a value."""
    conditions = open_conditions(statement, panel)
    if why := contradiction(statement, options, panel):
        decision = Decision(verdict="unchecked", reason=f"no instance can meet the assumptions: {why}")
        return Judgement(statement, Evidence(conditions=conditions), decision)
    evidence, attempt = gather(question, statement, conditions, options, panel)
    return Judgement(statement, evidence, decide(evidence, attempt, panel))


def decide(evidence: Evidence, attempt: Attempt | None, panel: Panel) -> Decision:
    exact, proved = evidence.enumeration, attempt is not None and attempt.proved
    if evidence.counterexample:
        reason = CONFLICT.format("there is an exact counterexample") if proved else None
        return Decision(verdict="refuted", reason=reason, conflict=proved)
    if evidence.simulation and evidence.simulation.status == "contradicted":
        reason = CONFLICT.format("Monte Carlo contradicts it") if proved else ALARM
        return Decision(verdict="unchecked", reason=reason, conflict=proved, alarm=not proved)
    if exact is None or panel.out_of_time:
        return Decision(verdict="unchecked", reason=panel.failures)
    if not exact.witness:
        caveat = "a proof was found, but it may be vacuous: " if proved else ""
        return Decision(verdict="unchecked", reason=caveat + (exact.reason or NO_WITNESS))
    if attempt and proved:
        return Decision(verdict="proved", cited=attempt.is_citation)
    unproved = (attempt and attempt.reason) or "no proof was found"
    if exact.instances:
        return Decision(verdict="tested", reason=unproved)
    return Decision(verdict="unchecked", reason=f"{unproved}; {exact.reason or 'no finite instance shows it'}")
