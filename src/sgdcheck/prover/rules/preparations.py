"""Facts that a goal does not state and is likely to need. Each is proved before it is used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, permutations, product
from operator import mul

from sgdcheck.kernel.interface import Goal, Monomial, Poly, is_arithmetic
from sgdcheck.language.claims import Cite, Have, Hint, Induction
from sgdcheck.language.extremes import as_extreme
from sgdcheck.language.model import Apply, Draw, Iterate
from sgdcheck.language.notation import Inner, Norm, Notation, Probability, SquaredNorm
from sgdcheck.language.operators import Expectation, Gradient, OperatorInverse, SpectralNorm, Sum
from sgdcheck.language.primitives import Call, elementary
from sgdcheck.language.propositions import All, Converges, ForAll, Invertible, InvertibleOperator, Not
from sgdcheck.language.terms import (
    ONE,
    ZERO,
    Mul,
    Power,
    Proposition,
    Quotient,
    Relation,
    Symbol,
    Term,
    Transpose,
    as_term,
    constant_value,
)
from sgdcheck.language.traversal import apply, find, fresh, substitute, walk
from sgdcheck.prover.certificates.matching import opened
from sgdcheck.prover.lemmas import in_declarations
from sgdcheck.prover.rules.limits import factors_of
from sgdcheck.prover.rules.series import convergence_tests


@dataclass(frozen=True)
class Aside(Have):
    """A step that rests on only some of the hypotheses. Many goals share those, and so the search for it."""

    grounds: tuple[Proposition, ...] = ()


def usual(goal: Goal, rest: Poly) -> Iterator[Hint]:
    """Cheap, and seldom useless. `rest` is what did not cancel."""
    yield from _commuting_powers(goal)
    yield from _roots_and_norms(goal)
    yield from _squared_bounds(goal)
    yield from _cauchy_schwarz(goal)
    if any(map(_has_a_mean_iterate, rest.terms)):
        yield from _constant_means(goal)
    yield from _tail_bounds(goal)
    yield from _jensen(goal)
    yield from _running_extremes(goal)
    if find(Gradient, goal.conclusion):
        yield from _minimisers(goal)


def further(goal: Goal) -> Iterator[Hint]:
    """For an inequality that has resisted the search."""
    if isinstance(goal.conclusion, Converges):
        return
    yield from _minimisers(goal)
    yield from _definite_matrices(goal)
    yield from comparisons(goal)


def for_an_induction(goal: Goal) -> Iterator[Hint]:
    """The step multiplies the hypothesis by a rate such as 1 - γμ, whose sign may take μ <= L."""
    if isinstance(goal.conclusion, Relation) and goal.conclusion.operator != "=":
        yield from comparisons(goal)
    if find(Iterate, goal.conclusion):
        yield from _geometric_sums(goal)


def _geometric_sums(goal: Goal) -> Iterator[Hint]:
    """An unrolled recursion gains a power at the far end of its sum, and the normal form peels only the near end."""
    n, k = (fresh(Symbol(name, "index"), *goal.parts) for name in "mk")
    found = (_geometric_term(whole, k) for whole in find(Sum, goal.conclusion))
    for left, term, right in list(dict.fromkeys(filter(None, found)))[:2]:
        if _closed(goal, [substitute(term, {k: ZERO})]):
            partial = Sum(k, ZERO, n - 1, term)
            shifted = partial + substitute(term, {k: n}) - substitute(term, {k: ZERO})
            yield Have(ForAll((n,), (n >= 0,), (left * partial * right).equals(shifted)), (Induction(n),))


def _geometric_term(whole: Sum, k: Symbol) -> tuple[Term, Term, Term] | None:
    """A, the term and B, if what varies in the sum is like Aᵏ, with B = 1, or like AᵏCBᵏ."""
    factors = factors_of(whole.body)
    places = [n for n, factor in enumerate(factors) if whole.index in factor.free_symbols]
    match [factors[n] for n in places]:
        case [Power(base, _)]:
            return base, base**k, ONE
        case [Power(left, first), Power(right, second)] if first is second:
            return left, reduce(mul, factors[places[0] + 1 : places[1]], left**k) * right**k, right
    return None


def _jensen(goal: Goal) -> Iterator[Hint]:
    """The mean of a convex or concave function is bounded through its tangent at the mean."""
    for mean in _closed(goal, list(find(Expectation, goal.conclusion))):
        match mean:
            case Expectation(Call(curve, (value,)), ()) if value.is_scalar and curve.analytic and curve.derivative:
                centre = Expectation(value)
                tangent = curve(centre) + curve.derivative(centre)[0] * (value - centre)
                if curve.curvature is not None:
                    yield Have(mean.body >= tangent if curve.curvature == "convex" else mean.body <= tangent)


def _closed(goal: Goal, terms: list[Term]) -> list[Term]:
    free = {symbol for part in goal.parts for symbol in part.free_symbols}
    return [term for term in dict.fromkeys(terms) if free.issuperset(term.free_symbols) and not term.looks_back]


def _tail_bounds(goal: Goal) -> Iterator[Hint]:
    """Chebyshev's and Markov's inequalities, for each event that the goal has the probability of."""
    for chance in _closed(goal, list(find(Probability, goal.conclusion))):
        if isinstance(chance, Probability) and isinstance(event := chance.event, Relation) and not chance.given:
            size, level = (event.left, event.right) if ">" in event.operator else (event.right, event.left)
            if not level.is_random:
                yield from (Have(chance <= Expectation(power(size)) / power(level)) for power in (_squared, as_term))


def _running_extremes(goal: Goal) -> Iterator[Hint]:
    """The least of some terms is at most their mean, and the greatest at least that."""
    n = fresh(Symbol("m", "index"), *goal.parts)
    for iterate in _closed(goal, list(find(Iterate, goal.conclusion))):
        if isinstance(iterate, Iterate) and (extreme := as_extreme(iterate.recurrence)):
            repeated = (n - extreme.first + 1) * extreme.up_to(n)
            whole = Sum(extreme.variable, as_term(extreme.first), n, extreme.term)
            bound = repeated <= whole if extreme.which == "min" else repeated >= whole
            yield Have(ForAll((n,), (n >= extreme.first,), bound), (Induction(n),))
            yield Have(substitute(bound, {n: iterate.time}))


def _has_a_mean_iterate(monomial: Monomial) -> bool:
    draft = opened(monomial)
    uses = [draft.using(world) for world in draft.bound if world.is_world]
    return any([atom.head for atom in atoms] == ["iterate"] for atoms in uses)


def _constant_means(goal: Goal) -> Iterator[Hint]:
    """An error that starts centred often stays so, and then the cross terms of its second moment vanish."""
    n = fresh(Symbol("m", "index"), *goal.parts)
    averaged = [iterate for mean in find(Expectation, goal.conclusion) for iterate in find(Iterate, mean)]
    for recurrence, which in dict.fromkeys((each.recurrence, each.which) for each in averaged if each.is_random):
        if not find(Apply, recurrence) and not any(draw.source.oracle for draw in find(Draw, recurrence)):
            mean = Expectation(Iterate(recurrence, which, n)).equals(Expectation(recurrence.starts[which][0]))
            yield Have(ForAll((n,), (n >= recurrence.first,), mean), (Induction(n),))


def cancellations(goal: Goal) -> Iterator[Have]:
    """To show that X = A⁻¹Y it is enough to show that AX = Y."""
    claim = goal.conclusion
    if not (isinstance(claim, Relation) and claim.operator == "=" and not claim.left.is_scalar):
        return
    gap, plain = (
        claim.left - claim.right,
        [side for side in (claim.left, claim.right) if not find(OperatorInverse, side)],
    )
    inverted = [power.base for power in _matrix_powers(goal) if constant_value(power.exponent) == -1]
    for first, second in permutations(inverted[:2], 2):  # A⁻¹X = YB⁻¹ if XB = AY: both are A⁻¹(...)B⁻¹
        for ahead, behind in ((claim.left, claim.right), (claim.right, claim.left)):
            both = All((ahead.equals(ahead * second * second**-1), behind.equals(first**-1 * first * behind)))
            if not both.fault and first in walk(ahead) and second in walk(behind):
                yield Have(both)
    for each in goal.hypotheses:
        if isinstance(each, Invertible) and each.matrix in inverted and each.matrix.shape.columns is gap.shape.rows:
            yield Have(gap.equals(each.matrix**-1 * (each.matrix * gap)))
        if isinstance(each, InvertibleOperator) and each.variable.shape is gap.shape and len(plain) == 1:
            image = apply(each.body, {each.variable: plain[0]})
            yield Have(plain[0].equals(OperatorInverse(each.variable, each.body, image)))


def _matrix_powers(goal: Goal) -> list[Power]:
    return [power for power in find(Power, goal.conclusion) if not power.is_scalar]


def _commuting_powers(goal: Goal) -> Iterator[Hint]:
    bases = _closed(goal, [power.base for power in _matrix_powers(goal) if constant_value(power.exponent) is None])
    n = fresh(Symbol("n", "index"), *goal.parts)
    for base in bases[:2]:
        inside = [node for node in walk(base) if isinstance(node, Symbol | Expectation) and node.shape is base.shape]
        for other in _closed(goal, list(inside))[:1] if len(inside) == 1 else [base]:
            yield Have(ForAll((n,), (n >= 0,), (base**n * other).equals(other * base**n)), (Induction(n),))


def _roots_and_norms(goal: Goal) -> Iterator[Hint]:
    powers = [power for power in find(Power, *goal.parts) if not power.is_scalar]
    for power in [power for power in powers if _closed(goal, [power])]:
        if (value := constant_value(power.exponent)) and value.denominator == 2:
            yield from (Cite(name, (power.base,)) for name in ("matrix root", "inverse root")[: 1 + (value < 0)])
    for matrix in _closed(goal, [norm.operand for norm in find(SpectralNorm, *goal.parts)]):
        yield Cite("spectral norm", (matrix,))
        if matrix.shape.is_square:
            yield Cite("symmetric norm", (matrix,))
    claim = goal.conclusion
    if isinstance(claim, Relation) and claim.operator in ("<=", ">="):
        small, large = (claim.left, claim.right) if claim.operator == "<=" else (claim.right, claim.left)
        if isinstance(small, SpectralNorm):
            yield Cite("norm bound", (small.operand, large))


def _squared_bounds(goal: Goal) -> Iterator[Hint]:
    """Authors bound a norm and then use its square, which is all that a sum of squares can see."""
    for each in goal.hypotheses:
        bound = each.body if isinstance(each, ForAll) else each
        if not (isinstance(bound, Relation) and bound.left.is_scalar and bound.operator in ("<=", ">=")):
            continue
        small, large = (bound.left, bound.right) if bound.operator == "<=" else (bound.right, bound.left)
        if isinstance(small, Norm) or (isinstance(small, Call) and small.primitive is elementary.ABS):
            if isinstance(each, ForAll):
                yield from _for_all(goal, each, small, large)
            else:
                yield Have(_squared(small) <= _squared(large))


def _for_all(goal: Goal, bound: ForAll, small: Term, large: Term) -> Iterator[Hint]:
    """The square of a bound for all values; and from its first case, that the larger side is not negative."""
    # Under names that `introduce` will keep, so that the instance can be asked for.
    names = {variable: fresh(variable, *goal.parts, *bound.variables) for variable in bound.variables}
    renamed = substitute(ForAll((), bound.premises, _squared(small) <= _squared(large)), names)
    yield Have(ForAll(tuple(names.values()), renamed.premises, renamed.body), (Have(substitute(bound.body, names)),))
    lows = {each.left: each.right for each in bound.premises if isinstance(each, Relation) and each.operator == ">="}
    if set(lows) == set(bound.variables) and lows.keys().isdisjoint(large.free_symbols):
        yield Have(large >= 0, tuple(Have(substitute(step, lows)) for step in (bound.body, small >= 0)))


def _cauchy_schwarz(goal: Goal) -> Iterator[Hint]:
    """Two roots of sums of squares are compared through the sum of the products."""
    squares = [root.arguments[0] for root in find(Call, goal.conclusion) if root.primitive is elementary.SQRT]
    for first, second in list(combinations(_closed(goal, squares), 2))[:6]:
        if (mixed := _polar(first, second)) is not None and not mixed.fault:
            roots = elementary.SQRT(first) * elementary.SQRT(second)
            yield from (Have(mixed**2 <= first * second), Have(mixed <= roots), Have(-mixed <= roots))


def without_roots(goal: Goal) -> Iterator[Have]:
    """Relations with no root or absolute value, from which the goal follows by arithmetic."""
    claim = goal.conclusion
    if isinstance(claim, Relation) and claim.left.is_scalar and claim.operator in ("<=", ">="):
        small, large = (claim.left, claim.right) if claim.operator == "<=" else (claim.right, claim.left)
        if isinstance(small, Expectation) and not small.given and _has_root(small.body):
            second_moment = Expectation(_squared(small.body))
            yield from (Have(small**2 <= second_moment), Have(second_moment <= _squared(large)))
        elif _has_root(claim.left) or _has_root(claim.right):
            yield Have(Relation(_squared(claim.left), claim.operator, _squared(claim.right)))
        for side in (claim.left, claim.right):  # |x| <= y is two inequalities
            if isinstance(side, Call) and side.primitive is elementary.ABS and side is small:
                other = claim.right if side is claim.left else claim.left
                yield from (Have(side.arguments[0] <= other), Have(-side.arguments[0] <= other))


def _squared(term: Term) -> Term:
    """The square, with the roots that it can lose gone."""
    match term:
        case Norm(operand, weight):
            return SquaredNorm(operand, weight)
        case Call(elementary.SQRT, (argument,)):
            return argument
        case Mul(left, right) | Quotient(left, right) if left.is_scalar:
            if _has_root(left) or _has_root(right):
                return type(term)(_squared(left), _squared(right))
    return Power(term, as_term(2))


def _has_root(term: Term) -> bool:
    return _squared(term) is not Power(term, as_term(2))


def _polar(first: Term, second: Term) -> Term | None:
    """B(a, b), if the terms are B(a, a) and B(b, b)."""
    match first, second:
        case SquaredNorm(a, weight), SquaredNorm(b, other) if weight is other:
            return Inner(a, b if weight is None else weight * b)
        case Power(a, p), Power(b, q) if constant_value(p) == constant_value(q) == 2:
            return a * b
        case Mul(Mul(Transpose(a), weight), a2), Mul(Mul(Transpose(b), other), b2) if (a, b, weight) == (a2, b2, other):
            return a.T * weight * b
        case Mul(Transpose(a), a2), Mul(Transpose(b), b2) if (a, b) == (a2, b2):
            return a.T * b
        case Expectation(a, given), Expectation(b, others) if given == others:
            return None if (inner := _polar(a, b)) is None else Expectation(inner, given)
        case Sum(i, low, high, a, None), Sum(j, start, end, b, None) if (low, high) == (start, end):
            return None if (inner := _polar(a, substitute(b, {j: i}))) is None else Sum(i, low, high, inner)
    if isinstance(first, Notation) or isinstance(second, Notation):
        return _polar(*(term.meaning if isinstance(term, Notation) else term for term in (first, second)))
    return None


def _minimisers(goal: Goal) -> Iterator[Hint]:
    for each in goal.hypotheses:
        if isinstance(each, ForAll) and len(each.variables) == 1 and not each.premises:
            (variable,), claim = each.variables, each.body
            if isinstance(claim, Relation) and claim.operator in ("<=", ">=") and find(Apply, claim):
                low, high = (claim.left, claim.right) if claim.operator == "<=" else (claim.right, claim.left)
                for point in low.free_symbols:
                    if point.shape is variable.shape and substitute(high, {variable: point}) is low:
                        yield Cite("minimiser", (variable, high, point))


def _definite_matrices(goal: Goal) -> Iterator[Hint]:
    """The inverse of a PSD matrix is PSD, and so are its powers."""
    for power in _matrix_powers(goal):
        value = constant_value(power.exponent)
        if _closed(goal, [power.base]) and (value is None or value < 0):
            yield Cite("psd powers" if value is None else "psd inverse", (power.base,))


def comparisons(goal: Goal) -> Iterator[Hint]:
    """What the assumptions on matrices and moments imply of their constants, such as mu <= L."""
    claim = goal.conclusion
    bounds = [each for each in goal.hypotheses if isinstance(each, Relation) and each.left.shape.is_square]
    fixed = in_declarations(*bounds)
    wanted = set(claim.free_symbols).union(*(each.free_symbols for each in goal.hypotheses if each not in bounds))

    def constants(side: str) -> list[Symbol]:
        sides = (each.left if side in each.operator else each.right for each in bounds)
        found = dict.fromkeys(symbol for term in sides for symbol in term.free_symbols)
        return [s for s in found if s.kind == "real" and s.is_scalar and s in wanted and s not in fixed][:3]

    relations = [low <= high for low, high in product(constants("<"), constants(">")) if low is not high]
    standing = [each for each in bounds if not each.is_random and not find(Iterate, each)]
    symbols = {symbol for each in standing for symbol in each.free_symbols}
    scalars = [each for each in goal.hypotheses if is_arithmetic(each) and symbols.issuperset(each.free_symbols)]
    yield from (Aside(relation, grounds=(*standing, *scalars)) for relation in relations if relation is not claim)


def for_truth(goal: Goal) -> Iterator[tuple[Hint, ...]]:
    """Routes to a conclusion that is no relation."""
    claim = goal.conclusion
    if isinstance(claim, Invertible):
        yield (Have(claim.matrix > 0),)
    if isinstance(truth := claim.operand if isinstance(claim, Not) else claim, Converges):
        yield tuple(convergence_tests(truth.limit))
