"""The readable proof of a proved statement, in print. It is sought only when it will be shown."""

from __future__ import annotations

import re
from functools import partial

from sgdcheck.engine.judging.evidence import theorem_found
from sgdcheck.engine.printing import formula, printed_sign
from sgdcheck.engine.results import PrintedFormula, Question, ReadableStep
from sgdcheck.explain.narrator.lines import Line, Words
from sgdcheck.explain.narrator.outline import narrate
from sgdcheck.language.claims import Statement
from sgdcheck.language.terms import Relation, Zero
from sgdcheck.prover.names import uses_in
from sgdcheck.prover.recall import in_context, recalled_data


def readable_steps(question: Question, statement: Statement, seed: int) -> tuple[ReadableStep, ...]:
    """Empty if no readable proof is found."""
    spell = partial(_reference, question)

    def steps() -> tuple[ReadableStep, ...]:
        return tuple(map(_printed, narrate(statement, theorem_found(statement, seed), spell) or ()))

    names = [spell(each.name) for each in (*statement.earlier, *(use.lemma for use in uses_in(statement.hints)))]
    return recalled_data(("steps", in_context(statement, named=False), names, seed), steps, tuple[ReadableStep, ...])


def _reference(question: Question, name: str) -> str:
    """What a reader calls a lemma: "line 12" for notes.md:12:7, and "link 2" for a link of the claim itself."""
    if not question.in_document:
        return name.replace(f"{question.id}#", "link ", 1) if name.startswith(f"{question.id}#") else name
    place = re.fullmatch(r"(.*):(\d+):\d+", name)
    if place is None:
        return name
    if place[1] != question.file:
        return f"line {place[2]} of {place[1]}"
    return "an earlier link of this line" if int(place[2]) == question.line else f"line {place[2]}"


def _printed(line: Line) -> ReadableStep:
    statement, continued = line.statement, None
    if line.continues and isinstance(statement, Relation):
        sign = printed_sign(statement)
        right = PrintedFormula("0", "0") if isinstance(statement.right, Zero) else formula(statement.right)
        continued = PrintedFormula(f"{{}} {sign.latex} {right.latex}", f"{sign.text} {right.text}")
    return ReadableStep(formula(statement), _words(line.reason), continued, line.depth, _words(line.heading))


def _words(words: Words) -> tuple[str | PrintedFormula, ...]:
    return tuple(word if isinstance(word, str) else formula(word) for word in words if word != "")
