"""Doing a search, or any other long work, only once: in whichever process or run came to it first.

The work is known by the content of its inputs, never by a name, a file or a line. With no archive it is simply done.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any, Protocol, TypeVar, get_type_hints

from sgdcheck.language.claims import Statement
from sgdcheck.language.primitives import Primitive
from sgdcheck.language.tables import TableWriter, from_json, to_json
from sgdcheck.prover.names import uses_in

T = TypeVar("T")


class Archive(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, text: str) -> None: ...


_NO_KEY = object()
"""It cannot be written, so no inputs that hold it have a key."""

_ARCHIVE: ContextVar[Archive | None] = ContextVar("archive", default=None)


@contextmanager
def recalling_from(archive: Archive | None) -> Iterator[None]:
    token = _ARCHIVE.set(archive)
    try:
        yield
    finally:
        _ARCHIVE.reset(token)


@dataclass(frozen=True)
class Slot:
    """The place of one piece of work in an archive."""

    archive: Archive
    key: str

    def load(self, read: Callable[[str], T]) -> T | None:
        """None if it is empty, or if `read` refuses what it holds."""
        if (text := self.archive.get(self.key)) is not None:
            with suppress(Exception):
                return read(text)
        return None

    def save(self, write: Callable[[], str]) -> None:
        with suppress(TypeError, ValueError, RecursionError):  # it cannot be written
            self.archive.put(self.key, write())


def slot_for(inputs: object) -> Slot | None:
    archive = _ARCHIVE.get()
    return None if archive is None or (key := key_of(inputs)) is None else Slot(archive, key)


def recalled(inputs: object, work: Callable[[], T], dump: Callable[[T], str], load: Callable[[str], T]) -> T:
    """The result of the work, which must depend on `inputs` alone. What `load` refuses is worked out again."""
    if (slot := slot_for(inputs)) is None:
        return work()
    if found := slot.load(lambda text: [load(text)]):
        return found[0]
    result = work()
    slot.save(lambda: dump(result))
    return result


def recalled_data(inputs: object, work: Callable[[], T], hint: Any) -> T:
    """For plain data of the type `hint`. Unlike a proof, it is believed when it is read."""
    return recalled(inputs, work, to_json, lambda text: from_json(text, hint))


def recalled_call(call: partial[T]) -> T:
    """For a function of its arguments alone, whose result is plain data and names no statement."""
    function, given = call.func, (*call.args, *call.keywords.values())
    arguments = [in_context(argument) if isinstance(argument, Statement) else argument for argument in given]
    inputs = function.__module__, function.__qualname__, list(call.keywords), arguments
    return recalled(inputs, call, to_json, lambda text: from_json(text, get_type_hints(function)["return"]))


def in_context(statement: Statement, named: bool = False) -> object:
    """A key for a statement together with all that the prover may draw on: its earlier statements, and theirs."""
    known: dict[int, str | None] = {}

    def key(line: Statement) -> str | None:
        if id(line) not in known:
            others = [_key_alone(line), *map(key, line.earlier), *(key(use.lemma) for use in uses_in(line.hints))]
            known[id(line)] = key_of((others, line.is_link, line.name * named)) if all(others) else None
        return known[id(line)]

    return key(statement) or _NO_KEY


@lru_cache(maxsize=2**12)
def _key_alone(statement: Statement) -> str | None:
    return key_of(statement)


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
