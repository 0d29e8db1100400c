"""The state of reading one formula, and its sums and brackets."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from sgdcheck.documents.elaborate import declared, ellipsis, maps, products, shapes
from sgdcheck.documents.elaborate.maps import Map, Value
from sgdcheck.documents.elaborate.scope import Answer, Mean, Scope, Terms
from sgdcheck.documents.syntax.parser import Expression, parse
from sgdcheck.documents.syntax.tokens import Stop, Token, Tokens, flatten
from sgdcheck.documents.syntax.vocabulary import DOTS, TOP
from sgdcheck.language.terms import Proposition, Symbol, Term

if TYPE_CHECKING:
    from sgdcheck.documents.elaborate.recurrences import Defining

MOST_STEPS = 20_000


@dataclass
class Reading:
    scope: Scope
    subscripts: frozenset[str] = frozenset()  # the letters that index a family somewhere in the formula
    has_top: bool = False  # whether the formula writes a transpose as \top
    variance_is_matrix: bool = False
    kept_free: frozenset[str] = frozenset()  # indices that no sum may claim for itself
    defining: Defining | None = None

    bound: dict[str, Term] = field(default_factory=dict)
    facts: tuple[Proposition, ...] = ()  # the limits of the sums that are open
    in_index: bool = False
    in_mean: bool = False
    in_assumption: bool = False

    free: dict[str, Symbol] = field(default_factory=dict)
    claimed: set[str] = field(default_factory=set)  # such as j, summed in a sum over i < j
    extreme_indices: frozenset[str] = frozenset()  # of each maximum or minimum that has ended
    vector_variance: Token | None = None
    guess: Stop | None = None  # raised instead of a fault, since the guess may be what is wrong
    uses: dict[Term, Callable[[Terms, Terms], Term]] = field(default_factory=dict)  # how each Named was made
    means: list[Mean] = field(default_factory=list)
    steps: int = 0

    @classmethod
    def of(cls, scope: Scope, tokens: Tokens) -> Reading:
        everything = list(flatten(tokens))
        letters: set[str] = set()
        for token, script in pairwise(everything):
            is_subscripted = token.kind == "letter" and (script.kind, script.text) == ("script", "_")
            if is_subscripted and any(entry.pattern.indices for entry in scope.named(token.text, "")):
                letters |= {inner.text for inner in flatten(script.arguments[0]) if inner.kind == "letter"}
        return cls(scope, frozenset(letters), any(token.is_sign(TOP) for token in everything))

    @contextmanager
    def binding(self, names: Mapping[str, Term]) -> Iterator[None]:
        outer, facts = self.bound, self.facts
        self.bound = {**outer, **names}
        try:
            yield
        finally:
            self.bound, self.facts = outer, facts

    @contextmanager
    def within(self, in_index: bool = False, in_mean: bool = False) -> Iterator[None]:
        outer = self.in_index, self.in_mean
        self.in_index, self.in_mean = in_index, in_mean or self.in_mean
        try:
            yield
        finally:
            self.in_index, self.in_mean = outer

    def settle(self, question: Hashable, answer: Answer) -> Answer:
        """The convention that the document keeps to, which is `answer` if this is its first use."""
        return self.scope.conventions.settle(question, answer, self.in_assumption)

    def step(self, at: Token) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise Stop(at, f"with its definitions, the formula is past the limit of {MOST_STEPS:,} factors")

    def value(self, expression: Expression) -> Value:
        at = expression.tokens[0]
        parts: list[tuple[bool, Value | Token]] = []
        for summand in expression.summands:
            is_dots = len(summand.factors) == 1 and summand.factors[0].is_sign(DOTS)
            parts.append((summand.negative, summand.factors[0].head if is_dots else products.product(self, summand)))
        (negative, total), *rest = ellipsis.in_sum(self, parts)
        if negative:
            total = total.then(lambda term: -term, "-" + total.name) if isinstance(total, Map) else -total
        for negative, part in rest:
            total = maps.add(total, part, negative)
        return total if isinstance(total, Map) else shapes.within_limits(total, at)

    def term(self, expression: Expression) -> Term:
        """A value that is no operator. An `I` in it may still lack its size."""
        return maps.as_term(self.value(expression))

    def whole(self, expression: Expression) -> Term:
        return self.sized(self.term(expression), expression.tokens[0])

    def read(self, tokens: Tokens, beside: Token) -> Term:
        return self.whole(parse(tokens, beside).expression())

    def index(self, tokens: Tokens, beside: Token) -> Term:
        with self.within(in_index=True):
            return shapes.countable(self.read(tokens, beside), beside)

    def sized(self, term: Term, at: Token) -> Term:
        """Where nothing shows the size of an I, it has the only dimension that is declared."""
        if not shapes.is_unsized(term):
            return term
        sizes = declared.dimensions(self.scope)
        if len(sizes) != 1:
            raise Stop(at, "the size of I is not clear here", "Write it as I_d.")
        return shapes.with_size(term, sizes[0])
