"""The sentences on evidence and reproduction that the page and the notebooks share."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from decimal import Context, Decimal
from pathlib import PurePath

from sgdcheck.engine.results import PrintedFormula, Result, Run
from sgdcheck.reports.content.outline import plural, short_names

QUOTED = 240  # characters
NO_CHAIN = "No chain of readable steps was found. This is the certificate that the kernel accepted."


def evidence(result: Result) -> dict[str, str]:
    """What each numeric judge did, by its name."""
    sentences = {"Exact enumeration": _enumerated(result), "Monte Carlo": _sampled(result)}
    return {judge: sentence for judge, sentence in sentences.items() if sentence}


def _enumerated(result: Result) -> str:
    exact = result.enumeration
    if exact is None or exact.counterexample:
        return ""
    if not exact.instances:
        return _sentence("no instance" if exact.applies else "not applicable", exact.reason)
    outcomes = f" ({plural(exact.outcomes, 'outcome')} in all)" if exact.outcomes > exact.instances else ""
    largest = (
        ", with " + listed([f"{name} up to {size:,}" for name, size in exact.largest.items()]) if exact.largest else ""
    )
    return f"held on {plural(exact.instances, 'instance')}{outcomes}{largest}."


def _sampled(result: Result) -> str:
    sampled = result.simulation
    if sampled is None:
        return ""
    if not sampled.samples:
        return _sentence(sampled.status, sampled.note)
    finding: str = sampled.status
    if sampled.margin and sampled.status == "consistent":
        finding += f" within {_percent(sampled.margin)}" if sampled.margin > 1e-9 else " to rounding error"
    finding += f" on {plural(sampled.samples, 'sample')}"
    if sizes := " and ".join(dict.fromkeys(f"({_sizes(instance)})" for instance in sampled.sizes if instance)):
        finding += f" at {sizes}"
    if sampled.error_rate is not None:
        finding += f"; error rate {sampled.error_rate:.2g}" + f" ({sampled.method})" * bool(sampled.method)
    return _sentence(finding, sampled.note)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _sentence(finding: str, explanation: str | None) -> str:
    return f"{finding}: {explanation.rstrip('.')}." if explanation else f"{finding}."


def _sizes(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name} = {size:,}" for name, size in sizes.items())


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{100 * max(share, 1e-6):.2g}%"


def _equation(left: str, right: str, left_text: str, right_text: str) -> PrintedFormula:
    if left_text == "outcome":  # its value is a list of equations
        return PrintedFormula(rf"\text{{on the outcome }} {right}", f"on the outcome {right_text}")
    left, left_text = left.removeprefix(r"\text{law of }"), left_text.removeprefix("law of ")
    return PrintedFormula(f"{left} = {right}", f"{left_text} = {right_text}")


def instance(result: Result) -> list[PrintedFormula]:
    """The values that a counterexample gives to the author's symbols."""
    if not (example := result.counterexample):
        return []
    typeset = example.latex_values if len(example.latex_values) == len(example.values) else example.values
    pairs = zip(typeset.items(), example.values.items(), strict=True)
    return [_equation(*as_latex, *as_text) for as_latex, as_text in pairs]


def intermediate(result: Result) -> list[PrintedFormula]:
    """The values of the subterms that are not random."""
    rows = result.counterexample.table.fixed if result.counterexample else ()
    return [_equation(row.term.latex, row.values[0].latex, row.term.text, row.values[0].text) for row in rows]


def outcome_columns(result: Result) -> list[slice]:
    """The outcomes of a counterexample, in as many tables as it takes to fit a sheet of paper."""
    if not (example := result.counterexample):
        return []
    widest = max((len(cell.text) for row in example.table.random for cell in row.values), default=0)
    width = 9 if widest <= 8 else 4
    return [slice(start, start + width) for start in range(0, len(example.table.probabilities), width)]


def why_false(result: Result) -> str:
    """The reason, less the subterm that is shown above it and the line of Python that built it."""
    reason = result.reason or ""
    if result.subterm:
        reason = re.sub(r" \(at .*:\d+\)$", "", reason.removeprefix(f"{result.subterm.text}: "))
    return reason


def quoted(result: Result) -> str:
    """The part of a document's line around a relation that is wrong or could not be read."""
    if not result.in_document or not (result.is_false or result.statement is None):
        return ""
    line = result.source_line
    start = max(0, (result.column or 1) - QUOTED // 2) if len(line) > QUOTED else 0
    return "… " * (start > 0) + line[start : start + QUOTED].strip() + " …" * (start + QUOTED < len(line))


def both_sides(result: Result) -> dict[str, PrintedFormula]:
    """The values of the two sides in a counterexample."""
    if not (example := result.counterexample):
        return {}
    sides = {
        "Left side": PrintedFormula(example.latex_lhs or example.lhs, example.lhs),
        "Right side": PrintedFormula(example.latex_rhs or example.rhs, example.rhs),
    }
    return {name: _with_decimal(value) for name, value in sides.items() if value.text}


def _with_decimal(value: PrintedFormula) -> PrintedFormula:
    """Nobody can tell at a glance that 53/256 is more than 171/856."""
    if not re.fullmatch(r"-?\d{1,100}/\d{2,100}", value.text):
        return value
    decimal = Context(prec=4).divide(*map(Decimal, value.text.split("/")))
    return PrintedFormula(rf"{value.latex} \approx {decimal:f}", f"{value.text} ≈ {decimal:f}")


def continued(link: Result) -> PrintedFormula | None:
    """A link as it stands in a chain: without its left side, unless it is the first."""
    if link.link == 1 or link.sides is None:
        return link.statement
    _, sign, right = link.sides
    return PrintedFormula(f"{{}} {sign.latex} {right.latex}", f"{sign.text} {right.text}")


def command(run: Run) -> str:
    """The command that writes this report again."""
    short = short_names(run.paths)
    paths = (short[path] if PurePath(path).is_absolute() else path for path in run.paths)
    words = ["sgdcheck", "report", *paths, "-o", "out"]
    for name, value in ({"seed": run.seed, "effort": run.effort} | run.options.changed()).items():
        if name == "narrate":  # a report always does
            continue
        flag = "-k" if name == "select" else f"--{name}"
        words += [flag] if value is True else [flag, _portable(str(value))]
    return shlex.join(words)


def _portable(file: str) -> str:
    """A page is sent to other people, who have no use for the sender's folders."""
    return PurePath(file).name if PurePath(file).is_absolute() else file


def versions(run: Run) -> str:
    return ", ".join(f"{name} {version}" for name, version in run.versions.items())
