"""Plant bugs in the kernel and the evaluators, one at a time, and see the tests catch each.

    python benchmarks/planted_bugs.py [-k TEXT] [--jobs N]

Each bug is a wrong version of one function. It is patched in, in a process of its own, and the
tests of that part run until the first fails. No file is changed.
"""

from __future__ import annotations

import argparse
import pkgutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
TESTS = {
    "kernel": "tests/kernel",
    "language": "tests/language",
    "exact": "tests/numerics/exact",
    "sampling": "tests/numerics/montecarlo",
}


class Bug(NamedTuple):
    """`wrong` is called in place of `target`, with the right function and then its arguments."""

    part: str
    target: str
    wrong: Callable[..., Any]


def always(value: Any) -> Callable[..., Any]:
    return lambda *_: value


def skipping(check: str) -> Callable[..., None]:
    """An `insist` that lets one refusal pass."""
    return lambda right, condition, message, *shown: right(condition or check in message, message, *shown)


def as_if_with_replacement(right: Any, drawn: Any, population: Any, weight: Any) -> Any:
    return right(drawn, population, lambda members: drawn.algebra.power(weight(1), members))


def past_with_the_present(right: Any, algebra: Any, reach: Any, time: Any, guards: Any) -> Any:
    return right(algebra, reach, time.plus(1), guards)


def forgetting_the_start(right: Any, algebra: Any, recurrence: Any) -> Any:
    return [reach for reach in right(algebra, recurrence) if reach.indices != ()]


def rounding_too_far(right: Any, row: Any) -> Any:
    return row if right(row) is row else right(row).minus(1)


def strictly_above_the_tangent(right: Any, query: Any, atom: Any) -> Any:
    found = right(query, atom)
    return [axiom.replace(">=", ">") for axiom in found] if atom.detail == ("exp",) else found


def without_a_premise(right: Any, goal: Any, rule: str, *arguments: Any) -> Any:
    goals = right(goal, rule, *arguments)
    return goals[1:] if rule == "lemma" and len(goals) > 1 else goals


def unweighted(right: Any, evaluator: Any, size: int, weights: Any, *rest: Any) -> Any:
    return right(evaluator, size, None, *rest)


def by_the_diagonal(_: Any, matrix: Any, strict: bool = False) -> bool:
    return bool(min(np.diag(matrix.array)) >= int(strict))


def present_draw_is_known(right: Any, evaluator: Any, law: Any, time: float) -> Any:
    return right(evaluator, law, time - 1)


def with_repeats(_: Any, rng: Any, population: int, size: int, count: int) -> Any:
    return np.sort(rng.integers(population, size=(count, size), dtype=np.int32), axis=1)


def neighbours_only(_: Any, rng: Any, population: int, size: int, count: int) -> Any:
    """Every member is equally likely, but not every subset."""
    return (np.arange(population) - rng.integers(population, size=(count, 1))) % population < size


KERNEL, EXACT, SAMPLING = "sgdcheck.kernel.", "sgdcheck.numerics.exact.evaluation.", "sgdcheck.numerics.montecarlo."
BUGS = {
    "a wrong inclusion weight": Bug("kernel", KERNEL + "laws.inclusion_average", as_if_with_replacement),
    "a skipped sign check": Bug("kernel", KERNEL + "certificates.insist", skipping("coefficient is not known")),
    "a skipped check of denominators": Bug("kernel", KERNEL + "certificates.insist", skipping("denominator")),
    "a skipped independence check": Bug("kernel", KERNEL + "independence.may_overlap", always(False)),
    "the past includes the present": Bug("kernel", KERNEL + "independence.is_before", past_with_the_present),
    "an iterate forgets its random start": Bug("kernel", KERNEL + "independence._history", forgetting_the_start),
    "a delta is contracted out of range": Bug(
        "kernel", KERNEL + "sums._range_guards", lambda right, v, value: right(v, value)[:1]
    ),
    "integer bounds are rounded too far": Bug("kernel", KERNEL + "integers.tightened", rounding_too_far),
    "a false axiom for z3": Bug("kernel", KERNEL + "reals.axioms", strictly_above_the_tangent),
    "a lemma loses a hypothesis": Bug("kernel", KERNEL + "proofs.apply_rule", without_a_premise),
    "anything passes to the limit": Bug("kernel", KERNEL + "proofs._is_continuous", always(True)),
    "cases on a random relation": Bug("kernel", KERNEL + "proofs.insist", skipping("true or false")),
    "substitution captures": Bug("language", "sgdcheck.language.traversal.fresh", lambda _, symbol, *avoiding: symbol),
    "a power asks for a positive base": Bug(
        "language", "sgdcheck.language.conditions._power_conditions", lambda _, base, exponent: (base > 0,)
    ),
    "enumeration ignores probabilities": Bug("exact", EXACT + "core.Evaluator.new_axis", unweighted),
    "enumeration skips a subset": Bug(
        "exact", "sgdcheck.numerics.exact.laws._small_subset_masks", lambda right, *sizes: right(*sizes)[:, :5]
    ),
    "enumeration knows the present draw": Bug("exact", EXACT + "declarations._along_an_axis", present_draw_is_known),
    "PSD is judged by the diagonal": Bug("exact", EXACT + "linear.is_semidefinite", by_the_diagonal),
    "a sampled subset repeats members": Bug("sampling", SAMPLING + "subsets.draw_members", with_repeats),
    "a sampled subset is a run of neighbours": Bug("sampling", SAMPLING + "subsets.draw_masks", neighbours_only),
    "a confidence bound is too bold": Bug(
        "sampling", SAMPLING + "confidence._capital", lambda right, *given: right(*given) ** 4
    ),
}


class Planter:
    """The pytest plugin. It puts the wrong function wherever the package has the right one."""

    def __init__(self, bug: Bug | None) -> None:
        self.bug = bug

    def pytest_sessionstart(self) -> None:
        if self.bug is None:
            return
        home, _, name = self.bug.target.rpartition(".")
        owner, wrong = pkgutil.resolve_name(home), self.bug.wrong
        right = getattr(owner, name)

        def planted(*arguments: Any, **options: Any) -> Any:
            return wrong(right, *arguments, **options)

        modules = [module for path, module in sys.modules.items() if path.startswith("sgdcheck.")]
        for holder in (owner, *modules):
            if vars(holder).get(name) is right:
                setattr(holder, name, planted)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            print(f"\nfailed: {report.nodeid}")


def run_tests(part: str, bug: str = "") -> str | None:
    """The first test that fails, in a new process; None if all pass."""
    done = subprocess.run([sys.executable, __file__, "--child", part, bug], cwd=ROOT, capture_output=True, text=True)
    failed = [line.removeprefix("failed: ") for line in done.stdout.splitlines() if line.startswith("failed: ")]
    if done.returncode and not failed:
        raise SystemExit(f"The tests did not run with {bug or 'no bug'}:\n{done.stdout}{done.stderr}")
    return failed[0] if failed else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-k", default="", metavar="TEXT", help="only the bugs whose name or part contains TEXT")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        part, name = options.child
        return pytest.main([TESTS[part], "-x", "-q", "-p", "no:cacheprovider"], plugins=[Planter(BUGS.get(name))])
    names = [name for name, bug in BUGS.items() if options.k in name or options.k in bug.part]
    parts = [BUGS[name].part for name in names]
    with ThreadPoolExecutor(options.jobs) as pool:
        if broken := [test for test in pool.map(run_tests, dict.fromkeys(parts)) if test]:
            raise SystemExit(f"With no bug planted, {broken[0]} fails.")
        caught = 0
        for name, test in zip(names, pool.map(run_tests, parts, names), strict=True):
            caught += test is not None
            print(f"{name}: {f'caught by {test}' if test else 'NOT CAUGHT'}", flush=True)
    print(f"{caught} of {len(names)} bugs were caught")
    return 0 if caught == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
