"""The words of an argument, in English and Chinese.

They are matched against a passage as `spelled` gives it: a reference is ⟦label⟧, a formula that is only a name is x,
any other inline formula is §, and a display is ¶.
"""

from __future__ import annotations

import re

from sgdcheck.documents.infer.prose.phrases import INLINE
from sgdcheck.documents.infer.prose.sentences import Sentence
from sgdcheck.documents.sources import Reference

_FONT = r"\\(?:math\w+|boldsymbol|bm)\s*"
_SUBSCRIPT = r"(?:_\s*(?:\w|\{[\w\s_]+\}))?"
_NAME = rf"(?:{_FONT})?\{{?(?:[A-Za-z]|\\(?:mu|beta|alpha|ell|lambda|phi))\}}?{_SUBSCRIPT}"
_NAMES = re.compile(rf"{_NAME}(?:\s*,\s*{_NAME})*[.,]?")
REFERENCE_COMMAND = r"\\(?:eq|[cC]|auto|page)?ref\*?\s*"
_MARKUP = re.compile(
    r"\\(?:label|end)\{[^{}]*\}|\\(?:text\w*|mbox|mathrm|rm|tag\*?|q?quad|hfill|left|right|no(?:number|tag)|because"
    r"|tiny|small|scriptsize|footnotesize)(?![A-Za-z])|\\[\\,;:! ]|[&~]"
)

NUMBER = r"[A-Z]?\.?\d+(?:\.\d+)*"
GROUND = re.compile(
    rf"""⟦(?P<label>[^⟧]*)⟧
    | (?P<kind>assumption|lemma|theorem|proposition|corollary|假设|引理|定理|命题|推论)\s*(?P<number>{NUMBER})
      (?![\d.]*\s*(?:of|in|from)\b)
    | [(（](?P<tag>{NUMBER}[a-z']?|\*+)[)）]
    | (?:(?P<convexity>(?:strong(?:ly)?[\s-]+)?convex(?:ity)?|强?凸性)|(?P<smoothness>smooth(?:ness)?|光滑性))
      (?:\s+of\s+(?:each\s+|the\s+)?[a-z]\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
"""Something that a reason names."""

LEADS_A_REASON = re.compile(
    r"\b(?:by|from|us(?:e|es|ed|ing)|applying|combining|substituting|plugging|summing|due to)\b|由|根据|利用|代入|结合",
    re.IGNORECASE,
)

_GLUE = r"""[a-z]|the|and|then|we|it|have|has|get|obtain|holds?|that|following|is|for\ (?:all|any|every|each)(?:\s*§)?
    |inequality|hence|thus|so|therefore|now|finally|moreover|furthermore|also"""
_CHINESE_GLUE = r"对于?(?:任意|所有)的?\s*§?|我们|于是|因此|所以|从而|那么|成立|可得|可知|得到|[的有得则和与及且]"


def _only(words: str, chinese: str) -> re.Pattern[str]:
    """Matches a passage that has no words but these and glue."""
    word = rf"(?<![a-z])(?:{words}|{_GLUE})(?![a-z])|{chinese}|{_CHINESE_GLUE}"
    return re.compile(rf"(?:{word}|[\s.,;:()\[\]–\-，。；：、（）∎□])*+", re.IGNORECASE | re.VERBOSE)


AROUND_A_REASON = _only(
    r"""by|from|us(?:e|es|ed|ing)|applying|since|because|due\ to|follows|gives|yields|implies|first|next|again|where
    |eqn?s?|equation|assumptions?|lemma|theorem|proposition|corollary""",
    "由于?|根据|利用|因为|假设|引理|定理|式|再",
)
AROUND_A_CONCLUSION = _only(
    r"(?:where|with|for|of|by)\s*§|iterates?|satisf(?:y|ies)|(?:stochastic\ )?gradient\ descent|s?gd|of|one|step|bound",
    r"其中\s*§|迭代|满足",
)
ENDS_A_PROOF = _only(
    r"""this|which|as|claimed|desired|required|stated|complet(?:es|ing)|conclud(?:es|ing)|finish(?:es|ing)|prov(?:es|ing)
    |proof|claim|result|statement|theorem|lemma|are|done|complete|qed|what|wanted|to|show|prove|was|be|shown""",
    "证毕|得证|命题|定理|引理|结论|即|证",
)

EXPLAINS_A_MARK = re.compile(r"\s*(?:(?:follows|is|holds|uses|comes|we use[sd]?)\b|由|利用|根据|是)")
"""After the (a) of "where (a) follows from convexity"."""

CONCLUDES = re.compile(r"\bthen\b|则|那么", re.IGNORECASE)

IS_INDIRECT = re.compile(
    r"\b(?:suffic\w+|enough|remains|induct\w+|contradict\w+|cases?|conversely|symmetr\w+|similarly|sketch|omit\w*"
    r"|exercise|generality|wlog|only)\b|只需|归纳|矛盾|情形|反之|同理|不妨",
    re.IGNORECASE,
)
"""In a proof: its last line need not be its theorem."""

CITES_ASSUMPTIONS = re.compile(rf"(?:assumptions?|假设)(?:(?:\s|[,–、和-]|and)*(?:⟦[^⟧]*⟧|{NUMBER}))+", re.IGNORECASE)

TAKES_OVER = re.compile(
    r"⟦|\b(?:same|above|previous\w*|before|setting|standing|assumptions?|conditions?|hypothes[ie]s|lemma|theorem"
    r"|addition\w*|also|further\w*|moreover)\b|假设|上述|条件|引理|定理|进一步",
    re.IGNORECASE,
)
"""In a theorem: it may have hypotheses that stand elsewhere."""


def spelled(sentence: Sentence) -> str:
    pieces = list(sentence.text)
    for offset, part in sentence.parts.items():
        if isinstance(part, Reference):
            pieces[offset] = f"⟦{part.label}⟧"
        elif not part.display:
            pieces[offset] = " x " if _NAMES.fullmatch(part.text.string) else INLINE
    return "".join(pieces)


def spelled_note(latex: str) -> str:
    r"""A note in a formula, such as `\text{(by \eqref{a})}`, in the same form."""
    text = re.sub(rf"{REFERENCE_COMMAND}\{{([^{{}}]*)\}}", r"⟦\1⟧", latex)
    text = re.sub(r"\$([^$]*)\$", lambda inline: " x " if _NAMES.fullmatch(inline[1]) else INLINE, text)
    return re.sub(r"[{}]", "", _MARKUP.sub(" ", text))
