"""What a letter in a formula stands for."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from sgdcheck.documents.meaning import declared, gradients, patterns, scripts, shapes
from sgdcheck.documents.meaning.maps import Map, Value
from sgdcheck.documents.meaning.patterns import CALL, Match
from sgdcheck.documents.meaning.scope import Entry, Meaning, Terms
from sgdcheck.documents.syntax.parser import Expression, Factor, parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, key
from sgdcheck.language import functions
from sgdcheck.language.model import Draw
from sgdcheck.language.terms import ZERO, Identity, Shape, Symbol, Term, Zero

if TYPE_CHECKING:
    from sgdcheck.documents.meaning.products import Row
    from sgdcheck.documents.meaning.reading import Reading

IDENTITIES = ("I", r"\mathbf{I}", r"\mathbb{I}", r"\mathrm{Id}", r"\mathcal{I}")
_INDEX_LETTER = re.compile(r"([a-zTNK]|\\tau|\\ell)'*")
_ORDERS = ("O", "o", r"\mathcal{O}", r"\tilde{O}", r"\tilde{\mathcal{O}}", r"\Theta", r"\Omega")


class Found(NamedTuple):
    """A declared name in a formula. If it `takes_bracket`, the one that follows holds arguments or an index."""

    entry: Entry
    match: Match
    takes_bracket: bool


def find(reading: Reading, factor: Factor, following: Factor | None) -> list[Found]:
    """The declared names that a factor could spell, the one that takes in most of it first."""
    entries = reading.scope.named(factor.head.text)
    bracket = following if following is not None and following.fence in ("()", "[]") else None
    found = []
    for entry in reversed(entries):
        by_call = any(mark.sign == CALL for mark in entry.pattern.marks)
        if by_call and bracket is None:
            continue
        match = entry.pattern.match(
            (*factor.scripts, patterns.as_script(bracket)) if by_call and bracket else factor.scripts
        )
        if match is not None and not _is_superseded(entry, entries):
            is_call = bracket is not None and len(bracket.inside[0].items) == entry.key[-1]
            found.append(Found(entry, match, by_call or is_call))

    def rank(each: Found) -> tuple[int, int, bool, bool]:
        is_called = each.takes_bracket and bracket is not None and bracket.fence == "()"
        return len(each.entry.pattern.marks), each.match.fixed, is_called, not each.entry.is_function

    return sorted(found, key=rank, reverse=True)


def _is_superseded(entry: Entry, entries: list[Entry]) -> bool:
    """A family that is declared after x_1, and has a member 1, replaces it."""
    for later in entries[entries.index(entry) + 1 :]:
        number, first = entry.pattern.number_in(later.pattern), declared.first_index(later)
        if number is not None and first is not None and number >= first:
            return True
    return False


def bound(reading: Reading, factor: Factor) -> tuple[Term, Tokens] | None:
    """The index or argument that the factor starts with, and its other scripts."""
    for count in range(len(factor.scripts), -1, -1):
        name = key((factor.head, *factor.scripts[:count]))
        if name in reading.bound and not any(
            script.text == "'" and reading.bound[name].is_scalar for script in factor.scripts[count:]
        ):
            return reading.bound[name], factor.scripts[count:]
    return None


def is_known(reading: Reading, factor: Factor) -> bool:
    return bool(bound(reading, factor) or reading.scope.named(factor.head.text))


def value(reading: Reading, factor: Factor, row: Row) -> Value:
    unknown = Undeclared(factor.head, patterns.spelled(factor.head, _naming(factor.scripts)))
    if row.is_one_factor and [script.text for script in factor.scripts][-1:] == ["'"]:
        lone_prime: Undeclared | None = unknown  # x' with nothing beside it is hardly a transpose
    else:
        lone_prime = None
    local, found = bound(reading, factor), find(reading, factor, row.peek())
    is_indexed_call = bool(found) and found[0].takes_bracket and not found[0].entry.is_function
    if local and not (found and (len(found[0].match.rest) < len(local[1]) or is_indexed_call or _calls(found[0]))):
        term, rest = local
    elif found and not _is_primed_index(reading, factor, found[0]):
        return _declared_value(reading, factor, found, row, unknown, lone_prime)
    else:
        term, rest = _undeclared(reading, factor, row, unknown)
    if lone_prime and rest[-1:] == factor.scripts[-1:]:
        raise lone_prime
    return scripts.applied(reading, term, rest, unknown)


def _calls(found: Found) -> bool:
    return found.takes_bracket and found.entry.is_function


def _is_primed_index(reading: Reading, factor: Factor, found: Found) -> bool:
    kind = found.entry.kind
    return kind is not None and kind.word == "integer" and any(script.text == "'" for script in found.match.rest)


def _naming(marks: Tokens) -> list[Token]:
    """The scripts that may be part of a name."""
    return [mark for mark in marks if mark.text != "^" or not re.fullmatch(r"-?\d+|\\top|T", scripts.content(mark))]


def _declared_value(
    reading: Reading, factor: Factor, found: list[Found], row: Row, unknown: Undeclared, lone_prime: Undeclared | None
) -> Value:
    best = found[0]
    meaning = declared.meaning(reading, best.entry, factor.head)
    indices = indices_of(reading, best, unknown)
    rest = best.match.rest
    if not best.entry.is_function:
        if lone_prime and rest[-1:] == factor.scripts[-1:]:
            raise lone_prime
        term = meaning.use(indices, ())
        if best.takes_bracket:
            rest += row.take(factor.head).scripts
        elif isinstance(term, Draw) and term.sort == "permutation" and (bracket := row.peek()) and bracket.fence:
            term, rest = (
                term(reading.index(bracket.inside[0].tokens, bracket.head)),
                rest + row.take(factor.head).scripts,
            )
        elif _is_square_root(reading, factor, best):
            return _from_square(reading, factor, unknown)
        return scripts.applied(reading, term, rest, unknown)
    if any(script.text == "'" for script in rest) and best.takes_bracket:
        return gradients.primed(reading, factor, best, row)
    is_inverse = any(scripts.content(script).startswith("-") for script in rest)
    if not best.takes_bracket or is_inverse or (best.entry.pattern.operator and rest):
        return scripts.applied(reading, _as_map(factor, best, meaning, indices, row), rest, unknown)
    start = row.position
    bracket = row.take(factor.head)
    called = meaning.use(indices, arguments(reading, meaning, bracket.inside[0].expressions()))
    plain = [other for other in found if not other.entry.is_function and other.match.rest == rest]
    if called.fault and plain and called.fault.subterm is not None and _is_mismatch(reading, meaning, bracket):
        row.position = start  # L(1 - a) is a product where L(w) is a function of a vector
        return _declared_value(reading, factor, plain, row, unknown, lone_prime)
    return scripts.applied(reading, scripts.applied(reading, called, rest, unknown), bracket.scripts)


def _is_square_root(reading: Reading, factor: Factor, found: Found) -> bool:
    r"""Whether S^4 is the square of a declared S^2, because S itself is a set."""
    kind = found.entry.kind
    return kind is not None and kind.word == "subset" and any(script.text == "^" for script in found.match.rest)


def _is_mismatch(reading: Reading, meaning: Meaning, bracket: Factor) -> bool:
    given = [reading.term(expression) for expression in bracket.inside[0].expressions()]
    return len(given) == 1 and not given[0].fault and given[0].shape is not meaning.parameters[0].shape


def indices_of(reading: Reading, found: Found, unknown: Undeclared) -> Terms:
    try:
        indices = tuple(reading.index(piece, unknown.token) for piece in found.match.indices)
    except Undeclared as error:
        raise (unknown if error.token.text.startswith(r"\mathrm") else error) from None
    if not all(index.fault or index.is_integer for index in indices):
        raise unknown
    if any(
        len([token for token in piece if token.text in reading.free]) > 1 and _is_word(piece)
        for piece in found.match.indices
    ):
        raise unknown
    return indices


def _is_word(tokens: Tokens) -> bool:
    return all(token.kind == "letter" for token in tokens)


def arguments(reading: Reading, meaning: Meaning, expressions: tuple[Expression, ...]) -> Terms:
    with reading.within():
        given = [reading.term(expression) for expression in expressions]
    return tuple(
        reading.sized(shapes.fitted(term, parameter.shape), expression.tokens[0])
        for term, parameter, expression in zip(given, meaning.parameters, expressions, strict=True)
    )


def _as_map(factor: Factor, found: Found, meaning: Meaning, indices: Terms, row: Row) -> Map:
    following = row.peek()
    is_composed = following is not None and following.is_sign(r"\circ")
    name, count = found.entry.pattern.name, len(meaning.parameters)
    if count != 1 or not (found.entry.pattern.operator or is_composed):
        raise Stop(factor.head, f"`{name}` is a function, and needs {count} argument(s) in round brackets")
    return Map(name, meaning.parameters[0].shape, lambda argument: meaning.use(indices, (argument,)))


def _undeclared(reading: Reading, factor: Factor, row: Row, unknown: Undeclared) -> tuple[Term, Tokens]:
    """A bare copy of a family, a root of a declared square, a free index, or a letter with a meaning of its own."""
    head, following = factor.head, row.peek()
    entries = reading.scope.named(head.text)
    for entry in reversed(entries):
        fixed = replace(entry.pattern, marks=tuple(mark for mark in entry.pattern.marks if mark.is_fixed))
        match = fixed.match(factor.scripts)
        if entry.pattern.indices and match and not any(script.text == "_" for script in match.rest):
            if (bare := declared.meaning(reading, entry, head).bare) is not None:
                return bare, match.rest
    primes = tuple(script for script in factor.scripts if script.text == "'")
    name = key((head, *primes))
    if entries and not primes:
        return _from_square(reading, factor, unknown), ()
    if head.text in _ORDERS and following is not None and following.fence == "()":
        raise Stop(head, "an order of growth hides its constants, and cannot be checked", "State the constants.")
    if head.text in IDENTITIES or head.text in ("O", r"\mathbf{O}"):
        return constant(reading, factor, is_identity=head.text in IDENTITIES)
    if head.text == r"\delta" and factor.scripts and len(pair := patterns.coordinates(factor.scripts[0], 2)) == 2:
        first, second = (reading.index(piece, head) for piece in pair)
        return functions.indicator(first.equals(second)), factor.scripts[1:]
    is_index = reading.scope.index_letters[head.text] > 0 or name in reading.kept_free
    if is_index or (_INDEX_LETTER.fullmatch(name) and (reading.in_index or head.text in reading.subscripts)):
        symbol = reading.free.setdefault(name, Symbol(name, "index"))
        return symbol, tuple(script for script in factor.scripts if script.text != "'")
    if head.text == "e" and [script.text for script in factor.scripts] in ([], ["^"]):
        exponent = reading.read(factor.scripts[0].arguments[0], head) if factor.scripts else 1
        return functions.exp(exponent), ()
    raise unknown


def _from_square(reading: Reading, factor: Factor, unknown: Undeclared) -> Term:
    r"""`\sigma` and `\sigma^4`, where only `\sigma^2` is declared."""
    powers = [
        script
        for script in factor.scripts
        if script.text == "^" and re.fullmatch(r"-?\d{1,2}", scripts.content(script))
    ]
    two = replace(factor.head, kind="script", text="^", arguments=((replace(factor.head, kind="number", text="2"),),))
    squared = replace(factor, scripts=(*(script for script in factor.scripts if script not in powers[:1]), two))
    found = [each for each in find(reading, squared, None) if not each.match.rest and not each.entry.is_function]
    if not found or not found[0].match.fixed:
        raise unknown
    square = declared.meaning(reading, found[0].entry, factor.head).use(indices_of(reading, found[0], unknown), ())
    power = int(scripts.content(powers[0])) if powers else 1
    return functions.sqrt(square) if power == 1 else square ** Fraction(power, 2)


def constant(reading: Reading, factor: Factor, is_identity: bool) -> tuple[Term, Tokens]:
    r"""`I` or zero, with the size that a subscript such as `d` or `n \times d` gives."""
    size = next((script for script in factor.scripts if script.text == "_"), None)
    rest = tuple(script for script in factor.scripts if script is not size)
    if size is None:
        return Identity(shapes.ANY_SIZE) if is_identity else ZERO, rest
    sizes = [reading.read(part, size) for part in patterns.sizes(size)]
    if len(sizes) > 2 or (is_identity and len(set(sizes)) > 1):
        raise Stop(size, "this is not a size")
    return Identity(sizes[0]) if is_identity else Zero(Shape(*sizes)), rest


def spelling(tokens: Tokens, beside: Token) -> str | None:
    """The name that some tokens spell, if they are one letter with its subscripts and primes."""
    factor = parse(tokens, beside).expression().factor
    is_name = factor is not None and factor.head.kind == "letter" and not factor.fence
    return key(tokens) if is_name else None
