"""The share of proved statements that have a readable proof of at most 12 steps.

    python benchmarks/readable_proofs.py [PATH...] [--list FILE] [-k TEXT] [--missing] [--cache FOLDER]

With no path and no list, the bundled derivations. The list is as for documents.py. Only the prover is asked, and for
a link of a document only its short search, under as little of the context as suffices.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from documents import listed

from sgdcheck.engine.judging.local import provable
from sgdcheck.engine.loading import Loaded, load
from sgdcheck.engine.options import Options
from sgdcheck.engine.store import Store
from sgdcheck.engine.tasks import Task
from sgdcheck.engine.workers import using
from sgdcheck.explain.narrator.outline import SHORT, narrate
from sgdcheck.kernel.interface import Theorem
from sgdcheck.language.claims import Statement
from sgdcheck.prover.prove import Attempt, briefly, prove
from sgdcheck.runtime.collector import fewer_collections

SECONDS = 20


def sources(arguments: argparse.Namespace) -> Iterator[tuple[str, Loaded]]:
    """Each with the name of its row."""
    if arguments.paths or not arguments.list:
        for source in load(arguments.paths, Options(select=arguments.select))[0]:
            yield (source.page.chapter or source.page).title, source
    for main, macros in listed(arguments.list) if arguments.list else ():
        for source in load([str(main)], Options(select=arguments.select, macros=macros and str(macros)))[0]:
            yield main.relative_to(arguments.list.parent).parts[0], source


def attempt_at(task: Task) -> Attempt | None:
    if task.fault or task.question.erratum:
        return None
    if not task.question.in_document:
        return task.statement and prove(task.statement)
    options = Options(timeout=SECONDS)
    found = next(filter(None, (provable(each, options) for each in (*task.plainer, task))), None)
    return briefly(found.statement) if found and found.statement else None


def proved(task: Task) -> tuple[Statement, Theorem] | None:
    """Contradictory hypotheses prove anything, and a check does not call that proved."""
    attempt = attempt_at(task)
    if attempt and attempt.statement and attempt.theorem and attempt.theorem.proof.rule != "absurd":
        return attempt.statement, attempt.theorem
    return None


def row(name: str, lengths: Sequence[int]) -> str:
    """A length of 0 stands for no readable proof."""
    short = [length for length in lengths if 0 < length <= SHORT]
    counts = f"{len(short)} ({len(short) / len(lengths):.1%}) | {short.count(1)} | {median(short or [0]):g}"
    return f"| {name} | {len(lengths)} | {counts} | {sum(n > SHORT for n in lengths)} | {lengths.count(0)} |"


def parsed() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", metavar="PATH", nargs="*")
    parser.add_argument("--list", metavar="FILE", type=Path)
    parser.add_argument("-k", dest="select", metavar="TEXT", default="", help="only the ids that contain TEXT")
    parser.add_argument("--missing", action="store_true", help="name each statement that has no such proof")
    parser.add_argument("--cache", metavar="FOLDER", type=Path, help="keep the searches, even when the source changes")
    return parser.parse_args()


@fewer_collections()
def main(arguments: argparse.Namespace) -> None:
    groups: dict[str, list[int]] = {}
    narrating = 0.0
    for name, source in sources(arguments):
        for task in source.tasks:
            with using(arguments.cache and Store(arguments.cache, version="any")):
                if (found := proved(task)) is None:
                    continue
                began = time.process_time()
                length = len(narrate(*found) or ())
            narrating += time.process_time() - began
            groups.setdefault(name, []).append(length)
            if arguments.missing and not 0 < length <= SHORT:
                print(f"{task.question.id}: {length or 'no'} steps", flush=True)
    if not groups:
        raise SystemExit("nothing was proved")

    groups["all"] = [length for group in groups.values() for length in group]
    print("| | proved | readable | of one step | median steps | longer | none |\n|---|---|---|---|---|---|---|")
    print("\n".join(row(name, lengths) for name, lengths in groups.items()))
    print(f"\nThe narrator took {narrating:.0f} s of CPU, of {time.process_time():.0f} s in all.")


if __name__ == "__main__":
    main(parsed())
