"""What a run of claims has in common, said once: the start of their ids, their source and their assumptions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from sgdcheck.language import claims
from sgdcheck.language.claims import Chain, Claim
from sgdcheck.language.terms import Proposition, Symbol

Assumptions: TypeAlias = Proposition | Iterable[Proposition]
Indices: TypeAlias = Symbol | Iterable[Symbol]


@dataclass(frozen=True)
class ClaimBlock:
    """Make one with `block`. Its methods take the keywords of `claim` and `erratum`, which add to the block's own.

    `line=7` or `line="7 and 8"` is put after the block's source, and `source=` replaces that.
    """

    prefix: str
    source: str
    assumptions: tuple[Proposition, ...]
    free_indices: tuple[Symbol, ...]

    def given(self, assuming: Assumptions, *, source: str | None = None) -> ClaimBlock:
        """A block with these assumptions too."""
        source = self.source if source is None else source
        return replace(self, source=source, assumptions=self.assumptions + _as_tuple(assuming))

    def claim(self, id: str, title: str, statement: Chain | Proposition, **keywords: Any) -> Claim:
        return claims.claim(f"{self.prefix}.{id}", statement, title=title, **self._merged(**keywords))

    def lemma(self, id: str, title: str, statement: Chain | Proposition, *, used_in: str, **keywords: Any) -> Claim:
        """A claim that the source needs and does not state."""
        return self.claim(id, title, statement, source=f"used in {used_in}", **keywords)

    def erratum(self, id: str, title: str, statement: Chain | Proposition, **keywords: Any) -> Claim:
        return claims.erratum(f"{self.prefix}.{id}", statement, title=title, **self._merged(**keywords))

    def _merged(
        self,
        assuming: Assumptions = (),
        for_all: Indices = (),
        source: str | None = None,
        line: int | str | None = None,
        **others: Any,
    ) -> dict[str, Any]:
        lines = "" if line is None else f"line {line}" if isinstance(line, int) else f"lines {line}"
        return {
            "assuming": self.assumptions + _as_tuple(assuming),
            "for_all": self.free_indices + _as_tuple(for_all),
            "source": ", ".join(filter(None, (self.source if source is None else source, lines))),
            **others,
        }


def block(prefix: str, *, source: str = "", assuming: Assumptions = (), for_all: Indices = ()) -> ClaimBlock:
    """A block of claims with the ids `prefix.NAME`, which share a source, assumptions and free indices."""
    return ClaimBlock(prefix, source, _as_tuple(assuming), _as_tuple(for_all))


def _as_tuple(one_or_more: Any) -> tuple[Any, ...]:
    return tuple(one_or_more) if isinstance(one_or_more, Iterable) else (one_or_more,)
