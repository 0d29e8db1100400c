"""Which worker judges which statement.

Proofs are cached in each process, so statements that share lemmas go to one worker for as long as
the others have something else to do.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sgdcheck.engine.tasks import Task
from sgdcheck.language.claims import Have, Hint, Statement, Use

Group = list[int]
"""The positions of a claim and its links, or of the links of one formula. They always stay together."""


def related_groups(tasks: Sequence[Task]) -> list[list[Group]]:
    """The groups that have something to judge, gathered by the lemmas that join them."""
    group_of = {task.statement.name: task.group for task in tasks if task.statement}
    groups: dict[str, Group] = {}
    joined: dict[str, set[str]] = {}
    for position, task in enumerate(tasks):
        if (statement := task.statement) is None:
            continue
        groups.setdefault(task.group, []).append(position)
        own = joined.setdefault(task.group, {task.group})
        for lemma in (*_lemmas_in(statement.hints), *statement.earlier):
            if (other := joined.get(group_of.get(lemma.name, ""), own)) is not own:
                own, other = sorted((own, other), key=len, reverse=True)
                own |= other
                joined.update(dict.fromkeys(other, own))
    related: dict[int, list[Group]] = {}
    for name, group in groups.items():
        related.setdefault(id(joined[name]), []).append(group)
    return list(related.values())


def foundations(tasks: Sequence[Task]) -> dict[int, frozenset[str]]:
    """By position, the lemmas that a statement's hints name, with the lemmas of those."""
    known: dict[str, frozenset[str]] = {}

    def beneath(statement: Statement) -> frozenset[str]:
        if statement.name not in known:
            known[statement.name] = frozenset()  # a lemma may have the name of the claim that uses it
            lemmas = list(_lemmas_in(statement.hints))
            known[statement.name] = frozenset(lemma.name for lemma in lemmas).union(*map(beneath, lemmas))
        return known[statement.name]

    return {position: beneath(task.statement) for position, task in enumerate(tasks) if task.statement}


def _lemmas_in(hints: Iterable[Hint]) -> Iterator[Statement]:
    for hint in hints:
        if isinstance(hint, Use):
            yield hint.lemma
        elif isinstance(hint, Have):
            yield from _lemmas_in(hint.hints)


class Schedule:
    """A lane that runs out takes the most related groups that are left, or else the later half of the longest queue."""

    def __init__(self, related: Iterable[list[Group]], lanes: int, lemmas: Mapping[int, frozenset[str]]) -> None:
        self._lemmas = lemmas
        self._waiting = deque(sorted(related, key=len, reverse=True))
        self._queues: list[deque[Group]] = [deque() for _ in range(lanes)]
        self._begun: list[deque[int]] = [deque() for _ in range(lanes)]

    def next_for(self, lane: int) -> int | None:
        queue, begun = self._queues[lane], self._begun[lane]
        if not begun and not queue:
            queue += self._waiting.popleft() if self._waiting else self._later_half()
        if not begun and queue:
            begun += queue.popleft()
        return begun.popleft() if begun else None

    def _later_half(self) -> list[Group]:
        """Nothing, if it rests on more lemmas than it has statements: proving those again is slower than waiting."""
        longest = max(self._queues, key=len)
        half = list(longest)[len(longest) // 2 :]
        positions = [position for group in half for position in group]
        if len({name for position in positions for name in self._lemmas.get(position, ())}) > len(positions):
            return []
        for _ in half:
            longest.pop()
        return half
