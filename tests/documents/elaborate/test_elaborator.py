"""Elaboration is a pure function of a display and a scope."""

from sgdcheck.documents.declarations.grammar import origin_of, read_line
from sgdcheck.documents.elaborate.elaborator import Scope, elaborate, faults
from sgdcheck.documents.sources import Place, Text
from sgdcheck.documents.syntax.lexer import lex_display
from sgdcheck.documents.syntax.tokens import Undeclared
from sgdcheck.language.printing import text


def typed(string):
    return Text(string, tuple(Place(1, column + 1) for column in range(len(string))), Place(1, 1))


def scope_of(*lines):
    declarations = []
    for line in map(typed, lines):
        declarations += read_line(line, Scope.of(declarations), origin_of(line, "stated"))
    return Scope.of(declarations)


def run(formula, scope, **options):
    return elaborate(lex_display(typed(formula)), scope, **options)


def test_a_definition_is_in_the_new_scope_alone():
    before = scope_of("let a: real", "assume a > 0")
    _, after = run("b = 2a", before)
    assert [line.origin.text for line in after.declarations] == ["let a: real", "assume a > 0", "define b=2a"]
    assert len(before.declarations) == 2
    assert isinstance(run("b > 0", before)[0].links[0].outcome, Undeclared)
    assert text(run("b > 0", Scope.of(after.declarations))[0].links[0].outcome) == "b > 0"


def test_a_convention_travels_in_the_new_scope():
    before = scope_of("draw g_t: real given the past for t = 0..")
    now, following = r"E[g_t \mid \mathcal{F}_t] = 0", r"E[g_{t+1} \mid \mathcal{F}_t] = 0"
    alone = run(following, scope_of("draw g_t: real given the past for t = 0.."))[0].links[0].outcome
    _, after = run(now, before)
    assert run(following, before)[0].links[0].outcome is alone
    assert run(following, after)[0].links[0].outcome is not alone


def test_an_equation_need_not_define():
    formula, after = run("b = 2a", scope_of("let a: real"), defines=False)
    assert isinstance(formula.links[0].outcome, Undeclared) and len(after.declarations) == 1


def test_a_sign_that_is_no_claim_gives_no_link():
    formula, _ = run("a = 2a < 3", scope_of("let a: real"), not_claims={2})
    assert [link.sign.text for link in formula.links] == ["<"]
    assert 2 in [token.offset for token in formula.tokens]


def test_an_assumption_with_no_meaning_is_data():
    scope = scope_of("let a, c: real", "assume a > q")
    ((assumption, stop),) = faults(scope).items()
    assert (assumption.origin.text, stop.problem) == ("assume a > q", "`q` is not declared")
    assert [list(link.doubts) for link in run("a > 0; c > 0", scope)[0].links] == [[assumption], []]


def test_an_item_says_what_it_rests_on(items):
    lines = "let N: integer\nlet c: real\nlet a_i: real for i = 1..N\ndefine m = a_1\nassume m > 0\ngiven m < 9"
    (item,) = items(lines, r"m a_i > a_j, \quad i \ne j, \quad i > 2")
    assert tuple(item.hypotheses) == item.statement.assumptions
    assert [(fact.text, fact.basis) for fact in item.hypotheses.values()] == [
        ("assume m > 0", "written"),
        (r"given i\ne j", "stated"),
        ("given i>2", "stated"),
        ("given m < 9", "written"),
    ]
    assert [fact.place.line for fact in item.reading] == [2, 4, 5]
