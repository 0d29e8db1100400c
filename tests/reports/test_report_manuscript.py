"""A document's own prose and formulas, as HTML with marks. Nothing is judged here."""

import html
import re
from dataclasses import replace

import pytest

from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Run
from sgdcheck.engine.tasks import unjudged
from sgdcheck.reports.content.outline import outline
from sgdcheck.reports.page.document import MarkedDocument

OUR_TAGS = (
    "p h2 h3 h4 h5 span a em strong code ul ol li div table thead tbody tr th td details summary pre small br wbr b"
)


@pytest.fixture
def marked(tmp_path):
    def read(text, name="notes.md", **others):
        for file, contents in {name: text, **{f"{stem}.tex": more for stem, more in others.items()}}.items():
            (tmp_path / file).write_text(contents, encoding="utf-8")
        (loaded,), _ = load([str(tmp_path / name)], Options(infer=False))
        page = replace(loaded.page, results=tuple(unjudged(task) for task in loaded.tasks))
        (note,) = outline(Run(pages=(page,)))
        return MarkedDocument(note, page.source)

    return read


def signs(document):
    return [html.unescape(sign) for sign in re.findall(r'class="mark [^<>]*>([^<]*)</a>', document.html)]


def words(document):
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", document.html)).split())


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"1 + 1 = 2 \le 3 < 4", "=≤<"),
        (r"\sum_{i=1}^3 i = 6", "="),
        (r"1 \overset{(a)}{\le} 2 \stackrel{(b)}= 2", "≤="),
        (r"1 \not= 2", "≠"),
        ("1 ≤ 2", "≤"),
        (r"\boxed{1 \ge 0}", "≥"),
        (r"\begin{aligned} 1 &= 1 \\[2pt] &\le 2 && \text{as $1 > 0$} \end{aligned}", "=≤"),
        (r"\begin{array}{rcl} 1 & = & 1 \\ & \le & 2 \end{array}", "=≤"),
        (r"\newcommand{\between}[2]{#1 \le 2 < #2} \between{1}{3}", "≤<"),
    ],
)
def test_each_judged_sign_is_a_mark_and_no_other_is(marked, formula, expected):
    document = marked(f"$$ {formula} $$")
    assert "".join(signs(document)) == expected
    assert len(document.marks) == len(expected)
    assert "untypeset" not in document.html


def test_a_mark_leads_to_the_result_at_its_own_sign(marked):
    document = marked("$$ 1 < 2 \\le 3 $$")
    links = re.findall(r'href="#notes.md-line-1-column-(\d+)"[^<>]*>([^<]*)<', document.html)
    assert links == [("6", "&lt;"), ("10", "≤")]


def test_a_formula_that_cannot_be_typeset_is_shown_as_typed_with_its_marks(marked):
    document = marked(r"$$ 1 = \begin{unheard} 2 \end{unheard} $$")
    assert signs(document) == ["="]
    assert r"\begin{unheard}" in words(document)


def test_a_formula_that_the_prose_has_no_place_for_is_not_lost(marked):
    document = marked("| one |\n|---|\n| a | $$ 1 = 1 $$ |\n\n$$ 2 = 2 $$")
    assert [formula.text.string for formula in document.unplaced] == ["1 = 1"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<img src="a.png" onerror="alert(1)"> <iframe src="a.html"></iframe>',
        "[a](javascript:alert(1)) [b](b.html) <https://example.org> ![c](c.png)",
        '```{note} <video src="a">\n<video src="a">\n```\n\n!!! note "<video>"\n    <video>',
        "```html\n<video>\n```",
        r'$\text{<video>}$ $\href{a.html}{b}$ $"><video>$ $$ 1 = 1 \tag{<video>} $$ \ref{"><video>}',
        r"\section{<video>} \cite{<video>} \href{a.html}{<video>} \begin{lemma}[<video>] \item[<video>] \end{lemma}",
        "\ue0000\ue001 \ue00099\ue001 $\ue0020$",
    ],
)
@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_an_authors_text_becomes_no_tag_and_no_address(marked, text, name):
    shown = marked(f"{text}\n\n$$ 1 = 1 $$", name).html
    tags = set(re.findall(r"<(\w+)", shown)) - set(OUR_TAGS.split())
    assert [tag for tag in tags if not tag.startswith("m")] == []
    assert re.findall(r'<[^<>]*\s(?:src|on\w+|href)="(?!#)', re.sub(r'data-latex="[^"]*"', "", shown)) == []


def test_latex_keeps_its_numbers_and_references(marked):
    document = marked(
        r"""\newtheorem{lemma}{Lemma}[section]
        \section{One} \begin{lemma}[Small]\label{l} It is \emph{so}. \end{lemma}
        \begin{align} 1 &= 1 \nonumber \\ &= 1 \label{a} \\ &= 1 \tag{x} \end{align}
        \input{part} By \cref{l}, \eqref{a} and \eqref{b}, as in \cite[p.~3]{key}, 5\% of G\"uler.""",
        "main.tex",
        part=r"\begin{equation}\label{b} 2 = 2 \end{equation}",
    )
    assert words(document).startswith("1 One Lemma 1.1 (Small)It is so.")
    assert re.findall(r'class="number">([^<]*)', document.html) == ["(1)", "(x)", "(2)"]
    assert words(document).endswith("By Lemma 1.1, (1) and (2), as in [key], 5% of Güler.")
    assert document.whereabouts(document.note.entries[-1]) == "Section 1, line 1 of part.tex"


@pytest.mark.parametrize("prose", ["{" * 250, r"\begin{itemize} \item {", r"} \end{proof} \emph", r"\verb|a| \textbf"])
def test_broken_latex_still_shows_its_formulas(marked, prose):
    document = marked(rf"\[ 1 = 1 \] {prose} \[ 2 = 2 \]", "notes.tex")
    assert len(signs(document)) + len(document.unplaced) == len(document.marks) > 0


def test_plain_text_gets_the_headings_that_the_reader_finds(marked):
    document = marked("2.1 Bias Bound\nIt is small.\nSo \\[ 1 = 1 \\]\n", "notes.txt")
    assert re.findall(r"<(h\d|p)>", document.html) == ["h4", "p", "p"]


def test_the_summary_says_what_was_left_out(marked):
    whole = marked(r"\[ 1 = 1 \]", "whole.tex")
    assert "not" not in whole.review.opening.replace("could not be checked", "")
    opening = marked(r"\[ 1 = 1 \] and $2 = 2$ \input{absent}", "part.tex").review.opening
    assert "Another 1, in inline formulas" in opening
    assert "Some of the source was not read" in opening
    assert "contains “:1:” were chosen" in MarkedDocument(whole.note, whole.source, ":1:").review.opening
