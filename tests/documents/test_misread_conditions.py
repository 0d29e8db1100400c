"""A condition, a quantifier or a remark covers what the page lets it cover, and no more."""

import pytest

from sgdcheck.language.conditions import conditions, free_index_facts
from sgdcheck.language.printing import text

SETTING = r"""
let d, n, m, N: integer
let a, b, c, \eta: real
let u: vector(d)
let a_i: real for i = 1..N
draw X: real
draw Z: normal(0, 1)
draw J: index(N)
"""


def claims(found):
    assert [item.unread for item in found] == [None] * len(found)
    return [" ⊢ ".join([*map(text, item.statement.assumptions), text(item.statement.conclusion)]) for item in found]


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        (r"x^2 \ge x \quad \forall x \ge 0", "real"),
        (r"k^2 \ge k \quad \text{for } k \in [0, 1]", "real"),
        (r"x^2 \ge x \quad \text{for } x \in \{0, 1/2, 1\}", "real"),
        (r"k^2 \ge k \quad \text{for } 0 \le k \le 1", "real"),
        (r"k \ge 0 \quad \forall k \in \mathbb{Z}", "integer"),
        (r"k^3 \ge 0, \quad k = -2, \dots, 2", "integer"),
        (r"k^3 \ge 0 \quad \text{if } |k| \le 2", "integer"),
        (r"k^2 \ge k \quad \forall k \ge 0", "index"),
        (r"(-1)^t \le 1 \quad \forall t \ge 0", "index"),
        (r"e^t \ge 1 \quad \forall t \ge 0", "real"),
        (r"t^2 \ge t, \quad t = 0, \dots, 5", "index"),
        (r"\sum_{k=1}^t 1 = t \quad \forall t \ge 1", "index"),
    ],
)
def test_a_new_letter_is_an_index_only_if_the_page_shows_it(items, formula, kind):
    (item,) = items(SETTING, formula)
    assert [symbol.kind for symbol in item.statement.conclusion.free_symbols] == [kind]
    assert bool(free_index_facts(item.statement.conclusion)) == (kind == "index")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"n m > 0 \implies n > 0, m > 0", ["n m > 0 ⊢ n > 0", "n m > 0 ⊢ m > 0"]),
        (r"a > 1 \implies a b > b, \quad b > 0", ["b > 0 ⊢ a > 1 ⊢ a b > b"]),
        (
            r"|a| = a \text{ if } a \ge 0 \text{ and } |a| = a \text{ if } a \le 0",
            ["a ≥ 0 ⊢ |a| = a", "a ≤ 0 ⊢ |a| = a"],
        ),
        (r"a^3 \ge 0; \quad \text{if } a \ge 0 \text{ then } a^2 \ge 0", ["a³ ≥ 0", "a ≥ 0 ⊢ a² ≥ 0"]),
        (r"a = |a|. \quad \text{If } a \ge 0, \text{ then } a^3 \ge 0", ["a = |a|", "a ≥ 0 ⊢ a³ ≥ 0"]),
        (r"a \ge 1 \text{ by Lemma 1, if } a \ge 2", ["a ≥ 2 ⊢ a ≥ 1"]),
        (r"\text{Let } a = 1, \text{ then } a^2 = 1", ["a = 1 ⊢ a² = 1"]),
        (r"\text{Let } a = 1, b = 2, \text{ then } a b = 2", ["a = 1 ⊢ b = 2 ⊢ a b = 2"]),
        (r"a = b \quad \text{for all } n \ge 1, \text{ then } b = a", ["n ≥ 1 ⊢ a = b", "b = a"]),
        (r"a^2 \ge 0 \text{ from which } a \ge 0", ["a² ≥ 0", "a ≥ 0"]),
        (r"a^2 \ge 0 \text{ as well as } a^2 \le -1", ["a² ≥ 0", "a² ≤ -1"]),
        (r"a^2 \ge 0 \text{ by Lemma 1, and } a^2 < 0", ["a² ≥ 0", "a² < 0"]),
        (r"\text{Jensen} \quad a^2 \ge 0", ["a² ≥ 0"]),
        (r"a^2 \ge 0 \quad \text{by Lemma 1} + \text{Jensen}", ["a² ≥ 0"]),
        (r"X \ge 0 \implies E[X] \ge 0", ["X ≥ 0 ⊢ E[X] ≥ 0"]),
    ],
)
def test_it_is_read_as_the_page_says(items, formula, expected):
    assert claims(items(SETTING, formula)) == expected


@pytest.mark.parametrize(
    "formula",
    [
        r"\|x\|^2 \le 1 \quad \text{if } \|x\| \le 1",
        r"a b > 0 \implies a^3 > 0, b > 0",
        r"a^3 \ge 0. \quad \text{If } a \ge 0, \ b \ge 0",
        r"a b = 0 \ \forall b \implies a = 0",
        r"a b = 0 \iff a b = 0 \quad \forall b",
        r"J = 1 \implies N = 1",
        r"a^2 \ge 0 \implies \text{Contradiction}",
        r"\text{Variance of } 2X = 2X",
        r"\text{Minus } a = a",
        r"a = a \quad \text{(by expanding)} \quad + 5",
        r"a = a \text{ using Lemma 1 } \times 2",
        r"a = a \text{ plus a positive correction}",
        r"a + 1 > a \text{ by at least } 2",
        r"a^2 \ge 0 \quad \text{is violated by assumption}",
        r"Z \overset{D}{=} -Z",
        r"Z \overset{\text{Law}}{=} -Z",
        r"\begin{align} a^2 &\ge 0 \\ \intertext{and if $a > 0$ then} a^3 &> 0 \end{align}",
        r"\begin{aligned} a + b &= b + a & c^2 &\ge 0 \\ &= 0 + b & &\ge -1 \end{aligned}",
        r"\begin{aligned} a + b &= a - \\ &- b \end{aligned}",
        r"b = a^2 \implies \frac{d b}{d a} = 0",
    ],
)
def test_its_last_link_is_unchecked(items, formula):
    assert items(SETTING, formula)[-1].unread


@pytest.mark.parametrize(
    ("lines", "formula"),
    [
        ("given b = a^2", r"\frac{d b}{d a} = 0"),
        ("assume b = c\nassume c = a^2", r"\frac{d b}{d a} = 0"),
        ("assume a = b^2", r"\left. a \right|_{b = 0} = b^2"),
    ],
)
def test_what_an_equation_ties_to_a_variable_is_not_held_fixed(items, lines, formula):
    assert "ties" in items(SETTING + lines, formula)[0].unread.problem
    assert not items(SETTING, formula)[0].unread


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        ([r"a^3 > 0 \quad \forall a"], "a³ > 0"),
        ([r"a^3 > 0 \quad \text{for all } a \ge -1"], "a ≥ -1 ⊢ a³ > 0"),
        (["a := b", "b > 0"], "b > 0"),
    ],
)
def test_a_name_that_is_introduced_again_sheds_its_assumptions(items, formulas, expected):
    found = items(SETTING + "assume a > 0", *formulas)
    assert claims(found) == [expected]
    assert "assume a > 0" in found[0].caution.gaps[0].problem


def test_an_upper_bound_for_all_leaves_the_sign_assumed(items):
    found = items(SETTING + r"assume \eta > 0", r"\eta^2 \le \eta \quad \forall \eta \le 1")
    assert claims(found) == ["η > 0 ⊢ η ≤ 1 ⊢ η² ≤ η"]


@pytest.mark.parametrize(
    ("formula", "is_in_doubt"),
    [(r"a^2 \overset{a = 1}{=} 1", True), (r"Z \overset{(d)}{=} -Z", True), (r"a \overset{(d)}{=} -a", False)],
)
def test_a_note_that_may_restrict_a_link_bars_its_refutation(items, formula, is_in_doubt):
    assert bool(items(SETTING, formula)[0].caution.gaps) == is_in_doubt


def test_two_conditional_definitions_are_the_cases_of_one(items):
    (item,) = items(SETTING, r"r = a \text{ if } a > 0", r"r = -a \text{ if } a \le 0", "r > 0")
    assert conditions(item.statement.conclusion) == ()
    assert text(item.statement.conclusion.left.value) == "𝟙[a > 0] a + 𝟙[a ≤ 0] (-a)"
