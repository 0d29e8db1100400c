"""What the strategy asks about a goal before it picks a rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from sgdcheck.kernel.interface import (
    FOLDED,
    Affine,
    Atom,
    Coefficient,
    Goal,
    Poly,
    atoms_in,
    is_arithmetic,
    is_integer_atom,
    unknown,
)
from sgdcheck.language.model import Indexed, Iterate, Member, Recurrence
from sgdcheck.language.operators import Repeated
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Power, Proposition, Relation, Symbol, Term, as_term, constant_value
from sgdcheck.language.traversal import find, walk
from sgdcheck.prover import lemmas
from sgdcheck.prover.certificates.certifier import Certifier, is_entangled, times_in
from sgdcheck.prover.certificates.equations import relates_steps
from sgdcheck.prover.readback import TermWriter


def compares_matrices(claim: Proposition) -> bool:
    return isinstance(claim, Relation) and not claim.left.is_scalar and claim.operator not in ("=", "!=")


def has_step_lemma(goal: Goal) -> bool:
    """Whether a hypothesis tells how the goal's sequence moves, so that the definition may not be needed."""
    wanted = {iterate.recurrence for iterate in find(Iterate, goal.conclusion)}
    about = [each for each in goal.hypotheses if not wanted.isdisjoint(find(Recurrence, each))]
    facts = goal.checker(((FOLDED, 0),)).setting.facts if about else []
    return any(relates_steps(fact) for fact in facts if fact.origin in about)


def has_inequalities(goal: Goal) -> bool:
    return any(fact.sign in (">=", "psd") and fact.poly.coefficient is None for fact in goal.checker().setting.facts)


def times_of_goal(goal: Goal) -> list[Symbol]:
    """The integers that a recursion, an assumed one, a power or the end of a sum depends on."""
    places: list[Term] = []
    for node in walk(goal.conclusion):
        if isinstance(node, Member) and node.family in _stepped_families(goal):
            places += node.indices
        if isinstance(node, Iterate | Repeated) or (isinstance(node, Power) and constant_value(node.exponent) is None):
            places.append(
                node.time if isinstance(node, Iterate) else node.exponent if isinstance(node, Power) else node.high
            )
    fixed, free = lemmas.in_declarations(*goal.parts), goal.conclusion.free_symbols
    found = [symbol for place in places for symbol in reversed(place.free_symbols)]
    return [symbol for symbol in dict.fromkeys(found) if symbol.is_integer and symbol in free and symbol not in fixed]


def _stepped_families(goal: Goal) -> set[Indexed]:
    """Those of which a hypothesis relates two members, for all times."""
    stepped: set[Indexed] = set()
    for each in goal.hypotheses:
        if isinstance(each, ForAll) and len(each.variables) == 1:
            members = (member for member in find(Member, each.body) if each.variables[0] in member.free_symbols)
            stepped.update(family for family, n in Counter(member.family for member in members).items() if n > 1)
    return stepped


def least_value(goal: Goal, n: Symbol) -> Term | None:
    nf = goal.checker().nf
    value = nf.integer(n)
    bounds = [clause[0] for clause in nf.integers.relevant([value]) if len(clause) == 1]
    lows = [value.minus(bound) for bound in bounds if bound.terms.get(value.single) == 1]  # type: ignore[arg-type]
    if not lows:
        return None
    low = next((low for low in lows if all(nf.integers.entails(low.minus(other)) for other in lows)), lows[-1])
    for _ in range(3):
        low = low.plus(1) if nf.integers.entails(value.minus(low).minus(1)) else low
    return TermWriter(nf, goal.parts).integer(low)


def pinned(goal: Goal) -> Iterator[tuple[Symbol, Term]]:
    """The symbols that the hypotheses give a value, with that value."""
    nf = goal.checker().nf
    zeros = [row for clause in nf.integers.clauses for row in clause[:1] if nf.integers.entails(row) and row.terms]
    forms = [nf.number(row) for row in zeros if nf.integers.entails(row.times(-1))]
    equations = [each for each in goal.hypotheses if isinstance(each, Relation) and each.operator == "="]
    forms += [nf.lower(each.left - each.right) for each in equations if is_arithmetic(each)]
    declared = lemmas.in_declarations(*goal.parts)
    for value in [form.coefficient for form in forms if form.coefficient]:
        atoms = [part.atoms[0] for part in value.generators if part.atoms[0].head == "symbol"]
        for atom in sorted(atoms, key=lambda atom: (is_integer_atom(atom), atom.node in declared, atom.node.name)):
            rest = _at_zero(value.numerator, atom)
            slope = (value.numerator - rest) / unknown(atom)
            if unknown(atom).generators[0] not in slope.generators and nf.reals.has_sign(slope, "!="):
                solved = TermWriter(nf, goal.parts).poly(Poly([((), -rest / slope)]))
                if atom.node not in solved.free_symbols and (solved.is_integer or not atom.node.is_integer):
                    yield atom.node, solved
    for each in equations:
        for symbol, other in ((each.left, each.right), (each.right, each.left)):
            is_vector = isinstance(symbol, Symbol) and symbol.kind == "real" and symbol.shape.is_vector
            if is_vector and isinstance(symbol, Symbol) and symbol not in other.free_symbols and not other.is_random:
                yield symbol, other


def _at_zero(value: Coefficient, atom: Atom) -> Coefficient:
    return value.at(lambda part: Coefficient.of(0) if part.lone_atom == atom else Coefficient.generator(part))


def poles(certifier: Certifier) -> list[Proposition]:
    """That the denominators which counting brings in, such as N - 2, are not 0."""
    writer = TermWriter(certifier.checker.nf, certifier.goal.parts)
    values = (atom.closure(0).body.coefficient for atom in atoms_in(certifier.poly) if atom.head == "reciprocal")
    return [writer.polynomial(value).differs_from(0) for value in dict.fromkeys(values) if value]


def open_questions(certifier: Certifier) -> Iterator[Relation]:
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
            time.constant, *(each.constant for each, _ in times_in(certifier.rest) if each.terms == time.terms)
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
