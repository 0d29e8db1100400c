"""The prover's front door: a statement in, a theorem or an honest failure out."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sgdcheck.kernel.certificates import Refused
from sgdcheck.kernel.forms import Unsupported
from sgdcheck.kernel.proofs import Goal, Proof, Theorem, verify
from sgdcheck.language.claims import Statement, Use
from sgdcheck.language.terms import Relation, Term
from sgdcheck.tactics.explain import ProofLine, explain, lemmas_of
from sgdcheck.tactics.lemmas import goal_of
from sgdcheck.tactics.readback import read_back
from sgdcheck.tactics.search import ALGEBRA, MAX_STEPS, ROUTINE, Effort, Search

MAX_RESIDUAL_TERMS = 24


@dataclass(frozen=True)
class Attempt:
    proved: bool
    cites: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    steps: tuple[ProofLine, ...] = ()
    residual: Term | None = None
    """Left minus right, after all that cancels; for an inequality, the larger side minus the smaller."""
    reason: str | None = None


def prove(statement: Statement, thorough: bool = True) -> Attempt:
    """Without `thorough`, only the normal form and the equations are tried."""
    theorem, notes = _search(statement, _lineage(statement), thorough)
    if theorem is None:
        return Attempt(False, residual=_residual(statement), reason=" ".join(notes) or None)
    return Attempt(True, theorem.cites, lemmas_of(theorem), tuple(explain(theorem.goal, theorem.proof)))


def theorem_of(statement: Statement) -> Theorem | None:
    return _search(statement, _lineage(statement), True)[0]


def _lineage(statement: Statement) -> tuple[object, ...]:
    """What a proof may depend on, beyond what makes two statements equal."""
    return statement.name, *statement.earlier


@lru_cache(maxsize=2048)
def _search(statement: Statement, _: object, thorough: bool) -> tuple[Theorem | None, tuple[str, ...]]:
    if statement.fault:
        return None, (str(statement.fault),)
    goal, search = goal_of(statement), Search(theorem_of)
    try:
        proof = _find(search, goal, statement) if thorough else search.solve(goal, ALGEBRA)
        if proof is not None:
            return verify(goal, proof, statement.name), ()
    except RecursionError:
        search.notes.append("The terms are nested too deeply for the prover.")
    except Refused as error:
        search.notes.append(f"The kernel refused the proof that was found: {error}.")
    exhausted = ["The search used all its steps."] if search.steps > MAX_STEPS else []
    return None, tuple(dict.fromkeys(search.notes + exhausted))[:3]


def _find(search: Search, goal: Goal, statement: Statement) -> Proof | None:
    """With its own hints; a chain, or a line of a document, may lean on what came before it."""
    if not statement.earlier:
        return search.solve(goal, Effort(), statement.hints)
    if proof := search.solve(goal, ALGEBRA):
        return proof
    earlier = tuple(Use(each) for each in statement.earlier if not each.fault)
    is_chain = all(each.name.startswith(statement.name + "#") for each in statement.earlier)
    if not is_chain and (proof := search.solve(goal, ROUTINE, statement.hints)):
        return proof
    for effort, hints in ((ROUTINE, earlier), (Effort(), statement.hints), (Effort(), earlier + statement.hints)):
        search.steps = 0
        if proof := search.given(goal, [h for h in hints if h in earlier], effort, search.at(effort, [h for h in hints if h not in earlier])):
            return proof
    return None


def _residual(statement: Statement) -> Term | None:
    claim, goal = statement.conclusion, goal_of(statement)
    if isinstance(claim, Relation) and not statement.fault:
        with suppress(Unsupported, RecursionError):
            closer = next(Search(theorem_of).closers(goal))
            closer.by_algebra()
            if 0 < len(closer.rest) <= MAX_RESIDUAL_TERMS:
                return read_back(closer.checker.nf, closer.rest, claim.left.shape, goal.parts)
    return None
