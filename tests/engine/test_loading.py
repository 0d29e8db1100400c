import sys
from pathlib import Path

import pytest

from sgdcheck import derivations
from sgdcheck.engine import importing
from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options


def stating(id):
    return f'lemma = claim("{id}", a.equals(a))\n'


def loaded(*paths, **options):
    sources, problems = load(paths, Options(**options))
    return [task.question.id for source in sources for task in source.tasks], problems


@pytest.fixture(autouse=True)
def clean_imports():
    yield
    importing.forget_users_modules()


def test_a_folder_runs_only_modules_of_claims(write):
    write("paper/claims_one.py", stating("one"))
    write("paper/derivations/deep/two.py", stating("two"))
    write("paper/env/pyvenv.cfg", "")
    for name in ("train.py", "derivations/test_it.py", ".hidden/claims_x.py", "env/lib/claims_x.py"):
        write(f"paper/{name}", "raise RuntimeError")
    assert loaded("paper") == (["one", "two"], ())
    assert loaded("paper/derivations") == (["two"], ())
    assert not list(Path("paper").rglob("__pycache__"))


def test_a_folder_above_the_given_one_does_not_count(write):
    write("derivations/paper/train.py", "raise RuntimeError")
    (problem,) = loaded(str(Path("derivations/paper").absolute()))[1]
    assert "no claim or formula" in problem.message


@pytest.mark.parametrize("name", ["any.py", "random.py", "statistics.py", "pytest.py", "notes.v2.py", "my notes.py"])
def test_a_named_file_is_run_whatever_its_name(write, name):
    assert loaded(write(name, stating("one"))) == (["one"], ())
    assert "lemma" not in vars(sys.modules.get(Path(name).stem, sys)) or name in ("any.py", "my notes.py")


def test_a_lemma_is_reported_once_and_by_its_own_module(write):
    write("claims_a.py", 'from claims_b import *\nclaim("theorem", b.equals(b), by=lemma)')
    write("claims_b.py", stating("lemma"))
    assert loaded("claims_a.py") == (["theorem"], ())
    assert loaded(".", "claims_b.py") == (["theorem", "lemma"], ())


def test_packages_import_their_own_parts(write):
    write("paper/__init__.py", "")
    write("paper/setting.py", "name = 'one'")
    write("paper/claims_a.py", "from .setting import name\nimport paper.setting\nclaim(name, a.equals(a))")
    assert loaded("paper") == (["one"], ())


def test_two_folders_may_use_the_same_file_names(write):
    for folder in ("first", "second"):
        write(f"{folder}/setting.py", f"name = {folder!r}")
        write(f"{folder}/claims_a.py", "from setting import name\nclaim(name, a.equals(a))")
    assert loaded(".") == (["first", "second"], ())


def test_a_second_check_sees_an_edit(write):
    assert loaded(write("claims_a.py", stating("one")))[0] == ["one"]
    assert loaded(write("claims_a.py", stating("two")))[0] == ["two"]


@pytest.mark.parametrize(
    ("text", "error"),
    [("1 / 0", "ZeroDivisionError"), ("def (", "SyntaxError"), ("exit(0)", "SystemExit"), ("import absent", "absent")],
)
def test_a_failed_import_costs_no_other_file(write, text, error):
    write("claims_a.py", text)
    write("claims_b.py", stating("kept"))
    ids, (problem,) = loaded(".")
    assert (ids, problem.file, problem.line) == (["kept"], "claims_a.py", 3)
    assert error in problem.message
    assert "importing.py" not in problem.details


def test_a_failed_import_gives_exit_2_beside_the_other_results(write, command):
    write("claims_a.py", "1 / 0")
    write("claims_b.py", stating("kept"))
    done = command("check", "--json", ".", "absent.md")
    assert (done.status, done.verdicts) == (2, {"kept": "proved"})
    assert "ZeroDivisionError" in done.err
    assert "absent.md: no such file" in done.err


def test_a_module_that_changes_folder_moves_nothing_else(write):
    write("claims_a.py", "import os\nos.chdir('..')\n" + stating("one"))
    write("claims_b.py", stating("two"))
    assert loaded(".") == (["one", "two"], ())


def test_an_id_is_used_once(write):
    write("claims_a.py", stating("one"))
    write("claims_b.py", 'claim("one", chain(a).equals(b).equals(a))\n' + stating("two"))
    ids, (problem,) = loaded(".")
    assert ids == ["one", "two"]
    assert problem.message == "claims_b.py:3: the id 'one' is already used at claims_a.py:3"


def test_a_docstring_gives_the_title_and_the_introduction(write):
    write("claims_a.py", '"""Title\n\nMore."""\nfrom sgdcheck import *\nclaim("one", reals("a") >= 0)', header=False)
    (source,), _ = load(["claims_a.py"], Options())
    assert (source.page.title, source.page.introduction) == ("Title", "More.")


def test_the_bundled_modules_have_one_name():
    ids, problems = loaded()
    assert not problems
    assert "minibatch.fpc-scalar" in ids
    assert loaded(derivations.__path__[0]) == (ids, ())
    folder = Path(derivations.__path__[0])
    ours = [name for name, module in sys.modules.items() if folder in Path(vars(module).get("__file__") or "").parents]
    assert all(name.startswith("sgdcheck.derivations") for name in ours)


def test_no_bundled_claim_is_left_out_of_the_sections():
    listed = set(importing.bundled_files())
    for file in set(Path(derivations.__path__[0]).rglob("*.py")) - listed:
        assert not vars(importing.import_file(file)).get("__sgdcheck_claims__"), file
