import json
import os
import textwrap
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest

from sgdcheck.frontends.cli import main

HEADER = """\
from sgdcheck import *
a, b = reals("a b")
"""


@pytest.fixture(autouse=True, scope="session")
def never_the_users_cache(tmp_path_factory):
    """For the fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SGDCHECK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def cache(never_the_users_cache, monkeypatch):
    """Each test has a folder of its own, which is made only if the command writes to it."""
    folder = Path(os.environ["SGDCHECK_CACHE"], uuid4().hex)
    monkeypatch.setenv("SGDCHECK_CACHE", str(folder))
    return folder


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into an empty current folder. A module of claims starts with two lines that declare a and b."""
    monkeypatch.chdir(tmp_path)

    def write(name, text, header=True):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEADER * (header and path.suffix == ".py") + textwrap.dedent(text).lstrip("\n"), "utf-8")
        return name

    return write


@pytest.fixture
def command(capfd):
    """Runs the command in this process, with no workers."""

    def command(*arguments):
        in_process = ["--jobs", "0"] if arguments[0] in ("check", "report") else []
        try:
            status = main([arguments[0], *in_process, *arguments[1:]])
        except SystemExit as exit:
            status = exit.code
        out, err = capfd.readouterr()
        data = json.loads(out) if "--json" in arguments else {"results": []}
        results = {result["id"]: result for result in data["results"]}
        verdicts = {id: result["verdict"] for id, result in results.items()}
        return SimpleNamespace(status=status, out=out, err=err, data=data, results=results, verdicts=verdicts)

    return command


@pytest.fixture
def new_primitive():
    """Makes a function of which nothing is known but the given fields. Caches outlive a test, so names must differ."""
    from sgdcheck.language.primitives import record

    made = []

    def make(name, **fields):
        blank = dict.fromkeys(["sympy", "definition", "theorem", "derivative", "curvature"])
        blank |= {"signature": record.pointwise(1), "written": record.Prefix((name,)), "analytic": False}
        blank |= {"domain": record.nothing, "facts": record.nothing, "sample": record.unchanged}
        made.append(name)
        return record.Primitive(name=name, **(blank | fields))

    yield make
    for name in made:
        del record.REGISTRY[name]
