"""Huge numbers and polynomials get a verdict, with no warning from NumPy and no endless call into FLINT."""

import pytest

from sgdcheck import check, exp, reals
from sgdcheck.kernel.normal_form.calls import unknown
from sgdcheck.kernel.normal_form.coefficients import ONE
from sgdcheck.kernel.normal_form.errors import Unsupported
from sgdcheck.kernel.normal_form.forms import Atom
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation import linear
from sgdcheck.numerics.exact.evaluation.tensors import scalar

x, y, z, w = (unknown(Atom("symbol", (), detail=(name,))) for name in "xyzw")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_sides_beyond_the_range_of_floats_raise_no_warning():
    a, b = reals("a b")
    result = check(exp(1000 * a) <= exp(1000 * b))
    assert (result.verdict, result.errors) == ("refuted", ())


def test_floats_that_would_overflow_when_added_are_not_proposed():
    with pytest.raises(OutOfReach):
        linear.approximate(scalar(10**308))


@pytest.mark.parametrize(
    "compute",
    [
        lambda: (x + y + z + w) ** 4096,
        lambda: (x + y + z + w) ** 30 * (x - y + z + ONE) ** 30,
        lambda: ONE / (x + y + z + w) ** 30 + ONE / (x - y + z + ONE) ** 30,
        lambda: (x**262144 - ONE).factors(),
        lambda: (x**262144 - y) / (y**262144 - x),
    ],
)
def test_a_polynomial_that_flint_would_not_finish_is_refused(compute):
    with pytest.raises(Unsupported):
        compute()


def test_ordinary_powers_are_still_computed():
    assert (x + y) ** 5 == (x + y) * (x + y) * (x + y) * (x + y) * (x + y)
    assert (x**4096).factors() == (1, [(x, 4096)])
