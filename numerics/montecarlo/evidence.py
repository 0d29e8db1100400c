"""What Monte Carlo reports. It is plain data, and can be read without loading NumPy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

Status: TypeAlias = Literal["consistent", "contradicted", "inconclusive", "not applicable"]
Finding: TypeAlias = Literal["consistent", "contradicted", "doubtful", "too noisy"]


@dataclass(frozen=True)
class Trial:
    """What the samples of one instance show. `left` and `right` are estimates, along the worst direction."""

    finding: Finding
    sizes: dict[str, int]
    samples: int
    margin: float | None
    method: str
    left: float
    right: float


@dataclass(frozen=True)
class Simulation:
    """`sizes` has the integers of each instance that counts, such as {"N": 10000, "M": 5000}.

    `margin` is the largest relative violation that the samples leave possible, and `method` says whether
    it is proven or approximate. `error_rate` is a proven bound on the chance that a true statement is
    contradicted. `trials` has the figures of each instance.
    """

    status: Status
    samples: int = 0
    sizes: tuple[dict[str, int], ...] = ()
    margin: float | None = None
    error_rate: float | None = None
    method: str = ""
    note: str = ""
    trials: tuple[Trial, ...] = ()
