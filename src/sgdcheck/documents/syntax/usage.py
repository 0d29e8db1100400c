"""What the rest of a document shows about a spelling that has two readings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from sgdcheck.documents.sources import Text
from sgdcheck.documents.syntax.lexer import lex
from sgdcheck.documents.syntax.tokens import Tokens, flatten, key

MEAN = r"(?:(?<![A-Za-z{])E|\\math(?:bb|bf)\{E\})"
"""How an expectation stands in a `key`."""
_SQUARED_MEAN = re.compile(rf"\({MEAN}(?:[^()]|\([^()]*\))*\)\^2")


class Usage:
    """The formulas are lexed only if a question is asked."""

    def __init__(self, formulas: Sequence[Text] = ()) -> None:
        self.formulas = formulas

    @cached_property
    def _lexed(self) -> list[Tokens]:
        return [lex(text) for text in self.formulas]

    @cached_property
    def _spelled(self) -> str:
        return " ".join(map(key, self._lexed))

    def divides_by(self, number: str, rest: str) -> bool:
        r"""Whether it has `\frac{1}{2L}` or the like, and never `\frac{1}{2} L`."""
        fractions = (token for tokens in self._lexed for token in flatten(tokens) if token.text == r"\frac")
        is_shown = any(key(token.arguments[1]) == number + rest for token in fractions if token.arguments)
        return is_shown and f"}}{{{number}}}{rest}" not in self._spelled

    @cached_property
    def brackets_squared_means(self) -> bool:
        """Whether it writes the square of a mean as (E X)²."""
        return bool(_SQUARED_MEAN.search(self._spelled))
