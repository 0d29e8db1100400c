"""What the search finds unaided, and what it says when it finds nothing."""

from dataclasses import replace
from pathlib import Path

import pytest

from sgdcheck import (
    E,
    cite,
    claim,
    converges,
    draw,
    family,
    have,
    identity,
    indices,
    induction,
    integers,
    mean,
    norm,
    permutation,
    product,
    reals,
    recursion,
    series,
    sizes,
    span,
    subset,
    symmetric,
    total,
    tr,
    vectors,
)
from sgdcheck.documents.reader import read
from sgdcheck.explain.steps import proof_lines
from sgdcheck.language.claims import Statement
from sgdcheck.prover.budgets import Effort
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.prover.lemmas import goal_of
from sgdcheck.prover.prove import prove, theorem_of
from sgdcheck.prover.search import Search

N, M, d = sizes("N M d")
i, k, t = indices("i k t")
gamma, mu, L, q = reals("gamma mu L q")
x = draw("x", d, over=span(t, 1))
H, I = E(x * x.T), identity(d)
a = family("a", N)

LINKS = [item for path in sorted(Path(__file__).parent.glob("statements/*.md")) for item in read(path).items]


@pytest.mark.parametrize("link", LINKS, ids=lambda link: f"{Path(link.place.file).stem}:{link.place.line}")
def test_a_true_line_is_proved_with_no_hint_and_no_lemma(link):
    assert prove(replace(link.statement, earlier=())).proved


def test_the_certificate_is_shown_in_matrix_notation():
    statement = Statement(H <= L * I, (E(x * x.T * x * x.T) <= L * H, L > 0))
    attempt = prove(statement)
    formulas = [str(line.formula) for line in proof_lines(statement, attempt.theorem)]
    assert attempt.proved and not attempt.cites
    assert any("E[‖" in formula and formula.endswith("≥ 0") for formula in formulas)


def test_a_failure_shows_what_did_not_cancel():
    error = mean(a, over=subset("S", N, M)) - mean(a)
    attempt = prove(Statement(E(error).equals(mean(a))), thorough=False)
    assert not attempt.proved
    assert prove(Statement(attempt.residual.equals(-mean(a)))).proved


def test_a_false_hint_is_named_and_proves_nothing():
    attempt = prove(claim("false-hint", gamma >= 1, assuming=gamma > 0, by=have(gamma >= 2)).statement)
    assert not attempt.proved
    assert "γ ≥ 2" in attempt.reason


def test_a_lemma_is_not_used_where_its_assumption_fails():
    lemma = claim("positive-square-root", q**3 >= 0, assuming=q > 0)
    assert prove(claim("reused", q**3 + 1 >= 1, assuming=q > 1, by=lemma).statement).lemmas == (lemma.id,)
    assert not prove(claim("misused", q**3 >= 0, assuming=q < 1, by=lemma).statement).proved


def test_an_earlier_line_serves_as_a_lemma_and_a_false_one_does_not():
    step = Statement(total(1 / k**2, k, 1, N) <= 1.75 - 1 / N, (N >= 2,), name="stronger")
    bound = Statement(total(1 / k**2, k, 1, N) <= 1.75, (N >= 2,))
    assert prove(replace(bound, earlier=(step,))).lemmas == ("stronger",)
    wrong = Statement(total(1 / k**2, k, 1, N) <= 1, (N >= 1,), name="wrong")
    assert not prove(Statement(total(1 / k**2, k, 1, N) <= 1.2, (N >= 1,), earlier=(wrong,))).proved


@pytest.mark.parametrize("file", ["plain.md", "draft#2.md"])
def test_the_name_of_a_file_does_not_change_what_is_proved(file):
    general = Statement(total(1 / k**2, k, 1, t) <= 2 - 1 / t, (t >= 1,), name=f"{file}:1")
    special = Statement(total(1 / k**2, k, 1, 2 * N) <= 2, earlier=(general,), name=f"{file}:2")
    assert prove(special).lemmas == (f"{file}:1",)


def test_equal_statements_share_a_proof_and_each_names_its_own_lemmas():
    def user(name, lemma):
        return claim(f"uses-{name}", q**3 + 2 >= 2, assuming=q > 1, by=claim(name, lemma, assuming=q > 0)).statement

    assert theorem_of(user("first", q**3 >= 0)) is theorem_of(user("second", q**3 >= 0))
    for name in ("first", "second"):
        attempt = prove(statement := user(name, q**3 >= 0))
        assert attempt.lemmas == (name,) and proof_lines(statement, attempt.theorem)[0].text == f"By {name}:"
        unproved = claim("unproved", q >= 3, by=claim(name, q >= 4))
        assert f"The hint {name} could" in prove(unproved.statement).reason


def test_a_search_stops_within_one_certificate_of_its_limit_whatever_is_cached():
    u = vectors("u", d)
    false = goal_of(Statement(E(norm(u - gamma * x * x.T * u) ** 2) <= norm(u) ** 2 / 2, (H <= L * I, gamma > 0)))
    cold, unlimited, warm = Search(theorem_of, 100), Search(theorem_of), Search(theorem_of, 100)
    assert not any(search.solve(false, Effort()) for search in (cold, unlimited, warm))
    assert 100 < cold.steps == warm.steps < 400 < unlimited.steps


def test_a_proof_that_needs_an_integer_to_be_natural_says_so():
    s = integers("s")
    attempt = prove(Statement(total(k, k, 1, s).equals(s * (s + 1) / 2)))
    assert not attempt.proved
    assert "s ≥ 0" in attempt.reason


@pytest.mark.parametrize("term", [1 / k, k ** (-1 / 2), 2**k, q**k])
def test_no_test_of_convergence_passes_a_series_that_may_diverge(term):
    assert not prove(Statement(converges(series(term, k, 1)), (q > 0, q <= 1))).proved


def test_a_start_of_zero_takes_the_shape_of_the_step():
    m = recursion("m", t, 0, lambda m: q * m[t - 1] + x[t])
    assert prove(Statement(m[1].equals(x[1]))).proved


def test_a_step_that_has_a_case_at_a_fixed_time_is_unfolded_once():
    r = recursion("r", t, 1, lambda r: E(x[t].T * x[2]) * r[t - 1])
    assert prove(Statement(r[2].equals(tr(H) * norm(E(x)) ** 2))).proved


def test_a_citation_is_passed_on_through_a_lemma():
    A = symmetric("A", d)
    lemma = claim("powers", A**k >= 0, assuming=A >= 0, for_all=k, by=cite("psd powers", A))
    user = claim("traces", tr(A**t) >= 0, assuming=A >= 0, for_all=t, by=lemma)
    assert prove(user.statement).cites == ("the spectral theorem",)


def test_induction_needs_its_base_case():
    w = recursion("w", t, 1, lambda w: 2 * w[t - 1])
    assert prove(claim("doubles", w[t].equals(2**t), for_all=t, by=induction(t)).statement).proved
    assert not prove(claim("doubles-wrongly", w[t].equals(3 * 2**t), for_all=t, by=induction(t)).statement).proved


def test_only_the_conditions_that_do_not_follow_are_listed():
    spread = total(a[i] ** 2, i, 1, N) / (N * (N - 1)) + mean(a, over=subset("S", N, M))
    assert domain.open_conditions(Statement(spread.equals(0))) == ((N - 1).differs_from(0),)
    assert domain.open_conditions(Statement(spread.equals(0), (N >= 2,))) == ()
    shuffled = total(a[permutation("pi", N)(k)], k, 1, M)
    assert domain.open_conditions(Statement(shuffled.equals(0), (M <= N,))) == ()
    inverse = Statement((H**-1 * H).equals(I), (mu > 0, mu * I <= H))
    assert domain.open_conditions(inverse) == ()
    assert domain.open_conditions(Statement(series(q**k, k) >= 0)).count(converges(series(q**k, k))) == 1


def test_a_term_that_is_always_out_of_range_is_a_fault():
    u, B = vectors("u", d), I - x[k] * x[k].T
    assert domain.out_of_range(Statement(norm(product(B, k, 0, t) * u) ** 2 >= 0)).subterm is x[k]
    assert domain.out_of_range(Statement(total(a[i + 1], i, 1, N) >= 0)).subterm is a[i + 1]
    assert domain.out_of_range(Statement(norm(product(B, k, 1, t) * u) ** 2 >= 0)) is None
    assert domain.out_of_range(Statement(total(a[i], i, 1, M) + a[2] >= 0)) is None


def test_a_contradiction_names_just_the_assumptions_that_make_it():
    A = symmetric("A", d)
    reason = domain.contradiction(Statement(tr(A) <= gamma, (gamma > 0, A >= 2 * I, A <= I)))
    assert str(A <= I) in reason and "γ" not in reason
    assert domain.contradiction(Statement(tr(A) <= gamma, (gamma > 0, A >= I, A <= 2 * I))) is None


def test_a_bound_that_fails_at_one_end_of_the_spectrum_is_not_proved():
    B = symmetric("B", d)
    assumed = (t >= 1, mu > 0, mu * I <= B, B <= L * I, gamma > 0, gamma * L <= 1)
    power = (I - gamma * B) ** t
    assert prove(Statement(power <= (1 - gamma * mu) ** t * I, assumed)).cites == ("the spectral theorem",)
    assert not prove(Statement(power <= (1 - gamma * L) ** t * I, assumed)).proved
    assert not prove(Statement(power <= (1 - gamma * mu) ** t * I, assumed[:-1])).proved
