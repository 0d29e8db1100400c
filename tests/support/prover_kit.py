"""Short ways to get at the parts of the prover."""

from sgdcheck.kernel.interface import Goal
from sgdcheck.language.conditions import declared_facts
from support.kernel_kit import N, X, Y, d


def checker_for(*hypotheses):
    """The shared sizes are at least 1, and the draws X and Y are declared."""
    return Goal((), X <= Y).assuming(*hypotheses, *declared_facts(*hypotheses), d >= 1, N >= 1).checker()


def monomial_of(checker, term):
    (monomial,) = checker.nf.lower(term).terms
    return monomial
