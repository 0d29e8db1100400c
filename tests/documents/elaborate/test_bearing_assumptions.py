"""Among many assumptions, those that cannot matter are left out."""

import pytest

from sgdcheck import draw, integers, reals
from sgdcheck.documents.elaborate.relevance import needed_by

eta, a, c = reals("eta a c")
IDLE = tuple(bound >= eta for bound in reals(" ".join(f"c_{n}" for n in range(20))))


def test_a_bound_on_a_number_that_occurs_nowhere_else_is_left_out():
    assert needed_by([a**2 >= eta**2], (eta > 0, *IDLE, a >= eta)) == (eta > 0, a >= eta)


@pytest.mark.parametrize(
    "telling",
    [
        (eta <= c, c <= 1),
        (c**2 <= eta,),
        (c >= c**2 + eta,),
        (c >= 1 / eta,),
        (integers("n").equals(eta),),
        (c >= eta * draw("X"),),
    ],
    ids=["used twice", "not alone", "on both sides", "has a condition", "an integer", "bounds a draw"],
)
def test_what_says_something_of_the_rest_is_kept(telling):
    assert needed_by([eta >= 0], (*IDLE, *telling)) == telling
