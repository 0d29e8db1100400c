"""Proofs as plain JSON. A theorem is never written: `load_proof` makes one only by replaying the proof.

The text is a table (see `language.tables`) whose value lists the steps from the root down, each a rule and its
arguments. A lemma is its position among those that the caller supplies.

The kernel checks what a certificate says, but takes its forms to be built by the kernel's own constructors. So the text
cannot say what an atom is. It gives a tag and arguments, and the rest is copied from an atom of that kind in the
kernel's own normal form of the goal. A proof that needs any other is refused, and has to be found again.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

from sgdcheck.kernel.logic.certificates import Certificate, Checker, Refused, Step, parts_of
from sgdcheck.kernel.logic.facts import Frontier, lower_proposition
from sgdcheck.kernel.logic.proofs import RULES, Goal, Proof, Theorem, apply_rule, verify
from sgdcheck.kernel.normal_form.coefficients import MAX_DEGREE_TO_FACTOR, ZERO, Coefficient
from sgdcheck.kernel.normal_form.forms import Affine, Atom, Closure, Component, Poly, Var, atoms_in, fresh_var
from sgdcheck.kernel.normal_form.labelling import close, component, components
from sgdcheck.kernel.normal_form.reals import is_integer_atom
from sgdcheck.language.conditions import declared_facts
from sgdcheck.language.tables import Malformed, TableReader, TableWriter, require

Terms = tuple[tuple[Fraction, tuple[tuple[Component, int], ...]], ...]

PLAIN_NAME = re.compile(r"[\w.#]+")
"""A name with none of the brackets that forms are spelled with. Any other could make two forms look alike."""

FRESH_NAME = re.compile(r"f\d{10}")
INTEGER_ATOMS = tuple(Atom(head, (Affine(),)) for head in ("ge", "eq", "index"))
"""Guards and integers as numbers, which mean the same in every goal."""


def dump_proof(proof: Proof, lemmas: Sequence[Theorem | None] = ()) -> str:
    """`lemmas` must hold each theorem that the proof uses."""
    steps = [(step.rule, *step.arguments) for step in proof.walk()]
    draft = _ProofWriter(lemmas, {})
    text = draft.text(steps)
    # Variables that were made up are numbered afresh, in their order, so that the text is the same in every process.
    numbered = {name: f"f{number:010}" for number, name in enumerate(sorted(draft.made_up))}
    return _ProofWriter(lemmas, numbered).text(steps) if numbered else text


def load_proof(goal: Goal, text: str, lemmas: Sequence[Theorem | None] = ()) -> Theorem:
    """The goal as a theorem, if the text is a proof of it. Otherwise `Refused`, whatever is wrong with the text."""
    try:
        return verify(goal, _ProofReader(text, lemmas).whole_proof(goal))
    except Exception as error:
        raise Refused(f"the stored proof is refused: {type(error).__name__}: {error}") from error


class _ProofWriter(TableWriter):
    def __init__(self, lemmas: Sequence[Theorem | None], new_names: dict[str, str]) -> None:
        super().__init__()
        self.lemmas, self.new_names = lemmas, new_names
        self.made_up: set[str] = set()

    def fields_of(self, value: Any) -> Sequence[object]:
        match value:
            case Theorem():
                return (self.lemmas.index(value),)
            case Certificate():
                return value.step, [(str(time), offset) for time, offset in value.frontier]
            case Var():
                self.made_up.update(filter(FRESH_NAME.fullmatch, [value.name]))
                return self.new_names.get(value.name, _plain(value.name)), value.size, value.is_world
            case Affine():
                return list(value.terms.items()), value.constant
            case Atom():
                return value.tag, value.args
            case Component():
                return value.bound, value.atoms
            case Closure():
                return value.slots, value.body
            case Poly():
                return (list(value),)
            case Coefficient():
                return value.terms(), value.denominator.terms()
        return super().fields_of(value)


class _UnknownAtom(Malformed):
    """No atom of this kind has been seen in the goal, so far."""


class _ProofReader(TableReader):
    def __init__(self, text: str, lemmas: Sequence[Theorem | None]) -> None:
        super().__init__(text)
        self.lemmas, self.steps = lemmas, iter(self.root)
        self.kinds: dict[Hashable, Atom] = {}
        # This process may make up the same names, and capture them. The new ones keep their order.
        made_up = sorted({row[1] for row in self.rows if row[0] == "Var" and FRESH_NAME.fullmatch(row[1])})
        self.new_names = {name: fresh_var().name for name in made_up}
        self.constructors: dict[type, Callable[..., Any]] = {
            Theorem: self._lemma,
            Var: self._variable,
            Affine: _affine,
            Atom: self._atom,
            Component: _component,
            Closure: _closure,
            Poly: _poly,
            Coefficient: _coefficient,
        }

    def whole_proof(self, goal: Goal) -> Proof:
        proof = self._proof(goal.assuming(*declared_facts(*goal.parts)))
        require(not list(self.steps), "there are steps after the end")
        return proof

    def _proof(self, goal: Goal) -> Proof:
        rule, *values = next(self.steps)
        if rule == "certificate":
            return Proof(rule, (self._certificate(goal, *values),))
        arguments = tuple(self.arguments(RULES[rule], values, skip=1))
        return Proof(rule, arguments, tuple([self._proof(subgoal) for subgoal in apply_rule(goal, rule, *arguments)]))

    def _certificate(self, goal: Goal, reference: Any) -> Certificate:
        name, step, times = self.rows[reference["row"]]
        require(name == Certificate.__name__, "a certificate is something else")
        frontier = cast(Frontier, self.read(times, tuple[tuple[str, int], ...]))  # only looked up, by its spelling
        checker = goal.checker(frontier)
        self.kinds, self.built = {}, {}
        self._learn((*INTEGER_ATOMS, *atoms_in(lower_proposition(checker.nf, goal.conclusion).poly)))
        with suppress(_UnknownAtom):
            return Certificate(self.read(step, Step), frontier)
        for symbol in {symbol for part in goal.parts for symbol in part.free_symbols if symbol.is_integer}:
            self._learn(atoms_in(checker.nf.lower(symbol)))
        for fact in checker.setting.facts:
            self._learn(atoms_in(fact.poly) + atoms_in(fact.condition))
        while True:
            try:
                return Certificate(self.read(step, Step), frontier)
            except _UnknownAtom:
                if not self._learn_from_steps(step, checker):
                    raise

    def _learn_from_steps(self, reference: Any, checker: Checker) -> bool:
        """An instance of a fact can unfold to atoms that the goal lacks. Whether any new kind came of that."""
        known = len(self.kinds)
        try:
            step = self.read(reference, Step)
        except _UnknownAtom:
            for inner in self._steps_in(self.rows[reference["row"]]):
                self._learn_from_steps(inner, checker)
        else:
            for part in parts_of(step):
                self._learn(atoms_in(checker.value(part).poly))
        return len(self.kinds) > known

    def _steps_in(self, data: Any) -> list[Any]:
        if isinstance(data, list):
            return [reference for item in data for reference in self._steps_in(item)]
        names = [cls.__name__ for cls in Step.__subclasses__()]
        return [data] if isinstance(data, dict) and self.rows[data["row"]][0] in names else []

    def _learn(self, atoms: Iterable[Atom]) -> None:
        for atom in atoms:
            is_special = atom.symmetric or (atom.head == "sqrt" and bool(atom.detail))
            self.kinds.setdefault(_kind(atom.tag, atom.args, is_special), atom)

    def build(self, cls: type, values: list[Any]) -> Any:
        return self.call(self.constructors[cls], values) if cls in self.constructors else super().build(cls, values)

    def _lemma(self, position: int) -> Theorem | None:
        return self.lemmas[position]

    def _variable(self, name: str, size: Affine | None, is_world: bool) -> Var:
        require(not (size and is_world), "a world has no size")
        require(size is None or (_sort(size) == "integer" and not size.free), "a size is no fixed integer")
        require(PLAIN_NAME.fullmatch(name), "a name is not plain")
        return Var(self.new_names.get(name, name), size, is_world)

    def _atom(self, tag: str, args: tuple[Affine | Closure, ...]) -> Atom:
        model = self.kinds.get(_kind(tag, args, is_special=True)) or self.kinds.get(_kind(tag, args, is_special=False))
        if model is None:
            raise _UnknownAtom(f"the goal has no atom like {tag}")
        return model.with_args(args)


def _plain(name: str) -> str:
    return name if PLAIN_NAME.fullmatch(name) else name.encode().hex()


def _kind(tag: str, args: Sequence[Affine | Closure], is_special: bool) -> Hashable:
    """What an atom shares with those that may be made from it.

    A special one is so by virtue of its closures: the inverse of a symmetric matrix is symmetric, and a norm is the
    root of something nonnegative. Those must stay as they are, but for the names of variables.
    """
    if not is_special:
        return tag, *map(_sort, args)
    closures = Atom("closures", tuple(arg for arg in args if isinstance(arg, Closure)))
    return tag, *map(_sort, args), component(tuple(sorted(closures.free)), (closures,))


def _sort(argument: Affine | Closure) -> Hashable:
    if isinstance(argument, Closure):
        return tuple((slot.size, slot.is_world) for slot in argument.slots)
    if all(is_integer_atom(term) if isinstance(term, Atom) else not term.is_world for term in argument.terms):
        return "integer"
    require(argument.single, "only integers can be added up")
    return argument.single.tag if isinstance(argument.single, Atom) else "world"


def _affine(terms: tuple[tuple[Var | Atom, int], ...], constant: int) -> Affine:
    affine = Affine(dict(terms), constant)
    _sort(affine)
    return affine


def _component(bound: tuple[Var, ...], atoms: tuple[Atom, ...]) -> Component:
    (whole,) = components(bound, atoms)
    require(len(whole.bound) == len(set(bound)) == len(bound), "a bound variable is idle, or bound twice")
    return whole


def _closure(slots: tuple[Var, ...], body: Poly) -> Closure:
    require(len(set(slots)) == len(slots), "a variable is bound twice")
    return close(slots, body)


def _poly(terms: tuple[tuple[tuple[Component, ...], Coefficient], ...]) -> Poly:
    return Poly((tuple(sorted(monomial)), coefficient) for monomial, coefficient in terms)


def _coefficient(numerator: Terms, denominator: Terms) -> Coefficient:
    return _polynomial(numerator) / _polynomial(denominator)


def _polynomial(terms: Terms) -> Coefficient:
    total = ZERO
    for number, powers in terms:
        term = Coefficient.of(number)
        for generator, power in powers:
            require(0 < power <= MAX_DEGREE_TO_FACTOR, "a power is out of range")
            term *= Coefficient.generator(generator) ** power
        total += term
    return total
