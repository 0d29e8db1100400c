"""`sgdcheck watch`: which files a check rests on, and waiting for one of them to change."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from sgdcheck.documents.sources import FORMATS
from sgdcheck.documents.sources.files import Session, Stamp, reading_in, stamp_of
from sgdcheck.engine import importing
from sgdcheck.engine.discovery import files_in
from sgdcheck.engine.workers import Superseded

POLL = 0.2
"""Seconds between looks at the files. Polling works on any file system, and with any editor's way to save."""

LISTING_POLL = 2
"""Seconds between looks for new files in a folder, which may be large."""


def watch(paths: Sequence[str], check: Callable[[Callable[[], bool]], None]) -> NoReturn:
    """Check after each change. `check` is given a test of whether its input has changed again."""
    while True:
        inputs = Inputs(paths)
        with suppress(Superseded), reading_in(inputs.session):
            check(inputs.have_changed)
        while not inputs.have_changed():
            time.sleep(POLL)
        time.sleep(POLL)  # an editor may save in several steps


class Inputs:
    """The files that the paths lead to, and all that is read or imported on their account."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._listed, self._listed_at = self._listing(), time.monotonic()
        self.session = Session(stamps={file: stamp_of(file) for file in self._listed})

    def have_changed(self) -> bool:
        stamps: dict[Path, Stamp] = self.session.stamps
        for module in importing.users_files():
            stamps.setdefault(module, stamp_of(module))
        if time.monotonic() - self._listed_at >= LISTING_POLL:
            if self._listing() != self._listed:
                return True
            self._listed_at = time.monotonic()
        return any(stamp_of(file) != stamp for file, stamp in stamps.items())

    def _listing(self) -> set[Path]:
        return {Path(f"{file}{suffix}").absolute() for file in self._files() for suffix in ("", ".sgdcheck")}

    def _files(self) -> Iterator[Path]:
        for path in map(Path, self._paths):
            yield from files_in(path, FORMATS) if path.is_dir() else [path]
