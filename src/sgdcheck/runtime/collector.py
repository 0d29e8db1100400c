"""Keeping Python's garbage collector out of the way."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARE_COLLECTIONS = (100_000, 20, 100)
"""The reader and the judges make many small objects and few cycles. The collector would take a sixth of their time."""


@contextmanager
def fewer_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def collect_rarely() -> None:
    """For a process of our own. With `fewer_collections` alone, the collector would catch up between statements."""
    gc.set_threshold(*RARE_COLLECTIONS)
    gc.freeze()  # it need not walk the libraries again
