"""Each assumption of the least-squares note is needed, and the variants that the remarks call false are refuted."""

import pytest

from sgdcheck import E
from sgdcheck.derivations.least_squares import (
    bias,
    covariance,
    decomposition,
    model,
    risk,
    setting,
    stationary,
    variance,
)
from sgdcheck.derivations.least_squares.setting import STANDING, H, Sigma, sigma, w_star, x, y
from sgdcheck.kernel.logic.facts import is_arithmetic
from sgdcheck.language.claims import Statement
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.prover.domain.conditions import open_conditions

NEEDED_BY = {
    "optimality": risk.excess_risk,
    "positive_mu": covariance.trace_bound,
    "strong_convexity": bias.contraction,
    "fourth_moment": model.curvature,
    "bounded_noise": covariance.sharp_covariance_bound,
    "positive_step": bias.contraction,
    "small_step": bias.contraction,
}


def is_refuted(conclusion, assumptions=()):
    return examine(Statement(conclusion, tuple(assumptions))).counterexample is not None


def test_every_standing_assumption_is_tried():
    assert {getattr(setting, name) for name in NEEDED_BY} == set(STANDING)


@pytest.mark.parametrize("name", NEEDED_BY)
def test_a_theorem_fails_without_one_standing_assumption(name):
    others = [assumption for assumption in STANDING if assumption is not getattr(setting, name)]
    assert is_refuted(NEEDED_BY[name].statement.conclusion, others)


@pytest.mark.parametrize("made", [stationary.stationary_equation, variance.with_exponent], ids=lambda made: made.id)
def test_the_limit_the_series_and_the_inverse_are_proved_to_exist(made):
    assert all(map(is_arithmetic, open_conditions(made.statement)))


def test_cauchy_schwarz_is_false_with_the_square_inside():
    inside = E((decomposition.first.T * H * decomposition.second) ** 2)
    assert is_refuted(inside <= decomposition.first_square * decomposition.second_square)


def test_additive_noise_must_be_independent_of_x():
    noise = y - x.T * w_star
    assert is_refuted(Sigma.equals(sigma**2 * H), [E(noise).equals(0), E(noise**2).equals(sigma**2)])


def test_the_contraction_has_no_equality_even_in_one_dimension():
    assert is_refuted(bias.expanded.equals(bias.in_terms_of_H), [*STANDING, setting.d.equals(1)])
