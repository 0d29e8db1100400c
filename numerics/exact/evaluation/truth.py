"""Whether a proposition holds. Each comes down to margins: tensors that must be zero, or at least zero."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from sgdcheck.language.analysis.relations import mirrored, smaller_and_larger
from sgdcheck.language.notation import Notation, SquaredNorm
from sgdcheck.language.operators import SpectralNorm
from sgdcheck.language.primitives import Call, Lambda, elementary, second_order
from sgdcheck.language.primitives.convex import as_membership
from sgdcheck.language.propositions import All, Converges, ForAll, In, InClass, Invertible, InvertibleOperator, Not
from sgdcheck.language.terms import Identity, Mul, Proposition, Relation, Term, relate
from sgdcheck.numerics.exact.errors import OutOfRange, OutOfReach
from sgdcheck.numerics.exact.evaluation import linear
from sgdcheck.numerics.exact.evaluation.calculus import operator_inverse
from sgdcheck.numerics.exact.evaluation.convexity import bounds_of_box
from sgdcheck.numerics.exact.evaluation.curvatures import is_twice_differentiable
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator, Scope
from sgdcheck.numerics.exact.evaluation.grounding import Case, ground
from sgdcheck.numerics.exact.evaluation.limits import Diverges
from sgdcheck.numerics.exact.evaluation.margins import Margin, Truth, all_hold, decided, difference
from sgdcheck.numerics.exact.evaluation.pieces import class_margins, margins_for_all_reals


def holds(evaluator: Evaluator, proposition: Proposition, scope: Scope | None = None) -> Truth:
    """True and False are certain, on every outcome and for all values of the bound variables. None is neither."""
    return all_hold(margins(evaluator, proposition, scope or {}))


def margins(evaluator: Evaluator, proposition: Proposition, scope: Scope) -> Iterator[Margin]:
    match proposition:
        case Relation():
            yield from (difference(evaluator, relation, scope) for relation in without_roots(proposition))
        case All(parts):
            for part in parts:
                yield from margins(evaluator, part, scope)
        case ForAll():
            yield from _quantified(evaluator, proposition, scope)
        case InClass():
            yield from class_margins(evaluator, proposition, scope)
        case In():
            yield Margin(evaluator.value(proposition, scope), ">")
        case Not(operand) if operand.is_random:
            yield Margin(evaluator.value(proposition, scope), ">")
        case Not(operand):
            truth = holds(evaluator, operand, scope)
            yield decided(None if truth is None else not truth)
        case _:
            yield decided(_exists(evaluator, proposition, scope))


def _quantified(evaluator: Evaluator, proposition: ForAll, scope: Scope) -> Iterator[Margin]:
    for case in ground(evaluator, proposition, scope):
        yield from case_margins(evaluator, case)


def case_margins(evaluator: Evaluator, case: Case) -> list[Margin]:
    try:
        found = list(_case_margins(evaluator, case.proposition, case.scope))
    except OutOfRange:
        if not case.scope or not case.is_exact:
            raise
        return []  # an index ranges over the values at which the terms are defined
    if any(margin.is_bare and not margin.truth() for margin in found):
        for other in case.instead():
            if holds(evaluator, All(other.requires), other.scope):
                return case_margins(evaluator, other)
    return [margin if case.is_exact else margin.as_sufficient() for margin in found]


def _case_margins(evaluator: Evaluator, case: Proposition, scope: Scope) -> Iterator[Margin]:
    """Of a case that `ground` gave: any quantifier that is left is over real variables, or an implication."""
    if not isinstance(case, ForAll):
        yield from margins(evaluator, case, scope)
    elif not case.variables:
        applies = holds(evaluator, All(case.premises), scope)
        if applies is not False:
            yield from (
                margin if applies else margin.as_sufficient() for margin in margins(evaluator, case.body, scope)
            )
    elif (member := _as_curvature(case)) is not None and is_twice_differentiable(evaluator, member.body):
        yield from class_margins(evaluator, member, scope)
    elif isinstance(case.body, Relation):
        for relation in without_roots(case.body):
            premises = tuple(part for premise in case.premises for part in _relations(evaluator, premise, scope))
            yield from margins_for_all_reals(evaluator, case.variables, premises, relation, scope)
    else:
        raise OutOfReach(f"{case} cannot be decided for all values")


@lru_cache(maxsize=256)
def _as_curvature(claim: ForAll) -> InClass | None:
    """A short cut: ∇²f(u) ⪰ cI for all u says that f is c-strongly convex. For ∇²f(u) ⪯ cI, take -f and -c."""
    if claim.premises or not isinstance(claim.body, Relation) or claim.body.operator not in ("<=", ">="):
        return None
    low, high = smaller_and_larger(claim.body)
    for sign, curved, bound in ((1, high, low), (-1, low, high)):
        match curved, bound:
            case Call(second_order.HESSIAN, (Lambda(variable, body) as function, point)), Mul(constant, Identity()):
                if claim.variables == (point,) and point not in (*function.free_symbols, *constant.free_symbols):
                    member = InClass(variable, sign * body, "strongly convex", sign * constant)
                    return None if member.fault else member
    return None


def _relations(evaluator: Evaluator, premise: Proposition, scope: Scope) -> tuple[Relation, ...]:
    if inside := as_membership(premise):
        return bounds_of_box(evaluator, *inside, scope)
    if not isinstance(premise, Relation):
        raise OutOfReach(f"the premise {premise} cannot be decided for all values")
    return without_roots(premise)


def _exists(evaluator: Evaluator, proposition: Proposition, scope: Scope) -> bool:
    """Whether a limit or an inverse exists."""
    if isinstance(proposition, Converges):
        try:
            evaluator.value(proposition.limit, scope)
        except Diverges:
            return False
        return True
    if not isinstance(proposition, Invertible | InvertibleOperator):
        raise OutOfReach(f"the exact judge has no rule for {type(proposition).__name__}")
    matrix = evaluator.value(proposition.matrix, scope) if isinstance(proposition, Invertible) else None
    try:
        if isinstance(proposition, InvertibleOperator):
            operator_inverse(evaluator, proposition.variable, proposition.body, scope)
        elif matrix is not None:
            linear.inverse(matrix)
    except linear.Singular:
        return False
    return True


@lru_cache(maxsize=4096)
def without_roots(relation: Relation) -> tuple[Relation, ...]:
    """Relations that together say the same, with a norm that is bounded from above squared away."""
    if relation.operator in (">=", ">"):
        flipped = without_roots(mirrored(relation))
        return flipped if len(flipped) > 1 else (relation,)
    small = _plain(relation.left)
    if relation.operator == "!=" or not small.is_scalar:
        return (relation,)
    if isinstance(small, SpectralNorm) and relation.operator != "=" and small.operand.shape.columns is not None:
        gram, unit = small.operand.T * small.operand, Identity(small.operand.shape.columns)
        return (relation.right >= 0, relate(gram, relation.operator, relation.right**2 * unit))
    if (square := _square_of_norm(small)) is None:
        return (relation,)
    large = _plain(relation.right)
    if isinstance(large, Mul) and (inner := _square_of_norm(_plain(large.right))) is not None and large.left.is_scalar:
        # The sign of the factor only matters where its norm is not zero.
        return (large.left * inner >= 0, relate(square, relation.operator, large.left**2 * inner))
    if (inner := _square_of_norm(large)) is not None:
        return (inner >= 0, relate(square, relation.operator, inner))
    return (large >= 0, relate(square, relation.operator, large**2))


def _plain(term: Term) -> Term:
    while isinstance(term, Notation) and not getattr(term, "requires", ()):
        term = term.meaning
    return term


def _square_of_norm(term: Term) -> Term | None:
    """Only of a root that is defined everywhere."""
    match term:
        case Call(elementary.ABS, (inner,)) if inner.is_scalar:
            return inner**2
        case Call(elementary.SQRT, (SquaredNorm(_, None) as inner,)):
            return inner
    return None
