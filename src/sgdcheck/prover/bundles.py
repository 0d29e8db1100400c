"""A theorem with all the lemmas that it needs, as one piece of data. Unpacking it replays each proof in the kernel."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from sgdcheck.kernel.interface import Goal, Refused, Theorem, dump_proof, load_proof
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import declared_facts
from sgdcheck.prover.lemmas import goal_of


class PackedTheorem(NamedTuple):
    goal: Goal
    proof: str
    lemmas: tuple[int, ...]  # their positions in the bundle


Bundle = tuple[PackedTheorem, ...]
"""Each lemma comes before its uses, and the theorem is last."""


def bundled(theorem: Theorem) -> Bundle:
    positions: dict[Theorem, int] = {}
    bundle: list[PackedTheorem] = []

    def pack(theorem: Theorem) -> int:
        if theorem not in positions:
            lemmas = tuple(map(pack, theorem.proof.lemmas()))
            positions[theorem] = len(bundle)
            bundle.append(PackedTheorem(theorem.goal, _text_of(theorem), lemmas))
        return positions[theorem]

    pack(theorem)
    return tuple(bundle)


def replay(bundle: Bundle, statement: Statement) -> None:
    """Raises `Refused` unless the bundle proves the statement, from all of its hypotheses or from fewer."""
    theorems: list[Theorem] = []
    for goal, proof, lemmas in bundle:
        theorems.append(_replayed(goal, proof, tuple(theorems[position] for position in lemmas)))
    wanted = goal_of(statement)
    allowed = {*wanted.hypotheses, *declared_facts(*wanted.parts)}
    shown = theorems[-1].goal if theorems else None
    if shown is None or shown.conclusion is not wanted.conclusion or not allowed.issuperset(shown.hypotheses):
        raise Refused("the stored proof is of another statement")


@lru_cache(maxsize=2048)
def _text_of(theorem: Theorem) -> str:
    return dump_proof(theorem.proof, theorem.proof.lemmas())


@lru_cache(maxsize=2048)
def _replayed(goal: Goal, proof: str, lemmas: tuple[Theorem, ...]) -> Theorem:
    """A lemma of many statements is replayed once in each process."""
    return load_proof(goal, proof, lemmas)
