"""Chains, side conditions and remarks, as they are laid out on a page."""

import pytest

from sgdcheck.language.printing import text

SETTING = r"""
let N: integer
let a, b, c, \eta, L: real
let x_i: real for i = 1..N
draw X: real
"""


@pytest.mark.parametrize(
    "formula",
    [
        r"a = b + 1 \le c.",
        r"\begin{aligned} a &= b + 1 \\ &\le c, \end{aligned}",
        r"\begin{align*} a =& b + 1 \\ \leq& c \end{align*}",
        r"\begin{eqnarray} a &=& b + 1 \nonumber \\ &\le& c \label{eq:one} \end{eqnarray}",
        r"\begin{split} &a \\ ={}& b \\ &\quad + 1 \\[2mm] \le{}& c \end{split}",
        r"\begin{array}{rcl} a & = & b + \\ & & 1 \\ & \le & c \end{array}",
        r"\begin{aligned}[t] a &= b + 1 \le \\ &\le c \end{aligned}",
        r"\begin{aligned} a &= b + 1 && \text{(by $x = y$)} \\ &\le c & \text{Jensen} \end{aligned}",
        r"\begin{aligned} a &= b + 1 \quad (\text{since } E X = 0) \\ &\le c \qquad (3) \end{aligned}",
        r"\begin{aligned} a &= b + 1 \tag{by a = b} \\ &\le c \quad \because b < 0 \end{aligned}",
        r"a \overset{(i)}{=} b + 1 \stackrel{\text{Lemma 2}}{\leq} c \quad \text{a.s.}",
        r"\boxed{a = b + 1 \le c}",
        r"a = \underbrace{b}_{T_1} + \overbrace{1}^{\text{bias}} \le c \quad \blacksquare",
        r"a = b + 1 ≤ c，",
        r"a = b + 1 \le c \quad 由假设",
        r"\implies a = b + 1 \le c",
        r"a = b + 1 \le c \;\;\; (3)",
        r"a = b + 1 \le c ~~~~ (4)",
        r"a = b + 1 \quad \text{by the lemma} \quad \le c",
        r"\begin{aligned} a &= b + 1 && \text{Lemma 2 at } b = 0 \\ &\le c \end{aligned}",
    ],
)
def test_one_chain(links, formula):
    assert links(SETTING, formula) == ["a = b + 1", "b + 1 ≤ c"]


@pytest.mark.parametrize(
    "formula",
    [
        r"a = b, \quad E X = c",
        r"a = b \qquad E X = c",
        r"a = b \quad \text{and} \quad E X = c",
        r"a = b; E X = c",
        r"a = b \quad \text{which gives} \quad E X = c",
        r"a = b \quad \text{and similarly} \quad E X = c",
        r"a = b \quad \text{or equivalently} \quad E X = c",
        r"a = b \quad 从而 \quad E X = c",
        r"\begin{aligned} a &= b \\ E X &= c \end{aligned}",
        r"\begin{aligned} a &= b & E X &= c \end{aligned}",
        r"\begin{aligned} a &= b \\ \Rightarrow E X &= c \end{aligned}",
        r"\begin{gathered} a = b, \\ E X = c \end{gathered}",
    ],
)
def test_two_chains(links, formula):
    assert links(SETTING, formula) == ["a = b", "E[X] = c"]


@pytest.mark.parametrize(
    ("tail", "conditions"),
    [
        (r", \quad i \ne j", ["i ≠ j"]),
        (r" \quad (i \neq j)", ["i ≠ j"]),
        (r" \text{ for } i < j", ["i < j"]),
        (r" \quad \text{if $a > 0$}", ["a > 0"]),
        (r" \quad \text{when } a > 0 \text{ and } b > 0", ["a > 0", "b > 0"]),
        (r", \qquad i = 1, \dots, N.", ["i ≥ 1", "i ≤ N"]),
        (r", \quad i = 1, 2, \ldots, N", ["i ≥ 1", "i ≤ N"]),
        (r", \quad \forall i, j \in [N]", ["i ≥ 1", "i ≤ N", "j ≥ 1", "j ≤ N"]),
        (r" \quad \forall\, a, b \in \mathbb{R}", []),
        (r" \quad \text{for all } i", []),
        (r", \quad 0 < \eta \le 1/L", ["0 < η", "η ≤ 1/L"]),
        (r" \quad \text{si } a > 0", ["a > 0"]),
        (r", \quad a, b \ge 0", ["a ≥ 0", "b ≥ 0"]),
        (r", \quad a > 0 \text{ and } b > 0", ["a > 0", "b > 0"]),
        (r" \quad \text{where } a > 0", ["a > 0"]),
        (r", \quad \eta \in (0, 1)", ["0 < η", "η < 1"]),
    ],
)
def test_side_condition(items, tail, conditions):
    (item,) = items(SETTING, r"x_i x_j = a" + tail)
    assert text(item.statement.conclusion) == "x_i x_j = a"
    assert [text(each) for each in item.statement.assumptions] == conditions


@pytest.mark.parametrize("words", [r"\text{hence}", r"\text{and}", r"\text{and therefore}", r"\therefore"])
def test_a_conclusion_is_never_taken_for_a_condition(items, words):
    first, second = items(SETTING, rf"a^3 \ge 0 \quad {words} \quad a \ge 0")
    assert (first.statement.assumptions, text(second.statement.conclusion)) == ((), "a ≥ 0")


@pytest.mark.parametrize("tail", [r", \quad 0 < \eta \le 1/L", r" \quad (0 < \eta \le 1/L)"])
def test_a_side_condition_may_bound_a_name_that_is_a_side_of_the_claim(items, tail):
    (item,) = items(SETTING, r"L \eta^2 \le \eta" + tail)
    assert [text(each) for each in item.statement.assumptions] == ["0 < η", "η ≤ 1/L"]


def test_a_relation_after_unknown_words_is_not_passed_over(links):
    first, second = links(SETTING, r"a^2 \ge 0 \quad \text{with equality iff } a = 0")
    assert (first, second.split()[0]) == ("a² ≥ 0", "unread")


@pytest.mark.parametrize(
    "formula",
    [
        r"a^2 \ge 0 \quad \text{iff } a > 0",
        r"X \ne 0 \quad \text{in general}",
        r"X \ge E X \quad \text{with positive probability}",
        r"0,5 a + 0,5 a = a",
        r"a = 1{,}000 b",
        r"a = 1e-3 b",
        r"a = \operatorname{Var} X \operatorname{Var} X",
    ],
)
def test_what_may_mean_something_else_is_unread(links, formula):
    (link,) = links(SETTING, formula)
    assert link.startswith("unread")


def test_rows_that_start_at_the_alignment_mark_are_not_run_together(links):
    assert r"b - c" not in " ".join(links(SETTING, r"\begin{aligned} &a = b \\ &-c = 1 \end{aligned}"))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"0{,}5 a = b", ["(1/2) a = b"]),
        (r"2<u, v> + a = <u, u>", ["2 ⟨u, v⟩ + a = ⟨u, u⟩"]),
        (r"a + 1 < b, c + 1 > -1", ["a + 1 < b", "c + 1 > -1"]),
        (r"\frac{d}{da} a^2 = \frac{d}{d + a}", ["∇_u(u²)|_{u=a} = d/(d + a)"]),
    ],
)
def test_signs_with_two_uses(links, formula, expected):
    assert links(SETTING + "let d: integer\nlet u, v: vector(d)", formula) == expected


def test_a_bracket_goes_on_over_a_line_break(links):
    formula = r"\begin{aligned} a &= 2 \left( b + \right. \\ & \left. c \right) \\ &= 1 \end{aligned}"
    assert links(SETTING, formula) == ["a = 2 (b + c)", "2 (b + c) = 1"]


def test_a_row_that_starts_with_a_minus_may_start_a_chain(links):
    assert links(SETTING, r"\begin{aligned} a &= b \\ -a &= c \end{aligned}") == ["a = b", "-a = c"]


def test_an_implication_supposes_its_premise(items):
    (item,) = items(SETTING, r"a \le b \Rightarrow a + c \le b + c")
    assert [text(part) for part in item.statement.parts] == ["a + c ≤ b + c", "a ≤ b"]


def test_an_equivalence_claims_both_directions(links):
    assert links(SETTING, r"a \le b \iff -a \ge -b") == ["(a ≤ b ⟹ -a ≥ -b) and (-a ≥ -b ⟹ a ≤ b)"]


def test_a_random_premise_is_not_taken_to_hold_on_every_outcome(links):
    assert links(SETTING, r"X > 1 \implies X^2 > 1")[0].startswith("unread")


def test_one_bad_member_costs_only_its_own_links(links):
    found = links(SETTING, r"a = b = \foo = c = a")
    assert [link.split(":")[0] for link in found] == ["a = b", r"unread at \foo", r"unread at \foo", "c = a"]


@pytest.mark.parametrize("formula", [r"X \sim \mathcal{N}(0, 1)", r"a \leftarrow a - \eta b", r"a + b", r"a \in \R"])
def test_what_claims_nothing_gives_no_link(links, formula):
    assert links(SETTING, formula) == []


@pytest.mark.parametrize("formula", [r"(a + b = c", r"\frac{a}{b = c", r"a \myeq b"])
def test_a_hidden_relation_is_not_passed_over(links, formula):
    (link,) = links(SETTING, formula)
    assert link.startswith("unread")


@pytest.mark.parametrize(
    "formula",
    [
        r"\begin{aligned} \text{first term} &= a \\ \text{second term} &= b \end{aligned}",
        r"a = b + \text{higher order} + c",
        r"a = b \text{ times two } + c",
        r"\begin{gathered} a = b \\ (1 + c) \end{gathered}",
    ],
)
def test_no_part_of_a_member_is_dropped(links, formula):
    assert {link.split()[0] for link in links(SETTING, formula)} == {"unread"}


@pytest.mark.parametrize("formula", [r"a = b + \text{higher order}", r"a = b \cdot \text{some factor}"])
def test_words_at_the_end_of_a_member_are_not_a_remark(links, formula):
    assert links(SETTING, formula)[0].startswith("unread")


def test_places_are_those_of_the_relation_signs_and_of_the_token(document):
    page = "<!-- sgdcheck let a: real -->\n\n$$ a = a\n   \\le q $$\n"
    first, second = document(page).items
    assert (first.place[1:3], second.place[1:3], second.unread.place[1:3]) == ((3, 6), (4, 4), (4, 8))
    assert first.id.endswith("page.md:3:6") and second.source_line == "   \\le q $$"


def test_inline_formulas_are_read_only_on_request(document):
    page = "<!-- sgdcheck let a: real -->\n\nSince $a$ has $a^2 \\ge 0$, we are done.\n"
    assert (len(document(page).items), len(document(page, inline=True).items)) == (0, 1)


def test_a_stray_script_after_a_set_costs_only_its_link(items):
    first, second = items(SETTING, r"a = b \in (0, 1],^{99}")
    assert (text(first.statement.conclusion), second.statement) == ("a = b", None)
