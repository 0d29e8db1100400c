"""Whether a statement that fails is a finding, and what would mend it.

A guess never refutes. Where the reading of a link was inferred, a counterexample must also meet the hypotheses that
the author may have in mind. If something about the link is still unknown, it takes a second sign: a small edit that
is proved. A link that holds under a further hypothesis gets that as what it `needs`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sgdcheck.engine.judging import needs
from sgdcheck.engine.judging.as_stated import DIVERGES
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.judging.verdict import Judgement
from sgdcheck.engine.options import Options
from sgdcheck.engine.printing import formula
from sgdcheck.engine.results import Decision, Evidence, Fix
from sgdcheck.engine.tasks import Task
from sgdcheck.fixes import suggestions
from sgdcheck.language.claims import Statement
from sgdcheck.language.terms import Proposition


@dataclass
class Finding:
    task: Task
    options: Options
    panel: Panel

    def weigh(self, judgement: Judgement) -> tuple[Judgement, Fix | None]:
        caution, statement = self.task.caution, judgement.statement
        if judgement.decision.verdict == "ill-formed":
            return self._ill_formed(judgement)
        needed = self.panel.ask(
            "the search for a hypothesis", lambda: needs.weakest(statement, caution, self.options.seed)
        )
        doubts = [gap.problem for gap in sorted(caution.gaps, key=lambda gap: not gap.is_grave)]
        if any(gap.is_grave for gap in caution.gaps) or (
            needed and (doubts or set(needed.assumed) <= set(caution.possible))
        ):
            return _unchecked(statement, doubts, needed), None
        if caution.possible:
            cautious = _assuming(statement, caution.possible)
            exact = self.panel.ask("enumeration", lambda: needs.counterexample(cautious, self.options.seed))
            if exact is None or (exact.witness and not exact.counterexample):
                return _unchecked(statement, doubts or [self._elsewhere()], needed), None
            if exact.counterexample:
                judgement = Judgement(cautious, replace(judgement.evidence, enumeration=exact), judgement.decision)
            else:
                doubts.append(self._elsewhere())
        fix = self._fix(judgement)
        if doubts and not (fix and fix.verdict == "proved"):
            return _unchecked(statement, doubts, needed), None
        shown = tuple(map(formula, needed.weakest)) if needed else ()
        return judgement._replace(decision=replace(judgement.decision, needs=shown)), fix

    def _ill_formed(self, judgement: Judgement) -> tuple[Judgement, Fix | None]:
        """Shapes that were inferred may be what is wrong."""
        caution = self.task.caution
        grave = [gap.problem for gap in caution.gaps if gap.is_grave and (caution.is_guessed or not self.task.fault)]
        fix = None if grave else self._fix(judgement)
        if not grave and (
            not caution.is_guessed or self.task.is_among_sound_links or (fix and fix.verdict == "proved")
        ):
            return judgement, fix
        reason = f"as its names were understood, it has no meaning ({judgement.decision.reason})"
        decision = Decision(verdict="unchecked", reason=f"{reason}, but {grave[0]}" if grave else reason)
        return Judgement(judgement.statement, Evidence(), decision), None

    def _elsewhere(self) -> str:
        fact = min(self.task.caution.possible.values(), key=lambda fact: fact.basis != "stated")
        where = f"in line {fact.place.line}" if fact.basis == "stated" else "as usual"
        return f"the author may mean to `{fact.text}`, {where}"

    def _fix(self, judgement: Judgement) -> Fix | None:
        """An erratum in Python comes with its own correction."""
        question, statement = self.task.question, judgement.statement
        if judgement.decision.reason == DIVERGES or (question.erratum and not question.in_document):
            return None
        search = lambda: suggestions.suggest(statement, self.options.seed, may_narrow=not question.in_document)  # noqa: E731
        edit = self.panel.ask("the search for a fix", search)
        return None if edit is None else Fix(edit.description, formula(edit.statement.conclusion), edit.verdict)


def _assuming(statement: Statement, hypotheses: Iterable[Proposition]) -> Statement:
    return replace(statement, assumptions=(*statement.assumptions, *hypotheses))


def _unchecked(statement: Statement, doubts: list[str], needed: needs.Needed | None) -> Judgement:
    shown = tuple(map(formula, needed.weakest)) if needed else ()
    reason = f"it holds if {' and '.join(part.text for part in shown)}, which the text does not state here"
    reason = reason if shown else f"it does not follow from what was read, but {doubts[0]}"
    return Judgement(statement, Evidence(), Decision(verdict="unchecked", reason=reason, needs=shown))
