from itertools import combinations, product

import numpy as np
import pytest

from sgdcheck.applied import DataError, minibatch_variance


@pytest.mark.parametrize("shape", [(5,), (5, 3), (5, 2, 2)])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_both_schemes_equal_the_mean_over_all_batches(shape, size):
    gradients = np.random.default_rng(0).lognormal(size=shape)

    def variance(batches):
        return np.mean(
            [np.sum((gradients[list(batch)].mean(axis=0) - gradients.mean(axis=0)) ** 2) for batch in batches]
        )

    found = minibatch_variance(gradients, size)
    assert found.with_replacement == pytest.approx(variance(product(range(5), repeat=size)))
    assert found.without_replacement == pytest.approx(variance(combinations(range(5), size)))
    assert found.spread == pytest.approx(gradients.var(axis=0, ddof=1).sum())


@pytest.mark.parametrize("shape", [(20000, 3), (3, 50000)])
def test_large_arrays_far_from_zero(shape):
    gradients = 1e6 + np.random.default_rng(0).standard_normal(shape)
    assert minibatch_variance(gradients, np.int64(2)).with_replacement == pytest.approx(gradients.var(axis=0).sum() / 2)


def test_a_batch_larger_than_the_data_needs_replacement():
    found = minibatch_variance([-1, 1], 4)
    assert (found.with_replacement, found.without_replacement) == (0.25, None)


@pytest.mark.parametrize(
    ("gradients", "size", "cause"),
    [
        ([[1, 2]], 1, "at least 2 samples"),
        (3.0, 1, "at least 2 samples"),
        ([1, np.nan], 1, r"gradients\[1\] is NaN"),
        ([1, 2], 0, "batch_size must be an integer of at least 1"),
        ([1, 2], 1.5, "batch_size must be an integer"),
    ],
)
def test_bad_input_names_its_cause(gradients, size, cause):
    with pytest.raises(DataError, match=cause):
        minibatch_variance(gradients, size)
