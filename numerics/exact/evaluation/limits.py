"""Exact limits of sequences that obey a linear recurrence: stationary moments, and geometric series of any kind.

The spelling must show that some such recurrence holds. The shortest one is then fitted to exact terms and
confirmed on further ones, and its roots are shown to lie inside the unit circle by the Schur-Cohn test.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_poly

from sgdcheck.language.analysis.degrees import is_affine
from sgdcheck.language.model import Draw, Iterate, Member, Previous
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import At, Expectation, Limit, OperatorInverse, Product, Sum, Trace
from sgdcheck.language.terms import Add, Entry, Mul, Negative, Power, Quotient, Symbol, Term, Transpose, as_term
from sgdcheck.language.traversal import find
from sgdcheck.numerics.exact.errors import NoValue, OutOfReach, TooMuchWork, Undefined
from sgdcheck.numerics.exact.evaluation.evaluator import Budget, Evaluator, Scope, rule
from sgdcheck.numerics.exact.evaluation.moments import by_moments
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_objects, integer
from sgdcheck.numerics.exact.instance import Keyed
from sgdcheck.numerics.problem.unknowns import dependencies

_CONFIRMATIONS = 4
"""How many terms a recurrence must predict beyond those that determine it."""

_LENGTHS = (7, 10, 14, 19, 26, 36, 50, 70, 100)


class Diverges(Undefined):
    """A sequence is shown to have no finite limit."""


@rule(Limit)
def _limit(evaluator: Evaluator, term: Limit, scope: Scope) -> Tensor:
    """A limit is costly and recurs from statement to statement, so one in the instance's values alone is kept."""
    instance = evaluator.instance
    if term.looks_back or any(symbol in scope for symbol in term.free_symbols) or instance.oracles or instance.rules:
        return _limit_of(evaluator, term, scope)
    used = instance.restricted(dependencies(term))
    order = (*used.values, *used.members, *used.laws, *used.functions)
    limit, work = _limit_and_work(term, Keyed((order, used.fingerprint()), used), evaluator.budget)
    evaluator.shared_work += work
    evaluator.spend(50)
    if isinstance(limit, NoValue):
        raise type(limit)(*limit.args)
    return limit


@lru_cache(maxsize=5000)
def _limit_and_work(term: Limit, used: Keyed, budget: Budget) -> tuple[Tensor | NoValue, int]:
    evaluator = Evaluator(used.instance, (term,), budget)
    try:
        return _limit_of(evaluator, term, {}), evaluator.work
    except NoValue as error:
        return error.with_traceback(None), evaluator.work


def _limit_of(evaluator: Evaluator, term: Limit, scope: Scope) -> Tensor:
    start = _start(evaluator, term, scope)
    has_paths = any(iterate.is_random for iterate in find(Iterate, term.body))
    sequence: list[list[fmpq]] = []
    for length in _LENGTHS:
        while len(sequence) < length:
            inner = {**scope, term.index: integer(start + len(sequence))}
            value = by_moments(evaluator, term.body, inner) if has_paths else evaluator.value(term.body, inner)
            if value.axes or value.bound is None:
                raise OutOfReach("only a sequence of fixed rational terms has an exact limit")
            sequence.append(value.objects().ravel().tolist())
        evaluator.spend(length * length * (1 + len(sequence[0]) // 25))
        if (characteristic := _shortest_recurrence(sequence)) is not None:
            return from_objects(np.array(_fixed_point(characteristic, sequence), dtype=object).reshape(value.shape))
    raise TooMuchWork("the recurrence of a sequence is too long")


def _start(evaluator: Evaluator, term: Limit, scope: Scope) -> int:
    """An index past every fixed limit and offset, before which the sequence may follow another rule."""
    offsets = _offsets(term)
    if offsets is None or term.body.is_random:
        raise OutOfReach("no finite instance shows the limit of a sequence that obeys no linear recurrence")
    listed = 0
    for member in find(Member, term.body):
        if any(span.high is None for span in member.family.ranges):
            if member.family in evaluator.instance.rules:
                raise OutOfReach("no finite instance shows the limit of a family that a formula gives")
            listed = max(listed, *map(max, evaluator.instance.members[member.family]))
    known = (offset for offset in offsets if set(offset.free_symbols) <= set(term.free_symbols))
    return 1 + listed + sum(abs(evaluator.integer(offset, scope)) for offset in known)


def _shortest_recurrence(sequence: list[list[fmpq]]) -> fmpq_poly | None:
    """The least monic p such that p(shift) sends every entry's sequence to zero, if the terms confirm one."""
    most = (len(sequence) - _CONFIRMATIONS + 1) // 2
    distinct = dict.fromkeys(zip(*sequence, strict=True))
    windows = [list(terms[first : first + most + 1]) for terms in distinct for first in range(len(sequence) - most)]
    reduced, order = fmpq_mat(windows).rref()
    if order > most or any(reduced[row, row] == 0 for row in range(order)):
        return None
    weights = [-reduced[row, order] for row in range(order)] + [fmpq(1)]
    for terms in distinct:
        for first in range(len(sequence) - most, len(sequence) - order):
            if sum(weight * terms[first + lag] for lag, weight in enumerate(weights)) != 0:
                return None
    return fmpq_poly(weights) if 2 * order + _CONFIRMATIONS <= len(sequence) + 1 else None


def _fixed_point(characteristic: fmpq_poly, sequence: list[list[fmpq]]) -> list[fmpq]:
    """With p = (x - 1) q and q stable, q(shift) leaves q(1) times the limit."""
    has_constant = characteristic(1) == 0
    transient = characteristic // fmpq_poly([-1, 1]) if has_constant else characteristic
    if not _is_stable(transient.coeffs()):
        raise Diverges("a sequence does not converge")
    weights = [weight / transient(1) * int(has_constant) for weight in transient.coeffs()]
    return [sum(map(fmpq.__mul__, weights, terms), fmpq(0)) for terms in zip(*sequence, strict=True)]


def _is_stable(coefficients: list[fmpq]) -> bool:
    """Schur and Cohn's test that every root lies inside the unit circle."""
    while len(coefficients) > 1:
        ratio = coefficients[0] / coefficients[-1]
        if abs(ratio) >= 1:
            return False
        coefficients = [a - ratio * b for a, b in zip(coefficients, reversed(coefficients), strict=True)][1:]
    return True


@lru_cache(maxsize=1024)
def _offsets(term: Limit) -> tuple[Term, ...] | None:
    """The fixed integers that the index is set against; None unless the spelling shows a linear recurrence."""
    reader = _Spelling()
    return tuple(reader.offsets) if reader.is_recurrent(term.body, (term.index,)) else None


class _Spelling:
    """Such sequences are closed under sums, products, partial sums and convolutions."""

    def __init__(self) -> None:
        self.offsets: dict[Term, None] = {}

    def is_recurrent(self, node: Node, indices: tuple[Symbol, ...]) -> bool:
        if self._is_noise(node, indices):
            return True
        match node:
            case Symbol() | Previous():
                return True
            case Notation():
                return self.is_recurrent(node.meaning, indices)
            case Add() | Negative() | Mul() | Transpose() | Trace() | Expectation(_, ()):
                return all(self.is_recurrent(child, indices) for child in node.children)
            case Entry(operand, _) | OperatorInverse(_, _, operand):
                return self._only(operand, node, indices)
            case Quotient(numerator, denominator):
                is_plain = self._is_geometric(denominator, indices) or self._is_noise(denominator, indices)
                return is_plain and self.is_recurrent(numerator, indices)
            case Power(base, exponent) if _is_free_of(exponent, indices):
                return self._is_geometric(base, indices) or (_is_natural(exponent) and self.is_recurrent(base, indices))
            case Power():
                return self._is_geometric(node, indices)
            case At(variable, body, argument):
                return self.is_recurrent(argument, indices) and self.is_recurrent(body, (*indices, variable))
            case Sum(index, low, high, body, where) if where is None or self._is_noise(where, indices):
                if _is_free_of(low, indices) and _is_free_of(high, indices) and self.is_recurrent(body, indices):
                    return True
                if where is not None:
                    return False
                return self._are_affine((low, high), indices) and self.is_recurrent(body, (*indices, index))
            case Product(index, low, high, body):
                return self._are_affine((low, high), indices) and _is_stationary(body, (*indices, index))
            case Member(_, positions):
                return self._are_affine(positions, indices)
            case Iterate():
                return self._is_recurrent_iterate(node, indices)
        return False

    def _is_noise(self, node: Node, indices: tuple[Symbol, ...]) -> bool:
        """Whether it is any function of identically distributed draws, such as the row that a random index picks."""
        if _is_free_of(node, indices):
            return True
        if node.looks_back or find(Iterate, node) or not _is_stationary(node, indices):
            return False
        return all(self._are_affine(draw.indices, indices) for draw in find(Draw, node))

    def _only(self, operand: Term, node: Node, indices: tuple[Symbol, ...]) -> bool:
        others = (child for child in node.children if child is not operand)
        return all(_is_free_of(child, indices) for child in others) and self.is_recurrent(operand, indices)

    def _is_recurrent_iterate(self, iterate: Iterate, indices: tuple[Symbol, ...]) -> bool:
        recurrence = iterate.recurrence
        self.offsets[as_term(recurrence.first_step)] = None
        if not _is_free_of(recurrence, indices) or not self._are_affine((iterate.time,), indices):
            return False
        time = (recurrence.time,)
        return all(is_affine(step, *step.looks_back) and self._is_forced(step, time) for step in recurrence.steps)

    def _is_forced(self, step: Term, time: tuple[Symbol, ...]) -> bool:
        """Whether the state has constant coefficients, and the rest of the step is recurrent."""
        if isinstance(step, Add | Negative):
            return all(self._is_forced(part, time) for part in step.values())
        return self.is_recurrent(step, time) and (not step.looks_back or _is_stationary(step, time))

    def _is_geometric(self, term: Term, indices: tuple[Symbol, ...]) -> bool:
        if isinstance(term, Mul):
            return all(self._is_geometric(factor, indices) for factor in term.values())
        if isinstance(term, Power) and _is_free_of(term.base, indices):
            return self._are_affine((term.exponent,), indices)
        return _is_free_of(term, indices)

    def _are_affine(self, terms: tuple[Term, ...], indices: tuple[Symbol, ...]) -> bool:
        return all(self._is_affine(term, indices) for term in terms)

    def _is_affine(self, term: Term, indices: tuple[Symbol, ...]) -> bool:
        if _is_free_of(term, indices):
            self.offsets[term] = None
            return term.is_integer
        if isinstance(term, Mul) and not any(_is_free_of(factor, indices) for factor in term.values()):
            return False
        if isinstance(term, Add | Negative | Mul):
            return self._are_affine(term.values(), indices)
        return isinstance(term, Symbol) and term.is_integer


def _is_free_of(node: Node, indices: tuple[Symbol, ...]) -> bool:
    return not any(index in node.free_symbols for index in indices)


def _is_natural(exponent: Term) -> bool:
    return (as_term(2) ** exponent).is_integer


def _is_stationary(node: Node, indices: tuple[Symbol, ...]) -> bool:
    """Whether the indices only pick out copies of a draw."""
    if isinstance(node, Draw):
        return node.source.is_identically_distributed or _is_free_of(node, indices)
    if _is_free_of(node, indices):
        return True
    parts = (node.meaning,) if isinstance(node, Notation) else node.children
    return not isinstance(node, Symbol) and all(_is_stationary(part, indices) for part in parts)
