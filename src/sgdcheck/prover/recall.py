"""Doing a search, or any other long work, only once: in whichever process or run came to it first.

The work is known by the content of its inputs, never by a name, a file or a line. With no archive it is simply done.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from hashlib import blake2b
from typing import Any, Protocol, TypeVar

from sgdcheck.language.primitives import Primitive
from sgdcheck.language.tables import TableWriter, from_json, to_json

T = TypeVar("T")


class Archive(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, text: str) -> None: ...


_ARCHIVE: ContextVar[Archive | None] = ContextVar("archive", default=None)


@contextmanager
def recalling_from(archive: Archive | None) -> Iterator[None]:
    token = _ARCHIVE.set(archive)
    try:
        yield
    finally:
        _ARCHIVE.reset(token)


def recalled(inputs: object, work: Callable[[], T], dump: Callable[[T], str], load: Callable[[str], T]) -> T:
    """The result of the work, which must depend on `inputs` alone. What `load` refuses is worked out again."""
    archive = _ARCHIVE.get()
    if archive is None or (key := key_of(inputs)) is None:
        return work()
    if (text := archive.get(key)) is not None:
        with suppress(Exception):
            return load(text)
    result = work()
    with suppress(TypeError, ValueError, RecursionError):  # it cannot be written
        archive.put(key, dump(result))
    return result


def recalled_data(inputs: object, work: Callable[[], T], hint: Any) -> T:
    """For plain data of the type `hint`. Unlike a proof, it is believed when it is read."""
    return recalled(inputs, work, to_json, lambda text: from_json(text, hint))


def key_of(inputs: object) -> str | None:
    """None if they hold a user's own construct: its code could change while its name stays."""
    with suppress(TypeError, ValueError, RecursionError):
        return blake2b(_KeyWriter().text(inputs).encode(), digest_size=20).hexdigest()
    return None


class _KeyWriter(TableWriter):
    def fields_of(self, value: Any) -> Sequence[object]:
        code = filter(callable, vars(value).values()) if isinstance(value, Primitive) else [type(value)]
        if not all(part.__module__.partition(".")[0] in ("sgdcheck", "fractions") for part in code):
            raise TypeError("its meaning is not part of the checker's source")
        return super().fields_of(value)
