"""Terms, and any records made of them, as plain JSON.

Each object is one row of a table, its class and then its fields, and `{"row": n}` stands for an earlier row. So a
shared subterm is written once, and equal content gives equal text. The sum a + a is

    [["Shape", null, null], ["Symbol", "a", "real", {"row": 0}], ["Add", {"row": 1}, {"row": 1}]]

Reading is led by the annotations of the fields. The data can only choose among the classes that a field allows, and
each object is made by its own constructor. So a new class of node needs nothing here.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from inspect import signature
from types import NoneType, UnionType
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints

from sgdcheck.language.nodes import Node
from sgdcheck.language.primitives import Primitive, primitive_named

MAX_CHARACTERS = 2**22
MAX_WRITTEN_OUT = 2**21
"""The most rows that one row may stand for. Sixty rows that each name the last twice would fill any memory."""

SCALARS = (NoneType, bool, int, float, str)


class Malformed(ValueError):
    """The text is not the table of a value of the type that was asked for."""


class TableWriter:
    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._written: dict[int, tuple[object, int]] = {}  # by id, with the object so that its id stays its own

    def text(self, value: object) -> str:
        root = json.dumps(self.write(value))
        return f'{{"rows": [{", ".join(self._rows)}], "value": {root}}}'

    def write(self, value: object) -> Any:
        if type(value) in SCALARS or isinstance(value, float):
            return value
        if type(value) in (tuple, list):
            return [self.write(item) for item in value]  # type: ignore[attr-defined]
        if id(value) not in self._written:
            row = json.dumps([type(value).__name__, *map(self.write, self.fields_of(value))])
            self._written[id(value)] = value, self._rows.setdefault(row, len(self._rows))
        return {"row": self._written[id(value)][1]}

    def fields_of(self, value: Any) -> Sequence[object]:
        """A field that does not count in comparisons, such as the name of a statement, is no part of its content."""
        match value:
            case Fraction():
                return value.numerator, value.denominator
            case Primitive():
                return (value.name,)
            case dict():
                return list(value.items())
            case tuple():
                return value
        return [getattr(value, field.name) for field in fields(value) if field.compare]


class TableReader:
    """Any exception means that the text is damaged: `Malformed`, or whatever a constructor raises."""

    def __init__(self, text: str) -> None:
        require(len(text) <= MAX_CHARACTERS, "it is too long")
        document = json.loads(text)
        self.rows: list[Any] = document["rows"]
        self.root = document["value"]
        self.built: dict[tuple[int, type], Any] = {}
        sizes: list[int] = []
        for row in self.rows:
            sizes.append(_written_out(row, sizes))
        _written_out(self.root, sizes)

    def read(self, data: Any, hint: Any) -> Any:
        for option in get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,):
            origin, parameters = get_origin(option), get_args(option)
            if isinstance(data, list):
                if origin is tuple:
                    hints = parameters[:1] * len(data) if ... in parameters else parameters
                    return tuple(self.read(item, inner) for item, inner in zip(data, hints, strict=True))
            elif isinstance(data, dict):
                name, *values = self.rows[data["row"]]
                if origin is dict and name == "dict":
                    return dict(self.read(values, tuple[tuple[*parameters], ...]))  # type: ignore[valid-type]
                if origin is None and (cls := _class_named(name, option)):
                    if (data["row"], cls) not in self.built:
                        self.built[data["row"], cls] = self.build(cls, values)
                    return self.built[data["row"], cls]
            elif _is_scalar_of(data, option):
                return data
        raise Malformed(f"a value is no {hint}")

    def build(self, cls: type, values: list[Any]) -> Any:
        constructors: dict[type, Callable[..., Any]] = {Fraction: _fraction, Primitive: primitive_named}
        built = self.call(constructors.get(cls, cls), values)
        require(not (isinstance(built, Node) and built.fault), "a term has no meaning")
        return built

    def call(self, constructor: Callable[..., Any], values: list[Any]) -> Any:
        arguments = self.arguments(constructor, values)
        if is_dataclass(constructor) and any(field.kw_only for field in fields(constructor)):
            return constructor(
                **{field.name: value for field, value in zip(fields(constructor), arguments, strict=True)}
            )
        return constructor(*arguments)

    def arguments(self, function: Callable[..., Any], values: list[Any], skip: int = 0) -> list[Any]:
        """The values, read as the types of the function's parameters after the first `skip`."""
        hints, further = _parameters(getattr(function, "__func__", function))
        hints = hints[skip + hasattr(function, "__func__") :]
        require(len(values) <= len(hints) or further, "there are too many fields")
        return [self.read(value, hints[n] if n < len(hints) else further) for n, value in enumerate(values)]


def to_json(value: object) -> str:
    return TableWriter().text(value)


def from_json(text: str, hint: Any) -> Any:
    """The value of type `hint` that the text holds, or `Malformed`."""
    try:
        reader = TableReader(text)
        return reader.read(reader.root, hint)
    except Exception as error:
        raise Malformed(f"{type(error).__name__}: {error}") from error


def require(condition: object, message: str) -> None:
    if not condition:
        raise Malformed(message)


def _written_out(data: Any, sizes: list[int]) -> int:
    """How many rows it stands for. Only the rows in `sizes` may be named, so there is no cycle."""
    if isinstance(data, dict):
        require(type(data["row"]) is int and 0 <= data["row"] < len(sizes), "a row is named before it is written")
        return 1 + sizes[data["row"]]
    size = sum(_written_out(item, sizes) for item in data) if isinstance(data, list) else 0
    require(size <= MAX_WRITTEN_OUT, "it is too large when written out")
    return size


def _is_scalar_of(data: object, hint: Any) -> bool:
    if get_origin(hint) is Literal:
        return any(data == allowed and type(data) is type(allowed) for allowed in get_args(hint))
    return type(data) is hint or (type(data), hint) == (int, float)


def _fraction(numerator: int, denominator: int) -> Fraction:
    return Fraction(numerator, denominator)


def _class_named(name: str, base: Any) -> type | None:
    """Among the classes that a field of this type may hold. One that was defined twice is neither."""
    if base in SCALARS:
        return None
    if getattr(base, "__name__", None) == name:
        return cast(type, base)
    classes = {cls for cls in _descendants(Node if base is Any else base) if cls.__name__ == name}
    return classes.pop() if len(classes) == 1 else None


def _descendants(cls: type[Any]) -> Iterator[type]:
    yield cls
    for subclass in cls.__subclasses__():
        yield from _descendants(subclass)


@cache
def _parameters(function: Any) -> tuple[list[Any], Any]:
    """The types of the parameters, and that of `*arguments` if there is one."""
    hints = get_type_hints(function)
    if is_dataclass(function):
        return [hints[field.name] for field in fields(function)], None
    parameters = signature(function).parameters.values()
    further = next((hints[p.name] for p in parameters if p.kind is p.VAR_POSITIONAL), None)
    return [hints.get(p.name) for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD], further
