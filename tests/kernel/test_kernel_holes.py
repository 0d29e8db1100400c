"""False statements that the kernel once accepted."""

import pytest

import sgdcheck as sc
from sgdcheck import E, absolute, past, span, total
from sgdcheck.kernel.logic.certificates import Certificate, Given, Refused, Square, Total
from sgdcheck.kernel.logic.proofs import Goal, Proof, verify
from sgdcheck.kernel.normal_form.forms import ACTUAL, Var, named
from sgdcheck.kernel.normal_form.lowering import Normaliser
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import ONE, ZERO, as_term
from support.kernel_kit import (
    ALGEBRA,
    ASSUMED,
    M,
    N,
    T,
    W,
    a,
    accepts,
    by,
    by_algebra,
    d,
    goal,
    i,
    is_refuted,
    j,
    k,
    left_by,
    p,
    q,
    r,
    s,
    t,
    u,
    x,
)

ABSURD = Proof("absurd")


def test_known_and_unknown_draws_that_are_spelled_alike_do_not_move_together():
    both = absolute(total(x[s], s, 2, t - 1)) * absolute(total(x[s], s, t, T))
    claim = E(both, given=past(t)).equals(E(both))
    assert is_refuted(claim)
    assert not by_algebra(claim)


def test_a_triangular_family_may_start_at_zero():
    triangle = sc.family("a", [span(i, 0, N), span(j, 0, i)])
    assert not accepts(goal(triangle[0, 0].equals(7)), ABSURD)
    assert is_refuted(triangle[0, 0].equals(7))


def test_a_condition_of_a_sum_is_needed_only_where_those_before_it_hold():
    rises = total(a[i], i, 1, N, where=sc.all_of(i > 1, a[i - 1] > 0))
    assert not accepts(goal(rises.equals(7)), ABSURD)


def test_a_bound_size_says_nothing_of_the_free_symbol():
    assert not accepts(goal(k >= 1, total(sc.tr(sc.identity(k)), k, 1, N) >= 0), ASSUMED)


def test_a_value_cannot_take_the_name_of_a_bound_variable():
    claim = Goal((ForAll((j,), (), total(W[i, j], i, 1, N) >= 0), N >= 1), total(W[i, i], i, 1, N) >= 0)
    ((part,),) = claim.checker().setting.facts[0].poly.terms
    assert not accepts(claim, by(Given(0, ((named(j), part.bound[0].affine),))))


def test_a_metric_cannot_take_the_name_of_a_bound_variable():
    checker = goal(u * u.T >= 0, u * u.T >= 0).checker()
    with pytest.raises(Refused, match="name of a bound one"):
        checker.value(Square(checker.nf.lower(ONE), ((Var("b1.0", checker.nf.size(d)), Given(0)),)))


def test_a_law_that_is_none_cannot_hide_in_a_recurrence():
    coin = sc.bernoulli("b", 2, over=span(t, 1))
    misses = sc.recursion("r", t, 0, lambda _: 1 - coin[t])
    nf = Normaliser()
    negative = Certificate(Total(Square(nf.lower(misses[t])), (ACTUAL,)), ((nf.integer(t), -1),))
    assert not accepts(Goal((t >= 1,), as_term(-1) >= 0), Proof("certificate", (negative,)))


@pytest.mark.parametrize("lookalike", [total(1, k, 1, N), sc.series(ONE, k)], ids=str)
def test_only_a_limit_is_a_limit(lookalike):
    with pytest.raises(Refused):
        left_by("limit", lookalike.equals(1), [], p.equals(1), ((p, lookalike, 0),), ZERO)


@pytest.mark.parametrize("rule", ["rewrite", "induction"])
def test_one_member_does_not_stand_for_its_family(rule):
    counts = sc.family("n", N, kind="integer")
    with pytest.raises(Refused):
        left_by(rule, counts[j].equals(0), [counts[i].equals(0)], counts[i], ZERO)


def test_a_limit_cannot_run_through_laws_that_are_none():
    end = sc.limit(E(sc.bernoulli("b", k)), k)
    with pytest.raises(Refused):
        left_by("limit", p.equals(q), [k >= 0, k <= 1], r.equals(p), ((r, end, 0),), as_term(2))


def test_a_new_draw_does_not_hide_that_two_became_one():
    product = E(sc.bernoulli("b", p) * sc.bernoulli("b", q))
    theorem = verify(Goal((), (product + r).equals(p * q + r)), ALGEBRA)
    with pytest.raises(Refused):
        left_by("lemma", ONE <= ZERO, [], theorem, ((p, q), (r, E(x))))


def test_two_families_with_one_name_stay_two():
    with pytest.raises(Refused):
        left_by("rewrite", a[1].equals(sc.family("a", M)[1]), [N.equals(M)], N, M)


def test_a_quantified_vector_does_not_keep_the_outer_size():
    claim = ForAll((d, u), (d >= 1,), (u.T * u).equals(u.entry(1) ** 2))
    with pytest.raises(Refused):
        left_by("introduce", claim, [d.equals(1), u.equals(u)])


def test_a_sum_is_geometric_only_if_its_exponent_grows_by_a_fixed_step():
    extra = sc.family("n", span(t, 0), kind="integer")
    telescoped = ((1 - p) * total(p ** (k + extra[k]), k, 0, t)).equals(p ** extra[0] - p ** (t + 1 + extra[t + 1]))
    hypotheses = (p < 1, p > 0, sc.for_every(k, extra[k] >= 0))
    assert not by_algebra(telescoped, *hypotheses)
