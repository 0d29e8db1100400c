"""A note's derivations in SymPy as code cells, with the numeric judges run beside them.

A bundled note may have a module `in_sympy`, whose `DERIVATIONS` give a function for each of some claims. The cells are
that module's own source: first all above those functions, and then their bodies, cut at each comment. A comment
becomes the text before its cell.
"""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from sgdcheck.engine.options import Effort
from sgdcheck.engine.results import Run
from sgdcheck.language.claims import Claim
from sgdcheck.language.terms import Relation
from sgdcheck.numerics.exact import display
from sgdcheck.numerics.exact.building.instances import instances_of
from sgdcheck.numerics.exact.errors import NoValue
from sgdcheck.numerics.exact.instance import Instance
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.numerics.exact.values import evaluate
from sgdcheck.numerics.montecarlo.judge import simulate
from sgdcheck.reports.content.outline import Note, paragraphs
from sgdcheck.reports.markup.escaping import plain, prose
from sgdcheck.reports.markup.markdown import blocks, inline, table
from sgdcheck.reports.output import ReportWarning

_COMMENT = re.compile(r"((?:^# .*\n)+)", re.MULTILINE)
_INSTANCES_TRIED = 12
_INSTANCES_SHOWN = 4


def worked_cells(note: Note, run: Run) -> list[Any]:
    """Executed, for those of the note's derivations whose claims are in the run."""
    homes = {entry.result.id: section.page.module for section in note.sections for entry in section.entries}
    first_home = next(iter(homes.values()), None)
    if not first_home or first_home.count(".") < 3:  # only sgdcheck.derivations.NOTE.MODULE is part of a package
        return []
    if not find_spec(name := f"{first_home.rpartition('.')[0]}.in_sympy"):
        return []
    module = import_module(name)
    claims = {claim: home for claim in module.DERIVATIONS if (home := homes.get(claim.id))}
    if not claims:
        return []
    cells = list(_opening_cells(module))
    for claim, home in claims.items():
        cells.append(new_markdown_cell(f"### {prose(claim.title)}"))
        cells += _step_cells(module.DERIVATIONS[claim])
        cells += _numeric_cells(claim, home, run)
    _execute(cells, note.notebook)
    return cells


def _opening_cells(module: Any) -> Iterator[Any]:
    title, *introduction = paragraphs(module.__doc__)
    yield new_markdown_cell(blocks(f"## {prose(title)}", *map(prose, introduction)))
    source = inspect.getsource(module)
    after_docstring = ast.parse(source).body[0].end_lineno
    first_derivation = min(derivation.__code__.co_firstlineno for derivation in module.DERIVATIONS.values())
    yield new_code_cell("\n".join(source.splitlines()[after_docstring : first_derivation - 1]).strip())


def _step_cells(derivation: Callable[[], None]) -> Iterator[Any]:
    _, body = inspect.getsource(derivation).split("\n", 1)
    for part in filter(str.strip, _COMMENT.split(textwrap.dedent(body))):
        if _COMMENT.fullmatch(part):
            yield new_markdown_cell(prose(" ".join(line.removeprefix("# ") for line in part.splitlines())))
        else:
            yield new_code_cell(part.strip())


def _numeric_cells(claim: Claim, home: str, run: Run) -> Iterator[Any]:
    name = next(name for name, value in vars(import_module(home)).items() if value is claim)
    arguments = f"claim, seed={run.seed}, effort={run.effort!r}"
    imports = f"from {home} import {name} as claim\nfrom {__name__} import enumeration, monte_carlo"
    yield new_markdown_cell(
        "The printed formula in numbers: on all outcomes of small instances, and on samples of large ones."
    )
    yield new_code_cell(f"{imports}\n\nenumeration({arguments})")
    yield new_code_cell(f"monte_carlo({arguments})")


def _execute(cells: list[Any], notebook: str) -> None:
    """In this process, which saves starting a kernel. A cell that fails shows its error, and the rest still run."""
    namespace: dict[str, Any] = {}
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        cell.execution_count = count
        try:
            value = _last_value(cell.source, namespace)
        except Exception as error:
            kind = type(error).__name__
            cell.outputs = [new_output("error", ename=kind, evalue=str(error), traceback=[f"{kind}: {error}"])]
            warnings.warn(f"a cell of {notebook} failed: {error}", ReportWarning, stacklevel=2)
        else:
            if value is not None:
                cell.outputs = [new_output("execute_result", _shown(value), execution_count=count)]


def _last_value(source: str, namespace: dict[str, Any]) -> Any:
    *statements, last = ast.parse(source).body
    if not isinstance(last, ast.Expr):
        exec(source, namespace)
        return None
    exec(compile(ast.Module(statements, []), "<cell>", "exec"), namespace)
    return eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)


def _shown(value: Any) -> dict[str, str]:
    return (
        {"text/markdown": value._repr_markdown_()}
        if isinstance(value, Findings)
        else {"text/latex": value._repr_latex_()}
    )


@dataclass(frozen=True)
class Findings:
    markdown: str

    def _repr_markdown_(self) -> str:
        return self.markdown


def enumeration(claim: Claim, seed: int, effort: Effort) -> Findings:
    """Run the exact judge on an equation, and show both sides on some small instances."""
    evidence = examine(claim.statement, seed, effort)
    if failure := evidence.counterexample:
        values = ", ".join(f"{name} = {value}" for name, value in failure.values.items())
        finding = f"it fails at {values}, where the sides are {failure.lhs} and {failure.rhs}"
    else:
        finding = (
            evidence.reason
            or f"the sides are equal on {evidence.instances:,} instances, with {evidence.outcomes:,} outcomes in all"
        )
    equation = claim.statement.conclusion
    assert isinstance(equation, Relation)
    rows = dict(_exact_rows(equation, instances_of(claim.statement, _INSTANCES_TRIED, seed)))
    shown = [(sizes, *sides) for sizes, sides in rows.items()][-_INSTANCES_SHOWN:]
    return Findings(
        blocks(f"**Exact enumeration:** {plain(finding)}.", table(("For example", "Left side", "Right side"), shown))
    )


def _exact_rows(equation: Relation, instances: list[Instance]) -> Iterator[tuple[str, list[str]]]:
    for instance in instances:
        try:
            sides = [inline(display.value(evaluate(side, instance))) for side in (equation.left, equation.right)]
        except NoValue:
            continue
        yield _sizes({symbol.name: value for symbol, value in instance.values.items() if symbol.is_integer}), sides


def monte_carlo(claim: Claim, seed: int, effort: Effort) -> Findings:
    """Sample a claim on large instances, and show the estimates of its two sides."""
    simulation = simulate(claim.statement, seed, effort)
    rows = [
        (_sizes(trial.sizes), f"{trial.samples:,}", f"{trial.left:.4g}", f"{trial.right:.4g}")
        for trial in simulation.trials
    ]
    margin = "" if simulation.margin is None else f"to within {simulation.margin:.1%} ({simulation.method})"
    finding = ", ".join(filter(None, (simulation.status, margin, simulation.note)))
    return Findings(
        blocks(f"**Monte Carlo:** {plain(finding)}.", table(("Sizes", "Samples", "Left side", "Right side"), rows))
    )


def _sizes(sizes: dict[str, Any]) -> str:
    return prose(", ".join(f"${name} = {value}$" for name, value in sizes.items()))
