"""Judging in other processes, which can be stopped whatever a judge is doing.

A worker gets one statement at a time, so that one which hangs or crashes costs no other.
"""

from __future__ import annotations

import faulthandler
import os
import signal
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from typing import NamedTuple, TypeVar, cast

import loky

from sgdcheck.engine.options import FIRST_LOOK_SHARE, Options
from sgdcheck.engine.results import Result
from sgdcheck.engine.store import Store
from sgdcheck.engine.tasks import Task, unjudged
from sgdcheck.runtime.collector import collect_rarely

T = TypeVar("T")

GRACE = 3
"""Seconds past the timeout after which a worker that has not stopped by itself is ended."""

POLL = 0.25
"""Seconds between looks at whether the input has changed."""

IDLE = 30
"""Seconds after which a worker with nothing to do leaves, as it must if the command has been killed."""

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
}


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    return int(loky.cpu_count())


@contextmanager
def using(store: Store | None) -> Iterator[None]:
    """Searches and enumerations inside are read from the store, and written to it."""
    from sgdcheck.prover.recall import recalling_from

    with store.opened() if store else nullcontext() as archive, recalling_from(archive):
        yield


class Superseded(Exception):
    """The input has changed since the check began."""


class Job(NamedTuple):
    """With `only_suspects`, a task that passes a cheap first look is left unjudged."""

    task: Task
    options: Options
    store: Store | None = None
    only_suspects: bool = False

    def run(self) -> Result | None:
        from sgdcheck.engine.judge import is_suspect, judge

        with using(self.store):
            if self.only_suspects and not is_suspect(self.task, self.options):
                return None
            return judge(self.task, self.options)

    @property
    def seconds(self) -> float:
        """After which its worker is ended."""
        return self.options.seconds * (1 + FIRST_LOOK_SHARE * self.only_suspects) + GRACE


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the command ends its workers
    os.dup2(2, 1)  # standard output belongs to the command
    collect_rarely()
    import_module("sgdcheck.engine.judge")
    collect_rarely()


def _work(job: Job) -> Result | None:
    # This watchdog is a C thread, so it fires even inside z3 or FLINT, where Python handles no signal.
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(job.seconds, exit=True, file=nowhere)
        try:
            return job.run()
        finally:
            faulthandler.cancel_dump_traceback_later()


class Worker:
    """One process, replaced if it dies."""

    def __init__(self) -> None:
        self._executor: loky.ProcessPoolExecutor | None = None

    def wake(self) -> None:
        """Have the process load the judges, if it is new or has left for want of work."""
        self._call(os.getpid)

    def submit(self, job: Job) -> Future[Result | None]:
        self._began = time.monotonic()
        return self._call(_work, job)

    def _call(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        if self._executor:
            with suppress(loky.BrokenProcessPool):
                return cast(Future[T], self._executor.submit(function, *arguments))
        self.stop()
        self._executor = loky.ProcessPoolExecutor(1, initializer=_start, env=ENVIRONMENT, timeout=IDLE)
        return cast(Future[T], self._executor.submit(function, *arguments))

    def collect(self, future: Future[Result | None], job: Job) -> Result | None:
        try:
            return future.result()
        except Exception as error:
            if time.monotonic() - self._began >= job.seconds:
                reason = f"time ran out after {job.options.seconds:g} s, and its worker was ended; raise --timeout"
            elif isinstance(error, loky.BrokenProcessPool):
                reason = "the process that was judging it died, perhaps for lack of memory"
            else:
                reason = f"it could not be judged: {type(error).__name__}: {error}"
        return unjudged(job.task, reason)

    def stop(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        self._executor = None


class Schedule:
    """A lane that runs out takes the later half of the longest queue.

    So neighbours, which share normal forms and lemmas, stay in one process. A lemma from elsewhere is in the store.
    """

    def __init__(self, positions: Sequence[int], lanes: int) -> None:
        self._queues = [deque(() if lane else positions) for lane in range(lanes)]

    def next_for(self, lane: int) -> int | None:
        queue = self._queues[lane]
        if not queue:
            longest = max(self._queues, key=len)
            queue.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        return queue.popleft() if queue else None


class Pool:
    """Workers, which load the judges while the command is still reading its input."""

    def __init__(self) -> None:
        self._workers: list[Worker] = []
        # loky replaces a worker whose caches have grown by 300 MB. That bounds the memory, and is no cause for alarm.
        warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while", module="loky")

    @property
    def size(self) -> int:
        return len(self._workers)

    def grow(self, size: int) -> None:
        self._workers += [Worker() for _ in range(size - self.size)]
        for worker in self._workers:
            worker.wake()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def judge(self, jobs: Mapping[int, Job], is_stale: Callable[[], bool] = bool) -> Iterator[tuple[int, Result]]:
        """Each job's number and result, as they finish. With no worker, they are run in this process.

        Raises `Superseded` as soon as `is_stale` says so, and stops the workers that are busy.
        """
        outcomes = self._spread(jobs, is_stale) if self._workers else _in_turn(jobs, is_stale)
        return ((number, result) for number, result in outcomes if result is not None)

    def _spread(self, jobs: Mapping[int, Job], is_stale: Callable[[], bool]) -> Iterator[tuple[int, Result | None]]:
        schedule = Schedule(list(jobs), self.size)
        running: dict[Future[Result | None], tuple[int, int]] = {}

        def feed(lane: int) -> None:
            if (number := schedule.next_for(lane)) is not None:
                running[self._workers[lane].submit(jobs[number])] = lane, number

        for lane in range(self.size):
            feed(lane)
        while running:
            for future in wait(running, POLL, FIRST_COMPLETED).done:
                lane, number = running.pop(future)
                result = self._workers[lane].collect(future, jobs[number])
                feed(lane)
                yield number, result
            if is_stale():
                for future in wait(running, POLL).not_done:
                    self._workers[running[future][0]].stop()
                raise Superseded


def _in_turn(jobs: Mapping[int, Job], is_stale: Callable[[], bool]) -> Iterator[tuple[int, Result | None]]:
    for number, job in jobs.items():
        if is_stale():
            raise Superseded
        yield number, job.run()
