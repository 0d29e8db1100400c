"""One proposition that covers all the times after an instance has settled.

By then families repeat their last member and oracles no longer change. An iterate becomes an arbitrary state.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import Any, cast

from sgdcheck.language.analysis.draws import reach
from sgdcheck.language.analysis.linear import shift
from sgdcheck.language.model import Apply, Draw, Indexed, Iterate, Member, Past, Previous, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.operators import Expectation, Repeated, Trace
from sgdcheck.language.propositions import ForAll, quantify
from sgdcheck.language.terms import (
    Add,
    Mul,
    Negative,
    Proposition,
    Quotient,
    Relation,
    Symbol,
    Term,
    Transpose,
    as_term,
    constant_value,
)
from sgdcheck.language.traversal import find, rebuild, step_at, substitute, walk
from sgdcheck.numerics.exact.errors import OutOfReach
from sgdcheck.numerics.exact.evaluation.declarations import Noise
from sgdcheck.numerics.exact.instance import NEVER, Indices, Instance, Keyed

_MOST_UNFOLDINGS = 12


@dataclass(frozen=True)
class Later:
    """`proposition` implies a claim at all times from `start` on. It binds a symbol for each of the `states`."""

    proposition: Proposition
    start: int
    states: dict[Term, Symbol]


def later_times(instance: Instance, claim: ForAll, time: Symbol, low: int) -> Later:
    tables: list[tuple[Indexed, dict[Indices, Any]]] = [*instance.members.items(), *instance.functions.items()]
    listed = tuple((declaration, _last_index(table)) for declaration, table in tables)
    oracles = tuple((source, law.means, law.variance, law.quiet_from) for source, law in instance.oracles.items())
    return _later_times(Keyed((listed, oracles, tuple(instance.rules.items())), instance), claim, time, low)


@lru_cache(maxsize=4096)
def _later_times(keyed: Keyed, claim: ForAll, time: Symbol, low: int) -> Later:
    survey = _Settled(keyed.instance, claim, time, low)
    survey.proposition()
    settled = _Settled(keyed.instance, claim, time, survey.needed_start)
    return Later(settled.proposition(), settled.start, settled.states)


def _last_index(table: Iterable[Indices]) -> int:
    return max((index for key in table for index in key), default=-1)


def sound(proposition: Proposition) -> Proposition:
    if proposition.fault:
        raise OutOfReach("an assumption cannot be certified for all values of an index")
    return proposition


def required_shift(term: Term, time: Symbol) -> int:
    if (ahead := shift(term, time)) is None:
        raise OutOfReach(f"an assumption cannot be certified for all {time}, since it uses the index {term}")
    return ahead


class _Settled:
    """Rewrites a claim for times from `start` on, and notes how late the start must be for that to be right."""

    def __init__(self, instance: Instance, claim: ForAll, time: Symbol, start: int) -> None:
        self.instance, self.claim, self.time, self.start = instance, claim, time, start
        self.needed_start = start
        self.states: dict[Term, Symbol] = {}
        self.bound: list[Symbol] = []
        self.unfoldings = 0
        self.present = _present(claim.body, time)

    def proposition(self) -> Proposition:
        claim, time = self.claim, self.time
        _require_means_of_states_are_linear(claim.body, time)
        body = self.visit(claim.body)
        others = tuple(variable for variable in claim.variables if variable is not time)
        premises = tuple(premise for premise in claim.premises if time not in premise.free_symbols)
        if time in body.free_symbols:
            real = Symbol(time.name, "real")
            body = substitute(body, {time: real})
            others, premises = (*others, real), (*premises, real >= self.start)
        return sound(quantify((*others, *self.states.values()), premises, body))  # type: ignore[arg-type]

    def visit(self, node: Node) -> Node:
        if self.time not in node.free_symbols:
            return node
        match node:
            case Notation():
                return self.visit(node.meaning)
            case Member(family, indices) if family in self.instance.rules:
                self._need(_last_index(self.instance.members.get(family, ())) + 1, indices)
                if family in walk(self.instance.rules[family]):
                    return self._state(node)
                return self._unfold(
                    substitute(self.instance.rules[family], dict(zip(family.binds, indices, strict=True)))
                )
            case Member(family, indices):
                return Member(family, self._pinned(indices, _last_index(self.instance.members[family])))
            case Apply(function, indices, arguments):
                last = _last_index(self.instance.functions[function])
                return Apply(function, self._pinned(indices, last), tuple(map(self.visit, arguments)))  # type: ignore[arg-type]
            case Past(moment):
                return Past(*self._pinned((moment,), -inf))
            case Draw() if node.source.oracle:
                return self._oracle(node)
            case Draw(source, which, indices) if source.is_identically_distributed or self._law_settles(node):
                return Draw(source, which, self._pinned(indices, self._settling_time(source)))
            case Iterate() if self.time not in node.recurrence.free_symbols and not node.time.is_random:
                return self._iterate(node)
            case Iterate():
                raise OutOfReach(f"an assumption on {node} cannot be certified for all {self.time}")
            case Draw() | Repeated() if not isinstance(node, Repeated) or self.time in (
                *node.low.free_symbols,
                *node.high.free_symbols,
            ):
                raise OutOfReach(f"an assumption on {node} cannot be certified for all {self.time}")
        self.bound += node.binds
        rebuilt = rebuild(node, self.visit)
        del self.bound[len(self.bound) - len(node.binds) :]
        return rebuilt

    def _need(self, settled: float, indices: tuple[Term, ...]) -> None:
        for index in indices:
            if self.time in index.free_symbols:
                self.needed_start = int(max(self.needed_start, settled - required_shift(index, self.time)))

    def _pinned(self, indices: tuple[Term, ...], settled: float) -> tuple[Term, ...]:
        """Indices at the start, which stands for every later time."""
        self._need(settled, tuple(index for index in indices if not index.is_random))
        at_start = {self.time: as_term(self.start)}
        return tuple(cast("Term", self.visit(own)) if own.is_random else substitute(own, at_start) for own in indices)

    def _law_settles(self, draw: Draw) -> bool:
        """Whether the law uses the time only to index listed families."""
        own = draw.source.binds[0]
        users = [node for node in walk(draw.source.law) if own in node.children]
        return not any(self.time in index.free_symbols for index in draw.indices[1:]) and all(
            isinstance(user, Member) and user.family not in self.instance.rules for user in users
        )

    def _settling_time(self, source: Source) -> float:
        low = constant_value(source.ranges[0].low)
        listed = (_last_index(self.instance.members[member.family]) for member in find(Member, source.law))
        return max(listed, default=-inf if low is None else float(low))

    def _unfold(self, term: Term) -> Node:
        self.unfoldings += 1
        if self.unfoldings > _MOST_UNFOLDINGS:
            raise OutOfReach(f"an assumption cannot be certified for all {self.time}")
        return self.visit(term)

    def _state(self, term: Term) -> Symbol:
        if not set(self.bound).isdisjoint(term.free_symbols):
            raise OutOfReach(f"an assumption on {term} cannot be certified for all {self.time}")
        return self.states.setdefault(term, Symbol(f"<state {len(self.states)}>", "real", term.shape))

    def _oracle(self, draw: Draw) -> Node:
        oracle = self.instance.oracles[draw.source]
        if required_shift(draw.indices[0], self.time) < self.present:
            return self._state(draw)
        mean = substitute(oracle.means[draw.which], dict(zip(draw.source.binds, draw.indices, strict=True)))
        if oracle.quiet_from != NEVER:
            self._need(oracle.quiet_from, draw.indices[:1])
            return self._unfold(mean)
        if draw.source.binds[0] in oracle.variance.free_symbols:
            raise OutOfReach("the noise of an oracle never settles")
        noise = Noise(Draw(draw.source, draw.which, self._pinned(draw.indices, self._settling_time(draw.source))))
        return Add(self._unfold(mean), noise)  # type: ignore[arg-type]

    def _iterate(self, iterate: Iterate) -> Node:
        """One that is known at the present is an arbitrary state. A later one is a step from such states."""
        offset = required_shift(iterate.time, self.time)
        canonical = Iterate(iterate.recurrence, iterate.which, self.time + offset)
        if reach(canonical, self.time) < self.present and not self._uses_earlier(iterate, offset):
            self._need(iterate.recurrence.first, (iterate.time,))
            return self._state(canonical)
        self._need(iterate.recurrence.first_step, (iterate.time,))
        return self._unfold(step_at(iterate.recurrence, iterate.which, canonical.time))

    def _uses_earlier(self, iterate: Iterate, offset: int) -> bool:
        """Whether the claim relates this iterate to an earlier one, which two arbitrary states would not honour."""
        others = (other for other in _timed(self.claim.body, self.time) if isinstance(other, Iterate))
        return any(
            other.recurrence is iterate.recurrence and required_shift(other.time, self.time) < offset
            for other in others
        )


def _timed(node: Node, time: Symbol) -> Iterator[Node]:
    """The outermost draws, pasts and iterates that move with the time."""
    if time in node.free_symbols:
        if isinstance(node, Draw | Past | Iterate):
            yield node
        else:
            for part in (node.meaning,) if isinstance(node, Notation) else node.children:
                yield from _timed(part, time)


def _present(body: Node, time: Symbol) -> float:
    """The offset from the time before which nothing is averaged by a conditional expectation or drawn afresh."""
    moving = list(_timed(body, time))
    offsets = [required_shift(node.time, time) for node in moving if isinstance(node, Past)]
    offsets += [
        required_shift(node.indices[0], time) for node in moving if isinstance(node, Draw) and node.source.is_timed
    ]
    return min(offsets, default=inf)


def _require_means_of_states_are_linear(node: Node, time: Symbol, is_linear: bool = True) -> None:
    """What holds at every state also holds for a mean over the states, but only if it is linear in that mean."""
    if not any(getattr(found, "is_random", False) for found in _timed(node, time)):
        return None
    if isinstance(node, Notation):
        return _require_means_of_states_are_linear(node.meaning, time, is_linear)
    if isinstance(node, Expectation) and _averages_states(node, time):
        if not is_linear:
            raise OutOfReach(f"an assumption on {node} cannot be certified for all {time}")
        is_linear = False
    elif isinstance(node, Mul | Quotient):
        moving = [bool(list(_timed(factor, time))) for factor in node.values()]
        is_linear = is_linear and not (moving[1] and (moving[0] or isinstance(node, Quotient)))
    elif not isinstance(node, Add | Negative | Trace | Transpose | Relation):
        is_linear = False
    if not isinstance(node, Draw | Iterate | Previous):
        for child in node.children:
            _require_means_of_states_are_linear(child, time, is_linear)
    return None


def _averages_states(mean: Expectation, time: Symbol) -> bool:
    if any(isinstance(given, Past) for given in mean.given):
        return False
    states = [node for node in _timed(mean.body, time) if not isinstance(node, Draw) or node.source.oracle]
    known = [node for given in mean.given for node in _timed(given, time)]
    return any(isinstance(node, Iterate) and node not in known for node in states) or (bool(states) and not known)
