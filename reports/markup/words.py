"""The checker's own sentences and declarations as HTML, with the mathematics in them typeset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from markupsafe import Markup, escape

from sgdcheck.reports.markup import mathml
from sgdcheck.reports.markup.mathml import Printed
from sgdcheck.reports.markup.wrapping import wrapped

_WORD = re.compile(r"`([^`]+)`|(?:\{(?:[^{}`]|\{[^{}]*\})*\}|[^\s`])+")
_IS_MATH = re.compile(r"(?<![A-Za-z]{2})(?<!\d)_|\^|\\[A-Za-z]|\b(?:max|min|sup|inf|lim)_")
_IS_DECLARATION = re.compile(r"(?:let|draw|define|assume|given) ")
_ENGLISH = re.compile(r"(?<![\\A-Za-z]) ?-?(?:[a-z]{3,}|is|of|as|on|to|in)(?:[ -][a-z]{2,})*(?![A-Za-z]) ?")


def split_message(message: str) -> Iterator[tuple[str, Literal["text", "math", "quoted"]]]:
    r"""The parts of a message for the terminal, such as "x_t is not declared (at `\tau`)"."""
    done = 0
    for word in _WORD.finditer(message):
        core = word[0].rstrip(".,;:")
        is_math = _IS_MATH.search(core) and not re.search(r"\.[a-z]{2,5}\b", core)  # a file's name is no formula
        if word[1] or is_math:
            yield message[done : word.start()], "text"
            yield (word[1], "quoted") if word[1] else (core, "math")
            done = word.start() + len(core)
    yield message[done:], "text"


def words(message: str | None) -> Markup:
    shown: dict[str, Callable[[str], Markup]] = {"text": escape, "math": _formula, "quoted": _quoted}
    return Markup().join(shown[kind](part) for part, kind in split_message(message or ""))


def _quoted(text: str) -> Markup:
    if _IS_DECLARATION.match(text):
        return Markup("“{}”").format(declaration(text))
    return _formula(text) if _IS_MATH.search(text) or len(text) == 1 else _code(text)


def _formula(latex: str) -> Markup:
    """A command that shows nothing by itself, or is not known, is named."""
    root = mathml.parsed(latex, lenient=True)
    is_shown = root is not None and root.find(".//merror") is None and "".join(root.itertext()).strip()
    return wrapped(root, display=False) if root is not None and is_shown else _code(latex)


def _code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(text)


def declaration(line: str) -> Markup:
    """Such as `let x_t: vector(d) for t = 1..`, whose words are set upright."""

    def upright(english: re.Match[str]) -> str:
        before = line[: english.start()]
        is_inside = before.count("{") > before.count("}")
        return english[0] if is_inside else rf"\text{{{' ' * before.endswith(' ')}{english[0]}}}"

    latex = _ENGLISH.sub(upright, line)
    latex = re.sub(r"\.\.(?=\s*(?:$|[,;]))", r",\\dots", latex).replace("..", r",\dots,")
    return mathml.typeset(latex, line, display=False, lenient=True)


def sentence(parts: Iterable[str | Printed]) -> Markup:
    return Markup().join(
        words(part) if isinstance(part, str) else mathml.typeset(part.latex, part.text, display=False, lenient=True)
        for part in parts
    )
