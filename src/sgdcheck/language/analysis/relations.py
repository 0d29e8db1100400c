"""The sides of a relation, and the relations that it turns into."""

from __future__ import annotations

from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Operator, Proposition, Relation, Term

OPPOSITE: dict[Operator, Operator] = {"=": "!=", "!=": "=", "<=": ">", "<": ">=", ">=": "<", ">": "<="}
"""Between scalars, it holds just where the other fails. In the PSD order both may fail."""

MIRRORED: dict[Operator, Operator] = {"=": "=", "!=": "!=", "<=": ">=", "<": ">", ">=": "<=", ">": "<"}
"""It says the same with the sides exchanged."""


def opposite(relation: Relation) -> Relation:
    return Relation(relation.left, OPPOSITE[relation.operator], relation.right)


def mirrored(relation: Relation) -> Relation:
    return Relation(relation.right, MIRRORED[relation.operator], relation.left)


def smaller_and_larger(relation: Relation) -> tuple[Term, Term]:
    """(a, b) for both a <= b and b >= a. The sides of = and != stay as they are written."""
    return (relation.right, relation.left) if relation.operator in (">=", ">") else (relation.left, relation.right)


def unquantified(proposition: Proposition) -> Proposition:
    while isinstance(proposition, ForAll):
        proposition = proposition.body
    return proposition


def is_equation(proposition: Proposition) -> bool:
    body = unquantified(proposition)
    return isinstance(body, Relation) and body.operator == "="


def side_pairs(proposition: Proposition) -> list[tuple[Term, Term]]:
    """Each side of a relation, with the other. A quantifier is passed over, and anything else has no sides."""
    body = unquantified(proposition)
    return [(body.left, body.right), (body.right, body.left)] if isinstance(body, Relation) else []
