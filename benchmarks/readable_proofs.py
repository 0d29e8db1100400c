"""The share of proved statements that have a readable proof of at most 12 steps.

    python benchmarks/readable_proofs.py [PATH...] [-k TEXT] [--missing]

With no path, the bundled derivations. Only the prover is asked, and for a link of a document only its short search,
under as little of the context as suffices. The narrator's CPU time is given as a ratio to that of the search.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence
from statistics import median

from sgdcheck.engine.judge import fewer_collections
from sgdcheck.engine.judging.local import provable
from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.tasks import Task
from sgdcheck.explain.narrator.outline import SHORT, narrate
from sgdcheck.prover.prove import Attempt, briefly, prove


def attempt_at(task: Task, options: Options) -> Attempt | None:
    if task.fault or task.question.erratum:
        return None
    if not task.question.in_document:
        return task.statement and prove(task.statement)
    found = next(filter(None, (provable(each, options) for each in (*task.plainer, task))), None)
    return briefly(found.statement) if found and found.statement else None


def row(name: str, lengths: Sequence[int]) -> str:
    """A length of 0 stands for no readable proof."""
    short = [length for length in lengths if 0 < length <= SHORT]
    counts = f"{len(short)} ({len(short) / len(lengths):.0%}) | {short.count(1)} | {median(short or [0]):g}"
    return f"| {name} | {len(lengths)} | {counts} | {sum(n > SHORT for n in lengths)} | {lengths.count(0)} |"


@fewer_collections()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", metavar="PATH", nargs="*")
    parser.add_argument("-k", dest="select", metavar="TEXT", default="", help="only the ids that contain TEXT")
    parser.add_argument("--missing", action="store_true", help="name each statement that has no such proof")
    arguments = parser.parse_args()
    options = Options(select=arguments.select)

    groups: dict[str, list[int]] = {}
    searching = narrating = 0.0
    for source in load(arguments.paths, options)[0]:
        for task in source.tasks:
            began = time.process_time()
            attempt = attempt_at(task, options)
            searched = time.process_time()
            searching += searched - began
            # Contradictory hypotheses prove anything, and a check does not call that proved.
            if attempt and attempt.statement and attempt.theorem and attempt.theorem.proof.rule != "absurd":
                length = len(narrate(attempt.statement, attempt.theorem) or ())
                narrating += time.process_time() - searched
                groups.setdefault((source.page.chapter or source.page).title, []).append(length)
                if arguments.missing and not 0 < length <= SHORT:
                    print(f"{task.question.id}: {length or 'no'} steps", flush=True)
    if not groups:
        raise SystemExit("nothing was proved")

    groups["all"] = [length for group in groups.values() for length in group]
    print("| | proved | readable | of one step | median steps | longer | none |\n|---|---|---|---|---|---|---|")
    print("\n".join(row(name, lengths) for name, lengths in groups.items()))
    print(f"\nThe narrator took {narrating:.0f} s of CPU: {narrating / searching:.2f} of the time of the search.")


if __name__ == "__main__":
    main()
