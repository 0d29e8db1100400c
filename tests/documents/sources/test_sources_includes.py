"""Documents of several files."""

from pathlib import Path

import pytest

from sgdcheck.documents.reader import DocumentError, read
from sgdcheck.documents.sources import scan
from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options

LET = "%sgdcheck let a, b: real\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return written


def formulas(source):
    return [(Path(formula.start.file).as_posix(), formula.text.string) for formula in source.formulas]


def readable(document):
    return [item.statement is not None for item in document.items]


@pytest.mark.parametrize(
    ("main", "command", "part"),
    [
        ("main.tex", r"\input{parts/one}", "parts/one.tex"),
        ("main.tex", r"\input parts/one ", "parts/one.tex"),
        ("main.tex", r"\include{parts/one}", "parts/one.tex"),
        ("main.tex", r"\subfile{parts/one.tex}", "parts/one.tex"),
        ("main.tex", r"\import{parts/}{one}", "parts/one.tex"),
        ("main.tex", r"\subimport*{parts}{one}", "parts/one.tex"),
        ("main.qmd", "{{< include parts/_one.qmd >}}", "parts/_one.qmd"),
        ("main.md", "```{include} parts/one.md\n```", "parts/one.md"),
    ],
)
def test_formulas_and_macros_flow_in_reading_order(write, main, command, part):
    write({main: f"\\def\\c{{1}} \\[ \\c \\]\n\n{command}\n\n\\[ \\d \\]", part: r"\[ \c + 1 \] \gdef\d{3}"})
    assert formulas(scan(main)) == [(main, "1"), (part, "1 + 1"), (main, "3")]


def test_an_import_changes_where_inputs_are_looked_for(write):
    write({"main.tex": r"\import{p/}{one}", "p/one.tex": r"\input{two}", "p/two.tex": r"\[1\]", "two.tex": r"\[2\]"})
    assert formulas(scan("main.tex")) == [("p/two.tex", "1")]


def test_each_link_has_its_own_file_and_line(write):
    write({"p/main.tex": LET + "\\input{one}\n\\[ a = c \\]", "p/one.tex": "\\[ a = b \\]\n%sgdcheck let c: real"})
    document = read("p/main.tex")
    assert [(Path(item.id).as_posix(), item.source_line) for item in document.items] == [
        ("p/one.tex:1:6", r"\[ a = b \]"),
        ("p/main.tex:3:6", r"\[ a = c \]"),
    ]
    assert readable(document) == [True, True]


def test_a_file_that_is_input_twice_defines_twice_and_is_judged_once(write):
    two = "\\def\\c{2}\n%sgdcheck skip\n\\[ x \\]"
    write({"main.tex": r"\input{two}\def\c{3}\input{two}\[ \c \]", "two.tex": two})
    source = scan("main.tex")
    assert [item.text.string for item in source.items] == ["skip", "x", "2"]
    assert ["two.tex is included again" in note for note in source.notes] == [True]


def test_a_cycle_is_refused(write):
    write({"main.tex": r"\input{one}", "one.tex": "\n\\input{main}"})
    with pytest.raises(DocumentError, match="one.tex:2:8: main includes itself"):
        read("main.tex")


def test_a_chapter_takes_the_macros_that_its_main_file_has_by_then(write):
    write({"main.tex": r"\def\c{1}\[ 0 \]\input{one}\def\c{2}", "one.tex": r"\[ \c \]"})
    assert formulas(scan("one.tex", macros="main.tex")) == [("one.tex", "1")]


def test_line_numbers_in_a_declarations_file_mean_the_file_that_it_is_for(write):
    write({"main.tex": "\\input{one}\n\\input{two}\n\\[ a = a \\]", "side": "from line 2 to line 2\nlet a: real"})
    write({"one.tex": "\n\\[ a = a \\]", "two.tex": "\\[ b = b \\]\n\n\\[ a = b \\]"})
    write({"two.tex.sgdcheck": "from line 3\nlet b: real"})
    assert readable(read("main.tex", "side")) == [False, False, True, False]


@pytest.mark.parametrize("paths", [["."], ["a.tex", "main.tex", "slides.tex"]])
def test_each_file_is_judged_once_and_with_its_main_file(write, paths):
    write({"a.tex": r"\[ a = b \]", "main.tex": LET + r"\input{a}", "slides.tex": LET + r"\input{a} \[ b = b \]"})
    (main, slides), problems = load(paths, Options())
    assert not problems
    assert [(task.question.file, task.statement is not None) for task in main.tasks] == [("a.tex", True)]
    assert [task.question.file for task in slides.tasks] == ["slides.tex"]
    assert slides.page.notes == ("a.tex was judged as part of main.tex, and not again here.",)
