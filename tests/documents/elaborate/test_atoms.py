"""A subterm that cannot be read is an atom, but only where no meaning of it could make a proof wrong."""

import pytest

from sgdcheck import check

NAMES = r"""
let a, b, c: real
let d, n: integer
let x, y: vector(d)
let A: matrix(d, d)
let u_i: real for i = 1..n
let g_i: vector(d) for i = 1..n
let f, h: function(d)
draw X: real
"""
LEAST = r"\min_{w \in W} f(w)"


@pytest.mark.parametrize(
    ("formula", "count"),
    [
        (rf"{LEAST} + (a + b)^2 \ge {LEAST}", 1),
        (rf"2 (a - {LEAST}) = 2 a - 2 {LEAST}", 1),
        (r"a \sum_{i=1}^n \|g_i\|_*^2 + \frac{b}{2} + \frac{b}{2} = b + a \cdot \sum_{i=1}^n \|g_i\|_*^2", 1),
        (r"2 \|x\|_* \|y\|_* \le \|x\|_*^2 + \|y\|_*^2", 2),
        (r"\min_{g \in W} f(g) + f(g_1) = f(g_1) + \min_{g \in W} f(g)", 1),
        (r"(1 + \sin a)^2 \ge 4 \sin a", 1),
        (r"\frac{\sup_w f(w) - \inf_w f(w)}{2} = \frac12 \sup_w f(w) - \frac12 \inf_w f(w)", 2),
        (r"1 - (1 - P(\text{row } 1 \text{ is drawn})) = P(\text{row } 1 \text{ is drawn})", 1),
    ],
)
def test_a_proof_does_not_need_to_know_an_atom(items, formula, count):
    (item,) = items(NAMES, formula)
    assert sum("llbracket" in symbol.name for symbol in item.statement.conclusion.free_symbols) == count
    assert [gap.is_grave for gap in item.caution.gaps] == [True]
    assert check(item.statement.conclusion).verdict == "proved"


@pytest.mark.parametrize(
    "formula",
    [
        rf"{LEAST} \le a",  # it stands once
        r"\sum_{i=1}^n \|g_i\|_* = n \|g_i\|_*",  # a sum binds its index
        r"\mathbb{E}[\sin X] = \sin X",
        r"\frac{d}{da} \sin a = 0 \cdot \sin a",
        r"\sum_{i=1}^n u_i + \sin u_i = \sin u_i + \sum_{i=1}^n u_i",  # the sum runs on
        r"\min_{x \in W} f(x) + h(x) = h(x) + \min_{x \in W} f(x)",
        r"\min_{u \in W} f(u) + u_1 = u_1 + \min_{u \in W} f(u)",
        r"\sup_w -a + \sup_w -b = \sup_w -b + \sup_w -a",
        r"(\sin A)^2 \ge 0 \cdot \sin A",  # it may be a matrix
        r"(\sin A) (\cos A) = (\cos A) (\sin A)",
        r"\sup_w f(w) < \sup_w f(w) + 1",  # it may be infinite
        r"2 \foo = \foo + \foo",  # a macro may be a sum
        r"\sin O(a) - \sin O(a) = 0",
        r"\sin(a \pm b) - \sin(a \pm b) = 0",
        r"\sin(a + \cdots) - \sin(a + \cdots) = 0",
        r"\text{small terms} - \text{small terms} = 0",
        r"\sup_{V \subset W} a = \sup_{V \supset W} a",
        r"\sin(a \wedge b) = \sin(a \cap b)",
        r"a \cup b + c = c + a \cup b",
        r"{a + \sin b} - {a + \sin b} = 0",
        r"a / \sin b = a \sin b",
        r"q + a = a + q",  # it only lacks a declaration
    ],
)
def test_no_atom_where_its_meaning_could_matter(items, formula):
    (item,) = items(NAMES, formula)
    assert item.unread or not any("llbracket" in symbol.name for symbol in item.statement.conclusion.free_symbols)


def test_a_call_beside_an_atom_is_no_product(document):
    page = r"Then $$\sup_w h(w) + g(2 a) = \sup_w h(w) + 2 g(a).$$"
    (item,) = document(page, infer=True).items
    assert check(item.statement.conclusion).verdict == "refuted"
