import ctypes
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from sgdcheck import claim, reals
from sgdcheck.engine import workers
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Question
from sgdcheck.engine.runner import run
from sgdcheck.engine.tasks import Task, claim_tasks
from sgdcheck.frontends.json_output import dumps

SAMPLING = """
    N, M = sizes("N M")
    x, S = family("x", N), subset("S", N, M)
    error = mean(x, over=S) - mean(x)
    lemma = claim("unbiased", chain(E(mean(x, over=S))).equals(mean(x)).equals(mean(x) + 0))
    claim("centred", E(error).equals(0), by=lemma)
    claim("exact", E(error**2).equals(0))
    claim("square", a**2 >= a)
    claim("shapes", vectors("v", N).equals(a))
"""


class Trap:
    """Stands for a statement, and goes off when a worker looks at it."""

    name, hints, earlier = "", (), ()

    def __init__(self, kind):
        self.kind, self.home = kind, os.getpid()

    def __getattr__(self, name):
        if name != "conclusion" or os.getpid() == self.home:
            raise AttributeError(name)
        if self.kind == "dies":
            os.kill(os.getpid(), signal.SIGKILL)
        while True:
            ctypes.PyDLL(None).sleep(600)  # in C and holding the interpreter's lock, as FLINT does


def test_a_worker_that_hangs_or_dies_costs_one_statement(monkeypatch):
    a = reals("a")
    (sound,) = claim_tasks(claim("sound", a.equals(a)))
    traps = [Task(Question(id=kind), Trap(kind), kind) for kind in ("dies", "hangs")]
    with closing(workers.Pool()) as pool:
        pool.grow(1)
        broken = dict(pool.judge({n: workers.Job(trap, Options(timeout=0.1)) for n, trap in enumerate(traps)}))
        ((_, after),) = pool.judge({0: workers.Job(sound, Options())})
    assert [result.verdict for result in (broken[0], broken[1], after)] == ["unchecked", "unchecked", "proved"]
    assert "time ran out" in broken[1].reason
    assert broken[0].errors


def test_the_results_do_not_depend_on_the_jobs(write):
    file = write("claims_a.py", SAMPLING)
    here, spread = run(file, jobs=0, seed=3), run(file, jobs=2, seed=3)
    assert here.counts == {"proved": 4, "tested": 0, "refuted": 2, "ill-formed": 1, "unchecked": 0}
    assert dumps(here) == dumps(spread)
    assert here.pages == spread.pages


def test_the_schedule_keeps_neighbours_together():
    schedule = workers.Schedule(range(10), lanes=2)
    assert [schedule.next_for(0), schedule.next_for(1)] == [0, 5]
    # The second lane finishes its half, then takes over what the first has not begun.
    assert [schedule.next_for(1) for _ in range(6)] == [6, 7, 8, 9, 3, 4]
    assert list(iter(lambda: schedule.next_for(0), None)) == [1, 2]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGINT, "2"), (signal.SIGTERM, "1")])
def test_an_interrupt_leaves_no_worker(write, number, jobs):
    many = SAMPLING + "    for n in range(500): claim(f'many-{n}', E((error + n) ** 2) >= 0)"
    arguments = [sys.executable, "-m", "sgdcheck", "check", "--jobs", jobs, write("claims_a.py", many)]
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with psutil.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, env=environment, process_group=0) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"/507" not in shown:  # the progress bar has counted a first result
                shown += os.read(screen, 4096)
            children = process.children(recursive=True)
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
            with suppress(OSError):
                while more := os.read(screen, 4096):
                    shown += more
            assert process.wait(30) == 130
        finally:
            os.close(screen)
            with suppress(psutil.NoSuchProcess):
                process.kill()
    assert len(children) >= int(jobs)
    assert b"interrupted" in shown
    assert b"Traceback" not in shown
    patience = time.monotonic() + 10
    while not all(map(is_gone, children)) and time.monotonic() < patience:
        time.sleep(0.05)
    assert all(map(is_gone, children))
