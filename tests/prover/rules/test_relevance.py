"""Hypotheses that have nothing to do with a goal are left out at first, and never for good."""

from sgdcheck import inner, vectors
from sgdcheck.language.claims import Statement
from sgdcheck.prover.prove import prove
from support.kernel_kit import A, d, p, q, u, v

OTHERS = tuple(inner(w, w) <= p for w in vectors("w_1 w_2 w_3", d))


def forgotten(conclusion, *assumptions):
    proof = prove(Statement(conclusion, assumptions)).theorem.proof
    return set(proof.arguments[0]) if proof.rule == "forget" else set()


def test_algebra_is_proved_from_the_signs_alone():
    young = 2 * inner(u, v) <= p * inner(u, u) + inner(v, v) / p
    assert forgotten(young, p > 0, q > p, inner(u, u) <= 1, *OTHERS) == {q > p, inner(u, u) <= 1, *OTHERS}


def test_hypotheses_are_linked_through_vectors_and_matrices_but_not_through_constants():
    related = (inner(u, u) <= inner(v, A * v), inner(v, A * v) <= q, q <= p)
    assert forgotten(inner(u, u) <= p, *related, *OTHERS) == set(OTHERS)


def test_hypotheses_that_matter_only_through_their_constants_are_used_in_the_end():
    assert forgotten(q <= p, q <= inner(u, u), inner(u, u) <= p, *OTHERS) == set()
