"""A theorem's claims, its proof, and what its own text assumes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from sgdcheck.documents.argued import Ids, Property, Scoped, Theorem
from sgdcheck.documents.argument import wording
from sgdcheck.documents.argument.layout import Layout, ids
from sgdcheck.documents.document import place_of
from sgdcheck.documents.infer.prose.clues import Clue, Defined, Denied, NotUnderstood, Supposed
from sgdcheck.documents.infer.prose.moods import home
from sgdcheck.documents.infer.prose.phrases import DISPLAY
from sgdcheck.documents.infer.prose.scoping import Record, View
from sgdcheck.documents.infer.prose.sentences import Sentence
from sgdcheck.documents.sources import Block
from sgdcheck.language.nodes import Place

_PROPERTIES: dict[str, Property] = {"convex": "convexity", "strongly convex": "convexity", "smooth": "smoothness"}


def theorems(layout: Layout, record: Record | None) -> Iterator[Theorem]:
    """Without the `record` of what the prose says, nothing is known of their hypotheses."""
    for block, sentences in layout.blocks.items():
        if block.kind != "theorem" or not (claims := layout.links(block)):
            continue
        proofs = [proof for proof in layout.blocks if proof.proves is block]
        view = record.view(sentences[-1]) if record else View()
        own = (clue for clue in view.all(Supposed) if home(clue.said.sentence.block) is block)
        yield Theorem(
            name=name_of(block),
            claims=claims,
            proof=tuple(link for proof in proofs for link in layout.links(proof)),
            hypotheses=frozenset(place_of(clue.said.place) for clue in own if clue.topic != "sign"),
            scoped=tuple(_scoped(view, sentences)),
            claims_no_more=claims_no_more(layout, block),
            last_line=_last_line(layout, proofs[0]) if len(proofs) == 1 else (),
        )


def name_of(block: Block) -> str:
    name = block.name or block.kind
    return f"{name} {block.number}" if block.number else f"the {name.lower()} in line {block.start.line}"


def claims_no_more(layout: Layout, theorem: Block) -> bool:
    """Whether only glue stands around the displays, from the "then", or else the clause of the first claim, on."""
    sentences = layout.blocks.get(theorem, [])
    text = "\n".join(map(wording.spelled, sentences))
    displays = [formula for formula in layout.formulas(theorem) if formula.display]
    claiming = [number for number, formula in enumerate(displays) if layout.display(formula).links]
    if not claiming:
        return False
    *before, after = text.split(DISPLAY, claiming[0] + 1)
    supposed = DISPLAY.join(before)
    then = wording.CONCLUDES.search(supposed)
    start = supposed[then.end() :] if then else re.split(r"[\n,，](?!\s*$)", supposed)[-1]
    return bool(wording.AROUND_A_CONCLUSION.fullmatch(f"{start} {after}".replace(DISPLAY, " ")))


def _last_line(layout: Layout, proof: Block) -> Ids:
    text = " ".join(map(wording.spelled, layout.blocks[proof]))
    displays = [formula for formula in layout.formulas(proof) if formula.display]
    if not displays or wording.IS_INDIRECT.search(text) or not wording.ENDS_A_PROOF.fullmatch(text.split(DISPLAY)[-1]):
        return ()
    chains = layout.display(displays[-1]).chains
    return ids(chains[0]) if len(chains) == 1 else ()


def _scoped(view: View, sentences: Sequence[Sentence]) -> Iterator[Scoped]:
    """Only where one clue says it all, since two may add up to more."""
    stated = _by_subject([clue for clue in view.known if isinstance(clue, Supposed | Denied | NotUnderstood)])
    unclear = {clue.name.letter for clue in view.known if isinstance(clue, NotUnderstood | Defined)}
    for (letter, topic), clues in stated.items():
        clues = [clue for clue in clues if not is_sign(clue)] or clues
        if len(clues) == 1 and letter not in unclear:
            yield Scoped(letter, topic, "denied" if isinstance(clues[0], Denied) else "stated", _place(clues[0]))
    text = " ".join(map(wording.spelled, sentences))
    has_assumptions = any(home(clue.said.sentence.block).kind == "assumption" for clue in view.known)
    if wording.TAKES_OVER.search(wording.CITES_ASSUMPTIONS.sub("", text) if has_assumptions else text):
        return
    lapsed = [clue for clue in view.possible if isinstance(clue, Supposed) and not is_sign(clue)]
    for subject, clues in _by_subject([c for c in lapsed if home(c.said.sentence.block).kind == "theorem"]).items():
        said = (*stated.get(subject, ()), *stated.get((subject[0], "bound"), ()))  # a property may be written out
        if all(map(is_sign, said)) and subject[0] not in unclear:
            yield Scoped(*subject, "for another theorem", _place(clues[-1]))


def _by_subject(clues: Sequence[Clue]) -> dict[tuple[str, Property | Literal["bound"]], list[Clue]]:
    """A relation that is not plainly a property counts as a bound on every name in it."""
    subjects: dict[tuple[str, Property | Literal["bound"]], list[Clue]] = {}
    for clue in clues:
        if isinstance(clue, Supposed | Denied) and clue.topic in _PROPERTIES:
            subjects.setdefault((clue.name.letter, _PROPERTIES[clue.topic]), []).append(clue)
        elif isinstance(clue, Supposed):
            for letter in sorted({name.letter for name in clue.names}):
                subjects.setdefault((letter, "bound"), []).append(clue)
    return subjects


def is_sign(clue: Clue) -> bool:
    return isinstance(clue, Supposed) and clue.topic == "sign"


def _place(clue: Clue) -> Place:
    return place_of(clue.said.place)
