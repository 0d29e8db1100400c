"""What happens to the files that are already in the output folder."""

import ast
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from sgdcheck.engine.results import InputProblem, Page, Result, Run
from sgdcheck.reports.output import ReportError, ReportWarning, ownership
from sgdcheck.reports.write import write_report


def run_of(*files, verdict="proved"):
    results = ((Result(id=f"{file}.claim", verdict=verdict, file=file),) for file in files)
    pages = (Page(file=f, kind="module", title=f, results=r) for f, r in zip(files, results, strict=True))
    return Run(pages=tuple(pages), paths=files)


@pytest.fixture(autouse=True)
def no_font(monkeypatch):
    monkeypatch.setattr("sgdcheck.reports.markup.mathml.font_for", lambda page: "")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_run_gives_the_same_files(tmp_path):
    write_report(run_of("a.py"), tmp_path / "one")
    write_report(run_of("a.py"), tmp_path / "two")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_a_new_report_replaces_the_old_and_leaves_the_rest(tmp_path):
    write_report(run_of("a.py", "b.py"), tmp_path)
    theirs = {"notes.txt": b"mine", "broken.ipynb": b"\xff{", "list.ipynb": b"[]"}
    theirs["copy.ipynb"] = (tmp_path / "b-report.ipynb").read_bytes()
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    write_report(run_of("a.py", verdict="tested"), tmp_path)
    after = contents(tmp_path)
    assert set(after) == {"index.html", "a-report.ipynb", *theirs}
    assert {name: after[name] for name in theirs} == theirs
    assert b"The claim is tested" in after["index.html"]


@pytest.mark.parametrize("name", ["index.html", "a-report.ipynb"])
def test_someone_elses_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ReportError, match=f"{name} was not written by sgdcheck"):
        write_report(run_of("a.py"), tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_notebook_that_was_edited_is_kept(tmp_path):
    write_report(run_of("a.py"), tmp_path)
    notebook = nbformat.read(tmp_path / "a-report.ipynb", as_version=4)
    notebook.cells[0].source += "\n\nMy comment"
    nbformat.write(notebook, tmp_path / "a-report.ipynb")
    with pytest.warns(ReportWarning, match="a-report-edited-1.ipynb"):
        write_report(run_of("a.py"), tmp_path)
    assert b"My comment" in contents(tmp_path)["a-report-edited-1.ipynb"]
    assert b"My comment" not in contents(tmp_path)["a-report.ipynb"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda page: page.replace("<body>", "<body>My comment"),
        lambda page: page + "My comment",
        lambda page: page[: page.rindex("<!-- digest")],
    ],
    ids=["inside", "at the end", "unsigned"],
)
def test_a_page_that_was_edited_is_kept(tmp_path, edit):
    page, _ = write_report(run_of("a.py"), tmp_path)
    original = page.read_text("utf-8")
    page.write_text(edit(original), "utf-8")
    with pytest.warns(ReportWarning, match="index-edited-1.html"):
        write_report(run_of("a.py"), tmp_path)
    assert (tmp_path / "index-edited-1.html").read_text("utf-8") == edit(original)
    assert page.read_text("utf-8") == original


def test_odd_characters_and_line_ends_are_no_edit(tmp_path):
    page, _ = write_report(replace(run_of("a.py"), problems=(InputProblem("b", "a\rb\udcff"),)), tmp_path)
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert ownership(page) == "ours"


@pytest.mark.parametrize("failing_move", range(6))
@pytest.mark.parametrize("raised", [OSError(28, "No space"), KeyboardInterrupt()])
def test_a_failure_at_any_move_leaves_the_earlier_report_whole(tmp_path, monkeypatch, failing_move, raised):
    write_report(run_of("a.py", "b.py"), tmp_path)
    before = contents(tmp_path)
    move, calls = Path.replace, iter(range(100))

    def failing(source, target):
        if next(calls) == failing_move:
            raise raised
        return move(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((ReportError, KeyboardInterrupt)):
        write_report(run_of("a.py", "c.py", verdict="tested"), tmp_path)
    assert contents(tmp_path) == before


def test_a_lesson_that_fails_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    write_report(run_of("a.py"), tmp_path / "out")
    before = contents(tmp_path / "out")
    (tmp_path / "broken.md").write_text("# Broken\n\n```python\n1 / 0\n```\n")
    monkeypatch.setattr("sgdcheck.reports.course.lessons.COURSE", tmp_path)
    with pytest.raises(ReportError, match="broken.ipynb did not run: ZeroDivisionError"):
        write_report(run_of("b.py"), tmp_path / "out", lessons=True)
    assert contents(tmp_path / "out") == before


def test_a_file_in_place_of_the_folder_gets_a_message(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(ReportError, match="cannot write to"):
        write_report(run_of("a.py"), tmp_path / "out")


def test_files_with_one_name_get_a_notebook_each(tmp_path):
    written = write_report(run_of("x/a.py", "y/A.md", "../第 1 章?.md"), tmp_path)
    assert [path.name for path in written] == [
        "index.html",
        "a-report.ipynb",
        "A-report-2.ipynb",
        "第-1-章--report.ipynb",
    ]


def test_input_that_was_not_read_is_on_the_page(tmp_path):
    write_report(replace(run_of("a.py"), problems=(InputProblem("b.py", "b.py: it failed <here>"),)), tmp_path)
    assert "b.py: it failed &lt;here&gt;" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_quote_in_an_id_stays_in_the_code_cells_string(tmp_path):
    id = "a'\")\nraise SystemExit #"
    page = Page(file="it's.py", kind="module", title="a", results=(Result(id=id, verdict="proved"),))
    _, path = write_report(Run(pages=(page,)), tmp_path)
    tree = ast.parse(nbformat.read(path, as_version=4).cells[-1].source)
    assert id in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(tree))
