"""The choices from which an instance is built. Hypothesis draws them, and a smaller choice is a simpler one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias, TypeVar
from zlib import crc32

import hypothesis
from hypothesis import configuration, strategies

from sgdcheck.language.terms import Symbol

T = TypeVar("T")
ChoiceKey: TypeAlias = tuple[str, int]

TAPE_LENGTH = 251
"""A prime, so that every stride visits the whole tape."""

_BATCH = 48

TAPES = strategies.binary(min_size=TAPE_LENGTH, max_size=TAPE_LENGTH)


@dataclass(frozen=True)
class Blueprint:
    """All that decides an instance of a given statement.

    `level` sets how large the integers are, and `pinned` fixes some of them. `changed` overrides choices of the
    tape, and `attempts` names the attempt that succeeded for each group of unknowns; both serve shrinking.
    """

    tape: bytes
    level: int = 1
    pinned: tuple[tuple[Symbol, int], ...] = ()
    changed: tuple[tuple[ChoiceKey, int], ...] = ()
    attempts: tuple[tuple[object, object], ...] = ()


@dataclass
class Choices:
    """Choices are found by name, so that an unknown's value does not depend on which others there are."""

    tape: bytes
    attempt: int = 0
    changed: dict[ChoiceKey, int] = field(default_factory=dict)
    made: dict[ChoiceKey, tuple[int, int]] = field(default_factory=dict)

    def about(self, *label: object) -> Chooser:
        return Chooser(self, " ".join(map(str, label)))


class Chooser:
    """A run of choices about one thing."""

    def __init__(self, choices: Choices, label: str) -> None:
        self.choices, self.label, self.count = choices, label, 0
        code = crc32(f"{label} {choices.attempt}".encode())
        self.start, self.stride = code % TAPE_LENGTH, 1 + (code >> 12) % (TAPE_LENGTH - 1)

    def below(self, limit: int) -> int:
        key = (self.label, self.count)
        drawn = self.choices.tape[(self.start + self.stride * self.count) % TAPE_LENGTH]
        choice = self.choices.changed.get(key, drawn) % limit
        self.choices.made[key] = (choice, limit)
        self.count += 1
        return choice

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def one_in(self, times: int) -> bool:
        return self.below(times) == times - 1


def tapes(seed: int) -> Iterator[bytes]:
    """Without end. They suit any statement, so Hypothesis runs once in a process and not once for each."""
    for batch in count():
        yield from _batch(seed, batch)


@lru_cache(maxsize=256)
def _batch(seed: int, number: int) -> tuple[bytes, ...]:
    drawn: list[bytes] = []

    # Hypothesis mixes in constants from the loaded modules, but only of a permitted length, which none has.
    @hypothesis.seed(f"{seed} {number}")
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_BATCH + 1,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(TAPES)
    def collect(tape: bytes) -> None:
        drawn.append(tape)

    with _no_files_left():
        collect()
    return tuple(tape for tape in dict.fromkeys(drawn) if any(tape))


@contextmanager
def _no_files_left() -> Iterator[None]:
    """Hypothesis would keep its caches in the user's working directory."""
    home: Any = configuration.storage_directory(
        intent_to_write=False
    )  # a path, or in later versions an object with one
    with TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(getattr(home, "path", home))
