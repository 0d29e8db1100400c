"""Set the kernel's normal form against exact enumeration, on random well-typed terms.

    python benchmarks/normal_form.py --count 100000 --jobs 2

Each term is lowered, its form is read back as a term, and the exact judge compares the two terms on
every outcome of some instances. The same is done once more with the form's sums cut into cells.
Every third term has its recursions, powers and products unfolded a step further than usual.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from itertools import islice
from pathlib import Path

from sgdcheck.kernel.logic.facts import setting_for
from sgdcheck.kernel.normal_form.cells import refine
from sgdcheck.kernel.normal_form.forms import Poly, Unsupported
from sgdcheck.kernel.normal_form.lowering import Normaliser
from sgdcheck.language.notation import SquaredNorm
from sgdcheck.language.terms import Symbol, Term
from sgdcheck.numerics.exact.building.instances import instances_of
from sgdcheck.numerics.exact.instance import Instance
from sgdcheck.numerics.exact.values import Budget, holds
from sgdcheck.prover.readback import TermWriter, transposed

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.random_terms import M, N, d, n, random_terms, t  # noqa: E402

AGREED, DISAGREED, CRASHED = "agreed", "DISAGREED", "CRASHED"
NO_FORM, UNREAD, NO_VALUE = "no normal form", "form not read back", "undefined or out of reach"

HYPOTHESES = (N >= 1, M >= 1, M <= N, d >= 1, n >= 1, t >= 0)
SIZES = (
    {N: 3, M: 2, d: 2, n: 2, t: 2},
    {N: 1, M: 1, d: 1, n: 1, t: 0},
    {N: 2, M: 2, d: 2, n: 3, t: 1},
    {N: 4, M: 1, d: 3, n: 2, t: 1},
)
"""Every term meets the first, and one of the others in turn."""

BUDGET = Budget(outcomes=3000, work=60_000)
BATCH = 250


def readings(term: Term, nf: Normaliser) -> Iterator[tuple[Poly, Term | None]]:
    """The normal form and its refinement, each with a term that is meant to have it."""
    poly = nf.lower(term)
    for form in dict.fromkeys([poly, *refine(nf, [poly])]):
        try:
            read = TermWriter(nf, [term]).poly(form, nf.axes(term.shape))
        except Unsupported:
            yield form, None
        else:
            yield form, read if read.shape is term.shape else transposed(read)


def agree(term: Term, other: Term, instance: Instance) -> bool | None:
    """Exactly, or to 20 places where the values are irrational and only enclosed."""
    exactly = holds(term.equals(other), instance, BUDGET)
    if exactly is not None:
        return exactly
    return holds(SquaredNorm(term - other) <= Fraction(1, 10**40), instance, BUDGET)


def normaliser_for(sizes: Mapping[Symbol, int]) -> Normaliser:
    if sizes is not SIZES[-1]:
        return setting_for(HYPOTHESES).nf
    frontier = tuple((setting_for(()).nf.integer(time), -1) for time in (t, n))
    return setting_for((*HYPOTHESES, t >= 1, n >= 2), frontier).nf


def compare(term: Term, turn: int = 0) -> str:
    sizes = (SIZES[0], SIZES[1 + turn % (len(SIZES) - 1)])
    nf = normaliser_for(sizes[1])
    nf.work = 0
    try:
        forms = list(readings(term, nf))
    except Unsupported:
        return NO_FORM
    if forms[0][1] is None:
        return UNREAD
    instances = [found for pinned in sizes for found in instances_of(term, 1, seed=turn % 5, sizes=pinned)]
    outcome = NO_VALUE
    for form, read in forms:
        truths = [agree(term, read, instance) for instance in instances if read is not None]
        if False in truths:
            # Reading back is not trusted: the kernel is at fault only if it gives both terms one form.
            return DISAGREED if form in [each for each, _ in readings(read, nf)] else UNREAD
        outcome = AGREED if True in truths else outcome
    return outcome


def run(seed: int, count: int, depth: int = 3) -> tuple[Counter[str], list[str]]:
    """How many terms had each outcome, and a line for each that disagreed or crashed."""
    outcomes: Counter[str] = Counter()
    failures = []
    for turn, term in enumerate(islice(random_terms(seed, depth), count)):
        try:
            outcome, detail = compare(term, turn), ""
        except Exception as error:
            outcome, detail = CRASHED, f" with {error!r}"
        outcomes[outcome] += 1
        if outcome in (DISAGREED, CRASHED):
            failures.append(f"{outcome}{detail}: term {turn} of random_terms({seed}, {depth}): {term}")
    return outcomes, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--depth", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    counts = [min(BATCH, options.count - done) for done in range(0, options.count, BATCH)]
    seeds = [options.seed * 10**6 + number for number in range(len(counts))]
    total: Counter[str] = Counter()
    start = time.perf_counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for outcomes, failures in pool.map(run, seeds, counts, [options.depth] * len(counts)):
            total += outcomes
            for failure in failures:
                print(failure, flush=True)
    print(f"{options.count} terms in {time.perf_counter() - start:.0f} s")
    for outcome in (AGREED, DISAGREED, CRASHED, NO_FORM, UNREAD, NO_VALUE):
        print(f"{total[outcome]:>8}  {outcome.lower()}")
    return 1 if total[DISAGREED] or total[CRASHED] else 0


if __name__ == "__main__":
    sys.exit(main())
