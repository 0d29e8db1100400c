"""One line for each finding, and findings before long searches."""

from sgdcheck import run
from sgdcheck.engine.results import InputProblem, Run
from sgdcheck.frontends.remarks import Remark, concise, general_remarks, github
from sgdcheck.prover import prove

PAGE = r"""
    <!-- sgdcheck
    let a, b: real
    -->
    $$ a^2 + b^2 \ge 2ab $$
    $$ (a + b)^2 = a^2 + b^2 $$
    $$ a \oplus b = b $$
"""


def test_concise_gives_one_line_to_each_finding_and_the_summary_to_standard_error(write, command):
    checked = command("check", write("a.md", PAGE), "--format", "concise")
    refuted, unchecked = checked.out.splitlines()
    assert refuted.startswith("a.md:5:14: refuted: (a + b)² = a² + b² fails at a = ")
    assert unchecked.startswith("a.md:6:15: unchecked: ")
    assert checked.status == 1 and checked.err.startswith("1 fault found.")


def test_only_a_fault_is_an_error_in_a_workflow(write, command):
    error, notice = command("check", write("a.md", PAGE), "--format", "github").out.splitlines()
    assert error.startswith("::error file=a.md,line=5,col=14,title=sgdcheck%3A refuted::a.md:5:14: refuted: ")
    assert notice.startswith("::notice file=a.md,line=6,")


def test_a_users_text_cannot_start_another_line_or_property():
    remark = Remark("error", "refuted", "100%\n::error::x", "a,line=9:.md", 2, 3)
    assert concise(remark) == "a,line=9:.md:2:3: refuted: 100% ::error::x"
    assert github(remark).startswith("::error file=a%2Cline=9%3A.md,line=2,col=3,")
    assert github(remark).endswith(": 100%25 ::error::x")


def test_a_line_of_a_cell_is_not_given_as_a_line_of_the_file():
    remark = Remark("error", "refuted", "text", "a.ipynb", 2, 3, cell=4)
    assert "line=" not in github(remark) and concise(remark) == "a.ipynb:2:3: refuted: in cell 4: text"


def test_bad_input_is_placed_where_its_message_says():
    problems = InputProblem("a.md", "a.md.sgdcheck:3:7: no such type"), InputProblem("b.md", "b.md: no such file")
    lines = list(map(concise, general_remarks(Run(problems=problems))))
    assert lines == ["a.md.sgdcheck:3:7: error: no such type", "b.md:1:1: error: no such file"]


def test_a_fault_is_reported_before_the_lines_above_it_are_proved(write):
    verdicts = []
    run(write("a.md", PAGE), jobs=0, progress=lambda done, total, result: verdicts.append(result.verdict))
    assert verdicts == ["unchecked", "refuted", "proved"]


def test_a_fault_is_printed_once_and_before_the_run_ends(write, command, monkeypatch):
    assert command("check", write("a.md", PAGE), "--no-cache").out.count("a.md:5:14: refuted") == 1
    search = prove.prove

    def interrupted(statement, thorough=True, *others):
        if thorough:
            raise KeyboardInterrupt
        return search(statement, thorough, *others)

    monkeypatch.setattr(prove, "prove", interrupted)
    stopped = command("check", "a.md", "--no-cache")
    assert stopped.status == 130 and "a.md:5:14: refuted" in stopped.out
