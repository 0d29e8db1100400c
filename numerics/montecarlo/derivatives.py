"""Gradients and curvatures of terms, as terms."""

from __future__ import annotations

from functools import lru_cache, reduce

from sgdcheck.language.analysis.degrees import is_affine
from sgdcheck.language.model import Apply
from sgdcheck.language.notation import Notation, SquaredNorm
from sgdcheck.language.operators import At, Expectation, Gradient, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementwise import HADAMARD, unit_vector
from sgdcheck.language.primitives.exponential import LOG
from sgdcheck.language.terms import (
    ONE,
    ZERO,
    Add,
    Entry,
    Identity,
    Mul,
    Negative,
    Power,
    Quotient,
    Symbol,
    Term,
    Transpose,
    Zero,
    as_term,
)
from sgdcheck.language.traversal import fresh, substitute
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.nodes import Bend, Curvature, Entrywise, Slope


def _scaled(factor: Term, term: Term) -> Term:
    return term if factor is ONE else factor if term is ONE else Mul(factor, term)


def _pairing(left: Term, right: Term) -> Term:
    product = Mul(Transpose(left), right)
    return product if product.is_scalar else Trace(product)


@lru_cache(maxsize=1024)
def derivative(body: Term, variable: Symbol) -> Term:
    """The gradient of a scalar term, by the chain rule from the outside in."""
    return _pull_back(body, ONE, variable) if variable in body.free_symbols else Zero(variable.shape)


def _pull_back(term: Term, weight: Term, variable: Symbol) -> Term:
    """The gradient of <weight, term>, with the weight held fixed. The term uses the variable."""
    if term is variable:
        return weight
    if isinstance(term, Sum | Expectation | At):
        return _through_binder(term, weight, variable)
    parts = [(part, inner) for part, inner in _weights_of_parts(term, weight) if variable in part.free_symbols]
    if not parts:
        raise Unsupported(f"the gradient of {term} is not computed in sampling")
    return reduce(Add, [_pull_back(part, inner, variable) for part, inner in parts])


def _through_binder(term: Sum | Expectation | At, weight: Term, variable: Symbol) -> Term:
    """The weight is named outside, so that the binder neither captures its symbols nor averages over it."""
    name = weight if weight is ONE else fresh(Symbol("<weight>", "real", weight.shape), term, weight)
    if any(
        variable in part.free_symbols for part in term.children if part is not term.body and not isinstance(term, At)
    ):
        raise Unsupported(f"the gradient of {term} is not computed in sampling")
    inner: Term
    if isinstance(term, Sum):
        inner = Sum(term.index, term.low, term.high, _pull_back(term.body, name, variable), term.where)
    elif isinstance(term, Expectation):
        inner = Expectation(_pull_back(term.body, name, variable), term.given)
    else:
        inner = _through_call(term, name, variable)
    return At(name, inner, weight) if isinstance(name, Symbol) else inner


def _through_call(term: At, weight: Term, variable: Symbol) -> Term:
    parts: list[Term] = []
    if variable in term.body.free_symbols:
        parts.append(At(term.variable, _pull_back(term.body, weight, variable), term.argument))
    if variable in term.argument.free_symbols and term.variable in term.body.free_symbols:
        outer = At(term.variable, _pull_back(term.body, weight, term.variable), term.argument)
        parts.append(_pull_back(term.argument, outer, variable))
    return reduce(Add, parts) if parts else Zero(variable.shape)


def _weights_of_parts(term: Term, weight: Term) -> list[tuple[Term, Term]]:
    """Each operand, with the weight that the chain rule gives it."""
    match term:
        case SquaredNorm(operand, None):
            return [(operand, _scaled(_scaled(as_term(2), weight), operand))]
        case Notation():
            return [(term.meaning, weight)]
        case Add(left, right):
            return [(left, weight), (right, weight)]
        case Negative(operand):
            return [(operand, -weight)]
        case Transpose(operand):
            return [(operand, weight if operand.is_scalar else weight.T)]
        case Trace(operand):
            return [(operand, weight if operand.shape.rows is None else weight * Identity(operand.shape.rows))]
        case Mul(left, right) if left.is_scalar and right.is_scalar:
            return [(left, _scaled(weight, right)), (right, _scaled(weight, left))]
        case Mul(left, right) if left.is_scalar or right.is_scalar:
            factor, other = (left, right) if left.is_scalar else (right, left)
            return [(factor, _pairing(weight, other)), (other, factor * weight)]
        case Mul(left, right):
            return [(left, _scaled(weight, right.T)), (right, _scaled(left.T, weight))]
        case Quotient(numerator, denominator):
            return [(numerator, weight / denominator), (denominator, -_pairing(weight, term) / denominator)]
        case Power(base, exponent) if term.is_scalar:
            return [(base, weight * exponent * base ** (exponent - 1)), (exponent, weight * term * LOG(base))]
        case Call(primitive, arguments) if term.is_lifted:
            scalar = primitive.generic_call
            return [(Entrywise(scalar.free_symbols, scalar, arguments), weight)]
        case Call(primitive, arguments) if primitive.derivative:
            return [
                (part, weight * slope) for part, slope in zip(arguments, primitive.derivative(*arguments), strict=True)
            ]
        case Gradient(variable, body, argument):
            return [(At(variable, derivative(body, variable), argument), weight)]
        case Slope(call, position):
            return [(call.arguments[position], HADAMARD(Bend(call, position), weight))]
        case Entry(operand, (position,)) if operand.shape.is_vector:
            return [(operand, weight * unit_vector(position, operand.shape.sizes[0]))]
        case Entrywise():
            return [(part, _entrywise_weight(term, place, weight)) for place, part in enumerate(term.arguments)]
        case Apply(_, _, arguments) if term.is_scalar:
            numeric = [(place, part) for place, part in enumerate(arguments) if part.sort != "sample"]
            return [(part, _scaled(weight, Slope(term, place))) for place, part in numeric]
    return []


def _entrywise_weight(term: Entrywise, place: int, weight: Term) -> Term:
    """Each entry of the weight times the partial derivative there. For a scalar argument, their sum."""
    slope = derivative(term.body, term.variables[place])
    if term.arguments[place].is_scalar:
        return _pairing(weight, Entrywise(term.variables, slope, term.arguments))
    factor = fresh(Symbol("<weight>"), *term.variables)
    return Entrywise((factor, *term.variables), factor * slope, (weight, *term.arguments))


def curvature(body: Term, variable: Symbol) -> Term:
    """A term whose value is an interval around the eigenvalues of the Hessian, at every point."""
    if is_affine(body, variable):
        return ZERO
    match body:
        case SquaredNorm(operand, None) if _is_shift(operand, variable):
            return as_term(2)
        case Apply(_, _, arguments):
            using = [place for place, part in enumerate(arguments) if variable in part.free_symbols]
            if len(using) == 1 and _is_shift(arguments[using[0]], variable):
                origin = ZERO if variable.is_scalar else Zero(variable.shape)
                return Curvature(substitute(body, {variable: origin}), using[0])
        case Notation():
            return curvature(body.meaning, variable)
        case Add(left, right):
            return curvature(left, variable) + curvature(right, variable)
        case Negative(operand):
            return -curvature(operand, variable)
        case Mul(left, right) if left.is_scalar and variable not in left.free_symbols:
            return left * curvature(right, variable)
        case Mul(left, right) | Quotient(left, right) if right.is_scalar and variable not in right.free_symbols:
            return type(body)(curvature(left, variable), right)
        case Sum(index, low, high, term, where) if where is None or variable not in where.free_symbols:
            return Sum(index, low, high, curvature(term, variable), where)
        case Expectation(term, ()):
            return Expectation(curvature(term, variable))
    raise Unsupported(f"the curvature of {body} is not known, so no large instance is sure to meet the assumptions")


def _is_shift(term: Term, variable: Symbol) -> bool:
    is_moved = isinstance(term, Add) and term.left is variable and variable not in term.right.free_symbols
    return term is variable or is_moved
