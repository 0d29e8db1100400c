"""Exercises that the checker marks. None holds its solution: an answer is right if it can be shown to be."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import sgdcheck
from sgdcheck.engine.results import Result
from sgdcheck.language.claims import Chain, Link, Statement
from sgdcheck.language.model import Declared, Family, Member
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Covariance, Named, Probability, Variance
from sgdcheck.language.operators import Expectation
from sgdcheck.language.printing import latex, text
from sgdcheck.language.terms import Identity, Proposition, Relation, Symbol, Term, Zero, as_term
from sgdcheck.prover.domain.conditions import open_conditions
from sgdcheck.reports.course.answers import NotAFormula, read_answer
from sgdcheck.reports.markup import escaping
from sgdcheck.reports.markup.markdown import counterexample_markdown

Bound = Literal["upper", "lower"]
LOOSE = "Right but loose"
_SIGNS = {None: ("=", "="), "upper": (r"\le", "≤"), "lower": (r"\ge", "≥")}


@dataclass(frozen=True, repr=False)
class Grade:
    """What became of an answer. `result` is None if the checker was not asked."""

    passed: bool
    heading: str
    message: str
    result: Result | None = None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.heading}. {self.message}"

    def _repr_markdown_(self) -> str:
        sign = "✓" if self.passed else "≈" if self.heading == LOOSE else "✗"
        blocks = [f"**{sign} {self.heading}.** {escaping.message(self.message)}"]
        if self.result is not None and self.result.statement:
            blocks.append(escaping.display(self.result.statement.latex, self.result.statement.text))
            blocks.append(counterexample_markdown(self.result))
        return "\n\n".join(blocks).strip()


def _unanswered() -> Grade:
    return Grade(False, "Not answered yet", "Put your answer in place of the three dots, and run the cell again.")


@dataclass(frozen=True, repr=False)
class Exercise:
    """Write a term in other symbols, or bound it in them. Make one with `exercise`."""

    prompt: str
    question: Term
    using: tuple[Term | Family, ...]
    assumptions: tuple[Proposition, ...]
    free_indices: tuple[Symbol, ...]
    bound: Bound | None = None
    attained_when: tuple[Proposition, ...] = ()

    def mark(self, answer: object) -> Grade:
        """The answer is a term, or LaTeX in a string."""
        if answer is Ellipsis:
            return _unanswered()
        try:
            term = read_answer(answer, self.using) if isinstance(answer, str) else as_term(answer)  # type: ignore[arg-type]
        except (TypeError, NotAFormula) as error:
            return Grade(False, "Not a formula", f"Write it with {self._allowed()} and numbers: {error}.")
        if (intruder := next(_intruders(term, self.using), None)) is not None:
            return Grade(False, "Not allowed", f"Your answer has {text(intruder)}. It may use only {self._allowed()}.")
        result = sgdcheck.check(self._claim(term), assuming=self.assumptions, for_all=self.free_indices)
        if not result.is_false and (narrower := self._new_restrictions(term)):
            return Grade(False, "Not in general", f"Your answer is defined only where {text(narrower[0])}.")
        grade = _mark_formula(result)
        return self._mark_sharpness(term, grade) if self.bound and grade else grade

    def _claim(self, answer: Term) -> Proposition:
        if self.bound is None:
            return self.question.equals(answer)
        return self.question <= answer if self.bound == "upper" else self.question >= answer

    def _mark_sharpness(self, answer: Term, as_a_bound: Grade) -> Grade:
        """A bound that holds is the best one if it is an equality in the worst case."""
        worst_case = (*self.assumptions, *self.attained_when)
        result = sgdcheck.check(self.question.equals(answer), assuming=worst_case, for_all=self.free_indices)
        if result.verdict == "refuted":
            return Grade(False, LOOSE, "It is a bound, but leaves a gap even in the worst case, as here.", result)
        if result.verdict == "proved" and as_a_bound.heading == "Correct":
            return Grade(
                True, "Correct", "The checker proved it, and that the worst case attains it.", as_a_bound.result
            )
        return as_a_bound if result.verdict == "proved" else _mark_formula(result)

    def _new_restrictions(self, answer: Term) -> list[Proposition]:
        """A statement is judged where it is defined, so an answer could be right by being defined almost nowhere."""
        given = [self.question, *(item for item in self.using if isinstance(item, Term))]
        known = [open_conditions(Statement(term.equals(term), self.assumptions)) for term in given]
        return [
            condition
            for condition in open_conditions(Statement(self.question.equals(answer), self.assumptions))
            if not any(condition in conditions for conditions in known)
            and not (isinstance(condition, Relation) and condition.operator == "!=")
        ]

    def _allowed(self) -> str:
        return ", ".join(text(_as_shown(item)) for item in self.using)

    def __repr__(self) -> str:
        asked = f"{text(self.question)} {_SIGNS[self.bound][1]} ?"
        worst_case = f" It is attained when {' and '.join(map(text, self.attained_when))}." if self.bound else ""
        return f"Exercise. {self.prompt}\n{asked}\nYour answer may use {self._allowed()}.{worst_case}"

    def _repr_markdown_(self) -> str:
        allowed = ", ".join(_inline(_as_shown(item)) for item in self.using)
        sign, plain_sign = _SIGNS[self.bound]
        worst_case = " and ".join(map(_inline, self.attained_when))
        blocks = [
            f"**Exercise.** {escaping.prose(self.prompt)}",
            escaping.display(rf"{latex(self.question)} {sign} \;?", f"{text(self.question)} {plain_sign} ?"),
            f"{_assuming(self.assumptions)}Your answer may use {allowed + ' and ' if allowed else 'only '}numbers."
            + (f" The best bound is an equality when {worst_case}." if worst_case else ""),
        ]
        return "\n\n".join(blocks)


def _mark_formula(result: Result) -> Grade:
    match result.verdict:
        case "proved":
            return Grade(True, "Correct", "The checker proved it.", result)
        case "tested":
            return Grade(True, "Accepted", "It held on every instance tried, though no proof was found.", result)
        case "refuted":
            return Grade(False, "Not right", "Here is a case in which it fails.", result)
        case "ill-formed":
            return Grade(False, "Ill-formed", result.reason or "", result)
    return Grade(False, "Not marked", f"The checker could not tell: {result.reason}", result)


def _intruders(node: Node, allowed: tuple[Node, ...]) -> Iterator[Node]:
    """The parts of an answer that are neither allowed nor arithmetic on what is."""
    if node in allowed or isinstance(node, Identity | Zero):
        return
    if isinstance(node, Named):  # a student may name part of an answer
        if any(True for _ in _intruders(node.value, allowed)):
            yield node
    elif isinstance(node, Member) and node.family in allowed:
        for index in node.indices:
            yield from _intruders(index, allowed)
    elif isinstance(node, Symbol | Declared | Expectation | Variance | Covariance | Probability):
        yield node
    else:
        for child in node.children:
            yield from _intruders(child, (*allowed, *node.binds))


def _as_shown(item: Term | Family) -> Term:
    return item[tuple(span.index for span in item.ranges)] if isinstance(item, Family) else item


@dataclass(frozen=True, repr=False)
class WrongLine:
    """Find the link of a chain that does not follow. Make one with `find_the_wrong_line`."""

    prompt: str
    links: tuple[Link, ...]
    assumptions: tuple[Proposition, ...]
    free_indices: tuple[Symbol, ...]

    def mark(self, answer: object) -> Grade:
        """The answer is the number of a line, counted from 1."""
        if answer is Ellipsis:
            return _unanswered()
        number = str(answer).strip() if isinstance(answer, Integral | str) else ""
        link = {str(n): link for n, link in enumerate(self.links, 1)}.get(number)
        if link is None:
            return Grade(False, "Not a line", f"Answer with a number from 1 to {len(self.links)}.")
        result = sgdcheck.check(link.proposition, assuming=self.assumptions, for_all=self.free_indices, by=link.hints)
        if result.is_false:
            why = "does not follow from the one before" if result.verdict == "refuted" else "is ill-formed"
            return Grade(True, "Correct", f"Line {number} {why}.", result)
        if result.verdict == "unchecked":
            return Grade(False, "Not marked", f"The checker could not tell: {result.reason}", result)
        evidence = "is proved" if result.verdict == "proved" else "held on every instance tried"
        return Grade(False, "Not that one", f"Line {number} {evidence}.", result)

    def __repr__(self) -> str:
        lines = (f"{number}. {text(link.proposition)}" for number, link in enumerate(self.links, 1))
        return "\n".join([f"Find the wrong line. {self.prompt}", *lines])

    def _repr_markdown_(self) -> str:
        rows = ["| Line | Step | Reason given |", "|--:|:--|:--|"]
        for number, link in enumerate(self.links, 1):
            whole = latex(link.proposition)
            left = latex(link.proposition.left) if isinstance(link.proposition, Relation) and number > 1 else ""
            step = escaping.inline(rf"\displaystyle {whole.removeprefix(left)}", text(link.proposition))
            rows.append(f"| {number} | {step} | {escaping.prose(link.why)} |")
        blocks = [f"**Find the wrong line.** {escaping.prose(self.prompt)}", "\n".join(rows)]
        return "\n\n".join([*blocks, f"{_assuming(self.assumptions)}Answer with the number of the line."])


def _inline(node: Node) -> str:
    return escaping.inline(latex(node), text(node))


def _assuming(assumptions: tuple[Proposition, ...]) -> str:
    return f"Assume {'; '.join(map(_inline, assumptions))}. " if assumptions else ""


def exercise(
    prompt: str,
    question: Term,
    *,
    using: Iterable[Term | Family],
    assuming: Proposition | Iterable[Proposition] = (),
    for_all: Symbol | Iterable[Symbol] = (),
    bound: Bound | None = None,
    attained_when: Proposition | Iterable[Proposition] = (),
) -> Exercise:
    """Ask for a formula that equals `question`, written with the terms and families in `using`.

    Numbers, arithmetic, sums, norms and traces are always allowed. An expectation is not, unless it is listed.
    With `bound`, ask for an "upper" or a "lower" bound. One that is no equality under `attained_when` is loose.
    """
    allowed, worst_case = tuple(using), _propositions(attained_when)
    if bound not in _SIGNS:
        raise ValueError(f'bound must be "upper" or "lower", not {bound!r}')
    if bool(bound) != bool(worst_case):
        raise ValueError("`bound` and `attained_when` go together: the worst case tells a sharp bound from a loose one")
    for item in (question, *allowed):
        if not isinstance(item, Term | Family):
            raise TypeError(f"the question and what it may use must be terms or families, and {item!r} is neither")
    if question.fault:
        raise sgdcheck.IllFormed(str(question.fault))
    if next(_intruders(question, allowed), None) is None:
        raise ValueError(f"{text(question)} would be its own answer: take something out of `using`")
    return Exercise(prompt, question, allowed, _propositions(assuming), _symbols(for_all), bound, worst_case)


def find_the_wrong_line(
    prompt: str,
    derivation: Chain,
    *,
    assuming: Proposition | Iterable[Proposition] = (),
    for_all: Symbol | Iterable[Symbol] = (),
) -> WrongLine:
    """Show a chain with its reasons, and ask which link is wrong."""
    if not isinstance(derivation, Chain) or len(derivation.links) < 2:
        raise TypeError("the derivation must be a chain with at least two links")
    return WrongLine(prompt, derivation.links, _propositions(assuming), _symbols(for_all))


def _propositions(assuming: Proposition | Iterable[Proposition]) -> tuple[Proposition, ...]:
    return (assuming,) if isinstance(assuming, Proposition) else tuple(assuming)


def _symbols(for_all: Symbol | Iterable[Symbol]) -> tuple[Symbol, ...]:
    return (for_all,) if isinstance(for_all, Symbol) else tuple(for_all)
