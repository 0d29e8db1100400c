"""`instances`, and `check` inside a property test."""

import subprocess
import sys
from itertools import islice
from zlib import crc32

import pytest
from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st

from sgdcheck import E, IllFormed, Var, check, family, indices, instances, mean, reals, sizes, subset, total, vectors
from sgdcheck.derivations.minibatch.scalar import fpc_scalar
from sgdcheck.numerics.exact.building.choices import tapes

N, M = sizes("N M")
i = indices("i")
a = reals("a")
x = family("x", N)
batch_mean = mean(x, over=subset("S", N, M))
spread = total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)
uncorrected = Var(batch_mean).equals(spread / M)

QUICK = settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])


def least_failure(strategy):
    return find(strategy, lambda example: not example.holds, settings=QUICK)


def test_a_failure_shrinks_to_the_least_sizes_and_values():
    example = least_failure(instances(uncorrected))
    assert example.sizes == {"N": 2, "M": 1}
    assert sorted(example.instance.members[x].values()) == [0, 1]
    assert "the sides are 1/4 and 1/2" in repr(example)


def test_a_sampled_failure_shrinks_to_the_least_large_sizes_and_seed():
    example = least_failure(instances(E(batch_mean**2).equals(mean(x) ** 2 + 9 * spread), large=True))
    assert (example.sizes, example.seed) == ({"N": 100, "M": 1}, 0)


@QUICK
@given(instances(1 / a <= 1, assuming=a**3 >= a**2))
def test_an_example_meets_the_assumptions_and_lies_in_the_domain(example):
    assert example.instance.values[a] >= 1
    assert example.holds and repr(example).startswith("<holds at a = ")


def test_misuse_is_refused():
    u = vectors("u", N)
    with pytest.raises(IllFormed):
        instances((u * u).equals(1))
    with pytest.raises(TypeError, match="its own assumptions"):
        instances(fpc_scalar, assuming=a > 0)
    with pytest.raises(ValueError, match="nothing in it is random"):
        least_failure(instances(a**2 >= 0, large=True))


@settings(QUICK, max_examples=4)
@given(factor=st.integers(1, 3), seed=st.integers(0, 10**6))
def test_check_works_inside_given(factor, seed):
    result = check(E(factor * batch_mean).equals(mean(x)), seed=seed)
    assert result.verdict == ("proved" if factor == 1 else "refuted")


def test_check_does_not_load_hypothesis():
    script = "import sys, sgdcheck as s; assert s.check(s.reals('a') ** 2 >= 0); assert 'hypothesis' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_seed_gives_the_tapes_that_saved_results_were_made_with():
    assert crc32(b"".join(islice(tapes(3), 100))) == 3126333594
