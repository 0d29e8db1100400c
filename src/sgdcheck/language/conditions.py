"""What a statement takes for granted: that its declarations make sense, and that it is defined."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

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
    Power,
    Proposition,
    Quotient,
    Relation,
    Shape,
    Symbol,
    Term,
    constant_value,
)
from sgdcheck.language.traversal import fresh, substitute, walk

Propositions = tuple[Proposition, ...]


def within(ranges: tuple[Range, ...], indices: tuple[Term, ...] | None = None) -> Propositions:
    """That indices lie in their ranges."""
    values = {span.index: index for span, index in zip(ranges, indices or (), strict=False)}
    bounds = []
    for span in ranges:
        bounds += [span.index >= span.low, *([] if span.high is None else [span.index <= span.high])]
    return tuple(substitute(bound, values) for bound in bounds)


def declared_facts(*roots: Node) -> Propositions:
    """What the declarations imply: a size is at least 1, and the parameters of a law are in range."""
    facts: list[Proposition] = []
    for node in walk(*roots):
        if isinstance(node, Shape | Identity):
            sizes = node.sizes if isinstance(node, Shape) else (node.size,)
            facts += [size >= 1 for size in sizes]
        elif isinstance(node, Indexed):
            ends = [span.high for span in node.ranges if isinstance(span.high, Symbol | Member)]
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


@lru_cache(maxsize=4096)
def _conditions(node: Node) -> tuple[tuple[Proposition, Node], ...]:
    """Each condition of a node, with the subterm that it comes from."""
    found = [(condition, node) for condition in _own_conditions(node)]
    for part, variables, premises in _evaluated_parts(node):
        for condition, origin in _conditions(part):
            guarded = _guard(variables, premises, condition)
            if guarded is not None:
                found.append((guarded, origin))
    return tuple(dict.fromkeys(pair for pair in found if not _is_evident(pair[0])))


def _guard(variables: tuple[Symbol, ...], premises: Propositions, condition: Proposition) -> Proposition | None:
    """The condition wherever the part is evaluated; None if that is random, for then we cannot say."""
    if any(premise.is_random for premise in premises):
        return None
    if not premises and set(variables).isdisjoint(condition.free_symbols):
        return condition
    return quantify(variables, premises, condition)


def _evaluated_parts(node: Node) -> Iterator[tuple[Node, tuple[Symbol, ...], Propositions]]:
    """The parts that are evaluated with a node, each for all values of some variables that meet some premises."""
    if isinstance(node, Notation):
        yield node.meaning, (), ()
    elif isinstance(node, Repeated):
        yield from ((limit, (), ()) for limit in (node.low, node.high))
        bounds: Propositions = (node.index >= node.low, node.index <= node.high)
        events = conjuncts(node.where) if isinstance(node, Sum) and node.where is not None else ()
        yield from ((event, node.binds, bounds) for event in events)
        # Every member of the population is in a random subset on some outcome.
        kept = tuple(event for event in events if not (isinstance(event, In) and event.element is node.index))
        yield node.body, node.binds, bounds + kept
    elif isinstance(node, ForAll):
        yield node.body, node.variables, node.premises
    elif isinstance(node, Mapping | At):
        yield node.argument, (), ()
        yield from _regardless_of(node.variable, node.body)
    elif isinstance(node, InClass | InvertibleOperator):
        yield from ((part, (), ()) for part in node.children[2:])
        yield from _regardless_of(node.variable, node.body)
    elif isinstance(node, Limit):
        yield from _regardless_of(node.index, node.body)
    elif isinstance(node, Iterate):
        yield from _steps_taken(node)
    elif not isinstance(node, Indexed | Shape | Converges):
        yield from ((child, (), ()) for child in node.children)


def _regardless_of(variable: Symbol, body: Term) -> Iterator[tuple[Node, tuple[Symbol, ...], Propositions]]:
    """The largest parts of a body that do not use its variable. Conditions on the rest are not taken for granted."""
    if variable not in body.free_symbols:
        yield body, (), ()
        return
    for part, variables, premises in _evaluated_parts(body):
        if isinstance(part, Term) and not variables and not premises:
            yield from _regardless_of(variable, part)


def _steps_taken(iterate: Iterate) -> Iterator[tuple[Node, tuple[Symbol, ...], Propositions]]:
    recurrence = iterate.recurrence
    yield iterate.time, (), ()
    yield from ((start, (), ()) for start in recurrence.starts[iterate.which][:1])
    time = fresh(recurrence.time, iterate)
    step = recurrence.steps[iterate.which]
    if not any(isinstance(node, Quotient | Power | Elementary | Member | Draw | Apply) for node in walk(step)):
        return
    # Only the parts that do not look back: the conditions of the others would unfold for ever.
    for part in _looking_forward(substitute(step, {recurrence.time: time})):
        yield part, (time,), (time >= recurrence.first_step, time <= iterate.time)


def _looking_forward(node: Node) -> Iterator[Node]:
    if not node.looks_back:
        yield node
        return
    if isinstance(node, Quotient) and not node.denominator.looks_back:
        yield 1 / node.denominator
    for part, variables, premises in _evaluated_parts(node):
        if not variables and not premises:
            yield from _looking_forward(part)


def _own_conditions(node: Node) -> Propositions:
    match node:
        case Quotient(_, denominator):
            return (denominator.differs_from(0),)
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


def _power_conditions(base: Term, exponent: Term) -> Propositions:
    value = constant_value(exponent)
    if not base.is_scalar:
        if value is None:
            return (exponent >= 0,)
        return (*([base >= 0] if value.denominator > 1 else []), *([Invertible(base)] if value < 0 else []))
    if value is not None:
        if value.denominator == 1:
            return (base.differs_from(0),) if value < 0 else ()
        return (base >= 0 if value > 0 else base > 0,)
    if not exponent.is_integer:
        return (base > 0,)
    return () if exponent.is_random else (ForAll((), (exponent < 0,), base.differs_from(0)),)
