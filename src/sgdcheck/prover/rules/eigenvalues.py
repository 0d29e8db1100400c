"""Arguing eigenvalue by eigenvalue, where a goal is about functions of one symmetric matrix."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sgdcheck.kernel.interface import Goal, Proof, Unsupported, for_eigenvalue
from sgdcheck.language.claims import Cite
from sgdcheck.language.notation import Inner, Notation, SquaredNorm
from sgdcheck.language.operators import Expectation, SpectralNorm, Trace
from sgdcheck.language.propositions import All
from sgdcheck.language.terms import (
    ONE,
    Add,
    Identity,
    Mul,
    Negative,
    Proposition,
    Quotient,
    Relation,
    Symbol,
    Term,
    Transpose,
)
from sgdcheck.language.traversal import walk
from sgdcheck.prover import budgets
from sgdcheck.prover.budgets import GUESS, Effort
from sgdcheck.prover.goals import factors_of
from sgdcheck.prover.hints import establish
from sgdcheck.prover.registry import rule
from sgdcheck.prover.rules.matrices import comparisons
from sgdcheck.prover.rules.roots import without_roots
from sgdcheck.prover.search import EXHAUSTED, GiveUp, Search, first_proof


@rule(Relation, cost=50, needs="restarts")
def eigenvalues(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """(I − γH)ᵗ ⪯ (1 − γμ)ᵗI follows from (1 − γh)ᵗ ≤ (1 − γμ)ᵗ for each number h with μ ≤ h ≤ L.

    This cites the spectral theorem, so a short search for a proof without it comes first.
    """
    if not (citations := list(_citations(goal))):
        return None
    effort = replace(effort, restarts=0)
    short = search.restarted(budgets.SHORT_SEARCH)
    if proof := short.solve(goal, effort):
        return proof
    fresh = search.restarted(search.limit)

    def from_matrices(extended: Goal) -> Proof | None:
        return establish(fresh, extended, comparisons(goal), GUESS).closed_by(fresh.at(effort))

    arguments = ((citation.name, *citation.arguments) for citation in citations)
    proof = first_proof(fresh.by(goal, "cite", cited, from_matrices, fresh.at(effort)) for cited in arguments)
    if proof is None and (EXHAUSTED not in short.notes or short.limit == search.limit):
        search.notes += short.notes
        raise GiveUp("the other rules were tried in the short search")
    return proof


def _citations(goal: Goal) -> Iterator[Cite]:
    """For a relation between matrices from which the goal is likely to follow."""
    for claim in _between_matrices(goal):
        squares = (node for node in walk(claim) if isinstance(node, Symbol | Expectation) and node.shape.is_square)
        for matrix in (square for square in squares if not square.is_random and _is_about(claim, square)):
            known = tuple(stated for stated in goal.hypotheses if _is_about(stated, matrix))
            yield Cite("eigenvalues", (matrix, claim, All(known)))
            break


def _is_about(proposition: Proposition, matrix: Term) -> bool:
    try:
        for_eigenvalue(proposition, matrix, ONE)
    except Unsupported:
        return False
    return not proposition.is_random


def _between_matrices(goal: Goal) -> Iterator[Relation]:
    claim = goal.conclusion
    if not isinstance(claim, Relation) or claim.operator == "!=":
        return
    if claim.left.shape.is_square:
        yield claim
        return
    small, large = (claim.right, claim.left) if ">" in claim.operator else (claim.left, claim.right)
    if isinstance(small, SpectralNorm) and small.operand.shape.is_square:
        yield small.operand.T * small.operand <= large**2 * Identity(small.operand.shape.sizes[0])
    squared = [hint.proposition for hint in without_roots(goal)]
    for relation in [option for option in (*squared[:1], claim) if isinstance(option, Relation)]:
        left, right = _matrix_of(relation.left), _matrix_of(relation.right)
        if left is not None and right is not None:
            yield from (option for option in [Relation(left, relation.operator, right)] if not option.fault)


def _matrix_of(form: Term) -> Term | None:
    """M, of a term that looks like uᵀMu or tr(M). It is a guess: the goal must still follow from what is shown of M."""
    match form:
        case SquaredNorm(operand, weight) if operand.shape.is_vector:
            return _between(operand, operand if weight is None else weight * operand)
        case Inner(left, right) if left.shape.is_vector:
            return _between(left, right)
        case Notation():
            return _matrix_of(form.meaning)
        case Trace(operand):
            return operand
        case Add(left, right):
            first, second = _matrix_of(left), _matrix_of(right)
            return None if first is None or second is None else first + second
        case Negative(operand):
            return None if (matrix := _matrix_of(operand)) is None else -matrix
        case Quotient(numerator, denominator):
            return None if (matrix := _matrix_of(numerator)) is None else matrix / denominator
        case Mul(left, right) if left.is_scalar and right.is_scalar:
            scale, rest = (left, right) if _matrix_of(left) is None else (right, left)
            return None if (matrix := _matrix_of(rest)) is None else scale * matrix
        case Mul(left, right) if right.shape.is_vector:
            return _between(left, right)
    return None


def _between(left: Term, right: Term) -> Term:
    """The product of all factors but the vectors, in any order: functions of one matrix commute."""
    product: Term = Identity(right.shape.sizes[0])
    pending = [left, right]
    for part in pending:  # the list grows as we go
        for factor in factors_of(part):
            if factor.is_scalar or factor.shape.is_square:
                product = product * factor
            elif isinstance(factor, Transpose):
                pending.append(factor.operand)
    return product
