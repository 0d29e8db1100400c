"""False lines with minimisers, projections, integrals and orders of growth, which a careless reading would prove."""

import pytest

from sgdcheck import check

NAMES = r"""
let d, t, T: integer
let a, b, c, \eta: real
let x, y, z, u: vector(d)
let A, B: matrix(d, d)
let C, K: set(d)
let p_i: real for i = 1..T
define R = \|x - z\|^2
define M = A + B
define h = 1/t
"""


@pytest.mark.parametrize(
    ("formula", "problem"),
    [
        (r"\arg\min_x (R + \|x\|^2) = 0", "a definition here depends on `x`"),
        (r"y \in \arg\min_x R", "a definition here depends on `x`"),
        (r"(A \mapsto M) \circ B = M", "a definition here depends on `A`"),
        (r"\int_1^2 h \, dt = h", "a definition here depends on `t`"),
        (r"\arg\min_{u \mid u \in C} \|u - z\|^2 = z", "a condition stands only"),
        (r"\arg\min_u \|u - z\|^2 = z, \quad u \in C", "may limit this extreme"),
        (r"\min_a (a - b)^2 = 0, \quad a \ge 1", "may limit this extreme"),
        (r"\min_{a \in \{1, 2\}} (a - b)^2 = 0", "does not range over an interval"),
        (r"\min_{m \ge 1} (m - 3/2)^2 = 0", ""),
        (r"\int_0^1 da \, a = a", "a part of the integral"),
        (r"\int_1^2 da / a = 1/a", "a part of the integral"),
        (r"\int_0^1 \frac{da}{2} a = a/2", "a part of the integral"),
        (r"\int_0^1 b \, dF(b) = b^2", "a part of the integral"),
        (r"a + O[\eta] = a + 0 \cdot O[\eta]", "an order of growth"),
        (r"O\{\eta\} + a = a", "an order of growth"),
        (r"O(T^2) \ge -O(1)", "an order of growth"),
        (r"e^{i a} > 0", "imaginary unit"),
        (r"\sin a + O^*(T) - O^*(T) = \sin a", ""),
        (r"\sin a + O_{\mathbb{P}}(1) - O_{\mathbb{P}}(1) = \sin a", ""),
        (r"\sin a + \omega(1) - \omega(1) = \sin a", ""),
        (r"\sin a + N(0, 1) + N(0, 1) = \sin a + 2 N(0, 1)", ""),
        (r"\sin a + \operatorname{Lap}(1) - \operatorname{Lap}(1) = \sin a", ""),
        (r"[0, a] - [0, a] = 0", ""),
        (r"\{a, b\} + \{a, b\} = 2 \{a, b\}", ""),
        (r"(C \cup K) - (C \cup K) = 0", ""),
    ],
)
def test_it_is_not_read(items, formula, problem):
    (item,) = items(NAMES, formula)
    assert problem in item.unread.problem


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"\min_{a \ge 0} (a - b)^2 = 0", "refuted"),
        (r"\inf_{a > 0} (a - b)^2 = 0", "refuted"),
        (r"\inf_{0 < a < 1} (a - b)^2 = 0", "refuted"),
        (r"\min_{0 \le a \le 1} (b a^2 + b a) = 0", "refuted"),
        (r"\min_{a \ge 0} (a - b)^2 = 0, \quad b \ge 0", "proved"),
        (r"\inf_{a > 0} (a + 1)^2 = 1", "proved"),
        (r"\inf_{a > 0} (c a^2 - 2 a b) = -b^2/c, \quad b > 0, c > 0", "proved"),
        (r"\inf_{a > 0} \exp(c a^2 - 2 a b) = \exp(-b^2/c), \quad b > 0, c > 0", "proved"),
        (r"\min_{\eta > 0} (a/\eta + b \eta) = 2 \sqrt{a b}", "proved"),
        (r"\int_0^1 a \, da \cdot b = b/2", "proved"),
    ],
)
def test_an_extreme_or_an_integral_keeps_its_limits(items, formula, verdict):
    (item,) = items(NAMES, formula)
    assert check(item.statement.conclusion, assuming=item.statement.assumptions).verdict == verdict


def test_a_concave_term_on_an_interval_gives_no_finding(items):
    (item,) = items(NAMES, r"\min_{0 \le a \le 1} (a - a^2) = 0")
    assert "turning point" in item.caution.gaps[0].problem


def test_a_projection_is_never_guessed_to_be_a_matrix(document):
    page = rf"<!-- sgdcheck{NAMES}-->" + "\nThen $$\\Pi_C x + \\Pi_C y = \\Pi_C (x + y).$$"
    (item,) = document(page, infer=True).items
    assert "what is projected" in item.unread.problem
