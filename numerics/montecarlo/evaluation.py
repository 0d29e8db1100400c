"""The float evaluator, with all of its rules loaded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from sgdcheck.language.model import Source
from sgdcheck.language.terms import Term
from sgdcheck.language.traversal import find
from sgdcheck.numerics.montecarlo import arithmetic, draws, expectations, functions, primitives, repeated, sequences  # noqa: F401
from sgdcheck.numerics.montecarlo.scope import Scope
from sgdcheck.numerics.montecarlo.tables import LargeInstance
from sgdcheck.numerics.montecarlo.values import Array
from sgdcheck.numerics.montecarlo.worlds import SampledWorld, View, World

__all__ = ["Scope", "batch", "evaluate", "float_settings", "sample"]


@contextmanager
def float_settings() -> Iterator[None]:
    """NaN and infinity are ordinary values here. A small buffer stops NumPy from copying what it broadcasts."""
    # Once a large block has been freed, glibc keeps smaller ones for reuse, and does not fetch new pages for
    # each chunk (see mallopt(3), on the dynamic mmap threshold). The block is never touched, so it costs nothing.
    np.empty(2**21)
    with np.errstate(all="ignore"):
        np.setbufsize(512)  # `errstate` restores it
        yield


def batch(outer: World, seed: Sequence[int], sources: Sequence[Source], samples: int) -> World:
    """A world in which each `Redrawn` term takes this many samples."""

    @cache
    def copies(copy: int) -> World:
        return SampledWorld((*seed, copy), sources, samples)

    return View(outer, samples, copies)


def _trimmed(value: Array, term: Term) -> Array:
    """With the axes (samples, ...) and only as many more as the term's shape has."""
    rows, columns = (slice(None) if size is not None else 0 for size in (term.shape.rows, term.shape.columns))
    return np.moveaxis(value[rows, columns], -1, 0)


def evaluate(term: Term, scope: Scope | LargeInstance) -> Array:
    """The value of a term that is not random; NaN where it is undefined."""
    scope = scope if isinstance(scope, Scope) else Scope(scope)
    with float_settings():
        return np.asarray(_trimmed(scope.point(term), term)[0])


def sample(term: Term, scope: Scope | LargeInstance, samples: int, seed: int = 0) -> Array:
    """Independent values of a random term, along the first axis. A scope keeps what its calls have in common."""
    scope = scope if isinstance(scope, Scope) else Scope(scope)
    world = SampledWorld((seed,), find(Source, term, *scope.instance.oracle_means.values()), samples)
    with float_settings():
        values = _trimmed(scope.within(world).point(term), term)
    return np.broadcast_to(values, (samples, *values.shape[1:]))
