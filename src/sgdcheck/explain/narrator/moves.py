"""Rewritings that need no hypothesis. Each does one thing that has a name, to the terms that do not yet cancel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple, TypeAlias

from sgdcheck.explain.narrator.glance import REARRANGING, difference, tidying
from sgdcheck.explain.narrator.lines import Words, joined, listed
from sgdcheck.explain.narrator.pieces import PAIRS, Expander, Opening, collected, second_index, written
from sgdcheck.explain.narrator.scene import Scene
from sgdcheck.explain.narrator.surface import (
    MEAN,
    Place,
    factors,
    is_drawn,
    is_plain,
    looks,
    marks,
    names,
    operands,
    product,
    rewritten,
    shown,
    shown_of,
    shows,
    summands,
    with_operand,
)
from sgdcheck.kernel.interface import ONE
from sgdcheck.language import terms
from sgdcheck.language.model import Apply, Iterate
from sgdcheck.language.notation import Covariance, Inner, Named, Probability, SquaredNorm, Variance
from sgdcheck.language.operators import At, Expectation, Gradient, Indicator, Product, Sum, Trace
from sgdcheck.language.terms import Add, Entry, Mul, Negative, Power, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import find, fresh, step_at, substitute


class Change(NamedTuple):
    term: Term
    reason: Words


@dataclass
class View:
    """One side of the relation, with what it is to be brought to: the other side, and the facts that are left."""

    scene: Scene
    own: Term
    other: Term
    facts: Sequence[Term]
    groups: list[Term]

    @cached_property
    def settled(self) -> set[Term]:
        """The summands that the other side has too."""
        left_over = {piece.key for piece in difference(self.scene, self.own, self.other)}
        pieces = {term: Expander(self.scene).pieces(term) for term in summands(self.own) if not is_plain(term)}
        return {term for term, own in pieces.items() if own and left_over.isdisjoint(piece.key for piece in own)}

    @cached_property
    def wanted(self) -> list[Term]:
        """All that the other side and the facts show."""
        return list(dict.fromkeys(inner for term in (self.other, *self.facts) for inner in shown(term)))

    @cached_property
    def within_reach(self) -> list[Term]:
        """That, and what the definitions of its names show."""
        return [
            *self.wanted,
            *(inner for name in self.wanted if isinstance(name, Named) for inner in shown(name.value)),
        ]

    def changed(self, rule: Callable[[Place], Change | None]) -> Change | None:
        """With the rule applied wherever it fits."""
        reasons = []

        def noting(place: Place) -> Term | None:
            if (change := rule(place)) is None or change.term.fault:
                return None
            reasons.append(change.reason)
            return change.term

        new = self.scene.scales.with_tidy_integers(rewritten(Place(self.own), noting, self.settled))
        if not reasons or new.fault:
            return None
        has_new_zero = any(
            each not in shown(self.own) for each in shown(new) if each is terms.ZERO or isinstance(each, terms.Zero)
        )
        return Change(Expander(self.scene).term(new) if has_new_zero else new, joined(reasons))


Move: TypeAlias = Callable[[View], Change | None]


def everywhere(rule: Callable[[View, Place], Change | None]) -> Move:
    return lambda view: view.changed(lambda place: rule(view, place))


# Definitions

NOTATIONS = {Variance: "the variance", Covariance: "the covariance", Probability: "probability"}


def _unfolded(view: View, is_chosen: Callable[[Place], bool]) -> Change | None:
    opened: list[Term | str] = []

    def unfold(place: Place) -> Change | None:
        term = place.term
        if not (isinstance(term, Named | Variance | Covariance | Probability) and is_chosen(place)):
            return None
        opened.append(term if isinstance(term, Named) else NOTATIONS[type(term)])
        return Change(_with_new_indices(_without_at(view.scene, term.meaning, place), place), ())

    change = view.changed(unfold)
    distinct = {getattr(each, "name", each): each for each in reversed(opened)}
    shown_once = [each for each in opened if each in distinct.values()]
    return change and Change(change.term, ("the definition of ", *listed(shown_once)))


def _with_new_indices(term: Term, place: Place) -> Term:
    """A sum over i is hard to read inside another sum over i."""

    def renamed(inner: Place) -> Term | None:
        total = inner.term
        if not isinstance(total, Sum) or total.index not in place.bound:
            return None
        index = second_index(total, *place.bound)
        where = None if total.where is None else substitute(total.where, {total.index: index})
        return Sum(index, total.low, total.high, substitute(total.body, {total.index: index}), where)

    return rewritten(Place(term), renamed)


def _without_at(scene: Scene, term: Term, place: Place) -> Term:
    if isinstance(term, At) and scene.are_equal(plain := substitute(term.body, {term.variable: term.argument}), term):
        return plain
    return term


def foreign_names(view: View) -> Change | None:
    """Unfold the names that neither the other side nor a fact has, even inside a definition of its own."""
    deep = view.within_reach

    def is_foreign(place: Place) -> bool:
        term = place.term
        if not isinstance(term, Named):
            return not any(type(each) is type(term) for each in deep)
        if isinstance(term.value, Expectation) and term.shape.is_square and not term.indices + term.arguments:
            return False  # it is for the other side to arrive at a moment such as H
        if place.binders and place.bound.isdisjoint(term.free_symbols) and shows(Sum, term.value):
            return False  # a mean, from which the terms of a sum deviate
        namesakes = [each for each in deep if isinstance(each, Named) and each.name == term.name]
        if any(_is_later(view, term, each) for each in namesakes) and term not in view.wanted:
            return True
        is_general = any(not _is_fixed(view, each) for each in (term, *namesakes))
        return not (term in namesakes or (namesakes and (is_general or term.arguments or term.is_random)))

    return _unfolded(view, is_foreign)


def _is_later(view: View, name: Named, other: Named) -> bool:
    pairs = zip(name.indices[-1:], other.indices[-1:], strict=False)
    return bool(find(Iterate, name)) and any(view.scene.scales.of(a - b) == ONE for a, b in pairs)


def _is_fixed(view: View, term: Term) -> bool:
    """Whether it has no index that a sum binds, or that a fact leaves open."""
    return set(term.free_symbols) <= {symbol for part in view.scene.goal.parts for symbol in part.free_symbols}


def large_names(view: View) -> Change | None:
    return _unfolded(view, lambda place: not is_plain(place.term) and place.term not in view.wanted)


def shared_names(view: View) -> Change | None:
    """Those that both sides have, and that do not cancel."""
    return _unfolded(view, lambda place: isinstance(place.term, Named) and not is_plain(place.term))


def all_names(view: View) -> Change | None:
    return _unfolded(view, lambda _: True)


@everywhere
def naming(view: View, place: Place) -> Change | None:
    """E[x_t x_tᵀ] is the H that the other side has."""
    term = place.term
    if isinstance(term, Named) and term not in view.wanted:  # η_{t+1-1} prints as η_t, and is another term
        for name in (each for each in view.wanted if isinstance(each, Named) and str(each) == str(term)):
            if view.scene.are_equal(term, name, place.binders):
                return Change(name, (REARRANGING,))
    if isinstance(term, Expectation | Sum):
        for name in (each for each in view.wanted if isinstance(each, Named) and names(each.value) == names(term)):
            if view.scene.are_equal(term, name, place.binders):
                return Change(name, ("the definition of ", name))
    if isinstance(term, Expectation) and isinstance(term.body, Inner):
        for mean in (each for each in view.wanted if isinstance(each, Expectation) and each.shape.is_square):
            if looks(mean) == looks(term) and view.scene.are_equal(term, Trace(mean), place.binders):
                return Change(Trace(mean), ("an inner product is the trace of the outer product",))
    if isinstance(term, Expectation) and isinstance(norm := term.body, SquaredNorm):
        for name in (
            each
            for each in view.wanted
            if isinstance(each, Named) and looks(each.value) == looks(Expectation(SquaredNorm(norm.operand)))
        ):
            trace = Trace(name if norm.weight is None else norm.weight * name)
            if view.scene.are_equal(term, trace, place.binders):
                return Change(trace, ("a squared norm is a trace; the definition of ", name))
    return None


def _stepped(view: View, iterate: Iterate) -> Change | None:
    recurrence, time = iterate.recurrence, constant_value(iterate.time)
    if time is not None and recurrence.first <= time < recurrence.first_step:
        start = recurrence.starts[iterate.which][int(time) - recurrence.first]
        return Change(start, (REARRANGING,) if str(start) == str(iterate) else ("the starting value of ", iterate))
    if not view.scene.is_nonnegative(iterate.time - recurrence.first_step):
        return None
    return Change(step_at(recurrence, iterate.which, iterate.time), ("the recursion for ", iterate))


@everywhere
def starts(view: View, place: Place) -> Change | None:
    iterate = place.term
    is_start = isinstance(iterate, Iterate) and constant_value(iterate.time) == iterate.recurrence.first
    return _stepped(view, iterate) if isinstance(iterate, Iterate) and is_start else None


@everywhere
def latest_iterates(view: View, place: Place) -> Change | None:
    """x_{t+1} by its recursion, if something speaks of x_t."""
    iterate = place.term
    if not isinstance(iterate, Iterate) or not _is_fixed(view, iterate) or iterate in shown(view.other):
        return None
    others = (
        each for each in find(Iterate, view.own, view.other, *view.facts) if each.recurrence is iterate.recurrence
    )
    leads = (view.scene.scales.of(iterate.time - each.time).constant for each in others)
    is_late = any(lead is not None and lead > 0 for lead in leads) or constant_value(iterate.time) is not None
    return _stepped(view, iterate) if is_late else None


@everywhere
def any_iterates(view: View, place: Place) -> Change | None:
    iterate = place.term
    if not isinstance(iterate, Iterate) or iterate in shown(view.other):
        return None
    recurrence = iterate.recurrence
    if place.binders and view.scene.is_nonnegative(iterate.time - recurrence.first_step, place.binders):
        return Change(step_at(recurrence, iterate.which, iterate.time), ("the recursion for ", iterate))
    return _stepped(view, iterate)


# Gradients


@everywhere
def differentiating(view: View, place: Place) -> Change | None:
    gradient = place.term
    if not isinstance(gradient, Gradient) or isinstance(gradient.body, Apply):
        return None
    if any(
        isinstance(each, Gradient) and names(each) >= names(gradient) - names(gradient.argument)
        for each in view.within_reach
    ):
        return None
    return _differentiated(view, place)


@everywhere
def differentiating_all(view: View, place: Place) -> Change | None:
    gradient = place.term
    if not isinstance(gradient, Gradient):
        return None
    if gradient.variable not in gradient.body.free_symbols and gradient.shape.sizes:
        return Change(terms.Zero(gradient.shape), ("a constant has the gradient 0",))
    return None if isinstance(gradient.body, Apply) else _differentiated(view, place) or _of_a_form(view, gradient)


def _of_a_form(view: View, gradient: Gradient) -> Change | None:
    """(u − c)ᵀ A (u − c), whatever A is made of."""
    match factors(gradient.body):
        case [terms.Transpose(left), matrix, right] if left is right:
            new = (matrix + matrix.T) * substitute(right, {gradient.variable: gradient.argument})
            if view.scene.are_equal(new, gradient):
                return Change(new, ("the gradient of a quadratic form",))
    return None


def _differentiated(view: View, place: Place) -> Change | None:
    gradient, scene = place.term, view.scene
    assert isinstance(gradient, Gradient)

    def inside(body: Term, binders: tuple[Sum, ...]) -> Term | None:
        match body:
            case Named(value=value):
                return inside(value, binders)
            case Apply() if body.arguments[-1] is gradient.variable:
                return Gradient(gradient.variable, body, gradient.argument)
            case Mul(scale, rest) if gradient.variable not in scale.free_symbols and scale.is_scalar:
                return (found := inside(rest, binders)) and scale * found
            case Sum(index, low, high, term, where) if index not in gradient.argument.free_symbols:
                return (found := inside(term, (*binders, body))) and Sum(index, low, high, found, where)
            case Expectation(term, ()) if not gradient.argument.is_random:
                return (found := inside(term, binders)) and Expectation(found)
        return scene.read(Gradient(gradient.variable, body, gradient.argument), (*place.binders, *binders))

    new = inside(gradient.body, ())
    if new is None or new is gradient or len(shown(new)) > 60:
        return None
    what = (
        (" the definition of ", substitute(gradient.body, {gradient.variable: gradient.argument}))
        if isinstance(gradient.body, Named)
        else ()
    )
    under = " under the expectation" if isinstance(new, Expectation) else ""
    return Change(new, ("differentiating", *what, under))


# Algebra


def _opening(view: View, opening: Opening, groups: Sequence[Term]) -> Change | None:
    plain, expander = Expander(view.scene), Expander(view.scene, opening, groups)
    left_over = {piece.key for piece in difference(view.scene, view.own, view.other)}
    before, after = plain.pieces(view.own), []
    for piece in before:
        opened = collected(expander.pieces(piece.body)) if piece.key in left_over else [piece._replace(scale=ONE)]
        after += [each.times(piece.scale) for each in opened]
    if not expander.laws or [piece.key for piece in before] == [piece.key for piece in after]:
        return None
    return Change(written(view.scene.scales, after, view.own.shape), joined((law,) for law in expander.laws))


def linearity(view: View) -> Change | None:
    return _opening(view, Opening.LINEAR, ())


def multiplying(view: View) -> Change | None:
    return _opening(view, Opening.PRODUCTS, view.groups)


def multiplying_all(view: View) -> Change | None:
    return _opening(view, Opening.PRODUCTS, ())


def collecting(view: View) -> Change | None:
    new = Expander(view.scene).term(view.own)
    is_shorter = len(marks(new)) < len(marks(view.own)) or len(shown_of(terms.Zero, view.own)) > len(
        shown_of(terms.Zero, new)
    )
    return Change(new, (tidying(view.own, new),)) if is_shorter else None


@everywhere
def coordinates(view: View, place: Place) -> Change | None:
    """A norm or an inner product as a sum, if the other side speaks of coordinates."""
    term = place.term
    if not (isinstance(term, SquaredNorm | Inner) and shown_of(Entry, view.other)) or getattr(term, "weight", None):
        return None
    first, second = (term.operand, term.operand) if isinstance(term, SquaredNorm) else (term.left, term.right)
    if not first.shape.is_vector:
        return None
    k = fresh(Symbol("k", "index"), term, *place.bound)
    body = first.entry(k) ** 2 if first is second else first.entry(k) * second.entry(k)
    return Change(Sum(k, terms.ONE, first.shape.sizes[0], body), ("coordinate by coordinate",))


@everywhere
def entry_of_a_name(view: View, place: Place) -> Change | None:
    """The coordinates of a sum are the sums of the coordinates."""
    if not isinstance(entry := place.term, Entry):
        return None
    new = Expander(view.scene, Opening.LINEAR).term(entry, place.bound)
    return (
        Change(new, ("coordinate by coordinate",))
        if isinstance(entry.operand, Add | Sum | Mul) and new is not entry
        else None
    )


@everywhere
def recentring(view: View, place: Place) -> Change | None:
    """(y − xᵀu)² beside (y − xᵀw)² is ((y − xᵀw) − xᵀ(u − w))², if the other side speaks of u − w."""
    square = place.term
    if not (isinstance(square, Power | SquaredNorm) and isinstance(base := operands(square)[0], Add)):
        return None
    for gap in shown_of(Add, view.other):
        match gap:
            case Add(Symbol() as point, Negative(centre)) if point not in base.left.free_symbols:
                at_centre, slope = substitute(base, {point: centre}), substitute(base.right, {point: gap})
                new = Add(at_centre, slope)
                is_beside = at_centre is not base and with_operand(square, base, at_centre) in shown(view.own)
                if is_beside and view.scene.are_equal(new, base, place.binders):
                    view.groups += [at_centre, gap]
                    return Change(with_operand(square, base, new), ("adding and subtracting ", centre))
    return None


# Sums


@everywhere
def centring(view: View, place: Place) -> Change | None:
    """(1/M) Σ xᵢ − m is (1/M) Σ (xᵢ − m), since the sum has M terms."""
    if not isinstance(place.term, Add):
        return None
    scene = view.scene
    match Expander(scene).pieces(place.term, place.bound):
        case [mean, centre] if isinstance(total := mean.body, Sum) and not shown_of(Sum, centre.body):
            count = scene.count(total, place.binders)
            if count is None:
                return None
            is_mean = mean.scale * scene.scales.of(count) == -centre.scale
            is_wanted = total.is_random or any(isinstance(each, Add) for each in view.within_reach)
            if is_mean and is_wanted and total.index not in centre.body.free_symbols:
                view.groups.append(deviation := total.body - centre.body)
                new = scene.scales.term(mean.scale) * Sum(total.index, total.low, total.high, deviation, total.where)
                return Change(new, ("the sum has ", count, " terms, so ", centre.body, " can go inside it"))
    return None


@everywhere
def equal_terms(view: View, place: Place) -> Change | None:
    total = place.term
    if not isinstance(total, Sum):
        return None
    if isinstance(inner := total.body, Sum) and {inner.index, total.index}.isdisjoint(inner.body.free_symbols):
        return _equal_pairs(view.scene, total, inner, place)
    if total.index in total.body.free_symbols or (count := view.scene.count(total, place.binders)) is None:
        return None
    return Change(count if total.body is terms.ONE else count * total.body, ("the sum has ", count, " equal terms"))


@everywhere
def equal_means(view: View, place: Place) -> Change | None:
    """Σᵢ E[Xᵢ] is E[X₁] times the number of terms, if the Xᵢ have one law."""
    total, scene = place.term, view.scene
    if not isinstance(total, Sum) or total.is_random or MEAN not in names(total) or shows(Sum, total.body):
        return None
    first, count = substitute(total.body, {total.index: total.low}), scene.count(total, place.binders)
    if (
        count is None
        or not is_plain(count, place.bound)
        or not scene.are_equal(total.body, first, (*place.binders, total))
    ):
        return None
    return Change(count * first, ("the sum has ", count, " equal terms, since the draws have the same law"))


def _equal_pairs(scene: Scene, outer: Sum, inner: Sum, place: Place) -> Change | None:
    count = scene.read(with_operand(outer, inner, with_operand(inner, inner.body, terms.ONE)), place.binders)
    return (
        Change(count * inner.body, ("there are ", count, " pairs")) if count is not None and is_plain(count) else None
    )


@everywhere
def deviations(view: View, place: Place) -> Change | None:
    """Deviations from a mean add up to 0. So their square does, and the pairs are minus half of the squares."""
    total, scene = place.term, view.scene
    match total:
        case Sum(i, low, high, Sum(j, _, _, body, None), None):
            squares = Sum(i, low, high, substitute(body, {j: i}))
            for part in (each for each in shown(body) if isinstance(each, Add | Named) and j not in each.free_symbols):
                if (
                    i in part.free_symbols
                    and scene.are_equal(whole := Sum(i, low, high, part), 0 * part, place.binders)
                    and scene.are_equal(total, -squares / 2, place.binders)
                ):
                    new = -(terms.ONE / 2 * Expander(scene).term(squares, place.bound))
                    return Change(
                        new, ("squaring ", whole.equals(0), " shows that the pairs are minus half the squares")
                    )
    return None


@everywhere
def diagonal(view: View, place: Place) -> Change | None:
    """Σᵢ Σⱼ 𝟙[i = j] aᵢⱼ is Σᵢ aᵢᵢ."""
    match place.term:
        case Sum(i, low, high, Sum(j, _, _, body, None), None):
            equal = {Indicator(Relation(i, "=", j)), Indicator(Relation(j, "=", i))}
            rest = [factor for factor in factors(body) if factor not in equal]
            if 0 < len(rest) < len(factors(body)):
                new = Sum(i, low, high, substitute(product(rest), {j: i}))
                if view.scene.are_equal(new, place.term, place.binders):
                    return Change(new, ("only the terms with ", i.equals(j), " are left"))
    return None


@everywhere
def pairs_apart(view: View, place: Place) -> Change | None:
    """A symmetric double sum of means, if the other side has no double sum."""
    if any(isinstance(total.body, Sum) for total in shown_of(Sum, view.other)):
        return None
    match place.term:
        case Sum(i, low, high, Sum(j, _, _, Expectation() as body, None), None):
            new = Sum(i, low, high, substitute(body, {j: i})) + 2 * Sum(i, low, high, Sum(j, i + 1, high, body))
            if view.scene.are_equal(new, place.term, place.binders):
                return Change(new, (PAIRS,))
    return None


@everywhere
def sums_outwards(view: View, place: Place) -> Change | None:
    """E⟨Σⱼ aⱼ, b⟩ is Σⱼ E⟨aⱼ, b⟩, of which a fact may speak."""
    mean = place.term
    if not (view.facts and isinstance(mean, Expectation) and isinstance(mean.body, Inner)):
        return None
    for total, other in permutations((mean.body.left, mean.body.right)):
        if isinstance(total, Sum) and not is_drawn(total) and total.index not in other.free_symbols:
            term = with_operand(mean, mean.body, with_operand(mean.body, total, total.body))
            return Change(with_operand(total, total.body, term), ("linearity of the inner product",))
    return None


@everywhere
def last_terms(view: View, place: Place) -> Change | None:
    """A sum, a product or a power up to n + 1, if something speaks of the one up to n."""
    term, scene = place.term, view.scene
    match term:
        case Sum(index, low, high, body, None) if scene.is_nonnegative(high - low, place.binders):
            shorter: Term = Sum(index, low, high - 1, body)
            new, what = shorter + substitute(body, {index: high}), "term of the sum"
        case Product(index, low, high, body, descending) if scene.is_nonnegative(high - low, place.binders):
            shorter, last = Product(index, low, high - 1, body, descending), substitute(body, {index: high})
            new, what = last * shorter if descending else shorter * last, "factor of the product"
        case _:
            return None
    ends = (each.high for each in view.wanted if isinstance(each, Sum | Product) and type(each) is type(term))
    if any(scene.scales.of(high - end) == ONE for end in ends):
        return Change(new, ("splitting off the last ", what))
    return None


def _length(view: View, term: Term) -> int | None:
    """Of a sum or a product, if it is a number."""
    if not isinstance(term, Sum | Product) or getattr(term, "where", None) is not None:
        return None
    length = view.scene.scales.of(term.high - term.low + 1).constant
    return None if length is None else max(int(length), 0)


@everywhere
def empty_ranges(view: View, place: Place) -> Change | None:
    term, sizes = place.term, place.term.shape.sizes
    if _length(view, term) != 0:
        return None
    if isinstance(term, Sum):
        return Change(terms.Zero(term.shape) if sizes else terms.ZERO, ("the sum is empty",))
    return Change(terms.Identity(sizes[0]) if sizes else terms.ONE, ("the product is empty",))


@everywhere
def short_ranges(view: View, place: Place) -> Change | None:
    term, length = place.term, _length(view, place.term)
    if not isinstance(term, Sum | Product) or length not in (1, 2):
        return None
    first, last = (substitute(term.body, {term.index: end}) for end in (term.low, term.high))
    if length == 1:
        return Change(first, (f"the {type(term).__name__.lower()} has one term",))
    return Change(first + last, ("the sum has two terms",)) if isinstance(term, Sum) else None
