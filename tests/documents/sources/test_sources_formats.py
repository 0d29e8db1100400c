"""Which formulas and declarations are found in each kind of file, and where."""

import json

import pytest

from sgdcheck.documents.sources import Declaration, scan, scan_declarations


@pytest.fixture
def read(tmp_path):
    def scanned(text, name="page.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return scan(tmp_path / name)

    return scanned


def squeezed(item):
    return "".join(item.text.string.split())


def displays(source):
    return [squeezed(formula) for formula in source.formulas if formula.display]


def inlines(source):
    return [squeezed(formula) for formula in source.formulas if not formula.display]


@pytest.mark.parametrize("name", ["a.md", "a.qmd", "a.Rmd", "a.txt", "a.tex"])
@pytest.mark.parametrize(
    "text",
    [
        "$$ a = b $$",
        "$$\na = b\n$$",
        "So\n$$\na\n= b\n$$\nholds.",
        r"So \[ a = b \] holds.",
        r"于是\[a = b\]成立。",
        r"\begin{equation} a = b \end{equation}",
        "\\begin{align*}\na = b\n\\end{align*}",
        r"\begin{alignat}{2} a = b \end{alignat}",
        r"\def\[{\begin{equation}}\def\]{\end{equation}} \[ a = b \]",
        r"\begin{multline*} a = b \end{multline*}",
        r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}} \be a = b \ee",
        r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}} \eq{a = b}",
        r"\newcommand{\eq}[1]{\[#1\]} \eq{a = b}",
        r"\newenvironment{eqn}{\begin{equation}}{\end{equation}} \begin{eqn} a = b \end{eqn}",
        "\\[ a = b % or c \n\\]",
    ],
)
def test_displays(read, name, text):
    assert displays(read(text, name)) == ["a=b"]


@pytest.mark.parametrize(
    "text",
    [
        "```math\na = b\n```",
        "```{math}\n:label: first\na = b\n```",
        "> $$\n> a\n> = b\n> $$",
        "> ```math\n> a = b\n> ```",
        "1. So\n\n    $$\n    a = b\n    $$\n",
        "- > So\n  > $$ a\n  > = b $$",
        "!!! note\n\n    $$ a = b $$",
        "````{prf:theorem}\n$$ a = b $$\n````",
        "$$\na <!-- $$ remark -->\n= b\n$$",
        "$$\na\n\n    = b\n$$",
        r"\\[ a = b \\]",
        "<div>\n$$ a = b $$\n</div>",
        "$$ a = b $$ {#eq-first}",
        "It costs $5.\n$$ a = b $$\nor $6.",
        "---\n\n$$ a = b $$\n\n---",
    ],
)
def test_markdown_displays(read, text):
    assert displays(read(text)) == ["a=b"]


def test_a_relation_at_the_start_of_a_line_is_no_quote_mark(read):
    assert displays(read("$$ a\n> b $$\n\n> $$ c\n> > d $$")) == ["a>b", "c>d"]


def test_ties_at_the_start_of_a_line_are_no_fence(read):
    assert displays(read("$$ a = b\n~~~ + c $$\n\n$$ d = e $$")) == ["a=b~~~+c", "d=e"]


def test_markdown_escapes(read):
    assert displays(read(r"$$ x\_t^\* &lt; 5% $$" + "\n" + r"\\[ \\|a\\| \\\\ \\alpha \beta \\]")) == [
        "x_t^*<5%",
        r"\|a\|\\\alpha\beta",
    ]


def test_nested_environments_and_row_breaks_stay_in_the_text(read):
    (formula,) = read(r"\[\begin{align*} a &= b \\[2pt] &= c \end{align*}\]").formulas
    assert squeezed(formula) == r"\begin{align*}a&=b\\[2pt]&=c\end{align*}"
    assert read(r"\begin{gather*} a \end{gather*}").formulas[0].environment == "gather*"


@pytest.mark.parametrize(
    "text",
    [
        "```\n$$ x = y $$\n```",
        "~~~python\n$$ x = y $$\n~~~",
        "```{r}\nframe$x = frame$y\n```",
        "Text\n\n    $$ x = y $$",
        "Type `$$ x = y $$` or `` `$x$` ``.",
        "<!--\n\n$$ x = y $$\n\n-->",
        "<pre>$$ x = y $$</pre>",
        "---\ntitle: $x = y$\n---",
        "---\ntitle: $$x = y$$\n---",
        "```\n<!-- sgdcheck let x: real -->\n```",
        r"From \$1 to \$2, or from $5 to $6.",
    ],
)
def test_markdown_that_is_not_mathematics(read, text):
    assert [squeezed(item) for item in read(text + "\n\n$$ a = b $$").items] == ["a=b"]


@pytest.mark.parametrize(
    "text",
    [
        r"% \[ x = y \]",
        r"\begin{verbatim} \[ x = y \] \end{verbatim}",
        r"\begin{comment} $x$ \end{comment}",
        r"\verb|$x = y$|",
        r"\iffalse \[ x \iff y \] \ifx\a\b \fi $z$ \fi",
        r"\newcommand{\ignore}[1]{} \ignore{\[ x = y \]}",
        r"one \\[2pt] two, 5\% and \$",
        r"% sgdcheck is the tool that checks this",
    ],
)
def test_latex_that_is_not_mathematics(read, text):
    source = read(text + "\n\\[ a = b \\]\n\\end{document}\n\\[ c = d \\]", "a.tex")
    assert [squeezed(item) for item in source.items] == ["a=b"]


def test_a_display_that_is_indented_as_code_gets_a_note(read):
    (note,) = read("Text\n\n\t$$ a = b $$\n\nText\n\n    price = '$$'").notes
    assert "page.md:3:2: this is indented as code" in note


def test_inline_formulas(read):
    source = read(r"Take $a$, \(b\), $c$$d$, $`e`$, $ f $ and $g \text{ if $h$}$.")
    assert inlines(source) == ["a", "b", "c", "d", "e", "f", r"g\text{if$h$}"]


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("If $$N = 1$$ then\n\n$$ a = b $$", "a.md", ["a=b"]),
        ("Take $$N$$ and let $$N = 1$$\n\n$$ a = b $$", "a.md", ["a=b"]),
        ("For each $N$ we have $$a = b$$ as before.", "a.md", ["a=b"]),
        ("Therefore $$a = b$$", "a.md", ["a=b"]),
        ("We have $$a = b$$ as before.", "a.qmd", ["a=b"]),
        ("$$a = b$$ <!-- as before -->", "a.md", ["a=b"]),
    ],
)
def test_double_dollars_in_prose(read, text, name, expected):
    assert displays(read(text, name)) == expected


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{align}"])
def test_a_display_left_open_is_reported_and_costs_no_other(read, opener):
    closer = opener.replace("[", "]").replace("begin", "end")
    first, second = read(f"{opener} x = y\n\nWords.\n\n{opener}\na = b\n{closer}").formulas
    assert "never closed" in first.problem
    assert str(first.start) == "1:1"
    assert squeezed(second) == "a=b"


def test_a_display_may_end_after_a_blank_line(read):
    assert displays(read("$$\n\na = b\n\n$$\n\nWords.\n\n$$\nc\n\n= d\n$$\nWords.")) == ["a=b", "c=d"]


def test_every_character_keeps_its_place(read):
    source = read("\\def\\twice#1{2#1}\n\n均值：$$ θ²\t≤\n  \\twice{y} $$")
    text = source.formulas[0].text
    assert str(text.place(text.string.index(r"\le"))) == "3:10"
    assert str(text.place(text.string.index("2y"))) == "4:3"
    assert str(text.place(text.string.index("y"))) == "4:10"
    assert source.line(text.place(text.string.index("y"))) == "  \\twice{y} $$"


def test_declarations_in_markdown(read):
    source = read('<!-- sgdcheck\nlet θ： real  # a guess\n\n  erratum "≤ # \\E"\n-->\n$$ a <!-- sgdcheck skip --> $$')
    assert [item.text.string for item in source.items] == [r"let \theta: real", 'erratum "≤ # \\E"', "skip", "a"]
    assert [str(item.start) for item in source.declarations] == ["2:1", "4:3", "6:20"]


def test_declarations_in_latex_may_use_macros_defined_below_them(read):
    source = read("%sgdcheck let \\w: real\n% sgdcheck skip\n\\def\\w{\\omega}\n\\[ \\w \\]", "a.tex")
    assert [item.text.string for item in source.items] == [r"let \omega: real", "skip", r"\omega"]


def test_declarations_in_a_quote(read):
    assert [squeezed(item) for item in read("> <!-- sgdcheck\n> assume a\n> skip\n> -->").items] == ["assumea", "skip"]


def test_a_side_file_uses_the_macros_of_its_document(read, tmp_path):
    document = read("$\\def\\w{\\omega}$\n\n## The\n方差 bound")
    side = tmp_path / "side.sgdcheck"
    side.write_text("\ufeff# note\n<!-- sgdcheck\nlet \\w: real\n-->\n%sgdcheck from “The 方差”\n", encoding="utf-8")
    lines = scan_declarations(side, document).items
    assert all(isinstance(line, Declaration) for line in lines)
    assert [(line.start.line, line.text.string) for line in lines] == [(3, r"let \omega: real"), (5, 'from "The 方差"')]
    assert str(document.find("The 方差")) == "3:4"
    assert document.find("absent") is None


def test_notebooks(read):
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["$\\def\\w{\\omega}$"]},
        {"cell_type": "code", "metadata": {}, "source": "'$$ x = y $$'", "outputs": [], "execution_count": None},
        {"cell_type": "markdown", "metadata": {}, "source": ["Words\r\n", "so $$ \\w = b $$ holds"]},
    ]
    source = read(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}), "a.ipynb")
    (formula,) = source.formulas
    assert (squeezed(formula), formula.display, str(formula.start)) == (r"\omega=b", True, "cell 3:2:4")
    assert source.line(formula.start) == "so $$ \\w = b $$ holds"
