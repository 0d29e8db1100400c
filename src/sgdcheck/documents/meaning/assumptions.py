"""What an `assume` line says, and which assumptions bear on a statement."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from sgdcheck.documents.meaning import declared, definitions, names, relations
from sgdcheck.documents.meaning.reading import Reading
from sgdcheck.documents.meaning.scope import Assumption, Scope
from sgdcheck.documents.syntax.parser import parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, key, spell, split
from sgdcheck.language import functions
from sgdcheck.language.conditions import range_conditions
from sgdcheck.language.model import Indexed
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Gradient
from sgdcheck.language.propositions import All, ForAll, InClass, Invertible, conjuncts, quantify
from sgdcheck.language.terms import Proposition, Symbol, Term
from sgdcheck.language.traversal import find, fresh, substitute

Propositions = tuple[Proposition, ...]


def propositions(scope: Scope, assumption: Assumption, quantified: bool = True) -> Propositions:
    """An index that an assumption leaves free stands for all its values, unless it is not to be `quantified`."""
    if assumption not in scope.propositions:
        with declared.resolving(scope, assumption, assumption.token):
            reading = Reading.of(scope, assumption.body)
            reading.in_assumption = True
            whole = definitions.settled(reading, lambda: _read(reading, assumption), assumption.token)
            parts = conjuncts(whole)
            scope.propositions[assumption] = tuple(map(_for_every_index, parts)) if quantified else parts
    return scope.propositions[assumption]


def _read(reading: Reading, assumption: Assumption) -> Proposition:
    clauses, at = assumption.clauses, assumption.token
    indices = {span.variable: Symbol(span.variable, "index") for span in clauses.spans}
    with reading.binding(indices):
        stand_ins = definitions.apart([declared.symbol(reading, name, kind) for name, kind in clauses.types])
        premises: list[Proposition] = []
        for span in clauses.spans:
            index = indices[span.variable]
            premises.append(index >= declared.size(reading, span.low, span.token))
            premises += [index <= declared.size(reading, span.high, span.token)] if span.high else []
        with reading.binding(stand_ins):
            for condition in clauses.where:
                premises += relations.propositions(reading, parse(condition, at).items)
            body = (
                _properties(reading, assumption) if assumption.properties else _relation(reading, assumption.body, at)
            )
    whole = quantify((*indices.values(), *stand_ins.values()), tuple(premises), body)
    return whole if whole.fault else substitute_bound(whole, definitions.renamed(stand_ins, whole))


def substitute_bound(whole: Proposition, renaming: dict[Symbol, Symbol]) -> Proposition:
    if not renaming or not isinstance(whole, ForAll):
        return whole
    variables = tuple(renaming.get(variable, variable) for variable in whole.variables)
    premises = tuple(substitute(premise, renaming) for premise in whole.premises)
    return ForAll(variables, premises, substitute(whole.body, renaming))


def _relation(reading: Reading, tokens: Tokens, at: Token) -> Proposition:
    *premises, conclusion = (relations.event(reading, parse(part, at)) for part in split(tokens, r"\implies"))
    return quantify((), tuple(part for premise in premises for part in conjuncts(premise)), conclusion)


def _for_every_index(claim: Proposition) -> Proposition:
    indices = tuple(symbol for symbol in claim.free_symbols if symbol.kind == "index")
    if not indices:
        return claim
    defined = [part for condition, _ in range_conditions(claim) for part in conjuncts(condition)]
    # A condition that a sum guards, but that does not depend on its index, is the plain condition.
    plain = [
        c.body if isinstance(c, ForAll) and set(c.variables).isdisjoint(c.body.free_symbols) else c for c in defined
    ]
    ranges = [c for c in plain if not isinstance(c, ForAll) and not c.is_random and set(indices) & set(c.free_symbols)]
    return quantify(indices, tuple(dict.fromkeys([*ranges, *(index >= 0 for index in indices)])), claim)


def _properties(reading: Reading, assumption: Assumption) -> Proposition:
    found: list[Proposition] = []
    for subject in split(assumption.body, ","):
        for phrase, written in assumption.properties:
            constant = reading.read(written, assumption.token) if written else None
            if phrase in ("positive definite", "positive semidefinite", "invertible", "symmetric"):
                found.append(_of_matrix(reading.read(subject, assumption.token), phrase))
            else:
                found.append(_of_function(reading, subject, phrase, constant, assumption.token))
    return functions.all_of(*found)


def _of_matrix(matrix: Term, phrase: str) -> Proposition:
    if phrase == "invertible":
        return Invertible(matrix)
    return (
        matrix.equals(matrix.T)
        if phrase == "symmetric"
        else matrix > 0
        if phrase == "positive definite"
        else matrix >= 0
    )


def _of_function(reading: Reading, subject: Tokens, phrase: str, constant: Term | None, at: Token) -> Proposition:
    others, variable, body = _as_function(reading, subject, at, constant)
    if phrase == "lipschitz":
        assert constant is not None
        inner = fresh(variable, body)
        slope = functions.norm(Gradient(inner, substitute(body, {variable: inner}), variable))
        return All((constant >= 0, ForAll((*others, variable), (), slope**2 <= constant**2)))
    kind = "convex" if phrase == "convex" else "smooth" if phrase == "smooth" else "strongly convex"
    return quantify(others, (), InClass(variable, body, kind, constant))  # type: ignore[arg-type]


def _as_function(
    reading: Reading, subject: Tokens, at: Token, constant: Term | None
) -> tuple[tuple[Symbol, ...], Symbol, Term]:
    r"""`f`, `f_i` or `\ell(z, \cdot)`: the samples that it holds for, its variable, and its value there."""
    bracket = next((n for n, token in enumerate(subject) if token.is_sign("(")), len(subject))
    factor = parse(subject[:bracket], at).expression().factor
    found = (
        [each for each in names.find(reading, factor, None) if each.entry.is_function and not each.match.rest]
        if factor
        else []
    )
    if not found:
        name = spell(subject[:bracket])
        raise Undeclared(subject[0], name, f"It must be a function: declare it with `let {name}: function(d)`.")
    meaning = declared.meaning(reading, found[0].entry, subject[0])
    indices = names.indices_of(reading, found[0], Undeclared(subject[0], spell(subject)))
    written = split(subject[bracket + 1 : -1], ",", ";") if subject[bracket:] else [()] * len(meaning.parameters)
    real = [n for n, parameter in enumerate(meaning.parameters) if parameter.sort == "real"]
    dots = [n for n, part in enumerate(written) if key(part) == r"\cdot"] or real
    if len(written) != len(meaning.parameters) or len(dots) != 1:
        raise Stop(
            subject[0], "it is not clear in which argument this holds", r"Mark it with \cdot, as in f(a, \cdot)."
        )
    arguments: list[Term] = []
    around = [
        meaning.use(indices, tuple(Symbol("", p.kind, p.shape) for p in meaning.parameters)),
        *filter(None, [constant]),
    ]
    for position, (parameter, part) in enumerate(zip(meaning.parameters, written, strict=True)):
        is_variable = position == dots[0] or not part
        arguments.append(fresh(parameter, *around, *arguments) if is_variable else reading.read(part, at))
    variable = arguments[dots[0]]
    assert isinstance(variable, Symbol)
    others = tuple(
        a
        for a, part in zip(arguments, written, strict=True)
        if isinstance(a, Symbol) and not part and a is not variable
    )
    return others, variable, meaning.use(indices, tuple(arguments))


@lru_cache(maxsize=4096)
def ingredients(node: Node) -> frozenset[Node]:
    """The symbols, families, functions and draws that a node is made of."""
    return frozenset((*node.free_symbols, *find(Indexed, node)))


def bearing_on(roots: Sequence[Node], assumptions: Sequence[Proposition]) -> Propositions:
    """The assumptions that shared symbols connect to the roots, and any that have no symbols."""
    reached = frozenset[Node]().union(*map(ingredients, roots))
    kept: set[Proposition] = set()
    while new := [a for a in assumptions if a not in kept and (reached & ingredients(a) or not ingredients(a))]:
        kept.update(new)
        reached = reached.union(*map(ingredients, new))
    return tuple(dict.fromkeys(assumption for assumption in assumptions if assumption in kept))
