"""Mutate the bundled statements, and give each mutant to both the prover and the exact judge.

No mutant may be both proved and refuted. One that is proved is not a fault: it may be weaker than
the original, the same in other words, or a sharper theorem. Those left undecided deserve a look.
The prover tries the original as a lemma, whose assumptions the kernel checks, and then the original's hints.

    python benchmarks/mutants.py --count 2000 --jobs 2

Once one judge has decided a mutant, the other gets a short search. With --thorough it gets its longest.
"""

from __future__ import annotations

import argparse
import os
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import get_context

from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.workers import ENVIRONMENT
from sgdcheck.fixes.edits import edits
from sgdcheck.language.claims import Statement, Use
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.prover.prove import is_soon_proved, prove
from sgdcheck.runtime.collector import fewer_collections
from sgdcheck.runtime.deadline import Deadline, OutOfTime

CONFLICT = "proved and refuted"
SLOW_PROVER = "time ran out in the prover"
DECIDED = ("refuted", "ill-formed", "proved")
OUTCOMES = (*DECIDED, "undecided", CONFLICT)


@dataclass(frozen=True)
class Mutant:
    kind: str
    change: str
    statement: Statement


@dataclass(frozen=True)
class Finding:
    original: str
    kind: str
    change: str
    formula: str
    outcome: str
    reason: str = ""


@dataclass(frozen=True)
class Job:
    """Some mutants of one statement. Only its id is sent, since a worker loads the derivations itself."""

    original: str
    count: int
    select: str
    seed: int
    seconds: float
    thorough: bool


@cache
def bundled(select: str = "") -> dict[str, Statement]:
    """The bundled claims and their links, by id. Errata are left out: they are mutants already."""
    sources, problems = load([], Options(select=select))
    if problems:
        raise SystemExit("\n".join(problem.message for problem in problems))
    tasks = (task for source in sources for task in source.tasks)
    return {task.question.id: task.statement for task in tasks if task.statement and not task.question.erratum}


def mutants(statement: Statement, count: int, chance: random.Random) -> Iterator[Mutant]:
    """Distinct mutants. The kind is drawn first, so that the kinds with many edits do not crowd out the rest."""
    choices: dict[str, list[Mutant]] = {}
    for edit in edits(statement.conclusion, statement.assumptions):
        # An edit that breaks a shape tests neither judge.
        if not edit.proposition.fault:
            mutant = Mutant(edit.kind, edit.description, replace(statement, conclusion=edit.proposition))
            choices.setdefault(edit.kind, []).append(mutant)
    for dropped in statement.assumptions:
        kept = tuple(assumption for assumption in statement.assumptions if assumption is not dropped)
        mutant = Mutant("assumption", f"drop {dropped}", replace(statement, assumptions=kept))
        choices.setdefault("assumption", []).append(mutant)
    for _ in range(count):
        if kinds := [kind for kind, left in choices.items() if left]:
            left = choices[chance.choice(kinds)]
            yield left.pop(chance.randrange(len(left)))


def is_proved(statement: Statement, original: Statement | None, is_long: bool) -> bool:
    if original and is_long and is_soon_proved(replace(statement, hints=(Use(original),), earlier=())):
        return True
    return prove(statement).proved if is_long else is_soon_proved(statement)


@fewer_collections()
def decide(
    statement: Statement, seed: int, seconds: float = 60, thorough: bool = False, original: Statement | None = None
) -> tuple[str, str]:
    """The outcome, and the reason for it."""
    if statement.fault or domain.out_of_range(statement):
        return "ill-formed", ""
    exact = Deadline(seconds).call(lambda: examine(statement, seed, shrink=False))
    is_long = thorough or not exact.counterexample
    try:
        proved = Deadline(seconds).call(lambda: is_proved(statement, original, is_long))
        why = "no proof"
    except OutOfTime:
        proved, why = False, SLOW_PROVER
    if exact.applies and not exact.counterexample and (thorough or not (proved and exact.witness)):
        deeper = Deadline(seconds).call(lambda: examine(statement, seed, "deep", shrink=False))
        exact = deeper if deeper.counterexample or deeper.witness else exact
    if exact.counterexample:
        return (CONFLICT, str(exact.counterexample.values)) if proved else ("refuted", why)
    if not exact.witness:
        return "undecided", exact.reason or "no instance meets the assumptions"
    return ("proved", "") if proved else ("undecided", f"{why}, and {exact.instances} instances hold")


def work(job: Job) -> list[Finding]:
    findings = []
    chance = random.Random(f"{job.seed} {job.original}")
    original = bundled(job.select)[job.original]
    for mutant in mutants(original, job.count, chance):
        statement = replace(mutant.statement, name=f"{job.original} ({mutant.change})")
        try:
            outcome, reason = decide(statement, job.seed, job.seconds, job.thorough, original)
        except OutOfTime:
            outcome, reason = "undecided", "time ran out in the exact judge"
        except Exception as error:
            outcome, reason = "undecided", f"a judge failed with {type(error).__name__}: {error}"
        findings.append(Finding(job.original, mutant.kind, mutant.change, str(statement.conclusion), outcome, reason))
    print(job.original, *(finding.outcome for finding in findings), file=sys.stderr, flush=True)
    return findings


def run(
    count: int, seed: int = 0, jobs: int = 1, select: str = "", seconds: float = 60, thorough: bool = False
) -> list[Finding]:
    """Share `count` mutants evenly among the statements. The findings do not depend on `jobs`."""
    names = list(bundled(select))
    share, rest = divmod(count, len(names))
    with_one_more = set(random.Random(seed).sample(names, rest))
    planned = [Job(name, share + (name in with_one_more), select, seed, seconds, thorough) for name in names]
    planned = [job for job in planned if job.count]
    if jobs == 1:
        return [finding for job in planned for finding in work(job)]
    os.environ.update(ENVIRONMENT)  # for the workers
    with ProcessPoolExecutor(jobs, mp_context=get_context("spawn")) as pool:
        return [finding for findings in pool.map(work, planned) for finding in findings]


def summary(findings: Sequence[Finding]) -> Iterator[str]:
    yield f"{'kind':<14}" + "".join(f"  {outcome}" for outcome in OUTCOMES)
    for kind in (*sorted({finding.kind for finding in findings}), "all"):
        counts = Counter(finding.outcome for finding in findings if kind in (finding.kind, "all"))
        yield f"{kind:<14}" + "".join(f"  {counts[outcome]:>{len(outcome)}}" for outcome in OUTCOMES)
    decided = sum(finding.outcome in DECIDED for finding in findings)
    originals = len({finding.original for finding in findings})
    yield f"\n{len(findings)} mutants of {originals} statements; {decided / max(len(findings), 1):.1%} decided"
    if slow := sum(SLOW_PROVER in finding.reason for finding in findings):
        yield f"On {slow} of them {SLOW_PROVER}; raise --timeout"
    for outcome in ("undecided", CONFLICT):
        for finding in findings:
            if finding.outcome == outcome:
                yield f"\n{outcome}: {finding.original}: {finding.change}\n  {finding.formula}\n  {finding.reason}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=2000, help="how many mutants (default: 2000)")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes (default: 1)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one judge on one mutant (default: 60)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only statements whose ids contain TEXT")
    parser.add_argument("--thorough", action="store_true", help="both judges' longest searches on every mutant")
    given = parser.parse_args(arguments)
    findings = run(given.count, given.seed, given.jobs, given.k, given.timeout, given.thorough)
    print("\n".join(summary(findings)))
    return int(any(finding.outcome == CONFLICT for finding in findings))


if __name__ == "__main__":
    sys.exit(main())
