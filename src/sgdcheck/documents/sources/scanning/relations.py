"""Recognise a relation in text that is not read as a formula, so that a note can say so."""

from __future__ import annotations

import re

COMMAND = re.compile(
    r"\\(?:n?[lg]eq?(?:q|slant)?|[lg]t|neq?|equiv|approx|sim(?:eq)?|(?:less|gtr)sim|(?:prec|succ)(?:eq|curlyeq)?|ll|gg"
    r"|propto|triangleq|coloneqq?|defeq|eqdef)(?![A-Za-z])"
)
# In prose, these show that a command or an environment that is not known has started a formula.
ONLY_IN_FORMULAS = re.compile(
    r"\\(?:[dt]?frac|sum|prod|int|nabla|in|subset(?:eq)?|equation|align|begin\{(?:\w*cases|array|\w*matrix)\})"
)
SIGN = "=<>≤≥≠≈≡⩽⩾≦≧⪯⪰≼≽≺≻≲≳≜≔＝＜＞"
ANY = re.compile(rf"[{SIGN}]|{COMMAND.pattern}")

_REACH = 40  # characters on either side of a sign that tell what it is
_KEY = re.compile(
    r"(?:(?<![\\\w])[A-Za-z][\w-]{2,}|[\[,]\s*[A-Za-z][\w -]{2,}"
    r"|\\\w*(?:penalty|badness|tolerance|stretch|output)\s*)$"
)
_SETTING = re.compile(r"""\s*(?:["']|-?[\d.]+ ?(?:pt|[cm]m|in|e[mx]|px|\\\w*width)\b)""")


def is_relation(text: str, offset: int) -> bool:
    """Whether a sign in prose relates two things, and is not part of `width=3cm`, `==`, `->` or a block quote."""
    before, after = text[max(offset - _REACH, 0) : offset], text[offset + 1 : offset + _REACH]
    if text[offset] == "=":
        is_markup = before.endswith("=") or after.startswith(("=", ">"))
        return not (is_markup or _KEY.search(before) or _SETTING.match(after))
    if text[offset] in "<>":
        return bool(re.search(r"[\w)}|] ?$", before.rpartition("\n")[2]) and re.match(r" ?[\w(\\|]", after))
    return True
