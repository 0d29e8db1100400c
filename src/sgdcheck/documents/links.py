"""The links that one formula states, and the names that it defines."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from sgdcheck.documents.declarations import index_test
from sgdcheck.documents.meaning import declared, definitions, ellipsis, names, relations
from sgdcheck.documents.meaning.linear import shifted
from sgdcheck.documents.meaning.patterns import pattern_of
from sgdcheck.documents.meaning.reading import Reading
from sgdcheck.documents.meaning.scope import Clauses, Entry, Scope, Span
from sgdcheck.documents.syntax.layout import Chain, chains
from sgdcheck.documents.syntax.parser import Comparison, has_relation, parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, flatten, key, split
from sgdcheck.documents.syntax.vocabulary import DEFINES, DEFINES_RIGHT, DOTS
from sgdcheck.language import functions
from sgdcheck.language.propositions import All, ForAll, conjuncts
from sgdcheck.language.terms import Proposition, Symbol, Term
from sgdcheck.language.traversal import substitute

_STATES_NOTHING = (r"\sim", r"\leftarrow", r"\mapsto")


@dataclass
class Link:
    """`outcome` is what the link claims where its `conditions` hold, or why it cannot be read."""

    sign: Token
    tokens: Tokens
    outcome: Proposition | Stop
    conditions: tuple[Proposition, ...] = ()


@dataclass
class _Step:
    """A link that is still to be read."""

    sign: Token
    tokens: Tokens
    read: Callable[[Reading], Proposition]


@dataclass
class Formula:
    scope: Scope
    links: list[Link] = field(default_factory=list)
    defined: list[Entry] = field(default_factory=list)


def read_formula(scope: Scope, tokens: Tokens, may_define: bool) -> Formula:
    formula = Formula(scope)
    found = _with_side_conditions(
        scope, [chain for chain in chains(tokens) if has_relation(tuple(chain.tokens)) or chain.parts()[1]]
    )
    premises: list[Chain] = []
    for chain, following in zip(found, [*found[1:], None], strict=False):
        if following is not None and following.arrow:
            premises.append(chain)
        else:
            _read_chain(formula, chain, premises, may_define and not premises)
            premises = []
    return formula


def _with_side_conditions(scope: Scope, found: list[Chain]) -> list[Chain]:
    r"""A trailing `, \quad i \ne j` is a condition on the chains before it, and not a claim."""
    kept: list[Chain] = []
    for chain in found:
        if chain.trailing and kept and _is_side_condition(scope, chain, kept[-1]):
            for earlier in reversed(kept):
                earlier.conditions += [_visible(chain), *chain.conditions]
                if not earlier.trailing:
                    break
        else:
            kept.append(chain)
    return kept


def _visible(chain: Chain) -> Tokens:
    return tuple(token for token in chain.tokens if not token.is_sign("&", "\\\\", r"\quad"))


def _is_side_condition(scope: Scope, chain: Chain, before: Chain) -> bool:
    members, signs = chain.parts()
    if any(sign.text in (*_STATES_NOTHING, DEFINES) for sign in signs):
        return False
    if any(token.is_sign(DOTS) for token in members[-1]) and any(token.is_sign(",") for token in members[-1]):
        return not any(token.kind == "script" for token in members[0])
    letters = [token.text for token in flatten(chain.tokens) if token.kind == "letter"]
    is_plain = all(token.kind != "script" for token in chain.tokens)
    used = {token.text for token in flatten(before.tokens)}
    if is_plain and all(_is_integer(scope, letter) for letter in letters if not letter.startswith(r"\mathbb")):
        return any(letter in used for letter in letters)
    return _bounds_a_name(scope, chain) and not _bounds_a_name(scope, before) or signs[0].text == r"\in" and is_plain


def _is_integer(scope: Scope, letter: str) -> bool:
    return all(entry.keyword == "let" and entry.kind and entry.kind.word == "integer" for entry in scope.named(letter))


def _bounds_a_name(scope: Scope, chain: Chain) -> bool:
    """Whether it is an inequality with one fixed real alone on a side, such as a step size."""
    members, signs = chain.parts()
    alone = [
        entry
        for member in members
        if member
        for entry in scope.named(member[0].text)
        if key(member) == definitions.key_of(entry.pattern.name)
    ]
    is_fixed_real = any(entry.keyword == "let" and entry.kind and entry.kind.word == "real" for entry in alone)
    everything = [token.text for token in flatten(chain.tokens) if token.kind in ("letter", "function")]
    is_simple = all(
        scope.named(text) and all(entry.keyword != "draw" for entry in scope.named(text)) for text in everything
    )
    return is_fixed_real and is_simple and all(sign.text != "=" for sign in signs)


def _read_chain(formula: Formula, chain: Chain, premises: list[Chain], may_define: bool) -> None:
    members, signs = chain.parts()
    if may_define:
        members, signs = _after_definitions(formula, chain, members, signs)
    steps = list(_steps(members, signs))
    tokens = tuple(
        token for each in (*premises, chain) for token in (*each.tokens, *(t for c in each.conditions for t in c))
    )
    start = Reading.of(formula.scope, tokens)
    read = partial(_read_links, chain=chain, premises=premises, steps=steps)
    links, reading = read(start)
    if reading.claimed & set(reading.free):
        start = replace(start, kept_free=frozenset(reading.free))
        links, reading = read(start)
    if reading.vector_variance:
        links = _with_variance_settled(links, read(replace(start, variance_is_matrix=True))[0], reading.vector_variance)
    formula.links += links


def _read_links(start: Reading, chain: Chain, premises: list[Chain], steps: list[_Step]) -> tuple[list[Link], Reading]:
    reading = replace(start, free={}, claimed=set(), uses={})
    try:
        bound, conditions = _side_conditions(
            reading, [c for each in (*premises, chain) for c in each.conditions], steps
        )
        with reading.binding(bound):
            supposed = tuple(part for premise in premises for part in _whole_chain(reading, premise))
    except Stop as stop:
        return [Link(step.sign, step.tokens, stop) for step in steps], reading
    with reading.binding(bound):
        reading.facts = conditions + supposed
        links = [Link(step.sign, step.tokens, _attempt(reading, step), conditions + supposed) for step in steps]
    for link in links:
        if isinstance(link.outcome, Proposition):
            _settle_premises(link, conditions, supposed, [each.arrow for each in (*premises, chain) if each.arrow])
    return links, reading


def _attempt(reading: Reading, step: _Step) -> Proposition | Stop:
    reading.guess, reading.steps = None, 0
    try:
        claim = step.read(reading)
    except Stop as stop:
        return stop
    except RecursionError:
        return Stop(step.sign, "the formula nests too deeply to be read", "Define names for some of its parts.")
    return reading.guess if claim.fault and reading.guess else claim


def _settle_premises(
    link: Link, conditions: tuple[Proposition, ...], supposed: tuple[Proposition, ...], arrows: list[Token]
) -> None:
    claim = link.outcome
    assert isinstance(claim, Proposition)
    if claim.is_random and any(condition.is_random for condition in link.conditions):
        link.outcome = Stop(link.sign, "a claim that holds only on some outcomes is not supported", "Use an indicator.")
    elif any(arrow.text == r"\iff" for arrow in arrows):
        if len(arrows) > 1 or claim.is_random or any(premise.is_random for premise in supposed):
            link.outcome = Stop(arrows[-1], "only one equivalence, of claims that are not random, is read")
        else:
            both = (ForAll((), supposed, claim), ForAll((), conjuncts(claim), functions.all_of(*supposed)))
            link.outcome, link.conditions = All(both), conditions


def _with_variance_settled(as_trace: list[Link], as_matrix: list[Link], at: Token) -> list[Link]:
    """The variance of a vector is read in the way that gives more of the chain a meaning."""
    sound = [
        sum(isinstance(link.outcome, Proposition) and not link.outcome.fault for link in links)
        for links in (as_trace, as_matrix)
    ]
    if sound[0] != sound[1]:
        return as_trace if sound[0] > sound[1] else as_matrix
    for first, second in zip(as_trace, as_matrix, strict=True):
        is_sound = any(isinstance(link.outcome, Proposition) and not link.outcome.fault for link in (first, second))
        if is_sound and (first.outcome, first.conditions) != (second.outcome, second.conditions):
            first.outcome = definitions.variance_is_unclear(at)
    return as_trace


def _whole_chain(reading: Reading, chain: Chain) -> list[Proposition]:
    return relations.propositions(reading, parse(_visible(chain), chain.tokens[0]).items)


def _side_conditions(
    reading: Reading, written: list[Tokens], steps: list[_Step]
) -> tuple[dict[str, Term], tuple[Proposition, ...]]:
    r"""The conditions, and the names that `\forall u \in \mathbb{R}^d` declares for this chain alone."""
    bound: dict[str, Term] = {}
    items: list[Comparison] = []
    for tokens in written if steps else ():
        listing = parse(tokens, steps[0].sign)
        if listing.given:
            raise Stop(listing.given[0].first, "this was not expected here")
        items += listing.items
    waiting: list[Comparison] = []
    conditions: list[Comparison] = []
    for item in items:
        waiting.append(item)
        if item.signs and item.signs[0].text == r"\in" and relations.is_space(item.members[1]):
            bound |= _typed_names(reading, waiting)
            waiting = []
        elif item.signs or any(each.members[0].is_sign(DOTS) for each in waiting):
            conditions += waiting
            waiting = [] if item.signs else waiting[:0]
            if not item.signs:
                waiting = []
    if conditions and conditions[-1].members[0].is_sign(DOTS):
        conditions += waiting[:1]
    with reading.binding(bound), reading.within(in_index=True):
        return bound, tuple(relations.propositions(reading, conditions))


def _typed_names(reading: Reading, items: list[Comparison]) -> dict[str, Term]:
    space = items[-1].members[1].factor
    assert space is not None
    found: dict[str, Term] = {}
    for item in items:
        factor = item.members[0].factor
        is_real = space.head.text in (r"\mathbb{R}", r"\mathbf{R}") and all(s.text == "^" for s in space.scripts)
        if (
            any(script.text == "_" or key(script.arguments[0]) == "+" for script in space.scripts if script.arguments)
            or space.head.text == r"\mathbb{S}"
        ):
            raise Stop(space.head, "this set is not known", "State the condition as a relation.")
        if factor and is_real and factor.head.kind == "letter" and not names.find(reading, factor, None):
            sizes = [reading.read(part, space.head) for s in space.scripts for part in split(s.arguments[0], r"\times")]
            name = key(item.members[0].tokens)
            found[name] = Symbol(name, "real", declared.Shape(*sizes[:2]))
    return found


def _steps(members: list[Tokens], signs: list[Token]) -> Iterator[_Step]:
    position = 0
    while position < len(signs):
        left, sign, right = members[position], signs[position], members[position + 1]
        position += 1
        if key(right) == DOTS and position < len(signs):
            right, position = members[position + 1], position + 1
            before = members[max(position - 3, 0) : position - 1]
            yield _Step(
                sign,
                (*left, sign, *right),
                partial(_across_dots, before=before, signs=signs[position - 2 : position], after=right),
            )
        elif sign.text not in _STATES_NOTHING and not _states_a_type(sign, right, left):
            yield _Step(sign, (*left, sign, *right), partial(_link, left=left, sign=sign, right=right))


def _states_a_type(sign: Token, right: Tokens, left: Tokens) -> bool:
    is_signature = sign.text == r"\to" and len(split(left, ":")) == 2
    is_space = (
        sign.text == r"\in"
        and right
        and right[0].text == r"\mathbb{R}"
        and not any(t.text == "_" or key(t.arguments[0] if t.arguments else ()) == "+" for t in right[1:])
    )
    return bool(is_signature or is_space)


def _link(reading: Reading, left: Tokens, sign: Token, right: Tokens) -> Proposition:
    subjects, other = parse(left, sign).expressions(), parse(right, sign).expression()
    return functions.all_of(*(relations.link(reading, subject, sign, other) for subject in subjects))


def _across_dots(reading: Reading, before: list[Tokens], signs: list[Token], after: Tokens) -> Proposition:
    r"""`a_1 \le \cdots \le a_n` is one link, from each term to the next. If they do not count, steps are left out."""
    sign = signs[0] if signs[0].text != "=" else signs[1]
    if {each.text for each in signs} - {"=", sign.text}:
        raise Stop(signs[1], "the relations on the two sides of the dots differ")
    first, last = reading.read(before[-1], sign), reading.read(after, sign)
    try:
        run = None if first.fault or last.fault else ellipsis.run(reading, [first], sign, [last])
    except Stop:
        run = None
    if run is None:
        return _link(reading, before[-1], sign, after)
    pair = [run.body, substitute(run.body, {run.index: run.index + 1})][:: -1 if run.descending else 1]
    each = relations.related(reading, pair[0], sign, pair[1])
    return ForAll((run.index,), (run.index >= run.low, run.index <= shifted(run.high, -1)), each)


def _after_definitions(
    formula: Formula, chain: Chain, members: list[Tokens], signs: list[Token]
) -> tuple[list[Tokens], list[Token]]:
    """The chain without a first or last link that defines a name."""
    if signs[0].text in ("=", DEFINES) and _defines(formula, chain, members[0], signs[0], members[1]):
        members, signs = members[1:], signs[1:]
    if signs and signs[-1].text in (DEFINES, DEFINES_RIGHT):
        if _defines(formula, chain, members[-1], signs[-1], members[-2]):
            members, signs = members[:-1], signs[:-1]
    return members, signs


def _defines(formula: Formula, chain: Chain, name: Tokens, sign: Token, body: Tokens) -> bool:
    scope = formula.scope
    try:
        parse(body, sign).expression()
        clauses = _ranges(chain.conditions)
        entry = Entry(
            "define", pattern_of(name, sign, index_test(scope, body, clauses)), clauses, body=body, displayed=True
        )
    except Stop:
        return False
    if not _is_new(scope, entry, name, sign):
        return False
    scope.add(entry)
    try:
        declared.meaning(Reading(scope), entry, sign)
    except Stop as stop:
        scope.remove(entry)
        stop.use = None if stop.token in list(flatten((*name, *body))) else body[0]
        outcome = _ill_formed_or(stop, scope, body, sign)
        formula.links.append(Link(sign, (*name, sign, *body), outcome))
    else:
        formula.defined.append(entry)
    return True


def _ill_formed_or(stop: Stop, scope: Scope, body: Tokens, sign: Token) -> Proposition | Stop:
    reading = Reading.of(scope, body)
    try:
        value = reading.read(body, sign)
    except Stop:
        return stop
    return value.equals(value) if value.fault and not reading.guess and not reading.vector_variance else stop


def _is_new(scope: Scope, entry: Entry, name: Tokens, sign: Token) -> bool:
    """Whether the name has no meaning yet, or `:=` gives it another than a `define` does."""
    same = [other for other in scope.named(entry.pattern.letter) if other.key == entry.key]
    if same:
        return sign.text != "=" and (same[0].keyword == "let" or same[0].displayed)
    reading = Reading.of(scope, name)
    try:
        reading.term(parse(name, sign).expression())
    except Stop as stop:
        is_function = any(other.is_function for other in scope.named(entry.pattern.letter.removeprefix("\\nabla ")))
        is_power = any(
            mark.sign == "^" and mark.pieces[0].fixed in ("T", r"\top", "-1") for mark in entry.pattern.marks
        )
        is_use = entry.pattern.parameters and (
            is_function or scope.named(entry.pattern.letter) and sign.text == "=" and stop.token is not name[0]
        )
        return stop.use is None and not is_power and not is_use and (stop.token in name[:2] or sign.text != "=")
    return (
        sign.text != "="
        and bool(reading.guess or reading.free)
        and not scope.named(entry.pattern.letter)[1:]
        and bool(reading.guess or not entry.pattern.marks)
    )


def _ranges(conditions: list[Tokens]) -> Clauses:
    r"""The side conditions of a display that defines: `i = 1, \dots, N` and `t \ge 1` are ranges."""
    spans: list[Span] = []
    where: list[Tokens] = []
    for tokens in conditions:
        parts = split(tokens[2:], ",")
        is_index = len(tokens) > 2 and tokens[0].kind == "letter"
        if is_index and tokens[1].text == "=" and DOTS in map(key, parts):
            spans.append(Span(tokens[0].text, parts[0], () if key(parts[-1]) == DOTS else parts[-1], tokens[0]))
        elif is_index and tokens[1].text == r"\ge" and key(tokens[2:]).isdigit():
            spans.append(Span(tokens[0].text, tokens[2:], (), tokens[0]))
        elif has_relation(tokens) and not any(token.text.startswith(r"\mathbb") for token in tokens):
            where.append(tokens)
    return Clauses(tuple(spans), (), tuple(where))
