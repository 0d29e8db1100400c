"""The base of every tree: immutable, shared, and checked on construction."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, dataclass_transform
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from sgdcheck.language.model import Previous
    from sgdcheck.language.terms import Symbol


class Place(NamedTuple):
    """Where something was written. Lines, columns and cells count from 1."""

    file: str
    line: int
    column: int | None = None
    cell: int | None = None


class Fault(NamedTuple):
    """Why a subterm has no meaning, and the line of Python that built it."""

    subterm: Node
    message: str
    place: Place

    def __str__(self) -> str:
        return f"{self.subterm}: {self.message}"


class IllFormed(ValueError):
    """A term has no meaning: its shapes do not fit, or an index is unbound."""


def caller() -> Place:
    """The innermost line of Python on the stack that is outside the language."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(__package__):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno) if frame else Place("", 0)


_BUILT: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()


class _Shared(type):
    """Equal nodes are one object, so `==` and hashing take constant time on any tree."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        node = super().__call__(*args, **kwargs)
        key = (cls, *node.values())
        if (known := _BUILT.get(key)) is not None:
            return known
        node.settle()
        if node.fault is None:  # a fault remembers its own line, so it is never shared
            _BUILT[key] = node
        return node


@dataclass_transform(frozen_default=True, eq_default=False)
class Node(metaclass=_Shared):
    """A subclass lists its fields as a dataclass does.

    Building a node that has no meaning does not raise. The node and all above it carry a `fault`
    instead, so that a wrong line can be stated, printed and reported beside the right ones.
    """

    field_names: ClassVar[tuple[str, ...]] = ()
    fault: Fault | None = None

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)
        cls.field_names = tuple(field.name for field in fields(cls))  # type: ignore[arg-type]

    def values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.field_names)

    def settle(self) -> None:
        """Record the first fault at or below this node."""
        fault = next((child.fault for child in self.children if child.fault), None)
        if fault is None:
            try:
                self.check()
            except IllFormed as error:
                fault = Fault(self, str(error), caller())
        self.__dict__["fault"] = fault

    def check(self) -> None:
        """Raise `IllFormed` if the children, each sound in itself, do not fit together."""

    @property
    def binds(self) -> tuple[Symbol, ...]:
        """The symbols that this node binds, in all of its fields."""
        return ()

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return tuple(_nodes_in(self.values()))

    @cached_property
    def free_symbols(self) -> tuple[Symbol, ...]:
        """In order of first appearance, those inside declarations and definitions included."""
        found = dict.fromkeys(symbol for child in self.children for symbol in child.free_symbols)
        return tuple(symbol for symbol in found if symbol not in self.binds)

    @cached_property
    def is_random(self) -> bool:
        """Whether a draw occurs outside every plain expectation."""
        return any(child.is_random for child in self.children)

    @cached_property
    def looks_back(self) -> tuple[Previous, ...]:
        """The references to a recurrence that is still being defined."""
        return tuple(dict.fromkeys(found for child in self.children for found in child.looks_back))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.values()

    def __repr__(self) -> str:
        from sgdcheck.language.printing import text

        return text(self)

    def _repr_latex_(self) -> str:
        from sgdcheck.language.printing import latex

        return f"$\\displaystyle {latex(self)}$"


def _nodes_in(values: tuple[Any, ...]) -> Iterator[Node]:
    for value in values:
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from _nodes_in(value)


def require(condition: object, message: str) -> None:
    if not condition:
        raise IllFormed(message)
