"""Asking the judges, within one deadline."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from sgdcheck.prover.recall import recalled_call
from sgdcheck.runtime.deadline import Deadline, OutOfTime

T = TypeVar("T")


@dataclass
class Panel:
    """Asks the judges, and keeps the failure of one from the others."""

    deadline: Deadline
    errors: list[str] = field(default_factory=list)
    out_of_time: bool = False

    @property
    def failures(self) -> str:
        return "; ".join(self.errors)

    def ask(self, judge: str, query: Callable[[], T], share: float = 1) -> T | None:
        """The judge's answer, or None if it crashes or needs more than its `share` of the time that is left."""
        if self.out_of_time and self.deadline.remaining <= 0:
            return None
        try:
            return Deadline(share * self.deadline.remaining).call(query)
        except OutOfTime:
            self.out_of_time = True
            self.errors.append(f"time ran out in {judge}; raise --timeout")
        except Exception as error:
            innermost = traceback.extract_tb(error.__traceback__)[-2:]
            place = " → ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in innermost)
            self.errors.append(f"{judge} failed with {type(error).__name__} at {place}: {error}")
        return None

    def recall(self, judge: str, query: partial[T], share: float = 1) -> T | None:
        """As `ask`, but the answer is kept in the cache. See `recalled_call` for which functions may be."""
        return self.ask(judge, partial(recalled_call, query), share)
