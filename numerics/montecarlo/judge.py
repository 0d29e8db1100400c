"""What sampling says about a statement."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sgdcheck.language.claims import Statement

Status: TypeAlias = Literal["consistent", "contradicted", "inconclusive", "not applicable"]
Effort: TypeAlias = Literal["quick", "full"]


@dataclass(frozen=True)
class Simulation:
    """`sizes` has the integers of each instance tried, such as {"N": 10000, "M": 5000}.

    `margin` is the largest relative violation that the samples leave possible. `error_rate` bounds the
    chance that a true statement is contradicted; `method` says whether that bound is proven.
    """

    status: Status
    samples: int = 0
    sizes: tuple[dict[str, int], ...] = ()
    margin: float | None = None
    error_rate: float | None = None
    method: str = ""
    note: str = ""


def simulate(statement: Statement, seed: int = 0, effort: Effort = "quick") -> Simulation:
    """Sample the statement on large instances that meet its assumptions."""
    return Simulation("inconclusive", note="nothing was sampled")
