"""A function, node or class that a judge has no rule for is refused, and never taken for one that it knows."""

import pytest

from sgdcheck import check, exp, reals
from sgdcheck.kernel.axioms.classical import consequences
from sgdcheck.language.operators import Elementary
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


def test_a_new_function_is_not_taken_for_the_logarithm():
    result = check(Elementary("tanh", (a,)) <= 1)
    assert (result.verdict, result.errors) == ("unchecked", ())
    assert "no rule for the function tanh" in result.reason


@pytest.mark.parametrize("new", [Sign(a), Elementary("floor", (a,))])
def test_a_new_term_is_not_taken_to_be_smooth(new):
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
