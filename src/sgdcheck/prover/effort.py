"""How far a search may go: its steps in all, and what it may still try on the way down from one goal."""

from __future__ import annotations

from dataclasses import dataclass, replace

HIGHEST_LEVEL = 3
"""Of the search for one certificate. A higher level tries more facts and squares."""

MAX_STEPS, SHORT_SEARCH = 25_000, 6000
"""Steps are those of `Meter`. Nearly every proof that the long search finds, the short one finds too."""

MAX_CERTIFICATE_STEPS = 18_000
"""For one goal at one frontier, so that a hopeless route leaves room for the next."""

GOAL_STEPS = 60
"""For setting up a goal, besides the size of its form."""


@dataclass(frozen=True)
class Effort:
    """What may still be tried on the way down from one goal."""

    level: int = HIGHEST_LEVEL
    splits: int = 3
    inductions: int = 1
    sums: int = 2
    limits: int = 2
    prepares: int = 2


ALGEBRA = Effort(0, 0, 0, 0, 0, 0)
REWRITING = Effort(1, 0, 0, 0, 0, 0)
ROUTINE = Effort(1, 2, 0, 0, 0, 1)
SIDE = Effort(2, 2, 0, 1, 0, 1)
"""For what a lemma assumes."""

GUESS = replace(SIDE, prepares=0, splits=1)
"""For steps that the search thought of itself."""
