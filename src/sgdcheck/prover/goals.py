"""Questions about a goal that several rules ask."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from sgdcheck.kernel.interface import FOLDED, Goal, atoms_in
from sgdcheck.language.analysis.linear import linear
from sgdcheck.language.model import Indexed, Iterate, Member, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Repeated
from sgdcheck.language.primitives import Call, Primitive
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import (
    ONE,
    Add,
    Mul,
    Negative,
    Power,
    Proposition,
    Quotient,
    Relation,
    Symbol,
    Term,
    constant_value,
)
from sgdcheck.language.traversal import find, step_at, walk
from sgdcheck.prover import budgets
from sgdcheck.prover.certificates.certifier import Certifier
from sgdcheck.prover.certificates.equations import relates_steps
from sgdcheck.prover.lemmas import in_declarations
from sgdcheck.prover.readback import TermWriter

T = TypeVar("T", bound=Term)


def is_equation(goal: Goal) -> bool:
    return isinstance(goal.conclusion, Relation) and goal.conclusion.operator == "="


def sides_of(claim: Proposition) -> tuple[Term, Term] | None:
    """The smaller side and the larger, of an inequality that is not strict."""
    if not (isinstance(claim, Relation) and claim.operator in ("<=", ">=")):
        return None
    return (claim.left, claim.right) if claim.operator == "<=" else (claim.right, claim.left)


def closed_terms(goal: Goal, terms: Iterable[T]) -> list[T]:
    """Those that have a meaning of their own: they use no bound variable, and are not inside a recursion's step."""
    free = {symbol for part in goal.parts for symbol in part.free_symbols}
    return [term for term in dict.fromkeys(terms) if free.issuperset(term.free_symbols) and not term.looks_back]


def shown_nodes(root: Node) -> list[Node]:
    """As `walk`, but not into the declarations of sequences: the terms that the formula itself has."""
    seen: dict[Node, None] = {}
    pending = [root]
    while pending:
        if (node := pending.pop()) not in seen and not isinstance(node, Recurrence | Indexed):
            seen[node] = None
            pending += reversed(node.children)
    return list(seen)


def calls_in(goal: Goal, *primitives: Primitive) -> list[Call]:
    """Those of the conclusion, and of the step that makes its latest iterates, as in x[t+1] = P(x[t] - g)."""
    nodes = shown_nodes(goal.conclusion)
    iterates = closed_terms(goal, [node for node in nodes if isinstance(node, Iterate)])
    latest = [
        own
        for own in iterates
        if not any(other.recurrence is own.recurrence and _is_later(other.time, own.time) for other in iterates)
    ]
    nodes += [node for own in latest for node in shown_nodes(step_at(own.recurrence, own.which, own.time))]
    return closed_terms(goal, [node for node in nodes if isinstance(node, Call) and node.primitive in primitives])


def _is_later(time: Term, other: Term) -> bool:
    gap = linear(time - other)
    return gap is not None and (gap.value or 0) > 0


def factors_of(term: Term) -> list[Term]:
    if isinstance(term, Quotient) and term.numerator is not ONE:
        return [*factors_of(term.numerator), 1 / term.denominator]
    return [*factors_of(term.left), *factors_of(term.right)] if isinstance(term, Mul) else [term]


def addends(term: Term) -> list[Term]:
    """A difference, such as f(x) − f*, stays whole."""
    is_sum = isinstance(term, Add) and not isinstance(term.right, Negative)
    return addends(term.left) + addends(term.right) if is_sum and isinstance(term, Add) else [term]


def has_step_lemma(goal: Goal) -> bool:
    """Whether a hypothesis tells how the goal's sequence moves, so that the definition may not be needed."""
    wanted = {iterate.recurrence for iterate in find(Iterate, goal.conclusion)}
    about = [stated for stated in goal.hypotheses if not wanted.isdisjoint(find(Recurrence, stated))]
    facts = goal.checker(((FOLDED, 0),)).setting.facts if about else []
    return any(relates_steps(fact) for fact in facts if fact.origin in about)


def times_of_goal(goal: Goal) -> list[Symbol]:
    """The integers that a recursion, an assumed one, a power or the end of a sum depends on."""
    places: list[Term] = []
    for node in walk(goal.conclusion):
        if isinstance(node, Member) and node.family in stepped_families(goal):
            places += node.indices
        if isinstance(node, Iterate | Repeated) or (isinstance(node, Power) and constant_value(node.exponent) is None):
            places.append(
                node.time if isinstance(node, Iterate) else node.exponent if isinstance(node, Power) else node.high
            )
    fixed, free = in_declarations(*goal.parts), goal.conclusion.free_symbols
    symbols = [symbol for place in places for symbol in reversed(place.free_symbols)]
    return [symbol for symbol in dict.fromkeys(symbols) if symbol.is_integer and symbol in free and symbol not in fixed]


def stepped_families(goal: Goal) -> set[Indexed]:
    """Those of which a hypothesis relates two members, for all times."""
    stepped: set[Indexed] = set()
    for stated in goal.hypotheses:
        if isinstance(stated, ForAll) and len(stated.variables) == 1:
            members = (member for member in find(Member, stated.body) if stated.variables[0] in member.free_symbols)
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
    for _ in range(budgets.MAX_EXCLUDED_STARTS):
        low = low.plus(1) if nf.integers.entails(value.minus(low).minus(1)) else low
    return TermWriter(nf, goal.parts).integer(low)


def poles(certifier: Certifier) -> list[Proposition]:
    """That the denominators which counting brings in, such as N - 2, are not 0."""
    writer = TermWriter(certifier.checker.nf, certifier.goal.parts)
    values = (atom.closure(0).body.coefficient for atom in atoms_in(certifier.poly) if atom.head == "reciprocal")
    return [writer.polynomial(value).differs_from(0) for value in dict.fromkeys(values) if value]
