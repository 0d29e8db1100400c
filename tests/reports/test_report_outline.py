"""The order of a report, its sentences, and the diagram of what a result rests on."""

from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Fix, Page, PrintedFormula, Result, Run
from sgdcheck.numerics.exact.evidence import Enumeration
from sgdcheck.numerics.montecarlo.judge import Simulation
from sgdcheck.reports.content import wording
from sgdcheck.reports.content.diagram import diagram_of
from sgdcheck.reports.content.outline import outline
from sgdcheck.reports.content.review import review
from sgdcheck.reports.notebook.cells import note_notebook


def note_of(*results):
    (note,) = outline(Run(pages=(Page(file="a.py", kind="module", title="A", results=results),)))
    return note


def test_the_diagram_puts_each_claim_above_what_it_uses():
    note = note_of(
        Result(id="base", verdict="proved", cites=("a classic",)),
        Result(id="unused", verdict="proved"),
        Result(id="middle", verdict="proved", lemmas=("base",), cites=("a classic",)),
        Result(id="small", verdict="proved", lemmas=("base",), headline=True),
        Result(id="final", verdict="proved", lemmas=("base", "middle"), headline=True),
    )
    diagram = diagram_of(note)
    assert [row if isinstance(row, str) else row.title for row in diagram.rows] == [
        "final",
        "middle",
        "base",
        "a classic",
    ]
    assert sorted(diagram.arcs) == [(0, 1), (0, 2), (1, 2), (2, 3)]
    assert any("attachments" in cell for cell in note_notebook(note, Run()).cells)


def test_a_false_link_in_a_true_claim_is_on_the_first_screen():
    link = Result(id="a#1", verdict="refuted", parent="a", link=1)
    finding = note_of(Result(id="a", verdict="proved", links=(link,)), link).finding
    assert finding.summary == "The claim is proved. 1 claim has a wrong link."
    assert [entry.failures for entry in finding.wrong] == [(link,)]


def test_a_conflict_and_a_lapsed_erratum_are_warnings():
    note = note_of(
        Result(id="a", verdict="refuted", conflict=True),
        Result(id="b", verdict="proved", expect="refuted", lapsed=True),
    )
    first, second = (entry.alerts[0] for entry in note.finding.alerts)
    assert "bug in sgdcheck" in first
    assert "was not refuted" in second


def test_the_evidence_has_its_figures():
    exact = Enumeration(instances=25, outcomes=1200, largest={"N": 8})
    sampled = Simulation("consistent", 40_000, ({"N": 10_000},), margin=0.013, error_rate=1e-6, method="betting")
    assert wording.evidence(Result(id="a", verdict="proved", enumeration=exact, simulation=sampled)) == {
        "Exact enumeration": "held on 25 instances (1,200 outcomes in all), with N up to 8.",
        "Monte Carlo": "consistent within 1.3% on 40,000 samples at (N = 10,000); error rate 1e-06 (betting).",
    }


def test_the_command_repeats_the_options():
    run = Run(paths=("my notes.md",), options=Options(seed=3, select="4", inline=True))
    assert wording.command(run) == "sgdcheck report 'my notes.md' -o out --seed 3 --effort quick -k 4 --inline"


def test_two_files_of_one_name_are_told_apart():
    files = ("/work/a/notes/main.tex", "/work/b/notes/main.tex", "/work/b/other.tex")
    pages = [
        Page(
            file=file,
            kind="document",
            title=file.rpartition("/")[2],
            results=(Result(id=file, file=file, verdict="proved"),),
        )
        for file in files
    ]
    run = Run(pages=tuple(pages), paths=files)
    names = ["a/notes/main.tex", "b/notes/main.tex", "other.tex"]
    assert [(note.title, note.entries[0].origin) for note in outline(run)] == list(zip(names, names, strict=True))
    assert " ".join(names) in wording.command(run)


def test_a_wrong_member_of_a_chain_is_one_point_of_the_review():
    a, b, c, sign = (PrintedFormula(name, name) for name in "abc=")

    def link(id, left, right, edit):
        long = PrintedFormula("x" * 80, "x" * 80)
        fix = Fix(edit, long, "proved")
        return Result(id=id, verdict="refuted", statement=long, sides=(left, sign, right), fix=fix)

    note = note_of(
        link("one", a, b, "write 2 for 3 on the right"),
        link("two", b, c, "write 2 for 3 on the left"),
        link("three", c, a, "write 4 for 5 on the left"),
    )
    assert review(note, "", lambda entry: entry.result.id, str).text.split("\n\n")[1:] == [
        "1. One: this does not hold. It is proved if we write 2 for 3 on the right. "
        "The next relation has the same fault.",
        "2. Three: this does not hold. It is proved if we write 4 for 5 on the left.",
    ]
