"""Read macro definitions: `\\newcommand`, `\\def`, `\\let` and their relatives."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from sgdcheck.documents.sources import limits
from sgdcheck.documents.sources.tokens import split, tokenize

DEFINER = re.compile(
    r"""\\(?:
        (?:re)?new(?!page|line|block|thought|columntype)[a-z]+ | pgfmath(?:set|truncate)macro | foreach | @t?for
      | provide(?:[a-z]*(?:command|cmd)[a-z]*|toggle|bool|boolean) | (?:New|Renew|Provide|Declare)[A-Z][A-Za-z]+
      | (?:protected@|cs)?[gex]?def | (?:math)?chardef | @namedef | (?:cs|g)?undef | defcommand
      | (?:cs|future|g)?let(?:cs)? | (?:Global)?LetLtxMacro | (?:cat|math)code
      | (?:cs)?[gex]?(?:app|pre)to(?:cmd)? | x?patchcmd | g@addto@macro | (?:cs|tl)_g?(?:new|set|put)\w*:[A-Za-z]+
      | (?:toggle|bool)(?:true|false) | set(?:toggle|bool|boolean) | (?:ex|in)cludecomment
    )(?![A-Za-z@])""",
    re.VERBOSE,
)
"""Every command that gives a name a meaning, whether or not the meaning can be read here."""

ANY_LETTERS = "\0"  # in a name that `\csname` builds from a macro, such as a loop's variable
HIDDEN = (r"\begin{comment}",)  # the body of an environment whose contents are thrown away

GAP = r"(?:\s|%[^\n]*+)*+"
NAME = r"\\[A-Za-z@]++|\\[^A-Za-z\s]"
_BUILT_NAME = re.compile(rf"{GAP}\{{?\s*\\csname(?![A-Za-z])([^{{}}]{{0,100}}?)\\endcsname(?:\s*\}})?")
_BRACED_NAME = re.compile(rf"{GAP}\{{{GAP}({NAME}|[\w@:-]+\*?|[^\s\\{{}}]){GAP}\}}")
_BARE_NAME = re.compile(rf"{GAP}({NAME})")
_CHARACTER = re.compile(r"\s*`\\?(\S)")
_EXPAND_AFTER = re.compile(rf"(?:{GAP}\\expandafter(?![A-Za-z]))+")
_STAR = re.compile(r"[ \t]*(\*)")
_OPTION = re.compile(rf"{GAP}\[((?:[^\]{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}}){{0,500}}+)\]")
_GROUP_START = re.compile(rf"{GAP}(\{{|{NAME}|[^\s}}])")
_LET_TARGET = re.compile(rf"{GAP}=?\s*({NAME}|\S)")
_PARAMETER_TEXT = re.compile(rf"([^{{}}\n%]{{0,100}}){GAP}(?=\{{)")
_SIGNATURE_ITEM = re.compile(r"\+?(?:([smo])|O\{([^{}#]*)\})")
_BRACE = re.compile(r"\\.|%[^\n]*|[{}]", re.DOTALL)
_FLAG = re.compile(r"(new|provide|set)?(toggle|bool)(?:ean)?(true|false)?")

STAR_GIVEN, STAR_ABSENT, NO_VALUE = r"\BooleanTrue", r"\BooleanFalse", r"\NoValue"


class Parameter(NamedTuple):
    kind: Literal["mandatory", "optional", "star", "delimited"] = "mandatory"
    tokens: tuple[str, ...] = ()  # the default of an optional one, or what ends a delimited one


@dataclass(frozen=True)
class Macro:
    """What a control sequence stands for. `#1` in the body is one token."""

    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # of a \def: what must come before #1
    sized: bool = False  # a paired delimiter, which may be followed by * or [\big]
    final: bool = False  # made by \let from a built-in, whose later redefinition must not reach it
    robust: bool = False  # \edef leaves it unexpanded


@dataclass(frozen=True)
class Definition:
    name: str
    meaning: Macro | str | None  # a string names the token that \let copies; None is not understood
    mode: Literal["set", "new", "provide"] = "set"  # the last two do not replace an earlier definition
    is_global: bool = False
    is_expanded: bool = False  # by \edef


class Unclosed(ValueError):
    """A brace that is never closed."""


class Cursor:
    """Reads the arguments of a command from raw text."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position
        self.taken = (position, position)  # where the last thing that was read stands, without its brackets

    def take(self, pattern: re.Pattern[str], group: int = 1) -> str | None:
        match = pattern.match(self.text, self.position)
        if match is None:
            return None
        self.position, self.taken = match.end(), match.span(group)
        return match[group]

    def star(self) -> bool:
        return self.take(_STAR) is not None

    def option(self) -> str | None:
        return self.take(_OPTION)

    def until(self, closer: str) -> str | None:
        """The text before the next `closer`, which is passed too."""
        ends_word = "(?![A-Za-z])" if re.search(r"\\[A-Za-z]+$", closer) else ""
        pattern = rf"(?s)(.{{0,{limits.FORMULA_CHARACTERS}}}?){re.escape(closer)}{ends_word}"
        return self.take(re.compile(pattern))

    def group(self) -> str | None:
        """The inside of the next pair of braces, or else the next token."""
        first = self.take(_GROUP_START)
        if first != "{":
            return first
        start, depth = self.position, 1
        for match in _BRACE.finditer(self.text, start):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if depth == 0:
                self.position, self.taken = match.end(), (start, match.start())
                return self.text[start : match.start()]
        raise Unclosed


def mandatory(count: int, default: str | None = None) -> tuple[Parameter, ...]:
    """The parameters of `\\newcommand{...}[count][default]`."""
    first = () if default is None or not count else (Parameter("optional", body_tokens(default)),)
    return first + (Parameter(),) * (count - len(first))


def toggle(name: str) -> str:
    """Toggles have names of their own, apart from those of macros."""
    return f"the toggle {name}"


def read_definitions(definer: str, cursor: Cursor) -> list[Definition]:
    """What a defining command defines. The cursor starts just after it, and stays there if no name follows."""
    command, start = definer[1:], cursor.position
    cursor.star()
    is_reordered = cursor.take(_EXPAND_AFTER, 0) is not None
    name = _name(command, cursor)
    if name is None:
        cursor.position = start
        return []
    if is_reordered:
        return [Definition(name, None)]
    if re.fullmatch(r"(?:re)?newenvironment|\w+DocumentEnvironment", command):
        begin = _document_command(cursor) if "Document" in command else _new_command(cursor)
        end = _macro(cursor.group())
        return [Definition(rf"\begin{{{name}}}", begin), Definition(rf"\end{{{name}}}", end)]
    if command.endswith("cludecomment"):
        return [Definition(rf"\begin{{{name}}}", Macro(HIDDEN if command == "excludecomment" else ()))]
    if command == "newif":
        return _new_flag(name.removeprefix(r"\if"))
    if flag := _FLAG.fullmatch(command):
        return _flag(flag, name, cursor)
    is_global = re.fullmatch(r"(?:cs|protected@)?[gx](?:def|let|undef|appto|preto)|g@\w+@macro|Global\w+", command)
    is_expanded = re.fullmatch(r"(?:cs|protected@)?[ex]def", command)
    return [Definition(name, _meaning(command, cursor), _mode(command), bool(is_global), bool(is_expanded))]


def _name(command: str, cursor: Cursor) -> str | None:
    if command.endswith("code"):
        return cursor.take(_CHARACTER)
    if (built := cursor.take(_BUILT_NAME)) is not None:
        inner = re.sub(r"\\string\s*\\", "@", built.strip())  # LaTeX's own name for the inside of a command
        return "\\" + re.sub(rf"(?:{NAME})\s*", ANY_LETTERS, inner)
    name = cursor.take(_BRACED_NAME) or cursor.take(_BARE_NAME)
    if name is None or name.startswith("\\") or re.search("[eE]nvironment|comment|toggle|bool", command):
        return name
    if command.startswith(("cs", "@name")):
        return "\\" + name
    if command == "DeclareUnicodeCharacter" and re.fullmatch("[0-9A-Fa-f]{4,5}", name):
        return chr(int(name, 16))
    # A sign can be given another meaning. A letter or a digit is only given another font.
    return name if len(name) == 1 and not (name.isascii() and name.isalnum()) else None


def _mode(command: str) -> Literal["set", "new", "provide"]:
    if command.lower().startswith("provide"):
        return "provide"
    return "new" if command in ("newcommand", "NewDocumentCommand", "DeclareMathOperator") else "set"


def _new_flag(name: str) -> list[Definition]:
    setters = [
        Definition(f"\\{name}{value}", Macro((r"\let", rf"\if{name}", rf"\if{value}"))) for value in ("true", "false")
    ]
    return [Definition(rf"\if{name}", r"\iffalse"), *setters]


def _flag(command: re.Match[str], name: str, cursor: Cursor) -> list[Definition]:
    """The toggles and Booleans of the packages etoolbox and ifthen."""
    verb, kind, value = command.groups()
    if verb == "new" and kind == "bool":
        return _new_flag(name)
    value = (cursor.group() or "").strip() if verb == "set" else value or "false"
    meaning = rf"\if{value}" if value in ("true", "false") else None
    return [Definition(toggle(name) if kind == "toggle" else rf"\if{name}", meaning, _mode(command[0]))]


def _meaning(command: str, cursor: Cursor) -> Macro | str | None:
    if command in ("let", "glet"):
        return cursor.take(_LET_TARGET)
    if re.fullmatch(r"(?:Global)?LetLtxMacro|\w+CommandCopy", command):
        target = (cursor.group() or "").strip()
        return target if re.fullmatch(NAME, target) else None
    if re.fullmatch(r"(?:cs|protected@)?[gex]?def|@namedef", command):
        return _def(cursor)
    if re.fullmatch(r"(?:new|renew|provide)command|newunicodechar|DeclareUnicodeCharacter", command):
        return _new_command(cursor)
    macro = _robust_meaning(command, cursor)
    return macro and replace(macro, robust=True)


def _robust_meaning(command: str, cursor: Cursor) -> Macro | None:
    if command == "DeclareRobustCommand" or command.endswith("robustcmd"):
        return _new_command(cursor)
    if command == "DeclareMathOperator":
        name = cursor.group()
        is_word = name and re.fullmatch(r"(?:[A-Za-z ]|\\[,;!])+", name.strip())
        return _macro(rf"\operatorname{{{name.strip()}}}" if name and is_word else name)
    if delimiter := re.fullmatch("DeclarePairedDelimiter(X?|XPP)", command):
        return _paired_delimiter(cursor, variant=delimiter[1])
    if command.endswith("DocumentCommand"):
        return _document_command(cursor)
    return None


def _macro(body: str | None, parameters: tuple[Parameter, ...] = ()) -> Macro | None:
    return None if body is None else Macro(body_tokens(body), parameters)


def _arity(cursor: Cursor) -> int | None:
    count = (cursor.option() or "0").strip()
    return int(count) if re.fullmatch("[0-9]", count) else None


def _new_command(cursor: Cursor) -> Macro | None:
    arity = _arity(cursor)
    default = cursor.option() if arity else None
    body = cursor.group()
    if arity is None or body == "[":
        return None
    macro = _macro(body, mandatory(arity, default))
    return macro and replace(macro, robust=default is not None)


def _def(cursor: Cursor) -> Macro | None:
    written = cursor.take(_PARAMETER_TEXT)
    if written is None:
        return None
    prefix, *ends = re.split("#[1-9]", written)
    parameters = tuple(Parameter("delimited", tuple(split(end.strip()))) if end else Parameter() for end in ends)
    macro = _macro(cursor.group(), parameters)
    if macro is None or any(end.isspace() or "#" in end for end in ends):  # an argument that a space or a brace ends
        return None
    return replace(macro, prefix=tuple(split(prefix.strip())))


def _paired_delimiter(cursor: Cursor, variant: str) -> Macro | None:
    """The variant X has a body, and XPP also what stands before and after the delimiters."""
    arity = _arity(cursor) if variant else 1
    before = cursor.group() if variant == "XPP" else ""
    left, right = cursor.group(), cursor.group()
    after = cursor.group() if variant == "XPP" else ""
    inside = cursor.group() if variant else "#1"
    if arity is None or None in (before, left, right, after, inside):
        return None
    body = rf"{before}\left{left or '.'} {inside} \right{right or '.'}{after}"
    return Macro(body_tokens(body), mandatory(arity), sized=True)


def _document_command(cursor: Cursor) -> Macro | None:
    """Signatures that are made of `s`, `m`, `o` and `O{...}`."""
    signature, body = cursor.group(), cursor.group()
    if signature is None or _SIGNATURE_ITEM.sub("", signature).strip():
        return None
    plain = {"s": Parameter("star"), "m": Parameter(), "o": Parameter("optional", (NO_VALUE,))}
    items = _SIGNATURE_ITEM.findall(signature)
    return _macro(body, tuple(plain.get(kind, Parameter("optional", body_tokens(default))) for kind, default in items))


def body_tokens(text: str) -> tuple[str, ...]:
    """In a body, `@` is a letter, and `#1` and `##` are one token each."""
    tokens: list[str] = []
    trimmed = text if text.endswith("\\ ") else text.strip(" \n")
    for number, piece in enumerate(re.split(r"((?<!\\)\\[A-Za-z]*@[A-Za-z@]*)", re.sub(r"(\\.)|%.*", r"\1", trimmed))):
        for token in [piece] if number % 2 else (token for token, _ in tokenize(piece)):
            if tokens and tokens[-1] == "#" and token in tuple("#123456789"):
                tokens[-1] += token
            else:
                tokens.append(" " if token == "\n" else token)
    return tuple(tokens)
