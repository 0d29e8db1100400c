"""A formula that the page shows is read, whatever holds it, or else a note says where it is."""

import pytest

from sgdcheck.documents.sources import scan


@pytest.fixture
def read(tmp_path):
    def read(text, suffix):
        (tmp_path / "part.md").write_text("$$1=2$$")
        (tmp_path / f"a{suffix}").write_text("Words.\n\n" + text, encoding="utf-8")
        source = scan(tmp_path / f"a{suffix}")
        return [formula.text.string for formula in source.formulas], source.notes

    return read


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("```{tab-item} A\n$$1=2$$\n```", ".md"),
        ("````{note}\n```{math}\n:label: a\n1=2\n```\n````", ".md"),
        (":::{math}\n1=2\n:::", ".md"),
        ("```Math\n1=2\n```", ".md"),
        ("{math}`1=2`", ".md"),
        ("!!! note\n\n    $$1=2$$", ".md"),
        ('<script type="math/tex; mode=display">1=2</script>', ".md"),
        ("```{theorem, name='A'}\n$$1=2$$\n```", ".Rmd"),
        ("```{=latex}\n\\[1=2\\]\n```", ".qmd"),
        ("```{r child='part.md'}\n```", ".Rmd"),
        *[(include, ".md") for include in ("{% include part.md %}", '--8<-- "part.md"', "![[part.md]]")],
        (r"\newif\ifb\unless\ifb\[1=2\]\fi", ".tex"),
        (r"\ensuremath{1=2}", ".tex"),
    ],
)
def test_is_read(read, text, suffix):
    assert read(text, suffix) == (["1=2"], [])


@pytest.mark.parametrize(
    ("text", "suffix", "line"),
    [
        (r"\begin{unheard} loss = 2 \end{unheard}", ".tex", 3),
        (r"\unheard{\frac12 \to 0}", ".tex", 3),
        (r"\begin{numcases}{f}1\end{numcases}", ".tex", 3),
        (r"\begin{tikzpicture}\node{$1=2$};\end{tikzpicture}", ".tex", 3),
        (r"\begin{alltt}\[1=2\]\end{alltt}", ".tex", 3),
        ("\\begin{lstlisting}[mathescape=true]\n$1=2$\\end{lstlisting}", ".tex", 4),
        (r"\input{missing}", ".tex", 3),
        ("    $$1=2$$", ".md", 3),
        ("```\nnever closed\n\n$$1=2$$", ".md", 6),
        ("a ` b\n$$1=2$$\nc ` d", ".md", 4),
        ("```{eval-rst}\n.. math::\n\n   loss = 2\n```", ".md", 6),
        ("```{include} part.md\n:lines: 1\n```", ".md", 3),
        ("![f](https://latex.codecogs.com/svg?1=2)", ".md", 3),
        ("```{r, results='asis'}\ncat('$$1=2$$')\n```", ".Rmd", 4),
    ],
)
def test_is_skipped_with_a_note(read, text, suffix, line):
    formulas, (note,) = read(text, suffix)
    assert not formulas
    assert f"a{suffix}:{line}:" in note


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (r"\includegraphics[width = 3cm, angle = 90]{a} \begin{verbatim}\[1=2\]\end{verbatim}", ".tex"),
        (r"\iffalse\[1=2\]\fi % 1=2", ".tex"),
        ("```{code-cell}\nx = 1\n```\n\n`$$1=2$$` a -> b ![[figure.png]]", ".md"),
        ("```{r}\nx = 1\n```", ".Rmd"),
    ],
)
def test_what_is_no_mathematics_gets_no_note(read, text, suffix):
    assert read(text, suffix) == ([], [])


def test_a_code_tag_that_is_left_open_hides_no_later_paragraph(read):
    assert read("<code>a\n\n$$1=2$$\n\n<code>b</code>", ".md")[0] == ["1=2"]
