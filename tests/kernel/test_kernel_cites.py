"""A result cites every theorem that its proof rests on, even where no step names it, and no other."""

import pytest

from sgdcheck import E, claim, exp, normal, reals, smooth, strongly_convex
from sgdcheck.kernel.axioms.consequences import INJECTIVE
from sgdcheck.kernel.normal_form.background import CURVATURE_ORDER, STEIN
from sgdcheck.language.claims import Statement
from sgdcheck.language.primitives.exponential import EXPONENTIAL
from sgdcheck.language.propositions import Invertible
from sgdcheck.prover.prove import prove
from support.kernel_kit import H, f, p, q, u, v

mu, L = reals("mu L")
both = (smooth(f, L), strongly_convex(f, mu))
z = normal("z", 0, 1)

CASES = {
    "mu is at most L": ((CURVATURE_ORDER,), mu <= L, *both),
    "a rate is not negative": ((CURVATURE_ORDER,), 1 - p * mu >= 0, *both, p > 0, p * L <= 1),
    "the sign of a coefficient": ((CURVATURE_ORDER,), mu * u.T * u <= L * u.T * u, *both),
    "a case that cannot occur": ((CURVATURE_ORDER,), u.equals(v), *both, mu > L),
    "mu <= L is assumed": ((), mu * u.T * u <= L * u.T * u, *both, mu <= L),
    "mu <= L is not needed": ((), L * u.T * u >= 0, *both),
    "exp in a hypothesis": ((EXPONENTIAL,), p >= 1 + q, p >= exp(q)),
    "exp in a coefficient": ((EXPONENTIAL,), exp(p) * u.T * u >= 0),
    "exp as any number": ((), exp(p) + q >= exp(p), q >= 0),
    "a normal moment": ((STEIN,), E(z**4).equals(3)),
    "a definite matrix": ((INJECTIVE,), Invertible(H), H > 0),
    "a matrix that is known to be invertible": ((), (H * H**-1 * u).equals(u), H > 0),
}


@pytest.mark.parametrize("name", CASES)
def test_a_theorem_is_cited_exactly_where_it_is_needed(name):
    cites, conclusion, *hypotheses = CASES[name]
    attempt = prove(Statement(conclusion, tuple(hypotheses)))
    assert attempt.proved
    assert attempt.cites == cites


def test_mu_at_most_L_is_a_citation_and_what_follows_from_it_is_a_proof():
    assert prove(Statement(mu <= L, both)).is_citation
    assert not prove(Statement(p * mu <= 1, (*both, p > 0, p * L <= 1))).is_citation


def test_citations_pass_through_a_lemma_of_a_lemma():
    first = claim("first", E(z**4).equals(3))
    second = claim("second", p**2 >= 0, by=first)
    attempt = prove(claim("third", q**2 >= 0, by=second).statement)
    assert (attempt.lemmas, attempt.cites) == (("second",), (STEIN,))
