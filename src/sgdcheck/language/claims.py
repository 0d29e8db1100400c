"""Claims: chains of relations with their assumptions, reasons and hints."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from sgdcheck.language.model import Family, Slot, Source
from sgdcheck.language.nodes import Fault, Node, Place, caller
from sgdcheck.language.propositions import All, conjuncts
from sgdcheck.language.terms import Operator, Proposition, Relation, Symbol, Term, TermLike, as_term, relate
from sgdcheck.language.traversal import walk

REGISTRY = "__sgdcheck_claims__"
"""The name under which a module holds the claims that were made while it ran."""

Severity: TypeAlias = Literal["conclusion", "misstatement", "slip"]


@dataclass(frozen=True)
class Statement:
    """What a judge is asked: the conclusion holds wherever it is defined and the assumptions hold.

    `hints` and `earlier` are for the prover alone: the first it must follow, and the second are
    statements, true or not, that it may try to prove and use. `is_link` marks one step of a claim's chain.
    `name` is only ever printed.
    """

    conclusion: Proposition
    assumptions: tuple[Proposition, ...] = ()
    hints: tuple[Hint, ...] = ()
    earlier: tuple[Statement, ...] = field(default=(), compare=False, repr=False)
    name: str = field(default="", compare=False)
    is_link: bool = field(default=False, compare=False, repr=False)

    @property
    def is_chain(self) -> bool:
        """Whether the earlier statements are its own links."""
        return bool(self.earlier) and all(statement.is_link for statement in self.earlier)

    @property
    def parts(self) -> tuple[Proposition, ...]:
        return (self.conclusion, *self.assumptions)

    @property
    def fault(self) -> Fault | None:
        return next((part.fault for part in self.parts if part.fault), None)


@dataclass(frozen=True)
class Use:
    """Hint: a statement proved elsewhere, with terms put for some of its symbols or families."""

    lemma: Statement
    replacements: tuple[tuple[Node, Node], ...] = ()


@dataclass(frozen=True)
class Have:
    """Hint: prove this first, with hints of its own, and then use it."""

    proposition: Proposition
    hints: tuple[Hint, ...] = ()


@dataclass(frozen=True)
class Induction:
    """Hint: induct on an integer, from `start` or else from the least value that it may take."""

    variable: Symbol
    start: Term | None = None


@dataclass(frozen=True)
class Cite:
    """Hint: one of the kernel's classical theorems, at these arguments."""

    name: str
    arguments: tuple[Node, ...]


Hint: TypeAlias = Use | Have | Induction | Cite
Hints: TypeAlias = "Hint | Claim | Proposition | Iterable[Hint | Claim | Proposition]"


def as_hints(hints: Hints) -> tuple[Hint, ...]:
    """A claim is a lemma to use, and a proposition a step to prove on the way."""
    if isinstance(hints, Claim):
        return (Use(hints.statement),)
    if isinstance(hints, Proposition):
        return (Have(hints),)
    if isinstance(hints, Use | Have | Induction | Cite):
        return (hints,)
    return tuple(hint for item in hints for hint in as_hints(item))


@dataclass(frozen=True)
class Link:
    """One step of a chain."""

    proposition: Proposition
    place: Place
    why: str = ""
    hints: tuple[Hint, ...] = ()


@dataclass(frozen=True)
class Chain:
    """a = b <= c ..., built one link at a time. `why` is for the reader and `by` for the prover."""

    last: Term
    links: tuple[Link, ...] = ()

    def equals(self, term: TermLike, why: str = "", by: Hints = ()) -> Chain:
        return self._then("=", term, why, by)

    def at_most(self, term: TermLike, why: str = "", by: Hints = ()) -> Chain:
        return self._then("<=", term, why, by)

    def at_least(self, term: TermLike, why: str = "", by: Hints = ()) -> Chain:
        return self._then(">=", term, why, by)

    def less_than(self, term: TermLike, why: str = "", by: Hints = ()) -> Chain:
        return self._then("<", term, why, by)

    def greater_than(self, term: TermLike, why: str = "", by: Hints = ()) -> Chain:
        return self._then(">", term, why, by)

    def _then(self, operator: Operator, term: TermLike, why: str, by: Hints) -> Chain:
        link = Link(relate(self.last, operator, term), caller(), why, as_hints(by))
        return Chain(as_term(term), (*self.links, link))


def chain(first: TermLike) -> Chain:
    return Chain(as_term(first))


def end_to_end(links: tuple[Link, ...]) -> Proposition:
    """The first member against the last. A chain that goes both up and down says only its links."""
    relations = [link.proposition for link in links if isinstance(link.proposition, Relation)]
    operators = {relation.operator for relation in relations} - {"="}
    if len(links) == 1:
        return links[0].proposition
    if not (operators <= {"<=", "<"} or operators <= {">=", ">"}):
        return All(tuple(relations))
    strongest: Operator = min(operators, key=len, default="=")
    return relate(relations[0].left, strongest, relations[-1].right)


@dataclass(frozen=True, eq=False)
class Claim:
    """A named statement. Make one with `claim` or `erratum`."""

    id: str
    links: tuple[Link, ...]
    assumptions: tuple[Proposition, ...]
    place: Place
    free_indices: tuple[Symbol, ...] = ()
    hints: tuple[Hint, ...] = ()
    title: str = ""
    source: str = ""
    remarks: tuple[str, ...] = ()
    headline: bool = False
    expect: Literal["proved", "tested", "refuted"] = "proved"
    severity: Severity | None = None
    correction: Claim | None = None

    @property
    def is_erratum(self) -> bool:
        return self.expect == "refuted"

    @property
    def link_statements(self) -> tuple[Statement, ...]:
        statements = [Statement(link.proposition, self.assumptions, self.hints + link.hints) for link in self.links]
        if len(statements) == 1:
            return (replace(statements[0], name=self.id),)
        return tuple(replace(link, name=f"{self.id}#{n}", is_link=True) for n, link in enumerate(statements, 1))

    @property
    def statement(self) -> Statement:
        """The claim's own result: its first member against its last."""
        links = self.link_statements
        if len(links) == 1:
            return links[0]
        return Statement(end_to_end(self.links), self.assumptions, self.hints, links, self.id)

    def fault_in(self, statement: Statement) -> Fault | None:
        """Why one of this claim's statements has no meaning, if it has none."""
        return statement.fault or _unbound_index(statement, self) or _name_clash(statement, self.place)

    def at(self, replacements: Mapping[Any, Node | int]) -> Use:
        """This claim as a lemma, with terms put for some of its symbols."""
        pairs = ((old, new if isinstance(new, Node) else as_term(new)) for old, new in replacements.items())
        return Use(self.statement, tuple(pairs))

    def fixing(self, *symbols: Symbol) -> Use:
        """This claim as a lemma, with these symbols held as they are, which spares the search their other values."""
        return Use(self.statement, tuple((symbol, symbol) for symbol in symbols))

    def __repr__(self) -> str:
        """Without its place: a notebook that shows a claim should not carry a path."""
        return f"{self.id}: {self.statement.conclusion}"

    def _repr_latex_(self) -> str:
        return self.statement.conclusion._repr_latex_()


def _unbound_index(statement: Statement, owner: Claim) -> Fault | None:
    for part in statement.parts:
        for symbol in part.free_symbols:
            if symbol.kind == "index" and symbol not in owner.free_indices:
                user = next(node for node in walk(part) if symbol in node.children and symbol not in node.binds)
                message = f"the index {symbol} is unbound: sum over it, or list it in for_all"
                return Fault(user, message, owner.place)
    return None


def _name_clash(statement: Statement, place: Place) -> Fault | None:
    """Two symbols that print alike would make the statement read as another."""
    symbols = dict.fromkeys(symbol for part in statement.parts for symbol in part.free_symbols)
    for first, second in pairwise(sorted(symbols, key=lambda symbol: symbol.name)):
        if first.name == second.name:
            return Fault(first, "two different declarations have this name", place)
    declared = (node for node in walk(*statement.parts) if isinstance(node, Family | Source))
    names = Counter(
        (slot.name, len(node.ranges)) for node in declared for slot in node.children if isinstance(slot, Slot)
    )
    twice = [name for (name, _), times in names.items() if times > 1]
    return Fault(Symbol(twice[0]), "two different declarations have this name", place) if twice else None


def claim(
    id: str,
    statement: Chain | Proposition,
    *,
    assuming: Proposition | Iterable[Proposition] = (),
    for_all: Symbol | Iterable[Symbol] = (),
    by: Hints = (),
    why: str = "",
    title: str = "",
    source: str = "",
    remarks: Iterable[str] = (),
    headline: bool = False,
    expect: Literal["proved", "tested"] = "proved",
) -> Claim:
    """State a claim, and add it to the module that is being run.

    `for_all` lists the indices that are left free. `by` gives the prover lemmas and hints.
    A `headline` claim is one of the results that a report leads with.
    """
    stated = _state(id, statement, assuming, for_all, why)
    notes = (remarks,) if isinstance(remarks, str) else tuple(remarks)
    return _register(
        replace(stated, hints=as_hints(by), title=title, source=source, remarks=notes, headline=headline, expect=expect)
    )


def erratum(
    id: str,
    statement: Chain | Proposition,
    *,
    remark: str,
    assuming: Proposition | Iterable[Proposition] = (),
    for_all: Symbol | Iterable[Symbol] = (),
    by: Hints = (),
    correction: Claim | None = None,
    severity: Severity = "slip",
    title: str = "",
    source: str = "",
) -> Claim:
    """Record a statement as printed that is expected to stay refuted or ill-formed.

    `by` names the lemmas which show that its limits and inverses exist.
    """
    stated = replace(
        _state(id, statement, assuming, for_all, ""), hints=as_hints(by), expect="refuted", severity=severity
    )
    return _register(replace(stated, remarks=(remark,), correction=correction, title=title, source=source))


def _state(
    id: str,
    statement: Chain | Proposition,
    assuming: Proposition | Iterable[Proposition],
    for_all: Symbol | Iterable[Symbol],
    why: str,
) -> Claim:
    assumptions = tuple(assuming) if isinstance(assuming, Iterable) else (assuming,)
    for item in (*assumptions, *([] if isinstance(statement, Chain) else [statement])):
        if not isinstance(item, Proposition):
            raise TypeError(f"{id}: {item!r} is not a statement. For an equation write a.equals(b), not a == b.")
    place = caller()
    links = statement.links if isinstance(statement, Chain) else (Link(statement, place, why),)
    if not links:
        raise TypeError(f"{id}: the chain has no link; add .equals(...) or .at_most(...)")
    flat = tuple(part for item in assumptions for part in ((item,) if item.fault else conjuncts(item)))
    return Claim(id, links, flat, place, (for_all,) if isinstance(for_all, Symbol) else tuple(for_all))


def _register(made: Claim) -> Claim:
    """Claims belong to the module whose top level is running, even when a helper makes them."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame:
        frame.f_globals.setdefault(REGISTRY, []).append(made)
    return made
