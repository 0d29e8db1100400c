"""A short run of benchmarks/normal_form.py: the normal form against exact enumeration."""

import runpy
from pathlib import Path
from random import Random

from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st

import sgdcheck as sc
from sgdcheck.kernel.logic.facts import setting_for
from sgdcheck.kernel.normal_form import laws
from support.random_terms import FEATURES, M, N, terms

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "normal_form.py"))
SETTINGS = settings(
    derandomize=True, deadline=None, phases=[Phase.generate, Phase.shrink], suppress_health_check=[HealthCheck.too_slow]
)


@settings(SETTINGS, max_examples=100)
@given(terms(), st.integers(0, 14))
def test_no_drawn_term_has_a_wrong_normal_form(term, turn):
    assert BENCHMARK["compare"](term, turn) != BENCHMARK["DISAGREED"]


def test_the_normal_form_agrees_with_enumeration():
    outcomes, failures = BENCHMARK["run"](seed=1, count=200)
    assert failures == []
    assert outcomes[BENCHMARK["AGREED"]] >= 160


def test_the_comparison_notices_a_wrong_weight(monkeypatch):
    members = sc.subset("new subset", N, M)  # so that no cache holds its form
    monkeypatch.setattr(laws, "absorption", lambda algebra, n, k: algebra.number(k))
    assert BENCHMARK["compare"](sc.Pr(sc.is_in(1, members))) == BENCHMARK["DISAGREED"]


def test_a_kernel_bug_shrinks_to_a_small_term(monkeypatch):
    monkeypatch.setattr(laws, "absorption", lambda algebra, n, k: algebra.number(k))
    # Each term gets a kernel of its own: none may hold a form from before the bug, or keep one after it.
    monkeypatch.setitem(BENCHMARK["compare"].__globals__, "setting_for", setting_for.__wrapped__)

    features = [
        name for name in FEATURES if name not in ("elementary", "definitions")
    ]  # so a new function moves no seed

    def first_and_shrunk(seed):
        failures = []

        def is_wrong(term):
            if disagrees := BENCHMARK["compare"](term) == BENCHMARK["DISAGREED"]:
                failures.append(term)
            return disagrees

        shrunk = find(
            terms(features=features),
            is_wrong,
            settings=settings(SETTINGS, derandomize=False, database=None, max_examples=1000),
            random=Random(seed),
        )
        return str(failures[0]), str(shrunk)

    # With most seeds the first failure is small already.
    first, shrunk = next(pair for pair in map(first_and_shrunk, range(6, 40)) if len(pair[0]) > 60)
    assert len(shrunk) < len(first) / 2
