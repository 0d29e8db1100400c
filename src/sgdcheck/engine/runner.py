"""A whole check: read the input, judge each statement, and gather the results."""

from __future__ import annotations

import functools
import platform
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from sgdcheck.engine.argument.review import reviewed
from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Result, Run
from sgdcheck.engine.store import Store, checker_version
from sgdcheck.engine.tasks import Task, assemble, unjudged
from sgdcheck.engine.workers import Job, Pool, cores, using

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
    given = tuple(map(str, [paths] if isinstance(paths, str | Path) else paths))
    settings = Options(**options)
    with Runner(jobs, cache) as runner:
        return runner.run(given, settings, progress)


class Runner(ExitStack):
    """Workers and a cache, which can serve one check after another."""

    def __init__(self, jobs: int | None = None, cache: str | Path | None = None) -> None:
        super().__init__()
        if jobs is not None and jobs < 0:
            raise ValueError(f"the number of jobs must be 0 or more, not {jobs}")
        self._jobs, self._pool = jobs, Pool()
        if cache is None:
            with suppress(OSError):  # with nowhere to share them, each worker finds its own proofs
                cache = self.enter_context(TemporaryDirectory(prefix="sgdcheck-", ignore_cleanup_errors=True))
        self.callback(self._pool.close)
        self._store = None if cache is None else Store(Path(cache).absolute(), _checker_version())

    def run(
        self,
        paths: tuple[str, ...],
        options: Options,
        progress: Progress | None = None,
        is_stale: Callable[[], bool] = bool,
    ) -> Run:
        """Raises `Superseded` if `is_stale` comes to be true on the way."""
        began, jobs = time.perf_counter(), self._jobs
        self._pool.grow(1 if jobs is None else min(jobs, cores()))
        sources, problems = load(paths, options)
        tasks = [task for source in sources for task in source.tasks]
        self._pool.grow(_default_jobs(len(tasks)) if jobs is None else min(jobs, len(tasks)))
        done: dict[int, Result] = {}
        for position, result in self._judge(tasks, options, bool(progress), is_stale):
            done[position] = result
            if progress:
                progress(len(done), len(tasks), result)
        in_order = (done[position] for position in range(len(tasks)))
        pages = tuple(
            replace(source.page, results=assemble(source.tasks, [next(in_order) for _ in source.tasks]))
            for source in sources
        )
        with using(self._store):
            pages = tuple(reviewed(page, source.tasks, options) for page, source in zip(pages, sources, strict=True))
        seconds = time.perf_counter() - began
        return Run(pages=pages, problems=problems, paths=paths, options=options, versions=versions(), seconds=seconds)

    def _judge(
        self, tasks: Sequence[Task], options: Options, faults_first: bool, is_stale: Callable[[], bool]
    ) -> Iterator[tuple[int, Result]]:
        """With `faults_first`, every statement gets a cheap look before any gets a long search for its proof."""
        waiting = {position: task for position, task in enumerate(tasks) if task.statement or task.plainer}
        yield from ((position, unjudged(task)) for position, task in enumerate(tasks) if position not in waiting)
        store = None if options.trace else self._store  # a search that is read from the store has no trace
        for only_suspects in (True, False) if faults_first and store else (False,):
            jobs = {position: Job(task, options, store, only_suspects) for position, task in waiting.items()}
            for position, result in self._pool.judge(jobs, is_stale):
                del waiting[position]
                yield position, result


def _default_jobs(statements: int) -> int:
    return min(cores(), MOST_WORKERS, statements // STATEMENTS_PER_WORKER)


@functools.cache
def _checker_version() -> str:
    return checker_version(versions() | {name: version(name) for name in ("scipy", "clarabel")})


def versions() -> dict[str, str]:
    return {**{name: version(name) for name in LIBRARIES}, "python": platform.python_version()}


def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"
