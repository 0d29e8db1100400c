"""Exact decompositions into squares, for all values of the parameters."""

from itertools import combinations_with_replacement

import pytest

from sgdcheck import inner
from sgdcheck.kernel.interface import sum_of
from sgdcheck.prover.budgets import Meter, Spent
from sgdcheck.prover.certificates.cone import GramEntry
from sgdcheck.prover.certificates.semidefinite import SideConditions, decompose
from support.kernel_kit import p, u, v
from support.prover_kit import checker_for

WORDS = (u, v)
PAIRS = list(combinations_with_replacement(range(len(WORDS)), 2))
uu, uv, vv = (inner(WORDS[i], WORDS[j]) for i, j in PAIRS)


def decomposed(nf, form, meter=None):
    columns = {GramEntry(0, i, j): nf.lower((1 if i == j else 2) * inner(WORDS[i], WORDS[j])) for i, j in PAIRS}
    return decompose(nf.reals, nf.lower(form), columns, SideConditions(), meter or Meter())


@pytest.mark.parametrize(
    "form, hypotheses, rank",
    [(uu - 2 * uv + vv, (), 1), (2 * uu + 2 * uv + vv, (), 2), (p * uu - 2 * uv + vv / p, (p > 0,), 1)],
)
def test_the_squares_add_up_exactly_and_their_multipliers_are_nonnegative(form, hypotheses, rank):
    nf = checker_for(*hypotheses).nf
    squares = decomposed(nf, form)
    assert len(squares) == rank and all(nf.reals.has_sign(multiplier, ">=") for _, multiplier, _ in squares)
    products = [
        nf.lower(inner(WORDS[i], WORDS[j])).scaled(multiplier * word[i] * word[j])
        for _, multiplier, word in squares
        for i in word
        for j in word
    ]
    assert sum_of(products) == nf.lower(form)


def test_a_form_that_is_negative_by_less_than_floats_can_see_has_no_decomposition():
    assert decomposed(checker_for().nf, uu - 2 * uv + vv - vv / 10**12) is None


def test_a_form_that_is_negative_only_at_unusual_parameters_has_no_decomposition():
    form = uu - 2 * uv + (101 - p) * vv
    assert decomposed(checker_for(p >= 0).nf, form) is None
    assert decomposed(checker_for(p >= 0, p <= 100).nf, form)


def test_solving_is_paid_for():
    with pytest.raises(Spent):
        decomposed(checker_for().nf, uu - 2 * uv + vv, Meter(limit=1))
