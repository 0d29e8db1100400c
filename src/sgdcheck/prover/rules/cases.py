"""Splitting into cases on the parameters, and using the values that a case gives them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sgdcheck.kernel.interface import (
    Affine,
    Atom,
    Coefficient,
    Goal,
    Poly,
    Proof,
    atoms_in,
    is_arithmetic,
    is_integer_atom,
    unknown,
)
from sgdcheck.language.terms import Relation, Symbol, Term, as_term
from sgdcheck.prover.budgets import ALGEBRA, Effort
from sgdcheck.prover.certificates.certifier import Certifier, is_entangled, times_in
from sgdcheck.prover.lemmas import in_declarations
from sgdcheck.prover.readback import TermWriter
from sgdcheck.prover.registry import rule
from sgdcheck.prover.rules.algebra import certificate, contradiction
from sgdcheck.prover.search import Search


@rule(cost=100)
def substitution(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """A symbol that the hypotheses pin down is replaced by its value: N by 1, if N ≥ 1 and N < 2."""

    def by_algebra(equation: Goal) -> Proof | None:
        return contradiction(search, equation, ALGEBRA) or certificate(search, equation, ALGEBRA)

    pair = next(_pinned(goal), None)
    return None if pair is None else search.by(goal, "rewrite", pair, search.at(effort), by_algebra)


@rule(cost=900, needs="splits")
def cases(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """Split on the first thing that the normal form hangs on: on N − 1 = 0, if counting pairs has divided by it."""
    for certifier in search.certifiers(goal):
        for relation in _undecided(certifier):
            if not relation.fault and not relation.is_random:
                return search.by(goal, "cases", (relation,), search.at(replace(effort, splits=effort.splits - 1)))
    return None


@rule(cost=1200, needs="level")
def harder_certificate(search: Search, goal: Goal, effort: Effort) -> Proof | None:
    """More facts and squares, level by level, such as co-coercivity. One that needs μ ≠ L leads to a case."""
    for level in range(1, effort.level + 1):
        if proof := search.certify(goal, (level,)) or (cases(search, goal, effort) if effort.splits else None):
            return proof
    return None


def _pinned(goal: Goal) -> Iterator[tuple[Symbol, Term]]:
    """The symbols that the hypotheses give a value, with that value."""
    nf = goal.checker().nf
    zeros = [row for clause in nf.integers.clauses for row in clause[:1] if nf.integers.entails(row) and row.terms]
    forms = [nf.number(row) for row in zeros if nf.integers.entails(row.times(-1))]
    equations = [stated for stated in goal.hypotheses if isinstance(stated, Relation) and stated.operator == "="]
    forms += [nf.lower(equation.left - equation.right) for equation in equations if is_arithmetic(equation)]
    declared = in_declarations(*goal.parts)
    for value in [form.coefficient for form in forms if form.coefficient]:
        atoms = [part.atoms[0] for part in value.generators if part.atoms[0].head == "symbol"]
        for atom in sorted(atoms, key=lambda atom: (is_integer_atom(atom), atom.node in declared, atom.node.name)):
            rest = _at_zero(value.numerator, atom)
            slope = (value.numerator - rest) / unknown(atom)
            if unknown(atom).generators[0] not in slope.generators and nf.reals.has_sign(slope, "!="):
                solved = TermWriter(nf, goal.parts).poly(Poly([((), -rest / slope)]))
                if atom.node not in solved.free_symbols and (solved.is_integer or not atom.node.is_integer):
                    yield atom.node, solved
    for equation in equations:
        for symbol, other in ((equation.left, equation.right), (equation.right, equation.left)):
            is_vector = isinstance(symbol, Symbol) and symbol.kind == "real" and symbol.shape.is_vector
            if is_vector and isinstance(symbol, Symbol) and symbol not in other.free_symbols and not other.is_random:
                yield symbol, other


def _at_zero(value: Coefficient, atom: Atom) -> Coefficient:
    return value.at(lambda part: Coefficient.of(0) if part.lone_atom == atom else Coefficient.generator(part))


def _undecided(certifier: Certifier) -> Iterator[Relation]:
    """Conditions on the parameters that the normal form, or a near certificate, hangs on."""
    nf, writer = certifier.checker.nf, TermWriter(certifier.checker.nf, certifier.goal.parts)

    def scalar(value: Coefficient) -> Term:
        return writer.polynomial(value.numerator)

    def is_open(row: Affine) -> bool:
        return not row.free and not nf.integers.entails(row) and not nf.integers.entails(row.complement)

    atoms = list(dict.fromkeys(atoms_in(certifier.rest)))
    for atom in atoms:
        is_undecided = atom.is_guard and not atom.free and not nf.integers.entails_all([atom])
        if is_undecided and isinstance(event := writer.event(atom), Relation):
            yield event
        if atom.head == "reciprocal" and (value := atom.closure(0).body.coefficient):
            yield scalar(value).equals(0)
    for atom in atoms:
        yield from (writer.integer(row) >= 0 for row in _limits_of(atom) if is_open(row))
    for time, first in times_in(certifier.rest):
        wanted = min(
            time.constant, *(other.constant for other, _ in times_in(certifier.rest) if other.terms == time.terms)
        )
        if is_open(time.minus(first)) and (time.constant > wanted or is_entangled(certifier)):
            yield writer.integer(time) >= as_term(first)
    yield from (scalar(factor).equals(0) for factor in certifier.side_conditions.nonzero)
    for value in certifier.side_conditions.nonnegative[:1]:
        factors = [factor for factor, power in value.factors()[1] if power % 2]
        signless = [f for f in factors if not (nf.reals.has_sign(f, ">=") or nf.reals.has_sign(-f, ">="))]
        yield from (scalar(factor) >= 0 for factor in signless[:1] if len(list(factor.terms())) <= 2)


def _limits_of(atom: Atom) -> list[Affine]:
    """Whether a binomial coefficient vanishes, and whether a product is empty."""
    if atom.head == "binomial":
        return [
            atom.index(1),
            atom.index(0),
            atom.index(0).minus(atom.index(1)),
            atom.index(0).minus(atom.index(1)).minus(1),
        ]
    return [atom.index(2).minus(atom.index(1))] if atom.head == "product" else []
