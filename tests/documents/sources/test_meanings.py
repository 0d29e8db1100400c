"""A macro has the meaning that TeX or MathJax gives it where it is used, or none."""

import pytest

from sgdcheck.documents.sources import scan

UNKNOWN = None


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.tex", files=(), **options):
        for other, content in {**dict(files), name: text}.items():
            (tmp_path / other).parent.mkdir(exist_ok=True)
            (tmp_path / other).write_text(content, encoding="utf-8")
        formulas = scan(tmp_path / name, **options).formulas
        return [UNKNOWN if formula.problem else "".join(formula.text.string.split()) for formula in formulas]

    return read


@pytest.mark.parametrize(
    ("between", "meaning"),
    [
        # Groups.
        (r"{\def\a{2}}", "1"),
        (r"{\gdef\a{2}}", "2"),
        (r"{\global\let\a\le}", r"\le"),
        (r"\begingroup\def\a{2}\endgroup", "1"),
        (r"\begin{center}\renewcommand\a{2}\end{center}", "1"),
        (r"$\def\a{2}$", "1"),
        (r"\unheard{\def\a{2}}", UNKNOWN),
        # Order.
        (r"\def\set{\def\a{2}}", "1"),
        (r"\def\set{\def\a{2}}\set", "2"),
        (r"\def\hide#1{}\hide{\def\a{2}}", "1"),
        (r"\let\again\renewcommand\again\a{2}", "2"),
        (r"\AtBeginDocument{\def\a{2}}\def\a{3}\begin{document}", "2"),
        (r"\def\b{2}\edef\a{\a\b}\def\b{3}", "12"),
        (r"\def\b{2}\def\a{\b}\def\b{3}", "3"),
        (r"\def\make#1{\expandafter\def\csname#1\endcsname{2}}\make{a}", "2"),
        # Conditionals.
        (r"\iffalse\ifx\a\b\else\fi\def\a{2}\fi", "1"),
        (r"\newif\ifx@\x@true\ifx@\def\a{2}\else\def\a{3}\fi", "2"),
        (r"\newif\ifb\ifb\def\a{2}\else\def\a{3}\fi", "3"),
        (r"\newif\ifb\unless\ifb\def\a{2}\else\def\a{3}\fi", "2"),
        (r"\ifnum\a>0 \def\a{2}\fi", "2"),
        (r"\if0\a \def\a{2}\fi", "1"),
        (r"\ifdefined\a\else\def\a{2}\fi", "1"),
        (r"\ifx\a\undefined\def\a{2}\fi", "1"),
        (r"\newtoggle{t}\toggletrue{t}\iftoggle{t}{\def\a{2}}{\def\a{3}}", "2"),
        (r"\def\a{\ifmmode 2\else 3\fi}", "2"),
        (r"\ifpdf\def\a{2}\fi", UNKNOWN),
        (r"\ifcase1 \def\a{2}\or\def\a{3}\fi", UNKNOWN),
        (r"\def\a{\ifodd\value{page}2\else3\fi}", UNKNOWN),
        # Definitions that are not understood.
        (r"\newcommand\a{2}", UNKNOWN),
        (r"\RenewDocumentCommand\a{e{_}}{2}", UNKNOWN),
        (r"\expandafter\let\expandafter\a\csname b\endcsname", UNKNOWN),
        (r"\appto\a{2}", UNKNOWN),
        (r"\pgfmathsetmacro{\a}{2}", UNKNOWN),
        (r"\foreach\a in {2,3}", UNKNOWN),
        (r"\newpage\a", "1"),
    ],
)
def test_meaning_in_latex(read, between, meaning):
    assert read(rf"\def\a{{1}} {between} \[\a\]") == [meaning]


@pytest.mark.parametrize(
    ("preamble", "name"),
    [
        (r"\newcommandx{\half}[1]{#1}", "a.tex"),
        (r"\newoperator{\half}{h}", "a.tex"),
        (r"\ifpdf\def\half{2}\fi", "a.tex"),
        (r"\foreach\x in {half}{\expandafter\gdef\csname\x\endcsname{2}}", "a.tex"),
        (r"\input{../outside}", "inner/a.tex"),
        ("<script>MathJax = {tex: {macros: {half: two()}}}</script>", "a.md"),
        ("<script>MathJax = {tex: {macros: mine}}</script>", "a.md"),
        ("<script>MathJax = {tex: {macros: {...mine}}}</script>", "a.md"),
        ("<script>MathJax.tex.macros.half = '2'</script>", "a.md"),
        ("---\nmath:\n  '\\half': [\n---", "a.md"),
    ],
)
def test_no_default_stands_in_for_a_name_that_may_be_defined(read, preamble, name):
    assert read(r"\[\half\]", name) == [r"\frac{1}{2}"]
    assert read(preamble + "\n\n\\[\\half\\]", name, {"outside.tex": ""}) == [UNKNOWN]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"\[\a\]\def\a{1}\[\a\]", [r"\a", "1"]),
        (r"\newif\ifb\ifb\[1\]\else\[2\]\fi", ["2"]),
        (r"\ifpdf\[1\]\else\[2\]\fi", ["1", "2"]),
        (r"\renewcommand\le{\ge}\[a\le b≤c\]", [r"a\geb\lec"]),
        (r"\usepackage{physics}\[\var x\]", [UNKNOWN]),
        (r"\NewDocumentCommand\f{som}{\IfBooleanTF#1SN\IfNoValueF{#2}{_#2}#3}\[\f*x\f[i]y\]", ["SxN_iy"]),
        (r"\def\f{\@ifstar\f@s\f@n}\def\f@s#1{S#1}\def\f@n#1{N#1}\[\f*x\f y\]", ["SxNy"]),
        (r"\def\eq#1{\begin{align}#1\end{align}}\eq{1=2}", ["1=2"]),
        (r"\NewDocumentEnvironment{eq}{}{\[}{\]}\begin{eq}1=2\end{eq}", ["1=2"]),
        (r"\renewenvironment{pmatrix}{|}{|}\[\begin{pmatrix}1\end{pmatrix}\]", ["|1|"]),
        (r"\begin{empheq}[box=\fbox]{align}1=1\end{empheq}", ["1=1"]),
        (r"\begin{empheq}[left=2]{align}1=1\end{empheq}", [UNKNOWN]),
    ],
)
def test_formulas_of_latex(read, text, formulas):
    assert read(text) == formulas


def test_a_local_class_and_its_packages_define_macros(read):
    files = {"mine.cls": r"\LoadClass{article}\RequirePackage{more}", "more.sty": r"\def\E{2}\endinput" "\n\\def\\E{3}"}
    assert read(r"\documentclass{mine}\begin{document}\[\E\]\end{document}", files=files) == ["2"]


SCRIPT = '<script>MathJax = {tex: {macros: {half: "2"}}}</script>'


@pytest.mark.parametrize(
    ("text", "files"),
    [
        (f"{SCRIPT}\n\n$$\\half$$", {}),
        (f"$$\\half$$\n\n{SCRIPT}", {}),
        (f"{SCRIPT}\n\n```\n{SCRIPT.replace('2', '3')}\n```\n<!-- {SCRIPT.replace('2', '4')} -->\n\n$$\\half$$", {}),
        ("${\\def\\half{2}}$ \n\n$$\\half$$", {}),
        ("---\nmath:\n  '\\half': '2'\n---\n$$\\half$$", {}),
        ("$$\\half$$", {"myst.yml": "project:\n  math:\n    '\\half': '2'"}),
        ("---\ninclude-in-header: head.txt\n---\n$$\\half$$", {"head.txt": SCRIPT}),
        ('<script src="macros.js"></script>\n\n$$\\half$$', {"macros.js": "MathJax = {macros: {half: '2'}}"}),
    ],
)
def test_meaning_in_markdown(read, text, files):
    assert read(text, "a.md", files)[-1] == "2"


@pytest.mark.parametrize("name", ["config.js", "head.md", "conf.py", "mathjax", "macros.tex"])
def test_a_macro_table_is_read_whatever_its_file_is_called(read, tmp_path, name):
    files = {name: 'config = {"tex": {"macros": {"half": ["2#1", 1]}}}'}
    assert read(r"$$\half x$$", "a.md", files, macros=tmp_path / name) == ["2x"]
