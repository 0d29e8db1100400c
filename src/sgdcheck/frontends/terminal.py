"""Colour and progress on a terminal. Text goes out as `Text`, so that nothing in it is taken for markup."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from sgdcheck.engine.results import Result, Run
from sgdcheck.frontends import remarks
from sgdcheck.frontends.diagnostics import StyledLine, explain, findings, problem_lines, questions, summary

if TYPE_CHECKING:
    from sgdcheck.engine.runner import Progress

LOG_INTERVAL = 60
"""Seconds between the lines of progress that go to a file or a pipe."""

AT_THE_END = ("json", "proofs", "latex")


class Printer:
    """Prints one check: each fault as soon as it is found, and the rest at the end.

    `style` is "full", one of `remarks.FORMATS`, or one of `AT_THE_END`. "json" leaves standard output to the caller.
    """

    def __init__(self, style: str = "full", verbose: bool = False) -> None:
        self._style, self._verbose = style, verbose
        self._shown: set[str] = set()

    @contextmanager
    def following(self) -> Iterator[Progress]:
        with _Bar() if sys.stderr.isatty() else _Log() as gauge:

            def progress(done: int, total: int, result: Result) -> None:
                # A consequence waits for the line that it rests on.
                if result.is_fault and not result.rests_on and self._style not in AT_THE_END and not self._verbose:
                    with gauge.hidden():
                        self._show(result)
                gauge.advance(done, total, result.id)

            yield progress

    def finish(self, run: Run) -> None:
        if self._style in AT_THE_END:
            for result in run.results if self._style != "json" else ():
                self._explain(result)
            _print(problem_lines(run), stderr=True)
        elif self._style == "full":
            _print(findings(run, self._verbose, self._shown))
            _print(questions(run))
            _print(problem_lines(run), stderr=True)
            _print(summary(run))
        else:
            waiting = (result for result in run.results if result.id not in self._shown)
            self._list(remark for result in waiting for remark in remarks.remarks_on(result))
            self._list(remarks.general_remarks(run))
            _print(list(summary(run))[-1:], stderr=True)

    def _show(self, result: Result) -> None:
        self._shown.add(result.id)
        if self._style == "full":
            _print(explain(result))
        else:
            self._list(remarks.remarks_on(result))

    def _explain(self, result: Result) -> None:
        from sgdcheck.frontends import explanations

        if self._style == "latex":
            print(explanations.in_latex(result))
        else:
            _print(explanations.in_text(result))

    def _list(self, found: Iterable[remarks.Remark]) -> None:
        for line in map(remarks.FORMATS[self._style], found):
            print(line, flush=True)


def _print(lines: Iterable[StyledLine], stderr: bool = False) -> None:
    console = Console(stderr=stderr, soft_wrap=True)
    text = Text("\n").join(Text.assemble(*line.spans) for line in lines)
    if text:
        console.print(text)


class _Log(ExitStack):
    """Progress where there is no terminal: a line on standard error now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._last = time.monotonic()

    def advance(self, done: int, total: int, latest: str) -> None:
        if time.monotonic() - self._last >= LOG_INTERVAL:
            self._last = time.monotonic()
            print(f"sgdcheck: {done} of {total} statements are judged", file=sys.stderr)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        yield


class _Bar(ExitStack):
    """A bar on standard error, which is erased at the end."""

    def __init__(self) -> None:
        from rich import progress
        from rich.table import Column

        super().__init__()
        latest = progress.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
        columns = (progress.BarColumn(30), progress.MofNCompleteColumn(), progress.TimeElapsedColumn(), latest)
        bar = progress.Progress(
            *columns, console=Console(stderr=True), transient=True, expand=True, redirect_stdout=False
        )
        self._task, self._bar = bar.add_task("reading", total=None), self.enter_context(bar)

    def advance(self, done: int, total: int, latest: str) -> None:
        self._bar.update(self._task, completed=done, total=total, description=StyledLine.of(latest).text)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Standard output may be the same screen."""
        self._bar.stop()
        yield
        self._bar.start()


@contextmanager
def waiting(message: str) -> Iterator[None]:
    with Console(stderr=True).status(Text(message)):
        yield
