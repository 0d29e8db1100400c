"""Assumptions about a whole history, restated as stronger ones about a single step.

An oracle is built as its assumed mean plus fresh noise. An assumption that is conditional on the past then
follows from the same one with arbitrary values in the place of the iterates, and a plain expectation.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from sgdcheck.language.model import Draw, Iterate, Past, Slot, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation
from sgdcheck.language.operators import Expectation
from sgdcheck.language.terms import Add, Proposition, Relation, Symbol, Term, constant_value
from sgdcheck.language.traversal import find, rebuild, substitute
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.expectations import is_exact

Means = dict[tuple[Source, Slot], Term]
Time = tuple[Term | None, float]
"""A symbol, or None, plus a number."""


def unwrapped(term: Term) -> Term:
    return unwrapped(term.meaning) if isinstance(term, Notation) else term


def noise_source(oracle: Source) -> Source:
    """Independent draws with the law of an oracle's noise."""
    return Source(oracle.ranges, oracle.slots, oracle.law)


def assumed_means(assumptions: Sequence[Proposition]) -> Means:
    """From each assumption of the form E[g_t | ...] = term."""
    means: Means = {}
    for relation in find(Relation, *assumptions):
        for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
            mean = unwrapped(side)
            draw = unwrapped(mean.body) if isinstance(mean, Expectation) else None
            if relation.operator != "=" or not isinstance(draw, Draw) or not draw.source.oracle:
                continue
            if all(isinstance(index, Symbol) for index in draw.indices) and is_exact(other):
                own = substitute(other, dict(zip(draw.indices, draw.source.binds, strict=True)))
                means.setdefault((draw.source, draw.slot), own)
    return means


def _time(term: Term) -> Time:
    if (value := constant_value(term)) is not None:
        return None, float(value)
    if isinstance(term, Add) and (shift := constant_value(term.right)) is not None:
        base, offset = _time(term.left)
        return base, offset + float(shift)
    return term, 0


def _random_parts(node: Node) -> Iterator[Draw | Iterate]:
    if isinstance(node, Draw | Iterate) and node.is_random:
        yield node
        if any(index.is_random for index in (node.indices if isinstance(node, Draw) else (node.time,))):
            raise Unsupported(f"an assumption about {node}, which has a random index, is not sampled")
    elif node.is_random:
        for part in [node.meaning] if isinstance(node, Notation) else node.children:
            yield from _random_parts(part)


def _known_from(part: Draw | Iterate) -> Time:
    """The first time t at which a draw or an iterate is part of `Past(t)`."""
    if isinstance(part, Draw):
        if not (part.source.is_timed and part.indices):
            raise Unsupported(f"an assumption that is conditional on the past uses {part}, which has no time")
        base, offset = _time(part.indices[0])
        return base, offset + 1
    recurrence = part.recurrence
    used = [_known_from(inner) for step in recurrence.steps for inner in _random_parts(step)]
    starts_at_random = any(start.is_random for starts in recurrence.starts for start in starts)
    if starts_at_random or any(base is not recurrence.time for base, _ in used):
        raise Unsupported(f"it is not clear which draws {part} depends on")
    base, offset = _time(part.time)
    return base, offset + max((lag for _, lag in used), default=0)


def _is_by(first: Time, second: Time) -> bool:
    return first[0] is second[0] and first[1] <= second[1]


class SingleStep:
    """Rewrites assumptions. `probes` has the symbol that stands for each iterate."""

    def __init__(self, means: Means) -> None:
        self.means = means
        self.probes: dict[Iterate, Symbol] = {}

    def relation(self, relation: Relation) -> Relation:
        return Relation(self._side(relation.left), relation.operator, self._side(relation.right))

    def _side(self, side: Term) -> Term:
        """A relation between plain expectations follows from the one between the conditional expectations."""
        mean = unwrapped(side)
        if isinstance(mean, Expectation) and not mean.given and not is_exact(mean):
            draws = [part for part in _random_parts(mean.body) if isinstance(part, Draw) and part.source.is_timed]
            if draws and draws[0].indices:
                side = Expectation(mean.body, (Past(draws[0].indices[0]),))
        return cast("Term", self._rewrite(side))

    def _with_means(self, node: Node) -> Node:
        if not node.is_random or isinstance(node, Iterate):
            return node
        if isinstance(node, Notation) and not isinstance(node, Named):
            return self._with_means(node.meaning)
        if not (isinstance(node, Draw) and node.source.oracle):
            return rebuild(node, self._with_means)
        noise = Draw(noise_source(node.source), node.which, node.indices)
        mean = self.means.get((node.source, node.slot))
        if mean is not None and any(isinstance(part, Draw) and part.source.oracle for part in _random_parts(mean)):
            raise Unsupported(f"the mean of {node} uses the draws of an oracle, which is not sampled")
        given = dict(zip(node.source.binds, node.indices, strict=True))
        return noise if mean is None else substitute(mean, given) + noise

    def _rewrite(self, node: Node) -> Node:
        if not node.is_random:
            return node
        if isinstance(node, Iterate):
            return self.probes.setdefault(node, Symbol(f"<iterate {len(self.probes)}>", "real", node.shape))
        if isinstance(node, Notation):
            has_history = find(Iterate, node) or any(source.oracle for source in find(Source, node))
            return self._rewrite(node.meaning) if has_history or not is_exact(node) else node
        if isinstance(node, Draw) and node.source.oracle:
            return self._rewrite(self._with_means(node))
        if isinstance(node, Expectation):
            body = self._with_means(node.body)
            _require_one_step(body, node)
            return Expectation(cast("Term", self._rewrite(body)))
        if node.binds and any(set(node.binds) & set(iterate.free_symbols) for iterate in find(Iterate, node)):
            raise Unsupported(f"an assumption about {node} is not sampled")
        return rebuild(node, self._rewrite)


def _require_one_step(body: Node, mean: Expectation) -> None:
    """That what is given fixes each iterate of the body, and says nothing of its draws."""
    given = [unwrapped(item) if isinstance(item, Term) else item for item in mean.given]
    pasts = [_time(item.time) for item in given if isinstance(item, Past)]
    iterates = [item for item in given if isinstance(item, Iterate)]
    horizons = pasts + [_known_from(iterate) for iterate in iterates]
    is_one_step = len(horizons) == len(given)
    for part in _random_parts(body):
        base, offset = _known_from(part)
        if isinstance(part, Iterate):
            is_one_step &= part in iterates or any(_is_by((base, offset), past) for past in pasts)
        else:
            is_one_step &= all(_is_by(horizon, (base, offset - 1)) for horizon in horizons)
    if not is_one_step:
        raise Unsupported(f"no large instance is built for an assumption about {mean}")
