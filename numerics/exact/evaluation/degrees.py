"""An upper bound on the degree of a term in any one draw of a source, read from its spelling."""

from __future__ import annotations

from functools import lru_cache
from math import inf

from sgdcheck.language.model import Draw, Iterate, Previous, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import At, Expectation, Gradient, Limit, OperatorInverse, Product, Sum, Trace
from sgdcheck.language.terms import Add, Entry, Mul, Negative, Power, Quotient, Symbol, Term, Transpose, constant_value
from sgdcheck.language.traversal import find, walk


@lru_cache(maxsize=1024)
def highest_moment(source: Source, roots: tuple[Node, ...]) -> float:
    """The greatest degree of anything that the roots average."""
    degree = _Degrees(source)
    for node in walk(*roots):
        if isinstance(node, At | Gradient):
            degree.of(node)  # notes the degree of what its variable stands for
    means = find(Expectation, *roots)
    if any(mean.looks_back and source in walk(mean) for mean in means):
        degree.of_previous = max((degree.of(iterate) for iterate in find(Iterate, *roots)), default=0)
    return max((degree.of(mean.body) for mean in means), default=0)


def is_affine_in_the_state(step: Term) -> bool:
    return _Degrees(None, of_previous=1).of(step) <= 1


class _Degrees:
    def __init__(self, source: Source | None, of_previous: float = 0) -> None:
        self.source, self.of_previous = source, of_previous
        self.variables: dict[Node, float] = {}

    def of(self, node: Node) -> float:
        if not node.is_random and not node.looks_back and self.variables.keys().isdisjoint(node.free_symbols):
            return 0
        match node:
            case Draw():
                return 1 if node.source is self.source else 0
            case Symbol():
                return self.variables.get(node, 0)
            case Previous():
                return self.of_previous
            case Notation():
                return self.of(node.meaning)
            case Add() | Negative() | Transpose() | Trace() | Entry():
                return max(map(self.of, node.children))
            case Mul(left, right):
                return self.of(left) + self.of(right)
            case Quotient(numerator, denominator) if not self.of(denominator):
                return self.of(numerator)
            case Power(base, exponent) if (count := constant_value(exponent)) and count > 0 and count.denominator == 1:
                return self.of(base) * int(count)
            case Sum() if node.where is None or not self.of(node.where):
                return self.of(node.body)
            case Expectation() | Limit():
                return self.of(node.body)
            case At(variable, body, argument) | Gradient(variable, body, argument):
                self.variables[variable] = max(self.variables.get(variable, 0), self.of(argument))
                return self.of(body)
            case OperatorInverse(_, body, argument) if not self.of(body):
                return self.of(argument)
            case Product() if self._is_fresh(node.body, node.index):
                return self.of(node.body)
            case Iterate():
                return self._of_iterate(node)
            case Source():
                return 0
        return inf if any(map(self.of, node.children)) else 0

    def _is_fresh(self, body: Term, index: Symbol) -> bool:
        """Whether each value of the index brings a draw of its own, and no other."""
        used = {draw.indices for draw in find(Draw, body) if draw.source is self.source}
        return not find(Iterate, body) and len(used) <= 1 and all(_is_shift(indices, index) for indices in used)

    def _of_iterate(self, iterate: Iterate) -> float:
        recurrence = iterate.recurrence
        if self.source not in find(Source, recurrence):
            return inf if any(self.variables.get(symbol) for symbol in recurrence.free_symbols) else 0
        is_affine = all(map(is_affine_in_the_state, recurrence.steps))
        used = {draw.indices for draw in find(Draw, *recurrence.steps) if draw.source is self.source}
        is_fresh = len(used) <= 1 and all(_is_shift(indices, recurrence.time) for indices in used)
        if not is_affine or not is_fresh or self.source in find(Source, *find(Iterate, *recurrence.steps)):
            return inf
        start = max(self.of(start) for starts in recurrence.starts for start in starts)
        return start + sum(map(_Degrees(self.source).of, recurrence.steps))


def _is_shift(indices: tuple[Term, ...], index: Symbol) -> bool:
    return any(
        term is index or (isinstance(term, Add) and term.left is index and index not in term.right.free_symbols)
        for term in indices
    )
