"""Words and formulas, as HTML and as Markdown."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sgdcheck.engine.results import PrintedFormula
from sgdcheck.reports.markup import escaping, mathml
from sgdcheck.reports.markup.changes import compared
from sgdcheck.reports.markup.words import words

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
PIECES = [*"ab1 \n*_`[]()<>&#|~$\\-+=.!中", "<b>", "&lt;", "1. ", "---", "![a](b)", r"\begin{a}"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
def test_plain_text_renders_as_itself(text):
    words = " ".join(text.split())
    escaped = escaping.plain(text).strip()
    for markdown in (escaped, f"| {escaped} |\n|--|"):
        rendered = render(markdown)
        assert set(re.findall(r"<(\w+)", rendered)) <= {"p", "code", "table", "thead", "tr", "th"}
        assert html.unescape(re.sub(r"</?\w+>", "", rendered)).strip() == words
        assert not re.search(r"[$\\]", re.sub("<code>.*?</code>", "", rendered)), "MathJax would read it"


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>x</script>}",
        r"\href{a.html}{b}",
        r"a$ <b>bold</b> $b",
        r"\renewcommand{\le}{\ge}",
        "{",
        r"\nope",
        "\bar{x}",
        r"\operatorname{\&}",
        r"\eqref{a}",
        pytest.param("{" * 9000 + "a" + "}" * 9000, id="deep braces"),
        pytest.param(r"\hat" * 1500 + " a", id="deep accents"),
    ],
)
def test_a_formula_that_is_not_plain_mathematics_is_shown_as_code(latex):
    assert set(re.findall(r"<(\w+)", render(escaping.inline(latex, latex)))) == {"p", "code"}
    assert set(re.findall(r"<(\w+)", render(escaping.display(latex, latex)))) == {"pre", "code"}
    assert not re.search(r"<(script|a|b)\b", mathml.typeset(latex, latex))


OPENINGS = [rf"\{command}{{" for command in ("operatorname", "mathrm", "text", "mathop", "hat")]
ODD = [*OPENINGS, *'}<>";|a中', "_{", "^{", r"\&", r"\%", r"\#", r"\big", r"\not", "<b/>", "]]>"]


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(ODD), min_size=1, max_size=4).map(" ".join))
def test_any_formula_becomes_mathml_or_code(start):
    latex = start + "}" * (start.count("{") - start.count("}"))
    assert all(
        tag.startswith("m") or tag in ("code", "wbr", "span")
        for tag in re.findall(r"<(\w+)", mathml.typeset(latex, latex))
    )


def test_a_formula_has_nothing_that_would_break_a_table():
    assert escaping.inline(r"\|w_*\| < |b|", "") == r"$\Vert w_\ast \Vert \lt \vert b\vert$"


def test_a_long_formula_may_break_before_relations_and_sums_but_not_signs():
    assert mathml.typeset("a + b = -c", "").count("<wbr>") == 2
    assert mathml.typeset(r"\left(a + b\right)^2", "").count("<wbr>") == 0
    assert mathml.typeset(rf"E\left[{' + '.join(['abcdef'] * 10)}\right]", "").count("<wbr>") == 9


def test_only_pandocs_dollar_signs_make_a_formula():
    assert list(mathml.split_math("so $x^2$, $5 or $6")) == [("so ", False), ("x^2", True), (", $5 or $6", False)]


def test_a_line_does_not_break_inside_short_brackets():
    assert mathml.typeset(r"(a - b)^2 + \|x - y\|", "").count("<wbr>") == 1


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        (r"x = \frac{N - M}{N}", r"x = \frac{N - M}{N - 1}", [], ["−", "1"]),
        ("a + b < c", r"a + b \le c", ["&lt;"], ["≤"]),
        ("a^2 = 2 b", "a^2 = b", ["2"], []),
        ("a + b = c", r"\sum_i x_i \le 1", [], []),
    ],
)
def test_a_fix_highlights_what_it_changes(old, new, removed, added):
    before, after = compared(PrintedFormula(old, old), PrintedFormula(new, new))
    assert re.findall(r'class="removed"[^<>]*>([^<]*)', before) == removed
    assert re.findall(r'class="added"[^<>]*>([^<]*)', after) == added


def test_a_message_has_its_formulas_typeset_and_its_files_left_alone():
    shown = words(r"x_{t - 1} in claims_a.py <b> needs `let \tau: real` (at `\tau`), not `\unheardof`")
    assert (
        re.sub("<[^<>]*>", "", shown)
        == "xt−1 in claims_a.py &lt;b&gt; needs “let\xa0τ:\xa0real” (at τ), not \\unheardof"
    )
