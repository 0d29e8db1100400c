"""The output of `sgdcheck explain`: proofs and worked counterexamples, for the terminal or to paste into LaTeX."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sgdcheck.engine.results import PrintedFormula, ReadableStep, Result, as_text
from sgdcheck.frontends.diagnostics import StyledLine, explain
from sgdcheck.reports.content import wording

_ESCAPES = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "–": "--",
    "\n": " ",
    "\r": " ",
}


def in_text(result: Result) -> Iterator[StyledLine]:
    if result.verdict != "proved":
        *finding, gap = explain(result)
        yield from finding
        yield from (StyledLine.of("  ", working.text) for working in result.workings)
        yield gap
        return
    yield StyledLine.of((result.id, "bold"), ": ", ("proved", "green"), f": {result.title}" if result.title else "")
    for label, formulas in _givens(result):
        yield from (StyledLine.of("  ", (f"{label:10}", "dim"), formula.text) for formula in formulas)
    yield StyledLine()
    for number, step in enumerate(result.steps, 1):
        margin = "  " * (1 + step.depth)
        if step.heading:
            yield StyledLine.of("  " * step.depth, (as_text(step.heading), "bold"))
        yield StyledLine.of(margin, (f"{number:2}. ", "dim"), "  " * bool(step.continued), _shown(step).text)
        yield StyledLine.of(margin, " " * 10, (step.reason_text, "dim"))
    if not result.steps:
        yield StyledLine.of("  ", (wording.NO_CHAIN, "yellow"))
        for line in result.proof:
            yield StyledLine.of("  " * (2 + line.depth), line.text, f" {line.formula.text}" if line.formula else "")
    yield StyledLine()


def _givens(result: Result) -> Iterator[tuple[str, Sequence[PrintedFormula]]]:
    yield "statement", [result.statement] if result.statement else []
    yield "assuming", [used for used in result.uses if not isinstance(used, str)]
    yield "where", result.conditions


def _shown(step: ReadableStep) -> PrintedFormula:
    return step.continued or step.statement


def in_latex(result: Result) -> str:
    """A fragment that needs only amsmath and amssymb."""
    lines = [rf"\paragraph{{{_escaped(result.id)}: {result.verdict}.}}"]
    for label, formulas in _givens(result) if result.verdict == "proved" else [next(_givens(result))]:
        if label == "statement":
            lines += [rf"\[ {formula.latex} \]" for formula in formulas]
        elif formulas:
            lines.append(f"{label.capitalize()} {_listed(formulas)}.")
    if result.steps:
        lines += _steps_in_latex(result.steps)
    elif result.verdict == "proved":
        lines.append(wording.NO_CHAIN)
        lines += (rf"\par {_sentence((line.text, ' ', line.formula or ''))}" for line in result.proof)
    elif example := result.counterexample:
        lines.append(f"Take {_listed(wording.instance(result))}. Then" if example.values else "Here")
        lines += (rf"\[ {side.latex} \]" for side in result.workings or wording.both_sides(result).values())
    else:
        lines.append(_escaped(result.reason or ""))
    return "\n".join(lines) + "\n"


def _steps_in_latex(steps: Sequence[ReadableStep]) -> Iterator[str]:
    """A chain is one display. Each reason has a line of its own, since it may hold a long formula."""
    for number, step in enumerate(steps):
        if step.heading:
            yield _sentence(step.heading)
        if not step.continued:
            yield r"\begin{align*}"
        goes_on = number + 1 < len(steps) and steps[number + 1].continued
        yield rf"  & {_shown(step).latex} \\"
        yield rf"  & \qquad \text{{\small ({_sentence(step.reason)})}}" + (r" \\" if goes_on else "")
        if not goes_on:
            yield r"\end{align*}"


def _listed(formulas: Sequence[PrintedFormula]) -> str:
    return ", ".join(f"${formula.latex}$" for formula in formulas)


def _sentence(words: Sequence[str | PrintedFormula]) -> str:
    return "".join(_escaped(word) if isinstance(word, str) else f"${word.latex}$" for word in words)


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in text)
