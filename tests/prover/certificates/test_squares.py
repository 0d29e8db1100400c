"""Recognising squares, and the words of which a goal's squares may be made."""

import pytest

from sgdcheck import E, inner, total
from sgdcheck.prover.budgets import Meter
from sgdcheck.prover.certificates.equations import Equations
from sgdcheck.prover.certificates.matching import opened
from sgdcheck.prover.certificates.squares import Squares, nonnegative
from support.kernel_kit import H, N, X, Y, a, c, i, u, v
from support.prover_kit import checker_for, monomial_of

WEIGHTED = total(c[i] * a[i] ** 2, i, 1, N)


def blocks_for(checker, form):
    squares = Squares(Equations(checker, Meter()), depth=1)
    squares.see(list(checker.nf.lower(form).terms))
    return squares, squares.blocks()


@pytest.mark.parametrize(
    "term", [inner(u, u), inner(u, v) ** 2, (u.T * H * H * v) ** 2, E(X**2), E(X**2 * Y**4), total(a[i] ** 2, i, 1, N)]
)
def test_a_square_gets_a_step_that_the_kernel_values_at_it(term):
    checker = checker_for()
    shown = checker.value(nonnegative(checker, opened(monomial_of(checker, term))))
    assert (shown.poly, shown.sign) == (checker.nf.lower(term), ">=")


@pytest.mark.parametrize("term", [inner(u, v), E(X**3), u.T * H * u, WEIGHTED])
def test_what_may_be_negative_is_no_square(term):
    checker = checker_for()
    assert nonnegative(checker, opened(monomial_of(checker, term))) is None


def test_two_squared_norms_share_a_block_whose_cross_term_is_their_inner_product():
    checker = checker_for()
    squares, blocks = blocks_for(checker, inner(u, u) + inner(v, v))
    products = {
        squares.product(block.frame, left, right) for block in blocks for left in block.words for right in block.words
    }
    assert products >= set(map(checker.nf.lower, (inner(u, u), inner(v, v), 2 * inner(u, v))))


@pytest.mark.parametrize("is_psd", [True, False])
def test_a_matrix_is_a_metric_only_if_it_is_known_to_be_psd(is_psd):
    checker = checker_for(H >= 0) if is_psd else checker_for()
    _, blocks = blocks_for(checker, u.T * H * u)
    squares = [checker.value(block.frame.square(checker, word)).poly for block in blocks for word in block.words]
    assert (checker.nf.lower(u.T * H * u) in squares) == is_psd
