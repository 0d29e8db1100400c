"""Assumptions about a whole history, restated as stronger ones about a single step.

An oracle is built as its assumed mean plus fresh noise. An assumption that is conditional on the past then
follows from the same one with arbitrary values in the place of the iterates, and a plain expectation.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from sgdcheck.language.analysis.draws import latest, uses
from sgdcheck.language.analysis.linear import Linear
from sgdcheck.language.analysis.oracles import oracle_assumptions
from sgdcheck.language.model import Draw, Iterate, Past, Slot, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, Notation, unwrapped
from sgdcheck.language.operators import Expectation
from sgdcheck.language.propositions import conjuncts
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term
from sgdcheck.language.traversal import find, rebuild, substitute
from sgdcheck.numerics.montecarlo.errors import Unsupported
from sgdcheck.numerics.montecarlo.expectations import is_exact

Means = dict[tuple[Source, Slot], Term]


def noise_source(oracle: Source) -> Source:
    """Independent draws with the law of an oracle's noise."""
    return Source(oracle.ranges, oracle.slots, oracle.law)


def assumed_means(assumptions: Sequence[Proposition]) -> Means:
    """The stated means that the instance gives without sampling."""
    parts = [part for assumption in assumptions for part in conjuncts(assumption)]
    means: Means = {}
    for source in (source for source in find(Source, *parts) if source.oracle):
        stated = zip(source.slots, oracle_assumptions(source, parts).means, strict=True)
        means.update({(source, slot): mean for slot, mean in stated if mean is not None and is_exact(mean)})
    return means


def _random_parts(node: Node) -> Iterator[Draw | Iterate]:
    if isinstance(node, Draw | Iterate) and node.is_random:
        yield node
        if any(index.is_random for index in (node.indices if isinstance(node, Draw) else (node.time,))):
            raise Unsupported(f"an assumption about {node}, which has a random index, is not sampled")
    elif node.is_random:
        for part in [node.meaning] if isinstance(node, Notation) else node.children:
            yield from _random_parts(part)


def _last_time(node: Node) -> Linear:
    """The time of the latest draw that a node uses."""
    if (time := latest(uses(node))) is None or not all(use.is_timed for use in uses(node)):
        raise Unsupported(f"an assumption uses {node}, and it is not clear when its draws are made")
    return time


def _is_by(first: Linear, second: Linear) -> bool:
    gap = (first - second).value
    return gap is not None and gap <= 0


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
    given = [unwrapped(item) for item in mean.given]
    known = {item: _last_time(item) for item in given if isinstance(item, Past | Iterate)}
    pasts = [time for item, time in known.items() if isinstance(item, Past)]
    is_one_step = all(item in known for item in given)
    for part in _random_parts(body):
        if isinstance(part, Iterate):
            is_one_step &= part in known or any(_is_by(_last_time(part), past) for past in pasts)
        else:
            drawn = _last_time(part)
            is_one_step &= all(_is_by(time + 1, drawn) for time in known.values())
    if not is_one_step:
        raise Unsupported(f"no large instance is built for an assumption about {mean}")
