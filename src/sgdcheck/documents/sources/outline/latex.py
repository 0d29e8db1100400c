"""Read the markup of a LaTeX transcript."""

from __future__ import annotations

import re
from collections.abc import Callable

from sgdcheck.documents.sources.contents import Block, Formula, Words
from sgdcheck.documents.sources.outline import theorems, vocabulary
from sgdcheck.documents.sources.outline.tree import Node, TreeBuilder, is_display, spelling
from sgdcheck.documents.sources.transcript import BLANK_LINE, FORMULA

_MARKUP = re.compile(
    r"\\(?P<command>(?:begin|end) ?\{[\w@-]+\*?\}|[A-Za-z@]+\*?|.)|[{}\]~&\n\f\0]|``|''|---?", re.DOTALL
)
_BRACKET = re.compile(r"\\.|[{}\[\]\f]", re.DOTALL)
_GAP = re.compile(r"[ \t\n]*")
_BLANKS = re.compile(r"\s*")
_SIGNS = {"~": " ", "&": " ", "\n": " ", "]": "]", "``": "“", "''": "”", "--": "–", "---": "—"}
REFERENCE_COMMAND = r"(?!href|hyperref)[A-Za-z]*ref(?:range)?"
CITATION_COMMAND = r"(?!no)\w*[cC]ite(?!style)\w*"


class LatexReader:
    """Goes through the text once. What is to happen at the end of an argument waits in `at_end`."""

    def __init__(self, tree: TreeBuilder, preamble: str, macros: set[str]) -> None:
        self.tree = tree
        self.text = tree.text
        self.position = 0
        self.start = 0  # of the command that is being read
        self.ends = _bracket_ends(self.text)
        self.at_end: dict[int, Callable[[], object]] = {}
        self.styles = dict(theorems.declared(preamble + self.text))
        self.counters = theorems.Counters(preamble + self.text, self.styles, macros)
        self.restatable: dict[str, Block] = {}  # by the command that shows it again

    def read(self) -> None:
        while match := _MARKUP.search(self.text, self.position):
            self.tree.copy(self.position, match.start())
            self.start, self.position = match.span()
            if action := self.at_end.pop(self.start, None):
                action()
            elif match["command"]:
                self._command(match["command"].replace(" {", "{"))
            elif match[0] == FORMULA:
                self.tree.add_formulas(self.position)
            elif match[0] == BLANK_LINE:
                self._blank_line()
            else:
                self.tree.say(_SIGNS.get(match[0], ""), self.start)
        self.tree.copy(self.position, len(self.text))

    def _blank_line(self) -> None:
        """Authors put blank lines around a display in the middle of a sentence."""
        self.position = self._after(_BLANKS)
        run, formulas = self.tree.node.run, self.tree.formulas
        parts = [part for part in (run.parts[-2:] if run else ()) if not isinstance(part, Words) or part.text != " "]
        if not parts or self._in_algorithm:
            goes_on = False
        elif formulas and formulas[0][0] == self.position and formulas[0][1].display:
            goes_on = not _ends_sentence(parts[-1].text.string if isinstance(parts[-1], Formula) else spelling(parts))
        else:
            goes_on = is_display(parts[-1]) and bool(
                re.compile(vocabulary.CONTINUATION).match(self.text, self.position)
            )
        if not goes_on:
            self.tree.end_paragraph()

    # Arguments.

    def _after(self, gap: re.Pattern[str]) -> int:
        match = gap.match(self.text, self.position)
        return match.end() if match else self.position

    def _next_argument(self, bracket: str) -> tuple[int, int] | None:
        start = self._after(_GAP)
        return (start + 1, self.ends[start]) if start in self.ends and self.text[start] == bracket else None

    def _take(self, bracket: str = "{") -> str | None:
        """Pass over an argument that the page does not show as it stands."""
        if (argument := self._next_argument(bracket)) is None:
            return None
        self.position = argument[1] + 1
        self.tree.add_formulas(self.position)
        return self.text[slice(*argument)]

    def _enter(self, bracket: str, at_end: Callable[[], object]) -> bool:
        """Go on inside an argument. If there is none, it ends at once."""
        if (argument := self._next_argument(bracket)) is None:
            at_end()
            return False
        self.position, self.at_end[argument[1]] = argument[0], at_end
        return True

    def _title(self, bracket: str, then: Callable[[], object] = lambda: None) -> None:
        def finish() -> None:
            self.tree.close_title()
            then()

        self.tree.open_title()
        self._enter(bracket, finish)

    # Commands.

    def _command(self, starred: str) -> None:
        name, tree = starred.removesuffix("*"), self.tree
        if self._in_algorithm and self._statement(name.lower()):
            return
        if name.startswith("begin{"):
            self._begin(name[len("begin{") : -1])
        elif name.startswith("end{"):
            tree.close(name[len("end{") : -1])
        elif name in vocabulary.HEADINGS:
            self._heading(name, is_numbered=name == starred)
        elif name in vocabulary.ASIDE_COMMANDS.split():
            self._aside(name)
        elif name == "item":
            self._item()
        elif name == "par":
            tree.end_paragraph()
        elif name == "appendix":
            self.counters.start_appendix()
        elif name in self.restatable:
            tree.end_paragraph()
            tree.node.children.append(Node(self.restatable[name], is_restated=True))
        elif declaration := theorems.DECLARATION.match(self.text, self.start):
            self.position = declaration.end()
        else:
            self._inline(name)

    def _inline(self, name: str) -> None:
        tree = self.tree
        if re.fullmatch("(?!make|[xyz])[a-z]*label", name):
            self._take("[")
            self._label(self._take() or "")
        elif re.fullmatch(REFERENCE_COMMAND, name):
            labels = ",".join(self._take() or "" for _ in range(2 if name.endswith("range") else 1))
            for label in filter(str.strip, labels.split(",")):
                tree.refer(label, self.start)
        elif name == "hyperref" and (label := self._take("[") or ""):
            tree.refer(label, self.start)
            self._take()
        elif re.fullmatch(CITATION_COMMAND, name):
            self._hide(1)
            tree.say("[cite]", self.start)
        elif name == "texorpdfstring":
            self._enter("{", self._take)
        elif name in vocabulary.HIDDEN_ARGUMENTS or name == "\\":
            self._hide(vocabulary.HIDDEN_ARGUMENTS.get(name, 0))
        tree.say(vocabulary.SYMBOLS.get(name, ""), self.start)

    def _hide(self, count: int) -> None:
        while self._take("[") is not None:
            pass
        for _ in range(count):
            self._take()

    def _label(self, label: str) -> None:
        """A label in a caption names the figure or the algorithm."""
        fences = self.tree.fences
        if fences[-1][0] == "caption" and fences[-2][1] is not self.tree.root:
            fences[-2][1].block.labels.append(label.strip())
        else:
            self.tree.run.labels.append(label.strip())

    def _heading(self, name: str, is_numbered: bool) -> None:
        self._take("[")
        node = self.tree.open(name, "section", self.start)
        if node.block.kind == "section":
            node.level = vocabulary.HEADINGS.index(name)
            node.block.number = self.counters.step(name) if is_numbered else ""
        self._title("{", lambda: self.tree.close(name))

    def _aside(self, name: str) -> None:
        self._hide(0)
        self.tree.open(name, "aside", self.start, inline=name != "caption")
        self._enter("{", lambda: self.tree.close(name))

    def _item(self) -> None:
        if self.tree.fences[-1][0] == "item":
            self.tree.close("item")
        self.tree.open("item", "item", self.start)
        self._title("[")

    # Environments.

    def _begin(self, environment: str) -> None:
        tree, plain = self.tree, environment.removesuffix("*")
        style = self._style(environment)
        if plain == "restatable":
            self._restatable(environment)
        elif style and not self._repeats(style):
            self._theorem(environment, style)
        else:
            tree.open(environment, "aside" if plain in vocabulary.ASIDES.split() else None, self.start)
            if style and style.kind != "algorithm":
                self._name(tree.node.block, style)
                self._title("[")
            else:
                self._hide(vocabulary.HIDDEN_ARGUMENTS.get(f"begin{{{plain}}}", 0))

    def _style(self, environment: str) -> theorems.TheoremStyle | None:
        usual = vocabulary.named(environment)
        return self.styles.get(environment) or (theorems.TheoremStyle(*usual) if usual else None)

    def _repeats(self, style: theorems.TheoremStyle) -> bool:
        """Whether an environment only carries out the one around it, as `algorithmic` does."""
        node = self.tree.node
        return node.block.kind == style.kind and (style.kind == "algorithm" or not node.children)

    def _name(self, block: Block, style: theorems.TheoremStyle) -> None:
        block.name, block.number = style.name, self.counters.step(style.counter) if style.counter else ""

    def _theorem(self, environment: str, style: theorems.TheoremStyle) -> None:
        block = self.tree.open(environment, style.kind, self.start).block
        self._name(block, style)
        if style.has_arguments:
            self._hide(0)
            self._title("{", lambda: self._label(self._take() or ""))
        elif style.kind == "algorithm" and environment not in self.styles:
            self._hide(0)
        else:
            self._title("{" if environment == "proofof" else "[")

    def _restatable(self, environment: str) -> None:
        r"""`\begin{restatable}[title]{theorem}{command}`."""

        def name_it() -> None:
            style = self._style(self._take() or "") or theorems.TheoremStyle("theorem", "")
            self.restatable[self._take() or ""] = block
            block.kind = style.kind
            self._name(block, style)

        block = self.tree.open(environment, "theorem", self.start).block
        self._title("[", name_it)

    # Algorithms.

    @property
    def _in_algorithm(self) -> bool:
        return self.tree.node.block.kind == "algorithm"

    def _statement(self, name: str) -> bool:
        """Carry out a command of an algorithm, and say whether it is one."""
        if name in vocabulary.COMMENTS:
            self._aside(name)
        elif name in vocabulary.KEYWORDS:
            self.tree.say(vocabulary.KEYWORDS[name], self.start)
        elif name in vocabulary.STATEMENTS:
            words, after, end = vocabulary.STATEMENTS[name]
            self._line(f"{words} ")
            if words and self._next_argument("{"):
                self._enter("{", lambda: self._body(name, after, end))
        else:
            return False
        return True

    def _body(self, name: str, after: str, end: str) -> None:
        r"""After the argument of a statement. Of algorithm2e's, `\eIf` has two bodies, and `\Repeat` its test first."""
        if after:
            self.tree.say(f" {after}", self.start)
        if name != "return":
            self.tree.end_paragraph()
        if end and self._next_argument("{"):
            self._enter("{", lambda: self._otherwise(end) if name == "eif" else self._last_line(end))

    def _otherwise(self, end: str) -> None:
        self._last_line("else")
        self._enter("{", lambda: self._last_line(end))

    def _line(self, words: str) -> None:
        self.tree.end_paragraph()
        self.tree.say(words, self.start)

    def _last_line(self, words: str) -> None:
        self._line(words)
        self.tree.end_paragraph()


def _ends_sentence(text: str) -> bool:
    return text.rstrip().endswith((".", "。"))


def _bracket_ends(text: str) -> dict[int, int]:
    """Where each `{` and `[` is closed. As in LaTeX, an option ends at the first `]` outside braces."""
    ends: dict[int, int] = {}
    groups: list[list[int]] = [[-1]]  # each open brace, and the open square brackets in it
    for match in _BRACKET.finditer(text):
        if match[0] == "{":
            groups.append([match.start()])
        elif match[0] == "}" and len(groups) > 1:
            ends[groups.pop()[0]] = match.start()
        elif match[0] == "[":
            groups[-1].append(match.start())
        elif match[0] in ("]", BLANK_LINE):
            ends |= dict.fromkeys(groups[-1][1:] if match[0] == "]" else (), match.start())
            del groups[-1][1:]
    return ends
