"""`./run`, with a stand-in for Python whose pip installs nothing but a command that says where it lives."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PYTHON = r"""#!/bin/sh
case "$1 ${2:-}" in
    "-V ") echo "Python VERSION" ;;
    "-c "*) [ VERSION != 3.9 ] ;;
    "-m venv")
        rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"
        echo "#!$4/bin/python" > "$4/bin/pip" ;;
    "-m pip")
        bin=$(dirname "$0")
        [ -z "${KILLED:-}" ] || { touch "$bin/half-installed"; kill -9 $$; }
        [ -z "${OFFLINE:-}" ] && [ VERSION != 3.9 ] && [ ! -e "$bin/half-installed" ] || exit 1
        printf '#!/bin/sh\necho "%s"\n' "$bin" > "$bin/sgdcheck"; chmod +x "$bin/sgdcheck" ;;
esac
"""


@pytest.fixture
def checkout(tmp_path):
    for version in ("3.9", "3.12"):
        (tmp_path / version).write_text(PYTHON.replace("VERSION", version))
        (tmp_path / version).chmod(0o755)
    folder = tmp_path / "a checkout"
    folder.mkdir()
    for name in ("run", "pyproject.toml"):
        shutil.copy(Path(__file__).parents[1] / name, folder)
    return folder


def run(checkout, version="3.12", **environment):
    environment |= {"PYTHON": str(checkout.parent / version)}
    return subprocess.run([checkout / "run"], env=os.environ | environment, capture_output=True, text=True, timeout=60)


def works(checkout):
    return run(checkout).stdout == f"{checkout}/.venv/bin\n"


def test_an_old_python_is_refused_and_leaves_nothing(checkout):
    refused = run(checkout, "3.9")
    assert refused.returncode == 2
    assert "needs Python 3.11 or later" in refused.stderr
    assert not (checkout / ".venv").exists()
    assert works(checkout)
    assert run(checkout, "3.9").stderr == "", "a sound environment is used as it is"


def test_an_environment_of_an_old_python_is_replaced(checkout):
    subprocess.run([checkout.parent / "3.9", "-m", "venv", "--clear", checkout / ".venv"], check=True)
    assert works(checkout)


@pytest.mark.parametrize("failure", ["KILLED", "OFFLINE"])
def test_an_install_that_failed_is_made_again(checkout, failure):
    assert run(checkout, **{failure: "yes"}).returncode == 2
    assert works(checkout)


def test_a_checkout_can_be_moved(checkout):
    assert works(checkout)
    assert works(checkout.rename(checkout.with_name("elsewhere")))
