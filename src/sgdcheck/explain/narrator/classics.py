"""Inequalities that a student knows by name. They are only proposals: the kernel proves each use."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from sgdcheck.explain.narrator.grounds import Ground
from sgdcheck.explain.narrator.lines import Words
from sgdcheck.explain.narrator.pieces import Expander
from sgdcheck.explain.narrator.scene import Scene
from sgdcheck.explain.narrator.surface import shown, shown_of, with_operand
from sgdcheck.language.model import Apply
from sgdcheck.language.notation import Inner, Norm, SquaredNorm, Variance
from sgdcheck.language.operators import Expectation, SpectralNorm, Sum
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.elementary import ABS, SQRT
from sgdcheck.language.primitives.exponential import EXP
from sgdcheck.language.terms import Add, Entry, Mul, Negative, Power, Relation, Term, constant_value
from sgdcheck.prover.rules.roots import has_root, polar, squared

CAUCHY_SCHWARZ = "the Cauchy–Schwarz inequality"
TRIANGLE = "the triangle inequality"
JENSEN = "Jensen's inequality"

Classic = tuple[str | Words, Relation]


def classics_for(scene: Scene, small: Term, large: Term) -> list[Ground]:
    found = [*(each for term in dict.fromkeys(shown(small)) for each in _upper_bounds(scene, term, large))]
    found += _cauchy_schwarz(small, large)
    for call in shown_of(Call, small, large):
        bounds = (fact for fact in call.facts if isinstance(fact, Relation) and fact.operator in ("<=", ">="))
        found += [(f"a standard bound on {call.primitive.name}", fact) for fact in bounds if call.primitive.theorem]
    return [
        Ground(relation, (name,) if isinstance(name, str) else name)
        for name, relation in dict.fromkeys(found)
        if not relation.fault
    ]


def _upper_bounds(scene: Scene, term: Term, large: Term) -> Iterator[Classic]:
    match term:
        case Norm(inner) | Call(_, (inner,)) if isinstance(term, Norm) or term.primitive is ABS:
            yield from _bounds_on_a_norm(term, inner)
        case SquaredNorm(inner):
            yield from _bounds_on_a_square(scene, term, inner)
        case Power(inner, exponent) if constant_value(exponent) == 2 and inner.is_scalar:
            yield from _bounds_on_a_square(scene, term, inner)
        case Power(base, exponent) if base.is_scalar and any(call.primitive is EXP for call in shown_of(Call, large)):
            rate = scene.scales.term(scene.scales.of(base - 1))
            yield (
                (1 + rate <= EXP(rate), ", raised to the power ", exponent),
                term <= EXP(scene.scales.term(scene.scales.of(rate * exponent))),
            )
        case Variance(inner, given):
            yield "a variance is at most the mean square", term <= Expectation(SquaredNorm(inner), given)
        case Expectation(SquaredNorm(Add(inner, Negative(centre))), given):
            if scene.are_equal(Expectation(inner, given), centre):
                yield "a variance is at most the mean square", term <= Expectation(SquaredNorm(inner), given)
        case Expectation(Norm() | Call() as inner, given) if has_root(inner):
            yield JENSEN, term <= SQRT(Expectation(squared(inner), given))
        case Call(primitive, (Mul(left, right),)) if primitive is SQRT:
            yield "the geometric mean is at most the arithmetic mean", term <= (left + right) / 2
        case Sum(index, low, high, body, None) if has_root(body) or getattr(body, "primitive", None) is ABS:
            count = SQRT(scene.scales.term(scene.scales.of(high - low + 1)))
            yield CAUCHY_SCHWARZ, term <= count * SQRT(Sum(index, low, high, squared(body)))
            for entry in (each for each in shown_of(Entry, body) if each.positions == (index,)):
                yield CAUCHY_SCHWARZ, term <= count * Norm(entry.operand)
        case Call(primitive, (Add(left, right),)) if primitive is SQRT:
            yield "the root of a sum is at most the sum of the roots", term <= SQRT(left) + SQRT(right)
    if isinstance(term, Call | Apply) and isinstance(mean := term.arguments[-1], Expectation):
        yield JENSEN, term <= with_operand(mean, mean.body, with_operand(term, mean, mean.body))


def _bounds_on_a_norm(norm: Term, inner: Term) -> Iterator[Classic]:
    def of(part: Term) -> Term:
        return with_operand(norm, inner, part.operand if isinstance(part, Negative) else part)

    match inner:
        case Add(left, right):
            yield TRIANGLE, norm <= of(left) + of(right)
        case Sum(body=body) | Expectation(body):
            yield TRIANGLE, norm <= with_operand(inner, body, of(body))
        case Mul(matrix, vector) if len(matrix.shape.sizes) == 2:
            yield "the definition of the operator norm", norm <= SpectralNorm(matrix) * of(vector)
        case Inner(left, right):
            yield CAUCHY_SCHWARZ, norm <= Norm(left) * Norm(right)


def _bounds_on_a_square(scene: Scene, square: Term, inner: Term) -> Iterator[Classic]:
    def of(part: Term) -> Term:
        return with_operand(square, inner, part.operand if isinstance(part, Negative) else part)

    if isinstance(inner, Add):
        yield (
            "the square of a sum is at most twice the sum of the squares",
            square <= 2 * of(inner.left) + 2 * of(inner.right),
        )
        if isinstance(inner.left, Add):
            parts = (inner.left.left, inner.left.right, inner.right)
            yield CAUCHY_SCHWARZ, square <= 3 * of(parts[0]) + 3 * of(parts[1]) + 3 * of(parts[2])
        return
    match Expander(scene).pieces(inner):
        case [piece] if isinstance(mean := piece.body, Expectation | Sum) and getattr(mean, "where", None) is None:
            count = scene.scales.of(mean.high - mean.low + 1) if isinstance(mean, Sum) else piece.scale**0
            scale = scene.scales.term(piece.scale**2 * count)
            bound = with_operand(mean, mean.body, of(mean.body))
            yield JENSEN, square <= (bound if constant_value(scale) == 1 else scale * bound)
    if isinstance(inner, Mul) and len(inner.left.shape.sizes) == 2:
        yield "the definition of the operator norm", square <= SpectralNorm(inner.left) ** 2 * of(inner.right)


def _cauchy_schwarz(small: Term, large: Term) -> Iterator[Classic]:
    """For each two squares or norms of the larger side."""
    roots = {squared(term): term for term in shown(large) if isinstance(term, Norm | Call) and has_root(term)}
    squares = [term for term in dict.fromkeys(shown(large)) if isinstance(term, SquaredNorm | Expectation | Sum)]
    for first, second in combinations(list(dict.fromkeys([*roots, *squares]))[:5], 2):
        if (mixed := polar(first, second)) is None or mixed.fault:
            continue
        if first in roots and second in roots:
            yield from ((CAUCHY_SCHWARZ, side <= roots[first] * roots[second]) for side in (mixed, -mixed))
        else:
            yield CAUCHY_SCHWARZ, mixed**2 <= first * second
