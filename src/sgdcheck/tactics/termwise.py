"""A relation between sums or expectations may follow from one between their terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from sgdcheck.kernel.algebra import Draft
from sgdcheck.kernel.atoms import reciprocal
from sgdcheck.kernel.forms import ACTUAL, Affine, Monomial, Poly, Unsupported, Var, atoms_in, constant, sum_of
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Proposition, Relation, relate
from sgdcheck.tactics.closing import Closer
from sgdcheck.tactics.matching import opened
from sgdcheck.tactics.readback import Reader, transposed

Span = tuple[Affine, Affine] | None
"""The limits of a sum; None for an expectation."""

INDEX = Var("term")


def _sums(monomial: Monomial) -> dict[Span, Draft]:
    """For each range that the monomial is a sum over, its term."""
    draft, found = opened(monomial), {}
    coordinates = {at.single for outer in draft.atoms for atom in atoms_in(outer) for at in atom.coordinates}
    for variable in sorted(draft.bound, key=lambda variable: len(draft.using(variable))):
        own = [g for g in draft.guards if variable in g.index(0).terms and g.free.intersection(draft.bound) == {variable}]
        ends = {guard.index(0).terms[variable]: guard.index(0) for guard in own if guard.head == "ge"}
        span: Span = None
        if variable.size and variable not in coordinates:
            span = (Affine(constant=1), variable.size)
        elif ends.keys() == {1, -1} and len(own) == 2:
            span = (variable.affine.minus(ends[1]), variable.affine.plus(ends[-1]))
        elif not variable.is_world:
            continue
        found[span] = Draft([variable, *draft.without(variable).bound], draft.without(*own).atoms)
    return found


def termwise(closer: Closer) -> Iterator[Proposition]:
    """Relations between terms, from which the goal follows by adding up."""
    claim, nf = closer.goal.conclusion, closer.checker.nf
    if not isinstance(claim, Relation) or closer.sign not in ("=", ">=", "psd"):
        return
    sums = {monomial: _sums(monomial) for monomial in closer.poly.terms}
    for span, _ in Counter(span for each in sums.values() for span in each).most_common(2):
        if span is None and (ACTUAL in closer.poly.free or not _is_nonlinear(closer.poly)):
            continue
        if span and any("iterate" in part for monomial in sums if span not in sums[monomial] for part in monomial):
            continue  # such a sum telescopes, and its terms have no bound of their own
        index, parts = ACTUAL if span is None else INDEX, []
        share = constant(1) if span is None else reciprocal(nf, nf.number(span[1].minus(span[0]).plus(1)))
        for monomial, coefficient in closer.poly:
            if term := sums[monomial].get(span):
                parts.append(nf.put(term.without(term.bound[0]), {term.bound[0]: index.affine}).scaled(coefficient))
            else:
                parts.append(nf.multiply(Poly([(monomial, coefficient)]), share))
        try:
            reader = Reader(nf, closer.goal.parts)
            symbol = reader.symbol(INDEX)
            body = reader.poly(sum_of(parts), nf.axes(claim.left.shape))
            limits = () if span is None else (symbol >= reader.integer(span[0]), symbol <= reader.integer(span[1]))
        except Unsupported:
            continue
        relation = relate(transposed(body) if claim.left.shape.rows is None else body, "=" if closer.sign == "=" else ">=", 0)
        if not relation.fault:
            yield ForAll((symbol,), limits, relation) if limits else relation


def divides_under_sums(closer: Closer) -> bool:
    """Several denominators under a sum cancel far more easily in one term."""
    parts = (part for monomial in closer.poly.terms for part in monomial if part.bound)
    return any(len({atom for atom in part.atoms if atom.head == "reciprocal" and atom.free}) > 1 for part in parts)


def _is_nonlinear(poly: Poly) -> bool:
    return any(atom.head in ("event", "abs", "sqrt", "min", "max", "exp", "log", "ge") and atom.free for atom in atoms_in(poly))
