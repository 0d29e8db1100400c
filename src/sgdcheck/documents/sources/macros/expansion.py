"""Expand the macros of a formula as TeX would, with the definitions, groups and conditionals that stand in it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.macros import conditions
from sgdcheck.documents.sources.macros.defaults import ARITIES, TYPESETTING
from sgdcheck.documents.sources.macros.definitions import (
    DEFINER,
    NO_VALUE,
    STAR_ABSENT,
    STAR_GIVEN,
    Cursor,
    Definition,
    Macro,
    Parameter,
    Unclosed,
    read_definitions,
)
from sgdcheck.documents.sources.macros.table import ONE_ARGUMENT, TWO_ARGUMENTS, Macros, Unknown
from sgdcheck.documents.sources.text import Place, Refused, Token, spelled

_Read = TypeVar("_Read")
_ARGUMENT_TEST = re.compile(r"\\If(Boolean|NoValue|Value)(TF|T|F)")
_SIZE = re.compile(r"(?:\\[bB]igg?|\\normalsize)?")
_CELL_ENDS = ("&", "\\\\", r"\cr", r"\right", r"\middle", r"\end", "$")  # each may end a group that has no braces
_LONGEST_NAME = 40  # of an environment
_LOOK_AHEAD = 200  # tokens that are spelled out at first, to read a definition or a test from them


def expand(tokens: Sequence[Token], macros: Macros, latex: bool = True) -> list[Token]:
    """Replace every macro call. Raises `Refused` past a limit, or for a name whose meaning is unknown.

    In LaTeX a formula is a group. In Markdown, what a formula defines stays defined.
    """
    return _Expansion(tokens, macros, latex).run() if tokens else []


def define(definitions: Iterable[Definition], macros: Macros, place: Place, latex: bool, is_global: bool) -> None:
    """Record definitions. MathJax has no groups, and lets any definition replace another."""
    for definition in definitions:
        meaning = definition.meaning
        if definition.is_expanded and isinstance(meaning, Macro):
            meaning = _expanded_now(meaning, macros, place)
        mode = "set" if definition.mode == "new" and not latex else definition.mode
        everywhere = definition.is_global or is_global or not latex
        macros.define(replace(definition, meaning=meaning, mode=mode, is_global=everywhere), place)


def _expanded_now(macro: Macro, macros: Macros, place: Place) -> Macro | None:
    """The macro that `\\edef` makes, if that can be told."""
    try:
        body = _Expansion([Token(text, place) for text in macro.body], macros, latex=True, in_edef=True).run()
    except Refused:
        return None
    if any(token.final and token.text in macros.defined for token in body):
        return None
    return replace(macro, body=tuple(token.text for token in body))


class _Expansion:
    def __init__(self, tokens: Sequence[Token], macros: Macros, latex: bool, in_edef: bool = False) -> None:
        self.pending = _Pending(tokens)
        self.macros = macros
        self.latex = latex
        self.in_edef = in_edef
        self.done: list[Token] = []
        self.calls = 0
        self.conditionals = 0  # that are open
        self.outer_groups = len(macros.groups)
        self.local_names: set[str] = set()
        self.is_global = False  # after \global

    def run(self) -> list[Token]:
        self.macros.open_group()
        try:
            while self.pending.stack:
                self._step(self.pending.stack.pop())
        except Refused as error:
            self._forget_the_rest(error.place)
            raise
        finally:
            while len(self.macros.groups) > self.outer_groups:
                self.macros.close_group()
        return self.done

    def _forget_the_rest(self, place: Place) -> None:
        """What the rest of a refused formula would have defined is unknown."""
        text = "".join(spelled(token.text for token in reversed(self.pending.stack)))
        for definer in DEFINER.finditer(text):
            try:
                definitions = read_definitions(definer[0], Cursor(text, definer.end()))
            except Unclosed:
                return
            is_global = text[: definer.start()].rstrip().endswith(r"\global")
            unread = [replace(definition, meaning=None) for definition in definitions]
            define(unread, self.macros, place, self.latex, is_global)

    def _step(self, token: Token) -> None:
        if token.text in (r"\begin", r"\end"):
            token = self._environment(token)
        meaning = None if token.final else self.macros.get(token.text)
        if isinstance(meaning, Unknown):
            raise Refused(f"{token.text} {meaning.reason}", token.place)
        if meaning is not None:
            self._call(meaning, token)
        elif not (token.text.startswith("\\") and self._command(token)):
            self._output(token)

    def _environment(self, command: Token) -> Token:
        """The start or the end of an environment that the document defines is one macro."""
        following = "".join(token.text for token in self.pending.stack[:-_LONGEST_NAME:-1])
        name = re.match(r" ?(\{[\w*]+\})", following)
        if name is None or command.text + name[1] not in self.macros.defined:
            return command
        self.pending.argument(command)
        return Token(command.text + name[1], command.place)

    def _call(self, macro: Macro, call: Token) -> None:
        if self.in_edef and macro.robust:
            raise Refused(f"{call.text} is not expanded by \\edef", call.place)
        if call.text not in self.macros.defined and call.text not in TYPESETTING:
            self.macros.guessed[call.text] = None
        replacement = _replacement(macro, call, self.pending)
        self.pending.push(replacement)
        self.calls += 1
        self.macros.spend(len(replacement) + 1, call.place)
        if self.calls > limits.EXPANSIONS or len(self.done) + len(self.pending.stack) > limits.FORMULA_CHARACTERS:
            raise _too_long(call)

    def _output(self, token: Token) -> None:
        self.done.append(token)
        if token.text == "{":
            self.macros.open_group()
        elif token.text == "}":
            self._close_group()
        elif token.text in _CELL_ENDS and self.local_names:
            reason = "is defined inside the formula, and how far that reaches cannot be told"
            self.macros.forget(self.local_names, reason, is_global=False)
        self._brace_arguments(token)

    def _close_group(self) -> None:
        if len(self.macros.groups) > self.outer_groups + 1:
            self.macros.close_group()

    def _command(self, token: Token) -> bool:
        """Carry out a command that prints nothing, and say whether it is one."""
        name = token.text
        if DEFINER.fullmatch(name):
            return self._define(token)
        if name == r"\global":
            self.is_global = True
        elif name == r"\begingroup" and self.latex:
            self.macros.open_group()
        elif name == r"\endgroup" and self.latex:
            self._close_group()
        elif name == r"\require":
            self.macros.load_package(_text(self.pending.argument(token)))
        else:
            return self._conditional(token) or self._choose(token)
        return True

    def _define(self, definer: Token) -> bool:
        if self.in_edef:
            raise Refused("a definition stands inside \\edef", definer.place)
        definitions = self.pending.read(lambda cursor: read_definitions(definer.text, cursor), definer)
        define(definitions, self.macros, definer.place, self.latex, self.is_global)
        if self.latex and not self.is_global:
            self.local_names |= {definition.name for definition in definitions if not definition.is_global}
        self.is_global = False
        return bool(definitions)

    def _conditional(self, token: Token) -> bool:
        if token.text in (r"\else", r"\fi") and self.conditionals:
            self.conditionals -= 1
            if token.text == r"\else":
                self._skip_branch(token)
            return True
        if not conditions.is_conditional(token.text, self.pending.peek() or "", self.macros):
            return False
        holds = self.pending.read(lambda cursor: conditions.truth(token.text, cursor, self.macros, True), token)
        if holds is None or (self.in_edef and token.text == r"\ifmmode"):
            raise _undecided(token)
        if holds or self._skip_branch(token) == r"\else":
            self.conditionals += 1
        return True

    def _skip_branch(self, start: Token) -> str:
        """Drop tokens up to the matching `\\else` or `\\fi`, and say which it was."""
        depth = 0
        while self.pending.stack:
            name = self.pending.stack.pop().text
            if conditions.is_conditional(name, self.pending.peek() or "", self.macros):
                depth += 1
            elif depth == 0 and name in (r"\else", r"\fi"):
                return name
            elif name == r"\fi":
                depth -= 1
        raise Refused(rf"this {start.text} is not closed by \fi in the formula", start.place)

    def _choose(self, command: Token) -> bool:
        """Commands that take their branches as arguments, such as `\\@ifstar{yes}{no}`."""
        name, pending, branches = command.text, self.pending, "TF"
        holds: bool | None
        if name == r"\@ifstar":
            yes, no = pending.argument(command), pending.argument(command)
            pending.push(yes if pending.skip("*") else no)
            return True
        if name == r"\@ifnextchar":
            wanted, yes, no = (pending.argument(command) for _ in range(3))
            pending.push(yes if pending.peek() == _text(wanted).replace(r"\bgroup", "{") else no)
            return True
        if test := _ARGUMENT_TEST.fullmatch(name):
            value, branches = _text(pending.argument(command)), test[2]
            holds = {"Boolean": value == STAR_GIVEN, "NoValue": value == NO_VALUE, "Value": value != NO_VALUE}[test[1]]
        elif name in conditions.CHOICES:
            holds = conditions.choice(name, _text(pending.argument(command)), self.macros)
        else:
            return False
        if holds is None:
            raise _undecided(command)
        arguments = {branch: pending.argument(command) for branch in branches}
        pending.push(arguments.get("T" if holds else "F", []))
        return True

    def _brace_arguments(self, command: Token) -> None:
        """TeX takes `\\x` in `\\bar\\x` as the whole argument, whatever it expands to."""
        pending = self.pending
        if command.text not in ARITIES or pending.peek() == "[":
            return
        taken: list[Token] = []
        for _ in range(ARITIES[command.text]):
            following = pending.peek()
            if following in (None, "}"):
                break
            macro = self.macros.get(following or "")
            if isinstance(macro, Macro) and macro.parameters:
                break
            argument = pending.argument(command)
            braced = following == "{" or macro is not None
            taken += _in_braces(argument, command.place) if braced else [Token(" ", command.place), *argument]
        pending.push(taken)


def _text(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def _undecided(conditional: Token) -> Refused:
    return Refused(f"which way this {conditional.text} goes cannot be told", conditional.place)


def _too_long(call: Token) -> Refused:
    return Refused(
        f"expanding {call.text} passes the limit of {limits.EXPANSIONS:,} macro calls or "
        f"{limits.FORMULA_CHARACTERS:,} characters in a formula; is a macro defined by itself?",
        call.place,
    )


def _in_braces(tokens: list[Token], place: Place) -> list[Token]:
    return [Token("{", place), *tokens, Token("}", place)]


def _replacement(macro: Macro, call: Token, pending: _Pending) -> list[Token]:
    arguments = _arguments(macro, call, pending)
    if macro is ONE_ARGUMENT and pending.peek() == "{" and not _has_comma(arguments[0]):
        macro, arguments = TWO_ARGUMENTS, [*arguments, pending.argument(call)]
    by_parameter = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    by_parameter["##"] = [Token("#", call.place)]
    replacement: list[Token] = []
    for text in macro.body:
        replacement += by_parameter.get(text, [Token(text, call.place, macro.final)])
        if len(replacement) > limits.FORMULA_CHARACTERS:
            raise _too_long(call)
    return replacement


def _has_comma(tokens: Iterable[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", "(", "[")) - (token.text in ("}", ")", "]"))
        if token.text == "," and depth == 0:
            return True
    return False


def _arguments(macro: Macro, call: Token, pending: _Pending) -> list[list[Token]]:
    if macro.prefix and _text(pending.until(macro.prefix, call)):
        raise Refused(f"this use of {call.text} does not match its definition", call.place)
    has_option = macro.sized and not pending.skip("*") and pending.skip("[")
    if has_option and not _SIZE.fullmatch(_text(pending.until(("]",), call))):
        raise Refused(f"the option of {call.text} is no size, and what it means is not known", call.place)
    return [_argument(parameter, call, pending) for parameter in macro.parameters]


def _argument(parameter: Parameter, call: Token, pending: _Pending) -> list[Token]:
    if parameter.kind == "star":
        return [Token(STAR_GIVEN if pending.skip("*") else STAR_ABSENT, call.place)]
    if parameter.kind == "delimited":
        return pending.until(parameter.tokens, call)
    if parameter.kind == "mandatory":
        return pending.argument(call)
    if not pending.skip("["):
        return [Token(text, call.place) for text in parameter.tokens]
    option = pending.until(("]",), call)
    if _text(option).count("[") > _text(option).count("]"):  # \newcommand and xparse end it in different places
        raise Refused(f"brackets nest in the optional argument of {call.text}; put them in braces", call.place)
    return option


class _Pending:
    """The tokens still to be read, the next one last."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.stack = list(reversed(tokens))

    def read(self, reader: Callable[[Cursor], _Read], command: Token) -> _Read:
        """Run a reader of raw text on the next tokens, and drop those that it takes."""
        count = _LOOK_AHEAD
        while True:
            pieces = spelled(token.text for token in self.stack[: -count - 1 : -1])
            cursor, is_all = Cursor("".join(pieces), 0), count >= len(self.stack)
            with suppress(Unclosed):
                result = reader(cursor)
                taken = bisect_left([0, *accumulate(map(len, pieces))], cursor.position)
                if is_all or taken <= count // 2:  # so the reader did not stop for want of text
                    del self.stack[len(self.stack) - taken :]
                    return result
            if is_all:
                raise Refused(f"a brace after {command.text} is never closed", command.place)
            count *= 4

    def push(self, tokens: Sequence[Token]) -> None:
        self.stack.extend(reversed(tokens))

    def peek(self) -> str | None:
        return next((token.text for token in reversed(self.stack) if not token.text.isspace()), None)

    def skip(self, text: str) -> bool:
        """Drop the next token if it is `text`."""
        if self.peek() != text:
            return False
        while self.stack.pop().text != text:
            pass
        return True

    def argument(self, call: Token) -> list[Token]:
        if self.skip("{"):
            return self.until(("}",), call)
        if self.peek() in (None, "}"):
            raise Refused(f"{call.text} lacks an argument", call.place)
        while self.stack[-1].text.isspace():
            self.stack.pop()
        return [self.stack.pop()]

    def until(self, end: tuple[str, ...], call: Token) -> list[Token]:
        """The tokens before the next `end` that stands outside braces."""
        taken: list[Token] = []
        depth = 0
        while self.stack:
            if depth == 0 and tuple(token.text for token in self.stack[: -len(end) - 1 : -1]) == end:
                del self.stack[-len(end) :]
                return taken
            taken.append(self.stack.pop())
            depth += (taken[-1].text == "{") - (taken[-1].text == "}")
        raise Refused(f"an argument of {call.text} is not closed by {''.join(end)}", call.place)
