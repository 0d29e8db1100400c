"""Statements and paths as a result shows them."""

from __future__ import annotations

from pathlib import Path

from sgdcheck.engine.results import PrintedFormula, Printout
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import free_index_facts, stated_facts
from sgdcheck.language.model import Draw, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.operators import Expectation, Gradient
from sgdcheck.language.printing import describe, latex, text
from sgdcheck.language.terms import Relation
from sgdcheck.language.traversal import find, walk
from sgdcheck.language.unequal_laws import is_stand_in

SIGNS = {"!=": PrintedFormula(r"\ne", "≠"), "<=": PrintedFormula(r"\le", "≤"), ">=": PrintedFormula(r"\ge", "≥")}
PSD_SIGNS = {
    "<=": PrintedFormula(r"\preceq", "⪯"),
    ">=": PrintedFormula(r"\succeq", "⪰"),
    "<": PrintedFormula(r"\prec", "≺"),
    ">": PrintedFormula(r"\succ", "≻"),
}


def short_path(file: str | Path) -> str:
    """A path from the current folder, if it lies under it."""
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def formula(node: Node) -> PrintedFormula:
    return PrintedFormula(latex(node), text(node))


def printout(statement: Statement) -> Printout:
    return Printout(
        statement=formula(statement.conclusion),
        sides=sides_of(statement.conclusion),
        declarations=tuple(PrintedFormula(*line) for line in describe(*statement.parts)),
        assumptions=tuple(map(formula, statement.assumptions)),
        granted=tuple(map(formula, (*stated_facts(*statement.parts), *free_index_facts(*statement.parts)))),
        conventions=_conventions(statement),
    )


def sides_of(conclusion: Node) -> tuple[PrintedFormula, PrintedFormula, PrintedFormula] | None:
    if not isinstance(conclusion, Relation):
        return None
    return formula(conclusion.left), printed_sign(conclusion), formula(conclusion.right)


def printed_sign(relation: Relation) -> PrintedFormula:
    signs = SIGNS | PSD_SIGNS if relation.left.shape.is_square else SIGNS
    return signs.get(relation.operator, PrintedFormula(relation.operator, relation.operator))


def _conventions(statement: Statement) -> tuple[str, ...]:
    """What its meaning takes for granted, beyond any hypothesis that can be written as a formula."""
    parts = statement.parts
    sources = find(Source, *parts)
    listed = [_of_family(source) for source in sources if source.ranges and not source.oracle]
    if len(sources) > 1:
        has_oracle = any(source.oracle for source in sources)
        listed.append("different draws are independent" + (", given the past" if has_oracle else ""))
    if sources and any(isinstance(node, Expectation) for node in walk(*parts)):
        listed.append("moments exist")
    if find(Gradient, *parts):
        listed.append("unknown functions are differentiable")
    return tuple(dict.fromkeys(listed))


def _of_family(source: Source) -> str:
    names = ", ".join(str(Draw(source, which, source.binds)) for which in range(len(source.slots)))
    members = f"({names})" if len(source.slots) > 1 else names
    is_identical = source.is_identically_distributed and not is_stand_in(source)
    return f"the {members} are independent" + (" and identically distributed" if is_identical else "")
