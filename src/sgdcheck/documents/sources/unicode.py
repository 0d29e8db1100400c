"""Spell Unicode mathematics, typographic signs and Chinese punctuation as LaTeX."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from pylatexenc.latexencode import get_builtin_uni2latex_dict

ODD_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\f\v\x85]")
INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\ufe0e\ufe0f\ufeff"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᵏᵗᵈʲᵐᵖˢᴺᴹᴷ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"

ACCENTS = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0307": r"\dot",
    "\u20d7": r"\vec",
}

# Where pylatexenc's table has no entry, or one meant for text mode.
SIGNS = {
    **dict.fromkeys("−–—‐‑‒﹣", "-"),
    **dict.fromkeys("‖∥", r"\|"),
    **dict.fromkeys("·⋅∙・", r"\cdot"),
    **dict.fromkeys("′’‘", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("≤⩽≦", r"\le"),
    **dict.fromkeys("≥⩾≧", r"\ge"),
    **dict.fromkeys("⪯≼", r"\preceq"),
    **dict.fromkeys("⪰≽", r"\succeq"),
    **dict.fromkeys("⟨〈\u2329", r"\langle"),
    **dict.fromkeys("⟩〉\u232a", r"\rangle"),
    **dict.fromkeys("∗⁎", "*"),
    **dict.fromkeys("⊤⊺", r"\top"),
    **dict.fromkeys("∕⁄", "/"),
    "。": ".",
    "、": ",",
    "【": "[",
    "】": "]",
    "″": "''",
    "≠": r"\ne",
    "≜": r"\triangleq",
    "≝": r"\triangleq",
    "≔": ":=",
    "≕": "=:",
    "∣": r"\mid",
    "×": r"\times",
    "÷": r"\div",
    "±": r"\pm",
    "…": r"\dots",
    "⋯": r"\cdots",
    "⋆": r"\star",
    "∘": r"\circ",
    "√": r"\sqrt",
    "→": r"\to",
    "←": r"\leftarrow",
    "⇒": r"\Rightarrow",
    "⟹": r"\implies",
    "⇔": r"\iff",
    "∆": r"\Delta",
    "ℓ": r"\ell",
    "µ": r"\mu",
    "ϵ": r"\epsilon",
    "ϕ": r"\phi",
}

# Words in a character's Unicode name, most specific first.
FONTS = (
    ("DOUBLE-STRUCK", r"\mathbb"),
    ("SCRIPT", r"\mathcal"),
    ("FRAKTUR", r"\mathfrak"),
    ("BLACK-LETTER", r"\mathfrak"),
    ("MONOSPACE", r"\mathtt"),
    ("BOLD ITALIC", r"\boldsymbol"),
    ("BOLD", r"\mathbf"),
    ("SANS-SERIF", r"\mathsf"),
)


def plain_spaces(text: str) -> str:
    """Make every odd space an ordinary one, leaving columns as they were."""
    return ODD_SPACES.sub(" ", text)


@cache
def spell(sign: str) -> str:
    """LaTeX for a character with its accents, or for a run of raised or lowered ones. Unknown signs stay."""
    if sign.isascii():
        return sign
    if sign in SIGNS:
        return SIGNS[sign]
    if sign[0] in SUPERSCRIPTS + SUBSCRIPTS:
        mark = "^" if sign[0] in SUPERSCRIPTS else "_"
        return mark + "{" + "".join(map(spell, unicodedata.normalize("NFKC", sign))) + "}"
    parts = unicodedata.normalize("NFD", sign)
    if len(parts) > 1 and parts[-1] in ACCENTS:
        return ACCENTS[parts[-1]] + "{" + spell(parts[:-1]) + "}"
    if len(sign) > 1:
        composed = unicodedata.normalize("NFC", sign)
        return spell(composed) if len(composed) == 1 else sign
    return _spell_character(sign)


def _spell_character(sign: str) -> str:
    if sign in INVISIBLE:
        return ""
    plain = unicodedata.normalize("NFKC", sign)
    kind = unicodedata.decomposition(sign).partition(" ")[0]
    if kind == "<font>":
        name = unicodedata.name(sign)
        font = next((command for word, command in FONTS if word in name), None)
        return f"{font}{{{spell(plain)}}}" if font else spell(plain)
    if kind == "<fraction>" and not plain.endswith("⁄"):
        return r"\frac{" + plain.replace("⁄", "}{") + "}"
    if kind in ("<wide>", "<small>"):
        return spell(plain)
    known = re.fullmatch(r"\\ensuremath\{(.*)\}", get_builtin_uni2latex_dict().get(ord(sign), ""))
    return known[1] if known else sign
