"""Deciding a relation for all real values of some variables, by evaluating it on polynomials.

The functions of an instance are piecewise quadratic. Each time that a kink asks for a sign, both answers are
followed, which cuts the space into pieces with one polynomial each. A quadratic on a slab is minimised exactly;
anything else goes to z3, within a fixed number of its steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from flint import fmpq

from sgdcheck.language import model, operators, terms
from sgdcheck.language.model import Apply
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.propositions import All, ForAll, InClass
from sgdcheck.language.terms import Add, Mul, Negative, Quotient, Relation, Symbol, Term
from sgdcheck.language.traversal import walk
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation import entries
from sgdcheck.numerics.exact.evaluation.curvatures import hessians_of_sum, margins_from_kinks
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.margins import Comparison, Margin, decided, difference
from sgdcheck.numerics.exact.evaluation.polynomials import Polynomial, degree_of, terms_of
from sgdcheck.numerics.exact.evaluation.positivity import Condition, Interval, follows, infimum
from sgdcheck.numerics.exact.evaluation.tensors import Tensor, from_number, from_objects, identity

_DIFFERENTIABLE = (
    *(Symbol, Notation, Add, Negative, Mul, Quotient, terms.Power, terms.Transpose, terms.Entry),
    *(Apply, model.Member, model.Draw, model.Previous, model.Iterate),
    *(operators.Trace, operators.Sum, operators.Product, operators.Expectation, operators.Limit),
    *(operators.OperatorInverse, operators.At),
)
"""The operations that keep a gradient continuous. Any other may make a corner between two pieces."""


@dataclass
class Piece:
    """Where each variable lies in its interval of the `box`, and the other `conditions` hold."""

    box: dict[int, Interval] = field(default_factory=dict)
    conditions: list[Condition] = field(default_factory=list)

    def restrict(self, condition: Condition) -> None:
        """A bound on one variable goes into the box, unless it would leave just one point."""
        cut = _as_cut(condition.polynomials[0]) if condition.comparison == ">=" else None
        if cut is not None:
            variable, place, is_lower = cut
            low, high = self.box.get(variable, (None, None))
            if is_lower and place != high:
                self.box[variable] = (place if low is None else max(low, place), high)
                return
            if not is_lower and place != low:
                self.box[variable] = (low, place if high is None else min(high, place))
                return
        self.conditions.append(condition)

    @property
    def is_empty(self) -> bool:
        return any(low is not None and high is not None and low > high for low, high in self.box.values())


def _as_cut(entry: Any) -> tuple[int, fmpq, bool] | None:
    """Of a rational affine function of one variable: the variable, its zero, and whether it increases."""
    terms = terms_of(entry)
    varying = [monomial for monomial in terms if monomial]
    if len(varying) != 1 or len(varying[0]) != 1 or not all(isinstance(own, fmpq) for own in terms.values()):
        return None
    slope = terms[varying[0]]
    return varying[0][0], -terms.get((), fmpq(0)) / slope, slope > 0


class PieceEvaluator(Evaluator):
    """Evaluates on one piece. It answers the open signs as `answers` says, and "positive" after those."""

    def __init__(self, parent: Evaluator, answers: list[bool]) -> None:
        super().__init__(parent.instance, parent.roots, parent.budget)
        self.parent, self.answers = parent, answers
        self.piece = Piece()
        self._asked = 0
        self._signs: dict[object, bool] = {}
        self._variables = 0

    def continued(self, answers: list[bool]) -> PieceEvaluator:
        """One that starts from this piece, and from what is known on it."""
        later = PieceEvaluator(self.parent, answers)
        later.piece = Piece(dict(self.piece.box), list(self.piece.conditions))
        later.memory, later._signs, later._variables = dict(self.memory), dict(self._signs), self._variables
        return later

    def variable(self) -> Polynomial:
        self._variables += 1
        return Polynomial.variable(self._variables - 1)

    def value(self, node: Node, scope: Scope) -> Tensor:
        used = map(scope.get, node.free_symbols + node.looks_back)
        if any(value is not None and value.bound is None for value in used):
            self.spend(3)
            return super().value(node, scope)
        return self.parent.value(node, scope)

    def remember(self, node: Node, scope: Scope, detail: object, compute: Callable[[], Any]) -> Any:
        varies = any(scope[symbol].bound is None for symbol in node.free_symbols if symbol in scope)
        remember = super().remember if varies else self.parent.remember
        return remember(node, scope, detail, compute)

    def spend(self, work: int) -> None:
        self.parent.spend(work)

    def positive_part(self, value: Tensor) -> Tensor:
        return self._on_polynomials(value, lambda p: p if self._is_positive(p) else fmpq(0), entries.positive_part)

    def step(self, value: Tensor) -> Tensor:
        """Pieces are closed, so on a border both values are tried."""
        return self._on_polynomials(value, lambda p: fmpq(int(self._is_positive(p))), entries.step)

    def reciprocal(self, value: Tensor) -> Tensor:
        def define(polynomial: Polynomial) -> Polynomial:
            inverse = self.variable()
            self.piece.conditions.append(Condition((inverse * polynomial - 1,), "="))
            return inverse

        return self._on_polynomials(value, define, entries.reciprocal)

    def root(self, value: Tensor) -> Tensor:
        def define(polynomial: Polynomial) -> Polynomial:
            root = self.variable()
            self.piece.conditions += [Condition((root * root - polynomial,), "="), Condition((root,), ">=")]
            return root

        return self._on_polynomials(value, define, entries.sqrt)

    def _on_polynomials(self, value: Tensor, special: Callable[[Any], Any], usual: Callable[[Any], Any]) -> Tensor:
        return value.map(lambda entry: special(entry) if isinstance(entry, Polynomial) else usual(entry))

    def _answer(self) -> bool:
        if self._asked == len(self.answers):
            self.answers.append(True)
        self._asked += 1
        return self.answers[self._asked - 1]

    def _is_positive(self, polynomial: Polynomial) -> bool:
        if not all(isinstance(coefficient, fmpq) for coefficient in polynomial.terms.values()):
            raise OutOfReach("a kink lies at an irrational place")
        if (cut := _as_cut(polynomial)) is not None:
            return self._is_above(cut[0], cut[1]) == cut[2]
        key = tuple(sorted(polynomial.terms.items()))
        if key not in self._signs:
            self._signs[key] = self._answer()
            self.piece.conditions.append(Condition((polynomial if self._signs[key] else -polynomial,), ">="))
        return self._signs[key]

    def _is_above(self, variable: int, cut: fmpq) -> bool:
        low, high = self.piece.box.get(variable, (None, None))
        if (low is not None and cut <= low) or (high is not None and cut >= high):
            return low is not None and cut <= low
        above = self._answer()
        self.piece.box[variable] = (cut, high) if above else (low, cut)
        return above


def _split(start: PieceEvaluator) -> Iterator[PieceEvaluator]:
    """An evaluator for each part of a piece. The caller does the same on each, before it asks for the next."""
    answers: list[bool] = []
    while True:
        yield start.continued(answers)
        while answers and not answers[-1]:
            answers.pop()
        if not answers:
            return
        answers[-1] = False


def on_each_piece(evaluator: Evaluator, variable: Symbol, body: Term, scope: Scope) -> Iterator[tuple[Piece, Tensor]]:
    """The body as a polynomial in the coordinates of the variable, which are numbered from 0."""
    start, inner = _whole_space(evaluator, (variable,), scope)
    for on_piece in _split(start):
        value = on_piece.value(body, inner)
        yield on_piece.piece, value


def _whole_space(evaluator: Evaluator, variables: tuple[Symbol, ...], scope: Scope) -> tuple[PieceEvaluator, Scope]:
    start, inner = PieceEvaluator(evaluator, []), dict(scope)
    for variable in variables:
        rows, columns = evaluator.dimensions(variable.shape, scope)
        data = np.array([[start.variable() for _ in range(columns)] for _ in range(rows)], dtype=object)
        inner[variable] = from_objects(data + data.T if variable.kind == "symmetric" else data)
    return start, inner


@lru_cache(maxsize=1024)
def _costly_parts(variables: tuple[Symbol, ...], body: Relation) -> ForAll:
    """The parts that stay the same while a constant is being fitted, as one node under which to remember them."""

    def parts(term: Term) -> Iterator[Term]:
        if isinstance(term, Add | Mul | Negative | Quotient):
            for operand in term.values():
                yield from parts(operand)
        elif not set(variables).isdisjoint(term.free_symbols):
            yield term

    return ForAll(
        variables, (), All(tuple(part.equals(part) for side in (body.left, body.right) for part in parts(side)))
    )


def _pieces(
    evaluator: Evaluator, variables: tuple[Symbol, ...], body: Relation, scope: Scope
) -> Iterator[tuple[PieceEvaluator, Scope]]:
    costly = _costly_parts(variables, body)

    def prepare() -> list[tuple[PieceEvaluator, Scope]]:
        start, inner = _whole_space(evaluator, variables, scope)
        prepared = []
        for on_piece in _split(start):
            for equation in costly.body.children:
                on_piece.value(equation.children[0], inner)
            prepared.append((on_piece, inner))
        return prepared

    for start, inner in evaluator.remember(costly, scope, "pieces", prepare):
        yield from ((on_piece, {**scope, **{v: inner[v] for v in variables}}) for on_piece in _split(start))


def margins_for_all_reals(
    evaluator: Evaluator, variables: tuple[Symbol, ...], premises: tuple[Relation, ...], body: Relation, scope: Scope
) -> Iterator[Margin]:
    for on_piece, inner in _pieces(evaluator, variables, body, scope):
        for premise in premises:
            for condition in _as_conditions(difference(on_piece, premise, inner)):
                on_piece.piece.restrict(condition)
        if on_piece.piece.is_empty:
            continue
        margin = difference(on_piece, body, inner)
        if any(axis.quadrature for axis in margin.value.axes):
            raise OutOfReach("a relation cannot be certified on every outcome of a continuous draw")
        if margin.value.bound is not None and not on_piece.piece.conditions:
            yield margin
        elif margin.comparison == "=" and not on_piece.piece.conditions:
            yield from _coefficients(margin.value, tuple(on_piece.piece.box.items()))
        elif (at_ends := _at_the_ends(margin, on_piece.piece)) is not None:
            yield from at_ends
        else:
            for entry in _scalar_margins(on_piece, margin):
                yield _least(evaluator, entry, margin.comparison, on_piece.piece)


def _at_the_ends(margin: Margin, piece: Piece) -> list[Margin] | None:
    """A matrix that is affine in the one variable of a slab is PSD on it if it is at the ends, as a Hessian is."""
    if margin.comparison != ">=" or len(piece.box) != 1 or piece.conditions:
        return None
    ((variable, (low, high)),) = piece.box.items()
    if any(monomial not in ((), (variable,)) for entry in margin.value.objects().flat for monomial in terms_of(entry)):
        return None
    slope = margin.value.map(lambda entry: terms_of(entry).get((variable,), fmpq(0)))
    at_zero = margin.value.map(lambda entry: terms_of(entry).get((), fmpq(0)))
    ends = ((low, -slope), (high, slope))
    return [Margin(growth if end is None else at_zero + slope * from_number(end), ">=") for end, growth in ends]


def _as_conditions(margin: Margin) -> list[Condition]:
    if margin.comparison in (">=", ">") and margin.value.shape != (1, 1):
        raise OutOfReach("a premise in the PSD order cannot be decided for all values")
    polynomials = tuple(margin.value.objects().flat)
    if margin.comparison == "!=":
        return [Condition(polynomials, "!=")]
    return [Condition((polynomial,), margin.comparison) for polynomial in polynomials]


def _coefficients(value: Tensor, piece: object) -> Iterator[Margin]:
    """A polynomial vanishes on a piece just when its coefficients do."""
    for place, entry in enumerate(value.objects().flat):
        for monomial, coefficient in terms_of(entry).items():
            yield Margin(from_number(coefficient), "=", label=(piece, place, monomial))


def _scalar_margins(on_piece: PieceEvaluator, margin: Margin) -> list[Any]:
    value = margin.value
    if margin.comparison == "=" or value.shape == (1, 1):
        return list(value.objects().flat)
    if margin.comparison != ">=" or any(entry != 0 for entry in (value - value.T).objects().flat):
        raise OutOfReach("this relation between matrices cannot be decided for all values")
    direction = from_objects(np.array([[on_piece.variable()] for _ in range(value.shape[0])], dtype=object))
    return list((direction.T @ value @ direction).objects().flat)


def _least(evaluator: Evaluator, entry: Any, comparison: Comparison, piece: Piece) -> Margin:
    """The infimum on the piece, where that decides the relation."""
    if comparison in (">=", ">") and degree_of(entry) <= 2:
        is_slab = len(piece.box) <= 1 and not piece.conditions
        least = infimum(entry, piece.box if len(piece.box) <= 1 else {})
        margin = decided(False) if least is None else Margin(from_number(least), comparison)
        if margin.truth() or is_slab:
            return margin
    evaluator.spend(500)
    return decided(follows(Condition((entry,), comparison), piece.box, piece.conditions))


def class_margins(evaluator: Evaluator, claim: InClass, scope: Scope) -> Iterator[Margin]:
    """A function with a continuous gradient is in a class just when its Hessian on each piece says so."""
    if (from_kinks := margins_from_kinks(evaluator, claim, scope)) is not None:
        yield from from_kinks
        return
    outer = {symbol: value for symbol, value in scope.items() if symbol is not claim.variable}
    hessians = evaluator.remember(
        claim.body, outer, (claim.variable, "hessians"), lambda: _hessians(evaluator, claim.variable, claim.body, scope)
    )
    constant = None if claim.constant is None else evaluator.value(claim.constant, scope)
    if constant is not None and claim.function_class == "smooth":
        yield Margin(constant, ">=")
    for hessian, is_met in hessians:
        evaluator.spend(3)
        if constant is None:
            yield Margin(hessian, ">=", not is_met)
            continue
        bound = constant * identity(hessian.shape[0])
        gaps = (bound - hessian, bound + hessian) if claim.function_class == "smooth" else (hessian - bound,)
        yield from (Margin(gap, ">=", not is_met) for gap in gaps)


def _hessians(evaluator: Evaluator, variable: Symbol, body: Term, scope: Scope) -> list[tuple[Tensor, bool]]:
    """Each with whether its piece is known not to be empty."""
    if (of_sum := hessians_of_sum(evaluator, variable, body, scope)) is not None:
        return [(hessian, True) for hessian in of_sum]
    if _may_have_corners(variable, body):
        raise OutOfReach(f"{body} cannot be shown to be differentiable")
    found = []
    start, inner = _whole_space(evaluator, (variable,), scope)
    for on_piece in _split(start):
        value = on_piece.value(body, inner)
        if any(axis.quadrature for axis in value.axes) or any(c.comparison == "=" for c in on_piece.piece.conditions):
            raise OutOfReach(f"{body} is not piecewise quadratic on finitely many outcomes")
        size = inner[variable].shape[0]
        found += [(_hessian(entry, size), not on_piece.piece.conditions) for entry in value.objects().flat]
    return found


@lru_cache(maxsize=1024)
def _may_have_corners(variable: Symbol, body: Term) -> bool:
    moving = (node for node in walk(body) if isinstance(node, Term) and variable in node.free_symbols)
    return operators.has_corners(body, variable) or not all(isinstance(node, _DIFFERENTIABLE) for node in moving)


def _hessian(entry: Any, size: int) -> Tensor:
    if degree_of(entry) > 2:
        raise OutOfReach("only a piecewise quadratic function can be certified to be in a class")
    data = np.full((size, size), fmpq(0), dtype=object)
    for monomial, coefficient in terms_of(entry).items():
        if len(monomial) == 2:
            data[monomial] += coefficient
            data[monomial[::-1]] += coefficient
    return from_objects(data)
