"""What is inferred for the last display of a page with no declarations."""

import pytest

from sgdcheck.documents.draft import draft
from sgdcheck.documents.reader import read
from sgdcheck.documents.sources import Unreadable

PREAMBLE = r"\newtheorem{theorem}{Theorem}\newtheorem{assumption}{Assumption}\begin{document}"


@pytest.fixture
def last(tmp_path):
    def read_last(page, name="page.md"):
        path = tmp_path / name
        path.write_text(PREAMBLE + page + r"\end{document}" if name.endswith(".tex") else page, encoding="utf-8")
        return read(path).items[-1]

    return read_last


def lines(item):
    assert item.statement, item.unread
    return {fact.text for fact in (*item.reading, *item.hypotheses.values())}


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (r"$$ x^\top A y = y^\top A^\top x $$", "let A: matrix(n, d)"),
        (r"Let $X \in \mathbb{R}^{n \times p}$. $$ \|X w\|^2 \ge 0 $$", "let w: vector(p)"),
        (r"$$ \sum_{i=1}^n a_i^2 \ge 0 $$", "let a_i: real for i = 1..n"),
        (r"Let $f$ be $L$-smooth. $$ \|\nabla f(x) - \nabla f(y)\| \le L \|x - y\| $$", "assume f is L-smooth"),
        (r"设 $f$ 是 $\mu$-强凸函数，则 $$ f(x) - f(y) \ge \mu $$", r"assume f is \mu-strongly convex"),
        (r"The function f is convex, so $$ f(x) + f(y) \ge 2 f((x + y)/2) $$", "assume f is convex"),
        (r"$$ a^2 \le 2 a b , $$ where $b = 3 a$.", "define b = 3a"),
        (r"Write $r(w_t) = \|w_t\|^2$. Then $$ r(x) + 1 \ge 1 $$", r"define r(w) = \|w\|^2 for w: vector(d)"),
        (
            r"The update is $$ x_{t+1} = x_t - \eta \nabla f(x_t) . $$ So $$ \|x_{t+1} - x_t\| \ge 0 $$",
            r"define x_{t+1} = x_t-\eta\nabla f(x_t) for t = 0..",
        ),
        (
            r"Draw $S$ of size $M$ from $\{1, \dots, N\}$ without replacement. $$ E[\sum_{i \in S} a_i] \le 1 $$",
            "draw S: subset(N, M)",
        ),
        (r"Let $f$ be convex. Then $$ f(x) - f(x^*) \ge 0 $$", r"assume f(x^*) \le f(u) for u: vector(d)"),
    ],
)
def test_a_line_is_inferred(last, page, expected):
    assert expected in lines(last(page))


@pytest.mark.parametrize(
    ("page", "wrong"),
    [
        (r"We do not assume that $f$ is convex. $$ f(x) + f(y) \ge 2 f((x + y)/2) $$", "convex"),
        (r"$f$ 不是凸函数。 $$ f(x) + f(y) \ge 2 f((x + y)/2) $$", "convex"),
        (r"We show that $f$ is convex. $$ f(x) + f(y) \ge 2 f((x + y)/2) $$", "convex"),
        (r"Hence $a \le b$. So $$ a + 1 \le b + 1 $$", r"a \le b"),
        (r"Let $\eta$ be any real number. $$ \eta^3 + 1 \ge 1 $$", r"\eta > 0"),
        (r"Let $\eta = -1$. $$ \eta^3 + 1 \ge 1 $$", r"\eta > 0"),
        (r"If $a \ge 1$, we are done. If $a < 1$, then $$ a^3 + 1 \ge 2 $$", r"a \ge 1"),
        (r"Given $x_k$, $\nabla g(x_k)$ is an unbiased estimate of $y$. $$ E[x_k] + 1 = y + 1 $$", "= y"),
    ],
)
def test_what_the_text_does_not_assume_is_not_assumed(last, page, wrong):
    item = last(page)
    readings = [reading for reading in (item, *item.plainer) if reading.statement]
    assert readings and not any(wrong in line for reading in readings for line in lines(reading))


def test_a_hypothesis_ends_with_its_theorem_and_comes_back_in_its_proof(last):
    first = r"\begin{theorem}\label{a} If $\eta \le 1/L$, then \[ \eta L \le 1 . \] \end{theorem}"
    second = r"\begin{theorem} It holds that \[ \eta L \le 2 . \] \end{theorem}"
    proof = r"\begin{proof}[Proof of Theorem~\ref{a}] \[ \eta L - 1 \le 0 \] \end{proof}"
    assert r"assume \eta \le 1/L" not in lines(last(first + second, "page.tex"))
    assert r"assume \eta \le 1/L" in lines(last(first + second + proof, "page.tex"))


def test_a_reference_macro_may_add_a_prefix(last):
    page = r"""\newcommand{\thmref}[1]{Theorem~\ref{thm:#1}}
    \begin{theorem}\label{thm:a} If $c \le 1$, then \[ c - 2 \le 0 . \] \end{theorem}
    \begin{theorem} \[ b^2 \ge 0 \] \end{theorem}
    \begin{proof}[Proof of \thmref{a}] \[ c - 1 \le 0 \] \end{proof}"""
    assert r"assume c \le 1" in lines(last(page, "page.tex"))


def test_a_numbered_assumption_holds_where_it_is_cited(last):
    page = r"""\begin{assumption}\label{a} $f$ is convex. \end{assumption}
    \begin{assumption}\label{b} $f$ is $L$-smooth. \end{assumption}
    \begin{theorem} Under Assumption~\ref{b}, \[ f(x) \le f(y) + L . \] \end{theorem}"""
    found = lines(last(page, "page.tex"))
    assert "assume f is L-smooth" in found and "assume f is convex" not in found


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        (r"$$ E[L] = L $$", "what is random"),
        (r"$$ E[\|g(x_t) - \nabla f(x_t)\|^2] \le 1 $$", "may be random"),
        (r"Let $X_1, \dots, X_n$ be i.i.d. $$ E[X_1 Y] = E[X_1] E[Y] $$", "depends on the other draws"),
    ],
)
def test_a_reading_that_could_prove_too_much_is_refused(last, page, problem):
    item = last(page)
    assert problem in item.unread.problem and not item.plainer


def test_a_plainer_reading_keeps_a_definition_that_hides_a_variable(last):
    item = last(r"Let $y = \|x\|^2$. Then $$ \nabla_x (y \|x\|^2) = 2 y x $$")
    assert all(any("define y" in line for line in lines(plain)) for plain in item.plainer)


def test_a_plainer_reading_leaves_out_the_update(last):
    item = last(r"Let $x_{t+1} = x_t - \eta \nabla f(x_t)$. Then $$ \|x_{t+1}\|^2 + 1 \ge 1 $$")
    assert not any(line.startswith("define") for line in lines(item.plainer[0]))


def test_one_written_line_corrects_the_reading(last, tmp_path):
    page = r"$$ \|g\|^2 \le 4 \|x\|^2 $$"
    item = last(f"<!-- sgdcheck\ndefine g = 2 x\n-->\n{page}")
    assert {"define g = 2 x", "let x: vector(d)"} <= lines(item)
    assert not read(tmp_path / "page.md").mistakes


def test_a_draft_gives_the_same_statements(tmp_path):
    path, side = tmp_path / "page.tex", tmp_path / "draft"
    page = r"""Let $f$ be $L$-smooth, and let $x^+ = x - \eta \nabla f(x)$.
    \begin{theorem} If $\eta \le 1/L$, then \[ f(x^+) \le f(x) . \] \end{theorem}
    \begin{theorem} It holds that \[ f(x^+) \le f(x) + \eta . \] \end{theorem}"""
    path.write_text(PREAMBLE + page + r"\end{document}")
    side.write_text(drafted := draft(path))
    assert "%sgdcheck assume f is L-smooth" in drafted and r"%sgdcheck # assume \eta \le 1/L" in drafted
    for inferred, written in zip(read(path).items, read(path, side).items, strict=True):
        assert inferred.statement.conclusion is written.statement.conclusion
        assert set(inferred.statement.assumptions) == set(written.statement.assumptions)
        assert written.caution.gaps


def test_a_page_with_no_symbol_has_no_draft(tmp_path):
    (tmp_path / "page.md").write_text("Only words.")
    with pytest.raises(Unreadable, match="no formula"):
        draft(tmp_path / "page.md")


def test_the_limit_of_a_sum_in_a_definition_is_no_relation_passed_over(tmp_path):
    (tmp_path / "a.md").write_text(r"Let $s = \sum_{i=1}^n a_i$. Then $$ 2 s = s + s $$", encoding="utf-8")
    assert not read(tmp_path / "a.md").passed_over
