"""Finding the sides of a link in the text as typed."""

import pytest

from sgdcheck.frontends.editor.spans import edits, extent, sides

ROWS = "\\begin{align}\n  f(x) &= \\sum_{i=1}^n a_i \\\\\n  &\\le \\frac{b}{n}, \\label{e}\n\\end{align}"


def test_a_side_ends_at_a_sign_a_row_or_a_delimiter_but_not_inside_brackets():
    first, second = ROWS.index("="), ROWS.index(r"\le")
    assert [ROWS[slice(*side)] for side in sides(ROWS, first)] == ["f(x)", r"\sum_{i=1}^n a_i"]
    assert [ROWS[slice(*side)] for side in sides(ROWS, second)] == [r"\sum_{i=1}^n a_i", r"\frac{b}{n}"]
    assert ROWS[slice(*extent(ROWS, second))] == r"\le \frac{b}{n}"


@pytest.mark.parametrize(
    ("typed", "old", "new", "edited"),
    [
        (r"$x = \tfrac{\s}{N}$", r"\frac{s}{N}", r"\frac{s}{N - 1}", r"$x = \tfrac{\s}{N - 1}$"),
        (r"$x = \a+b+c$", "a + b + c", "a + b - c", r"$x = \a+b -c$"),
        (r"$x = \all$", "a + b", "a - b", "$x = a - b$"),
    ],
)
def test_the_first_edit_keeps_the_authors_spelling_where_it_can(typed, old, new, edited):
    (edit,) = next(edits(typed, typed.index("="), ("x", "=", old), ("x", "=", new)))
    assert edit.applied_to(typed) == edited
