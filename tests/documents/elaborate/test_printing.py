"""Terms as LaTeX and as text."""

from fractions import Fraction
from functools import reduce
from operator import add

import pytest

import sgdcheck as sg
from sgdcheck.language.printing import describe, latex, name_as_latex, name_as_text, text

N, M, d = sg.sizes("N M d")
i, t = sg.indices("i t")
a, b, c, L = sg.reals("a b c L")
u = sg.vectors("u", d)
x = sg.family("x", N)
S = sg.subset("S", N, M)
f = sg.function("f", d)
total = sg.total(x[i], i, 1, N)


@pytest.mark.parametrize(
    ("name", "as_latex", "as_text"),
    [
        ("gamma", r"\gamma", "γ"),
        ("sigma^2", r"\sigma^2", "σ²"),
        ("xbar", r"\bar{x}", "x̄"),
        ("w0", "w_0", "w_0"),
        ("w_*", "w_*", "w*"),
        ("mu_max", r"\mu_{\mathrm{max}}", "μ_max"),
        ("loss", r"\mathrm{loss}", "loss"),
        (r"\nabla \hat F", r"\nabla \hat F", "∇F̂"),
        (r"\mathcal{L}", r"\mathcal{L}", "ℒ"),
    ],
)
def test_names(name, as_latex, as_text):
    assert (name_as_latex(name), name_as_text(name)) == (as_latex, as_text)


@pytest.mark.parametrize(
    ("node", "as_latex", "as_text"),
    [
        (a - (b + c), "a - (b + c)", "a - (b + c)"),
        (a - b * -c, "a - b (-c)", "a - b (-c)"),
        ((-a) ** 2, "(-a)^2", "(-a)²"),
        (a / (b * c), r"\frac{a}{b c}", "a/(b c)"),
        (a * 2, r"a \cdot 2", "a·2"),
        (a ** Fraction(1, 2), "a^{1/2}", "a^{1/2}"),
        (sg.reals("S^2") ** 2, "(S^2)^2", "(S²)²"),
        (total * a, r"\left(\sum_{i=1}^N x_i\right) a", "(∑_{i=1}^N x_i) a"),
        (sg.total(x[i] + a, i, S), r"\sum_{i \in S} (x_i + a)", "∑_{i∈S} (x_i + a)"),
        (sg.E(total, sg.past(t)) ** 2, None, "(E[∑_{i=1}^N x_i | past(t)])²"),
        (u * u.T <= sg.identity(d), r"u u^\top \preceq I", "u uᵀ ⪯ I"),
        (sg.smooth(f, L), r"f\text{ is }L\text{-smooth}", "f is L-smooth"),
        (sg.for_every(sg.span(i, 1, N), x[i] > 0), None, "x_i > 0  for all i = 1, …, N"),
        (S.source.law, r"\operatorname{subset}(N, M)", "subset(N, M)"),
        (u * u + a, "u u + a", "u u + a"),
    ],
)
def test_brackets_and_signs(node, as_latex, as_text):
    assert text(node) == as_text
    assert as_latex is None or latex(node) == as_latex


def test_a_constant_before_a_bracket_does_not_read_as_the_function_of_its_name():
    risk = sg.define("L", sg.norm(u) ** 2, of=u)
    assert latex(risk(u) + L * (a + b)) == r"L(u) + L \cdot (a + b)"


def test_describe_gives_a_function_in_its_variable_where_it_can():
    z = sg.draw("z")
    risk = sg.define("R", sg.E((z - c) ** 2), of=c)
    assert describe(risk(a) - risk(z))[-1].text == "R(c') := E[(z - c')²]"
    assert [line.text for line in describe(risk(a) - risk(b))[-2:]] == ["R(a) := E[(z - a)²]", "R(b) := E[(z - b)²]"]


def test_a_long_sum_prints():
    assert text(reduce(add, [a] * 3000)) == " + ".join(["a"] * 3000)


def test_describe_lists_each_declaration_after_those_that_it_uses():
    z = sg.draw("z", over=sg.span(t, 1))
    m = sg.define("m", sg.E(z))
    w = sg.recursion("w", t, a, lambda w: w[t - 1] + z[t] - m)
    assert [line.text for line in describe(w[N] + sg.total(x[i], i, S))] == [
        "N, M: integer",
        "a ∈ ℝ",
        "x_i ∈ ℝ  for i = 1, …, N",
        "z_t ∈ ℝ, drawn from any law, independently  for t ≥ 1",
        "S ~ subset(N, M)",
        "m := E[z]",
        "w_0 := a",
        "w_t := w_{t-1} + z_t - m  for t ≥ 1",
    ]
