"""What common macros mean when a document does not say, since they are usually defined in another file.

Only names on which authors agree belong here: a wrong default would be a silent misreading.
"""

import re
from functools import cache

from pylatexenc.latexencode import get_builtin_uni2latex_dict

DEFAULTS = r"""
\def\E{\mathbb{E}} \def\EE{\mathbb{E}} \def\bbE{\mathbb{E}} \def\Expect{\mathbb{E}} \def\expect{\mathbb{E}}
\def\R{\mathbb{R}} \def\RR{\mathbb{R}} \def\bbR{\mathbb{R}} \def\reals{\mathbb{R}} \def\Reals{\mathbb{R}}
\def\N{\mathbb{N}} \def\NN{\mathbb{N}} \def\Z{\mathbb{Z}} \def\ZZ{\mathbb{Z}}
\def\P{\mathbb{P}} \def\PP{\mathbb{P}} \def\bbP{\mathbb{P}} \def\Prob{\mathbb{P}}
\def\Var{\operatorname{Var}} \def\var{\operatorname{Var}} \def\Cov{\operatorname{Cov}} \def\cov{\operatorname{Cov}}
\def\tr{\operatorname{tr}} \def\Tr{\operatorname{tr}} \def\trace{\operatorname{tr}} \def\Trace{\operatorname{tr}}
\def\diag{\operatorname{diag}} \def\argmin{\operatorname{argmin}} \def\argmax{\operatorname{argmax}}
\def\T{\top} \def\trans{\top} \def\transpose{\top} \def\tran{\top}
\def\grad{\nabla} \def\eps{\epsilon} \def\half{\frac{1}{2}}
\def\defeq{:=} \def\eqdef{:=}
\DeclarePairedDelimiter\norm{\|}{\|} \DeclarePairedDelimiter\Norm{\|}{\|}
\DeclarePairedDelimiter\abs{|}{|} \DeclarePairedDelimiter\Abs{|}{|}
\DeclarePairedDelimiter\paren{(}{)} \DeclarePairedDelimiter\Paren{(}{)}
\def\sqnorm#1{\left\|#1\right\|^2}
\def\nicefrac#1#2{\frac{#1}{#2}} \def\sfrac#1#2{\frac{#1}{#2}}

% Typesetting that has no meaning.
\def\ensuremath#1{#1} \def\xspace{} \def\protect{} \def\relax{} \def\delimsize{} \def\qedhere{}
\def\allowbreak{} \newcommand\displaybreak[1][]{} \newcommand\allowdisplaybreaks[1][]{} \def\raisetag#1{}
\def\addtocounter#1#2{} \def\stepcounter#1{} \def\refstepcounter#1{} \def\mathchoice#1#2#3#4{#1}
\def\splitfrac#1#2{#1 #2} \def\splitdfrac#1#2{#1 #2}
\def\displaylines#1{#1} \def\eqalign#1{#1}
"""
TYPESETTING = frozenset(re.findall(r"\\[A-Za-z]+", DEFAULTS.partition("% Typesetting")[2])) - {r"\def", r"\newcommand"}

# The names to which a standard package gives another meaning than they have here.
PACKAGES = {
    "physics": r"\var \div",
    "complexity": r"\E \EE \P \PP \R",
}

# What a standard package defines, once it is loaded.
PACKAGE_MACROS = {
    "physics": r"""
        \def\qty{\@ifnextchar({}{\@ifnextchar[{}{\quantity}}} \def\vb#1{\mathbf{#1}} \def\flatfrac#1#2{\frac{#1}{#2}}
        \DeclarePairedDelimiter\pqty{(}{)} \DeclarePairedDelimiter\bqty{[}{]} \DeclarePairedDelimiter\Bqty{\{}{\}}
        \DeclarePairedDelimiter\vqty{|}{|} \def\vdot{\cdot} \def\order#1{\mathcal{O}(#1)}
        \def\qq#1{\quad\text{#1}\quad} \def\qand{\qq{and}} \def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qc{,\quad}
        \def\dv#1{\@ifnextchar\bgroup{\@derivative{\mathrm{d}}{#1}}{\@derivative{\mathrm{d}}{}{#1}}}
        \def\pdv#1{\@ifnextchar\bgroup{\@derivative\partial{#1}}{\@derivative\partial{}{#1}}}
        \def\@derivative#1#2#3{\frac{#1 #2}{#1 #3}\@ifnextchar\bgroup{\partialderivative}{}}
    """,
    "commath": r"""
        \newcommand\del[2][]{(#2)} \newcommand\sbr[2][]{[#2]} \newcommand\cbr[2][]{\{#2\}}
        \newcommand\abs[2][]{\lvert#2\rvert} \newcommand\norm[2][]{\lVert#2\rVert}
    """,
}

# These take either `{x, y}` or `{x}{y}`.
INNER_PRODUCTS = (r"\ip", r"\inner", r"\iprod", r"\innerprod", r"\inprod", r"\dotp", r"\dotprod", r"\braket")

# Built-in commands whose arguments need braces once a macro among them is expanded, as in `\frac\half\eta`.
ARITIES = {
    **dict.fromkeys((r"\frac", r"\tfrac", r"\dfrac", r"\binom", r"\overset", r"\underset", r"\stackrel"), 2),
    **dict.fromkeys((r"\bar", r"\hat", r"\tilde", r"\vec", r"\dot", r"\overline", r"\widehat", r"\widetilde"), 1),
    **dict.fromkeys((r"\sqrt", r"\mathbf", r"\boldsymbol", r"\bm", r"\mathrm", r"\mathcal", r"\mathbb"), 1),
}

_OPERATORS = r"\exp \log \ln \max \min \lim \Pr \le \ge \ne \to \top \| \left \right \text \mid \cdot"
_HEADINGS = (r"\section", r"\subsection", r"\subsubsection", r"\paragraph", r"\subparagraph")
_SPACING = re.compile(r"[{}\s]|\\(?:math(?:open|close)|[be]group|aftergroup|relax|!)")


@cache
def built_ins() -> frozenset[str]:
    """Commands that LaTeX or its usual packages define for formulas."""
    symbols = re.findall(r"\\ensuremath\{(\\[A-Za-z]+)\}", " ".join(get_builtin_uni2latex_dict().values()))
    return frozenset([*symbols, *ARITIES, *_OPERATORS.split()])


def only_tunes(name: str, body: list[str] | None) -> bool:
    r"""Whether a definition leaves a built-in's meaning alone, as one that mends the spacing of `\left` does."""
    if name in (r"\label", r"\tag", r"\eqref") or (name in _HEADINGS and (not body or r"\@startsection" in body)):
        return True
    if name not in (r"\left", r"\right", r"\middle") or body is None:
        return False
    return all(_SPACING.fullmatch(token) or token in (name, rf"\m{name[1:]}") for token in body)
