"""The whole command, timed as a user runs it. Each ratio is of two runs, one after the other.

    python benchmarks/command.py page growth jobs memory
    python benchmarks/command.py notes --release PYTHON
    python benchmarks/command.py document edit --release PYTHON --document FILE [--declarations FILE]

PYTHON is an interpreter in which an earlier release is installed: `git worktree add ../old 68dec80`, and
`../old/run --version` makes `../old/.venv/bin/python`. Ratios are of CPU time, summed over the command and its
workers, so that other work on the machine distorts them little.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

DIFFERS = "THE OUTPUT DIFFERS"
STRENGTH = {"unchecked": 0, "tested": 1, "proved": 2, "cited": 2, "refuted": 2, "ill-formed": 2}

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
    cpu: float
    megabytes: float  # the peak, summed over the command and its workers
    output: str

    @property
    def verdicts(self) -> dict[str, str]:
        """By id, from the headings of `-v`: "a.md:3:9: proved" or "a.py:3: refuted, as recorded: its-id"."""
        headings = re.findall(rf"^(\S+): ({'|'.join(STRENGTH)})[^:\n]*(?:: ([^\s:]+))?", self.output, re.MULTILINE)
        return {id if ".py:" in place else place: verdict for place, verdict, id in headings}

    def __str__(self) -> str:
        counts = json.loads(self.output)["counts"] if self.output.startswith("{") else Counter(self.verdicts.values())
        listed = ", ".join(f"{n} {verdict}" for verdict, n in counts.items() if n)
        return f"{self.cpu:.1f} s of CPU in {self.seconds:.1f} s, {self.megabytes:.0f} MB ({listed})"


def measure(*arguments: str, python: str = sys.executable, cache: Path | None = None, jobs: int = 1) -> Measured:
    """One check, which is cold unless it is given a cache."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        command = [python, "-m", "sgdcheck", "check", "-v", "--jobs", str(jobs), "--timeout", "3600", *arguments]
        began, peak, spent = time.perf_counter(), 0, {}
        process = psutil.Popen(command, stdout=output, env=os.environ | {"SGDCHECK_CACHE": str(cache or empty)})
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parts = (process, *process.children(recursive=True))
                spent |= {part.pid: sum(part.cpu_times()[:2]) for part in parts}
                peak = max(peak, sum(part.memory_info().rss for part in parts))
            time.sleep(0.1)
        output.seek(0)
        return Measured(time.perf_counter() - began, sum(spent.values()), peak / 2**20, output.read())


def against_release(options: argparse.Namespace, *arguments: str) -> Iterator[str]:
    now = measure(*arguments)
    yield f"now: {now}"
    if options.release:
        then = measure(*arguments, python=options.release)
        new, old = now.verdicts, then.verdicts
        weaker = [id for id in old if STRENGTH[new.get(id, "unchecked")] < STRENGTH[old[id]]]
        yield f"the release: {then}"
        yield f"ratio {now.cpu / then.cpu:.2f}; weaker verdicts: {', '.join(weaker) or 'none'}"


def page(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Twenty formulas, two of them wrong."""
    return against_release(options, str(_page_in(folder)))


def notes(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """The bundled statements of the two notes."""
    for note in options.note or ("minibatch.", "least-squares."):
        yield from (f"{note} {line}" for line in against_release(options, "-k", note))


def document(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    return against_release(options, str(options.document or _page_in(folder)), *_reading(options))


def edit(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Cold, unchanged, and after an edit of the middle proved link that also moves every link below it."""
    main = _copy_of(options.document, folder) if options.document else _page_in(folder)
    arguments, cache = (str(main), *_reading(options)), folder / "cache"
    cold = measure(*arguments, cache=cache)
    yield f"cold: {cold}"
    warm = measure(*arguments, cache=cache)
    yield f"unchanged: {warm}; ratio {warm.cpu / cold.cpu:.3f}; {_compared(cold, warm)}"
    proved = [id for id, verdict in cold.verdicts.items() if verdict == "proved"]
    # A file of declarations names lines by their numbers, so with one they must stay where they are.
    _add_zero(proved[len(proved) // 2], " " if options.declarations else "\n")
    edited = measure(*arguments, cache=cache)
    yield f"edited: {edited}; ratio {edited.cpu / cold.cpu:.3f}"


def growth(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Each link brings an assumption on a constant that all share."""
    runs = []
    for links in (30, 300):
        link = "<!-- sgdcheck\nlet c_{N}: real\nassume c_{N} \\ge \\eta\n-->\n\n$$ c_{N}^2 \\ge \\eta^2 $$\n\n"
        body = "".join(link.replace("N", str(number)) for number in range(1, links + 1))
        (path := folder / f"{links}.md").write_text(f"<!-- sgdcheck\nlet \\eta: real\nassume \\eta > 0\n-->\n\n{body}")
        runs.append(measure(str(path)))
        yield f"{links} links: {runs[-1]}"
    yield f"ratio {runs[1].cpu / runs[0].cpu:.1f}"


def jobs(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """The bundled check. The JSON has readable proofs, which take time. This one needs an idle machine."""
    arguments = ("--json", *(f"-k{note}" for note in options.note or ()))
    one = measure(*arguments, cache=folder)
    yield f"--jobs 1: {one}"
    warm = measure(*arguments, cache=folder)
    yield f"again: {warm}; {_compared(one, warm)}"
    two = measure(*arguments, jobs=2)
    yield f"--jobs 2: {two}; {one.seconds / two.seconds:.2f} times as fast; {_compared(one, two)}"


def memory(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    yield f"the bundled check at full effort, --jobs 2: {measure('--effort', 'full', jobs=2)}"


def _page_in(folder: Path) -> Path:
    path = folder / "page.md"
    path.write_text(PAGE + "".join(f"\n$$ {formula} $$\n" for formula in FORMULAS), encoding="utf-8")
    return path


def _copy_of(main: Path, folder: Path) -> Path:
    """A LaTeX file comes with its folder, for what it includes."""
    if main.suffix == ".tex":
        return shutil.copytree(main.parent, folder / "copy", copy_function=shutil.copyfile) / main.name
    return Path(shutil.copyfile(main, folder / main.name))


def _add_zero(link: str, then: str) -> None:
    """`a = b` becomes `a = 0 + b`."""
    name, *place = link.rsplit(":", 2)
    file, row, column = Path(name), int(place[0]) - 1, int(place[1]) - 1
    lines = file.read_text("utf-8").split("\n")
    lines[row] = lines[row][:column] + re.sub(
        r"\\[A-Za-z]+|.", lambda sign: f"{sign[0]} 0 +{then}", lines[row][column:], count=1
    )
    file.write_text("\n".join(lines), "utf-8")


def _reading(options: argparse.Namespace) -> list[str]:
    return [f"--{name}={value}" for name in ("declarations", "macros") if (value := getattr(options, name))]


def _compared(first: Measured, second: Measured) -> str:
    timeless = {re.sub(r" in [\d.]+ s: ", "", run.output) for run in (first, second)}
    return "the output is the same" if len(timeless) == 1 else DIFFERS


def main() -> int:
    benchmarks = {run.__name__: run for run in (page, notes, document, edit, growth, jobs, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="+", choices=benchmarks)
    parser.add_argument("--release", metavar="PYTHON")
    parser.add_argument("--note", action="append", metavar="TEXT", help="`-k` for `notes` and `jobs`")
    parser.add_argument("--document", type=Path)
    parser.add_argument("--declarations")
    parser.add_argument("--macros")
    options, status = parser.parse_args(), 0
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            for line in benchmarks[name](options, Path(folder)):
                print(f"{name}: {line}", flush=True)
                status |= DIFFERS in line
    return status


if __name__ == "__main__":
    sys.exit(main())
