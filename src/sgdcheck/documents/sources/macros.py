"""The macros in force, and their expansion."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache

from . import limits
from .defaults import ARITIES, DEFAULTS, FIXED, INNER_PRODUCTS
from .definitions import DEFINER, Definition, Macro, body_tokens, read_definitions
from .text import Place, Refused, Token

_ONE_ARGUMENT = Macro(body_tokens(r"\langle #1 \rangle"), 1, sized=True)
_TWO_ARGUMENTS = Macro(body_tokens(r"\langle #1, #2 \rangle"), 2, sized=True)


@cache
def _defaults() -> dict[str, Macro]:
    found = (read_definitions(DEFAULTS, match.start())[0][0] for match in re.finditer(DEFINER, DEFAULTS))
    table = {each.name: each.meaning for each in found if isinstance(each.meaning, Macro)}
    return table | dict.fromkeys(INNER_PRODUCTS, _ONE_ARGUMENT)


class Macros:
    """A table of macros, which a document changes as it is read."""

    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self.produced = 0  # tokens, over the whole document

    def get(self, name: str) -> Macro | None:
        return self.defined.get(name) or _defaults().get(name)

    def define(self, definition: Definition) -> None:
        name, meaning = definition.name, definition.meaning
        if name in FIXED:
            return
        if meaning in (r"\relax", r"\undefined"):  # the idiom that frees a name
            self.defined.pop(name, None)
        elif isinstance(meaning, str):
            self.defined[name] = self.get(meaning) or Macro((meaning,), final=True)
        elif not (definition.weak and name in self.defined):
            self.defined[name] = meaning

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """Replace every macro call, as TeX would. Raises `Refused` past a limit or on a missing argument."""
        pending = _Pending(tokens)
        done: list[Token] = []
        calls = 0
        while pending.stack:
            token = pending.stack.pop()
            macro = None if token.final else self.get(token.text)
            if macro is None:
                done.append(token)
                self._brace_arguments(token, pending)
                continue
            replacement = _replacement(macro, token, pending)
            pending.push(replacement)
            calls += 1
            self.produced += len(replacement) + 1
            if calls > limits.EXPANSIONS or len(done) + len(pending.stack) > limits.FORMULA_CHARACTERS:
                raise _too_long(token)
        return done

    def _brace_arguments(self, command: Token, pending: _Pending) -> None:
        """TeX takes `\\x` in `\\bar\\x` as the whole argument, whatever it expands to."""
        if command.text not in ARITIES or pending.peek() == "[":
            return
        taken: list[Token] = []
        for _ in range(ARITIES[command.text]):
            following = pending.peek()
            if following in (None, "}"):
                break
            macro = self.get(following or "")
            if macro is not None and macro.arity:
                break
            argument = pending.argument(command)
            braced = following == "{" or macro is not None
            taken += _in_braces(argument, command.place) if braced else [Token(" ", command.place), *argument]
        pending.push(taken)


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
    if macro is _ONE_ARGUMENT and pending.peek() == "{" and not _has_comma(arguments[0]):
        macro, arguments = _TWO_ARGUMENTS, [*arguments, pending.argument(call)]
    by_parameter = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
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
    if macro.delimiters:
        if macro.delimiters[0] and any(not each.text.isspace() for each in pending.until(macro.delimiters[0], call)):
            raise Refused(f"this use of {call.text} does not match its definition", call.place)
        return [pending.until(end, call) if end else pending.argument(call) for end in macro.delimiters[1:]]
    if macro.sized and not pending.skip("*") and pending.skip("["):
        pending.until(("]",), call)
    arguments = []
    if macro.default is not None:
        given = pending.skip("[")
        arguments.append(pending.until(("]",), call) if given else [Token(text, call.place) for text in macro.default])
    while len(arguments) < macro.arity:
        arguments.append(pending.argument(call))
    return arguments


class _Pending:
    """The tokens still to be read, the next one last."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.stack = list(reversed(tokens))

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
