"""A bad declaration costs only the links that need it."""

import json

import pytest

from sgdcheck.frontends.cli import main

GOOD = "let d: integer\nlet a, c: real\nlet x: vector(d)\n"


@pytest.mark.parametrize(
    ("older", "broken", "formula"),
    [
        ("", "let b: rael", "b = b"),
        ("let b: real", "draw b: nromal(0, 1)", "E[b] = b"),
        ("let b: real", "let b: vector(q)", "b = b"),
        ("let b: real", "let b real", "b = b"),
        ("let b: real", "drwa b: real", "E[b] = b"),
        ("define b = 1", "define b = (2", "b = 1"),
        ("define b = 1", "b = 2", "b = 1"),
        ("let b: real\ndefine m = 2b", "draw b: rael", "E[m] = m"),
        ("let b_i: real for i = 1..d", "draw b_j: real fro j = 1..d", "E[b_1] = b_1"),
        ("let b_k: real", "draw b_k: rael", "E[b_k] = b_k"),
        ("let f: function(d)", "let f: functoin(d)", "f(x) = f(x)"),
        ("define F(a) = a", "define F(a) = a^", "F(c) = c"),
        ("", "let I: matrx(d, d)", "I x = x"),
        ("", "let e: rael", r"\log e = 1"),
        ("", "let MSE: rael", "MSE = a"),
    ],
)
def test_nothing_older_and_no_default_stands_in(document, older, broken, formula):
    side = f"{GOOD}{older}\n{broken}\n"
    read = document(f"$$ {formula} $$\n\n$$ x^T x = 0 $$", side=side)
    needs_it, other = read.items
    assert f"line {side.count(chr(10))} of page.sgdcheck" in needs_it.unread.problem
    assert other.statement and not other.caution.gaps and len(read.mistakes) == 1


def test_a_later_declaration_mends_the_name(document):
    (item,) = document("$$ b_1 = a $$", side=f"{GOOD}let b_i: rael for i = 1..d\nlet b_i: real for i = 1..d").items
    assert item.statement


@pytest.mark.parametrize(
    "broken",
    [
        "assume a > (0",
        "asume a > 0",
        "assume a > q",
        "assume a > x",
        "given a >",
        "given a > Q",
        "let b: real\nassume b > 0 +\nassume a > b",
        "define b = 2a\nassume b is nice",
        "let b: real\nassume a > b^2\nlet b: rael",
    ],
)
def test_a_broken_assumption_puts_a_counterexample_in_doubt(document, broken):
    near, far = document("$$ a > 0 $$\n\n$$ c > 0 $$", side=GOOD + broken).items
    assert near.caution.gaps and not far.caution.gaps


def test_a_broken_law_puts_in_doubt_what_it_would_have_implied(document):
    (item,) = document(r"$$ M \le N $$", side="let N, M: integer\ndraw S: subset(N, M").items
    assert item.caution.gaps


def test_the_other_links_get_their_verdicts_and_the_status_is_2(tmp_path, capsys):
    page = tmp_path / "page.md"
    displays = "".join(f"\n$$ {formula} $$\n" for formula in ("b = b", "a > 0", "a + a = 2a", "c = 2c"))
    page.write_text(f"<!-- sgdcheck\n{GOOD}let b: rael\nassume a > (0\n-->\n{displays}")
    assert main(["check", str(page), "--json", "--jobs", "1"]) == 2
    output = capsys.readouterr()
    results = json.loads(output.out)["results"]
    assert [result["verdict"] for result in results] == ["unchecked", "unchecked", "proved", "refuted"]
    assert "`assume a > (0` in line 6" in results[1]["reason"] and results[1]["counterexample"] is None
    assert "Did you mean `real`?" in output.err
