"""School algebra on terms: a term as a list of products, with more or fewer of its brackets opened."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import combinations, groupby
from typing import NamedTuple, Protocol

from sgdcheck.explain.narrator.scales import Scales
from sgdcheck.explain.narrator.surface import (
    NOTHING,
    Binder,
    Bound,
    factors,
    is_drawn,
    is_inverse,
    is_plain,
    looks,
    marks,
    operands,
    product,
    with_operand,
)
from sgdcheck.kernel.interface import ONE, ZERO, Coefficient, Unsupported
from sgdcheck.language import terms
from sgdcheck.language.model import Iterate
from sgdcheck.language.notation import Conditions, Inner, Named, Norm, SquaredNorm, unwrapped
from sgdcheck.language.operators import Expectation, Indicator, OperatorInverse, Sum, Trace
from sgdcheck.language.primitives import Call
from sgdcheck.language.terms import (
    Add,
    Entry,
    Identity,
    Mul,
    Negative,
    Power,
    Quotient,
    Shape,
    Symbol,
    Term,
    Transpose,
    Zero,
    as_term,
    constant_value,
)
from sgdcheck.language.traversal import substitute
from sgdcheck.prover.readback import product_of, signed_sum
from sgdcheck.prover.rules.roots import has_root, squared

MAX_PIECES = 64
TWO = Coefficient.of(2)

MULTIPLYING = "multiplying out"
PAIRS = "each square comes once and each pair twice"
IDEMPOTENT = "an indicator is its own square"
KNOWN = "taking out what is known"
EQUAL_TERMS = "adding up equal terms"
LINEARITY = {Expectation: "linearity of expectation", Sum: "linearity of the sum", Trace: "linearity of the trace"}


class Opening(IntEnum):
    """Which brackets are opened. Each level includes those before it."""

    COEFFICIENTS = 0  # η(a + b)
    LINEAR = 1  # E[a + b], and so for sums and traces
    PRODUCTS = 2  # (a + b)(c + d), ‖a + b‖²


class Piece(NamedTuple):
    """A coefficient, times other scalars, times a product of vectors and matrices."""

    scale: Coefficient = ONE
    scalars: tuple[Term, ...] = ()
    word: tuple[Term, ...] = ()

    @property
    def body(self) -> Term:
        """All but the coefficient."""
        runs = [(factor, len(list(run))) for factor, run in groupby(self.word)]
        row = [*factors(product_of(self.scalars)), *(factor if n == 1 else factor**n for factor, n in runs)]
        return product([factor for factor in row if factor is not terms.ONE] or [terms.ONE])

    @property
    def key(self) -> object:
        """The same for pieces that differ only in their coefficients and in the order of their scalars."""
        unordered = (frozenset(operands(s)) if isinstance(s, Inner) else s for s in self.scalars)
        return frozenset(Counter(unordered).items()), self.word

    def times(self, scale: Coefficient) -> Piece:
        return self._replace(scale=self.scale * scale)


def piece_of(term: Term) -> Piece:
    return Piece(scalars=(term,)) if term.is_scalar else Piece(word=(term,))


def collected(pieces: Iterable[Piece]) -> list[Piece]:
    totals: dict[object, Piece] = {}
    for piece in pieces:
        first = totals.get(piece.key, piece._replace(scale=ZERO))
        totals[piece.key] = first._replace(scale=first.scale + piece.scale)
    return [piece for piece in totals.values() if piece.scale]


def written(scales: Scales, pieces: Sequence[Piece], shape: Shape) -> Term:
    parts = []
    for piece in pieces:
        (is_negative, scale), body = scales.signed(piece.scale), piece.body
        row = [factor for factor in (scale, *factors(body)) if factor is not terms.ONE]
        parts.append((is_negative, product(row or [terms.ONE])))
    if parts and parts[0][0]:  # start with a positive one, if there is any
        parts.insert(0, parts.pop(next((n for n, part in enumerate(parts) if not part[0]), 0)))
    total = signed_sum(parts[:1], Zero(shape) if shape.sizes else terms.ZERO)
    for is_negative, term in parts[1:]:
        total = total - term if is_negative else total + term
    return total


def transpose(term: Term) -> Term:
    return term.operand if isinstance(term, Transpose) else term if isinstance(term, Identity) else term.T


class Knowledge(Protocol):
    """What the algebra may ask of the hypotheses."""

    scales: Scales
    expansions: dict[object, tuple[list[Piece], dict[str, None]]]

    def is_symmetric(self, matrix: Term) -> bool: ...

    def count(self, total: Sum) -> Term | None: ...

    def is_known(self, term: Term, given: Conditions) -> bool: ...


class Expander:
    """`groups` are brackets that stay shut, such as x − x* in ‖x − x* − ηg‖². `laws` lists what made a difference."""

    def __init__(self, known: Knowledge, opening: Opening = Opening.COEFFICIENTS, groups: Sequence[Term] = ()) -> None:
        self.known, self.scales, self.opening, self.groups = known, known.scales, opening, tuple(groups)
        self.laws: dict[str, None] = {}

    def term(self, term: Term, bound: Bound = NOTHING) -> Term:
        return written(self.scales, collected(self.pieces(term, bound)), term.shape)

    def pieces(self, term: Term, bound: Bound = NOTHING) -> list[Piece]:
        key = term, bound, self.opening, self.groups
        if key not in self.known.expansions:
            inner = Expander(self.known, self.opening, self.groups)
            self.known.expansions[key] = [piece for piece in inner._pieces(term, bound) if piece.scale], inner.laws
        found, laws = self.known.expansions[key]
        self.laws.update(laws)
        if len(found) > MAX_PIECES:
            raise Unsupported("too many terms for a page")
        return found

    def _pieces(self, term: Term, bound: Bound) -> list[Piece]:
        if is_plain(term, bound):
            return [Piece(self.scales.of(term))]
        match term:
            case Zero():
                return []
            case Add(left, right):
                return [*self.pieces(left, bound), *self.pieces(right, bound)]
            case Negative(operand):
                return [piece.times(-ONE) for piece in self.pieces(operand, bound)]
            case Mul():
                return self._product(factors(term), bound)
            case Quotient(numerator, denominator):
                return self._quotient(numerator, denominator, bound)
            case Power():
                return self._power(term, bound)
            case Transpose(operand):
                return [self._transposed(piece) for piece in self.pieces(operand, bound)]
            case Inner(left, right) if left.is_scalar:
                return self._product([left, right], bound)
            case SquaredNorm(operand, None) if operand.is_scalar:
                return self._power(Power(operand, as_term(2)), bound)
            case Inner(left, right):
                return self._inner(left, right, bound)
            case SquaredNorm(operand, weight):
                return self._squared_norm(operand, weight, bound)
            case Expectation() | Sum() | Trace() | Entry() | OperatorInverse():
                return self._linear(term, bound)
            case Named(operator=True, arguments=(_,)):
                return self._linear(term, bound)
        return [piece_of(self._tidied_inside(term, bound))]

    def _tidied_inside(self, term: Term, bound: Bound) -> Term:
        """f(x + (y − x)) is f(y)."""
        inside = bound | set(term.binds) if isinstance(term, Binder) else bound
        for operand in operands(term):
            if operand.sort == "real":
                tidy = Expander(self.known).term(operand, inside)
                if len(marks(tidy, inside)) < len(marks(operand, inside)):
                    term = with_operand(term, operand, tidy)
        return term

    # Products

    def _factor(self, term: Term, bound: Bound) -> list[Piece]:
        """The pieces of something that is to be multiplied. There is just one if its bracket stays shut."""
        inside = collected(Expander(self.known).pieces(term, bound))
        if len(inside) <= 1:
            return collected(self.pieces(term, bound)) if self.opening == Opening.PRODUCTS else inside
        if self.opening < Opening.PRODUCTS:
            is_shorter = len(inside) < len(Expander(self.known).pieces(term, bound))
            return [piece_of(written(self.scales, inside, term.shape) if is_shorter else term)]
        if self._is_group(term, bound):
            return [piece_of(term)]
        shut, rest = self._grouped(inside, term.shape, bound)
        opened = shut + collected(self.pieces(written(self.scales, rest, term.shape), bound))
        self.laws.update(dict.fromkeys([MULTIPLYING] * (len(opened) > 1)))
        return opened

    def _is_group(self, term: Term, bound: Bound) -> bool:
        return any(_outline(term, bound) == _outline(group, bound) for group in self.groups)

    def _grouped(self, pieces: list[Piece], shape: Shape, bound: Bound) -> tuple[list[Piece], list[Piece]]:
        """The groups that some of the pieces add up to, and the other pieces."""
        shut = []
        for group in (group for group in self.groups if group.shape is shape):
            members = collected(Expander(self.known).pieces(group, bound))
            own = {piece.key: piece for piece in pieces}
            if len(members) > 1 and all(member.key in own for member in members):
                ratios = {own[member.key].scale / member.scale for member in members}
                if len(ratios) == 1:
                    shut.append(piece_of(group).times(ratios.pop()))
                    pieces = [piece for piece in pieces if piece.key not in {member.key for member in members}]
        return shut, pieces

    def _product(self, row: Sequence[Term], bound: Bound) -> list[Piece]:
        scale, others = ONE, []
        for factor in row:
            if is_plain(factor, bound):
                scale *= self.scales.of(factor)
            else:
                others.append(factor)
        if len(others) == 1:
            return [piece.times(scale) for piece in self.pieces(others[0], bound)]
        result = [Piece(scale)]
        for factor in others:
            opened = self._factor(factor, bound)
            result = [self._times(first, second) for first in result for second in opened]
            if len(result) > MAX_PIECES:
                raise Unsupported("too many terms for a page")
        return [inner for piece in result for inner in self._sums_multiplied(piece, bound)]

    def _times(self, first: Piece, second: Piece) -> Piece:
        scalars, word = list(first.scalars), first.word + second.word
        for scalar in second.scalars:
            if scalar in scalars and isinstance(unwrapped(scalar), Indicator):
                self.laws[IDEMPOTENT] = None
            elif scalar in scalars and isinstance(scalar, Norm | Call) and has_root(scalar):
                scalars[scalars.index(scalar)] = squared(scalar)
            else:
                scalars.append(scalar)
        if first.word and second.word and _undo(first.word[-1], second.word[0]):
            word = (*first.word[:-1], Identity(second.word[0].shape.sizes[0]), *second.word[1:])
        word = tuple(factor for factor in word if not isinstance(factor, Identity)) or word[:1]
        if word and product(word).is_scalar:
            scalars, word = [*scalars, Piece(word=word).body], ()
        return Piece(first.scale * second.scale, _without_reciprocals(scalars), word)

    def _quotient(self, numerator: Term, denominator: Term, bound: Bound) -> list[Piece]:
        below = collected(Expander(self.known).pieces(denominator, bound))
        (divisor,) = below if len(below) == 1 else (piece_of(denominator),)
        inverse = Piece(ONE / divisor.scale, tuple(1 / scalar for scalar in divisor.scalars))
        above = self._factor(numerator, bound) if divisor.scalars else self.pieces(numerator, bound)
        return [self._times(piece, inverse) for piece in above]

    def _power(self, power: Power, bound: Bound) -> list[Piece]:
        base, times = power.base, constant_value(power.exponent)
        if times == 0:
            return [Piece() if base.is_scalar else piece_of(Identity(base.shape.sizes[0]))]
        if is_inverse(power) and len(inside := Expander(self.known).pieces(base, bound)) == 1:
            return [piece_of(inside[0].body ** -1).times(ONE / inside[0].scale)]
        if times not in (1, 2, 3, 4):
            return [piece_of(power)]
        return collected(self._product([base] * int(times or 0), bound))

    def _transposed(self, piece: Piece) -> Piece:
        word = (factor if self.known.is_symmetric(factor) else transpose(factor) for factor in reversed(piece.word))
        return piece._replace(word=tuple(word))

    def _pairing(self, first: Piece, second: Piece, weight: Term | None) -> Piece:
        u, v = (Piece(word=piece.word).body for piece in (first, second))
        if u is v:
            paired: Term = SquaredNorm(u, weight)
        else:
            paired = Inner(u, v) if weight is None else product([transpose(u), *factors(weight), *factors(v)])
        return self._times(first._replace(word=()), Piece(second.scale, (*second.scalars, paired)))

    def _inner(self, left: Term, right: Term, bound: Bound) -> list[Piece]:
        pieces = (self._pairing(a, b, None) for a in self._factor(left, bound) for b in self._factor(right, bound))
        return [inner for piece in pieces for inner in self._sums_multiplied(piece, bound)]

    def _squared_norm(self, operand: Term, weight: Term | None, bound: Bound) -> list[Piece]:
        scale = ONE
        if weight is not None and len(weights := Expander(self.known).pieces(weight, bound)) == 1:
            scale, weight = weights[0].scale, weights[0].body
        weight = None if isinstance(weight, Identity) else weight
        parts = self._factor(operand, bound)
        squares = [self._pairing(part, part, weight) for part in parts]
        crossed = [self._pairing(a, b, weight).times(TWO) for a, b in combinations(parts, 2)]
        if weight is not None and crossed and not self.known.is_symmetric(weight):
            crossed = [self._pairing(a, b, weight) for a in parts for b in parts if a is not b]
        pieces = (piece.times(scale) for piece in (*squares[:1], *crossed, *squares[1:]))
        return [inner for piece in pieces for inner in self._sums_multiplied(piece, bound)]

    def _sums_multiplied(self, piece: Piece, bound: Bound) -> list[Piece]:
        """(Σ aᵢ)² = Σ aᵢ² + 2 Σ_{i<j} aᵢ aⱼ, and a product of two other sums is a double sum."""
        if self.opening < Opening.PRODUCTS:
            return [piece]
        match piece:
            case Piece(_, (Sum() as total, other), ()) if other is total:
                product_of_sums = _square_of_sum(total, lambda a, b: a * b)
            case Piece(_, (SquaredNorm(Sum() as total, None),), ()):
                product_of_sums = _square_of_sum(total, Inner)
            case Piece(_, (SquaredNorm(Sum() as total, weight),), ()) if weight and self.known.is_symmetric(weight):
                product_of_sums = _square_of_sum(total, lambda a, b: a.T * weight * b)
            case Piece(_, (), (Sum() as total, Transpose(Sum() as other))):
                product_of_sums = _double_sum(total, other, lambda a, b: a * b.T)
            case Piece(_, (), (Sum() as total, Sum() as other)):
                product_of_sums = _double_sum(total, other, Mul)
            case Piece(_, (Inner(Sum() as total, Sum() as other),), ()):
                product_of_sums = _double_sum(total, other, Inner)
            case _:
                return [piece]
        if self._is_group(total, bound) or product_of_sums.fault:
            return [piece]
        self.laws.update({MULTIPLYING: None} | ({PAIRS: None} if isinstance(product_of_sums, Add) else {}))
        inside = Expander(self.known, groups=self.groups)
        pieces = [each.times(piece.scale) for each in inside.pieces(product_of_sums, bound)]
        self.laws.update(inside.laws)
        return pieces

    # Linear operations

    def _linear(self, term: Term, bound: Bound) -> list[Piece]:
        (operand,) = operands(term)
        inside = bound | {term.index} if isinstance(term, Sum) else bound
        is_shut = self.opening == Opening.PRODUCTS and isinstance(operand, Add) and self._is_group(operand, inside)
        parts = [piece_of(operand)] if is_shut else collected(self.pieces(operand, inside))
        if isinstance(term, Expectation) and not operand.is_random:
            return parts
        if isinstance(term, Trace) and isinstance(operand, Identity):
            return self.pieces(operand.size, bound)
        if isinstance(term, Trace):  # which is cyclic
            parts = [
                p._replace(word=p.word[1:-1]) if len(p.word) > 2 and _undo(p.word[0], p.word[-1]) else p for p in parts
            ]
        if isinstance(term, Sum) and is_plain(operand, inside) and (count := self.known.count(term)) is not None:
            return self.pieces(count * operand, bound)
        if self.opening == Opening.COEFFICIENTS and len(parts) > 1:
            return [piece_of(with_operand(term, operand, written(self.scales, parts, operand.shape)))]
        if self.opening == Opening.COEFFICIENTS:
            return [piece_of(with_operand(term, operand, part.body)).times(part.scale) for part in parts]
        pieces = [piece for part in parts for piece in self._applied(term, operand, part, bound)]
        is_constant = isinstance(term, Sum) and term.index not in operand.free_symbols
        if (
            len(parts) > 1
            or not is_constant
            and any(piece.body is not with_operand(term, operand, parts[0].body) for piece in pieces)
        ):
            self.laws[LINEARITY.get(type(term), "linearity")] = None
        return pieces

    def _applied(self, term: Term, operand: Term, part: Piece, bound: Bound) -> list[Piece]:
        """The operation on one product, with the factors that it leaves alone taken outside."""
        varies = self._varies_under(term, bound)
        outside = Piece(part.scale, tuple(scalar for scalar in part.scalars if not varies(scalar)))
        scalars, word = tuple(filter(varies, part.scalars)), part.word
        if not isinstance(term, Expectation | Sum):
            return self._through_sum(term, operand, outside, Piece(ONE, scalars, word), bound)
        moving = [n for n, factor in enumerate(word) if varies(factor)]
        start, end = (moving[0], moving[-1] + 1) if moving else (0, 0)
        before, after = Piece(word=word[:start]), Piece(word=word[end:])
        core = Piece(ONE, scalars, word[start:end])
        if isinstance(term, Expectation) and any(
            each.is_random for each in (*outside.scalars, *before.word, *after.word)
        ):
            self.laws[KNOWN] = None
        if core == Piece():
            self.laws.update(dict.fromkeys([EQUAL_TERMS] * isinstance(term, Sum)))
            middle = Expander(self.known).pieces(with_operand(term, operand, terms.ONE), bound)
        elif (
            len(scalars) == 1 and not core.word and (split := self._constant_ends(term, scalars[0], bound)) is not None
        ):
            middle = [piece_of(split)]
        else:
            middle = self._through_sum(term, operand, Piece(), core, bound)
        return [self._times(self._times(self._times(outside, before), each), after) for each in middle]

    def _constant_ends(self, term: Term, scalar: Term, bound: Bound) -> Term | None:
        """E⟨a, X⟩ = ⟨a, E X⟩ and E[aᵀXb] = aᵀ E[X] b."""
        varies, (operand,) = self._varies_under(term, bound), operands(term)
        row = list(operands(scalar)) if isinstance(scalar, Inner) else factors(scalar)
        moving = [n for n, factor in enumerate(row) if varies(factor)]
        if not moving or moving[-1] + 1 - moving[0] == len(row):
            return None
        start, end = moving[0], moving[-1] + 1
        row[start:end] = [with_operand(term, operand, product(row[start:end]))]
        return Inner(*row) if isinstance(scalar, Inner) else product(row)

    def _through_sum(self, term: Term, operand: Term, outside: Piece, core: Piece, bound: Bound) -> list[Piece]:
        """An expectation, a trace or a coordinate goes inside a sum whose range is not random."""
        body = core.body
        if (
            isinstance(body, Sum)
            and not isinstance(term, Sum)
            and not (is_drawn(body) and isinstance(term, Expectation))
            and body.index
            not in (symbol for child in term.children if child is not operand for symbol in child.free_symbols)
        ):
            moved = with_operand(body, body.body, with_operand(term, operand, body.body))
            return [self._times(outside, piece) for piece in self.pieces(moved, bound)]
        return [self._times(outside, piece_of(with_operand(term, operand, body)))]

    def _varies_under(self, term: Term, bound: Bound) -> Callable[[Term], bool]:
        """Which factors stay inside. The terms of a double sum are kept together."""
        if isinstance(term, Sum):
            return lambda factor: not (bound | {term.index}).isdisjoint(factor.free_symbols)
        if isinstance(term, Expectation):
            return lambda factor: factor.is_random and not (term.given and self.known.is_known(factor, term.given))
        return lambda _: False


def _undo(first: Term, second: Term) -> bool:
    return any(is_inverse(a) and operands(a)[0] is b for a, b in ((first, second), (second, first)))


def _without_reciprocals(scalars: list[Term]) -> tuple[Term, ...]:
    """p and 1/p cancel."""
    for scalar in list(scalars):
        if isinstance(scalar, Quotient) and scalar.denominator in scalars:
            scalars.remove(scalar)
            scalars.remove(scalar.denominator)
    return tuple(scalars)


@lru_cache(maxsize=2**10)
def _outline(term: Term, bound: Bound) -> object:
    """The same for a bracket under any index: x_i − x̄ and x_j − x̄."""
    is_timed = any(isinstance(inner, Iterate) for inner in operands(term))
    return type(term), Counter(marks(term, bound)) if is_timed else looks(term)


def second_index(total: Sum, *others: Term) -> Symbol:
    taken = {symbol.name for term in (total, total.body, *others) for symbol in term.free_symbols} | {total.index.name}
    letters = "sr" if total.index.name == "t" else "jklmn"
    return Symbol(next((name for name in letters if name not in taken), total.index.name + "'"), "index")


def _square_of_sum(total: Sum, pair: Callable[[Term, Term], Term]) -> Term:
    i, j = total.index, second_index(total)
    term, other = total.body, substitute(total.body, {i: j})
    where = None if total.where is None else substitute(total.where, {i: j})
    pairs = Sum(i, total.low, total.high, Sum(j, i + 1, total.high, pair(term, other), where), total.where)
    return with_operand(total, term, pair(term, term)) + 2 * pairs


def _double_sum(first: Sum, second: Sum, pair: Callable[[Term, Term], Term]) -> Term:
    j = second_index(first, second)
    where = None if second.where is None else substitute(second.where, {second.index: j})
    inner = Sum(j, second.low, second.high, pair(first.body, substitute(second.body, {second.index: j})), where)
    return with_operand(first, first.body, inner)
