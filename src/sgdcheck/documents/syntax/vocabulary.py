"""The LaTeX that is understood, with one spelling for each meaning."""

from sgdcheck.language.primitives import all_primitives
from sgdcheck.language.primitives.record import Infix, Prefix, Template
from sgdcheck.language.printing.names import LETTERS


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, others in spellings.items() for spelling in others.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = frozenset("\\" + name for name in LETTERS)

DEFINES, DEFINES_RIGHT = ":=", "=:"
MODIFIED = r"\mathrel{?}"
"""A relation with a mark that may change its meaning, as a d over = does."""
RELATIONS = _table(
    {
        "=": r"= \equiv",
        r"\ne": r"\ne \neq",
        r"\le": r"\le \leq \leqslant \leqq",
        r"\ge": r"\ge \geq \geqslant \geqq",
        "<": r"< \lt",
        ">": r"> \gt",
        r"\preceq": r"\preceq \preccurlyeq",
        r"\succeq": r"\succeq \succcurlyeq",
        r"\prec": r"\prec",
        r"\succ": r"\succ",
        r"\in": r"\in",
        r"\notin": r"\notin",
        DEFINES: r"\triangleq \coloneqq \coloneq \doteq \colonequals",
        DEFINES_RIGHT: r"\eqqcolon \eqcolon",
        r"\approx": r"\approx \simeq \approxeq \cong \asymp \propto \lesssim \gtrsim \ll \gg \lessapprox",
        r"\sim": r"\sim",
        r"\leftarrow": r"\leftarrow \gets \longleftarrow",
        r"\to": r"\to \rightarrow \longrightarrow \uparrow \downarrow",
        r"\subset": r"\subset \subseteq \supset \supseteq",
        r"\mapsto": r"\mapsto",
    }
)

GAP, ROW, DOTS, TOP = r"\quad", "\\\\", r"\dots", r"\top"
SIGNS = {sign: sign for sign in "+-/()[],;:.|&!*"} | _table(
    {
        "(": r"\lparen",
        ")": r"\rparen",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\{ \lbrace",
        r"\}": r"\} \rbrace",
        r"\langle": r"\langle \lang",
        r"\rangle": r"\rangle \rang",
        "|": r"\vert",
        r"\|": r"\| \Vert \parallel",
        r"\lvert": r"\lvert",
        r"\rvert": r"\rvert",
        r"\lVert": r"\lVert",
        r"\rVert": r"\rVert",
        r"\mid": r"\mid",
        ":": r"\colon \vcentcolon",
        "/": r"\div",
        "*": r"\ast \star",
        r"\cdot": r"\cdot \cdotp \sdot \centerdot \bullet",
        r"\times": r"\times",
        r"\circ": r"\circ",
        DOTS: r"\dots \ldots \cdots \dotsb \dotsc \dotsm \vdots",
        TOP: r"\top \intercal",
        r"\prime": r"\prime",
        r"\infty": r"\infty \infin",
        r"\nabla": r"\nabla \triangledown \bigtriangledown",
        r"\partial": r"\partial",
        r"\sum": r"\sum",
        r"\prod": r"\prod",
        r"\lim": r"\lim",
        r"\int": r"\int",
        r"\cup": r"\cup",
        r"\bigcup": r"\bigcup",
        r"\bigcap": r"\bigcap",
        r"\forall": r"\forall",
        r"\because": r"\because",
        r"\therefore": r"\therefore",
        r"\implies": r"\implies \Rightarrow \Longrightarrow",
        r"\iff": r"\iff \Leftrightarrow \Longleftrightarrow",
        r"\land": r"\land \wedge \cap",
        r"\setminus": r"\setminus \backslash",
        r"\over": r"\over",
        r"\choose": r"\choose",
        GAP: r"\quad \qquad \hfill \eqno",
        ROW: r"\\ \cr \newline",
    }
)


def _spelled(*forms: type) -> dict[str, str]:
    records = (primitive for primitive in all_primitives() if isinstance(primitive.written, forms))
    return {spelling: primitive.name for primitive in records for spelling in primitive.written.spellings}


INFIX = _spelled(Infix)
"""The name of the primitive that each sign stands for."""
SIGNS |= {
    sign: written.spellings[0]
    for written in (primitive.written for primitive in all_primitives())
    if isinstance(written, Infix)
    for sign in (*written.spellings, written.text)
}
_CALLED = _spelled(Prefix, Template) | _table(
    {"E": "E", "Var": "Var var VAR", "Cov": "Cov cov COV", "tr": "tr Tr trace Trace", "Pr": r"\Pr Prob"}
)
_CALLED |= _table({"argmin": r"\argmin", "argmax": r"\argmax", "inf": r"\inf", "sup": r"\sup"})
FUNCTIONS = {spelling.removeprefix("\\"): name for spelling, name in _CALLED.items()}
FUNCTION_COMMANDS = frozenset(spelling for spelling in _CALLED if spelling.startswith("\\"))

FONTS = _table(
    {
        r"\mathbf": r"\mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf",
        r"\mathcal": r"\mathcal",
        r"\mathscr": r"\mathscr",
        r"\mathbb": r"\mathbb \mathds \mathbbm \Bbb",
        r"\mathfrak": r"\mathfrak",
        r"\mathrm": r"\mathrm \operatorname \operatornamewithlimits \mathsf \mathtt \mathit \mathnormal",
    }
)
FONT_SWITCHES = _table({r"\mathrm": r"\rm \sf \it \tt", r"\mathbf": r"\bf", r"\mathcal": r"\cal"})
SPACING_IDIOMS = (
    (r"\mathclose", r"\bgroup"),
    (r"\aftergroup", r"\egroup"),
    (r"\aftergroup", r"\mathclose", r"\aftergroup", "{", r"\aftergroup", "}"),
)

ACCENTS = _table(
    {
        r"\bar": r"\bar \overline \widebar \Bar",
        r"\hat": r"\hat \widehat \Hat",
        r"\tilde": r"\tilde \widetilde \Tilde",
        r"\vec": r"\vec \overrightarrow \Vec",
        r"\check": r"\check \widecheck",
        r"\breve": r"\breve",
        r"\dot": r"\dot",
        r"\ddot": r"\ddot",
        r"\underline": r"\underline",
    }
)
TEXTS = _commands("text textrm textit textbf textsf texttt textnormal textup textsc textsl emph mbox hbox")
BOXES = {r"\makebox": 0, r"\scalebox": 1, r"\raisebox": 1, r"\parbox": 1, r"\resizebox": 2}
"""They hold text too, after so many sizes."""
TWO_ARGUMENTS = _table({r"\frac": r"\frac \tfrac \dfrac \cfrac", r"\binom": r"\binom \tbinom \dbinom"})

# Decoration: all that the lexer drops, or reads as if it were not there.
SPACES = _commands(", ; ! : > enspace thinspace medspace thickspace negthinspace space") | {"\\ ", "~"}
TEXT_SWITCHES = _commands(
    """tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge normalfont rmfamily sffamily upshape
    itshape bfseries"""
)
IGNORED = TEXT_SWITCHES | _commands(
    """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag mathstrut strut hline qedhere
    MoveEqLeft nobreak nonscript negmedspace negthickspace"""
)
END_MARKS = _commands("qed square blacksquare Box checkmark")
KERNS = _commands("kern mkern hskip mskip")
REFERENCES = _commands("eqref ref cref Cref autoref cite citep citet ding textcircled")
POINTERS = _commands("triangleright vartriangleright blacktriangleright rhd")
"""Before words, they open a remark."""
IGNORED_WITH_ARGUMENT = _commands("label color phantom hphantom vphantom vspace hspace mspace")
TRANSPARENT = _commands(
    """boxed Aboxed fbox mathop mathrel mathbin mathord mathopen mathclose smash mathclap mathllap mathrlap lefteqn
    shoveleft shoveright bbox mathlarger mathsmaller mathinner"""
)
CANCELS = _commands("cancel bcancel xcancel")
UNSUPPORTED = _commands(
    """pm mp odot otimes oplus iint oint det sin cos tan tanh arg argmin argmax limsup liminf lfloor rfloor
    lceil rceil cancelto emptyset exists perp dagger"""
)
"""LaTeX's own, and so no macro that the user has failed to name. One that a primitive has as a spelling is read."""

BRACES = _commands("underbrace overbrace underbracket overbracket")
SIZES = frozenset(rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))

MATRICES = frozenset(["pmatrix", "bmatrix", "vmatrix", "psmallmatrix", "bsmallmatrix"])
BARE_MATRICES = frozenset(["array", "matrix", "smallmatrix"])
"""These are matrices only in brackets."""
LAYOUTS = frozenset(
    ["align", "aligned", "split", "gather", "gathered", "equation", "multline", "multlined", "eqnarray", "flalign"]
)
LAYOUTS_WITH_COLUMNS = frozenset(["array", "alignat", "alignedat", "subarray", "IEEEeqnarray"])
