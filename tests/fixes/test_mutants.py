"""The quick form of the mutation benchmark."""

import random
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from sgdcheck import reals
from sgdcheck.language.claims import Statement

a, b = reals("a b")
SCRIPT = str(Path(__file__).parents[2] / "benchmarks" / "mutants.py")


@pytest.fixture(scope="module")
def benchmark():
    return SimpleNamespace(**runpy.run_path(SCRIPT))


def test_no_mutant_is_both_proved_and_refuted(benchmark):
    findings = benchmark.run(count=8, select="minibatch.fpc-scalar")
    outcomes = [finding.outcome for finding in findings]
    assert len(findings) == 8
    assert benchmark.CONFLICT not in outcomes
    assert outcomes.count("refuted") >= len(findings) / 2
    assert not [finding.reason for finding in findings if "failed" in finding.reason]


def test_mutants_are_seeded_and_distinct_and_drop_assumptions(benchmark):
    statement = Statement(a * b <= a, (a >= 0, b <= 1))
    first, second = ([each.statement for each in benchmark.mutants(statement, 500, random.Random(1))] for _ in "12")
    assert first == second
    assert len({statement, *first}) == len(first) + 1
    assert replace(statement, assumptions=(a >= 0,)) in first


def test_a_prover_that_proves_everything_is_caught(benchmark, monkeypatch):
    names = benchmark.decide.__wrapped__.__globals__
    monkeypatch.setitem(names, "prove", lambda statement: SimpleNamespace(proved=True))
    monkeypatch.setitem(names, "is_soon_proved", lambda statement: True)
    assert benchmark.decide(Statement(a <= b), 0)[0] == benchmark.CONFLICT
    assert benchmark.decide(Statement(a <= a + 1), 0)[0] == "proved"


def test_the_command_works_with_two_jobs():
    arguments = ["--count", "2", "--jobs", "2", "-k", "minibatch.fpc-scalar"]
    done = subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True, check=True)
    assert "2 mutants of" in done.stdout
