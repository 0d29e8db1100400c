import shutil
from pathlib import Path

import pytest

from sgdcheck import derivations, reals
from sgdcheck.engine import importing
from sgdcheck.engine.judging import evidence
from sgdcheck.language.claims import Statement

HEADER = 'from sgdcheck import *\na, b = reals("a b")\n'
DOCUMENT = "$$ a + a = 2a $$\n\n$$ a + a = 3a $$\n\n$$ a \\star b = c $$\n"


@pytest.fixture
def run_pytest(pytester, monkeypatch):
    # pytester would unload what each run imports, and extension modules cannot be loaded twice.
    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", lambda snapshot: None)
    yield lambda *arguments: pytester.runpytest_inprocess("-p", "sgdcheck.plugin", "-v", *arguments)
    importing.forget_users_modules()


def test_each_claim_and_link_is_a_test(pytester, run_pytest):
    pytester.makepyfile(
        claims_a=HEADER + 'lemma = claim("steps", chain(a + a).equals(2 * a).at_most(2 * a + 1))',
        test_mixed=HEADER + 'from claims_a import lemma\nclaim("mixed", b.equals(b))\ndef test_plain(): pass',
        train=HEADER + "raise RuntimeError",
        **{
            "derivations/setting": HEADER,
            "derivations/slips": 'from .setting import *\nerratum("slip", a.equals(b), remark="known")',
        },
    )
    result = run_pytest()
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(
        ["claims_a.py::steps PASSED*", "claims_a.py::steps#2 PASSED*", "derivations/slips.py::slip PASSED*"]
    )
    run_pytest("claims_a.py::steps#1").assert_outcomes(passed=1)
    run_pytest("derivations/slips.py").assert_outcomes(passed=1)
    run_pytest("-m", "not sgdcheck").assert_outcomes(passed=1, deselected=5)


def test_what_is_not_as_expected_fails(pytester, run_pytest):
    pytester.makepyfile(
        claims_a=HEADER
        + 'claim("dream", ((a + b) ** 2).equals(a**2 + b**2))\n'
        + 'erratum("mended", a.equals(a), remark="known")\n'
        + 'claim("vacuous", b <= 0, assuming=[a > 1, a < 0])'
    )
    result = run_pytest()
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(
        ["claims_a.py:3: refuted: dream", "*counterexample*", "*left side*", "*right side*", "*did not cancel*"]
    )


def test_tested_passes_only_where_it_is_expected(pytester, run_pytest, monkeypatch):
    failure = evidence.prover.prove(Statement(reals("a").equals(1)))
    monkeypatch.setattr(evidence.prover, "prove", lambda *arguments: failure)
    pytester.makepyfile(claims_a=HEADER + 'claim("bold", a**2 >= 0)\nclaim("modest", b**2 >= 0, expect="tested")')
    run_pytest().stdout.fnmatch_lines(["*::bold FAILED*", "*::modest PASSED*", '*expect="tested"*'])


@pytest.mark.parametrize("text", ["1 / 0", 'claim("one", a >= a)\nclaim("one", b >= b)'])
def test_a_broken_module_is_a_collection_error(pytester, run_pytest, text):
    pytester.makepyfile(claims_a=HEADER + text)
    result = run_pytest()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["claims_a.py*"])


def test_a_document_is_collected_on_request(pytester, run_pytest):
    pytester.makefile(".md", notes=DOCUMENT)
    (pytester.path / "notes.md.sgdcheck").write_text("let a, b: real")
    pytester.makepyfile("def test_plain(): pass")
    run_pytest().assert_outcomes(passed=1)
    result = run_pytest("--sgdcheck", "notes.md", "-rs")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["notes.md:3:10: refuted", "SKIPPED*notes.md:5*"])
    assert run_pytest("--sgdcheck", "absent.md").ret == pytest.ExitCode.USAGE_ERROR


def test_a_document_is_never_run_as_a_doctest(pytester, run_pytest):
    (pytester.path / "notes [1].txt").write_text(">>> 1 / 0\n\n$$ 1 + 1 = 2 $$\n")
    run_pytest("--sgdcheck", "notes [1].txt").assert_outcomes(passed=1)


def test_a_project_without_claims_is_left_alone(pytester):
    pytester.makepyfile(
        claims_report="raise RuntimeError",
        test_light="""
            import sys
            def test_light():
                assert "sgd" "check.plugin" in sys.modules
                assert not {"sympy", "numpy", "z3", "sgd" "check.language"} & sys.modules.keys()
        """,
        **{"derivations/prices": "raise RuntimeError"},
    )
    pytester.runpytest_subprocess("-p", "sgdcheck.plugin").assert_outcomes(passed=1)


def test_it_works_under_xdist(pytester):
    pytester.makepyfile(claims_a=HEADER + 'claim("right", a.equals(a))\nerratum("slip", a.equals(b), remark="known")')
    pytester.makefile(".md", notes="<!-- sgdcheck let a, b: real -->\n\n" + DOCUMENT)
    result = pytester.runpytest_subprocess("-p", "sgdcheck.plugin", "-n", "2", "--sgdcheck", "notes.md")
    result.assert_outcomes(passed=3, failed=1, skipped=1)


@pytest.mark.parametrize(
    ("module", "printed", "mutant", "id"),
    [
        ("setting", "1 / (N - 1)", "1 / N", "minibatch.fpc-scalar"),
        ("scalar", "1 / M * (1 - M / N) * S2", "1 / M * S2", "minibatch.fpc-scalar"),
        ("scalar", "1 / M * (1 - M / N) * S2", "1 / M * (1 - (M - 1) / N) * S2", "minibatch.fpc-scalar"),
        ("scalar", "M * (M - 1) / (N * (N - 1))", "M * M / (N * (N - 1))", "minibatch.pair-probability"),
    ],
)
def test_a_changed_formula_turns_pytest_red(pytester, run_pytest, module, printed, mutant, id):
    copy = pytester.path / "derivations/paper"
    shutil.copytree(Path(derivations.__path__[0], "minibatch"), copy, ignore=shutil.ignore_patterns("__pycache__"))
    source = (copy / f"{module}.py").read_text("utf-8")
    assert printed in source
    (copy / f"{module}.py").write_text(source.replace(printed, mutant), "utf-8")
    result = run_pytest(f"derivations/paper/scalar.py::{id}")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"*refuted: {id}", "*counterexample*", "*left side*", "*right side*"])
