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
from sgdcheck.language.columns import Table
from sgdcheck.language.model import Iterate, Previous, Recurrence, Slot
from sgdcheck.language.notation import Named
from sgdcheck.language.terms import SCALAR, ZERO, Shape, Symbol, Term
from sgdcheck.language.traversal import apply, substitute

_MOST_GUESSES = 30


@dataclass
class _Sequence:
    """Its term at index n is kept at time n - `offset`, so that sequences may start at different indices.

    With two indices it is a family of sequences, whose `other` index is not the time. If that has an end, as the
    workers have, they are kept as one `table`. If not, as epochs have not, each is a recurrence of its own.
    `starts` and `shape` are those of one member.
    """

    entry: Entry
    position: int  # of the time among its indices
    first_step: int
    starts: list[Term]
    other: Symbol | None = None
    table: Table | None = None
    offset: int = 0
    shape: Shape = SCALAR

    @property
    def slot(self) -> Slot:
        name = self.entry.pattern.name
        name = f"{{{name}}}^{{[{self.offset:+}]}}" if self.offset else name
        if self.table is not None:
            return Slot(Table.name(name), "real", self.table.shape(self.shape))
        return Slot(name, "real", self.shape)

    @property
    def epoch(self) -> Symbol | None:
        return self.other if self.table is None else None

    def whole(self, member: Term) -> Term:
        return member if self.table is None else self.table.of(member)

    def member(self, whole: Term, indices: Terms) -> Term:
        if self.table is None:
            return whole
        return self.table.member(self.entry.pattern.name, whole, indices[self.position], indices[1 - self.position])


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
            return Meaning(lambda indices, _: self._previous(entries.index(entry), indices, at))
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

    def _previous(self, which: int, indices: Terms, at: Token) -> Term:
        sequence = self.sequences[which]
        name, index = sequence.entry.pattern.name, indices[sequence.position]
        form = linear(self.variable - index)
        if form is None or form.value is None or form.value + self.ahead + sequence.offset < 0:
            advice = "Write the new term from those a fixed number of steps before it."
            raise Stop(at, f"the recursion cannot use `{name}` at `{index}`", advice)
        if sequence.epoch is not None and indices[1 - sequence.position] is not sequence.epoch:
            raise Stop(at, f"the recursion uses `{name}` at another `{sequence.epoch}`", "Give that index an end.")
        return sequence.member(Previous(sequence.slot, which, form.value + self.ahead + sequence.offset), indices)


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
    if len({sequence.epoch for sequence in sequences}) > 1:
        raise Stop(entry.pattern.head, "these sequences use one another", "Give their second index its range.")
    time = Symbol(sequences[0].entry.pattern.indices[sequences[0].position].variable, "index")
    steps = _typed_steps(outer, members, sequences, time)
    if len(sequences) == 1 and not steps[0].looks_back:
        return None
    sequences = _in_order(sequences, steps, entry.pattern.head)
    steps = _steps(outer, members, sequences, time)
    order = max(len(sequence.starts) for sequence in sequences)
    # A sequence with fewer first terms than the others repeats its earliest, at indices that it does not have.
    starts = [[own.whole(start) for start in own.starts] for own in sequences]
    padded = tuple((*values[:1] * (order - len(values)), *values) for values in starts)
    _require_starts(sequences, steps)
    first = sequences[0].first_step - sequences[0].offset - order
    wholes = tuple(own.whole(step) for own, step in zip(sequences, steps, strict=True))
    recurrence = Recurrence(tuple(sequence.slot for sequence in sequences), time, first, padded, wholes)
    declared.sound(recurrence, entry.pattern.head)
    which = [sequence.entry for sequence in sequences].index(entry)
    return _as_meaning(recurrence, which, sequences[which], order)


def _as_meaning(recurrence: Recurrence, which: int, own: _Sequence, order: int) -> Meaning:
    def use(indices: Terms, _: Terms) -> Term:
        time = indices[own.position]
        this = substitute(recurrence, {own.epoch: indices[1 - own.position]}) if own.epoch else recurrence
        if not own.offset and len(own.starts) == order and own.epoch is None:
            return own.member(Iterate(this, which, time), indices)
        member = own.member(Iterate(this, which, shifted(time, -own.offset)), indices)
        return Named(own.entry.pattern.name, member, indices, (), (time >= own.first_step - len(own.starts),))

    return Meaning(use)


def _sequence(outer: Reading, entry: Entry) -> _Sequence:
    known, position = outer.scope.starts(entry), outer.scope.time_position(entry)
    reading = outer.nested()
    others = [piece for n, piece in enumerate(entry.pattern.indices) if n != position]
    if any(piece.offset for piece in others):
        raise Stop(entry.pattern.head, "a recursion steps in one index only", "Write the other as a plain letter.")
    index = tuple(Symbol(piece.variable, "index") for piece in others)
    values = [reading.meaning(start, start.pattern.head).use(index, ()) for start in known.values()]
    sequence = _Sequence(entry, position, max(known) + 1, [v.value if isinstance(v, Named) else v for v in values])
    if index:
        sequence.other, sequence.table = index[0], _table(reading, index[0], entry, known[max(known)])
    return sequence


def _table(reading: Reading, index: Symbol, entry: Entry, start: Entry) -> Table | None:
    """The range of the index that is not the time is written with the step or with the first term."""
    own = [span for span in entry.clauses.spans if span.variable == index.name]
    span = next(iter(own or start.clauses.spans), None)
    if span is None or not span.high:
        return None
    return Table(index, declared.size(reading, span.low, span.token), declared.size(reading, span.high, span.token))


def _typed_steps(outer: Reading, members: list[Entry], sequences: list[_Sequence], time: Symbol) -> list[Term]:
    """A sequence that starts at 0 has the first shape with which its step makes sense."""
    known = [next((start.shape for start in sequence.starts if start is not ZERO), None) for sequence in sequences]
    choices = [[shape] if shape else outer.shapes_in_use() for shape in known]
    for sequence, options in zip(sequences, choices, strict=True):
        options[:] = [shape for shape in options if sequence.table is None or shape.columns is None]
        if not options:
            raise Stop(sequence.entry.pattern.head, "a family of sequences must be of scalars or vectors")
    failures: list[Stop] = []
    for guess in islice(product(*choices), _MOST_GUESSES):
        for sequence, shape in zip(sequences, guess, strict=True):
            sequence.shape = shape
        try:
            steps = _steps(outer, members, sequences, time)
        except Stop as stop:
            failures.append(stop)
            continue
        if all(step.shape is shape for step, shape in zip(steps, guess, strict=True)):
            for sequence in sequences:
                sequence.starts = [shapes.fitted(start, sequence.shape) for start in sequence.starts]
            return steps
    raise failures[0] if failures else Stop(sequences[0].entry.body[0], "the step and the first term differ in shape")


def _steps(outer: Reading, members: list[Entry], sequences: list[_Sequence], time: Symbol) -> list[Term]:
    return [_step(outer, members, sequences, sequence, time) for sequence in sequences]


def _step(outer: Reading, members: list[Entry], sequences: list[_Sequence], own: _Sequence, time: Symbol) -> Term:
    entry, at = own.entry, own.entry.body[0]
    piece = entry.pattern.indices[own.position]
    variable, ahead = Symbol(piece.variable, "index"), piece.offset - own.offset
    reading = replace(outer.nested(entry.body), defining=_Defining(members, sequences, variable, ahead))
    with reading.binding({index.name: index for index in (variable, own.other) if index is not None}):
        step = definitions.settled(reading, lambda: reading.read(entry.body, at), at)
    if ahead or variable is not time:
        step = collected(substitute(step, {variable: shifted(time, -ahead)}), time)
    return shapes.fitted(step, own.shape)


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
