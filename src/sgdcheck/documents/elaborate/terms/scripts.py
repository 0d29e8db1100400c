"""Scripts that are no part of a name: powers, transposes and coordinates."""

from __future__ import annotations

from sgdcheck.documents.declarations import patterns
from sgdcheck.documents.elaborate.core import shapes
from sgdcheck.documents.elaborate.core.maps import Map, Value
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.terms import entrywise
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, is_bracketed, key
from sgdcheck.language import functions
from sgdcheck.language.notation import Named
from sgdcheck.language.terms import Symbol, Term, constant_value


def applied(reading: Reading, value: Value, scripts: Tokens, unknown: Undeclared | None = None) -> Value:
    """The value with each script applied. If it is a name, one that makes no sense shows an `unknown` name."""
    if sorted(script.text for script in scripts) == ["^", "_"] and isinstance(value, Term):
        scripts = _in_order(value, scripts)
    powers = [script for script in scripts if script.text == "^" and content(script) not in (r"\top", "T", "+")]
    if len(powers) > 1 and all(content(power) != "*" and not is_bracketed(power.arguments[0]) for power in powers):
        raise Stop(powers[1], "two powers stand side by side", "Put brackets around the first.")
    for script in scripts:
        if isinstance(value, Map):
            if script.text != "^" or is_transpose(script):
                raise Stop(script, "an operator takes only a power")
            value = value.power(_exponent(reading, script, unknown))
        elif script.text == "_":
            value = _subscript(reading, value, script, unknown)
        elif script.text == "'":
            value = _prime(reading, value, script, unknown)
        elif script.text == "^":
            value = shapes.within_limits(_superscript(reading, value, script, unknown), script)
        else:
            raise unknown or Stop(script, "this was not expected here")
    return value


def _in_order(term: Term, scripts: Tokens) -> Tokens:
    """The page does not show which of two scripts was typed first: x²_k and (a)²_+ are squares, and Aᵀ_ij an entry."""
    above, below = sorted(scripts, key=lambda script: script.text)
    if term.is_scalar or term.shape.is_vector:
        return below, above
    if is_transpose(above) or content(above) == "T":
        return above, below
    if content(above) == "2" if above is scripts[0] else content(above).startswith("-"):
        raise Stop(above, "this may be a power of the matrix or of its entry", "Put brackets around what is raised.")
    return scripts


def on_term(reading: Reading, term: Term, scripts: Tokens) -> Term:
    value = applied(reading, term, scripts)
    assert isinstance(value, Term)
    return value


def content(script: Token) -> str:
    return key(script.arguments[0]) if script.arguments else ""


def is_transpose(script: Token) -> bool:
    return script.text == "'" or (script.text == "^" and content(script) == r"\top")


def _prime(reading: Reading, term: Term, script: Token, unknown: Undeclared | None) -> Term:
    if term.is_scalar or reading.has_top:
        raise unknown or Stop(script, "this prime may be a derivative", r"For the transpose write ^\top.")
    reading.guess = reading.guess or unknown
    return term.T


def _superscript(reading: Reading, term: Term, script: Token, unknown: Undeclared | None) -> Term:
    written = content(script)
    if written == r"\top" or (written == "T" and _transposes(reading, term, script, unknown is None)):
        return term.T
    if written == "-T" and term.shape.is_square and not _is_known(reading, "T"):
        return (term**-1).T
    if written == "+" and term.is_scalar and not unknown:
        return functions.maximum(term, 0)
    if unknown and (is_bracketed(script.arguments[0]) or (term.shape.is_vector and not _is_power(reading, written))):
        raise unknown
    exponent = _exponent(reading, script, unknown)
    if not exponent.is_scalar and unknown:
        raise unknown
    return entrywise.power(reading, term, exponent)


def _is_power(reading: Reading, written: str) -> bool:
    """Whether the superscript of a vector's name is plainly a number."""
    return written.isdigit() or (reading.scope.is_entrywise and written.lstrip("-") in ("1", "1/2", r"\frac{1}{2}"))


def _exponent(reading: Reading, script: Token, unknown: Undeclared | None) -> Term:
    tokens = script.arguments[0]
    if len(tokens) == 1 and tokens[0].kind not in ("letter", "number", "command", "bad"):
        raise unknown or Stop(tokens[0], "this superscript is not known")
    if is_bracketed(tokens, "[") or (is_bracketed(tokens) and len(tokens) == 3):
        raise unknown or Stop(tokens[0], "this may be a label or a derivative", "For a power, leave the brackets off.")
    with reading.within():
        return reading.read(tokens, script)


def _is_known(reading: Reading, letter: str) -> bool:
    entries = reading.scope.named(letter)
    is_number = any(entry.kind is None or entry.kind.word in ("integer", "real") for entry in entries)
    return is_number or letter in reading.bound or letter in reading.subscripts


def _transposes(reading: Reading, term: Term, script: Token, is_bracket: bool) -> bool:
    """Whether a raised T is the transpose, and not a power."""
    if not _is_known(reading, "T"):
        return not term.is_scalar or _holds_vectors(term)
    if not term.shape.is_square:
        return not term.is_scalar
    if reading.has_top or (is_bracket and shapes.is_symmetric(term)):
        return False
    raise Stop(script, "this may be the transpose or the power T", r"Write ^\top for the one, or ^{1 T} for the other.")


def _holds_vectors(term: Term) -> bool:
    return not isinstance(term, Named) and any(not factor.is_scalar for factor in shapes.factors_of(term))


def _subscript(reading: Reading, term: Term, script: Token, unknown: Undeclared | None) -> Term:
    if term.fault:
        return term
    if content(script) == "+" and term.is_scalar and not unknown:
        return functions.maximum(term, 0)
    problem = unknown or Stop(script, f"a {term.shape} has no such coordinate")
    pieces = patterns.coordinates(script, len(term.shape.sizes))
    if len(pieces) != len(term.shape.sizes) or any(not piece or piece[0].kind == "sign" for piece in pieces):
        raise problem
    try:
        positions = [reading.index(piece, script) for piece in pieces]
    except Undeclared:
        raise problem from None
    if not all(position.is_integer for position in positions):
        raise problem
    if unknown and not all(_is_coordinate(reading, position) for position in positions):
        raise unknown
    reading.guess = reading.guess or unknown
    return reading.sized(term, script).entry(*positions)


def _is_coordinate(reading: Reading, position: Term) -> bool:
    """On a plain name, x_0, x_t and x_{k+1} are more likely iterates that were never declared."""
    if (value := constant_value(position)) is not None:
        return value >= 1
    loose = [symbol for symbol in position.free_symbols if symbol.kind == "index" and symbol.name not in reading.bound]
    return not loose or (isinstance(position, Symbol) and position.name not in ("t", "T", "n", "s"))
