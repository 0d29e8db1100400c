"""What an `assume` line says."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from sgdcheck.documents.declarations.entries import Assumption, Declared, Entry
from sgdcheck.documents.elaborate import relevance
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.meanings import declared, definitions
from sgdcheck.documents.elaborate.scope import Meaning, Standing, Terms
from sgdcheck.documents.elaborate.terms import names, relations, sums
from sgdcheck.documents.syntax.parser import parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, key, spell, split
from sgdcheck.language import functions
from sgdcheck.language.model import Apply
from sgdcheck.language.notation import Norm
from sgdcheck.language.operators import Gradient, SpectralNorm, has_corners
from sgdcheck.language.primitives import Call, Lambda, elementary
from sgdcheck.language.primitives.second_order import HESSIAN
from sgdcheck.language.propositions import All, ForAll, FunctionClass, InClass, Invertible, conjuncts, quantify
from sgdcheck.language.terms import Add, Mul, Negative, Proposition, Relation, Symbol, Term
from sgdcheck.language.traversal import fresh, substitute

Propositions = tuple[Proposition, ...]

_CLASSES: dict[str, FunctionClass] = {
    "convex": "convex",
    "smooth": "smooth",
    "strongly convex": "strongly convex",
    "twice differentiable": "twice differentiable",
    "hessian lipschitz": "Hessian-Lipschitz",
}
_OF_MATRICES: dict[str, Callable[[Term], Proposition]] = {
    "positive definite": lambda matrix: matrix > 0,
    "positive semidefinite": lambda matrix: matrix >= 0,
    "symmetric": lambda matrix: matrix.equals(matrix.T),
    "invertible": Invertible,
}


def propositions(outer: Reading, assumption: Assumption, quantified: bool = True) -> Propositions:
    """An index that an assumption leaves free stands for all its values, unless it is not to be `quantified`."""
    scope = outer.scope
    if assumption not in scope.propositions:
        with outer.resolving(assumption, assumption.token):
            reading = outer.nested(assumption.body)
            reading.in_assumption, reading.in_index = True, not quantified
            whole = definitions.settled(reading, lambda: _read(reading, assumption), assumption.token)
            parts = conjuncts(whole)
            parts = tuple(map(_for_every_index, parts)) if quantified else parts
        scope.propositions = scope.propositions.insert(assumption, parts)
    return scope.propositions[assumption]


def standing(outer: Reading) -> Standing:
    """What is assumed, and what the declarations state: a size is at least 1, and a law's parameter is in range.

    A line that a later, sound declaration has left with no meaning is about something else, and lapses.
    """
    scope = outer.scope
    if scope.standing is not None:
        return scope.standing
    assumed, blocked = dict[Proposition, Declared](), dict[Declared, Stop]()
    lines: list[Declared] = [line for line in scope.declarations if isinstance(line, Assumption)]
    for line in lines + [*scope.all_entries()]:
        try:
            claims = propositions(outer, line) if isinstance(line, Assumption) else _stated(outer, line)
            if isinstance(line, Assumption) and (entry := scope.redefined_since(line)):
                blocked[line], claims = Stop(line.token, f"`{entry.pattern.name}` had its earlier meaning"), ()
            for proposition in claims:
                assumed.setdefault(proposition, line)
        except Stop as stop:
            if stop.declaration in scope.faults and isinstance(line, Assumption):
                blocked[line] = stop
    scope.standing = Standing(assumed, blocked)
    return scope.standing


def _stated(outer: Reading, entry: Entry) -> Propositions:
    if entry.keyword == "define" or not entry.kind or not (entry.kind.arguments or entry.clauses.spans):
        return ()
    meaning = outer.nested().meaning(entry, entry.pattern.head)
    return relevance.implied_by(meaning.use(tuple(declared.index_symbols(entry.pattern).values()), meaning.parameters))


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
    return whole if whole.fault else _as_class(_with_variables(whole, definitions.renamed(stand_ins, whole)))


def _as_class(claim: Proposition) -> Proposition:
    """A Lipschitz gradient, written out, is what L-smooth means. The judges know far more of it under that name."""
    match claim:
        case ForAll(variables, premises, All(parts)):
            return All(tuple(_as_class(ForAll(variables, premises, part)) for part in parts))
        case ForAll(variables, premises, Relation(size, "<=", Mul(constant, Norm(Add(u, Negative(v)), None)))):
            others = tuple(each for each in variables if each not in (u, v))
            for member in _classes(size, {u, v}, constant) if len(others) == len(variables) - 2 else ():
                found = quantify(others, premises, member)
                if {u, v}.isdisjoint(found.free_symbols) and not found.fault:
                    return found
    return claim


def _classes(size: Term, points: set[Term], constant: Term) -> Iterator[InClass]:
    """The class that a bound on the change in a function, its gradient or its Hessian between two points defines."""
    match size:
        case Norm(Add(Gradient(variable, body, u), Negative(Gradient(other, at_v, v))), None):
            if {u, v} == points and substitute(at_v, {other: variable}) is body:
                yield InClass(variable, body, "smooth", constant)
        case SpectralNorm(Add(Call(first, (Lambda() as f, u)), Negative(Call(second, (Lambda() as g, v))))):
            if {u, v} == points and first is second is HESSIAN and g(f.variable) is f.body:
                yield InClass(f.variable, f.body, "Hessian-Lipschitz", constant)
        case Call(elementary.ABS, (Add(Apply(arguments=(Symbol() as u,)) as value, Negative(at_v)),)) if u in points:
            (v,) = points - {u}
            if substitute(value, {u: v}) is at_v and has_corners(value, u):
                yield InClass(u, value, "Lipschitz", constant)


def _with_variables(whole: Proposition, renaming: dict[Symbol, Symbol]) -> Proposition:
    if not renaming or not isinstance(whole, ForAll):
        return whole
    variables = tuple(renaming.get(variable, variable) for variable in whole.variables)
    premises = tuple(substitute(premise, renaming) for premise in whole.premises)
    return ForAll(variables, premises, substitute(whole.body, renaming))


def _relation(reading: Reading, tokens: Tokens, at: Token) -> Proposition:
    *premises, conclusion = (relations.event(reading, parse(part, at)) for part in split(tokens, r"\implies"))
    return quantify((), tuple(part for premise in premises for part in conjuncts(premise)), conclusion)


def _for_every_index(claim: Proposition) -> Proposition:
    """The claim for each value of its free indices at which its terms are in range."""
    indices = tuple(symbol for symbol in claim.free_symbols if symbol.kind == "index")
    premises: list[Proposition] = []
    for condition in sums.in_range(claim) if indices else ():
        if isinstance(condition, ForAll) and set(condition.variables).isdisjoint(condition.body.free_symbols):
            condition = condition.body  # it stands in a sum, but does not depend on that sum's index
        if not isinstance(condition, ForAll) and not condition.is_random and set(indices) & set(condition.free_symbols):
            premises.append(condition)
    whole_numbers = [index >= 0 for index in indices if (index >= 1) not in premises]
    return quantify(indices, tuple(dict.fromkeys(premises + whole_numbers)), claim)


def _properties(reading: Reading, assumption: Assumption) -> Proposition:
    found: list[Proposition] = []
    for subject, (phrase, written) in product(split(assumption.body, ","), assumption.properties):
        if not subject:
            raise Stop(assumption.token, "a name is missing from this list")
        if phrase in _OF_MATRICES:
            found.append(_OF_MATRICES[phrase](reading.read(subject, assumption.token)))
        elif phrase == "convergent":
            found.append(_convergent(reading.read(subject, assumption.token), subject[0]))
        else:
            found.append(_of_function(reading, subject, phrase, reading.read(written, subject[0]) if written else None))
    return functions.all_of(*found)


def _convergent(term: Term, at: Token) -> Proposition:
    try:
        return functions.converges(term)
    except TypeError as error:
        raise Stop(at, "only a series or a limit can be convergent") from error


def _of_function(reading: Reading, subject: Tokens, phrase: str, constant: Term | None) -> Proposition:
    others, variable, body = _as_function(reading, subject, [] if constant is None else [constant])
    if phrase in _CLASSES:
        return quantify(others, (), InClass(variable, body, _CLASSES[phrase], constant))
    if has_corners(body, variable):
        return quantify(others, (), InClass(variable, body, "Lipschitz", constant))
    assert constant is not None  # a differentiable function is Lipschitz where its gradient is bounded
    slope = functions.norm(functions.gradient(body, variable))
    return All((constant >= 0, ForAll((*others, variable), (), slope**2 <= constant**2)))


def _as_function(reading: Reading, subject: Tokens, avoiding: list[Term]) -> tuple[tuple[Symbol, ...], Symbol, Term]:
    r"""For `f`, `f_i` or `\ell(z, \cdot)`: the arguments that may be anything, the variable, and the value there."""
    at = subject[0]
    bracket = next((n for n, token in enumerate(subject) if token.is_sign("(")), len(subject))
    meaning, indices = _function_named(reading, subject[:bracket], at)
    written = split(subject[bracket + 1 : -1], ",", ";") if subject[bracket:] else [()] * len(meaning.parameters)
    real = [n for n, parameter in enumerate(meaning.parameters) if parameter.sort == "real"]
    marked = [n for n, part in enumerate(written) if key(part) == r"\cdot"] or real
    if len(written) != len(meaning.parameters) or len(marked) != 1:
        raise Stop(at, "it is not clear in which argument this holds", r"Mark it with \cdot, as in f(a, \cdot).")
    given = {n: reading.read(part, at) for n, part in enumerate(written) if part and n != marked[0]}
    avoiding = [
        *avoiding,
        *given.values(),
        meaning.use(indices, tuple(replace(p, name="") for p in meaning.parameters)),
    ]
    variables: dict[int, Symbol] = {}
    for position, parameter in enumerate(meaning.parameters):
        if position not in given:
            variables[position] = fresh(parameter, *avoiding, *variables.values())
    value = meaning.use(indices, tuple(given.get(n) or variables[n] for n in range(len(written))))
    variable = variables.pop(marked[0])
    return tuple(variables.values()), variable, value


def _function_named(reading: Reading, name: Tokens, at: Token) -> tuple[Meaning, Terms]:
    factor = parse(name, at).expression().factor
    for found in names.find(reading, factor, None) if factor else ():
        if factor and found.entry.is_function and not found.match.rest:
            return reading.meaning(found.entry, at), names.indices_of(reading, factor, found)
    raise Undeclared(at, spell(name), f"It must be a function: declare it with `let {spell(name)}: function(d)`.")
