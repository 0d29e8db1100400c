"""A whole check: read the input, judge each statement, and gather the results."""

from __future__ import annotations

import platform
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Result, Run
from sgdcheck.engine.store import Store, checker_version
from sgdcheck.engine.tasks import assemble
from sgdcheck.engine.workers import Pool, cores, judge_with

Progress: TypeAlias = Callable[[int, int, Result], None]
"""Told how many statements are done, of how many, and the latest result."""

STATEMENTS_PER_WORKER = 12
"""Fewer do not repay a worker's start and its empty caches."""

MOST_WORKERS = 4
"""Unless more are asked for. Each one has its own copy of the libraries and the lemmas."""

LIBRARIES = ("sgdcheck", "sympy", "numpy", "hypothesis", "z3-solver", "python-flint")


def run(
    paths: str | Path | Iterable[str | Path] = (),
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    cache: str | Path | None = None,
    **options: Any,
) -> Run:
    """Check modules, documents or folders, as `sgdcheck check` does. With no path: the bundled derivations.

    The keywords are those of `Options`. `jobs=0` judges in this process, as a debugger needs.
    `cache` is a folder in which to keep proofs and evidence for the next run.
    """
    began = time.perf_counter()
    given = tuple(map(str, [paths] if isinstance(paths, str | Path) else paths))
    settings = Options(**options)
    if jobs is not None and jobs < 0:
        raise ValueError(f"the number of jobs must be 0 or more, not {jobs}")
    with ExitStack() as cleanup, closing(Pool()) as pool:
        pool.grow(1 if jobs is None else min(jobs, cores()))
        sources, problems = load(given, settings)
        tasks = [task for source in sources for task in source.tasks]
        pool.grow(_default_jobs(len(tasks)) if jobs is None else min(jobs, len(tasks)))
        if cache is None and pool.size > 1:
            with suppress(OSError):  # with nowhere to share them, each worker finds its own proofs
                cache = cleanup.enter_context(TemporaryDirectory(prefix="sgdcheck-", ignore_cleanup_errors=True))
        # A search that is read from the store has no trace.
        store = None if cache is None or settings.trace else Store(Path(cache).absolute(), _checker_version())
        here = enumerate(judge_with(store, task, settings) for task in tasks)
        done: dict[int, Result] = {}
        for position, result in here if jobs == 0 else pool.judge(tasks, settings, store):
            done[position] = result
            if progress:
                progress(len(done), len(tasks), result)
    in_order = (done[position] for position in range(len(tasks)))
    pages = tuple(
        replace(source.page, results=assemble(source.tasks, [next(in_order) for _ in source.tasks]))
        for source in sources
    )
    seconds = time.perf_counter() - began
    return Run(pages=pages, problems=problems, paths=given, options=settings, versions=versions(), seconds=seconds)


def _default_jobs(statements: int) -> int:
    return min(cores(), MOST_WORKERS, statements // STATEMENTS_PER_WORKER)


def _checker_version() -> str:
    return checker_version(versions() | {name: version(name) for name in ("scipy", "clarabel")})


def versions() -> dict[str, str]:
    return {**{name: version(name) for name in LIBRARIES}, "python": platform.python_version()}


def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"
