"""Files as they are really saved, and input past the limits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sgdcheck.documents.sources import Unreadable, limits, scan

CLEAN = "# 均值\n\n<!-- sgdcheck\nlet a: real\n-->\n\n$$\na \\le a + 1\n$$\n"


def summary(source):
    return [(item.text.string, list(map(str, item.text.places))) for item in source.items]


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (CLEAN.encode("utf-8-sig"), "utf-8"),
        (CLEAN.replace("\n", "\r\n").encode(), "utf-8"),
        (CLEAN.replace("\n", "\r").encode(), "utf-8"),
        (CLEAN.replace(" ", "\t").encode(), "utf-8"),
        (CLEAN.replace(" ", "\u00a0").encode(), "utf-8"),
        (CLEAN.encode("utf-16"), "utf-16"),
        (CLEAN.encode("gb18030"), "gb18030"),
    ],
)
def test_the_same_as_a_clean_file(tmp_path, saved, encoding):
    (tmp_path / "clean.md").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "saved.md").write_bytes(saved)
    assert summary(scan(tmp_path / "saved.md", encoding=encoding)) == summary(scan(tmp_path / "clean.md"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", CLEAN.encode("gb18030"), r"a.md:1: the text is not UTF-8.*--encoding"),
        ("a.md", CLEAN.encode("utf-16"), "not UTF-8.*--encoding"),
        ("a.md", "$$a$$".encode("utf-16-le"), "not UTF-8.*--encoding"),
        ("a.docx", b"", "not a kind of document"),
        ("a.md", b"x" * (limits.FILE_BYTES + 1), "larger than the limit of 2 MB"),
        ("a.md", b"\n<!-- sgdcheck\nlet a: real\n$$a$$ <!-- b -->", "a.md:2:1: .*never closed"),
        ("a.tex", rb"\newcommand{\a}{x", "a.tex:1:1: .*never closed"),
        ("a.tex", rb"\iffalse", "a.tex:1:1: .*never closed"),
        ("a.tex", b"\\def\\a{\\a}\n%sgdcheck let \\a: real", "a.tex:2:15: .*defined by itself"),
        ("a.ipynb", b"{", "not a Jupyter notebook"),
        ("a.ipynb", b"[1]", "not a Jupyter notebook"),
        ("a.ipynb", b'{"nbformat": 4, "metadata": {}, "cells": [{"source": 1}]}', "not a Jupyter notebook"),
        ("a.ipynb", b"[" * 100_000, "not a Jupyter notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Unreadable, match=message):
        scan(tmp_path / name)


def test_a_bad_call_names_the_cause(tmp_path):
    (tmp_path / "a.md").write_text("text")
    with pytest.raises(Unreadable, match="b.md: No such file"):
        scan(tmp_path / "b.md")
    with pytest.raises(Unreadable, match="m.sty: No such file"):
        scan(tmp_path / "a.md", macros=tmp_path / "m.sty")
    with pytest.raises(Unreadable, match="no such text encoding"):
        scan(tmp_path / "a.md", encoding="utf-9")


@pytest.mark.parametrize(
    "text",
    [
        r"\def\a{\a} \[ \a \]",
        r"\def\a{\a\a} \[ \a \]",
        r"\def\a#1{\a{#1#1}} \[ \a x \]",
        r"\[" + "(" * 51 + r"\]",
        r"\[" + "x" * (limits.FORMULA_CHARACTERS + 1) + r"\]",
    ],
    ids=["loop", "tree", "doubling", "nesting", "length"],
)
def test_a_formula_past_a_limit_costs_no_other(tmp_path, text):
    (tmp_path / "a.tex").write_text(text + r"\[ a = b \]")
    first, second = scan(tmp_path / "a.tex").formulas
    assert "limit" in first.problem
    assert second.text.string == "a = b"


def test_macros_have_a_limit_over_the_whole_document(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_TOKENS", 10_000)
    (tmp_path / "a.tex").write_text(r"\def\a{\a}" + r"\[ \a \]" * 100)
    with pytest.raises(Unreadable, match="its macros expand"):
        scan(tmp_path / "a.tex")


def test_inputs_have_a_limit(tmp_path):
    for number in range(limits.INPUT_DEPTH + 2):
        (tmp_path / f"{number}.tex").write_text(rf"\input{{{number + 1}}}")
    with pytest.raises(Unreadable, match="inputs pass the limit"):
        scan(tmp_path / "0.tex")


WORDS = r"""
$ $$ \[ \] \( \) \\[ \\] \\ { } [ ] ` ``` ```math % > - \a \b #1 x ² ̂ 中 " \frac \norm \ip \text{ \def\a \
\begin{align} \end{align} \begin \newcommand{\b}[1] \let\a \input \iffalse \fi <!-- --> --- \def\b#1{\[#1\]} \def\a{$$}
"""
PIECES = [*WORDS.split(), "\n", "\n\n", " ", "    ", "<!-- sgdcheck ", "%sgdcheck "]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["md", "tex"]))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_text("".join(pieces), encoding="utf-8")
    try:
        source = scan(path)
    except Unreadable as error:
        assert str(error).startswith(str(path))
        return
    for item in source.items:
        assert len(item.text.places) == len(item.text.string)
        assert all(place.column <= len(source.line(place)) + 1 for place in item.text.places)
