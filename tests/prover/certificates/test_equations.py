"""Cancelling a form by multiples of the assumed equations."""

import pytest

from sgdcheck import inner
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import Meter
from sgdcheck.prover.certificates.equations import Equations
from support.kernel_kit import A, B, p, u, v
from support.prover_kit import checker_for


def cancelled(checker, form, meter=None):
    """What is left. The kernel must agree that the rest is a combination of the equations."""
    poly, equations = checker.nf.lower(form), Equations(checker, meter or Meter())
    equations.rewrite(poly.terms)
    rest, taken = equations.cancel(poly)
    assert checker.value(taken).poly == poly - rest
    return rest


def test_an_equation_is_used_again_on_what_it_gives():
    checker = checker_for((A * u).equals(p * u))
    assert not cancelled(checker, v.T * A * A * A * u - p**3 * inner(u, v))


def test_what_is_left_is_in_the_lighter_terms():
    checker = checker_for((A * u).equals(2 * u))
    assert cancelled(checker, v.T * A * A * u - inner(u, v)) == checker.nf.lower(3 * inner(u, v))


@pytest.mark.parametrize("form", [v.T * A.T * u, v.T * A * B * u])
def test_an_equation_does_not_apply_transposed_or_across_another_matrix(form):
    checker = checker_for((A * u).equals(2 * u))
    assert cancelled(checker, form) == checker.nf.lower(form)


def test_the_number_of_multiples_is_bounded_and_the_meter_says_so(monkeypatch):
    monkeypatch.setattr(budgets, "MAX_ROWS", 1)
    checker, meter = checker_for((A * u).equals(2 * u)), Meter()
    assert cancelled(checker, v.T * A * A * u, meter) == checker.nf.lower(2 * v.T * A * u)
    assert meter.ran_out == {"MAX_ROWS"}
