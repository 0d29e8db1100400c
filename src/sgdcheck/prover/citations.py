"""Telling a proof from a citation: a statement that is just a classical theorem, at some values."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sgdcheck.kernel.interface import (
    EXCHANGE,
    Entailed,
    Given,
    Goal,
    Product,
    Proof,
    Square,
    Step,
    Theorem,
    Total,
    Unsupported,
    apply_rule,
    lower_proposition,
    parts_of,
)
from sgdcheck.language.operators import Sum
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import Relation
from sgdcheck.language.traversal import find


def is_citation(theorem: Theorem) -> bool:
    return bool(theorem.cites) and _restates(theorem.goal, theorem.proof, ())


def _restates(goal: Goal, proof: Proof, cited: tuple[object, ...]) -> bool:
    """`cited` has the hypotheses that a theorem gave on the way here."""
    if proof.rule == "certificate":
        return _is_one_fact(goal, proof, cited)
    if proof.rule == "assumption":
        return goal.conclusion in cited
    subgoals = apply_rule(goal, proof.rule, *proof.arguments)
    if proof.rule == "split":
        return all(_restates(part, premise, cited) for part, premise in zip(subgoals, proof.premises, strict=True))
    if proof.rule in ("introduce", "quadratic_form", "forget"):
        return _restates(subgoals[-1], proof.premises[-1], cited)
    if proof.rule == "have":
        is_theorem = _restates(subgoals[-2], proof.premises[-2], cited)
    else:
        is_theorem = proof.rule == "cite" or (proof.rule == "lemma" and is_citation(proof.arguments[0]))
        is_theorem = is_theorem and all(map(_is_at_hand, proof.premises[:-1]))
    if not is_theorem:
        return False
    new = tuple(hypothesis for hypothesis in subgoals[-1].hypotheses if hypothesis not in goal.hypotheses)
    return _restates(subgoals[-1], proof.premises[-1], cited + new)


def _is_at_hand(premise: Proof) -> bool:
    """Whether a theorem's premise is assumed, or is so but for its spelling. To prove one is to prove something."""
    if premise.rule == "certificate":
        steps = list(parts_of(premise.arguments[0].step))
        is_plain = not any(map(_does_work, steps))
        return is_plain and len({step.number for step in steps if isinstance(step, Given)}) <= 1
    return premise.rule in ("assumption", "introduce", "split") and all(map(_is_at_hand, premise.premises))


def _does_work(step: Step) -> bool:
    """Jensen's inequality is a sum of tangents, and so is more than a citation."""
    return isinstance(step, Square | Product) or (isinstance(step, Total) and bool(step.variables))


def _is_one_fact(goal: Goal, proof: Proof, cited: tuple[object, ...]) -> bool:
    certificate = proof.arguments[0]
    checker, steps = goal.checker(certificate.frontier), list(parts_of(certificate.step))
    if any(map(_does_work, steps)):
        return False
    facts = [checker.setting.facts[step.number] for step in steps if isinstance(step, Given)]
    if facts:
        return len(facts) == 1 and (facts[0].cites is not None or facts[0].origin in cited)
    if any(isinstance(step, Entailed) for step in steps):
        with suppress(Unsupported):
            gap = lower_proposition(checker.nf, goal.conclusion).poly
            theorems = [fact.poly for fact in checker.setting.facts if fact.cites]  # z3 is told that mu <= L
            return gap in theorems or any(
                gap == lower_proposition(checker.nf, bound).poly for bound in _theorems_of_calls(goal)
            )
    return EXCHANGE in checker.cites(certificate.step, goal.conclusion) and not find(Sum, goal.conclusion)


def _theorems_of_calls(goal: Goal) -> Iterator[Relation]:
    """The bounds that z3 is given for each call, where they do more than say what the function means."""
    for call in find(Call, goal.conclusion):
        if call.primitive.theorem is not None:
            yield from (fact for fact in call.facts if isinstance(fact, Relation) and fact.operator != "=")
