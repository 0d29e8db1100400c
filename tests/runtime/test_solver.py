"""The clock and Ctrl-C stop z3, and what they cut off is never taken for an answer."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import z3

from sgdcheck import check, reals
from sgdcheck.engine.judging import evidence
from sgdcheck.kernel.normal_form import reals as kernel
from sgdcheck.runtime import deadline
from sgdcheck.runtime.deadline import Deadline, OutOfTime
from sgdcheck.runtime.solver import Solver, solver_for

# Fourteen pigeons in thirteen holes: with no limit on its steps, z3 would try for hours.
PIGEONS = range(14)
ENDLESS = "".join(
    [f"(declare-const x{n} Real) (assert (or {' '.join(f'(= x{n} {k}.0)' for k in PIGEONS[1:])}))" for n in PIGEONS]
    + [f"(assert (distinct {' '.join(f'x{n}' for n in PIGEONS)}))"]
)
EASY = "(declare-const x Real) (assert (< (* x x) 0.0))"


@pytest.fixture
def endless(monkeypatch):
    """A question of the kernel's that does not end."""
    monkeypatch.setattr(kernel, "STEP_LIMIT", 0)
    return lambda *ignored: kernel._is_unsatisfiable(ENDLESS)


def on_another_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


ON_EITHER_THREAD = pytest.mark.parametrize(
    "call", [lambda function: function(), on_another_thread], ids=["main", "other"]
)


@ON_EITHER_THREAD
def test_a_question_that_is_cut_off_is_not_cached_and_spoils_no_other(endless, call):
    for _ in range(2):
        with pytest.raises(OutOfTime):
            call(lambda: Deadline(0.2).call(endless))
    assert kernel._is_unsatisfiable.__wrapped__(EASY)


def test_one_question_cannot_use_up_a_long_timeout(endless, monkeypatch):
    monkeypatch.setattr(deadline, "LEAST_QUERY_SECONDS", 0.2)
    monkeypatch.setattr(deadline, "QUERY_SHARE", 0)
    monkeypatch.setattr(evidence.prover, "prove", endless)
    result = check(reals("a") ** 2 >= 0, timeout=10**6)
    assert (result.verdict, result.reason) == ("unchecked", "time ran out in the prover; raise --timeout")


def test_ctrl_c_is_not_swallowed_and_z3_stops():
    answers, stopped = [], threading.Event()

    def question(context):
        solver = solver_for(ENDLESS, 0, context)
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        answers.extend([solver.check(), solver.check()])
        stopped.set()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    try:
        with pytest.raises(KeyboardInterrupt):
            Solver().run(question)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert stopped.wait(60)
    assert answers == [z3.unknown, z3.unknown]


def test_an_error_in_z3_reaches_the_caller():
    with pytest.raises(z3.Z3Exception):
        Solver().run(lambda context: solver_for("(assert nonsense)", 1, context).check())


def test_python_is_stopped_off_the_main_thread_too():
    def spin():
        while True:
            with suppress(Exception):
                time.sleep(0.01)

    with pytest.raises(OutOfTime):
        on_another_thread(lambda: Deadline(0.1).call(spin))
    assert on_another_thread(lambda: Deadline(60).call(lambda: 7)) == 7


@ON_EITHER_THREAD
def test_a_system_on_which_z3_counts_few_steps_ends(call):
    """z3 spends its time here on algebraic numbers, which its limit on steps does not count."""
    a, b, c, d = reals("a b c d")
    system = [
        d - 3 * a * d * b - 3 * b * c * a * c + 2 * d * d * b * d + 5 * c * c >= 0,
        (c * b * a * a - 1 + c * c * a + a * d * a * b + 5 * b * b * c).equals(0),
        -a * d - a * d * b + 5 * d * d >= 0,
        2 * a + 2 * a * c + 5 * c * b * b * b - b * b * d + b * d > 0,
    ]
    result = call(
        lambda: check((5 * d * c * a * c + 2 - 3 * d * a * d * c + d * a).differs_from(0), assuming=system, timeout=2)
    )
    assert "time ran out" in " ".join(result.errors)
    assert result.verdict in ("unchecked", "refuted")
