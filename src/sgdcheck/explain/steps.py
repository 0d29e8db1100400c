"""A proof as lines that a person can follow."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sgdcheck.kernel.interface import (
    ONE,
    Checker,
    Coefficient,
    Combination,
    Entailed,
    Given,
    Goal,
    Poly,
    Proof,
    Square,
    Step,
    Theorem,
    Total,
    Unsupported,
    apply_rule,
    parts_of,
)
from sgdcheck.language.claims import Statement
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import SquaredNorm
from sgdcheck.language.operators import Expectation, Trace
from sgdcheck.language.terms import SCALAR, Term
from sgdcheck.prover.names import LemmaNames
from sgdcheck.prover.readback import TermWriter, read_back, times


class ProofLine(NamedTuple):
    depth: int
    text: str
    formula: Node | None = None


def proof_lines(statement: Statement, theorem: Theorem) -> tuple[ProofLine, ...]:
    return tuple(explain(theorem.goal, theorem.proof, LemmaNames(statement)))


def explain(goal: Goal, proof: Proof, names: LemmaNames, depth: int = 0) -> Iterator[ProofLine]:
    if proof.rule == "certificate":
        yield from _certificate(goal, proof, depth)
        return
    parts = list(zip(apply_rule(goal, proof.rule, *proof.arguments), proof.premises, strict=True))
    lines, shown = _headings(goal, proof, [subgoal for subgoal, _ in parts], names)
    for position, (subgoal, premise) in enumerate(parts):
        if position in lines:
            yield ProofLine(depth, *lines[position])
        if position in shown:
            yield from explain(subgoal, premise, names, depth + shown[position])
    if not parts:
        yield ProofLine(depth, "This is assumed." if proof.rule == "assumption" else "This case cannot occur.")


def _headings(
    goal: Goal, proof: Proof, goals: list[Goal], names: LemmaNames
) -> tuple[dict[int, tuple[str, Node | None]], dict[int, int]]:
    """The line that goes before some subgoals, and how far to indent those whose proofs are worth showing."""
    last, arguments = len(goals) - 1, proof.arguments
    added = goals[-1].hypotheses[-1] if goals and goals[-1].hypotheses else None
    match proof.rule:
        case "have":
            inner = [each for each in proof.premises[-2].walk() if each.rule != "introduce"][0]
            if inner.rule == "lemma" and inner.premises[-1].rule == "assumption":
                return {last: (f"By {names.of(inner.arguments[0].goal) or 'an earlier line'}:", arguments[0])}, {
                    last: 0
                }
            return {last - 1: ("First show:", arguments[0])}, {last - 1: 1, last: 0}
        case "lemma":
            return {last: (f"By {names.of(arguments[0].goal) or 'an earlier line'}:", added)}, {last: 0}
        case "cite":
            return {last: (f"By the cited theorem ({arguments[0]}), whose hypotheses hold:", added)}, {last: 0}
        case "cases":
            return {n: ("Case:", goals[n].hypotheses[-1]) for n in (last - 1, last)}, {last - 1: 1, last: 1}
        case "induction":
            base, step = arguments[0].equals(arguments[1]), goals[last].conclusion
            return {1: ("By induction, from", base), last: ("The step:", step)}, {1: 1, last: 1}
        case "limit":
            lines = {last - 1: ("For all large n:", goals[last - 1].conclusion), last: ("So in the limit:", added)}
            return dict(lines), {last - 1: 1, last: 0}
        case "quadratic_form":
            return {last: ("The difference is symmetric. For any vector, show:", goals[last].conclusion)}, {last: 0}
        case "rewrite":
            return {last: ("Substitute:", arguments[0].equals(arguments[1]))}, {last: 0}
        case "no_distance":
            return {0: ("It is enough to show:", goals[0].conclusion)}, {0: 0}
        case "split":
            return {n: ("Show:", each.conclusion) for n, each in enumerate(goals)}, dict.fromkeys(range(last + 1), 1)
    return {}, {last: 0}


def _certificate(goal: Goal, proof: Proof, depth: int) -> Iterator[ProofLine]:
    certificate = proof.arguments[0]
    checker, step = goal.checker(certificate.frontier), certificate.step
    terms = step.terms if isinstance(step, Combination) else ()
    positive = [(coefficient, part) for coefficient, part in terms if checker.value(part).sign != "="]
    used = [each for each in parts_of(step) if isinstance(each, Given)]
    if positive:
        yield ProofLine(depth, "The larger side minus the smaller is the sum of these nonnegative terms:")
        for coefficient, part in positive:
            yield ProofLine(depth + 1, _reason(checker, part), _summand(goal, checker, coefficient, part))
        used = [each for each in used if not checker.setting.facts[each.number].cites]
    elif isinstance(step, Entailed):
        yield ProofLine(depth, "In normal form, it follows by the arithmetic of real numbers (z3).")
    else:
        yield ProofLine(depth, "Both sides have the same normal form" + (", given:" if used else "."))
    for origin in dict.fromkeys(checker.setting.facts[each.number].origin for each in used):
        yield ProofLine(depth + 1, "Using:", origin)


def _reason(checker: Checker, step: Step) -> str:
    facts = [checker.setting.facts[each.number] for each in parts_of(step) if isinstance(each, Given)]
    reasons = dict.fromkeys(fact.cites or "a hypothesis below" for fact in facts)
    return f"from {' and '.join(reasons)}:" if reasons else "a square:"


def _summand(goal: Goal, checker: Checker, coefficient: Coefficient, step: Step) -> Node | None:
    nf = checker.nf
    term = as_square(goal, checker, step) or read_back(nf, checker.value(step).poly, SCALAR, goal.parts)
    scale = read_back(nf, Poly([((), coefficient)]), SCALAR, goal.parts)
    if term is None or scale is None:
        return None
    return (term if coefficient == ONE else scale * term) >= 0


def as_square(goal: Goal, checker: Checker, step: Step) -> Term | None:
    """A sum of squares left as one, where that can be written and is right."""
    if not (isinstance(step, Total) and isinstance(step.step, Square) and len(step.step.metrics) <= 1):
        return None
    nf, word, metrics = checker.nf, step.step.word, step.step.metrics
    writer = TermWriter(nf, goal.parts)
    coordinates = {at.single for m in word.terms for part in m for atom in part.atoms for at in atom.coordinates}
    axes = [own for own, _ in metrics] + [v for v in step.variables if v in coordinates and v.size]
    try:
        base = writer.poly(word, axes)
        body = base**2 if not axes else SquaredNorm(base)
        for own, metric in metrics:
            matrix = checker.value(metric).poly
            weight = writer.poly(matrix, sorted((v for v in matrix.free if v.size == own.size), reverse=True))
            body = SquaredNorm(base, weight) if len(axes) == 1 else Trace(times(base.T, weight * base))
        for variable in [v for v in step.variables if v not in axes and not v.is_world]:
            body = writer.summed(variable, body, [], frozenset(), [])
        body = Expectation(body) if body.is_random and any(v.is_world for v in step.variables) else body
        return body if not body.fault and nf.lower(body) == checker.value(step).poly else None
    except Unsupported:
        return None
