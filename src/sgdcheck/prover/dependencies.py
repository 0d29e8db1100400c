"""What a proof really used.

The search has every hypothesis at hand and adds every lemma that it can, so a proof carries much that it does not
need. This goes through the proof from its leaves, replays each certificate with fewer hypotheses, and leaves out the
steps whose results nothing needs. The kernel then verifies what is left, so a mistake here can only report too much.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

from sgdcheck.kernel.interface import (
    Certificate,
    Fact,
    Given,
    Goal,
    Proof,
    Refused,
    Step,
    Theorem,
    Unsupported,
    apply_rule,
    dump_proof,
    instance,
    is_assumed,
    may_bear_on,
    parts_of,
    verify,
)
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import declared_facts
from sgdcheck.language.propositions import Converges, Invertible, InvertibleOperator, conjuncts
from sgdcheck.language.tables import to_json
from sgdcheck.language.terms import Proposition
from sgdcheck.language.traversal import substitute
from sgdcheck.prover.lemmas import goal_of
from sgdcheck.prover.names import LemmaNames
from sgdcheck.prover.recall import recalled_data

T = TypeVar("T")
Positions = tuple[tuple[int, ...], tuple[int, ...]]
"""Among a statement's assumptions, and among the lemmas of its proof."""

FEW = 5
"""So few hypotheses are left out one by one, which then takes fewer replays than halving."""

NAMING_RULES = ("introduce", "quadratic_form", "limit")
"""These make up a symbol. They must avoid the names of forgotten hypotheses, to make up the same one again."""


def used_by(statement: Statement, theorem: Theorem) -> tuple[Proposition | str, ...]:
    """The statement's assumptions that its proof needs, and then the names of the lemmas and earlier lines."""
    if not statement.assumptions and not theorem.proof.lemmas():
        return ()
    inputs = "uses", statement, _lineage(theorem)
    assumptions, lemmas = recalled_data(inputs, lambda: _positions_used(statement, theorem), Positions)
    names, at_hand = LemmaNames(statement), theorem.proof.lemmas()
    named = filter(None, (names.of(at_hand[n].goal) for n in lemmas))
    return (*(statement.assumptions[n] for n in assumptions), *dict.fromkeys(named))


def _positions_used(statement: Statement, theorem: Theorem) -> Positions:
    least = trimmed(theorem)
    needed = [lemma.goal for lemma in least.proof.lemmas()]
    at_hand = enumerate(theorem.proof.lemmas())
    lemmas = tuple(n for n, lemma in at_hand if any(_implies(goal, lemma.goal) for goal in needed))
    return tuple(map(statement.assumptions.index, _assumptions_used(statement, least))), lemmas


@lru_cache(maxsize=2048)
def _lineage(theorem: Theorem) -> str:
    """A hash of a theorem's goal and proof, and those of its lemmas."""
    lemmas = theorem.proof.lemmas()
    content = to_json(theorem.goal), dump_proof(theorem.proof, lemmas), *map(_lineage, lemmas)
    return blake2b("".join(content).encode(), digest_size=20).hexdigest()


def _implies(first: Goal, second: Goal) -> bool:
    return first.conclusion is second.conclusion and set(second.hypotheses).issuperset(first.hypotheses)


def _assumptions_used(statement: Statement, theorem: Theorem) -> tuple[Proposition, ...]:
    """Enough of the statement's assumptions to give every hypothesis of the theorem."""

    def given_by(assumptions: Iterable[Proposition]) -> set[Proposition]:
        return set(goal_of(Statement(statement.conclusion, tuple(assumptions))).hypotheses)

    needed, assumptions = set(theorem.goal.hypotheses), tuple(dict.fromkeys(statement.assumptions))
    used = [assumption for assumption in assumptions if not needed.isdisjoint(conjuncts(assumption))]
    # An assumption also gives the conditions under which it is defined, as η ≤ 1/L gives L ≠ 0.
    others = [assumption for assumption in assumptions if assumption not in used]
    used += _fewest(others, lambda more: needed <= given_by([*used, *more]))
    return tuple(assumption for assumption in assumptions if assumption in used)


@lru_cache(maxsize=2048)
def trimmed(theorem: Theorem) -> Theorem:
    """The same conclusion from only the hypotheses and lemmas that its proof needs; at worst, the theorem itself."""
    granted = set(goal_of(Statement(theorem.goal.conclusion)).hypotheses)
    if granted.issuperset(theorem.goal.hypotheses) and not theorem.proof.lemmas():
        return theorem
    try:
        return verify(*_Trimmer(granted).trim(theorem.goal, theorem.proof))
    except (Refused, Unsupported, RecursionError):
        return theorem


class _Trimmed(NamedTuple):
    """A goal with only the hypotheses that are needed. The proof starts by forgetting the others."""

    goal: Goal
    proof: Proof


class _Trimmer:
    def __init__(self, granted: set[Proposition]) -> None:
        self.kept = granted
        """Hypotheses that stay in any case, so that no replay is spent on doing without them."""

    def trim(self, goal: Goal, proof: Proof) -> _Trimmed:
        if proof.rule == "assumption":
            same = (h for h in goal.hypotheses if is_assumed(Goal((h,), goal.conclusion)))
            smaller = _only(goal, {next(same)})
        elif proof.rule in ("certificate", "absurd"):
            smaller, proof = self._closing(goal, proof)
        else:
            return self._reducing(goal, proof)
        self.kept.update(smaller.hypotheses)
        return _forgetting(goal, smaller, proof)

    def _closing(self, goal: Goal, proof: Proof) -> tuple[Goal, Proof]:
        """A certificate names some hypotheses. Which others the normal form and z3 needed, only a replay tells."""
        facts = _facts_named(goal, *proof.arguments) if proof.arguments else {}
        origins = {fact.origin for fact in facts.values()}
        certain = {h for h in goal.hypotheses if h in origins or h in self.kept}
        closed = goal, proof

        def suffice(doubtful: Collection[Proposition]) -> bool:
            nonlocal closed
            smaller = _only(goal, certain.union(doubtful))
            if smaller == closed[0]:
                return True
            try:
                renumbered = tuple(_renumbered(evidence, facts, smaller) for evidence in proof.arguments)
                apply_rule(smaller, proof.rule, *renumbered)
            except (Refused, Unsupported):
                return False
            closed = smaller, Proof(proof.rule, renumbered)
            return True

        doubtful = [h for h in goal.hypotheses if h not in certain]
        if not suffice(_fewest([h for h in doubtful if may_bear_on(h, origins)], suffice)):
            _fewest(doubtful, suffice)
        return closed

    def _reducing(self, goal: Goal, proof: Proof) -> _Trimmed:
        rule, arguments = proof.rule, proof.arguments
        subgoals = apply_rule(goal, rule, *arguments)
        last = self.trim(subgoals[-1], proof.premises[-1])
        if _is_idle(goal, proof, last.goal):
            return _forgetting(goal, _only(goal, last.goal.hypotheses), last.proof)
        if rule == "lemma":
            arguments = (trimmed(arguments[0]), *arguments[1:])
        elif rule in NAMING_RULES:
            arguments = (*arguments, *goal.hypotheses)
        # Fewer hypotheses can leave fewer subgoals, whose proofs can need more hypotheses: go on until they agree.
        parts, needed = {len(subgoals) - 1: last}, set[Proposition]()
        while True:
            wanted = {h for part in parts.values() for h in part.goal.hypotheses}
            needed.update(h for h in goal.hypotheses if not wanted.isdisjoint(_passed_on(h, proof)))
            smaller = _only(goal, needed)
            places = _places(apply_rule(smaller, rule, *arguments), subgoals, rule)
            if all(place in parts for place in places):
                return _forgetting(goal, smaller, Proof(rule, arguments, tuple(parts[n].proof for n in places)))
            parts |= {n: self.trim(subgoals[n], proof.premises[n]) for n in places if n not in parts}


def _is_idle(goal: Goal, proof: Proof, rest: Goal) -> bool:
    """Whether the rest of the proof does without this step.

    That a limit exists is granted as a condition, but a lemma which shows it is why the verdict needs no such grant.
    """
    if not _implies(rest, goal):
        return False
    shown = instance(*proof.arguments).conclusion if proof.rule == "lemma" else None
    return not (isinstance(shown, Converges | Invertible | InvertibleOperator) and shown in rest.hypotheses)


def _only(goal: Goal, hypotheses: Collection[Proposition]) -> Goal:
    """With these hypotheses, in the goal's order, and those that the kernel adds for their declarations."""
    kept = {*hypotheses, *declared_facts(goal.conclusion, *hypotheses)}
    return Goal(tuple(h for h in goal.hypotheses if h in kept), goal.conclusion)


def _forgetting(goal: Goal, smaller: Goal, proof: Proof) -> _Trimmed:
    kept = set(smaller.hypotheses)
    dropped = tuple(h for h in goal.hypotheses if h not in kept)
    return _Trimmed(smaller, Proof("forget", (dropped,), (proof,)) if dropped else proof)


def _passed_on(hypothesis: Proposition, proof: Proof) -> list[Proposition]:
    """What a hypothesis becomes in the subgoals of a rule."""
    if proof.rule not in ("rewrite", "induction"):
        return [hypothesis]
    symbol, value = proof.arguments
    values = (value, symbol + 1) if proof.rule == "induction" else (value,)
    return [hypothesis, *(substitute(hypothesis, {symbol: new}) for new in values)]


def _places(fewer: list[Goal], subgoals: list[Goal], rule: str) -> list[int]:
    """Where each subgoal that is left stood before. Only side goals can have gone, and each shows something else."""
    if [goal.conclusion for goal in fewer] == [goal.conclusion for goal in subgoals]:
        return list(range(len(subgoals)))
    first = 2 if rule == "induction" else 0  # its start comes before its side goals, and may show the same
    sides = {subgoals[n].conclusion: n for n in range(first, len(subgoals) - 1)}
    if any(goal.conclusion not in sides for goal in fewer[first:-1]):
        raise Refused("with fewer hypotheses the rule leaves a new goal")
    return [*range(first), *(sides[goal.conclusion] for goal in fewer[first:-1]), len(subgoals) - 1]


def _facts_named(goal: Goal, certificate: Certificate) -> dict[int, Fact]:
    numbers = [step.number for step in parts_of(certificate.step) if isinstance(step, Given)]
    return {number: goal.checker(certificate.frontier).setting.facts[number] for number in numbers}


def _renumbered(certificate: Certificate, named: dict[int, Fact], goal: Goal) -> Certificate:
    """A certificate names facts by their positions, which are others in a goal with fewer hypotheses."""

    def position(old: Fact) -> int:
        facts = list(enumerate(goal.checker(certificate.frontier).setting.facts))
        same = [n for n, new in facts if (new.poly, new.sign, new.condition) == (old.poly, old.sign, old.condition)]
        same += [n for n, new in facts if (new.origin, new.sign) == (old.origin, old.sign)]
        if not same:
            raise Refused("a fact of the certificate is gone")
        return same[0]

    positions = {number: position(fact) for number, fact in named.items()}
    done: dict[Step, Step] = {}

    def visit(value: Any) -> Any:
        if not isinstance(value, Step):
            return tuple(map(visit, value)) if isinstance(value, tuple) else value
        if value not in done:
            parts = {name: visit(part) for name, part in vars(value).items()}
            done[value] = replace(value, **({"number": positions[value.number]} if type(value) is Given else parts))
        return done[value]

    return replace(certificate, step=visit(certificate.step))


def _fewest(items: Sequence[T], suffice: Callable[[list[T]], bool]) -> list[T]:
    """Leave out as many as can be, all at once or else in blocks, and the last ones first."""
    kept, blocks = list(items), [list(items)]
    while blocks:
        block = blocks.pop()
        rest = [item for item in kept if item not in block]
        if suffice(rest):
            kept = rest
        elif len(block) > 1:
            size = 1 if len(block) <= FEW else len(block) // 2
            blocks += [block[start : start + size] for start in range(0, len(block), size)]
    return kept
