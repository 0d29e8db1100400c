"""The words and commands by which authors mark the parts of a document."""

from __future__ import annotations

from sgdcheck.documents.sources.contents import BlockKind

# As the page shows them.
NAMES: dict[BlockKind, str] = {
    "theorem": "Theorem Lemma Corollary Proposition Claim Fact Conjecture Observation Property"
    " 定理 引理 推论 命题 性质",
    "proof": "Proof Solution Answer 证明 证 解答 解",
    "assumption": "Assumption Hypothesis Condition Axiom 假设 假定 条件",
    "definition": "Definition Notation 定义",
    "algorithm": "Algorithm 算法",
    "example": "Example 例子 例题 例",
    "remark": "Remark 注记 备注 注",
    "exercise": "Exercise Problem Question 习题 练习 问题",
}
KINDS = {name.lower(): kind for kind, names in NAMES.items() for name in names.split()}
# Without a number, these words lead a passage that is no block of its own, such as the problem that a text studies.
NEED_A_NUMBER = "Notation Problem Question Condition Property 问题 条件 性质"

# The usual short names of environments, and Quarto's prefixes.
SHORT_NAMES = {
    "Theorem": "thm theo thrm",
    "Lemma": "lem lemm",
    "Corollary": "cor coro corr",
    "Proposition": "prop prp",
    "Claim": "clm",
    "Conjecture": "conj cnj",
    "Observation": "obs",
    "Proof": "pf prf proofof proofsketch ieeeproof",
    "Solution": "sol soln",
    "Assumption": "asm ass assum assump assumptions",
    "Hypothesis": "hyp",
    "Condition": "cond",
    "Definition": "def defn defi dfn",
    "Algorithm": "alg algo algorithmic algorithm2e pseudocode",
    "Example": "ex exm exa exmp eg",
    "Remark": "rem rmk remarks",
    "Exercise": "exr exer exc",
    "Problem": "prob",
}
_FULL_NAMES = {short: name for name, shorts in SHORT_NAMES.items() for short in shorts.split()}

BOOKDOWN_PREFIXES = {
    _FULL_NAMES[prefix]: prefix for prefix in ("thm", "lem", "cor", "prp", "cnj", "def", "exm", "exr", "hyp")
}

ADMONITIONS = "note tip hint warning important caution attention danger error info seealso admonition"
ASIDES = (
    "abstract figure fig table tbl tabular tabularx longtable list-table wrapfigure wraptable subfigure marginfigure"
    " margintable margin column-margin sidebar aside thebibliography"
)
ASIDE_COMMANDS = "footnote footnotetext thanks caption subcaption marginpar marginnote sidenote todo title author date"
HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")

# Regular expressions.
CONTINUATION = r"[a-z]|(?:Where|Then|Here)\b|其中|则|那么|这里|式中|且|并且"  # how a sentence goes on after a display
MENTION = "给出|表明|说明|告诉|指出|揭示|的|中|可|和|与|及|是|也|还|就"  # after "定理 2", when that only cites it
END_OF_PROOF = r"[∎□■◻◼▢]|\\(?:square|blacksquare|Box|qed\w*)|\bQ\.?E\.?D|证毕|得证"

# What a command shows, where that is plain text.
SYMBOLS = {
    **dict.fromkeys(("dots", "ldots", "textellipsis"), "…"),
    **dict.fromkeys(("qed", "qedsymbol", "square", "blacksquare", "Box", "QED"), "∎"),
    **dict.fromkeys(("quad", "qquad", "hfill", "newline", "linebreak", "enspace", "space", *"\\,;: \n\f"), " "),
    **{sign: sign for sign in "%&$#_{}"},
    **{"S": "§", "L": "Ł", "l": "ł", "o": "ø", "ss": "ß", "LaTeX": "LaTeX", "TeX": "TeX", "proofname": "Proof"},
}

# How many arguments of a command are not shown.
_HIDDEN_ARGUMENTS = {
    1: "vspace hspace index color textcolor colorbox href includegraphics bibliography bibliographystyle pagestyle"
    " thispagestyle bibitem nocite parbox raisebox scalebox hypertarget hyperlink phantom stepcounter refstepcounter"
    " newcounter theoremstyle hypersetup captionsetup pagenumbering microtypesetup input include"
    " begin{minipage} begin{tabular} begin{longtable} begin{subfigure} begin{multicols} begin{thebibliography}",
    2: "setlength addtolength setcounter addtocounter rule resizebox multicolumn fontsize numberwithin"
    " SetKwInOut SetKwInput begin{wrapfigure} begin{wraptable} begin{tabularx} begin{list}",
    3: "addcontentsline definecolor",
}
HIDDEN_ARGUMENTS = {name: count for count, names in _HIDDEN_ARGUMENTS.items() for name in names.split()}

# The commands that start a line of an algorithm, in lower case: their words, the words after their argument, and
# those that end the body if that follows in braces, as in algorithm2e.
STATEMENTS = {
    **dict.fromkeys(("state", "statex", ";", "\\"), ("", "", "")),
    **dict.fromkeys(("require", "input", "kwin", "kwdata"), ("input:", "", "")),
    **dict.fromkeys(("ensure", "output", "kwout", "kwresult"), ("output:", "", "")),
    **dict.fromkeys(("return", "kwret"), ("return", "", "")),
    **dict.fromkeys(("if", "uif", "lif", "eif"), ("if", "then", "end if")),
    **dict.fromkeys(("elsif", "elseif", "uelseif"), ("else if", "then", "end if")),
    **dict.fromkeys(("else", "uelse", "lelse"), ("else", "", "")),
    **{f"end{word}": (f"end {word}", "", "") for word in ("for", "while", "if", "loop", "function", "procedure")},
    **{word: (word, "", "") for word in ("repeat", "until", "loop", "function", "procedure")},
    "for": ("for", "do", "end for"),
    "forall": ("for all", "do", "end for"),
    "foreach": ("for each", "do", "end for"),
    "while": ("while", "do", "end while"),
}
KEYWORDS = {"to": " to ", "kwto": " to ", "and": " and ", "or": " or ", "not": " not "}
COMMENTS = ("comment", "tcp", "tcc")


def named(environment: str) -> tuple[BlockKind, str] | None:
    """The kind and the name of an environment such as `lem`, `prf:lemma` or `mylemma*`."""
    word = environment.lower().rstrip("*").rpartition(":")[2]
    word = _FULL_NAMES.get(word.removeprefix("my"), word.removeprefix("my")).lower()
    return (KINDS[word], word.capitalize()) if word in KINDS else None
