"""Checking the documents of an editor, on a thread of their own. A change stops the check that it makes stale."""

from __future__ import annotations

import re
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sgdcheck.documents.sources import FORMATS
from sgdcheck.documents.sources.files import Session, reading_in
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Result, Run
from sgdcheck.engine.runner import Runner
from sgdcheck.engine.workers import Superseded
from sgdcheck.frontends.editor import actions
from sgdcheck.frontends.remarks import Remark, general_remarks

PAUSE = 0.4
"""Seconds without a change after which a check starts."""

TEX_ROOT = re.compile(r"^%\s*!\s*TEX\s+root\s*=\s*(.+?)\s*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Findings:
    """What is known of one document so far. `texts` has each file that was read, as it was then."""

    texts: Mapping[Path, str] = field(default_factory=dict)
    results: Mapping[str, Result] = field(default_factory=dict)
    fixes: Mapping[str, actions.Action] = field(default_factory=dict)  # by the id of their result
    general: tuple[Remark, ...] = ()


class Checker:
    """`report` is called, on the checker's thread, whenever the `findings` have changed."""

    def __init__(self, runner: Runner, options: Options, report: Callable[[], object]) -> None:
        self.options, self._runner, self._report = options, runner, report
        self.findings: dict[Path, Findings] = {}
        self._open: dict[Path, str] = {}
        self._waiting: list[Path] = []  # the latest last
        self._is_stopping = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def update(self, file: Path, text: str | None) -> None:
        """The editor's text of a file, or None once it is closed."""
        with self._changed:
            roots = self._roots(file, self._open.get(file, "") if text is None else text)
            self._open = {path: held for path, held in self._open.items() if path != file}
            self._open |= {} if text is None else {file: text}
            self._waiting = [*(root for root in self._waiting if root not in roots), *roots]
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        self._thread.join()

    def _roots(self, file: Path, text: str) -> list[Path]:
        """The documents to check when a file changes. Python is never run unasked, so it is not among them."""
        named = TEX_ROOT.search(text) if file.suffix == ".tex" else None
        readers = [root for root, found in self.findings.items() if file in found.texts]
        roots = [(file.parent / named[1]).resolve()] if named else readers or [file]
        return [root for root in roots if FORMATS.get(root.suffix.lower(), "notebook") != "notebook"]

    def _work(self) -> None:
        while root := self._next():
            try:
                self._check(root, self._open)
            except Superseded:
                with self._changed:
                    self._waiting = self._waiting if root in self._waiting else [root, *self._waiting]
            except Exception:
                traceback.print_exc()
                bug = Remark("error", "error", "this is a bug in sgdcheck; its log has the details", str(root))
                self._set(root, Findings(general=(bug,)))

    def _next(self) -> Path | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_stopping)
            while not self._is_stopping and self._changed.wait(PAUSE):
                pass
            return None if self._is_stopping else self._waiting.pop()

    def _check(self, root: Path, unsaved: dict[Path, str]) -> None:
        session, before = Session(unsaved), self.findings.get(root, Findings())
        if not any(file == root or root in self._roots(file, text) for file, text in unsaved.items()):
            self._set(root, None)
            return
        results: dict[str, Result] = {}
        fixes: dict[str, actions.Action] = {}

        def progress(done: int, total: int, result: Result) -> None:
            results[result.id] = result
            text = session.texts.get(Path(result.file).resolve(), "")
            if result.is_fault and (fix := actions.fix(result, text, root, self.options, unsaved)):
                fixes[result.id] = fix
            self._set(root, Findings(session.texts, _still_in_place(before, session.texts) | results, dict(fixes)))

        with reading_in(session):
            run = self._runner.run((str(root),), self.options, progress, lambda: self._is_stale(session))
        final = {result.id: result for result in run.results}
        self._set(
            root, Findings(session.texts, final, fixes, tuple(general_remarks(run)) if _has_mathematics(run) else ())
        )

    def _is_stale(self, session: Session) -> bool:
        """The latest change is checked first, whichever document it is in."""
        return self._is_stopping or (self._open is not session.unsaved and bool(self._waiting))

    def _set(self, root: Path, findings: Findings | None) -> None:
        """The table is replaced whole, since the server's thread reads it."""
        others = {other: found for other, found in self.findings.items() if other != root}
        self.findings = others if findings is None else others | {root: findings}
        self._report()


def _has_mathematics(run: Run) -> bool:
    """An editor opens many a README, and that it has no formula is no news."""
    return bool(run.results or run.problems)


def _still_in_place(before: Findings, texts: Mapping[Path, str]) -> dict[str, Result]:
    """The earlier results whose lines are as they were. They stay on show until they are judged again."""
    lines = {file: text.split("\n") for file, text in texts.items()}
    files = {name: Path(name).resolve() for name in {result.file for result in before.results.values()}}
    return {
        id: result
        for id, result in before.results.items()
        if lines.get(files[result.file], [])[result.line - 1 : result.line] == [result.source_line]
    }
