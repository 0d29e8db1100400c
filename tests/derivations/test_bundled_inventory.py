"""The bundled derivations state what they should, and assume no more."""

from importlib import import_module

import pytest

from sgdcheck.derivations.least_squares.setting import STANDING, strict_step
from sgdcheck.language.claims import REGISTRY


def claims_of(name):
    module = import_module(name)
    below = [made for section in getattr(module, "SECTIONS", ()) for made in claims_of(f"{name}.{section}")]
    return getattr(module, REGISTRY, []) + below


CLAIMS = claims_of("sgdcheck.derivations")
BY_ID = {made.id: made for made in CLAIMS}

THEOREMS = {
    "minibatch": """unbiased variance-bound inclusion-probability subset-unbiased pair-probability fpc-scalar
        fpc-vector fpc-bound full-batch""",
    "least-squares": """additive-noise curvature excess-risk error-recursion bias-variance contraction bias-bound
        covariance-monotone covariance-recursion trace-bound cross-covariance stationary-equation stationary-bound
        variance-bound tail-average-bound complexity sharp-covariance-bound sharp-tail-average-bound""",
    "theory": """robbins-monro-step step-sizes monotone-gradient unique-minimiser relaxed-noise nonconvex-rate
        convex-rate strongly-convex-rate decaying-step-rate svrg-variance minibatch-rate svrg-epoch local-noise
        local-drift high-probability""",
    "projected": "closer rate",
    "proximal": "nonexpansive rate",
    "momentum": "stacked determinant rate",
    "adagrad": "bounded-step summed-steps",
    "sampling": "importance bernoulli stratified",
}

ERRATA = {
    "minibatch": "factor-range replacement-variance single-sample shuffled-unbiased shuffled-variance",
    "least-squares": """risk-transpose gradient-point product-range risk-expectation bias-transpose bias-shapes
        covariance-expectation covariance-index operator-argument series-exponent average-index""",
}


def ids(table):
    return {f"{note}.{name}" for note, names in table.items() for name in names.split()}


def mistake(made):
    """The id of an erratum, without the suffix that marks a further link spoilt by the same mistake."""
    return ".".join(made.id.split(".")[:2])


def test_ids_are_unique():
    assert len(BY_ID) == len(CLAIMS)


def test_every_theorem_is_stated_and_expects_a_proof():
    assert ids(THEOREMS) <= {made.id for made in CLAIMS if made.expect == "proved"}


def test_no_statement_of_the_two_notes_is_only_tested():
    assert not [made.id for made in CLAIMS if made.expect == "tested"]


def test_the_errata_are_exactly_the_known_mistakes():
    errata = [made for made in CLAIMS if made.is_erratum]
    assert {mistake(made) for made in errata} == ids(ERRATA)
    assert ids(ERRATA) <= {made.id for made in errata}


def test_every_erratum_has_a_bundled_correction():
    for made in CLAIMS:
        if made.is_erratum:
            assert made.correction in CLAIMS and not made.correction.is_erratum, made.id


def test_only_the_shuffling_errata_change_a_conclusion():
    serious = {made.id for made in CLAIMS if made.severity == "conclusion"}
    assert serious == {"minibatch.shuffled-unbiased", "minibatch.shuffled-variance"}


def test_only_the_shape_errata_have_terms_that_do_not_fit():
    faulty = {mistake(made) for made in CLAIMS if any(made.fault_in(link) for link in made.link_statements)}
    assert faulty == ids({"least-squares": "risk-transpose bias-transpose bias-shapes operator-argument"})


def test_every_claim_has_a_title_a_source_and_reasons():
    for made in CLAIMS:
        assert made.title and made.source, made.id
        assert made.is_erratum or all(link.why for link in made.links), made.id


@pytest.mark.parametrize("name", sorted(set(THEOREMS["least-squares"].split()) - {"additive-noise", "complexity"}))
def test_a_least_squares_theorem_has_only_the_standing_assumptions(name):
    divides_by_the_gap = name in ("stationary-bound", "variance-bound", "tail-average-bound")
    allowed = {*STANDING, strict_step} if divides_by_the_gap else set(STANDING)
    assert set(BY_ID[f"least-squares.{name}"].assumptions) <= allowed
