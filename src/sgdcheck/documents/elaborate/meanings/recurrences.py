"""A `define` that refers to earlier terms of its own sequence, perhaps through other definitions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product, takewhile

from sgdcheck.documents.declarations.entries import Entry
from sgdcheck.documents.elaborate.core import shapes
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.meanings import declared, definitions
from sgdcheck.documents.elaborate.scope import Meaning, Terms
from sgdcheck.documents.elaborate.terms import names
from sgdcheck.documents.syntax.parser import Factor
from sgdcheck.documents.syntax.tokens import Stop, Token, flatten
from sgdcheck.language.analysis.linear import collected, linear, shifted
from sgdcheck.language.model import Iterate, Previous, Recurrence, Slot
from sgdcheck.language.notation import Named
from sgdcheck.language.terms import ZERO, Shape, Symbol, Term
from sgdcheck.language.traversal import apply, substitute

_MOST_GUESSES = 30


@dataclass
class _Sequence:
    """Its term at index n is kept at time n - `offset`, so that sequences may start at different indices."""

    entry: Entry
    first_step: int
    starts: list[Term]
    offset: int = 0
    slot: Slot = field(default_factory=lambda: Slot(""))


@dataclass
class _Defining:
    """The step of one sequence is being read, at `variable`. Its own time is `variable + ahead`."""

    members: list[Entry]
    sequences: list[_Sequence]
    variable: Symbol
    ahead: int
    open: list[Entry] = field(default_factory=list)

    def meaning(self, reading: Reading, entry: Entry, at: Token) -> Meaning:
        entries = [sequence.entry for sequence in self.sequences]
        if entry in entries:
            return Meaning(lambda indices, _: self._previous(entries.index(entry), indices[0], at))
        if entry in self.open:
            raise Stop(at, f"`{entry.pattern.name}` is defined in terms of itself", "Declare its first term.")
        return self._in_place(reading, entry, at)

    def _in_place(self, reading: Reading, entry: Entry, at: Token) -> Meaning:
        """A definition that the step uses, and that uses the sequence, is read anew at each use."""
        pattern = entry.pattern
        inner = replace(reading.nested(entry.body), defining=self)
        stand_ins = definitions.apart(declared.parameters_of(inner, entry))

        def use(indices: Terms, arguments: Terms) -> Term:
            if fault := definitions.mismatch(entry, list(stand_ins.values()), arguments):
                return fault
            pairs = zip(pattern.indices, indices, strict=True)
            self.open.append(entry)
            inner.steps = reading.steps
            with inner.binding({piece.variable: shifted(index, -piece.offset) for piece, index in pairs} | stand_ins):
                body = inner.read(entry.body, at)
            reading.steps = inner.steps
            self.open.pop()
            value = apply(body, dict(zip(stand_ins.values(), arguments, strict=True)))
            if isinstance(value, Symbol | Previous) or value is ZERO:
                return value
            return Named(pattern.name, value, indices, arguments, (), pattern.operator)

        return Meaning(use, tuple(stand_ins.values()))

    def _previous(self, which: int, index: Term, at: Token) -> Term:
        sequence = self.sequences[which]
        form = linear(self.variable - index)
        if form is None or form.value is None or form.value + self.ahead + sequence.offset < 0:
            advice = "Write the new term from those a fixed number of steps before it."
            raise Stop(at, f"the recursion cannot use `{sequence.slot.name}` at `{index}`", advice)
        return Previous(sequence.slot, which, form.value + self.ahead + sequence.offset)


def _used_by(outer: Reading, entry: Entry) -> Iterator[Entry]:
    """The definitions that the spelling of a definition shows it to use."""
    tokens = list(flatten(entry.body))
    for group in (entry.body, *(argument for token in tokens for argument in token.arguments)):
        for position, token in enumerate(group):
            if token.kind == "letter":
                scripts = tuple(takewhile(lambda script: script.kind == "script", group[position + 1 :]))
                found = names.find(outer, Factor(token, scripts), None)
                called = (e for e in outer.scope.named(token.text) if e.is_function or e.pattern.has_call_index)
                yield from (e for e in (*(each.entry for each in found[:1]), *called) if e.keyword == "define")


def _cycle(outer: Reading, entry: Entry) -> list[Entry]:
    """The definitions that this one uses and that use it."""
    users: dict[Entry, list[Entry]] = {entry: []}
    pending = [entry]
    while pending:
        user = pending.pop()
        for used in _used_by(outer, user):
            pending += [] if used in users else [used]
            users.setdefault(used, []).append(user)
    members: dict[Entry, None] = {}
    pending = list(users[entry])
    while pending:
        member = pending.pop()
        pending += [] if member in members else users[member]
        members[member] = None
    return sorted(members, key=lambda member: member.pattern.name)


def meaning(outer: Reading, entry: Entry) -> Meaning | None:
    """None if the definition is no recursion."""
    members = _cycle(outer, entry) if outer.scope.starts(entry) else []
    if not members:
        return None
    sequences = [_sequence(outer, member) for member in members if outer.scope.starts(member)]
    for sequence in sequences:
        sequence.offset = sequence.first_step - sequences[0].first_step
    time = Symbol(sequences[0].entry.pattern.indices[0].variable, "index")
    steps = _typed_steps(outer, members, sequences, time)
    if len(sequences) == 1 and not steps[0].looks_back:
        return None
    sequences = _in_order(sequences, steps, entry.pattern.head)
    steps = _steps(outer, members, sequences, time)
    order = max(len(sequence.starts) for sequence in sequences)
    # A sequence with fewer first terms than the others repeats its earliest, at indices that it does not have.
    padded = tuple((*sequence.starts[:1] * (order - len(sequence.starts)), *sequence.starts) for sequence in sequences)
    _require_starts(sequences, steps)
    first = sequences[0].first_step - sequences[0].offset - order
    recurrence = Recurrence(tuple(sequence.slot for sequence in sequences), time, first, padded, tuple(steps))
    declared.sound(recurrence, entry.pattern.head)
    which = [sequence.entry for sequence in sequences].index(entry)
    return _as_meaning(recurrence, which, sequences[which], order)


def _as_meaning(recurrence: Recurrence, which: int, own: _Sequence, order: int) -> Meaning:
    def use(indices: Terms, _: Terms) -> Term:
        if not own.offset and len(own.starts) == order:
            return Iterate(recurrence, which, indices[0])
        iterate = Iterate(recurrence, which, shifted(indices[0], -own.offset))
        return Named(own.entry.pattern.name, iterate, indices, (), (indices[0] >= own.first_step - len(own.starts),))

    return Meaning(use)


def _sequence(outer: Reading, entry: Entry) -> _Sequence:
    known = outer.scope.starts(entry)
    reading = outer.nested()
    values = [reading.meaning(start, start.pattern.head).use((), ()) for start in known.values()]
    return _Sequence(entry, max(known) + 1, [v.value if isinstance(v, Named) else v for v in values])


def _typed_steps(outer: Reading, members: list[Entry], sequences: list[_Sequence], time: Symbol) -> list[Term]:
    """A sequence that starts at 0 has the first shape with which its step makes sense."""
    known = [next((start.shape for start in sequence.starts if start is not ZERO), None) for sequence in sequences]
    choices = [[shape] if shape else outer.shapes_in_use() for shape in known]
    failures: list[Stop] = []
    for guess in islice(product(*choices), _MOST_GUESSES):
        for sequence, shape in zip(sequences, guess, strict=True):
            sequence.slot = _slot(sequence, shape)
        try:
            steps = _steps(outer, members, sequences, time)
        except Stop as stop:
            failures.append(stop)
            continue
        if all(step.shape is shape for step, shape in zip(steps, guess, strict=True)):
            for sequence in sequences:
                sequence.starts = [shapes.fitted(start, sequence.slot.shape) for start in sequence.starts]
            return steps
    raise failures[0] if failures else Stop(sequences[0].entry.body[0], "the step and the first term differ in shape")


def _slot(sequence: _Sequence, shape: Shape) -> Slot:
    name = sequence.entry.pattern.name
    return Slot(f"{{{name}}}^{{[{sequence.offset:+}]}}" if sequence.offset else name, "real", shape)


def _steps(outer: Reading, members: list[Entry], sequences: list[_Sequence], time: Symbol) -> list[Term]:
    return [_step(outer, members, sequences, sequence, time) for sequence in sequences]


def _step(outer: Reading, members: list[Entry], sequences: list[_Sequence], own: _Sequence, time: Symbol) -> Term:
    entry, at = own.entry, own.entry.body[0]
    (piece,) = entry.pattern.indices
    variable, ahead = Symbol(piece.variable, "index"), piece.offset - own.offset
    reading = replace(outer.nested(entry.body), defining=_Defining(members, sequences, variable, ahead))
    with reading.binding({piece.variable: variable}):
        step = definitions.settled(reading, lambda: reading.read(entry.body, at), at)
    if ahead or variable is not time:
        step = collected(substitute(step, {variable: shifted(time, -ahead)}), time)
    return shapes.fitted(step, own.slot.shape)


def _in_order(sequences: list[_Sequence], steps: list[Term], at: Token) -> list[_Sequence]:
    """Each sequence after those whose present value it uses."""
    present = {n: [previous.which for previous in step.looks_back if previous.lag == 0] for n, step in enumerate(steps)}
    try:
        return [sequences[n] for n in TopologicalSorter(present).static_order()]
    except CycleError:
        raise Stop(at, "the recursion uses a term to define that same term", "Check its indices.") from None


def _require_starts(sequences: list[_Sequence], steps: list[Term]) -> None:
    for previous in (previous for step in steps for previous in step.looks_back):
        sequence = sequences[previous.which]
        if previous.lag > len(sequence.starts):
            missing = f"{sequence.entry.pattern.name}_{{{sequence.first_step - previous.lag}}}"
            raise Stop(sequence.entry.pattern.head, f"the recursion needs `{missing}`, which is not declared")
