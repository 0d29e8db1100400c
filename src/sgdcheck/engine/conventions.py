"""What the meaning of a statement takes for granted, beyond any hypothesis that can be written as a formula."""

from __future__ import annotations

from sgdcheck.language.claims import Statement
from sgdcheck.language.model import Draw, Source
from sgdcheck.language.operators import Expectation, Gradient
from sgdcheck.language.traversal import find, walk
from sgdcheck.language.unequal_laws import is_stand_in


def conventions(statement: Statement) -> tuple[str, ...]:
    parts = statement.parts
    sources = find(Source, *parts)
    listed = [_of_family(source) for source in sources if source.ranges and not source.oracle]
    if len(sources) > 1:
        has_oracle = any(source.oracle for source in sources)
        listed.append("different draws are independent" + (", given the past" if has_oracle else ""))
    if sources and any(isinstance(node, Expectation) for node in walk(*parts)):
        listed.append("moments exist")
    if find(Gradient, *parts):
        listed.append("unknown functions are differentiable")
    return tuple(dict.fromkeys(listed))


def _of_family(source: Source) -> str:
    names = ", ".join(str(Draw(source, which, source.binds)) for which in range(len(source.slots)))
    members = f"({names})" if len(source.slots) > 1 else names
    is_identical = source.is_identically_distributed and not is_stand_in(source)
    return f"the {members} are independent" + (" and identically distributed" if is_identical else "")
