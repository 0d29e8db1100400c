"""Where the hypotheses of a verdict on a document come from, and what its author could add to get one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from sgdcheck.documents.document import Caution, Fact, Gap
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import Premise, PrintedFormula, Result
from sgdcheck.language.terms import Proposition


def premises(
    result: Result, hypotheses: Mapping[Proposition, Fact], declared: Sequence[Fact], caution: Caution
) -> tuple[Premise, ...]:
    """The hypotheses that a proof used, or else all that the instances met. Then what the names rest on."""
    if result.statement is None:
        return ()
    in_force, possible = _by_formula(hypotheses), _by_formula(caution.possible)
    bearing = result.uses if result.verdict == "proved" else result.assumptions
    assumed = [
        Premise(fact, shown, in_force=shown in in_force)
        for shown in bearing
        if isinstance(shown, PrintedFormula) and (fact := in_force.get(shown) or possible.get(shown))
    ]
    return tuple(dict.fromkeys((*assumed, *map(Premise, declared))))


def gaps(result: Result, caution: Caution) -> tuple[Gap, ...]:
    """What keeps a link unchecked, where a line of declarations can say it."""
    if result.verdict != "unchecked":
        return ()
    found = _needed(result, caution) if result.needs else _doubted(result.reason or "", caution)
    return tuple(dict.fromkeys(gap for gap in found if gap.answer))


def _needed(result: Result, caution: Caution) -> Iterator[Gap]:
    known = _by_formula(caution.possible | caution.usual)
    for needed in result.needs:
        written = re.sub(r"\\text\{([^{}]*)\}", r" \1 ", needed.latex)
        answer = known[needed].text if needed in known else f"assume {' '.join(written.split())}"
        yield Gap(f"the text does not state that {needed.text}", answer)


def _doubted(reason: str, caution: Caution) -> Iterator[Gap]:
    """A reason names only the first gap. The others stand in the way too, but can wait while one is grave."""
    if any(gap.problem in reason for gap in caution.gaps):
        yield from [gap for gap in caution.gaps if gap.is_grave or gap.is_opaque] or caution.gaps
    for claim, fact in caution.possible.items():
        if f"`{fact.text}`" in reason:
            yield Gap(f"the text does not state that {formula(claim).text}", fact.text)


def _by_formula(hypotheses: Mapping[Proposition, Fact]) -> dict[PrintedFormula, Fact]:
    return {formula(claim): fact for claim, fact in hypotheses.items()}
