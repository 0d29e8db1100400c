"""The share of proved statements that have a readable proof of at most 12 steps.

    python benchmarks/readable_proofs.py [PATH...] [--missing]

With no path, the bundled derivations. The check is run twice on one new cache: once plain, and once with the narrator.
So the second run's CPU time is what readable proofs add, and it is given as a ratio to the first.
"""

from __future__ import annotations

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from sgdcheck import run
from sgdcheck.engine.results import Result
from sgdcheck.explain.narrator.outline import SHORT


def is_readable(result: Result) -> bool:
    return 0 < len(result.steps) <= SHORT


def row(name: str, proved: Sequence[Result]) -> str:
    lengths = [len(result.steps) for result in proved if is_readable(result)]
    longer, share = sum(len(result.steps) > SHORT for result in proved), len(lengths) / len(proved)
    counts = f"{len(proved)} | {len(lengths)} ({share:.0%}) | {lengths.count(1)} | {median(lengths or [0]):g}"
    return f"| {name} | {counts} | {longer} | {len(proved) - len(lengths) - longer} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", metavar="PATH", nargs="*")
    parser.add_argument("--missing", action="store_true", help="list the statements that have no such proof")
    parser.add_argument(
        "--cache", type=Path, help="a cache to use, in place of a new one; the ratio then means nothing"
    )
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        seconds = []
        for narrate in (False, True):
            began = time.process_time()
            checked = run(arguments.paths, jobs=0, cache=arguments.cache or Path(folder), narrate=narrate)
            seconds.append(time.process_time() - began)

    groups: dict[str, list[Result]] = {}
    for page in checked.pages:
        proved = [result for result in page.results if result.verdict == "proved"]
        groups.setdefault(page.chapter.title if page.chapter else page.title, []).extend(proved)
    groups["all"] = everything = [result for group in groups.values() for result in group]
    print("| | proved | readable | of one step | median steps | longer | none |\n|---|---|---|---|---|---|---|")
    print("\n".join(row(name, proved) for name, proved in groups.items() if proved))
    print(f"\nThe narrator's run took {seconds[1] / seconds[0]:.2f} of the CPU time of the check ({seconds[0]:.0f} s).")
    for error, count in Counter(error for result in everything for error in result.errors).items():
        print(f"{count} × {error}")
    for result in everything if arguments.missing else ():
        if not is_readable(result):
            print(f"{result.id}: {len(result.steps) or 'no'} steps")


if __name__ == "__main__":
    main()
