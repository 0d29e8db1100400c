"""What a label or a number stands for."""

from __future__ import annotations

from collections import Counter

from sgdcheck.documents.argued import Cited, Ids
from sgdcheck.documents.argument.layout import Display, Layout, Span, ids
from sgdcheck.documents.argument.theorems import claims_no_more, is_sign, name_of
from sgdcheck.documents.document import place_of
from sgdcheck.documents.infer.prose.clues import NotUnderstood, Supposed
from sgdcheck.documents.infer.prose.moods import home
from sgdcheck.documents.infer.prose.scoping import Record
from sgdcheck.documents.sources import Block, Formula, Source
from sgdcheck.language.nodes import Place

_NUMBERED_BY_ROW = ("align", "alignat", "flalign", "gather", "eqnarray")


class Targets:
    """Each method gives a name to show and what is cited, or None if that is not sure."""

    def __init__(self, source: Source, layout: Layout, record: Record | None) -> None:
        self.source, self.layout = source, layout
        clues = (clue for clue in (record.clues if record else ()) if isinstance(clue, Supposed | NotUnderstood))
        self.said = Counter(place_of(clue.said.place) for clue in clues if not is_sign(clue))
        # What a definition says of one function may be cited for any.
        self.in_definitions = {
            at for block in layout.blocks if block.kind == "definition" for at in layout.places(block)
        }
        self.labelled: dict[str, list[Formula]] = {}
        for formula in source.formulas:
            for label, _ in formula.labels:
                self.labelled.setdefault(label, []).append(formula)

    def of_label(self, label: str, citing: Formula) -> tuple[str, Cited] | None:
        """Typed numbers may start again in each section, so the latest before the citation is meant."""
        earlier = [formula for formula in self.labelled.get(label, ()) if formula.start.order < citing.start.order]
        if earlier:
            display = self.layout.display(earlier[-1])
            places = frozenset([place_of(earlier[-1].start)]) - self.in_definitions
            cited = self._cited(ids(display.links), ids(_named(display, label)), places)
            return label if label.startswith("(") else f"({label})", cited
        target = self.source.labels.get(label)
        return self._of_block(home(target), citing) if isinstance(target, Block) else None

    def of_number(self, name: str, number: str, citing: Formula) -> tuple[str, Cited] | None:
        blocks = [block for block in self.layout.blocks if (block.name.lower(), block.number) == (name.lower(), number)]
        return self._of_block(blocks[0], citing) if len(blocks) == 1 else None

    def _of_block(self, block: Block, citing: Formula) -> tuple[str, Cited] | None:
        links = self.layout.links(block)
        if block.kind == "assumption":
            return name_of(block), self._cited(links, links, self.layout.places(block))
        if block.kind == "theorem" and claims_no_more(self.layout, block) and block.start.order < citing.start.order:
            return name_of(block), Cited(links, links, frozenset())
        return None

    def _cited(self, links: Ids, named: Ids, places: frozenset[Place]) -> Cited:
        return Cited(links, named, places, sum(self.said[place] for place in places))


def _named(display: Display, label: str) -> list[Span]:
    """The links of the label's chain, from the row after the label before it to its own row."""
    formula = display.formula
    ends = {display.row_end(offset) for _, offset in formula.labels}
    if len(ends) == 1 and formula.environment not in _NUMBERED_BY_ROW:
        return list(display.links)
    end = display.row_end(dict(formula.labels)[label])
    links = display.between(max((other for other in ends if other < end), default=0), end)
    return [link for chain in display.chains if links and links[-1] in chain for link in chain if link in links]
