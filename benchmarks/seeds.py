"""Check the bundled derivations with many seeds, and list each verdict that changes.

    python benchmarks/seeds.py --count 20

All runs share one process. Proofs do not depend on the seed, so each is found only once.
"""

from __future__ import annotations

import argparse
import sys

import sgdcheck


def verdicts(seed: int, select: str) -> dict[str, str]:
    return {result.id: result.verdict for result in sgdcheck.run(seed=seed, select=select, jobs=0).results}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=20, help="how many seeds (default: 20)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only statements whose ids contain TEXT")
    given = parser.parse_args()
    first, changes = verdicts(0, given.k), 0
    for seed in range(1, given.count):
        changed = {name: verdict for name, verdict in verdicts(seed, given.k).items() if verdict != first[name]}
        changes += len(changed)
        print(f"seed {seed}: {changed or 'the same'}", flush=True)
    print(f"{len(first)} statements; verdicts that differ from those of seed 0: {changes}")
    return 1 if changes else 0


if __name__ == "__main__":
    sys.exit(main())
