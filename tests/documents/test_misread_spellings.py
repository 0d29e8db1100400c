"""False lines in common spellings, which a literal reading of the tokens would make true."""

import pytest

NAMES = r"""
let d, n, N, M: integer
let a, b, \sigma, \eta: real
let x, y: vector(d)
let A: matrix(d, d)
let Q: matrix(2, 2)
let a_i: real for i = 1..N
let h: function(real)
draw X, Y: real
draw S: subset(N, M)
"""


@pytest.mark.parametrize(
    ("formula", "problem"),
    [
        (r"\begin{pmatrix} 1 \, -1 \end{pmatrix} = 0", "two entries"),
        (r"[a \, b]^\top = a b", "two entries"),
        (r"[a \,\,\, b] = a b", "two entries"),
        (r"\langle x, y \rangle / \|x\| \|y\| \le \|y\|^2", "denominator ends"),
        (r"E[XY] / E[X] E[Y] = E[Y]^2", "denominator ends"),
        (r"A^2_{11} = (A^2)_{11}", "or of its entry"),
        (r"A_{11}^{-1} = 1 / A_{11}", "or of its entry"),
        (r"\sigma(X + Y) = \sigma(X) + \sigma(Y)", "an argument"),
        (r"x[1] + x[2] = 3 x", "an argument"),
        (r"\frac{\partial a^2}{\partial a}(b) = 2 a b", "an argument"),
        (r"\mathbb{P}^0(X > 0) = 1", "not known"),
        (r"Q \binom{0}{1} = 0", "a column"),
        (r"\binom{n}{1}^\top = n", "a column"),
        (r"0 \le a^2, -b^2 \le a^2", "for both terms"),
        (r"\Pr(0 < X, Y < 1) = \Pr(0 < X) \Pr(Y < 1)", "for both terms"),
        (r"a \ge 0 \implies |a| = a \text{ and } a \le 0 \implies |a| = a", "second implication"),
        (r"|a| = a \quad \text{for } a \ge 0 \text{ as well as } a \le 0", "second case"),
        (r"a^2 \le a \quad \text{for } a \in [0, 1] \text{ and } a \in [1, 2]", "second case"),
        (r"\sum_{i \ge 1} 1 = N", "range of"),
        (r"\sum_{i \in \{0, 1\}} 1 = 1", "range of"),
        (r"\partial_a h^2(a) \ge 0", "before or after"),
        (r"h'^{-1}(a) = 1 / h'(a)", "before or after"),
        (r"E[XY] = E[X] E[Y] \tag{even without independence}", "may change"),
        (r"E[XY] = E[X] E[Y] \quad \text{(irrespective of correlation)}", "may change"),
        (r"[a] = a \quad \text{(integer part)}", "may change"),
    ],
)
def test_it_is_not_read(items, formula, problem):
    assert problem in items(NAMES, formula)[-1].unread.problem


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        (r"(a)^2_+ = 0", r"(\max(a, 0))^2 = 0"),
        (r"A_{12}^\top = 0", r"(A^\top)_{12} = 0"),
        (r"\sum_{i \ne k \in S} a_i a_k = 0", r"\sum_{i, k \in S, i \ne k} a_i a_k = 0"),
        (r"\sum_{i > k = 1}^N a_i a_k = 0", r"\sum_{i = 1, k = 1, i > k}^N a_i a_k = 0"),
        (r"(A \, x)^\top y = 0", r"(A x)^\top y = 0"),
        (r"1/n \|x\|^2 = n(a)^2", r"\frac{1}{n} \|x\|^2 = n a^2"),
        (r"a = a \quad \text{(without loss of generality)}", "a = a"),
    ],
)
def test_it_is_read_as_the_plain_spelling(items, formula, plain):
    first, second = items(NAMES, formula, plain)
    assert first.statement.conclusion is second.statement.conclusion
