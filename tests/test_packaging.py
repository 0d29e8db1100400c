import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SETUPTOOLS = PROJECT["tool"]["setuptools"]
FOLDERS = {package: ROOT / folder for package, folder in SETUPTOOLS["package-dir"].items()}


def test_every_file_is_installed_and_only_under_sgdcheck():
    assert {package.split(".")[0] for package in SETUPTOOLS["packages"]} == {"sgdcheck"}
    data = SETUPTOOLS["package-data"]
    for package, folder in FOLDERS.items():
        shipped = {file for pattern in (*data["*"], *data.get(package, ())) for file in folder.glob(pattern)}
        present = {file for file in folder.rglob("[!.]*.*") if file.is_file() and file.suffix != ".pyc"}
        assert {file for file in present if ROOT / "reports/notebooks" not in file.parents} == shipped


def normalised(name):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", name)[0]).lower()


def test_every_import_is_a_declared_dependency():
    imported = set()
    for module in (module for folder in FOLDERS.values() for module in folder.rglob("*.py")):
        for node in ast.walk(ast.parse(module.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                imported.add(node.module.split(".")[0])
    declared = {normalised(requirement) for requirement in PROJECT["project"]["dependencies"]}
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"sgdcheck"}
    assert {name for name in outside if declared.isdisjoint(map(normalised, providers.get(name, ())))} == set()
