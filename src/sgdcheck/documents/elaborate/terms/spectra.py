"""Bounds on the least or greatest eigenvalue of a symmetric matrix, which are statements in the PSD order."""

from __future__ import annotations

from sgdcheck.documents.elaborate.core import shapes
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.terms import names, scripts
from sgdcheck.documents.syntax.parser import Expression
from sgdcheck.documents.syntax.tokens import Stop
from sgdcheck.language.analysis.relations import MIRRORED, OPPOSITE
from sgdcheck.language.propositions import Not
from sgdcheck.language.terms import Identity, Operator, Proposition, Relation, Term


def eigenvalue_bound(reading: Reading, left: Expression, operator: Operator, right: Expression) -> Proposition | None:
    r"""None unless all of one side is `\lambda_{\min}(A)` or `\lambda_{\max}(A)`."""
    if (extreme := _extreme(reading, left)) is None:
        extreme, operator, right = _extreme(reading, right), MIRRORED[operator], left
    if extreme is None:
        return None
    (which, matrix), bound, at = extreme, reading.whole(right), right.tokens[0]
    if matrix.fault:
        return matrix.equals(matrix)
    if not (matrix.shape.is_square and shapes.is_symmetric(matrix)):
        raise Stop(at, "eigenvalues are read only of a matrix that is plainly symmetric")
    if not bound.is_scalar:
        raise Stop(at, "an eigenvalue is compared only with a scalar")
    scaled = bound * Identity(matrix.shape.sizes[0])
    if (which == "min") == (">" in operator):
        return Relation(matrix, operator, scaled)
    if matrix.is_random or bound.is_random:
        raise Stop(at, "this bound on a random eigenvalue is not supported")
    return Not(Relation(matrix, OPPOSITE[operator], scaled))


def _extreme(reading: Reading, member: Expression) -> tuple[str, Term] | None:
    summand, *others = member.summands
    if others or summand.negative or len(summand.factors) != 2:
        return None
    name, bracket = summand.factors
    if name.head.text != r"\lambda" or [script.text for script in name.scripts] != ["_"]:
        return None
    which = scripts.content(name.scripts[0])
    if which not in ("min", "max") or bracket.fence != "()" or bracket.scripts:
        return None
    if any(not found.match.rest and found.match.fixed for found in names.find(reading, name, bracket)):
        return None
    return which, reading.whole(bracket.inside[0].expression())
