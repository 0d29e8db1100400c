"""Drafts of declarations: what they infer, and that the reader takes them."""

import pytest

from sgdcheck.documents.draft import draft
from sgdcheck.documents.reader import read
from sgdcheck.documents.sources import Unreadable

BATCH = r"""
$$ \bar g = \frac1N \sum_{i=1}^N g_i, \qquad \hat g = \frac1B \sum_{i \in S} g_i $$
$$ \E\|\hat g - \bar g\|^2 = \frac{N - B}{B N (N - 1)} \sum_{i=1}^N \|g_i - \bar g\|^2 $$
"""
LEAST_SQUARES = r"""
With a step $\gamma > 0$, the iterates are
$$ w_t = w_{t-1} - \gamma (x_t^\top w_{t-1} - y_t) x_t . $$
Write $H = \E[x x^\top]$. We assume that
$$ \E[x (x^\top w_* - y)] = 0 . $$
$$ \E[w_t - w_*] = (I - \gamma H)^t (w_0 - w_*) $$
"""
DESCENT = r"""
Let $f$ be $\beta$-smooth and convex, with $\beta > 0$.
$$ x^{k+1} = x^k - \frac{1}{\beta} \nabla f(x^k) $$
$$ f(x^{k+1}) - f(x^*) \le f(x^k) - f(x^*) - \frac{1}{2\beta} \|\nabla f(x^k)\|^2 $$
"""
REGRESSION = r"""
Let $X \in \R^{n \times p}$.
$$ \hat\beta = (X^T X)^{-1} X^T y $$
$$ X^T (y - X \hat\beta) = 0 $$
"""
NORMAL = r"""
Let $y_i \sim \mathcal{N}(\mu, \sigma^2)$.
$$ \Var(\bar y) = \frac{1}{n^2} \sum_{i=1}^n \Var(y_i) $$
"""
FINITE_SUM = r"""
$$ F(w) = \frac1n \sum_{i=1}^n f_i(w) $$
$$ w(k+1) = w(k) - \eta \nabla f_{i_k}(w(k)) $$
$$ \E[\nabla f_{i_k}(w)] = \nabla F(w) $$
"""
LOSS = r"""
$$ R(\theta) = \E_z[\ell(z; \theta)] $$
$$ \E[\nabla \ell(z; \theta)] = \nabla R(\theta) $$
"""
ORACLE = r"""
Let $x_{t+1} = x_t - \eta g_t$, where $x_0 \in R^d$, $\E \|g_t\|^2 \le G^2$, and $f(x) \ge f^*$.
\begin{assumption}
$$ \E[g_t \mid x_t] = \nabla f(x_t) $$
\end{assumption}
$$ \sum_{t=0}^{T-1} \E \|\nabla f(x_t)\|^2 \le f(x_0) - f^* + T G^2 $$
"""
EXPECTED = {
    ORACLE: [
        r"assume \mathbb{E}\|g_t\|^2 \le G^2",
        r"assume \mathbb{E}[g_t\mid x_t] = \nabla f(x_t)",
        r"assume f(x) \ge f^* for x: vector(d)",
        r"assume T \ge 1",
    ],
    BATCH: ["let N, d, B: integer", "let g_i: vector(d) for i = 1..N", "draw S: subset(N, B)"],
    LEAST_SQUARES: [
        "draw x_t: vector(d); y_t: real for t = 1..",
        "let w_0: vector(d)",
        r"define H = \mathbb{E}[xx^{\top}]",
        r"assume \gamma > 0",
        r"# assume \mathbb{E}[x(x^{\top} w_* - y)] = 0",
    ],
    DESCENT: ["let f: function(d)", "let x^0: vector(d)", r"assume f is \beta-smooth", "assume f is convex"],
    REGRESSION: ["let X: matrix(n, p)", "let y: vector(n)"],
    NORMAL: [r"draw y_i: normal(\mu, \sigma^2) for i = 1..n", r"define \bar{y} = \frac{1}{n} \sum_{i=1}^{n} y_i"],
    FINITE_SUM: ["let f_i: function(d) for i = 1..n", "draw i_k: index(n) for k = 0..", "let w(0): vector(d)"],
    LOSS: ["draw z: sample", r"let \ell: function(sample, d)"],
}
IDS = ["oracle", "batch", "least squares", "descent", "regression", "normal", "finite sum", "loss"]


def drafted(tmp_path, text, name="page.md"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return draft(tmp_path / name)


def without_remarks(block):
    return [line.partition("  # ")[0].strip() for line in block.splitlines()]


@pytest.mark.parametrize(("text", "expected"), EXPECTED.items(), ids=IDS)
def test_what_is_inferred(tmp_path, text, expected):
    block = drafted(tmp_path, text)
    assert [line for line in expected if line not in without_remarks(block)] == []


@pytest.mark.parametrize("name", ["page.md", "page.tex"])
@pytest.mark.parametrize("text", EXPECTED, ids=IDS)
def test_every_link_is_read_with_the_draft_in_the_document_or_beside_it(tmp_path, text, name):
    block = drafted(tmp_path, text, name)
    assert block.startswith("%sgdcheck " if name.endswith(".tex") else "<!-- sgdcheck\n")
    (tmp_path / "side.sgdcheck").write_text(block, encoding="utf-8")
    beside = read(tmp_path / name, tmp_path / "side.sgdcheck").items
    (tmp_path / name).write_text(block + text, encoding="utf-8")
    within = read(tmp_path / name).items
    assert [item.unread or item.statement.fault for item in within] == [None] * len(beside) != []
    assert [item.statement for item in within] == [item.statement for item in beside]


def test_guesses_are_marked(tmp_path):
    lines = drafted(tmp_path, LEAST_SQUARES).splitlines()
    assert all("# guess" in line for line in lines if line.startswith(("draw", "assume", "define")))


def test_one_ill_formed_line_does_not_change_the_shapes(tmp_path):
    block = drafted(tmp_path, r"$$ u^T A u \le \|A\| \|u\|^2 $$ $$ u^T A^T A u = \|A u\|^2 $$ $$ u A u \ge 0 $$")
    assert {"let u: vector(d)", "let A: matrix(d, d)"} <= set(without_remarks(block))


def test_a_line_that_the_reader_would_refuse_is_left_as_a_comment(tmp_path):
    block = drafted(tmp_path, r"$$ a = b^{c, d} $$ $$ q = \frac{\partial b}{\partial c} $$ $$ b + c = c + b $$")
    (tmp_path / "side.sgdcheck").write_text(block, encoding="utf-8")
    assert read(tmp_path / "page.md", tmp_path / "side.sgdcheck").items[-1].statement is not None


def test_a_power_after_a_round_bracket_is_read_as_the_document_uses_it(tmp_path):
    assert "read E(X)^2 as outside" in drafted(tmp_path, r"$$ \Var(X) = E(X^2) - E(X)^2 $$")
    assert "read E(X)^2 as inside" in drafted(tmp_path, r"$$ \Var(X) = E(X - E X)^2 $$")


def test_a_document_without_symbols_gets_a_message(tmp_path):
    with pytest.raises(Unreadable, match="no formula with a symbol"):
        drafted(tmp_path, "Only words.")
