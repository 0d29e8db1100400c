"""The choices from which an instance is built. Hypothesis draws them, and a smaller choice is a simpler one."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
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
_FURTHEST = 24
"""The most steps of a stretch, in either direction. Two steps double."""

TAPES = strategies.binary(min_size=TAPE_LENGTH, max_size=TAPE_LENGTH)


@dataclass(frozen=True)
class Blueprint:
    """All that decides an instance of a given statement.

    `level` sets how large the integers are, and `pinned` fixes some of them. `changed` overrides choices of the
    tape, and `attempts` names the attempt that succeeded for each group of unknowns; both serve shrinking.
    If it is `stretched`, values are of very different sizes.
    """

    tape: bytes
    level: int = 1
    pinned: tuple[tuple[Symbol, int], ...] = ()
    changed: tuple[tuple[ChoiceKey, int], ...] = ()
    attempts: tuple[tuple[object, object], ...] = ()
    stretched: bool = False


@dataclass
class Choices:
    """Choices are found by name, so that an unknown's value does not depend on which others there are."""

    tape: bytes
    attempt: int = 0
    changed: dict[ChoiceKey, int] = field(default_factory=dict)
    stretched: bool = False
    made: dict[ChoiceKey, tuple[int, int]] = field(default_factory=dict)

    def about(self, *label: object) -> Chooser:
        return Chooser(self, " ".join(map(str, label)))


class Chooser:
    """A run of choices about one thing."""

    def __init__(self, choices: Choices, label: str) -> None:
        self.choices, self.label, self.count, self.stretches = choices, label, 0, 0
        code = crc32(f"{label} {choices.attempt}".encode())
        self.start, self.stride = code % TAPE_LENGTH, 1 + (code >> 12) % (TAPE_LENGTH - 1)

    def below(self, limit: int) -> int:
        key = (self.label, self.count)
        drawn = self.choices.tape[(self.start + self.stride * self.count) % TAPE_LENGTH]
        choice = self.choices.changed.get(key, drawn) % limit
        self.choices.made[key] = (choice, limit)
        self.count += 1
        return choice

    def stretch(self) -> Fraction:
        """A positive factor, which is 1 unless a search has changed it or the blueprint is stretched."""
        self.stretches += 1
        key = (self.label, -self.stretches)
        drawn = self.choices.tape[(self.start - self.stride * self.stretches) % TAPE_LENGTH]
        choice = self.choices.changed.get(key, drawn // 2 % _FURTHEST if self.choices.stretched and drawn % 2 else 0)
        self.choices.made[key] = (choice, 2 * _FURTHEST + 1)
        return _FACTORS[choice]

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def one_in(self, times: int) -> bool:
        return self.below(times) == times - 1


def is_stretch(key: ChoiceKey) -> bool:
    return key[1] < 0


def stretched_further(choice: int, steps: int) -> int:
    return _STEPS.index(max(-_FURTHEST, min(_STEPS[choice] + steps, _FURTHEST)))


def _factor(steps: int) -> Fraction:
    """1, 3/2, 2, 3, 4, 6, and so on."""
    return 1 / _factor(-steps) if steps < 0 else Fraction(2 + steps % 2, 2) * (1 << steps // 2)


_STEPS = sorted(range(-_FURTHEST, _FURTHEST + 1), key=abs)
_FACTORS = tuple(map(_factor, _STEPS))

EVEN_TAPES = tuple(bytes([choice]) * TAPE_LENGTH for choice in (1, 24, 6))
"""One choice throughout makes all members, entries or eigenvalues equal, or with 6 all but one member.

That is where many bounds are tight.
"""


def tapes(seed: int) -> Iterator[bytes]:
    """Without end. They suit any statement, so Hypothesis runs once in a process and not once for each."""
    for batch in count():
        yield from _batch(seed, batch)


@lru_cache(maxsize=256)
def _batch(seed: int, number: int) -> tuple[bytes, ...]:
    drawn: list[bytes] = []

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

    with _no_files_left(), _no_scan_for_constants():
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


@contextmanager
def _no_scan_for_constants() -> Iterator[None]:
    """Hypothesis parses every loaded module for constants to mix in, which takes a second. None is as long as a tape.

    It has no setting for this. Where a version lacks these private names the scan runs, and the tapes are the same.
    """
    providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
    if not (hasattr(providers, "_get_local_constants") and hasattr(providers, "Constants")):
        yield
        return
    scan, providers._get_local_constants = providers._get_local_constants, providers.Constants
    try:
        yield
    finally:
        providers._get_local_constants = scan
