"""What a statement takes for granted: that its declarations make sense, and that it is defined."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, singledispatch
from typing import Any, NamedTuple

from sgdcheck.language import model, operators, propositions, terms
from sgdcheck.language.laws import PopulationLaw
from sgdcheck.language.model import Apply, Draw, Image, Indexed, Iterate, Member, Range, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation, Probability
from sgdcheck.language.operators import At, Expectation, Indicator, Limit, Mapping, OperatorInverse, Repeated, Sum
from sgdcheck.language.primitives import Call, Lambda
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
from sgdcheck.language.traversal import find, fresh, substitute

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
            lawful = node.law.requirements() if isinstance(node, Source) else ()
            facts += [_over(node, fact) for fact in (*(end >= 1 for end in ends), *lawful)]
    return _tidy(facts)


def stated_facts(*roots: Node) -> Propositions:
    """The declared facts that an author states by declaring, as `bernoulli(p)` states 0 <= p <= 1.

    `bernoulli(N / M)` states nothing of N and M: that N <= M is a condition, like that of a root.
    """
    return tuple(filter(_is_about_names, declared_facts(*roots)))


def _is_about_names(node: Node) -> bool:
    match node:
        case ForAll(body=inner) | Named(value=inner) | Entry(operand=inner) | Sum(body=inner):
            return _is_about_names(inner)
        case Relation(left, _, right):
            return _is_about_names(left) and _is_about_names(right)
    return isinstance(node, Symbol | Member | terms.Number | terms.Zero)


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


def traced_conditions(*roots: Node) -> list[tuple[Proposition, Node]]:
    """The `conditions`, each with a subterm that asks for it."""
    pairs = (pair for root in roots for pair in _conditions(root))
    return list(dict.fromkeys((part, origin) for condition, origin in pairs for part in _tidy([condition])))


def asks_for_range(origin: Node) -> bool:
    return isinstance(origin, Member | Draw | Apply | Iterate | Entry | Image | Named)


def range_conditions(*roots: Node) -> list[tuple[Proposition, Node]]:
    """That each index lies in the range of its family, with the subterm that asks for it."""
    found = (pair for root in roots for pair in _conditions(root))
    return [pair for pair in found if asks_for_range(pair[1])]


def _tidy(listed: list[Proposition]) -> Propositions:
    parts = dict.fromkeys(part for proposition in listed for part in conjuncts(proposition))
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
    branch: Propositions = ()
    """The events outside which the value of the part does not count."""

    def guarded(self, condition: Proposition, origin: Node) -> Proposition | None:
        """The condition wherever the part is evaluated, or None if we cannot say that."""
        if any(_ensures(event, condition) for event in self.branch):
            return None
        if not asks_for_range(origin) and any(_may_guard(event, condition) for event in self.branch):
            return None
        is_random = any(premise.is_random for premise in self.premises)
        if is_random or condition.looks_back or self.anywhere in condition.free_symbols:
            return None
        if not self.premises and set(self.variables).isdisjoint(condition.free_symbols):
            return condition
        return quantify(self.variables, self.premises, condition)


_WEAKER = {">": (">=", "!="), "<": ("!=",)}


def _ensures(event: Proposition, condition: Proposition) -> bool:
    """Whether the spelling shows it, as for X > 0 and X >= 0."""
    if not (isinstance(event, Relation) and isinstance(condition, Relation)):
        return False
    has_same_sides = event.left is condition.left and event.right is condition.right
    return has_same_sides and condition.operator in (event.operator, *_WEAKER.get(event.operator, ()))


def _may_guard(event: Proposition, condition: Proposition) -> bool:
    """A random event cannot be a premise. To take X != 0 for granted beside X² > 0 would make the event certain."""

    def unknowns(node: Node) -> set[Node]:
        return {*find(Indexed, node), *(symbol for symbol in node.free_symbols if not symbol.is_integer)}

    return event.is_random and not unknowns(event).isdisjoint(unknowns(condition))


def branch_events(factor: Term) -> Propositions:
    """The events of the indicators in a product. Where one fails, the other factors need not be defined."""
    if isinstance(factor, Mul):
        return branch_events(factor.left) + branch_events(factor.right)
    return conjuncts(factor.event) if isinstance(factor, Indicator) else ()


def _gives_a_mean(part: Proposition) -> bool:
    """In "the mean is m and the variance is v / (N - 1)", the first part is not what keeps N from being 1."""
    return isinstance(part, Relation) and part.operator == "=" and bool(find(Expectation, part))


def _in_branch(factor: Node, events: Propositions) -> _Part:
    fixed = tuple(event for event in events if not event.is_random and not event.looks_back)
    return _Part(factor, premises=fixed, branch=events)


@lru_cache(maxsize=4096)
def _conditions(node: Node) -> tuple[tuple[Proposition, Node], ...]:
    """Each condition of a node, with the subterm that it comes from."""
    found = [(condition, node) for condition in own_conditions(node)]
    for part in _evaluated_parts(node):
        for condition, origin in _conditions(part.node):
            if (guarded := part.guarded(condition, origin)) is not None:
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
    elif isinstance(node, Mul):
        # Only one factor guards the other: two that are both undefined must not excuse each other.
        guard, other = (node.left, node.right) if branch_events(node.left) else (node.right, node.left)
        parts = {guard: _Part(guard)}
        parts.setdefault(other, _in_branch(other, branch_events(guard)))
        yield from (parts[factor] for factor in (node.left, node.right))
    elif isinstance(node, All):  # it is false at its first part that fails, whatever the later ones are
        parts_of_all = conjuncts(node)
        for n, part in enumerate(parts_of_all):
            yield _in_branch(part, tuple(earlier for earlier in parts_of_all[:n] if not _gives_a_mean(earlier)))
    elif isinstance(node, Expectation):
        events = tuple(part for item in node.given if isinstance(item, Proposition) for part in conjuncts(item))
        yield _Part(node.body, branch=events)
        yield from (_Part(item) for item in node.given if not isinstance(item, Proposition))
        yield _Part(All(events))
    elif isinstance(node, ForAll):
        yield _Part(node.body, node.variables, node.premises)
    elif isinstance(node, Mapping | At | Lambda | InClass | InvertibleOperator | Limit):
        yield from (_Part(child, anywhere=node.binds[0]) for child in node.children)
    elif isinstance(node, Iterate):
        recurrence, time = node.recurrence, fresh(node.recurrence.time, node)
        yield from map(_Part, (node.time, recurrence.starts[node.which][0]))
        step = substitute(recurrence.steps[node.which], {recurrence.time: time})
        yield _Part(step, (time,), (time >= recurrence.first_step, time <= node.time))
    elif not isinstance(node, Indexed | Shape | Converges):
        yield from map(_Part, node.children)


@singledispatch
def own_conditions(node: Node) -> Propositions:
    """What it takes for a node to be defined, once its parts are."""
    raise NotImplementedError(f"the domain of {type(node).__name__} is not listed in language/conditions.py")


def _rule(kind: Any, needs: Callable[[Any], Propositions]) -> None:
    own_conditions.register(kind, needs)


for _always_defined in (
    *(terms.Number, Symbol, terms.Zero, Identity, Shape, terms.Add, terms.Negative, Mul, terms.Transpose, Notation),
    *(Range, model.Slot, Indexed, model.Past, model.Previous, model.Recurrence, model.Law),
    *(operators.Trace, operators.SpectralNorm, Indicator, Sum, operators.Product, operators.Gradient, At, Lambda),
    *(Relation, All, propositions.Not, ForAll, InClass, Converges, Invertible, InvertibleOperator, propositions.BigO),
):
    _rule(_always_defined, lambda _: ())
_rule(Quotient, lambda node: _nonzero(node.denominator))
_rule(Power, lambda node: _power_conditions(node.base, node.exponent))
_rule(Call, lambda node: node.domain)
_rule(Named, lambda node: node.requires)
_rule(Member, lambda node: within(node.family.ranges, node.indices))
_rule(Apply, lambda node: within(node.function.ranges, node.indices))
_rule(Draw, lambda node: within(node.source.ranges, node.indices) if node.indices else ())
_rule(Iterate, lambda node: (node.time >= node.recurrence.first,))
_rule(Image, lambda node: _in_population(node.position, node.permutation))
_rule(In, lambda node: _in_population(node.element, node.subset))
_rule(Limit, lambda node: (Converges(node),))
_rule(OperatorInverse, lambda node: (InvertibleOperator(node.variable, node.body),))


@own_conditions.register
def _of_entry(node: Entry) -> Propositions:
    pairs = zip(node.positions, node.operand.shape.sizes, strict=True)
    return tuple(bound for position, size in pairs for bound in (position >= 1, position <= size))


@own_conditions.register
def _of_expectation(node: Expectation) -> Propositions:
    events = tuple(item for item in node.given if isinstance(item, Proposition))
    others = tuple(item for item in node.given if not isinstance(item, Proposition))
    return (Probability(All(events), others).meaning > 0,) if events else ()


def _in_population(position: Term, drawn: Draw) -> Propositions:
    if not isinstance(drawn.source.law, PopulationLaw):
        return ()
    size = substitute(drawn.source.law.population, dict(zip(drawn.source.binds, drawn.indices, strict=False)))
    return (position >= 1, position <= size)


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
