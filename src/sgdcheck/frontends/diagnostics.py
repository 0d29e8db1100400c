"""Results in words, laid out like a compiler's messages. The terminal and pytest show the same lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from rich.cells import cell_len

from sgdcheck.engine.argument.questions import open_questions
from sgdcheck.engine.results import VERDICTS, ArgumentWarning, Page, Premise, Result, Run, Status

STYLES = {"proved": "green", "tested": "cyan", "refuted": "bold red", "ill-formed": "bold red", "unchecked": "yellow"}
LABEL_WIDTH = 16
CONTEXT = 60
"""How many characters of a long source line are shown on each side of the caret."""

SHOWN_WITHOUT_DECLARATIONS = 3
LINES_LISTED = 6
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class StyledLine(NamedTuple):
    """Pieces of text, each with the name of its style."""

    spans: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, *pieces: str | tuple[str, str]) -> StyledLine:
        """A control character in a user's text becomes a space, so that it cannot steer the terminal."""
        styled = ((piece, "") if isinstance(piece, str) else piece for piece in pieces)
        return cls(tuple((CONTROL.sub(" ", text), style) for text, style in styled))

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.spans)


def plain(lines: Iterable[StyledLine]) -> str:
    return "\n".join(line.text for line in lines).strip("\n")


def explain(result: Result, verbose: bool = False) -> Iterator[StyledLine]:
    """All that a reader needs of one result, and then an empty line."""
    yield _heading(result)
    yield from _source(result)
    yield from _labelled(_details(result, verbose))
    yield StyledLine()


def _labelled(details: Iterable[tuple[str, Sequence[str]]]) -> Iterator[StyledLine]:
    for label, values in details:
        for number, value in enumerate(values):
            yield StyledLine.of("  ", (f"{'' if number else label:{LABEL_WIDTH}}", "dim"), value)


def _briefly(result: Result) -> Iterator[StyledLine]:
    """A link of a document with no fault of its own: why it has no proof, and its source line."""
    held = next(_evidence(result), "") if result.verdict == "tested" else ""
    rests = f"it rests on {', '.join(result.rests_on)}" if result.rests_on else ""
    yield StyledLine.of(*_heading(result).spans, f": {'; '.join(filter(None, (rests, held, result.reason)))}")
    yield from islice(_source(result), 1)


def _heading(result: Result) -> StyledLine:
    if result.conflict:
        verdict = ("conflict", "bold magenta")
    elif result.lapsed:
        verdict = (f"{result.verdict}, but recorded as an erratum", "bold red")
    elif result.erratum and result.is_false:
        verdict = (f"{result.verdict}, as recorded", "green")
    elif result.cited:
        verdict = ("cited", STYLES[result.verdict])
    else:
        verdict = (result.verdict + " (Monte Carlo alarm)" * result.alarm, STYLES[result.verdict])
    if result.in_document:
        return StyledLine.of((result.id, "bold"), ": ", verdict)
    return StyledLine.of((f"{result.file}:{result.line}", "bold"), ": ", verdict, f": {result.id}")


def _source(result: Result) -> Iterator[StyledLine]:
    """The source line, cut to the part around the caret."""
    if not result.source_line:
        return
    written = StyledLine.of(result.source_line).text
    at = (result.column or 1) - 1
    before = ("…" if at > CONTEXT else "") + written[max(at - CONTEXT, 0) : at]
    room = 2 * CONTEXT - len(before)
    after = written[at : at + room] + ("…" if len(written) > at + room else "")
    yield StyledLine.of((f"{result.line:6} | ", "dim"), before, after)
    if result.column:
        yield StyledLine.of((f"{'':6} | ", "dim"), " " * cell_len(before), ("^", STYLES[result.verdict]))


def _details(result: Result, verbose: bool) -> Iterator[tuple[str, Sequence[str]]]:
    yield "statement", [result.statement.text] if result.statement else []
    yield "reason", [result.reason] if result.reason else []
    yield "rests on", result.rests_on
    yield "remark", result.remarks if result.erratum else []
    if example := result.counterexample:
        yield "counterexample", list(_assignments(example.values))
        yield "left side", [example.lhs] if example.lhs else []
        yield "right side", [example.rhs] if example.rhs else []
        yield "", [example.note] if example.note else []
    if result.residual and result.verdict != "proved":
        yield "did not cancel", [result.residual.text]
    if result.statement and result.verdict != "ill-formed":
        # A missing assumption is the commonest cause of a refutation, so their absence is worth a line.
        none = ["nothing beyond the declarations"] if result.verdict == "refuted" else []
        origins = {premise.formula: _sourced(premise, result) for premise in result.reading}
        yield "assuming", [origins.get(assumption, assumption.text) for assumption in result.assumptions] or none
    yield "reading", _names(result, verbose or result.verdict == "ill-formed")
    yield "defined where", [condition.text for condition in result.conditions if condition not in result.needs]
    yield "proved if", [hypothesis.text for hypothesis in result.needs]
    yield "cites", result.cites
    yield "evidence", list(_evidence(result))
    yield "error", [error for error in result.errors if error not in (result.reason or "")]
    if fix := result.fix:
        yield "suggested fix", [f"{fix.description} ({fix.verdict})", fix.statement.text]
    yield "tried", ["  " * step.depth + step.text for step in result.trace]


def _sourced(premise: Premise, result: Result) -> str:
    return f"{premise.text}  ({premise.origin(result.file)})"


def _names(result: Result, with_shapes: bool) -> list[str]:
    """The definitions and the declarations that a result rests on."""
    named = (premise for premise in result.reading if premise.formula is None)
    return [_sourced(premise, result) for premise in named if with_shapes or premise.restricts]


def _uses(result: Result) -> Iterator[tuple[str, Sequence[str]]]:
    """Of a proved link in a document."""
    hypotheses = [_sourced(premise, result) for premise in result.reading if premise.formula]
    yield "uses", [*hypotheses, *(used for used in result.uses if isinstance(used, str))]
    yield "reading", _names(result, with_shapes=True)


def _assignments(values: Mapping[str, str]) -> Iterator[str]:
    """A long run of equal members of one family takes one line."""
    for (_, value), run in groupby(values, lambda name: (name.partition("_")[0], values[name])):
        names = list(run)
        if len(names) > 4 and all(name.partition("_")[2].strip("{}").isdigit() for name in names):
            yield f"{names[0]} = {names[1]} = … = {names[-1]} = {value}"
        else:
            yield from (f"{name} = {value}" for name in names)


def _evidence(result: Result) -> Iterator[str]:
    exact, sampled = result.enumeration, result.simulation
    if exact and exact.instances and not exact.counterexample:
        sizes = ", ".join(f"{name} = {value}" for name, value in exact.largest.items())
        yield f"held on {_counted(exact.instances, 'exact instance')}" + (f", up to {sizes}" if sizes else "")
    if sampled and sampled.status != "not applicable":
        within = f" within {sampled.margin:.1%}" if sampled.status == "consistent" and sampled.margin else ""
        note = f" ({sampled.note})" if sampled.note else ""
        yield f"Monte Carlo: {sampled.status}{within} after {_counted(sampled.samples, 'sample')}{note}"


def findings(run: Run, verbose: bool = False, shown: Collection[str] = ()) -> Iterator[StyledLine]:
    """Every result that is not as expected, but for the ids already `shown`.

    `verbose` adds the errata, and a line for each of the rest.
    """
    for page in run.pages:
        hidden = _repetitive(page) if not verbose else set()
        for result in page.results:
            if result.id in hidden or result.id in shown:
                continue
            if not verbose and (result.is_consequence or _is_only_undecided(result)):
                yield from _briefly(result)
            elif needs_attention(result) or (verbose and result.verdict != "proved"):
                yield from explain(result, verbose)
            elif verbose:
                yield StyledLine.of(*_heading(result).spans, f": {result.statement.text}" if result.statement else "")
                yield from (StyledLine.of("  ", (reservation, "dim")) for reservation in _reservations(result))
                yield from _labelled(_uses(result) if result.in_document else ())
            elif result.verdict == "proved" and not page.module and (reservations := _reservations(result)):
                yield StyledLine.of(*_heading(result).spans, f", {'; '.join(reservations)}")
        if of_the_argument := [*_resting(page), *map(_warning, page.all_warnings)]:
            yield from (*of_the_argument, StyledLine())
        if granted := _taken_for_granted(page) if verbose or not page.module else "":
            yield from (StyledLine.of((page.file, "bold"), ": ", ("note", "dim"), f": {granted}"), StyledLine())
        more = f"{len(hidden)} more are unchecked. " if hidden else ""
        for note in filter(None, (*page.notes, more + page.advice)):
            yield from (StyledLine.of((page.file, "bold"), ": ", ("note", "yellow"), f": {note}"), StyledLine())


def _resting(page: Page) -> Iterator[StyledLine]:
    """For each wrong line, the lines that rest on it."""
    for wrong in (result for result in page.results if result.is_false and not result.is_consequence):
        resting = [
            f"{result.id.removeprefix(wrong.file + ':')} ({result.verdict}{' all the same' * bool(result)})"
            for result in page.results
            if wrong.id in result.rests_on
        ]
        if resting:
            yield StyledLine.of((wrong.id, "bold"), ": ", ("note", "dim"), f": resting on this: {', '.join(resting)}")


def _warning(warning: ArgumentWarning) -> StyledLine:
    cell = "" if warning.cell is None else f"cell {warning.cell}:"
    place = f"{warning.file}:{cell}{warning.line}:{warning.column or 1}"
    return StyledLine.of((place, "bold"), ": ", ("warning", "bold yellow"), f": {warning.message} [{warning.code}]")


def _is_only_undecided(result: Result) -> bool:
    has_other_errors = any(error not in (result.reason or "") for error in result.errors)
    is_remarkable = result.conflict or result.alarm or result.erratum or result.trace or has_other_errors
    return result.in_document and result.verdict in ("tested", "unchecked") and not is_remarkable


def questions(run: Run) -> Iterator[StyledLine]:
    """What to tell the checker, for it to decide the most links."""
    asked = open_questions(run)
    if asked:
        yield StyledLine.of(("Answers to these would decide the most links.", "bold"), " Fill in any `...`.")
    for number, question in enumerate(asked, 1):
        first = question.links[0]
        lines = list(dict.fromkeys(link.line for link in question.links if link.file == first.file))
        listed = ", ".join(map(str, lines[:LINES_LISTED])) + ", …" * (len(lines) > LINES_LISTED)
        where = f"{first.file}, " + f"cell {first.cell}, " * (first.cell is not None) + "line" + "s" * (len(lines) > 1)
        yield StyledLine.of(
            f"  {number}. {question.problem} ({_counted(len(question.links), 'link')}: {where} {listed})"
        )
        yield StyledLine.of("     ", ("paste above the first: ", "dim"), (question.comment, "cyan"))
    if asked:
        yield StyledLine()


def _reservations(result: Result) -> list[str]:
    """What a proved statement rests on that its author did not write."""
    where = [f"only where {' and '.join(condition.text for condition in result.conditions)}"]
    restated = [f"it only restates: {'; '.join(result.cites)}"]
    unstated = [premise.text for premise in result.reading if premise.is_convention and premise.restricts]
    taken = [f"taking by convention: {'; '.join(unstated)}"] if unstated else []
    return (where if result.conditions else []) + (restated if result.cited else []) + taken


def _taken_for_granted(page: Page) -> str:
    """The conventions that the proofs of a page share."""
    proved = [result for result in page.results if result.verdict == "proved"]
    granted = dict.fromkeys(fact.text for result in proved for fact in result.granted if fact not in result.assumptions)
    conventions = dict.fromkeys(convention for result in proved for convention in result.conventions)
    listed = "; ".join(filter(None, (", ".join(granted), *conventions)))
    return listed and f"The proofs take for granted: {listed}."


def _repetitive(page: Page) -> set[str]:
    """Without declarations nearly every formula is unread, for the one reason."""
    unread = [result.id for result in page.results if result.statement is None and page.advice]
    return set(unread[SHOWN_WITHOUT_DECLARATIONS:])


def needs_attention(result: Result) -> bool:
    if result.conflict or result.alarm or result.is_fault or result.errors or (result.trace and not result.erratum):
        return True
    as_its_author_expects = result.verdict == result.expect and not result.in_document
    return not (result.verdict == "proved" or result.erratum or as_its_author_expects)


def problem_lines(run: Run) -> Iterator[StyledLine]:
    for problem in run.problems:
        yield StyledLine.of(("error", "bold red"), f": {problem.message}")
        yield from (StyledLine.of("  ", (line, "dim")) for line in problem.details.splitlines())


def summary(run: Run) -> Iterator[StyledLine]:
    """A line for each file if there are several, and the outcome."""
    pages = [page for page in run.pages if page.results]
    if len(pages) > 1:
        names = [page.module.removeprefix("sgdcheck.derivations.") if page.module else page.file for page in pages]
        width = max(map(cell_len, names))
        for name, page in zip(names, pages, strict=True):
            yield StyledLine.of(
                _mark(page.results), " ", name, " " * (width - cell_len(name) + 2), *_tally(page.results)
            )
        yield StyledLine()
    if pages:
        total = f" {_counted(len(run.results), 'statement')} in {run.seconds:.1f} s: "
        yield StyledLine.of(_outcome(run), total, *_tally(run.results), *_left_out(run))


def _left_out(run: Run) -> Iterator[tuple[str, str]]:
    """What no result accounts for."""
    if run.warnings:
        yield f"; {_counted(len(run.warnings), 'warning')}", "yellow"
    if relations := sum(page.passed_over for page in run.pages):
        yield f"; {_counted(relations, 'more relation')} passed over", "yellow"
    if notes := sum(len(page.notes) for page in run.pages):
        yield f"; see {_counted(notes, 'note')} on what was not judged", "yellow"


def _mark(results: Sequence[Result]) -> tuple[str, str]:
    if any(result.is_fault or result.conflict for result in results):
        return "✗", "bold red"
    return ("?", "yellow") if any(map(needs_attention, results)) else ("✓", "green")


def _tally(results: Sequence[Result]) -> Iterator[str | tuple[str, str]]:
    errata = sum(result.erratum and result.is_false for result in results)
    counts = Counter(result.verdict for result in results if not (result.erratum and result.is_false))
    cited = sum(result.cited for result in results)
    counts["proved"] -= cited
    parts = [(f"{counts[verdict]} {verdict}", STYLES[verdict]) for verdict in VERDICTS if counts[verdict]]
    if cited:
        parts.insert(1 if counts["proved"] else 0, (f"{cited} cited", STYLES["proved"]))
    if errata:
        parts.append((f"{errata} {'erratum' if errata == 1 else 'errata'} false as recorded", "green"))
    for number, part in enumerate(parts):
        yield from (", ", part) if number else (part,)


def _outcome(run: Run) -> tuple[str, str]:
    if run.status == Status.CONFLICT:
        return "A numeric judge contradicts a proof: this is a bug in sgdcheck.", "bold magenta"
    if run.status == Status.BAD_INPUT:
        return "Some input could not be used." if run.problems else "Nothing could be checked.", "bold red"
    if faults := sum(result.is_fault and not result.is_consequence for result in run.results):
        return f"{_counted(faults, 'fault')} found.", "bold red"
    if run.warnings and run.options.strict_argument:
        return "The argument has a fault (--strict-argument).", "bold red"
    if run.status == Status.FAULT_FOUND:
        return "Not all is proved (--strict).", "bold red"
    if alarms := sum(result.alarm for result in run.results):
        return f"Nothing is refuted, but Monte Carlo raised {_counted(alarms, 'alarm')}.", "bold yellow"
    if run.warnings:
        return f"Nothing is refuted, but {' and '.join(['the argument has a fault', *_doubts(run)])}.", "bold yellow"
    if doubts := _doubts(run):
        return f"Nothing wrong was found, but {' and '.join(doubts)}.", "bold yellow"
    return "Nothing wrong was found.", "bold green"


def _doubts(run: Run) -> list[str]:
    """How much of the input has no proof, though no fault was found in it."""
    passed_over = sum(page.passed_over for page in run.pages)
    unchecked, tested = run.counts["unchecked"] + passed_over, run.counts["tested"]
    doubts = [f"{unchecked:,} of {len(run.results) + passed_over:,} went unchecked"] if unchecked else []
    return doubts + ([f"{tested:,} {'was' if tested == 1 else 'were'} only tested"] if tested else [])


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)
