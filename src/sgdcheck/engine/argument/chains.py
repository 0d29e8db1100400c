"""What a chain of links says of its two ends, and whether the chain that ends a proof gives the theorem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sgdcheck.documents.argued import Ids, Theorem
from sgdcheck.documents.elaborate.relevance import ingredients
from sgdcheck.engine.argument.judged import Judged, Link, Warned
from sgdcheck.engine.printing import formula
from sgdcheck.language.terms import Add, Mul, Negative, Power, Quotient, Relation, Term
from sgdcheck.language.traversal import find

DIRECTIONS = {"<": 1, "<=": 1, "=": 0, ">=": -1, ">": -1}


class Ends(NamedTuple):
    """`left` is at most `right` if the direction is 1, at least `right` if it is -1, and equal to it if it is 0."""

    left: Term
    direction: int
    right: Term

    def mirrored(self) -> Ends:
        return Ends(self.right, -self.direction, self.left)

    @property
    def relation(self) -> Relation:
        return Relation(self.left, "=" if not self.direction else "<=" if self.direction > 0 else ">=", self.right)


def turning(judged: Judged, chain: Ids) -> Iterator[Warned]:
    """Where a link is false, its sign may be the slip, and that is already a finding."""
    links = judged.all_of(chain)
    if any(link.result.is_false for link in links):
        return
    last: Link | None = None
    for link in links:
        direction = _direction(link)
        if last and direction and direction != _direction(last):
            signs = " and then ".join(each.result.sides[1].text for each in (last, link) if each.result.sides)
            yield link.warning("chain-turns", f"the chain turns round here, {signs}, so it does not compare its ends")
            return
        last = last if direction == 0 else link if direction else None


def _direction(link: Link) -> int | None:
    return DIRECTIONS.get(link.operator)


def _ends(links: Sequence[Link]) -> Ends | None:
    """None if the chain turns round, or has a link that is no equation or inequality."""
    relations = [link.claim for link in links if isinstance(link.claim, Relation) and link.operator in DIRECTIONS]
    directions = {DIRECTIONS[relation.operator] for relation in relations} - {0}
    if not links or len(relations) < len(links) or len(directions) > 1:
        return None
    return Ends(relations[0].left, next(iter(directions), 0), relations[-1].right)


def short_proof(judged: Judged, theorem: Theorem, chains: Sequence[Ids]) -> Iterator[Warned]:
    """The last line and the theorem bound the same term, and the line's bound is worse on some instance."""
    claims, last = judged.all_of(theorem.claims), judged.all_of(theorem.last_line)
    claimed, shown = _ends(claims), _ends(last)
    if not (claimed and shown and theorem.claims in chains) or any(link.result.is_false for link in last):
        return
    if any(link.task.caution.gaps or link.result.verdict == "unchecked" for link in (*claims, *last)):
        return
    pairs = ((one, other) for one in (claimed, claimed.mirrored()) for other in (shown, shown.mirrored()))
    pair = next((pair for pair in pairs if pair[0].left is pair[1].left and ingredients(pair[0].left)), None)
    if pair is None or _is_shown_earlier(judged, theorem, chains, pair[0]):
        return
    if _falls_short(judged, *pair, claims, last):
        ending = formula(shown.relation).text
        message = f"the proof ends with {ending}, which does not give {theorem.name}: {formula(claimed.relation).text}"
        yield last[-1].warning("proof-falls-short", message)


def _is_shown_earlier(judged: Judged, theorem: Theorem, chains: Sequence[Ids], claimed: Ends) -> bool:
    """Another chain of the proof may give the theorem, or half of it if it is an equation. So may an unread one."""
    others = (chain for chain in chains if chain[0] in theorem.proof and chain != theorem.last_line)
    for ends in (_ends(judged.all_of(chain)) for chain in others):
        if ends is None:
            return True
        has_left, has_right = (side in (ends.left, ends.right) for side in (claimed.left, claimed.right))
        if has_left and (has_right or not claimed.direction):
            return True
    return False


def _falls_short(judged: Judged, claimed: Ends, shown: Ends, claims: Sequence[Link], last: Sequence[Link]) -> bool:
    """Both have the same left side."""
    if shown.direction not in (0, claimed.direction):
        return shown.right is claimed.right or bool(claimed.direction)
    stated = [part for link in claims for part in (claimed.relation, *link.task.hypotheses)]
    has_more_names = not ingredients(shown.right) <= frozenset().union(*map(ingredients, stated))  # one may be chosen
    products = [_factors(part) for part in find(Term, shown.right)]
    can_be_rearranged = all(any(_factors(term) <= product for product in products) for term in _terms(shown.left))
    if shown.right is claimed.right or has_more_names or can_be_rearranged:
        return False
    in_mind = (claim for link in (*claims, *last) for claim in (*link.task.hypotheses, *link.task.caution.possible))
    return judged.fails(claimed._replace(left=shown.right).relation, in_mind)


def _terms(term: Term) -> list[Term]:
    return _terms(term.left) + _terms(term.right) if isinstance(term, Add) else [term]


def _factors(term: Term) -> set[Term]:
    """Those that are no numbers, without their powers."""
    match term:
        case Mul(left, right):
            return _factors(left) | _factors(right)
        case Negative(operand) | Quotient(operand, _) | Power(operand, _):
            return _factors(operand)
    return {term} if ingredients(term) else set()
