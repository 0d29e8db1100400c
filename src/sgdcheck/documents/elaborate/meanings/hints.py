"""What the lines `have`, `induct`, `cite` and `use` tell the prover. A hint is proved before it is used."""

from __future__ import annotations

from typing import NamedTuple

from sgdcheck.documents.declarations.entries import Assumption
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.meanings import assumptions
from sgdcheck.documents.elaborate.terms import relations
from sgdcheck.documents.syntax.parser import Comparison, parse
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language.claims import Cite, Have, Hint, Induction
from sgdcheck.language.functions import all_of
from sgdcheck.language.nodes import Node
from sgdcheck.language.terms import Symbol


class UseLine(NamedTuple):
    """The links in a line of the document are lemmas, with terms put for some of their symbols."""

    token: Token
    line: int
    replacements: tuple[tuple[Node, Node], ...]


def hint(outer: Reading, line: Assumption) -> Hint | UseLine:
    if line.purpose == "have":
        return Have(all_of(*assumptions.propositions(outer, line, quantified=False)))
    reading = outer.nested(line.body)
    reading.in_index = True
    items = parse(line.body, line.token).unconditioned() if line.body else ()
    if line.purpose == "cite":
        return Cite(line.label, tuple(_argument(reading, item) for item in items))
    if line.purpose == "use":
        return UseLine(line.token, int(line.label), tuple(_replacement(reading, item) for item in items))
    variable, *start = (reading.whole(member) for item in items for member in item.members)
    if not isinstance(variable, Symbol) or not variable.is_integer or len(start) > 1:
        raise Stop(line.token, "an induction is on one integer", "Write `induct on t`, or `induct on t = 1`.")
    return Induction(variable, *start)


def _argument(reading: Reading, item: Comparison) -> Node:
    return all_of(*relations.propositions(reading, [item])) if item.signs else reading.whole(item.members[0])


def _replacement(reading: Reading, item: Comparison) -> tuple[Node, Node]:
    if [sign.text for sign in item.signs] != ["="]:
        raise Stop(item.first, "this is no replacement", "Write `use line 12 with x = x_t`.")
    return reading.whole(item.members[0]), reading.whole(item.members[1])
