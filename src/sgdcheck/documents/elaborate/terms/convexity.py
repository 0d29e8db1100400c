"""Projections, proximal steps, subdifferentials and minimisers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import add

from sgdcheck.documents.elaborate.core import shapes
from sgdcheck.documents.elaborate.core.reading import Reading, Row
from sgdcheck.documents.elaborate.terms import names, relations, sums
from sgdcheck.documents.syntax.parser import Expression, Factor, parse, parse_script
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, key, split
from sgdcheck.language.analysis.degrees import is_affine
from sgdcheck.language.functions import all_of, gradient
from sgdcheck.language.notation import Inner, Named, SquaredNorm
from sgdcheck.language.primitives import Lambda
from sgdcheck.language.primitives.convex import PROJECTION, PROX, membership, subgradient_inequality
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import (
    ONE,
    Add,
    Mul,
    Negative,
    Proposition,
    Quotient,
    Shape,
    Symbol,
    Term,
    Transpose,
    Zero,
    constant_value,
)
from sgdcheck.language.traversal import fresh, substitute

ARGMINS = ("argmin", "argmax")


def set_named(reading: Reading, tokens: Tokens) -> Term | None:
    """The declared convex set that the tokens spell, if they do."""
    entries = reading.scope.named(tokens[0].text) if tokens and tokens[0].kind == "letter" else []
    if not any(entry.kind and entry.kind.word == "set" and key(tokens) == entry.pattern.name for entry in entries):
        return None
    region = reading.read(tokens, tokens[0])
    return region if region.sort == "convex set" else None


def only_set(reading: Reading) -> Term | None:
    sets = [entry for entry in reading.scope.all_entries() if entry.kind and entry.kind.word == "set"]
    return reading.meaning(sets[0], sets[0].pattern.head).use((), ()) if len(sets) == 1 else None


def _function_named(reading: Reading, factor: Factor) -> Lambda | None:
    """A declared function of one vector."""
    for found in names.find(reading, factor, None) if factor.head.kind == "letter" else ():
        if found.entry.arity == 1 and not found.match.rest:
            meaning, indices = reading.meaning(found.entry, factor.head), names.indices_of(reading, factor, found)
            shape = meaning.parameters[0].shape
            variable = fresh(Symbol("u", "real", shape), meaning.use(indices, (Symbol("", "real", shape),)))
            return Lambda(variable, meaning.use(indices, (variable,)))
    return None


def prox(reading: Reading, below: Token, point: Term) -> Term:
    """The subscript is r, ηr, r/L, or r and η with a comma between them."""
    tokens = below.arguments[0]
    factors = [factor for part in parse_script(below).expressions() for own in part.summands for factor in own.factors]
    named = [(factor, function) for factor in factors if (function := _function_named(reading, factor))]
    if len(named) != 1 or len(split(tokens, "+", "-")) > 1:
        raise Stop(below, "this subscript does not name one declared function", r"Write \operatorname{prox}_{\eta r}.")
    ((factor, function),) = named
    start = tokens.index(factor.head)
    before, after = tokens[:start], tokens[start + 1 + len(factor.scripts) :]
    step: Term = ONE
    if before:
        step = reading.read(before[:-1] if before[-1].is_sign(",", r"\cdot") else before, below)
    if after and after[0].is_sign("/") and len(parse(after[1:], below).expression().summands[0].factors) == 1:
        step = step / reading.read(after[1:], below)
    elif after and after[0].is_sign(",") and not before:
        step = reading.read(after[1:], below)
    elif after:
        raise Stop(after[0], "it is not clear what this does to the step", r"Write \operatorname{prox}_{\eta r}.")
    return PROX(function, step, point)


def in_subdifferential(reading: Reading, slope: Term, written: Expression) -> Proposition:
    r"""Of `\partial f(x)`."""
    first, *rest = written.summands[0].factors
    is_plain = len(written.summands) == 1 and len(rest) == 2 and rest[1].fence == "()" and not rest[1].scripts
    function = _function_named(reading, rest[0]) if is_plain and not first.scripts else None
    if function is None:
        raise Stop(
            first.head, "only the subdifferential of one declared function is read", r"Write g \in \partial f(x)."
        )
    shape, point = function.variable.shape, reading.whole(rest[1].inside[0].expression())
    return subgradient_inequality(shapes.fitted(slope, shape), function, shapes.fitted(point, shape))


def _objective(reading: Reading, factor: Factor, row: Row, shape: Shape | None) -> tuple[Lambda, Term | None]:
    r"""Of `\arg\min_{u \in X} ...`: what is minimised, and the set."""
    head = factor.head
    if [script.text for script in factor.scripts] != ["_"]:
        raise Stop(head, "it is not clear over what this is taken", r"Write \arg\min_{x \in \mathbb{R}^d}.")
    item, *others = parse_script(factor.scripts[0]).unconditioned()
    name, space = names.spelling(item.members[0].tokens, head), item.members[-1].tokens
    region = set_named(reading, space) if item.signs else None
    is_known = not item.signs or (key(item.signs) == r"\in" and (region or relations.is_real_space(space)))
    if name is None or not is_known or others:
        raise Stop(head, "a minimiser is read over all vectors, or over a declared set")
    if region is not None:
        shape = Shape(region.shape.rows)
    elif item.signs:
        shape = Shape(*(reading.read(size.arguments[0], size) for size in space[1:]))
    elif shape is None and len(sizes := reading.dimensions()) == 1:
        shape = Shape(sizes[0])
    elif shape is None:
        raise Stop(head, f"the size of `{name}` is not clear", r"Write \arg\min_{x \in \mathbb{R}^d}.")
    stand_in = Symbol(f"<{name}>", "real", shape)
    with reading.binding({name: stand_in}):
        body = reading.row_term(row.rest(head))
    sums.require_unused(head, name, body)
    if region is None:
        sums.require_unconstrained(reading, head, name, bool(item.signs))
    variable = fresh(Symbol(name, "real", shape), body)
    body = substitute(body, {stand_in: variable})
    return Lambda(variable, body if head.text == "argmin" else -body), region


def is_argmin(member: Expression) -> bool:
    first = member.summands[0].factors[0].head
    return first.kind == "function" and first.text in ARGMINS and first is member.tokens[0]


def with_all_it_takes(member: Expression) -> Row:
    r"""An `\arg\min` that starts a member takes all of it, as no vector is added to a minimiser."""
    first = member.summands[0].factors[0]
    rest = member.tokens[1 + len(first.scripts) :]
    return Row([first, Factor(first.head, inside=(parse(rest, first.head),), fence="()")])


def minimises(reading: Reading, point: Term, member: Expression) -> Proposition:
    row = with_all_it_takes(member)
    function, region = _objective(reading, row.take(member.tokens[0]), row, point.shape)
    y = fresh(function.variable, function, point)
    within = () if region is None else (membership(y, region),)
    least = ForAll((y,), within, function(point) <= function(y))
    return least if region is None else all_of(membership(point, region), least)


def minimiser(reading: Reading, factor: Factor, row: Row) -> Term:
    """It is unique where a squared distance is part of the objective, and then it is a projection or a proximal step.

    ⟨g, u⟩ + c‖u − z‖² + λ r(u) is least at prox_{λr/2c}(z − g/2c).
    """
    function, region = _objective(reading, factor, row, None)
    if function.fault:
        return function
    u = function.variable
    parts = [(weight, part) for weight, part in _summands(function.body, ONE, u) if u in part.free_symbols]
    squares = [(weight, centre) for weight, part in parts if (centre := _centre(part, u)) is not None]
    slopes = [_times(weight, _slope(part, u)) for weight, part in parts if is_affine(part, u)]
    others = [(weight, part) for weight, part in parts if not is_affine(part, u) and _centre(part, u) is None]
    if len(squares) != 1 or len(others) > (region is None) or not u.shape.is_vector:
        advice = r"Otherwise write `x \in \arg\min ...` as a relation of its own."
        raise Stop(factor.head, "as a term, a minimiser is read only of a projection or a proximal step", advice)
    ((weight, centre),) = squares
    step = _half_reciprocal(weight)
    point = centre - _times(step, reduce(add, slopes)) if slopes else centre
    if others:
        point = PROX(Lambda(u, others[0][1]), _times(step, others[0][0]), point)
    elif region is not None:
        point = PROJECTION(region, point)
    if (constant_value(step) or 0) > 0:
        return point
    return Named(r"\operatorname{argmin}", point, (), (function,), (step > 0,))


def _times(factor: Term, term: Term) -> Term:
    return term if factor is ONE else factor if term is ONE else factor * term


def _half_reciprocal(weight: Term) -> Term:
    """η, of 1/(2η)."""
    match weight:
        case Quotient(top, Mul(two, step)) if top is ONE and constant_value(two) == 2:
            return step
    return ONE if constant_value(2 * weight) == 1 else 1 / (2 * weight)


def _summands(term: Term, weight: Term, u: Symbol) -> Sequence[tuple[Term, Term]]:
    """Each with its constant factor."""
    match term:
        case Add(left, right):
            return [*_summands(left, weight, u), *_summands(right, weight, u)]
        case Negative(operand):
            return _summands(operand, -weight, u)
        case Mul(factor, operand) if factor.is_scalar and u not in factor.free_symbols:
            return _summands(operand, _times(weight, factor), u)
        case Quotient(operand, divisor) if u not in divisor.free_symbols:
            return _summands(operand, weight / divisor, u)
    return [(weight, term)]


def _centre(part: Term, u: Symbol) -> Term | None:
    """The z of ‖u − z‖²."""
    match part:
        case SquaredNorm(operand, None) if operand is u:
            return Zero(u.shape)
        case SquaredNorm(Add(first, Negative(second)), None) if u in (first, second):
            centre = second if first is u else first
            return None if u in centre.free_symbols else centre
    return None


def _slope(affine: Term, u: Symbol) -> Term:
    match affine:
        case Inner(slope, other) | Mul(Transpose(slope), other) if u not in slope.free_symbols:
            if other is u or (isinstance(other, Add) and other.left is u and u not in other.right.free_symbols):
                return slope
    return gradient(affine, u, Zero(u.shape))
