"""What a referee can paste into a review: how much of a document was checked, and each thing that is wrong with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sgdcheck.engine.results import ArgumentWarning, PrintedFormula, Result
from sgdcheck.reports.content import wording
from sgdcheck.reports.content.outline import Note, ReportEntry, plural

Words: TypeAlias = Sequence[str | PrintedFormula]

LONGEST = 70
"""Characters. A longer formula is named by its place, and a longer counterexample is left to the report."""

_COUNTED = {
    "proved": ("is proved", "are proved"),
    "tested": ("held on every instance tried but has no proof", "held on every instance tried but have no proof"),
    "refuted": ("is false", "are false"),
    "ill-formed": ("has no meaning as written", "have no meaning as written"),
    "unchecked": ("could not be checked", "could not be checked"),
}


@dataclass(frozen=True)
class Point:
    anchor: str  # of its entry, if it has one
    place: str
    words: Words


@dataclass(frozen=True)
class Review:
    opening: str
    points: list[Point]

    @property
    def text(self) -> str:
        """With formulas between dollar signs, as reviewing sites take them."""
        points = (f"{n}. {point.place}: {_with_latex(point.words)}" for n, point in enumerate(self.points, 1))
        return "\n\n".join([self.opening, *points])


def _with_latex(words: Words) -> str:
    return "".join(part if isinstance(part, str) else f"${part.latex}$" for part in words)


def review(
    note: Note, selected: str, whereabouts: Callable[[ReportEntry], str], line_of: Callable[[ArgumentWarning], str]
) -> Review:
    """A line that only follows from a wrong one is named with that one, and is no point of its own."""
    points = []
    for run in _runs([entry for entry in note.entries if not entry.faults_behind]):
        if words := list(_said_of(run[0])):
            words += [" The next relation has the same fault."] * (len(run) > 1) + _on_later_lines(run)
            points.append(Point(run[0].anchor, _capitalised(whereabouts(run[0])), words))
    for entry in note.entries:
        place = _capitalised(whereabouts(entry)) if entry.result.warnings else ""
        points += [Point(entry.anchor, place, [_as_sentence(each.message)]) for each in entry.result.warnings]
    for warning in (each for section in note.sections for each in section.page.warnings):
        points.append(Point("", _capitalised(line_of(warning)), [_as_sentence(warning.message)]))
    return Review(_opening(note, selected), points)


def _capitalised(place: str) -> str:
    return place[0].upper() + place[1:]


def _as_sentence(message: str) -> str:
    return message.rstrip(".") + "."


def _opening(note: Note, selected: str) -> str:
    counts = [f"{count} {_COUNTED[verdict][count > 1]}" for verdict, count in note.finding.counts.items() if count]
    sentences = [f"The formulas of {note.title} were checked with sgdcheck, one relation at a time."]
    if selected:
        sentences.append(f"Only those at a place that contains “{selected}” were chosen.")
    if counts:
        sentences.append(f"Of {plural(len(note.entries), 'relation')}, {wording.listed(counts)}.")
    if others := sum(section.page.passed_over for section in note.sections):
        sentences.append(
            f"Another {others}, in inline formulas or side remarks, {'was' if others == 1 else 'were'} not judged."
        )
    if any(section.page.source and section.page.source.notes for section in note.sections):
        sentences.append("Some of the source was not read as mathematics.")
    return " ".join([*sentences, "Each verdict is for the statement as it was understood, with its hypotheses."])


def _runs(entries: Sequence[ReportEntry]) -> list[list[ReportEntry]]:
    """Each entry alone, but for the two links on either side of a wrong member of a chain."""
    runs: list[list[ReportEntry]] = []
    for entry in entries:
        if runs and len(runs[-1]) == 1 and _share_a_fault(runs[-1][0].result, entry.result):
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return runs


def _share_a_fault(first: Result, second: Result) -> bool:
    if not (first.sides and second.sides and first.sides[2] == second.sides[0]):
        return False
    if first.fix and second.fix:
        return first.fix.description.replace("on the right", "on the left") == second.fix.description
    return first.subterm is not None and first.subterm == second.subterm


def _said_of(entry: ReportEntry) -> Iterator[str | PrintedFormula]:
    result = entry.result
    if not (result.is_false or result.needs):
        return
    yield result.statement if result.statement and _is_short(result.statement) else "this"
    if result.verdict == "refuted":
        yield " does not hold."
    elif result.verdict == "ill-formed":
        yield from (" has no meaning", *((", because of ", result.subterm) if result.subterm else ()), ": ")
        yield _as_sentence(wording.why_false(result))
    else:
        yield " was not proved from the hypotheses that were found for it."
    yield from _counterexample(result)
    if result.needs:
        yield from (" It is proved if also ", *_joined(result.needs, " and "), ".")
    if fix := result.fix:
        yield " It is proved" if fix.verdict == "proved" else " It passes every test"
        yield from (" as ", fix.statement, ".") if _is_short(fix.statement) else (f" if we {fix.description}.",)


def _is_short(*formulas: PrintedFormula) -> bool:
    return sum(len(formula.text) for formula in formulas) <= LONGEST


def _on_later_lines(wrong: Sequence[ReportEntry]) -> list[str]:
    later = (each for entry in wrong if entry.result.is_false for each in entry.resting_on_it)
    lines = list(dict.fromkeys(str(each.result.line) for each in later))
    return [f" Lines {wording.listed(lines)} rest on it."] if lines[1:] else [f" Line {n} rests on it." for n in lines]


def _counterexample(result: Result) -> Iterator[str | PrintedFormula]:
    values, sides = wording.instance(result), list(wording.both_sides(result).values())
    if values and result.sides and len(sides) == 2 and _is_short(*values, *sides):
        yield from (" With ", *_joined(values, ", "))
        yield from (", the left side is ", sides[0], " and the right side is ", sides[1], ".")
    elif result.counterexample:
        yield " There is an exact counterexample."


def _joined(formulas: Sequence[PrintedFormula], between: str) -> Words:
    return [part for formula in formulas for part in (between, formula)][1:]
