"""A time limit on the judges of one statement. Their searches are bounded by steps, so it is only a backstop."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

REPEAT = 0.1
"""Seconds between alarms. One is not enough: Python drops an exception that is raised in a finaliser."""


class OutOfTime(BaseException):
    """Not an `Exception`, so that a judge which catches those cannot take it for a failed search."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._armed = False

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()

    def call(self, function: Callable[[], T]) -> T:
        """The function's value, or `OutOfTime`. Where there are no alarms, a call that has begun may finish."""
        if (remaining := self.remaining) <= 0:
            raise OutOfTime
        if not _alarm_is_free():
            return function()
        previous = signal.signal(signal.SIGALRM, self._ring)
        complain = sys.unraisablehook
        sys.unraisablehook = lambda dropped: None if dropped.exc_type is OutOfTime else complain(dropped)
        try:
            self._armed = True
            signal.setitimer(signal.ITIMER_REAL, remaining, REPEAT)
            return function()
        except Exception as error:
            if self.remaining <= 0:  # ctypes wraps what is raised while it converts an argument for z3
                raise OutOfTime from error
            raise
        finally:
            self._armed = False
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)
            sys.unraisablehook = complain

    def _ring(self, number: int, frame: FrameType | None) -> None:
        if self._armed:
            raise OutOfTime


def _alarm_is_free() -> bool:
    """Windows has no alarm, only the main thread hears it, and pytest-timeout may be using it."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return hasattr(signal, "setitimer") and on_main_thread and signal.getitimer(signal.ITIMER_REAL)[0] == 0
