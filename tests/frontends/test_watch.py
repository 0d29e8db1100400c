"""Checking again on each save."""

import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from sgdcheck.engine.options import Options
from sgdcheck.engine.runner import Runner
from sgdcheck.engine.workers import Superseded
from sgdcheck.frontends import watch

DECLARED = "%sgdcheck let a: real\n"


@pytest.fixture
def author(monkeypatch):
    """Takes one step each time that the command has nothing to do, and then presses Ctrl-C."""

    def author(*steps):
        left, settling = list(steps), []

        def sleep(_):
            if settling:
                return settling.clear()
            if not left:
                raise KeyboardInterrupt
            left.pop(0)()
            return settling.append(True)

        monkeypatch.setattr(watch, "time", SimpleNamespace(sleep=sleep, monotonic=time.monotonic))
        monkeypatch.setattr(watch, "LISTING_POLL", 0)

    return author


def outcomes(watched):
    return [line.partition(".")[0] for line in watched.err.splitlines() if " statement" in line]


def test_an_edit_of_an_included_file_or_a_macro_is_checked(write, command, author):
    write("main.tex", DECLARED + r"\input{macros} \input{part}")
    write("macros.tex", r"\newcommand{\twice}{2}")
    write("part.tex", r"\[ a + a = \twice a \]")
    author(
        lambda: write("macros.tex", r"\newcommand{\twice}{22}"),
        lambda: write("part.tex", r"\[ a + 21 a = \twice a \]"),
    )
    watched = command("watch", "main.tex", "--jobs", "0", "--format", "concise")
    assert outcomes(watched) == ["Nothing wrong was found", "1 fault found", "Nothing wrong was found"]
    assert watched.out.startswith("part.tex:1:10: refuted") and watched.status == 130


def test_a_new_file_is_noticed_and_the_report_is_kept_current(write, command, author):
    write("a.tex", DECLARED + r"\[ a + a = 2 a \]")
    author(lambda: write("claims_b.py", 'claim("newcomer", a >= a)'))
    watched = command("watch", ".", "--jobs", "0", "--format", "concise", "-o", "out")
    assert len(outcomes(watched)) == 2 and "newcomer" in Path("out/index.html").read_text("utf-8")


def test_a_missing_path_is_refused(write, command):
    assert command("watch", "gone.md").status == 2


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_stale_check_stops_and_the_next_one_runs(write, jobs):
    paths = (write("a.tex", DECLARED + r"\[ a + a = 2 a \]"),)
    with Runner(jobs) as runner:
        with pytest.raises(Superseded):
            runner.run(paths, Options(), is_stale=lambda: True)
        assert runner.run(paths, Options()).counts["proved"] == 1
