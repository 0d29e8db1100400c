"""A step that is true, but not for the reason given.

Authors leave out reasons all the time, so a reason that is not enough is no fault. One that is no help is: the proof
does without it, and it can stand in for none of the hypotheses that the proof does need.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sgdcheck.documents.argued import Cited, Property, Reason
from sgdcheck.documents.elaborate.relevance import ingredients
from sgdcheck.engine.argument.judged import Judged, Link, Warned, is_routine, property_of
from sgdcheck.engine.printing import formula
from sgdcheck.language.operators import Expectation, Sum
from sgdcheck.language.propositions import InClass
from sgdcheck.language.terms import Proposition, Symbol
from sgdcheck.language.traversal import walk

MOST_HYPOTHESES = 3
"""Each costs a search for a counterexample."""


def wrong_reason(judged: Judged, reason: Reason) -> Iterator[Warned]:
    step = _step(judged.all_of(reason.links)) if reason.is_whole else None
    if step is None or step.claim is None or any(gap.is_grave or gap.is_opaque for gap in step.task.caution.gaps):
        return
    grounds = [_of_property(step, name) for name in sorted(reason.properties)]
    grounds += [_of_cited(judged, step, cited) for cited in reason.cited]
    given, needed = [claim for ground in grounds for claim in ground], _substance(step)
    if not all(grounds) or not 0 < len(needed) <= MOST_HYPOTHESES or not set(given).isdisjoint(needed):
        return
    in_mind = step.task.hypotheses | step.task.caution.possible
    given += [claim for claim, fact in in_mind.items() if is_routine(claim, fact)]
    if all(judged.fails(step.claim, (*given, *(kept for kept in needed if kept is not out))) for out in needed):
        uses = " and ".join(_sourced(step, claim) for claim in needed)
        yield step.warning(
            "wrong-reason", f"this step is true, but it does not follow from {reason.words}: it needs {uses}"
        )


def _step(links: list[Link]) -> Link | None:
    """The link that a reason is for: the only one, or the only inequality among equations that need nothing."""
    if not all(link.is_proved for link in links):
        return None
    steps = [link for link in links if _substance(link) or link.operator != "="]
    return steps[0] if len(steps) == 1 else None


def _substance(link: Link) -> list[Proposition]:
    return [claim for claim, fact in link.used.items() if not is_routine(claim, fact)]


def _of_property(step: Link, name: Property) -> list[Proposition]:
    """The hypotheses that a word may mean. Over a sum or a mean, "convexity" may be that of a norm, as in Jensen."""
    others = _substance(step)
    has_mean = step.claim is not None and any(isinstance(node, Sum | Expectation) for node in walk(step.claim))
    if not any(map(property_of, others)) or (name == "convexity" and has_mean):
        return []
    named = [claim for claim in step.task.hypotheses if property_of(claim) == name]
    if named or name != "convexity":
        return named
    return [replace(claim, function_class="convex", constant=None) for claim in others if isinstance(claim, InClass)]


def _of_cited(judged: Judged, step: Link, cited: Cited) -> list[Proposition]:
    """What a cited passage assumes, or is proved from. That gives every instance of it, at any point and any time.

    A line that needs no hypothesis may help anywhere, and so may a lemma whose hypotheses are about other things.
    """
    lines = judged.all_of(cited.links)
    if len(lines) < len(cited.links) or not all(line.is_proved for line in lines):
        return []
    stated = [(claim, fact) for claim, fact in judged.hypotheses if fact.place in cited.places]
    if len({fact for claim, fact in stated if not is_routine(claim, fact)}) < cited.said:
        return []  # a part of it was not read, or repeats a hypothesis that is known by another line
    assumed = [claim for claim, _ in stated]
    behind = [claim for line in lines for claim in _substance(line)]
    is_substantial = assumed or any(map(_substance, judged.all_of(cited.named)))
    is_at_hand = all(claim in step.task.hypotheses for claim in behind)
    is_known = all(claim in step.task.hypotheses or _is_unrelated(claim, step) for claim in assumed)
    return assumed + behind if is_substantial and is_at_hand and is_known else []


def _is_unrelated(claim: Proposition, step: Link) -> bool:
    """Whether it shares nothing with a step but sizes. The reader leaves such an assumption out of the step's own."""
    parts = step.task.statement.parts if step.task.statement else ()
    shared = {name for part in parts for name in ingredients(part) & ingredients(claim)}
    return all(isinstance(name, Symbol) and name.is_integer for name in shared)


def _sourced(step: Link, claim: Proposition) -> str:
    shown = formula(claim)
    return next(f"{shown.text} ({p.origin(step.result.file)})" for p in step.result.reading if p.formula == shown)
