"""Results as Markdown, for the cells of a report and for the output of `sgdcheck.check` in a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sgdcheck.engine.results import PrintedStep, Result
from sgdcheck.reports.content import wording
from sgdcheck.reports.content.outline import MEANINGS, SIGNS, ReportEntry
from sgdcheck.reports.markup import escaping
from sgdcheck.reports.markup.escaping import code, message, plain, prose
from sgdcheck.reports.markup.mathml import Printed


def blocks(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, [":--"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def inline(formula: Printed | None, *, large: bool = False) -> str:
    return escaping.inline(r"\displaystyle " * large + formula.latex, formula.text) if formula else ""


def display(formula: Printed | None) -> str:
    return escaping.display(formula.latex, formula.text) if formula else ""


def badge(result: Result) -> str:
    return f"**{SIGNS[result.verdict]}&nbsp;{'cited' if result.cited else result.verdict}**"


def _labelled(label: str, items: Iterable[str]) -> str:
    joined = "; ".join(items)
    return f"**{label}** {joined}." if joined else ""


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def result_markdown(result: Result) -> str:
    """A verdict with its evidence, as the output of a cell."""
    heading = f"{badge(result)}: {prose(result.title) or 'it ' + MEANINGS[result.verdict]}"
    return blocks(heading, body_markdown(ReportEntry(result)))


def body_markdown(entry: ReportEntry) -> str:
    """All that there is to say of an entry, after its heading."""
    result = entry.result
    return blocks(
        *(f"> **Warning.** {plain(alert)}" for alert in entry.alerts),
        escaping.fenced(quoted) if (quoted := wording.quoted(result)) else "",
        display(result.statement),
        _chain(entry.links),
        _labelled("Assuming", map(inline, result.assumptions)),
        _conditions(result),
        f"**Reason:** {prose(result.why)}" if result.why else "",
        *map(prose, result.remarks),
        *map(_failure, entry.failures),
        *map(_doubt, entry.doubts),
        "" if entry.proof_is_its_chain else _readable(result),
        _correction(entry.correction),
        _labelled("With", map(inline, entry.changed_setting)),
        _labelled("Uses", (code(lemma.result.id) for lemma in entry.lemmas)),
        _labelled("Cites", map(plain, entry.cites)),
        _evidence(result),
        _folded("Symbols", bullets(map(inline, entry.declarations))),
        _folded(_what_is_folded(result), blocks(*map(_proof, (*entry.links, result)))),
    )


def _what_is_folded(result: Result) -> str:
    alone = "The certificate: no readable steps were found, or none were asked for"
    return "Proof and certificate" if result.steps or not result.proof else alone


def _conditions(result: Result) -> str:
    """A counterexample meets them, so they add nothing to one."""
    return "" if result.is_false else _labelled("Defined if", map(inline, result.conditions))


def _chain(links: Sequence[Result]) -> str:
    rows = [
        (str(link.link), inline(wording.continued(link), large=True), prose(link.why), badge(link)) for link in links
    ]
    return table(("Link", "Step", "Reason", "Verdict"), rows) if rows else ""


def _failure(result: Result) -> str:
    which = f"Link {result.link}: " if result.link else ""
    if result.verdict == "ill-formed":
        explanation = blocks(f"**{which}Ill-formed:** {message(wording.why_false(result))}", display(result.subterm))
    else:
        explanation = counterexample_markdown(result, which) or message(result.reason or "")
    if fix := result.fix:
        suggestion = f"**Suggested fix** ({SIGNS[fix.verdict]} {fix.verdict}): {message(fix.description)}"
        return blocks(explanation, suggestion, display(fix.statement))
    return explanation


def counterexample_markdown(result: Result, which: str = "") -> str:
    """The instance, its outcomes, the subterms' values and the two sides, in the order that one would work."""
    if not (example := result.counterexample):
        return ""
    worked = example.table
    outcomes = (
        table(
            ("Probability", *map(inline, worked.probabilities[columns])),
            ((inline(row.term), *map(inline, row.values[columns])) for row in worked.random),
        )
        for columns in wording.outcome_columns(result)
    )
    return blocks(
        f"**{which}Counterexample.** {_spaced('Take', wording.instance(result))}",
        *outcomes,
        _spaced("Then", wording.intermediate(result)),
        *map(display, result.workings),
        " &emsp; ".join(f"**{name}:** {inline(value)}" for name, value in wording.both_sides(result).items()),
        message(example.note),
    )


def _spaced(opening: str, formulas: Sequence[Printed]) -> str:
    return f"{opening} {', &ensp;'.join(map(inline, formulas))}." if formulas else ""


def _doubt(result: Result) -> str:
    which = f"Link {result.link} is" if result.link else "It is"
    residual = blocks("This term did not cancel:", display(result.residual)) if result.residual else ""
    return blocks(f"**{which} {result.verdict}.** {message(result.reason or '')}", residual)


def _correction(entry: ReportEntry | None) -> str:
    if entry is None:
        return ""
    return blocks(f"**Correction** ({badge(entry.result)}): {prose(entry.title)}", display(entry.result.statement))


def _evidence(result: Result) -> str:
    return bullets(f"*{judge}:* {message(sentence)}" for judge, sentence in wording.evidence(result).items())


def _proof(result: Result) -> str:
    """The certificate. A link's readable proof is here too, since the chain above has given its reason."""
    certificate = "\n".join(_steps(result.proof))
    if result.link is None:
        return blocks("**The certificate of the claim**", certificate) if certificate else ""
    own = _readable(result) if result.steps else certificate
    details = blocks(own, _evidence(result), _conditions(result))
    return blocks(f"**Link {result.link}**", details) if details else ""


def _readable(result: Result) -> str:
    rows = []
    for number, step in enumerate(result.steps, 1):
        rows += [("", f"*{_words(step.heading)}*", "")] if step.heading else []
        rows.append((str(number), inline(step.continued or step.statement, large=True), _words(step.reason)))
    return table(("", "Proof", "Reason"), rows) if rows else ""


def _words(words: Sequence[str | Printed]) -> str:
    return "".join(plain(word) if isinstance(word, str) else inline(word) for word in words)


def _steps(steps: Sequence[PrintedStep]) -> Iterable[str]:
    depth = -1
    for step in steps:
        depth = min(step.depth, depth + 1)  # a list that skips a level would be read as code
        yield f"{'  ' * depth}- {plain(step.text)} {inline(step.formula)}".rstrip()
