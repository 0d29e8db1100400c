"""Writing a normal form over named moments, such as S² and the third central moment."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from sgdcheck.kernel.interface import (
    ONE,
    Atom,
    Coefficient,
    Draft,
    Monomial,
    Normaliser,
    Poly,
    Var,
    constant,
    number,
    reciprocal,
    renaming,
    sum_of,
)
from sgdcheck.language.model import Apply, Iterate, Member
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.operators import Expectation, Gradient, Sum
from sgdcheck.language.terms import ONE as ONE_TERM
from sgdcheck.language.terms import Term
from sgdcheck.language.traversal import find
from sgdcheck.prover.certificates.matching import opened
from sgdcheck.prover.readback import TermWriter


def _population(atom: Atom) -> Var | None:
    """The one variable, other than its coordinates, that an atom varies with."""
    others = atom.free.difference(*(at.free for at in atom.coordinates))
    (variable,) = others if len(others) == 1 else (None,)
    is_data = atom.head in ("member", "value", "apply", "centred")
    return variable if is_data and variable and (variable.is_world or variable.size) else None


def about_the_means(nf: Normaliser, poly: Poly) -> Poly:
    """With every datum written as its mean plus a "centred" atom, whose own mean is 0."""
    results = []
    for monomial, coefficient in poly:
        draft = opened(monomial)
        data = [atom for atom in draft.atoms if _population(atom) in draft.bound]
        product = constant(coefficient)
        for atom in data:
            variable = _population(atom)
            assert variable is not None
            other = variable.fresh()
            mean = nf.simplify(Draft([other], [renaming([variable], [other]).atom(atom)]))
            mean = nf.multiply(mean, reciprocal(nf, nf.number(variable.size))) if variable.size else mean
            centred = Atom("centred", atom.args, atom.node, (atom.head, atom.detail), atom.rank, atom.symmetric)
            product = nf.multiply(product, mean + nf.product(centred))
        results.append(nf.expand(draft.without(*data), product))
    return Poly(term for term in sum_of(results) if not _has_mean_zero(term[0]))


def _has_mean_zero(monomial: Monomial) -> bool:
    draft = opened(monomial)
    variables = [_population(atom) for atom in draft.atoms if atom.head == "centred"]
    return any(variable in draft.bound and len(draft.using(variable)) == 1 for variable in variables if variable)


class MomentReader(TermWriter):
    """Reads every sum and expectation as a name. The statement's own names are used where they fit."""

    def __init__(self, nf: Normaliser, context: Sequence[Node]) -> None:
        super().__init__(nf, context)
        self._own = [name for name in find(Named, *context) if not name.indices and not name.arguments]
        self._taken |= {name.name for name in self._own}
        self._names: dict[Poly, Named] = {}
        self._scale = ONE

    def monomial(self, monomial: Monomial, coefficient: Coefficient, axes: Sequence[Var]) -> tuple[Coefficient, Term]:
        outer, self._scale = self._scale, coefficient
        _, term = super().monomial(monomial, coefficient, axes)
        coefficient, self._scale = self._scale, outer
        return coefficient, term

    def centred(self, atom: Atom) -> Term:
        datum = self.tensor(Atom(atom.detail[0], atom.args, atom.node, atom.detail[1], atom.rank, atom.symmetric))
        variable, scale = _population(atom), self._scale
        assert variable is not None
        mean, self._scale = self.summed(variable, datum, [], frozenset(), []), scale
        return datum - mean

    def summed(self, variable: Var, body: Term, guards: list[Atom], uses: frozenset[Var], atoms: list[Atom]) -> Term:
        total = super().summed(variable, body, guards, uses, atoms)
        if uses - {variable} or total.is_random:
            return total
        degree = sum(atom.head == "centred" for atom in atoms)
        if variable.size:
            divisor = variable.size.minus(1) if degree == 2 else variable.size
            self._scale *= number(divisor)
            total = ONE_TERM / self.integer(divisor) * total
        is_mean = len(find(Sum, body)) + len(find(Expectation, body)) == 0 and len(atoms) <= 1
        return self.name(total, _usual_name(body, degree, variable.is_world, is_mean))

    def tensor(self, atom: Atom) -> Term:
        term = super().tensor(atom)
        is_foreign = isinstance(term, Apply | Gradient | Iterate) or atom.head in ("limit", "product", "spectral norm")
        return (
            self.name(term, "c")
            if is_foreign and not atom.free.difference(*(at.free for at in atom.coordinates))
            else term
        )

    def name(self, value: Term, usual: str) -> Named:
        poly = self.nf.lower(value)
        if poly not in self._names:
            own = (name for name in self._own if name.shape is value.shape and self.nf.lower(name) == poly)
            free = next(name for primes in count() if (name := usual + "'" * primes) not in self._taken)
            self._names[poly] = next(own, None) or Named(free, value)
            self._taken.add(self._names[poly].name)
        return self._names[poly]


def _usual_name(body: Term, degree: int, is_expectation: bool, is_mean: bool) -> str:
    if degree == 2:
        return "C" if not body.is_scalar else "V" if is_expectation else "S^2"
    if degree:
        return f"m_{degree}"
    if is_mean and isinstance(body, Member):
        return rf"\bar{{{body.slot.name}}}"
    return "m" if is_mean else "A" if body.shape.is_square else "a"
