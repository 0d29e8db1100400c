"""The judges look only where a statement is defined. Their verdict stands if its author meant no more than that."""

from __future__ import annotations

from dataclasses import replace

from sgdcheck.engine.judging import undefined
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.judging.verdict import Judgement, where_defined
from sgdcheck.engine.options import Options
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import Decision, Evidence, Question
from sgdcheck.engine.tasks import ill_formed
from sgdcheck.prover.domain import conditions as domain
from sgdcheck.prover.domain import narrowing

DIVERGES = "it gives a value to a limit that does not exist"


def as_stated(question: Question, judgement: Judgement, options: Options, panel: Panel) -> Judgement:
    if judgement.decision.verdict not in ("proved", "tested"):
        return judgement
    revised = panel.ask("the check of conditions", lambda: _revised(question, judgement, options, panel))
    return revised or judgement._replace(decision=Decision(verdict="unchecked", reason=panel.failures))


def _revised(question: Question, judgement: Judgement, options: Options, panel: Panel) -> Judgement:
    statement, evidence, decision = judgement
    if not domain.open_conditions(statement):
        return judgement
    if diverging := undefined.divergence(statement, options.seed):
        return Judgement(statement, Evidence(enumeration=diverging), Decision(verdict="refuted", reason=DIVERGES))
    if not question.in_document:  # a claim in Python may rest on any condition that leaves it something to say
        return Judgement(statement, evidence, _narrowed(decision, narrowing.forced(statement)))

    classified = narrowing.classify(statement)
    conditions = tuple(map(formula, classified.conditions))
    if fault := undefined.term_out_of_range(statement, classified, options.seed):
        return Judgement(statement, Evidence(conditions=conditions), ill_formed(question, fault))
    if decision.verdict == "proved" and (plainer := narrowing.without_narrowing_assumptions(statement, classified)):
        again = where_defined(question, plainer, options, panel)
        if again.decision.verdict == "proved" and not narrowing.classify(plainer).narrowing:
            return again
    return Judgement(statement, replace(evidence, conditions=conditions), _narrowed(decision, classified))


def _narrowed(decision: Decision, classified: narrowing.Classified) -> Decision:
    """A condition that removes more than exceptional points is a hypothesis that the author did not state."""
    if not classified.narrowing:
        return decision
    needs = tuple(map(formula, classified.narrowing))
    only_if = f"it is defined only if {' and '.join(hypothesis.text for hypothesis in needs)}"
    if classified.consequence is not None:
        reason = f"{only_if}, which with the assumptions forces {classified.consequence}. Assume that if it is meant."
    else:
        reason = f"{only_if}, which was not shown to follow from the assumptions. Assume it."
    return Decision(verdict="unchecked", reason=reason, needs=needs if decision.verdict == "proved" else ())
