"""Notation whose meaning lies in a token that is easy to drop. It is read with that token, or not at all."""

import pytest

from sgdcheck.language.printing import text

SETTING = r"""
let d, n, N, T: integer
let a, b, c, \epsilon: real
let u, v: vector(d)
let A, B: matrix(d, d)
let a_i, p_i: real for i = 1..N
let M: integer
let q_k: real for k = 1..M
let f: function(d)
let \ell: function(sample, d)
draw X, Y: real
draw Z: normal(0, 1)
draw J: index(N)
draw K: index(M, q)
draw z: sample
draw \xi_t: real for t = 1..T
draw x_0: real
draw g_t: real given the past for t = 0..
define x_{t+1} = x_t - g_t for t = 0..
define h = 1/n
define y = 2a
"""

UNCHECKED = {
    "words": [
        r"\text{not } a^2 \ge 0",
        r"\text{It is false that } a = a",
        r"\text{twice } a = a",
        r"\text{-} a = a",
        r"a = a \quad \text{is false}",
        r"a = a \quad \text{false}",
        r"a = a, \\ \text{never}",
        r"a = a \quad (\text{wrong})",
        r"a = a \tag{false}",
        r"a = a \text{ times two}",
        r"a = a \text{ + 1}",
        r"X = E[X] \quad \text{in expectation}",
        r"A^\top A \succeq 0 \quad \text{elementwise}",
        r"a^2 \ge 0 \quad \text{with equality}",
        r"a = a \quad \text{by Lemma 1, which is wrong}",
    ],
    "marks on a relation": [
        r"a \overset{\text{not}}{=} a",
        r"X \overset{d}{=} X",
        r"X \stackrel{\text{w.h.p.}}{\le} 1",
        r"a \overset{n \to \infty}{=} a",
        r"A^\top A \succeq_K 0",
        r"a \cancel{=} a",
        r"1 != 1",
        r"n \sim 2n",
        r"X + Y \sim N(0, 2)",
    ],
    "layout": [
        r"\left|\begin{array}{c} a \\ b \end{array}\right| = a b",
        r"\left(\begin{aligned} a \\ -b \end{aligned}\right) = a - b",
        r"\left(\substack{a \\ b}\right) = a b",
        r"2 \quad a = a",
        r"\begin{gathered} (a + b) \\ (a - b) = a - b \end{gathered}",
        r"a \text{ and } b^2 \ge 0",
        r"a + a = a \; (2)",
        r"2 \frac12 = 1",
        r"(a = b)",
        r"\forall a \ a^2 < 0",
        r"\begin{aligned} |a| &= a && \text{if } a \ge 0 \\ &= 5a && \text{if } a \le 0 \end{aligned}",
        r"a \square b = a b",
    ],
    "operators": [
        r"a \wedge b \le a",
        r"a : b \le a",
        r"a \star b = b \star a",
        r"\tr(A \bullet B) = \tr(B A)",
        r"(a^2)' = a^2",
        r"A^\top = A'",
        r"\tr (A + B)^2 \ge 0",
        r"\log (1 + a^2)^2 \ge 0",
        r"\Var X / n = \Var(X) / n^2",
        r"\operatorname{Exp}(a) \le a",
        r"V(a) \ge 0",
        r"\|X\|_2 = |X|",
        r"\epsilon = \varepsilon",
        r"\mathsf{a} = a",
        r"\frac32 \in [2]",
        r"a \in (\infty, \infty)",
        r"a \in \mathbb{R}^{>0}",
        r"\Pr(X \in \mathbb{Z}, X^2 \ge 0) = 1",
        r"n^2 \ge n \quad \forall n \in \mathbb{R}",
    ],
    "sums and limits": [
        r"\sum_{i=N}^1 a_i = 0",
        r"\sum_{i=1,3}^N a_i = \sum_i a_i",
        r"\sum_{i=1, \text{odd}}^N a_i = N \sum_i a_i",
        r"\sum_{i=j} a_i a_j = 0",
        r"\sum_{i \in \mathbb{Z}} a_i = \sum_i a_i",
        r"\lim_{n \to \infty} h = h",
        r"\sum_{n=1}^3 h = 3 h",
        r"\left. y \right|_{a=0} = y",
        r"\max_i a_i c \le b",
    ],
    "gradients": [
        r"\nabla_v f(u) = \nabla f(u)",
        r"\nabla_S f(u) = \nabla f(u)",
        r"\nabla_w f(u) = \nabla_\theta f(u)",
        r"\nabla_z \ell(z; u) = \nabla \ell(z; u)",
    ],
    "laws": [
        r"E_{Z \sim N(0, 4)}[Z^2] = 1",
        r"E_{X \sim N(0, 1)}[X] = 0",
        r"E_{X \sim P}[X] = E_{X \sim Q}[X]",
        r"E_P[X] = E_Q[X]",
        r"E_Q[X] = E[X]",
        r"E_a[X] = E_b[X]",
        r"E_{a = 0}[X] = E_{a = 1}[X]",
        r"E_N[X] = E[X]",
        r"E_{X \sim P}[X] = E_{Y \sim P}[Y]",
        r"\sum_{i=1}^N E_{X \sim D_i}[X] = N E_{X \sim D_i}[X]",
        r"E_{J \sim p}[a_J] = \frac1N \sum_i a_i",
        r"E_{J \in [n]}[a_J] = \frac1N \sum_i a_i",
    ],
    "the past": [
        r"E[\xi_t \mid \mathcal{F}_{<t}] = \xi_t",
        r"E[g_t \mid \mathcal{F}_t] = E[g_t \mid \mathcal{G}_t]",
        r"E[g_t \mid x_t] = E[g_t \mid \mathcal{F}_{<t}]",
        r"E[g_t \mid x_t] = g_{t-1}",
        r"E[g_0 \mid g_0^2, \dots, g_t^2] = g_0",
        r"E[g_1 \mid g_0, g_2, \dots, g_t] = g_1",
        r"E[g_0 \mid x_3, \dots, x_t] = g_0",
    ],
}


@pytest.mark.parametrize("formula", [formula for formulas in UNCHECKED.values() for formula in formulas])
def test_it_is_unchecked(links, formula):
    read = links(SETTING, formula)
    assert read and read[0].startswith("unread"), read


def claims(found):
    return [" ⊢ ".join([*map(text, item.statement.assumptions), text(item.statement.conclusion)]) for item in found]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"a > 0 \implies a > 1 \implies a > -1", ["a > 0 ⊢ a > 1", "a > 1 ⊢ a > -1"]),
        (r"a > 0, b > 0 \implies a b > 0", ["a > 0 ⊢ b > 0 ⊢ a b > 0"]),
        (r"a = b, \quad c > 0 \implies c^3 > 0", ["a = b", "c > 0 ⊢ c³ > 0"]),
        (r"a^2 < 1 \iff -1 < a < 1", ["(a² < 1 ⟹ -1 < a and a < 1) and (-1 < a and a < 1 ⟹ a² < 1)"]),
        (r"\forall a.\ a^2 < 0", ["a² < 0"]),
        (r"\forall a, b, a b = b a", ["a b = b a"]),
        (r"\forall a > 0: a^3 > 0", ["a > 0 ⊢ a³ > 0"]),
        (r"\text{if } a > 0, \ a^3 > 0", ["a > 0 ⊢ a³ > 0"]),
        (r"a^3 \ge 0 \text{ if } b > 0 \text{ so } a \ge 0", ["b > 0 ⊢ a³ ≥ 0", "a ≥ 0"]),
        (r"a = b \quad \text{by Lemma 1}, \quad c = b", ["a = b", "c = b"]),
        (r"a^3 > 0 \tag{if $a > 0$}", ["a > 0 ⊢ a³ > 0"]),
        (r"(1) \quad n \ge 5", ["n ≥ 5"]),
        (r"\begin{cases} a = b \\ b = c \end{cases}", ["a = b", "b = c"]),
        (r"\begin{aligned} a &= b, \quad a > 0 \\ &= c \end{aligned}", ["a > 0 ⊢ a = b", "a > 0 ⊢ b = c"]),
        (r"a + b = \underbrace{a}_{= 0} + b", ["a + b = a + b", "a = 0"]),
        (r"a = \underbrace{E[X]}_{0} + a", ["a = E[X] + a", "E[X] = 0"]),
        (r"\sum_{i: a_i = 0} p_i = 0", ["∑_{i=1,a_i=0}^N p_i = 0"]),
        (r"\sum_{i \mid a_i > 0} p_i = 0", ["∑_{i=1,a_i>0}^N p_i = 0"]),
        (r"\sum_{i, j > i} a_i a_j = 0", ["∑_{i=1}^N ∑_{j=i+1}^N a_i a_j = 0"]),
        (r"\prod_{k=n}^{10} k = 0", ["∏_{k=n}¹⁰ k = 0"]),
        (r"\nabla_i f(u) = 0", ["[∇f(u)]_i = 0"]),
        (r"E_{Z \sim N(0, 1)}[Z^2] = 1", ["E[Z²] = 1"]),
        (r"E_{K \sim q}[q_K] = 0", ["E[q_K] = 0"]),
        (r"E_{X \mid Y}[X Y Z] = 0", ["E[X Y Z | Y, Z] = 0"]),
        (r"E[x_0 \mid x_1] = x_0", ["E[x_0 | x_1] = x_0"]),
        (r"E[g_t \mid \mathcal{F}_t] = E[g_t \mid \mathcal{F}_{t-1}]", ["E[g_t | past(t)] = E[g_t | past(t - 1)]"]),
        (r"E_t[g_t] = E_t[g_{t+1}]", ["E[g_t | past(t)] = E[g_{t+1} | past(t)]"]),
    ],
)
def test_it_is_read_as_the_page_says(items, formula, expected):
    found = items(SETTING, formula)
    assert [item.unread for item in found] == [None] * len(found)
    assert claims(found) == expected


def test_cases_that_overlap_are_not_added_up(links):
    (link,) = links(SETTING, r"\begin{cases} 1 & a \ge 0 \\ 1 & a \le 0 \end{cases} = 1")
    assert link == "𝟙[a ≥ 0] + 𝟙[a < 0, a ≤ 0] = 1"


def test_a_note_on_a_term_that_is_summed_is_not_judged_alone(links):
    whole, note = links(SETTING, r"\sum_{i \ne j} \underbrace{a_i a_j}_{= 0} = 0")[::-1]
    assert (whole[0], note.split()[0]) == ("∑", "unread")


def test_a_law_keeps_its_name_from_an_assumption_to_a_claim(links):
    same, other = links(SETTING + r"assume E_{X \sim P}[X] = 0", r"E_{X \sim P}[X] = 0", r"E_{X \sim Q}[X] = 0")
    assert (same, other.split()[0]) == ("E[X] = 0", "unread")


def test_a_derivative_does_not_ignore_an_assumed_dependence(links):
    assert links(SETTING + "assume b = a^2", r"\frac{\partial b}{\partial a} = 0")[0].startswith("unread")


def test_a_definition_under_a_condition_in_words_defines_nothing(links):
    assert links(SETTING, r"r = a \text{ for large } a", "r^2 = a^2")[-1].startswith("unread")


def test_every_relation_is_a_link_or_in_the_context_or_in_a_note(document):
    page = "\n\n".join(
        [
            "<!-- sgdcheck let a, b: real -->",
            "Since $a > 0$,",
            r"$$ c = a + b $$",
            r"$$ 2a \overset{a = b}{\le} 2c, \quad 0 < b $$",
            r"$$ a \leftarrow b $$",
            "<!-- sgdcheck skip -->",
            "$$ a = b $$",
        ]
    )
    read = document(page)
    facts = [(fact.place.line, fact.role, fact.text, fact.basis) for fact in read.context]
    assert facts == [
        (1, "declaration", "let a, b: real", "written"),
        (5, "definition", "define c=a+b", "stated"),
        (7, "assumption", "given 0<b", "stated"),
    ]
    assert (len(read.items), read.passed_over) == (1, 4)
    assert [note.rpartition(": ")[2] for note in read.notes] == ["line 3.", "line 13.", "lines 7, 9."]
