"""Find the chains in a display: its rows, members, side conditions and remarks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from sgdcheck.documents.syntax.parser import OPERATORS, has_relation
from sgdcheck.documents.syntax.tokens import CLOSING, OPENING, Token, Tokens, is_bracketed, key, outermost, split
from sgdcheck.documents.syntax.vocabulary import DOTS, GAP, ROW
from sgdcheck.documents.syntax.words import AND, CONDITION, JOINS, QUALIFIER, REASON, WHERE

_BINARY = ("+", "-", r"\cdot", r"\times", "/", r"\circ")
_ARROWS = (r"\implies", r"\iff")
_MARKS = (r"\forall", r"\because", r"\therefore", *_ARROWS)

Follows = Literal["comma", "bracket", "and", "so"]


@dataclass
class Chain:
    """Members with relations between them.

    If it follows another chain on its row, `follows` says how: after a comma it may be a side condition, and after
    "so" it is a claim. `arrow` joins it to the chain before, which is then its premise.
    """

    tokens: list[Token]
    conditions: list[Tokens] = field(default_factory=list)
    follows: Follows | None = None
    arrow: Token | None = None

    def parts(self) -> tuple[list[Tokens], list[Token]]:
        """The members and the relations. An open bracket ends where a relation is aligned."""
        members: list[list[Token]] = [[]]
        signs: list[Token] = []
        depth = 0
        for position, token in enumerate(self.tokens):
            depth = max(depth + token.is_sign(*OPENING) - token.is_sign(*CLOSING), 0)
            if token.kind == "relation" and (depth == 0 or self.tokens[position - 1].is_sign("&", ROW)):
                signs.append(token)
                members.append([])
                depth = 0
            elif not token.is_sign("&", ROW, GAP):
                members[-1].append(token)
        return [tuple(member) for member in members], signs


def chains(tokens: Tokens) -> list[Chain]:
    layout = _Layout()
    for row in _rows(tokens):
        layout.add_row(row)
    return layout.chains


def _rows(tokens: Tokens) -> Iterator[Tokens]:
    """Each row starts with the line break before it. A bracket may go on over a break, but not into a relation."""
    row: list[Token] = []
    depth = 0
    for position, token in enumerate(tokens):
        if token.is_sign(ROW) and (depth <= 0 or _has_aligned_relation(tokens, position + 1)):
            yield tuple(row)
            row, depth = [], 0
        depth += token.is_sign(*OPENING) - token.is_sign(*CLOSING)
        row.append(token)
    yield tuple(row)


def _has_aligned_relation(tokens: Tokens, start: int) -> bool:
    for position in range(start, len(tokens)):
        if tokens[position].is_sign(ROW):
            break
        if tokens[position].kind == "relation" and tokens[position - 1].is_sign("&", ROW):
            return True
    return False


def visible(tokens: Tokens | list[Token]) -> Tokens:
    return tuple(token for token in tokens if not token.is_sign("&", ROW, GAP))


def _unpunctuated(tokens: Tokens) -> Tokens:
    while tokens and tokens[-1].is_sign(",", ".", ";", ":", "&", GAP):
        tokens = tokens[:-1]
    return tokens


def _is_unfinished(tokens: Tokens | list[Token]) -> bool:
    last = next((token for token in reversed(tokens) if not token.is_sign("&", ROW, GAP)), None)
    return last is None or last.kind == "relation" or last.is_sign(*_BINARY, *OPERATORS)


def _goes_on(tokens: Tokens) -> bool:
    first = visible(tokens)[:1]
    return bool(first) and (first[0].kind == "relation" or first[0].is_sign(*_BINARY))


def _clauses(row: Tokens) -> Iterator[Tokens]:
    """Cut a row at punctuation, wide spaces, words and arrows. Each clause but the first starts with its cut."""
    start = 0
    related = False
    for position, token in outermost(row):
        related = related or token.kind == "relation"
        may_cut = token.kind == "text" or token.is_sign(",", ";", ".", "&", GAP, *_MARKS)
        if may_cut and visible(row[start:position]) and _cuts(row[start:position], row[position:], related):
            yield row[start:position]
            start, related = position, False
    yield row[start:]


def _cuts(before: Tokens, rest: Tokens, related: bool) -> bool:
    """Whether the first token of `rest` ends a clause. The clause is `related` if it has a relation so far."""
    token, after = rest[0], rest[1:]
    if all(word.kind == "text" or word.is_sign(",", ";", ".", *_MARKS) for word in visible(before)):
        return False
    if token.is_sign(",") and not related:  # as in `a, b > 0`
        return not after or after[0].is_sign(GAP)
    if token.is_sign(","):
        return not _is_in_range(before, after) and not is_decimal_comma(before, after)
    if not token.is_sign(GAP, "&"):
        return True
    if _is_unfinished(before) or (token.text == "&" and not related):
        return False
    is_negated = token.text == GAP and key(visible(after)[:1]) == "-"
    return not _goes_on(after) or (is_negated and related and has_relation(after))


def is_decimal_comma(before: Tokens, after: Tokens) -> bool:
    """Whether the comma between these may be that of `0,5`."""
    return bool(before and after) and before[-1].kind == after[0].kind == "number" and not after[0].spaced


def _is_in_range(before: Tokens, after: Tokens) -> bool:
    r"""Whether a comma is one of those in `i = 1, 2, \dots, N`."""
    following = [_unpunctuated(visible(item)) for item in split(after[:200], ",")[:4]]
    has_dots = DOTS in map(key, following) or key(before[-2:]) == "," + DOTS
    return has_dots and not has_relation(following[0])


def _fault(at: Token, remark: str) -> Token:
    return replace(at, kind="bad", remark=remark, arguments=(), text=at.text or "{")


class _Layout:
    def __init__(self) -> None:
        self.chains: list[Chain] = []
        self.row: list[Chain] = []  # those that the present row has a part of
        self.pending: list[Tokens] = []  # conditions that stand before their chain
        self.ended = False  # whether punctuation closed the last row

    def add_row(self, row: Tokens) -> None:
        if not visible(row):
            return
        self.row = []
        in_condition = False
        for clause in _clauses(row):
            lead, body = _lead(clause)
            words = _words(lead)
            condition = CONDITION.fullmatch(words)
            marks = [token.text for token in lead if token.kind == "sign"]
            if condition or r"\forall" in marks or QUALIFIER.match(words):
                self.add_condition(lead, body, condition[1] if condition else words)
                in_condition = True
            elif not JOINS.fullmatch(words) or r"\because" in marks:
                if not self.add_after_words(lead, body, r"\because" in marks or bool(REASON.match(words))):
                    break  # the rest of the row is a remark
            elif in_condition and visible(body):
                if _joined_by(lead) == "so" or any(mark in _ARROWS for mark in marks):
                    self.add_clause((), body)
                    in_condition = False
                else:
                    self.add_condition(lead, body, "")
            elif visible(body):
                self.add_clause(lead, body)
        self.ended = visible(row)[-1].is_sign(",", ".", ";")
        self.pending = [] if self.row else self.pending

    def add_after_words(self, lead: Tokens, body: Tokens, is_reason: bool) -> bool:
        """Of words that state no condition and join nothing. False if they open a remark."""
        is_set_off = bool(self.row) and lead[-1].is_sign(GAP) and _goes_on(body) and body[0].kind == "relation"
        is_in_margin = any(token.is_sign("&") for token in lead) or lead[-1].text.startswith("(")
        if is_set_off:
            self.row[-1].tokens += body
        elif is_reason and (self.row or any(token.is_sign(r"\because") for token in lead)):
            return False
        elif _goes_on(body):
            self.add_worded(lead, body)
        elif not has_relation(body) or (self.row and is_in_margin):
            return False
        elif self.row:
            words = next(token for token in lead if token.kind == "text")
            problem = "it is not clear whether these words bring in a condition, a reason or a further claim"
            self.start(Chain(list(body), [(_fault(words, problem),)]))
        else:
            self.add_clause(lead, body)
        return True

    def add_worded(self, lead: Tokens, body: Tokens) -> None:
        """Words that a relation or an operator follows stand for a value. They stay, and make their member unread."""
        tokens = [*(token for token in lead if token.kind == "text"), *body]
        if self.chains and (self.row or visible(body)[0].kind != "relation"):
            self.chains[-1].tokens += tokens
            self.row.append(self.chains[-1])
        else:
            self.start(Chain(tokens))

    def add_condition(self, lead: Tokens, body: Tokens, unread_words: str) -> None:
        body = visible(body)
        if unread_words or not body:
            text = next((token for token in lead if token.kind == "text"), lead[-1])
            body = (_fault(text, "a condition in words cannot be read; state it with `given`"),)
        if self.row or (self.chains and not self.ended):
            for chain in self.row or self.chains[-1:]:
                chain.conditions.append(body)
        else:
            self.pending.append(body)

    def add_clause(self, lead: Tokens, body: Tokens) -> None:
        last = self.chains[-1] if self.chains else None
        if self.row and last is not None:
            self.add_later_clause(last, lead, body)
        elif last is not None and (joined := self.continuation(last, lead, body)):
            last.tokens += joined
            self.row.append(last)
        else:
            self.start(Chain(list(body)))

    def start(self, chain: Chain) -> None:
        chain.conditions += self.pending
        self.chains.append(chain)
        self.row.append(chain)

    def continuation(self, last: Chain, lead: Tokens, body: Tokens) -> Tokens:
        """What a row's first clause adds to the chain before it: nothing, if it starts a new one."""
        first = visible(body)[0]
        row = (*(token for token in lead if token.is_sign(ROW, "&")), *body)
        is_indented = any(token.is_sign("&", GAP) for token in lead)
        # Where rows start at the &, one that starts there is not indented.
        is_flush = not any(token.is_sign("&", GAP) for token in (*last.tokens, *lead[2:]))
        if any(token.is_sign(*_ARROWS, r"\therefore") for token in lead):
            return ()
        if first.kind == "relation" or _is_unfinished(last.tokens):
            # Some authors repeat the sign at the end of one row and the start of the next.
            if _goes_on(body) and last.tokens and first.text == last.tokens[-1].text != "-":
                last.tokens.pop()
            return row
        unclear = (_fault(first, "it is not clear whether this row continues the one above or starts a statement"),)
        if _goes_on(body):
            may_start = first.text == "-" and has_relation(body) and has_relation(tuple(last.tokens))
            if not may_start or (is_indented and not is_flush):
                return row
            return () if self.ended or _has_aligned_relation(body, 1) else unclear + row
        if self.ended or has_relation(body) or (_is_remark(visible(body)) and not is_indented):
            return ()
        return row if first.is_sign(*CLOSING) else unclear + row

    def add_later_clause(self, last: Chain, lead: Tokens, body: Tokens) -> None:
        shown = visible(body)
        arrow = next((token for token in lead if token.is_sign(*_ARROWS)), None)
        if shown[0].kind == "relation":
            last.tokens += body
        elif arrow or has_relation(body):
            self.start(Chain(list(body), follows=None if arrow else _joined_by(lead), arrow=arrow))
        elif is_bracketed(shown) or is_bracketed(shown, "["):
            self.add_aside(last, shown)
        elif not _is_remark(shown) and has_relation(tuple(last.tokens)):
            last.tokens.append(_fault(shown[0], "it is not clear whether this is part of the formula or a remark"))

    def add_aside(self, last: Chain, aside: Tokens) -> None:
        """A bracket at the end of a row holds a condition, a reason or a number."""
        lead, body = _lead(aside[1:-1])
        words = _words(lead)
        if condition := CONDITION.fullmatch(words):
            self.add_condition(lead, body, condition[1])
        elif words or any(token.is_sign(r"\because") for token in lead):
            return
        elif any(token.is_sign(r"\forall") for token in lead):
            self.add_condition(lead, body, "")
        elif has_relation(body):
            self.start(Chain(list(body), follows="bracket"))
        elif not _is_remark(body) and not re.fullmatch(r"[\d.]+[a-z]?|[a-z]|[ivx]+|\*+|\\dagger", key(body)):
            last.tokens.append(_fault(aside[0], "it is not clear whether this is part of the formula or a remark"))


def _words(lead: Tokens) -> str:
    return " ".join(token.text for token in lead if token.kind == "text")


def _joined_by(lead: Tokens) -> Follows:
    if WHERE.fullmatch(_words(lead)) and not any(token.is_sign(r"\therefore") for token in lead):
        return "comma"
    return "and" if AND.fullmatch(_words(lead)) else "so"


def _lead(clause: Tokens) -> tuple[Tokens, Tokens]:
    """The spacing, punctuation and words that open a clause, and the rest."""
    signs = (",", ";", ".", ":", "&", ROW, GAP, *_MARKS)
    start = next(
        (n for n, token in enumerate(clause) if token.kind != "text" and not token.is_sign(*signs)), len(clause)
    )
    return clause[:start], _unpunctuated(clause[start:])


def _is_remark(tokens: Tokens) -> bool:
    return all(token.kind == "text" or token.text.startswith(r"\mathrm") or token.is_sign(".", "-") for token in tokens)
