"""What a display states besides its links: side conditions, and definitions."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import pairwise, takewhile

from sgdcheck.documents.declarations.entries import Clauses, Entry, Span
from sgdcheck.documents.declarations.grammar import index_test
from sgdcheck.documents.declarations.patterns import pattern_of
from sgdcheck.documents.document import Fact, Role, place_of
from sgdcheck.documents.elaborate.core.reading import Reading
from sgdcheck.documents.elaborate.dispatch import Dispatcher
from sgdcheck.documents.elaborate.scope import Scope
from sgdcheck.documents.elaborate.terms import names, relations
from sgdcheck.documents.syntax.groups import in_font
from sgdcheck.documents.syntax.layout import Chain
from sgdcheck.documents.syntax.parser import Comparison, Factor, has_relation, parse
from sgdcheck.documents.syntax.rows import Clause, is_name, sides
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, Undeclared, flatten, key, spell, split, visible
from sgdcheck.documents.syntax.vocabulary import DEFINES, DOTS, ROW
from sgdcheck.documents.syntax.words import LET
from sgdcheck.language.terms import Proposition, Shape, Symbol, Term

STATES_NOTHING = (r"\sim", r"\leftarrow", r"\mapsto")


def with_side_conditions(scope: Scope, chains: list[Chain]) -> list[Chain]:
    r"""A trailing `, \quad i \ne j` is a condition on the chains before it in its row, and not a claim."""
    kept: list[Chain] = []
    is_condition = False
    for chain, following in zip(chains, [*chains[1:], None], strict=False):
        after_condition = is_condition or chain.after_condition
        may_be_one = chain.follows in ("comma", "bracket") or (chain.follows == "and" and after_condition)
        is_free = bool(kept and kept[-1].parts()[1]) and not (following and following.arrow)
        is_condition = may_be_one and is_free and _is_side_condition(scope, chain, kept[-1])
        if is_condition and not after_condition and _may_be_concluded(chain, kept):
            is_condition = False  # as in `n m > 0 \implies n > 0, m > 0`
            if _is_side_condition(scope, replace(kept[-1], follows="bracket"), chain):
                chain.lead = Clause((), ())
            elif chain.is_set_off:
                is_condition = True
            else:
                for unclear in (kept[-1], chain):
                    unclear.refuse(visible(chain.tokens)[0], "this may be a condition, or a further conclusion")
        if is_condition:
            for earlier in _on_its_row(kept):
                earlier.conditions += [visible(chain.tokens), *chain.conditions]
            continue
        if chain.after_condition:
            for unclear in (*_on_its_row(kept), chain):
                unclear.refuse(visible(chain.tokens)[0], "this may be a further condition, or a claim")
        kept.append(chain)
    return _with_suppositions(scope, kept)


def _with_suppositions(scope: Scope, chains: list[Chain]) -> list[Chain]:
    """In "Let a = 1, b = 2, then ...", for declared names, all that stands before "then" is a condition."""
    kept: list[Chain] = []
    for chain in chains:
        row = _on_its_row(kept) if kept and chain.follows == "so" else []
        if row and LET.fullmatch(row[0].lead.words) and all(_restricts_a_name(scope, part) for part in row):
            del kept[-len(row) :]
            chain.conditions += [part for given in row for part in (visible(given.tokens), *given.conditions)]
            chain.follows = None
        kept.append(chain)
    return kept


def _may_be_concluded(chain: Chain, earlier: list[Chain]) -> bool:
    """Whether it follows a conclusion with only a comma between, and is no range."""
    is_listed = chain.follows == "comma" and not chain.lead.words and DOTS not in (token.text for token in chain.tokens)
    return is_listed and any(before.arrow for before in _on_its_row(earlier))


def _restricts_a_name(scope: Scope, chain: Chain) -> bool:
    (name, *_), signs = chain.parts()
    if not is_name(name) or not signs or signs[0].text == DEFINES:
        return False
    return bool(names.find(Dispatcher(scope), Factor(name[0], name[1:]), None))


def _on_its_row(earlier: list[Chain]) -> list[Chain]:
    start = max(n for n, chain in enumerate(earlier) if n == 0 or not (chain.follows or chain.arrow))
    return earlier[start:]


def _is_side_condition(scope: Scope, chain: Chain, before: Chain) -> bool:
    members, signs = chain.parts()
    if not signs or any(sign.text in (*STATES_NOTHING, DEFINES) for sign in signs):
        return False
    if DOTS in map(key, split(members[-1], ",")[1:]) or signs[0].text == r"\in":
        return all(token.kind != "script" for token in members[0])
    letters = [token.text for token in flatten(chain.tokens) if token.kind == "letter"]
    is_plain = all(token.kind not in ("script", "function") for token in chain.tokens)
    if is_plain and all(scope.is_integer(letter) for letter in letters):
        is_definition = signs[0].text == "=" and any(
            not scope.named(letter) and not scope.index_letters[letter] for letter in letters[:1]
        )
        return bool(letters) and not is_definition
    return _bounds_a_name(scope, chain) and (chain.follows == "bracket" or not _bounds_a_name(scope, before))


def _bounds_a_name(scope: Scope, chain: Chain) -> bool:
    """Whether it bounds one real, such as a step size, by fixed values that do not use it."""
    members, signs = chain.parts()
    used = [scope.named(token.text) for token in chain.tokens if token.kind == "letter"]
    is_fixed = all(entries and all(entry.keyword != "draw" for entry in entries) for entries in used)
    listed = [part for member in members for part in split(member, ",")]
    bare = [tuple(token for token in part if not token.is_sign("|", r"\lvert", r"\rvert")) for part in listed]
    letters = Counter(token.text for token in flatten(chain.tokens) if token.kind == "letter")
    sides = Counter(member[0].text for member in bare if _is_real(scope, member))
    is_alone = any(letters[letter] == count for letter, count in sides.items())
    return is_fixed and all(sign.text != "=" for sign in signs) and is_alone


def _is_real(scope: Scope, member: Tokens) -> bool:
    """Whether it is a name that `let` declares as a real."""
    if not member or any(token.kind != "script" for token in member[1:]):
        return False
    found = names.find(Dispatcher(scope), Factor(member[0], member[1:]), None)
    kind = found[0].entry.kind if found and not found[0].match.rest else None
    return kind is not None and kind.word == "real"


def side_conditions(reading: Reading, written: list[Tokens]) -> tuple[dict[str, Term], tuple[Proposition, ...]]:
    r"""The names that `\forall u \in \mathbb{R}^d` declares for one chain, and the conditions on it."""
    bound: dict[str, Term] = {}
    items: list[Comparison] = []
    for tokens in written:
        items += parse(tokens, tokens[0]).unconditioned()
    conditions: list[Comparison] = []
    waiting: list[Comparison] = []
    for item in items:
        waiting.append(item)
        if [sign.text for sign in item.signs] == [r"\in"] and item.members[1].tokens[0].text in relations.REALS:
            bound |= _typed_names(reading, waiting)
            waiting = []
        elif item.signs or item.members[0].is_sign(DOTS):
            conditions, waiting = conditions + waiting, []
    if conditions and conditions[-1].members[0].is_sign(DOTS):
        conditions, waiting = conditions + waiting[:1], waiting[1:]
    for item in waiting:  # in `\forall x, y` these say nothing, if they are names
        if names.spelling(item.members[0].tokens, item.first) is None:
            raise Stop(item.first, "this condition is not a relation")
        reading.quantified |= {item.first.text}
    with reading.binding(bound), reading.within(in_index=True):
        return bound, tuple(relations.propositions(reading, conditions))


def _typed_names(reading: Reading, items: list[Comparison]) -> dict[str, Term]:
    r"""Of `x, y \in \mathbb{R}^d`. A name that is declared must already range over all of that space."""
    space = items[-1].members[1].tokens
    if not relations.is_whole_space(space):
        raise Stop(space[0], "this set is not known", "State the condition as a relation.")
    sizes = [reading.read(part, space[0]) for script in space[1:] for part in split(script.arguments[0], r"\times")]
    if len(sizes) > 2:
        raise Stop(space[0], "a value has at most two sizes")
    bound: dict[str, Term] = {}
    for item in items:
        written, shape = item.members[0], Shape(*sizes)
        if written.factor is None or written.factor.head.kind != "letter":
            raise Stop(item.first, "this is not a name")
        if not names.find(reading, written.factor, None):
            bound[key(written.tokens)] = Symbol(key(written.tokens), "real", shape)
        elif not _is_arbitrary(reading, reading.whole(written), shape):
            raise Stop(item.first, "the declarations do not let this range over all of that space", "Rename it.")
    return bound


def _is_arbitrary(reading: Reading, name: Term, shape: Shape) -> bool:
    is_free = isinstance(name, Symbol) and name.kind == "real" and name.shape is shape
    return is_free and all(name not in assumed.free_symbols for assumed in reading.assumed())


def stated(role: Role, line: str, at: Token) -> Fact:
    return Fact(place_of(at.place), role, line, "stated")


def definition(scope: Scope, name: Tokens, sign: Token, body: Tokens, conditions: list[Tokens]) -> Entry | None:
    """What `name = body` defines, if it is a definition and not a claim."""
    name = _with_word_joined(scope, name)
    try:
        parse(body, sign).expression()
        clauses = _ranges(conditions)
        pattern = pattern_of(name, sign, index_test(scope, body, clauses))
    except Stop:
        return None
    origin = stated("definition", f"define {spell((*name, replace(sign, text='='), *body))}", pattern.head)
    entry = Entry(origin, "define", pattern, clauses, body=body, displayed=True)
    same = scope.in_force(entry)
    if same is None:
        return entry if _is_new(scope, entry, name, sign) else None
    if same.displayed and same.clauses.where and clauses.where and _adds_case(same, entry):
        scope.remove(same)
        return _by_cases(same, entry, sign)
    # `:=` gives a name a new meaning, but is checked against one that `define` gave.
    return entry if same.body == body or (sign.text != "=" and (same.keyword == "let" or same.displayed)) else None


def _adds_case(earlier: Entry, later: Entry) -> bool:
    first, second = ([key(part) for part in (entry.body, *entry.clauses.where)] for entry in (earlier, later))
    return first[0] != second[0] and first[1:] != second[1:]


def _by_cases(earlier: Entry, later: Entry, sign: Token) -> Entry:
    """One definition from `r = a if a > 0` and `r = -a if a ≤ 0`."""
    comma, cell, row = (replace(sign, kind="sign", text=text) for text in (",", "&", ROW))
    cases: Tokens = ()
    for entry in (earlier, later):
        cases += (*entry.body, cell, *(token for part in entry.clauses.where for token in (*part, comma)), row)
    body = (replace(sign, kind="command", text=r"\cases", arguments=(cases,)),)
    return replace(later, body=body, clauses=replace(later.clauses, where=()))


def _is_about_one_value(scope: Scope, entry: Entry) -> bool:
    """Whether it is `rank(A) = d` for a declared A, which says nothing of other matrices, or names an eigenvalue."""
    parameters = entry.pattern.parameters
    is_unused = any(map(scope.is_declared, parameters)) and scope.letters_behind(entry.letters).isdisjoint(parameters)
    return is_unused or (bool(parameters) and entry.pattern.subscript in ("min", "max"))


def _with_word_joined(scope: Scope, name: Tokens) -> Tokens:
    """Three or more letters in a row are a word, such as MSE, if two of them are no names."""
    letters = list(takewhile(lambda token: token.kind == "letter" and len(token.text) == 1, name))
    is_unbroken = all(after.offset == before.offset + 1 for before, after in pairwise(letters))
    unknown = {letter.text for letter in letters if not scope.is_declared(letter.text)}
    if len(letters) < 3 or not is_unbroken or len(unknown) < 2:
        return name
    return (*in_font(r"\mathrm", tuple(letters)), *name[len(letters) :])


def _is_new(scope: Scope, entry: Entry, name: Tokens, sign: Token) -> bool:
    pattern = entry.pattern
    if sign.text == "=" and _is_about_one_value(scope, entry):
        return False
    is_inverse = any(mark.sign == "^" and mark.pieces[0].fixed in ("T", r"\top", "-1") for mark in pattern.marks)
    if is_inverse or (pattern.parameters and pattern.letter.startswith(r"\nabla")):
        return False
    if pattern.letter == r"\pi" and not pattern.marks:
        return True
    reading = Dispatcher.of(scope, name)
    try:
        value = reading.term(parse(name, sign).expression())
    except Stop as stop:
        letter = name[1] if name[0].is_sign(r"\nabla") else name[0]
        return isinstance(stop, Undeclared) and stop.use is None and stop.token.offset == letter.offset
    return sign.text != "=" and bool(reading.guess or (pattern.parameters and value.fault))


def _ranges(conditions: list[Tokens]) -> Clauses:
    r"""The side conditions of a definition: `i = 1, \dots, N` and `t \ge 1` are ranges."""
    spans: list[Span] = []
    where: list[Tokens] = []
    for tokens in conditions:
        parse(tokens, tokens[0])
        parts = split(tokens[2:], ",")
        is_index = len(tokens) > 2 and tokens[0].kind == "letter"
        if is_index and tokens[1].text == "=" and DOTS in map(key, parts) and not has_relation(tokens[2:]):
            spans.append(_span(tokens[0], parts))
        elif is_index and tokens[1].text == r"\ge" and key(tokens[2:]).isdigit():
            spans.append(Span(tokens[0].text, tokens[2:], (), tokens[0]))
        elif has_relation(tokens) and not _only_types(tokens):
            where.append(tokens)
    return Clauses(tuple(spans), (), tuple(where))


def _only_types(condition: Tokens) -> bool:
    """Whether it speaks of the reals, and not of a part of them such as ℝ₊."""
    last = sides(condition)[-1]
    is_part = bool(last) and last[0].text in relations.REALS and not relations.is_whole_space(last)
    return not is_part and any(token.text in relations.REALS for token in condition)


def _span(index: Token, listed: list[Tokens]) -> Span:
    r"""Of `1, 2, \dots, N`."""
    spelled = [key(part) for part in listed]
    dots = spelled.index(DOTS)
    counts = dots == 1 or (spelled[0].isdecimal() and spelled[:dots] == [str(int(spelled[0]) + n) for n in range(dots)])
    if not counts or len(listed) > dots + 2:
        raise Stop(index, "a range is read only in steps of 1")
    return Span(index.text, listed[0], listed[-1] if len(listed) > dots + 1 else (), index)


def declare(scope: Scope, entry: Entry, sign: Token) -> Proposition | Stop | None:
    """Add a display's definition to the scope. If it has no meaning, give what is wrong with it instead."""
    scope.add(entry)
    try:
        Dispatcher(scope).meaning(entry, sign)
    except Stop as stop:
        scope.remove(entry)
        is_own = stop.token in (entry.pattern.head, *flatten(entry.body))
        stop.use = None if is_own else entry.body[0]
        return _ill_formed(scope, entry.body, stop)
    return None


def _ill_formed(scope: Scope, body: Tokens, otherwise: Stop) -> Proposition | Stop:
    reading = Dispatcher.of(scope, body)
    try:
        value = reading.read(body, body[0])
    except Stop:
        return otherwise
    return value.equals(value) if value.fault and not reading.guess and not reading.vector_variance else otherwise
