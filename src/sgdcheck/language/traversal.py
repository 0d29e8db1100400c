"""Walking and rewriting trees, with no capture of bound variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import Any, TypeVar, cast

from sgdcheck.language.model import Iterate, Previous, Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import At, Expectation
from sgdcheck.language.terms import Number, Symbol, Term, as_term

N = TypeVar("N", bound=Node)


def walk(*roots: Node) -> Iterator[Node]:
    """Every distinct node at or below the roots, parents first, with what each notation means."""
    return iter(_nodes_of(roots[0]) if len(roots) == 1 else dict.fromkeys(chain.from_iterable(map(_nodes_of, roots))))


@lru_cache(maxsize=2**12)
def _nodes_of(root: Node) -> tuple[Node, ...]:
    seen: dict[Node, None] = {}
    stack = [root]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen[node] = None
            if not node.fault and (meaning := getattr(node, "meaning", None)) is not None:
                stack.append(meaning)
            stack.extend(reversed(node.children))
    return tuple(seen)


def find(kind: type[N], *roots: Node) -> list[N]:
    return [node for node in walk(*roots) if isinstance(node, kind)]


def rebuild(node: N, change: Callable[[Node], Node]) -> N:
    """The node with `change` applied to each child."""

    def visit(value: Any) -> Any:
        if isinstance(value, Node):
            return change(value)
        return tuple(visit(item) for item in value) if isinstance(value, tuple) else value

    return type(node)(*visit(node.values()))


def fresh(symbol: Symbol, *avoiding: Node) -> Symbol:
    """A symbol of the same type whose name is free in none of the nodes."""
    taken = {used.name for node in avoiding for used in node.free_symbols}
    name = next(name for primes in count() if (name := symbol.name + "'" * primes) not in taken)
    return Symbol(name, symbol.kind, symbol.declared_shape)


def substitute(node: N, replacements: Mapping[Any, Node]) -> N:
    """Put nodes for nodes, all at once, inside definitions and declarations too.

    A random replacement becomes part of any expectation above it; see `apply` for the other reading.
    """
    pending: dict[Node, Node] = {old: new for old, new in replacements.items() if old is not new}
    only_symbols = all(isinstance(old, Symbol) for old in pending)
    done: dict[Node, Node] = {}

    def visit(current: Node) -> Node:
        if current in pending:
            return pending[current]
        if not current.children or (only_symbols and pending.keys().isdisjoint(current.free_symbols)):
            return current
        if current not in done:
            inner = _under_binder(current, pending) if current.binds else pending
            same = inner == pending
            done[current] = rebuild(current, visit if same else lambda child: substitute(child, inner))
        return done[current]

    return cast("N", visit(node)) if pending else node


def _under_binder(node: Node, replacements: dict[Node, Node]) -> dict[Node, Node]:
    """The replacements that apply inside a binder, and new names for the variables that would capture."""
    bound, free = set(node.binds), set(node.free_symbols)
    inner = {
        old: new
        for old, new in replacements.items()
        if bound.isdisjoint(old.free_symbols)
        and free.issuperset(old.free_symbols)
        and (isinstance(old, Symbol) or old in walk(node))
    }
    incoming = list(inner.values())
    for variable in node.binds:
        if any(variable.name == symbol.name for new in incoming for symbol in new.free_symbols):
            renamed = fresh(variable, *node.children, *inner.values())
            inner[variable] = Symbol(renamed.name, variable.kind, substitute(variable.declared_shape, inner))
    return inner


def apply(body: Term, arguments: Mapping[Symbol, Term]) -> Term:
    """The value of a function's body at arguments. A random argument stays outside the body's expectations."""
    held: dict[Symbol, Term] = {}
    replacements: dict[Symbol, Term] = {}
    for parameter, argument in arguments.items():
        may_be_random = argument.is_random or argument.looks_back
        if may_be_random and any(parameter in mean.free_symbols for mean in find(Expectation, body)):
            variable = fresh(parameter, body, *arguments.values(), *held)
            held[variable], replacements[parameter] = argument, variable
        else:
            replacements[parameter] = argument
    value = substitute(body, replacements)
    for variable, argument in held.items():
        value = At(variable, value, argument)
    return value


def step_at(recurrence: Recurrence, which: int, time: Term) -> Term:
    """The step of one sequence, written for the given time in terms of earlier iterates."""

    def earlier(previous: Previous) -> Term:
        if isinstance(time, Number):
            return Iterate(recurrence, previous.which, as_term(time.value - previous.lag))
        return Iterate(recurrence, previous.which, time - previous.lag if previous.lag else time)

    step = recurrence.steps[which]
    # Symbols stand in for the earlier values, so that binders in the step cannot capture the time.
    marks = {
        previous: Symbol(f"<{previous.which},{previous.lag}>", "real", previous.shape) for previous in step.looks_back
    }

    def mark(node: Node) -> Node:
        if isinstance(node, Previous):
            return marks[node]
        return rebuild(node, mark) if node.looks_back else node

    values = {symbol: earlier(previous) for previous, symbol in marks.items()}
    return substitute(cast("Term", mark(step)), {recurrence.time: time, **values})
