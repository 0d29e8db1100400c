r"""Sums that run on, words and increments as names, and the number π."""

import pytest

from sgdcheck.engine.judge import judge
from sgdcheck.engine.options import Options
from sgdcheck.engine.tasks import document_tasks

FAMILIES = "let N, n: integer\nlet c: real\nlet a_i, b_i: real for i = 1..N"


@pytest.mark.parametrize(
    ("written", "bracketed"),
    [
        (r"\sum_i a_i + b_i", r"\sum_i (a_i + b_i)"),
        (r"c - 2 \sum_i a_i - c + b_i", r"c - 2 \sum_i (a_i - c + b_i)"),
        (r"\sum_{k=1}^N c + k", r"\sum_{k=1}^N (c + k)"),
        (r"\sum_i a_i + b_i - \sum_i a_i + b_i", r"\sum_i (a_i + b_i) - \sum_i (a_i + b_i)"),
        (r"\sum_i \sum_j a_i a_j + b_j", r"\sum_i \sum_j (a_i a_j + b_j)"),
        (r"\sum_i a_i + c", r"(\sum_i a_i) + c"),
        (r"\sum_i a_i + (\sum_i b_i)^2", r"(\sum_i a_i) + (\sum_i b_i)^2"),
        (r"\sum_{j \ne i} a_j + a_i", r"(\sum_{j \ne i} a_j) + a_i"),
    ],
)
def test_a_sum_covers_the_terms_that_its_index_runs_on_to(items, written, bracketed):
    first, second = items(FAMILIES, f"{written} = 0", f"{bracketed} = 0")
    assert first.statement.conclusion is second.statement.conclusion


@pytest.mark.parametrize(
    "formula",
    [
        r"\sum_i a_i + b_i = b_i",
        r"b_i + \sum_i a_i + b_i = 0",
        r"\sum_i a_i + b_i = 0, \quad i > 1",
        r"\sum_i a_i + b_i = 0 \quad \forall i",
        r"\sum_{n=1}^N a_n + n = 0",
        r"\sum_i (\sum_i a_i + b_i) = 0",
        r"\sum_i a_i^2 - 2 a_i c + c^2 = 0",
    ],
)
def test_a_run_on_that_could_end_elsewhere_is_refused(items, formula):
    (item,) = items(FAMILIES, formula)
    assert "it is not clear whether" in item.unread.problem and "sum takes" in item.unread.problem


@pytest.mark.parametrize(
    ("declarations", "displays", "meaning"),
    [
        (r"let x, \Delta x: real", [r"\Delta x^2 = x"], "Δx² = x"),
        (r"let \Delta, x: real", [r"\Delta x = x"], "Δ x = x"),
        (r"let \Delta c_i: real for i = 1..2", [r"\Delta c_1 = 0"], "Δc_1 = 0"),
        ("let x: real", [r"\Delta y = 2x", r"\Delta y = x"], "Δy = x"),
        ("let x: real\ndefine MSE(x) = x^2", [r"MSE(2) = \operatorname{MSE}(x)"], "MSE(2) = MSE(x)"),
        (r"let \mathrm{MSE}, \mathrm{RMSE}: real", [r"MSE = \mathrm{RMSE}^2"], "MSE = RMSE²"),
        ("let x: real", ["Bias(x) = x - 1", "Bias(1) = 0"], "Bias(1) = 0"),
        ("let a, b, c: real", ["abc = 0"], "a b c = 0"),
        ("let a: real", [r"\pi = a/2", r"2\pi = a"], "2 π = a"),
    ],
)
def test_names_of_several_letters(links, declarations, displays, meaning):
    assert links(declarations, *displays) == [meaning]


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"\pi > 3.14", "proved"),
        (r"\pi^2 < 9", "refuted"),
        (r"\pi < 3.14159266", "tested"),
        (r"\pi_i > 0", "unchecked"),
        (r"\pi(1) > 0", "unchecked"),
        (r"\pi^* > 0", "unchecked"),
    ],
)
def test_an_undeclared_pi_is_the_number(document, formula, verdict):
    (task,) = document_tasks(document(f"$$ {formula} $$"))
    assert judge(task, Options()).verdict == verdict
