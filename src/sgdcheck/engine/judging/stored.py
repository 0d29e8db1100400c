"""Keeping a whole judgement in the cache. One that says `proved` counts only when the kernel has replayed its proof."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sgdcheck.engine.judging.evidence import theorem_found
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.judging.verdict import Judgement
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Decision, Evidence, Question
from sgdcheck.language.claims import Statement
from sgdcheck.language.tables import from_json, require, to_json
from sgdcheck.prover.bundles import Bundle, bundled, replay
from sgdcheck.prover.dependencies import trimmed
from sgdcheck.prover.recall import in_context, slot_for


class _Entry(NamedTuple):
    assumptions: tuple[int, ...]  # the positions of those under which it was judged
    outcome: str  # the evidence and the decision, as JSON
    names: tuple[str, ...]  # what the outcome calls the earlier statements
    proof: Bundle


def judged_once(
    question: Question, statement: Statement, options: Options, panel: Panel, work: Callable[[], Judgement]
) -> Judgement:
    """A judgement in which a judge crashed or ran out of time is not kept."""
    asked = question.in_document, question.expect, options.of_judges()
    # A link's name is its place, which any edit above it changes. So it is left out here, and put in on loading.
    slot = slot_for(("judgement", in_context(statement, named=not question.in_document), asked))
    if slot is None:
        return work()
    if judgement := panel.ask("reading the cache", lambda: slot.load(lambda text: _load(text, statement))):
        return judgement
    judgement = work()
    if not panel.errors:
        Panel(panel.deadline).ask("writing the cache", lambda: slot.save(lambda: _dump(judgement, statement, options)))
    return judgement


def _dump(judgement: Judgement, stated: Statement, options: Options) -> str:
    is_proved = judgement.decision.verdict == "proved"
    proof = bundled(trimmed(theorem_found(judgement.statement, options.seed))) if is_proved else ()
    assumptions = tuple(map(stated.assumptions.index, judgement.statement.assumptions))
    return to_json(_Entry(assumptions, to_json((judgement.evidence, judgement.decision)), _names(stated), proof))


def _load(text: str, stated: Statement) -> Judgement:
    entry: _Entry = from_json(text, _Entry)
    statement = replace(stated, assumptions=tuple(stated.assumptions[n] for n in entry.assumptions))
    evidence, decision = from_json(_renamed(entry.outcome, entry.names, _names(stated)), tuple[Evidence, Decision])
    if decision.verdict == "proved":
        replay(entry.proof, statement)
    return Judgement(statement, evidence, decision)


def _names(statement: Statement) -> tuple[str, ...]:
    return tuple(line.name for line in statement.earlier)


def _renamed(outcome: str, old: Sequence[str], new: Sequence[str]) -> str:
    """All at once, since a.md:5:3 may have become a.md:7:3, and that a.md:9:3. But a.md:5:31 is another name."""
    require(len(old) == len(new), "it has other earlier statements")
    changes = {json.dumps(was)[1:-1]: json.dumps(now)[1:-1] for was, now in zip(old, new, strict=True) if was != now}
    if not changes:
        return outcome
    return re.sub(rf"(?:{'|'.join(map(re.escape, changes))})(?!\d)", lambda name: changes[name[0]], outcome)
