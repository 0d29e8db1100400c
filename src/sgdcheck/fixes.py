"""Suggest a small edit that makes a refuted or ill-formed statement true."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from sgdcheck.edits import edits
from sgdcheck.language.claims import Statement


@dataclass(frozen=True)
class Fix:
    description: str
    statement: Statement
    verdict: Literal["proved", "tested"]


def suggest(statement: Statement, seed: int = 0) -> Fix | None:
    from sgdcheck.numerics.enumeration import examine
    from sgdcheck.tactics.prover import prove

    sound = (edit for edit in edits(statement.conclusion, statement.assumptions) if not edit.proposition.fault)
    for edit in islice(sound, 10):
        edited = replace(statement, conclusion=edit.proposition)
        found = examine(edited, seed)
        if found.witness and found.instances and not found.counterexample:
            return Fix(edit.description, edited, "proved" if prove(edited).proved else "tested")
    return None
