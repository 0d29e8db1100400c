"""The LaTeX of authors, respelled in the part of it that the converter to MathML knows."""

from __future__ import annotations

import re
from collections.abc import Iterator

MACROS = {
    **dict.fromkeys(("mathds", "mathbbm", "Bbb"), r"\mathbb{#1}"),
    **dict.fromkeys(("mbox", "hbox", "textup", "textmd", "textsc", "textsl", "intertext"), r"\text{#1}"),
    **dict.fromkeys(("ensuremath", "smash", "lefteqn", "mathclap", "mathllap", "mathrlap", "shoveleft"), "{#1}"),
    **dict.fromkeys(("nicefrac", "sfrac"), "{#1}/{#2}"),
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "cases": r"\begin{cases}#1\end{cases}",
    "pmb": r"\boldsymbol{#1}",
}
"""For the converter, which shows any other unknown command by its name."""

_SIZES = "tiny|scriptsize|footnotesize|small|normalsize|large|Large"
_LAYOUT = (
    f"nonumber|notag|qedhere|hfill|allowbreak|displaybreak|protect|relax|xspace|centering|(?:b|e|after)group|{_SIZES}"
)
_RESPELLED = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"\\(?:{_LAYOUT})(?![A-Za-z])|\\(?:label|vspace\*?)\s*\{{[^{{}}]*\}}", " "),
        (r"\\(begin|end)\s*\{(?:split|align\*?|eqnarray\*?)\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\s*\{(?:gather\*?|multlined?\*?)\}", r"\\\1{gathered}"),
        (r"\\hyperref\s*\[[^\]]*\]", ""),
        (r"\\(?:begin|end)\s*\{equation\*?\}", " "),
        (r"\\(left|[bB]igg?l?)\s*<", r"\\\1\\langle "),
        (r"\\(right|[bB]igg?r?)\s*>", r"\\\1\\rangle "),
        (r"(?<=\})\s*\\(?:no)?limits(?![A-Za-z])", ""),
        (r"(?<=\\\\)\s*\[[-\d. ]+[a-z]{2}\]", ""),
    )
]
_TEXT = re.compile(r"\\(?:text(?:rm|normal|it|bf|up)?|[mh]box|intertext)\s*\{")
_GROUPING = re.compile(r"\\(?:begin|end|left|right)(?![A-Za-z])|\\.|[{}&]", re.DOTALL)
_DEPTH = {"{": 1, "}": -1, r"\begin": 1, r"\end": -1, r"\left": 1, r"\right": -1}


def respelled(latex: str) -> str:
    for pattern, replacement in _RESPELLED:
        latex = pattern.sub(replacement, latex)
    return _without_math_in_text(latex)


def _without_math_in_text(latex: str) -> str:
    r"""`\text{if $x > 0$}` becomes `\text{if }x > 0\text{}`."""
    done = ""
    while opening := _TEXT.search(latex):
        end = group_end(latex, opening.end())
        parts = re.split(r"(?<!\\)\$|\\[()]", latex[opening.end() : end])
        done += latex[: opening.start()]
        spelled = "".join(part if number % 2 else f"{opening[0]}{part}}}" for number, part in enumerate(parts))
        done += f"{{{spelled}}}" if parts[1:] else spelled
        latex = latex[end + 1 :]
    return done + latex


def outermost(latex: str, start: int = 0) -> Iterator[re.Match[str]]:
    r"""The braces, `&` and `\\` that are in no group, environment or pair of `\left` and `\right`."""
    depth = 0
    for token in _GROUPING.finditer(latex, start):
        if depth <= 0:
            yield token
        depth += _DEPTH.get(token[0], 0)


def group_end(latex: str, inside: int, closer: str = "}") -> int:
    """Where the group that is open at an offset is closed."""
    return next((token.start() for token in outermost(latex, inside) if token[0] == closer), len(latex))
