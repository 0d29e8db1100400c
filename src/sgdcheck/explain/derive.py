"""`derive`: the closed form of a term, computed from the model alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sgdcheck.explain.moments import MomentReader, about_the_means
from sgdcheck.explain.sympy_bridge import to_sympy
from sgdcheck.kernel.interface import Poly, Unsupported, atoms_in, constant
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import declared_facts
from sgdcheck.language.model import Iterate
from sgdcheck.language.nodes import IllFormed
from sgdcheck.language.notation import Named
from sgdcheck.language.printing import latex
from sgdcheck.language.propositions import conjuncts
from sgdcheck.language.terms import Proposition, Relation, Term, TermLike, as_term
from sgdcheck.language.traversal import find
from sgdcheck.prover.budgets import Meter
from sgdcheck.prover.certificates.certifier import Certifier
from sgdcheck.prover.certificates.equations import Equations
from sgdcheck.prover.domain.conditions import open_conditions
from sgdcheck.prover.goals import poles
from sgdcheck.prover.lemmas import goal_of
from sgdcheck.prover.prove import theorem_of
from sgdcheck.prover.readback import transposed


@dataclass(frozen=True, eq=False)
class ClosedForm:
    """A term in closed form. The kernel has proved the two equal wherever `conditions` hold."""

    term: Term
    """The closed form in our own language, to use in a claim."""
    assumptions: tuple[Proposition, ...]
    where: tuple[Proposition, ...]

    @property
    def expr(self) -> Any:
        """The closed form in SymPy, over the symbols of `definitions`."""
        return to_sympy(self.term)

    @property
    def definitions(self) -> dict[Any, Term]:
        """What each named moment stands for."""
        return {to_sympy(name): name.value for name in find(Named, self.term) if not name.indices + name.arguments}

    @property
    def conditions(self) -> list[Any]:
        """As SymPy relations where they are relations between scalars."""
        return [to_sympy(each) if isinstance(each, Relation) and each.left.is_scalar else each for each in self.where]

    def subs(self, *arguments: Any, **options: Any) -> Any:
        return self.expr.subs(*arguments, **options)

    def matches(self, printed: TermLike) -> bool:
        """Whether it is proved equal to a formula. False means "not proved"; `check` tells a wrong one apart."""
        return theorem_of(Statement(self.term.equals(printed), self.assumptions)) is not None

    def _sympy_(self) -> Any:
        return self.expr

    def __repr__(self) -> str:
        notes = [f"{name} = {value}" for name, value in self.definitions.items()] + list(map(str, self.conditions))
        return f"{self.term}" + (f", where {'; '.join(notes)}" if notes else "")

    def _repr_latex_(self) -> str:
        names = [name for name in find(Named, self.term) if not name.indices + name.arguments]
        notes = [f"{latex(name)} = {latex(name.value)}" for name in names] + list(map(latex, self.where))
        where = r", \quad \text{where } " + r", \; ".join(notes) if notes else ""
        return rf"$\displaystyle {latex(self.term)}{where}$"


def derive(term: TermLike, assuming: Proposition | Iterable[Proposition] = ()) -> ClosedForm:
    """Take every expectation and sum that the model allows, and write the result over named moments."""
    target = as_term(term)
    given = tuple(assuming) if isinstance(assuming, Iterable) else (assuming,)
    if fault := next((part.fault for part in (target, *given) if part.fault), None):
        raise IllFormed(f"{fault.place.file}:{fault.place.line}: {fault}")
    assumptions = tuple(part for each in given for part in conjuncts(each))
    try:
        defined = (*assumptions, *poles(Certifier(goal_of(Statement(target.equals(0), assumptions)))))
        certifier = Certifier(goal_of(Statement(target.equals(0), defined)))
        forms = sorted(_closed_forms(certifier, target), key=lambda form: form[0])
    except Unsupported as error:
        raise ValueError(f"no closed form for {target}: {error}") from None
    for _, closed in forms:
        if isinstance(closed, Named) and find(Iterate, closed) and certifier.checker.nf.lower(closed) == certifier.poly:
            advice = "state one as a claim, and the prover will try induction"
            raise ValueError(f"no closed form for {target}: a recursion is not solved; {advice}")
        statement = Statement(target.equals(closed), assumptions)
        if theorem_of(Statement(statement.conclusion, defined)):
            needed = (*defined[len(assumptions) :], *open_conditions(Statement(statement.conclusion, defined)))
            return ClosedForm(closed, assumptions, _tidied(needed, statement))
    raise ValueError(f"no closed form for {target} can be written with scalars, vectors and matrices")


def _closed_forms(certifier: Certifier, target: Term) -> Iterator[tuple[tuple[int, int], Term]]:
    """With raw and with central moments, and with the equations used either way; each with its length."""
    nf = certifier.checker.nf
    for poly in (about_the_means(nf, certifier.poly), certifier.poly):
        for reduced in _reductions(certifier, poly):
            try:
                term = MomentReader(nf, certifier.goal.parts).poly(reduced, nf.axes(target.shape))
            except Unsupported:
                continue
            yield (
                (len(_moments(term)), len(list(atoms_in(reduced)))),
                transposed(term) if target.shape.rows is None else term,
            )


def _reductions(certifier: Certifier, poly: Poly) -> Iterator[Poly]:
    yield poly
    for backwards in (False, True):
        equations = Equations(certifier.checker, Meter(), backwards)
        (equations.widen if backwards else equations.rewrite)(poly.terms)
        if equations.rows:
            yield equations.cancel(poly)[0]


def _moments(term: Term) -> set[Named]:
    """The names that the term shows, without those inside their definitions."""
    if isinstance(term, Named):
        return {term}
    return set().union(*(_moments(child) for child in term.children if isinstance(child, Term)))


def _tidied(needed: tuple[Proposition, ...], statement: Statement) -> tuple[Proposition, ...]:
    """N != 1 and N != 2 are N > 2."""
    plain = goal_of(Statement(as_term(0).equals(0), statement.assumptions)).assuming(*declared_facts(*statement.parts))
    before, after = plain.checker().nf, plain.assuming(*needed).checker().nf
    tidy: dict[Proposition, None] = {}
    for condition in needed:
        for symbol in condition.free_symbols if len(condition.free_symbols) == 1 else ():
            value = before.as_affine(before.lower(symbol)) if symbol.is_integer else None
            least = next((n for n in range(8, 0, -1) if value and after.integers.entails(value.minus(n))), 0)
            if least and plain.assuming(symbol >= least).checker().nf.event(condition, frozenset()) == constant(1):
                condition = symbol > least - 1
        tidy[condition] = None
    return tuple(tidy)
