"""A display under the written declarations and some inferred lines."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sgdcheck.documents.declarations import grammar
from sgdcheck.documents.declarations.entries import Assumption, Declared, Entry
from sgdcheck.documents.elaborate.elaborator import Formula, Scope, elaborate, faults
from sgdcheck.documents.infer.model.lines import Line
from sgdcheck.documents.infer.notation.chains import text_at
from sgdcheck.documents.syntax.tokens import Display, Stop, flatten


@dataclass(frozen=True)
class Reading:
    """`sources` has the clue behind each inferred declaration, and `unparsed` those whose lines did not parse."""

    display: Display
    not_claims: Collection[int]
    scope: Scope
    given: Sequence[Assumption] = ()
    sources: dict[Declared, object] = field(default_factory=dict)
    unparsed: dict[object, str] = field(default_factory=dict)

    def under(self, lines: Iterable[Line]) -> Reading:
        reading = self
        for line in lines:
            reading = reading._with(line)
        return reading

    def _with(self, line: Line) -> Reading:
        text = text_at(line.text, line.place)
        try:
            parsed = grammar.read_line(text, self.scope, grammar.origin_of(text, line.basis))
        except (Stop, RecursionError) as error:
            return replace(self, unparsed=self.unparsed | {line.source: str(error)})
        if parsed == [grammar.Entrywise()]:
            return replace(self, scope=self.scope.with_entrywise_vectors())
        declared = [part for part in parsed if isinstance(part, Entry | Assumption) and not self._is_written(part)]
        given = [part.assumption for part in parsed if isinstance(part, grammar.Given)]
        sources = self.sources | dict.fromkeys((*declared, *given), line.source)
        return replace(self, scope=self.scope.adding(declared), given=(*self.given, *given), sources=sources)

    def _is_written(self, part: Declared) -> bool:
        earlier = self.scope.in_force(part) if isinstance(part, Entry) else None
        return earlier is not None and earlier not in self.sources

    @cached_property
    def formula(self) -> Formula:
        return elaborate(self.display, self.scope, given=self.given, defines=False, not_claims=self.not_claims)[0]

    @property
    def failed(self) -> dict[object, str]:
        """The clues whose lines have no meaning, and why. One that only rests on such a line is tried again."""
        broken = {**faults(self.scope), **self.formula.faults}
        at_fault = [declared for declared, stop in broken.items() if _is_own(declared, stop)] or broken
        failed = self.unparsed | {self.sources.get(declared): broken[declared].problem for declared in at_fault}
        return {source: problem for source, problem in failed.items() if source is not None}


def _is_own(declared: Declared, stop: Stop) -> bool:
    head = declared.pattern.head if isinstance(declared, Entry) else declared.token
    return any(token is stop.token for token in (head, *flatten(declared.body)))
