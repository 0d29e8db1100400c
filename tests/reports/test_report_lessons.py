"""The lessons run, say what the checker says, and mark their exercises."""

import ast
import re
from functools import cache

import nbformat
import pytest

from sgdcheck.reports.course import lessons
from sgdcheck.reports.course.exercises import Exercise, WrongLine
from sgdcheck.reports.output import ReportWarning

FIRST, SECOND, THIRD, FOURTH, FIFTH = lessons.lesson_names()

# For each exercise: an answer that is right but is not the printed solution, and a wrong one.
ANSWERS = {
    (FIRST, "repair"): ("S2 / M - S2 / (M * N)", "S2 / M"),
    (FIRST, "held_out"): ("N * S2 / (M * (N - M))", "(1 - M / N) * S2 / M"),
    (FIRST, "cross_terms"): ("' 3'", "4"),
    (SECOND, "drift"): ("u - w_star + gamma * H * w_star - gamma * H * u", "(I - gamma * H) * u"),
    (SECOND, "floor"): ("gamma**2 * s2 / (1 - (1 - gamma) ** 2)", "gamma * s2 / 2"),
    (SECOND, "too_good"): ("np.int64(2)", "1"),
    (THIRD, "lean"): ("g_bar - (first - g_bar) / (N - 1)", "g_bar - first / N"),
    (THIRD, "coins"): ("(1 / q - 1) * Q / N", "(1 - q) * Q / N"),
    (THIRD, "no_floor"): ("'3'", "2"),
    (FOURTH, "steady"): (r"r'\frac{(1 - \beta)^2 \sigma^2}{1 - \beta^2}'", "(1 - beta) * noise"),
    (FOURTH, "best_weight"): ("1 / (1 / a + 1 / b)", "'(a + b)/4'"),
    (FOURTH, "two_steps"): ("2", "3"),
    (FIFTH, "stale"): ("(N - 1) * (h_bar - g_bar) / N", r"r'\bar h - \bar g'"),
    (FIFTH, "moved"): ("D", "D / 2"),
    (FIFTH, "two_picks"): ("2", "1"),
}


@cache
def names_in(lesson):
    """What a lesson defines. Its bare expressions, which only show things, are left out."""
    cells = lessons.read_lesson(lesson).cells
    code = "\n".join(
        c.source for c in cells if c.cell_type == "code" and "scikit-learn" not in c.metadata.get("tags", ())
    )
    tree = ast.parse(code)
    tree.body = [statement for statement in tree.body if not isinstance(statement, ast.Expr)]
    names = {}
    exec(compile(tree, lesson, "exec"), names)
    return names


def outputs(notebook, kind):
    return [out.data[kind] for cell in notebook.cells for out in cell.get("outputs", ()) if kind in out.get("data", ())]


def test_every_exercise_is_tested_below():
    found = {
        (lesson, name)
        for lesson in lessons.lesson_names()
        for name, value in names_in(lesson).items()
        if isinstance(value, Exercise | WrongLine)
    }
    assert found == set(ANSWERS)


@pytest.mark.parametrize(("lesson", "name"), ANSWERS)
def test_an_equivalent_answer_passes_and_a_wrong_one_or_the_question_fails(lesson, name):
    names = names_in(lesson)
    task = names[name]
    right, wrong = (task.mark(eval(answer, names)) for answer in ANSWERS[lesson, name])
    is_formula = isinstance(task, Exercise)
    assert (right.passed, right.result.verdict) == (True, "proved" if is_formula else "refuted")
    assert (wrong.passed, wrong.result.verdict) == (False, "refuted" if is_formula else "proved")
    assert not task.mark(task.question if is_formula else task.links[0].proposition).passed
    if not is_formula:
        assert sum(task.mark(line).passed for line in range(1, len(task.links) + 1)) == 1


@pytest.mark.parametrize(
    ("lesson", "verdicts", "figures"),
    [
        (FIRST, ["proved", "proved", "refuted", "proved"], 2),
        (SECOND, ["proved", "proved", "proved"], 3),
        (THIRD, ["proved", "proved", "refuted"], 3),
        (FOURTH, ["proved", "proved", "refuted"], 2),
        (FIFTH, ["proved", "proved", "refuted"], 1),
    ],
)
def test_a_lesson_gets_the_verdicts_that_its_text_tells_of(bundled_report, lesson, verdicts, figures):
    pytest.importorskip("sklearn")
    notebook = nbformat.read(bundled_report / "lessons" / lesson, as_version=4)
    nbformat.validate(notebook)
    shown = outputs(notebook, "text/markdown")
    assert [found[1] for text in shown if (found := re.match(r"\*\*.&nbsp;([\w-]+)", text))] == verdicts
    assert sum(text.startswith("**✓ Correct.**") for text in shown) == 3
    assert len(outputs(notebook, "image/png")) == figures
    assert not [out for cell in notebook.cells for out in cell.get("outputs", ()) if out.get("name") == "stderr"]


@pytest.mark.parametrize("lesson", lessons.lesson_names())
def test_the_students_copy_has_a_blank_for_each_solution(lesson):
    code = (cell.source for cell in lessons.read_lesson(lesson, student=True).cells if cell.cell_type == "code")
    sources = [source for source in code if ".mark(" in source]
    assert sources == [f"{name}.mark(...)" for file, name in ANSWERS if file == lesson]


def test_without_scikit_learn_the_students_copy_still_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "find_spec", lambda name: None)
    monkeypatch.setattr(lessons, "lesson_names", lambda: [SECOND])
    with pytest.warns(ReportWarning, match="pip install scikit-learn"):
        (path,) = lessons.write_lessons(tmp_path, student=True)
    notebook = nbformat.read(path, as_version=4)
    assert not any("sklearn" in cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert any("pip install scikit-learn" in cell.source for cell in notebook.cells)
    assert sum("Not answered yet" in text for text in outputs(notebook, "text/markdown")) == 3
