"""What a check finds, as plain data. The terminal, JSON, pytest and the reports all read these."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from sgdcheck.engine.options import Effort, Options
from sgdcheck.engine.views import VIEWS
from sgdcheck.numerics.exact.evidence import Counterexample, Enumeration
from sgdcheck.numerics.montecarlo.evidence import Simulation

if TYPE_CHECKING:
    from sgdcheck.documents.argued import Argument
    from sgdcheck.documents.document import Fact, Gap
    from sgdcheck.documents.sources import Source
    from sgdcheck.language.claims import Severity

Verdict: TypeAlias = Literal["proved", "tested", "refuted", "ill-formed", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Status(IntEnum):
    """The exit status of the command."""

    OK = 0
    FAULT_FOUND = 1
    BAD_INPUT = 2
    CONFLICT = 3


@dataclass(frozen=True)
class PrintedFormula:
    """A term or a statement, printed both ways. The LaTeX has no delimiters."""

    latex: str
    text: str


@dataclass(frozen=True)
class PrintedStep:
    """A line of a certificate or of a trace. `depth` is how far it is indented."""

    depth: int
    text: str
    formula: PrintedFormula | None = None


@dataclass(frozen=True)
class ReadableStep:
    """A line of a proof as a lecturer would write it. The kernel has checked its statement."""

    statement: PrintedFormula  # whole, with both its sides
    reason: tuple[str | PrintedFormula, ...]  # plain words and formulas, to be joined with nothing between them
    continued: PrintedFormula | None = None  # if it goes on from the line above: its sign and right side alone
    depth: int = 0  # how far it is indented, as in a case or the step of an induction
    heading: tuple[str | PrintedFormula, ...] = ()  # what stands above it, such as "Case ", N = 1, "."

    @property
    def reason_text(self) -> str:
        return as_text(self.reason)


def as_text(words: tuple[str | PrintedFormula, ...]) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in words)


@dataclass(frozen=True)
class Fix:
    """A small edit of a wrong statement, and the verdict on what it gives."""

    description: str
    statement: PrintedFormula
    verdict: Verdict
    sides: tuple[PrintedFormula, PrintedFormula, PrintedFormula] | None = None  # as in a `Printout`


@dataclass(frozen=True)
class Premise:
    """A hypothesis, a definition or a declaration that a verdict on a document rests on.

    `fact` has its place, its line of declarations, and its basis: written, stated or a convention.
    """

    fact: Fact
    formula: PrintedFormula | None = None  # of a hypothesis, as it was understood
    in_force: bool = True  # if not, a counterexample meets it only in case the author has it in mind

    @property
    def text(self) -> str:
        return self.formula.text if self.formula else self.fact.text

    @property
    def is_convention(self) -> bool:
        return self.fact.basis == "convention"

    @property
    def restricts(self) -> bool:
        """Whether it says more than the shape of a name."""
        return bool(self.formula) or not self.fact.text.startswith("let ") or "symmetric(" in self.fact.text

    def origin(self, file: str) -> str:
        """In words, for a reader of `file`: "line 8", "declared in defs.tex, line 3" or "convention"."""
        place = self.fact.place
        parts = [place.file] * (place.file != file) + [f"cell {place.cell}"] * (place.cell is not None)
        where = "declared in " * (self.fact.basis == "written") + ", ".join([*parts, f"line {place.line}"])
        return ("convention" if self.is_convention else where) + "; not assumed here" * (not self.in_force)


@dataclass(frozen=True)
class ArgumentWarning:
    """A fault of an argument that is no verdict. docs/reference/warnings.md lists the codes."""

    code: str
    message: str
    file: str
    line: int
    column: int | None = None
    cell: int | None = None


@dataclass(frozen=True, kw_only=True)
class Question:
    """What is asked, apart from the statement itself: where it stands, and what its author says of it."""

    id: str

    # Lines, columns and cells count from 1.
    file: str = ""
    line: int = 0
    column: int | None = None
    cell: int | None = None
    source_line: str = ""
    in_document: bool = False

    title: str = ""
    source: str = ""
    why: str = ""
    remarks: tuple[str, ...] = ()
    headline: bool = False
    expect: Literal["proved", "tested", "refuted"] = "proved"
    severity: Severity | None = None
    correction: str | None = None  # the id of the claim that corrects an erratum
    parent: str | None = None  # for a link `id#n`, the id of its claim
    link: int | None = None  # and its n

    @property
    def erratum(self) -> bool:
        """Whether it is a recorded erratum, or a link of one."""
        return self.expect == "refuted"


@dataclass(frozen=True, kw_only=True)
class Printout:
    """The statement as it was understood, in print."""

    statement: PrintedFormula | None = None  # None if it could not be read
    sides: tuple[PrintedFormula, PrintedFormula, PrintedFormula] | None = None  # of a relation: left, sign, right
    declarations: tuple[PrintedFormula, ...] = ()
    assumptions: tuple[PrintedFormula, ...] = ()
    granted: tuple[PrintedFormula, ...] = ()  # hypotheses that the declarations and the free indices bring
    conventions: tuple[str, ...] = ()  # what else is taken for granted, such as that moments exist


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the judges found. One that was not asked leaves None."""

    conditions: tuple[PrintedFormula, ...] = ()  # under which the statement is defined; the judges look only there
    proof: tuple[PrintedStep, ...] = ()  # the certificate, as the kernel was given it
    steps: tuple[ReadableStep, ...] = ()  # the readable proof, if `narrate` asked for one and one was found
    cites: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    uses: tuple[PrintedFormula | str, ...] = ()  # the assumptions that the proof needs, and then the ids of its lemmas
    residual: PrintedFormula | None = None  # the term that did not cancel
    trace: tuple[PrintedStep, ...] = ()  # what a failed search tried, if that was asked for
    enumeration: Enumeration | None = None
    simulation: Simulation | None = None

    @property
    def counterexample(self) -> Counterexample | None:
        return self.enumeration.counterexample if self.enumeration else None

    @property
    def workings(self) -> tuple[PrintedFormula, ...]:
        """Each side on the counterexample, as `term = numbers put in = value`."""
        sides = self.counterexample.workings if self.counterexample else ()
        return tuple(PrintedFormula(side.latex, side.text) for side in sides)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What the evidence comes to."""

    verdict: Verdict
    reason: str | None = None  # why the verdict is not `proved`, and what to do
    needs: tuple[PrintedFormula, ...] = ()  # hypotheses that the text does not state, and under which it is proved
    rests_on: tuple[str, ...] = ()  # the ids of the wrong lines that it follows from, or is argued from
    subterm: PrintedFormula | None = None  # the part that is ill-formed
    cited: bool = False  # it is proved, but only restates the theorem that it cites
    conflict: bool = False  # a numeric judge contradicts the kernel's proof: a bug in the checker
    alarm: bool = False  # Monte Carlo contradicts a statement that is neither proved nor refuted

    @property
    def is_false(self) -> bool:
        return self.verdict in ("refuted", "ill-formed")


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Question, Printout, Evidence, Decision):
    """The verdict on one statement: a claim, a link of its chain, or a link in a document.

    Its four parts are made apart, and are joined here so that a user can write `result.line` and `result.verdict`.
    """

    fix: Fix | None = None
    errors: tuple[str, ...] = ()  # judges that crashed or ran out of time
    seconds: float = field(default=0.0, compare=False)

    # In a document.
    reading: tuple[Premise, ...] = ()  # the hypotheses that its proof uses, or that its instances meet; then its names
    gaps: tuple[Gap, ...] = ()  # what keeps it unchecked, each with a line of declarations that would say it
    warnings: tuple[ArgumentWarning, ...] = ()
    is_consequence: bool = False  # it is false, but follows from an earlier fault, and so is no finding of its own

    # These two take the results of a whole claim to tell.
    links: tuple[Result, ...] = ()  # for a claim of several links, their results
    lapsed: bool = False  # a recorded erratum of which no part is false any more

    @classmethod
    def of(cls, question: Question, printout: Printout, evidence: Evidence, decision: Decision, **rest: Any) -> Result:
        return cls(**vars(question), **vars(printout), **vars(evidence), **vars(decision), **rest)

    @property
    def is_fault(self) -> bool:
        """Whether it makes the command exit with 1."""
        return self.lapsed or (self.is_false and not self.erratum)

    def __repr__(self) -> str:
        return VIEWS["result"](self)

    def _repr_markdown_(self) -> str:
        return VIEWS["result in Markdown"](self)

    def __bool__(self) -> bool:
        """So that `assert check(...)` can fail: true only if it is proved, and every link too."""
        return self.verdict == "proved" and all(self.links)


@dataclass(frozen=True)
class InputProblem:
    """Input that could not be used: a failed import, an unreadable file, a mistake in a declaration."""

    file: str
    message: str  # whole: it names the file
    line: int | None = None
    details: str = ""  # such as a traceback


@dataclass(frozen=True)
class Chapter:
    """A package of the bundled derivations, or a module that is in none, with its docstring."""

    name: str
    title: str
    introduction: str = ""


@dataclass(frozen=True, kw_only=True)
class Page:
    """The results of one module or document, in its order. A claim comes before its links."""

    file: str
    kind: Literal["module", "document"]
    title: str  # the first line of a module's docstring, or else the file's name
    introduction: str = ""  # the rest of the docstring
    module: str | None = None  # for a bundled derivation, the name to import it by
    chapter: Chapter | None = None  # and what it is a section of
    results: tuple[Result, ...] = ()
    advice: str = ""  # what to do next, as for a document with no declarations
    notes: tuple[str, ...] = ()  # what was passed over, such as an input that could not be read
    context: tuple[Fact, ...] = ()  # what a document declares, defines and assumes
    warnings: tuple[ArgumentWarning, ...] = ()  # those that are about no one link
    passed_over: int = 0  # how many relations got no result, such as inline ones
    argument: Argument | None = field(default=None, compare=False, repr=False)
    source: Source | None = field(default=None, compare=False, repr=False)  # a document, as it was when it was read

    @property
    def claims(self) -> tuple[Result, ...]:
        """The results that are not links of a claim."""
        return tuple(result for result in self.results if result.parent is None)

    @property
    def all_warnings(self) -> tuple[ArgumentWarning, ...]:
        return (*(warning for result in self.results for warning in result.warnings), *self.warnings)

    def links_of(self, claim: Result) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.parent == claim.id)


@dataclass(frozen=True, kw_only=True, repr=False)
class Run:
    """One whole check."""

    pages: tuple[Page, ...] = ()
    problems: tuple[InputProblem, ...] = ()
    paths: tuple[str, ...] = ()  # as they were given; none for the bundled derivations
    options: Options = Options()
    versions: dict[str, str] = field(default_factory=dict)  # of sgdcheck, Python and the libraries that judge
    seconds: float = field(default=0.0, compare=False)

    @property
    def seed(self) -> int:
        return self.options.seed

    @property
    def effort(self) -> Effort:
        return self.options.effort

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for page in self.pages for result in page.results)

    @property
    def warnings(self) -> tuple[ArgumentWarning, ...]:
        return tuple(warning for page in self.pages for warning in page.all_warnings)

    @property
    def counts(self) -> dict[Verdict, int]:
        tally = Counter(result.verdict for result in self.results)
        return {verdict: tally[verdict] for verdict in VERDICTS}

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.results}[id]

    @property
    def status(self) -> Status:
        results = self.results
        if any(result.conflict for result in results):
            return Status.CONFLICT
        if self.problems or all(result.verdict == "unchecked" for result in results):
            return Status.BAD_INPUT
        unproved = any(result.verdict != "proved" and not result.erratum for result in results)
        if any(result.is_fault for result in results) or (self.options.strict and unproved):
            return Status.FAULT_FOUND
        return Status.FAULT_FOUND if self.options.strict_argument and self.warnings else Status.OK

    def __repr__(self) -> str:
        return VIEWS["run"](self)
