"""The choices from which an instance is built. A smaller choice is a simpler one.

The judge reads them from a seeded tape of bytes. In a property test Hypothesis draws each one as it is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from random import Random
from typing import TypeAlias, TypeVar
from zlib import crc32

from sgdcheck.language.terms import Symbol

T = TypeVar("T")
ChoiceKey: TypeAlias = tuple[tuple[object, ...], int]
"""What a choice is about, mostly an unknown and a detail of it, and its number among the choices about that."""

TAPE_LENGTH = 251
"""A prime, so that every stride visits the whole tape."""

_BATCH = 48
_FURTHEST = 24
"""The most steps of a stretch, in either direction. Two steps double."""


@dataclass(eq=False)
class LiveTape:
    """In place of a tape: `draw(limit)` makes each choice when it is first asked for."""

    draw: Callable[[int], int]
    drawn: dict[tuple[ChoiceKey, int], int] = field(default_factory=dict)

    def choice(self, key: ChoiceKey, attempt: int, limit: int) -> int:
        if (key, attempt) not in self.drawn:
            self.drawn[key, attempt] = self.draw(limit)
        return self.drawn[key, attempt]


@dataclass(frozen=True)
class Blueprint:
    """All that decides an instance of a given statement.

    `level` sets how large the integers are, and `pinned` fixes some of them. `changed` overrides choices of the
    tape, and `attempts` names the attempt that succeeded for each group of unknowns; both serve shrinking.
    If it is `stretched`, values are of very different sizes. If it is `plain`, no guess is read from the tape.
    """

    tape: bytes | LiveTape
    level: int = 1
    pinned: tuple[tuple[Symbol, int], ...] = ()
    changed: tuple[tuple[ChoiceKey, int], ...] = ()
    attempts: tuple[tuple[object, object], ...] = ()
    stretched: bool = False
    plain: bool = False


@dataclass
class Choices:
    """An unknown reads the tape from a place that its position decides, so that its name does not matter."""

    tape: bytes | LiveTape
    attempt: int = 0
    changed: dict[ChoiceKey, int] = field(default_factory=dict)
    stretched: bool = False
    positions: dict[object, int] = field(default_factory=dict)
    made: dict[ChoiceKey, tuple[int, int]] = field(default_factory=dict)

    def about(self, *label: object) -> Chooser:
        return Chooser(self, label)


class Chooser:
    """A run of choices about one thing."""

    def __init__(self, choices: Choices, label: tuple[object, ...]) -> None:
        self.choices, self.label, self.count, self.stretches = choices, label, 0, 0
        code = crc32(f"{choices.positions.get(label[0], label[0])} {label[1:]} {choices.attempt}".encode())
        self.start, self.stride = code % TAPE_LENGTH, 1 + (code >> 12) % (TAPE_LENGTH - 1)

    def _read(self, key: ChoiceKey, limit: int) -> int:
        tape = self.choices.tape
        if isinstance(tape, LiveTape):
            return tape.choice(key, self.choices.attempt, limit)
        return tape[(self.start + self.stride * key[1]) % TAPE_LENGTH]

    def below(self, limit: int) -> int:
        key = (self.label, self.count)
        choice = self.choices.changed.get(key, self._read(key, limit)) % limit
        self.choices.made[key] = (choice, limit)
        self.count += 1
        return choice

    def stretch(self) -> Fraction:
        """A positive factor, which is 1 unless a search has changed it or the blueprint is stretched."""
        self.stretches += 1
        key = (self.label, -self.stretches)
        drawn = self._read(key, 2 * _FURTHEST) if self.choices.stretched else 0
        choice = self.choices.changed.get(key, drawn // 2 % _FURTHEST if drawn % 2 else 0)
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
    """Without end. They suit any statement, so statements with the same assumptions share their instances.

    Saved results name only their seed, so the bytes that a seed gives must not change.
    """
    for batch in count():
        random = Random(f"{seed} {batch}")
        for _ in range(_BATCH):
            random.random()  # unused, but part of the stream
            yield bytes(random.getrandbits(8) for _ in range(TAPE_LENGTH))
