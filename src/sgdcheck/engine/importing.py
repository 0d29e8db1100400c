"""Importing the modules that state claims: the bundled derivations, and a user's own files."""

from __future__ import annotations

import importlib
import importlib.util
import os
import pkgutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

BUNDLED = "sgdcheck.derivations"

_users_modules: dict[str, Path] = {}
"""The top-level names that were imported from users' folders, with the folder of each."""


def bundled_files(package: str = BUNDLED) -> Iterator[Path]:
    """The bundled modules, in the reading order that each package gives in its `SECTIONS`."""
    module = importlib.import_module(package)
    folder = Path(module.__path__[0])
    for name in getattr(module, "SECTIONS", None) or [inner.name for inner in pkgutil.iter_modules([str(folder)])]:
        if (folder / name).is_dir():
            yield from bundled_files(f"{package}.{name}")
        else:
            yield folder / f"{name}.py"


def bundled_name(path: Path) -> str | None:
    """The name to import a file or folder by, if it is part of the bundled derivations."""
    spec = importlib.util.find_spec(BUNDLED)
    if spec is None or spec.origin is None:
        return None
    root, path = Path(spec.origin).resolve().parent, path.resolve()
    return _dotted(BUNDLED, *path.relative_to(root).parts) if path.is_relative_to(root) else None


def _dotted(*parts: str) -> str:
    return ".".join(parts).removesuffix(".py").removesuffix(".__init__")


def import_file(path: Path) -> ModuleType:
    """Run a file once, with its folder and its package importable, as Python itself would have them."""
    if name := bundled_name(path):
        return importlib.import_module(name)
    path = path.resolve()
    root = next(folder for folder in path.parents if "." in path.stem or not _is_package(folder))
    top, *inside = path.relative_to(root).parts
    with _importing_from([root, path.parent]):
        name = _dotted(top) if _is_found_by_name(root / top) else _import_under_alias(root / top)
        return importlib.import_module(_dotted(name, *inside))


def forget_users_modules() -> None:
    """Let the next import see files as they are now, in a notebook that checks them again after an edit."""
    for name in list(_users_modules):
        _forget(name)


def users_files() -> list[Path]:
    """Those of the user's modules that are imported now."""
    files = (getattr(sys.modules.get(name), "__file__", None) for name in _users_modules)
    return [Path(file) for file in files if file]


def _is_package(folder: Path) -> bool:
    return folder.name.isidentifier() and ((folder / "__init__.py").exists() or folder.name == "derivations")


def _is_found_by_name(place: Path) -> bool:
    """False for a module or package such as `random.py` or `notes.v2.py`."""
    name = _dotted(place.name)
    if "." in name or name in sys.stdlib_module_names or name == "__main__":
        return False
    spec = importlib.util.find_spec(name)
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return any(other and Path(other).resolve() == place for other in places)


def _import_under_alias(place: Path) -> str:
    alias = f"_sgdcheck_{zlib.crc32(bytes(place)):x}"
    if alias not in sys.modules:
        source = place / "__init__.py" if place.is_dir() else place
        spec = importlib.util.spec_from_file_location(alias, source) if source.exists() else None
        module = sys.modules[alias] = importlib.util.module_from_spec(spec) if spec else ModuleType(alias)
        if place.is_dir():
            module.__path__ = [str(place)]
        try:
            if spec and spec.loader:
                spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[alias]
            raise
    return alias


def _forget(top: str) -> None:
    del _users_modules[top]
    for name in [name for name in sys.modules if name.partition(".")[0] == top]:
        del sys.modules[name]


def _provides(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").is_file() or (folder / name).is_dir()


def _is_from(module: ModuleType, folder: Path) -> bool:
    places = [*getattr(module, "__path__", ()), getattr(module, "__file__", None)]
    return any(place and Path(place).parent == folder for place in places)


@contextmanager
def _importing_from(folders: list[Path]) -> Iterator[None]:
    # Two folders may each have a setting.py.
    for name, home in list(_users_modules.items()):
        if home not in folders and any(_provides(folder, name) for folder in folders):
            _forget(name)
    known, search_path, directory = set(sys.modules), sys.path[:], Path.cwd()
    # Cached bytecode is dated to the second, so it can hide a quick edit of one character.
    dont_write, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path[:0] = [str(folder) for folder in folders]
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for name in sys.modules.keys() - known:
            for folder in folders:
                if "." not in name and _is_from(sys.modules[name], folder):
                    _users_modules[name] = folder
        sys.path[:], sys.dont_write_bytecode = search_path, dont_write
        os.chdir(directory)


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Keep what a module prints, even from C or a subprocess, off standard output."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
