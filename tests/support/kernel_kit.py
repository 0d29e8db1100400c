"""The symbols that the kernel's tests share, and short ways to ask the kernel a question."""

import pytest

import sgdcheck as sc
from sgdcheck.kernel.logic.certificates import Certificate, Combination, Given, Refused
from sgdcheck.kernel.logic.proofs import Goal, Proof, apply_rule, verify
from sgdcheck.kernel.normal_form.forms import row
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import declared_facts
from sgdcheck.language.terms import as_term
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.prover.lemmas import goal_of

N, M, d, T, m, n = sc.integers("N M d T m n")
i, j, k, s, t = sc.indices("i j k s t")
p, q, r = sc.reals("p q r")
u, v = sc.vectors("u v", d)
A, B = sc.matrices("A B", d, d)
H, G = sc.symmetric("H G", d)
I = sc.identity(d)
a, c, W = sc.family("a", N), sc.family("c", N), sc.family("W", [N, N])
e = sc.family("e", sc.span(t, 0))
f = sc.function("f", d)

X, Y = sc.draw("X"), sc.draw("Y")
x = sc.draw("x", over=sc.span(t, 1))
S = sc.subset("S", N, M)
J = sc.random_index("J", N)
b = sc.bernoulli("b", p)
walk = sc.recursion("w", t, 0, lambda w: w[t - 1] + x[t])


def by(step):
    return Proof("certificate", (Certificate(step),))


ALGEBRA = by(Combination(()))
"""The two sides have the same normal form."""

ASSUMED = Proof("assumption")


def goal(conclusion, *hypotheses):
    """With what a statement takes for granted: its declarations, and that it is defined."""
    return goal_of(Statement(conclusion, hypotheses))


def accepts(wanted, proof):
    try:
        verify(wanted, proof)
    except Refused:
        return False
    return True


def by_algebra(conclusion, *hypotheses):
    return accepts(goal(conclusion, *hypotheses), ALGEBRA)


def is_refuted(conclusion, *hypotheses):
    """By exact enumeration. A near miss that happened to be true would test nothing."""
    statement = Statement(conclusion, hypotheses)
    return any(examine(statement, effort=effort, shrink=False).counterexample for effort in ("quick", "deep"))


def left_by(rule, conclusion, hypotheses=(), *arguments):
    """The goals that a rule leaves."""
    return apply_rule(Goal(tuple(hypotheses), conclusion), rule, *arguments)


class Bench:
    """Some hypotheses, and the means to write steps from them. The terms in `about` are declared too."""

    def __init__(self, *hypotheses, about=()):
        mentioned = [term.equals(term) for term in (u, a[1], X, Y, x, *about)]
        self.goal = Goal(hypotheses, hypotheses[0] if hypotheses else mentioned[0]).assuming(*mentioned)
        self.goal = self.goal.assuming(*declared_facts(*self.goal.parts))
        self.checker = self.goal.checker()
        self.nf = self.checker.nf
        self.row = row(self.nf.size(d))

    def form(self, term, *bound):
        return self.nf.lower(as_term(term), frozenset(bound))

    def coefficient(self, term):
        return self.form(term).coefficient

    def draw(self, term):
        return self.nf.draw(term, frozenset()).single

    def given(self, position=0, values=()):
        origins = [fact.origin for fact in self.checker.setting.facts]
        return Given(origins.index(self.goal.hypotheses[position]), tuple(dict(values).items()))

    def shows(self, step, conclusion):
        return accepts(self.goal.showing(conclusion), by(step))

    def refuses(self, step, why):
        with pytest.raises(Refused, match=why):
            self.checker.value(step)
