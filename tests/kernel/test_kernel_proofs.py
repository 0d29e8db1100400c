"""Each rule leaves exactly the goals that it should, and refuses a use that would be unsound."""

# ruff: noqa: SIM300
# Here a <= b and b >= a are different terms.

import copy
import dataclasses

import pytest

import sgdcheck as sc
from sgdcheck import E, all_of, for_every, span, total
from sgdcheck.kernel.logic.certificates import Given, Refused
from sgdcheck.kernel.logic.proofs import RULES, Goal, Proof, Theorem, verify
from sgdcheck.language.notation import SquaredNorm
from sgdcheck.language.propositions import Converges, ForAll
from sgdcheck.language.terms import ONE, ZERO, Symbol, as_term
from support.kernel_kit import (
    ALGEBRA,
    ASSUMED,
    A,
    B,
    G,
    H,
    J,
    M,
    N,
    S,
    X,
    Y,
    a,
    accepts,
    b,
    by,
    c,
    e,
    f,
    goal,
    i,
    j,
    k,
    left_by,
    m,
    n,
    p,
    q,
    r,
    t,
    u,
    v,
    x,
)

FALSE = ONE <= ZERO
e_end, e_squared_end = sc.limit(e[k], k), sc.limit(e[k] ** 2, k)


def refused(why, rule, conclusion, hypotheses=(), *arguments):
    with pytest.raises(Refused, match=why):
        left_by(rule, conclusion, hypotheses, *arguments)


def conclusions(goals):
    return [each.conclusion for each in goals]


def assumed(conclusion):
    """The theorem that something implies itself: enough to see how a lemma is instantiated."""
    return verify(Goal((conclusion,), conclusion), ASSUMED)


def test_every_rule_has_a_test_here():
    tests = [name for name in globals() if name.startswith("test_")]
    assert [rule for rule in RULES if not any(name.startswith(f"test_{rule}_") for name in tests)] == []


def test_only_the_kernel_makes_a_theorem():
    theorem = verify(Goal((), p.equals(p)), ALGEBRA)
    false = Goal((), FALSE)
    for forge in (
        lambda: Theorem(false, ALGEBRA, ()),
        lambda: Theorem(false, ALGEBRA, (), object()),
        lambda: Theorem(false, ALGEBRA, (), theorem._maker),
        lambda: dataclasses.replace(theorem, goal=false),
    ):
        with pytest.raises(Refused, match="only the kernel"):
            forge()
    with pytest.raises(dataclasses.FrozenInstanceError):
        copy.copy(theorem).goal = false


def test_every_goal_that_is_left_must_be_proved():
    both = Goal((), all_of(p.equals(p), FALSE))
    assert not accepts(both, Proof("split"))
    assert not accepts(both, Proof("split", (), (ALGEBRA,)))
    assert not accepts(both, Proof("split", (), (ALGEBRA, ALGEBRA)))
    assert not accepts(both, Proof("trust me"))


def test_nothing_without_a_meaning_is_proved():
    wrong = (u * u).equals(u * u)
    assert not accepts(Goal((wrong,), wrong), ASSUMED)


def test_certificate_shows_one_relation():
    assert accepts(Goal((), (p + q).equals(q + p)), ALGEBRA)
    assert not accepts(Goal((), (p - q).equals(q - p)), ALGEBRA)
    assert not accepts(Goal((), sc.convex(f)), ALGEBRA)
    assert not accepts(Goal((), u.differs_from(u)), ALGEBRA)


def test_assumption_must_be_one():
    assert left_by("assumption", p > 0, [p > 0]) == []
    refused("not a hypothesis", "assumption", p > 0, [p >= 0])


def test_assumption_may_turn_a_relation_round_but_not_reverse_it():
    known = (ForAll((u,), (), f(u) <= p),)
    assert accepts(Goal(known, ForAll((v,), (), p >= f(v))), Proof("assumption"))
    assert not accepts(Goal(known, ForAll((v,), (), p <= f(v))), Proof("assumption"))
    assert not accepts(Goal(known, ForAll((v,), (), p > f(v))), Proof("assumption"))


def test_assumption_may_rename_a_bound_variable_and_nothing_else():
    known = ForAll((i,), (i >= 1,), e[i] <= e[k])
    assert left_by("assumption", ForAll((j,), (j >= 1,), e[j] <= e[k]), [known]) == []
    for near_miss in (
        ForAll((j,), (j >= 0,), e[j] <= e[k]),
        ForAll((j,), (j >= 1,), e[i] <= e[k]),
        ForAll((k,), (k >= 1,), e[k] <= e[k]),
    ):
        refused("not a hypothesis", "assumption", near_miss, [known])
    refused("not a hypothesis", "assumption", ForAll((p,), (), p * p >= p), [ForAll((i,), (), i * i >= i)])


def test_absurd_needs_a_contradiction():
    assert left_by("absurd", FALSE, [p > q, q >= p]) == []
    refused("not known to contradict", "absurd", FALSE, [p >= q, q >= p])
    refused("not known to contradict", "absurd", FALSE, [for_every(span(i, 1, t), FALSE)])


def test_split_leaves_every_part():
    assert conclusions(left_by("split", all_of(p > 0, q > 0))) == [p > 0, q > 0]
    refused("not a conjunction", "split", p > 0)


def test_introduce_takes_a_symbol_that_no_hypothesis_speaks_of():
    (opened,) = left_by("introduce", ForAll((p,), (p < 1,), p > 0), [p > 0])
    new = opened.conclusion.left
    assert new is not p
    assert opened == Goal((p > 0, new < 1), new > 0)
    refused("no quantifier", "introduce", p > 0)


def test_introduce_refuses_a_law_that_varies():
    refused("law", "introduce", ForAll((p,), (), E(b) <= 1), [p >= 0, p <= 1])


def test_have_must_be_shown_before_it_is_used():
    assert left_by("have", p > 0, [r > 0], q > 0) == [Goal((r > 0,), q > 0), Goal((r > 0, q > 0), p > 0)]


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [
        ("have", (E(b) >= 0,)),
        ("cases", (E(b) >= 0,)),
        ("rewrite", (q, E(b))),
        ("cite", ("matrix root", E(b))),
        ("limit", (r >= E(b), ((r, e_end, 0),), ZERO)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_law_that_a_rule_brings_in_must_be_shown_to_be_one(rule, arguments):
    """Else E[b²] >= 0 would show that any p is at least 0."""
    assert {p >= 0, p <= 1} <= set(conclusions(left_by(rule, q > 0, [], *arguments)))


def test_a_new_law_cannot_be_vouched_for_by_another_new_one():
    refused("defined through another", "have", FALSE, [], E(sc.bernoulli("c", E(b**2))) >= 0)


def test_forget_keeps_what_makes_a_law_a_law():
    hypotheses = (p >= 0, p <= 1, q > 0, r > 0)
    (kept,) = left_by("forget", E(b) >= 0, hypotheses, (p >= 0, q > 0))
    assert set(kept.hypotheses) == {p >= 0, p <= 1, r > 0}


@pytest.mark.parametrize(
    ("relation", "opposite"),
    [
        (p < q, p >= q),
        (p <= q, p > q),
        (p > q, p <= q),
        (p >= q, p < q),
        (p.equals(q), p.differs_from(q)),
        (p.differs_from(q), p.equals(q)),
    ],
    ids=str,
)
def test_cases_cover_everything(relation, opposite):
    assert [each.hypotheses for each in left_by("cases", FALSE, [], relation)] == [(relation,), (opposite,)]


@pytest.mark.parametrize("relation", [X > 0, H >= 0, u.equals(v)], ids=str)
def test_cases_refuse_what_may_be_neither_true_nor_false(relation):
    refused("simply true or false", "cases", FALSE, [], relation)


def test_rewrite_needs_the_equation():
    assert left_by("rewrite", p > 0, [p > r], p, q + 1) == [
        Goal((p > r,), p.equals(q + 1)),
        Goal((q + 1 > r,), q + 1 > 0),
    ]


@pytest.mark.parametrize(
    ("symbol", "value", "why"),
    [(p, X, "cannot be replaced"), (n, p, "is not integer"), (u, p, "shape"), (H, A, "symmetric")],
    ids=str,
)
def test_a_value_must_be_fixed_and_of_the_symbols_type(symbol, value, why):
    statement = symbol.equals(symbol)
    refused(why, "rewrite", statement, [], symbol, value)
    refused(why, "lemma", FALSE, [], assumed(statement), ((symbol, value),))


def test_lemma_carries_its_hypotheses():
    """One proved for p > 0 and reused at p = -1 would give -1 >= 0."""
    theorem = verify(Goal((p > 0,), p >= 0), by(Given(0)))
    minus_one = as_term(-1)
    needed, rest = left_by("lemma", minus_one >= 0, [], theorem, ((p, minus_one),))
    assert (needed, rest) == (Goal((), minus_one > 0), Goal((minus_one >= 0,), minus_one >= 0))
    assert not accepts(Goal((), minus_one >= 0), Proof("lemma", (theorem, ((p, minus_one),)), (ALGEBRA, ASSUMED)))


def test_lemma_carries_what_its_declarations_take_for_granted():
    theorem = verify(Goal((), total(1, i, S).equals(M)), ALGEBRA)
    assert (N + 1 <= N) in conclusions(left_by("lemma", FALSE, [], theorem, ((M, N + 1),)))


def test_lemma_must_be_a_theorem():
    lookalike = dataclasses.make_dataclass("Lookalike", ["goal"])(Goal((), FALSE))
    refused("must be a theorem", "lemma", FALSE, [], lookalike, ())


def test_lemma_passes_on_what_it_cites():
    claim = Goal((H >= 0,), sc.sqrt(H) >= 0)
    theorem = verify(claim, Proof("cite", ("matrix root", H), (ASSUMED, ASSUMED)))
    used = verify(claim, Proof("lemma", (theorem, ()), (ASSUMED,) * 3))
    assert used.cites == theorem.cites == ("the spectral theorem",)


def test_lemma_values_are_not_captured():
    theorem = assumed(total(n * e[k], k, 0, t) >= 0)
    used = left_by("lemma", FALSE, [], theorem, ((n, k),))[-1].hypotheses[-1]
    assert k in used.free_symbols


def test_lemma_replaces_every_member_of_a_family():
    theorem = assumed(total(a[j], j, 1, N) >= a[1])
    used = left_by("lemma", FALSE, [], theorem, ((a[i], c[i] ** 2),))[-1].hypotheses[-1]
    assert used is (total(c[j] ** 2, j, 1, N) >= c[1] ** 2)
    refused("captured", "lemma", FALSE, [], theorem, ((a[i], c[i] * c[j]),))
    refused("plain indices", "lemma", FALSE, [], theorem, ((a[1], c[1]),))
    refused("cannot be replaced", "lemma", FALSE, [], theorem, ((a[i], x[i]),))


def test_lemma_keeps_a_random_index_outside_an_expectation():
    used = left_by("lemma", FALSE, [], assumed(a[J] >= 0), ((a[i], E(c[i] * X)),))[-1].hypotheses[-1]
    assert used.is_random


def test_lemma_keeps_independent_draws_apart():
    first, second = sc.bernoulli("b", p), sc.bernoulli("b", q)
    theorem = verify(Goal((), E(first * second).equals(p * q)), ALGEBRA)
    refused("would become one", "lemma", FALSE, [], theorem, ((p, q),))


def test_induction_leaves_the_start_the_base_and_the_step():
    start, base, kept, step = left_by("induction", e[n] >= 0, [n <= m, p > 0], n, ONE)
    assert start == Goal((n <= m, p > 0), n >= 1)
    assert base == Goal((ONE <= m, p > 0), e[1] >= 0)
    assert kept == Goal((n + 1 <= m, p > 0, n >= 1), n <= m)
    assert step == Goal((n + 1 <= m, p > 0, n >= 1, n <= m, e[n] >= 0), e[n + 1] >= 0)


@pytest.mark.parametrize(
    ("variable", "start", "why"),
    [
        (p, ZERO, "on an integer"),
        (n, p, "on an integer"),
        (n, J, "on an integer"),
        (n, n - 1, "depends on"),
        (M, ONE, "a law depends"),
    ],
    ids=str,
)
def test_induction_refuses(variable, start, why):
    refused(why, "induction", total(p * n, i, S) >= 0, [], variable, start)


def test_quadratic_form_needs_symmetry_and_a_new_vector():
    symmetry, form = left_by("quadratic_form", A >= B, [u.equals(v)])
    w = form.conclusion.left.right
    assert isinstance(w, Symbol) and w not in (u, v)
    assert symmetry.conclusion is (A - B).equals((A - B).T)
    assert form == Goal((u.equals(v),), w.T * A * w >= w.T * B * w)
    refused("does not compare", "quadratic_form", A.equals(B))
    refused("does not compare", "quadratic_form", p >= q)


def test_quadratic_form_of_a_strict_order_is_strict():
    form = left_by("quadratic_form", H > G)[1]
    assert form == Goal((SquaredNorm(u) > 0,), u.T * H * u > u.T * G * u)


def test_a_matrix_with_a_vanishing_form_need_not_be_psd():
    skew = Goal((), A - A.T >= 0)
    symmetry, form = left_by("quadratic_form", skew.conclusion)
    assert accepts(form, ALGEBRA)
    assert not accepts(symmetry, ALGEBRA)


def test_no_distance_is_for_equations():
    assert conclusions(left_by("no_distance", u.equals(v))) == [SquaredNorm(u - v) <= 0]
    refused("not an equation", "no_distance", p < q)


def test_limit_needs_convergence_and_the_relation_at_each_time():
    converges, finite, rest = left_by("limit", FALSE, [n > 0], p <= q, ((p, e_end, 1),), ONE)
    time = finite.hypotheses[-1].left
    assert time.name != "n"
    assert converges.conclusion is Converges(e_end)
    assert finite == Goal((n > 0, time >= 1), e[time + 1] <= q)
    assert rest == Goal((n > 0, Converges(e_end), e_end <= q), FALSE)


@pytest.mark.parametrize(
    ("template", "needed"),
    [
        (p.equals(q * q), [e_end]),
        (p.equals(p * q), [e_squared_end, e_end]),
        (p <= q * q, [e_squared_end, e_end]),
        ((p * p).equals(q), [e_squared_end, e_end]),
    ],
    ids=str,
)
def test_limit_gives_convergence_only_to_a_formula(template, needed):
    goals = left_by("limit", FALSE, [], template, ((p, e_squared_end, 0), (q, e_end, 0)), ZERO)
    assert conclusions(goals[:-2]) == [Converges(end) for end in needed]


@pytest.mark.parametrize(
    "template",
    [
        p > 0,
        p.differs_from(0),
        1 / p >= 0,
        p / p >= 1,
        p**-1 >= 0,
        q**p >= 1,
        sc.indicator(p > 0) >= 1,
        E(X, given=p * X) >= 0,
        total(1, k, 1, t, where=p > 0) >= 1,
        f(p * u) >= 0,
    ],
    ids=str,
)
def test_limit_refuses_what_need_not_survive_it(template):
    refused("need not hold|not a polynomial", "limit", FALSE, [], template, ((p, e_end, 0),), ZERO)


@pytest.mark.parametrize(
    ("places", "start", "why"),
    [
        (((p, e_end, 0), (p, e_squared_end, 0)), ZERO, "two sequences"),
        (((n, e_end, 0),), ZERO, "fixed and real"),
        (((p, sc.limit(x[k], k), 0),), ZERO, "fixed and real"),
        (((u, e_end, 0),), ZERO, "wrong shape"),
        (((p, e_end, 0),), J, "fixed time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limit_refuses_sequences_that_do_not_fit(places, start, why):
    refused(why, "limit", FALSE, [], p >= 0, places, start)


def test_cite_needs_a_known_theorem_and_fixed_terms():
    refused("no theorem is called", "cite", FALSE, [], "Fermat")
    refused("takes other arguments", "cite", FALSE, [], "monotone convergence", sc.series(e[k], k), p)
    refused("fixed terms only", "cite", FALSE, [], "matrix root", Y * H)
    assert not accepts(
        goal(sc.sqrt(H) >= 0).showing(sc.sqrt(G) >= 0), Proof("cite", ("matrix root", G), (ASSUMED, ASSUMED))
    )
