"""The last step of an inequality: what is left is plainly not negative."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from sgdcheck.explain.narrator.glance import MAX_OPENED, difference
from sgdcheck.explain.narrator.lines import BY_ASSUMPTION, Words, joined
from sgdcheck.explain.narrator.pieces import TWO, Expander, Opening, Piece, collected, transpose, written
from sgdcheck.explain.narrator.scene import Scene
from sgdcheck.explain.narrator.surface import Binder, factors, is_plain, looks, product, shown, with_operand
from sgdcheck.kernel.interface import Coefficient, Goal, Unsupported, has_sign, is_arithmetic
from sgdcheck.language import terms
from sgdcheck.language.notation import Covariance, Inner, Named, Norm, Probability, SquaredNorm, Variance
from sgdcheck.language.operators import Expectation, Indicator, SpectralNorm, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Add, Identity, Mul, Power, Proposition, Quotient, Relation, Term, constant_value

MAX_TERMS_OF_A_FACTOR = 4
MAX_SQUARES = 2
MAX_LEFT_OVER = 4


def plainly_below(scene: Scene, small: Term, large: Term, groups: Sequence[Term]) -> Words | None:
    """Why large − small is not negative, if it is a few terms of plain sign, or a square or two."""
    with suppress(Unsupported):
        rest = merged(scene, difference(scene, large, small))
        if not rest:
            return None
        if reason := _by_signs(scene, rest, small.shape):
            return reason
        for opening, shut in ((Opening.LINEAR, ()), (Opening.PRODUCTS, groups), (Opening.PRODUCTS, ())):
            expander = Expander(scene, opening, shut)
            opened = [inner.times(piece.scale) for piece in rest for inner in expander.pieces(piece.body)]
            pieces = merged(scene, collected(opened)) if len(opened) <= MAX_OPENED else []
            if reason := _by_signs(scene, _with_squares_completed(scene, pieces), small.shape):
                return joined([*((law,) for law in expander.laws), reason])
    return None


def merged(scene: Scene, pieces: list[Piece]) -> list[Piece]:
    """With the pieces that differ only in their arrangement made one."""
    kept: list[Piece] = []
    for piece in pieces:
        alike = (n for n, other in enumerate(kept) if looks(other.body) == looks(piece.body))
        for n in alike:
            if (ratio := scene.ratio(piece.body, kept[n].body)) is not None:
                kept[n] = kept[n]._replace(scale=kept[n].scale + ratio * piece.scale)
                break
        else:
            kept.append(piece)
    return [piece for piece in kept if piece.scale]


def _by_signs(scene: Scene, pieces: list[Piece], shape: terms.Shape) -> Words | None:
    if not pieces or len(pieces) > MAX_LEFT_OVER:
        return None
    if all(is_square(scene, piece.body) for piece in pieces):
        found = [_factored(scene, piece.scale) for piece in pieces]
        if None not in found:
            bodies = [
                product([each for each in (f[0], *factors(piece.body)) if each is not terms.ONE] or [terms.ONE])
                for f, piece in zip(found, pieces, strict=True)
                if f
            ]
            total = sum(bodies[1:], start=bodies[0])
            return _said(scene, total, [each for f in found if f for each in f[1]])
    if shape.sizes or any(len(piece.scalars) > 4 for piece in pieces):
        return None
    whole = _factored(scene, scene.scales.of(written(scene.scales, pieces, shape)))  # with ‖u‖ or E[X] as an unknown
    return whole and _said(scene, *whole)


def _said(scene: Scene, gap: Term, doubtful: list[Term]) -> Words:
    needed = dict.fromkeys(fact for factor in doubtful for fact in why_nonnegative(scene, factor))
    if len(needed) == 1 and (fact := next(iter(needed))) is scene.goal.conclusion:
        return _source(scene, fact) or BY_ASSUMPTION
    since = joined(
        ((fact, " (", *source, ")") if (source := _source(scene, fact)) else (fact,) for fact in needed), " and "
    )
    return ("the difference is ", gap >= 0, *((", since ", *since) if since else ()))


def _source(scene: Scene, fact: Proposition) -> Words:
    """Nothing for an assumption."""
    if fact not in scene.goal.hypotheses:
        return tuple(cites for each, cites in scene.checker.setting.implied if each is fact and cites)[:1]
    return () if scene.name_of(fact) == BY_ASSUMPTION else scene.name_of(fact)


def _factored(scene: Scene, scale: Coefficient) -> tuple[Term, list[Term]] | None:
    """A coefficient as a product of short factors whose signs are known, and those of them that need a reason."""
    is_negative, above, below = scene.scales.factors(scale)
    odd = [factor for factor in dict.fromkeys(above + below) if (above + below).count(factor) % 2]
    doubtful = [factor for factor in odd if not is_square(scene, factor, by_hypothesis=False)]
    wrong = [factor for factor in doubtful if not scene.is_nonnegative(factor)]
    if any(not scene.is_nonnegative(-factor) for factor in wrong) or is_negative != bool(len(wrong) % 2):
        return None
    for factor in (each for each in doubtful if isinstance(each, Add)):
        count = len(scene.scales.of(factor).terms())
        if not is_plain(factor) or count > MAX_TERMS_OF_A_FACTOR or (count > 2 and not why_nonnegative(scene, factor)):
            return None
    return scene.scales.term(scale) if len(above + below) > 8 else _signed(scene, scale), [
        -f if f in wrong else f for f in doubtful
    ]


def _signed(scene: Scene, scale: Coefficient) -> Term:
    is_negative, term = scene.scales.factored(scale)
    return -term if is_negative else term


def why_nonnegative(scene: Scene, factor: Term) -> list[Proposition]:
    """As few hypotheses as give the sign. That a step size or a constant is positive goes without saying."""
    if not isinstance(factor, Add | Power | Call | terms.Negative):
        return []
    facts = [*scene.goal.hypotheses, *(fact for fact, _ in scene.checker.setting.implied)]
    scalars = list(filter(is_arithmetic, dict.fromkeys(facts)))
    silent = [fact for fact in scalars if _is_positivity(fact)]
    near = set(factor.free_symbols)
    near |= {symbol for fact in scalars if near & set(fact.free_symbols) for symbol in fact.free_symbols}
    related = [fact for fact in scalars if fact not in silent and near & set(fact.free_symbols)]

    def suffice(chosen: Sequence[Proposition]) -> bool:
        nf = Goal((*silent, *chosen), factor >= 0).checker().nf
        with suppress(Unsupported):
            return has_sign(nf, nf.lower(factor), ">=", [])
        return False

    related.sort(key=lambda fact: len(set(fact.free_symbols) ^ set(factor.free_symbols)))
    for few in ([], *([fact] for fact in related[:3])):
        if suffice(few):
            return list(few)
    for fact in reversed(related.copy()):
        if suffice(fewer := [other for other in related if other is not fact]):
            related = fewer
    return related


def _is_positivity(fact: Proposition) -> bool:
    body = fact.body if isinstance(fact, ForAll) else fact
    if not isinstance(body, Relation):
        return False
    return body.operator == "!=" or (terms.ZERO in (body.left, body.right) and len(shown(body.left + body.right)) == 3)


def is_square(scene: Scene, term: Term, binders: tuple[Binder, ...] = (), by_hypothesis: bool = True) -> bool:
    """Whether its form shows that it is not negative; for a matrix, that it is positive semidefinite."""

    def holds(inner: Term) -> bool:
        return is_square(scene, inner, binders, by_hypothesis)

    if (value := constant_value(term)) is not None:
        return value >= 0
    match term:
        case Norm() | SquaredNorm(_, None) | SpectralNorm() | Indicator() | Identity() | Variance() | Probability():
            return True
        case SquaredNorm(_, weight) if weight is not None:
            return holds(weight)
        case Covariance(left, right):
            return left is right
        case Named(value=inner) | Expectation(inner) if holds(inner):
            return True
        case Sum(body=body):
            return is_square(scene, body, (*binders, term), by_hypothesis)
        case Add(left, right) | Quotient(left, right) if holds(left) and holds(right):
            return True
        case Power(base, exponent) if (n := constant_value(exponent)) is not None and n % 2 == 0:
            return base.is_scalar or scene.is_symmetric(base)
        case Power(base, _) if holds(base):
            return True
        case Call(primitive) if primitive.name in ("abs", "sqrt", "exp"):
            return True
        case Inner(left, right):
            return _is_congruence(scene, [*map(transpose, reversed(factors(left))), *factors(right)], holds)
        case Trace(operand):
            row = factors(operand)
            turns = (row[n:] + row[:n] for n in range(len(row)))
            return (
                holds(operand) or any(_is_congruence(scene, turn, holds) for turn in turns) or _is_pairing(row, holds)
            )
        case Mul(left, right) if left.is_scalar and holds(left) and holds(right):
            return True
        case Mul() if all(holds(each) for each in factors(term) if each.is_scalar):
            if _is_congruence(scene, [each for each in factors(term) if not each.is_scalar], holds):
                return True
    is_scalar_sign = term.is_scalar and is_arithmetic(term >= 0) and scene.is_nonnegative(term, binders)
    return by_hypothesis and (is_scalar_sign or any(each in scene.goal.hypotheses for each in (term >= 0, term > 0)))


def _is_pairing(row: list[Term], holds: Callable[[Term], bool]) -> bool:
    return len(row) == 2 and all(map(holds, row))


def _is_congruence(scene: Scene, row: list[Term], holds: Callable[[Term], bool]) -> bool:
    """WᵀW, or WᵀAW for an A that is positive semidefinite."""
    while len(row) > 1:
        first, last = row[0], row[-1]
        if not (first is transpose(last) or (first is last and (first.is_scalar or scene.is_symmetric(first)))):
            return False
        row = row[1:-1]
    return not row or holds(row[0])


def _with_squares_completed(scene: Scene, pieces: list[Piece]) -> list[Piece]:
    """a‖u‖² + 2b⟨u, v⟩ + … as a‖u + (b/a) v‖² + …, inside any expectations and sums."""
    squares: list[Piece] = []
    for _ in range(MAX_SQUARES):
        forms = [(piece, *form) for piece in pieces if (form := _as_square(piece.body))]
        forms.sort(key=lambda form: form[0].scale.constant is None)
        for piece, u, pair in forms:
            crossed = [(v, scale) for _, v, _ in forms if v is not u and (scale := _share(scene, pair(u, v), pieces))]
            if crossed and scene.is_nonnegative(scene.scales.term(piece.scale)):
                parts = [Piece(word=(u,)), *(Piece(scale / (TWO * piece.scale), word=(v,)) for v, scale in crossed)]
                base = written(scene.scales, parts, u.shape)
                squares.append(Piece(piece.scale, (pair(base, base),)))
                products = (
                    Piece(-piece.scale * a.scale * b.scale, (pair(a.body, b.body),)) for a in parts for b in parts
                )
                pieces = merged(scene, [*pieces, *products])
                break
    return squares + pieces


def _share(scene: Scene, term: Term, pieces: list[Piece]) -> Coefficient | None:
    alike = (piece for piece in pieces if not term.fault and looks(piece.body) == looks(term))
    return next((piece.scale * ratio for piece in alike if (ratio := scene.ratio(piece.body, term))), None)


def _as_square(term: Term) -> tuple[Term, Callable[[Term, Term], Term]] | None:
    """What is squared, and the product that squares it."""
    match term:
        case Expectation(body) | Sum(body=body) if form := _as_square(body):
            base, pair = form
            return base, lambda a, b: with_operand(term, body, pair(a, b))
        case SquaredNorm(base, weight):
            return (
                base,
                lambda a, b: SquaredNorm(a, weight) if a is b else Inner(a, b if weight is None else weight * b),
            )
        case Power(base, exponent) if constant_value(exponent) == 2 and base.is_scalar:
            return base, lambda a, b: a**2 if a is b else a * b
        case Mul() if term.is_scalar and len(row := factors(term)) in (2, 3) and row[0] is transpose(row[-1]):
            return _as_square(SquaredNorm(row[-1], row[1] if len(row) == 3 else None))
    return None
