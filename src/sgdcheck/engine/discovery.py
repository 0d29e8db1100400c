"""Which files are checked. The pytest plugin reads this in every project, so it imports nothing of ours."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

NOT_CLAIMS = ("test_*.py", "*_test.py", "conftest.py", "setup.py", "__main__.py")
NOT_SOURCES = ("__pycache__", "node_modules", "site-packages")


def states_claims(path: Path, root: Path) -> bool:
    """Whether a file that is found under a folder is imported: `claims_*.py`, or a module under `derivations/`."""
    if path.suffix != ".py" or any(path.match(pattern) for pattern in NOT_CLAIMS):
        return False
    folders = path.relative_to(root.parent).parent.parts if path.is_relative_to(root) else (path.parent.name,)
    return path.name.startswith("claims_") or "derivations" in folders


def files_in(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """Claim modules and documents, by name, but none in hidden folders or virtual environments, and no output."""
    root = folder.absolute()
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _holds_sources(Path(parent, name)))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if (path.suffix.lower() in suffixes and not _is_output(path)) or states_claims(path.absolute(), root):
                yield path


def _is_output(path: Path) -> bool:
    """Whether it is a notebook that sgdcheck wrote or set aside. A copy under another name is the user's own."""
    if path.suffix != ".ipynb" or not path.is_file():
        return False
    try:
        written_as = json.loads(path.read_bytes())["metadata"]["sgdcheck"]["file"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return False  # the reader says what is wrong with it
    return written_as in (path.name, re.sub(r"-edited-\d+\.ipynb$", ".ipynb", path.name))


def _holds_sources(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").is_dir()
    return not (folder.name.startswith(".") or folder.name in NOT_SOURCES or is_environment)
