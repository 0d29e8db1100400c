"""Statements that take the kernel an induction, a limit or a detour, and a reader one sentence."""

from __future__ import annotations

from sgdcheck.explain.narrator.classics import classics_for
from sgdcheck.explain.narrator.glance import at_a_glance
from sgdcheck.explain.narrator.lines import Words
from sgdcheck.explain.narrator.scene import Scene
from sgdcheck.explain.narrator.surface import Place, factors, is_plain, names, product, rewritten, shown, shows
from sgdcheck.kernel.interface import ZERO, Coefficient
from sgdcheck.language.notation import Series
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.exponential import EXP, LOG
from sgdcheck.language.terms import ONE, Identity, Mul, Power, Quotient, Relation, Term, Transpose, as_term


def in_one_sentence(scene: Scene, claim: Relation) -> Words:
    """Empty if there is none."""
    if claim.operator != "=":
        return _named_inequality(scene, claim)
    return _commuting(scene, claim) or _geometric_series(scene, claim) or _logarithms(scene, claim)


def _named_inequality(scene: Scene, claim: Relation) -> Words:
    """The claim is a classical inequality, or that times a factor."""
    if claim.operator not in ("<=", ">=") or not claim.left.is_scalar:
        return ()
    small, large = (claim.left, claim.right) if claim.operator == "<=" else (claim.right, claim.left)
    for classic in classics_for(scene, small, large):
        fact = classic.relation
        if fact.operator == "<=" and fact.left is small and fact.right is large:
            return classic.name
        if fact.operator == "<=" and fact.left in shown(small) and (gap := scene.scales.of(fact.right - fact.left)):
            factor = scene.scales.of(small) / scene.scales.of(fact.left)
            if is_plain(scene.scales.term(factor)) and factor * gap == scene.scales.of(large - small):
                return classic.cited(fact)
    return ()


def _logarithms(scene: Scene, claim: Relation) -> Words:
    def opened(place: Place) -> Term | None:
        match place.term:
            case Call(primitive, (argument,)) if primitive is LOG:
                return _logarithm(argument)
        return None

    left, right = (rewritten(Place(side), opened) for side in (claim.left, claim.right))
    is_that = (left, right) != (claim.left, claim.right) and at_a_glance(scene, left, right) is not None
    return ("the laws of logarithms",) if is_that else ()


def _logarithm(term: Term) -> Term:
    match term:
        case Mul(left, right) if left.is_scalar:
            return _logarithm(left) + _logarithm(right)
        case Quotient(numerator, denominator):
            return _logarithm(numerator) - _logarithm(denominator)
        case Power(base, exponent):
            return exponent * _logarithm(base)
        case Call(primitive, (exponent,)) if primitive is EXP:
            return exponent
    return as_term(0) if term is ONE else LOG(term)


def _commuting(scene: Scene, claim: Relation) -> Words:
    """(I − γH)ᵏ H (I − γH)ᵏ = (I − γH)²ᵏ H."""

    def exponents(side: Term) -> dict[Term, Coefficient]:
        totals: dict[Term, Coefficient] = {}
        for factor in factors(side):
            base, exponent = (factor.base, factor.exponent) if isinstance(factor, Power) else (factor, ONE)
            totals[base] = totals.get(base, ZERO) + scene.scales.of(exponent)
        return totals

    left, right = exponents(claim.left), exponents(claim.right)
    matrices = {name for base in left for name in names(base)}
    is_plain_to_see = len(left) > 1 and left == right and len(matrices) == 1 and not shows(Transpose, claim.left)
    return ("polynomials in one matrix commute",) if is_plain_to_see and claim.left.shape.is_square else ()


def _geometric_series(scene: Scene, claim: Relation) -> Words:
    """Σₖ c qᵏ = c q^low / (1 − q), where the other side is plainly that."""
    summed: list[Relation] = []

    def closed(place: Place) -> Term | None:
        series = place.term
        if not isinstance(series, Series):
            return None
        row = factors(series.body)
        match [factor for factor in row if series.index in factor.free_symbols]:
            case [Power(ratio, exponent) as power] if exponent is series.index and exponent not in ratio.free_symbols:
                inverse = (
                    1 / (1 - ratio)
                    if is_plain(ratio)
                    else (Identity(ratio.shape.sizes[0]) - ratio) ** -1
                    if ratio.shape.is_square
                    else None
                )
                if inverse is not None:
                    total = inverse if scene.scales.of(series.low) == ZERO else ratio**series.low * inverse
                    summed.append(Series(series.index, series.low, power).equals(total))
                    return product([total if factor is power else factor for factor in row])
        return None

    left, right = (rewritten(Place(side), closed) for side in (claim.left, claim.right))
    is_that = len(summed) == 1 and at_a_glance(scene, left, right) is not None
    return ("the geometric series: ", summed[0]) if is_that else ()
