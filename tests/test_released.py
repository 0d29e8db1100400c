"""What was written against release 68dec80 still works. `released/` is a frozen sample of it: never edit it."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import sgdcheck
from sgdcheck.language.claims import REGISTRY

RELEASED = Path(__file__).parent / "released"

RESULT_ATTRIBUTES = """alarm assumptions cell cites column conditions conflict correction counterexample declarations
    enumeration erratum errors expect file fix headline id in_document is_false is_fault lapsed lemmas line link links
    parent proof reason remarks residual seconds severity sides simulation source source_line statement subterm title
    verdict why"""
RUN_ATTRIBUTES = "counts effort options pages paths problems results seconds seed status versions"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(path.name for path in RELEASED.glob("manual/*.py")))
def test_the_programs_of_a_page_of_the_manual_run(page):
    Path("examples").mkdir()
    shutil.copy("batch-variance.md", "examples")
    names = runpy.run_path(f"manual/{page}", run_name="__main__")
    for claim in names.get(REGISTRY, ()):
        result = sgdcheck.check(claim)
        assert result.is_false if claim.is_erratum else result, result


def test_the_imports_of_the_notebooks_work():
    assert callable(runpy.run_path("notebook_imports.py")["run"])


def test_the_derivation_modules_keep_their_verdicts():
    modules = ["minibatch/vector.py", "least_squares/risk.py", "theory/objectives.py"]
    checked = sgdcheck.run([f"modules/{module}" for module in modules], jobs=0, strict=True)
    assert checked.status == 0, checked
    assert [len(page.claims) for page in checked.pages] == [14, 4, 6]


def test_a_declarations_file_is_read():
    lines = [""] * 91
    lines[36 - 1] = r"$$ \mathbb{E}[g_t^{(M)}] = \nabla F $$"
    lines[50 - 1] = r"$$ \mathbb{E}\|g_t^{(M)} - \nabla F\|^2 \le \frac{\sigma^2}{M} $$"
    lines[88 - 1] = r"$$ \mathbb{E}\|g_t^{(M)} - \nabla \hat F\|^2 = 0 $$"
    Path("note.md").write_text("\n".join(lines) + "\n", "utf-8")
    checked = sgdcheck.run("note.md", declarations="minibatch.sgdcheck", jobs=0)
    assert not checked.problems
    assert [result.verdict for result in checked.results] == ["proved", "proved", "refuted"]


def fields_of(value, path=""):
    """Each field of some JSON with the type of its value, such as `.results[].line: int`. A null has no type."""
    if isinstance(value, dict):
        return {
            field for key, inner in value.items() for field in {f"{path}.{key}", *fields_of(inner, f"{path}.{key}")}
        }
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(fields_of(inner, f"{path}[]") for inner in value))
    return set() if value is None else {f"{path}: {type(value).__name__}"}


def test_every_field_of_the_json_is_still_given(command):
    saved = json.loads(Path("batch-variance.json").read_text("utf-8"))
    today = command("check", "batch-variance.md", "--json")
    assert fields_of(saved) <= fields_of(today.data)
    assert (today.data["schema"], today.status) == (saved["schema"], saved["status"])
    assert today.verdicts == {result["id"]: result["verdict"] for result in saved["results"]}


def test_results_and_runs_keep_their_attributes_and_their_display():
    checked = sgdcheck.run("batch-variance.md", jobs=0)
    refuted = checked.results[1]
    assert [name for name in RESULT_ATTRIBUTES.split() if not hasattr(refuted, name)] == []
    assert [name for name in RUN_ATTRIBUTES.split() if not hasattr(checked, name)] == []
    assert repr(refuted).startswith("batch-variance.md:15:36: refuted") and repr(refuted) in repr(checked)
    assert "**Counterexample.**" in refuted._repr_markdown_()
