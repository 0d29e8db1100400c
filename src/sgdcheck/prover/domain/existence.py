"""Whether the lemmas of a statement prove that one of its limits or inverses exists."""

from __future__ import annotations

from functools import lru_cache

from sgdcheck.kernel.interface import Goal, Refused, verify
from sgdcheck.language.claims import Statement, Use
from sgdcheck.language.propositions import Converges, ForAll, Invertible, InvertibleOperator
from sgdcheck.language.terms import Proposition
from sgdcheck.prover.budgets import ALGEBRA
from sgdcheck.prover.hints import follow
from sgdcheck.prover.names import uses_in
from sgdcheck.prover.prove import theorem_of
from sgdcheck.prover.search import Search


def exists_by_a_lemma(goal: Goal, statement: Statement) -> bool:
    """The goal's conclusion is a condition of the statement. A lemma of a lemma counts too."""
    kind = _kind(goal.conclusion)
    if kind not in (Converges, Invertible, InvertibleOperator):
        return False
    candidates = [use for use in _all_uses(statement) if _kind(use.lemma.conclusion) is kind]
    candidates.sort(key=lambda use: use.lemma.conclusion is not goal.conclusion)
    return any(_gives(use, goal) for use in candidates)


def _kind(proposition: Proposition) -> type[Proposition]:
    return _kind(proposition.body) if isinstance(proposition, ForAll) else type(proposition)


def _all_uses(statement: Statement) -> list[Use]:
    """The lemmas that a statement or its links name, then the lemmas of those, and so on."""
    uses: dict[Use, None] = {}
    users = [statement]
    for user in users:  # the list grows as we go
        for part in (user, *(user.earlier if user.is_chain else ())):
            new = [use for use in uses_in(part.hints) if use not in uses]
            uses.update(dict.fromkeys(new))
            users += [use.lemma for use in new]
    return list(uses)


@lru_cache(maxsize=2**10)
def _gives(use: Use, goal: Goal) -> bool:
    """Neighbouring statements have the same conditions and the same lemmas."""
    proof = follow(Search(theorem_of), goal, ALGEBRA, [use])
    if proof is None:
        return False
    try:
        verify(goal, proof)
    except Refused:
        return False
    return True
