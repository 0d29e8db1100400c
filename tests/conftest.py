import json
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from sgdcheck.frontends.cli import main

HEADER = """\
from sgdcheck import *
a, b = reals("a b")
"""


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
