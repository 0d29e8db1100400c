"""The cache: one SQLite file of proofs and evidence as JSON, which workers and runs share.

Whatever goes wrong with it costs only time. A failed read is a miss, and a failed write is skipped.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

FILE_NAME = "store.sqlite3"
MAX_BYTES = 2**28
PAGE_BYTES = 4096
PATIENCE = 2
"""Seconds to wait for another process that is writing."""


def default_folder() -> Path:
    return Path(os.environ.get("SGDCHECK_CACHE") or user_cache_path("sgdcheck", appauthor=False))


def checker_version(libraries: Mapping[str, str]) -> str:
    """Changes with any line of the checker, and with the libraries that it judges with."""
    digest = blake2b(repr(sorted(libraries.items())).encode(), digest_size=10)
    for spec in filter(None, map(find_spec, ("sgdcheck", "sgdcheck.numerics"))):
        for folder in spec.submodule_search_locations or ():
            for file in sorted(Path(folder).rglob("*.py")):
                digest.update(file.read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Store:
    """Where the file is, and whose entries count. It can be sent to a worker."""

    folder: Path
    version: str
    max_bytes: int = MAX_BYTES

    @contextmanager
    def opened(self) -> Iterator[OpenStore]:
        session = OpenStore(self)
        try:
            yield session
        finally:
            session.close()


class OpenStore:
    """After a failure it does nothing more, so that a locked file is waited for only once."""

    def __init__(self, store: Store) -> None:
        self._store, self._file = store, store.folder / FILE_NAME
        self._database: sqlite3.Connection | None = None
        with self._giving_up_on_failure():
            store.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._file, timeout=PATIENCE, isolation_level=None)
            self._database.executescript(f"""
                PRAGMA page_size = {PAGE_BYTES};
                PRAGMA synchronous = OFF;
                PRAGMA max_page_count = {store.max_bytes // PAGE_BYTES};
                CREATE TABLE IF NOT EXISTS entries (key TEXT UNIQUE, text TEXT, checksum TEXT);
            """)

    def get(self, key: str) -> str | None:
        key = self._store.version + key
        with self._giving_up_on_failure():
            for text, checksum in self._run("SELECT text, checksum FROM entries WHERE key = ?", key):
                if isinstance(text, str) and checksum == _checksum(key, text):
                    return text
        return None

    def put(self, key: str, text: str) -> None:
        key = self._store.version + key
        with self._giving_up_on_failure():
            self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", key, text, _checksum(key, text))

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _run(self, command: str, *values: str) -> list[tuple[object, ...]]:
        return self._database.execute(command, values).fetchall() if self._database else []

    @contextmanager
    def _giving_up_on_failure(self) -> Iterator[None]:
        """A full file loses its older half, and a damaged one is removed, for the next statement's sake."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            with suppress(sqlite3.Error, OSError):
                if code == sqlite3.SQLITE_FULL:
                    self._run("DELETE FROM entries WHERE 2 * rowid <= (SELECT min(rowid) + max(rowid) FROM entries)")
                elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    self.close()
                    self._file.unlink()
            self.close()


def _checksum(key: str, text: str) -> str:
    """Against accidents only. What guards a proof against intent is its replay."""
    return blake2b((key + text).encode(), digest_size=10).hexdigest()
