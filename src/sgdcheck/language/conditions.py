"""What a statement takes for granted: that its declarations make sense, and that it is defined."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sgdcheck.language.laws import PopulationLaw
from sgdcheck.language.model import Apply, Draw, Image, Indexed, Iterate, Member, Range, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation, Probability
from sgdcheck.language.operators import At, Elementary, Expectation, Limit, Mapping, OperatorInverse, Repeated, Sum
from sgdcheck.language.propositions import (
    All,
    Converges,
    ForAll,
    In,
    InClass,
    Invertible,
    InvertibleOperator,
    conjuncts,
    quantify,
)
from sgdcheck.language.terms import (
    Entry,
    Identity,
    Mul,
    Power,
    Proposition,
    Quotient,
    Relation,
    Shape,
    Symbol,
    Term,
    constant_value,
)
from sgdcheck.language.traversal import fresh, substitute

Propositions = tuple[Proposition, ...]


def within(ranges: tuple[Range, ...], indices: tuple[Term, ...] | None = None) -> Propositions:
    """That indices lie in their ranges."""
    values = {span.index: index for span, index in zip(ranges, indices or (), strict=False)}
    bounds = []
    for span in ranges:
        bounds += [span.index >= span.low, *([] if span.high is None else [span.index <= span.high])]
    return tuple(substitute(bound, values) for bound in bounds)


def fixed_declarations(*roots: Node) -> list[Node]:
    """The shapes and declarations, less those that change with a variable which a sum or quantifier binds."""
    return list(dict.fromkeys(found for root in roots for found in _fixed_declarations(root)))


@lru_cache(maxsize=2**14)
def _fixed_declarations(node: Node) -> tuple[Node, ...]:
    parts = (*node.children, node.meaning) if isinstance(node, Notation) and not node.fault else node.children
    below = (each for each in fixed_declarations(*parts) if set(node.binds).isdisjoint(each.free_symbols))
    return (node, *below) if isinstance(node, Shape | Identity | Indexed) else tuple(below)


def declared_facts(*roots: Node) -> Propositions:
    """What the declarations imply: a size is at least 1, and the parameters of a law are in range."""
    facts: list[Proposition] = []
    for node in fixed_declarations(*roots):
        if isinstance(node, Shape | Identity):
            sizes = node.sizes if isinstance(node, Shape) else (node.size,)
            facts += [size >= 1 for size in sizes]
        elif isinstance(node, Indexed):
            ends = [span.high for span in node.ranges if isinstance(span.high, Symbol | Member)]
            ends = [end for end in ends if end not in node.binds]
            laws = node.law.requirements() if isinstance(node, Source) else ()
            facts += [_over(node, fact) for fact in (*(end >= 1 for end in ends), *laws)]
    return _tidy(facts)


def _over(declaration: Indexed, fact: Proposition) -> Proposition:
    """The fact for every index of the declaration that it uses."""
    used = [n + 1 for n, index in enumerate(declaration.binds) if index in fact.free_symbols]
    ranges = declaration.ranges[: max(used, default=0)]
    return quantify(tuple(span.index for span in ranges), within(ranges), fact)


def free_index_facts(*roots: Node) -> Propositions:
    """An index that is left free ranges over the whole numbers."""
    return _tidy([symbol >= 0 for root in roots for symbol in root.free_symbols if symbol.kind == "index"])


def conditions(*roots: Node) -> Propositions:
    """What it takes for every term to be defined. `range_conditions` are among them."""
    return _tidy([condition for root in roots for condition, _ in _conditions(root)])


def range_conditions(*roots: Node) -> list[tuple[Proposition, Node]]:
    """That each index lies in the range of its family, with the subterm that asks for it."""
    found = (pair for root in roots for pair in _conditions(root))
    return [pair for pair in found if isinstance(pair[1], Member | Draw | Apply | Iterate | Entry | Image | Named)]


def _tidy(propositions: list[Proposition]) -> Propositions:
    parts = dict.fromkeys(part for proposition in propositions for part in conjuncts(proposition))
    return tuple(part for part in parts if not _is_evident(part))


def _is_evident(proposition: Proposition, known: Propositions = ()) -> bool:
    if proposition in known:
        return True
    if isinstance(proposition, ForAll):
        outer = tuple(each for each in known if set(proposition.variables).isdisjoint(each.free_symbols))
        return _is_evident(proposition.body, outer + proposition.premises)
    if not isinstance(proposition, Relation):
        return False
    left, right = constant_value(proposition.left), constant_value(proposition.right)
    if left is None or right is None:
        return proposition.left is proposition.right and proposition.operator in ("=", "<=", ">=")
    sign = "<" if left < right else ">" if left > right else "="
    return sign != "=" if proposition.operator == "!=" else sign in proposition.operator


class _Part(NamedTuple):
    """A part that is evaluated with a node, for all values of some variables that meet some premises."""

    node: Node
    variables: tuple[Symbol, ...] = ()
    premises: Propositions = ()
    anywhere: Symbol | None = None
    """A variable whose values we cannot list. Conditions on it are not taken for granted."""

    def guarded(self, condition: Proposition) -> Proposition | None:
        """The condition wherever the part is evaluated, or None if we cannot say that."""
        is_random = any(premise.is_random for premise in self.premises)
        if is_random or condition.looks_back or self.anywhere in condition.free_symbols:
            return None
        if not self.premises and set(self.variables).isdisjoint(condition.free_symbols):
            return condition
        return quantify(self.variables, self.premises, condition)


@lru_cache(maxsize=4096)
def _conditions(node: Node) -> tuple[tuple[Proposition, Node], ...]:
    """Each condition of a node, with the subterm that it comes from."""
    found = [(condition, node) for condition in _own_conditions(node)]
    for part in _evaluated_parts(node):
        for condition, origin in _conditions(part.node):
            if (guarded := part.guarded(condition)) is not None:
                found.append((guarded, origin))
    return tuple(dict.fromkeys(pair for pair in found if not _is_evident(pair[0])))


def _evaluated_parts(node: Node) -> Iterator[_Part]:
    if isinstance(node, Notation):
        yield _Part(node.meaning)
    elif isinstance(node, Repeated):
        yield from map(_Part, (node.low, node.high))
        bounds: Propositions = (node.index >= node.low, node.index <= node.high)
        events = conjuncts(node.where) if isinstance(node, Sum) and node.where is not None else ()
        yield from (_Part(event, node.binds, bounds + events[:n]) for n, event in enumerate(events))
        # Every member of the population is in a random subset on some outcome.
        kept = tuple(event for event in events if not (isinstance(event, In) and event.element is node.index))
        yield _Part(node.body, node.binds, bounds + kept)
    elif isinstance(node, ForAll):
        yield _Part(node.body, node.variables, node.premises)
    elif isinstance(node, Mapping | At | InClass | InvertibleOperator | Limit):
        yield from (_Part(child, anywhere=node.binds[0]) for child in node.children)
    elif isinstance(node, Iterate):
        recurrence, time = node.recurrence, fresh(node.recurrence.time, node)
        yield from map(_Part, (node.time, recurrence.starts[node.which][0]))
        step = substitute(recurrence.steps[node.which], {recurrence.time: time})
        yield _Part(step, (time,), (time >= recurrence.first_step, time <= node.time))
    elif not isinstance(node, Indexed | Shape | Converges):
        yield from map(_Part, node.children)


def _own_conditions(node: Node) -> Propositions:
    match node:
        case Quotient(_, denominator):
            return _nonzero(denominator)
        case Power(base, exponent):
            return _power_conditions(base, exponent)
        case Elementary("sqrt", (argument,)):
            return (argument >= 0,)
        case Elementary("log", (argument,)):
            return (argument > 0,)
        case Member(declaration, indices) | Apply(declaration, indices, _):
            return within(declaration.ranges, indices)
        case Draw(source, _, indices) if indices:
            return within(source.ranges, indices)
        case Iterate(recurrence, _, time):
            return (time >= recurrence.first,)
        case Entry(operand, positions):
            pairs = zip(positions, operand.shape.sizes, strict=True)
            return tuple(bound for position, size in pairs for bound in (position >= 1, position <= size))
        case Image(drawn, position) | In(position, drawn) if isinstance(drawn.source.law, PopulationLaw):
            size = substitute(drawn.source.law.population, dict(zip(drawn.source.binds, drawn.indices, strict=False)))
            return (position >= 1, position <= size)
        case Named():
            return node.requires
        case Limit():
            return (Converges(node),)
        case OperatorInverse(variable, body, _):
            return (InvertibleOperator(variable, body),)
        case Expectation(_, given) if events := tuple(item for item in given if isinstance(item, Proposition)):
            others = tuple(item for item in given if not isinstance(item, Proposition))
            return (Probability(All(events), others).meaning > 0,)
    return ()


def _nonzero(term: Term) -> Propositions:
    """Factor by factor, so that M, 2M and M² ask for one thing."""
    if isinstance(term, Mul) and term.left.is_scalar:
        return _nonzero(term.left) + _nonzero(term.right)
    if isinstance(term, Power) and (value := constant_value(term.exponent)) and value.denominator == 1:
        return _nonzero(term.base)
    return (term.differs_from(0),)


def _power_conditions(base: Term, exponent: Term) -> Propositions:
    value = constant_value(exponent)
    if not base.is_scalar:
        if value is None:
            return (exponent >= 0,)
        return (*([base >= 0] if value.denominator > 1 else []), *([Invertible(base)] if value < 0 else []))
    if value is not None:
        if value.denominator == 1:
            return _nonzero(base) if value < 0 else ()
        return (base >= 0 if value > 0 else base > 0,)
    if not exponent.is_integer:
        return (base > 0,)
    return () if exponent.is_random else (ForAll((), (exponent < 0,), base.differs_from(0)),)
