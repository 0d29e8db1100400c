"""What a proof uses: enough for the kernel, and in ordinary cases no more."""

from dataclasses import replace

import pytest

import sgdcheck as sc
from sgdcheck import E, claim, norm, reals
from sgdcheck.language.claims import Statement
from sgdcheck.prover import dependencies
from sgdcheck.prover.prove import prove
from support.kernel_kit import H, X, d, t, u, v

p, q, eta, L = reals("p q eta L")
f = sc.function("f", d)
x = sc.recursion("x", t, p, lambda x: q * x[t - 1])
CONVEX, SMOOTH, SMALL_STEP = sc.convex(f), sc.smooth(f, L), eta <= 1 / L
UNRELATED = (CONVEX, SMOOTH, SMALL_STEP, eta > 0, norm(u) ** 2 <= 1, norm(v) ** 2 <= p, u.T * v >= 0, f(u) <= f(v))
DESCENT = f(u - eta * f.gradient(u)) <= f(u) - eta / 2 * norm(f.gradient(u)) ** 2

CASES = {
    "algebra": (norm(u + v) ** 2 <= 2 * norm(u) ** 2 + 2 * norm(v) ** 2, (), (*UNRELATED, p < 3, L > 1)),
    "descent": (DESCENT, (SMOOTH, SMALL_STEP, eta > 0), (CONVEX, norm(u) ** 2 <= 1, p > 0)),
    "convexity": (f(v) >= f(u) + f.gradient(u).T * (v - u), (CONVEX,), UNRELATED[1:]),
    "assumed": (p <= q, (p <= q,), (q <= 1,)),
    "a sign that only z3 sees": (p * norm(u) ** 2 >= 0, (p >= q, q >= 0), (q <= 5, eta > 0)),
    "a sign that only the normal form sees": (abs(p).equals(p), (p > 0,), (q > 0,)),
    "a condition of an assumption": ((L**2) > 0, (SMALL_STEP,), (p > 0,)),
    "a contradiction": (p >= 7, (q > 1, q < 0), (eta > 0,)),
    "random": (E((X - p) ** 2) <= q - p**2, (E(X).equals(p), E(X**2) <= q), (E(X**4) <= L, eta > 0)),
    "a new vector avoids a forgotten name": (p * H * H >= 0, (p >= 0,), (norm(u) ** 2 <= 1,)),
    "induction": (x[t] <= p, (p >= 0, q >= 0, q <= 1), (eta * t >= -1, eta > 0)),
    "substitution": (p * q >= 0, (t.equals(0), p >= t, q >= 0), (eta >= t,)),
}


@pytest.mark.parametrize(("conclusion", "needed", "idle"), CASES.values(), ids=CASES)
def test_a_proof_uses_only_what_it_needs(conclusion, needed, idle):
    assert prove(Statement(conclusion, (*idle, *needed))).uses == needed
    assert prove(Statement(conclusion, needed)).proved


def test_a_lemma_counts_with_the_assumptions_that_it_needs_itself():
    standing = (q > 1, p > 0, eta > 0)
    bound = claim("bound", x[t] >= p, assuming=standing)
    idle = claim("idle", eta**3 > 0, assuming=standing)
    statement = claim("user", x[t] + 1 > p, assuming=standing, by=[idle, bound]).statement
    attempt = prove(statement)
    assert attempt.lemmas == ("idle", "bound")
    assert attempt.uses == (q > 1, p > 0, "bound")


def test_a_statement_with_no_proof_uses_nothing():
    assert prove(Statement(p >= 1, (p >= 0,))).uses == ()


def test_a_mistake_in_trimming_is_caught_by_the_kernel_and_reports_everything(monkeypatch):
    monkeypatch.setattr(dependencies._Trimmer, "trim", lambda _, goal, proof: (replace(goal, hypotheses=()), proof))
    assumptions = (p >= 2, q >= 5)
    assert prove(Statement(p**3 >= 8, assumptions)).uses == assumptions


def test_the_json_names_the_assumptions_that_were_used(write, command):
    write("claims_uses.py", 'claim("cube", a**3 >= 0, assuming=[b > 0, a >= 0])')
    result = command("check", "claims_uses.py", "--json").results["cube"]
    assert result["uses"] == result["assumptions"][1:] and len(result["uses"]) == 1
