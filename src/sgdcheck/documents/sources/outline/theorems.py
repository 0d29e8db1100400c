r"""The environments that `\newtheorem` and its relatives declare, and the numbers that LaTeX gives to blocks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sgdcheck.documents.sources.contents import BlockKind
from sgdcheck.documents.sources.outline import vocabulary

_OPTION = r"\s*(?:\[(?P<{}>[^\]]{{0,500}})\])?\s*"
_HEAD = r"\{(?P<environment>[\w*@-]+)\}"
_SHOWN = r"\{(?P<shown>(?:[^{}]|\{[^{}]*+\})*+)\}"
DECLARATION = re.compile(
    rf"\\(?P<command>(?:sp)?new(?:tcb|md|shaded)?theorem(?:env)?\*?|declaretheorem(?!style)){_OPTION.format('before')}"
    rf"{_HEAD}{_OPTION.format('after')}(?:{_SHOWN}{_OPTION.format('within')})?"
)
_RENUMBERED = re.compile(r"\\(?:(?:set|addto|step|refstep)counter|numberwithin|counterwithin\*?)\s*\{(\w+)\}")
_NUMBERED_HEADINGS = vocabulary.HEADINGS[1:5]


class TheoremStyle(NamedTuple):
    kind: BlockKind
    name: str
    counter: str = ""  # none if it has no number
    within: str = ""  # the heading that starts the count anew
    has_arguments: bool = False  # tcolorbox's {title}{label}


def declared(text: str) -> Iterator[tuple[str, TheoremStyle]]:
    for match in DECLARATION.finditer(text):
        environment, command = match["environment"], match["command"]
        options = f"{match['before'] or ''},{match['after'] or ''}"
        keys = dict(re.findall(r"(\w[\w ]*?)\s*=\s*\{?([^,{}]*)", options))
        shown = match["shown"] or keys.get("name") or keys.get("title") or environment.capitalize()
        name = " ".join(re.sub(r"\\[A-Za-z]+|[{}]", "", shown).split())
        usual = next(filter(None, map(vocabulary.named, [*name.split()[::-1], environment])), ("remark", ""))
        shared = keys.get("sibling") or keys.get("numberlike") or (match["after"] if "=" not in options else None)
        within = match["within"] or keys.get("numberwithin") or keys.get("number within") or keys.get("parent") or ""
        is_plain = not (command.endswith("*") or "numbered" in keys or "use counter from" in keys)
        counter = (shared or environment).strip() if is_plain else ""
        yield environment, TheoremStyle(usual[0], name or usual[1], counter, within.strip(), "tcb" in command)


class Counters:
    """A counter that the document sets or prints in its own way gives no numbers."""

    def __init__(self, text: str, styles: dict[str, TheoremStyle], macros: set[str]) -> None:
        self.values: Counter[str] = Counter()
        self.within = {name: style.within for name, style in styles.items() if style.counter == name}
        headings = _NUMBERED_HEADINGS if re.search(r"\\chapter\b", text) else _NUMBERED_HEADINGS[1:]
        self.within |= dict(zip(headings, ("", *headings), strict=False))
        self.top = headings[0]
        self.altered = set(_RENUMBERED.findall(text)) | {name for name in self.within if rf"\the{name}" in macros}
        self.in_appendix = False

    def start_appendix(self) -> None:
        self.in_appendix, self.values[self.top] = True, 0

    def step(self, counter: str) -> str:
        self.values[counter] += 1
        for other in self.within:
            if counter in self._chain(other)[:-1]:
                self.values[other] = 0
        chain = self._chain(counter)
        if any(name in self.altered or name not in self.within for name in chain):
            return ""
        return ".".join(map(self._printed, chain))

    def _chain(self, counter: str) -> list[str]:
        """The counters that make up a number, such as section and theorem."""
        chain = [counter]
        while (outer := self.within.get(chain[0])) and outer not in chain:
            chain.insert(0, outer)
        return chain

    def _printed(self, counter: str) -> str:
        value = self.values[counter]
        return chr(ord("A") + value - 1) if self.in_appendix and counter == self.top and value else str(value)
