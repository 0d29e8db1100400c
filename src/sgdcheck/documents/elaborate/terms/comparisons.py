"""One relation between two members."""

from __future__ import annotations

from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.terms import convexity, extremes, relations, spectra
from sgdcheck.documents.syntax.parser import Expression
from sgdcheck.documents.syntax.tokens import Stop, Token
from sgdcheck.documents.syntax.vocabulary import MODIFIED
from sgdcheck.language import functions
from sgdcheck.language.notation import Named, Series
from sgdcheck.language.operators import Limit
from sgdcheck.language.propositions import All, ForAll
from sgdcheck.language.terms import Proposition, Term

_NOT_CHECKED = {
    r"\approx": ("an approximation or an order of growth cannot be checked", "State a bound with its constants."),
    MODIFIED: ("the mark on this sign may make it another relation", "If it is a label, put it in brackets."),
    r"\to": ("an arrow is not read", r"Write the limit as \lim_{t \to \infty}."),
}


def link(reading: Reading, left: Expression, sign: Token, right: Expression) -> Proposition:
    # With `=` a claim may also say that there is no other minimiser, so there it is read as a term.
    if convexity.is_argmin(right) and (sign.text == r"\in" or (sign.text == "=" and reading.in_assumption)):
        return convexity.minimises(reading, reading.whole(left), right)
    if sign.text == r"\in" and right.tokens[0].is_sign(r"\partial"):
        return convexity.in_subdifferential(reading, reading.whole(left), right)
    if sign.text in (r"\in", r"\notin"):
        with reading.within(in_index=right.tokens[0].kind == "letter" or reading.in_index):
            element = reading.whole(left)
        inside = relations.membership(reading, element, right)
        return inside if sign.text == r"\in" else relations.negation(inside)
    if sign.text not in relations.OPERATORS:
        raise Stop(sign, *_NOT_CHECKED.get(sign.text, ("this relation cannot be checked", "")))
    if right.is_sign(r"\infty") or [token.text for token in right.tokens] == ["+", r"\infty"]:
        return _against_infinity(reading.whole(left), sign)
    if sign.text in relations.ORDERS and (extremes.is_extreme(left) or extremes.is_extreme(right)):
        return extremes.compared(reading, left, sign, right)
    bound = (
        spectra.eigenvalue_bound(reading, left, relations.ORDERS[sign.text], right)
        if sign.text in relations.ORDERS
        else None
    )
    if bound is not None:
        return bound
    return extremes.for_each_term(relations.related(reading, reading.value(left), sign, reading.value(right)))


def _against_infinity(term: Term, sign: Token) -> Proposition:
    while isinstance(term, Named):
        term = term.value
    if term.fault:
        return term.equals(term)
    if isinstance(term, Series | Limit) and sign.text == "<":
        return functions.converges(term)
    if isinstance(term, Series) and sign.text == "=" and term.is_scalar:
        # A series that does not converge tends to infinity if its terms are not negative.
        return All((functions.diverges(term), ForAll((term.index,), (term.index >= term.low,), term.body >= 0)))
    raise Stop(sign, "only a series or a limit is compared with infinity")
