"""What `let` and `draw` make of a name."""

from __future__ import annotations

from collections.abc import Sequence

from sgdcheck.documents.declarations.entries import TYPES, Entry, Kind
from sgdcheck.documents.declarations.patterns import Pattern
from sgdcheck.documents.elaborate.core import shapes
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.scope import Meaning, Scope, Terms
from sgdcheck.documents.syntax.parser import parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, key
from sgdcheck.language import laws, terms
from sgdcheck.language.events import OUTCOME
from sgdcheck.language.model import AnyLaw, Apply, Draw, Family, Function, Law, Member, Range, Slot, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Indicator
from sgdcheck.language.primitives.convex import convex_set
from sgdcheck.language.terms import Shape, Symbol, Term
from sgdcheck.language.traversal import fresh

_SORTS: dict[str, terms.Kind] = {"integer": "integer", "sample": "sample", "symmetric": "symmetric"}


def meaning(outer: Reading, entry: Entry) -> Meaning:
    reading = outer.nested()
    indices = index_symbols(entry.pattern)
    with reading.binding(indices):
        spans = ranges(reading, entry, indices)
        made = _drawn(reading, entry, spans) if entry.keyword == "draw" else _fixed(reading, entry, spans)
    if reading.free:
        raise Undeclared(entry.pattern.head, next(iter(reading.free)), "Give it a range with `for`, or `let` it.")
    sound(made.use(tuple(indices.values()), made.parameters), entry.pattern.head)
    return made


def sound(node: Node, at: Token) -> None:
    if node.fault:
        raise Stop(at, f"this has no meaning: {node.fault}")


def index_symbols(pattern: Pattern) -> dict[str, Symbol]:
    found = {piece.variable: Symbol(piece.variable, "index") for piece in pattern.indices}
    if len(found) < len(pattern.indices):
        raise Stop(pattern.head, "this name has the same index twice")
    return found


def ranges(reading: Reading, entry: Entry, indices: dict[str, Symbol]) -> tuple[Range, ...]:
    spans = {span.variable: span for span in entry.clauses.spans}
    if entry.keyword != "define" and any(piece.offset for piece in entry.pattern.indices):
        raise Stop(entry.pattern.head, "the index of a family must be a plain letter")
    return tuple(
        Range(index, size(reading, span.low, span.token), size(reading, span.high, span.token) if span.high else None)
        for name, index in indices.items()
        if (span := spans.get(name))
    )


def size(reading: Reading, tokens: Tokens, at: Token) -> Term:
    term = shapes.countable(reading.read(tokens, at), at)
    sound(term, at)
    if not term.is_integer or term.is_random:
        raise Stop(tokens[0], f"`{term}` must be a fixed integer here")
    return term


def slot(reading: Reading, name: str, kind: Kind) -> Slot:
    if kind.word not in TYPES:
        raise Stop(kind.token, f"`{kind.word}` is not a type of value", f"The types are {', '.join(TYPES)}.")
    sizes = [size(reading, argument, kind.token) for argument in kind.arguments]
    if any((value := terms.constant_value(each)) is not None and value < 1 for each in sizes):
        raise Stop(kind.token, "a size must be at least 1")
    return Slot(name, _SORTS.get(kind.word, "real"), Shape(*sizes * (2 if kind.word == "symmetric" else 1)))


def symbol(reading: Reading, name: str, kind: Kind) -> Symbol:
    typed = slot(reading, name, kind)
    return Symbol(name, typed.kind, typed.shape)


def _fixed(reading: Reading, entry: Entry, spans: tuple[Range, ...]) -> Meaning:
    name, kind = _printed(reading.scope, entry), entry.kind
    assert kind is not None
    if kind.word == "set":
        if spans or entry.pattern.parameters:
            raise Stop(kind.token, "a set takes no index and no argument")
        region = convex_set(name, size(reading, kind.arguments[0], kind.token))
        return Meaning(lambda *_: region)
    if kind.word == "event":
        margin = Function(spans, Slot(name), (Slot("z", "sample"),))
        return Meaning(lambda indices, _: Indicator(Apply(margin, indices, (OUTCOME,)) > 0))
    if kind.word == "function":
        value, parameters = Slot(name), [_function_parameter(reading, each, kind.token) for each in kind.arguments]
    else:
        value, parameters = slot(reading, name, kind), parameters_of(reading, entry)
    if parameters:
        takes = (Slot("z", "sample") if each.sort == "sample" else Slot("u", "real", each.shape) for each in parameters)
        function = Function(spans, value, tuple(takes), kind.differentiable)
        return Meaning(lambda indices, arguments: Apply(function, indices, arguments), tuple(parameters))
    if spans:
        family = Family(spans, value)
        return Meaning(lambda indices, _: Member(family, indices))
    return Meaning(lambda *_: Symbol(name, value.kind, value.shape))


def _printed(scope: Scope, entry: Entry) -> str:
    """x_i and x^{(i)} both print with a subscript, and must not become one family."""
    pattern = entry.pattern
    alike = (other.pattern for other in scope.named(pattern.letter, "") if other.key != entry.key)
    clashes = any((other.name, len(other.indices)) == (pattern.name, len(pattern.indices)) for other in alike)
    is_raised = any(mark.sign != "_" and not mark.is_fixed for mark in pattern.marks)
    return pattern.name + "'" * (clashes and is_raised)


def _function_parameter(reading: Reading, written: Tokens, at: Token) -> Symbol:
    word = key(written)
    if word in ("sample", "real", "1"):
        return Symbol("z", "sample") if word == "sample" else Symbol("u")
    return Symbol("u", "real", Shape(size(reading, written, at)))


def _drawn(reading: Reading, entry: Entry, spans: tuple[Range, ...]) -> Meaning:
    kind = entry.kind
    assert kind is not None
    if entry.is_function:
        return _random_function(reading, entry, slot(reading, entry.pattern.name, kind), spans)
    if kind.word in TYPES:
        law: Law = AnyLaw()
        slots = tuple(slot(reading, pattern.name, each) for pattern, each in entry.drawn)
    else:
        law, drawn = _law(reading, kind, spans)
        slots = (Slot(entry.pattern.name, drawn.kind, drawn.shape),)
    order = _time_first(spans)
    source = Source(tuple(spans[n] for n in order), slots, law, entry.oracle)
    which = [pattern for pattern, _ in entry.drawn].index(entry.pattern)
    bare = Draw(source, which) if not source.fault and source.is_identically_distributed else None
    return Meaning(lambda indices, _: Draw(source, which, tuple(indices[n] for n in order)), bare=bare)


def _random_function(reading: Reading, entry: Entry, value: Slot, spans: tuple[Range, ...]) -> Meaning:
    """A compressor C_i(x) is an unknown function of x and of a sample, which is drawn once for each index."""
    parameters, order = parameters_of(reading, entry), _time_first(spans)
    source = Source(tuple(spans[n] for n in order), (Slot(rf"\xi^{{{value.name}}}", "sample"),), AnyLaw())
    function = Function(spans, value, (*(Slot("u", "real", each.shape) for each in parameters), Slot("z", "sample")))

    def use(indices: Terms, arguments: Terms) -> Term:
        return Apply(function, indices, (*arguments, Draw(source, 0, tuple(indices[n] for n in order))))

    return Meaning(use, tuple(parameters))


def _time_first(spans: tuple[Range, ...]) -> list[int]:
    """The order in which the indices are kept. The only one with no end is the time, as k is in g_i^k."""
    endless = [n for n, span in enumerate(spans) if span.high is None and not span.low.free_symbols]
    return sorted(range(len(spans)), key=lambda n: [n] != endless)


def _law(reading: Reading, kind: Kind, spans: tuple[Range, ...]) -> tuple[Law, Slot]:
    at, (first, *others) = kind.token, kind.arguments
    if kind.word == "bernoulli":
        return laws.Bernoulli(reading.read(first, at)), Slot("", "integer")
    if kind.word == "normal":
        mean, variance = reading.read(first, at), reading.term(parse(others[0], at).expression())
        variance = reading.sized(shapes.with_size(variance, mean.shape.rows), at)
        mean = shapes.fitted(mean, Shape(variance.shape.rows))
        return laws.Normal(mean, variance), Slot("", "real", mean.shape)
    population = size(reading, first, at)
    if kind.word == "subset":
        return laws.Subset(population, size(reading, others[0], at)), Slot("", "set")
    if kind.word == "permutation":
        return laws.Permutation(population), Slot("", "permutation")
    if not others:
        return laws.UniformIndex(population), Slot("", "integer")
    return laws.WeightedIndex(population, *_weight(reading, others[0], at, (population, *spans))), Slot("", "integer")


def _weight(reading: Reading, written: Tokens, at: Token, avoiding: Sequence[Node]) -> tuple[Symbol, Term]:
    """The probabilities as a family p, a vector p, or a formula in one index."""
    member = fresh(Symbol("i", "index"), *avoiding)
    if len(written) == 1 and any(entry.pattern.indices for entry in reading.scope.named(written[0].text)):
        index = Token("letter", "#", at.place, at.offset)
        with reading.binding({"#": member}):
            return member, reading.read(
                (*written, Token("script", "_", at.place, at.offset, arguments=((index,),))), at
            )
    weight = reading.read(written, at)
    if weight.shape.is_vector:
        return member, weight.entry(member)
    return (reading.free.popitem()[1] if len(reading.free) == 1 else member), weight


def parameters_of(reading: Reading, entry: Entry) -> list[Symbol]:
    """Each has the type that `for` gives it, or else that of the declared name that it shares."""
    types = dict(entry.clauses.types)
    found = []
    for name in entry.pattern.parameters:
        if name in types:
            found.append(symbol(reading, name, types[name]))
        elif any(span.variable == name for span in entry.clauses.spans):
            found.append(Symbol(name, "index"))
        elif (like := declared_like(reading, entry, name)) is not None:
            found.append(Symbol(name, like.sort, like.shape))
        else:
            raise Stop(entry.pattern.head, f"the argument `{name}` has no type", f"Add `for {name}: TYPE`.")
    return found


def declared_like(reading: Reading, entry: Entry, name: str) -> Term | None:
    for other in reversed(reading.scope.named(name.partition("_")[0])):
        if not other.is_function and other is not entry and other.pattern.name.replace(" ", "") == name:
            indices = tuple(index_symbols(other.pattern).values())
            return reading.meaning(other, entry.pattern.head).use(indices, ())
    return None
