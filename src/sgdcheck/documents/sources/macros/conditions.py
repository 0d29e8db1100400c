"""Tell which way one of TeX's conditionals goes, where the text alone settles it."""

from __future__ import annotations

import operator
import re

from sgdcheck.documents.sources.macros import defaults
from sgdcheck.documents.sources.macros.definitions import DEFINER, GAP, NAME, Cursor, Macro, toggle
from sgdcheck.documents.sources.macros.table import Macros, Unknown

# These take their branches in braces, and have no \fi.
_WITH_ARGUMENTS = re.compile(
    r"\\if(?:f|thenelse|toggle|bool(?:expr)?|blank|(?:un)?def(?!ined)\w*|cs(?!name)\w+|str\w+|(?:num|dim)\w+|inlist\w*)"
)
_PRIMITIVES = (r"\iftrue", r"\iffalse", r"\if", r"\ifx", r"\ifnum", r"\ifdefined", r"\ifmmode")
_TOKEN = re.compile(rf"(?:%[^\n]*\s*)*(?:({NAME})\s*|(.))", re.DOTALL)
_BLANKS = re.compile(GAP)
_COMPARISON = re.compile(rf"\s*(\d{{1,9}}|{NAME})\s*([<=>])\s*(\d{{1,9}}(?!\d|\\(?!relax))|{NAME})")
_COMPARE = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_IS_EMPTY = re.compile(r"\\equal\s*\{([^{}]*)\}\s*\{\}|\\isempty\s*\{([^{}]*)\}")
_UNDEFINED = (r"\undefined", r"\@undefined")
_GUARD_REACH = 200  # how soon after asking whether a name is defined a guard defines it

_IF_EMPTY = (r"\ifstrempty", r"\ifblank")
CHOICES = (*_IF_EMPTY, r"\iftoggle", r"\nottoggle", r"\ifbool", r"\notbool", r"\ifthenelse", r"\@ifundefined")
"""Commands of the form `\\iftoggle{test}{yes}{no}`."""


def is_conditional(name: str, following: str, macros: Macros) -> bool:
    """Whether `\\fi` ends what this command starts. `following` is the next character."""
    if (primitive := macros.primitive(name)) is None:
        return name.startswith(r"\if") and isinstance(macros.defined[name], Unknown)
    if primitive in _PRIMITIVES:
        return True
    return primitive.startswith(r"\if") and not _WITH_ARGUMENTS.fullmatch(primitive) and following != "{"


def truth(name: str, cursor: Cursor, macros: Macros, in_formula: bool) -> bool | None:
    """Read the test that follows a conditional. None if it cannot be told."""
    match macros.primitive(name):
        case r"\iftrue":
            return True
        case r"\iffalse":
            return False
        case r"\ifmmode":
            return in_formula
        case r"\ifdefined":
            return _is_defined(_tokens(cursor, 1)[0], cursor, macros)
        case r"\ifx":
            return _same_meaning(cursor, macros)
        case r"\if":
            return _same_character(cursor, macros)
        case r"\ifnum":
            return _comparison(cursor, macros)
    return None


def choice(name: str, test: str, macros: Macros) -> bool | None:
    """Whether one of `CHOICES` takes its first branch."""
    test = test.strip()
    if name == r"\@ifundefined":
        return False if isinstance(macros.defined.get("\\" + test), Macro) else None
    if name in _IF_EMPTY:
        return not test
    if name == r"\ifthenelse":
        if empty := _IS_EMPTY.fullmatch(test):  # it expands its argument, so a macro may turn out to be nothing
            tested = (empty[1] or empty[2] or "").strip()
            return None if tested.startswith("\\") and tested not in defaults.built_ins() else not tested
        boolean = re.fullmatch(r"\\boolean\s*\{(\w+)\}", test)
        return choice(r"\ifbool", boolean[1], macros) if boolean else None
    flag = macros.primitive(toggle(test) if name.endswith("toggle") else rf"\if{test}")
    if flag not in (r"\iftrue", r"\iffalse"):
        return None
    return (flag == r"\iftrue") != name.startswith(r"\not")


def _tokens(cursor: Cursor, count: int) -> list[str]:
    cursor.take(_BLANKS, 0)
    return [_token(cursor) for _ in range(count)]


def _token(cursor: Cursor) -> str:
    match = _TOKEN.match(cursor.text, cursor.position)
    if match is None:
        return ""
    cursor.position = match.end()
    return match[1] or match[2]


def _is_defined(name: str, cursor: Cursor, macros: Macros) -> bool | None:
    """A name that was not seen may come from a package, unless the test is a guard that goes on to define it."""
    if name in macros.defined:
        return True if isinstance(macros.defined[name], Macro) else None
    definers = DEFINER.finditer(cursor.text, cursor.position, cursor.position + _GUARD_REACH)
    defines_it = re.compile(rf"\*?\s*\{{?{re.escape(name)}(?![A-Za-z@])")
    is_guard = any(defines_it.match(cursor.text, definer.end()) for definer in definers)
    return False if is_guard and name not in defaults.built_ins() else None


def _same_meaning(cursor: Cursor, macros: Macros) -> bool | None:
    first, second = sorted(_tokens(cursor, 2), key=_UNDEFINED.__contains__)
    if first == second:
        return True
    if second in _UNDEFINED:
        is_defined = _is_defined(first, cursor, macros)
        return None if is_defined is None else not is_defined
    meanings = [
        macros.defined.get(token) if token.startswith("\\") else Macro((token,), final=True)
        for token in (first, second)
    ]
    if not (isinstance(meanings[0], Macro) and isinstance(meanings[1], Macro)):
        return None
    # Macros with the same body still differ if only one is \long, and that is not recorded.
    return None if meanings[0].body == meanings[1].body else False


def _value(token: str, macros: Macros) -> str | None:
    """The characters that a token stands for."""
    if not token.startswith("\\"):
        return token
    macro = macros.defined.get(token)
    if not isinstance(macro, Macro) or macro.parameters or not all(map(str.isalnum, macro.body)):
        return None
    return "".join(macro.body)


def _same_character(cursor: Cursor, macros: Macros) -> bool | None:
    (token,) = _tokens(cursor, 1)
    first = _value(token, macros)
    if first is None or len(first) != 1:
        return None
    start, following = cursor.position, _token(cursor)
    if following in (r"\[", r"\begin"):  # as in the idiom `\if0\[`, where no character follows
        cursor.position = start
        return False
    second = _value(following, macros)
    return None if second is None or len(second) != 1 else first == second


def _comparison(cursor: Cursor, macros: Macros) -> bool | None:
    match = _COMPARISON.match(cursor.text, cursor.position)
    if match is None:
        return None
    cursor.position = match.end()
    left, right = (_value(side, macros) or "" for side in (match[1], match[3]))
    if not re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{left} {right}"):
        return None
    return bool(_COMPARE[match[2]](int(left), int(right)))
