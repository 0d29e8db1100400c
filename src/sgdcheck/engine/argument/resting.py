"""Which lines rest on a wrong one. The judges say so where a false line follows from another; the outline says more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sgdcheck.documents.argued import Argument
from sgdcheck.engine.results import Result


def with_what_they_rest_on(results: Sequence[Result], argument: Argument) -> list[Result]:
    """A theorem rests on its proof, and a step on what it cites. A line with a proof of its own passes nothing on."""
    by_id = {result.id: result for result in results}
    grounds: dict[str, list[str]] = {result.id: list(result.rests_on) for result in results}
    for link, ground in _argued_from(argument):
        if link in by_id and ground in by_id and link not in by_id[ground].rests_on:
            grounds[link].append(ground)
    return [
        replace(
            result,
            rests_on=_wrong_lines_behind(result.id, grounds, by_id),
            is_consequence=result.is_false and any(id in by_id and by_id[id].is_fault for id in result.rests_on),
        )
        for result in results
    ]


def _argued_from(argument: Argument) -> Iterator[tuple[str, str]]:
    for theorem in argument.theorems:
        yield from ((claim, line) for claim in theorem.claims for line in theorem.proof)
    for reason in argument.reasons:
        yield from ((link, line) for link in reason.links for cited in reason.cited for line in cited.named)


def _wrong_lines_behind(start: str, grounds: dict[str, list[str]], by_id: dict[str, Result]) -> tuple[str, ...]:
    wrong, seen, waiting = [], {start}, list(grounds[start])
    for id in waiting:
        if id in seen:
            continue
        seen.add(id)
        if id not in by_id or by_id[id].is_false:  # with -k, one that the judges named may have no result
            wrong.append(id)
        elif by_id[id].verdict != "proved":
            waiting += grounds[id]
    return tuple(wrong)
