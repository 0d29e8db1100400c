"""A function, node or class that a judge has no rule for is refused, and never taken for one that it knows."""

import pytest

from sgdcheck import check, exp, reals
from sgdcheck.kernel.axioms.consequences import consequences
from sgdcheck.language.propositions import InClass
from sgdcheck.language.terms import SCALAR, Term
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation import pieces
from sgdcheck.numerics.montecarlo import requirements
from sgdcheck.numerics.montecarlo.errors import Unsupported

a, b = reals("a b")
CONCAVE = InClass(a, -(a**2), "strongly concave", b)


class Sign(Term):
    operand: Term

    def infer_shape(self):
        return SCALAR


def test_a_new_function_is_not_taken_for_the_logarithm(new_primitive):
    result = check(new_primitive("squash")(a) <= 1)
    assert (result.verdict, result.errors) == ("unchecked", ())
    assert "no rule for the function squash" in result.reason


@pytest.mark.parametrize("is_call", [False, True])
def test_a_new_term_is_not_taken_to_be_smooth(is_call, new_primitive):
    new = new_primitive("floor")(a) if is_call else Sign(a)
    with pytest.raises(Unsupported):
        requirements.Requirement(new <= b, (a,))._at_probes(None)
    assert pieces._may_have_corners(a, new * a)
    assert all(map(requirements._is_analytic, requirements.Requirement(exp(a) / b <= a**2, (a,)).nodes))
    assert not pieces._may_have_corners(a, a**2 / b)


def test_a_new_class_is_taken_for_neither_convex_nor_smooth():
    smooth = InClass(a, CONCAVE.body, "smooth", b)
    assert consequences([CONCAVE]) == []
    assert consequences([smooth, CONCAVE]) == consequences([smooth])
    with pytest.raises(Unsupported):
        requirements._curvature_bounds(CONCAVE)
    with pytest.raises(OutOfReach):
        list(pieces.class_margins(None, CONCAVE, {}))
