"""Renaming variables, and giving bound ones canonical names.

Soundness needs only that renaming captures nothing. A labelling that failed to be canonical
would lose proofs, not make false ones.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from sgdcheck.kernel.normal_form.forms import Affine, Atom, Closure, Component, Form, Monomial, Poly, Var, height_of

T = TypeVar("T")
MAX_LABELLINGS = 200


class Renaming:
    """Puts integers for variables or integer atoms, and moves the atoms in `worlds` to other worlds.

    It knows no hypothesis, so what it returns may need simplifying again.
    """

    def __init__(self, values: Mapping[Any, Affine], worlds: Mapping[Atom, Var] | None = None) -> None:
        self.values, self.worlds = values, worlds or {}
        self.touched = frozenset().union(*[key.free for key in (*values, *self.worlds)])
        self._done: dict[Atom, Atom] = {}

    def affine(self, affine: Affine) -> Affine:
        if self.touched.isdisjoint(affine.free):
            return affine
        if affine.single in self.values:
            return self.values[affine.single]
        if isinstance(affine.single, Atom):
            return self.atom(affine.single).affine
        terms: dict[Var | Atom, int] = {}
        constant = affine.constant
        for term, weight in affine.terms.items():
            value = self.values.get(term) or (term if isinstance(term, Var) else self.atom(term)).affine
            constant += weight * value.constant
            for new, times in value.terms.items():
                terms[new] = terms.get(new, 0) + weight * times
        return Affine(terms, constant)

    def atom(self, atom: Atom) -> Atom:
        if self.touched.isdisjoint(atom.free):
            return atom
        if atom in self.values:
            return Atom("index", (self.values[atom],))
        if atom not in self._done:
            args = [self.affine(arg) if isinstance(arg, Affine) else self.closure(arg) for arg in atom.args]
            if atom in self.worlds:
                args[0] = self.worlds[atom].affine
            self._done[atom] = atom.with_args(args)
        return self._done[atom]

    def closure(self, closure: Closure) -> Closure:
        if self.touched.isdisjoint(closure.free):
            return closure
        return close(closure.slots, self._inside(closure.slots).poly(closure.body))

    def component(self, part: Component) -> Component:
        if self.touched.isdisjoint(part.free):
            return part
        return component(part.bound, tuple(map(self._inside(part.bound).atom, part.atoms)))

    def poly(self, poly: Poly) -> Poly:
        return Poly((tuple(sorted(map(self.component, monomial))), value) for monomial, value in poly)

    def _inside(self, bound: tuple[Var, ...]) -> Renaming:
        if not any(variable in self.values for variable in bound):
            return self
        return Renaming({key: value for key, value in self.values.items() if key not in bound}, self.worlds)


def renaming(old: Iterable[Var], new: Iterable[Var]) -> Renaming:
    return Renaming({before: after.affine for before, after in zip(old, new, strict=True)})


def _canonical(variables: Sequence[Var], height: int) -> tuple[Var, ...]:
    return tuple(_bound_name(height, n, variable.size, variable.is_world) for n, variable in enumerate(variables))


@lru_cache(maxsize=2**10)
def _bound_name(height: int, position: int, size: Affine | None, is_world: bool) -> Var:
    return Var(f"b{height}.{position}", size, is_world)


def close(slots: Sequence[Var], body: Poly) -> Closure:
    names = _canonical(slots, height_of(body) + 1)
    return Closure(names, body if names == tuple(slots) else renaming(slots, names).poly(body))


def open_closure(closure: Closure) -> tuple[list[Var], Poly]:
    slots = [slot.fresh() for slot in closure.slots]
    return slots, renaming(closure.slots, slots).poly(closure.body) if slots else closure.body


def open_monomial(monomial: Monomial) -> tuple[list[Var], list[Atom]]:
    """The atoms, with fresh names for the bound variables."""
    bound: list[Var] = []
    atoms: list[Atom] = []
    for part in monomial:
        names = [variable.fresh() for variable in part.bound]
        bound += names
        atoms += map(renaming(part.bound, names).atom, part.atoms) if names else part.atoms
    return bound, atoms


def connected(items: Sequence[T], links: Callable[[T], Iterable[Hashable]]) -> list[list[T]]:
    """Groups of items that are joined, directly or not, by sharing a link."""
    groups: list[tuple[set[Hashable], list[T]]] = []
    for item in items:
        shared, members = set(links(item)), [item]
        for group in [group for group in groups if not group[0].isdisjoint(shared)]:
            groups.remove(group)
            shared, members = shared | group[0], group[1] + members
        groups.append((shared, members))
    return [members for _, members in groups]


def components(bound: Sequence[Var], atoms: Sequence[Atom]) -> list[Component]:
    """Every bound variable must occur in some atom."""
    groups = connected(atoms, lambda atom: atom.free.intersection(bound))
    return [component(tuple(v for v in bound if any(v in atom.free for atom in g)), tuple(g)) for g in groups]


@lru_cache(maxsize=2**12)
def component(bound: tuple[Var, ...], atoms: tuple[Atom, ...]) -> Component:
    if not bound:
        return Component((), tuple(sorted(atoms)))
    return min(labelled for labelled, _ in labellings(bound, atoms))


def labellings(bound: Sequence[Var], atoms: Sequence[Atom]) -> Iterator[tuple[Component, list[Var]]]:
    """The candidates for the canonical form, each with the order of the variables that gives it."""
    height = max((atom.height for atom in atoms), default=0) + 1
    uses = {variable: [atom for atom in atoms if variable in atom.free] for variable in bound}
    colours = {variable: "@" if variable.is_world else variable.size or "" for variable in bound}
    for order in islice(_orders(colours, uses), MAX_LABELLINGS):
        names = _canonical(order, height)
        yield Component(names, tuple(sorted(map(renaming(order, names).atom, atoms)))), order


def _orders(colours: dict[Var, str], uses: dict[Var, list[Atom]]) -> Iterator[list[Var]]:
    """Colour refinement: tell variables apart by where they occur, and try each way to break a tie."""
    while len(set(colours.values())) < len(colours):
        seen = {
            variable: colour + "".join(sorted([_outline(atom, {**colours, variable: "!"}) for atom in uses[variable]]))
            for variable, colour in colours.items()
        }
        ranks = sorted(set(seen.values()))
        is_stable = len(ranks) == len(set(colours.values()))
        colours = {variable: f"{ranks.index(outline):02}" for variable, outline in seen.items()}
        if is_stable:
            tied = min(colour for colour, size in Counter(colours.values()).items() if size > 1)
            for variable in [variable for variable, colour in colours.items() if colour == tied]:
                yield from _orders({**colours, variable: tied + "!"}, uses)
            return
    yield sorted(colours, key=colours.__getitem__)


def _outline(form: Form, colours: dict[Var, str]) -> str:
    """A spelling that does not depend on the names of bound variables."""
    if isinstance(form, Var):
        return colours.get(form, "?" if form.name.startswith("b") else form)
    if not form.free:
        return form
    if isinstance(form, Affine):
        if form.single:
            return _outline(form.single, colours)
        terms = sorted(f"{weight}*{_outline(term, colours)}" for term, weight in form.terms.items())
        return f"{terms}{form.constant}"
    if isinstance(form, Closure):
        return str(sorted(_outline(atom, colours) for m in form.body.terms for part in m for atom in part.atoms))
    assert isinstance(form, Atom)
    args = [_outline(arg, colours) for arg in form.args]
    if form.symmetric:
        args[-2:] = sorted(args[-2:])
    if form.head == "eq":
        args = [min(args[0], _outline(form.index(0).times(-1), colours))]
    return f"{form.tag}({','.join(args)})"
