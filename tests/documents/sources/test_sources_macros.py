"""Macros, Unicode, and the files that macros come from."""

import pytest

from sgdcheck.documents.sources import scan


def expanded(tmp_path, formula, preamble="", name="a.tex", **options):
    (tmp_path / name).write_text(f"{preamble}\n\n\\[ {formula} \\]", encoding="utf-8")
    found = scan(tmp_path / name, **options).formulas[-1]
    return found.problem or "".join(found.text.string.split())


@pytest.mark.parametrize(
    ("preamble", "formula", "expected"),
    [
        (r"\newcommand{\w}{\omega}", r"\w + \wedge", r"\omega+\wedge"),
        (r"\newcommand*\f[2]{#2-#1}", r"\f{a+b}c", "c-a+b"),
        (r"\newcommand{\n}[2][2]{\|#2\|_{#1}}", r"\n{x} \n[H]{y}", r"\|x\|_{2}\|y\|_{H}"),
        (r"\newcommand{\a}{1}\renewcommand{\a}{2}\providecommand{\a}{3}", r"\a", "2"),
        (r"\providecommand{\E}{E}", r"\E", "E"),
        (r"\def\ip#1#2{(#1|#2)}", r"\ip ab", "(a|b)"),
        (r"\def\pair(#1,#2){#1+#2}", r"\pair(a,{b,c})", "a+{b,c}"),
        (r"\def\1{\mathbf{1}}", r"\1", r"\mathbf{1}"),
        (r"\def\a{1}\let\b\a\def\a{2}", r"\a\b", "21"),
        (r"\let\old=\sqrt\renewcommand{\sqrt}[1]{\old{#1}}", r"\sqrt x", r"\sqrt{x}"),
        (r"\DeclareMathOperator*{\trace}{Tr}", r"\trace A", r"\operatorname{Tr}A"),
        (r"\def\s{\mathbb{E}}\DeclareMathOperator{\Ex}{\s}", r"\Ex", r"\mathbb{E}"),
        (
            r"\DeclarePairedDelimiter{\nm}{\lVert}{\rVert}",
            r"\nm*{x}\nm[\big]y",
            r"\left\lVertx\right\rVert\left\lVerty\right\rVert",
        ),
        (r"\DeclarePairedDelimiterX{\p}[2]{(}{)}{#1,#2}", r"\p ab", r"\left(a,b\right)"),
        (r"\NewDocumentCommand{\q}{O{t} m}{#2_#1}", r"\q x \q[s]y", "x_ty_s"),
        ("\\newcommand{\\a}% why }\n{x% and }\n}", r"\a", "x"),
        (r"\def\a{ab}\def\b{cd}", r"\frac\a\b \frac1\b \bar\a", r"\frac{ab}{cd}\frac1{cd}\bar{ab}"),
        (r"\let\old\left\renewcommand{\left}{\mathopen{}\bgroup\old}", r"\left(", r"\left("),
        (r"% \def\a{1}", r"\a", r"\a"),
        ("", r"\newcommand{\a}{1} \a", "1"),
        ("", r"\E\norm{x}^2 \in \R", r"\mathbb{E}\left\|x\right\|^2\in\mathbb{R}"),
        ("", r"\ip{x}{y} \ip{x, y}{z}", r"\langlex,y\rangle\langlex,y\rangle{z}"),
        (r"\newcommand{\T}{\mathcal{T}}", r"\T", r"\mathcal{T}"),
        (r"\newcommand{\f}[2]{#1}", r"\f{a}", r"\f lacks an argument"),
    ],
)
def test_macros(tmp_path, preamble, formula, expected):
    assert expanded(tmp_path, formula, preamble) == expected


def test_a_control_word_does_not_run_into_the_next_letter(tmp_path):
    (tmp_path / "a.tex").write_text(r"\def\f#1{\eta#1} \[ \f{x} γx \]", encoding="utf-8")
    assert scan(tmp_path / "a.tex").formulas[0].text.string == r"\eta x \gamma x"


@pytest.mark.parametrize(
    "preamble",
    [
        r"$$\newcommand{\w}{\omega}$$",
        r"<div hidden>\( \def\w{\omega} \)</div>",
        "---\nheader-includes:\n  - \\newcommand{\\w}{\\omega}\n---",
        r"\newcommand{\w}{\omega}",
    ],
)
def test_macros_in_markdown(tmp_path, preamble):
    assert expanded(tmp_path, r"\w", preamble, "a.md") == r"\omega"
    assert len(scan(tmp_path / "a.md").formulas) == 1


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("‖θ − μ‖² ≤ σ₁²", r"\|\theta-\mu\|^{2}\le\sigma_{1}^{2}"),
        ("xₜ₊₁ᵀ H⁻¹", "x_{t+1}^{T}H^{-1}"),
        ("𝔼［𝐱］ ∈ ℝ，𝑦。", r"\mathbb{E}[\mathbf{x}]\in\mathbb{R},y."),
        ("x̄ ŷ θ̂ ½ √12", r"\bar{x}\hat{y}\hat{\theta}\frac{1}{2}\sqrt{12}"),
        ("∑ ∏ ∇ ∞ ⟨a,b⟩ ⪯ ≠ =\u0338 Σ", r"\sum\prod\nabla\infty\langlea,b\rangle\preceq\ne\ne\Sigma"),
        ("a\u00a0=\u200b\u3000b", "a=b"),
        (r"a 其中 \text{对所有 θ}", r"a\text{其中}\text{对所有θ}"),
        ("a ☃ b", "a☃b"),
    ],
)
def test_unicode(tmp_path, typed, expected):
    assert expanded(tmp_path, typed) == expected


def test_inputs_give_their_macros(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.tex").write_text(r"\def\a{1} \input parts/two.tex \[ x = y \]")
    (tmp_path / "parts/two.tex").write_text(r"\def\b{2}")
    (tmp_path / "local.sty").write_bytes(b"% Acrobat\x92s\n\\def\\c{3}")
    assert expanded(tmp_path, r"\a\b\c", r"\usepackage[x]{amsmath, local}\input{parts/one}") == "123"


def test_a_quarto_include_gives_its_macros(tmp_path):
    (tmp_path / "_macros.qmd").write_text(r"$$\def\a{1}$$")
    assert expanded(tmp_path, r"\a", "{{< include _macros.qmd >}}", "a.qmd") == "1"


@pytest.mark.parametrize("name", ["../outside", "link", "{absolute}"])
def test_nothing_is_input_from_outside_the_folder_tree(tmp_path, name):
    folder = tmp_path / "paper"
    folder.mkdir()
    (tmp_path / "outside.tex").write_text(r"\def\a{1}")
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    assert expanded(folder, r"\a", rf"\input{{{name.format(absolute=tmp_path / 'outside')}}}") == r"\a"
    assert "--macros" in scan(folder / "a.tex").notes[0]


def test_a_preamble_takes_macros_and_no_text_from_one_folder_up_and_no_further(tmp_path):
    folder = tmp_path / "course" / "lecture"
    folder.mkdir(parents=True)
    (tmp_path / "far.tex").write_text(r"\def\b{2}")
    (folder.parent / "near.tex").write_text(r"\def\a{1} private \[ 3 = 4 \]")
    preamble = r"\documentclass{article}\input{../near}\input{../../far}"
    (folder / "a.tex").write_text(preamble + r"\begin{document}\[\a\b\]\end{document}")
    source = scan(folder / "a.tex")
    assert [formula.text.string for formula in source.formulas] == [r"1\b"]
    assert len(source.pages) == 1 and "../../far" in source.notes[0]


def test_the_document_overrides_a_macro_file(tmp_path):
    (tmp_path / "m.sty").write_text(r"\def\a{1}\def\b{2}")
    assert expanded(tmp_path, r"\a\b", r"\renewcommand{\b}{3}", macros=tmp_path / "m.sty") == "13"


def test_a_mathjax_header_gives_its_macros(tmp_path):
    (tmp_path / "head.html").write_text(
        r"""<script>MathJax = {tex: {macros: {RR: "{\\bf R}", 'sq': ["#1^2", 1]}, tags: "ams"}};</script>
        <p style="width: 100%">\( \def\a{1} \)</p>"""
    )
    assert expanded(tmp_path, r"\RR \sq{x} \a \tags", macros=tmp_path / "head.html") == r"{\bfR}x^21\tags"
