"""Judging in other processes, which can be stopped whatever a judge is doing.

A worker gets one statement at a time, so that one which hangs or crashes costs no other.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import signal
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext

import loky

from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Result
from sgdcheck.engine.store import Store
from sgdcheck.engine.tasks import Task, unjudged

GRACE = 3
"""Seconds past the timeout after which a worker that has not stopped by itself is ended."""

IDLE = 30
"""Seconds after which a worker with nothing to do leaves, as it must if the command has been killed."""

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
}


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    return int(loky.cpu_count())


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the command ends its workers
    os.dup2(2, 1)  # standard output belongs to the command


def _warm_up() -> None:
    from sgdcheck.engine.judge import RARE_COLLECTIONS

    gc.set_threshold(*RARE_COLLECTIONS)  # or it would catch up between statements
    gc.freeze()  # the collector need not walk the libraries again


def judge_with(store: Store | None, task: Task, options: Options) -> Result:
    from sgdcheck.engine.judge import judge
    from sgdcheck.prover.recall import recalling_from

    with store.opened() if store else nullcontext() as archive, recalling_from(archive):
        return judge(task, options)


def _work(task: Task, options: Options, store: Store | None) -> Result:
    # This watchdog is a C thread, so it fires even inside z3 or FLINT, where Python handles no signal.
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(options.seconds + GRACE, exit=True, file=nowhere)
        try:
            return judge_with(store, task, options)
        finally:
            faulthandler.cancel_dump_traceback_later()


class Worker:
    """One process, replaced if it dies."""

    def __init__(self) -> None:
        self._launch()

    def _launch(self) -> None:
        self._executor = loky.ProcessPoolExecutor(1, initializer=_start, env=ENVIRONMENT, timeout=IDLE)
        self._executor.submit(_warm_up)

    def submit(self, task: Task, options: Options, store: Store | None) -> Future[Result]:
        self._began = time.monotonic()
        try:
            future: Future[Result] = self._executor.submit(_work, task, options, store)
        except loky.BrokenProcessPool:
            self.stop()
            self._launch()
            future = self._executor.submit(_work, task, options, store)
        return future

    def collect(self, future: Future[Result], task: Task, options: Options) -> Result:
        try:
            return future.result()
        except Exception as error:
            if time.monotonic() - self._began >= options.seconds + GRACE:
                reason = f"time ran out after {options.seconds:g} s, and its worker was ended; raise --timeout"
            elif isinstance(error, loky.BrokenProcessPool):
                reason = "the process that was judging it died, perhaps for lack of memory"
            else:
                reason = f"it could not be judged: {type(error).__name__}: {error}"
        return unjudged(task, reason)

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)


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
        while len(self._workers) < size:
            self._workers.append(Worker())

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def judge(
        self, tasks: Sequence[Task], options: Options, store: Store | None = None
    ) -> Iterator[tuple[int, Result]]:
        """Each task's position and result, as they finish."""
        yield from ((position, unjudged(task)) for position, task in enumerate(tasks) if task.statement is None)
        schedule = Schedule([n for n, task in enumerate(tasks) if task.statement], len(self._workers))
        running: dict[Future[Result], tuple[int, int]] = {}

        def feed(lane: int) -> None:
            if (position := schedule.next_for(lane)) is not None:
                running[self._workers[lane].submit(tasks[position], options, store)] = lane, position

        for lane in range(len(self._workers)):
            feed(lane)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                lane, position = running.pop(future)
                result = self._workers[lane].collect(future, tasks[position], options)
                feed(lane)
                yield position, result
