"""The declarations that a user wrote. They win, and what they leave undeclared is inferred."""

from __future__ import annotations

from collections.abc import Iterator

from sgdcheck.documents.declarations.entries import Assumption, Declared, Entry
from sgdcheck.documents.declarations.table import SymbolTable
from sgdcheck.documents.infer.notation.document import Notation, Sketched
from sgdcheck.documents.infer.notation.spelling import Name
from sgdcheck.documents.syntax.tokens import spell

_VALUES = ("real", "integer", "vector", "matrix", "symmetric")


class Written:
    def __init__(self, notation: Notation, table: SymbolTable) -> None:
        self.notation, self.table = notation, table
        self.assumptions = [line for line in table.declarations if isinstance(line, Assumption) and not line.fault]

    def __contains__(self, name: Name) -> bool:
        return self.entry(name) is not None

    def entry(self, name: Name) -> Entry | None:
        return next((entry for entry in reversed(self.table.named(name.letter)) if _is_for(entry, name)), None)

    def sizes(self, name: Name) -> tuple[str, ...] | None:
        entry = self.entry(name)
        if entry is None or entry.kind is None or entry.kind.word not in _VALUES:
            return None
        sizes = tuple(map(spell, entry.kind.arguments))
        return sizes * 2 if entry.kind.word == "symmetric" else sizes

    def formulas(self, line: Declared) -> Iterator[Sketched]:
        """What a definition or an assumption says, for the names in it."""
        if isinstance(line, Entry):
            texts = [line.origin.text.partition(" ")[2].partition(" for ")[0]] if line.body else []
        elif line.properties:
            function = self.notation.spelling.as_function(self._subject(line))
            subject = f"{function.written()}({self.notation.point})" if function else spell(line.body)
            texts = [subject, *(spell(constant) for _, constant in line.properties if constant)]
        else:
            texts = [spell(line.body)]
        return (chain for text in texts for chain in self.notation.implied(text))

    def _subject(self, line: Assumption) -> Name:
        chains = self.notation.implied(spell(line.body))
        use = chains[0].sole(0) if chains else None
        return use.name if use else Name("")

    def variables(self, line: Declared) -> set[Name]:
        """The names that stand for any value in a line."""
        own = [*dict(line.clauses.types), *(line.pattern.parameters if isinstance(line, Entry) else ())]
        return set(map(Name, (*own, self.notation.point)))

    def counts(self, line: Declared) -> list[str]:
        """The sizes in the types of a line, and the ends of its ranges."""
        kinds = [*dict(line.clauses.types).values(), *([line.kind] if isinstance(line, Entry) and line.kind else [])]
        sized = (kind for kind in kinds if kind.word not in ("bernoulli", "normal"))
        sizes = (size for kind in sized for size in kind.arguments[: 1 if kind.word == "index" else None])
        ends = (end for span in line.clauses.spans for end in (span.low, span.high))
        return [text for text in map(spell, (*sizes, *ends)) if text not in ("real", "sample")]


def _is_for(entry: Entry, name: Name) -> bool:
    """Whether a line declares a name: itself, its bare copy or its square."""
    pattern = entry.pattern
    if entry.arity != name.arity:
        return False
    own, wanted = _unbraced(pattern.name), _unbraced(name.stem.written())
    is_member = bool(name.indices) and not pattern.indices
    is_copy = entry.keyword == "draw" and not name.indices
    if own == f"{wanted}^2":
        return not is_member
    return own == wanted and (len(pattern.indices) == name.indices or is_copy)


def _unbraced(spelling: str) -> str:
    return spelling.translate(dict.fromkeys(map(ord, " {}")))
