"""Each line of declarations, what displays define, and the parts of a declarations file."""

import pytest

from sgdcheck.documents.reader import DocumentError
from sgdcheck.language.printing import describe, text

SGD = r"""
let d: integer
let \eta, \beta, \sigma^2: real
let f: function(d)
let x_0: vector(d)
"""
ORACLE = SGD + r"draw g_t: vector(d) given the past for t = 0.." + "\n"
FORWARD = r"define x_{t+1} = x_t - \eta g_t for t = 0.."


def described(item):
    return [line.text for line in describe(*item.statement.parts)]


def assumed(item):
    return [text(assumption) for assumption in item.statement.assumptions]


@pytest.mark.parametrize(
    ("declarations", "use", "line"),
    [
        (r"let A: matrix(n, d)", "A", "A ∈ ℝ^{n×d}"),
        (r"let x^{(k)}: real for k = 0..", "x^{(2)}", "x_k ∈ ℝ  for k ≥ 0"),
        (r"let w(k): real for k = 1, \dots, n", "w(2)", "w_k ∈ ℝ  for k = 1, …, n"),
        (r"let g(z): vector(d) for z: sample" "\ndraw z: sample", "g(z)", "g: samples → ℝ^d"),
        (r"draw b_i: bernoulli(1/i) for i = 1..n", "b_1", "b_i ~ bernoulli(1/i), independently  for i = 1, …, n"),
        (r"let p_i: real for i = 1..n" "\ndraw J: index(n, p)", "J", "J ~ index(n, p_i)"),
        (r"let p: vector(n)" "\ndraw J: index(n, p)", "J", "J ~ index(n, [p]_i)"),
        (r"let m: vector(d)" "\ndraw x: normal(m, 2I)", "x", "x ~ normal(m, 2 I)"),
        (r"draw x: normal(0, I_d)", "x", "x ~ normal(0_d, I)"),
        (r"draw x: vector(d); y: real", "y", "x ∈ ℝ^d, y ∈ ℝ, drawn from any joint law"),
        (
            r"let N_h, M_h: integer for h = 1..n" "\ndraw S_h: subset(N_h, M_h) for h = 1..n",
            r"\sum_{i \in S_1} i",
            "S_h ~ subset(N_h, M_h), independently  for h = 1, …, n",
        ),
        (r"define y_{t+1} = t^2 for t \ge 0", "y_t", "y_t := (t - 1)²"),
        (r"define C_\infty = \lim_{t} 1/t", r"C_\infty", "C_∞ := lim_{t→∞} 1/t"),
    ],
)
def test_a_declaration(items, declarations, use, line):
    (item,) = items(f"let n, d: integer\n{declarations}", f"2 {use} = {use}")
    assert line in described(item)


@pytest.mark.parametrize(
    ("definitions", "lines"),
    [
        (r"define x_{k+1} = x_k - \eta \nabla f(x_k) for k = 0..", ["x_k := x_{k-1} - η ∇f(x_{k-1})  for k ≥ 1"]),
        (
            r"define g_t = \nabla f(x_t) for t = 0.." + "\n" + FORWARD,
            ["x_t := x_{t-1} - η g_{t-1}  for t ≥ 1"],
        ),
        (
            "define x_t = x_{t-1} - \\eta m_t for t = 1..\ndefine m_0 = 0\n"
            r"define m_t = \beta m_{t-1} + \nabla f(x_{t-1}) for t = 1..",
            ["m_0 := 0_d", "m_t := β m_{t-1} + ∇f(x_{t-1})  for t ≥ 1", "x_t := x_{t-1} - η m_t  for t ≥ 1"],
        ),
        (
            "define x_{-1} = x_0\n" r"define x_{t+1} = x_t + \beta (x_t - x_{t-1}) for t = 0..",
            ["x_{-1} := x_0", "x_t := x_{t-1} + β (x_{t-1} - x_{t-2})  for t ≥ 1"],
        ),
    ],
)
def test_a_recursion(items, definitions, lines):
    (item,) = items(SGD + definitions, "x_2 = x_1")
    assert set(lines) <= set(described(item))


def test_sequences_may_start_at_different_indices(items):
    lines = (
        "let u_1: real\ndefine m_0 = 0\ndefine m_t = m_{t-1} + u_t for t = 1..\ndefine u_{t+1} = u_t - m_t for t = 1.."
    )
    (item,) = items(lines, "u_2 = 0")
    assert "m_t := m_{t-1} + u^{[+1]}_{t-1}  for t ≥ 1" in described(item)
    assert "u_2 := u^{[+1]}_1" in described(item)


def test_a_later_declaration_changes_the_definitions_that_use_it(document):
    page = (
        "<!-- sgdcheck\nlet a: real\ndefine b = 2a\n-->\n$$ b = 1 $$\n\n<!-- sgdcheck draw a: real -->\n\n$$ b = 1 $$\n"
    )
    assert [item.statement.conclusion.is_random for item in document(page).items] == [False, True]


def test_an_argument_is_not_the_declared_name_that_it_shares(items):
    (item,) = items("let w: real\ndefine c = w^2\ndefine F(w) = c w for w: real", "F(1) = 0")
    assert {"c := w²", "F(1) := c·1"} <= set(described(item))


def test_a_random_argument_stays_outside_the_expectation_of_a_definition(items):
    (item,) = items("draw X: real\ndefine R(w) = E[(X - w)^2] for w: real", "R(X) = 0")
    assert item.statement.conclusion.is_random


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        (r"assume 0 < \eta \le 1", ["0 < η", "η ≤ 1"]),
        (r"assume \eta, \beta > 0", ["η > 0", "β > 0"]),
        (r"assume \eta \in (0, 1]", ["0 < η", "η ≤ 1"]),
        (r"assume f is convex and \beta-smooth", ["f is convex", "f is β-smooth"]),
        (r"assume f is (1/\eta)-strongly convex", ["f is (1/η)-strongly convex"]),
        (r"assume f(u) \ge f(x_0) for u: vector(d)", ["f(u) ≥ f(x_0)  for all u"]),
        (r"assume f(x_0) \ge f(x_0 / 2) for all x_0: vector(d)", ["f(x_0) ≥ f(x_0/2)  for all x_0"]),
        (r"assume \eta > 0 \implies \beta > 0", ["η > 0 ⟹ β > 0"]),
        ("let a_i: real for i = 1..d\n" r"assume a_i \le \eta", ["a_i ≤ η  for all i = 1, …, d"]),
        ("let a_i: real for i = 1..d\n" r"assume a_i > 0 for i = 2..d", ["a_i > 0  for all i = 2, …, d"]),
        ("let h: function(sample, d)\nassume h is convex", ["(u ↦ h(z, u)) is convex  for all z"]),
        ("let H: symmetric(d)\nassume H is positive definite", ["H ≻ 0"]),
    ],
)
def test_an_assumption(items, line, meaning):
    (item,) = items(SGD + line, r"\eta \beta f(x_0) = 0")
    assert assumed(item) == meaning


def test_an_assumption_on_f_i_is_for_every_i_although_i_t_is_drawn(items):
    lines = "let h_i: function(d) for i = 1..d\ndraw i_t: index(d) for t = 0..\nassume h_i is convex"
    (item,) = items(SGD + lines, "h_{i_0}(x_0) = 0")
    assert assumed(item) == ["h_i is convex  for all i = 1, …, d"]


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        ("M = 1", {"N ≥ 1", "M ≥ 1", "M ≤ N"}),
        ("n = 1", {"n ≥ 1"}),
        ("p_1 = 1", {"p_i > 0  for all i = 1, …, n", "∑_{i=1}^n p_i = 1"}),
        ("k = 1", set()),
        ("p_J = 1", set()),
    ],
)
def test_what_a_declaration_implies_holds_where_it_is_not_used(items, formula, meaning):
    lines = "let N, M, n, k: integer\nlet p_i: real for i = 1..n\ndraw S: subset(N, M)\ndraw J: index(n, p)"
    if "p" not in formula:
        lines = lines.removesuffix("draw J: index(n, p)")
    (item,) = items(lines, formula)
    assert set(assumed(item)) == meaning


def test_only_connected_assumptions_are_kept(items):
    (item,) = items("let a, b, c, q: real\nassume b < c\nassume a < b\nassume q > 0", "a = 0")
    assert assumed(item) == ["b < c", "a < b"]


def test_given_skip_and_erratum_apply_to_the_next_formula_alone(document):
    page = (
        "<!-- sgdcheck\nlet a: real\nskip\n-->\n$$ a = 1 $$\n\n"
        '<!-- sgdcheck\ngiven a > 0\nerratum "a slip"\n-->\n$$ a = 2 $$\n\n$$ a = 3 $$\n'
    )
    assert [(assumed(item), item.erratum) for item in document(page).items] == [(["a > 0"], "a slip"), ([], None)]


@pytest.mark.parametrize(
    ("declarations", "formula", "meaning"),
    [
        (ORACLE + FORWARD, r"E[g_t \mid x_t]", "E[g_t | past(t)]"),
        (ORACLE + FORWARD, r"E[g_t \mid \mathcal{F}_t]", "E[g_t | past(t)]"),
        (ORACLE + FORWARD, r"E[g_t \mid \mathcal{F}_{t-1}]", "E[g_t | past(t)]"),
        (ORACLE + FORWARD, r"E[x_{t+2} \mid \mathcal{F}_t]", "E[x_{t+2} | past(t)]"),
        (ORACLE + FORWARD, r"E[x_{t+1} \mid x_0, \dots, x_t]", "E[x_{t+1} | past(t)]"),
        (ORACLE + FORWARD, r"E[g_t \mid g_{0:t-1}]", "E[g_t | past(t)]"),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E[g_t + x_t | F_{t-1}]", "E[g_t + x_t | past(t)]"),
        (ORACLE + FORWARD, r"E_t[x_{t+1}]", "E[x_{t+1} | past(t)]"),
        (ORACLE + FORWARD, r"E_{g_t} x_{t+1}", "E[x_{t+1} | past(t)]"),
        (
            ORACLE + FORWARD + "\n" + r"assume E[g_t \mid \mathcal{F}_{t-1}] = \nabla f(x_t)",
            r"E[x_{t+1} \mid \mathcal{F}_{t-1}]",
            "E[x_{t+1} | past(t)]",
        ),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E[x_{t+1} \mid x_t]", "E[x_{t+1} | x_t]"),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E_g[g + x_t]", "E[g + x_t | past(t)]"),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E_{g_1}[x_2]", "E[x_2 | past(1)]"),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E_{g_0}[x_2]", "E[x_2 | g_1]"),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E_{g_0, \dots, g_{t-1}}[x_t]", "E[x_t]"),
        (SGD + "draw g_t: vector(d) for t = 0..\n" + FORWARD, r"E_{\eta = 0}[x_t]", "E[x^{[η=0]}_t]"),
        (SGD + "draw g_t: vector(d) for t = 1..\ndefine x_t = x_{t-1} - g_t", r"E_t[x_t]", "E[x_t | past(t)]"),
        (
            SGD + "draw g_t: vector(d) for t = 1..\ndefine x_t = x_{t-1} - g_t",
            r"E[x_t \mid \mathcal{F}_{t-1}]",
            "E[x_t | past(t)]",
        ),
    ],
)
def test_conditioning(links, declarations, formula, meaning):
    assert links(declarations, f"{formula} = 0") == [f"{meaning} = 0"]


@pytest.mark.parametrize(
    ("draws", "formula"),
    [
        ("draw g_t: vector(d) for t = 0..d", r"E[x_{t+1} \mid \mathcal{F}_t]"),
        ("draw g_t: vector(d) for t = 0..", r"E_{g_0}[x_t]"),
        ("draw g_t: vector(d) for t = 0..\ndraw Y: real", r"E[Y g_t \mid g_0, \dots, g_{t-1}]"),
    ],
)
def test_conditioning_that_cannot_be_expressed_is_not_dropped(links, draws, formula):
    assert links(f"{SGD}{draws}\n{FORWARD}", f"{formula} = 0")[0].startswith("unread")


OPERATOR = r"""
let d: integer
let \gamma: real
let H, C: symmetric(d)
define \mathcal{T} \circ M = H M + M H for M: matrix(d, d)
"""


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        (r"\mathcal{T}(C) = \mathcal{T} C", "𝒯 ∘ C = 𝒯 ∘ C"),
        (r"(I - \gamma \mathcal{T}) \circ C = C", "C - γ 𝒯 ∘ C = C"),
        (r"\mathcal{T}^{-1} \circ \mathcal{T} \circ I = I", "𝒯⁻¹ ∘ 𝒯 ∘ I = I"),
        (r"\mathcal{T}^k \circ C = C", "[𝒯^•∘C]_k = C"),
        (r"\mathcal{T}^{-1} \circ \mathcal{T} = I", "𝒯⁻¹ ∘ 𝒯 ∘ U = U"),
        (r"\mathcal{T} = H", "ill-formed: an operator stands where a value is needed; apply it to something"),
    ],
)
def test_operators(links, formula, meaning):
    assert links(OPERATOR + "let k: integer", formula) == [meaning]


@pytest.mark.parametrize(
    ("displays", "meaning"),
    [
        ([r"m = \frac1N \sum_i a_i", "m = 0"], ["m = 0"]),
        ([r"m := 2a_1 = a_2", r"m \triangleq 3a_2", "m = 0"], ["2 a_1 = a_2", "m = 0"]),
        ([r"a_1 + a_2 =: s", "s = 0"], ["s = 0"]),
        ([r"y_i = 2 a_i, \quad i = 1, \dots, N", r"\sum_i y_i = 0"], ["∑_{i=1}^N y_i = 0"]),
        ([r"a_1 \le m, \quad \text{where } m = 2a_2"], ["a_1 ≤ m"]),
        ([r"s = 2m", "m = a_1 + 1", "s = 0"], ["s = 0"]),
        ([r"F(c) = c^2", "F(2) = 4"], ["F(2) = 4"]),
        ([r"u_0 = c", r"u_{t+1} = u_t / 2", "u_t = 0"], ["u_t = 0"]),
    ],
)
def test_a_display_defines_an_undeclared_name(links, displays, meaning):
    assert links("let N: integer\nlet c: real\nlet a_i: real for i = 1..N", *displays) == meaning


def test_an_assumption_may_use_a_name_that_a_display_defines(items):
    (item,) = items("let a: real\nassume b > 0", "b = a + 1", "a > 0")
    assert assumed(item) == ["b > 0"]


PAGE = "$$ a = 1 $$\n\n$$ a = 2 $$\n\nThe second part\n\n$$ a = 3 $$\n"


@pytest.mark.parametrize(
    ("part", "counts"),
    [("from line 3", [0, 1, 1]), ("from line 3 to line 4", [0, 1, 0]), ('from "second part"', [0, 0, 1])],
)
def test_a_part_applies_where_it_says(document, part, counts):
    found = document(PAGE, side=f"let a: real  # a comment\n{part}\nassume a > 0\n")
    assert [len(item.statement.assumptions) for item in found.items] == counts


def test_a_declaration_comes_back_when_the_part_that_replaced_it_ends(document):
    found = document(PAGE, side="let a: real\nfrom line 3 to line 3\ndraw a: real\n")
    assert [item.statement.conclusion.is_random for item in found.items] == [False, True, False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lett b: real", "Did you mean `let`?"),
        ("let b real", "a colon and a type are needed"),
        ("let b: vectr(2)", "Did you mean `vector`?"),
        ("let b: vector(q)", "`q` is not declared"),
        ("let b: vector(a)", "must be a fixed integer"),
        ("let b: matrix(2)", "takes 2 argument(s)"),
        ("let b_i: real for j = 1..2", "`j` is not an index"),
        ("let b_i: real for i = 1", "this range is not understood"),
        ("let b + c: real", "is not a name"),
        ("draw b: real given the past", "an oracle needs a time index"),
        ("define b = b + 1", "defined in terms of itself"),
        ("define b_t = b_{t-1} for t = 1..", "its first term"),
        ("define b = (a", "not closed"),
        ("define F(u) = u", "has no type"),
        ("assume a", "needs a relation"),
        ("assume a is convex", "must be a function"),
        ("assume a is nice", "is not known"),
        ("assume q > 0", "`q` is not declared"),
        ("erratum a slip", "double quotes"),
    ],
)
def test_a_mistake_names_its_line(document, line, message):
    (mistake,) = document(PAGE, side=f"let a: real\n{line}\n").mistakes
    assert "page.sgdcheck:2:" in mistake and message in mistake


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("from line 99", "has no line 99"),
        ('from "nowhere"', "does not contain"),
        ("from line 3 to line 1", "ends before it starts"),
    ],
)
def test_a_part_with_no_place_stops_the_file(document, line, message):
    with pytest.raises(DocumentError) as raised:
        document(PAGE, side=f"let a: real\n{line}\n")
    assert "page.sgdcheck:2:" in str(raised.value) and message in str(raised.value)


def test_earlier_statements_are_few_and_share_symbols(items):
    found = items("let a, b: real", *(f"a = {n}" for n in range(30)), "b = 0", "a = b")
    assert [len(item.statement.earlier) for item in found[-3:]] == [12, 0, 12]
    assert all(not deeper.earlier for lemma in found[-1].statement.earlier for deeper in lemma.earlier)


def test_a_document_says_whether_it_has_declarations(document):
    assert (document(PAGE).has_declarations, document(PAGE, side="let a: real").has_declarations) == (False, True)


def test_putting_for_a_name_what_it_already_means_changes_nothing(items):
    declarations = r"""
        let c: real
        draw e_t: real for t = 1..
        define w_0 = c
        define w_t = w_{t-1} + e_t for t = 1..
    """
    (item,) = items(declarations, r"\mathbb{E}_{w_0 = c}[w_t] = \mathbb{E}[w_t]")
    assert item.statement.conclusion.left is item.statement.conclusion.right


def test_an_iterate_stands_for_the_past_only_where_nothing_earlier_is_averaged(links):
    declarations = r"""
        let x_0: real
        draw g_t: real given the past for t = 0..
        define x_{t+1} = x_t - g_t for t = 0..
    """
    formulas = (r"E[g_t x_t \mid x_t] = 0", r"E[x_t \mid x_{t+1}] = 0", r"E[g_0 \mid x_2] = 0")
    assert links(declarations, *formulas) == ["E[g_t x_t | past(t)] = 0", "E[x_t | x_{t+1}] = 0", "E[g_0 | x_2] = 0"]


@pytest.mark.parametrize(
    ("assumed", "is_smoothness"),
    [
        (r"\|\nabla f(u) - \nabla f(v)\| \le L \|u - v\| for u, v: vector(d)", True),
        (r"\|\nabla f(u) - \nabla f(w)\| \le L \|u - w\| for u: vector(d)", False),
        (r"\|\nabla f(u) - \nabla h(v)\| \le L \|u - v\| for u, v: vector(d)", False),
        (r"\|\nabla f(u) - \nabla f(v)\| \le L \|u + v\| for u, v: vector(d)", False),
        (r"\|\nabla f(u) - \nabla f(v)\| \le \|u\| \|u - v\| for u, v: vector(d)", False),
        (r"\|\nabla f(u) - \nabla f(v)\| \le L \|u - v\| for u, v: vector(d) where \|u\| \le 1", False),
    ],
)
def test_a_lipschitz_gradient_is_smoothness_only_if_it_holds_everywhere(items, assumed, is_smoothness):
    declarations = f"let d: integer\nlet L: real\nlet w: vector(d)\nlet f, h: function(d)\nassume {assumed}"
    (item,) = items(declarations, r"f(w) \ge 0")
    assert ("f is L-smooth" in map(text, item.statement.assumptions)) == is_smoothness
