"""The pytest plugin. pytest loads it in every project, so the checker is imported only once a claim is met."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from sgdcheck.engine.discovery import states_claims
from sgdcheck.engine.importing import bundled_name, import_file

REGISTRY = "__sgdcheck_claims__"  # as in language.claims, which is not imported until it is needed


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("sgdcheck").addoption
    add("--sgdcheck", metavar="FILE", action="append", default=[], help="collect a document too; may be repeated")
    add("--sgdcheck-seed", metavar="N", type=int, default=0, help="the seed of the numeric judges")
    add("--sgdcheck-effort", choices=["quick", "full"], default="quick", help="how much numeric evidence")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "sgdcheck: a claim, or a formula of a document")
    for document in _documents(config):
        if not document.is_file():
            raise pytest.UsageError(f"--sgdcheck: no such file: {document}")
    if config.getoption("sgdcheck_seed") < 0:
        raise pytest.UsageError("--sgdcheck-seed must be 0 or more")


def _documents(config: pytest.Config) -> list[Path]:
    return list(dict.fromkeys(config.invocation_params.dir / name for name in config.getoption("sgdcheck")))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    """Documents are added here and not as arguments, which doctest and other plugins would take and run."""
    for path in _documents(session.config):
        from sgdcheck.frontends.pytest_items import DocumentFile

        name = path.relative_to(session.path) if path.is_relative_to(session.path) else path
        items += session.genitems(DocumentFile.from_parent(session, path=path, nodeid=name.as_posix()))


class ClaimsModule(pytest.Module):
    """Imported as the command imports it: with its siblings in reach, and a bundled one by its real name."""

    def _getobj(self) -> ModuleType:
        try:
            return import_file(self.path)
        except (Exception, SystemExit) as error:
            from sgdcheck.engine.loading import import_problem

            problem = import_problem(self.path, error)
            raise self.CollectError(f"{problem.message}\n{problem.details}") from error


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    # pytest itself collects a module that is named on its command line.
    if _is_ours(file_path, parent.config) and not parent.session.isinitpath(file_path):
        return ClaimsModule.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    return ClaimsModule.from_parent(parent, path=module_path) if _is_ours(module_path, parent.config) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """As a `Package`, the bundled folder would be imported again under the name `derivations`."""
    return pytest.Dir.from_parent(parent, path=path) if bundled_name(path) else None


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> list[pytest.Item] | None:
    if name != REGISTRY:
        return None
    from sgdcheck.frontends.pytest_items import claim_items

    return claim_items(collector, obj)


def _is_ours(path: Path, config: pytest.Config) -> bool:
    return states_claims(path, config.rootpath) and _uses_sgdcheck(path.parent)


@cache
def _uses_sgdcheck(folder: Path) -> bool:
    """An insurer's claims_report.py must not be run just because sgdcheck is installed."""
    return any(b"sgdcheck" in module.read_bytes() for module in folder.glob("*.py") if module.is_file())
