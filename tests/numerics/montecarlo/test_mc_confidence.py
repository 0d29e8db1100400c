"""The betting interval keeps its error rate, and the quick calibration passes."""

import runpy
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from sgdcheck.numerics.montecarlo.confidence import STAKES, Tally, betting_interval, normal_interval
from sgdcheck.numerics.montecarlo.values import between


def test_tallies_add_up():
    values = 1e6 + np.random.default_rng(0).random(100)
    whole, joined = Tally.of(values, 100), Tally.of(values[:30], 30) + Tally.of(values[30:], 70)
    for name, expected in vars(whole).items():
        assert_allclose(getattr(joined, name), expected)


def test_a_limit_is_one_at_which_the_real_bets_have_won():
    values = np.random.default_rng(0).beta(0.3, 4, size=2000)
    interval = betting_interval(Tally.of(values, len(values)), between(0, 1), 1e-6)
    low, high = interval.low.item(), interval.high.item()
    for gains in ((values - low) / low, (high - values) / (1 - high)):
        capital = np.exp(np.log1p(STAKES[:, None] * gains).sum(axis=1)).mean()
        assert 2e6 <= capital <= 2e12


def test_betting_covers_a_rare_event_where_the_normal_interval_does_not():
    samples = (np.random.default_rng(0).random((400, 1, 1, 500)) < 0.002).astype(float)
    tally = Tally.of(samples, 500)

    def misses(interval):
        return ((interval.low > 0.002) | (interval.high < 0.002)).mean()

    assert misses(betting_interval(tally, between(0, 1), 0.05)) <= 0.05
    assert misses(normal_interval(tally, 1e-6)) > 0.3


def test_no_limit_is_claimed_without_a_bound_that_holds():
    tally = Tally.of(np.random.default_rng(0).random(1000), 1000)
    interval = betting_interval(tally, between(0.1, np.inf), 0.05)
    assert (interval.low.item(), interval.high.item()) == (-np.inf, np.inf)


def test_quick_calibration():
    calibrate = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "calibration.py"))["calibrate"]
    rows = list(calibrate(quick=True))
    assert len(rows) > 20
    assert [row.text for row in rows if not row.is_met] == []
