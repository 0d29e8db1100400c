"""Exercises as a lecturer writes them and a student answers them."""

import pytest

from sgdcheck import (
    E,
    Var,
    chain,
    define,
    draw,
    exercise,
    family,
    find_the_wrong_line,
    indices,
    mean,
    reals,
    sizes,
    sqrt,
    subset,
    total,
    vectors,
)

N, M = sizes("N M")
i = indices("i")
a, b = reals("a b")
x = family("x", N)
S = subset("S", N, M)

batch_total = exercise("Find the mean.", E(total(x[i], i, S)), using=[N, M, x])


def test_an_answer_may_sum_over_a_family_and_name_its_parts():
    assert batch_total.mark(M * define("m", mean(x)))


@pytest.mark.parametrize(
    ("answer", "heading"),
    [
        (..., "Not answered yet"),
        ("M * mean(x)", "Not a formula"),
        (r"\frac{M}{", "Not a formula"),
        ("M = N", "Not a formula"),
        ("M $$ $$ N", "Not a formula"),
        (r"\mathbb{E}[M]", "Not allowed"),
        (r"\sum_{j=1}^N x_j", "Not right"),
        (None, "Not a formula"),
        (M * E(mean(x, over=S)), "Not allowed"),
        (define("m", E(total(x[i], i, S))), "Not allowed"),
        (total(x[i], i, S), "Not allowed"),
        (M * mean(x) + 0 * a, "Not allowed"),
        (x[i], "Not allowed"),
        (N * mean(x), "Not right"),
        (N * mean(x) + sqrt(M - N), "Not in general"),  # right where it is defined, which is at M = N
    ],
)
def test_an_answer_that_fails_is_told_why(answer, heading):
    mark = batch_total.mark(answer)
    assert (mark.passed, mark.heading) == (False, heading)


def test_a_wrong_answer_shows_its_counterexample_as_mathematics():
    shown = batch_total.mark(N * mean(x))._repr_markdown_()
    assert "Counterexample" in shown
    assert "$N = 2$" in shown


def test_an_answer_of_the_wrong_shape_is_ill_formed():
    u = vectors("u", N)
    assert exercise("", a * u, using=[b, u], assuming=a.equals(b)).mark(b).heading == "Ill-formed"


def test_only_the_expectations_that_are_listed_may_be_used():
    z = draw("z")
    task = exercise("", Var(z), using=[E(z), E(z**2)])
    assert task.mark(E(z**2) - E(z) ** 2)
    assert task.mark(E((z - E(z)) ** 2)).heading == "Not allowed"


def test_a_question_that_is_its_own_answer_is_refused():
    with pytest.raises(ValueError, match="its own answer"):
        exercise("Expand.", (a + b) ** 2, using=[a, b])


@pytest.mark.parametrize("answer", [0, 3, -1, True, 1.5, "two", a])
def test_a_wrong_line_is_named_by_its_number(answer):
    task = find_the_wrong_line("", chain((a + b) ** 2).equals(a**2 + b**2).equals(b**2 + a**2))
    assert task.mark(answer).heading == "Not a line"


def test_marking_adds_no_claim_to_the_lecturers_module():
    names = {"task": batch_total, "answer": N * mean(x)}
    exec("task.mark(answer)", names)
    assert "__sgdcheck_claims__" not in names


@pytest.mark.parametrize("answer", [r"\frac{M}{N} \sum_{j=1}^N x_j", r"$M (x_1 + \dots + x_N) / N$"])
def test_an_answer_may_be_latex(answer):
    assert batch_total.mark(answer).heading == "Correct"


def test_latex_names_draws_vectors_and_definitions_as_the_exercise_does():
    z, u = draw("z", over=M), vectors(r"\theta^*", N)
    length = define(r"\sigma^2", u.T * u)
    task = exercise("", E(total(z[i], i, 1, M)) * length * u, using=[M, E(z), u, length, E(z[1])])
    assert task.mark(r"M \sigma^2 \mathbb{E}[z_1] \theta^\ast")
    assert task.mark(r"M \sigma^2 z_1 \theta^*").heading == "Not allowed"


@pytest.mark.parametrize(
    ("bound", "worst_case", "answer", "heading"),
    [
        ("upper", b.equals(1), "a^2", "Correct"),
        ("upper", b.equals(1), "2 a^2", "Right but loose"),
        ("upper", b.equals(1), "a", "Not right"),
        ("lower", b.equals(-1), -(a**2), "Correct"),
        ("lower", b.equals(-1), -(a**2) - 1, "Right but loose"),
        ("lower", b.equals(-1), 0, "Not right"),
        ("upper", b.equals(2), "2 a^2", "Not marked"),  # no instance is that worst case
    ],
)
def test_a_bound_is_right_or_loose_or_wrong(bound, worst_case, answer, heading):
    task = exercise("", a**2 * b, using=[a], assuming=[b >= -1, b <= 1], bound=bound, attained_when=worst_case)
    mark = task.mark(answer)
    assert (mark.heading, mark.passed) == (heading, heading == "Correct")
    assert bool(mark.result.counterexample) == (heading in ("Right but loose", "Not right"))


@pytest.mark.parametrize(
    "keywords", [{"bound": "upper"}, {"attained_when": a > 0}, {"bound": "<", "attained_when": a > 0}]
)
def test_a_bound_needs_its_direction_and_its_worst_case(keywords):
    with pytest.raises(ValueError, match="bound"):
        exercise("", a * b, using=[a], **keywords)
