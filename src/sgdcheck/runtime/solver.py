"""Running z3 so that the clock and Ctrl-C can stop it. Every use of z3 goes through `Solver.run`.

z3's `rlimit` counts steps, and one step on algebraic numbers can take hours. Python hears no signal during a call
into z3, and z3's own handler turns Ctrl-C into the answer "unknown". So z3 works on another thread while the caller
waits. A question that is cut off raises, and leaves no answer that could be cached or taken for "no".
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

import z3

from sgdcheck.runtime.deadline import QUERY_SECONDS, OutOfTime

T = TypeVar("T")

POLL = 0.05
"""Seconds between looks at the clock, and between requests that z3 stop."""

STOPPING = 1
"""Seconds that the caller waits for z3 to stop. After that, it is left to stop in the background."""


class Solver:
    """Lends z3 contexts, each to one question at a time, since they are not safe to share between threads."""

    def __init__(self) -> None:
        self._idle: list[z3.Context] = []

    def run(self, question: Callable[[z3.Context], T]) -> T:
        """The question makes its z3 objects in the context that it is given, and returns none of them."""
        query = _Query(question, self._idle)
        try:
            threading.Thread(target=query.work, daemon=True).start()
            query.wait(QUERY_SECONDS.get())
        except BaseException:
            stopper = threading.Thread(target=query.stop, daemon=True)
            stopper.start()
            stopper.join(STOPPING)
            raise  # the context is dropped: it may stay cancelled, and answer "unknown" from now on
        if query.error:
            raise query.error
        self._idle.append(query.context)
        return query.answer


class _Query(Generic[T]):
    answer: T

    def __init__(self, question: Callable[[z3.Context], T], idle: list[z3.Context]) -> None:
        self._question, self._idle = question, idle
        self.context: z3.Context | None = None
        self.error: BaseException | None = None
        self._is_wanted, self._is_done = True, False
        self._busy = threading.Lock()  # an Event is written in Python, so an interrupt can leave it locked
        self._busy.acquire()

    def work(self) -> None:
        try:
            try:
                self.context = self._idle.pop()
            except IndexError:
                self.context = z3.Context()
            if self._is_wanted:
                self.answer = self._question(self.context)
        except BaseException as error:
            self.error = error
        finally:
            self._is_done = True
            self._busy.release()

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self._busy.acquire(timeout=POLL):
            if time.monotonic() >= end:
                raise OutOfTime

    def stop(self) -> None:
        """One request is not enough: a question may call z3 many times."""
        self._is_wanted = False
        while self.context is not None and not self._is_done:
            with suppress(z3.Z3Exception):  # it repeats the error of the call that it has cancelled
                self.context.interrupt()
            time.sleep(POLL)


def solver_for(text: str, steps: int, context: z3.Context) -> z3.Solver:
    """For polynomial assertions in SMT-LIB. The limit is on z3's own count of work, which is the same anywhere."""
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=steps, ctrl_c=False)
    solver.from_string(text)
    return solver
