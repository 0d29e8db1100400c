"""The outline: blocks, paragraphs, labels, and what each proof proves."""

import json
import random

import pytest

from sgdcheck.documents.sources import Formula, Reference, Unreadable, Words, scan


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".md"):
        path = tmp_path / f"note{suffix}"
        path.write_text(text, encoding="utf-8")
        source = scan(path)
        placed = [id(part) for paragraph in source.paragraphs for part in paragraph.parts if isinstance(part, Formula)]
        assert sorted(placed) == sorted(map(id, source.formulas)), text
        return source

    return read


def shown(parts):
    def spell(part):
        if isinstance(part, Words):
            return part.text
        return f"<{part.label}>" if isinstance(part, Reference) else f"${part.text}$"

    return "".join(map(spell, parts)).strip()


def path(block):
    name = f"{block.name or block.kind} {block.number}".strip()
    return "" if block.parent is None else f"{path(block.parent)}/{name}"


def outline(source):
    return [f"{path(paragraph.block)}: {shown(paragraph.parts)}" for paragraph in source.paragraphs]


def proved(source):
    proofs = dict.fromkeys(paragraph.block for paragraph in source.paragraphs if paragraph.block.kind == "proof")
    statements = {paragraph.block: shown(paragraph.parts) for paragraph in source.paragraphs}
    return [statements.get(proof.proves) for proof in proofs]


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        (r"Let \emph{$f$} be~{\bf con\-vex} \citep[p.~2]{a}.", ".tex", "Let $f$ be convex [cite]."),
        ("con% a remark\n  vex\n% another\n\\def\\x{y}\nsets", ".tex", "convex sets"),
        (r"\def\is#1{is #1-smooth}$f$ \is{$L$}", ".tex", "$f$ is $L$-smooth"),
        (r"by \cref{a,b} and \eqref{c}\vspace{2pt}\textcolor{red}{, 5\%}", ".tex", "by <a><b> and <c>, 5%"),
        (r"by \lemmaref{a}\href{b}{c}", ".tex", "by <a>c"),
        (r"it is \iffalse not \fi convex", ".tex", "it is convex"),
        ("Then\n\n\\[ a \\]\n\nwhere", ".tex", "Then $a$ where"),
        ("**Let** _$f$_ be [convex](http://a.b/c) <!-- not --> [@a].", ".md", "Let $f$ be convex [cite]."),
        (r"{eq}`a` :eqref:`b` @Thm-c \@ref(eq:d) [it](#e) {numref}`x <f>`", ".md", "<a> <b> <thm-c> <eq:d> <e> <f>"),
        ("a_b costs $5 and `x` &amp; 2 * 3", ".md", "a_b costs $5 and x & 2 * 3"),
    ],
)
def test_words_have_no_markup(read, text, suffix, expected):
    assert outline(read(text, suffix)) == [f": {expected}"]


def test_words_know_their_line(read):
    (paragraph,) = read("one\ntwo % c\n\\emph{three\nfour}", ".tex").paragraphs
    lines = [(part.text, part.start.line) for part in paragraph.parts]
    assert lines == [("one ", 1), ("two ", 2), ("three ", 3), ("four", 4)]


def test_latex_blocks_nest_and_are_numbered(read):
    source = read(
        r"""\documentclass{article}\newtheorem{satz}{Theorem}[section]\newtheorem{hilf}[satz]{Lemma}
        \declaretheorem[name=Assumption]{given}\title{On $x$}\begin{document}
        \section{One}\label{s} \begin{given}\label{g} A\end{given} \begin{satz}[of $y$] B\footnote{C} D\end{satz}
        \subsection{Two} \begin{hilf}\begin{enumerate}\item\label{i} E \item F\end{enumerate}\end{hilf}
        \appendix\section{Three} \begin{satz}G\end{satz} \begin{figure}\caption{H\label{f}}\end{figure}
        \end{document}""",
        ".tex",
    )
    assert outline(source) == [
        ": $x$",
        "/section 1/Assumption 1: A",
        "/section 1/Theorem 1.1: $y$",
        "/section 1/Theorem 1.1: B D",
        "/section 1/Theorem 1.1/aside: C",
        "/section 1/section 1.1/Lemma 1.2/item: E",
        "/section 1/section 1.1/Lemma 1.2/item: F",
        "/section A/Theorem A.1: G",
        "/section A/aside/aside: H",
    ]
    kinds = {label: block.kind for label, block in source.labels.items()}
    assert kinds == {"s": "section", "g": "assumption", "i": "item", "f": "aside"}


def test_a_counter_that_is_set_gives_no_number(read):
    source = read(r"\newtheorem{thm}{Theorem}\setcounter{thm}{4}\begin{thm}A\end{thm}", ".tex")
    assert outline(source) == ["/Theorem: A"]


def test_environments_of_the_author(read):
    source = read(
        r"""\newenvironment{proof}{\noindent{\bf Proof.}}{\qed}\newenvironment{lem}[1]{\begin{lemma}[#1]}{\end{lemma}}
        \begin{lem}{name}A\end{lem}\begin{proof}B\end{proof} C""",
        ".tex",
    )
    assert outline(source) == ["/Lemma: A", "/Proof: B∎", ": C"]
    assert shown(source.paragraphs[0].block.title) == "name"


def test_an_environment_that_is_a_display_leaves_nothing_open(read):
    text = r"\newenvironment{eq}{\[}{\]}\begin{itemize}\item \begin{eq}a\end{eq} \item b\end{itemize}"
    assert outline(read(text, ".tex")) == ["/item: $a$", "/item: b"]


def test_what_a_latex_proof_proves(read):
    source = read(
        r"""\begin{proof}[Proof of Theorem~\ref{a}] x\end{proof}
        \begin{thm}\label{a}A\end{thm} \begin{restatable}[t]{lemma}{again}B\end{restatable}
        \begin{thm}\label{c}C\end{thm} \begin{lem}D\end{lem}
        \begin{proof}[Proof (by Lemma \ref{a})] x\end{proof}
        \begin{proof}[Proof of Theorem 9] x\end{proof}
        \section{More} \again* \begin{proof}x\end{proof} \begin{lem}E\end{lem}
        \section{Proof of \Cref{c}} \begin{proof}x\end{proof}""",
        ".tex",
    )
    assert proved(source) == ["A", "D", None, "B", "C"]


@pytest.mark.parametrize(
    "body",
    [
        r"\begin{algorithmic}[1]\Require $x$ \For{$t$} \State $y$ \EndFor \State \Return $z$\end{algorithmic}",
        r"\begin{algorithmic}\REQUIRE $x$ \FOR{$t$} \STATE $y$ \ENDFOR \RETURN $z$\end{algorithmic}",
        r"\KwIn{$x$} \For{$t$}{$y$\;} \Return{$z$}",
    ],
)
def test_each_line_of_an_algorithm_is_a_paragraph(read, body):
    source = read(rf"\begin{{algorithm}}[H]{body}\end{{algorithm}}", ".tex")
    lines = ["input: $x$", "for $t$ do", "$y$", "end for", "return $z$"]
    assert outline(source) == [f"/Algorithm: {line}" for line in lines]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("```{prf:lemma} Name\n:label: lem-x\nA\n```\n\n```{prf:proof}\nB\n```\nC", ".md"),
        ("(lem-x)=\n:::{prf:lemma} Name\nA\n:::\n:::{prf:proof}\nB\n:::\nC", ".md"),
        ("::: {#lem-x}\n## Name\nA\n:::\n\n::: {.proof}\nB\n:::\nC", ".qmd"),
        ('::: {.lemma #lem-x name="Name"}\nA\n:::\n\n::: proof\nB\n:::\nC', ".Rmd"),
        ('```{lemma, label="lem-x", name="Name"}\nA\n```\n\n```{proof}\nB\n```\nC', ".Rmd"),
        ('!!! lemma "Name"\n    A {#lem-x}\n\n??? note "Proof"\n    B\n\nC', ".md"),
        ("> [!lemma] Name\n> A {#lem-x}\n\n*Proof.* B ∎\n\nC", ".md"),
        ("\\begin{lemma}[Name]\\label{lem-x}\nA\n\\end{lemma}\n\\begin{proof}\nB\n\\end{proof}\nC", ".md"),
    ],
)
def test_fences_of_markdown(read, text, suffix):
    source = read(text, suffix)
    assert [line.removesuffix(" ∎") for line in outline(source)] == ["/Lemma: A", "/Proof: B", ": C"]
    assert shown(source.labels["lem-x"].title) == "Name"
    assert proved(source) == ["A"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Theorem 1.** Let", "/Theorem 1: Let"),
        ("**Theorem 1** Let", "/Theorem 1: Let"),
        ("Lemma B.2 (a name): it", "/Lemma B.2: it"),
        ("> **Assumption A1.** It", "/Assumption A1: It"),
        ("- **Assumption 2.** It", "/item/Assumption 2: It"),
        ("### Lemma 3: name\nIt", "/section/Lemma 3: It"),
        ("**定理 7.1** 设", "/定理 7.1: 设"),
        ("假设 1（光滑）：函数", "/假设 1: 函数"),
        ("证明：由", "/证明: 由"),
        *[
            (text, f": {text}")
            for text in ("Lemma 2 shows", "Lemma 2.1 is", "定理 7.6 给出了", "假设 $f$ 是", "Problem: it", "Facts.")
        ],
    ],
)
def test_leads(read, text, expected):
    assert outline(read(text)) == [expected]


def test_how_far_a_lead_reaches(read):
    paragraphs = [
        "**Lemma 1.** A",
        "$$b$$",
        "where c.",
        "- d",
        "E.",
        "**Lemma 2.** F.",
        "G.\n*Proof.* H.",
        r"I $\square$",
    ]
    source = read("\n\n".join([*paragraphs, "J.", "## Proof of Lemma 1", "K.", "## Next", "L."]))
    assert [path(paragraph.block) for paragraph in source.paragraphs] == [
        *["/Lemma 1"] * 3,
        *["/Lemma 1/item", "", "/Lemma 2", "/Lemma 2", "/Proof", "/Proof", "", "/section/Proof", "/section"],
    ]
    assert [paragraph.block.proves.number for paragraph in source.paragraphs if paragraph.block.proves] == list("221")


def test_lists_tables_and_setext_headings(read):
    source = read("Top\n===\n1. a\n\n   ```math\n   x\n   ```\n   - b\n2. c\n\n| $y$ | d |\n|-|-|\n\nSub\n---\ne")
    assert outline(source) == [
        "/section/item 1: a",
        "/section/item 1: $x$",
        "/section/item 1/item: b",
        "/section/item 2: c",
        "/section/aside: | $y$ | d |",
        "/section/section: e",
    ]


def test_plain_text_has_numbered_headings_and_no_blank_lines(read):
    source = read("1 引言\n甲。\n乙\n\\[ x \\]\n其中丙。\n1.1 方差\n丁。\n2 结论\n戊。", ".txt")
    expected = ["/section 1: 甲。", "/section 1: 乙 $x$ 其中丙。", "/section 1/section 1.1: 丁。", "/section 2: 戊。"]
    assert outline(source) == expected


def test_a_section_runs_across_cells(read):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": text} for text in ("# 2 One\na", "b")]
    source = read(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}), ".ipynb")
    assert outline(source) == ["/section 2: a", "/section 2: b"]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (r"\begin{align}a\label{x}\\b\tag{3}\end{align}", (("x", 1), ("(3)", 13))),
        (r"$$a = b \qquad (3.1)$$", (("(3.1)", 6),)),
        ("$$a$$ (3)", (("(3)", 1),)),
        ("$$a$$ {#eq-x}", (("eq-x", 1),)),
        ("$$a$$ (x)", (("x", 1),)),
        ("$$a$$\n:eqlabel:`x`", (("x", 1),)),
        ("```{math}\n:label: x\na\n```", (("x", 1),)),
        (r"$$a(\#eq:x)\\b$$", (("eq:x", 1),)),
        ("$$a = f(3)$$", ()),
    ],
)
def test_labels_of_formulas(read, text, labels):
    source = read(text)
    (formula,) = source.formulas
    assert formula.labels == labels
    assert source.labels == {label: formula for label, _ in labels}


MARKUP = r"""{ } [ ] \section \footnote \label \item \cite \For \caption \ref \begin{thm} \end{thm} \begin{proof}
\end{proof} \begin{algorithm} \begin{restatable} \vspace \newtheorem Lemma Proof of 1 . ( ) 证明 : # ** - ::: ```{note}
``` {prf:lemma} {solution} !!! " | > --- :label: \begin{table} \hyperref $x$ $$y$$"""
PIECES = [*MARKUP.split(), *[" ", "\n", "\n\n"] * 8]


@pytest.mark.parametrize("suffix", [".tex", ".md", ".txt"])
def test_each_formula_is_in_one_paragraph_whatever_the_markup(read, suffix):
    generator, readable = random.Random(0), 0
    for _ in range(150):
        try:
            read("".join(generator.choices([*PIECES, *["$z$"] * 6], k=40)), suffix)
            readable += 1
        except Unreadable:
            continue
    assert readable > 100
