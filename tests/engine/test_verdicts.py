"""How the judges' findings make a verdict. The judges are scripted, so that they can disagree, crash and hang."""

import pickle
import time
from types import SimpleNamespace

import pytest

from sgdcheck import chain, claim, erratum, family, indices, reals, sizes, vectors
from sgdcheck.engine.judging import evidence
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Page, Run, Status
from sgdcheck.fixes import suggestions
from sgdcheck.frontends.api import check
from sgdcheck.numerics.exact.evidence import Counterexample, Enumeration
from sgdcheck.numerics.montecarlo.judge import Simulation
from sgdcheck.runtime.deadline import Deadline, OutOfTime

a, b = reals("a b")

HELD = Enumeration(instances=25, witness=True)
FAILED = Enumeration(instances=3, witness=True, counterexample=Counterexample({"a": "1"}, "1", "2"))
NO_WITNESS = Enumeration(reason="nothing met the assumptions")
NOT_FINITE = Enumeration(witness=True, applies=False, reason="it is about a limit")
PROOF = SimpleNamespace(proved=True, cites=(), lemmas=(), is_citation=False, theorem=None, residual=None, reason=None)
NO_PROOF = SimpleNamespace(
    proved=False, cites=(), lemmas=(), is_citation=False, theorem=None, residual=a - b, reason="it is stuck"
)
CONSISTENT, CONTRADICTED = Simulation("consistent"), Simulation("contradicted")


def crash(*arguments, **keywords):
    raise ZeroDivisionError("planted")


def hang(*arguments, **keywords):
    while True:
        try:
            time.sleep(60)
        except Exception:
            continue


@pytest.fixture
def script(monkeypatch):
    def script(exact=HELD, attempt=PROOF, sampled=CONSISTENT, fix=None):
        answers = {
            (evidence.enumeration, "examine"): exact,
            (evidence.prover, "prove"): attempt,
            (evidence.montecarlo, "simulate"): sampled,
            (suggestions, "suggest"): fix,
        }
        for (module, name), answer in answers.items():
            monkeypatch.setattr(module, name, answer if callable(answer) else lambda *_, answer=answer, **__: answer)

    return script


def status(*results, **options):
    page = Page(file="claims.py", kind="module", title="", results=results)
    return Run(pages=(page,), options=Options(**options)).status


@pytest.mark.parametrize(
    ("exact", "attempt", "sampled", "verdict", "expected"),
    [
        (HELD, PROOF, CONSISTENT, "proved", Status.OK),
        (HELD, PROOF, Simulation("inconclusive"), "proved", Status.OK),
        (NOT_FINITE, PROOF, Simulation("not applicable"), "proved", Status.OK),
        (HELD, NO_PROOF, CONSISTENT, "tested", Status.OK),
        (FAILED, NO_PROOF, CONSISTENT, "refuted", Status.FAULT_FOUND),
        (NO_WITNESS, PROOF, CONSISTENT, "unchecked", Status.BAD_INPUT),
        (NO_WITNESS, NO_PROOF, CONSISTENT, "unchecked", Status.BAD_INPUT),
        (NOT_FINITE, NO_PROOF, CONSISTENT, "unchecked", Status.BAD_INPUT),
        (FAILED, PROOF, CONSISTENT, "refuted", Status.CONFLICT),
        (HELD, PROOF, CONTRADICTED, "unchecked", Status.CONFLICT),
    ],
)
def test_the_verdict_follows_the_evidence(script, exact, attempt, sampled, verdict, expected):
    script(exact, attempt, sampled)
    result = check(a <= b)
    assert (result.verdict, status(result)) == (verdict, expected)
    assert bool(result) == (verdict == "proved")
    assert result.reason or verdict in ("proved", "refuted")


def test_monte_carlo_alone_raises_an_alarm_and_refutes_nothing(script):
    script(HELD, NO_PROOF, CONTRADICTED)
    result = check(a <= b)
    assert (result.verdict, result.alarm, result.conflict) == ("unchecked", True, False)
    assert "Monte Carlo alarm" in repr(result)


def test_a_conflict_outranks_a_recorded_erratum(script):
    script(FAILED, PROOF)
    result = check(erratum("slip", a <= b, remark="known"))
    assert status(result) == Status.CONFLICT
    assert "bug in sgdcheck" in result.reason


def test_an_unproved_statement_gets_a_deeper_search(script):
    script(lambda statement, seed, effort: FAILED if effort == "deep" else HELD, NO_PROOF)
    assert check(a <= b).verdict == "refuted"


def test_a_proof_without_a_witness_gets_a_deeper_search(script):
    script(lambda statement, seed, effort: HELD if effort == "deep" else NO_WITNESS)
    assert check(a <= b).verdict == "proved"


def test_a_refuted_statement_gets_only_the_cheap_proof_attempt(script):
    asked = []
    script(FAILED, lambda statement, thorough, *others: asked.append(thorough) or NO_PROOF)
    assert check(a <= b).residual is not None
    assert asked == [False]


@pytest.mark.parametrize(
    ("judges", "verdict"),
    [
        ({"exact": crash}, "unchecked"),
        ({"attempt": crash}, "tested"),
        ({"sampled": crash}, "proved"),
        ({"exact": FAILED, "attempt": crash}, "refuted"),
        ({"exact": FAILED, "attempt": NO_PROOF, "fix": crash}, "refuted"),
    ],
)
def test_a_crash_is_reported_and_the_other_judges_are_heard(script, judges, verdict):
    script(**judges)
    result = check(a <= b)
    assert result.verdict == verdict
    assert "ZeroDivisionError" in result.errors[0]
    assert "planted" in repr(result)


@pytest.mark.parametrize(
    ("judges", "verdict"),
    [
        ({"exact": hang}, "unchecked"),
        ({"attempt": hang}, "unchecked"),
        ({"sampled": hang}, "unchecked"),
        ({"exact": FAILED, "attempt": hang}, "refuted"),
    ],
)
def test_a_judge_that_hangs_is_stopped(script, monkeypatch, judges, verdict):
    script(**judges)
    monkeypatch.setattr(evidence.domain, "out_of_range", lambda statement: None)
    monkeypatch.setattr(evidence.domain, "open_conditions", lambda statement: ())
    result = check(a <= b, timeout=0.5)
    assert result.verdict == verdict
    assert "time ran out" in result.errors[0]


def test_a_prover_that_hangs_leaves_time_to_find_a_counterexample(script):
    script(exact=lambda statement, seed, effort: FAILED if effort == "deep" else HELD, attempt=hang)
    assert check(a <= b, timeout=2).verdict == "refuted"


def test_an_alarm_that_a_finaliser_swallows_rings_again(recwarn):
    class Slow:
        def __del__(self):
            time.sleep(60)

    with pytest.raises(OutOfTime):
        Deadline(0.05).call(lambda: hang(bool(Slow())))
    assert not recwarn


def test_strict_wants_every_statement_proved_but_errata(script):
    script(HELD, NO_PROOF)
    tested = check(a <= b)
    script(FAILED, NO_PROOF)
    recorded = check(erratum("slip", a <= b, remark="known"))
    assert status(tested, strict=True) == Status.FAULT_FOUND
    assert status(recorded, strict=True) == Status.OK


def test_a_chain_is_judged_end_to_end_and_link_by_link():
    result = check(chain((a + b) ** 2).equals(a**2 + b**2).equals(a**2 + 2 * a * b + b**2))
    assert [result.verdict, *(link.verdict for link in result.links)] == ["proved", "refuted", "refuted"]
    assert not result
    assert pickle.loads(pickle.dumps(result)) == result


def test_an_erratum_stands_while_any_link_is_false():
    wrong = check(erratum("detour", chain(a).equals(2 * a).equals(a), remark="known"))
    right = check(erratum("mended", chain(a).equals(a + 0).equals(a), remark="known"))
    assert status(wrong, *wrong.links) == Status.OK
    assert status(right, *right.links) == Status.FAULT_FOUND


def test_contradictory_assumptions_prove_nothing():
    result = check(b <= 0, assuming=[a >= 2, a <= 1])
    assert result.verdict == "unchecked"
    assert "assumptions" in result.reason


def test_an_ill_formed_statement_names_the_subterm_its_shapes_and_its_line():
    u, v = vectors("u v", sizes("d"))
    product = u * v
    result = check((product + 1).equals(0))
    assert result.verdict == "ill-formed"
    assert "a vector(d) cannot be multiplied by a vector(d)" in result.reason
    assert result.reason.startswith(result.subterm.text)
    assert f"test_verdicts.py:{result.line - 1})" in result.reason


def test_indices_must_be_bound_and_in_range():
    N, i = sizes("N"), indices("i")
    x = family("x", N)
    assert check(x[i] ** 2 >= 0).verdict == "ill-formed"
    assert check(x[i] ** 2 >= 0, for_all=i).verdict == "proved"
    assert check(x[N + 1] ** 2 >= 0).verdict == "ill-formed"


def test_a_claim_takes_no_more_assumptions():
    with pytest.raises(TypeError, match="its own assumptions"):
        check(claim("bound", a <= b), assuming=a <= 0)


def test_a_result_displays_in_jupyter_with_its_counterexample():
    shown = check(a**2 >= a)._repr_markdown_()
    assert "refuted" in shown.lower()
    assert "$" in shown
