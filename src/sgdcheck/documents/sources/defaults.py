"""What common macros mean when a document does not say, since they are usually defined in another file.

Only names on which authors agree belong here: a wrong default would be a silent misreading.
"""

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
\def\allowbreak{} \def\displaybreak{} \def\require#1{}
"""

# Preambles redefine these to tune their spacing, with commands that mean nothing here.
FIXED = (r"\left", r"\right", r"\middle", r"\label", r"\tag", r"\eqref")

# These take either `{x, y}` or `{x}{y}`.
INNER_PRODUCTS = (r"\ip", r"\inner", r"\iprod", r"\innerprod", r"\inprod", r"\dotp", r"\dotprod")

# Built-in commands whose arguments need braces once a macro among them is expanded, as in `\frac\half\eta`.
ARITIES = {
    **dict.fromkeys((r"\frac", r"\tfrac", r"\dfrac", r"\binom", r"\overset", r"\underset", r"\stackrel"), 2),
    **dict.fromkeys((r"\bar", r"\hat", r"\tilde", r"\vec", r"\dot", r"\overline", r"\widehat", r"\widetilde"), 1),
    **dict.fromkeys((r"\sqrt", r"\mathbf", r"\boldsymbol", r"\bm", r"\mathrm", r"\mathcal", r"\mathbb"), 1),
}
