"""The theorems that the normal form and z3 apply by themselves, where no step of a proof names them.

To learn whether a proof rests on one, the kernel replays it with that theorem barred. The `theorem` of a
primitive of scalars is one of them too.
"""

from __future__ import annotations

from dataclasses import dataclass, field

CURVATURE_ORDER = "mu <= L for a function that is mu-strongly convex and L-smooth"
STEIN = "Stein's identity for the moments of a normal law"

Barred = frozenset[str]


@dataclass
class Background:
    barred: Barred = frozenset()
    consulted: set[str] = field(default_factory=set)
    """By any proof that has shared this background, so one proof may need fewer."""

    def allows(self, theorem: str) -> bool:
        if theorem in self.barred:
            return False
        self.consulted.add(theorem)
        return True
