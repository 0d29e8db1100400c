"""A condition may remove exceptional points. One that narrows what the author allows bars `proved`."""

import pytest

import sgdcheck

SIZES = "let N, M: integer; let x_i: real for i = 1..N; let y_i: real for i = 1..M"
MATRIX = "let n, d: integer; let X: matrix(n, d); let u: vector(d); let A: symmetric(d)"
GEOMETRIC = r"\sum_{k=0}^\infty q^k = \frac{1}{1-q}"
LAW = r"let N, M: integer; assume 1 \le M \le N; define p = \frac{N}{M}; draw b_i: bernoulli(p) for i = 1..N"
MEANS = r"let N: integer; let \mu_i: real for i = 1..N; draw X_i: real for i = 1..N; assume E[X_i] = \mu_i"


@pytest.fixture
def judged(tmp_path):
    def judge(declarations, formula):
        file = tmp_path / "note.md"
        file.write_text(f"<!-- sgdcheck\n{declarations.replace('; ', chr(10))}\n-->\n\n$$ {formula} $$\n", "utf-8")
        (result,) = sgdcheck.run(file, jobs=0).results
        assert not result.errors
        return result

    return judge


@pytest.mark.parametrize(
    ("declarations", "formula"),
    [
        ("let x: real", r"\sqrt{x}^2 = |x|"),
        ("let x: real", r"\sqrt{-x^2} = x"),
        ("let k: integer", r"\sqrt{k}^2 = |k|"),
        ("let x: real", r"\frac{x}{\max(x, 0)} = 1"),
        ("let x: real", r"\frac{2x}{x + |x|} = 1"),
        (r"let x: real; assume \sqrt{x} \le 1", r"x \ge 0"),
        ("let p: real; draw b: bernoulli(p)", r"E[b + 0 / b] = p"),
        ("let a: real; draw b: bernoulli(2a)", r"E[b] \le 1"),
        ("let N, M: integer", r"\frac{\binom{N}{M}}{\binom{N}{M}} = 1"),
        (r"let N: integer; assume 1 \le N \le 2", r"\frac{1}{N-1} = 1"),
        (LAW, r"E\Big[\sum_{i=1}^N b_i\Big] = M"),
        (SIZES + r"; let z_i: real for i = M..N", r"z_t + x_t = x_t + z_t"),
        (SIZES, r"y_N - y_N + M \ge N"),
        (MATRIX, r"(u u^\top)^{-1} u u^\top = I"),
        (MATRIX, r"A^{1/2} A^{1/2} = A"),
    ],
)
def test_a_narrowing_condition_is_needed(judged, declarations, formula):
    result = judged(declarations, formula)
    assert result.verdict == "unchecked"
    assert result.needs
    assert "Assume" in result.reason


@pytest.mark.parametrize(
    ("declarations", "formula"),
    [
        ("let x: real", r"\frac{x}{x} = 1"),
        ("let x: real", r"\frac{|x|}{|x|} = 1"),
        ("let N, M: integer; draw S: subset(N, M)", r"\Pr(i \in S) = \frac{M}{N}"),
        (SIZES + r"; assume N \le 10", r"x_2 + x_1 = x_1 + x_2"),
        (SIZES, r"x_2 + x_1 = x_1 + x_2"),
        (SIZES, r"x_i y_j + x_{i+1} = x_{i+1} + y_j x_i"),
        (SIZES, r"\sum_{i=1}^{t+1} x_i = x_{t+1} + \sum_{i=1}^t x_i"),
        (SIZES + "; let k: integer", r"x_k + x_k = 2 x_k"),
        (SIZES, r"\sqrt{N - 2}^2 = N - 2"),
        (MATRIX, r"(X^\top X)^{-1} X^\top X u = u"),
        (MATRIX, r"\log \|u\|^2 \le \|u\|^2 - 1"),
    ],
)
def test_an_exceptional_condition_is_listed(judged, declarations, formula):
    result = judged(declarations, formula)
    assert result.verdict == "proved"
    assert result.conditions


@pytest.mark.parametrize(
    ("declarations", "formula"),
    [
        (SIZES, r"\log(1 + \sum_{i=1}^N x_i^2) \le \sum_{i=1}^N x_i^2"),
        ("draw X: real", r"\sqrt{\mathrm{Var}(X)}^2 = \mathrm{Var}(X)"),
        ("let q: real; assume |q| < 1", GEOMETRIC),
        ("let q: real; assume |q| < 1", r"\lim_{n \to \infty} q^n = 0"),
        (r"let q, w_0: real; assume 0 < q < 1; define w_t = q w_{t-1} for t = 1..", r"\lim_{t \to \infty} w_t = 0"),
        (r"let q: real; assume \sum_{k=0}^\infty q^k is convergent", r"(1 - q) \sum_{k=0}^\infty q^k = 1"),
        (MATRIX + r"; assume A \succeq 0", r"A^{1/2} A^{1/2} = A"),
        ("let p: real; draw b: bernoulli(p)", r"E[b] \le 1"),
        (r"let d: integer; let s: real; draw z: normal(0, s^2 I_d)", r"E\|z\|^2 = d s^2"),
        ("let x: real", r"\begin{cases} \sqrt{x} & x \ge 0 \\ 1 & \text{otherwise} \end{cases} \ge 0"),
        (r"let x, y: real; assume \sqrt{x} \le y", r"(x + y)^2 \ge 0"),
        (SIZES, r"\sum_i \mathbb{1}[i \ne 1] x_i = \sum_i x_i - x_1"),
    ],
)
def test_a_condition_that_follows_or_is_stated_costs_nothing(judged, declarations, formula):
    result = judged(declarations, formula)
    assert (result.verdict, result.conditions) == ("proved", ())


@pytest.mark.parametrize(
    ("declarations", "formula"),
    [
        ("let x: real", r"\begin{cases} \sqrt{x} & x \ge 0 \\ -1 & \text{otherwise} \end{cases} \ge 0"),
        ("let x: real", r"\begin{cases} x / x & x \ne 0 \\ 0 & \text{otherwise} \end{cases} = 1"),
        ("let q: real", GEOMETRIC),
        (r"let a, w_0: real; assume a > 0; define w_t = (1+a) w_{t-1} for t = 1..", r"\lim_{t \to \infty} w_t = 0"),
        (LAW, "N = M"),
    ],
)
def test_what_is_false_as_written_is_refuted(judged, declarations, formula):
    result = judged(declarations, formula)
    assert (result.verdict, result.conflict) == ("refuted", False)


@pytest.mark.parametrize("assumed", ["", r"; assume M \le N"])
def test_a_sum_past_the_range_is_ill_formed(judged, assumed):
    result = judged(SIZES + assumed, r"\sum_{i=1}^N 2 y_i = 2 \sum_{i=1}^N y_i")
    assert result.verdict == "ill-formed"
    assert "N = 2, M = 1" in result.reason


def test_a_python_claim_keeps_a_narrowing_condition_unless_it_forces_an_equality():
    x = sgdcheck.reals("x")
    kept = sgdcheck.check((sgdcheck.sqrt(x) ** 2).equals(x))
    assert (kept.verdict, [condition.text for condition in kept.conditions]) == ("proved", ["x ≥ 0"])
    assert sgdcheck.check(sgdcheck.sqrt(-(x**2)).equals(x)).verdict == "unchecked"


@pytest.mark.parametrize(
    ("declarations", "formula"),
    [
        (MEANS, r"E\Big[\frac1N \sum_{i=1}^N X_i\Big] = \mu_1"),
        (MEANS.replace(r"E[X_i] = \mu_i", r"E[X_i^2] \le \mu_i"), r"E[X_i^2] \le \mu_1"),
        (MEANS.replace(r"E[X_i] = \mu_i", r"E[X_i - \mu_i] = 0"), r"\mu_i = \mu_j"),
        ("let a, b: real; draw X_i: real for i = 1..2; assume E[X_1] = a; assume E[X_2] = b", "a = b"),
        ("let a: real; draw X_t: real for t = 1..; assume E[X_{t+1}] = a E[X_t]", "E[X_2] = E[X_1]"),
    ],
)
def test_a_family_whose_law_depends_on_the_index_is_not_identically_distributed(judged, declarations, formula):
    assert judged(declarations, formula).verdict in ("refuted", "tested")


def test_such_a_family_is_still_independent(judged):
    result = judged(MEANS, r"E[X_1 X_2] + E\Big[\sum_{i=1}^N X_i\Big] = \mu_1 \mu_2 + \sum_{i=1}^N \mu_i")
    assert result.verdict == "proved"
    assert not any("identically" in convention for convention in result.conventions)


def test_samples_whose_law_depends_on_the_index_are_not_judged(judged):
    declarations = r"let m_t: real for t = 1..; draw z_t: sample for t = 1..; let g(s): real for s: sample"
    result = judged(declarations + "; assume E[g(z_t)] = m_t", "m_1 = m_2")
    assert result.verdict == "unchecked"
    assert "same law" in result.reason


def test_the_terminal_shows_what_a_proof_adds(tmp_path):
    file = tmp_path / "note.md"
    declarations = "<!-- sgdcheck\nlet a: real\ndraw X_t: real for t = 0..\n-->"
    file.write_text(declarations + "\n\n$$ E[X_t] a / a = E[X_0] $$\n", "utf-8")
    shown = repr(sgdcheck.run(file, jobs=0))
    assert "proved, only where a ≠ 0" in shown
    assert "granted: t ≥ 0; the X_t are independent and identically distributed; moments exist." in shown


@pytest.mark.parametrize(
    ("formula", "cited"),
    [
        (r"f(v) \le f(u) + \langle \nabla f(u), v - u \rangle + \frac{L}{2} \|v - u\|^2", True),
        (r"f(v) \le f(u) + \langle \nabla f(u), v - u \rangle + L \|v - u\|^2", False),
        (r"1 + L \le \exp(L)", True),
        (r"L \le \exp(L)", False),
    ],
)
def test_a_restated_theorem_counts_as_cited(judged, formula, cited):
    result = judged(
        "let d: integer; let L: real; let u, v: vector(d); let f: function(d); assume f is L-smooth", formula
    )
    assert (result.verdict, result.cited) == ("proved", cited)
    assert result.cites
