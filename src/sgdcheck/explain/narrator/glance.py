"""Whether a student would see at a glance that two terms are equal, and by which law.

The kernel's normal form does far more than that in one step: it unfolds every name and takes every expectation. So
here the terms must cancel in small groups that show the same names, after no more than a few brackets are opened.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from sgdcheck.explain.narrator.lines import Words, joined
from sgdcheck.explain.narrator.pieces import LINEARITY, Expander, Opening, Piece, collected, piece_of, written
from sgdcheck.explain.narrator.scene import Scene
from sgdcheck.explain.narrator.surface import (
    MEAN,
    SUM,
    Place,
    is_drawn,
    is_inverse,
    is_plain,
    looks,
    marks,
    names,
    rewritten,
    shown,
    shown_of,
    shows,
    summands,
)
from sgdcheck.kernel.interface import ONE, Unsupported
from sgdcheck.language.model import Iterate
from sgdcheck.language.notation import Inner, Named, Series, SquaredNorm
from sgdcheck.language.operators import Expectation, Product, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import Add, Power, Quotient, Shape, Term, Transpose, constant_value

MAX_OPENED = 12
"""Terms that one can multiply out in one's head, on both sides together."""

MAX_ARITHMETIC = 100
"""Signs in the coefficients that have to be compared."""

SLIGHT_ARITHMETIC = 16
MAX_IN_GROUP = 6

COLLECTING = "collecting terms"
SIMPLIFYING = "simplifying"
CANCELLING = "simplifying the factor"
REARRANGING = "rearranging"
FRACTIONS = "putting over a common denominator, and cancelling"
INNER = "an inner product is a row times a column"


def difference(scene: Scene, first: Term, second: Term) -> list[Piece]:
    expander = Expander(scene)
    return collected([*expander.pieces(first), *(piece.times(-ONE) for piece in expander.pieces(second))])


def at_a_glance(scene: Scene, first: Term, second: Term, groups: Sequence[Term] = ()) -> Words | None:
    try:
        return _at_a_glance(scene, first, second, groups)
    except Unsupported:
        return None


def _at_a_glance(scene: Scene, first: Term, second: Term, groups: Sequence[Term]) -> Words | None:
    rest = difference(scene, first, second)
    if (arithmetic := _arithmetic(scene, first, second)) > MAX_ARITHMETIC:
        return None
    if not rest:
        reason = _for_coefficients(scene, first, second)
        return (CANCELLING,) if reason == SIMPLIFYING and arithmetic <= SLIGHT_ARITHMETIC else (reason,)
    if (why := _cancelling(scene, rest, first.shape)) is not None:
        return _if_terms_merge(why, first, second)
    if _are_one_fraction(scene, first, second):
        return (FRACTIONS,)
    for opening, shut in ((Opening.LINEAR, ()), (Opening.PRODUCTS, groups), (Opening.PRODUCTS, ())):
        expander = Expander(scene, opening, shut)
        opened = [inner.times(piece.scale) for piece in rest for inner in expander.pieces(piece.body)]
        if len(opened) <= MAX_OPENED and (why := _cancelling(scene, collected(opened), first.shape)) is not None:
            laws = [(law,) for law in expander.laws]
            why = joined([*laws, () if laws and why == (REARRANGING,) else why]) or (REARRANGING,)
            return _if_terms_merge(why, first, second)
    return None


def _if_terms_merge(why: Words, first: Term, second: Term) -> Words:
    """Rearranging gets no line of its own, so it must not hide that the terms become fewer."""
    return (COLLECTING,) if why == (REARRANGING,) and looks(first).total() != looks(second).total() else why


def _are_one_fraction(scene: Scene, first: Term, second: Term) -> bool:
    """By the arithmetic of fractions, with each sum or value of a function for a letter."""
    if isinstance(first, Call) and isinstance(second, Call) and first.primitive is second.primitive:
        return all(_are_one_fraction(scene, a, b) for a, b in zip(first.arguments, second.arguments, strict=True))
    divides = any(not is_plain(each.denominator) for each in shown_of(Quotient, first, second))
    is_short = len(shown(first)) + len(shown(second)) <= 2 * MAX_ARITHMETIC
    return first.is_scalar and divides and is_short and not scene.scales.of(first - second)


def _arithmetic(scene: Scene, first: Term, second: Term) -> int:
    """How many signs there are in the coefficients that differ. To multiply out a long one is too much in any case."""
    own, other = (set(_coefficients(side)) for side in (first, second))
    return sum(
        len(shown(each)) if len(scene.scales.of(each).terms()) <= MAX_OPENED else MAX_ARITHMETIC + 1
        for each in own ^ other
    )


def _coefficients(term: Term) -> list[Term]:
    plain = [inner for inner in shown(term) if is_plain(inner)]
    inside = {part for each in plain for part in shown(each)[1:]}
    return [each for each in plain if each not in inside]


def tidying(first: Term, second: Term) -> str:
    """What takes a term to a shorter one with no bracket opened."""
    means, inverses = (
        [sum(map(is_it, shown(term))) for term in (first, second)] for is_it in (_is_idle_mean, is_inverse)
    )
    laws = {"a constant is its own expectation": means, "cancelling an inverse": inverses}
    return "; ".join(law for law, counts in laws.items() if len(set(counts)) > 1) or COLLECTING


def _is_idle_mean(term: Term) -> bool:
    return isinstance(term, Expectation) and not term.body.is_random


def _for_coefficients(scene: Scene, first: Term, second: Term) -> str:
    if (reason := tidying(first, second)) != COLLECTING:
        return reason
    counts = {len(Expander(scene).pieces(side)) for side in (first, second)}
    if len(counts) > 1:
        return COLLECTING
    if is_plain(first) or set(summands(first)) == set(summands(second)):
        return REARRANGING if Counter(_leaves(first)) == Counter(_leaves(second)) else SIMPLIFYING
    return "taking out constant factors" if Counter(marks(first)) == Counter(marks(second)) else COLLECTING


def _leaves(term: Term) -> list[Term]:
    return [inner for inner in shown(term) if len(shown(inner)) == 1 and constant_value(inner) != 1]


def _cancelling(scene: Scene, pieces: list[Piece], shape: Shape) -> Words | None:
    """Why the pieces add up to 0. They are grouped ever more loosely, and each group must cancel by itself."""
    pieces = [_from_the_start(scene, piece) for piece in pieces]
    if any(count == 1 and not _may_vanish(key, pieces) for key, count in Counter(map(_loosest, pieces)).items()):
        return None
    reasons = []
    for key, law in _LIKENESSES:
        alike: dict[Hashable, list[Piece]] = {}
        for piece in pieces:
            alike.setdefault(key(piece), []).append(piece)
        for group in alike.values():
            if len(group) <= MAX_IN_GROUP and (reason := law(scene, group)) and _adds_up_to_zero(scene, group, shape):
                reasons.append((reason,))
                pieces = [piece for piece in pieces if piece not in group]
    return None if pieces else joined(reasons)


def _from_the_start(scene: Scene, piece: Piece) -> Piece:
    """f(x₀) shows the same names as the f(xₜ) of a sum that it is the first term of."""
    starts = scene.starts if not shows(Iterate, piece.body) else {}
    body = rewritten(Place(piece.body), lambda place: starts.get(place.term))
    return piece if body is piece.body else piece_of(body).times(piece.scale)


def _adds_up_to_zero(scene: Scene, group: list[Piece], shape: Shape) -> bool:
    first, *others = group
    return scene.are_equal(written(scene.scales, [first.times(-ONE)], shape), written(scene.scales, others, shape))


def _unknowns(pieces: Sequence[Piece]) -> list[Term]:
    return [unknown.atoms[0].node for piece in pieces for unknown in piece.scale.generators]


def _may_vanish(key: Hashable, pieces: list[Piece]) -> bool:
    (piece,) = (piece for piece in pieces if _loosest(piece) == key)
    return _of_one([piece]) is not None


def _exact(piece: Piece) -> Hashable:
    return frozenset(Counter(marks(piece.body)).items())


def _any_draw(piece: Piece) -> Hashable:
    return frozenset(Counter(mark.name if mark.is_drawn else mark for mark in marks(piece.body)).items())


def _loosest(piece: Piece) -> Hashable:
    return frozenset(mark.name for mark in marks(piece.body)) - {SUM, "Product", "Power"}


def _of_one(group: list[Piece]) -> str | None:
    """A coefficient may be 0 by the laws of the functions in it."""
    unknowns = _unknowns(group)
    if shown_of(Named, *unknowns):
        return None
    calls = dict.fromkeys(call.primitive.name for call in shown_of(Call, *unknowns))
    has_powers = any(isinstance(unknown, Power) for unknown in unknowns)
    laws = [*calls, *["powers"] * has_powers]
    return f"the rules for {' and '.join(laws)}" if laws else None


def _of_arrangement(scene: Scene, group: list[Piece]) -> str | None:
    if len(group) == 1:
        return _of_one(group)
    bodies = [piece.body for piece in group]
    if shown_of(Trace, *bodies):
        is_trace = all(shown_of(Trace, body) for body in bodies)
        return "the trace is linear and cyclic" if is_trace else "a scalar is its own trace, and the trace is cyclic"
    if len({_nesting(body, (Sum, Expectation, Add)) for body in bodies}) > 1 and shows(Sum | Expectation, *bodies):
        is_of_sums = shows(Sum, *bodies) and len({_nesting(body, (Sum, Add)) for body in bodies}) > 1
        return LINEARITY[Sum if is_of_sums else Expectation]
    ranges = {tuple((total.low, total.high) for total in shown_of(Sum, body)) for body in bodies}
    if len(ranges) > 1:
        return "swapping the sums" if len(set(map(frozenset, ranges))) == 1 else _of_sums(scene, group)
    if shown_of(Transpose, *bodies) and shows(Inner | SquaredNorm, *bodies):
        return REARRANGING if len({_nesting(body, (Inner, SquaredNorm)) for body in bodies}) == 1 else INNER
    return REARRANGING


def _nesting(term: Term, kinds: tuple[type, ...]) -> tuple[type, ...]:
    return tuple(type(inner) for inner in shown(term) if isinstance(inner, kinds) and not is_plain(inner))


def _of_laws(scene: Scene, group: list[Piece]) -> str | None:
    is_mean = all(MEAN in names(piece.body) for piece in group)
    return "the draws have the same law" if len(group) > 1 and is_mean else None


def _of_sums(scene: Scene, group: list[Piece]) -> str | None:
    """Sums, products and powers of the same things, over other ranges."""
    bodies = [piece.body for piece in group]
    sums = shown_of(Sum, *bodies)
    if (
        len(group) == 1
        or shown_of(Series, *bodies)
        or any(is_drawn(s) or s.index not in s.body.free_symbols for s in sums)
    ):
        return None
    if not _holds_on_every_outcome(scene, group):
        return None
    if not sums:
        if shown_of(Product, *bodies):
            return "taking a factor out of the product"
        return (
            "the rules for powers" if any(power.exponent.free_symbols for power in shown_of(Power, *bodies)) else None
        )
    depths = [sum(mark.name == SUM for mark in marks(body)) for body in bodies]
    if not _loosest(group[0]) and 0 in depths:
        return "the geometric sum" if shown_of(Power, *bodies) else "adding up the terms"
    if len(set(depths)) == 1:
        return "joining the ranges of the sums" if len(group) % 2 else "shifting the index"
    if len(group) < 3:
        return None
    if min(depths):
        return "counting each diagonal term once and each pair twice" if len(group) <= 4 else None
    return (
        None
        if depths.count(0) > len(group) - 2
        else "the sum telescopes"
        if depths.count(0) > 1
        else "splitting off an end of the sum"
    )


def _holds_on_every_outcome(scene: Scene, group: list[Piece]) -> bool:
    """Otherwise it rests on the laws of the draws, and that needs a step of its own."""

    def unaveraged(place: Place) -> Term | None:
        return rewritten(place.at(place.term.body), unaveraged) if isinstance(place.term, Expectation) else None

    if not shown_of(Expectation, *(piece.body for piece in group)):
        return True
    bare = [piece_of(rewritten(Place(piece.body), unaveraged)).times(piece.scale) for piece in group]
    return _adds_up_to_zero(scene, bare, group[0].body.shape)


_LIKENESSES: tuple[tuple[Callable[[Piece], Hashable], Callable[[Scene, list[Piece]], str | None]], ...] = (
    (_exact, _of_arrangement),
    (_any_draw, _of_laws),
    (_loosest, _of_sums),
)
