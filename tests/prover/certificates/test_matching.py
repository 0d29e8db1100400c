"""Finding a monomial of a fact inside one of a goal."""

from sgdcheck import family, inner, span
from sgdcheck.language.propositions import ForAll
from sgdcheck.prover.certificates.equations import patterns
from sgdcheck.prover.certificates.matching import occurrences, opened
from support.kernel_kit import A, d, f, k, t, u, v
from support.prover_kit import checker_for, monomial_of


def matches(checker, term):
    target = opened(monomial_of(checker, term))
    return [match for pattern in patterns(checker, ">=") for match in occurrences(checker.nf, pattern, target)]


def test_a_match_leaves_the_other_factors():
    checker = checker_for(inner(u, v) >= 1)
    (match,) = matches(checker, inner(u, v) * inner(v, v))
    assert checker.nf.simplify(match.rest) == checker.nf.lower(inner(v, v))


def test_the_same_factors_contracted_in_another_way_do_not_match():
    checker = checker_for(u.T * A * v >= 1)
    assert matches(checker, u.T * A * v) and not matches(checker, v.T * A * u)


def test_a_quantified_index_is_solved_for():
    w = family("w", span(k, 0), shape=d)
    checker = checker_for(ForAll((k,), (k >= 0,), inner(w[k + 1], u) >= 1), t >= 0)
    (match,) = matches(checker, inner(w[t + 3], u))
    assert checker.value(match.instance).poly == checker.nf.lower(inner(w[t + 3], u) - 1)


def test_a_quantified_vector_takes_the_whole_argument_of_a_function():
    checker = checker_for(ForAll((u,), (), f(u) >= 1))
    (match,) = matches(checker, f(v - 2 * A * v))
    assert checker.value(match.instance).poly == checker.nf.lower(f(v - 2 * A * v) - 1)


def test_a_fixed_argument_matches_only_itself():
    checker = checker_for(f(u) >= 1)
    assert matches(checker, f(u)) and not matches(checker, f(v))
