"""A theorem that assumes more than it needs, and one that is proved from more than it assumes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sgdcheck.documents.argued import Scoped, Theorem
from sgdcheck.documents.document import Fact
from sgdcheck.engine.argument.judged import Judged, Link, Warned, is_routine, property_of
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import ArgumentWarning, Premise
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import conditions
from sgdcheck.language.model import Function
from sgdcheck.language.propositions import conjuncts
from sgdcheck.language.terms import Proposition, Relation, Symbol
from sgdcheck.language.traversal import find


def unused(judged: Judged, theorem: Theorem) -> Iterator[Warned]:
    """Every link of the theorem and of its proof is proved without it."""
    links = judged.all_of((*theorem.claims, *theorem.proof))
    if not (theorem.proof and theorem.claims_no_more and links and all(link.is_proved for link in links)):
        return
    used = {claim: fact for link in links for claim, fact in link.used.items()}
    stated = {claim: fact for link in links[: len(theorem.claims)] for claim, fact in link.task.hypotheses.items()}
    for claim, fact in stated.items():
        is_own = fact.basis == "stated" and fact.place in theorem.hypotheses and not is_routine(claim, fact)
        if is_own and fact not in used.values() and not _may_be_needed_silently(claim, used, links):
            message = f"{theorem.name} assumes that {formula(claim).text}, but it and its proof hold without that"
            yield Warned(links[0].result.id, ArgumentWarning("unused-hypothesis", message, *fact.place))


def _may_be_needed_silently(claim: Proposition, used: dict[Proposition, Fact], links: list[Link]) -> bool:
    """It may be what makes a denominator nonzero, or a sign that was taken by convention true."""
    if property_of(claim):
        return False
    granted = [other for other, fact in used.items() if fact.basis == "convention"]
    granted += conditions(*(link.claim for link in links if link.claim is not None))
    return set(claim.free_symbols) <= {symbol for other in granted for symbol in other.free_symbols}


def overridden(judged: Judged, theorem: Theorem) -> Iterator[Warned]:
    """A written declaration outlasts the theorem that it was written for, and may then prove the next."""
    warned: set[Fact] = set()
    for link in (judged.links[id] for id in (*theorem.claims, *theorem.proof) if id in judged.links):
        for claim, fact in link.used.items():
            if fact.basis != "written" or fact in warned:
                continue
            texts = (_text_is_weaker(judged, link, claim, said) for said in theorem.scoped if _is_about(claim, said))
            if instead := next(filter(None, texts), None):
                warned.add(fact)
                written = f"{formula(claim).text} ({Premise(fact).origin(link.result.file)})"
                yield link.warning(
                    "stronger-declaration", f"this is proved from {written}, but {theorem.name} {instead}"
                )


def _is_about(claim: Proposition, said: Scoped) -> bool:
    if property_of(claim):
        names = [function.slot.name for function in find(Function, claim)] if property_of(claim) == said.topic else []
    else:
        relations = [part for part in conjuncts(claim) if isinstance(part, Relation) and said.topic == "bound"]
        names = [side.name for part in relations for side in (part.left, part.right) if isinstance(side, Symbol)]
    return any(said.letter in ("", re.split(r"[_^]", name)[0]) for name in names)


def _text_is_weaker(judged: Judged, link: Link, written: Proposition, said: Scoped) -> str | None:
    """What the theorem does instead, if the written hypothesis says more."""
    hypotheses = link.task.hypotheses
    if said.standing == "denied":
        return f"does without {said.topic} (line {said.place.line})"
    if said.standing == "for another theorem":
        is_range = is_routine(written, hypotheses[written])
        return None if is_range else f"does not assume it: line {said.place.line} is for another theorem"
    stated = (claim for claim, fact in hypotheses.items() if fact.place == said.place and fact.basis == "stated")
    weaker = next((claim for claim in stated if _implies(link, written, claim)), None)
    if weaker is None or not judged.fails(written, (claim for claim in hypotheses if claim is not written)):
        return None
    return f"assumes only that {formula(weaker).text} (line {said.place.line})"


def _implies(link: Link, written: Proposition, stated: Proposition) -> bool:
    from sgdcheck.prover.prove import briefly

    hypotheses = link.task.hypotheses.items()
    routine = [claim for claim, fact in hypotheses if is_routine(claim, fact) and claim not in (written, stated)]
    return written in briefly(Statement(stated, (*routine, written))).uses
