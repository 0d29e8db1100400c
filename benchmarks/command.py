"""The whole command, timed as a user runs it. Run it on an idle machine.

`python benchmarks/command.py` times --help, a page of 20 formulas, and the bundled check with 1 and 2 jobs.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-m", "sgdcheck"]

PAGE = r"""<!-- sgdcheck
let N, M, d: integer
let \gamma: real
let u, v: vector(d)
let A: symmetric(d)
let g_i: vector(d) for i = 1..N
draw S: subset(N, M)
draw x_k: vector(d) for k = 1..M
define H = \mathbb{E}[x x^\top]
define \bar g = \frac{1}{N} \sum_{i=1}^N g_i
define \hat g = \frac{1}{M} \sum_{i \in S} g_i
define V = \frac{1}{N-1} \sum_{i=1}^N \|g_i - \bar g\|^2
-->
"""
FORMULAS = [
    r"\|u + v\|^2 = \|u\|^2 + 2 u^\top v + \|v\|^2",
    r"\|u + v\|^2 \le 2 \|u\|^2 + 2 \|v\|^2",
    r"2 u^\top v \le \|u\|^2 + \|v\|^2",
    r"u^\top A v = v^\top A u",
    r"\operatorname{tr}(A u u^\top) = u^\top A u",
    r"\|u - \gamma A u\|^2 = \|u\|^2 - 2 \gamma u^\top A u + \gamma^2 \|A u\|^2",
    r"\sum_{i=1}^N (g_i - \bar g) = 0",
    r"\sum_{i=1}^N \|g_i - \bar g\|^2 = \sum_{i=1}^N \|g_i\|^2 - N \|\bar g\|^2",
    r"\mathbb{E}[\hat g] = \bar g",
    r"\mathbb{E}[u^\top \hat g] = u^\top \bar g",
    r"\mathbb{E}\|\hat g - \bar g\|^2 = \frac{1}{M} (1 - \frac{M}{N}) V",
    r"\mathbb{E}\|\hat g\|^2 = \|\bar g\|^2 + \mathbb{E}\|\hat g - \bar g\|^2",
    r"\mathbb{E}\|\hat g - \bar g\|^2 \le \frac{V}{M}",
    r"\mathbb{E}\|x\|^2 = \operatorname{tr}(H)",
    r"\mathbb{E}[(x^\top u)^2] = u^\top H u",
    r"\mathbb{E}[(I - \gamma x x^\top) u] = u - \gamma H u",
    r"\mathbb{E}[\frac{1}{M} \sum_{k=1}^M x_k] = \mathbb{E}[x]",
    r"H \succeq 0",
    # Two are wrong, since a counterexample and a suggested fix take time too.
    r"\|u - v\|^2 = \|u\|^2 + 2 u^\top v + \|v\|^2",
    r"\mathbb{E}\|\hat g - \bar g\|^2 = \frac{1}{M} (1 + \frac{M}{N}) V",
]


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the peak, summed over the command and its workers
    output: str

    def __str__(self) -> str:
        counts = ", ".join(f"{n} {verdict}" for verdict, n in json.loads(self.output)["counts"].items() if n)
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB ({counts})"


def measure(*arguments: str) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen([*COMMAND, *arguments], stdout=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - began
        output.seek(0)
        return Measured(seconds, peak / 2**20, output.read())


def help_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([*COMMAND, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def page() -> Measured:
    """The median of three runs."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.md")
        path.write_text(PAGE + "".join(f"\n$$ {formula} $$\n" for formula in FORMULAS), encoding="utf-8")
        return sorted((measure("check", "--json", str(path)) for _ in range(3)), key=lambda run: run.seconds)[1]


def main() -> int:
    print(f"--help: {statistics.median(help_seconds() for _ in range(5)):.2f} s")
    print(f"a page of {len(FORMULAS)} formulas: {page()}")
    one, two = (measure("check", "--json", "--jobs", jobs) for jobs in "12")
    print(f"bundled, --jobs 1: {one}")
    print(f"bundled, --jobs 2: {two}")
    print(f"--jobs 2 is {one.seconds / two.seconds:.2f} times as fast")
    same = one.output == two.output
    print("the JSON is the same" if same else "THE JSON DIFFERS")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
