"""An instance: one concrete value for everything that a statement leaves arbitrary."""

from __future__ import annotations

from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sgdcheck.language.model import Family, Function, Indexed, Source
from sgdcheck.language.terms import Symbol, Term

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = tuple[int, ...]

NEVER = 2**62
"""A time that is not reached."""


@dataclass(frozen=True, eq=False)
class Irrational:
    """A scalar that an equation forces to be irrational. `ball` is a `flint.arb` that encloses it."""

    ball: Any
    square: Fraction | None = None

    def __float__(self) -> float:
        return float(self.ball)

    def __str__(self) -> str:
        return f"{self.ball.mid().str(40)} {self.square}"


Value: TypeAlias = Fraction | Irrational | Array
"""A scalar, or an object array of Fractions: (d,) for a vector, (n, d) for a matrix. Samples are 1, 2, ..."""


def floats(value: Value) -> Floats:
    return np.asarray(value if isinstance(value, np.ndarray) else float(value), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class FiniteLaw:
    """Outcome k has the probability `probabilities[k]` > 0, and gives slot s the value `outcomes[k][s]`."""

    probabilities: tuple[Fraction, ...]
    outcomes: tuple[tuple[Value, ...], ...]


@dataclass(frozen=True, eq=False)
class PiecewiseQuadratic:
    """u'Au/2 + b'u + c, plus jump * max(u_1 - position, 0)^k / k! for each of the `kinks`.

    A is `curvature`, b `slope`, c `offset` and k the `order`. Of order 1 it has corners, of order 2 a continuous
    gradient, and of order 3, where its pieces are cubic, a Lipschitz Hessian. All stay rational.
    """

    curvature: Array
    slope: Array
    offset: Fraction
    kinks: tuple[tuple[Fraction, Fraction], ...] = ()
    order: int = 2


@dataclass(frozen=True, eq=False)
class ConcreteFunction:
    """A function of all the numeric arguments, flattened by rows and joined into one vector (maybe empty).

    `entries` are those of its value, by rows; `shape` is (), (d,) or (n, d).
    """

    entries: tuple[PiecewiseQuadratic, ...]
    shape: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Oracle:
    """Slot s of a draw is `means[s] + sqrt(variance) * z[s]`, for a fresh outcome z of `noise`.

    `means` and `variance` are terms in the source's own indices (`source.binds`) and in the past.
    The noise has mean 0 and E|z|^2 <= 1. The exact evaluator rounds the root down to a rational.
    From the time `quiet_from` on there is no noise, which lets the assumptions be certified for all times.
    It is `NEVER` only if the variance does not depend on the time.
    """

    means: tuple[Term, ...]
    variance: Term
    noise: FiniteLaw
    quiet_from: int


@dataclass
class Instance:
    """`laws` has the sources of any law; the named laws follow from their parameters.

    `functions[f]` is keyed by the indices of f followed by its sample arguments, which lie in 1..`samples`.
    A family without end lists its first members, and the last of them repeats for ever, unless it has one of
    the `rules`: a term in the family's own indices that gives each member that is not listed.
    """

    values: dict[Symbol, Value] = field(default_factory=dict)
    members: dict[Family, dict[Indices, Value]] = field(default_factory=dict)
    laws: dict[Source, FiniteLaw] = field(default_factory=dict)
    functions: dict[Function, dict[Indices, ConcreteFunction]] = field(default_factory=dict)
    oracles: dict[Source, Oracle] = field(default_factory=dict)
    rules: dict[Family, Term] = field(default_factory=dict)
    samples: int = 1

    def member(self, family: Family, indices: Indices) -> Value:
        """A listed member, or the one that repeats. The indices must lie in the family's range."""
        return self.members[family][listed(family, self.members[family], indices)]

    def function(self, function: Function, key: Indices = ()) -> ConcreteFunction:
        return self.functions[function][listed(function, self.functions[function], key)]

    def fingerprint(self) -> str:
        """The values written out, to tell instances of one statement apart."""
        parts: list[object] = list(self.values.values())
        for table in self.members.values():
            parts += [";", *table.values()]
        for law in (*self.laws.values(), *(oracle.noise for oracle in self.oracles.values())):
            parts += [";", *law.probabilities, *(value for outcome in law.outcomes for value in outcome)]
        for function in (member for table in self.functions.values() for member in table.values()):
            for entry in function.entries:
                parts += [";", entry.curvature, entry.slope, entry.offset, *(x for kink in entry.kinks for x in kink)]
        flat = (part.flat if isinstance(part, np.ndarray) else [part] for part in parts)
        return " ".join(str(entry) for entries in flat for entry in entries)

    def restricted(self, kept: Container[object]) -> Instance:
        """The values, members, laws and functions of just these unknowns."""
        tables: list[dict[Any, Any]] = [self.values, self.members, self.laws, self.functions]
        values, members, laws, functions = ({key: table[key] for key in table if key in kept} for table in tables)
        return Instance(values, members, laws, functions, samples=self.samples)

    def copy(self) -> Instance:
        return Instance().updated(self)

    def updated(self, other: Instance) -> Instance:
        """Take over all that the other instance gives."""
        self.values.update(other.values)
        self.members.update({family: dict(table) for family, table in other.members.items()})
        self.laws.update(other.laws)
        self.functions.update({function: dict(table) for function, table in other.functions.items()})
        self.oracles.update(other.oracles)
        self.rules.update(other.rules)
        self.samples = other.samples
        return self


@dataclass(frozen=True)
class Keyed:
    """An instance as the argument of a cached function. `key` must hold all that the function reads of it."""

    key: Hashable
    instance: Instance = field(compare=False)


def listed(declaration: Indexed, table: dict[Indices, Any], key: Indices) -> Indices:
    """The key under which a member is listed: an index without end stops at the last one."""
    if key in table:
        return key
    for place, span in enumerate(declaration.ranges):
        if span.high is None:
            last = max((other[place] for other in table if other[:place] == key[:place]), default=key[place])
            key = (*key[:place], min(key[place], last), *key[place + 1 :])
    return key
