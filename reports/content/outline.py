"""A run arranged for reading. The page and the notebooks both follow this outline."""

from __future__ import annotations

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count
from pathlib import PurePath

from sgdcheck.engine.results import VERDICTS, Page, Premise, PrintedFormula, Result, Run, Verdict

SIGNS: dict[Verdict, str] = {"proved": "✓", "tested": "≈", "refuted": "✗", "ill-formed": "⊘", "unchecked": "?"}
MEANINGS: dict[Verdict, str] = {
    "proved": "holds for every size, value and law that its assumptions allow",
    "tested": "held on every instance tried, but no proof was found",
    "refuted": "fails on an instance that meets every assumption",
    "ill-formed": "has no meaning as written",
    "unchecked": "could not be read or judged",
}

_IN_PRINT = {"<=": "≤", ">=": "≥", "mu": "μ"}  # the kernel names its theorems in ASCII

# The kinds of fault, gravest first: the heading of a list of them, and the label of one.
FAULTS = {
    "new": ("Wrong statements", "Wrong"),
    "conclusion": ("Errata that change a conclusion", "Erratum: changes a conclusion"),
    "misstatement": ("Errata that misstate a result", "Erratum: misstates a result"),
    "slip": ("Slips of the pen", "Erratum: slip of the pen"),
    "recorded": ("Recorded errata", "Erratum"),  # a document's do not say how grave they are
}


@dataclass(eq=False)
class ReportEntry:
    """A claim with the links of its chain, or one link of a document."""

    result: Result
    origin: str = ""  # the name of its note or file
    anchor: str = ""
    correction: ReportEntry | None = None
    cause: ReportEntry | None = None  # the erratum `a`, for an erratum `a.b`: one mistake can spoil several links
    lemmas: list[ReportEntry] = field(default_factory=list)
    users: list[ReportEntry] = field(default_factory=list)  # those that have it among their lemmas or faults
    faults_behind: list[ReportEntry] = field(default_factory=list)  # the earlier wrong lines that it follows from

    @property
    def links(self) -> tuple[Result, ...]:
        return self.result.links

    @property
    def results(self) -> tuple[Result, ...]:
        return (self.result, *self.links)

    @property
    def title(self) -> str:
        return self.result.title or (self.position.capitalize() if self.result.in_document else self.result.id)

    @property
    def position(self) -> str:
        parts = {"cell": self.result.cell, "line": self.result.line, "column": self.result.column}
        return ", ".join(f"{name} {number}" for name, number in parts.items() if number)

    @property
    def place(self) -> str:
        """Where its author says that it is printed, or else where it was found."""
        if self.result.in_document:
            return self.origin  # the title has the line
        return self.result.source or f"{self.origin}, {self.position}"

    @property
    def short_place(self) -> str:
        """Such as "minibatch, line 75", for a list that spans several notes."""
        return ", ".join(filter(None, (self.origin, self.result.source.rpartition(", ")[2])))

    @property
    def is_wrong(self) -> bool:
        """A chain can end in a true statement by way of a false link."""
        return any(result.is_false for result in self.results)

    @property
    def fault(self) -> str | None:
        """A key of `FAULTS`."""
        if self.cause:
            return self.cause.fault
        if not self.is_wrong:
            return None
        return (self.result.severity or "recorded") if self.result.erratum else "new"

    @property
    def label(self) -> str:
        return "The same mistake again" if self.cause else FAULTS[self.fault][1] if self.fault else ""

    @property
    def shown_verdicts(self) -> list[Verdict]:
        """The filters that show it: its own verdict, and that of any link that is not proved."""
        others = (link.verdict for link in self.links if link.verdict != "proved")
        return list(dict.fromkeys((self.result.verdict, *others)))

    @property
    def failures(self) -> tuple[Result, ...]:
        """The results that have something to explain. Where links fail, the fault is theirs."""
        false_links = tuple(link for link in self.links if link.is_false)
        if self.result.is_false and not false_links:
            return (self.result,)
        return false_links

    @property
    def doubts(self) -> list[Result]:
        """The results that are neither proved nor false. Where links are in doubt, the claim adds nothing."""
        links = [link for link in self.links if link.verdict in ("tested", "unchecked")]
        return links or [self.result] * (self.result.verdict in ("tested", "unchecked"))

    @property
    def changed_setting(self) -> list[PrintedFormula]:
        """What the correction defines or assumes, and the erratum does not. The mistake may be in a definition."""
        if self.correction is None:
            return []
        old, new = self.result, self.correction.result
        lines = (*filter(_is_definition, new.declarations), *new.assumptions)
        return [line for line in lines if line not in (*old.declarations, *old.assumptions)]

    @property
    def cites(self) -> list[str]:
        names = (name for result in self.results for name in result.cites)
        return [re.sub(r"<=|>=|\bmu\b", lambda sign: _IN_PRINT[sign[0]], name) for name in dict.fromkeys(names)]

    @property
    def resting_on_it(self) -> list[ReportEntry]:
        """The entries that use it or follow from it, directly or by way of others."""
        reached = dict.fromkeys(self.users)
        waiting = list(reached)
        while waiting:
            new = [user for user in waiting.pop().users if user not in reached]
            reached |= dict.fromkeys(new)
            waiting += new
        return list(reached)

    @property
    def proof_is_its_chain(self) -> bool:
        """Whether the readable proof is just the author's chain, which is shown already."""
        return [step.statement for step in self.result.steps] == [link.statement for link in self.links]

    @property
    def hypotheses(self) -> list[tuple[PrintedFormula, Premise | None]]:
        """Of a link in a document: those that its proof uses, or else all, each with where it came from."""
        result = self.result
        premises = {premise.formula: premise for premise in result.reading if premise.formula}
        listed = result.uses if result.verdict == "proved" else result.assumptions
        formulas = dict.fromkeys((*(each for each in listed if not isinstance(each, str)), *premises))
        return [(formula, premises.get(formula)) for formula in formulas]

    @property
    def declarations(self) -> list[PrintedFormula]:
        from_links = (line for link in self.links for line in link.declarations if _is_definition(line))
        return list(dict.fromkeys((*self.result.declarations, *from_links)))

    @property
    def alerts(self) -> list[str]:
        """What a reader must not miss, though it is no verdict."""
        alerts = []
        if any(result.conflict for result in self.results):
            alerts.append("A numeric judge contradicts the proof. This is a bug in sgdcheck: please report it.")
        if any(result.alarm for result in self.results):
            alerts.append("Monte Carlo contradicts this statement, but no exact counterexample was found.")
        if self.result.lapsed:
            alerts.append("This is recorded as an erratum, but it was not refuted.")
        return [*alerts, *dict.fromkeys(error for result in self.results for error in result.errors)]


def _is_definition(line: PrintedFormula) -> bool:
    """Of a name or a law. The other declarations are lists of symbols, which differ from link to link."""
    return ":=" in line.latex or r"\sim" in line.latex


@dataclass(frozen=True)
class Section:
    page: Page
    entries: list[ReportEntry]


def paragraphs(docstring: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", docstring) if part.strip()]


@dataclass(frozen=True)
class Note:
    """One of the bundled notes, or one checked file. Each gets a notebook."""

    name: str
    title: str
    introduction: str
    sections: list[Section]

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def entries(self) -> list[ReportEntry]:
        return [entry for section in self.sections for entry in section.entries]

    @property
    def finding(self) -> Finding:
        return Finding(self.entries)

    def has_heading(self, section: Section) -> bool:
        """A file that is a whole note has already given it its title and introduction."""
        return section.page.module is not None and section.page.title != self.title


@dataclass(frozen=True)
class Finding:
    """What the first screen says of some entries."""

    entries: Sequence[ReportEntry]

    @property
    def counts(self) -> dict[Verdict, int]:
        tally = Counter(result.verdict for entry in self.entries for result in entry.results)
        return {verdict: tally[verdict] for verdict in VERDICTS}

    @property
    def headlines(self) -> list[ReportEntry]:
        return [entry for entry in self.entries if entry.result.headline and not entry.result.erratum]

    @property
    def faults(self) -> dict[str, list[ReportEntry]]:
        """Each mistake once, under its heading."""
        mistakes = [entry for entry in self.entries if not entry.cause]
        groups = {kind: [entry for entry in mistakes if entry.fault == kind] for kind in FAULTS}
        return {kind: entries for kind, entries in groups.items() if entries}

    @property
    def wrong(self) -> list[ReportEntry]:
        """The mistakes, gravest first, each followed by the other lines that it spoils."""
        mistakes = (entry for entries in self.faults.values() for entry in entries)
        repeats = [entry for entry in self.entries if entry.cause]
        return [entry for first in mistakes for entry in (first, *(e for e in repeats if e.cause is first))]

    @property
    def alerts(self) -> list[ReportEntry]:
        """The entries that have a warning, conflicts first."""
        warned = (entry for entry in self.entries if entry.alerts)
        return sorted(warned, key=lambda entry: not any(result.conflict for result in entry.results))

    @property
    def summary(self) -> str:
        if not self.entries:
            return "Nothing was checked."
        return " ".join(filter(None, (self._on_results(), self._on_citations(), self._on_faults(), self._on_gaps())))

    @property
    def on_counting(self) -> str:
        """Why the counts of verdicts and of errata differ, where they do."""
        errata = [entry for entry in self.entries if entry.result.erratum and entry.is_wrong]
        mistakes = sum(entry.cause is None for entry in errata)
        failing = sum(result.is_false for entry in errata for result in entry.results)
        if failing <= mistakes:
            return ""
        return (
            f"These count statements: each claim, and each link of its chain. One mistake can spoil several, so "
            f"{'1 erratum accounts' if mistakes == 1 else f'{mistakes} errata account'} for {failing} that fail."
        )

    @property
    def _noun(self) -> str:
        return "statement" if any(entry.result.in_document for entry in self.entries) else "claim"

    def _on_results(self) -> str:
        main, noun = (self.headlines, "main result")
        if not main:
            main, noun = [entry for entry in self.entries if not entry.result.erratum], self._noun
        proved = sum(entry.result.verdict == "proved" for entry in main)
        if len(main) <= 1:
            return "".join(f"The {noun} is {entry.result.verdict}." for entry in main)
        if proved == len(main):
            return f"{'Both' if proved == 2 else f'All {proved}'} {noun}s are proved."
        return f"{proved} of {len(main)} {noun}s {_verb(proved)} proved."

    def _on_citations(self) -> str:
        cited = sum(result.cited for entry in self.entries for result in entry.results)
        restate = "restates the theorem that it cites" if cited == 1 else "restate the theorems that they cite"
        return f"{plural(cited, 'proved statement')} only {restate}." if cited else ""

    def _on_faults(self) -> str:
        new = self.faults.get("new", [])
        false = sum(entry.result.is_false for entry in new)
        sentences = [f"{plural(false, self._noun)} {_verb(false)} wrong."] if false else []
        if flawed := len(new) - false:
            sentences.append(f"{plural(flawed, 'claim')} {'has' if flawed == 1 else 'have'} a wrong link.")
        grave = len(self.faults.get("conclusion", ()))
        if errata := sum(map(len, self.faults.values())) - len(new):
            changing = f"{grave or 'none'} {'change' if grave > 1 else 'changes'} a conclusion"
            is_graded = all(entry.result.severity for entry in self.entries if entry.result.erratum)
            counted = "There is 1 erratum" if errata == 1 else f"There are {errata} errata"
            sentences.append(f"{counted}; {changing}." if is_graded else f"{counted}.")
        return " ".join(sentences)

    def _on_gaps(self) -> str:
        unchecked = self.counts["unchecked"]
        return f"{plural(unchecked, 'statement')} could not be checked." if unchecked else ""


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _verb(number: int) -> str:
    return "is" if number == 1 else "are"


def outline(run: Run) -> list[Note]:
    """A package of the bundled derivations is one note, and so is any other file."""
    by_source: dict[str, Note] = {}
    names: set[str] = set()
    short = short_names([*(page.file for page in run.pages), *(result.file for result in run.results)])
    for page in run.pages:
        package = ".".join(page.module.split(".")[:3]) if page.module else None  # sgdcheck.derivations.NAME
        source = package or page.file
        if source not in by_source:
            by_source[source] = _bundled_note(package, names) if package else _file_note(page, short, names)
        note = by_source[source]
        entries = [ReportEntry(claim, note.name if package else short[claim.file]) for claim in page.claims]
        note.sections.append(Section(page, entries))
    notes = list(by_source.values())
    _connect([entry for note in notes for entry in note.entries])
    return notes


def _bundled_note(package: str, names: set[str]) -> Note:
    title, _, introduction = (inspect.getdoc(import_module(package)) or package).partition("\n")
    return Note(_unused(package.rpartition(".")[2].replace("_", "-"), names), title, introduction, [])


def _file_note(page: Page, short: Mapping[str, str], names: set[str]) -> Note:
    title = short[page.file] if page.title == PurePath(page.file).name else page.title
    return Note(_unused(f"{PurePath(page.file).stem[:60]}-report", names), title, page.introduction, [])


def short_names(files: Iterable[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as it takes to tell it from the others."""
    paths = {file: PurePath(file).parts for file in files}
    endings = Counter(parts[-length:] for parts in set(paths.values()) for length in range(1, len(parts) + 1))

    def shortest(parts: tuple[str, ...]) -> tuple[str, ...]:
        return next((parts[-length:] for length in range(1, len(parts)) if endings[parts[-length:]] == 1), parts)

    return {file: PurePath(*shortest(parts)).as_posix() for file, parts in paths.items()}


def _unused(text: str, taken: set[str]) -> str:
    """A name that is safe in a path and a URL, and new even where case is ignored."""
    stem = re.sub(r"[^\w.-]+", "-", text).strip(".-") or "claim"
    names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _connect(entries: Sequence[ReportEntry]) -> None:
    """Give each entry its anchor, and the other entries that it refers to."""
    anchors: set[str] = set()
    owners = {result.id: entry for entry in entries for result in entry.results}
    for entry in entries:
        result = entry.result
        name = f"{entry.origin} {entry.position}" if result.in_document else result.id
        entry.anchor = _unused(name, anchors)
        cause = owners.get(result.id.rpartition(".")[0])
        if cause and all(part.result.erratum and part.is_wrong for part in (entry, cause)):
            entry.cause = cause.cause or cause
        entry.correction = owners.get(result.correction or "")
        used = (owners.get(name) for part in entry.results for name in part.lemmas)
        entry.lemmas = [lemma for lemma in dict.fromkeys(used) if lemma and lemma is not entry]
        entry.faults_behind = [owners[name] for name in result.rests_on if name in owners]
        for earlier in (*entry.lemmas, *entry.faults_behind):
            earlier.users.append(entry)
