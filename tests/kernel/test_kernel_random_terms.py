"""A short run of benchmarks/normal_form.py: the normal form against exact enumeration."""

import runpy
from pathlib import Path

from sgdcheck.numerics.random_terms import M, N

import sgdcheck as sc
from sgdcheck.kernel import laws

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "normal_form.py"))


def test_the_normal_form_agrees_with_enumeration():
    outcomes, failures = BENCHMARK["run"](seed=1, count=200)
    assert failures == []
    assert outcomes[BENCHMARK["AGREED"]] >= 180


def test_the_comparison_notices_a_wrong_weight(monkeypatch):
    members = sc.subset("new subset", N, M)  # so that no cache holds its form
    monkeypatch.setattr(laws, "absorption", lambda algebra, n, k: algebra.number(k))
    assert BENCHMARK["compare"](sc.Pr(sc.is_in(1, members))) == BENCHMARK["DISAGREED"]
