"""The least or greatest of finitely many scalars."""

from __future__ import annotations

from sgdcheck.documents.elaborate.core.reading import Reading, Row
from sgdcheck.documents.elaborate.terms import relations, sums
from sgdcheck.documents.syntax.parser import Expression, Factor
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.language import functions
from sgdcheck.language.analysis.relations import smaller_and_larger
from sgdcheck.language.extremes import Extreme, as_extreme
from sgdcheck.language.model import Iterate
from sgdcheck.language.propositions import ForAll, Not
from sgdcheck.language.terms import ONE, Proposition, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import fresh, substitute


def extreme(reading: Reading, factor: Factor, row: Row) -> Term:
    r"""`\max_i a_i`, which ends where a sum would."""
    body = row.rest(factor.head)
    index, limits, term = sums.over_range(reading, factor, body)
    low, high = (limit.right for limit in limits if isinstance(limit, Relation))
    reading.extreme_indices = reading.extreme_indices | {index.name}
    return running(reading, factor.head, factor.head.text, (index, low, high), term)


def greatest_coordinate(reading: Reading, at: Token, vector: Term) -> Term:
    index = fresh(Symbol("k", "index"), vector)
    return running(reading, at, "max", (index, ONE, vector.shape.sizes[0]), functions.absolute(vector.entry(index)))


def running(reading: Reading, at: Token, which: str, span: tuple[Symbol, Term, Term], term: Term) -> Term:
    index, low, high = span
    first = constant_value(low)
    if first is None or first < 0 or term.looks_back or reading.defining:
        raise Stop(at, f"`{which}` is read from a fixed first index, and not inside a recursion")
    return Extreme("min" if which == "min" else "max", index, int(first), term).up_to(high)


def for_each_term(claim: Proposition) -> Proposition:
    """‖v‖_∞ ≤ c says that |v_k| ≤ c for every k."""
    if not isinstance(claim, Relation) or claim.fault or claim.operator in ("=", "!="):
        return claim
    small, large = smaller_and_larger(claim)
    extreme = as_extreme(small.recurrence) if isinstance(small, Iterate) else None
    if extreme is None or extreme.which != "max" or not isinstance(small, Iterate):
        return claim
    index = fresh(extreme.variable, claim)
    each = Relation(substitute(extreme.term, {extreme.variable: index}), "<=" if "=" in claim.operator else "<", large)
    return ForAll((index,), (index >= extreme.first, index <= small.time), each)


def is_extreme(member: Expression) -> bool:
    r"""Whether all of a member is `\min_k ...` or `\max_k ...`."""
    (summand, *others), first = member.summands, member.summands[0].factors[0]
    is_named = first.head.kind == "function" and first.head.text in ("min", "max")
    return is_named and not others and not summand.negative and [script.text for script in first.scripts] == ["_"]


def compared(reading: Reading, left: Expression, sign: Token, right: Expression) -> Proposition:
    """The greatest term is below a bound if every term is, and the least if some term is."""
    is_left = is_extreme(left)
    first, *factors = (left if is_left else right).summands[0].factors
    index, limits, term = sums.over_range(reading, first, Row(factors, alone=False))
    bound = reading.whole(right if is_left else left)
    if index in bound.free_symbols:
        raise Stop(first.head, f"`{index}` is used on both sides", "Give this index another letter.")
    each = relations.related(reading, term, sign, bound) if is_left else relations.related(reading, bound, sign, term)
    is_below = is_left == (sign.text in (r"\le", "<"))
    if each.fault or is_below == (first.head.text == "max"):
        return ForAll((index,), limits, each)
    low, high = (limit.right for limit in limits if isinstance(limit, Relation))
    if constant_value(low) is not None:
        extreme = running(reading, first.head, first.head.text, (index, low, high), term)
        return (
            relations.related(reading, extreme, sign, bound)
            if is_left
            else relations.related(reading, bound, sign, extreme)
        )
    if each.is_random:
        raise Stop(first.head, "the least or greatest of random terms is read only from a fixed first index")
    return ForAll((), (low <= high,), Not(ForAll((index,), limits, relations.negation(each))))
