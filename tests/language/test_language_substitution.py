"""Substitution captures nothing, and a random argument stays outside a definition's expectations."""

import pytest

import sgdcheck as sc
from sgdcheck import E, replacing, span, total
from sgdcheck.language.model import Source
from sgdcheck.language.operators import At
from sgdcheck.language.propositions import ForAll, conjuncts, quantify
from sgdcheck.language.terms import Symbol, as_term
from sgdcheck.language.traversal import find, fresh, step_at, substitute

N, M, d = sc.sizes("N M d")
i, j, t = sc.indices("i j t")
p, q = sc.reals("p q")
u = sc.vectors("u", d)
a, e = sc.family("a", N), sc.family("e", span(t, 0))
X = sc.draw("X")

# Each makes a node that binds its first argument, and in which the second is free.
BINDERS = {
    "sum": (i, lambda k, free: total(a[k] * free, k, 1, N)),
    "the limit of a sum": (i, lambda k, free: total(a[k], k, 1, free)),
    "the condition of a sum": (i, lambda k, free: total(a[k], k, 1, N, where=k < free)),
    "product": (i, lambda k, free: sc.product(a[k] + free, k, 1, N)),
    "limit": (i, lambda k, free: sc.limit(e[k] * free, k)),
    "series": (i, lambda k, free: sc.series(e[k] * free, k)),
    "quantifier": (i, lambda k, free: ForAll((k,), (k >= free,), e[k] >= 0)),
    "range of a family": (i, lambda k, free: sc.family("c", span(k, free))[N]),
    "law of a family": (i, lambda k, free: sc.bernoulli("b", a[k] / free, over=span(k, 1, N))[1]),
    "recurrence": (i, lambda k, free: sc.recursion("w", k, 0, lambda w: w[k - 1] * free + e[k])[N]),
    "held argument": (p, lambda k, free: At(k, E(k * X * free), X)),
}


@pytest.mark.parametrize("name", BINDERS)
def test_a_binder_is_renamed_rather_than_capture(name):
    variable, make = BINDERS[name]
    primed = Symbol(variable.name + "'", variable.kind)
    assert substitute(make(variable, M), {M: variable}) is make(primed, variable)


@pytest.mark.parametrize("name", BINDERS)
def test_a_bound_variable_is_not_replaced(name):
    variable, make = BINDERS[name]
    node = make(variable, M)
    assert variable not in node.free_symbols
    assert substitute(node, {variable: as_term(1)}) is node


def test_a_new_name_avoids_those_in_the_body():
    primed = Symbol("i'", "index")
    result = replacing(total(a[i] * primed * j, i, 1, N), {j: i})
    assert result.index.name == "i''"
    assert fresh(i, a[primed], sc.reals("i")).name == "i''"


def test_a_free_occurrence_beside_a_bound_one_is_replaced():
    assert replacing(a[i] + total(a[i], i, 1, N), {i: 2}) is a[2] + total(a[i], i, 1, N)


def test_replacements_are_made_all_at_once():
    assert replacing(p - q, {p: q, q: p}) is q - p


def test_a_term_with_a_bound_index_is_not_the_free_one():
    assert replacing(a[i] + total(a[i], i, 1, N), {a[i]: p}) is p + total(a[i], i, 1, N)


def test_sizes_are_replaced_inside_declarations_and_definitions():
    named = sc.define("s", sc.norm(u) ** 2 * sc.mean(a))
    assert set(replacing(named, {d: M, N: M}).free_symbols) == {M, sc.vectors("u", M)}


def test_one_draw_stays_one_draw_under_a_renamed_binder():
    x = sc.draw("x", over=span(i, 1, N))
    assert len(find(Source, replacing(x[1] + total(x[i], i, 1, N), {N: i + 1}))) == 1


def test_a_definition_does_not_capture_its_index():
    tail = sc.define("T", total(a[j], j, i, N), index=i)
    assert j in tail[j].value.free_symbols


def test_a_definition_at_a_random_point_is_random():
    risk = sc.define("L", E((X - p) ** 2), of=p)
    assert risk(X).is_random
    assert risk(q).value is E((X - q) ** 2)
    assert not replacing(risk(p).value, {p: X}).is_random


def test_a_gradient_does_not_capture_its_point():
    gradient = sc.gradient(sc.norm(u) ** 2 * p, p, at=sc.reals("u"))
    assert gradient.fault is None
    assert {u, sc.reals("u")} <= set(gradient.free_symbols)


def test_a_step_is_written_for_any_time():
    w = sc.recursion("w", t, [0, 1], lambda w: w[t - 1] + e[t] * w[t - 2])
    assert step_at(w.recurrence, 0, as_term(5)) is w[4] + e[5] * w[3]
    assert step_at(w.recurrence, 0, N) is w[N - 1] + e[N] * w[N - 2]


def test_a_sum_in_a_step_does_not_capture_the_time():
    w = sc.recursion("w", t, 0, lambda w: total(a[i] * w[t - 1], i, 1, N))
    primed = Symbol("i'", "index")
    assert step_at(w.recurrence, 0, i) is total(a[primed] * w[i - 1], primed, 1, N)


def test_quantifiers_are_joined_only_where_nothing_is_captured():
    inner = ForAll((j,), (j >= 1,), a[j] >= i)
    assert quantify((i,), (i >= 0,), inner) is ForAll((i, j), (i >= 0, j >= 1), inner.body)
    assert quantify((i,), (i >= j,), inner) is ForAll((i,), (i >= j,), inner)


def test_a_quantifier_is_repeated_on_each_conjunct():
    both = ForAll((i,), (i >= 1,), sc.all_of(a[i] > 0, sc.all_of(a[i] < 1, p > 0)))
    assert conjuncts(both) == tuple(ForAll((i,), (i >= 1,), part) for part in (a[i] > 0, a[i] < 1, p > 0))
