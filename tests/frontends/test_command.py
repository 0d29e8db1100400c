import io
import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from rich.cells import cell_len

from sgdcheck.engine.discovery import files_in
from sgdcheck.frontends.cli import main

TRUE = 'claim("square", ((a + b) ** 2).equals(a**2 + 2 * a * b + b**2))\n'
FALSE = 'claim("dream", ((a + b) ** 2).equals(a**2 + b**2), assuming=a > 0)\n'
DECLARED = "<!-- sgdcheck\nlet a, b: real\n-->\n"
RIGHT = "\n$$ (a + b)^2 = a^2 + 2ab + b^2 $$\n"
WRONG = "\n$$ (a - b)^2 = a^2 + 2ab + b^2 $$\n"


def test_json_has_the_fixed_fields(write, command):
    chained = 'claim("steps", chain(a / b * b).equals(a).at_most(a + 1))'
    done = command("check", "--json", "--seed", "7", write("claims_a.py", FALSE + chained))
    assert (done.status, done.data["schema"], done.data["seed"]) == (1, 1, 7)
    assert done.verdicts == {"dream": "refuted", "steps": "proved", "steps#1": "proved", "steps#2": "proved"}
    dream = done.results["dream"]
    assert (dream["file"], dream["line"], dream["erratum"], dream["cites"]) == ("claims_a.py", 3, False, [])
    assert dream["assumptions"] == ["a > 0"]
    assert dream["counterexample"]["values"].keys() == {"a", "b"}
    assert dream["counterexample"]["lhs"] != dream["counterexample"]["rhs"]
    assert len(done.results["steps#1"]["conditions"]) == 1


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (TRUE, 0),
        (TRUE + FALSE, 1),
        ('erratum("slip", a.equals(b), remark="known")', 0),
        ('erratum("mended", a.equals(a), remark="known")', 1),
        ('claim("shapes", vectors("v", 3).equals(a))', 1),
        ('claim("vacuous", b <= 0, assuming=[a > 1, a < 0])', 2),
        (TRUE + 'claim("vacuous", b <= 0, assuming=[a > 1, a < 0])', 0),
        ("", 2),
    ],
)
def test_exit_status(write, command, text, status):
    assert command("check", write("claims_a.py", text)).status == status


@pytest.mark.parametrize(
    "flags",
    [["--jobs", "-1"], ["--seed", "-1"], ["--timeout", "0"], ["--timeout", "nan"], ["--encoding", "rot13"], ["--x"]],
)
def test_a_bad_option_is_refused(write, command, flags):
    done = command("check", write("claims_a.py", TRUE), *flags)
    assert (done.status, done.out) == (2, "")
    assert "error" in done.err


def test_ids_are_selected_by_their_text(write, command):
    file = write("claims_a.py", TRUE + FALSE)
    assert command("check", "--json", file, "-k", "qua").verdicts == {"square": "proved"}
    nothing = command("check", file, "-k", "cube")
    assert nothing.status == 2
    assert "'cube'" in nothing.err


def test_a_statement_that_is_too_deep_costs_no_other(write, command):
    done = command("check", "--json", write("claims_a.py", 'claim("long", sum([a] * 5000).equals(5000 * a))\n' + TRUE))
    assert done.verdicts == {"long": "unchecked", "square": "proved"}


def test_a_refutation_shows_what_a_reader_needs(write, command):
    out = command("check", write("claims_a.py", TRUE + FALSE)).out
    assert out.startswith("claims_a.py:4: refuted: dream\n")
    for part in (FALSE.strip(), "counterexample", "left side", "right side", "did not cancel", "a > 0"):
        assert part in out
    assert "1 fault found" in out.splitlines()[-1]
    assert "square" not in out


def test_a_users_text_is_not_markup_or_terminal_code(write, command):
    out = command("check", write("claims_a.py", r'claim("[/bold] :smile: \x1b[2J", a.equals(b))')).out
    assert "refuted: [/bold] :smile:" in out
    assert "\x1b" not in out


def test_a_document_gets_a_caret_and_a_fix(write, command):
    file = write("notes.md", DECLARED + RIGHT + "\n所以\t" + WRONG.strip() + "\n")
    heading, source, caret, *rest = command("check", file).out.splitlines()
    assert heading == "notes.md:7:17: refuted"
    assert cell_len(source[: source.index("=")]) == caret.index("^")
    assert any("suggested fix" in line and "proved" in line for line in rest)
    result = command("check", "--json", file).results["notes.md:7:17"]
    assert (result["line"], result["column"], result["fix"]["verdict"]) == (7, 17, "proved")


def test_a_long_line_is_cut_around_the_caret(write, command):
    file = write("notes.md", DECLARED + "\n" + "word " * 200 + r"\[ a = b \]" + " word" * 200)
    _, source, caret, *_ = command("check", file).out.splitlines()
    assert len(source) < 140
    assert source.index("=") == caret.index("^")


def test_a_notebook_names_the_cell(write, command):
    cells = [nbformat.v4.new_markdown_cell(text) for text in (DECLARED, WRONG.strip())]
    file = write("notes.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    (result,) = command("check", "--json", file).results.values()
    assert (result["cell"], result["line"], result["verdict"]) == (2, 1, "refuted")
    assert result["id"] == f"{result['file']}:1:{result['column']}"


def test_an_erratum_in_a_document_covers_its_own_formula(write, command):
    marked = '\n<!-- sgdcheck erratum "known" -->\n'
    chain = "\n$$ a + a = 2a = 3a $$\n"
    assert command("check", write("stands.md", DECLARED + marked + chain)).status == 0
    assert command("check", write("lapsed.md", DECLARED + marked + chain + marked + RIGHT)).status == 1


def test_without_inference_a_document_needs_declarations(write, command):
    assert command("check", write("my notes.md", RIGHT)).status == 0
    done = command("check", "--no-infer", write("my notes.md", RIGHT * 10))
    assert done.status == 2
    assert "Leave out --no-infer" in done.out
    assert done.out.count(": unchecked") == 3


def test_a_draft_is_enough_for_a_first_check(write, command):
    drafted = command("draft", write("notes.md", RIGHT))
    assert command("check", write("notes.md", drafted.out + RIGHT)).status == 0
    assert command("draft", "absent.md").status == 2


def test_declarations_come_from_the_option_or_from_beside_the_document(write, command):
    file = write("notes.md", RIGHT)
    assert command("check", file, "--declarations", write("mine.sgdcheck", "let a, b: real")).status == 0
    write("notes.md.sgdcheck", "let a, b: real")
    assert command("check", file).status == 0
    missing = command("check", file, "--declarations", "absent.sgdcheck")
    assert missing.status == 2
    assert missing.err.count("absent.sgdcheck") == 1


def test_inline_formulas_and_macros_are_read_on_request(write, command):
    file = write("notes.md", DECLARED + "\nSo $\\twice{a} = a + a$.\n")
    macros = write("macros.tex", r"\newcommand{\twice}[1]{2 #1}")
    assert "--inline" in command("check", file, "--macros", macros).out
    assert list(command("check", "--json", file, "--macros", macros, "--inline").verdicts.values()) == ["proved"]


def test_other_encodings_are_named(write, command):
    Path("notes.md").write_bytes(("所以\n\n" + DECLARED + RIGHT).encode("gbk"))
    refused = command("check", "notes.md")
    assert refused.status == 2
    assert "--encoding" in refused.err
    assert command("check", "notes.md", "--encoding", "gbk").status == 0


def test_a_report_is_written_even_when_a_claim_is_false(write, command):
    done = command("report", write("claims_a.py", TRUE + FALSE), "-o", "out")
    assert done.status == 1
    assert "dream" in Path("out/index.html").read_text("utf-8")
    assert list(Path("out").glob("*.ipynb"))
    assert command("report", "claims_a.py", "-o", "claims_a.py").status == 2


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=120, env=os.environ | environment
    )


def test_help_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "sgdcheck", "--help")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "sgdcheck.frontends.cli" in imported
    assert not imported & {"sympy", "numpy", "rich", "loky", "sgdcheck.language"}


def test_what_a_module_prints_stays_out_of_the_json(write):
    noisy = 'import os, sys\nprint("a")\nos.write(1, b"b")\nos.system("echo c")\nsys.__stdout__.write("d")\n'
    done = python("-m", "sgdcheck", "check", "--json", write("claims_a.py", noisy + TRUE))
    assert (done.returncode, json.loads(done.stdout)["counts"]["proved"]) == (0, 1)


def test_an_ascii_terminal_still_gets_its_verdict(write):
    file = write("claims_a.py", 'claim("bound", a <= b)')
    done = python("-m", "sgdcheck", "check", "--jobs", "0", file, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (1, "")
    assert "refuted: bound" in done.stdout


def test_redirected_output_keeps_its_symbols_under_a_windows_code_page(write, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert main(["check", "--jobs", "0", write("claims_a.py", 'claim("bound", a <= b)')]) == 1
    assert "a ≤ b" in sys.stdout.buffer.getvalue().decode("utf-8")


def test_a_report_is_not_checked_as_input(write, command):
    write("claims_a.py", TRUE)
    assert command("report", ".", "-o", "out").status == 0
    (notebook,) = Path("out").glob("*.ipynb")
    notebook.write_text(notebook.read_text("utf-8").replace('"# ', '"# Mine: '), "utf-8")
    assert command("report", ".", "-o", "out").status == 0
    assert {path.name for path in Path("out").glob("*.ipynb")} == {notebook.name, f"{notebook.stem}-edited-1.ipynb"}
    assert command("check", ".", "--json").verdicts == {"square": "proved"}
    Path("copy.ipynb").write_bytes(notebook.read_bytes())
    assert [path.name for path in files_in(Path(), [".ipynb"])] == ["claims_a.py", "copy.ipynb"]


def test_broken_input_leaves_the_earlier_report_whole(write, command):
    files = write("claims_a.py", TRUE), write("claims_b.py", TRUE.replace("square", "other"))
    assert command("report", *files, "-o", "out").status == 0
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    write("claims_b.py", "claim(")
    again = command("report", *files, "-o", "out")
    assert again.status == 2
    assert "left as it was" in again.err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_long_run_of_equal_members_takes_one_line(write, command):
    page = "<!-- sgdcheck\nlet n: integer\nlet a_i: real for i = 1..n\n-->\n"
    done = command("check", write("page.md", page + r"$$ (\sum_i a_i)^2 \le 16 \sum_i a_i^2 $$"))
    assert "a_1 = a_2 = … = a_{17} = 1" in done.out
