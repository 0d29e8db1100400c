"""The macros in force: TeX's table of meanings, with its groups, and with names whose meaning is not known."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.macros import asides, defaults
from sgdcheck.documents.sources.macros.definitions import (
    ANY_LETTERS,
    DEFINER,
    Cursor,
    Definition,
    Macro,
    body_tokens,
    mandatory,
    read_definitions,
)
from sgdcheck.documents.sources.text import Place, Refused

ONE_ARGUMENT = Macro(body_tokens(r"\langle #1 \rangle"), mandatory(1), sized=True)
TWO_ARGUMENTS = Macro(body_tokens(r"\langle #1, #2 \rangle"), mandatory(2), sized=True)


@dataclass(frozen=True)
class Unknown:
    """The meaning of a name that cannot be told. Nothing stands in for it, and a formula that uses it is refused."""

    reason: str  # completes a sentence that starts with the name
    is_free: bool = False  # it counts as undefined, so \providecommand defines it


Meaning = Macro | Unknown


@dataclass(eq=False)
class Doubt:
    """A stretch of text that TeX may or may not run. What it defines is unknown after it."""

    place: Place
    before: dict[str, Meaning | None] = field(default_factory=dict)
    global_names: set[str] = field(default_factory=set)


def _table(text: str) -> dict[str, Macro]:
    definitions = (read_definitions(match[0], Cursor(text, match.end()))[0] for match in DEFINER.finditer(text))
    return {entry.name: entry.meaning for entry in definitions if isinstance(entry.meaning, Macro)}


@cache
def _defaults() -> dict[str, Macro]:
    return _table(defaults.DEFAULTS) | dict.fromkeys(defaults.INNER_PRODUCTS, ONE_ARGUMENT)


class Macros:
    """A table of macros, which a document changes as it is read."""

    def __init__(self) -> None:
        self.defined: dict[str, Meaning] = {}
        self.replaceable: dict[str, Meaning] = {}  # from outside the document, which may define them anew
        self.groups: list[dict[str, Meaning | None]] = []  # for each open group, the meanings to restore at its end
        self.doubts: list[Doubt] = []
        self.deferred: list[str] = []  # what \AtBeginDocument was given
        self.guessed: dict[str, None] = {}  # the defaults that formulas have used
        self.produced = 0  # tokens, over the whole document

    def get(self, name: str) -> Meaning | None:
        return self.defined.get(name) or _defaults().get(name)

    def primitive(self, name: str) -> str | None:
        """The built-in that a name stands for: itself, or the one that `\\let` copied. None for a macro."""
        meaning = self.defined.get(name)
        if meaning is None:
            return name
        return meaning.body[0] if isinstance(meaning, Macro) and meaning.final else None

    def spend(self, tokens: int, place: Place) -> None:
        self.produced += tokens
        if self.is_spent:
            raise Refused(f"its macros expand to more than the limit of {limits.DOCUMENT_TOKENS:,} tokens", place)

    @property
    def is_spent(self) -> bool:
        return self.produced > limits.DOCUMENT_TOKENS

    def define(self, definition: Definition, place: Place) -> None:
        """Record a definition. The body of an `\\edef` must be expanded already."""
        name = definition.name
        meaning = self._resolved(definition.meaning, place)
        if ANY_LETTERS in name:
            # Such loops go over the alphabet, and hardly replace a built-in such as \beta.
            words, letter = (re.escape(name).replace(ANY_LETTERS, part) for part in ("[A-Za-z]+", "[A-Za-z]"))
            names = [
                other for other in {*self.defined, *_defaults()} - defaults.TYPESETTING if re.fullmatch(words, other)
            ]
            names += [other for other in defaults.built_ins() if re.fullmatch(letter, other)]
            self.forget(names, f"may be defined at {place.address}", definition.is_global)
        else:
            body = [self.primitive(token) or token for token in meaning.body] if isinstance(meaning, Macro) else None
            if isinstance(meaning, Macro) and (plain := asides.simplified(name, body or [])):
                meaning = replace(meaning, body=body_tokens(plain))
            if not defaults.only_tunes(name, body):
                self._set(name, self._outcome(definition, meaning, place), definition.is_global)

    def _resolved(self, meaning: Macro | str | None, place: Place) -> Meaning:
        if meaning is None:
            return Unknown(f"is defined at {place.address} in a way that is not understood")
        if meaning in (r"\relax", r"\undefined", r"\@undefined"):
            return Unknown(f"loses its meaning at {place.address}", is_free=True)
        return (self.get(meaning) or Macro((meaning,), final=True)) if isinstance(meaning, str) else meaning

    def _outcome(self, definition: Definition, meaning: Meaning, place: Place) -> Meaning:
        """What a name means after a definition that may meet an earlier one."""
        earlier = self.defined.get(definition.name)
        if definition.mode == "set" or (isinstance(earlier, Unknown) and earlier.is_free):
            return meaning
        if definition.mode == "provide":
            if earlier is None and definition.name in defaults.built_ins():
                return Unknown(f"is provided at {place.address}, but LaTeX may have it already")
            return earlier or meaning
        if isinstance(earlier, Macro) and earlier not in (meaning, self.replaceable.get(definition.name)):
            return Unknown(f"is defined for a second time at {place.address}, which LaTeX refuses")
        return meaning

    def _set(self, name: str, meaning: Meaning, is_global: bool) -> None:
        for doubt in self.doubts:
            doubt.before.setdefault(name, self.defined.get(name))
            doubt.global_names.update([name] if is_global else [])
        if is_global:
            for group in self.groups:
                group.pop(name, None)
        elif self.groups:
            self.groups[-1].setdefault(name, self.defined.get(name))
        self.defined[name] = meaning

    def forget(self, names: Iterable[str], reason: str, is_global: bool = True) -> None:
        for name in names:
            self._set(name, Unknown(reason), is_global)

    def withdraw_defaults(self, reason: str) -> None:
        for name in _defaults().keys() - self.defined.keys() - defaults.TYPESETTING:
            self._set(name, Unknown(reason), is_global=True)

    def load_package(self, package: str) -> None:
        """A standard package may define names, or give one another meaning than it has here."""
        for name, macro in _table(defaults.PACKAGE_MACROS.get(package, "")).items():
            if name not in self.defined:
                self._set(name, macro, is_global=True)
                self.replaceable[name] = macro
        own = f"\\{package}"
        if own in asides.NOTES and isinstance(self.defined.get(own), Unknown):  # it was cleared for the package
            self._set(own, Macro((own,), final=True), is_global=True)
        names = defaults.PACKAGES.get(package, "").split()
        self.forget((name for name in names if name not in self.defined), f"has another meaning in `{package}`")

    def open_group(self) -> None:
        self.groups.append({})

    def close_group(self) -> None:
        for name, meaning in (self.groups.pop() if self.groups else {}).items():
            if meaning is None:
                del self.defined[name]
            else:
                self.defined[name] = meaning

    def open_doubt(self, place: Place) -> Doubt:
        self.doubts.append(Doubt(place))
        return self.doubts[-1]

    def close_doubt(self, doubt: Doubt) -> None:
        self.doubts.remove(doubt)
        for name, before in doubt.before.items():
            is_global = name in doubt.global_names
            if self.defined.get(name) != before or is_global:
                reason = f"is defined after {doubt.place.address}, and whether that holds here cannot be told"
                self._set(name, Unknown(reason), is_global)
