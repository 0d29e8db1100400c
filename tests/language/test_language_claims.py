"""Claims and chains: what they state, and what is wrong with those that have no meaning."""

import pytest

import sgdcheck as sc
from sgdcheck.language.claims import REGISTRY, Have, Use
from sgdcheck.language.propositions import All

N = sc.sizes("N")
i = sc.indices("i")
p, q, r = sc.reals("p q r")
a = sc.family("a", N)


def stated(source):
    """The claims that a module makes. Those made here would otherwise be collected as tests."""
    module = {name: getattr(sc, name) for name in ("claim", "erratum", "chain", "total", "all_of")}
    module |= {"N": N, "i": i, "p": p, "q": q, "r": r, "a": a, "sc": sc, "__name__": "claims_example"}
    exec(compile(source, "claims_example.py", "exec"), module)
    return module[REGISTRY]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("equals", "equals", p.equals(r)),
        ("equals", "at_most", p <= r),
        ("at_most", "less_than", p < r),
        ("greater_than", "at_least", p > r),
        ("at_least", "equals", p >= r),
        ("at_most", "at_least", All((p <= q, q >= r))),
        ("less_than", "greater_than", All((p < q, q > r))),
    ],
    ids=str,
)
def test_a_chain_states_its_first_member_against_its_last(first, second, whole):
    (made,) = stated(f"claim('c', chain(p).{first}(q).{second}(r))")
    assert made.statement.conclusion is whole


def test_each_link_has_its_id_line_and_assumptions():
    (made,) = stated(
        "start = chain(p).equals(q, why='given')\nclaim('c', start.at_most(r), assuming=all_of(p > 0, q > 0))"
    )
    assert [(each.name, each.conclusion) for each in made.link_statements] == [("c#1", p.equals(q)), ("c#2", q <= r)]
    assert {each.assumptions for each in (made.statement, *made.link_statements)} == {(p > 0, q > 0)}
    assert [(link.place[:2], link.why) for link in made.links] == [
        (("claims_example.py", 1), "given"),
        (("claims_example.py", 2), ""),
    ]


def test_a_single_link_has_the_claims_id():
    (made,) = stated("claim('c', chain(p).equals(q))")
    assert [each.name for each in (made.statement, *made.link_statements)] == ["c", "c"]


def test_a_claim_made_by_a_function_belongs_to_the_running_module():
    made = stated("def both(x):\n    claim(f'{x}', x > 0)\n    erratum(f'not {x}', x < 0, remark='')\nboth(p)")
    assert [(each.id, each.is_erratum) for each in made] == [("p", False), ("not p", True)]


def test_claims_and_propositions_become_hints():
    lemma, made = stated("lemma = claim('l', p > 0)\nclaim('c', q > 0, by=[lemma, [r > 0, lemma.at({p: 2})]])")
    first, second, third = made.hints
    assert (first, second) == (Use(lemma.statement), Have(r > 0))
    assert [(old, new.value) for old, new in third.replacements] == [(p, 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a[i] > 0", "the index i is unbound"),
        ("p > 0, assuming=a[i] > 0", "the index i is unbound"),
        ("total(a[i], i, 1, N) > a[i]", "the index i is unbound"),
        ("p > sc.integers('p')", "two different declarations"),
        ("p > 0, assuming=sc.vectors('u', N) > 0", "there is no order"),
    ],
)
def test_a_claim_with_no_meaning_names_the_users_line(arguments, message):
    (made,) = stated(f"\nclaim('c', {arguments})")
    fault = made.fault_in(made.statement)
    assert message in fault.message
    assert fault.place[:2] == ("claims_example.py", 2)


def test_an_index_may_be_left_free():
    (made,) = stated("claim('c', a[i] > 0, for_all=i)")
    assert made.fault_in(made.statement) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("p == q", "not a == b"),
        ("p > 0, assuming=[p == q]", "not a == b"),
        ("p + q", "not a statement"),
        ("chain(p)", "no link"),
    ],
)
def test_what_is_no_statement_is_refused(arguments, message):
    with pytest.raises(TypeError, match=message):
        stated(f"claim('c', {arguments})")


def test_a_block_gives_its_claims_what_they_share_and_they_add_their_own():
    a, b = sc.reals("a b")
    t, k = sc.indices("t k")
    note = sc.block("note", source="§2", assuming=a > 0, for_all=t)
    both = note.given(b > 0)

    made = both.claim("power", "A power", a**t * b**k > 0, assuming=a < 1, for_all=k, line=7)
    assert (made.id, made.title, made.source) == ("note.power", "A power", "§2, line 7")
    assert (made.assumptions, made.free_indices) == ((a > 0, b > 0, a < 1), (t, k))
    assert made.place.file == __file__

    assert note.claim("sum", "", a + b > b, line="7 and 8").source == "§2, lines 7 and 8"
    assert note.lemma("sum", "", a + b > b, used_in="line 9").source == "used in line 9"
    slip = note.erratum("slip", "", a < 0, remark="The sign.", source="§3")
    assert (slip.is_erratum, slip.source, slip.assumptions) == (True, "§3", (a > 0,))
    unbound = note.claim("unbound", "", a**k > 0)
    assert "unbound" in unbound.fault_in(unbound.statement).message
