"""From one statement to one verdict.

The exact judge goes first: a counterexample is cheaper than a failed search for a proof, and
`proved` needs its witness, since contradictory assumptions prove anything.
"""

from __future__ import annotations

import gc
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar

from sgdcheck.engine import undefined
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Fix, Formula, Result, Step, Verdict
from sgdcheck.engine.tasks import Task, described, formula, ill_formed
from sgdcheck.explain.steps import proof_lines
from sgdcheck.fixes import suggestions as fixes
from sgdcheck.language.claims import Statement
from sgdcheck.language.nodes import Node
from sgdcheck.numerics.exact import judge as enumeration
from sgdcheck.numerics.exact.evidence import Enumeration
from sgdcheck.numerics.montecarlo import judge as montecarlo
from sgdcheck.prover import prove as prover
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.prover.domain import narrowing
from sgdcheck.runtime.deadline import Deadline, OutOfTime

T = TypeVar("T")

SCREENING_INSTANCES = 10
PROVER_SHARE = 0.8
"""Of the time that is left. The rest is for a counterexample, since the prover searches longest on what is false."""

RARE_COLLECTIONS = (100_000, 20, 100)
"""The judges make many small objects and few cycles, and Python's collector would take a sixth of their time."""

CONFLICT = "the kernel accepted a proof, but {}. This is a bug in sgdcheck; please report it"
ALARM = "Monte Carlo contradicts it on large instances, though no exact counterexample was found"
DIVERGES = "it gives a value to a limit that does not exist"
NO_WITNESS = "no instance that meets the assumptions was found"


@dataclass
class Panel:
    """Asks the judges, and keeps the failure of one from the others."""

    deadline: Deadline
    errors: list[str] = field(default_factory=list)
    out_of_time: bool = False

    def ask(self, judge: str, question: Callable[[], T], share: float = 1) -> T | None:
        if self.out_of_time and self.deadline.remaining <= 0:
            return None
        try:
            return Deadline(share * self.deadline.remaining).call(question)
        except OutOfTime:
            self.out_of_time = True
            self.errors.append(f"time ran out in {judge}; raise --timeout")
        except Exception as error:
            innermost = traceback.extract_tb(error.__traceback__)[-2:]
            place = " → ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in innermost)
            self.errors.append(f"{judge} failed with {type(error).__name__} at {place}: {error}")
        return None


@contextmanager
def fewer_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@fewer_collections()
def judge(task: Task, options: Options) -> Result:
    began = time.perf_counter()
    result = described(task)
    if (statement := task.statement) is None:
        return result
    panel = Panel(Deadline(options.seconds), list(result.errors))
    if not result.is_false and (fault := panel.ask("the check of ranges", lambda: domain.out_of_range(statement))):
        result = ill_formed(result, fault)
    if not result.is_false:
        result = _weigh(result, statement, options, panel)
        result = _as_stated(result, statement, options, panel)
        result = replace(result, cited=result.cited and result.verdict == "proved")
    is_mendable = result.is_false and not result.conflict and result.reason != DIVERGES
    if is_mendable and (result.in_document or not result.erratum):
        may_narrow = not result.in_document
        result = replace(result, fix=panel.ask("the search for a fix", lambda: _fix(statement, options, may_narrow)))
    return replace(result, errors=tuple(panel.errors), seconds=time.perf_counter() - began)


def _weigh(result: Result, statement: Statement, options: Options, panel: Panel) -> Result:
    """Gather the evidence on a statement that has a meaning."""
    seed, effort = options.seed, options.effort
    conditions = panel.ask("the list of conditions", lambda: tuple(map(formula, domain.open_conditions(statement))))
    result = replace(result, conditions=conditions or ())
    # A search for instances that cannot exist is the longest of all, so a contradiction is sought before it.
    is_met = panel.ask("enumeration", lambda: enumeration.is_easily_met(statement, seed))
    if not is_met and (why := panel.ask("the prover", lambda: domain.contradiction(statement))):
        return replace(result, reason=f"no instance can meet the assumptions: {why}")
    exact = panel.ask("enumeration", lambda: enumeration.examine(statement, seed, effort))
    result = replace(result, enumeration=exact)

    # Of a refuted statement the prover is asked only for what does not cancel, and as an audit of the kernel.
    thorough = result.counterexample is None
    attempt = panel.ask("the prover", lambda: prover.prove(statement, thorough, _screen(seed)), PROVER_SHARE)
    proved = attempt is not None and attempt.proved
    if attempt:
        steps = panel.ask("printing the proof", lambda: _steps(statement, attempt))
        residual = panel.ask("printing the proof", lambda: _printed(attempt.residual))
        result = replace(result, proof=steps or (), residual=residual, cites=attempt.cites, lemmas=attempt.lemmas)
        result = replace(result, cited=attempt.is_citation)
    # A claim that expects no proof is rechecked on every run, so its long search waits for full effort.
    is_settled = proved or (effort == "quick" and result.expect == "tested" and not result.in_document)
    if exact and exact.applies and not exact.counterexample and not (is_settled and exact.witness):
        deeper = panel.ask("enumeration", lambda: enumeration.examine(statement, seed, "deep"))
        result = replace(result, enumeration=_stronger(exact, deeper))
    if result.enumeration and result.enumeration.witness and not result.counterexample and not panel.out_of_time:
        sampled = panel.ask("Monte Carlo", lambda: montecarlo.simulate(statement, seed, effort))
        result = replace(result, simulation=sampled)

    contradicted = result.simulation is not None and result.simulation.status == "contradicted"
    result = replace(
        result,
        conflict=proved and (contradicted or result.counterexample is not None),
        alarm=contradicted and not proved,
    )
    verdict, reason = _decide(result, attempt, panel)
    return replace(result, verdict=verdict, reason=reason)


def _as_stated(result: Result, statement: Statement, options: Options, panel: Panel) -> Result:
    """The judges look only where the statement is defined. Their verdict stands if the author meant no more."""
    if result.verdict not in ("proved", "tested"):
        return result
    corrected = panel.ask("the check of conditions", lambda: _corrected(result, statement, options, panel))
    return replace(result, verdict="unchecked", reason="; ".join(panel.errors)) if corrected is None else corrected


def _corrected(result: Result, statement: Statement, options: Options, panel: Panel) -> Result:
    if not domain.open_conditions(statement):
        return result
    if diverging := undefined.divergence(statement, options.seed):
        return replace(result, verdict="refuted", reason=DIVERGES, enumeration=diverging, conditions=(), proof=())
    if not result.in_document:  # a claim in Python may rest on any condition that leaves it something to say
        return _narrowed(result, narrowing.forced(statement))
    found = narrowing.classify(statement)
    result = replace(result, conditions=tuple(map(formula, found.conditions)))
    if fault := undefined.term_out_of_range(statement, found, options.seed):
        return ill_formed(replace(result, proof=(), enumeration=None, simulation=None), fault)
    if result.verdict == "proved" and (plainer := narrowing.without_narrowing_assumptions(statement, found)):
        again = _weigh(described(Task(result, plainer, "")), plainer, options, panel)
        if again.verdict == "proved" and not narrowing.classify(plainer).narrowing:
            return again
    return _narrowed(result, found)


def _narrowed(result: Result, found: narrowing.Classified) -> Result:
    if not found.narrowing:
        return result
    needs = tuple(map(formula, found.narrowing))
    only_if = f"it is defined only if {' and '.join(hypothesis.text for hypothesis in needs)}"
    if found.consequence is not None:
        reason = f"{only_if}, which with the assumptions forces {found.consequence}. Assume that if it is meant."
    else:
        reason = f"{only_if}, which was not shown to follow from the assumptions. Assume it."
    return replace(result, verdict="unchecked", reason=reason, needs=needs if result.verdict == "proved" else ())


def _decide(result: Result, attempt: prover.Attempt | None, panel: Panel) -> tuple[Verdict, str | None]:
    exact, proved = result.enumeration, attempt is not None and attempt.proved
    if result.counterexample:
        return "refuted", CONFLICT.format("there is an exact counterexample") if proved else None
    if result.conflict:
        return "unchecked", CONFLICT.format("Monte Carlo contradicts it")
    if result.alarm:
        return "unchecked", ALARM
    if exact is None or panel.out_of_time:
        return "unchecked", "; ".join(panel.errors)
    if not exact.witness:
        found = "a proof was found, but it may be vacuous: " if proved else ""
        return "unchecked", found + (exact.reason or NO_WITNESS)
    if proved:
        return "proved", None
    unproved = (attempt and attempt.reason) or "no proof was found"
    if exact.instances:
        return "tested", unproved
    return "unchecked", f"{unproved}; {exact.reason or 'no finite instance shows it'}"


@cache
def _screen(seed: int) -> Callable[[Statement], bool]:
    """Spares the prover a search on an earlier line that is false. It keys its proofs by this very function."""

    @lru_cache(maxsize=2048)
    def may_hold(statement: Statement) -> bool:
        return enumeration.examine(statement, seed, instances=SCREENING_INSTANCES, shrink=False).counterexample is None

    return may_hold


def _stronger(first: Enumeration, second: Enumeration | None) -> Enumeration:
    if second is None:
        return first
    return max(first, second, key=lambda found: (found.counterexample is not None, found.witness, found.instances))


def _steps(statement: Statement, attempt: prover.Attempt) -> tuple[Step, ...]:
    lines = proof_lines(statement, attempt.theorem) if attempt.theorem else ()
    return tuple(Step(line.depth, line.text, _printed(line.formula)) for line in lines)


def _printed(node: Node | None) -> Formula | None:
    return None if node is None else formula(node)


def _fix(statement: Statement, options: Options, may_narrow: bool) -> Fix | None:
    found = fixes.suggest(statement, options.seed, may_narrow)
    return None if found is None else Fix(found.description, formula(found.statement.conclusion), found.verdict)
