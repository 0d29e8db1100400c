"""Colour and progress on a terminal. Text goes out as `Text`, so that nothing in it is taken for markup."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from sgdcheck.engine.results import Result, Run
from sgdcheck.frontends.diagnostics import StyledLine, findings, problem_lines, questions, summary

if TYPE_CHECKING:
    from sgdcheck.engine.runner import Progress


def show(run: Run, verbose: bool = False) -> None:
    _print(findings(run, verbose))
    _print(questions(run))
    show_problems(run)
    _print(summary(run))


def show_problems(run: Run) -> None:
    _print(problem_lines(run), stderr=True)


def _print(lines: Iterable[StyledLine], stderr: bool = False) -> None:
    console = Console(stderr=stderr, soft_wrap=True)
    text = Text("\n").join(Text.assemble(*line.spans) for line in lines)
    if text:
        console.print(text)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar on standard error, if that is a terminal. It is erased at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.table import Column

    latest = progress.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (progress.BarColumn(30), progress.MofNCompleteColumn(), progress.TimeElapsedColumn(), latest)
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, expand=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("reading", total=None)

        def advance(done: int, total: int, result: Result) -> None:
            bar.update(task, completed=done, total=total, description=StyledLine.of(result.id).text)

        yield advance


@contextmanager
def waiting(message: str) -> Iterator[None]:
    with Console(stderr=True).status(Text(message)):
        yield
