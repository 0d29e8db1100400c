"""A user's words and formulas as Markdown that shows them and does nothing else."""

from __future__ import annotations

import html
import re

from sgdcheck.reports.markup.mathml import parsed, split_math
from sgdcheck.reports.markup.words import split_message

# Spellings that mean the same to LaTeX and nothing to Markdown or HTML.
_RESPELLED = {r"\|": r"\Vert ", "|": r"\vert ", "<": r"\lt ", ">": r"\gt ", "](": "] (", "*": r"\ast "}
_TO_RESPELL = re.compile(r"\\.|[|<>*]|\]\(")

# These would end the formula early, or change the formulas after it.
_UNSAFE = re.compile(r"[$`%]|\\(?:[a-z]*command|[egx]?def|let|global|Declare[A-Za-z]*)(?![A-Za-z])")


def code(text: str) -> str:
    """Code spans. A bar stands outside them, since inside it would have to be written differently in a table."""
    return r"\|".join(map(_span, text.split("|")))


def _span(text: str) -> str:
    text = " ".join(text.split())
    ticks = "`" * (_longest_ticks(text) + 1)
    padding = " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def fenced(text: str) -> str:
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}text\n{text}\n{ticks}"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def plain(text: str) -> str:
    """Text on one line, in which nothing is markup."""
    escaped = re.sub(r"\s+|\S+", lambda word: _plain_word(word[0]), text)
    return re.sub(r"^(\s*)([-+=]|\d+(?=[.)](?:\s|$)))", _not_a_list, escaped)


def _plain_word(word: str) -> str:
    if word.isspace():
        return " "
    if "$" in word or "\\" in word:  # MathJax reads the page after Markdown's escapes are gone, but skips code
        return code(word)
    return re.sub(r"[*_`\[\]#|~]", r"\\\g<0>", html.escape(word, quote=False))


def _not_a_list(match: re.Match[str]) -> str:
    space, marker = match.groups()
    return f"{space}{marker}\\" if marker.isdigit() else f"{space}\\{marker}"


def _for_mathjax(latex: str) -> str | None:
    respelled = " ".join(_TO_RESPELL.sub(lambda match: _RESPELLED.get(match[0], match[0]), latex).split())
    return respelled if respelled and not _UNSAFE.search(respelled) and parsed(respelled) is not None else None


def inline(latex: str, fallback: str) -> str:
    """A formula in a line or a table, or else its plain text."""
    safe = _for_mathjax(latex)
    return f"${safe}$" if safe else code(fallback)


def display(latex: str, fallback: str) -> str:
    safe = _for_mathjax(latex)
    return f"$${safe}$$" if safe else fenced(fallback)


def prose(text: str) -> str:
    """A user's sentence: text, with what stands between dollar signs typeset."""
    return "".join(inline(part, part) if is_math else plain(part) for part, is_math in split_math(text)).strip()


def message(text: str) -> str:
    """One of the checker's own sentences, with its formulas typeset and what it quotes as code."""
    return "".join(
        plain(part) if kind == "text" else inline(part, part) if kind == "math" else code(part)
        for part, kind in split_message(text)
    )
